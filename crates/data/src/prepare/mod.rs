//! From typed columns to a study's training and test rows.

pub(crate) mod counter;
pub(crate) mod encode;
pub(crate) mod fit;
pub(crate) mod groups;
mod hash;
mod measurements;
pub(crate) mod partition;
mod replicates;
pub(crate) mod roles;
pub(crate) mod sample;
mod scatter;
pub(crate) mod select;
mod spellings;
pub(crate) mod split;
mod sums;
pub(crate) mod time;
mod usable;
mod values;
