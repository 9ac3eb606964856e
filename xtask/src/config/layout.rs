//! Where the paths of a config lead, and where the program's own files stand among them.

use std::path::{self, Component, Path, PathBuf};

use crate::study::{CACHE, folder_name};

/// The file in a `command` stage's folder that takes what the command prints.
pub const COMMAND_LOG: &str = "command.log";
const SPLIT: &str = ".split.csv";

pub(super) struct Layout {
    folder: PathBuf,
    config: PathBuf,
    out: PathBuf,
}

impl Layout {
    pub fn new(config: &Path) -> Self {
        let config = path::absolute(config).unwrap_or_else(|_| config.to_owned());
        Self {
            folder: config.parent().unwrap_or(&config).to_owned(),
            out: folder_name("out", &config).into(),
            config,
        }
    }

    /// One spelling for all those of a path. Links are not followed: an output may be one to its input.
    pub fn place(&self, path: &Path) -> PathBuf {
        self.folder.join(path).components().fold(PathBuf::new(), |mut place, part| {
            match part {
                Component::ParentDir => _ = place.pop(),
                _ => place.push(part),
            }
            place
        })
    }

    /// The place of a name under `out/`.
    pub fn output(&self, name: &str) -> PathBuf {
        self.place(&self.out.join(name))
    }

    pub fn split(&self, dataset: &str) -> PathBuf {
        self.out.join(format!("{dataset}{SPLIT}"))
    }

    /// The data set whose split has this path.
    pub fn split_at(&self, path: &Path) -> Option<String> {
        let name = path.file_name()?.to_str()?.strip_suffix(SPLIT)?;
        (self.place(path) == self.place(&self.split(name))).then(|| name.to_owned())
    }

    /// What is written after every stage has run.
    pub fn summaries(&self) -> [PathBuf; 4] {
        let snapshots = self.place(Path::new(&folder_name("snapshots", &self.config)));
        let [report, macros, table] = crate::publish::report::FILES.map(|name| self.output(name));
        [snapshots, report, macros, table]
    }

    /// The files and folders, outside those of the stages, that no command may write.
    pub fn reserved(&self) -> impl Iterator<Item = PathBuf> {
        [self.place(&self.config), self.output(CACHE)].into_iter().chain(self.summaries())
    }
}
