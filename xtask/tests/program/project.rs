//! A study in a temporary folder, and what the program says about it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ridgebook");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// `fit`, the stage `bill` that builds on it, and `line`, which has data of its own.
pub const CONFIG: &str = r#"figures = false

[datasets.wave]
path = "wave.csv"
target = "y"
test_fraction = 0.25

[datasets.line]
path = "line.csv"
target = "y"

[stages.fit]
kind = "sweep"
dataset = "wave"
kernel = "gaussian"
sigma = 0.5
lambda = { from = 1e-3, to = 10, steps = 9 }

[stages.bill]
kind = "bridge"
model = "fit"

[stages.line]
kind = "ridge"
dataset = "line"
lambda = 14
intercept = false
standardize = false
"#;

/// A noisy sine of `x`, with a second feature `z`.
pub fn wave(rows: usize) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let row = |_| {
        let (x, z) = (6.0 * random.f64(), random.f64());
        format!("{x:.4},{z:.4},{:.4}\n", x.sin() + 0.3 * z + 0.2 * (random.f64() - 0.5))
    };
    "x,z,y\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

pub struct Project {
    _temporary: TempDir,
    pub root: PathBuf,
    pub program: PathBuf,
}

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn empty() -> Self {
        let temporary = TempDir::new().unwrap();
        let root = temporary.path().join("une étude");
        fs::create_dir(&root).unwrap();
        Self { _temporary: temporary, root, program: PROGRAM.into() }
    }

    /// The study of [`CONFIG`], not yet run.
    pub fn new() -> Self {
        let project = Self::empty();
        project.write("pipeline.toml", CONFIG);
        project.write("wave.csv", wave(60));
        project.write("line.csv", "x,y\n1,2\n2,4\n3,6\n");
        project
    }

    /// The same study, with `fit` left to tune its bandwidths.
    pub fn tuned() -> Self {
        let project = Self::new();
        project.configure("sigma = 0.5\n", "");
        project
    }

    pub fn accepted(self) -> Self {
        self.run("reproduce --accept").exits(0);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).or_else(|_| fs::remove_dir_all(self.path(name))).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from:?}:\n{text}");
        self.write(name, text.replacen(from, to, 1));
    }

    #[track_caller]
    pub fn configure(&self, from: &str, to: &str) {
        self.edit("pipeline.toml", from, to);
    }

    pub fn append(&self, name: &str, more: &str) {
        self.write(name, self.read(name) + more);
    }

    pub fn numbers(&self, stage: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("out/{stage}/numbers.json"))).unwrap()
    }

    /// Every file under a folder, by its name from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.path(folder))
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(words.split_whitespace()).current_dir(&self.root).env_remove("CARGO_PKG_NAME");
        command
    }

    pub fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> Run {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
        Run::of(Command::new("git").args(identity).args(words.split(' ')).current_dir(&self.root))
            .exits(0)
    }

    pub fn commit(&self) {
        for words in ["init -q", "add -A", "commit -qm study --no-gpg-sign --no-verify"] {
            self.git(words);
        }
    }

    /// Copies the study into a folder of another project.
    pub fn copy_into(&self, outer: &Self, folder: &str) {
        self.files("")
            .iter()
            .for_each(|(name, bytes)| outer.write(&format!("{folder}/{name}"), bytes));
    }
}

pub fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                files_under(&entry.path())
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run =
            Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) };
        assert!(!run.err.contains("panicked"), "{}", run.err);
        run
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.out, self.err);
        self
    }

    /// Checks that one line of the results holds these parts, in order.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        assert!(has_line(&self.out, parts), "no line with {parts:?} in\n{}", self.out);
        self
    }

    /// Checks that one line of the errors holds these parts, in order.
    #[track_caller]
    pub fn complains(self, parts: &[&str]) -> Self {
        assert!(has_line(&self.err, parts), "no line with {parts:?} in\n{}", self.err);
        self
    }

    /// Checks that exactly these stages ran. They are in alphabetical order.
    #[track_caller]
    pub fn ran(self, stages: &[&str]) -> Self {
        let running =
            self.err.lines().filter_map(|line| line.strip_prefix("running ")?.split(':').next());
        let mut ran: Vec<_> = running.collect();
        ran.sort_unstable();
        assert_eq!(ran, stages, "{}", self.err);
        self
    }
}

fn has_line(text: &str, parts: &[&str]) -> bool {
    let holds =
        |line| parts.iter().try_fold(line, |rest: &str, part| Some(rest.split_once(part)?.1));
    text.lines().any(|line| holds(line).is_some())
}
