//! From rows of text cells to typed columns.
//!
//! One pass tallies every cell, so that a column's type and conventions come from all its rows. It
//! also reads the values on the evidence so far. Only a column that was read wrongly takes a second
//! pass.

mod column;
mod conventions;
mod doubts;
mod outliers;
mod plan;
mod reading;
mod scan;
mod spans;
mod stray;
mod tally;
mod votes;

pub(crate) use column::Column;
use conventions::Conventions;
pub(crate) use plan::Plan;
pub(crate) use reading::Reading;
use scan::ColumnScan;
pub(crate) use stray::UNCLEAR_ENDING;
use tally::Tally;

use crate::cell::CellReader;
use crate::error::{DataError, Result, quoted};
use crate::file::{self, Block, Oddities, Separator, TableFile};
use crate::limits::{self, MAX_ROWS};
use crate::notation::Trained;
use crate::spec::{ColumnType, ReadOptions};
use crate::summary::{FileSummary, count};

/// What the first pass over a file found.
#[derive(Default)]
pub(crate) struct Survey {
    scans: Vec<ColumnScan>,
    readers: Vec<CellReader>,
    pub rows: usize,
    oddities: Oddities,
    /// Empty unless values are kept.
    lines: Vec<u64>,
}

/// The columns whose values a survey keeps, and the bytes that they may take.
pub(crate) struct Retained<'a> {
    pub columns: &'a [usize],
    pub memory: u64,
}

/// Typed columns of equal length.
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// Each row's line in the file.
    pub lines: Vec<u64>,
}

impl Survey {
    /// Without `keep`, memory does not grow with the file.
    pub fn run(
        file: &TableFile,
        options: &ReadOptions,
        keep: Option<Retained<'_>>,
    ) -> Result<Self> {
        let mut kept = vec![false; file.names.len()];
        keep.iter().flat_map(|keep| keep.columns).for_each(|&column| kept[column] = true);
        let scans = kept.iter().map(|&keep| ColumnScan::new(keep)).collect();
        let readers = CellReader::for_columns(&file.names, options);
        let mut survey = Self { scans, ..Self::default() };
        file.scan(
            |block| Ok(Self::of_block(block, &readers, &kept)),
            |part| {
                if let Some(keep) = &keep {
                    keep.check(survey.rows + part.rows)?;
                }
                survey.append(part);
                Ok(())
            },
        )?;
        survey.check_short_rows(file)?;
        Ok(Self { readers, ..survey })
    }

    fn of_block(block: Block, readers: &[CellReader], kept: &[bool]) -> Self {
        let scan = |at: usize| ColumnScan::of_block(&block, at, &readers[at], kept[at]);
        let listed = if kept.contains(&true) { block.len() } else { 0 };
        Self {
            scans: (0..kept.len()).map(scan).collect(),
            readers: Vec::new(),
            rows: block.len(),
            lines: (0..listed).map(|row| block.line(row)).collect(),
            oddities: block.oddities,
        }
    }

    fn append(&mut self, later: Self) {
        self.rows += later.rows;
        self.scans.iter_mut().zip(later.scans).for_each(|(all, later)| all.append(later));
        self.lines.extend(later.lines);
        self.oddities.append(later.oddities);
    }

    pub fn tally(&self, column: usize) -> &Tally {
        &self.scans[column].tally
    }

    /// Some rows may lack columns that are empty all the way down, as spreadsheets save them. If
    /// all do, the header may as well have a name too many at its start.
    fn check_short_rows(&self, file: &TableFile) -> Result<()> {
        let has_full_row = self.oddities.widths.contains_key(&file.names.len());
        let needed = (0..self.scans.len()).rfind(|&at| !has_full_row || !self.is_empty(at));
        let short =
            self.oddities.widths.range(..=needed.unwrap_or(0)).min_by_key(|(_, line)| **line);
        let Some((&cells, &line)) = short.filter(|_| file.sheet.is_none()) else { return Ok(()) };
        let blank = match file.layout.separator {
            Separator::Spaces(_) => "write NA for a blank",
            Separator::Byte(_) => "keep the separator of a blank",
        };
        Err(DataError::new(
            format!(
                "the row has {} for {}, and ends before {}",
                count(cells, "cell"),
                count(file.names.len(), "column"),
                quoted(&file.names[cells])
            ),
            format!("Complete the row, and {blank}. If it is a note, start it with \"# \""),
        )
        .on_line(line))
    }

