//! The flags that say how to read a file, each like its key of a data set.

use std::collections::BTreeMap;

use anyhow::Result;
use ridgebook_data::{Advice, CellList, ReadOptions};
use toml::Value;

use crate::config::DatasetConfig;
use crate::terminal::shell_word;

#[derive(clap::Args)]
pub struct ReadFlags {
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
}

impl ReadFlags {
    /// The keys that they stand for.
    pub const KEYS: [&str; 6] = ["na", "keep", "below_limit", "decimal", "date_order", "sheet"];

    /// The flags as lines of the config.
    pub fn lines(&self) -> String {
        lines([
            ("na", cells(&self.na, &self.na_in)),
            ("keep", cells(&self.keep, &self.keep_in)),
            ("below_limit", text(&self.below_limit)),
            ("decimal", text(&self.decimal)),
            ("date_order", text(&self.date_order)),
            ("sheet", text(&self.sheet)),
        ])
    }

    /// `options` with these flags. Their cells add to its lists.
    pub fn over(&self, options: &ReadOptions) -> Result<ReadOptions> {
        let (own, options) = (DatasetConfig::spec_of(&self.lines())?.read, options.clone());
        let joined = |mut all: CellList, CellList { everywhere, by_column }: CellList| {
            all.everywhere.extend(everywhere);
            for (column, cells) in by_column {
                all.by_column.entry(column).or_default().extend(cells);
            }
            all
        };
        Ok(ReadOptions {
            na: joined(options.na, own.na),
            keep: joined(options.keep, own.keep),
            below_limit: own.below_limit.or(options.below_limit),
            decimal: own.decimal.or(options.decimal),
            date_order: own.date_order.or(options.date_order),
            sheet: own.sheet.or(options.sheet),
        })
    }
}

/// The keys that have a value, as lines of the config.
pub fn lines<'a>(keys: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> String {
    keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}

pub fn text(value: &Option<String>) -> Option<Value> {
    value.clone().map(Value::from)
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

pub fn list(items: &[String]) -> Option<Value> {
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
