//! Chooses the rows that serve as Nyström centres.
//!
//! Centres that quantise the data well approximate the kernel better than random ones (Zhang, Tsang
//! and Kwok 2008), so a seeded sample is improved by a few rounds of k-means.

use faer::Mat;
use rayon::prelude::*;

use crate::error::Error;
use crate::kernel::Metric;
use crate::matrix::{column, pieces};
use crate::points::Points;
use crate::progress::{Progress, Task};
use crate::random::{Purpose, Stream};

/// At most `count` distinct rows.
pub(super) fn choose(
    points: &Points,
    count: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<usize>, Error> {
    const ROWS_PER_CENTRE: usize = 24;
    const ROUNDS: usize = 4;
    if count >= points.len() {
        return Ok((0..points.len()).collect());
    }
    let task = Task::new(progress, "choosing centres", ROUNDS);
    let rows = Stream::new(seed, Purpose::Centres).choose(points.len(), ROWS_PER_CENTRE * count);
    let (sample, width) = (points.select(&rows), points.width());

    let mut means = points.select(&rows[..count]);
    for _ in 0..ROUNDS {
        let (mut sums, mut members) = (vec![0.0; count * width], vec![0.0; count]);
        for (row, (centre, _)) in nearest(&means, &sample).into_iter().enumerate() {
            members[centre] += 1.0;
            sums[centre * width..].iter_mut().zip(sample.point(row)).for_each(|(sum, x)| *sum += x);
        }
        let mean = |index: usize| match members[index / width] {
            0.0 => means.all()[index],
            members => sums[index] / members,
        };
        means = Points::new(width, (0..count * width).map(mean).collect());
        task.step()?;
    }

    // Each mean gives way to its nearest member, so that a fit is still a sum over training rows.
    let mut closest: Vec<Option<(usize, f64)>> = vec![None; count];
    for (&row, (centre, distance)) in rows.iter().zip(nearest(&means, &sample)) {
        if closest[centre].is_none_or(|(_, best)| is_clearly_less(distance, best)) {
            closest[centre] = Some((row, distance));
        }
    }
    Ok(closest.into_iter().flatten().map(|(row, _)| row).collect())
}

/// Ties are common, as between the two members of a pair, and rounding must not settle them.
fn is_clearly_less(a: f64, b: f64) -> bool {
    a < b * (1.0 - 1e-9)
}

/// For each query, its nearest centre and their squared distance.
fn nearest(centres: &Points, queries: &Points) -> Vec<(usize, f64)> {
    const QUERIES: usize = 8;
    let panels = centres.panels();
    let search = |distances: &mut Mat<f64>, some: std::ops::Range<usize>| -> Vec<(usize, f64)> {
        let out = distances.get_mut(.., ..some.len());
        panels.sums(Metric::SquaredDistance, 0, queries.slice(some.clone()), out);
        let closest = |query| {
            let distances = column(distances.as_ref(), query);
            let least = faer::ColRef::from_slice(distances).min().unwrap_or(0.0);
            (distances.iter().position(|&other| !is_clearly_less(least, other)).unwrap_or(0), least)
        };
        (0..some.len()).map(closest).collect()
    };
    let tasks: Vec<_> = pieces(0..queries.len(), QUERIES).collect();
    tasks
        .into_par_iter()
        .map_init(|| Mat::zeros(centres.len(), QUERIES), search)
        .flatten_iter()
        .collect()
}
