//! The flags of `init` that set keys of the data set.

use std::collections::BTreeMap;

use ridgebook_data::Advice;
use toml::Value;

use crate::config::DatasetConfig;
use crate::terminal::shell_word;

#[derive(clap::Args)]
pub struct KeyFlags {
    /// Another spelling of a missing value; repeat it for several
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    na: Vec<String>,
    /// Like --na, in one column
    #[arg(long, num_args = 2, value_names = ["COLUMN", "TEXT"], allow_hyphen_values = true)]
    na_in: Vec<String>,
    /// A cell that is data, though it looks like a blank or a mistake; repeat it for several
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Like --keep, in one column
    #[arg(long, num_args = 2, value_names = ["COLUMN", "TEXT"], allow_hyphen_values = true)]
    keep_in: Vec<String>,
    /// What a cell such as <0.05 is read as
    #[arg(long, value_name = "VALUE", value_parser = ["half", "limit", "zero"])]
    below_limit: Option<String>,
    /// The decimal mark, where the file leaves it open
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,
    /// The order of day, month and year, where the file leaves it open
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy", "ymd"])]
    date_order: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    sheet: Option<String>,
    /// A column's type, where the guess is wrong; repeat it for several
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = column_and_type, allow_hyphen_values = true)]
    types: Vec<(String, String)>,
    /// A column that is a feature, where not all are; repeat it for several
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true, conflicts_with = "ignore")]
    features: Vec<String>,
    /// A column that is not a feature; repeat it for several
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true)]
    ignore: Vec<String>,
    /// A column whose equal values are held out together
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true)]
    group: Option<String>,
    /// Cross-validate in so many folds [default: 5 for a small table, and else a test set]
    #[arg(long, visible_alias = "folds", value_name = "FOLDS", num_args = 0..=1, default_missing_value = "5")]
    cv: Option<u32>,
    /// Repeat the cross-validation so many times, on other folds
    #[arg(long, value_name = "COUNT")]
    repeats: Option<u32>,
    /// A column with your own split: train and test, or the labels of folds
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true, conflicts_with_all = ["cv", "repeats"])]
    split: Option<String>,
    /// A column that identifies a row, so that it keeps its side of a split
    #[arg(long, value_name = "COLUMN", allow_hyphen_values = true)]
    id: Option<String>,
}

impl KeyFlags {
    /// The flags as lines of the config.
    pub fn lines(&self) -> String {
        let text = |value: &Option<String>| value.clone().map(Value::from);
        let types: BTreeMap<_, _> = self.types.iter().cloned().collect();
        let counts = [("folds", self.cv), ("repeats", self.repeats)].into_iter();
        let cv: BTreeMap<_, _> = counts.filter_map(|(key, count)| Some((key, count?))).collect();
        let keys = [
            ("na", cells(&self.na, &self.na_in)),
            ("keep", cells(&self.keep, &self.keep_in)),
            ("below_limit", text(&self.below_limit)),
            ("decimal", text(&self.decimal)),
            ("date_order", text(&self.date_order)),
            ("sheet", text(&self.sheet)),
            ("types", (!types.is_empty()).then(|| types.into())),
            ("features", list(&self.features)),
            ("ignore", list(&self.ignore)),
            ("group", text(&self.group)),
            ("id", text(&self.id)),
            ("split", text(&self.split)),
            ("cv", (!cv.is_empty()).then(|| cv.into())),
        ];
        keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
    }
}

/// The flags that follow an advice, as a shell takes them.
pub fn flags(Advice { key, column, values }: &Advice) -> String {
    let flag = |value: &String| match (*key, column) {
        ("types", Some(column)) => format!("--type {}", shell_word(&format!("{column}={value}"))),
        (_, Some(column)) => format!("--{key}-in {} {}", shell_word(column), shell_word(value)),
        (_, None) => format!("--{} {}", key.replace('_', "-"), shell_word(value)),
    };
    values.iter().map(flag).collect::<Vec<_>>().join(" ")
}

fn list(items: &[String]) -> Option<Value> {
    (!items.is_empty()).then(|| items.to_vec().into())
}

/// The value of `na` or `keep`, from the cells for all columns and from pairs of column and cell.
fn cells(everywhere: &[String], pairs: &[String]) -> Option<Value> {
    let mut table = BTreeMap::<&str, Vec<&str>>::new();
    let shared = everywhere.iter().map(|cell| (DatasetConfig::EVERY_COLUMN, cell));
    for (column, cell) in shared.chain(pairs.chunks(2).map(|pair| (pair[0].as_str(), &pair[1]))) {
        table.entry(column).or_default().push(cell);
    }
    if pairs.is_empty() { list(everywhere) } else { Some(table.into()) }
}

fn column_and_type(text: &str) -> Result<(String, String), &'static str> {
    match text.rsplit_once('=') {
        Some((column, kind @ ("number" | "category" | "date" | "boolean"))) => {
            Ok((column.to_owned(), kind.to_owned()))
        }
        _ => Err("write a column's name, then =number, =category, =date or =boolean"),
    }
}
