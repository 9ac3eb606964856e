//! Computes stages: loads their data, fits each variant and gathers the results. Writes nothing.

mod budget;
mod datasets;
mod outputs;
mod schedule;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, anyhow};
use ridgebook_experiments::outcome::Outcome;
use ridgebook_experiments::settings::Selection;
use ridgebook_experiments::settings::{Context, Stage};
use ridgebook_experiments::{Engine, Progress, StageError};

use budget::Budget;
use datasets::{Datasets, Loaded};
pub use outputs::{ReportPart, fit_folder, model_file, outputs, parts_file};
pub use schedule::side_by_side;

use crate::cache::Cache;
use crate::config::{StageConfig, Variant};
use crate::results::{FitSummary, Results, fit_name};
use crate::snapshot::{Pins, Snapshot, Store, pin_key};
use crate::study::Study;
use crate::terminal::progress::Display;

pub struct Runner<'a> {
    study: &'a Study,
    engine: Engine,
    figures: bool,
    datasets: Datasets<'a>,
    budget: Budget,
}

/// A stage's settings, with the σ and λ that it selected: what `model = "STAGE"` refers to.
pub struct SelectedModel {
    stage: Stage,
    pub selection: Selection,
}

impl SelectedModel {
    pub fn of(stage: &StageConfig, inherited: Option<&Self>, results: &Results) -> Option<Self> {
        let selection = results.selection()?.clone();
        Some(Self { stage: resolve(stage, stage.variants.first()?, inherited), selection })
    }
}

fn resolve(stage: &StageConfig, variant: &Variant, inherited: Option<&SelectedModel>) -> Stage {
    let base = match inherited {
        Some(parent) => Stage::building_on(stage.kind, &parent.stage, &parent.selection),
        None => Stage::new(stage.kind),
    };
    stage.over(base, variant)
}

impl<'a> Runner<'a> {
    /// A runner for the `planned` stages. With a `cache`, a data file that changes between being
    /// hashed and being loaded is an error.
    pub fn new(
        study: &'a Study,
        planned: &[usize],
        engine: Engine,
        cache: Option<&'a Cache<'a>>,
    ) -> Self {
        let options = study.config.options;
        Self {
            study,
            engine,
            // Without a cache nothing is stored, so nothing is drawn.
            figures: options.figures && cache.is_some(),
            datasets: Datasets::new(study, planned, cache),
            budget: Budget::new(options.memory),
        }
    }

