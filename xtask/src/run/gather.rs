//! The jobs that put other jobs' results together: a stage with variants, and `compare`.

use std::fs;

use anyhow::{Context as _, Result};
use ridgebook_experiments::Progress;
use ridgebook_experiments::comparison::{self, Contender, Ranking, rank};
use ridgebook_experiments::overall::Overall;
use ridgebook_render::{draw_comparison, draw_variants};

use super::StageRun;
use super::outputs::{self, ReportPart, parts_file};
use crate::cache::{Products, Record};
use crate::config::Compared;
use crate::job::Job;
use crate::results::{FitSummary, Results, RowDigests, SHOWN_VARIANTS};

/// The most verdicts that a run prints for one stage.
const VERDICTS: usize = 8;

impl StageRun<'_> {
    pub(super) fn gather(&self, progress: &dyn Progress) -> Result<Record> {
        let (job, variants) = (Job::of_stage(self.config), &self.config.variants);
        let jobs: Vec<_> =
            variants.iter().map(|variant| Job::of_variant(self.config, variant)).collect();
        let records = self.reuse_or(&jobs, 0, progress, |job, progress| self.fit(job, progress))?;

        let (mut contenders, mut shown, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for (variant, record) in variants.iter().zip(&records) {
            let (own, fit) = (Job::of_variant(self.config, variant), &record.results.fits[0]);
            let (name, approximate) = (variant.name.clone().unwrap_or_default(), fit.approximate);
            contenders.extend(self.unseen(own)?.map(|unseen| Contender {
                name: name.clone(),
                unseen,
                approximate,
            }));
            shown.push(comparison::Variant {
                name,
                dataset: variant.dataset.clone(),
                kernel: variant.kernel.map(|kernel| kernel.name().to_owned()),
                headlines: fit.headlines.clone(),
                approximate,
            });
            if self.runner.cache.is_some() && variants.len() <= SHOWN_VARIANTS {
                let file = fs::read(self.runner.study.out.join(parts_file(own)))?;
                parts.extend(serde_json::from_slice::<Vec<ReportPart>>(&file)?);
            }
        }
        let rankings = rank(&contenders);
        let kept = records.iter().flat_map(|record| record.outputs.clone()).collect();
        let mut results = Results::of_variants(records.into_iter().map(|record| record.results));
        results.numbers.0.extend(comparison::numbers(&contenders, &rankings).0);
        let overall = Overall::of(&shown, &rankings);
        results.numbers.0.extend(overall.iter().flat_map(|overall| overall.numbers().0));
        results.notes = Vec::from_iter(overall.as_ref().map(Overall::verdict));
        if overall.is_none() || rankings.len() <= VERDICTS {
            results.notes.extend(verdicts(&rankings));
        }

        let drawn =
            draw_variants(&shown, &rankings, overall.as_ref(), self.runner.draws_figures())?;
        let mut files = outputs::of_section(job, drawn, "", parts)?;
        files.push(outputs::numbers(job, &results)?);
        self.keep(job, results, Products { files, kept })
    }

    pub(super) fn compare(&self) -> Result<Record> {
        let config = &self.runner.study.config;
        let refuse = |problem: String| {
            let message = format!("stage {}: {problem}", self.config.name);
            config.source.error_at(self.config.place.of("stages"), message)
        };
        let (mut contenders, mut rows) = (Vec::<Contender>::new(), Vec::new());
        for &Compared { stage, variant } in &self.config.compared {
            let job =
                Job::of_variant(&config.stages[stage], &config.stages[stage].variants[variant]);
            let (name, fit) = (job.to_string(), &self.upstream[&stage].fits[variant]);
            let unseen = self.unseen(job)?.with_context(|| {
                refuse(format!("{name} holds out no rows; give its data set `cv` or a test set"))
            })?;
            if let Some(first) = contenders.first()
                && let Some(why) = first.unseen.mismatch(&unseen)
            {
                return Err(refuse(format!("{} and {name} cannot be compared: {why}", first.name)));
            }
            contenders.push(Contender { name, unseen, approximate: fit.approximate });
            rows.push(&fit.rows);
        }
        let rankings = rank(&contenders);
        let numbers = comparison::numbers(&contenders, &rankings);
        let summary = FitSummary {
            headlines: comparison::headlines(&rankings, &numbers),
            notes: verdicts(&rankings),
            rows: RowDigests::of_all(rows),
            ..FitSummary::default()
        };
        let (job, figures) = (Job::of_stage(self.config), self.runner.draws_figures());
        let mut files = outputs::of_section(
            job,
            draw_comparison(&rankings, &numbers, figures)?,
            "",
            Vec::new(),
        )?;
        let results = Results::of_one(summary, numbers, Default::default());
        files.push(outputs::numbers(job, &results)?);
        self.keep(job, results, Products::from(files))
    }
}

fn verdicts(rankings: &[Ranking]) -> Vec<String> {
    rankings.iter().take(VERDICTS).map(Ranking::verdict).collect()
}
