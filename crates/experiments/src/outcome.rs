//! Runs a stage, and gathers everything that it returns.

use ridgebook_data::Dataset;
use serde::{Deserialize, Serialize};

use crate::diagnostics::assess_folds;
use crate::error::StageError;
use crate::evaluation::Assessment;
pub use crate::findings::{Chosen, CsvFile};
use crate::findings::{Findings, StageReport};
use crate::fitted::Fitted;
use crate::forecast;
use crate::kind::Kind;
pub use crate::method::Method;
use crate::model::Model;
use crate::numbers::{NumberPath, Numbers, Real, Value};
use crate::path::Targets;
use crate::path_report::assess_paths;
use crate::settings::{Context, Pin, Selection, Stage};
use crate::stages::ridge::Ridge;
use crate::stages::sweep::Sweep;
use crate::stages::{StageResult, fit};
use crate::trained::Trained;
use crate::unseen::Unseen;

#[derive(Debug, Clone)]
pub struct Outcome {
    pub result: StageResult,
    /// The result's numbers, for `numbers.json` and the snapshot.
    pub numbers: Numbers,
    /// The few numbers that sum the stage up, the main one first.
    pub headlines: Vec<Headline>,
    pub method: Method,
    /// Sentences that the user should read, such as an optimum on the edge of its grid.
    pub notes: Vec<String>,
    /// What a stage that builds on this one takes over. A linear stage has nothing to pass on.
    pub selection: Option<Selection>,
    /// What a search found or what was pinned, to be pinned on accepting.
    pub tuned: Option<Pin>,
    /// The selected fit, for `predict`.
    pub model: Option<Model>,
    pub tables: Vec<CsvFile>,
    /// The held-out predictions of a stage that scores its model.
    pub unseen: Option<Unseen>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    /// In words, such as "test RMSE".
    pub label: String,
    /// Where it stands in [`Outcome::numbers`].
    pub path: NumberPath,
    pub value: Real,
    pub standard_error: Option<f64>,
}

impl Headline {
    /// Looks each labelled path up in `numbers`. One that they lack is passed over.
    pub(crate) fn all(
        paths: impl IntoIterator<Item = (String, NumberPath)>,
        numbers: &Numbers,
    ) -> Vec<Self> {
        let real = |path: &NumberPath| {
            if let Value::Real(real) = numbers.find(&path.to_string())? {
                Some(*real)
            } else {
                None
            }
        };
        let headline = |(label, path): (String, NumberPath)| {
            let standard_error = real(&path.of_standard_error()).map(|error| error.value);
            Some(Self { label, value: real(&path)?, standard_error, path })
        };
        paths.into_iter().filter_map(headline).collect()
    }
}

/// A stage's own numbers, and those that every stage has.
#[derive(Serialize)]
struct AllNumbers<'a, R> {
    #[serde(flatten)]
    own: &'a R,
    solver: Option<&'static str>,
    rows: RowCounts,
    imputed_cells: usize,
}

#[derive(Serialize)]
struct RowCounts {
    train: usize,
    test: usize,
    dropped: usize,
}

/// Runs one stage on its data.
pub fn run(stage: &Stage, data: &Dataset, context: &Context) -> Result<Outcome, StageError> {
    // A misspelt name should not wait for the fit.
    crate::explanation::pairs(stage, &data.encoder)?;
    let run = if data.time.is_some() { forecast::run } else { run_table };
    run(stage, data, context)
}

/// [`run`], with a time as any other feature.
pub(crate) fn run_table(
    stage: &Stage,
    data: &Dataset,
    context: &Context,
) -> Result<Outcome, StageError> {
    let job = Job { stage, data, context };
    match stage.kind {
        Kind::Fit => fit::run(stage, data, context),
        Kind::Ridge => job.report(StageResult::Ridge),
        Kind::Sweep => job.report(StageResult::Sweep),
        Kind::Bridge => job.report(StageResult::Bridge),
        Kind::Shrink => job.report(StageResult::Shrink),
        Kind::LineVsKernel => job.report(StageResult::LineVsKernel),
        Kind::Assemble => job.report(StageResult::Assemble),
        Kind::Vote => job.report(StageResult::Vote),
    }
}

/// Fits the model that [`run`] would report on.
pub(crate) fn train<'a>(
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context,
) -> Result<(Trained<'a>, Findings), StageError> {
    let train = if data.time.is_some() { forecast::train } else { train_table };
    train(stage, data, context)
}

/// Likewise for [`run_table`].
pub(crate) fn train_table<'a>(
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context,
) -> Result<(Trained<'a>, Findings), StageError> {
    let fitted = match stage.kind {
        Kind::Fit => return crate::learnt::train(stage, data, context),
        Kind::Ridge => Fitted::new::<Ridge>(stage, data, context)?,
        _ => Fitted::new::<Sweep>(stage, data, context)?,
    };
    let findings = Findings::of(&fitted);
    Ok((fitted.trained, findings))
}

/// The result of a kind that does not score its model, after the scores of its folds.
#[derive(Serialize)]
struct WithFolds<R> {
    #[serde(flatten)]
    folds: Option<Targets<Assessment>>,
    #[serde(flatten)]
    result: R,
}

struct Job<'a> {
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context<'a>,
}

impl Job<'_> {
    fn report<R: StageReport>(self, wrap: fn(R) -> StageResult) -> Result<Outcome, StageError> {
        let Self { stage, data, context } = self;
        let fitted = Fitted::new::<R>(stage, data, context)?;
        let mut findings = Findings::of(&fitted);
        let folds = match stage.kind.is_scored() {
            true => None,
            false => assess_folds(&fitted.trained, &mut findings)?.map(Targets),
        };
        let mut result = R::new(&fitted, &mut findings)?;
        let Fitted { trained, fit, .. } = fitted;
        drop(fit);
        if let Some(paths) = result.paths() {
            assess_paths(paths, &trained, &mut findings)?;
        }
        Ok(Outcome::new(WithFolds { folds, result }, |all| wrap(all.result), trained, findings))
    }
}

impl Outcome {
    /// Gathers a stage's `result`, its model and what it has found.
    pub(crate) fn new<R: Serialize>(
        result: R,
        wrap: impl FnOnce(R) -> StageResult,
        Trained { data, model, .. }: Trained,
        findings: Findings,
    ) -> Self {
        let Findings { headlines, tables, notes, method, solver, selection, tuned, unseen } =
            findings;
        let test = data.test.as_ref().map_or(0, |test| test.len());
        let rows = RowCounts { train: data.train.len(), test, dropped: data.dropped };
        let mut numbers =
            Numbers::of(&AllNumbers { own: &result, solver, rows, imputed_cells: data.imputed });
        // Long series go last, so that a reader meets the single numbers first.
        numbers.0.sort_by_key(|(_, value)| value.is_series());
        let headlines = Headline::all(headlines, &numbers);
        Self {
            result: wrap(result),
            numbers,
            headlines,
            method,
            notes,
            selection,
            tuned,
            model: Some(model),
            tables,
            unseen,
        }
    }
}
