//! Importance, effects and interactions as CSV files.

use ridgebook_data::OutputColumn;

use super::numbers::span;
use super::{EffectCurve, Explanation};
use crate::error::StageError;
use crate::findings::Findings;
use crate::trained::Trained;

pub(super) fn add(
    findings: &mut Findings,
    trained: &Trained,
    all: &[Explanation],
) -> Result<(), StageError> {
    let mut gains = Vec::new();
    for (target, found) in all.iter().enumerate() {
        let ranked = found.importance.iter().flat_map(|importance| importance.ranked());
        gains.extend(ranked.map(|gain| (trained.target_name(target), gain)));
    }
    let columns = vec![
        OutputColumn::text("target", gains.iter().map(|(target, _)| *target)),
        OutputColumn::text("feature", gains.iter().map(|(_, of)| span(&of.positions, &of.names))),
        OutputColumn::numbers("importance", gains.iter().map(|(_, of)| of.gain.value.value)),
        OutputColumn::numbers(
            "importance_se",
            gains.iter().map(|(_, of)| of.gain.standard_error.value),
        ),
    ];
    if !gains.is_empty() {
        findings.table("importance.csv", gains.len(), columns)?;
    }

    let effects = all.iter().flat_map(|found| {
        found.effects.iter().map(move |effect| (found, [effect.column.as_str()], &effect.curve))
    });
    add_curves(findings, "effects.csv", ["feature"], effects)?;
    let lines = all.iter().flat_map(|found| {
        found.interactions.iter().flat_map(move |pair| {
            let [moved, by] = pair.columns.each_ref().map(String::as_str);
            pair.lines.iter().map(move |line| (found, [by, &line.group.name, moved], &line.curve))
        })
    });
    add_curves(findings, "interactions.csv", ["by", "group", "feature"], lines)
}

/// A row for each layer and node of each curve, which has a cell under each of `keys`.
fn add_curves<'a, const KEYS: usize>(
    findings: &mut Findings,
    file: &str,
    keys: [&str; KEYS],
    curves: impl Iterator<Item = (&'a Explanation, [&'a str; KEYS], &'a EffectCurve)>,
) -> Result<(), StageError> {
    struct Row<'a, const KEYS: usize> {
        of: &'a str,
        cells: [&'a str; KEYS],
        curve: &'a EffectCurve,
        layer: usize,
        node: usize,
    }
    let mut rows = Vec::new();
    for (found, cells, curve) in curves {
        for (layer, of) in found.layers.iter().enumerate() {
            rows.extend((0..curve.nodes.len()).map(|node| Row { of, cells, curve, layer, node }));
        }
    }
    let key =
        |(at, name): (usize, &str)| OutputColumn::text(name, rows.iter().map(|row| row.cells[at]));
    let numbers = |name: &str, value: fn(&Row<KEYS>) -> f64| {
        OutputColumn::numbers(name, rows.iter().map(value))
    };
    let mut columns = vec![OutputColumn::text("target", rows.iter().map(|row| row.of))];
    columns.extend(keys.into_iter().enumerate().map(key));
    columns.extend([
        OutputColumn::text("value", rows.iter().map(|row| &row.curve.names[row.node])),
        numbers("mean_prediction", |row| row.curve.prediction(row.layer, row.node)),
        numbers("effect", |row| row.curve.effects[row.layer][row.node]),
        numbers("share_of_rows", |row| row.curve.shares[row.node]),
    ]);
    if rows.is_empty() { Ok(()) } else { findings.table(file, rows.len(), columns) }
}
