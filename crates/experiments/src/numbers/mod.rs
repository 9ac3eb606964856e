//! The numbers of a result, and the tree of names that is derived from it.
//!
//! A result is a typed value that derives `Serialize`. [`Numbers::of`] turns it into the tree from
//! which its JSON, snapshot and report tables are written, so none of them can disagree with it.

mod derive;
mod path;
mod real;
mod records;
mod tree;

pub use path::{NumberPath, Step};
pub(crate) use real::Measure;
pub use real::{Estimate, Real, Unit};
pub use records::{Datum, Keyed, Named, OrUndefined, Reals};
pub use tree::{Numbers, Value};
