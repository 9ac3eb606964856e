//! What the report says about one stage.

use ridgebook_experiments::outcome::Method;
use serde::{Deserialize, Serialize};

/// A stage's part of the report. It names its figures and does not hold their bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// What the stage is about, in a few words.
    pub(crate) subject: String,
    /// What came out, in a few sentences, with a paragraph to a line.
    pub(crate) summary: String,
    /// Each one's label and its value.
    pub(crate) headlines: Vec<(String, String)>,
    pub(crate) notes: Vec<String>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) method: Option<Method>,
    /// The stage's numbers by their names.
    pub(crate) numbers: Vec<TextTable>,
}

impl Section {
    /// Only what came out, for a study with too many stages to show in full.
    #[must_use]
    pub fn abridged(self) -> Self {
        let rest = "Its figures and numbers are in its folder beside this page.";
        Self { blocks: vec![Block::Text(rest.to_owned())], numbers: Vec::new(), ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Block {
    Heading(String),
    /// A paragraph to a line.
    Text(String),
    Figure {
        file: String,
        size: (u32, u32),
        caption: Caption,
    },
    /// A picture that was drawn elsewhere.
    Image {
        file: String,
        caption: Caption,
    },
    Code(String),
    Table(TextTable),
    Slider(Slider),
    /// Blocks that stay closed behind their summary until the reader asks for them.
    Folded {
        summary: String,
        blocks: Vec<Block>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Caption {
    pub title: String,
    pub text: String,
}

impl Caption {
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TextTable {
    pub caption: Caption,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many columns, from the left, hold words. The others hold numbers.
    pub word_columns: usize,
    pub rows_left_out: usize,
}

impl TextTable {
    /// The most rows of a table. The files of a stage have them all.
    pub const ROWS: usize = 30;

    /// A table whose first column names its rows.
    pub fn new(
        caption: Caption,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
    ) -> Self {
        Self::at_most(Self::ROWS, caption, header, rows)
    }

    pub fn at_most(
        limit: usize,
        caption: Caption,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        let rows_left_out = rows.len().saturating_sub(limit);
        Self { caption, header, rows: rows.take(limit).collect(), word_columns: 1, rows_left_out }
    }
}

/// Pictures and numbers at each of a few dozen λ. The page only chooses which to show.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slider {
    pub caption: Caption,
    /// An `<svg>` element with a group for each step.
    pub fit: String,
    /// Another, for the spectrum.
    pub spectrum: String,
    /// Each readout's name and its value at each step. The first is λ.
    pub readouts: Vec<(String, Vec<String>)>,
    /// The step that is marked, and shown at first.
    pub start: usize,
    /// A sentence on why that one.
    pub choice: String,
}
