//! The key and the footnotes. They are added below the panels, where they can hide no data.

use super::plot::{DASH, Pen};
use super::{LABEL_SIZE, TICK_SIZE};
use crate::canvas::{Colour, Drawing, Mark, Marker, Rect, Text, Xy, colour, font};

const MARGIN: f64 = 14.0;
const ROW_HEIGHT: f64 = 22.0;
const NOTE_HEIGHT: f64 = 17.0;
const SPACING: f64 = 22.0;
const GAP: f64 = 7.0;
const LABEL_WIDTH: f64 = 300.0;
const RAMP_WIDTH: f64 = 132.0;

#[derive(Debug, Clone)]
pub(crate) enum Swatch {
    None,
    Line(Pen),
    Marker(Marker),
    Patch(Colour),
    /// Bands of colour, between the labels of their two ends.
    Ramp(String, Vec<Colour>, String),
}

#[derive(Debug, Clone)]
pub(crate) struct KeyEntry(pub Swatch, pub String);

impl KeyEntry {
    pub fn line(pen: Pen, label: impl Into<String>) -> Self {
        Self(Swatch::Line(pen), label.into())
    }

    pub fn marker(marker: Marker, label: impl Into<String>) -> Self {
        Self(Swatch::Marker(marker), label.into())
    }

    pub fn patch(colour: Colour, label: impl Into<String>) -> Self {
        Self(Swatch::Patch(colour), label.into())
    }

    /// The entry's marks, starting at a point, and their width, which is within `room`.
    fn marks(&self, (left, y): Xy, room: f64) -> (Vec<Mark>, f64) {
        let mut marks = Vec::new();
        let label = Text::new(&self.1, LABEL_SIZE).within(LABEL_WIDTH);
        let patch = |x: f64, width: f64, colour: Colour| Mark::Box {
            rect: Rect::between((x, y - 6.0), (x + width, y + 6.0)),
            colour,
        };
        let swatch_width = match &self.0 {
            Swatch::None => -GAP,
            Swatch::Line(Pen { colour, width, dashed }) => {
                let (dash, period) = (DASH.0, DASH.0 + DASH.1);
                let (count, length) = if *dashed { (3, dash) } else { (1, 2.0 * period + dash) };
                marks.extend((0..count).map(|index| {
                    let x = left + f64::from(index) * period;
                    let points = vec![(x, y), (x + length / 2.0, y), (x + length, y)];
                    Mark::Line { points, width: *width, colour: *colour }
                }));
                2.0 * period + dash
            }
            Swatch::Marker(marker) => {
                marks.push(Mark::Marker((left + 6.0, y), *marker));
                12.0
            }
            Swatch::Patch(colour) => {
                marks.push(patch(left, 16.0, *colour));
                16.0
            }
            Swatch::Ramp(low, colours, high) => {
                let end = |text: &str| Text::new(text, TICK_SIZE).coloured(colour::MUTED);
                let (low, high) = (end(low), end(high));
                let label =
                    label.within(room - RAMP_WIDTH - low.width() - high.width() - 4.0 * GAP);
                let start = (left + label.width() + 2.0 * GAP + low.width() + GAP).round();
                let step = RAMP_WIDTH / colours.len() as f64;
                let bands = colours.iter().enumerate();
                marks.extend(bands.map(|(band, &c)| patch(start + band as f64 * step, step, c)));
                let width = start + RAMP_WIDTH + GAP + high.width() - left;
                marks.push(Mark::Text((start - GAP - low.width(), y), low));
                marks.push(Mark::Text((start + RAMP_WIDTH + GAP, y), high));
                marks.push(Mark::Text((left, y), label));
                return (marks, width);
            }
        };
        let width = swatch_width + GAP + label.width();
        marks.push(Mark::Text((left + swatch_width + GAP, y), label));
        (marks, width)
    }
}

impl Drawing {
    /// Adds the entries below the drawing, in as many centred rows as they need.
    pub fn with_key(mut self, entries: impl IntoIterator<Item = KeyEntry>) -> Self {
        let room = self.width - 2.0 * MARGIN;
        let mut rows: Vec<(Vec<KeyEntry>, f64)> = Vec::new();
        for entry in entries {
            let width = entry.marks((0.0, 0.0), room).1;
            match rows.last_mut() {
                Some((row, taken)) if *taken + SPACING + width <= room => {
                    row.push(entry);
                    *taken += SPACING + width;
                }
                _ => rows.push((vec![entry], width)),
            }
        }
        for (row, width) in &rows {
            let mut at = (((self.width - width) / 2.0).round(), self.height + ROW_HEIGHT / 2.0);
            for entry in row {
                let (marks, width) = entry.marks(at, room);
                self.back.extend(marks);
                at.0 += (width + SPACING).round();
            }
            self.height += ROW_HEIGHT;
        }
        self.height += if rows.is_empty() { 0.0 } else { 6.0 };
        self
    }

    /// Adds a note, if there is one, below the drawing.
    pub fn with_note(mut self, note: Option<&str>) -> Self {
        let Some(note) = note else { return self };
        for line in font::wrap(note, TICK_SIZE, self.width - 2.0 * MARGIN) {
            let text = Text::new(&line, TICK_SIZE).coloured(colour::MUTED);
            self.back.push(Mark::Text((MARGIN, self.height + NOTE_HEIGHT / 2.0), text));
            self.height += NOTE_HEIGHT;
        }
        self.height += 5.0;
        self
    }
}
