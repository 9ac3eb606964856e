//! Cross-validation: a stage's model on each fold, and the folds' predictions taken together.

use std::borrow::Cow;

use ridgebook_core::Precision;
use ridgebook_data::{CsvWriter, Dataset, Folds, OutputColumn, Rows};
use serde::{Deserialize, Serialize};

use crate::diagnostics::evaluate;
use crate::error::StageError;
use crate::evaluation::{FoldScores, HeldOut};
use crate::explanation::Shuffles;
use crate::findings::{CsvFile, Findings};
use crate::forecast::naive::Repeats;
use crate::kind::Kind;
use crate::outcome::train;
use crate::predictions::Predictions;
use crate::settings::{Context, Selection, Stage};
use crate::trained::{Judged, Trained};

/// What a model and its baselines predict for the test rows of one data set, such as a fold.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FoldOutcome {
    pub(crate) train_rows: usize,
    lines: Vec<u64>,
    model: Predictions,
    linear: Option<Predictions>,
    constant: Predictions,
    naive: Option<Repeats>,
    /// Whether each row is outside the range of the fold's training rows.
    extrapolated: Vec<bool>,
    pub(crate) precisions: Vec<Precision>,
    pub approximate: bool,
    /// Empty unless the stage reports importance.
    pub(crate) shuffles: Shuffles,
}

/// A fold's outcome, and what its fit chose.
pub struct FoldRun {
    pub outcome: FoldOutcome,
    /// What the same fold of a stage that builds on this one takes over.
    pub selection: Option<Selection>,
    pub tuned: Option<crate::settings::Pin>,
}

/// Fits a stage's model to the training rows of `data` and predicts its test rows, and no more.
pub fn run_fold(stage: &Stage, data: &Dataset, context: &Context) -> Result<FoldRun, StageError> {
    // The scores are all that a fold is for, so it always has its baselines and intervals.
    let scored = Context { diagnostics: true, figures: false, ..*context };
    let (trained, Findings { selection, tuned, .. }) = train(stage, data, &scored)?;
    let judged = trained.judge()?.filter(|judged| judged.on == HeldOut::Test);
    let Judged { rows, model, linear, constant, naive, .. } =
        judged.ok_or_else(|| StageError::at("cv", "a fold needs test rows"))?;
    let outside = rows.x.rows().into_iter().map(|row| data.encoder.extrapolated(&row.to_vec()));
    let outcome = FoldOutcome {
        train_rows: data.train.len(),
        lines: rows.lines.clone(),
        model,
        linear,
        constant,
        naive,
        extrapolated: outside.collect(),
        precisions: trained.precisions.clone(),
        approximate: trained.model.is_approximate(),
        shuffles: match stage.kind {
            Kind::Fit | Kind::Ridge | Kind::Sweep if context.diagnostics => {
                Shuffles::of_fold(&trained)?
            }
            _ => Shuffles::default(),
        },
    };
    Ok(FoldRun { outcome, selection, tuned })
}

/// The held-out rows of `data` that are on the lines of all `parts` in turn.
///
/// A row that several repeats predict is one draw for the standard errors. So is a whole fold of a
/// series, whose forecasts share their origin and err together.
pub(crate) fn pooled_rows(data: &Dataset, parts: &[&[u64]]) -> Option<(HeldOut, Rows)> {
    let all = data.test.as_ref().unwrap_or(&data.train);
    let positions = positions(all, parts.iter().copied())?;
    let mut rows = all.select(&positions);
    let on = match &data.folds {
        // One fold by itself is a test set.
        Some(folds) if parts.len() > 1 => {
            if folds.plan.forecasts() {
                HeldOut::Forward
            } else {
                HeldOut::Cv
            }
        }
        _ => HeldOut::Test,
    };
    if on == HeldOut::Forward {
        let folds = parts.iter().enumerate().flat_map(|(at, part)| part.iter().map(move |_| at));
        rows.groups = Some(folds.collect());
    } else if rows.len() > all.len() {
        rows.groups.get_or_insert(positions);
    }
    Some((on, rows))
}

/// The predictions of all `parts` in turn, for the rows that `data` holds out.
pub(crate) fn pool(data: &Dataset, parts: &[&FoldOutcome]) -> Option<Judged<'static>> {
    let (on, rows) = pooled_rows(data, &Vec::from_iter(parts.iter().map(|part| &part.lines[..])))?;
    let join = |field: fn(&FoldOutcome) -> Option<&Predictions>| {
        Predictions::concat(&parts.iter().map(|part| field(part)).collect::<Option<Vec<_>>>()?)
    };
    Some(Judged {
        on,
        optimistic: false,
        rows: Cow::Owned(rows),
        model: join(|part| Some(&part.model))?,
        linear: join(|part| part.linear.as_ref()),
        constant: join(|part| Some(&part.constant))?,
        naive: Repeats::concat(parts.iter().map(|part| part.naive.as_ref())),
    })
}

