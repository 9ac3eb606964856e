//! One module for each kind of stage.

pub mod assemble;
pub mod bridge;
pub mod fit;
pub mod line_vs_kernel;
pub mod ridge;
pub mod shrink;
pub mod sweep;
pub mod vote;

pub use crate::kind::Kind;

/// A stage's typed result. Each `picture` in it is absent when `figures = false`.
#[derive(Debug, Clone)]
pub enum StageResult {
    Fit(fit::BestFit),
    /// Of a `fit` or a `sweep` on a series.
    Forecast(crate::forecast::report::Forecast),
    Ridge(ridge::Ridge),
    Sweep(sweep::Sweep),
    Bridge(bridge::Bridge),
    Shrink(shrink::Shrink),
    LineVsKernel(line_vs_kernel::LineVsKernel),
    Assemble(assemble::Assemble),
    Vote(vote::Vote),
}
