//! `[datasets.NAME]`.

use std::collections::BTreeSet;

use anyhow::anyhow;
use ridgebook_data::{DatasetSpec, TestSet};
use toml::de::DeTable;

use super::Settings;
use super::entry::{Entry, Fields, entries};
use super::keys::{Read, Section};
use super::source::{Place, Problems};

/// The share of a series that is forecast for its scores, unless a key says which rows test.
const LATEST_SHARE: f64 = 0.2;

#[derive(Debug, Clone)]
pub struct DatasetConfig {
    pub spec: DatasetSpec,
    pub settings: Settings,
    pub place: Place,
    /// The positions of the stages that write its files.
    pub makers: BTreeSet<usize>,
}

impl DatasetConfig {
    /// The name that stands for all columns in the tables of `na` and `keep`.
    pub const EVERY_COLUMN: &str = "*";

    pub(super) fn read(table: &Entry, problems: &mut Problems) -> Option<Self> {
        let fields = table.fields(&Section::Dataset.names(), problems)?;
        problems.keep(fields.require("path", "the data file, such as `path = \"data.csv\"`"));
        problems.keep(fields.require("target", "the column to predict, such as `target = \"y\"`"));
        fields.at_most_one(&["test", "test_fraction", "test_last", "split", "cv"], problems);
        fields.at_most_one(&["features", "ignore"], problems);
        if fields.place.has("time") && fields.place.has("test_fraction") {
            problems.add(
                fields.place.of("test_fraction"),
                "a random split would predict a series from its own future; write `test_last` or `cv`",
            );
        }
        let (spec, settings) = apply(&fields, problems);
        Some(Self { spec, settings, place: fields.place, makers: BTreeSet::new() })
    }

    /// What the keys of a data set, written as lines of the config, ask for.
    pub fn spec_of(lines: &str) -> anyhow::Result<DatasetSpec> {
        let (table, mut problems) = (DeTable::parse(lines)?, Problems::default());
        let known = Section::Dataset.names();
        let fields = Fields::new(entries(table.get_ref()), &table.span(), &known, &mut problems);
        let (spec, _) = apply(&fields, &mut problems);
        problems.0.pop().map_or(Ok(spec), |problem| Err(anyhow!(problem.message)))
    }

    /// Whether both draw their held-out rows at random, in one way from one file.
    pub(super) fn splits_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.spec, &other.spec);
        matches!(a.test, TestSet::Fraction(_) | TestSet::Folds { .. })
            && !(a.is_series() || b.is_series())
            && (&a.path, &a.read.sheet, &a.targets, &a.test)
                == (&b.path, &b.read.sheet, &b.targets, &b.test)
    }

    /// The files that are read, as the config names them, each with its key.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &std::path::Path)> {
        let test = match &self.spec.test {
            TestSet::File(path) => Some(("test", path.as_path())),
            _ => None,
        };
        [("path", self.spec.path.as_path())].into_iter().chain(test)
    }
}

/// What the keys ask for, and those of them that differ from the defaults.
fn apply(fields: &Fields, problems: &mut Problems) -> (DatasetSpec, Settings) {
    let (mut spec, mut settings) = (DatasetSpec::new("", Vec::<String>::new()), Settings::new());
    for (key, entry) in Section::Dataset.written(fields) {
        let Read::Dataset(set) = key.read else { continue };
        let before = spec.clone();
        problems.keep(set(&mut spec, entry));
        if spec != before {
            settings.insert(entry.key.to_owned(), entry.canonical());
        }
    }
    if spec.time.is_some() && spec.test == TestSet::None {
        spec.test = TestSet::Last(LATEST_SHARE);
    }
    (spec, settings)
}
