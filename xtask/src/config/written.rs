//! The keys in a stage's table that edit its settings.

use ridgebook_experiments::settings::Stage;
use ridgebook_experiments::stages::Kind;

use super::Task;
use super::edit::Edit;
use super::entry::{Entry, Fields};
use super::keys::{Key, Read, Section};
use super::source::Problems;

/// A setting that a stage's table holds.
pub struct Written<'a> {
    pub key: &'static Key,
    pub entry: &'a Entry<'a>,
    pub edit: Edit,
}

impl Written<'_> {
    /// Whether it changes nothing in a stage that has a `dataset`.
    pub fn is_default_for(&self, kind: Kind) -> bool {
        let mut stage = Stage::new(kind);
        self.edit.apply(&mut stage);
        (self.key.has_effect)(&stage) && stage == Stage::new(kind)
    }
}

/// The settings of a stage that can be read and that suit its kind.
pub fn written<'a>(
    fields: &'a Fields<'a>,
    task: Option<Task>,
    problems: &mut Problems,
) -> Vec<Written<'a>> {
    fields.at_most_one(&["sigma", "gamma"], problems);
    fields.at_most_one(&["lambda", "norm_bound"], problems);
    let mut written = Vec::new();
    for (key, entry) in Section::Stage.written(fields) {
        if let Some(task) = task.filter(|task| !task.takes(key)) {
            let others = Task::all().filter(|task| task.takes(key)).map(Task::name);
            let advice = match task {
                _ if key.name == "memory" => "; the study's own belongs at the top of the file",
                Task::Fit(Kind::Fit) => {
                    "; `fit` learns its own model, so remove this line or change `kind`"
                }
                _ => "",
            };
            let (name, kind, others) =
                (key.name, task.name(), others.collect::<Vec<_>>().join("`, `"));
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
