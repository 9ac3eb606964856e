//! Files to typed columns, splits and fitted preprocessing.
//!
//! Preparing data takes three steps, and [`Dataset::load`] takes them all for a study's file:
//!
//! 1. A [`Table`] holds typed columns, from a file or from memory.
//! 2. A [`Split`] chooses its features, and the rows that train and test.
//! 3. An [`Encoder`] is fitted to some rows, and then encodes any rows of any table with the same
//!    columns. [`Encoder::read_batches`] streams a file through it, and [`CsvWriter`] writes those
//!    rows back with their predictions.
//!
//! ```
//! use ridgebook_data::{ColumnData, DatasetSpec, Encoder, Split, Table, TestSet};
//!
//! let spec = DatasetSpec { test: TestSet::Last(0.25), ..DatasetSpec::new("trial", ["yield"]) };
//! let columns = [
//!     ("dose", ColumnData::Numbers(&[1.0, f64::NAN, 4.0, 9.5])),
//!     ("site", ColumnData::Categories(&[Some("a"), Some("b"), Some("a"), Some("b")])),
//!     ("yield", ColumnData::Numbers(&[2.1, 3.9, 5.2, 7.7])),
//! ];
//! let table = Table::from_columns(&columns, &spec)?;
//! let split = Split::new(&table, 0)?;
//! let encoder = Encoder::fit(&table, &split.features, split.train.rows())?;
//! let test = encoder.encode_subset(&table, split.test)?;
//! assert_eq!(encoder.column_names(), ["dose", "site=a", "site=b"]);
//! assert_eq!(test.x, ndarray::array![[9.5, 0.0, 1.0]]);
//! // The blank dose takes the mean of the training rows, which leave out 9.5.
//! assert_eq!(encoder.encode(&table, &[1])?, ndarray::array![[2.5, 0.0, 1.0]]);
//! # Ok::<(), ridgebook_data::DataError>(())
//! ```
//!
//! Behind a table from a file, `file` finds the rows and their text, `cell` knows what one cell can
//! mean, and `infer` settles each column's type from all its cells.

mod cell;
mod cells;
mod dataset;
mod domain;
mod encoder;
mod error;
mod feature;
mod file;
mod folds;
mod infer;
mod inspect;
mod levels;
pub mod limits;
mod memory;
mod names;
mod notation;
mod output;
mod parallel;
mod rows;
mod spec;
mod split;
pub mod stored;
mod summary;
mod table;
mod thinning;
mod whole;

pub use cell::date::format_date;
pub use cells::Cells;
pub use dataset::Dataset;
pub use domain::Domain;
pub use encoder::{Batch, Batches, Blank, Encoder, MemoryRows, Quantity, Target};
pub use error::{Advice, DataError};
pub use feature::{Feature, FeatureKind, MISSING_LEVEL};
pub use file::STANDARD_INPUT;
pub use folds::Folds;
pub use inspect::{Inspection, inspect};
pub use output::{CsvWriter, OutputColumn};
pub use rows::Rows;
pub use spec::{
    BelowLimit, BoundsSpec, CellList, ColumnType, DatasetSpec, DateOrder, DecimalMark, Ends,
    FeatureChoice, Grouping, Missing, ReadOptions, TestSet,
};
pub use split::{Fold, FoldPlan, MIN_TEST_GROUPS, Split, Subset};
pub use summary::{ColumnSummary, DatasetSummary, FileSummary};
pub use table::{ColumnData, Table, row_of};
