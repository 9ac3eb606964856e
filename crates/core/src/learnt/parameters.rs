//! The free values behind a map, with their priors.
//!
//! The logarithm of a segment's slope is a sum: a level for the whole part, a scale for the feature,
//! one for the axis, some share of the way from units to ranks, and the segment's own factor.

use super::basis::Shape;
use super::map::{LEAST_LAMBDA, Map, Part};
use crate::kernel::{Kernel, Metric};

/// How one term of a member starts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Design {
    pub kernel: Kernel,
    /// 0 for the data's units, and 1 for ranks.
    pub ranks: f64,
    /// The least deviation of a feature's log scale, however few the rows.
    pub least_freedom: f64,
}

/// One free value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Free {
    /// Where it starts, which is the mean of its normal prior.
    pub start: f64,
    pub deviation: f64,
    /// How far one step may move it.
    pub rate: f64,
}

/// Where the values of one part stand in the list of all.
struct Places {
    kernel: Kernel,
    weight: usize,
    /// For each segment: the values that add up to its logarithm, each with its factor.
    segments: Vec<Vec<(usize, f64)>>,
    mixing: std::ops::Range<usize>,
}

pub(super) struct Parameters {
    /// The first is ln λ.
    pub free: Vec<Free>,
    parts: Vec<Places>,
}

/// How far a logarithm may move in one step.
const RATE: f64 = 0.1;
/// The most axes that are mixed.
const MIXED: usize = 100;

/// The deviations of the priors. Few rows hold a map close to its start.
#[derive(Clone, Copy)]
struct Restraint {
    scale: f64,
    warp: f64,
    /// The most entries of a mixing matrix.
    entries: usize,
}

impl Parameters {
    pub fn new(designs: &[Design], shapes: &[Shape], rows: usize) -> Self {
        let thousands = rows as f64 / 1000.0;
        let restraint = Restraint {
            scale: (0.7 * thousands.sqrt()).clamp(0.4, 1.5),
            warp: (0.2 * thousands.powf(0.75)).min(1.2),
            entries: (4 * rows).min(MIXED * MIXED),
        };
        let lambda = Free { start: -2.0, deviation: 10.0, rate: 3.0 * RATE };
        let mut all = Self { free: vec![lambda], parts: Vec::new() };
        designs.iter().for_each(|design| all.add_part(design, shapes, restraint));
        all
    }

    /// Adds a free value, and returns its place.
    fn add(&mut self, start: f64, deviation: f64, pace: f64) -> usize {
        self.free.push(Free { start, deviation, rate: pace * RATE });
        self.free.len() - 1
    }

    fn add_part(&mut self, design: &Design, shapes: &[Shape], restraint: Restraint) {
        // Squared distances grow with the square of a scale, and city blocks with the scale itself.
        let is_block = design.kernel.metric() == Metric::CityBlock;
        let (power, freedom) = if is_block { (1.0, 1.5) } else { (0.5, 1.0) };
        let scale = freedom * restraint.scale.max(design.least_freedom);
        let features = shapes.chunk_by(|a, b| a.feature == b.feature);
        let weight = self.add(0.0, 2.0, 1.0);
        // Typical rows start about one bandwidth apart.
        let level = self.add(-power * (features.clone().count() as f64).ln() - 0.5, 3.0, 1.0);
        let mut segments = Vec::new();
        for shapes in features {
            let feature = self.add(0.0, scale, 1.0);
            for shape in shapes {
                let mut shared = vec![(level, 1.0), (feature, 1.0)];
                if shapes.len() > 1 {
                    let deviation = if shape.is_level { 0.7 * scale } else { scale };
                    shared.push((self.add(0.0, deviation, 1.0), 1.0));
                }
                if shape.to_ranks.len() == 1 {
                    segments.push(shared);
                    continue;
                }
                let ranks = self.add(design.ranks, (1.5 * restraint.warp).min(0.5), 0.5);
                for &to_ranks in &shape.to_ranks {
                    let own = self.add(0.0, freedom * restraint.warp, 0.7);
                    segments.push([&shared[..], &[(ranks, to_ranks), (own, 1.0)]].concat());
                }
            }
        }
        let (width, first) = (shapes.len(), self.free.len());
        if !is_block && width * width <= restraint.entries {
            // Each coordinate gathers from all others, so on many axes each gives less.
            let narrow = (30.0 / width as f64).sqrt().min(1.0);
            for _ in 0..width * width {
                self.add(0.0, narrow * restraint.warp, 0.3 * narrow);
            }
        }
        let mixing = first..self.free.len();
        self.parts.push(Places { kernel: design.kernel, weight, segments, mixing });
    }

    pub fn map(&self, values: &[f64]) -> Map {
        let total: f64 = self.parts.iter().map(|places| values[places.weight].exp()).sum();
        let slope =
            |sum: &Vec<(usize, f64)>| sum.iter().map(|&(at, f)| f * values[at]).sum::<f64>().exp();
        let part = |places: &Places| Part {
            kernel: places.kernel,
            weight: values[places.weight].exp() / total,
            slopes: places.segments.iter().map(slope).collect(),
            mixing: values[places.mixing.clone()].to_vec(),
        };
        Map { parts: self.parts.iter().map(part).collect(), lambda: values[0].exp() + LEAST_LAMBDA }
    }

    /// Turns derivatives by each number of `map` into derivatives by the free values.
    pub fn pull_back(&self, map: &Map, by: &Map) -> Vec<f64> {
        let mut gradient = vec![0.0; self.free.len()];
        gradient[0] = by.lambda * (map.lambda - LEAST_LAMBDA);
        let parts = || map.parts.iter().zip(&by.parts);
        let mean: f64 = parts().map(|(part, by)| part.weight * by.weight).sum();
        for (places, (part, by)) in self.parts.iter().zip(parts()) {
            gradient[places.weight] = part.weight * (by.weight - mean);
            for ((sum, slope), by) in places.segments.iter().zip(&part.slopes).zip(&by.slopes) {
                sum.iter().for_each(|&(at, factor)| gradient[at] += factor * slope * by);
            }
            gradient[places.mixing.clone()].copy_from_slice(&by.mixing);
        }
        gradient
    }
}
