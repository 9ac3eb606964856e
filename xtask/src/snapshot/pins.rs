//! What searches found, kept so that no machine repeats one that would end elsewhere.
//!
//! Keys are stored in snapshots. What goes into one is spelt out here, and must never change.

use std::collections::BTreeMap;

use blake3::Hasher;
use ridgebook_data::{Dataset, Rows};
use ridgebook_experiments::Kernel;
use ridgebook_experiments::settings::{Bandwidths, Pin, Sigma, Stage, Transform};
use ridgebook_experiments::stages::Kind;

use crate::results::RowDigests;
use crate::storage::Digest;

pub(super) const HEX_DIGITS: usize = 12;

/// Each by the key of the search that found it.
pub type Pins = BTreeMap<Digest, Pin>;

/// The key of a stage's search, if it has one.
pub fn pin_key(stage: &Stage, rows: &RowDigests, seed: u64) -> Option<Digest> {
    if stage.kind == Kind::Fit {
        let transform = match stage.transform {
            Transform::Auto => "auto",
            Transform::None => "none",
            Transform::Log => "log",
        };
        // The 1 counts the ways in which a lesson has been read.
        let key = format!("{} fit 1 {transform} {seed}", rows.train);
        return Some(short(Hasher::new().update(key.as_bytes())));
    }
    let search = match stage.sigma {
        Sigma::Shared => "shared",
        Sigma::PerFeature => "per_feature",
        Sigma::Fixed(_) | Sigma::Candidates(_) => return None,
    };
    let kernel = match stage.kernel {
        Kernel::Polynomial { offset, degree } => format!("polynomial {offset} {degree}"),
        other => other.name().to_owned(),
    };
    let Stage { intercept, standardize, .. } = stage;
    let key = format!("{} {search} {kernel} {intercept} {standardize} {seed}", rows.train);
    Some(short(Hasher::new().update(key.as_bytes())))
}

pub(super) fn read(text: &str) -> Option<(Digest, Pin)> {
    let (key, bandwidths) = text.split_once(' ')?;
    let bandwidths = serde_json::from_str(bandwidths).ok()?;
    let valid = match &bandwidths {
        Bandwidths::Shared(sigma) => *sigma > 0.0,
        Bandwidths::ByColumn(sigmas) => sigmas.values().all(|&sigma| sigma > 0.0),
    };
    valid.then(|| (key.to_owned(), Pin::Bandwidths(bandwidths)))
}

pub fn row_digests(data: &Dataset) -> RowDigests {
    let mut columns = Hasher::new();
    for feature in &data.encoder.features {
        columns.update(format!("{} {}\n", feature.columns.len(), feature.name).as_bytes());
    }
    let digest = |rows: &Rows, times: Option<&[f64]>| {
        let mut hasher = columns.clone();
        let bits = |value: &f64| (value + 0.0).to_bits();
        add(&mut hasher, rows.x.iter().map(bits));
        add(&mut hasher, rows.y.iter().map(bits));
        add(&mut hasher, rows.weights.iter().flatten().map(bits));
        add(&mut hasher, rows.groups.iter().flatten().map(|&group| group as u64));
        if let Some(times) = times {
            add(&mut hasher, times.iter().map(bits));
        }
        short(&hasher)
    };
    RowDigests {
        train: digest(&data.train, data.times.as_deref()),
        test: data.test.as_ref().map(|test| digest(test, None)),
    }
}

/// Hashes words in blocks that suit vector instructions, then their number.
fn add(hasher: &mut Hasher, words: impl Iterator<Item = u64>) {
    const BLOCK: usize = 1 << 16;
    let (mut block, mut count) = (Vec::with_capacity(BLOCK), 0u64);
    words.for_each(|word| {
        block.extend_from_slice(&word.to_le_bytes());
        count += 1;
        if block.len() == BLOCK {
            hasher.update(&block);
            block.clear();
        }
    });
    hasher.update(&block).update(&count.to_le_bytes());
}

fn short(hasher: &Hasher) -> Digest {
    hasher.finalize().to_hex()[..HEX_DIGITS].to_owned()
}
