//! `workflow`: a Snakefile, which asks `jobs` what is stale and hands each job to `run`.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use crate::storage::atomic::{self, folder_of};
use crate::storage::{read_if_present, resolve};
use crate::study::Study;
use crate::terminal::{say, shell_word};

const HEADER: &str = "# Written by `ridgebook workflow`.";

#[derive(clap::Args)]
pub struct Workflow {
    /// The file to write, or - for standard output [default: Snakefile beside the config]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Workflow {
    /// `program` is the name by which this one was started.
    pub fn run(self, study: &Study, program: &OsStr) -> Result<Exit> {
        let usual = study.folder.join("Snakefile");
        let path = self.output.unwrap_or_else(|| usual.clone());
        if path == Path::new("-") {
            say!("{}", snakefile(study, &usual, Path::new(program)).trim_end());
            return Ok(Exit::Matches);
        }
        ensure!(
            read_if_present(&path)?
                .is_none_or(|old| old.is_empty() || old.starts_with(HEADER.as_bytes())),
            "{} is in the way, and ridgebook did not write it; move it, or name another `--output`",
            path.display()
        );
        atomic::write_durably(&path, snakefile(study, &path, Path::new(program)).as_bytes())?;
        let file = shell_word(&path.to_string_lossy());
        let flag = if path == Path::new("Snakefile") {
            String::new()
        } else {
            format!(" --snakefile {file}")
        };
        say!(
            "Wrote {}. `snakemake{flag} --cores all` runs the stale jobs, and `{}` then checks them.",
            path.display(),
            study.command("reproduce", [])
        );
        Ok(Exit::Matches)
    }
}

/// Its paths start at its own folder, so that it moves with the study.
fn snakefile(study: &Study, path: &Path, program: &Path) -> String {
    let here = resolve(folder_of(path));
    let path_to = |file: &Path| {
        let name = file.file_name().unwrap_or_default();
        format!("HERE / {}", literal(&relative(&resolve(folder_of(file)), &here).join(name)))
    };
    // A bare name was found on the PATH, and will be on a cluster's nodes too.
    let program =
        if program.components().count() > 1 { path_to(program) } else { literal(program) };
    let (plan, rules) = (include_str!("plan.py"), include_str!("rules.smk"));
    format!(
        "{HEADER} It holds for any later version of the study.\n{plan}\n\n\
         HERE = Path(workflow.basedir).absolute()\n\
         CONFIG = {}\n\
         # `--config ridgebook=PATH` names another copy of the program.\n\
         RIDGEBOOK = str(config.get(\"ridgebook\", {program}))\n{rules}",
        path_to(&study.config_path)
    )
    .replace('\r', "")
}

/// A JSON string is one in Python too.
fn literal(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

/// Both are absolute. A path on another drive stays so.
fn relative(path: &Path, from: &Path) -> PathBuf {
    match path.components().zip(from.components()).take_while(|(a, b)| a == b).count() {
        0 => path.to_owned(),
        shared => {
            let up = from.components().skip(shared).map(|_| Component::ParentDir);
            up.chain(path.components().skip(shared)).collect()
        }
    }
}
