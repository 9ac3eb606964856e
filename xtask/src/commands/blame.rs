//! Whether a release of the program moved a stage's numbers, as far as the stored facts show.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::cache::Cache;
use crate::config::StageConfig;
use crate::git::Repository;
use crate::snapshot::{Changes, RELEASE, SettingChange, Store};
use crate::storage::atomic::folder_of;
use crate::study::{Study, command};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Release,
    /// Git vouches for the files when the snapshot was committed, not when it was accepted.
    LikelyRelease,
    ReleaseOrEdit,
    /// Nothing that is recorded differs, not even the release.
    Build,
}

/// Sentences about the `changed` stages, given by position. There are none where the user's own
/// change explains the numbers.
pub fn remarks(study: &Study, cache: &Cache, changed: &BTreeMap<usize, &Changes>) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for (&index, changes) in changed {
        if let Some(cause) = cause(study, cache, index, changed) {
            let stages = groups.entry((cause, &changes.old_release)).or_default();
            stages.push(&study.config.stages[index].name);
        }
    }
    let mut remarks: Vec<_> = groups
        .iter()
        .map(|((cause, old), stages)| cause.in_words(&stages.join(", "), old))
        .collect();
    if !remarks.is_empty() {
        let changelog = command("changelog", None);
        remarks.push(format!("`{changelog}` prints the changelog, with the upgrade steps."));
    }
    remarks
}

fn cause(
    study: &Study,
    cache: &Cache,
    index: usize,
    changed: &BTreeMap<usize, &Changes>,
) -> Option<Cause> {
    let (config, changes) = (&study.config, changed[&index]);
    let stage = &config.stages[index];
    if config
        .upstream(stage)
        .iter()
        .chain([&index])
        .any(|at| changed.get(at).is_some_and(|changes| changes.retuned))
    {
        return None;
    }
    // The numbers of a command, and of a comparison with it, move with the user's own program.
    let is_moved_command =
        |at: usize| config.stages[at].command.is_some() && changed.contains_key(&at);
    if stage.sources().chain([index]).any(is_moved_command) {
        return None;
    }
    let same_settings = changes.settings.iter().all(SettingChange::is_of_rows);
    let same_data = changes.is_on_the_same_data();
    if changes.old_release == RELEASE {
        // A stage with a parent also moves when only the parent was accepted with new pins.
        return (same_settings && same_data && stage.sources().next().is_none())
            .then_some(Cause::Build);
    }
    if same_data {
        return same_settings.then_some(Cause::Release);
    }
    match cache.baseline(&stage.name, &changes.old_rows) {
        Some(baseline) if baseline.inputs == cache.inputs(stage) => Some(Cause::Release),
        // This very program gave the snapshot's rows until the inputs changed.
        Some(baseline) if cache.program.digest().is_ok_and(|own| *own == baseline.program) => None,
        None if same_settings && unchanged_in_git(study, stage, changes).unwrap_or(false) => {
            Some(Cause::LikelyRelease)
        }
        _ => Some(Cause::ReleaseOrEdit),
    }
}

/// Whether the config and the stage's data are as in the commit that brought the snapshot's rows.
fn unchanged_in_git(study: &Study, stage: &StageConfig, changes: &Changes) -> Result<bool> {
    let git = Repository::around(folder_of(&study.config_path))?;
    // In a shallow clone, the oldest commit seems to have brought every file.
    if git.text(["rev-parse", "--is-shallow-repository"])?.trim() != "false" {
        return Ok(false);
    }
    let snapshot = git.name_of(&Store(&study.snapshots).path(&stage.name))?;
    let commit = git.text(["rev-list", "-1", "HEAD", "--", &snapshot])?.trim().to_owned();
    let committed = git.text(["cat-file", "blob", &format!("{commit}:{snapshot}")])?;
    let data = study.config.datasets_of(stage).flat_map(|dataset| dataset.files());
    for file in data.map(|(_, path)| study.folder.join(path)).chain([study.config_path.clone()]) {
        let name = git.name_of(&file)?;
        let then = git.text(["rev-parse", "--verify", &format!("{commit}:{name}")])?;
        if git.text(["hash-object", "--", &name])? != then {
            return Ok(false);
        }
    }
    Ok(!commit.is_empty() && changes.old_rows.iter().all(|digest| committed.contains(digest)))
}

impl Cause {
    fn in_words(self, stages: &str, old: &str) -> String {
        let releases = format!("ridgebook went from {old} to {RELEASE}");
        match self {
            Self::Release => format!(
                "The release moved the numbers of {stages}: neither the data nor the config \
                 changed, and {releases}."
            ),
            Self::LikelyRelease => format!(
                "The release is the likely cause for {stages}: git shows no change to the data \
                 or the config since the snapshot was committed, and {releases}."
            ),
            Self::ReleaseOrEdit => format!(
                "The cause for {stages} is not on record: {releases}, and \
                 a release may read or split a file differently. So unless you changed the data \
                 or the config, the release is the cause."
            ),
            Self::Build => format!(
                "The rows, the settings and the release of {stages} are those of the snapshot. \
                 Another build of ridgebook may have written it, or it was edited."
            ),
        }
    }
}
