//! The crate as its users meet it: files in, rows or a message out.

mod blanks;
mod cells;
mod columnar;
mod counters;
mod decoding;
mod encoding;
mod faults;
mod folds;
mod in_memory;
mod later_files;
mod limits;
mod outliers;
mod predicting;
mod properties;
mod replicates;
mod saving;
mod splitting;
mod stability;
mod study;
mod summaries;
mod workbooks;
mod writing;
