//! Characters as coverage maps, each rasterised once for each thread.

use std::cell::RefCell;
use std::collections::HashMap;

use ab_glyph::{Font, point};
use unicode_bidi::ParagraphBidiInfo;

use super::font::{BITMAP_ROWS, Typeface, em};
use super::{Align, Text};

/// Positions within a pixel at which a glyph may start, so that letters are evenly spaced.
const PHASES: f64 = 3.0;
/// The rows of a Unifont glyph that lie above the baseline.
const BITMAP_ASCENT: f64 = 14.0;

/// The inked pixels of a glyph, as offsets from its origin on the baseline, with their coverage.
type Stamp = Vec<(i32, i32, f32)>;

#[derive(PartialEq, Eq, Hash)]
struct StampKey {
    character: char,
    size_bits: u64,
    bold: bool,
    phase: u8,
}

thread_local! {
    static STAMPS: RefCell<HashMap<StampKey, Stamp>> = RefCell::default();
}

/// Calls `ink` with each pixel of the text: how far along the line it is from the text's anchor,
/// how far below the baseline, and its coverage.
pub(super) fn trace(text: &Text, zoom: f64, mut ink: impl FnMut(i32, i32, f32)) {
    let size = text.size * zoom;
    let sources: Vec<_> =
        visual_order(&text.content).chars().map(|c| (c, Typeface::of(c, text.bold))).collect();
    let width = size * sources.iter().map(|(_, source)| source.advance()).sum::<f64>();
    let mut pen = match text.align {
        Align::Start => 0.0,
        Align::Middle => -width / 2.0,
        Align::End => -width,
    };
    STAMPS.with_borrow_mut(|stamps| {
        for (character, source) in sources {
            let phase = ((pen - pen.floor()) * PHASES) as u8;
            let key = StampKey { character, size_bits: size.to_bits(), bold: text.bold, phase };
            let shift = f64::from(phase) / PHASES;
            for &(x, y, coverage) in
                &*stamps.entry(key).or_insert_with(|| stamp(&source, size, shift))
            {
                ink(pen.floor() as i32 + x, y, coverage);
            }
            pen += size * source.advance();
        }
    });
}

/// The characters from left to right, with Arabic letters in their joined forms.
fn visual_order(text: &str) -> String {
    let joined = unifont::i18n::preprocess_text(text);
    let paragraph = ParagraphBidiInfo::new(&joined, Some(unicode_bidi::Level::ltr()));
    if paragraph.has_rtl() { paragraph.reorder_line(0..joined.len()).into_owned() } else { joined }
}

fn stamp(source: &Typeface, size: f64, shift: f64) -> Stamp {
    let mut pixels = Stamp::new();
    match source {
        Typeface::Outline(face, id) => {
            let scale = size as f32 * face.height_unscaled() / em(face);
            let glyph = id.with_scale_and_position(scale, point(shift as f32, 0.0));
            if let Some(outline) = face.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    pixels.push((corner.x as i32 + x as i32, corner.y as i32 + y as i32, coverage));
                });
            }
        }
        Typeface::Bitmap(glyph) | Typeface::Accent(glyph) => {
            const SAMPLES: usize = 4;
            let dots_per_sample = BITMAP_ROWS as f64 / size / SAMPLES as f64;
            let dot = |pixel: usize, sample: usize| {
                (((pixel * SAMPLES + sample) as f64 + 0.5) * dots_per_sample) as usize
            };
            let side = size.ceil() as usize;
            let back =
                (size * (Typeface::Bitmap(glyph).advance() - source.advance())).round() as i32;
            let ascent = (size * BITMAP_ASCENT / BITMAP_ROWS as f64).round() as i32;
            for (x, y) in (0..side * side).map(|index| (index % side, index / side)) {
                let inked = |s: &usize| glyph.get_pixel(dot(x, s % SAMPLES), dot(y, s / SAMPLES));
                let hits = (0..SAMPLES * SAMPLES).filter(inked).count();
                pixels.push((
                    x as i32 - back,
                    y as i32 - ascent,
                    hits as f32 / (SAMPLES * SAMPLES) as f32,
                ));
            }
        }
    }
    pixels.retain(|&(_, _, coverage)| coverage > 0.01);
    pixels
}

#[cfg(test)]
mod tests {
    use super::visual_order;

    #[test]
    fn hebrew_runs_from_right_to_left_and_latin_is_left_alone() {
        assert_eq!(visual_order("age: גיל"), "age: ליג");
        assert_eq!(visual_order("λ = 0.4 (mean)"), "λ = 0.4 (mean)");
    }

    #[test]
    fn arabic_letters_are_joined_in_any_company() {
        // Beh, twice: its final form on the left of its initial one.
        assert_eq!(visual_order("بب"), "\u{fe90}\u{fe91}");
        for letter in '\u{600}'..='\u{6ff}' {
            assert!(!visual_order(&format!("ب{letter}ب {letter}ل{letter}")).is_empty());
        }
    }
}
