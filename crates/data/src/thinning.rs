//! A data set with fewer training rows, for a learning curve.

use std::collections::BTreeSet;

use crate::dataset::Dataset;
use crate::encoder::Blank;
use crate::split::{Queue, mark_latest, numbered};

impl Dataset {
    /// About a `share` of the training rows, with the same test rows: of a series the latest, and
    /// otherwise whole groups with classes in proportion. Each `draw` takes other rows.
    ///
    /// The share grows until there are two groups and every class has a row.
    #[must_use]
    pub fn thinned(&self, share: f64, draw: usize) -> Self {
        if share >= 1.0 {
            return self.clone();
        }
        let kept = self.kept(share, draw);
        let mut train = self.train.select(&kept);
        let classes =
            |rows: &crate::Rows| rows.classes.iter().flatten().collect::<BTreeSet<_>>().len();
        if train.group_count() < 2 || classes(&train) < classes(&self.train) {
            return self.thinned(1.25 * share, draw);
        }
        train.groups = train.groups.and_then(numbered);
        let blank =
            |blank: &Blank| Some(Blank { row: kept.binary_search(&blank.row).ok()?, ..*blank });
        Self {
            train,
            train_blanks: self.train_blanks.iter().filter_map(blank).collect(),
            times: self.times.as_ref().map(|times| kept.iter().map(|&row| times[row]).collect()),
            whole: None,
            ..self.clone()
        }
    }

    fn kept(&self, share: f64, draw: usize) -> Vec<usize> {
        let train = &self.train;
        let is_kept: Vec<bool> = match &self.times {
            Some(times) => mark_latest(share, train.groups.as_deref(), times),
            None => {
                let class = |at: usize| train.classes.as_ref().map_or(0, |classes| classes[at]);
                let queue = Queue::new(
                    &format!("curve {draw}"),
                    &train.keys,
                    train.groups.as_deref(),
                    class,
                );
                queue.test_rows(1.0 - share).into_iter().map(|is_dropped| !is_dropped).collect()
            }
        };
        (0..train.len()).filter(|&row| is_kept[row]).collect()
    }
}
