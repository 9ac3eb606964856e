//! `[stages.NAME]`.

use std::collections::BTreeMap;

use ridgebook_data::TestSet;
use ridgebook_experiments::settings::{Select, Stage};
use ridgebook_experiments::stages::Kind;

use super::edit::Edit;
use super::entry::{Checked, Entry, Fields};
use super::keys::{Key, Read, Section};
use super::source::{Place, Problems};
use super::variants::{self, Variant};
use super::{DatasetConfig, Settings};

#[derive(Debug, Clone)]
pub struct StageConfig {
    pub name: String,
    pub kind: Kind,
    /// The position of the stage that `model` names.
    pub parent: Option<usize>,
    /// One, unless `kernel` or `dataset` is a list.
    pub variants: Vec<Variant>,
    /// All that bears on the results: this stage's, its ancestors', its data's and the study's.
    pub settings: Settings,
    pub place: Place,
    edits: Vec<Edit>,
}

impl StageConfig {
    /// `base` with the keys that this stage writes.
    pub fn over(&self, mut base: Stage, variant: &Variant) -> Stage {
        // Naming the inherited kernel again keeps its offset and degree.
        base.kernel =
            variant.kernel.filter(|new| new.name() != base.kernel.name()).unwrap_or(base.kernel);
        self.edits.iter().for_each(|edit| edit.apply(&mut base));
        base
    }
}

/// Reads stages, each after the one that it builds on.
pub(super) struct Reader<'a> {
    pub tables: &'a [Entry<'a>],
    pub datasets: &'a BTreeMap<String, DatasetConfig>,
    /// The top-level settings.
    pub shared: &'a Settings,
}

/// A stage as far as its config tells: it lacks the values that its ancestors will select.
struct PartialStage {
    config: StageConfig,
    stage: Stage,
    /// Its own settings and its ancestors', each as `STAGE.KEY`, for the stages that build on it.
    lineage_settings: Settings,
}

impl<'a> Reader<'a> {
    pub fn read(&self, problems: &mut Problems) -> Vec<StageConfig> {
        let fields: Vec<_> = self
            .tables
            .iter()
            .map(|table| table.fields(&Section::Stage.names(), problems))
            .collect();
        let mut parent_of = |fields: &Option<Fields>| {
            problems.keep(self.stage_named(fields.as_ref()?.get("model")?))
        };
        let parents: Vec<_> = fields.iter().map(&mut parent_of).collect();
        let depth =
            |index| super::lineage(index, |index| parents[index]).take(parents.len() + 1).count();
        let mut order: Vec<_> = (0..fields.len()).map(|index| (depth(index), index)).collect();
        order.sort_unstable();

        let mut partials: Vec<Option<PartialStage>> = fields.iter().map(|_| None).collect();
        for (depth, index) in order {
            let Some(fields) = &fields[index] else { continue };
            if depth > parents.len() {
                problems.add(
                    fields.place.of("model"),
                    "`model` leads in a circle; give one stage a `dataset`",
                );
            }
            let parent = parents[index].and_then(|at| Some((at, partials[at].as_ref()?)));
            partials[index] = self.partial(self.tables[index].key, fields, parent, problems);
        }
        partials.into_iter().flatten().map(|partial| partial.config).collect()
    }

    fn stage_named(&self, entry: &Entry) -> Checked<usize> {
        let name = entry.text()?;
        let names = || self.tables.iter().map(|table| table.key);
        names().position(|other| other == name).ok_or_else(|| entry.unknown(name, names()))
    }

