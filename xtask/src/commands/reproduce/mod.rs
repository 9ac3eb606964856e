//! `reproduce`: runs the stale stages, and compares every number with its snapshot.

mod refresh;
mod summary;
mod variant;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ridgebook_render::{ClaimRow, Verdict};

use super::accept::{remove_orphans, report_orphans};
use super::review::{report_errors, report_standings, report_texts};
use super::{Exit, blame};
use crate::cache::{Cache, Record};
use crate::job::{Job, folder_of_jobs};
use crate::publish::{self, Mode, claims, report};
use crate::run::fit_folder;
use crate::snapshot::{Standing, Store};
use crate::storage::atomic;
use crate::storage::lock::Lock;
use crate::study::Study;
use crate::terminal::table::Style;
use crate::terminal::{counted, say};
use refresh::Refreshed;
pub(super) use refresh::{Request, refresh};
use summary::{Row, print_stages};
use variant::LoneVariant;

#[derive(clap::Args)]
pub struct Reproduce {
    /// The stages to reproduce, or single variants as STAGE.VARIANT [default: all]
    #[arg(value_name = "STAGE")]
    stages: Vec<String>,
    /// Rerun the stages even if they are up to date
    #[arg(long)]
    force: bool,
    /// Record the numbers as the snapshots
    #[arg(long)]
    accept: bool,
    /// Search the bandwidths again, whatever the snapshots pin
    #[arg(long)]
    retune: bool,
}

/// A chosen stage that has current results, and how they stand to its snapshot.
struct Reviewed<'a> {
    name: &'a str,
    record: &'a Record,
    standing: Standing,
    /// How it stood before `--accept` wrote a new snapshot.
    replaced: Option<Standing>,
}

/// What the user has named: stages by position, and single variants of other stages.
struct Named<'a> {
    stages: Vec<usize>,
    variants: Vec<(usize, Job<'a>)>,
}

impl Reproduce {
    pub fn run(self, study: &Study) -> Result<Exit> {
        let Named { stages: chosen, variants } = self.named(study)?;
        let _lock = Lock::to_write(&study.cache())?;
        remove_leftovers(study);
        let cache = Cache::open(study)?;
        let request = Request { force: self.force, retune: self.retune };
        let needed: Vec<_> =
            variants.iter().flat_map(|(_, job)| job.needs(&study.config)).collect();
        let ended = refresh(request, study, &cache, &chosen, &needed)?;
        let mut errors = Vec::new();
        let run = |&variant| {
            let lone = LoneVariant::run(variant, request, (study, &cache), &ended);
            lone.map_err(|error| errors.push(error)).ok()
        };
        let lone: Vec<_> = variants.iter().filter_map(run).collect();
        let ended = with_the_others(ended, &cache)?;

        let mut reviews: Vec<Option<Reviewed>> = ended.iter().map(|_| None).collect();
        for &index in &chosen {
            let review =
                ended[index].state.current().map(|record| self.review(study, index, record));
            reviews[index] =
                review.and_then(|review| review.map_err(|error| errors.push(error)).ok());
        }
        let reviewed = || reviews.iter().flatten();
        let rows = chosen
            .iter()
            .map(|&at| Row::of_stage(&study.config.stages[at].name, &ended[at], &reviews[at]));
        print_stages(
            study,
            rows.chain(lone.iter().map(|variant| Row::of_variant(study, variant))).collect(),
        );
        let standings = reviewed().map(|review| (review.name, &review.standing));
        let mut exit = report_standings(
            standings.chain(lone.iter().map(|own| (own.name.as_str(), &own.standing))),
        );
        let changed = reviews.iter().enumerate().filter_map(|(index, review)| {
            let Reviewed { standing, replaced, .. } = review.as_ref()?;
            match replaced.as_ref().unwrap_or(standing) {
                Standing::Changed(changes) if !changes.is_empty() => Some((index, changes)),
                _ => None,
            }
        });
        let remarks = blame::remarks(study, &cache, &changed.collect());
        if !remarks.is_empty() {
            say!("\n{}", remarks.join("\n"));
        }
        if self.accept && self.stages.is_empty() {
            remove_orphans(
                study,
                &cache,
                &Store(&study.snapshots).orphans(study.config.stage_names()),
            )?;
        }
        report_orphans(study);

        let mode = if self.accept { Mode::Rewrite } else { Mode::Check };
        let records: Vec<_> = reviews.iter().map(|review| Some(review.as_ref()?.record)).collect();
        let findings = publish::texts(study, &records, mode)
            .map_err(|error| errors.push(error))
            .unwrap_or_default();
        exit = exit.max(report_texts(&findings, mode));

        let current: Vec<_> = ended.iter().map(|ended| ended.state.current()).collect();
        let claims = claims::check(study, &current);
        let shown =
            claims.iter().filter(|(stage, _)| reviews[*stage].is_some()).map(|(_, row)| row);
        let of_variants: Vec<_> = lone.iter().flat_map(|variant| variant.claims(study)).collect();
        exit = exit.max(report_claims(&shown.chain(&of_variants).collect::<Vec<_>>()));

        let states: Vec<_> = ended.iter().map(|ended| &ended.state).collect();
        let matches = |index: usize| {
            matches!(reviews[index], Some(Reviewed { standing: Standing::Matches, .. }))
        };
        match report::write(study, &cache, &states, matches) {
            Ok(path) => say!("\nThe report is {}", path.display()),
            Err(error) => errors.push(error),
        }
        let differing = reviewed().filter(|review| !matches!(review.standing, Standing::Matches));
        let mut names: Vec<_> = differing.map(|review| review.name).collect();
        if !self.accept && (!names.is_empty() || !findings.outdated.is_empty()) {
            if !findings.outdated.is_empty() || names.len() == reviews.len() {
                names = self
                    .stages
                    .iter()
                    .map(String::as_str)
                    .filter(|name| !name.contains('.'))
                    .collect();
            }
            say!(
                "If the new numbers are right, record them with `{}`",
                study.command("accept", names)
            );
        }
        Ok(exit.max(report_errors(
            ended.iter().filter_map(|ended| ended.error.as_ref()).chain(&errors),
        )))
    }

