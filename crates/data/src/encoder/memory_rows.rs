//! Rows to predict that come from memory.

use ndarray::Array2;

use super::Encoder;
use super::batches::{batch_rows, check_rows};
use super::matrix::{Blank, UnknownCells, blanks, encode};
use crate::cell::CellReader;
use crate::error::{DataError, Result};
use crate::feature::Feature;
use crate::infer::{ColumnParser, Wanted};
use crate::names;
use crate::spec::ReadOptions;
use crate::table::{Column, ColumnData, check_length, line_of};

/// Checked columns, which are encoded a batch at a time.
pub struct MemoryRows<'a> {
    features: &'a [Feature],
    columns: Vec<Column>,
    unknown: UnknownCells,
}

impl Encoder {
    /// The position among `names` of each feature's column, in any letter case.
    pub fn positions(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let known: Vec<String> = names.iter().map(|name| names::clean(name.as_ref())).collect();
        names::check_distinct(&known)?;
        names::find_all(&known, self.features.iter().map(|feature| feature.name.as_str()))
    }

    /// Reads a column for each feature, in their order, with the checks of
    /// [`read_batches`](Self::read_batches). `time` is the feature that a forecast runs along.
    pub fn read_columns(
        &self,
        columns: &[ColumnData<'_>],
        options: &ReadOptions,
        time: Option<usize>,
    ) -> Result<MemoryRows<'_>> {
        let features = &self.features[..];
        if columns.len() != features.len() {
            let problem =
                format!("{} columns stand for {} features", columns.len(), features.len());
            return Err(DataError::new(problem, "Give one column for each feature"));
        }
        let names: Vec<String> = features.iter().map(|feature| feature.name.clone()).collect();
        let readers = CellReader::for_columns(&names, options);
        let (mut typed, mut parsers) = (Vec::new(), Vec::new());
        for ((feature, data), reader) in features.iter().zip(columns).zip(&readers) {
            let (kind, trained) = (feature.column_type(), Some(feature.trained()));
            let wanted = Wanted { name: &feature.name, kind: Some(kind), reader, options, trained };
            let mut column = data.read(wanted)?;
            column.cast(kind)?;
            check_length(&column, &typed)?;
            parsers.push(ColumnParser { trained, ..ColumnParser::of_typed(0, &column, reader) });
            typed.push(column);
        }
        check_rows(&parsers, &typed, self.missing, time, line_of)?;
        Ok(MemoryRows { features, columns: typed, unknown: UnknownCells::default() })
    }
}

impl MemoryRows<'_> {
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The encoded rows with their blanks, up to `most` at a time. There is always one batch.
    pub fn batches(
        &mut self,
        most: usize,
    ) -> impl ExactSizeIterator<Item = (Array2<f64>, Vec<Blank>)> {
        let (all, size) = (self.len(), batch_rows(self.features).min(most).max(1));
        let Self { features, columns, unknown } = self;
        let columns: Vec<&Column> = columns.iter().collect();
        (0..all.max(1)).step_by(size).map(move |first| {
            let rows: Vec<usize> = (first..all.min(first + size)).collect();
            (encode(features, &columns, &rows, unknown), blanks(features, &columns, &rows))
        })
    }

    /// Sentences on the levels in the batches so far that training did not see.
    pub fn unseen_levels(&self) -> Vec<String> {
        self.unknown.unseen_levels().collect()
    }
}
