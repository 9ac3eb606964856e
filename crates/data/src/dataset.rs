//! Loading a data set: read, split, learn from the training rows, encode.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use crate::cells::Cells;
use crate::domain::Domain;
use crate::encoder::{Blank, Encoder, UnknownCells};
use crate::error::Result;
use crate::feature::FeatureKind::{self, Boolean, Category, Date, Number};
use crate::folds::Folds;
use crate::memory::{MemoryBudget, WORD};
use crate::output::{CsvWriter, OutputColumn};
use crate::rows::Rows;
use crate::spec::{DatasetSpec, TestSet};
use crate::split::{Split, Subset};
use crate::summary::{DatasetSummary, count};
use crate::table::Table;

/// A data set, encoded and split.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub encoder: Encoder,
    pub domain: Domain,
    pub train: Rows,
    pub test: Option<Rows>,
    /// The test rows as the file spells them.
    pub test_cells: Option<Cells>,
    pub train_blanks: Vec<Blank>,
    pub test_blanks: Vec<Blank>,
    /// Under cross-validation. Every row is then in `train`, and there is no `test`.
    pub folds: Option<Arc<Folds>>,
    /// Each training row's time, if the rows are a series.
    pub times: Option<Vec<f64>>,
    /// The time's place among the features, if it is one of them.
    pub time: Option<usize>,
    /// With that, and with test rows: the data set in which they train too.
    pub whole: Option<Arc<Dataset>>,
    /// Rows that lack a target, or a feature under `missing = "drop"`.
    pub dropped: usize,
    /// The columns that were left out because they seem only to name or number the rows.
    pub identifiers: Vec<String>,
    /// Blank feature cells that were filled in.
    pub imputed: usize,
    pub summary: DatasetSummary,
    /// Whether the test rows are those of another file.
    pub(crate) has_test_file: bool,
}

impl Dataset {
    /// Reads the files, whose paths are relative to `base`, within `memory` bytes.
    pub fn load(spec: &DatasetSpec, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        Self::of_table(Table::read(spec, base, memory)?, base, seed, memory)
    }

    /// Likewise from a table that is read already. Only a test file is sought in `base`.
    pub fn of_table(mut table: Table, base: &Path, seed: u64, memory: u64) -> Result<Self> {
        let (spec, split) = (&table.spec.clone(), Split::new(&table, seed)?);
        let identifiers = split.identifiers();
        let Split { features, train, mut test, all, folds, times, mut dropped, mut notes, .. } =
            split;
        let encoder = Encoder::fit(&table, &features, train.rows())?;

        let (mut files, grouping) = (vec![table.summary().clone()], train.describe());
        let (budget, mut unknown) = (MemoryBudget::new(memory), UnknownCells::default());
        check_encoding_fits(&table, &encoder, budget)?;
        let folds = folds.map(|plan| (plan, train.clone()));
        let mut data = Self::of_training_rows(&table, encoder, train, times, &mut unknown)?;
        let whole = all.filter(|_| data.time.is_some());
        let whole = whole.map(|all| Self::of_all_rows(&table, &features, all)).transpose()?;
        if let TestSet::File(path) = &spec.test {
            drop(table);
            let budget = budget.less(data.bytes() as usize);
            table = Table::read_test(spec, base, path, &data.encoder, budget)?;
            check_encoding_fits(&table, &data.encoder, budget)?;
            let split = Split::all_test(&table, &features, seed)?;
            (test, dropped, data.has_test_file) = (split.test, dropped + split.dropped, true);
            notes.extend(split.notes);
            files.push(table.summary().clone());
        }
        data.add_test_rows(&table, test, &mut unknown)?;
        let whole = if data.has_test_file { data.joined(spec)? } else { whole };
        data.whole = whole.map(|mut whole| {
            whole.domain.positive = data.domain.positive;
            Arc::new(whole)
        });
        let budget = budget.less(data.bytes() as usize);
        if let Some((plan, all)) = folds {
            let cells = table.cells(&data.train.lines, budget.less(table.bytes()))?;
            data.folds = Some(Arc::new(Folds {
                plan,
                cells,
                table,
                features,
                all,
                positive: data.domain.positive,
            }));
        } else if let Some(test) = &data.test {
            data.test_cells = table.into_cells(&test.lines, budget)?;
        }
        notes.extend(data.domain.notes(spec, &data.encoder.target));
        // A series is not held out row by row.
        let grouping = (data.time.is_none() || data.train.groups.is_some()).then_some(grouping);
        notes.extend(unknown.notes().into_iter().chain(grouping));
        Ok(Self { dropped, identifiers, summary: DatasetSummary { files, notes }, ..data })
    }