    /// Whether a column has nothing below its name.
    pub fn is_empty(&self, column: usize) -> bool {
        self.tally(column).empty == self.rows
    }

    /// Settles how to read columns, each given by its position and, unless it is to be guessed,
    /// its type. `trained` is how the training file wrote the first of them.
    pub fn plan(
        &self,
        file: &TableFile,
        options: &ReadOptions,
        columns: impl IntoIterator<Item = (usize, Option<ColumnType>)>,
        trained: &[Trained],
    ) -> Result<Vec<Plan>> {
        let columns: Vec<_> = columns.into_iter().collect();
        // The digits in a category's levels say nothing of how numbers are written.
        let mut tallies: Vec<_> = self.scans.iter().map(|scan| Some(&scan.tally)).collect();
        for &(position, kind) in &columns {
            tallies[position].take_if(|_| kind == Some(ColumnType::Category));
        }
        let conventions = Conventions::new(tallies.into_iter().flatten(), file, options);
        let plan = |(at, &(position, kind)): (usize, &(usize, Option<ColumnType>))| {
            let name = &file.names[position];
            Plan::new(self, position, name, kind, &conventions, trained.get(at).copied())
                .map_err(|error| error.in_column(name))
        };
        columns.iter().enumerate().map(plan).collect()
    }

    pub fn summary(&self, file: &TableFile, path: String, plans: &[Plan]) -> FileSummary {
        let above = file.layout.line as usize - 1;
        let above = (above > 0).then(|| format!("{} above the header", count(above, "line")));
        FileSummary {
            path: file.sheet.iter().fold(path, |path, sheet| format!("{path}, sheet {sheet}")),
            rows: self.rows,
            columns: plans.iter().map(|plan| plan.summary(self.tally(plan.position))).collect(),
            skipped: above.into_iter().chain(self.oddities.describe_skipped()).collect(),
        }
    }

    /// The planned columns, in the order of `plans`.
    pub fn into_table(mut self, file: &TableFile, plans: &[Plan]) -> Result<Table> {
        let scanned = |plan: &Plan| {
            plan.name(self.scans[plan.position].take(plan.reading).unwrap_or_default())
        };
        let mut columns: Vec<Column> = plans.iter().map(scanned).collect();
        let (again, mut unread): (Vec<&Plan>, Vec<&mut Column>) =
            plans.iter().zip(&mut columns).filter(|(_, c)| c.values.len() != self.rows).unzip();
        if !again.is_empty() {
            file.scan(
                |block| Plan::read_all(&again, &block),
                |parts| {
                    unread.iter_mut().zip(parts).for_each(|(column, part)| column.append(part));
                    if unread[0].values.len() > self.rows { Err(file::changed()) } else { Ok(()) }
                },
            )?;
            if unread[0].values.len() < self.rows {
                return Err(file::changed());
            }
        }
        Ok(Table { columns, lines: self.lines })
    }
}

impl Retained<'_> {
    fn check(&self, rows: usize) -> Result<()> {
        if rows > MAX_ROWS {
            let problem = format!("the file has more than the limit of {}", count(MAX_ROWS, "row"));
            return Err(DataError::new(problem, "Train on a sample; `predict` takes any number"));
        }
        limits::check_memory(rows * (self.columns.len() + 1), self.memory, || {
            format!("the first {} of {}", count(rows, "row"), count(self.columns.len(), "column"))
        })
    }
}
