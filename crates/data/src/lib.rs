//! Files to typed columns, splits and fitted preprocessing.
//!
//! [`Dataset::load`] reads a table as people save it, splits it, and learns an [`Encoder`] from the
//! training rows. [`Encoder::read_batches`] applies that to new rows, and [`CsvWriter`] writes them
//! back with their predictions.
//!
//! Inside, `file` finds the rows and their text, `cell` knows what one cell can mean, `table`
//! settles each column's type from all its cells, and `prepare` makes the rows of a study.

mod batches;
mod cell;
mod cells;
mod dataset;
mod encoder;
mod error;
mod feature;
mod file;
mod inspect;
mod levels;
pub mod limits;
mod names;
mod notation;
mod output;
mod parallel;
mod prepare;
mod rows;
mod spec;
pub mod stored;
mod summary;
mod table;

pub use batches::{Batch, Batches};
pub use cell::date::format_date;
pub use cells::Cells;
pub use dataset::Dataset;
pub use encoder::{Encoder, Quantity, Scaling, Target};
pub use error::{Advice, DataError};
pub use feature::{Feature, FeatureKind, MISSING_LEVEL};
pub use inspect::{Inspection, inspect};
pub use output::{CsvWriter, OutputColumn};
pub use prepare::encode::Blank;
pub use rows::Rows;
pub use spec::{
    BelowLimit, CellList, ColumnType, DatasetSpec, DateOrder, DecimalMark, FeatureChoice, Grouping,
    Missing, ReadOptions, TestSet,
};
pub use summary::{ColumnSummary, FileSummary, Summary};
