//! Progress: a bar for each running stage on a terminal, plain lines in a log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use ridgebook_experiments::Progress;

use super::tell;

const TICK: Duration = Duration::from_millis(100);
const FIRST_LOG_LINE: Duration = Duration::from_secs(1);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Display(MultiProgress);

/// The progress of one stage. It leaves the screen when dropped.
pub enum Tracker {
    Bar(ProgressBar),
    Log { stage: String, next_line: Mutex<Instant> },
}

impl Display {
    /// Announces that a stage runs, and why.
    pub fn start(&self, stage: &str, why: &str) -> Tracker {
        self.tell(&format!("running {stage}: {why}"));
        self.track(stage)
    }

    /// Prints a line above the bars.
    pub fn tell(&self, line: &str) {
        self.0.suspend(|| tell!("{line}"));
    }

    pub fn track(&self, stage: &str) -> Tracker {
        if self.0.is_hidden() {
            let next_line = Mutex::new(Instant::now() + FIRST_LOG_LINE);
            return Tracker::Log { stage: stage.to_owned(), next_line };
        }
        let style =
            ProgressStyle::with_template("{prefix:>16.bold} [{bar:28}] {elapsed:>3} {wide_msg}")
                .expect("the template is valid")
                .progress_chars("=> ");
        let bar = self.0.add(ProgressBar::new(1).with_style(style).with_prefix(stage.to_owned()));
        bar.enable_steady_tick(TICK);
        Tracker::Bar(bar)
    }
}

impl Progress for Tracker {
    fn advance(&self, task: &str, done: usize, total: usize) {
        match self {
            Self::Bar(bar) => {
                bar.set_length(total.max(1) as u64);
                bar.set_position(done as u64);
                bar.set_message(task.to_owned());
            }
            Self::Log { stage, next_line } => {
                let mut next_line = next_line.lock().unwrap_or_else(PoisonError::into_inner);
                if Instant::now() >= *next_line {
                    *next_line = Instant::now() + BETWEEN_LOG_LINES;
                    tell!("{stage}: {task}, {done} of {total}");
                }
            }
        }
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        if let Self::Bar(bar) = self {
            bar.finish_and_clear();
        }
    }
}
