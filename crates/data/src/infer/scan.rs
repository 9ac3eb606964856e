//! A column's values, read on the evidence of one block while that block is still in the cache.

use polars::prelude::PlHashMap;

use super::format::ColumnFormat;
use super::parser::ColumnParser;
use super::profile::ColumnProfile;
use crate::cell::{self, CellReader, ParsedCell};
use crate::file::RowBlock;
use crate::spec::ColumnType;
use crate::table::Column;

/// A column's profile, and the values that were read while it was taken.
#[derive(Default)]
pub(super) struct ColumnScan {
    pub profile: ColumnProfile,
    /// `None` if the values are not wanted, or if blocks disagree.
    values: Option<TentativeValues>,
}

/// Values that stand if the whole column turns out to have the format that its blocks suggested.
struct TentativeValues {
    column: Column,
    /// `None` if each cell was read by the first convention that it follows.
    format: Option<ColumnFormat>,
}

impl ColumnScan {
    /// The scan of no rows.
    pub fn new(keep: bool) -> Self {
        let values = TentativeValues { column: Column::default(), format: None };
        Self { profile: ColumnProfile::default(), values: keep.then_some(values) }
    }

    pub fn of_block(block: &RowBlock, position: usize, reader: &CellReader, keep: bool) -> Self {
        let mut profile = ColumnProfile::default();
        let mut cells = block.column(position).map(|text| reader.read(text));
        let first = cells.find(|cell| !matches!(cell, ParsedCell::Blank));
        let values = if let Some(ParsedCell::Text) = first {
            let column = profile_text(&mut profile, block, position, reader);
            Some(TentativeValues { column, format: Some(ColumnFormat::Category) })
        } else {
            let values = profile_values(&mut profile, block, position, reader);
            let likely = ColumnFormat::likely(&profile);
            if !keep || likely.confirms(&profile) {
                Some(TentativeValues {
                    column: Column { values, ..Column::default() },
                    format: None,
                })
            } else {
                let parser = ColumnParser {
                    position,
                    format: likely,
                    reader: reader.clone(),
                    ..ColumnParser::default()
                };
                parser
                    .read(block)
                    .ok()
                    .map(|column| TentativeValues { column, format: Some(likely) })
            }
        };
        Self { profile, values: values.filter(|_| keep) }
    }

    /// Adds the block below. Returns the memory that its new levels take.
    pub fn append(&mut self, later: Self) -> usize {
        let mut level_bytes = 0;
        self.values = self.values.take().zip(later.values).and_then(|(mut all, more)| {
            if let Some(format) = all.format.or(more.format) {
                let agree = all.holds(format, &self.profile) && more.holds(format, &later.profile);
                all.format = Some(agree.then_some(format)?);
            }
            level_bytes = all.column.append(more.column);
            Some(all)
        });
        self.profile.append(&later.profile);
        level_bytes
    }

    pub fn reserve(&mut self, rows: usize) {
        self.values.iter_mut().for_each(|kept| kept.column.values.reserve_exact(rows));
    }

    pub fn drop_values(&mut self) {
        self.values = None;
    }

    /// The values, if they are those that `format` gives.
    pub fn take(&mut self, format: ColumnFormat) -> Option<Column> {
        let values = self.values.take().filter(|values| values.holds(format, &self.profile));
        values.map(|values| values.column)
    }
}

impl TentativeValues {
    fn holds(&self, format: ColumnFormat, profile: &ColumnProfile) -> bool {
        self.format.map_or_else(|| format.confirms(profile), |own| own == format)
    }
}

fn profile_values(
    profile: &mut ColumnProfile,
    block: &RowBlock,
    position: usize,
    reader: &CellReader,
) -> Vec<f64> {
    let mut values = vec![0.0; block.len()];
    for (row, slot) in values.iter_mut().enumerate() {
        let text = block.cell(row, position);
        *slot = match cell::plain_number(text) {
            Some(value) if profile.takes_as_plain(value, text) && !reader.is_na(value) => {
                profile.add_plain(value)
            }
            _ => profile.add(reader.read(text), text, reader, || block.line(row)),
        };
    }
    values
}

/// Text repeats, so each spelling is read once.
fn profile_text(
    profile: &mut ColumnProfile,
    block: &RowBlock,
    position: usize,
    reader: &CellReader,
) -> Column {
    let mut column = Column { kind: ColumnType::Category, ..Column::default() };
    let mut known = PlHashMap::default();
    for (row, text) in block.column(position).enumerate() {
        let mut is_new = false;
        let (cell, level) = *known.entry(text).or_insert_with(|| {
            is_new = true;
            let cell = reader.read(text);
            (cell, column.level_of(cell, text))
        });
        if is_new || !matches!(cell, ParsedCell::Text) {
            profile.add(cell, text, reader, || block.line(row));
        } else {
            profile.cells += 1;
        }
        column.values.push(level);
    }
    column
}
