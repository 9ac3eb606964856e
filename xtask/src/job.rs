//! The units of work. Each has a name and a record in the cache, and can run in a process of its own.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, bail};
use ridgebook_data::Fold;

use crate::config::{Config, StageConfig, Variant};
use crate::names;
use crate::results::fit_name;

/// A stage, one of its variants, or one fold of either. It is named like `STAGE.VARIANT@1.3`, for
/// the third fold of the first repeat.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub stage: &'a StageConfig,
    /// Absent for a stage that only puts the results of other jobs together.
    pub variant: Option<&'a Variant>,
    pub fold: Option<Fold>,
}

impl<'a> Job<'a> {
    pub fn of_stage(stage: &'a StageConfig) -> Self {
        let variant = stage.variants.first().filter(|variant| variant.name.is_none());
        Self { stage, variant, fold: None }
    }

    /// It is the stage's own job if the stage has no other variant.
    pub fn of_variant(stage: &'a StageConfig, variant: &'a Variant) -> Self {
        Self { stage, variant: Some(variant), fold: None }
    }

    /// The job that a user has named, after the position of its stage. Its fold may not exist.
    pub fn named(config: &'a Config, name: &str) -> Result<(usize, Self)> {
        let (fit, fold) =
            name.split_once('@').map_or((name, None), |(fit, fold)| (fit, Some(fold)));
        let index = config.stage_named(fit.split('.').next().unwrap_or(fit))?;
        let stage = &config.stages[index];
        let variants = stage.variants.iter().map(|variant| Self::of_variant(stage, variant));
        let whole = fold.is_none().then(|| Self::of_stage(stage));
        let known: Vec<_> = variants.chain(whole).map(|job| (job.to_string(), job)).collect();
        let Some(&(_, job)) = known.iter().find(|(own, _)| own == fit) else {
            bail!(
                "there is no job `{name}`; {}",
                names::suggest(fit, known.iter().map(|(own, _)| own.as_str()))
            );
        };
        let read = |fold: &str| {
            let (repeat, index) = fold.split_once('.')?;
            let from_zero = |text: &str| text.parse::<usize>().ok()?.checked_sub(1);
            Some(Fold { repeat: from_zero(repeat)?, index: from_zero(index)? })
        };
        let advice = || {
            format!(
                "there is no job `{name}`; name a fold as in `{fit}@1.3`, the third of the first repeat"
            )
        };
        Ok((
            index,
            Self { fold: fold.map(|fold| read(fold).with_context(advice)).transpose()?, ..job },
        ))
    }

    /// The positions of the stages that write the files that it reads.
    pub fn makers<'c>(self, config: &'c Config) -> &'c BTreeSet<usize>
    where
        'a: 'c,
    {
        let own = self.variant.filter(|_| !self.is_stage());
        own.map_or(&self.stage.makers, |variant| &config.datasets[&variant.dataset].makers)
    }

    /// The positions of the stages whose results or files it takes.
    pub fn needs(self, config: &Config) -> BTreeSet<usize> {
        self.stage.sources().chain(self.makers(config).iter().copied()).collect()
    }

    pub fn in_fold(self, fold: Fold) -> Self {
        Self { fold: Some(fold), ..self }
    }

    pub fn variant_name(self) -> Option<&'a str> {
        self.variant?.name.as_deref()
    }

    pub fn is_stage(self) -> bool {
        self.variant_name().is_none() && self.fold.is_none()
    }

    /// The start of the names of its files in the cache.
    pub fn stem(self) -> String {
        match self.is_stage() {
            true => self.to_string(),
            false => format!("{}/{self}", folder_of_jobs(&self.stage.name)),
        }
    }
}

/// The folder in the cache for a stage's variants and folds.
pub fn folder_of_jobs(stage: &str) -> String {
    format!("{stage}.jobs")
}

impl fmt::Display for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fit_name(&self.stage.name, self.variant_name()))?;
        self.fold.map_or(Ok(()), |fold| write!(f, "@{}.{}", fold.repeat + 1, fold.index + 1))
    }
}
