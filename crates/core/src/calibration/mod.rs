//! What turns any model's scores into intervals and probabilities.
//!
//! It is learnt from the scores of rows that were left out, and knows nothing of the model.

mod intervals;

pub use self::intervals::{Intervals, Miss};

/// How a model's scores are read. By default they stand as they are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Calibration {
    /// One for each quantity, or none.
    pub intervals: Vec<Intervals>,
}
