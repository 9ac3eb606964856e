//! Charts: scales, axes, keys, and the picture of a fit. plotters draws them into marks.

mod contour;
mod dates;
mod fit;
mod key;
mod panel;
mod plane;
mod plot;
mod rug;
mod scale;
mod sheet;
mod ticks;

pub(crate) use fit::{FitPanel, NAMED_CLASSES, describe_view};
pub(crate) use key::{KeyEntry, Swatch};
pub(crate) use panel::Panel;
pub(crate) use plot::{Pen, Plot};
pub(crate) use rug::Rug;
pub(crate) use scale::{Scale, extent};
pub(crate) use sheet::{Sheet, record};

use crate::canvas::Rect;

const TICK_SIZE: f64 = 12.0;
const LABEL_SIZE: f64 = 13.0;
const TITLE_SIZE: f64 = 14.0;

/// The room for a figure's panels. Every figure is as wide as a README's column.
pub(crate) const fn page(height: f64) -> Rect {
    Rect::sized(760.0, height)
}
