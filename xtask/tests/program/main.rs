//! The program as users meet it: the binary, run on real projects in temporary folders.
#![cfg(unix)]

mod cache;
mod claims;
mod command_results;
mod commands;
mod config;
mod diff;
mod evidence;
mod explain;
mod faults;
#[cfg(target_os = "linux")]
mod file_systems;
mod folds;
mod init;
#[cfg(target_os = "linux")]
mod interrupts;
#[cfg(target_os = "linux")]
mod jobs;
mod large_studies;
mod lessons;
mod memory;
mod packaging;
mod predict;
mod project;
mod properties;
mod prose;
mod releases;
mod score_tables;
mod series;
mod snapshots;
mod splits;
mod stored;
mod study;
mod uncertainty;
mod variants;
mod workflow;
