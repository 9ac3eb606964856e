//! Inferring each column's type and conventions from its text, and reading its values.
//!
//! One pass profiles every cell, so that a column's type and conventions come from all its rows. The
//! same pass reads each block's values in the way that the block itself suggests. Only a column for
//! which that proves wrong takes a second pass.

mod ambiguities;
mod bad_cell;
mod convention_counts;
mod conventions;
mod format;
mod outliers;
mod parser;
mod profile;
mod scan;
mod texts;
mod values;
mod year_first;

pub(crate) use bad_cell::{UNCLEAR_ENDING, is_undetected};
use conventions::Conventions;
pub(crate) use format::ColumnFormat;
pub(crate) use parser::ColumnParser;
use profile::ColumnProfile;
use scan::ColumnScan;
pub(crate) use texts::{Wanted, read_texts};
pub(crate) use values::TypedColumns;

use crate::cell::CellReader;
use crate::error::{DataError, Result, quoted};
use crate::file::{Irregularities, RowBlock, Separator, TableFile};
use crate::notation::TrainingColumn;
use crate::spec::{ColumnType, ReadOptions};
use crate::summary::{FileSummary, count};

/// What the first pass over a file found.
#[derive(Default)]
pub(crate) struct FileProfile {
    scans: Vec<ColumnScan>,
    readers: Vec<CellReader>,
    rows: usize,
    /// The length of the rows' text.
    pub text_bytes: usize,
    irregularities: Irregularities,
    /// Empty unless values are kept.
    lines: Vec<u64>,
    /// The memory that the kept levels take.
    level_bytes: usize,
}

impl FileProfile {
    /// Profiles a file without keeping its values, in memory that does not grow with it.
    pub fn new(file: &TableFile, options: &ReadOptions) -> Result<Self> {
        Self::scan(file, options, &vec![false; file.names.len()], |_, _| Ok(()))
    }

    /// Keeps the values of the columns marked in `kept`. `admit` sees the profile so far and that of
    /// the next block, before they are joined.
    fn scan(
        file: &TableFile,
        options: &ReadOptions,
        kept: &[bool],
        mut admit: impl FnMut(&mut Self, &mut Self) -> Result<()> + Send,
    ) -> Result<Self> {
        let scans = kept.iter().map(|&keep| ColumnScan::new(keep)).collect();
        let readers = CellReader::for_columns(&file.names, options);
        let mut whole = Self { scans, ..Self::default() };
        file.scan(
            |block| Ok(Self::of_block(block, &readers, kept)),
            |mut part| admit(&mut whole, &mut part).map(|()| whole.append(part)),
        )?;
        whole.check_short_rows(file)?;
        Ok(Self { readers, ..whole })
    }

    fn of_block(block: RowBlock, readers: &[CellReader], kept: &[bool]) -> Self {
        let scan = |at: usize| ColumnScan::of_block(&block, at, &readers[at], kept[at]);
        let listed = if kept.contains(&true) { block.len() } else { 0 };
        Self {
            scans: (0..kept.len()).map(scan).collect(),
            rows: block.len(),
            text_bytes: block.text_bytes(),
            lines: (0..listed).map(|row| block.line(row)).collect(),
            irregularities: block.irregularities,
            ..Self::default()
        }
    }

    fn append(&mut self, later: Self) {
        self.rows += later.rows;
        self.text_bytes += later.text_bytes;
        for (all, later) in self.scans.iter_mut().zip(later.scans) {
            self.level_bytes += all.append(later);
        }
        self.lines.extend(later.lines);
        self.irregularities.append(later.irregularities);
    }

    pub fn column(&self, position: usize) -> &ColumnProfile {
        &self.scans[position].profile
    }

    /// Some rows may lack columns that are empty all the way down, as spreadsheets save them. If
    /// all do, the header may as well have a name too many at its start.
    fn check_short_rows(&self, file: &TableFile) -> Result<()> {
        let has_full_row = self.irregularities.widths.contains_key(&file.names.len());
        let needed = (0..self.scans.len()).rfind(|&at| !has_full_row || !self.is_empty(at));
        let short =
            self.irregularities.widths.range(..=needed.unwrap_or(0)).min_by_key(|(_, line)| **line);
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
        self.column(column).empty == self.rows
    }

    /// Settles how to read columns, each given by its position and, unless it is to be guessed,
    /// its type. `trained` is how the training file wrote the first of them.
    pub fn parsers(
        &self,
        file: &TableFile,
        options: &ReadOptions,
        columns: &[(usize, Option<ColumnType>)],
        trained: &[TrainingColumn],
    ) -> Result<Vec<ColumnParser>> {
        // The digits in a category's levels say nothing of how numbers are written.
        let mut profiles: Vec<_> = self.scans.iter().map(|scan| Some(&scan.profile)).collect();
        for &(position, kind) in columns {
            profiles[position].take_if(|_| kind == Some(ColumnType::Category));
        }
        let separator =
            (file.names.len() > 1 || file.sheet.is_some()).then_some(file.layout.separator);
        let conventions = Conventions::new(profiles.into_iter().flatten(), separator, options);
        let parser = |(at, &(position, kind)): (usize, &(usize, Option<ColumnType>))| {
            let (name, reader) = (&file.names[position], &self.readers[position]);
            let (profile, trained) = (self.column(position), trained.get(at).copied());
            ColumnParser::new(profile, reader, name, kind, &conventions, trained)
                .map(|parser| ColumnParser { position, ..parser })
                .map_err(|error| error.in_column(name))
        };
        columns.iter().enumerate().map(parser).collect()
    }

    pub fn summary(&self, file: &TableFile, path: String, parsers: &[ColumnParser]) -> FileSummary {
        let above = file.layout.line as usize - 1;
        let above = (above > 0).then(|| format!("{} above the header", count(above, "line")));
        FileSummary {
            path: file.sheet.iter().fold(path, |path, sheet| format!("{path}, sheet {sheet}")),
            rows: self.rows,
            columns: parsers
                .iter()
                .map(|parser| parser.summary(self.column(parser.position)))
                .collect(),
            skipped: above.into_iter().chain(self.irregularities.describe_skipped()).collect(),
        }
    }
}
