//! A drawing as lists of marks, and the files that it becomes.
//!
//! Charts are laid out once, into marks. PNG, SVG and GIF are all written from those, so they
//! show the same thing.

mod animation;
pub(crate) mod colour;
pub(crate) mod font;
mod glyphs;
mod mark;
mod palette;
mod raster;
mod shading;
pub(crate) mod svg;

pub(crate) use colour::Colour;
pub(crate) use mark::{Align, Mark, Marker, Rect, Shape, Text, Xy};
pub(crate) use shading::{Grid, Shading, Tones};

use raster::Raster;

/// Marks in painting order.
pub(crate) type Layer = Vec<Mark>;

/// Pixels of a PNG for each unit of a drawing: 300 dpi across a column of 13 cm.
const PNG_ZOOM: u32 = 2;

/// A figure. It is a still unless it has frames.
#[derive(Debug, Clone, Default)]
pub(crate) struct Drawing {
    pub width: f64,
    pub height: f64,
    /// Under every frame.
    pub back: Layer,
    pub frames: Vec<Layer>,
    /// Over every frame.
    pub front: Layer,
}

impl Drawing {
    pub fn still(area: Rect, marks: Layer) -> Self {
        Self { width: area.right, height: area.bottom, back: marks, ..Self::default() }
    }

    pub fn animation(area: Rect, back: Layer, frames: Vec<Layer>, front: Layer) -> Self {
        Self { frames, front, ..Self::still(area, back) }
    }

    /// The still of its last frame.
    pub fn at_rest(&self) -> Self {
        let back = self.back.iter().chain(self.frames.last().into_iter().flatten()).cloned();
        Self { back: back.collect(), frames: Vec::new(), front: self.front.clone(), ..*self }
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut raster = Raster::blank(self.width, self.height, PNG_ZOOM);
        raster.paint(&self.back);
        raster.paint(&self.front);
        raster.png()
    }

    pub fn gif(&self) -> Result<Vec<u8>, gif::EncodingError> {
        animation::encode(self)
    }
}
