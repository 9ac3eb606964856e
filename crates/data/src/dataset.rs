//! Loading a data set: read, split, learn from the training rows, encode.

use std::path::Path;

use ndarray::{Array2, Axis};

use crate::cells::Cells;
use crate::encoder::Encoder;
use crate::error::{DataError, Result};
use crate::feature::FeatureKind::{self, Boolean, Category, Date, Number};
use crate::limits::check_memory;
use crate::parallel;
use crate::prepare::encode::{Blank, Gaps, blanks, encode, encode_targets};
use crate::prepare::fit::fit;
use crate::prepare::groups::Groups;
use crate::prepare::partition::Partition;
use crate::prepare::sample::Sample;
use crate::prepare::select::select;
use crate::spec::{DatasetSpec, TestSet};
use crate::summary::{Summary, count};
use crate::table::Column;

/// A data set, encoded and split.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub encoder: Encoder,
    pub train: Rows,
    pub test: Option<Rows>,
    /// The test rows as the file spells them.
    pub test_cells: Option<Cells>,
    pub test_blanks: Vec<Blank>,
    /// Each training row's time, if the test rows are the latest.
    pub times: Option<Vec<f64>>,
    /// Rows that lack a target, or a feature under `missing = "drop"`.
    pub dropped: usize,
    /// Blank feature cells that were filled in.
    pub imputed: usize,
    pub summary: Summary,
}

/// Encoded rows, in the order of their file.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    /// Row-major and not standardised.
    pub x: Array2<f64>,
    /// Two classes are one ±1 column, +1 for the second; more are one against the rest.
    pub y: Array2<f64>,
    pub classes: Option<Vec<usize>>,
    /// All positive: a row of weight 0 is absent.
    pub weights: Option<Vec<f64>>,
    /// Ids in order of first appearance; `None` if every row is alone.
    pub groups: Option<Vec<usize>>,
    /// Each row's line in its file.
    pub lines: Vec<u64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// A row's first target, or the index of its class.
    pub fn observed(&self, row: usize) -> f64 {
        self.classes.as_ref().map_or(self.y[[row, 0]], |classes| classes[row] as f64)
    }

    /// Some of the rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Self {
            x: self.x.select(Axis(0), rows),
            y: self.y.select(Axis(0), rows),
            classes: self.classes.as_deref().map(|classes| pick(classes, rows)),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_deref().map(|groups| pick(groups, rows)),
            lines: pick(&self.lines, rows),
        }
    }
}

/// Encodes the rows of a data set's files, and keeps count.
struct Assembly<'a> {
    spec: &'a DatasetSpec,
    encoder: &'a Encoder,
    gaps: Gaps,
    memory: u64,
    /// The numbers in the rows so far.
    numbers: usize,
}

impl Dataset {
    /// Reads the files, whose paths are relative to `base`, within `memory` bytes.
    pub fn load(spec: &DatasetSpec, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        Self::assemble(spec, base, seed, memory).map_err(|error| error.in_file(&spec.path))
    }

    fn assemble(spec: &DatasetSpec, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        let sample = Sample::read_data(spec, base, memory)?;
        let Partition { train, test, times, mut dropped, mut notes } =
            Partition::new(&sample, spec, seed)?;
        let selection = select(&sample, &train, &spec.features);
        selection.check_not_empty()?;
        let features = &selection.features;
        let encoder = fit(&sample, features, &train, spec)?;

        let mut assembly =
            Assembly { spec, encoder: &encoder, gaps: Gaps::default(), memory, numbers: 0 };
        let (train, rule) = assembly.rows(&sample, features, &train)?;
        if train.groups.as_ref().is_some_and(|groups| groups.iter().all(|&group| group == 0)) {
            let fix = "Choose a column with several values, or remove `group`";
            return Err(DataError::new("all training rows are in one group", fix).for_key("group"));
        }
        notes.extend(selection.notes());
        let mut files = vec![sample.summary.clone()];
        let tested = match &spec.test {
            TestSet::None | TestSet::Column(_) => None,
            TestSet::Fraction(_) | TestSet::Last(_) | TestSet::Lines(_) => {
                Some(assembly.test_rows(&sample, features, &test)?)
            }
            TestSet::File(path) => {
                drop(sample);
                let mut read = || {
                    let sample = Sample::read_test(spec, base, path, &encoder, memory)?;
                    let part = Partition::of_test_file(&sample, spec)?;
                    dropped += part.dropped;
                    notes.extend(part.notes);
                    files.push(sample.summary.clone());
                    assembly.test_rows(
                        &sample,
                        &sample.features.iter().collect::<Vec<_>>(),
                        &part.test,
                    )
                };
                Some(read().map_err(|error| error.in_file(path))?)
            }
        };
        let (test, test_cells, test_blanks) = tested
            .map_or_else(Default::default, |(rows, cells, blanks)| {
                (Some(rows), Some(cells), blanks)
            });
        let gaps = assembly.gaps;
        notes.extend(gaps.notes());
        notes.push(rule);
        let summary = Summary { files, notes };
        let imputed = gaps.blanks;
        Ok(Self { encoder, train, test, test_cells, test_blanks, times, dropped, imputed, summary })
    }

