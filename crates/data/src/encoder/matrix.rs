//! Filling the matrix of encoded features.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::error::quoted;
use crate::feature::{Feature, FeatureKind, MISSING_LEVEL};
use crate::levels::Matcher;
use crate::parallel;
use crate::summary::count;
use crate::table::Column;

/// The numbers of `x` that one thread fills at a time, so that they stay in its cache.
const TILE: usize = 1 << 15;

/// The cells that had no value the encoder knows.
#[derive(Default)]
pub(crate) struct UnknownCells {
    pub blanks: usize,
    /// By feature, the count of cells with a level unseen in training, and the first such level.
    unseen: BTreeMap<String, (usize, String)>,
}

impl UnknownCells {
    pub fn notes(&self) -> Vec<String> {
        let blanks = (self.blanks > 0)
            .then(|| format!("Filled in {} from the training rows.", count(self.blanks, "blank")));
        blanks.into_iter().chain(self.unseen_levels()).collect()
    }

    pub fn unseen_levels(&self) -> impl Iterator<Item = String> {
        self.unseen.iter().map(|(feature, (rows, level))| {
            let (feature, rows, level) = (quoted(feature), count(*rows, "row"), quoted(level));
            format!("In {rows}, {feature} has a level that training did not see, such as {level}.")
        })
    }
}

/// Encodes `rows` of `columns`, which are those of `features` in the same order.
pub(super) fn encode(
    features: &[Feature],
    columns: &[&Column],
    rows: &[usize],
    unknown: &mut UnknownCells,
) -> Array2<f64> {
    let width = features.last().map_or(0, |feature| feature.columns.end);
    let slots: Vec<_> =
        features.iter().zip(columns).map(|(f, column)| slots(f, column, rows, unknown)).collect();
    let mut x = vec![0.0; rows.len() * width];
    let tile = TILE.div_ceil(width).max(16);
    let large = x.len() > parallel::LARGE;
    let blanks =
        parallel::map(x.chunks_mut(tile * width).zip(rows.chunks(tile)), large, |(x, rows)| {
            let mut blanks = 0;
            for ((feature, column), slots) in features.iter().zip(columns).zip(&slots) {
                for (encoded, &row) in x.chunks_exact_mut(width).zip(rows) {
                    let (value, start) = (column.values[row], feature.columns.start);
                    blanks += usize::from(value.is_nan());
                    if slots.is_empty() {
                        encoded[start] = if value.is_nan() { feature.mean } else { value };
                    } else if let Some(slot) = slots[column.level(row).unwrap_or(slots.len() - 1)] {
                        encoded[start + slot] = 1.0;
                    }
                }
            }
            blanks
        });
    unknown.blanks += blanks.iter().sum::<usize>();
    Array2::from_shape_vec((rows.len(), width), x).expect("one row of the width for each")
}

/// A cell that was filled with its feature's mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blank {
    /// The position among the encoded rows.
    pub row: usize,
    pub feature: usize,
}

/// The cells that [`encode`] fills with a mean, row by row.
pub(super) fn blanks(features: &[Feature], columns: &[&Column], rows: &[usize]) -> Vec<Blank> {
    let takes_mean = |at: &usize| !matches!(features[*at].kind, FeatureKind::Category { .. });
    let scalars: Vec<usize> = (0..features.len()).filter(takes_mean).collect();
    let of_row = |(at, &row): (usize, &usize)| {
        let blank = scalars.iter().filter(move |&&feature| columns[feature].values[row].is_nan());
        blank.map(move |&feature| Blank { row: at, feature })
    };
    rows.iter().enumerate().flat_map(of_row).collect()
}

/// For a category, the training level of each of the column's levels, and last that of a blank.
fn slots(
    feature: &Feature,
    column: &Column,
    rows: &[usize],
    unknown: &mut UnknownCells,
) -> Vec<Option<usize>> {
    let FeatureKind::Category { levels } = &feature.kind else { return Vec::new() };
    let matcher = Matcher::new(levels);
    let names = column.levels.iter().map(String::as_str).chain([MISSING_LEVEL]);
    let slots: Vec<_> = names.map(|name| matcher.find(name)).collect();
    let mut unseen = column.filled(rows).filter(|&level| slots[level as usize].is_none());
    if let Some(first) = unseen.next() {
        let example = || (0, column.levels[first as usize].clone());
        unknown.unseen.entry(feature.name.clone()).or_insert_with(example).0 += 1 + unseen.count();
    }
    slots
}
