//! Streaming the rows of a file to predict.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::Array2;

use crate::cells::Cells;
use crate::encoder::Encoder;
use crate::error::{DataError, Result};
use crate::feature::Feature;
use crate::file::{Block, Pass, TableFile};
use crate::prepare::encode::{Blank, Gaps, blanks, encode};
use crate::spec::{Missing, ReadOptions};
use crate::summary::FileSummary;
use crate::table::{Column, Plan, Survey};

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

/// The rows of a file in order, in bounded memory. There is always at least one batch.
pub struct Batches {
    features: Vec<Feature>,
    missing: Missing,
    path: PathBuf,
    file: TableFile,
    header: Arc<[String]>,
    plans: Vec<Plan>,
    pass: Pass,
    ahead: VecDeque<Result<(Block, Vec<Column>)>>,
    /// The next row of the first block in `ahead`.
    row: usize,
    summary: FileSummary,
    gaps: Gaps,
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
        let columns = file.positions(&names)?.into_iter().zip(kinds);
        let trained: Vec<_> = features.iter().map(Feature::trained).collect();
        let survey = Survey::run(&file, options, None)?;
        let plans = survey.plan(&file, options, columns, &trained)?;
        Ok(Self {
            features: features.to_vec(),
            missing: encoder.missing,
            path: path.to_owned(),
            header: file.layout.header.as_slice().into(),
            summary: survey.summary(&file, path.display().to_string(), &plans),
            pass: file.pass()?,
            file,
            plans,
            ahead: VecDeque::new(),
            row: 0,
            gaps: Gaps::default(),
        })
    }

    /// What the file holds, known before the first batch.
    pub fn summary(&self) -> &FileSummary {
        &self.summary
    }

    /// Sentences on the blanks and unseen levels in the batches so far.
    pub fn notes(&self) -> Vec<String> {
        self.gaps.notes()
    }
}

impl Iterator for Batches {
    type Item = std::result::Result<Batch, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ahead.is_empty() {
            let plans: Vec<&Plan> = self.plans.iter().collect();
            self.ahead.extend(self.file.advance(&mut self.pass, |block| {
                let columns = Plan::read_all(&plans, &block)?;
                check(&self.plans, self.missing, &block, &columns)?;
                Ok((block, columns))
            }));
        }
        let (block, columns) = match self.ahead.pop_front()? {
            Ok(read) => read,
            Err(error) => return Some(Err(error.in_file(&self.path))),
        };
        let width = self.features.last().map_or(1, |feature| feature.columns.end);
        let end = block.len().min(self.row + BATCH_NUMBERS.div_ceil(width));
        let rows: Vec<usize> = (std::mem::take(&mut self.row)..end).collect();
        let typed: Vec<&Column> = columns.iter().collect();
        let x = encode(&self.features, &typed, &rows, &mut self.gaps);
        let blanks = blanks(&self.features, &typed, &rows);
        let cells = Cells::of_block(self.header.clone(), &block, rows.into_iter());
        if end < block.len() {
            self.row = end;
            self.ahead.push_front(Ok((block, columns)));
        }
        Some(Ok(Batch { x, cells, blanks }))
    }
}

/// Refuses what [`Plan::check`] does, and a blank where the study allows none.
fn check(plans: &[Plan], missing: Missing, block: &Block, columns: &[Column]) -> Result<()> {
    for (plan, column) in plans.iter().zip(columns) {
        plan.check(&column.values, false, |row| block.line(row))?;
    }
    let blank = |row: usize| Some((row, columns.iter().find(|c| c.values[row].is_nan())?));
    if missing == Missing::Error
        && let Some((row, column)) = (0..block.len()).find_map(blank)
    {
        let problem = "the cell is blank, and the study has `missing = \"error\"`";
        let error = DataError::new(problem, "Fill it in, or remove the row");
        return Err(error.on_line(block.line(row)).in_column(&column.name));
    }
    Ok(())
}
