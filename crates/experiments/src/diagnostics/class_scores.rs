//! Scores of a classifier, as scikit-learn defines them.
//!
//! A standard error is that of the mean of the rows' influences on the score. For the AUC that is the
//! method of DeLong et al. (1988).

use ridgebook_core::Precision;
use ridgebook_data::Rows;

use super::ranked::Ranked;
use super::scores::{mean_over, row_loss};
use crate::evaluation::Scores;
use crate::numbers::{Estimate, Real};
use crate::predictions::Predictions;

/// `observed` are the classes of `rows`.
pub fn class_scores(
    rows: &Rows,
    observed: &[usize],
    predictions: &Predictions,
    precision: Precision,
) -> Scores {
    let count = predictions.values.ncols().max(2);
    let is_right = |row: usize| {
        f64::from(predictions.classes.as_ref().is_some_and(|all| all[row] == observed[row]))
    };
    let (mut totals, mut hits) = (vec![0.0; count], vec![0.0; count]);
    for (row, &class) in observed.iter().enumerate() {
        totals[class] += rows.weight(row);
        hits[class] += rows.weight(row) * is_right(row);
    }
    let total: f64 = totals.iter().sum();
    // The mean, over those of some classes that have rows, of the share that is found.
    let recall = |is_counted: &dyn Fn(usize) -> bool| {
        let classes = || (0..count).filter(|&class| is_counted(class) && totals[class] > 0.0);
        let counted = Some(classes().count() as f64).filter(|&counted| counted > 0.0)?;
        let [_, error] = mean_over(rows, |row| {
            let (own, found) = (totals[observed[row]], hits[observed[row]]);
            f64::from(is_counted(observed[row])) * (is_right(row) - found / own) * total / own
        });
        let sum: f64 = classes().map(|class| hits[class] / totals[class]).sum();
        Some(Estimate::of([sum / counted, error / counted], Real::share))
    };
    // Two classes have one probability to get wrong.
    let squared_error = |row: usize| {
        let miss = |class| predictions.probability(row, class) - f64::from(observed[row] == class);
        (usize::from(count == 2)..count).map(|class| miss(class).powi(2)).sum()
    };
    let smooth = |value: f64| Real::plain(value, probability_noise(value, precision));
    let accuracy = Estimate::of(mean_over(rows, is_right), Real::share);
    let positive = predictions.positive;
    let ranked = positive.and_then(|class| Ranked::new(rows, predictions, class));
    Scores::Classes {
        log_loss: Estimate::of(mean_over(rows, |row| row_loss(rows, predictions, 0, row)), smooth),
        brier: Estimate::of(mean_over(rows, squared_error), smooth),
        balanced_accuracy: recall(&|_| true).unwrap_or(accuracy),
        accuracy,
        auc: ranked.as_ref().map(|ranked| Estimate::of(ranked.auc(), counted)),
        average_precision: ranked.map(|ranked| Estimate::of(ranked.average_precision(), counted)),
        sensitivity: positive.and_then(|positive| recall(&|class| class == positive)),
        specificity: positive.and_then(|positive| recall(&|class| class != positive)),
    }
}

/// The noise of a mean over probabilities. A link magnifies that of the scores, and is itself found by
/// iteration.
pub fn probability_noise(value: f64, precision: Precision) -> f64 {
    10.0 * precision.ratio_noise(value, 1.0) + 1e-9
}

/// A number that follows from the order of the rows alone.
fn counted(value: f64) -> Real {
    Real::plain(value, 1e-12)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use ridgebook_core::{Data, KernelRidge, Silent};

    use super::*;
    use crate::numbers::Numbers;

    /// The scores of 400 weighted rows, many of which share a probability.
    fn scores(class: fn(usize, f64) -> usize, found: fn(f64) -> Vec<f64>) -> serde_json::Value {
        let level = |row: usize| (row * 7 % 19 + 1) as f64 / 20.0;
        let classes: Vec<usize> = (0..400).map(|row| class(row, level(row))).collect();
        let count = found(0.5).len();
        let probabilities = Array2::from_shape_fn((400, count), |(row, at)| found(level(row))[at]);
        let y =
            Array2::from_shape_fn((400, if count == 2 { 1 } else { count }), |(row, _)| level(row));
        let few = y.view().split_at(ndarray::Axis(0), 9).0;
        let fit = KernelRidge::default().fit(&Data::new(few, few), &Silent).unwrap();
        let positive = (count == 2).then_some(1);
        let predictions =
            Predictions { positive, ..Predictions::of_classes(y.clone(), probabilities) };
        let rows = Rows {
            x: y.clone(),
            y,
            classes: Some(classes.clone()),
            weights: Some((0..400).map(|row| f64::from(1 + row % 3)).collect()),
            groups: None,
            lines: (0..400).collect(),
            keys: (0..400).collect(),
        };
        let precision = fit.paths[0].point().precision;
        Numbers::of(&class_scores(&rows, &classes, &predictions, precision)).to_json()
    }

    #[test]
    fn two_classes_score_as_in_scikit_learn_with_the_jackknife_s_errors() {
        let class = |row: usize, p: f64| usize::from((row * 13 % 23) as f64 / 23.0 < p * p);
        let found = scores(class, |p| vec![1.0 - p, p]);
        for (name, value, error) in [
            ("log_loss", 0.525140956721, 0.02656),
            ("brier", 0.175034418023, 0.01063),
            ("balanced_accuracy", 0.772214794078, 0.02277),
            ("accuracy", 0.753441802253, 0.02315),
            ("auc", 0.850464491149, 0.0209),
            ("average_precision", 0.730377357361, 0.04268),
            ("sensitivity", 0.831501831502, 0.03419),
            ("specificity", 0.712927756654, 0.0301),
        ] {
            let [own, own_error] =
                ["", "_se"].map(|end| found[format!("{name}{end}")].as_f64().unwrap());
            assert!((own - value).abs() < 1e-11, "{name}: {own}");
            assert!((own_error / error - 1.0).abs() < 0.05, "{name}: {own_error}");
        }
    }

    #[test]
    fn three_classes_score_as_in_scikit_learn() {
        let found = scores(|row, _| row * row % 7 % 3, |p| vec![0.25 * p, 1.0 - p, 0.75 * p]);
        for (name, value) in [("log_loss", 1.2094246742866752), ("brier", 0.7081637202753442)] {
            assert!((found[name].as_f64().unwrap() - value).abs() < 1e-11, "{found}");
        }
        assert!(found["auc"].is_null());
    }
}
