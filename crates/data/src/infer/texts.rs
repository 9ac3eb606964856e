//! Reading a column of text from memory, as the same column of a CSV file would be read.

use super::conventions::Conventions;
use super::parser::ColumnParser;
use super::profile::ColumnProfile;
use crate::cell::{self, CellReader};
use crate::error::Result;
use crate::file::Separator;
use crate::notation::TrainingColumn;
use crate::spec::{ColumnType, ReadOptions};
use crate::table::{Column, line_of};

/// What is known of a column from memory before its values are read.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    /// Without it, the values decide.
    pub kind: Option<ColumnType>,
    pub reader: &'a CellReader,
    pub options: &'a ReadOptions,
    pub trained: Option<TrainingColumn>,
}

pub(crate) fn read_texts(cells: &[Option<&str>], wanted: Wanted) -> Result<(Column, ColumnParser)> {
    let Wanted { name, kind, reader, options, trained } = wanted;
    let texts = || cells.iter().map(|text| cell::trim(text.unwrap_or_default()));
    let mut profile = ColumnProfile::default();
    for (row, text) in texts().enumerate() {
        profile.add(reader.read(text), text, reader, || line_of(row));
    }
    let conventions = Conventions::new([&profile].into_iter(), Some(Separator::COMMA), options);
    let parser = ColumnParser::new(&profile, reader, name, kind, &conventions, trained)?;
    let refuse = |row, text| parser.bad_cell(text).on_line(line_of(row));
    Ok((parser.read_cells(texts(), refuse)?, parser))
}
