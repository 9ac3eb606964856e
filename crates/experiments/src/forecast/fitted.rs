//! A stage's rows as the forecaster takes them, and the fit that it returns.

use std::borrow::Cow;
use std::sync::Arc;

use bytesize::ByteSize;
use ndarray::Array2;
use ridgebook_core::{
    Error, FeatureColumns, Forecaster, Options, SeriesData, SeriesFit, TimeColumn, Tuned,
};
use ridgebook_data::{Dataset, Feature, FeatureKind, Rows};

use super::naive::Repeats;
use super::{method, pin};
use crate::baseline::LinearBaseline;
use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::findings::Findings;
use crate::fitted::{arrays, observations};
use crate::fitted_model::FittedModel;
use crate::folds::coarsest;
use crate::memory::Overhead;
use crate::settings::{Context, Selection, Stage};
use crate::trained::{LeftOut, Trained, Training};

/// A data set's training rows that have a time.
pub(super) struct TimedRows<'a> {
    pub of: &'a Dataset,
    pub rows: Cow<'a, Rows>,
    /// Their places among the training rows.
    places: Vec<usize>,
    pub time: &'a Feature,
    features: Vec<FeatureColumns>,
}

impl<'a> TimedRows<'a> {
    /// `None` unless the time is a feature.
    pub fn of(data: &'a Dataset) -> Option<Self> {
        let position = data.time?;
        let blanks = data.train_blanks.iter().filter(|blank| blank.feature == position);
        let untimed: Vec<usize> = blanks.map(|blank| blank.row).collect();
        let places: Vec<usize> =
            (0..data.train.len()).filter(|row| untimed.binary_search(row).is_err()).collect();
        let rows = match untimed.is_empty() {
            true => Cow::Borrowed(&data.train),
            false => Cow::Owned(data.train.select(&places)),
        };
        let time = &data.encoder.features[position];
        (!rows.is_empty()).then(|| Self {
            of: data,
            rows,
            places,
            time,
            features: arrays(data).features,
        })
    }

    pub fn data(&self) -> SeriesData<'_> {
        let is_date = self.time.kind == FeatureKind::Date;
        SeriesData {
            train: observations(&self.rows),
            test: self.of.test.as_ref().map(observations),
            features: &self.features,
            time: TimeColumn { column: self.time.columns.start, is_date },
        }
    }
}

pub(super) struct FittedSeries<'a> {
    pub stage: &'a Stage,
    pub context: &'a Context<'a>,
    pub timed: TimedRows<'a>,
    pub tuned: Vec<Tuned>,
    pub fit: SeriesFit,
    forecaster: Forecaster,
}

/// The error, with advice that suits a series.
fn explained(error: Error, overhead: Overhead) -> StageError {
    match error {
        Error::Memory { needed } => {
            let needed = ByteSize(needed + overhead.0);
            let fix = "raise `memory`, or use `kind = \"fit\"`, which traces no path";
            StageError::at("memory", format!("the path of this series needs {needed}; {fix}"))
        }
        Error::Overflow => {
            StageError::at("dataset", format!("{error}; rescale the largest columns"))
        }
        _ => error.into(),
    }
}

impl<'a> FittedSeries<'a> {
    /// `None` for a stage that may not forecast, and for a table that merely has a time among its features.
    pub fn if_series(
        stage: &'a Stage,
        data: &'a Dataset,
        context: &'a Context,
        traces_path: bool,
    ) -> Result<Option<Self>, StageError> {
        let may_be = super::may_forecast(stage, data) && !pin::is_of_table(context.pinned);
        let Some(timed) = TimedRows::of(data).filter(|_| may_be) else { return Ok(None) };
        let overhead = Overhead::new(stage, data, |_| 100 * data.train.y.len());
        let memory = context.memory.saturating_sub(overhead.0);
        let forecaster =
            Forecaster { transform: stage.transform, traces_path, memory, seed: context.seed };
        overhead.reserve(forecaster.memory_needed(&timed.data()), context)?;
        let search = |data: &SeriesData| forecaster.tune_if_series(data, context.progress);
        let found = Self::fit(forecaster, &timed, context, search);
        let found = found.map_err(|error| explained(error, overhead))?;
        Ok(found.map(|(tuned, fit)| Self { stage, context, timed, tuned, fit, forecaster }))
    }

