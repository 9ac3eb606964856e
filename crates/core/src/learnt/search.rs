//! The bandwidth search of plain kernel ridge, as a teacher of maps that only scale.

use std::ops::Range;

use ndarray::{Array2, Axis};

use super::descent::Classroom;
use super::map::{LEAST_LAMBDA, Map, Part, warp};
use crate::error::Error;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel};
use crate::problem::Problem;
use crate::progress::{Progress, Quiet};
use crate::tune::{Rule, Search, tune_by};

/// The most rows that it looks at. Its time grows with their cube.
pub(super) const ROWS: usize = 700;

/// Tunes a bandwidth for each feature on `rows`. Its rule is the one that all rows would get, so
/// that a fold's map is like the final one.
pub(super) fn search(
    room: Classroom,
    rows: &[usize],
    progress: &dyn Progress,
) -> Result<Map, Error> {
    let Classroom { basis, shapes, x, response, folds, .. } = room;
    let (rows, width) = (&rows[..rows.len().min(ROWS)], basis.axes.len());
    let part = |slopes| Part { kernel: Kernel::Matern52, weight: 1.0, slopes, mixing: Vec::new() };
    let plain = part(vec![1.0; basis.segment_count()]);
    if rows.len() < 3 {
        return Ok(Map { parts: vec![plain], lambda: 1.0 });
    }
    let z = Array2::from_shape_vec((rows.len(), width), warp(&plain.slopes, basis, x, rows));
    let (z, y) = (z.expect("a coordinate for each axis"), response.values.select(Axis(0), rows));
    let weights: Vec<f64> = rows.iter().map(|&row| response.root_weights[row].powi(2)).collect();
    let problem = Problem { weights: Some(&weights), ..Problem::new(z.view(), y.view()) };
    let holdout = Holdout::by_label(&rows.iter().map(|&row| folds.labels[row]).collect::<Vec<_>>());
    let features: Vec<Range<usize>> = (shapes.chunk_by(|a, b| a.feature == b.feature))
        .scan(0, |end, own| Some(std::mem::replace(end, *end + own.len())..*end))
        .collect();

    let (features, holdout) = (&features[..], &holdout);
    let search =
        Search { features, holdout, pooled: true, lambdas: &[], memory: u64::MAX, seed: 0 };
    let rule = Rule::suiting(x.nrows().min(ROWS), features.len(), folds.is_mostly_grouped());
    let kernel = ScaledKernel::shared(Kernel::Matern52, 1.0, width);
    let (sigmas, lambda) = tune_by(rule, problem, &kernel, search, &Quiet(progress))?;
    let by_axis =
        features.iter().zip(sigmas).flat_map(|(axes, sigma)| axes.clone().map(move |_| sigma));
    let slopes =
        basis.segments().zip(by_axis).flat_map(|((_, own), sigma)| own.map(move |_| 1.0 / sigma));
    Ok(Map { parts: vec![part(slopes.collect())], lambda: lambda.max(LEAST_LAMBDA) })
}
