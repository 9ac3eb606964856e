//! Keeping a file's values while it is profiled, within the memory budget.

use super::{ColumnParser, ColumnScan, FileProfile};
use crate::error::{DataError, Result};
use crate::file::{self, TableFile};
use crate::limits::MAX_ROWS;
use crate::memory::{MemoryBudget, SPLIT_BYTES_PER_ROW, WORD};
use crate::notation::TrainingColumn;
use crate::spec::{ColumnType, DatasetSpec, ReadOptions};
use crate::summary::{FileSummary, count};
use crate::table::Column;

/// Columns of equal length, each with the parser that read it.
pub(crate) struct TypedColumns {
    pub columns: Vec<Column>,
    pub parsers: Vec<ColumnParser>,
    /// Each row's line in the file.
    pub lines: Vec<u64>,
    pub summary: FileSummary,
}

impl FileProfile {
    /// Profiles a file, and keeps the values of `columns`.
    pub fn with_values(
        file: &TableFile,
        options: &ReadOptions,
        columns: impl Iterator<Item = usize>,
        budget: MemoryBudget,
    ) -> Result<Self> {
        let mut kept = vec![false; file.names.len()];
        columns.for_each(|column| kept[column] = true);
        let width = kept.iter().filter(|&&is_kept| is_kept).count();
        // Once the values outgrow the budget they are dropped. The pass goes on to count the rows,
        // so that the error can say what the whole file needs.
        let mut rows_kept = 0;
        let profile = Self::scan(file, options, &kept, |whole, part| {
            let rows = whole.rows + part.rows;
            if rows > MAX_ROWS {
                let problem =
                    format!("the file has more than the limit of {}", count(MAX_ROWS, "row"));
                return Err(DataError::new(
                    problem,
                    "Train on a sample; `predict` takes any number",
                ));
            }
            if whole.rows == 0 {
                // Room for the whole column spares the copies, and the memory, of growing it.
                let expected = file.expected_rows(part.rows, part.text_bytes);
                let room = expected.min(budget.left() / (WORD * (width + 1))).min(MAX_ROWS);
                whole.scans.iter_mut().for_each(|scan| scan.reserve(room));
                whole.lines.reserve_exact(room);
            }
            if peak_bytes(file, rows, width, whole.level_bytes) <= budget.left() {
                rows_kept = rows;
            } else {
                whole.scans.iter_mut().for_each(ColumnScan::drop_values);
                (whole.lines, part.lines) = Default::default();
            }
            Ok(())
        })?;
        if profile.rows == 0 {
            let fix = "Save the file again, with its rows";
            let error = DataError::new("there are no rows below the header", fix);
            return Err(error.on_line(file.layout.line));
        }
        let level_bytes =
            profile.level_bytes as f64 * (profile.rows as f64 / rows_kept.max(1) as f64);
        check_fits(file, profile.rows, width, level_bytes as usize, budget)?;
        Ok(profile)
    }

    /// The requested columns. `requests` and `trained` are as in [`parsers`](Self::parsers).
    pub fn into_columns(
        mut self,
        file: &TableFile,
        spec: &DatasetSpec,
        requests: &[(usize, Option<ColumnType>)],
        trained: &[TrainingColumn],
        budget: MemoryBudget,
    ) -> Result<TypedColumns> {
        let parsers = self.parsers(file, &spec.read, requests, trained)?;
        let summary = self.summary(file, spec.path.display().to_string(), &parsers);
        let scanned = |parser: &ColumnParser| {
            parser.name(self.scans[parser.position].take(parser.format).unwrap_or_default())
        };
        let mut columns: Vec<Column> = parsers.iter().map(scanned).collect();
        let Self { rows, lines, mut level_bytes, .. } = { self };
        let (again, mut unread): (Vec<&ColumnParser>, Vec<&mut Column>) =
            parsers.iter().zip(&mut columns).filter(|(_, c)| c.values.len() != rows).unzip();
        if !again.is_empty() {
            file.scan(
                |block| ColumnParser::read_all(&again, &block),
                |parts| {
                    check_fits(file, rows, parsers.len(), level_bytes, budget)?;
                    for (column, part) in unread.iter_mut().zip(parts) {
                        level_bytes += column.append(part);
                    }
                    if unread[0].values.len() > rows { Err(file::changed()) } else { Ok(()) }
                },
            )?;
            if unread[0].values.len() < rows {
                return Err(file::changed());
            }
        }
        Ok(TypedColumns { columns, parsers, lines, summary })
    }
}

/// The most memory that a table takes while it is read, and then split.
fn peak_bytes(file: &TableFile, rows: usize, columns: usize, level_bytes: usize) -> usize {
    // Each column has a profile, a parser, a summary and a name, however few its rows are.
    let fixed = file.reader_bytes() + file.names.len() * 4 * size_of::<ColumnScan>();
    fixed + level_bytes + rows * (WORD * (columns + 1) + SPLIT_BYTES_PER_ROW)
}

fn check_fits(
    file: &TableFile,
    rows: usize,
    columns: usize,
    level_bytes: usize,
    budget: MemoryBudget,
) -> Result<()> {
    let what = || format!("{} of {}", count(rows, "row"), count(columns, "column"));
    budget.check(peak_bytes(file, rows, columns, level_bytes), what)
}
