//! Held-out error against the number of training rows.

use ridgebook_data::{CsvWriter, Dataset, OutputColumn};
use serde::Serialize;

use crate::diagnostics::evaluate;
use crate::error::StageError;
use crate::evaluation::{HeldOut, Scores};
use crate::findings::CsvFile;
use crate::folds::{FoldOutcome, coarsest, pool};
use crate::numbers::{NumberPath, Numbers};
use crate::outcome::Headline;
use crate::paired::{Gain, Standing};
use crate::path::{OfTarget, Targets};

const SHARES: [f64; 7] = [0.03125, 0.0625, 0.125, 0.25, HALF, 0.75, 1.0];
const HALF: f64 = 0.5;
/// No fit below half the rows has fewer than this, in all and for each class.
const FEWEST_ROWS: usize = 10;
const FEWEST_OF_A_CLASS: usize = 2;
/// With one test set and few rows, which rows are drawn matters as much as how many.
const DRAWS: usize = 3;
const FEW_ROWS: usize = 2_000;

/// One part of the training rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    pub share: f64,
    pub draw: usize,
}

#[derive(Debug, Clone)]
pub struct LearningCurve {
    pub on: HeldOut,
    pub targets: Targets<Curve>,
    pub approximate: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Curve {
    #[serde(skip)]
    pub name: String,
    /// The error with half the training rows, less that with all.
    pub gain_over_half: Gain,
    /// How the fit to all rows stands to that to half.
    pub verdict: Standing,
    /// The rows ascend.
    pub curve: Vec<CurvePoint>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CurvePoint {
    /// The mean over the folds or the draws.
    pub rows: usize,
    #[serde(flatten)]
    pub model: Scores,
    /// Only drawn: the numbers have the gain over it.
    #[serde(skip)]
    pub linear: Scores,
    pub gain_over_linear: Gain,
}

impl OfTarget for Curve {
    fn name(&self) -> &str {
        &self.name
    }
}

/// The fits that the curve of a data set takes in each of its folds, or on its one split.
pub fn samples(data: &Dataset) -> Vec<Sample> {
    let train = &data.train;
    let classes = data.encoder.target.classes().map_or(0, <[String]>::len);
    let of_class = |class| train.classes.iter().flatten().filter(|&&own| own == class).count();
    let rarest = (0..classes).map(of_class).min().unwrap_or(usize::MAX);
    // A fold trains on half the rows at least, and mostly on four fifths.
    let is_enough = |&share: &f64| {
        let kept = |count: usize| (count as f64 * share * 0.8) as usize;
        share >= HALF
            || (kept(train.group_count()) >= FEWEST_ROWS && kept(rarest) >= FEWEST_OF_A_CLASS)
    };
    let is_drawn_again = data.folds.is_none() && data.times.is_none() && train.len() < FEW_ROWS;
    let draws = |share: f64| if is_drawn_again && share < 1.0 { DRAWS } else { 1 };
    let of_share = |share: f64| (0..draws(share)).map(move |draw| Sample { share, draw });
    SHARES.into_iter().filter(is_enough).flat_map(of_share).collect()
}

impl LearningCurve {
    /// `outcomes` are those of the [`samples`] of `data`, fold after fold.
    pub fn new(data: &Dataset, outcomes: &[FoldOutcome]) -> Result<Self, StageError> {
        let samples = samples(data);
        let at_share = |share: f64| -> Vec<&FoldOutcome> {
            let all = samples.iter().cycle().zip(outcomes);
            all.filter(|(sample, _)| sample.share == share).map(|(_, outcome)| outcome).collect()
        };
        let curve = |(target, name): (usize, &str)| {
            let precision =
                |parts: &[&FoldOutcome]| coarsest(parts.iter().map(|part| part.precisions[target]));
            let point = |parts: Vec<&FoldOutcome>| {
                let found = evaluate(
                    &pool(data, &parts)?,
                    &data.encoder.target,
                    target,
                    precision(&parts)?,
                )?;
                let rows = parts.iter().map(|part| part.train_rows).sum::<usize>();
                let rows = (rows + parts.len() / 2) / parts.len();
                Some(CurvePoint {
                    rows,
                    model: found.model,
                    linear: found.linear,
                    gain_over_linear: found.gain_over_linear,
                })
            };
            let points = SHARES.into_iter().map(at_share).filter(|parts| !parts.is_empty());
            let mut curve: Vec<CurvePoint> = points.rev().map(point).collect::<Option<_>>()?;
            // In a tiny table two shares may come to the same rows.
            curve.dedup_by_key(|point| point.rows);
            curve.reverse();

            let half = at_share(HALF);
            let whole: Vec<_> = at_share(1.0).into_iter().cycle().take(half.len()).collect();
            let precision = precision(&[&half[..], &whole].concat())?;
            let (half, whole) = (pool(data, &half)?, pool(data, &whole)?);
            let gain = Gain::of(
                (&half.rows, half.on.is_mutual()),
                [&whole.model, &half.model],
                target,
                precision,
            );
            Some(Curve {
                name: name.to_owned(),
                gain_over_half: gain,
                verdict: gain.standing(),
                curve,
            })
        };
        let curves = data.encoder.target.names().into_iter().enumerate().map(curve);
        let curves = curves.collect::<Option<_>>();
        Ok(Self {
            on: if data.folds.is_some() { HeldOut::Cv } else { HeldOut::Test },
            targets: Targets(curves.ok_or_else(|| StageError::at("model", "no row is held out"))?),
            approximate: outcomes.iter().any(|outcome| outcome.approximate),
        })
    }

    pub fn numbers(&self) -> Numbers {
        #[derive(Serialize)]
        struct All<'a> {
            on: HeldOut,
            #[serde(flatten)]
            targets: &'a Targets<Curve>,
        }
        Numbers::of(&All { on: self.on, targets: &self.targets })
    }

    pub fn headlines(&self, numbers: &Numbers) -> Vec<Headline> {
        let headline = |curve: &Curve| {
            let (measure, _) = curve.curve[0].model.error_names();
            let label = format!(
                "gain in {} {measure}{} over half the rows",
                self.on.label(),
                self.of(curve)
            );
            let target = ["targets", &curve.name].into_iter().filter(|_| self.targets.0.len() > 1);
            (label, NumberPath::of(target.chain(["gain_over_half"])))
        };
        Headline::all(self.targets.0.iter().map(headline), numbers)
    }

    /// A sentence for each target, on whether more rows would help.
    pub fn verdicts(&self) -> Vec<String> {
        let verdict = |curve: &Curve| {
            let advice = match curve.verdict {
                Standing::Better => "so more rows are likely to help",
                Standing::Worse => "so the added rows may differ from the held-out ones",
                Standing::Unclear | Standing::Same => {
                    "so these rows do not show that more would help"
                }
            };
            let standing = curve.verdict.between();
            format!(
                "The fit{} to all training rows {standing} that to half of them, {advice}.",
                self.of(curve)
            )
        };
        self.targets.0.iter().map(verdict).collect()
    }

    pub fn table(&self) -> Result<CsvFile, StageError> {
        let points = || {
            self.targets.0.iter().flat_map(|own| own.curve.iter().map(move |point| (own, point)))
        };
        let mut columns = vec![
            OutputColumn::text("target", points().map(|(own, _)| &own.name)),
            OutputColumn::numbers("rows", points().map(|(_, point)| point.rows as f64)),
        ];
        let (_, key) = self.targets.0[0].curve[0].model.error_names();
        for (of, is_linear) in [("", false), ("linear_", true)] {
            let scores = |point: &CurvePoint| if is_linear { point.linear } else { point.model };
            let errors = || points().map(|(_, point)| scores(point).error());
            columns.push(OutputColumn::numbers(
                format!("{of}{key}"),
                errors().map(|error| error.value.value),
            ));
            let standard_errors = errors().map(|error| error.standard_error.value);
            columns.push(OutputColumn::numbers(format!("{of}{key}_se"), standard_errors));
        }
        columns.extend(
            self.approximate.then(|| crate::predictions::approximate_column(points().count())),
        );
        let mut writer = CsvWriter::new(Vec::new());
        writer.write_table(&columns)?;
        Ok(CsvFile { file: "curve.csv".to_owned(), bytes: writer.finish()? })
    }

    fn of(&self, curve: &Curve) -> String {
        if self.targets.0.len() > 1 { format!(" of {}", curve.name) } else { String::new() }
    }
}
