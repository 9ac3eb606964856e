//! The solvers against brute force, closed forms and a peer's values.

mod brute_force;
mod calibration;
mod estimator;
mod explain;
mod hard_cases;
mod kernels;
mod learnt;
mod series;
mod solvers;
mod sums;