    fn named<'a>(&self, study: &'a Study) -> Result<Named<'a>> {
        if self.stages.is_empty() {
            return Ok(Named { stages: study.choose(&[])?, variants: Vec::new() });
        }
        let mut jobs = BTreeMap::new();
        for name in &self.stages {
            let (index, job) = Job::named(&study.config, name)?;
            ensure!(
                job.fold.is_none(),
                "a fold has no numbers of its own; `{}` runs it",
                study.command("run", [name.as_str()])
            );
            ensure!(
                job.is_stage() || !self.accept,
                "a snapshot holds a whole stage, so one variant cannot be accepted; run `{}`",
                study.command("reproduce --accept", [job.stage.name.as_str()])
            );
            jobs.insert((index, name), job);
        }
        let stages: Vec<_> =
            jobs.iter().filter(|(_, job)| job.is_stage()).map(|(key, _)| key.0).collect();
        let variants = jobs.into_iter().map(|((index, _), job)| (index, job));
        Ok(Named {
            variants: variants.filter(|(index, _)| !stages.contains(index)).collect(),
            stages,
        })
    }

    fn review<'a>(
        &self,
        study: &'a Study,
        index: usize,
        record: &'a Record,
    ) -> Result<Reviewed<'a>> {
        let (store, name) = (Store(&study.snapshots), study.config.stages[index].name.as_str());
        let snapshot = record.snapshot();
        if self.accept {
            let replaced = store.accept(name, &snapshot)?;
            return Ok(Reviewed { name, record, standing: Standing::Matches, replaced });
        }
        let standing = store.compare(name, &snapshot);
        match standing {
            Standing::Changed(_) | Standing::Missing => store.propose(name, &snapshot)?,
            Standing::Matches | Standing::Unreadable(_) => store.withdraw(name)?,
        }
        Ok(Reviewed { name, record, standing, replaced: None })
    }
}

/// Adds the state of each stage that was not refreshed.
fn with_the_others(ended: Vec<Option<Refreshed>>, cache: &Cache) -> Result<Vec<Refreshed>> {
    if ended.iter().all(Option::is_some) {
        return Ok(ended.into_iter().flatten().collect());
    }
    let untouched = |state| Refreshed { state, ran: false, error: None };
    let all = ended.into_iter().zip(cache.states()?);
    Ok(all.map(|(ended, state)| ended.unwrap_or_else(|| untouched(state))).collect())
}

/// Removes the pending files that a killed run left.
fn remove_leftovers(study: &Study) {
    let fits = study.config.stages.iter().flat_map(|stage| {
        let variants = stage.variants.iter().filter_map(|variant| variant.name.as_deref());
        variants
            .map(Some)
            .chain([None])
            .map(|variant| study.out.join(fit_folder(&stage.name, variant)))
    });
    let jobs = study.config.stage_names().map(|stage| study.cache().join(folder_of_jobs(stage)));
    fits.chain(jobs)
        .chain([study.out.clone(), study.cache(), study.snapshots.clone()])
        .for_each(|folder| atomic::remove_leftovers(&folder));
}

fn report_claims(rows: &[&ClaimRow]) -> Exit {
    let failing = rows.iter().filter(|row| row.verdict == Verdict::Fails).count();
    if !rows.is_empty() {
        say!("\n{}", claims::tables(rows, Style::Terminal));
    }
    if failing > 0 {
        say!("\n{failing} of {} failed", counted(rows.len(), "claim"));
    }
    Exit::differs_if(failing > 0)
}
