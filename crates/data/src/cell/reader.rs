//! Reading a column's cells under the study's `na`, `keep` and `below_limit`.

use super::{
    ParsedCell, Unit, as_boolean, as_number, date, first, is_ambiguous, is_dash, number, trim,
};
use crate::names;
use crate::spec::{BelowLimit, CellList, ReadOptions};

/// Missing in any column.
const BLANKS: [&str; 12] =
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "?", "\\N"];
/// Missing, in any letter case, except in a category: there `-` is a result and `Na` is sodium.
const SOFT_BLANKS: [&str; 10] =
    [".", "..", "---", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null"];

/// Reads the cells of one column.
#[derive(Default, Clone)]
pub(crate) struct CellReader {
    na: Listed,
    keep: Listed,
    /// The share of its limit that `<0.05` stands for.
    pub below_limit: Option<f64>,
}

/// The cells that a key lists for a column.
#[derive(Default, Clone)]
struct Listed {
    texts: Vec<String>,
    /// `-999` in the config also stands for `-999.0` and `-999,00`.
    numbers: Vec<f64>,
}

impl Listed {
    fn new<'a>(cells: impl IntoIterator<Item = &'a String>) -> Self {
        let texts: Vec<String> = cells.into_iter().map(|cell| trim(cell).trim().into()).collect();
        Self { numbers: texts.iter().filter_map(|text| as_number(text)).collect(), texts }
    }

    #[inline]
    fn has(&self, text: &str) -> bool {
        self.texts.iter().any(|listed| listed == text.trim_ascii())
    }
}

impl CellReader {
    /// A reader for each of a file's columns. What is said of one column outranks what is said of
    /// all, and a column that this file lacks is passed over.
    pub fn for_columns(names: &[String], options: &ReadOptions) -> Vec<Self> {
        let by_position = |list: &CellList| {
            let mut own = vec![Vec::new(); names.len()];
            for (name, cells) in &list.by_column {
                names::find(names, name).inspect(|&at| own[at].extend_from_slice(cells));
            }
            own
        };
        let below_limit = options.below_limit.map(|reading| match reading {
            BelowLimit::Half => 0.5,
            BelowLimit::Limit => 1.0,
            BelowLimit::Zero => 0.0,
        });
        let reader = |(na, keep): (Vec<String>, Vec<String>)| Self {
            na: Listed::new(options.na.everywhere.iter().filter(|c| !keep.contains(c)).chain(&na)),
            keep: Listed::new(options.keep.everywhere.iter().chain(&keep)),
            below_limit,
        };
        by_position(&options.na).into_iter().zip(by_position(&options.keep)).map(reader).collect()
    }

    /// Reads a trimmed cell.
    #[inline]
    pub fn read(&self, text: &str) -> ParsedCell {
        if self.na.has(text) {
            return ParsedCell::Blank;
        }
        match number::read(text) {
            Some((readings, _)) if self.is_na(first(readings)) && !is_ambiguous(readings) => {
                ParsedCell::Blank
            }
            Some((readings, unit)) => ParsedCell::Number(readings, unit),
            None => self.read_other(text),
        }
    }

    fn read_other(&self, text: &str) -> ParsedCell {
        if text.len() <= 4 {
            let is_soft_blank = || SOFT_BLANKS.iter().any(|gap| gap.eq_ignore_ascii_case(text));
            let is_kept = !text.is_empty() && self.keep.has(text);
            match (BLANKS.contains(&text), is_kept) {
                (_, true) if is_dash(text) => return ParsedCell::Zero,
                (true, true) => return ParsedCell::Kept,
                (true, false) => return ParsedCell::Blank,
                (false, _) if is_dash(text) || is_soft_blank() => return ParsedCell::SoftBlank,
                (false, _) => {}
            }
        }
        if let Some(days) = date::read(text, date::FIRST_YEAR) {
            ParsedCell::Date(days)
        } else if let Some(truth) = as_boolean(text) {
            ParsedCell::Boolean(truth)
        } else if matches!(number::split_unit(text), (Unit::Currency(_), rest) if is_dash(rest)) {
            ParsedCell::Zero
        } else {
            number::read_limit(text)
                .map_or(ParsedCell::Text, |(limit, unit)| ParsedCell::Below(limit, unit))
        }
    }

    /// Whether `na` lists this spelling.
    pub fn lists_as_na(&self, text: &str) -> bool {
        self.na.has(text)
    }

    #[inline]
    pub fn is_na(&self, number: f64) -> bool {
        self.na.numbers.contains(&number)
    }

    #[inline]
    pub fn is_kept(&self, number: f64) -> bool {
        self.keep.numbers.contains(&number)
    }
}
