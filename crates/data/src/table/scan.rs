//! A column's values, read on the evidence of one block while that block is still in the cache.

use polars::prelude::PlHashMap;

use super::column::Column;
use super::plan::Plan;
use super::reading::Reading;
use super::tally::Tally;
use crate::cell::{self, Cell, CellReader};
use crate::file::Block;
use crate::spec::ColumnType;

/// A column's tally, and values that hold if the whole file agrees with each of its blocks.
#[derive(Default)]
pub(super) struct ColumnScan {
    pub tally: Tally,
    /// `None` if the values are not wanted, or if blocks disagree.
    values: Option<Values>,
}

struct Values {
    column: Column,
    /// `None` if each cell was read by the first convention that it follows.
    reading: Option<Reading>,
}

impl ColumnScan {
    /// The scan of no rows.
    pub fn new(keep: bool) -> Self {
        let values = Values { column: Column::default(), reading: None };
        Self { tally: Tally::default(), values: keep.then_some(values) }
    }

    pub fn of_block(block: &Block, position: usize, reader: &CellReader, keep: bool) -> Self {
        let mut tally = Tally::default();
        let mut cells = block.column(position).map(|text| reader.read(text));
        let first = cells.find(|cell| !matches!(cell, Cell::Blank));
        let values = if let Some(Cell::Text) = first {
            let column = tally_text(&mut tally, block, position, reader);
            Some(Values { column, reading: Some(Reading::Category) })
        } else {
            let values = tally_values(&mut tally, block, position, reader);
            let likely = Reading::likely(&tally);
            if !keep || likely.confirms(&tally) {
                Some(Values { column: Column { values, ..Column::default() }, reading: None })
            } else {
                let plan =
                    Plan { position, reading: likely, reader: reader.clone(), ..Plan::default() };
                plan.read(block).ok().map(|column| Values { column, reading: Some(likely) })
            }
        };
        Self { tally, values: values.filter(|_| keep) }
    }

    pub fn append(&mut self, later: Self) {
        self.values = self.values.take().zip(later.values).and_then(|(mut all, more)| {
            if let Some(reading) = all.reading.or(more.reading) {
                let agree = all.holds(reading, &self.tally) && more.holds(reading, &later.tally);
                all.reading = Some(agree.then_some(reading)?);
            }
            all.column.append(more.column);
            Some(all)
        });
        self.tally.append(&later.tally);
    }

    /// The values, if they are those that `reading` gives.
    pub fn take(&mut self, reading: Reading) -> Option<Column> {
        let values = self.values.take().filter(|values| values.holds(reading, &self.tally));
        values.map(|values| values.column)
    }
}

impl Values {
    fn holds(&self, reading: Reading, tally: &Tally) -> bool {
        self.reading.map_or_else(|| reading.confirms(tally), |own| own == reading)
    }
}

fn tally_values(
    tally: &mut Tally,
    block: &Block,
    position: usize,
    reader: &CellReader,
) -> Vec<f64> {
    let mut values = vec![0.0; block.len()];
    for (row, slot) in values.iter_mut().enumerate() {
        let text = block.cell(row, position);
        *slot = match cell::plain_number(text) {
            Some(value) if tally.takes_as_plain(value, text) && !reader.is_na(value) => {
                tally.add_plain(value)
            }
            _ => tally.add(reader.read(text), text, reader, || block.line(row)),
        };
    }
    values
}

/// Text repeats, so each spelling is read once.
fn tally_text(tally: &mut Tally, block: &Block, position: usize, reader: &CellReader) -> Column {
    let mut column = Column { kind: ColumnType::Category, ..Column::default() };
    let mut known = PlHashMap::default();
    for (row, text) in block.column(position).enumerate() {
        let mut is_new = false;
        let (cell, level) = *known.entry(text).or_insert_with(|| {
            is_new = true;
            let cell = reader.read(text);
            (cell, column.level_of(cell, text))
        });
        if is_new || !matches!(cell, Cell::Text) {
            tally.add(cell, text, reader, || block.line(row));
        } else {
            tally.cells += 1;
        }
        column.values.push(level);
    }
    column
}
