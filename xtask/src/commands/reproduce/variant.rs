//! A variant that is named by itself: it runs, and is held against its part of the stage's snapshot.

use anyhow::Result;
use ridgebook_experiments::Engine;
use ridgebook_render::ClaimRow;

use super::refresh::{Refreshed, Request};
use crate::cache::{Cache, Record};
use crate::job::Job;
use crate::publish::claims;
use crate::results::Results;
use crate::run::{Runner, StageRun};
use crate::snapshot::{Changes, Pins, Snapshot, Standing, Store};
use crate::study::Study;

pub struct LoneVariant {
    pub name: String,
    /// The position of its stage.
    pub stage: usize,
    /// What the names of its numbers start with.
    prefix: String,
    /// As if the stage had no other variant.
    pub record: Record,
    pub ran: bool,
    pub standing: Standing,
}

impl LoneVariant {
    /// `ended` has the stages that it needs.
    pub fn run(
        (index, job): (usize, Job),
        request: Request,
        (study, cache): (&Study, &Cache),
        ended: &[Option<Refreshed>],
    ) -> Result<Self> {
        let (store, runner) =
            (Store(&study.snapshots), Runner::new(study, &[index], Engine::Faer, Some(cache)));
        let upstream = ended
            .iter()
            .enumerate()
            .filter_map(|(at, ended)| Some((at, ended.as_ref()?.state.results())));
        let pins = if request.retune { Pins::new() } else { store.pins(job.stage) };
        let mut run = StageRun::new(&runner, job.stage, upstream, pins);
        let ran = run.part(job, request.flag())?;
        let mut record = run.variant(job)?;
        record.results = Results::of_variants([record.results].into_iter());

        let (stage, prefix) =
            (&job.stage.name, format!("variants.{}.", job.variant_name().unwrap_or_default()));
        let new = Snapshot::new(&record.results, &job.stage.settings);
        let standing =
            match store.read(stage).map(|old| old.map(|old| old.of_variant(&prefix, &new))) {
                Some(Ok(old)) if !old.listing.entries().is_empty() => {
                    Standing::of(Changes::between(&old, &new))
                }
                Some(Err(fault)) => Standing::Unreadable(store.explain(stage, &fault)),
                _ => Standing::Missing,
            };
        Ok(Self { name: job.to_string(), stage: index, prefix, record, ran, standing })
    }

    /// The claims about its numbers.
    pub fn claims(&self, study: &Study) -> Vec<ClaimRow> {
        let mut records = vec![None; study.config.stages.len()];
        records[self.stage] = Some(&self.record);
        let rows = claims::check(study, &records).into_iter().zip(&study.config.claims);
        let own = rows
            .filter(|(_, claim)| claim.stage == self.stage && claim.name.starts_with(&self.prefix));
        own.map(|((_, row), _)| row).collect()
    }
}
