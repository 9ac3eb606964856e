//! Reading the worksheets of a workbook: `.xlsx`, `.xls` or `.ods`.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::sheet::{Csv, Position, is_near_1900};
use super::source::{FileBytes, read_whole};
use crate::error::{DataError, Result};

pub(super) struct Workbook {
    sheets: Sheets<Cursor<Arc<[u8]>>>,
    /// Whether a spreadsheet saved it last, and so computed its formulas.
    is_computed: bool,
}

/// A worksheet's text, and the line and column of each formula that was never computed.
pub(super) struct Worksheet {
    pub text: FileBytes,
    pub uncomputed: Vec<(u64, usize)>,
}

impl Workbook {
    pub fn open(bytes: &FileBytes) -> Result<Self> {
        let bytes = Cursor::new(read_whole(bytes.open()?)?);
        let mut sheets = calamine::open_workbook_auto_from_rs(bytes).map_err(|_| {
            DataError::new(
                "this is not a readable .xlsx, .xls or .ods workbook",
                "Save it again without a password, or unpack it if it is a ZIP archive",
            )
        })?;
        // Libraries that write workbooks name no program, or pose as Excel 2007, which is 12.
        let saved_by = sheets.workbook_properties().unwrap_or_default();
        let version = saved_by.app_version.and_then(|version| version.parse::<f64>().ok());
        let is_computed = version.is_some_and(|version| version >= 14.0)
            || saved_by.application.is_some_and(|name| name.contains("Office"));
        Ok(Self { sheets, is_computed })
    }

    /// Each worksheet's name, and whether it is visible.
    pub fn worksheets(&self) -> Vec<(String, bool)> {
        let sheets = self.sheets.sheets_metadata().iter().filter(|s| s.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    pub fn worksheet(&mut self, name: &str) -> Result<Worksheet> {
        let (worksheet, old_dates) = self.convert(name, BTreeSet::new())?;
        Ok(if old_dates.is_empty() { worksheet } else { self.convert(name, old_dates)?.0 })
    }

    /// Also gives the columns that prove to be `old_dates`; see [`Csv`].
    fn convert(
        &mut self,
        name: &str,
        old_dates: BTreeSet<u32>,
    ) -> Result<(Worksheet, BTreeSet<u32>)> {
        let merged = match &mut self.sheets {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
            Sheets::Xlsb(_) | Sheets::Ods(_) => Vec::new(),
        };
        let merged: HashMap<_, _> = merged.into_iter().map(|range| (range.start, range)).collect();
        let (mut csv, mut found) = (Csv::new(old_dates), BTreeSet::new());
        // A library stores no value for a formula, or the same stand-in for all of them.
        let (mut uncomputed, mut stand_ins, mut computed) =
            (Vec::new(), Vec::new(), BTreeSet::new());
        let (is_computed, is_xls) = (self.is_computed, matches!(self.sheets, Sheets::Xls(_)));
        self.for_each_cell(name, |at, value, is_formula| {
            let place = (u64::from(at.0) + 1, at.1 as usize);
            match &value {
                _ if !is_formula => {}
                Data::Empty => uncomputed.push(place),
                _ if is_computed => {}
                Data::Float(0.0) => stand_ins.push(place),
                Data::DateTime(time) if time.as_f64() == 0.0 => stand_ins.push(place),
                Data::String(text) if is_xls && text.is_empty() => stand_ins.push(place),
                _ => drop(computed.insert(place.1)),
            }
            if matches!(&value, Data::DateTime(time) if is_near_1900(time)) {
                found.insert(at.1);
            }
            if value != Data::Empty {
                csv.add(at, value, merged.get(&at).copied())?;
            }
            Ok(())
        })?;
        uncomputed.extend(stand_ins.into_iter().filter(|(_, column)| !computed.contains(column)));
        uncomputed.sort_unstable();
        Ok((
            Worksheet { text: FileBytes::Held(csv.finish()?.into_bytes().into()), uncomputed },
            found,
        ))
    }

    /// Visits the cells in reading order, each with whether it holds a formula.
    fn for_each_cell(
        &mut self,
        name: &str,
        mut visit: impl FnMut(Position, Data, bool) -> Result<()>,
    ) -> Result<()> {
        // Only .xlsx can be streamed. A range takes the whole rectangle up to the farthest cell.
        if let Sheets::Xlsx(book) = &mut self.sheets {
            let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
                visit(cell.pos, cell.value.into(), cell.formula.is_some())?;
            }
            return Ok(());
        }
        let values = self.sheets.worksheet_range(name).map_err(unreadable)?;
        let formulas = self.sheets.worksheet_formula(name).map_err(unreadable)?;
        let place = |start: Option<Position>, row: usize, column: usize| {
            let (top, left) = start.unwrap_or_default();
            (top + row as u32, left + column as u32)
        };
        let mut formulas: BTreeSet<Position> = formulas
            .used_cells()
            .map(|(row, column, _)| place(formulas.start(), row, column))
            .collect();
        for (row, column, value) in values.used_cells() {
            let at = place(values.start(), row, column);
            visit(at, value.clone(), formulas.remove(&at))?;
        }
        formulas.into_iter().try_for_each(|at| visit(at, Data::Empty, true))
    }
}

fn unreadable(error: impl std::fmt::Display) -> DataError {
    DataError::new(format!("the worksheet cannot be read ({error})"), "Save it again, or as CSV")
}
