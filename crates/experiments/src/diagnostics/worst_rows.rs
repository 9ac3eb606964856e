//! The rows that the model predicts worst without having seen them.

use crate::evaluation::WorstRow;
use crate::numbers::{Datum, Measure};
use crate::predictions::class_of;
use crate::trained::{LeftOut, Trained};

const WORST_ROWS: usize = 10;

pub fn worst_rows(trained: &Trained, target: usize) -> Vec<WorstRow> {
    let Some(LeftOut { rows, scores, .. }) = &trained.left_out else { return Vec::new() };
    let (train, precision) = (&trained.data.train, trained.precisions[target]);
    let square =
        |at: usize, column: usize| (train.y[[rows[at], column]] - scores[[at, column]]).powi(2);
    let error =
        |at: usize| trained.columns(target).map(|column| square(at, column)).sum::<f64>().sqrt();
    let described = |at: usize| {
        let row = rows[at];
        let [observed, predicted] = match trained.classes().zip(train.classes.as_ref()) {
            Some((names, classes)) => [classes[row], class_of(scores.row(at))]
                .map(|class| Datum::Text(names[class].clone())),
            None => [train.y[[row, target]], scores[[at, target]]]
                .map(|value| Datum::Number(precision.linear(value))),
        };
        WorstRow { row: row + 1, line: train.lines[row], observed, predicted }
    };
    // Rounding would decide the order of errors that are not far above it.
    let worst = precision.largest(WORST_ROWS, (0..rows.len()).map(error)).into_iter();
    worst.filter(|&at| error(at) > 1e3 * precision.noise(0.0)).map(described).collect()
}
