//! The accepted numbers of a stage, as an insta snapshot.
//!
//! One file holds the numbers, the pins that gave them and a note of the settings.
//! So they are accepted together or not at all, by `accept` and by `cargo insta review` alike.

mod cell;
mod changes;
mod lessons;
mod listing;
mod pins;
mod store;
mod thinning;

use std::fmt;
use std::path::Path;

pub use cell::{Cell, decimal};
pub use changes::{Changes, SettingChange};
pub use listing::Listing;
pub use pins::{Pins, pin_key, row_digests};
pub use store::{Standing, Store};

use crate::config::{Settings, is_recorded};
use crate::results::{Results, RowDigests};
use crate::storage::Digest;
use crate::storage::sealed::{Format, Unreadable};

const FORMAT: Format = Format { kind: "snapshot", version: 1 };
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The one release that did not name itself in its snapshots.
const FIRST_RELEASE: &str = "0.1.0";
/// Among the settings, these hold the hashes of the rows.
const DATA_KEYS: [&str; 2] = ["training data", "test data"];
/// Before the path of a command's input, whose hash follows.
const INPUT: &str = "input ";

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub listing: Listing,
    /// Its lessons are among them only once the [`Store`] has read their file.
    pub pins: Pins,
    /// The name of that file.
    lessons: Option<Digest>,
    /// These explain a difference, and are never one themselves.
    pub settings: Settings,
    /// The release that computed the numbers. Like a setting, it only explains a difference.
    pub release: String,
}

impl Snapshot {
    pub fn new(results: &Results, settings: &Settings) -> Self {
        let mut settings: Settings = (settings.iter().filter(|(key, _)| is_recorded(key)))
            .map(|(key, value)| (key.clone(), with_short_numbers(value)))
            .collect();
        let RowDigests { train, test } =
            RowDigests::of_all(results.fits.iter().map(|fit| &fit.rows));
        let noted = DATA_KEYS.into_iter().zip([Some(train).filter(|rows| !rows.is_empty()), test]);
        settings.extend(noted.filter_map(|(key, digests)| Some((key.to_owned(), digests?))));
        settings.extend(results.inputs.iter().map(|(path, digest)| {
            // An escaped path can neither end the line nor be taken for its value.
            let path = path.escape_debug().to_string().replace('=', r"\=");
            (format!("{INPUT}{path}"), digest[..pins::HEX_DIGITS].to_owned())
        }));
        let listing = Listing::new(&results.numbers, &results.headline_paths());
        let lessons = lessons::file_of(&results.pins).map(|(name, _)| name);
        Self { listing, pins: results.pins.clone(), lessons, settings, release: RELEASE.to_owned() }
    }

    /// The pins that still stand for a search under `settings`. A pin's key covers all that the search
    /// depends on but the values of λ that it may use.
    pub fn pins_under(self, settings: &Settings) -> Pins {
        let on_lambda = |settings: &Settings| -> Settings {
            let is_on_lambda =
                |key: &str| matches!(key.rsplit('.').next(), Some("lambda" | "loss"));
            let own = settings.iter().filter(|(key, _)| is_on_lambda(key));
            own.map(|(key, value)| (key.clone(), with_short_numbers(value))).collect()
        };
        if on_lambda(&self.settings) == on_lambda(settings) { self.pins } else { Pins::new() }
    }

    /// The numbers whose names start with `prefix`, to hold against those of a variant by itself.
    pub fn of_variant(mut self, prefix: &str, variant: &Self) -> Self {
        self.listing = self.listing.within(prefix);
        // The hashes of all variants' rows stand in one line.
        for key in DATA_KEYS {
            let noted = self.settings.remove(key).unwrap_or_default();
            let own = variant.settings.get(key).filter(|own| noted.contains(*own));
            let kept = own.cloned().or(variant.settings.contains_key(key).then_some(noted));
            self.settings.extend(kept.map(|digests| (key.to_owned(), digests)));
        }
        self
    }

    /// The hashes of the training and the test rows.
    pub fn row_digests(&self) -> Vec<Digest> {
        let noted = DATA_KEYS.iter().filter_map(|&key| self.settings.get(key));
        noted.flat_map(|digests| digests.split(' ')).map(str::to_owned).collect()
    }

    /// The `description` in the header of a snapshot's file.
    pub fn description() -> String {
        FORMAT.title()
    }

    fn to_file(&self) -> String {
        format!("---\ndescription: \"{}\"\n---\n{self}", FORMAT.title())
    }