    fn partial(
        &self,
        name: &str,
        fields: &Fields,
        parent: Option<(usize, &PartialStage)>,
        problems: &mut Problems,
    ) -> Option<PartialStage> {
        let kinds = Kind::ALL.map(|kind| (kind.name(), kind));
        let kind = fields.require("kind", "what the stage does, such as `kind = \"sweep\"`");
        let kind = problems.keep(kind.and_then(|entry| entry.choice(&kinds)));
        let variants = variants::read(
            fields,
            parent.map(|(_, parent)| &parent.config),
            self.datasets,
            problems,
        );
        let written = written(fields, kind, problems);
        let (kind, variants) = (kind?, variants?);
        if kind == Kind::Fit && parent.is_some() {
            let problem =
                "a `fit` learns its own model, and builds on no other; use `dataset` here";
            problems.add(fields.place.of("model"), problem);
        }

        let base = parent.map_or(Stage::new(kind), |(_, parent)| parent.stage.clone());
        let mut config = StageConfig {
            name: name.to_owned(),
            kind,
            parent: parent.map(|(index, _)| index),
            variants,
            settings: self.shared.clone(),
            place: fields.place.clone(),
            edits: written.iter().map(|written| written.edit.clone()).collect(),
        };
        let stages: Vec<_> =
            config.variants.iter().map(|variant| config.over(base.clone(), variant)).collect();
        // After a fault in `kernel` or `select`, the keys that depend on it would wrongly be
        // reported as having no effect.
        if problems
            .0
            .iter()
            .all(|problem| !fields.entries.iter().any(|entry| entry.at == problem.at))
        {
            self.check_effects(&config, &stages, &written, problems);
        }

        let mut own = Settings::new();
        for entry in &fields.entries {
            let is_default = match written.iter().find(|written| written.key.name == entry.key) {
                Some(written) => written.is_default_for(kind),
                None => entry.key == "kernel" && entry.value.as_str() == Some(base.kernel.name()),
            };
            if parent.is_some() || !is_default {
                own.insert(entry.key.to_owned(), entry.canonical());
            }
        }
        let mut lineage_settings =
            parent.map(|(_, parent)| parent.lineage_settings.clone()).unwrap_or_default();
        config.settings.extend(lineage_settings.clone().into_iter().chain(own.clone()));
        config.settings.extend(self.data_settings(&config.variants));
        lineage_settings
            .extend(own.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)));
        Some(PartialStage { config, stage: stages.into_iter().next()?, lineage_settings })
    }

    fn check_effects(
        &self,
        config: &StageConfig,
        stages: &[Stage],
        written: &[Written],
        problems: &mut Problems,
    ) {
        for Written { key, entry, .. } in written {
            let idle = stages.iter().filter(|stage| !(key.has_effect)(stage)).count();
            // A key need only suit one of the variants. `gamma` must suit all, or some would be
            // tuned while the others are fixed.
            if idle == stages.len() || (key.name == "gamma" && idle > 0) {
                problems.add(
                    &entry.key_at,
                    format!("`{}` has no effect here; it needs {}", entry.key, key.needs),
                );
            }
            let untested = config
                .variants
                .iter()
                .find(|v| self.datasets[&v.dataset].spec.test == TestSet::None);
            if let Some(Variant { dataset, .. }) = untested
                && key.name == "select"
                && stages[0].select == Select::Test
            {
                problems.0.push(entry.problem(format!(
                    "`select = \"test\"` needs a test set; give [datasets.{dataset}] a `test_fraction`, or remove this line"
                )));
            }
        }
    }

    fn data_settings(&self, variants: &[Variant]) -> Settings {
        let several = variants.iter().any(|variant| variant.dataset != variants[0].dataset);
        let mut settings = Settings::new();
        for Variant { dataset, .. } in variants {
            for (key, value) in &self.datasets[dataset].settings {
                settings.insert(
                    if several { format!("{dataset}.{key}") } else { key.clone() },
                    value.clone(),
                );
            }
        }
        settings
    }
}

/// A setting that a stage's table holds.
struct Written<'a> {
    key: &'static Key,
    entry: &'a Entry<'a>,
    edit: Edit,
}

impl Written<'_> {
    /// Whether it changes nothing in a stage that has a `dataset`.
    fn is_default_for(&self, kind: Kind) -> bool {
        let mut stage = Stage::new(kind);
        self.edit.apply(&mut stage);
        (self.key.has_effect)(&stage) && stage == Stage::new(kind)
    }
}

/// The settings of a stage that can be read and that suit its kind.
fn written<'a>(
    fields: &'a Fields<'a>,
    kind: Option<Kind>,
    problems: &mut Problems,
) -> Vec<Written<'a>> {
    fields.at_most_one(&["sigma", "gamma"], problems);
    fields.at_most_one(&["lambda", "norm_bound"], problems);
    let mut written = Vec::new();
    for (key, entry) in Section::Stage.written(fields) {
        if let Some(kind) = kind.filter(|&kind| !(key.suits)(kind)) {
            let others = Kind::ALL.into_iter().filter(|&kind| (key.suits)(kind)).map(Kind::name);
            let advice = match kind {
                Kind::Fit => "; `fit` learns its own model, so remove this line or change `kind`",
                _ => "",
            };
            let (name, kind, others) =
                (key.name, kind.name(), others.collect::<Vec<_>>().join("`, `"));
            problems.add(
                &entry.key_at,
                format!("`{name}` has no effect in a `{kind}` stage, only in `{others}`{advice}"),
            );
        } else if let Read::Stage(read) = key.read {
            written.extend(problems.keep(read(entry)).map(|edit| Written { key, entry, edit }));
        }
    }
    written
}
