//! Writing files so that a kill, a full disk or a second run loses nothing.

pub mod atomic;
pub mod contents;
mod lease;
pub mod lock;
pub mod output_set;
pub mod sealed;

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::{fs, fs::File};

use anyhow::{Context, Result};

/// A hash in hexadecimal.
pub type Digest = String;

pub fn digest(bytes: &[u8]) -> Digest {
    blake3::hash(bytes).to_string()
}

pub fn digest_of_file(path: &Path) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    // A mapped file would count against `memory` whole.
    let mut blocks = BufReader::with_capacity(1 << 20, File::open(path)?);
    while !blocks.fill_buf()?.is_empty() {
        hasher.update(blocks.buffer());
        blocks.consume(blocks.buffer().len());
    }
    Ok(hasher.finalize().to_string())
}

/// Turns the absence of a file into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path)).with_context(|| format!("could not read {}", path.display()))
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path))
        .with_context(|| format!("could not remove {}", path.display()))?;
    Ok(())
}

/// Creates a folder and those above it. A link to nowhere is an error: its disk may be unmounted.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder).map_err(|error| {
        let obstacle = |path: &Path| match fs::read_link(path) {
            Ok(target) if !path.exists() => Some(format!(
                "{} is a link to {}, which does not exist; create that folder, or remove the link",
                path.display(),
                target.display()
            )),
            _ => path
                .is_file()
                .then(|| format!("{} is a file, not a folder; move it", path.display())),
        };
        folder.ancestors().find_map(obstacle).map_or(error, io::Error::other)
    })
}

/// The absolute path that `path` leads to through its links, whether or not its end exists yet.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut place, part| {
        match part {
            Component::ParentDir => _ = place.pop(),
            _ => place.push(part),
        }
        place.canonicalize().ok().filter(|_| place.has_root()).unwrap_or(place)
    })
}

/// The names in a folder, sorted. A folder that cannot be listed has none.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// Whether a name with `/` between its parts stays inside the folder that it is joined to.
pub fn stays_inside(name: &str) -> bool {
    let is_normal = |part| matches!(part, Component::Normal(_));
    !name.is_empty() && Path::new(name).components().all(is_normal)
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
