//! The jobs that fit: a stage or a variant on all its rows, and each of its folds before that.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use ridgebook_data::Dataset;
use ridgebook_experiments::folds::run_fold;
use ridgebook_experiments::learning_curve::{Sample, samples};
use ridgebook_experiments::settings::{Context, Stage};
use ridgebook_experiments::{Progress, StageError};

use super::StageRun;
use super::datasets::Loaded;
use super::outputs::{self, unseen_file};
use crate::cache::{Products, Record};
use crate::config::{Task, Variant};
use crate::job::Job;
use crate::results::{FitSummary, FoldResults, Results, RowDigests};
use crate::snapshot::{Pins, pin_key, row_digests};
use crate::storage::{Digest, digest};

impl StageRun<'_> {
    pub(super) fn fit(&self, job: Job, progress: &dyn Progress) -> Result<Record> {
        let Some(variant) = job.variant else { bail!("{job} fits no model") };
        progress.advance("reading the data", 0, 1);
        let loaded = self.runner.datasets.with_split_written(variant)?;
        let mut folds = self.folds(variant, &loaded, progress)?;
        let settings = self.settings(variant, None)?;
        progress.advance("fitting", 0, 1);
        self.attempt(&settings, &loaded.rows, progress, |context, key| {
            // Variants are drawn together, in one figure.
            let figures = self.runner.draws_figures() && job.is_stage();
            let context = Context { figures, folds: &folds.outcomes, ..context };
            let mut outcome = ridgebook_experiments::run(&settings, &loaded.data, &context)
                .map_err(|error| self.locate(job, &error))?;
            let unseen =
                outcome.unseen.take().map(|unseen| postcard::to_vec(&unseen)).transpose()?;
            let selections = serde_json::to_string(&(&outcome.selection, &folds.selections))?;
            let fit = FitSummary {
                variant: variant.name.clone(),
                headlines: outcome.headlines.clone(),
                notes: outcome.notes.clone(),
                approximate: outcome.method.approximate,
                read: loaded.data.summary.to_string(),
                rows: folds.digests(&loaded),
                fingerprint: digest(selections.as_bytes())
                    + &digest(unseen.as_deref().unwrap_or_default()),
                selection: outcome.selection.clone(),
                fold_selections: folds.selections,
            };
            folds.pins.extend(key.zip(outcome.tuned.clone()));
            let results = Results::of_one(fit, outcome.numbers.clone(), folds.pins);
            let mut files = Vec::new();
            // The memory is still reserved while the figures are drawn.
            if let Some(cache) = self.runner.cache {
                progress.advance("drawing and writing", 0, 1);
                files.extend(outputs::of_fit(
                    job,
                    &cache.inputs_of(job),
                    &results,
                    outcome,
                    figures,
                )?);
            }
            files.extend(unseen.map(|bytes| (unseen_file(job), bytes)));
            self.keep(job, results, Products::from(files))
        })
    }

    /// The results of all a variant's folds, in their order. It is empty if there are none.
    pub(super) fn folds(
        &self,
        variant: &Variant,
        loaded: &Loaded,
        progress: &dyn Progress,
    ) -> Result<FoldResults> {
        let Some(folds) = loaded.data.folds.as_deref() else { return Ok(FoldResults::default()) };
        let own = Job::of_variant(self.config, variant);
        let jobs: Vec<_> = folds.plan.all().into_iter().map(|fold| own.in_fold(fold)).collect();
        let make = |job: Job, progress: &dyn Progress| self.fold(job, loaded, progress);
        let records = self.reuse_or(&jobs, loaded.data.bytes(), progress, make)?;
        Ok(records.into_iter().map(|record| record.results).collect())
    }

    pub(super) fn fold(
        &self,
        job: Job,
        loaded: &Loaded,
        progress: &dyn Progress,
    ) -> Result<Record<FoldResults>> {
        let (Some(variant), Some(fold), Some(folds)) = (job.variant, job.fold, &loaded.data.folds)
        else {
            bail!("{job} is no fold");
        };
        let position = folds.plan.all().partition_point(|&other| other < fold);
        let settings = self.settings(variant, Some(position))?;
        let data = folds.dataset(fold).map_err(|error| self.locate(job, &error.into()))?;
        let results = self.held_out(&settings, loaded, &data, progress);
        self.keep(job, results.map_err(|error| self.locate(job, &error))?, Products::default())
    }

    /// Predicts the test rows of `data`, which is `loaded` itself or one of its folds. A learning
    /// curve does so from each of its samples of the training rows.
    pub(super) fn held_out(
        &self,
        settings: &Stage,
        loaded: &Loaded,
        data: &Dataset,
        progress: &dyn Progress,
    ) -> Result<FoldResults, StageError> {
        let is_curve = self.config.task == Task::LearningCurve;
        let predict = |data: &Dataset| {
            let rows = row_digests(data);
            self.attempt(settings, &rows, progress, |context, key| {
                let memory = context.memory.saturating_sub(loaded.data.bytes());
                let diagnostics = context.diagnostics && !is_curve;
                let run = run_fold(settings, data, &Context { memory, diagnostics, ..context })?;
                let mut pins = Pins::new();
                pins.extend(key.zip(run.tuned));
                Ok(FoldResults {
                    outcomes: vec![run.outcome],
                    selections: vec![run.selection],
                    pins,
                    rows: Vec::from_iter(rows.test.clone()),
                })
            })
        };
        if !is_curve {
            return predict(data);
        }
        let thinned = |&Sample { share, draw }: &Sample| predict(&data.thinned(share, draw));
        self.runner.map_copying(&samples(&loaded.data), data.bytes(), thinned).into_iter().collect()
    }

    /// Does `work` with the pin of a fit to `rows`, and with the memory that the fit reserves. It
    /// also gets the key under which to pin what the fit finds.
    fn attempt<T>(
        &self,
        settings: &Stage,
        rows: &RowDigests,
        progress: &dyn Progress,
        work: impl FnOnce(Context, Option<Digest>) -> T,
    ) -> T {
        let (runner, reserved) = (self.runner, Mutex::new(None));
        let reserve = |bytes: u64| {
            let mut reserved = reserved.lock().unwrap_or_else(PoisonError::into_inner);
            // Waiting with an earlier share in hand could block another job for ever.
            *reserved = None;
            *reserved = Some(runner.budget.reserve(bytes));
        };
        let options = runner.study.config.options;
        let key = pin_key(settings, rows, options.seed);
        // The last point of a learning curve is the fit of its `model`, which pins it.
        let parent = self.config.parent.filter(|_| self.config.task == Task::LearningCurve);
        let inherited =
            parent.zip(key.as_ref()).and_then(|(at, key)| self.upstream[&at].pins.get(key));
        let context = Context {
            pinned: inherited.or_else(|| self.pins.get(key.as_ref()?)),
            figures: false,
            folds: &[],
            memory: options.memory,
            reserve: &reserve,
            seed: options.seed,
            diagnostics: options.diagnostics,
            engine: runner.engine,
            progress,
        };
        work(context, key.clone().filter(|_| inherited.is_none()))
    }
}

impl FoldResults {
    /// The hashes of a data set's rows. Those of all folds stand for the test rows.
    pub(super) fn digests(&self, loaded: &Loaded) -> RowDigests {
        let RowDigests { train, test } = loaded.rows.clone();
        let of_folds = || digest(self.rows.concat().as_bytes())[..train.len()].to_owned();
        RowDigests { test: test.or(loaded.data.folds.as_ref().map(|_| of_folds())), train }
    }
}
