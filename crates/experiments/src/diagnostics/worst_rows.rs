//! The rows that the model predicts worst without having seen them.

use std::collections::HashSet;

use ridgebook_data::Rows;

use super::scores::row_loss;
use crate::evaluation::{HeldOut, WorstRow};
use crate::numbers::{Datum, Measure};
use crate::predictions::Predictions;
use crate::trained::{Judged, Trained};

const WORST_ROWS: usize = 10;

/// For each target: the worst training rows, and the worst of the training and test rows together.
pub fn worst_rows(trained: &Trained, judged: &Judged) -> Vec<[Vec<WorstRow>; 2]> {
    let is_test = judged.on == HeldOut::Test;
    let left_out = trained.left_out.as_ref().filter(|_| is_test).map(|left_out| {
        let rows = trained.data.train.select_targets(&left_out.rows);
        (left_out.on, rows, trained.model.read(left_out.scores.clone()))
    });
    let of_target = |target: usize| {
        let own = worst(trained, target, judged.on, &judged.rows, &judged.model);
        let others =
            left_out.iter().flat_map(|(on, rows, found)| worst(trained, target, *on, rows, found));
        let (errors, all): (Vec<f64>, Vec<WorstRow>) = others.chain(own).unzip();
        let order = trained.precisions[target].largest_first(&errors);
        let hardest = order.into_iter().take(WORST_ROWS).map(|at| all[at].clone()).collect();
        [all.into_iter().filter(|row| row.on != HeldOut::Test).collect(), hardest]
    };
    (0..trained.target_count()).map(of_target).collect()
}

/// With their errors. Of classes only wrong rows count, the most surprising first.
fn worst(
    trained: &Trained,
    target: usize,
    on: HeldOut,
    rows: &Rows,
    predictions: &Predictions,
) -> Vec<(f64, WorstRow)> {
    let (data, precision) = (trained.data, trained.precisions[target]);
    let all = data.test.as_ref().filter(|_| on == HeldOut::Test).unwrap_or(&data.train);
    let classes = rows.classes.as_ref().zip(predictions.classes.as_ref());
    let error = |row: usize| match classes {
        Some((observed, predicted)) if observed[row] == predicted[row] => 0.0,
        _ => row_loss(rows, predictions, target, row).sqrt(),
    };
    let described = |row: usize| {
        let [observed, predicted] = match trained.classes().zip(classes) {
            Some((names, (observed, predicted))) => {
                [observed[row], predicted[row]].map(|class| Datum::Text(names[class].clone()))
            }
            None => [&rows.y, &predictions.values]
                .map(|values| Datum::Number(precision.linear(values[[row, target]]))),
        };
        let probability = classes.map(|(observed, _)| predictions.probability(row, observed[row]));
        let line = rows.lines[row];
        let place = all.lines.partition_point(|&other| other < line);
        (error(row), WorstRow { row: place + 1, line, on, observed, predicted, probability })
    };
    // A row that is predicted several times is listed once, at its worst.
    let (repeats, mut seen) = (rows.len().div_ceil(all.len()), HashSet::new());
    let worst = precision.largest(repeats * WORST_ROWS, (0..rows.len()).map(error)).into_iter();
    // Rounding would decide the order of errors that are not far above it.
    let is_listed =
        |&row: &usize| error(row) > 1e3 * precision.noise(0.0) && seen.insert(rows.lines[row]);
    worst.filter(is_listed).take(WORST_ROWS).map(described).collect()
}
