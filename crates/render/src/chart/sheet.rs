//! The plotters back end that records marks.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use plotters::coord::Shift;
use plotters::prelude::{DrawingArea, DrawingAreaErrorKind, IntoDrawingArea, RGBAColor};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontTransform,
};

use crate::canvas::{Align, Colour, Layer, Mark, Rect, Text, Xy};

/// plotters counts in whole numbers. With this many to the pixel, its curves stay smooth.
const UNITS: f64 = 10.0;
/// More than any figure's width or height, in plotters' units.
const EXTENT: u32 = 1 << 20;

/// A surface on which panels draw.
pub(crate) struct Sheet {
    pub(super) area: DrawingArea<Recorder, Shift>,
    recorder: Recorder,
}

/// The marks that `draw` makes.
pub(crate) fn record(draw: impl FnOnce(&Sheet)) -> Layer {
    let recorder = Recorder::default();
    let sheet = Sheet { area: recorder.clone().into_drawing_area(), recorder };
    draw(&sheet);
    sheet.recorder.0.take()
}

impl Sheet {
    /// Adds a mark for which plotters has no element.
    pub(super) fn add(&self, mark: Mark) {
        self.recorder.0.borrow_mut().push(mark);
    }
}

/// Unwraps a result of plotters, whose only source of errors here is the recorder.
pub(super) fn recorded<T>(result: Result<T, DrawingAreaErrorKind<Infallible>>) -> T {
    result.expect("recording a mark cannot fail")
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

pub(super) fn paint(Colour { rgb: [red, green, blue], opacity }: Colour) -> RGBAColor {
    RGBAColor(red, green, blue, opacity)
}

fn pixels((x, y): BackendCoord) -> Xy {
    (f64::from(x) / UNITS, f64::from(y) / UNITS)
}

fn colour(BackendColor { rgb, alpha }: BackendColor) -> Colour {
    Colour { rgb: rgb.into(), opacity: alpha }
}

#[derive(Clone, Default)]
pub(super) struct Recorder(Rc<RefCell<Layer>>);

type DrawResult = Result<(), DrawingErrorKind<Infallible>>;

impl Recorder {
    fn add(&self, mark: Mark) -> DrawResult {
        self.0.borrow_mut().push(mark);
        Ok(())
    }
}

impl DrawingBackend for Recorder {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (EXTENT, EXTENT)
    }

    fn ensure_prepared(&mut self) -> DrawResult {
        Ok(())
    }

    fn present(&mut self) -> DrawResult {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, color: BackendColor) -> DrawResult {
        self.draw_rect((x, y), (x + 1, y + 1), &color, true)
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
    ) -> DrawResult {
        self.draw_path([a, b], style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
        fill: bool,
    ) -> DrawResult {
        if !fill {
            return self.draw_path([a, (b.0, a.1), b, (a.0, b.1), a], style);
        }
        let rect = Rect::between(pixels(a), pixels(b));
        self.add(Mark::Box { rect, colour: colour(style.color()) })
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> DrawResult {
        let points = path.into_iter().map(pixels).collect();
        let width = f64::from(style.stroke_width()) / UNITS;
        self.add(Mark::Line { points, width, colour: colour(style.color()) })
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> DrawResult {
        let points = corners.into_iter().map(pixels).collect();
        self.add(Mark::Polygon { points, colour: colour(style.color()) })
    }

    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        at: BackendCoord,
    ) -> DrawResult {
        let mut text = Text::new(text, style.size() / UNITS).coloured(colour(style.color()));
        text.upright = matches!(style.transform(), FontTransform::Rotate270);
        text.align = match style.anchor().h_pos {
            HPos::Left => Align::Start,
            HPos::Center => Align::Middle,
            HPos::Right => Align::End,
        };
        let to_middle = match style.anchor().v_pos {
            VPos::Top => text.size / 2.0,
            VPos::Center => 0.0,
            VPos::Bottom => -text.size / 2.0,
        };
        let (x, y) = pixels(at);
        let at = if text.upright { (x + to_middle, y) } else { (x, y + to_middle) };
        self.add(Mark::Text(at, text))
    }
}
