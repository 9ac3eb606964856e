//! Choosing the worksheet that holds the table.

use super::TableFile;
use super::workbook::{Workbook, Worksheet};
use crate::error::{Advice, DataError, Result};
use crate::names;

impl TableFile {
    /// Takes the `wanted` sheet if there is one of that name, or else the visible one with the columns.
    pub(super) fn of_workbook(
        mut book: Workbook,
        sought: &[&str],
        wanted: Option<&str>,
    ) -> Result<Self> {
        let (sheets, visible): (Vec<String>, Vec<bool>) = book.worksheets().into_iter().unzip();
        let named = wanted.and_then(|wanted| names::find(&sheets, wanted));
        let missing_sheet = (wanted.filter(|_| named.is_none()))
            .map(|wanted| names::unknown("sheet", &sheets, wanted).for_key("sheet"));
        let mut failure = DataError::new("the workbook shows no worksheet", "Save it again");
        let mut best = Vec::<(Self, _)>::new();
        for at in (0..sheets.len()).filter(|&at| named.map_or(visible[at], |named| at == named)) {
            let Worksheet { text, uncomputed } = book.worksheet(&sheets[at])?;
            match Self::of_text(text, sought) {
                Err(error) => failure = error,
                Ok(file) => {
                    let known = file.layout.known;
                    best.retain(|(rival, _)| rival.layout.known >= known);
                    if best.first().is_none_or(|(rival, _)| known >= rival.layout.known.max(1)) {
                        best.push((Self { sheet: Some(sheets[at].clone()), ..file }, uncomputed));
                    }
                }
            }
        }
        let rivals: Vec<&String> =
            best.iter().filter_map(|(file, _)| file.sheet.as_ref()).collect();
        if rivals.len() > 1 {
            let problem = format!("the sheets {} all hold the columns", names::list(&rivals, 10));
            let error = DataError::new(problem, "")
                .advise("Choose one; for the first", Advice::new("sheet", rivals[0]));
            return Err(missing_sheet.unwrap_or(error));
        }
        let (file, uncomputed) = best.pop().ok_or(failure)?;
        if file.layout.known > 0 {
            file.check_formulas(&uncomputed)?;
        }
        Ok(Self { missing_sheet, ..file })
    }

    /// A program that writes formulas leaves it to a spreadsheet to compute them.
    fn check_formulas(&self, uncomputed: &[(u64, usize)]) -> Result<()> {
        let in_table =
            |&&(line, at): &&(u64, usize)| line >= self.layout.line && at < self.names.len();
        let Some(&(line, at)) = uncomputed.iter().find(in_table) else { return Ok(()) };
        let fix = "Open the workbook in a spreadsheet, recalculate it and save it as .xlsx";
        let error = DataError::new("the cell's formula has never been computed", fix);
        Err(error.on_line(line).in_column(&self.names[at]))
    }
}
