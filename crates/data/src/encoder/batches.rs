//! Streaming the rows of a file to predict.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::Encoder;
use super::encode::check_blanks;
use super::matrix::{Blank, UnknownCells, blanks, encode};
use crate::cells::Cells;
use crate::error::{DataError, Result};
use crate::feature::Feature;
use crate::file::{Pass, RowBlock, TableFile};
use crate::infer::{ColumnParser, FileProfile};
use crate::spec::{Missing, ReadOptions};
use crate::summary::FileSummary;
use crate::table::{Column, error_values, first_blank};

/// The most numbers in a batch: a short row can encode to thousands.
const BATCH_NUMBERS: usize = 1 << 21;

/// Some rows of a file to predict.
#[derive(Debug, Clone)]
pub struct Batch {
    /// Encoded as the training rows were.
    pub x: Array2<f64>,
    pub cells: Cells,
    pub blanks: Vec<Blank>,
}

impl Batch {
    fn append(&mut self, Self { x, cells, blanks }: Self) {
        let before = self.x.nrows();
        self.blanks.extend(blanks.into_iter().map(|own| Blank { row: before + own.row, ..own }));
        self.x.append(Axis(0), x.view()).expect("all batches have the same columns");
        self.cells.append(cells);
    }
}

/// The rows of a file in order, in bounded memory. There is always at least one batch.
pub struct Batches {
    features: Vec<Feature>,
    missing: Missing,
    path: PathBuf,
    file: TableFile,
    header: Arc<[String]>,
    parsers: Vec<ColumnParser>,
    pass: Pass,
    ahead: VecDeque<Result<(RowBlock, Vec<Column>)>>,
    /// The next row of the first block in `ahead`.
    row: usize,
    summary: FileSummary,
    unknown: UnknownCells,
    /// The feature that is the time of a forecast.
    time: Option<usize>,
    least_rows: usize,
}

impl Encoder {
    /// Opens a file of rows to predict. Columns are matched by name, in any order and letter case,
    /// and a first pass settles the file's conventions.
    pub fn read_batches(&self, path: &Path, options: &ReadOptions) -> Result<Batches> {
        Batches::open(self, path, options).map_err(|error| error.in_file(path))
    }
}

impl Batches {
    fn open(encoder: &Encoder, path: &Path, options: &ReadOptions) -> Result<Self> {
        let features = &encoder.features;
        let names: Vec<&str> = features.iter().map(|feature| feature.name.as_str()).collect();
        let mut file = TableFile::open(path, &names, options.sheet.as_deref())?;
        file.keeps_totals = true;
        let kinds = features.iter().map(|feature| Some(feature.column_type()));
        let columns: Vec<_> = file.positions(&names)?.into_iter().zip(kinds).collect();
        let profile = FileProfile::new(&file, options)?;
        let parsers = profile.parsers(&file, options, &columns, &encoder.trained())?;
        Ok(Self {
            features: features.to_vec(),
            missing: encoder.missing,
            path: path.to_owned(),
            header: file.layout.header.as_slice().into(),
            summary: profile.summary(&file, path.display().to_string(), &parsers),
            pass: file.pass()?,
            file,
            parsers,
            ahead: VecDeque::new(),
            row: 0,
            unknown: UnknownCells::default(),
            time: None,
            least_rows: 0,
        })
    }

    /// Refuses a row in which this feature is blank, since no mean can stand in for a time.
    #[must_use]
    pub fn with_time(self, time: Option<usize>) -> Self {
        Self { time, ..self }
    }

    /// Joins the file's blocks into batches of so many rows, as far as their memory is small.
    #[must_use]
    pub fn of_at_least(self, rows: usize) -> Self {
        Self { least_rows: rows.min(batch_rows(&self.features)), ..self }
    }

    /// What the file holds, known before the first batch.
    pub fn summary(&self) -> &FileSummary {
        &self.summary
    }

    /// Sentences on the blanks and unseen levels in the batches so far.
    pub fn notes(&self) -> Vec<String> {
        self.unknown.notes()
    }

    /// The next rows of one block.
    fn next_part(&mut self) -> Option<Result<Batch>> {
        if self.ahead.is_empty() {
            let parsers: Vec<&ColumnParser> = self.parsers.iter().collect();
            self.ahead.extend(self.file.advance(&mut self.pass, |block| {
                let columns = ColumnParser::read_all(&parsers, &block)?;
                let line = |row: usize| block.line(row);
                check_rows(&self.parsers, &columns, self.missing, self.time, line)?;
                Ok((block, columns))
            }));
        }
        let (block, columns) = match self.ahead.pop_front()? {
            Ok(read) => read,
            Err(error) => return Some(Err(error.in_file(&self.path))),
        };
        let end = block.len().min(self.row + batch_rows(&self.features));
        let rows: Vec<usize> = (std::mem::take(&mut self.row)..end).collect();
        let typed: Vec<&Column> = columns.iter().collect();
        let x = encode(&self.features, &typed, &rows, &mut self.unknown);
        let blanks = blanks(&self.features, &typed, &rows);
        let cells = Cells::of_block(self.header.clone(), &block, rows.into_iter());
        if end < block.len() {
            self.row = end;
            self.ahead.push_front(Ok((block, columns)));
        }
        Some(Ok(Batch { x, cells, blanks }))
    }
}

impl Iterator for Batches {
    type Item = std::result::Result<Batch, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_part()?.and_then(|mut batch| {
            while batch.x.nrows() < self.least_rows
                && let Some(later) = self.next_part()
            {
                batch.append(later?);
            }
            Ok(batch)
        }))
    }
}

/// The most rows in a batch.
pub(super) fn batch_rows(features: &[Feature]) -> usize {
    BATCH_NUMBERS.div_ceil(features.last().map_or(1, |feature| feature.columns.end))
}

/// Holds the features' `columns` against training. `time` is the position of a forecast's time.
pub(super) fn check_rows(
    parsers: &[ColumnParser],
    columns: &[Column],
    missing: Missing,
    time: Option<usize>,
    line: impl Fn(usize) -> u64 + Copy,
) -> Result<()> {
    for (parser, column) in parsers.iter().zip(columns) {
        parser.check(&column.values, false, line)?;
        error_values::check(column, line)?;
    }
    let rows: Vec<usize> = (0..columns.first().map_or(0, |column| column.values.len())).collect();
    check_blanks(missing, &columns.iter().collect::<Vec<_>>(), &rows, line)?;
    if let Some((row, column)) = first_blank(&Vec::from_iter(time.map(|at| &columns[at])), &rows) {
        let error =
            DataError::new("a forecast needs the row's time", "Fill it in, or remove the row");
        return Err(error.on_line(line(row)).in_column(&column.name));
    }
    Ok(())
}
