//! Lays a stage's named numbers out as tables, of a size that does not grow with the data.

use ridgebook_experiments::numbers::{Numbers, Value};
use ridgebook_experiments::outcome::Headline;

use crate::format;
use crate::section::{Caption, TextTable};

const HEADLINES: usize = 8;
const NAMES: usize = 150;
const SERIES: usize = 4;
const SERIES_ROWS: usize = 60;
const SERIES_COLUMNS: usize = 12;
const LIST_ITEMS: usize = 8;

/// Each headline's label and value.
pub(crate) fn headlines(headlines: &[Headline]) -> Vec<(String, String)> {
    let show = |headline: &Headline| (headline.label.clone(), format::headline(headline));
    headlines.iter().take(HEADLINES).map(show).collect()
}

/// One table of the single numbers, and one for each of the first few lists of records.
pub(crate) fn tables(numbers: &Numbers) -> Vec<TextTable> {
    let all = named_leaves(numbers);
    let mut singles = Vec::new();
    let mut series = Vec::new();
    for (name, value) in all {
        match value {
            Value::List(items) if matches!(items.first(), Some(Value::Record(_))) => {
                series.push((name, items));
            }
            _ => singles.push((name, value)),
        }
    }
    let rows = singles.into_iter().map(|(name, value)| vec![name, cell(value)]);
    let singles = TextTable::at_most(NAMES, Caption::new("", ""), ["Name", "Value"], rows);
    let series = series.into_iter().take(SERIES).map(|(name, items)| records(name, items));
    std::iter::once(singles).chain(series).collect()
}

fn named_leaves(numbers: &Numbers) -> Vec<(String, &Value)> {
    numbers.leaves().into_iter().map(|(path, value)| (path.to_string(), value)).collect()
}

fn records(name: String, items: &[Value]) -> TextTable {
    fn fields(item: &Value) -> impl Iterator<Item = (String, &Value)> {
        let leaves =
            if let Value::Record(fields) = item { named_leaves(fields) } else { Vec::new() };
        leaves.into_iter().take(SERIES_COLUMNS)
    }
    let header: Vec<_> = items.iter().take(1).flat_map(fields).map(|(name, _)| name).collect();
    let rows = items.iter().enumerate().map(|(index, item)| {
        let fields: Vec<_> = fields(item).collect();
        let find = |name: &String| fields.iter().find(|(field, _)| field == name);
        let cells = header.iter().map(|name| cell(find(name).map_or(&Value::Undefined, |f| f.1)));
        std::iter::once(format!("[{index}]")).chain(cells).collect()
    });
    TextTable::at_most(SERIES_ROWS, Caption::new("", ""), [&[name], &header[..]].concat(), rows)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Count(count) => format::grouped(*count as usize),
        Value::Label(label) => label.clone(),
        Value::Real(real) if real.is_noise() => {
            format!("< {}", format::significant(real.noise, 1))
        }
        Value::Real(real) => format::significant(real.value, 6),
        Value::Undefined => format::UNDEFINED.to_owned(),
        Value::List(items) => list(items.iter().map(cell)),
        Value::Record(fields) => {
            list(fields.0.iter().map(|(name, value)| format!("{name}: {}", cell(value))))
        }
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let more = (count > LIST_ITEMS).then(|| format!("… ({count} in all)"));
    format!("[{}]", items.take(LIST_ITEMS).chain(more).collect::<Vec<_>>().join(", "))
}
