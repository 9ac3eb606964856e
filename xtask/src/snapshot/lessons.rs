//! What a `fit` learnt, in a file beside its snapshot.
//!
//! The file is named by its contents, and the snapshot holds that name. So a pending snapshot and an
//! accepted one each have their own, and accepting the snapshot alone accepts both.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use ridgebook_core::Lesson;
use ridgebook_experiments::settings::Pin;

use super::Pins;
use crate::storage::sealed::{Format, Unreadable};
use crate::storage::{Digest, atomic, digest, names_in, remove_if_present};

const FORMAT: Format = Format { kind: "pins", version: 1 };
const FOLDER: &str = "pins";
const HEX_DIGITS: usize = 12;

/// The files of one stage, in a folder of snapshots.
#[derive(Clone, Copy)]
pub(super) struct Lessons<'a> {
    pub snapshots: &'a Path,
    pub stage: &'a str,
}

/// The name and the contents of the file for the lessons among `pins`, if there are any.
pub(super) fn file_of(pins: &Pins) -> Option<(Digest, Vec<u8>)> {
    let lessons: BTreeMap<&Digest, &Lesson> =
        pins.iter().filter_map(|(key, pin)| Some((key, pin.lesson()?))).collect();
    let payload = postcard::to_vec(&lessons).ok().filter(|_| !lessons.is_empty())?;
    Some((digest(&payload)[..HEX_DIGITS].to_owned(), FORMAT.seal(payload)))
}

pub(super) fn is_name(text: &str) -> bool {
    text.len() == HEX_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

impl Lessons<'_> {
    fn path(self, name: &str) -> PathBuf {
        self.snapshots.join(FOLDER).join(format!("{}.{name}.bin", self.stage))
    }

    pub fn read(self, name: &str) -> Result<Pins, Unreadable> {
        let damaged = |fault: &str| {
            Unreadable::Damaged(format!("its file {FOLDER}/{}.{name}.bin is {fault}", self.stage))
        };
        let bytes = fs::read(self.path(name)).map_err(|_| damaged("missing"))?;
        let payload = FORMAT.open(&bytes).map_err(|fault| match fault {
            Unreadable::Damaged(_) => damaged("damaged"),
            newer => newer,
        })?;
        let lessons: BTreeMap<Digest, Arc<Lesson>> =
            postcard::from_bytes(payload).map_err(|_| damaged("damaged"))?;
        Ok(lessons.into_iter().map(|(key, lesson)| (key, Pin::Lesson(lesson))).collect())
    }

    pub fn write(self, pins: &Pins) -> Result<()> {
        let is_new = |(name, bytes): &(Digest, Vec<u8>)| {
            fs::read(self.path(name)).ok().as_ref() != Some(bytes)
        };
        match file_of(pins).filter(is_new) {
            Some((name, bytes)) => atomic::write_durably(&self.path(&name), &bytes),
            None => Ok(()),
        }
    }

    /// Removes the stage's files, but for those that `is_needed` by their name.
    pub fn prune(self, is_needed: impl Fn(&str) -> bool) -> Result<()> {
        let files = names_in(&self.snapshots.join(FOLDER));
        let names = files.iter().filter_map(|file| {
            file.strip_prefix(self.stage)?.strip_prefix('.')?.strip_suffix(".bin")
        });
        let mut unneeded = names.filter(|name| is_name(name) && !is_needed(name));
        unneeded.try_for_each(|name| remove_if_present(&self.path(name)))
    }
}
