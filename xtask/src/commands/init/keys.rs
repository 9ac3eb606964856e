//! The flags of `init` that set keys of the data set.

use std::collections::BTreeMap;

use crate::commands::read_flags::{ReadFlags, lines, list, text};

#[derive(clap::Args)]
pub struct KeyFlags {
    #[command(flatten)]
    read: ReadFlags,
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
        let types: BTreeMap<_, _> = self.types.iter().cloned().collect();
        let counts = [("folds", self.cv), ("repeats", self.repeats)].into_iter();
        let cv: BTreeMap<_, _> = counts.filter_map(|(key, count)| Some((key, count?))).collect();
        let keys = [
            ("types", (!types.is_empty()).then(|| types.into())),
            ("features", list(&self.features)),
            ("ignore", list(&self.ignore)),
            ("group", text(&self.group)),
            ("id", text(&self.id)),
            ("split", text(&self.split)),
            ("cv", (!cv.is_empty()).then(|| cv.into())),
        ];
        self.read.lines() + &lines(keys)
    }
}

fn column_and_type(text: &str) -> Result<(String, String), &'static str> {
    match text.rsplit_once('=') {
        Some((column, kind @ ("number" | "category" | "date" | "boolean"))) => {
            Ok((column.to_owned(), kind.to_owned()))
        }
        _ => Err("write a column's name, then =number, =category, =date or =boolean"),
    }
}
