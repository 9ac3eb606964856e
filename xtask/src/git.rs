//! The git repository that holds a study.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::storage::resolve;

/// These tie git to one repository. A hook inherits them, with paths that hold only where it started.
const LOCATION: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_PREFIX",
];

pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Set where the working tree has no `.git`.
    git_dir: Option<PathBuf>,
}

impl Repository {
    /// The repository around `folder`. Only if there is none does the environment name one.
    pub fn around(folder: &Path) -> Result<Self> {
        let top = ["rev-parse", "--show-toplevel"];
        let mut repository = Self { root: resolve(folder), git_dir: None };
        let root = match (repository.text(top), env::var_os("GIT_DIR")) {
            (Err(_), Some(git_dir)) => {
                repository.git_dir = Some(path::absolute(git_dir)?);
                output(Command::new("git").args(top))?
            }
            (root, _) => root?,
        };
        repository.root = resolve(Path::new(root.trim_end_matches('\n')));
        Ok(repository)
    }

    /// What git prints. Paths start at the root, and are never patterns.
    pub fn text(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let mut git = Command::new("git");
        for variable in LOCATION {
            git.env_remove(variable);
        }
        if let Some(git_dir) = &self.git_dir {
            git.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", &self.root);
        }
        output(git.current_dir(&self.root).arg("--literal-pathspecs").args(arguments))
    }

    /// A path as git spells it.
    pub fn name_of(&self, path: &Path) -> Result<String> {
        let place = resolve(path);
        let outside =
            || format!("{} is outside the repository {}", path.display(), self.root.display());
        let name = place.strip_prefix(&self.root).ok().with_context(outside)?;
        Ok(name.to_string_lossy().replace(path::MAIN_SEPARATOR, "/"))
    }
}

fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("could not run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
