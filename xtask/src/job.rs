//! The units of work. Each has a name and a record in the cache, and can run in a process of its own.

use std::fmt;

use ridgebook_data::Fold;

use crate::config::{StageConfig, Variant};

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
        f.write_str(&crate::results::fit_name(&self.stage.name, self.variant_name()))?;
        self.fold.map_or(Ok(()), |fold| write!(f, "@{}.{}", fold.repeat + 1, fold.index + 1))
    }
}
