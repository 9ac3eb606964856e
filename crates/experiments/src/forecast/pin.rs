//! What the search found, as the positive numbers by name that a snapshot pins.
//!
//! Snapshots hold these names. Each starts with a hash of the rows that were searched, so that one
//! pin serves the fit on the training rows and the one on every row.

use std::collections::BTreeMap;

use ridgebook_core::Tuned;
use ridgebook_data::Rows;

use crate::settings::{Bandwidths, Pin};

/// The names that mark the pin of a series, and that of a table that was found to be none.
const SERIES: &str = "(series)";
const TABLE: &str = "(no series)";

pub(super) fn write<'a>(fits: impl Iterator<Item = (&'a Rows, &'a [Tuned])>) -> Pin {
    let mut values = BTreeMap::from([(SERIES.to_owned(), 1.0)]);
    for (rows, targets) in fits {
        let hash = hash(rows);
        for (target, Tuned { in_logs, weights, bandwidths }) in targets.iter().enumerate() {
            let logs = Vec::from_iter(in_logs.then_some(1.0));
            for (kind, list) in [('l', &logs), ('w', weights), ('b', bandwidths)] {
                values
                    .extend((0..).map(|at| name(hash, target, kind, at)).zip(list.iter().copied()));
            }
        }
    }
    pin_of(values)
}

/// What was pinned for these `rows`, if anything.
pub(super) fn read(pinned: Option<&Pin>, rows: &Rows) -> Option<Vec<Tuned>> {
    let (values, hash) = (by_name(pinned)?, hash(rows));
    let tuned = |target: usize| {
        let list = |kind| -> Vec<f64> {
            (0..).map_while(|at| values.get(&name(hash, target, kind, at)).copied()).collect()
        };
        let (in_logs, weights, bandwidths) = (!list('l').is_empty(), list('w'), list('b'));
        (!weights.is_empty()).then_some(Tuned { in_logs, weights, bandwidths })
    };
    (0..rows.y.ncols()).map(tuned).collect()
}

/// Bandwidths may also be those of a named kernel, so they need a mark. A lesson is of a table.
pub(super) fn mark_as_table(tuned: Option<Pin>) -> Option<Pin> {
    let Some(mut values) = by_name(tuned.as_ref()).cloned() else { return tuned };
    values.insert(TABLE.to_owned(), 1.0);
    Some(pin_of(values))
}

pub(super) fn is_of_table(pinned: Option<&Pin>) -> bool {
    pinned.and_then(Pin::lesson).is_some()
        || by_name(pinned).is_some_and(|values| values.contains_key(TABLE))
}

/// What a pin holds for a kernel on the features.
pub(crate) fn bandwidths(pinned: Option<&Pin>) -> Option<Bandwidths> {
    let Some(mut values) = by_name(pinned).cloned() else { return pinned?.bandwidths().cloned() };
    values.remove(TABLE);
    (!values.contains_key(SERIES)).then_some(Bandwidths::ByColumn(values))
}

fn pin_of(values: BTreeMap<String, f64>) -> Pin {
    Pin::Bandwidths(Bandwidths::ByColumn(values))
}

fn by_name(pinned: Option<&Pin>) -> Option<&BTreeMap<String, f64>> {
    if let Bandwidths::ByColumn(values) = pinned?.bandwidths()? { Some(values) } else { None }
}

fn name(hash: u32, target: usize, kind: char, at: usize) -> String {
    format!("{hash:08x}.{target}{kind}{at:02}")
}

/// It only has to tell two sets of rows apart, and must never change.
fn hash(rows: &Rows) -> u32 {
    let values = rows.x.iter().chain(&rows.y).chain(rows.weights.iter().flatten());
    let mix = |hash: u64, value: &f64| {
        (hash.rotate_left(29) ^ (value + 0.0).to_bits()).wrapping_mul(0x100_0000_01b3)
    };
    (values.fold(0xcbf2_9ce4_8422_2325, mix) >> 32) as u32
}
