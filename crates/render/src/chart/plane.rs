//! A fit over two features: shaded by its value, or by the class that it predicts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ridgebook_experiments::view::{self, Axis, Field};

use super::contour::{GridCell, mixed_cells, zero_lines};
use super::key::{KeyEntry, Swatch};
use super::panel::Panel;
use super::sheet::Sheet;
use crate::canvas::colour::{self, Colour};
use crate::canvas::{Grid, Mark, Shading, Tones, Xy};
use crate::format;

const QUANTITY_BANDS: usize = 12;
/// How strongly a class tints its side, from a score near 0 to one of 1 or more.
const CLASS_TINTS: [f64; 4] = [0.07, 0.16, 0.26, 0.37];
const WINNER_TINT: f64 = 0.2;
pub(super) const BOUNDARY_WIDTH: f64 = 1.6;

/// How scores become colours. It is the same in every frame.
#[derive(Debug, Clone, Copy)]
pub(super) enum Colouring {
    Quantity { low: f64, high: f64 },
    TwoClasses,
    ManyClasses,
}

/// Where a node stands along its axis, and its index among the axis's nodes.
pub(super) type Stop = (f64, usize);

/// An axis's nodes. A level stands at both edges of its slot, so nothing is blended across levels,
/// and so does a lone node.
pub(super) fn stops(axis: &Axis) -> Vec<Stop> {
    let nodes = axis.nodes.iter().copied().zip(0..);
    let (first, last) = super::Scale::feature(axis).ends;
    match axis.scale {
        view::Scale::Category(_) => {
            nodes.flat_map(|(at, i)| [(at - 0.5, i), (at + 0.4999, i)]).collect()
        }
        _ if axis.nodes.first() != Some(&first) => vec![(first, 0), (last, 0)],
        _ => nodes.collect(),
    }
}

pub(super) struct Plane {
    grid: Arc<Grid>,
    /// For each node of the grid, its index in a field's layer.
    sources: Vec<usize>,
    pub colouring: Colouring,
}

impl Plane {
    pub fn new(panel: &Panel, across: &Axis, up: &Axis, colouring: Colouring) -> Self {
        let (columns, rows) = (stops(across), stops(up));
        let row_of =
            |&(_, row): &Stop| columns.iter().map(move |(_, i)| row * across.nodes.len() + i);
        let sources = rows.iter().flat_map(row_of).collect();
        let grid = Grid {
            area: panel.area,
            columns: columns.iter().map(|&(x, _)| panel.place((x, 0.0)).0).collect(),
            rows: rows.iter().map(|&(y, _)| panel.place((0.0, y)).1).collect(),
        };
        Self { grid: Arc::new(grid), sources, colouring }
    }

    pub fn draw(&self, sheet: &Sheet, field: &Field) {
        let scores = || self.sources.iter().map(|&node| field.layers[0][node]);
        let bands = |low: f64, high: f64, count: usize| {
            Tones::Bands(
                scores().map(|s| ((s - low) / (high - low) * count as f64) as f32).collect(),
            )
        };
        let (tones, boundaries) = match self.colouring {
            Colouring::Quantity { low, high } => (bands(low, high, QUANTITY_BANDS), Vec::new()),
            Colouring::TwoClasses => {
                let score = |node: usize| field.layers[0][self.sources[node]];
                let cells = mixed_cells(&self.grid, |node| score(node) > 0.0);
                (bands(-1.2, 1.2, 2 * CLASS_TINTS.len()), zero_lines(&self.grid, &cells, score))
            }
            Colouring::ManyClasses => {
                let winners: Vec<_> =
                    self.sources.iter().map(|&node| winner(field, node)).collect();
                let borders = self.borders(&winners);
                (Tones::Winners(winners), borders)
            }
        };
        let colours = self.colouring.colours();
        sheet.add(Mark::Shading(Shading { grid: Arc::clone(&self.grid), tones, colours }));
        for points in boundaries {
            sheet.add(Mark::Line { points, width: BOUNDARY_WIDTH, colour: colour::INK });
        }
    }

    /// The lines between the classes' regions. Where two meet, only the first draws the line.
    fn borders(&self, winners: &[(usize, f32)]) -> Vec<Vec<Xy>> {
        let mut cells_by_class: BTreeMap<usize, Vec<GridCell>> = BTreeMap::new();
        for cell in mixed_cells(&self.grid, |node| winners[node].0) {
            let mut classes = BTreeSet::from(cell.map(|node| winners[node].0));
            if classes.len() == 2 {
                classes.pop_last();
            }
            classes
                .into_iter()
                .for_each(|class| cells_by_class.entry(class).or_default().push(cell));
        }
        let outline = |(&class, cells): (&usize, &Vec<GridCell>)| {
            zero_lines(&self.grid, cells, |node| match winners[node] {
                (winner, lead) if winner == class => f64::from(lead),
                (_, lead) => -f64::from(lead),
            })
        };
        cells_by_class.iter().flat_map(outline).collect()
    }
}

/// The class with the largest score at a node, and its lead over the second.
pub(super) fn winner(field: &Field, node: usize) -> (usize, f32) {
    let (mut class, mut first, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (candidate, layer) in field.layers.iter().enumerate() {
        if layer[node] > first {
            (class, first, second) = (candidate, layer[node], first);
        } else {
            second = second.max(layer[node]);
        }
    }
    (class, (first - second) as f32)
}

impl Colouring {
    fn colours(self) -> Vec<Colour> {
        match self {
            Self::Quantity { .. } => {
                let middle = |band: usize| (band as f64 + 0.5) / QUANTITY_BANDS as f64;
                (0..QUANTITY_BANDS).map(|band| colour::ramp(middle(band))).collect()
            }
            Self::TwoClasses => {
                let side = |class: usize| CLASS_TINTS.map(|tint| colour::series(class).tint(tint));
                side(0).into_iter().rev().chain(side(1)).collect()
            }
            Self::ManyClasses => colour::SERIES.map(|colour| colour.tint(WINNER_TINT)).to_vec(),
        }
    }

    /// The colour bar of a quantity.
    pub fn key(self, label: &str) -> Option<KeyEntry> {
        let Self::Quantity { low, high } = self else { return None };
        let place = format::exponent(high - low) - 2;
        let end = |value: f64| format::to_place(value, place, low.abs().max(high.abs()));
        let ramp =
            Swatch::Ramp(format!("≤ {}", end(low)), self.colours(), format!("≥ {}", end(high)));
        Some(KeyEntry(ramp, label.to_owned()))
    }
}