    /// Fits a stage, and hands its outcomes to `finish` while their memory is still reserved.
    pub fn run<T>(
        &self,
        stage: &StageConfig,
        inherited: Option<&SelectedModel>,
        pinned: &Pins,
        progress: &dyn Progress,
        finish: impl FnOnce(Results, Vec<Outcome>) -> Result<T>,
    ) -> Result<T> {
        let run = || {
            progress.advance("waiting for memory", 0, 1);
            // How much data takes is known only once it is loaded, so large files get the whole budget.
            let is_alone = self.datasets.are_large();
            let reserved = Mutex::new(is_alone.then(|| self.budget.reserve(u64::MAX)));
            let reserve = |bytes: u64| {
                if !is_alone {
                    let mut reserved = reserved.lock().unwrap_or_else(PoisonError::into_inner);
                    // Waiting with the last variant's share in hand could block another stage for ever.
                    *reserved = None;
                    *reserved = Some(self.budget.reserve(bytes));
                }
            };
            progress.advance("reading the data", 0, 1);
            let settings = stage.variants.iter().map(|variant| resolve(stage, variant, inherited));
            let jobs: Vec<_> = settings.zip(self.datasets.of_variants(&stage.variants)?).collect();
            progress.advance("fitting", 0, 1);

            let (options, mut sets) =
                (self.study.config.options, jobs.iter().map(|job| &job.1).collect::<Vec<_>>());
            sets.dedup_by(|a, b| Arc::ptr_eq(a, b));
            let other_data = |own: &Arc<Loaded>| {
                sets.iter().filter(|set| !Arc::ptr_eq(set, own)).map(|set| set.data.bytes()).sum()
            };
            let (mut fits, mut outcomes, mut pins) = (Vec::new(), Vec::new(), Pins::new());
            for (variant, (settings, loaded)) in stage.variants.iter().zip(&jobs) {
                let key = pin_key(settings, &loaded.rows, options.seed);
                let context = Context {
                    pinned: key.as_ref().and_then(|key| pinned.get(key)),
                    // Variants are drawn together, in one figure.
                    figures: self.figures && variant.name.is_none(),
                    memory: options.memory.saturating_sub(other_data(loaded)),
                    reserve: &reserve,
                    seed: options.seed,
                    diagnostics: options.diagnostics,
                    engine: self.engine,
                    progress,
                };
                let outcome = ridgebook_experiments::run(settings, &loaded.data, &context)
                    .map_err(|error| self.locate(stage, variant, &error))?;
                pins.extend(key.zip(outcome.tuned.clone()));
                fits.push((fit(variant, &outcome, loaded), outcome.numbers.clone()));
                outcomes.push(outcome);
            }
            finish(Results::new(fits, pins), outcomes)
        };
        // A panic becomes this stage's error. Otherwise the stages that build on it would wait for ever.
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            Err(anyhow!("{} stopped on a fault in ridgebook; please report it", stage.name))
        })
    }

    /// Frees the data that no later stage needs. Call it for each planned stage, run or not.
    pub fn release(&self, stage: &StageConfig) {
        stage.variants.iter().for_each(|variant| self.datasets.release(&variant.dataset));
    }

    /// The error, shown at the line of the config that caused it.
    fn locate(&self, stage: &StageConfig, variant: &Variant, error: &StageError) -> anyhow::Error {
        let config = &self.study.config;
        let key = error.config_key().unwrap_or_default();
        let ancestors = stage.parent.into_iter().flat_map(|parent| config.lineage(parent));
        let mut places = [&stage.place]
            .into_iter()
            .chain(ancestors.map(|index| &config.stages[index].place))
            .chain([&config.datasets[&variant.dataset].place]);
        let place = places.find(|place| place.has(key)).unwrap_or(&stage.place);
        let name = fit_name(&stage.name, variant.name.as_deref());
        config.source.error_at(place.of(key), format!("stage {name}: {error}"))
    }
}

fn fit(variant: &Variant, outcome: &Outcome, loaded: &Loaded) -> FitSummary {
    FitSummary {
        variant: variant.name.clone(),
        headlines: outcome.headlines.clone(),
        notes: outcome.notes.clone(),
        approximate: outcome.method.approximate,
        selection: outcome.selection.clone(),
        read: loaded.data.summary.to_string(),
        rows: loaded.rows.clone(),
    }
}

/// The model that `stage` builds on, if any. It is an error that a parent failed and has none.
pub fn parent_model<'h>(
    study: &Study,
    stage: &StageConfig,
    parent: Option<&'h SelectedModel>,
) -> Result<Option<&'h SelectedModel>> {
    let Some(index) = stage.parent else { return Ok(None) };
    let failed =
        || format!("{} builds on {}, which failed", stage.name, study.config.stages[index].name);
    parent.with_context(failed).map(Some)
}

/// The snapshots that the `chosen` stages give now, at their pins and without the cache.
pub fn recompute(
    study: &Study,
    chosen: &[usize],
    engine: Engine,
) -> Vec<(usize, Result<Snapshot>)> {
    let planned = study.config.with_ancestors(chosen);
    let (runner, display) = (Runner::new(study, &planned, engine, None), Display::default());
    let ended = side_by_side(
        &study.config,
        &planned,
        |stage, parent: Option<&(_, Option<SelectedModel>)>| {
            let run = || {
                let inherited =
                    parent_model(study, stage, parent.and_then(|(_, selected)| selected.as_ref()))?;
                let pins = Store(&study.snapshots).pins(stage);
                let progress = display.start(&stage.name, "to verify it");
                let results =
                    runner.run(stage, inherited, &pins, &progress, |results, _| Ok(results))?;
                Ok((
                    Ok(Snapshot::new(&results, &stage.settings)),
                    SelectedModel::of(stage, inherited, &results),
                ))
            };
            let ended = run().unwrap_or_else(|error| (Err(error), None));
            runner.release(stage);
            ended
        },
    );
    let wanted = |(index, ended): (usize, Option<(Result<Snapshot>, _)>)| {
        let (snapshot, _) = ended?;
        (chosen.contains(&index) || snapshot.is_err()).then_some((index, snapshot))
    };
    ended.into_iter().enumerate().filter_map(wanted).collect()
}
