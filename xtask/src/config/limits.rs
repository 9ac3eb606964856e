//! The most that a config may ask for. docs/config.md states the same figures.

pub const CONFIG_BYTES: u64 = 1 << 20;
pub const NAME_BYTES: usize = 100;
pub const TABLES: usize = 1_000;
pub const VARIANTS: usize = 2_000;
pub const COMPARED: usize = 200;
pub const LAMBDA_STEPS: usize = 2_000;
pub const SIGMA_STEPS: usize = 200;
pub const FOLDS: usize = ridgebook_data::limits::MAX_FOLDS;
pub const REPEATS: usize = 100;
pub const CENTERS: usize = 50_000;
pub const THREADS: usize = 1_024;
pub const DEGREE: u32 = 20;
/// Each pair is a figure.
pub const INTERACTIONS: usize = 12;
