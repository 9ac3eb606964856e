//! The job of a `learning_curve` stage.

use anyhow::Result;
use ridgebook_experiments::Progress;
use ridgebook_experiments::learning_curve::LearningCurve;
use ridgebook_render::draw_learning_curve;

use super::{StageRun, outputs};
use crate::cache::{Products, Record};
use crate::job::Job;
use crate::results::{FitSummary, Results};

impl StageRun<'_> {
    pub(super) fn learning_curve(&self, progress: &dyn Progress) -> Result<Record> {
        let (job, variant) = (Job::of_stage(self.config), &self.config.variants[0]);
        let locate = |error| self.locate(job, &error);
        let loaded = self.runner.datasets.with_split_written(variant)?;
        let fits = match loaded.data.folds {
            Some(_) => self.folds(variant, &loaded, progress)?,
            None => {
                let settings = self.settings(variant, None)?;
                self.held_out(&settings, &loaded, &loaded.data, progress).map_err(locate)?
            }
        };
        let curve = LearningCurve::new(&loaded.data, &fits.outcomes).map_err(locate)?;
        let numbers = curve.numbers();
        let summary = FitSummary {
            headlines: curve.headlines(&numbers),
            notes: curve.verdicts(),
            approximate: curve.approximate,
            read: loaded.data.summary.to_string(),
            rows: fits.digests(&loaded),
            ..FitSummary::default()
        };
        let drawn = draw_learning_curve(&curve, self.runner.draws_figures())?;
        let mut files = outputs::of_section(job, drawn, &summary.read, Vec::new())?;
        let results = Results::of_one(summary, numbers, fits.pins);
        files.extend([outputs::numbers(job, &results)?, outputs::table(job, curve.table()?)]);
        self.keep(job, results, Products::from(files))
    }
}
