//! Reading `[stages.NAME]`.

use std::collections::BTreeMap;

use ridgebook_data::TestSet;
use ridgebook_experiments::settings::{Select, Stage};
use ridgebook_experiments::stages::Kind;

use super::compared;
use super::entry::{Checked, Entry, Fields};
use super::keys::Section;
use super::layout::Layout;
use super::source::Problems;
use super::stage_config::{StageConfig, prefixed};
use super::variants::{self, Variant};
use super::written::{Written, written};
use super::{CommandConfig, DatasetConfig, Settings, Task};

/// Reads stages, each after the one that it builds on.
pub(super) struct Reader<'a> {
    pub tables: &'a [Entry<'a>],
    pub datasets: &'a BTreeMap<String, DatasetConfig>,
    /// The top-level settings.
    pub shared: &'a Settings,
    pub layout: &'a Layout,
}

/// A stage as far as its config tells: it lacks the values that its ancestors will select.
struct PartialStage {
    config: StageConfig,
    /// Absent for a comparison or a command.
    stage: Option<Stage>,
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
            let entry = fields.as_ref()?.get("model")?;
            problems.keep(entry.text().and_then(|name| self.stage_named(entry, name)))
        };
        let parents: Vec<_> = fields.iter().map(&mut parent_of).collect();
        let depth =
            |index| super::lineage(index, |index| parents[index]).take(parents.len() + 1).count();
        // Nothing builds on a comparison, so those come last.
        let compares =
            |at: usize| fields[at].as_ref().is_some_and(|fields| fields.place.has("stages"));
        let mut order: Vec<_> = (0..fields.len()).map(|at| (compares(at), depth(at), at)).collect();
        order.sort_unstable();

        let mut partials: Vec<Option<PartialStage>> = fields.iter().map(|_| None).collect();
        for (_, depth, index) in order {
            let Some(fields) = &fields[index] else { continue };
            if depth > parents.len() {
                problems.add(
                    fields.place.of("model"),
                    "`model` leads in a circle; give one stage a `dataset`",
                );
            }
            if parents[index].is_some_and(compares) {
                let problem = "a comparison has no model of its own; name a stage that fits one";
                problems.add(fields.place.of("model"), problem);
            }
            let (name, task) = (self.tables[index].key, problems.keep(task(fields)));
            let written = written(fields, task, problems);
            let parent = parents[index].and_then(|at| Some((at, partials[at].as_ref()?)));
            partials[index] = match task {
                Some(Task::Compare) => self.comparison(name, fields, &partials, problems),
                Some(Task::Command) => self.command(name, fields, problems),
                _ => self.partial(name, fields, (task, written), parent, problems),
            };
        }
        partials.into_iter().flatten().map(|partial| partial.config).collect()
    }

    fn stage_named(&self, entry: &Entry, name: &str) -> Checked<usize> {
        let names = || self.tables.iter().map(|table| table.key);
        names().position(|other| other == name).ok_or_else(|| entry.unknown(name, names()))
    }

    fn comparison(
        &self,
        name: &str,
        fields: &Fields,
        partials: &[Option<PartialStage>],
        problems: &mut Problems,
    ) -> Option<PartialStage> {
        let stage_named = |item: &Entry, name: &str| {
            let index = self.stage_named(&compared::named(item), name)?;
            if self.tables[index].value.get("stages").is_some() {
                return Err(item.problem(format!("`{name}` is a comparison; name stages that fit")));
            }
            Ok(partials[index].as_ref().map(|partial| (index, &partial.config)))
        };
        let compared = problems.keep(compared::read(fields, stage_named))??;
        let mut settings = self.shared.clone();
        settings
            .extend(fields.entries.iter().map(|entry| (entry.key.to_owned(), entry.canonical())));
        for PartialStage { config, .. } in compared.iter().flat_map(|fit| &partials[fit.stage]) {
            let mut own = config.settings.clone();
            own.retain(|key, _| !self.shared.contains_key(key));
            settings.extend(prefixed(&config.name, &own));
        }
        let config = StageConfig {
            compared,
            ..StageConfig::new(name, Task::Compare, &fields.place, settings)
        };
        Some(PartialStage { config, stage: None, lineage_settings: Settings::new() })
    }

    fn command(
        &self,
        name: &str,
        fields: &Fields,
        problems: &mut Problems,
    ) -> Option<PartialStage> {
        let command = CommandConfig::of_fields(fields, self.datasets, self.layout, problems)?;
        let own = fields.entries.iter().filter(|entry| !matches!(entry.key, "threads" | "memory"));
        let mut settings: Settings =
            own.map(|entry| (entry.key.to_owned(), entry.canonical())).collect();
        // The rest of the study bears on it only through the splits.
        for dataset in command.splits.keys() {
            settings.extend(prefixed(dataset, &self.datasets[dataset].settings));
            settings.extend(self.shared.get("seed").map(|seed| ("seed".to_owned(), seed.clone())));
        }
        let config = StageConfig {
            variants: command.predictions.iter().map(|(_, dataset)| Variant::on(dataset)).collect(),
            command: Some(command),
            ..StageConfig::new(name, Task::Command, &fields.place, settings)
        };
        Some(PartialStage { config, stage: None, lineage_settings: Settings::new() })
    }

    fn partial(
        &self,
        name: &str,
        fields: &Fields,
        (task, written): (Option<Task>, Vec<Written>),
        parent: Option<(usize, &PartialStage)>,
        problems: &mut Problems,
    ) -> Option<PartialStage> {
        let parent_config = parent.map(|(_, parent)| &parent.config);
        let variants = variants::read(fields, task, parent_config, self.datasets, problems);
        let (task, variants) = (task?, variants?);
        if task == Task::Fit(Kind::Fit) && parent.is_some() {
            let problem =
                "a `fit` learns its own model, and builds on no other; use `dataset` here";
            problems.add(fields.place.of("model"), problem);
        }

        let base = match (parent, task) {
            (None, Task::Fit(kind)) => Stage::new(kind),
            _ => parent?.1.stage.clone()?,
        };
        let kind = if let Task::Fit(kind) = task { kind } else { base.kind };
        let mut config = StageConfig {
            parent: parent.map(|(index, _)| index),
            variants,
            edits: written.iter().map(|written| written.edit.clone()).collect(),
            ..StageConfig::new(name, task, &fields.place, self.shared.clone())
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

        // On a series, naming the default kernel turns those in time off.
        let is_series =
            config.variants.iter().any(|own| self.datasets[&own.dataset].spec.is_series());
        let mut own = Settings::new();
        for entry in &fields.entries {
            let is_default = match written.iter().find(|written| written.key.name == entry.key) {
                Some(written) => written.is_default_for(kind),
                None => {
                    !is_series
                        && entry.key == "kernel"
                        && entry.value.as_str() == Some(base.kernel.name())
                }
            };
            if parent.is_some() || !is_default {
                own.insert(entry.key.to_owned(), entry.canonical());
            }
        }
        let mut lineage_settings =
            parent.map(|(_, parent)| parent.lineage_settings.clone()).unwrap_or_default();
        config.settings.extend(lineage_settings.clone().into_iter().chain(own.clone()));
        config.own_settings = config.settings.clone();
        config.settings.extend(self.data_settings(&config.variants));
        lineage_settings.extend(prefixed(name, &own));
        Some(PartialStage { config, stage: stages.into_iter().next(), lineage_settings })
    }

    fn check_effects(
        &self,
        config: &StageConfig,
        stages: &[Stage],
        written: &[Written],
        problems: &mut Problems,
    ) {
        let test_set = |variant: &Variant| &self.datasets[&variant.dataset].spec.test;
        if let (Task::LearningCurve, [variant]) = (config.task, &config.variants[..])
            && *test_set(variant) == TestSet::None
        {
            let fix = format!("give [datasets.{}] `cv = {{ folds = 5 }}`", variant.dataset);
            problems.add(
                config.place.of("model"),
                format!("a learning curve needs held-out rows; {fix}"),
            );
        }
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
            let untested = (config.variants.iter())
                .find(|variant| matches!(test_set(variant), TestSet::None | TestSet::Folds { .. }));
            if let Some(Variant { dataset, .. }) = untested
                && key.name == "select"
                && stages[0].select == Select::Test
            {
                problems.0.push(entry.problem(format!(
                    "`select = \"test\"` needs a test set; give [datasets.{dataset}] a `test_fraction` or, for a series, a `test_last`, or remove this line"
                )));
            }
        }
    }

    fn data_settings(&self, variants: &[Variant]) -> Settings {
        let several = variants.iter().any(|variant| variant.dataset != variants[0].dataset);
        let of_data = |Variant { dataset, .. }: &Variant| match &self.datasets[dataset].settings {
            settings if several => prefixed(dataset, settings),
            settings => settings.clone(),
        };
        variants
            .chunk_by(|a, b| a.dataset == b.dataset)
            .flat_map(|same| of_data(&same[0]))
            .collect()
    }
}

fn task(fields: &Fields) -> Checked<Task> {
    let tasks: Vec<_> = Task::all().map(|task| (task.name(), task)).collect();
    fields.require("kind", "what the stage does, such as `kind = \"sweep\"`")?.choice(&tasks)
}
