//! A pair of axes in its cell of a figure, with margins that fit their labels.

use plotters::prelude::{ChartBuilder, Color, FontDesc, FontFamily, FontStyle};

use super::plot::Plot;
use super::scale::{Scale, ScaleKind};
use super::sheet::{Sheet, paint, recorded, units};
use super::ticks::{Room, Ticks};
use super::{LABEL_SIZE, TICK_SIZE};
use crate::canvas::{Rect, Xy, colour, font};

const EDGE: f64 = 8.0;
const TITLE_HEIGHT: f64 = 34.0;
/// Room for half of a four-digit label, such as a year, at the very end of an axis.
const RIGHT_MARGIN: f64 = 18.0;
const TICK_LENGTH: f64 = 3.5;
/// plotters sets a tick's label two tick lengths from its axis.
const TICK_GAP: f64 = 2.0 * TICK_LENGTH;
const LABEL_HEIGHT: f64 = LABEL_SIZE + 7.0;

#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub(super) cell: Rect,
    /// Inside the axes.
    pub(super) area: Rect,
    pub(super) x: Scale,
    pub(super) y: Scale,
    ticks: (Ticks, Ticks),
}

impl Panel {
    pub fn new(cell: Rect, x: Scale, y: Scale) -> Self {
        Self::with_gutter(cell, x, y, 0.0)
    }

    /// A panel with at least `gutter` pixels for the labels of its upright axis.
    pub fn with_gutter(cell: Rect, x: Scale, y: Scale, gutter: f64) -> Self {
        let label_room = |scale: &Scale| if scale.label.is_empty() { 0.0 } else { LABEL_HEIGHT };
        let top = cell.top + TITLE_HEIGHT;
        let bottom = (cell.bottom - EDGE - label_room(&x) - TICK_SIZE - TICK_GAP).round();
        let up = Ticks::of(&y, Room::Up { length: bottom - top, width: 0.33 * cell.width() });
        let left = (cell.left + EDGE + label_room(&y) + up.widest().max(gutter) + TICK_GAP).round();
        let area = Rect { left, top, right: cell.right - RIGHT_MARGIN, bottom };
        let across =
            Ticks::of(&x, Room::Across { length: area.width(), spare: RIGHT_MARGIN - 2.0 });
        Self { cell, area, x, y, ticks: (across, up) }
    }

    /// The width that the labels of the upright axis take.
    pub fn gutter(&self) -> f64 {
        self.ticks.1.widest()
    }

    /// Draws the axes with their grid and labels, and returns the plot inside them.
    pub fn axes<'a>(&'a self, sheet: &'a Sheet) -> Plot<'a> {
        let Self { cell, area, x, y, ticks } = self;
        let corner = (units(cell.left + EDGE), units(area.top));
        let size = (units(area.right) - corner.0, units(cell.bottom - EDGE) - corner.1);
        let outer = sheet.area.clone().shrink(corner, size);
        let mut chart = recorded(
            ChartBuilder::on(&outer)
                .y_label_area_size(units(area.left) - corner.0)
                .x_label_area_size(units(cell.bottom - EDGE - area.bottom))
                .build_cartesian_2d(ticks.0.clone(), ticks.1.clone()),
        );
        let face = |size: f64, colour| {
            FontDesc::new(FontFamily::SansSerif, units(size).into(), FontStyle::Normal)
                .color(&paint(colour))
        };
        let hairline = |colour| paint(colour).stroke_width(units(1.0) as u32);
        // A label is centred on its axis, and may reach into the margins at both ends.
        let fitted = |label: &str, room: f64| font::shorten(label, LABEL_SIZE, false, room + 24.0);
        let mut mesh = chart.configure_mesh();
        mesh.set_all_tick_mark_size(units(TICK_LENGTH))
            .axis_style(hairline(colour::MUTED))
            .bold_line_style(hairline(colour::GRID))
            .label_style(face(TICK_SIZE, colour::MUTED))
            .axis_desc_style(face(LABEL_SIZE, colour::INK));
        if !x.label.is_empty() {
            mesh.x_desc(fitted(&x.label, area.width()));
        }
        if !y.label.is_empty() {
            mesh.y_desc(fitted(&y.label, area.height()));
        }
        if matches!(x.kind, ScaleKind::Category(_)) {
            mesh.disable_x_mesh();
        }
        recorded(mesh.draw());
        self.plot(sheet)
    }

    /// The plot inside the axes, for a layer that does not draw them.
    pub fn plot<'a>(&'a self, sheet: &'a Sheet) -> Plot<'a> {
        Plot::new(self, sheet)
    }

    /// A point of the data, as shares of the two axes.
    pub(super) fn shares(&self, (x, y): Xy) -> Xy {
        (self.x.share(x), self.y.share(y))
    }

    /// A point of the data, in pixels.
    pub(super) fn place(&self, point: Xy) -> Xy {
        let (across, up) = self.shares(point);
        (self.area.left + across * self.area.width(), self.area.bottom - up * self.area.height())
    }
}
