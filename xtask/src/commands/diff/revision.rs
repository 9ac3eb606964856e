//! A study's snapshots at a git revision, wherever its folder then was.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use anyhow::{Context, Result, ensure};

use super::Side;
use crate::git::Repository;
use crate::snapshot::Store;
use crate::storage::atomic::folder_of;
use crate::study::Study;

/// One folder's snapshots: the id of each stage's file in git.
type Blobs<'a> = BTreeMap<&'a str, &'a str>;

/// The snapshots, and their folder at the revision if it has moved since.
pub fn snapshots_at(revision: &str, study: &Study) -> Result<(Side, Option<String>)> {
    let missing = || format!("could not find the git revision `{revision}`");
    let git = Repository::around(folder_of(&study.config_path)).with_context(missing)?;
    let tree = format!("{revision}^{{tree}}");
    let tree =
        git.text(["rev-parse", "--verify", "--end-of-options", &tree]).with_context(missing)?;
    let listing = git.text(["ls-tree", "-r", "-z", tree.trim()])?;
    let mut folders = BTreeMap::<_, Blobs>::new();
    for (folder, stage, id) in listing.split('\0').filter_map(snapshot_in) {
        folders.entry(folder).or_default().insert(stage, id);
    }
    let here = git.name_of(&study.snapshots)?;
    let moved_from = if folders.contains_key(&*here) {
        None
    } else {
        former_folder(&git, study, &here, &folders)?
    };

    // insta reads snapshots only from files.
    let scratch = tempfile::tempdir().context("could not make a temporary folder")?;
    let (store, mut snapshots) = (Store(scratch.path()), Side::new());
    for (&stage, id) in folders.get(moved_from.unwrap_or(&here)).into_iter().flatten() {
        fs::write(store.path(stage), git.text(["cat-file", "blob", id])?)?;
        snapshots.extend(store.read(stage).map(|snapshot| (stage.to_owned(), snapshot)));
    }
    Ok((snapshots, moved_from.map(str::to_owned)))
}

/// The folder, the stage and the id in a line of `git ls-tree`, if the line is a snapshot's.
fn snapshot_in(line: &str) -> Option<(&str, &str, &str)> {
    let (object, path) = line.split_once('\t')?;
    let (folder, file) = path.rsplit_once('/')?;
    Some((folder, Store::stage_of(file)?, object.split_once(" blob ")?.1))
}

/// Of the folders whose snapshots are gone from the working tree, the one most like the study's.
///
/// git's own detection of renames misses a move that is not staged, and one where most numbers
/// changed too.
fn former_folder<'a>(
    git: &Repository,
    study: &Study,
    here: &str,
    folders: &BTreeMap<&'a str, Blobs>,
) -> Result<Option<&'a str>> {
    let mut candidates = Vec::new();
    for (&folder, blobs) in folders {
        if blobs.keys().any(|stage| Store(&git.root.join(folder)).path(stage).exists()) {
            continue;
        }
        let mut same_lines = 0;
        for (stage, id) in blobs {
            let Ok(now) = fs::read_to_string(Store(&study.snapshots).path(stage)) else { continue };
            let now: HashSet<_> = now.lines().collect();
            let then = git.text(["cat-file", "blob", id])?;
            same_lines += then.lines().filter(|line| now.contains(line)).count();
        }
        let same_ending = folder.rsplit('/').zip(here.rsplit('/')).take_while(|(a, b)| a == b);
        candidates.extend((same_lines > 0).then(|| ((same_lines, same_ending.count()), folder)));
    }
    candidates.sort_unstable();
    if let [.., (likeness, other), (best, folder)] = candidates[..] {
        ensure!(
            likeness < best || folders[other] == folders[folder],
            "{here} may have moved from {folder} or from {other}; compare with a revision after the move"
        );
    }
    Ok(candidates.pop().map(|(_, folder)| folder))
}
