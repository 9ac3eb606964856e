//! Collects a stage's text, tables and drawings, and then encodes the drawings side by side.

use rayon::prelude::*;

use crate::canvas::{Drawing, svg};
use crate::section::{Block, Caption, TextTable};
use crate::{Drawn, Figure, RenderError, Section};

pub(crate) const APPROXIMATE: &str = "Approximate: this fit does not solve for all rows at once.";

pub(crate) struct Draft {
    pub section: Section,
    with_figures: bool,
    approximate: bool,
    plates: Vec<Plate>,
}

struct Plate {
    name: String,
    title: String,
    drawing: Drawing,
}

impl Draft {
    pub fn new(with_figures: bool, approximate: bool) -> Self {
        Self { section: Section::default(), with_figures, approximate, plates: Vec::new() }
    }

    /// Says what the stage is about, and what came out.
    pub fn open(&mut self, subject: &str, summary: String) {
        self.section.subject = subject.to_owned();
        self.section.summary = summary;
    }

    pub fn add(&mut self, block: Block) {
        self.section.blocks.push(block);
    }

    pub fn table(&mut self, table: TextTable) {
        self.add(Block::Table(table));
    }

    /// Folds away whatever `write` adds.
    pub fn folded(&mut self, summary: &str, write: impl FnOnce(&mut Self)) {
        let start = self.section.blocks.len();
        write(self);
        let blocks = self.section.blocks.split_off(start);
        if !blocks.is_empty() {
            self.add(Block::Folded { summary: summary.to_owned(), blocks });
        }
    }

    /// Adds the files `name.png` and `name.svg`, or of an animation `name.gif` and its last frame.
    pub fn figure(&mut self, name: &str, caption: Caption, draw: impl FnOnce() -> Drawing) {
        if !self.with_figures {
            return;
        }
        let drawing = self.labelled(draw());
        let file = format!("{name}.{}", if drawing.frames.is_empty() { "svg" } else { "gif" });
        let size = (drawing.width.ceil() as u32, drawing.height.ceil() as u32);
        self.plates.push(Plate { name: name.to_owned(), title: caption.title.clone(), drawing });
        self.add(Block::Figure { file, size, caption });
    }

    /// The drawing, with a note if the fit is approximate.
    pub fn labelled(&self, drawing: Drawing) -> Drawing {
        drawing.with_note(self.approximate.then_some(APPROXIMATE))
    }

    pub fn finish(self) -> Result<Drawn, RenderError> {
        let files: Vec<_> = self.plates.par_iter().map(Plate::files).collect::<Result<_, _>>()?;
        Ok(Drawn { figures: files.into_iter().flatten().collect(), section: self.section })
    }
}

impl Plate {
    fn files(&self) -> Result<Vec<Figure>, RenderError> {
        let svg = svg::element(&self.drawing.at_rest(), &self.title, 0).into_string();
        let svg = Figure { file: format!("{}.svg", self.name), bytes: svg.into_bytes() };
        let raster = match self.drawing.frames.is_empty() {
            true => self.file("png", self.drawing.png()),
            false => self.file("gif", self.drawing.gif()),
        };
        Ok(vec![raster?, svg])
    }

    fn file(
        &self,
        extension: &str,
        encoded: Result<Vec<u8>, impl std::error::Error>,
    ) -> Result<Figure, RenderError> {
        let file = format!("{}.{extension}", self.name);
        match encoded {
            Ok(bytes) => Ok(Figure { file, bytes }),
            Err(error) => Err(RenderError { figure: file, reason: error.to_string() }),
        }
    }
}
