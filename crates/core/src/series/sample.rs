//! The rows that the search looks at, so that it costs the same at any size.

use ndarray::{ArrayView2, Axis};

use super::basis::Inputs;
use super::layout::{Layout, Track};
use crate::random::{Purpose, Stream};

/// About the most of them.
pub(super) const ROWS: usize = 4000;

/// The rows that stand for all: some series, and of long ones some runs of rows and some single rows.
/// The runs show what changes quickly, and the single rows what changes slowly.
pub(super) fn sample(tracks: &[Track], seed: u64) -> Vec<(usize, Track)> {
    const FEWEST_SERIES: usize = 8;
    const RUN: usize = 50;
    let mut stream = Stream::new(seed, Purpose::Forecast);
    let (mut chosen, mut rows) = (Vec::new(), 0);
    for index in stream.choose(tracks.len(), tracks.len()) {
        if rows < ROWS || chosen.len() < FEWEST_SERIES {
            chosen.push(index);
            rows += tracks[index].rows.len();
        }
    }
    chosen.sort_unstable();
    let thin = |index: usize| {
        let (track, count) = (&tracks[index], tracks[index].rows.len());
        let half = if rows <= ROWS { count } else { (count * ROWS / rows / 2).max(2) };
        let runs = stream.subset(count.div_ceil(RUN), half.div_ceil(RUN));
        let mut kept = stream.subset(count, half);
        kept.extend(runs.into_iter().flat_map(|run| run * RUN..count.min((run + 1) * RUN)));
        kept.sort_unstable();
        kept.dedup();
        let pick = |values: &[f64]| kept.iter().map(|&at| values[at]).collect();
        let (times, weights) = (pick(&track.times), pick(&track.weights));
        let rows = kept.iter().map(|&at| track.rows[at]).collect();
        (index, Track { label: track.label.clone(), rows, times, weights })
    };
    chosen.into_iter().map(thin).collect()
}

/// The inputs of the interactions on the sampled rows, if there is anything to interact.
pub(super) fn sampled_inputs(layout: &Layout, x: ArrayView2<f64>, seed: u64) -> Option<Inputs> {
    let tracks = sample(&layout.tracks, seed);
    let rows: Vec<usize> = tracks.iter().flat_map(|(_, track)| track.rows.clone()).collect();
    let times: Vec<f64> = tracks.iter().flat_map(|(_, track)| track.times.clone()).collect();
    let is_wanted = !layout.others.is_empty() && rows.len() >= 50;
    is_wanted.then(|| Inputs::new(layout, x.select(Axis(0), &rows).view(), &times))
}
