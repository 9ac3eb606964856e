//! Kernel ridge regression with exact leave-one-out error along the whole regularisation path.
//!
//! The crate works on ndarray's arrays and knows nothing of files. [`KernelRidge`] tunes a bandwidth
//! for each feature and chooses λ:
//!
//! ```
//! use ndarray::{Array2, array};
//! use ridgebook_core::{Data, KernelRidge, Silent};
//!
//! let x = Array2::from_shape_fn((200, 2), |(row, column)| (row * [7, 31][column] % 200) as f64);
//! let y = Array2::from_shape_fn((200, 1), |(row, _)| (x[[row, 0]] / 20.0).sin());
//! let fit = KernelRidge::default().fit(&Data::new(x.view(), y.view()), &Silent)?;
//! let (predicted, sigma) = (fit.model.predict(array![[42.5, 0.0]].view())?, fit.sigma.unwrap());
//! assert!((predicted[[0, 0]] - 2.125f64.sin()).abs() < 1e-3);
//! assert!(sigma[1] > 10.0 * sigma[0], "only the first feature matters");
//! # Ok::<(), ridgebook_core::Error>(())
//! ```
//!
//! [`Params`] has its settings, and [`stored`] a model's form for saving.
//!
//! Beneath it, a [`Problem`] is factorised once. Every λ and every target then costs a small part of
//! that, held-out errors included:
//!
//! ```
//! use ndarray::{Array2, array};
//! use ridgebook_core::{Choice, Factorization, Holdout, Kernel, Moments, Options, Problem};
//! use ridgebook_core::{ScaledKernel, Silent};
//!
//! let x = Array2::from_shape_fn((200, 1), |(row, _)| row as f64 / 20.0);
//! let y = x.mapv(|x| 10.0 + x.sin());
//! let kernel = ScaledKernel::standardized(Kernel::Matern52, 1.0, &Moments::of(x.view(), None));
//! let problem = Problem::new(x.view(), y.view());
//! let factorization = Factorization::new(problem, &kernel, &Options::default(), &Silent)?;
//!
//! let choices = Choice::grid(&[1e-6, 1e-3, 1.0], 1);
//! let errors = factorization.held_out(&choices, &Holdout::each_row(200), false, &Silent)?;
//! assert!(errors.mse[0] < errors.mse[2], "without noise, the smallest λ wins");
//!
//! let predicted = factorization.predictor(&choices[..1])?.predict(array![[2.125]].view())?;
//! assert!((predicted[[0, 0]] - 10.0 - 2.125f64.sin()).abs() < 1e-4);
//! # Ok::<(), ridgebook_core::Error>(())
//! ```

#![warn(missing_docs)]

mod calibration;
mod choice;
mod dense;
mod engine;
mod error;
mod estimator;
mod expansion;
pub mod explain;
mod factorization;
mod holdout;
mod kernel;
mod learnt;
mod logistic;
mod low_rank;
mod matrix;
mod moments;
mod newton;
mod planning;
mod points;
mod predictor;
mod problem;
mod progress;
mod random;
mod series;
mod simd;
mod solver;
mod spread;
pub mod stored;
mod tune;

pub use calibration::{
    Bounds, Calibration, ClassScores, Intervals, Miss, Probabilities, threshold_for,
};
pub use choice::{Choice, HeldOutErrors, Mode, Summary};
pub use engine::Engine;
pub use error::Error;
pub use estimator::{
    ChosenBefore, Data, FeatureColumns, Fit, KernelModel, KernelRidge, Lambda, Loss, Observations,
    Params, Path, PathPoint, Precision, Select, Sigma, Solutions,
};
pub use factorization::Factorization;
pub use holdout::Holdout;
pub use kernel::{Kernel, ScaledKernel};
pub use learnt::{Learner, LearntFit, LearntModel, Lesson, MemberSummary, Scale, Transform};
pub use logistic::Logistic;
pub use moments::Moments;
pub use planning::{Options, SolverChoice};
pub use predictor::Predictor;
pub use problem::Problem;
pub use progress::{Progress, Silent, Task};
pub use random::{Purpose, Stream};
pub use series::{
    Forecaster, Horizon, Naive, Part, Period, SeriesData, SeriesFit, SeriesModel, SeriesPoint,
    TargetFit, TimeColumn, Tuned,
};
pub use solver::Solver;
pub use spread::{SampledSpreads, Spread, SpreadInputs};
pub use tune::{Rule, Search, tune};
