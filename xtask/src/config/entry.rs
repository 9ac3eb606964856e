//! One key of the config with its value, read as the type that the key wants.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ridgebook_experiments::numbers::Step;
use toml::de::{DeTable, DeValue};

use super::source::{ConfigError, Place, Problems, Span};
use crate::names;

pub type Checked<T> = Result<T, ConfigError>;

#[derive(Clone)]
pub struct Entry<'a> {
    pub key: &'a str,
    pub key_at: Span,
    pub value: &'a DeValue<'a>,
    pub at: Span,
}

/// The entries of a table, in the order written.
pub fn entries<'a>(table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let entry = |(key, value): (&'a toml::Spanned<std::borrow::Cow<str>>, &'a toml::Spanned<_>)| {
        Entry { key: key.get_ref(), key_at: key.span(), value: value.get_ref(), at: value.span() }
    };
    table.iter().map(entry).collect()
}

/// A table whose keys are all known ones.
pub struct Fields<'a> {
    /// In the order of the list of known keys, whatever the order written.
    pub entries: Vec<Entry<'a>>,
    pub place: Place,
}

impl<'a> Fields<'a> {
    pub fn new(all: Vec<Entry<'a>>, at: &Span, known: &[&str], problems: &mut Problems) -> Self {
        let rank = |entry: &Entry| known.iter().position(|key| *key == entry.key);
        let (mut entries, unknown): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|entry| rank(entry).is_some());
        for Entry { key, key_at, .. } in unknown {
            let advice = super::misplaced(key, known)
                .unwrap_or_else(|| names::suggest(key, known.iter().copied()));
            problems.add(&key_at, format!("unknown key `{key}`; {advice}"));
        }
        entries.sort_by_key(rank);
        let keys = entries.iter().map(|entry| (entry.key.to_owned(), entry.key_at.clone()));
        Self { place: Place { table: at.clone(), keys: keys.collect() }, entries }
    }

    pub fn get(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub fn require(&self, key: &str, what: &str) -> Checked<&Entry<'a>> {
        let missing = || ConfigError::new(&self.place.table, format!("`{key}` is missing: {what}"));
        self.get(key).ok_or_else(missing)
    }

    /// Notes a fault if more than one of these keys is written.
    pub fn at_most_one(&self, keys: &[&str], problems: &mut Problems) {
        let mut written: Vec<_> = keys.iter().filter_map(|key| self.get(key)).collect();
        written.sort_by_key(|entry| entry.key_at.start);
        for later in written.iter().skip(1) {
            let message =
                format!("`{}` and `{}` exclude each other; keep one", written[0].key, later.key);
            problems.add(&later.key_at, message);
        }
    }
}

impl<'a> Entry<'a> {
    pub fn problem(&self, message: impl Into<String>) -> ConfigError {
        ConfigError::new(&self.at, message)
    }

    pub fn expected(&self, what: &str) -> ConfigError {
        self.problem(format!("`{}` must be {what}", self.key))
    }

