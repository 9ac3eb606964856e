//! One prediction, by its features and by the training rows that it leans on.

use ndarray::Axis;
use ridgebook_data::{Feature, FeatureKind, OutputColumn};
use serde::{Serialize, Serializer};

use super::probe::Probe;
use crate::error::StageError;
use crate::findings::Findings;
use crate::fitted::Fitted;
use crate::numbers::{Datum, Measure, Real};

const INFLUENTIAL: usize = 10;
/// How many times the work of a stage's explanations a query may take.
const SHARE: f64 = 4.0;

/// The Shapley values of the first target's prediction, or of one class's probability.
#[derive(Debug, Clone, Serialize)]
pub struct ByFeature {
    /// The target's name, or the class.
    #[serde(skip)]
    pub of: String,
    /// `base` and the effects add up to it.
    pub prediction: Real,
    pub base: Real,
    /// In the order of the features.
    #[serde(serialize_with = "by_name")]
    pub effects: Vec<Contribution>,
}

#[derive(Debug, Clone)]
pub struct Contribution {
    pub name: String,
    pub label: String,
    /// The query's value.
    pub cell: Datum,
    pub effect: Real,
}

/// A training row, and how far the fit's value at the query moves with its target.
#[derive(Debug, Clone, Serialize)]
pub struct Influence {
    /// Counted from 1 among the training rows.
    pub row: usize,
    #[serde(skip)]
    pub line: u64,
    pub observed: Datum,
    pub weight: Real,
}

fn by_name<S: Serializer>(all: &[Contribution], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(all.iter().map(|one| (&one.name, one.effect)))
}

/// A feature's value in an encoded row.
pub(crate) fn cell(feature: &Feature, row: &[f64]) -> Datum {
    match feature.kind {
        FeatureKind::Number => {
            Datum::Number(Real::plain(feature.get(row), 1e-12 * feature.std_dev))
        }
        _ => Datum::Text(feature.format(feature.get(row))),
    }
}

impl ByFeature {
    /// Of an encoded row, unless the features are too many for the time that a stage has.
    pub(crate) fn new(fitted: &Fitted, query: &[f64]) -> Result<Option<Self>, StageError> {
        let (model, input) = (&fitted.trained.model, fitted.trained.train_input());
        let probe = Probe::new(&fitted.trained, input.view())?;
        let background = model.background.as_ref().map_or(0, |rows| rows.nrows());
        if background * probe.model.shapley_rows() > probe.rows(SHARE) {
            return Ok(None);
        }
        let row = model.input(ndarray::aview1(query).insert_axis(Axis(0)), &[]);
        let found = model.explain(row.view(), fitted.context.progress)?;
        let effects = found.effects.index_axis(Axis(2), 0);
        let contribution = |(feature, &effect): (&Feature, &f64)| Contribution {
            name: feature.name.clone(),
            label: feature.label.clone(),
            cell: cell(feature, query),
            effect: probe.real(0, effect),
        };
        Ok(Some(Self {
            of: probe.name_of(found.classes.map_or(0, |classes| classes[0])).to_owned(),
            prediction: probe.real(0, found.base[[0, 0]] + effects.sum()),
            base: probe.real(0, found.base[[0, 0]]),
            effects: probe.features().iter().zip(effects).map(contribution).collect(),
        }))
    }
}

impl Influence {
    /// The rows with the largest weights in size, the largest first. Adds their table.
    pub(crate) fn largest(
        fitted: &Fitted,
        query: &[f64],
        findings: &mut Findings,
    ) -> Result<Vec<Self>, StageError> {
        let (train, precision) = (&fitted.data.train, fitted.precision());
        let lambda = fitted.choices(&[fitted.selected().lambda])[0].lambda;
        let weights = fitted.factorization().target_weights(lambda, ndarray::aview1(query))?;
        let describe = |row: usize| Self {
            row: row + 1,
            line: train.lines[row],
            observed: match fitted.classes() {
                Some(names) => Datum::Text(names[train.observed(row) as usize].clone()),
                None => Datum::Number(precision.linear(train.observed(row))),
            },
            weight: precision.ratio(weights[row], 1.0),
        };
        // Rounding would decide the order of weights that are not far above it.
        let largest = precision.largest(INFLUENTIAL, weights.iter().map(|weight| weight.abs()));
        let all: Vec<Self> = (largest.into_iter().map(describe))
            .filter(|row| row.weight.value.abs() > 10.0 * row.weight.noise)
            .collect();
        let columns = vec![
            OutputColumn::numbers("line", all.iter().map(|row| row.line as f64)),
            OutputColumn::text("observed", all.iter().map(|row| row.observed.to_string())),
            OutputColumn::numbers("weight", all.iter().map(|row| row.weight.value)),
        ];
        findings.table("influential.csv", all.len(), columns)?;
        Ok(all)
    }
}
