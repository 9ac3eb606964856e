//! The stages against reference values, closed forms and cases that trip other tools.

mod any_data;
mod explanations;
mod fit;
mod harness;
mod honesty;
mod pitfalls;
mod series;
mod write_ups;