fn positions<'a>(all: &Rows, parts: impl Iterator<Item = &'a [u64]>) -> Option<Vec<usize>> {
    parts.flatten().map(|line| all.lines.binary_search(line).ok()).collect()
}

/// The least precise of some fits.
pub(crate) fn coarsest(precisions: impl Iterator<Item = Precision>) -> Option<Precision> {
    precisions.max_by(|a, b| a.noise(0.0).total_cmp(&b.noise(0.0)))
}

/// A stage's model on all rows, with its folds.
#[derive(Clone, Copy)]
pub(crate) struct CrossValidation<'a> {
    trained: &'a Trained<'a>,
    folds: &'a Folds,
    outcomes: &'a [FoldOutcome],
}

impl<'a> CrossValidation<'a> {
    pub fn of(trained: &'a Trained<'a>) -> Option<Self> {
        let (folds, outcomes) = (trained.data.folds.as_deref()?, trained.context.folds);
        (!outcomes.is_empty()).then_some(Self { trained, folds, outcomes })
    }

    pub fn pooled(self) -> Option<Judged<'static>> {
        pool(self.trained.data, &Vec::from_iter(self.outcomes))
    }

    pub fn precision(self, target: usize) -> Option<Precision> {
        coarsest(self.outcomes.iter().map(|fold| fold.precisions[target]))
    }

    pub fn sizes(self) -> Vec<usize> {
        self.outcomes.iter().map(|fold| fold.lines.len()).collect()
    }

    /// Each fold's own scores.
    pub fn scores(self, target: usize) -> Option<Vec<FoldScores>> {
        let data = self.trained.data;
        let score = |(fold, outcome): (_, &FoldOutcome)| {
            let (judged, precision) = (pool(data, &[outcome])?, outcome.precisions[target]);
            let found = evaluate(&judged, &data.encoder.target, target, precision)?;
            Some(FoldScores {
                fold: self.folds.plan.label(fold).to_owned(),
                repeat: fold.repeat + 1,
                rows: outcome.lines.len(),
                model: found.model,
                gain_over_linear: found.gain_over_linear,
            })
        };
        self.folds.plan.all().into_iter().zip(self.outcomes).map(score).collect()
    }

    /// Adds every row as its file spells it, once for each repeat, with its `predictions`.
    pub fn add_predictions(
        self,
        findings: &mut Findings,
        predictions: &Predictions,
    ) -> Result<(), StageError> {
        let Self { trained, folds: Folds { plan, cells, .. }, outcomes } = self;
        let train = &trained.data.train;
        let lines = outcomes.iter().map(|outcome| &outcome.lines[..]);
        let (Some(cells), Some(positions)) = (cells, positions(train, lines)) else {
            return Ok(());
        };
        let of_rows = |(fold, outcome): (_, &'a FoldOutcome)| {
            outcome.extrapolated.iter().map(move |&outside| (fold, outside, outcome.approximate))
        };
        let rows: Vec<_> = plan.all().into_iter().zip(outcomes).flat_map(of_rows).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_unstable_by_key(|&at| (rows[at].0.repeat, positions[at]));
        let (rows, positions): (Vec<_>, Vec<_>) =
            order.iter().map(|&at| (rows[at], positions[at])).unzip();

        let mut columns = vec![
            OutputColumn::numbers("line", positions.iter().map(|&at| train.lines[at] as f64)),
            OutputColumn::numbers("repeat", rows.iter().map(|row| (row.0.repeat + 1) as f64)),
            OutputColumn::text("fold", rows.iter().map(|row| plan.label(row.0))),
        ];
        columns.extend(trained.model.predicted_columns(&predictions.select(&order)));
        columns.push(OutputColumn::flags("extrapolated", rows.iter().map(|row| row.1)));
        if rows.iter().any(|row| row.2) {
            columns.push(OutputColumn::flags("approximate", rows.iter().map(|row| row.2)));
        }
        let mut writer = CsvWriter::new(Vec::new());
        writer.write_rows(&cells.select(&positions), &columns)?;
        let file = "cv_predictions.csv".to_owned();
        findings.tables.push(CsvFile { file, bytes: writer.finish()? });
        Ok(())
    }
}