    /// Other rows under the same preprocessing.
    pub fn with_rows(&self, train: Rows, test: Rows) -> Self {
        Self {
            encoder: self.encoder.clone(),
            train,
            test: Some(test),
            test_cells: None,
            test_blanks: Vec::new(),
            times: None,
            summary: self.summary.clone(),
            ..*self
        }
    }

    /// One or two sentences on the preprocessing, for a report. The arguments are those of
    /// [`Encoder::scaling`].
    pub fn preprocessing(&self, standardize: bool, centre: bool) -> String {
        let has =
            |kind: fn(&FeatureKind) -> bool| self.encoder.features.iter().any(|f| kind(&f.kind));
        let weighted = if self.train.weights.is_some() { "weighted " } else { "" };
        let scaling = match (standardize, centre) {
            (false, _) => "numeric features keep their own units".to_owned(),
            (true, true) => format!(
                "numeric features are standardised by the training rows' {weighted}mean and standard deviation"
            ),
            (true, false) => format!(
                "numeric features are divided by the training rows' {weighted}standard deviation"
            ),
        };
        let clauses = [
            (has(|kind| matches!(kind, Number | Date)), scaling.as_str()),
            (has(|kind| matches!(kind, Date)), "dates count in days"),
            (
                has(|kind| matches!(kind, Category { .. })),
                "each level of a category is a 0/1 column",
            ),
            (has(|kind| matches!(kind, Boolean { .. })), "booleans are 0 or 1"),
        ];
        let mut text =
            clauses.iter().filter(|c| c.0).map(|c| c.1).collect::<Vec<_>>().join("; ") + ".";
        text[..1].make_ascii_uppercase();
        if self.imputed > 0 {
            text += &format!(
                " A blank ({} in all) takes the training mean, or in a category a level of its own.",
                count(self.imputed, "cell")
            );
        }
        text
    }
}

impl Assembly<'_> {
    /// The encoded rows, and a sentence on how they are grouped.
    fn rows(
        &mut self,
        sample: &Sample,
        features: &[&Column],
        rows: &[usize],
    ) -> Result<(Rows, String)> {
        let width = self.encoder.width() + self.encoder.target.width();
        self.numbers += rows.len() * width;
        check_memory(self.numbers + sample.numbers(), self.memory, || {
            format!("{} of {}", count(sample.lines.len(), "row"), count(width, "encoded column"))
        })?;
        let (y, classes) = encode_targets(&self.encoder.target, sample, rows)?;
        let (groups, x) = parallel::join(
            rows.len() * width > parallel::LARGE,
            || Groups::new(&self.spec.group, sample.group.as_ref(), features, rows),
            || encode(&self.encoder.features, features, rows, &mut self.gaps),
        );
        let rows = Rows {
            x,
            y,
            classes,
            weights: sample.weight.as_ref().map(|weight| weight.filled(rows).collect()),
            groups: groups.ids,
            lines: rows.iter().map(|&row| sample.lines[row]).collect(),
        };
        Ok((rows, groups.rule))
    }

    fn test_rows(
        &mut self,
        sample: &Sample,
        features: &[&Column],
        rows: &[usize],
    ) -> Result<(Rows, Cells, Vec<Blank>)> {
        let blanks = blanks(&self.encoder.features, features, rows);
        let (rows, _) = self.rows(sample, features, rows)?;
        let cells = Cells::read(&sample.file, &rows.lines)?;
        Ok((rows, cells, blanks))
    }
}
