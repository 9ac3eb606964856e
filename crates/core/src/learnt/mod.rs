//! Kernel ridge on a learnt map of the features: the best model that the crate can build for a table.
//!
//! A member warps each feature (`basis`, `map`), learns the warps by gradient (`parameters`,
//! `gradient`, `descent`), and is then solved on all rows (`solve`). A few members (`plan`) are blended
//! by their errors on rows that were kept from the gradient (`folds`, `blend`).

pub(crate) mod additive;
pub(crate) mod basis;
mod batches;
mod blend;
mod centres;
mod descent;
mod folds;
mod gradient;
mod lesson;
pub(crate) mod map;
pub(crate) mod model;
mod parameters;
mod plan;
mod refit;
pub(crate) mod response;
mod search;
mod shares;
pub(crate) mod solve;
mod teach;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

use ndarray::{Array2, ArrayView2, Axis};

use self::basis::{Basis, Shape};
use self::descent::Classroom;
use self::folds::Folds;
pub use self::lesson::Lesson;
use self::lesson::Members;
use self::model::side_by_side;
pub use self::model::{LearntModel, MemberSummary};
use self::plan::{Extent, Plan};
use self::response::Response;
pub use self::response::{Scale, Transform};
use crate::error::Error;
use crate::estimator::{Data, Observations, Precision};
use crate::planning::Options;
use crate::progress::Progress;
use crate::spread::SampledSpreads;

/// Learns how to see a table's features, and fits kernel ridge on them. NaN in x stands for a blank.
///
/// ```
/// use ndarray::{Array2, array};
/// use ridgebook_core::{Data, Learner, Silent};
///
/// // A step in the logarithm of a skewed feature, beside one that does not matter.
/// let x = Array2::from_shape_fn((200, 2), |(row, c)| ((row * [7, 31][c] % 200) as f64 / 20.0).exp());
/// let y = Array2::from_shape_fn((200, 1), |(row, _)| f64::from(x[[row, 0]].ln() > 2.0));
/// let fit = Learner::default().fit(&Data::new(x.view(), y.view()), None, &Silent)?;
/// let predicted = fit.model.predict(array![[5.0, 100.0], [11.0, 100.0]].view())?;
/// assert!(predicted[[0, 0]] < 0.1 && predicted[[1, 0]] > 0.9);
/// # Ok::<(), ridgebook_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Learner {
    /// Whether a skewed quantity may be fitted on another scale.
    pub transform: Transform,
    /// Decides which rows teach, and in what order.
    pub seed: u64,
    /// The memory budget in bytes, for everything but the arrays that are passed in.
    pub memory: u64,
}

impl Default for Learner {
    fn default() -> Self {
        Self { transform: Transform::Auto, seed: 0, memory: Options::default().memory }
    }
}

/// A fitted model, with what is known of its errors.
#[derive(Debug, Clone)]
pub struct LearntFit {
    /// Fitted to every row.
    pub model: LearntModel,
    /// Gives the same model again, on any machine and without learning.
    pub lesson: Lesson,
    /// The rows that were kept from the gradient, ascending. On a small table each row is, in turn.
    pub kept: Vec<usize>,
    /// Those rows by the columns of y, each predicted without its group.
    pub left_out: Array2<f64>,
    /// Of quantities: the spread at some of those rows.
    pub spreads: Option<SampledSpreads>,
    /// One for each quantity, or one for all classes.
    pub precisions: Vec<Precision>,
}

/// One quantity, or all classes, with all that is needed to fit it.
struct Target<'a> {
    basis: &'a Basis,
    shapes: &'a [Shape],
    x: ArrayView2<'a, f64>,
    y: ArrayView2<'a, f64>,
    weights: Option<&'a [f64]>,
    classes: bool,
    folds: &'a Folds,
    plan: Plan,
}

impl Target<'_> {
    fn classroom<'a>(&'a self, response: &'a Response) -> Classroom<'a> {
        let Self { basis, shapes, x, folds, plan, .. } = *self;
        Classroom { basis, shapes, x: x.reborrow(), response, folds, plan }
    }
}

impl Learner {
    /// About the most memory that a fit takes on `data`. It is an error that this exceeds the budget.
    pub fn memory_needed(&self, data: &Data) -> Result<u64, Error> {
        Ok(self.plan(data)?.bytes)
    }

    /// Fits the training rows. The `lesson` of an earlier fit to them stands in for learning,
    /// unless it has another shape.
    pub fn fit(
        &self,
        data: &Data,
        lesson: Option<&Lesson>,
        progress: &dyn Progress,
    ) -> Result<LearntFit, Error> {
        self.check(data)?;
        let (Observations { x, y, weights }, plan) = (data.train, self.plan(data)?);
        let (basis, shapes) = Basis::new(x, &data.features);
        let (folds, outputs) = (&Folds::new(&data.holdout(), self.seed), data.outputs());
        let lesson =
            lesson.filter(|lesson| lesson.suits(&basis, outputs.len(), folds.members.len()));
        let mut all = Vec::new();
        for (index, columns) in outputs.into_iter().enumerate() {
            let (basis, shapes, y) = (&basis, &shapes[..], y.slice_axis(Axis(1), columns.into()));
            let target = Target {
                basis,
                shapes,
                x: x.view(),
                y,
                weights,
                classes: data.classes,
                folds,
                plan,
            };
            let taught = match lesson {
                Some(lesson) => lesson.targets[index].clone(),
                None => Members {
                    kernels: target.teach(self.transform, self.seed, progress)?,
                    additive: 0,
                },
            };
            all.push(target.blend(taught, self.seed, progress)?);
        }

        // Targets whose maps differ in width may sample fewer of the same rows.
        let sampled = || all.iter().filter_map(|target| target.spreads.as_ref());
        let spreads = sampled().map(|own| own.rows.clone()).min_by_key(Vec::len).map(|rows| {
            let values = sampled()
                .map(|own| own.values.slice_axis(Axis(0), (..rows.len()).into()).to_owned());
            SampledSpreads { values: side_by_side(values.collect()), rows }
        });
        Ok(LearntFit {
            lesson: Lesson { targets: all.iter().map(|target| target.taught.clone()).collect() },
            kept: folds.kept(),
            left_out: side_by_side(all.iter().map(|target| target.left_out.clone()).collect()),
            precisions: all.iter().map(|target| target.precision).collect(),
            model: LearntModel {
                basis,
                x: x.to_owned(),
                targets: all.into_iter().map(|target| target.blend).collect(),
            },
            spreads,
        })
    }

    fn plan(&self, data: &Data) -> Result<Plan, Error> {
        let Observations { x, y, .. } = data.train;
        Plan::new(
            Extent { rows: x.nrows(), width: x.ncols(), outputs: y.ncols(), classes: data.classes },
            self.memory,
        )
    }

    fn check(&self, data: &Data) -> Result<(), Error> {
        // The width of a column's range must be finite too.
        data.train.problem(true).check_with(|x| x.is_nan() || x.abs() < f64::MAX / 4.0)?;
        data.check_shapes()?;
        let problem = match self.transform {
            Transform::Log if data.classes => "classes have no logarithm",
            Transform::Log if data.train.y.iter().any(|&y| y <= 0.0) => {
                "a logarithm needs a positive target, and this one has values of 0 or less"
            }
            _ => return Ok(()),
        };
        Err(Error::parameter("transform", format!("{problem}; remove `transform`")))
    }
}