    pub(crate) fn of_training_rows(
        table: &Table,
        encoder: Encoder,
        train: Subset,
        times: Option<Vec<f64>>,
        unknown: &mut UnknownCells,
    ) -> Result<Self> {
        let train_blanks = encoder.blanks(table, train.rows())?;
        let train = encoder.encode_subset_counting(table, train, unknown)?;
        let is_time = |name: &String| table.time.as_ref().is_some_and(|time| time.name == *name);
        Ok(Self {
            time: encoder.features.iter().position(|feature| is_time(&feature.name)),
            whole: None,
            domain: Domain::new(&table.spec, &encoder.target, &train)?,
            train_blanks,
            train,
            encoder,
            test: None,
            test_cells: None,
            test_blanks: Vec::new(),
            folds: None,
            times,
            dropped: 0,
            identifiers: Vec::new(),
            imputed: unknown.blanks,
            summary: DatasetSummary::default(),
            has_test_file: false,
        })
    }

    pub(crate) fn add_test_rows(
        &mut self,
        table: &Table,
        test: Subset,
        unknown: &mut UnknownCells,
    ) -> Result<()> {
        if !test.rows().is_empty() {
            self.test_blanks = self.encoder.blanks(table, test.rows())?;
            self.test = Some(self.encoder.encode_subset_counting(table, test, unknown)?);
            self.imputed = unknown.blanks;
        }
        Ok(())
    }

    /// The memory that the data set holds.
    pub fn bytes(&self) -> u64 {
        let rows: usize = self.test.iter().chain([&self.train]).map(Rows::bytes).sum();
        let blanks = size_of::<Blank>() * (self.train_blanks.len() + self.test_blanks.len());
        let others = WORD * self.times.as_ref().map_or(0, Vec::len) + blanks;
        let cells = self.test_cells.as_ref().map_or(0, Cells::bytes);
        (rows + others + cells + self.folds.as_deref().map_or(0, Folds::bytes)) as u64
            + self.whole.as_deref().map_or(0, Self::bytes)
    }

    /// Writes, as CSV, the side or the folds of each row of the data file that is used.
    pub fn write_split(&self, out: impl Write) -> io::Result<()> {
        if let Some(folds) = &self.folds {
            let (rows, mut out) = (|| folds.plan.rows(), CsvWriter::new(out));
            out.write_table(&[
                OutputColumn::numbers("line", rows().map(|row| row.0 as f64)),
                OutputColumn::numbers("repeat", rows().map(|row| row.1 as f64)),
                OutputColumn::text("fold", rows().map(|row| row.2)),
            ])?;
            return out.finish().map(drop);
        }
        let test = self.test.iter().filter(|_| !self.has_test_file).flat_map(|test| &test.lines);
        let (mut out, mut test) = (BufWriter::new(out), test.peekable());
        writeln!(out, "line,repeat,fold")?;
        let mut row = |line: &u64, rest: &str| {
            out.write_all(itoa::Buffer::new().format(*line).as_bytes())?;
            out.write_all(rest.as_bytes())
        };
        for line in &self.train.lines {
            while let Some(tested) = test.next_if(|&tested| tested < line) {
                row(tested, ",1,test\n")?;
            }
            row(line, ",1,train\n")?;
        }
        test.try_for_each(|tested| row(tested, ",1,test\n"))?;
        out.flush()
    }

    /// One or two sentences on the preprocessing, for a report. `standardize` and `centre` say
    /// whether the model scales and shifts its numeric features.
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

/// Refuses a table whose encoded rows would not fit beside it.
pub(crate) fn check_encoding_fits(
    table: &Table,
    encoder: &Encoder,
    budget: MemoryBudget,
) -> Result<()> {
    /// Beside its columns, a row has a line and a key, and perhaps a class, weight, group and time.
    const OTHER_WORDS: usize = 6;
    let width = encoder.width() + encoder.target.width();
    let what = || format!("{} of {}", count(table.len(), "row"), count(width, "encoded column"));
    table.naming(|| budget.check(table.bytes() + WORD * table.len() * (width + OTHER_WORDS), what))
}
