//! The forms that a value may take: a word among some, a number, a list or a range.

use bytesize::ByteSize;
use ridgebook_data::{
    BelowLimit, CellList, ColumnType, DateOrder, DecimalMark, Grouping, Missing, TestSet,
};
use ridgebook_experiments::settings::{
    Bandwidths, Lambda, Loss, Query, Select, Sigma, SolverChoice, geometric,
};

use super::entry::{Checked, Entry, Fields};
use super::keys::Section;
use super::source::Problems;
use super::{DatasetConfig, limits};

pub const MISSING: &[(&str, Missing)] =
    &[("impute", Missing::Impute), ("drop", Missing::Drop), ("error", Missing::Error)];
pub const BELOW_LIMIT: &[(&str, BelowLimit)] =
    &[("half", BelowLimit::Half), ("limit", BelowLimit::Limit), ("zero", BelowLimit::Zero)];
pub const MARKS: &[(&str, DecimalMark)] = &[(".", DecimalMark::Point), (",", DecimalMark::Comma)];
pub const ORDERS: &[(&str, DateOrder)] =
    &[("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst), ("ymd", DateOrder::YearFirst)];
pub const LOSSES: &[(&str, Loss)] = &[("sum", Loss::Sum), ("mean", Loss::Mean)];
pub const RULES: &[(&str, Select)] = &[
    ("loo", Select::Loo),
    ("gcv", Select::Gcv),
    ("kfold", Select::Kfold { folds: 5 }),
    ("test", Select::Test),
];
pub const SOLVERS: &[(&str, SolverChoice)] = &[
    ("auto", SolverChoice::Auto),
    ("exact", SolverChoice::Exact),
    ("nystrom", SolverChoice::Nystrom),
];

pub fn columns(entry: &Entry) -> Checked<Vec<String>> {
    entry.some(usize::MAX, Entry::string)
}

pub fn share(entry: &Entry) -> Checked<f64> {
    entry.number("a share between 0 and 1, such as 0.2", |share| 0.0 < share && share < 1.0)
}

pub fn cross_validation(entry: &Entry) -> Checked<TestSet> {
    const USUAL_FOLDS: usize = 5;
    let table = entry.entries().map_err(|_| entry.expected("a table, such as `{ folds = 5 }`"))?;
    let fields = known_fields(table, entry, Section::Cv)?;
    let count = |key, range, usual| fields.get(key).map_or(Ok(usual), |entry| entry.whole(range));
    Ok(TestSet::Folds {
        folds: count("folds", 2..=limits::FOLDS, USUAL_FOLDS)?,
        repeats: count("repeats", 1..=limits::REPEATS, 1)?,
    })
}

/// The `entries` of a table that is the value of `entry`, unless one is unknown to `section`.
fn known_fields<'a>(
    entries: Vec<Entry<'a>>,
    entry: &Entry,
    section: Section,
) -> Checked<Fields<'a>> {
    let mut problems = Problems::default();
    let fields = Fields::new(entries, &entry.at, &section.names(), &mut problems);
    problems.0.pop().map_or(Ok(fields), Err)
}

pub fn grouping(entry: &Entry) -> Checked<Grouping> {
    if entry.value.as_bool() == Some(false) {
        return Ok(Grouping::Off);
    }
    entry.string().map(Grouping::Column).map_err(|_| entry.expected("a column's name, or false"))
}

/// A list of cells, or a table of such lists by column.
pub fn cell_list(entry: &Entry) -> Checked<CellList> {
    let cells = |entry: &Entry| entry.items().iter().map(Entry::cell).collect::<Checked<_>>();
    if entry.value.as_table().is_none() {
        return cells(entry).map(CellList::from);
    }
    let mut by_column = entry.by_column(cells)?;
    let everywhere = by_column.remove(DatasetConfig::EVERY_COLUMN).unwrap_or_default();
    Ok(CellList { everywhere, by_column })
}

pub fn column_type(entry: &Entry) -> Checked<ColumnType> {
    Entry { key: "type", ..entry.clone() }.choice(&[
        ("number", ColumnType::Number),
        ("category", ColumnType::Category),
        ("date", ColumnType::Date),
        ("boolean", ColumnType::Boolean),
    ])
}

pub fn memory(entry: &Entry) -> Checked<u64> {
    let size = entry.value.as_str().filter(|size| size.contains(char::is_alphabetic));
    let size = size.and_then(|size| size.parse::<ByteSize>().ok()).filter(|size| size.0 > 0);
    Ok(size.ok_or_else(|| entry.expected("a size in quotes, such as \"4 GiB\""))?.0)
}

pub fn lambda(entry: &Entry) -> Checked<Lambda> {
    if entry.value.is_str() {
        return word(entry, &[("auto", Lambda::Auto)]);
    }
    grid(entry, limits::LAMBDA_STEPS, Entry::non_negative).map(Lambda::Values)
}

/// One of the words that a key takes in place of numbers.
fn word<T: Clone>(entry: &Entry, words: &[(&str, T)]) -> Checked<T> {
    match entry.text()?.parse::<f64>() {
        Ok(_) => Err(entry.expected("written without quotes if it is a number")),
        Err(_) => entry.choice(words),
    }
}

pub fn sigma(entry: &Entry) -> Checked<Sigma> {
    if entry.value.is_str() {
        return word(entry, &[("shared", Sigma::Shared), ("per_feature", Sigma::PerFeature)]);
    }
    let range_keys =
        Section::Range.keys().filter(|key| entry.value.get(key.name).is_some()).count();
    // A column may be called `steps`; a table with two of a range's keys is meant as one.
    if entry.value.is_table() && range_keys < 2 {
        return Ok(Sigma::Fixed(Bandwidths::ByColumn(entry.by_column(Entry::positive)?)));
    }
    Ok(match grid(entry, limits::SIGMA_STEPS, Entry::positive)?.as_slice() {
        &[only] => Sigma::Fixed(Bandwidths::Shared(only)),
        several => Sigma::Candidates(several.to_vec()),
    })
}

/// A number, a list or a geometric range.
fn grid<'a>(
    entry: &Entry<'a>,
    limit: usize,
    number: fn(&Entry<'a>) -> Checked<f64>,
) -> Checked<Vec<f64>> {
    let Ok(entries) = entry.entries() else { return entry.some(limit, number) };
    let range = known_fields(entries, entry, Section::Range)?;
    let part = |key| range.require(key, "a range is `{ from = 1e-3, to = 1e2, steps = 60 }`");
    Ok(geometric(
        part("from")?.positive()?,
        part("to")?.positive()?,
        part("steps")?.whole(2..=limit)?,
    ))
}

pub fn query(entry: &Entry) -> Checked<Query> {
    if entry.value.is_table() {
        entry.by_column(Entry::cell).map(Query::ByColumn)
    } else {
        entry.some(usize::MAX, Entry::cell).map(Query::InOrder)
    }
}

pub fn pairs(entry: &Entry) -> Checked<Vec<[String; 2]>> {
    entry.some(limits::INTERACTIONS, |pair| {
        let wrong = |_| entry.expected("pairs of features, such as [[\"bmi\", \"smoker\"]]");
        pair.texts()?.try_into().map_err(wrong)
    })
}
