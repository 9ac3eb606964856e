//! Loading a data set: read, split, learn from the training rows, encode.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::cells::Cells;
use crate::encoder::Encoder;
use crate::error::{DataError, Result};
use crate::feature::FeatureKind::{self, Boolean, Category, Date, Number};
use crate::limits::check_memory;
use crate::prepare::encode::{Blank, Gaps, blanks, encode, encode_targets};
use crate::prepare::fit::fit;
use crate::prepare::groups::Groups;
use crate::prepare::partition::Partition;
use crate::prepare::sample::Sample;
use crate::rows::Rows;
use crate::spec::{DatasetSpec, TestSet};
use crate::summary::{Summary, count};
use crate::table::Column;

/// The words that splitting takes for each row: its position, key and group, and a sorted pair.
const SPLITTING: usize = 5;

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
    /// Whether the test rows are those of another file.
    has_test_file: bool,
}

/// Encodes the rows of a data set's files, and keeps count.
struct Assembly<'a> {
    encoder: &'a Encoder,
    gaps: Gaps,
    memory: u64,
    /// The words in the rows so far.
    words: usize,
}

impl Dataset {
    /// Reads the files, whose paths are relative to `base`, within `memory` bytes.
    pub fn load(spec: &DatasetSpec, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        Self::assemble(spec, base, seed, memory).map_err(|error| error.in_file(&spec.path))
    }

    fn assemble(spec: &DatasetSpec, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        let sample = Sample::read_data(spec, base, memory)?;
        check_memory(words_in(&sample) + sample.lines.len() * SPLITTING, memory, || {
            let columns = count(sample.summary.columns.len(), "column");
            format!("{} of {columns}", count(sample.lines.len(), "row"))
        })?;
        let Partition { selection, train, test, times, mut dropped, mut notes } =
            Partition::new(&sample, spec, seed)?;
        if train.ids.as_ref().is_some_and(|groups| groups.iter().all(|&group| group == 0)) {
            let fix = "Choose a column with several values, or remove `group`";
            return Err(DataError::new("all training rows are in one group", fix).for_key("group"));
        }
        let features = &selection.features;
        let encoder = fit(&sample, features, &train.rows, spec)?;
        notes.extend(selection.notes());
        let (mut files, grouping) = (vec![sample.summary.clone()], train.describe());

        let mut assembly = Assembly { encoder: &encoder, gaps: Gaps::default(), memory, words: 0 };
        let train = assembly.rows(&sample, features, train)?;
        let tested = match &spec.test {
            TestSet::None => None,
            TestSet::File(path) => {
                drop(sample);
                let mut read = || {
                    let left = memory.saturating_sub(8 * assembly.words as u64);
                    let sample = Sample::read_test(spec, base, path, &encoder, left)?;
                    let part = Partition::of_test_file(&sample, spec, seed)?;
                    dropped += part.dropped;
                    notes.extend(part.notes);
                    files.push(sample.summary.clone());
                    let test = assembly.test_rows(&sample, &part.selection.features, part.test)?;
                    with_cells(test, sample)
                };
                Some(read().map_err(|error| error.in_file(path))?)
            }
            _ => Some(with_cells(assembly.test_rows(&sample, features, test)?, sample)?),
        };
        let (test, test_cells, test_blanks) = tested
            .map_or_else(Default::default, |(rows, cells, blanks)| {
                (Some(rows), Some(cells), blanks)
            });
        let gaps = assembly.gaps;
        notes.extend(gaps.notes());
        notes.push(grouping);
        Ok(Self {
            encoder,
            train,
            test,
            test_cells,
            test_blanks,
            times,
            dropped,
            imputed: gaps.blanks,
            summary: Summary { files, notes },
            has_test_file: matches!(spec.test, TestSet::File(_)),
        })
    }

    /// The memory that the data set holds.
    pub fn bytes(&self) -> u64 {
        let rows: usize = self.test.iter().chain([&self.train]).map(Rows::words).sum();
        let words = rows + self.times.as_ref().map_or(0, Vec::len) + 2 * self.test_blanks.len();
        let cells = self.test_cells.iter().flat_map(Cells::rows).flatten();
        (8 * words + cells.map(|cell| 8 + cell.len()).sum::<usize>()) as u64
    }

    /// Writes, as CSV, the side of each row of the data file that is used.
    pub fn write_split(&self, out: impl Write) -> io::Result<()> {
        let test = self.test.iter().filter(|_| !self.has_test_file).flat_map(|test| &test.lines);
        let (mut out, mut test) = (BufWriter::new(out), test.peekable());
        writeln!(out, "line,repeat,fold")?;
        for line in &self.train.lines {
            while let Some(tested) = test.next_if(|&tested| tested < line) {
                writeln!(out, "{tested},1,test")?;
            }
            writeln!(out, "{line},1,train")?;
        }
        test.try_for_each(|tested| writeln!(out, "{tested},1,test"))?;
        out.flush()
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
    fn rows(&mut self, sample: &Sample, features: &[&Column], groups: Groups) -> Result<Rows> {
        let Groups { rows, ids, keys, .. } = groups;
        let width = self.encoder.width() + self.encoder.target.width();
        // Beside its columns, a row has a line, a key, and perhaps a class, a weight and a group.
        let needed = words_in(sample) + self.words + rows.len() * (width + 5);
        check_memory(needed, self.memory, || {
            format!("{} of {}", count(sample.lines.len(), "row"), count(width, "encoded column"))
        })?;
        let (y, classes) = encode_targets(&self.encoder.target, sample, &rows)?;
        let rows = Rows {
            x: encode(&self.encoder.features, features, &rows, &mut self.gaps),
            y,
            classes,
            weights: sample.weight.as_ref().map(|weight| weight.filled(&rows).collect()),
            groups: ids,
            lines: rows.into_iter().map(|row| sample.lines[row]).collect(),
            keys,
        };
        self.words += rows.words();
        Ok(rows)
    }

    fn test_rows(
        &mut self,
        sample: &Sample,
        features: &[&Column],
        groups: Groups,
    ) -> Result<(Rows, Vec<Blank>)> {
        let blanks = blanks(&self.encoder.features, features, &groups.rows);
        Ok((self.rows(sample, features, groups)?, blanks))
    }
}

/// Adds the test rows' text, which takes the place of the typed columns in memory.
fn with_cells(
    (rows, blanks): (Rows, Vec<Blank>),
    sample: Sample,
) -> Result<(Rows, Cells, Vec<Blank>)> {
    // The braces move the whole sample, so that all but its file is dropped here.
    let file = { sample }.file;
    let cells = Cells::read(&file, &rows.lines)?;
    Ok((rows, cells, blanks))
}

/// The 8-byte words that typed columns hold, with the names of their levels.
fn words_in(sample: &Sample) -> usize {
    /// A name's string, hash and place in a table.
    const LEVEL: usize = 6;
    let columns = sample.features.iter().chain(&sample.group).chain(&sample.id);
    let levels = columns.flat_map(|column| &column.levels);
    sample.numbers() + levels.map(|name| LEVEL + name.len() / 8).sum::<usize>()
}
