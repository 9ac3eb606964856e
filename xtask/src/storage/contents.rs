//! A path that may be a file or a whole folder.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Digest, digest_of_file};

/// What other programs leave in a folder when they only read it.
const LITTER: &[&str] = &["__pycache__", ".ipynb_checkpoints", ".git", ".DS_Store"];

/// The file itself, or all those within the folder, in order.
pub fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries
        .filter_entry(|own| own.depth() == 0 || !LITTER.iter().any(|name| own.file_name() == *name))
    {
        let entry = entry?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// The hash of a file, or of the names and contents of a folder's files.
pub fn digest_at(path: &Path) -> io::Result<Digest> {
    if !path.is_dir() {
        return digest_of_file(path);
    }
    let mut hasher = blake3::Hasher::new();
    for file in files_at(path)? {
        for part in file.strip_prefix(path).unwrap_or(&file) {
            hasher.update(part.as_encoded_bytes()).update(b"/");
        }
        hasher.update(digest_of_file(&file)?.as_bytes()).update(b"\0");
    }
    Ok(hasher.finalize().to_string())
}
