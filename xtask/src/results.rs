//! What a run of a stage leaves for the commands that come after it.

use std::collections::BTreeMap;

use ridgebook_experiments::folds::FoldOutcome;
use ridgebook_experiments::numbers::{NumberPath, Numbers, Value};
use ridgebook_experiments::outcome::Headline;
use ridgebook_experiments::settings::Selection;
use serde::{Deserialize, Serialize};

use crate::snapshot::Pins;
use crate::storage::{Digest, digest};

const VARIANTS: &str = "variants";
pub const SHOWN_VARIANTS: usize = 64;
pub const SHOWN_STAGES: usize = 64;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Results {
    pub numbers: Numbers,
    /// One for each variant.
    pub fits: Vec<FitSummary>,
    /// Sentences on how the variants compare.
    pub notes: Vec<String>,
    /// The hash of each input of a command.
    pub inputs: BTreeMap<String, Digest>,
    /// The tuned bandwidths at which it ran, in its folds too.
    #[serde(with = "as_json")]
    pub pins: Pins,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct FitSummary {
    pub variant: Option<String>,
    pub headlines: Vec<Headline>,
    pub notes: Vec<String>,
    pub approximate: bool,
    #[serde(with = "as_json")]
    pub selection: Option<Selection>,
    #[serde(with = "as_json")]
    pub fold_selections: Vec<Option<Selection>>,
    /// A hash of all that other stages take from it.
    pub fingerprint: Digest,
    /// What was read, as lines of text.
    pub read: String,
    pub rows: RowDigests,
}

/// What the fits of one fold leave, or those of several folds in their order.
#[derive(Default, Serialize, Deserialize)]
pub struct FoldResults {
    pub outcomes: Vec<FoldOutcome>,
    #[serde(with = "as_json")]
    pub selections: Vec<Option<Selection>>,
    /// The hashes of the held-out rows.
    pub rows: Vec<Digest>,
    #[serde(with = "as_json")]
    pub pins: Pins,
}

/// Short hashes of the rows as loaded, the same however the file was saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RowDigests {
    pub train: Digest,
    pub test: Option<Digest>,
}

impl RowDigests {
    /// The hashes of several data sets, with spaces between them.
    pub fn of_all<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut rows: Vec<_> = all.into_iter().map(|rows| (&rows.train, &rows.test)).collect();
        rows.dedup();
        let train: Vec<_> = rows.iter().map(|(train, _)| train.as_str()).collect();
        let test: Vec<_> = rows.iter().filter_map(|(_, test)| test.as_deref()).collect();
        Self { train: train.join(" "), test: (!test.is_empty()).then(|| test.join(" ")) }
    }
}

impl FromIterator<Self> for FoldResults {
    fn from_iter<I: IntoIterator<Item = Self>>(folds: I) -> Self {
        folds.into_iter().fold(Self::default(), |mut all, fold| {
            all.outcomes.extend(fold.outcomes);
            all.selections.extend(fold.selections);
            all.rows.extend(fold.rows);
            all.pins.extend(fold.pins);
            all
        })
    }
}

impl AsRef<Pins> for FoldResults {
    fn as_ref(&self) -> &Pins {
        &self.pins
    }
}

impl AsRef<Pins> for Results {
    fn as_ref(&self) -> &Pins {
        &self.pins
    }
}

impl Results {
    pub fn of_one(fit: FitSummary, numbers: Numbers, pins: Pins) -> Self {
        Self { numbers, fits: vec![fit], pins, ..Self::default() }
    }

    /// The results of a stage's variants, each under its name.
    pub fn of_variants(variants: impl Iterator<Item = Self>) -> Self {
        let (mut all, mut named) = (Self::default(), Numbers::default());
        for Self { numbers, fits, pins, .. } in variants {
            named.0.push((fits[0].variant.clone().unwrap_or_default(), Value::Record(numbers)));
            all.fits.extend(fits);
            all.pins.extend(pins);
        }
        all.numbers.0.push((VARIANTS.to_owned(), Value::Record(named)));
        all
    }

    /// What a stage that builds on this one takes over, on all rows or in the fold at a position.
    pub fn selection(&self, fold: Option<usize>) -> Option<&Selection> {
        let fit = self.fits.first()?;
        fold.map_or(Some(&fit.selection), |at| fit.fold_selections.get(at))?.as_ref()
    }

    /// Whether there are too many variants to show each one.
    pub fn has_many_variants(&self) -> bool {
        self.fits.len() > SHOWN_VARIANTS
    }

    /// A hash of all that other stages take from this one.
    pub fn fingerprint(&self) -> Digest {
        digest(self.fits.iter().map(|fit| fit.fingerprint.as_str()).collect::<String>().as_bytes())
    }

    /// Where the headline numbers stand in [`Self::numbers`].
    pub fn headline_paths(&self) -> Vec<NumberPath> {
        let paths = self.fits.iter().flat_map(|fit| {
            let variant = NumberPath::of(fit.variant.iter().flat_map(|name| [VARIANTS, name]));
            fit.headlines.iter().map(move |headline| variant.join(&headline.path))
        });
        paths.collect()
    }
}

/// Whether some stages have too many fits between them to show each one.
pub fn is_large<'a>(stages: impl Iterator<Item = &'a Results>) -> bool {
    stages.map(|results| results.fits.len()).sum::<usize>() > 2 * SHOWN_VARIANTS
}

/// `stage`, or `stage.variant`: how commands and reports call one fit.
pub fn fit_name(stage: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| stage.to_owned(), |variant| format!("{stage}.{variant}"))
}

/// Stores a field as JSON within postcard, which cannot read the untagged enum of bandwidths.
pub mod as_json {
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}
