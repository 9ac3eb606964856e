//! What `diagnostics = true` adds: scores beside the baselines, effects and the worst rows.

mod constant;
mod effects;
pub mod scores;
mod tables;
mod warnings;

use ndarray::Array2;

pub use self::effects::Effects;
use self::scores::{all_scores, confusion, mean_over};
pub use self::tables::add_tables;
pub use self::warnings::warnings;
use crate::error::StageError;
use crate::evaluation::{Diagnostics, Effect, Evaluation, Prediction, WorstRow};
use crate::fitted::Fitted;
use crate::numbers::{Datum, Measure, Real};
use crate::predictions::{Predictions, class_of};
use crate::sampling::shown_rows;
use crate::view::Response;

const WORST_ROWS: usize = 10;

/// Each target's evaluation and diagnostics, or none if no row can be held out.
pub fn diagnose(
    fitted: &Fitted,
    effects: &Effects,
    test: Option<&Predictions>,
) -> Result<Vec<(Evaluation, Diagnostics)>, StageError> {
    let (on, rows) = fitted.judged_on();
    let linear = fitted.linear.as_ref().and_then(|linear| linear.unseen.as_ref());
    let held_out = fitted.fit.residuals.as_ref().map(|residuals| &fitted.data.train.y - residuals);
    let (Some(scores), Some(linear)) =
        (test.map(|test| &test.scores).or(held_out.as_ref()), linear)
    else {
        return Ok(Vec::new());
    };
    let constant = constant::constant_scores(fitted);
    let shown = shown_rows(rows.len(), fitted.context.seed);

    let diagnose = |(target, effects): (usize, Vec<Effect>)| {
        let precision = fitted.fit.paths[target].point().precision;
        let prediction = |row: usize| match &rows.classes {
            Some(classes) => Prediction {
                observed: classes[row] as f64,
                predicted: class_of(scores.row(row)) as f64,
            },
            None => {
                Prediction { observed: rows.y[[row, target]], predicted: scores[[row, target]] }
            }
        };
        let coverage = |half_widths: &Array2<f64>| {
            let is_inside = |row: usize| {
                let Prediction { observed, predicted } = prediction(row);
                (observed - predicted).abs()
                    <= half_widths[[row, target]] + precision.noise(predicted)
            };
            Real::share(mean_over(rows, |row| f64::from(is_inside(row)))[0])
        };
        let evaluation = Evaluation {
            on,
            optimistic: fitted.is_optimistic(on),
            model: all_scores(rows, scores.view(), target, precision),
            linear: all_scores(rows, linear.view(), target, precision),
            constant: all_scores(rows, constant.view(), target, precision),
            coverage: test.and_then(|test| test.half_widths.as_ref()).map(coverage),
            confusion: (fitted.classes().zip(rows.classes.as_ref())).map(|(names, classes)| {
                names.iter().zip(confusion(classes, scores.view(), names.len())).collect()
            }),
        };
        let diagnostics = Diagnostics {
            response: Response::of(&fitted.data.encoder.target, target),
            held_out: shown.iter().map(|&row| prediction(row)).collect(),
            effects,
            worst_rows: held_out
                .as_ref()
                .map(|scores| worst_rows(fitted, target, scores))
                .unwrap_or_default(),
        };
        (evaluation, diagnostics)
    };
    Ok(effects.by_target()?.into_iter().enumerate().map(diagnose).collect())
}

fn worst_rows(fitted: &Fitted, target: usize, held_out: &Array2<f64>) -> Vec<WorstRow> {
    let (train, path) = (&fitted.data.train, &fitted.fit.paths[target]);
    let precision = path.point().precision;
    let square =
        |row: usize, column: usize| (train.y[[row, column]] - held_out[[row, column]]).powi(2);
    let error =
        |row: usize| path.columns.clone().map(|column| square(row, column)).sum::<f64>().sqrt();
    let described = |row: usize| {
        let [observed, predicted] = match fitted.classes().zip(train.classes.as_ref()) {
            Some((names, classes)) => [classes[row], class_of(held_out.row(row))]
                .map(|class| Datum::Text(names[class].clone())),
            None => [&train.y, held_out].map(|y| Datum::Number(precision.linear(y[[row, target]]))),
        };
        WorstRow { row: row + 1, line: train.lines[row], observed, predicted }
    };
    // Rounding would decide the order of errors that are not far above it.
    let worst = precision.largest(WORST_ROWS, (0..train.len()).map(error)).into_iter();
    worst.filter(|&row| error(row) > 1e3 * precision.noise(0.0)).map(described).collect()
}
