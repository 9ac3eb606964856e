//! What a run of a stage leaves for the commands that come after it.

use ridgebook_experiments::numbers::{NumberPath, Numbers, Value};
use ridgebook_experiments::outcome::Headline;
use ridgebook_experiments::settings::Selection;
use serde::{Deserialize, Serialize};

use crate::snapshot::Pins;
use crate::storage::Digest;

const VARIANTS: &str = "variants";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    pub numbers: Numbers,
    /// One for each variant.
    pub fits: Vec<FitSummary>,
    /// The tuned bandwidths at which it ran.
    #[serde(with = "as_json")]
    pub pins: Pins,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FitSummary {
    pub variant: Option<String>,
    pub headlines: Vec<Headline>,
    pub notes: Vec<String>,
    pub approximate: bool,
    #[serde(with = "as_json")]
    pub selection: Option<Selection>,
    /// What was read, as lines of text.
    pub read: String,
    pub rows: RowDigests,
}

/// Short hashes of the rows as loaded, the same however the file was saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RowDigests {
    pub train: Digest,
    pub test: Option<Digest>,
}

impl Results {
    pub fn new(fits: Vec<(FitSummary, Numbers)>, pins: Pins) -> Self {
        let (mut numbers, mut variants) = (Numbers::default(), Numbers::default());
        let mut kept = Vec::new();
        for (fit, own) in fits {
            match &fit.variant {
                Some(name) => variants.0.push((name.clone(), Value::Record(own))),
                None => numbers = own,
            }
            kept.push(fit);
        }
        if !variants.0.is_empty() {
            numbers.0.push((VARIANTS.to_owned(), Value::Record(variants)));
        }
        Self { numbers, fits: kept, pins }
    }

    /// What a stage that builds on this one takes over.
    pub fn selection(&self) -> Option<&Selection> {
        self.fits.first()?.selection.as_ref()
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