    pub fn from_file(path: &Path) -> Result<Self, Unreadable> {
        // insta takes a file without this start for an early format of its own, and says so.
        let text = std::fs::read(path).map_err(|error| Unreadable::Damaged(error.to_string()))?;
        if text.split(|&byte| byte == b'\n').next().map(<[u8]>::trim_ascii_end) != Some(b"---") {
            return Err(Unreadable::Damaged("it does not start with a header".to_owned()));
        }
        let file = insta::Snapshot::from_file(path)
            .map_err(|error| Unreadable::Damaged(error.to_string()))?;
        Self::from_insta(&file)
    }

    /// All but the numbers. Each job needs its pins, and a stage may have a million numbers.
    fn notes_from_file(path: &Path) -> Result<Self, Unreadable> {
        let text = std::fs::read_to_string(path)
            .map_err(|error| Unreadable::Damaged(error.to_string()))?;
        let description = text.lines().find_map(|line| line.strip_prefix("description: "));
        FORMAT.check(description.unwrap_or_default().trim().trim_matches(['"', '\'']))?;
        Self::from_lines(text.lines().filter(|line| line.trim_start().starts_with(['@', '#'])))
    }

    fn from_insta(file: &insta::Snapshot) -> Result<Self, Unreadable> {
        FORMAT.check(file.metadata().description().unwrap_or_default())?;
        Self::from_lines(file.as_text().map(ToString::to_string).unwrap_or_default().lines())
    }

    fn from_lines<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<Self, Unreadable> {
        let mut snapshot = Self {
            listing: Listing::empty(),
            pins: Pins::new(),
            lessons: None,
            settings: Settings::new(),
            release: FIRST_RELEASE.to_owned(),
        };
        lines.try_for_each(|line| snapshot.read_line(line.trim())).map_err(Unreadable::Damaged)?;
        Ok(snapshot)
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        if let Some(release) = line.strip_prefix("# written by ridgebook ") {
            release.clone_into(&mut self.release);
        } else if let Some(comment) = line.strip_prefix('#') {
            let setting = comment.trim().split_once(" = ");
            self.settings.extend(setting.map(|(key, value)| (key.to_owned(), value.to_owned())));
        } else if let Some(name) = line.strip_prefix("@pins ").filter(|name| lessons::is_name(name))
        {
            self.lessons = Some(name.to_owned());
        } else if let Some(pin) = line.strip_prefix("@pin ") {
            self.pins.extend([pins::read(pin).ok_or_else(|| format!("`{line}` is not a pin"))?]);
        } else {
            self.listing.read_line(line)?;
        }
        Ok(())
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.listing)?;
        self.lessons.iter().try_for_each(|name| writeln!(f, "@pins {name}\n"))?;
        let pins = self.pins.iter().filter_map(|(key, pin)| Some((key, pin.bandwidths()?)));
        for (key, bandwidths) in pins {
            writeln!(
                f,
                "@pin {key} {}\n",
                serde_json::to_string(bandwidths).map_err(|_| fmt::Error)?
            )?;
        }
        self.settings.iter().try_for_each(|(key, value)| writeln!(f, "# {key} = {value}"))?;
        writeln!(f, "# written by ridgebook {}", self.release)
    }
}

/// A setting's value with its fractions cut to a snapshot's digits.
fn with_short_numbers(value: &str) -> String {
    let is_gap = |c| " ,[]".contains(c);
    let shorten = |piece: &str| {
        let word = piece.trim_end_matches(is_gap);
        let number = word.parse::<f64>().ok().filter(|_| word.contains('.'));
        let short = number.and_then(|number| format!("{number:.5e}").parse::<f64>().ok());
        short.map_or_else(|| piece.to_owned(), |short| format!("{short:?}{}", &piece[word.len()..]))
    };
    value.split_inclusive(is_gap).map(shorten).collect()
}

/// Lets insta's macros compare snapshots as the program does.
#[derive(Debug, Clone, Copy)]
pub struct WithinLastDigit;

impl insta::Comparator for WithinLastDigit {
    fn matches(&self, old: &insta::Snapshot, new: &insta::Snapshot) -> bool {
        match (Snapshot::from_insta(old), Snapshot::from_insta(new)) {
            (Ok(old), Ok(new)) => Changes::between(&old, &new).is_empty(),
            _ => false,
        }
    }

    fn dyn_clone(&self) -> Box<dyn insta::Comparator> {
        Box::new(*self)
    }
}
