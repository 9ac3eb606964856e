//! What a step of the user's own hands over: its numbers, and its predictions for held-out rows.

mod json;
mod predictions;

use ridgebook_core::Precision;
use ridgebook_data::Dataset;
use serde::Serialize;

pub use self::json::read_numbers;
use crate::diagnostics::HEADLINE_TARGETS;
use crate::diagnostics::scores::all_scores;
use crate::evaluation::{HeldOut, Scores};
use crate::folds::pooled_rows;
use crate::numbers::{NumberPath, Numbers, Real, Step, Unit, Value};
use crate::outcome::Headline;
use crate::path::{OfTarget, Targets};
use crate::unseen::{Exam, Unseen};

/// So many of a command's own numbers lead its snapshot and its section.
const OWN_HEADLINES: usize = 6;

/// A command's predictions, judged as those of any model are.
pub struct Scored {
    pub targets: Targets<ScoredTarget>,
    pub unseen: Unseen,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct ScoredTarget {
    #[serde(skip)]
    pub name: String,
    pub evaluation: GivenEvaluation,
}

#[derive(Serialize)]
pub struct GivenEvaluation {
    pub on: HeldOut,
    pub model: Scores,
}

impl OfTarget for ScoredTarget {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Scored {
    /// Scores the predictions in a `csv` file on the rows that `data` holds out. An error says what
    /// to change in the file.
    pub fn new(csv: &[u8], data: &Dataset) -> Result<Self, String> {
        let parts: Vec<(usize, Vec<u64>)> = match (&data.folds, &data.test) {
            (Some(folds), _) => {
                let all = folds.plan.all().into_iter();
                all.map(|fold| (fold.repeat, folds.plan.held_out(fold))).collect()
            }
            (None, test) => test.iter().map(|test| (0, test.lines.clone())).collect(),
        };
        let lines: Vec<&[u64]> = parts.iter().map(|(_, lines)| &lines[..]).collect();
        let (on, rows) = (pooled_rows(data, &lines).filter(|(_, rows)| !rows.is_empty()))
            .ok_or("its data set holds out no rows; give that `cv` or a test set")?;
        let wanted = parts.iter().flat_map(|(repeat, lines)| lines.iter().map(|&at| (*repeat, at)));
        let predictions = predictions::read(csv, &wanted.collect::<Vec<_>>(), data)?;

        let target = |(at, name): (usize, &str)| {
            (name.to_owned(), Precision::of_given(data.train.y.column(at).var(0.0)))
        };
        let targets: Vec<_> =
            data.encoder.target.names().into_iter().enumerate().map(target).collect();
        let score = |(at, (name, precision)): (usize, &(String, Precision))| ScoredTarget {
            name: name.clone(),
            evaluation: GivenEvaluation {
                on,
                model: all_scores(&rows, &predictions, at, *precision),
            },
        };
        let is_bare = predictions.classes.is_some() && predictions.probabilities.is_none();
        let note = "The predictions have no `probability_CLASS` columns, so each counts as certain, \
                    and the log loss mostly counts the mistakes.";
        let fold_sizes = lines.iter().filter(|_| data.folds.is_some()).map(|lines| lines.len());
        Ok(Self {
            targets: Targets(targets.iter().enumerate().map(score).collect()),
            notes: Vec::from_iter(is_bare.then(|| note.to_owned())),
            unseen: Unseen {
                exam: Exam::new(on, &rows, fold_sizes.collect()),
                groups: rows.groups,
                predictions,
                optimistic: false,
                targets,
            },
        })
    }

    pub fn numbers(&self) -> Numbers {
        Numbers::of(&self.targets)
    }

    /// Each of the first few targets' error.
    pub fn headlines(&self) -> Vec<Headline> {
        let are_several = self.targets.0.len() > 1;
        let error = |ScoredTarget { name, evaluation }: &ScoredTarget| {
            let (label, key) = evaluation.model.error_names();
            let of = if are_several { format!(" of {name}") } else { String::new() };
            let target = ["targets", name].into_iter().filter(|_| are_several);
            let path = NumberPath::of(target.chain(["evaluation", "model", key]));
            (format!("{} {label}{of}", evaluation.on.label()), path)
        };
        Headline::all(self.targets.0.iter().take(HEADLINE_TARGETS).map(error), &self.numbers())
    }
}

/// The first few single numbers, each with the `NAME_se` beside it.
pub fn own_headlines(numbers: &Numbers) -> Vec<Headline> {
    let headline = |(path, value): (NumberPath, &Value)| {
        let value = match (value, path.0.last()) {
            (_, Some(Step::Field(name))) if name.ends_with("_se") => return None,
            (&Value::Real(real), _) => real,
            (&Value::Count(count), _) => Real { unit: Unit::Count, ..Real::exact(count as f64) },
            _ => return None,
        };
        let standard_error = match numbers.find(&path.of_standard_error().to_string()) {
            Some(Value::Real(error)) => Some(error.value),
            _ => None,
        };
        Some(Headline { label: path.to_string(), path, value, standard_error })
    };
    numbers.leaves().into_iter().filter_map(headline).take(OWN_HEADLINES).collect()
}