    pub fn text(&self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn string(&self) -> Checked<String> {
        self.text().map(str::to_owned)
    }

    pub fn flag(&self) -> Checked<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    fn integer(&self) -> Option<i128> {
        let integer = self.value.as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn real(&self) -> Option<f64> {
        let float = || self.value.as_float()?.as_str().parse().ok();
        self.integer().map(|integer| integer as f64).or_else(float)
    }

    /// A finite number that is `allowed`, which `what` puts in words.
    pub fn number(&self, what: &str, allowed: impl Fn(f64) -> bool) -> Checked<f64> {
        // Adding zero turns −0 into 0.
        let number = self.real().map(|number| number + 0.0);
        number
            .filter(|&number| number.is_finite() && allowed(number))
            .ok_or_else(|| self.expected(what))
    }

    pub fn positive(&self) -> Checked<f64> {
        self.number("a number above 0", |number| number > 0.0)
    }

    pub fn non_negative(&self) -> Checked<f64> {
        self.number("a number that is 0 or more", |number| number >= 0.0)
    }

    pub fn whole<T>(&self, range: RangeInclusive<T>) -> Checked<T>
    where
        T: TryFrom<i128> + PartialOrd + std::fmt::Display,
    {
        let whole = self.integer().and_then(|integer| T::try_from(integer).ok());
        whole.filter(|whole| range.contains(whole)).ok_or_else(|| {
            self.expected(&format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Checked<T> {
        let names = || choices.iter().map(|(name, _)| *name);
        let listed = || names().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
        let typed =
            self.value.as_str().ok_or_else(|| self.expected(&format!("one of {}", listed())))?;
        let found = choices.iter().find(|(name, _)| *name == typed);
        found.map(|(_, choice)| choice.clone()).ok_or_else(|| self.unknown(typed, names()))
    }

    pub fn unknown<'b>(
        &self,
        typed: &str,
        known: impl IntoIterator<Item = &'b str>,
    ) -> ConfigError {
        self.problem(format!("unknown {} `{typed}`; {}", self.key, names::suggest(typed, known)))
    }

    /// The items of a list. Any other value is a list of itself.
    pub fn items(&self) -> Vec<Self> {
        let item = |item: &'a toml::Spanned<_>| Self {
            value: item.get_ref(),
            at: item.span(),
            ..self.clone()
        };
        match self.value.as_array() {
            Some(items) => items.iter().map(item).collect(),
            None => vec![self.clone()],
        }
    }

    /// One value, or a list of up to `limit`.
    pub fn some<T>(&self, limit: usize, read: impl Fn(&Self) -> Checked<T>) -> Checked<Vec<T>> {
        match self.items() {
            items if (1..=limit).contains(&items.len()) => items.iter().map(read).collect(),
            items if items.is_empty() => Err(self.expected("a value, or a list that is not empty")),
            _ => Err(self.expected(&format!("a list of at most {limit} values"))),
        }
    }

    pub fn texts(&self) -> Checked<Vec<String>> {
        self.items().iter().map(Self::string).collect()
    }

    pub fn entries(&self) -> Checked<Vec<Self>> {
        self.value.as_table().map(entries).ok_or_else(|| self.expected("a table"))
    }

    pub fn fields(&self, known: &[&str], problems: &mut Problems) -> Option<Fields<'a>> {
        let entries = problems.keep(self.entries())?;
        let at = if self.at.start < self.key_at.start { &self.at } else { &self.key_at };
        Some(Fields::new(entries, at, known, problems))
    }

    pub fn by_column<T>(&self, read: impl Fn(&Self) -> Checked<T>) -> Checked<BTreeMap<String, T>> {
        self.entries()?.iter().map(|entry| Ok((entry.key.to_owned(), read(entry)?))).collect()
    }

    /// A single value as a cell of a data file would spell it.
    pub fn cell(&self) -> Checked<String> {
        match self.value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => Err(self.expected("a number, a date or text")),
            _ => Ok(self.canonical()),
        }
    }

    /// The value in a standard spelling, so that `1`, `1.0` and `1e0` compare equal.
    pub fn canonical(&self) -> String {
        match self.value {
            DeValue::String(text) => serde_json::Value::from(text.as_ref()).to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(moment) => moment.to_string(),
            DeValue::Integer(_) | DeValue::Float(_) => match self.integer() {
                Some(integer) => integer.to_string(),
                None => format!("{:?}", self.real().unwrap_or(f64::NAN))
                    .trim_end_matches(".0")
                    .to_owned(),
            },
            DeValue::Array(_) => {
                format!(
                    "[{}]",
                    self.items().iter().map(Self::canonical).collect::<Vec<_>>().join(", ")
                )
            }
            DeValue::Table(table) => {
                let pair = |entry: &Self| {
                    format!("{} = {}", Step::Field(entry.key.to_owned()), entry.canonical())
                };
                let mut pairs: Vec<_> = entries(table).iter().map(pair).collect();
                pairs.sort();
                format!("{{ {} }}", pairs.join(", "))
            }
        }
    }
}
