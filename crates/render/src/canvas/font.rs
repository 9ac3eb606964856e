//! The embedded fonts, and how much room text takes in them.
//!
//! DejaVu Sans covers Latin, Greek, Cyrillic, Hebrew and Arabic. Unifont's bitmaps stand in for
//! the other scripts, Chinese among them, so that no figure depends on the machine's fonts.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};
use unicode_bidi::{BidiClass, bidi_class};

/// The height of a Unifont glyph in dots, which fills one em.
pub(super) const BITMAP_ROWS: usize = 16;

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("the embedded font is valid"))
});

/// Where a character's shape comes from.
pub(super) enum Typeface {
    Outline(&'static FontRef<'static>, GlyphId),
    Bitmap(&'static unifont::Glyph),
    /// A bitmap that goes over the character before it, such as a Thai vowel.
    Accent(&'static unifont::Glyph),
}

impl Typeface {
    pub fn of(character: char, bold: bool) -> Self {
        let face = &FACES[usize::from(bold)];
        let id = face.glyph_id(character);
        match (id.0 == 0).then(|| unifont::get_glyph(character)).flatten() {
            None => Self::Outline(face, id),
            Some(glyph) if bidi_class(character) == BidiClass::NSM => Self::Accent(glyph),
            Some(glyph) => Self::Bitmap(glyph),
        }
    }

    /// In ems.
    pub fn advance(&self) -> f64 {
        match self {
            Self::Outline(face, id) => f64::from(face.h_advance_unscaled(*id) / em(face)),
            Self::Bitmap(glyph) => glyph.get_width() as f64 / BITMAP_ROWS as f64,
            Self::Accent(_) => 0.0,
        }
    }
}

/// The size of an em in the font's own units.
pub(super) fn em(face: &FontRef) -> f32 {
    face.units_per_em().expect("the embedded font states its em")
}

pub(crate) fn width(text: &str, size: f64, bold: bool) -> f64 {
    size * text.chars().map(|character| Typeface::of(character, bold).advance()).sum::<f64>()
}

/// Cuts the middle out of text that is wider than `room`. Names often differ only at their end,
/// where their units are too.
pub(crate) fn shorten(text: &str, size: f64, bold: bool, room: f64) -> String {
    if width(text, size, bold) <= room {
        return text.to_owned();
    }
    let take = |characters: &mut dyn Iterator<Item = char>, mut room: f64| -> Vec<char> {
        let fits = |character: &char| {
            room -= size * Typeface::of(*character, bold).advance();
            room >= 0.0
        };
        characters.take_while(fits).collect()
    };
    let room = room - width("…", size, bold);
    let head = String::from_iter(take(&mut text.chars(), 0.65 * room));
    let tail = take(&mut text.chars().rev(), room - width(&head, size, bold));
    format!("{}…{}", head.trim_end(), String::from_iter(tail.iter().rev()).trim_start())
}

/// Breaks text between words into lines no wider than `room`.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size, false) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(shorten(word, size, false, room)),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends_and_fits() {
        let name = "Concrete compressive strength after curing in water (MPa)";
        let short = shorten(name, 13.0, false, 200.0);
        assert!(short.starts_with("Concrete") && short.ends_with("(MPa)"), "{short}");
        assert!(width(&short, 13.0, false) <= 200.0);
    }

    #[test]
    fn chinese_characters_are_one_em_wide() {
        assert!(matches!(Typeface::of('温', false), Typeface::Bitmap(_)));
        assert_eq!(width("温度", 10.0, false), 20.0);
    }
}
