//! `init`: a config for a data file.

mod held_out;
mod keys;
mod series;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bytesize::ByteSize;
use ridgebook_data::{DatasetSpec, FeatureChoice, Inspection, inspect};

use super::Exit;
use crate::config::{DEFAULT_MEMORY, DatasetConfig};
use crate::storage::atomic::{self, PendingFile, cannot_write, folder_of};
use crate::storage::read_if_present;
use crate::study::{DEFAULT_CONFIG, command, folder_name};
use crate::terminal::{counted, say};

#[derive(clap::Args)]
pub struct Init {
    /// The data file: CSV or other delimited text, a workbook, Parquet or Arrow
    data: PathBuf,
    /// The column to predict; repeat it for several
    #[arg(long, required = true, value_name = "COLUMN")]
    target: Vec<String>,
    #[command(flatten)]
    keys: keys::KeyFlags,
    /// The study's memory budget, such as "16 GiB"
    #[arg(long, value_name = "SIZE", value_parser = size_with_unit)]
    memory: Option<(String, u64)>,
}

impl Init {
    pub fn run(self, named: Option<&Path>) -> Result<Exit> {
        let config = named.unwrap_or(Path::new(DEFAULT_CONFIG));
        ensure!(
            config.symlink_metadata().is_err(),
            "{} exists already; edit it, or name another with --config",
            config.display()
        );
        let spec = DatasetSpec {
            path: self.data.clone(),
            targets: self.target.clone(),
            ..DatasetConfig::spec_of(&self.keys.lines())?
        };
        // There is no config to edit yet, so an error advises flags.
        let memory = self.memory.as_ref().map_or(DEFAULT_MEMORY, |&(_, bytes)| bytes);
        let inspect = |spec: &DatasetSpec| {
            inspect(spec, memory).map_err(|error| {
                anyhow!(
                    error.message(|advice| format!("pass `{}`", super::read_flags::flags(advice)))
                )
            })
        };
        let mut found = inspect(&spec)?;
        let on_time = series::settle(&spec, &mut found, memory)?;
        let held_out = held_out::lines(&spec, &found, |spec| inspect(spec).map(drop))? + &on_time;
        let path = path_from(folder_of(config), &self.data)?;
        let text = self.config_text(&path, &spec, &found, &held_out);
        PendingFile::holding(config, text.as_bytes())?.commit_new()?;
        ignore_outputs(config)?;
        say!(
            "{}\n\nWrote {}. Next, run:\n\n  {}",
            found.file,
            config.display(),
            command("reproduce --accept", named)
        );
        Ok(Exit::Matches)
    }

    fn config_text(
        &self,
        path: &str,
        spec: &DatasetSpec,
        found: &Inspection,
        held_out: &str,
    ) -> String {
        let name = study_name(&self.data);
        let target = match found.targets.as_slice() {
            [one] => quoted(one),
            several => toml::Value::from(several.to_vec()).to_string(),
        };
        let task =
            found.classes.map_or("a regression".to_owned(), |classes| format!("{classes} classes"));
        let rows = counted(found.file.rows, "row");
        let memory = self.memory.iter().map(|(size, _)| format!("memory = {}\n\n", quoted(size)));
        let memory: String = memory.collect();
        let mut text = format!(
            "# A ridgebook study. Paths are relative to this file.\n\n{memory}[datasets.{name}]\npath = {}  # {rows}\ntarget = {target}  # {task}\n{}",
            quoted(path),
            self.keys.lines(),
        );
        text += held_out;
        if let Some(group) = &found.group {
            text += &format!(
                "group = {}  # rows with one value are held out together; remove it if they are independent\n",
                quoted(group)
            );
        }
        for (column, reason) in &found.left_out {
            text +=
                &format!("# {column:?} is left out: {}\n", reason.replace(char::is_control, " "));
        }
        if spec.features == FeatureChoice::All {
            text += "# ignore = [\"COLUMN\"]  # columns that are not features\n";
        }
        text + &format!(
            r#"
[stages.{name}]
kind = "fit"  # the best model for the table, with baselines and effects
dataset = "{name}"
# To study one kernel along a path of lambda instead, write kind = "sweep".
"#
        )
    }
}

/// A size as it was typed, and in bytes.
fn size_with_unit(text: &str) -> Result<(String, u64), &'static str> {
    let size = text.parse::<ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
    size.map(|size| (text.to_owned(), size.0))
        .ok_or("write a size with its unit, such as \"16 GiB\"")
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The file's name as a bare key of TOML.
fn study_name(data: &Path) -> String {
    const LONGEST: usize = 40;
    let stem = data.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> =
        stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "data".to_owned()
    } else {
        words.join("_").chars().take(LONGEST).collect()
    }
}

/// How a config in `folder` names `data`. An absolute path outside the folder stays as it is.
fn path_from(folder: &Path, data: &Path) -> Result<String> {
    fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
    let base = folder.canonicalize()?;
    let whole = folder_of(data).canonicalize()?.join(data.file_name().unwrap_or_default());
    let relative = base.ancestors().enumerate().find_map(|(levels, above)| {
        let climb: PathBuf = std::iter::repeat_n("..", levels).collect();
        let inside = whole.strip_prefix(above).ok().filter(|_| levels == 0 || data.is_relative());
        inside.map(|inside| climb.join(inside))
    });
    let path = relative.unwrap_or_else(|| data.to_owned());
    let text = path
        .to_str()
        .with_context(|| format!("the path {} is not Unicode; rename it", path.display()))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn ignore_outputs(config: &Path) -> Result<()> {
    let path = folder_of(config).join(".gitignore");
    let mut bytes = read_if_present(&path)?.unwrap_or_default();
    let old = String::from_utf8_lossy(&bytes).into_owned();
    // A pattern that ends in a slash would miss a symbolic link to a folder.
    for entry in [format!("/{}", folder_name("out", config).display()), "*.snap.new".to_owned()] {
        if !old
            .lines()
            .any(|line| line.trim().trim_start_matches('/') == entry.trim_start_matches('/'))
        {
            let gap = if bytes.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
            bytes.extend(format!("{gap}{entry}\n").bytes());
        }
    }
    atomic::write_durably(&path, &bytes)
}
