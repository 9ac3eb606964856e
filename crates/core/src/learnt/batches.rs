//! Draws the rows of each step. Half the batches are random. The others lie around two random rows,
//! as densely as the final fit will meet them.

use faer::Mat;

use super::descent::Classroom;
use super::map::Map;
use crate::matrix::column;
use crate::points::{Panels, Points};
use crate::random::Stream;

/// The most rows among which neighbours are sought.
pub(super) const POOL: usize = 20_000;
const CLUSTERS: usize = 2;
/// The steps after which neighbours are sought under the map as it is then.
const REMAP: usize = 32;

pub(super) struct Batches<'a, 'r> {
    room: Classroom<'a>,
    /// The rows that teach, in random order.
    rows: &'r [usize],
    stream: Stream,
    pool: Option<(Points, Panels)>,
}

impl<'a, 'r> Batches<'a, 'r> {
    pub fn new(room: Classroom<'a>, rows: &'r [usize], stream: Stream) -> Self {
        Self { room, rows, stream, pool: None }
    }

    /// A row may be drawn twice.
    pub fn draw(&mut self, step: usize, map: &Map) -> Vec<usize> {
        let (size, count) = (self.room.plan.batch, self.rows.len());
        let places = if count <= size {
            (0..count).collect()
        } else if step % 2 == 1 && count >= 2 * size {
            self.neighbours(step, map)
        } else if count > 8 * size {
            (0..size).map(|_| self.stream.below(count as u64) as usize).collect()
        } else {
            self.stream.choose(count, size)
        };
        places.into_iter().map(|at| self.rows[at]).collect()
    }

    fn neighbours(&mut self, step: usize, map: &Map) -> Vec<usize> {
        let Classroom { basis, x, plan, .. } = self.room;
        self.pool.take_if(|_| step % REMAP == 1);
        let (points, panels) = self.pool.get_or_insert_with(|| {
            let points = map.apply(basis, x, &self.rows[..self.rows.len().min(POOL)]);
            let panels = points.panels();
            (points, panels)
        });
        let centres = [(); CLUSTERS].map(|()| self.stream.below(points.len() as u64) as usize);
        let mut distances = Mat::zeros(points.len(), CLUSTERS);
        let metric = map.parts[0].kernel.metric();
        panels.sums(metric, 0, points.select(&centres).all(), distances.as_mut());

        let mut chosen: Vec<usize> = Vec::with_capacity(plan.batch);
        for cluster in 0..CLUSTERS {
            // Distances are not negative, so their bits sort as they do.
            let key = |(at, &d): (usize, &f64)| u64::from((d as f32).to_bits()) << 32 | at as u64;
            let distances = column(distances.as_ref(), cluster);
            let mut keys: Vec<u64> = distances.iter().enumerate().map(key).collect();
            chosen.iter().for_each(|&at| keys[at] = u64::MAX);
            let (nearest, ..) = keys.select_nth_unstable(plan.batch / CLUSTERS);
            chosen.extend(nearest.iter().map(|&key| key as u32 as usize));
        }
        chosen
    }
}
