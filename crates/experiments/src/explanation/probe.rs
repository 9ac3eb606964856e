//! A model with the rows to question it about, and how many questions there is time for.

use std::ops::Range;

use ndarray::ArrayView2;
use ridgebook_core::Bounds;
use ridgebook_core::explain::{BlackBox, RowSample};
use ridgebook_data::Feature;

use crate::diagnostics::class_scores::probability_noise;
use crate::error::StageError;
use crate::numbers::{Measure, Real};
use crate::trained::Trained;

/// The work for all of a stage's explanations, in about nanoseconds of one core. A clock would give
/// other numbers on another machine.
const WORK: f64 = 8e8;
/// A feature's numbers need about so many predictions. So many features get them in any case.
const ROWS_PER_FEATURE: usize = 192;
const FEWEST_STUDIED: usize = 128;

pub(crate) struct Probe<'a> {
    pub trained: &'a Trained<'a>,
    pub model: BlackBox<'a>,
    /// Of the training rows.
    pub sample: RowSample<'a>,
}

impl<'a> Probe<'a> {
    /// `input` holds the training rows as the model takes them.
    pub fn new(trained: &'a Trained<'a>, input: ArrayView2<'a, f64>) -> Result<Self, StageError> {
        let weights = trained.data.train.weights.as_deref();
        let sample = RowSample::new(input, weights, trained.context.seed)?;
        Ok(Self { trained, model: trained.model.black_box(), sample })
    }

    pub fn features(&self) -> &'a [Feature] {
        &self.trained.data.encoder.features
    }

    /// How many predictions a `share` of the work pays for.
    pub fn rows(&self, share: f64) -> usize {
        let (model, outputs) = (&self.trained.model, self.model.outputs() as f64);
        let (terms, width) = (model.fitted.term_count() as f64, model.encoder.width() as f64);
        let per_row = terms * (1.0 + (width + outputs) / 16.0) + 4.0 * width + 100.0 * outputs;
        (share * WORK / per_row) as usize
    }

    /// The positions of the features that get numbers, ascending: all, unless there are too many.
    pub fn studied(&self) -> Result<Vec<usize>, StageError> {
        let most = (self.rows(1.0) / ROWS_PER_FEATURE).max(FEWEST_STUDIED);
        if self.features().len() <= most {
            return Ok((0..self.features().len()).collect());
        }
        let mut studied = self.strongest(most, 0..self.trained.target_count())?;
        studied.sort_unstable();
        Ok(studied)
    }

    /// At most `count` features, those that move the predictions of some `targets` most first.
    pub fn strongest(&self, count: usize, targets: Range<usize>) -> Result<Vec<usize>, StageError> {
        let mut resolution = vec![f64::INFINITY; self.model.outputs()];
        for target in targets {
            // Far above rounding, and the same share of each target's spread.
            let precision = self.trained.precisions[target];
            let spread = precision.noise(0.0) / precision.ratio_noise(0.0, 1.0);
            let unit = (1e-4 * spread).max(1e3 * precision.noise(0.0)).max(f64::MIN_POSITIVE);
            resolution[self.layers(target)].fill(unit);
        }
        let rows = (self.rows(0.05) / count.min(self.features().len())).clamp(8, 200);
        Ok(self.model.strongest_features(&self.sample, count, rows, &resolution)?)
    }

    /// The outputs that are shown of a target. Of two classes that is the positive one.
    pub fn layers(&self, target: usize) -> Range<usize> {
        match self.trained.model.positive() {
            Some(class) => class..class + 1,
            None => self.trained.columns(target),
        }
    }

    /// The target or the class that an output is of.
    pub fn name_of(&self, output: usize) -> &'a str {
        self.trained.classes().map_or_else(|| self.trained.target_name(output), |all| &all[output])
    }

    /// A prediction of a target, or a difference of two.
    pub fn real(&self, target: usize, value: f64) -> Real {
        let precision = self.trained.judged_precision(target);
        let real = match self.trained.classes() {
            Some(_) => Real::plain(value, probability_noise(value, precision)),
            None => precision.linear(value),
        };
        Real { noise: real.noise + 4.0 * self.last_digit(target), ..real }
    }

    /// The rounding of a prediction's whole size, which stays in a difference of two.
    pub fn last_digit(&self, target: usize) -> f64 {
        4.0 * f64::EPSILON * self.trained.data.train.y[[0, target]].abs()
    }

    /// What a target, or the probability of a class, can be.
    pub fn bounds(&self, target: usize) -> Bounds {
        match self.trained.classes() {
            Some(_) => Bounds { lower: Some(0.0), upper: Some(1.0) },
            None => self.trained.model.calibration.bounds.get(target).copied().unwrap_or_default(),
        }
    }
}
