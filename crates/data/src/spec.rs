//! What a study asks of its data: one `[datasets.NAME]` table of the config.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::split::FoldPlan;

/// A file, its targets and how to prepare the rest. Column names match in any letter case.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DatasetSpec {
    /// For a table from memory, this is only its name in messages.
    pub path: PathBuf,
    pub targets: Vec<String>,
    pub test: TestSet,
    /// The column that orders the rows of a series. [`TestSet::Last`] guesses it otherwise.
    pub time: Option<String>,
    pub features: FeatureChoice,
    pub types: BTreeMap<String, ColumnType>,
    /// Names with units, for figures.
    pub labels: BTreeMap<String, String>,
    pub weight: Option<String>,
    pub group: Grouping,
    /// The column that identifies a row, so that a corrected row keeps its side of a split.
    pub id: Option<String>,
    pub missing: Missing,
    pub bounds: BoundsSpec,
    /// The class that sensitivity and the like refer to.
    pub positive: Option<String>,
    pub read: ReadOptions,
}

impl DatasetSpec {
    /// A file and its targets, with every other setting at its default.
    pub fn new(
        path: impl Into<PathBuf>,
        targets: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            path: path.into(),
            targets: targets.into_iter().map(Into::into).collect(),
            test: TestSet::default(),
            time: None,
            features: FeatureChoice::default(),
            types: BTreeMap::new(),
            labels: BTreeMap::new(),
            weight: None,
            group: Grouping::default(),
            id: None,
            missing: Missing::default(),
            bounds: BoundsSpec::default(),
            positive: None,
            read: ReadOptions::default(),
        }
    }

    /// Whether the rows are ordered in time, and a model of them is to forecast.
    pub fn is_series(&self) -> bool {
        self.time.is_some() || matches!(self.test, TestSet::Last(_))
    }
}

/// Where the test rows come from.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub enum TestSet {
    #[default]
    None,
    File(PathBuf),
    /// A seeded share that keeps groups whole and classes in proportion.
    Fraction(f64),
    /// The latest share in time.
    Last(f64),
    /// The rows on these lines, which ascend: the test rows of another data set on the same file.
    Lines(Vec<u64>),
    /// The user's own split, which this column holds: `train` and `test`, or the labels of folds.
    Column(String),
    /// Cross-validation, in seeded folds or, for a series, in blocks of time.
    Folds {
        folds: usize,
        repeats: usize,
    },
    /// The folds of another data set on the same file.
    SharedFolds(FoldPlan),
}

/// The least and the greatest value that a quantity can have, if it has one.
pub type Ends = [Option<f64>; 2];

/// What the targets can be. One that is not given is from 0 up, unless a training row is negative.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct BoundsSpec {
    pub everywhere: Option<Ends>,
    pub by_column: BTreeMap<String, Ends>,
}

/// Which columns are features.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub enum FeatureChoice {
    /// Every column without another role, less those that are constant or only identify a row.
    #[default]
    All,
    Only(Vec<String>),
    Ignore(Vec<String>),
}

/// Which rows are held out together.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub enum Grouping {
    /// Rows with identical features, unless the data is so coarse that they are equal by chance.
    #[default]
    Auto,
    Off,
    Column(String),
}

/// What a blank in a feature does to its row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    #[default]
    Impute,
    Drop,
    Error,
}

/// What a column holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    #[default]
    Number,
    Category,
    Date,
    Boolean,
}

/// How to read cells. `decimal`, `date_order` and `sheet` settle only what a file leaves open,
/// because training, test and prediction files may each be saved differently.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// More spellings of a missing value.
    pub na: CellList,
    /// Cells that are data, though they look like a blank or a mistake.
    pub keep: CellList,
    pub below_limit: Option<BelowLimit>,
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    pub sheet: Option<String>,
}

/// Cells as a file spells them. A number stands for itself in any spelling.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CellList {
    pub everywhere: Vec<String>,
    pub by_column: BTreeMap<String, Vec<String>>,
}

impl From<Vec<String>> for CellList {
    fn from(everywhere: Vec<String>) -> Self {
        Self { everywhere, by_column: BTreeMap::new() }
    }
}

/// What a cell such as `<0.05` is read as: half its limit, the limit, or zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BelowLimit {
    Half,
    Limit,
    Zero,
}

/// Whether `1,234` is a little over one or over a thousand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

/// Whether `01/02/03` starts with the day, the month or the year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy")]
    DayFirst,
    #[serde(rename = "mdy")]
    MonthFirst,
    #[serde(rename = "ymd")]
    YearFirst,
}
