//! Why a fit cannot be made.

/// Why a fit cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The arrays do not describe a problem.
    #[error("{0}")]
    Invalid(&'static str),
    /// A parameter is out of range, or does not suit the data.
    #[error("{problem}")]
    Parameter {
        /// The parameter that has to change.
        name: &'static str,
        /// What is wrong, and how to mend it.
        problem: String,
    },
    /// Rows are not as wide as those that the kernel was made for.
    #[error("the rows have {found} columns, and the kernel takes {expected}")]
    Width {
        /// The kernel's columns.
        expected: usize,
        /// The columns of the rows.
        found: usize,
    },
    /// The kernel or the targets are too large for floating point.
    #[error("the fit overflows floating point")]
    Overflow,
    /// A row to predict is too large for floating point.
    #[error(
        "a row is so far from the training data that its prediction overflows; check its units"
    )]
    FarRow,
    /// The solver that was asked for does not fit in the memory budget.
    #[error("the fit needs {needed} bytes of memory")]
    Memory {
        /// In bytes.
        needed: u64,
    },
    /// The Gram matrix is singular to working precision, and λ is too small to make up for it.
    #[error("rounding decides the fit at λ = {lambda:?}; use at least {floor:.0e}")]
    Singular {
        /// The value asked for.
        lambda: f64,
        /// A value that is safe.
        floor: f64,
    },
    /// The solver does not offer what was asked of it.
    #[error("this solver has no {0}")]
    Unsupported(&'static str),
    /// An eigenvalue or singular value decomposition failed.
    #[error("a decomposition did not converge")]
    NoConvergence,
    /// The observer asked to stop.
    #[error("the fit was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn parameter(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Parameter { name, problem: problem.into() }
    }
}
