//! What `ridge` and `sweep` report of each target: its λ path, the chosen point and its evaluation.

use serde::{Serialize, Serializer};

use crate::evaluation::{Assessment, BareEvaluation, Diagnostics, Evaluation, HeldOut};
use crate::numbers::{Keyed, Named, OrUndefined, Real, Reals};
use crate::settings::Select;

/// One for each numeric target, or one for all classes. Several stand under `targets`, by name.
#[derive(Debug, Clone)]
pub struct Targets<T = TargetPath>(pub Vec<T>);

/// What a stage reports of one target.
pub trait OfTarget {
    fn name(&self) -> &str;
}

#[derive(Debug, Clone, Serialize)]
pub struct TargetPath {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub selected_by: Select,
    /// What [`Solution::held_out_mse`] leaves out.
    #[serde(skip)]
    pub validation: HeldOut,
    pub evaluation: Option<Evaluation>,
    #[serde(rename = "evaluation")]
    pub bare: Option<BareEvaluation>,
    pub selected: Selected,
    /// The point that the held-out error would choose, where another error chose.
    pub best_by_loo: Option<Solution>,
    #[serde(flatten)]
    pub diagnostics: Option<Diagnostics>,
    /// In the order of the config, so not always ascending. λ may be 0.
    pub path: Vec<Solution>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Selected {
    #[serde(flatten)]
    pub solution: Solution,
    /// Of classes: held out, and on the test rows.
    #[serde(flatten)]
    pub accuracies: Named<Real>,
    pub sigma: Option<Reals>,
}

/// The fit at one λ.
#[derive(Debug, Clone, Serialize)]
pub struct Solution {
    pub lambda: Real,
    #[serde(flatten)]
    pub line: Option<Line>,
    pub rkhs_norm_sq: Real,
    pub effective_dimension: Real,
    pub train_mse: Real,
    #[serde(flatten)]
    pub held_out_mse: Keyed<OrUndefined>,
    /// Where it selects.
    pub gcv: Option<OrUndefined>,
    pub test_mse: Option<Real>,
}

/// A linear fit in the data's own units, and the terms of its objective.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub coefficients: Named<Real>,
    pub intercept: Reals,
    pub residual: Real,
    pub penalty: Real,
    pub objective: Real,
    /// The cap on the squared norm that gives this fit.
    pub norm_bound: Real,
    /// What the least-squares coefficients would pay at this λ.
    pub unpenalised_penalty: Option<Real>,
}

impl OfTarget for TargetPath {
    fn name(&self) -> &str {
        &self.name
    }
}

impl OfTarget for Assessment {
    fn name(&self) -> &str {
        &self.name
    }
}

impl<T: OfTarget + Serialize> Serialize for Targets<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(to),
            all => to.collect_map([(
                "targets",
                all.iter().map(|target| (target.name(), target)).collect::<Named<_>>(),
            )]),
        }
    }
}