    /// The same kind of model, learnt again on the `whole` data set.
    pub fn refit(&self, whole: &'a Dataset) -> Result<Self, StageError> {
        let (stage, context) = (self.stage, self.context);
        let forecaster = Forecaster { traces_path: false, ..self.forecaster };
        let search = |data: &SeriesData| forecaster.tune(data, context.progress).map(Some);
        let lost = || StageError::at("time", "no row has a time; fill the column in");
        let timed = TimedRows::of(whole).ok_or_else(lost)?;
        let (tuned, fit) = Self::fit(forecaster, &timed, context, search)?.ok_or_else(lost)?;
        Ok(Self { stage, context, timed, tuned, fit, forecaster })
    }

    /// Fits with the pinned weights if they suit the rows, and else with those of a `search`.
    fn fit(
        forecaster: Forecaster,
        timed: &TimedRows,
        context: &Context,
        search: impl FnOnce(&SeriesData) -> Result<Option<Vec<Tuned>>, Error>,
    ) -> Result<Option<(Vec<Tuned>, SeriesFit)>, Error> {
        let data = timed.data();
        let fit = |tuned: Vec<Tuned>| {
            forecaster.fit(&data, &tuned, context.progress).map(|fit| (tuned, fit))
        };
        match pin::read(context.pinned, &timed.rows).map(fit) {
            None | Some(Err(Error::Invalid(_))) => search(&data)?.map(fit).transpose(),
            found => found.transpose(),
        }
    }

    /// The model with its baselines, and what holds for it whatever the stage reports. `whole` is
    /// its refit on every row.
    pub fn train(&self, whole: Option<&Self>) -> Result<(Trained<'a>, Findings), StageError> {
        let (data, Context { seed, engine, .. }) = (self.timed.of, *self.context);
        let options =
            Options { memory: self.forecaster.memory, seed, engine, ..Options::default() };
        let line = || LinearBaseline::fit(self.stage, data, self.context, options);
        let is_scored = self.context.diagnostics && data.test.is_some();
        let mut trained = self.trained(is_scored.then(line).transpose()?)?;
        let quantities = data.test.as_ref().filter(|test| test.classes.is_none());
        trained.naive = quantities.map(|test| Repeats::new(&self.fit, test));
        let fits = [self].into_iter().chain(whole);
        let findings = Findings {
            notes: method::remarks(self),
            method: method::method(self),
            solver: Some("kalman"),
            // A stage that builds on this one has a kernel of another kind, and takes over nothing.
            selection: Some(Selection { sigma: None, lambdas: Vec::new() }),
            tuned: Some(pin::write(fits.map(|own| (&*own.timed.rows, &own.tuned[..])))),
            ..Findings::default()
        };
        Ok((trained, findings))
    }

    pub fn trained(&self, linear: Option<LinearBaseline>) -> Result<Trained<'a>, StageError> {
        let precisions = self.fit.targets.iter().map(|target| target.precision);
        let are_classes = self.timed.rows.classes.is_some();
        let training = Training {
            fitted: FittedModel::Series(Arc::clone(&self.fit.model)),
            precisions: match are_classes {
                true => Vec::from_iter(coarsest(precisions)),
                false => precisions.collect(),
            },
            left_out: self.left_out().filter(|_| are_classes),
            linear,
            saw_test_rows: false,
        };
        Trained::new(self.stage, self.timed.of, self.context, training)
    }

    /// Forecasts about as far ahead as those that are scored, to calibrate probabilities on.
    fn left_out(&self) -> Option<LeftOut> {
        let targets = &self.fit.targets;
        let rows: Vec<usize> =
            targets[0].unseen.iter().map(|&(row, _)| self.timed.places[row]).collect();
        let scores = Array2::from_shape_fn((rows.len(), targets.len()), |(at, column)| {
            targets[column].unseen[at].1
        });
        (!rows.is_empty()).then_some(LeftOut {
            on: HeldOut::Forward,
            rows,
            scores,
            spreads: None,
            tuned_values: 0,
        })
    }

    /// The features that tell the series apart.
    pub fn keys(&self) -> impl Iterator<Item = &'a Feature> {
        let features = self.timed.of.encoder.features.iter();
        features.filter(|feature| self.fit.keys.contains(&feature.columns))
    }

    /// Whether a forecast needs more than a time and its series.
    pub fn has_features(&self) -> bool {
        self.timed.of.encoder.features.len() > 1 + self.fit.keys.len()
    }
}
