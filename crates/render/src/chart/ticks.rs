//! Chooses ticks: the densest round values whose labels stay clear of each other.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::scale::{Scale, ScaleKind};
use super::{TICK_SIZE, dates};
use crate::canvas::font;
use crate::format;

/// The most ticks on an axis of numbers or dates.
pub(super) const MOST: usize = 12;
/// A level's name gets at least this width. If some must then go unnamed, the rest get more.
const LEVEL_WIDTH: f64 = 46.0;
const LEVEL_GAP: f64 = 7.0;
const LINE_HEIGHT: f64 = TICK_SIZE + 3.0;

/// Values with their labels.
pub(super) type Labelled = Vec<(f64, String)>;

/// The room that an axis has, in pixels.
#[derive(Debug, Clone, Copy)]
pub(super) enum Room {
    /// `spare` is how far a label may reach past either end.
    Across { length: f64, spare: f64 },
    /// `width` is that of the widest label.
    Up { length: f64, width: f64 },
}

/// An axis as plotters sees it: shares from 0 to 1, some of them labelled.
#[derive(Debug, Clone, Default)]
pub(super) struct Ticks(pub Labelled);

impl Ticks {
    pub fn of(scale: &Scale, room: Room) -> Self {
        let (low, high) = scale.ends;
        let candidates = match &scale.kind {
            ScaleKind::Number => round_values(low, high, f64::MIN_POSITIVE),
            ScaleKind::Count => round_values(low.max(1.0), high, 1.0),
            ScaleKind::Percent => per_cent(low, high),
            ScaleKind::Log { zero } => logarithmic(low, high, *zero),
            ScaleKind::Date => dates::candidates(low, high),
            ScaleKind::Category(names) => return Self::placed(scale, levels(names, room)),
        };
        let candidates: Vec<_> =
            candidates.into_iter().map(|ticks| Self::placed(scale, ticks)).collect();
        // One tick gives no scale. Every other tick of a finer set does, though it is less round.
        let halved =
            candidates.iter().map(|ticks| Self(ticks.0.iter().step_by(2).cloned().collect()));
        let fitting = candidates.iter().cloned().chain(halved).filter(|ticks| ticks.fit(room));
        let shown = fitting.map(|ticks| ticks.without_overhang(room));
        shown.min_by_key(|ticks| ticks.0.len() < 2).unwrap_or_default()
    }

    pub fn widest(&self) -> f64 {
        self.0.iter().map(|(_, label)| width(label)).fold(0.0, f64::max)
    }

    fn placed(scale: &Scale, ticks: Labelled) -> Self {
        let shares = ticks.into_iter().map(|(value, label)| (scale.share(value), label));
        Self(shares.filter(|(share, _)| (-1e-9..=1.0 + 1e-9).contains(share)).collect())
    }

    /// Drops the labels that would reach too far past an end of the axis.
    fn without_overhang(mut self, room: Room) -> Self {
        if let Room::Across { length, spare } = room {
            let margin = |share: f64| spare + length * share.min(1.0 - share);
            self.0.retain(|(share, label)| width(label) / 2.0 <= margin(*share));
        }
        self
    }

    fn fit(&self, room: Room) -> bool {
        let clear = |pair: &[(f64, String)]| {
            let gap = (pair[1].0 - pair[0].0).abs();
            match room {
                Room::Across { length, .. } => {
                    gap * length >= (16.0 + (width(&pair[0].1) + width(&pair[1].1)) / 2.0).max(36.0)
                }
                Room::Up { length, .. } => gap * length >= (length / 9.0).max(22.0),
            }
        };
        (1..=MOST).contains(&self.0.len()) && self.0.windows(2).all(clear)
    }
}

fn width(label: &str) -> f64 {
    font::width(label, TICK_SIZE, false)
}

/// The multiples of `step` in a range, or none if there are far too many.
pub(super) fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
    let count = if last - first < 4.0 * MOST as f64 { (last - first + 1.0) as usize } else { 0 };
    (0..count).map(move |index| (first + index as f64) * step)
}

/// Steps of 1, 2 and 5 times a power of ten, from fine to coarse, with that power.
fn steps(span: f64, finest: f64) -> impl Iterator<Item = (f64, i32)> {
    let first = format::exponent((span / MOST as f64).max(finest));
    (first..first + 3).flat_map(|power| [1.0, 2.0, 5.0].map(|m| (m * 10f64.powi(power), power)))
}

fn round_values(low: f64, high: f64, finest: f64) -> Vec<Labelled> {
    let largest = low.abs().max(high.abs());
    let ticks = |(step, place)| {
        multiples(low, high, step).map(|v| (v, format::to_place(v, place, largest))).collect()
    };
    steps(high - low, finest).map(ticks).collect()
}

fn per_cent(low: f64, high: f64) -> Vec<Labelled> {
    let shares = |ticks: Labelled| ticks.into_iter().map(|(v, label)| (v / 100.0, label + "%"));
    let candidates = round_values(100.0 * low.max(0.0), 100.0 * high.min(1.0), f64::MIN_POSITIVE);
    candidates.into_iter().map(|ticks| shares(ticks).collect()).collect()
}

fn logarithmic(low: f64, high: f64, zero: Option<f64>) -> Vec<Labelled> {
    // Ticks keep away from the place of 0.
    let low = zero.map_or(low, |zero| zero + 0.1 * (high - low));
    if high - low < 0.9 {
        return round_values(10f64.powf(low), 10f64.powf(high), f64::MIN_POSITIVE);
    }
    let ticks = |stride: f64, leads: &[f64]| -> Labelled {
        let powers = multiples(low - 1.0, high, stride).map(|power| 10f64.powi(power as i32));
        let values = powers.flat_map(|power| leads.iter().map(move |lead| lead * power));
        let values: Vec<_> = values.filter(|value| (low..=high).contains(&value.log10())).collect();
        let plain = values.iter().all(|value| (9e-4..2e4).contains(value));
        let label = |v: f64| if plain { format::short(v) } else { format::scientific(v, 0) };
        let zero = zero.map(|_| (0.0, "0".to_owned()));
        zero.into_iter().chain(values.into_iter().map(|value| (value, label(value)))).collect()
    };
    let within_decades: &[&[f64]] =
        if high - low < 2.5 { &[&[1.0, 2.0, 5.0], &[1.0, 3.0]] } else { &[] };
    let strides = [1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
    let fine = within_decades.iter().map(|leads| ticks(1.0, leads));
    fine.chain(strides.map(|stride| ticks(stride, &[1.0]))).collect()
}

fn levels(names: &[String], room: Room) -> Labelled {
    let (length, needed) = match room {
        Room::Across { length, .. } => {
            let widest = names.iter().map(|name| width(name)).fold(0.0, f64::max);
            let all_named = names.len() as f64 * LEVEL_WIDTH <= length;
            (
                length,
                (widest + LEVEL_GAP).min(if all_named { LEVEL_WIDTH } else { 3.0 * LEVEL_WIDTH }),
            )
        }
        Room::Up { length, .. } => (length, LINE_HEIGHT),
    };
    let slot = length / names.len().max(1) as f64;
    let stride = ((needed / slot).ceil() as usize).max(1);
    let room_of = |level: usize| match room {
        Room::Up { width, .. } => width,
        Room::Across { spare, .. } => {
            // A name may take the room that its neighbours leave.
            let own = stride as f64 * slot - LEVEL_GAP;
            let neighbours = [level.wrapping_sub(stride), level + stride].map(|at| names.get(at));
            let [before, after] =
                neighbours.map(|name| name.map_or(spare, |name| own - width(name)));
            let to_end = (names.len() - level) as f64 * slot - slot / 2.0;
            (own + before.min(after).max(0.0)).min(2.0 * (to_end + spare))
        }
    };
    let named = names.iter().enumerate().skip(stride / 2).step_by(stride);
    named
        .map(|(level, name)| (level as f64, font::shorten(name, TICK_SIZE, false, room_of(level))))
        .collect()
}

impl Ranged for Ticks {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, share: &f64, (start, end): (i32, i32)) -> i32 {
        start + (f64::from(end - start) * share.clamp(0.0, 1.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let minor = hint.weight().allow_light_points();
        if minor { Vec::new() } else { self.0.iter().map(|(share, _)| *share).collect() }
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Ticks {
    fn format_ext(&self, share: &f64) -> String {
        self.0
            .iter()
            .find(|(at, _)| at == share)
            .map(|(_, label)| label.clone())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use ridgebook_experiments::view::{self, Axis};

    use super::*;

    #[track_caller]
    fn check(scale: Scale, expected: &str) {
        let ticks = Ticks::of(&scale, Room::Across { length: 300.0, spare: 40.0 });
        let labels: Vec<_> = ticks.0.into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels.join(" | "), expected);
    }

    fn dates(first: f64, last: f64) -> Scale {
        let (label, scale) = (String::new(), view::Scale::Date);
        Scale::feature(&Axis { label, scale, nodes: vec![first, last] })
    }

    #[test]
    fn numbers_get_round_ticks_that_tell_them_apart() {
        check(Scale::linear("", [-1.0, 1.0]), "−1.0 | −0.5 | 0.0 | 0.5 | 1.0");
        check(Scale::linear("", [1e8, 1e8 + 2.0]), "100,000,000 | 100,000,001 | 100,000,002");
        check(Scale::linear("", [0.0, 3e-9]), "0 | 10⁻⁹ | 2×10⁻⁹ | 3×10⁻⁹");
        check(Scale::linear("", [0.0, 0.0]), "−1.0 | −0.5 | 0.0 | 0.5 | 1.0");
        check(Scale::ranks("", 3), "1 | 2 | 3");
    }

    #[test]
    fn a_log_axis_survives_zero() {
        check(Scale::log("", [0.0, -1e-17, 1e-9, 1e-5]), "10⁻⁹ | 10⁻⁸ | 10⁻⁷ | 10⁻⁶ | 10⁻⁵");
        check(Scale::lambda([0.0, 0.1, 100.0]), "0 | 0.1 | 1 | 10 | 100");
        check(Scale::lambda([0.0, 7.0, 14.0]), "0 | 2 | 4 | 6 | 8 | 10 | 12 | 14");
    }

    #[test]
    fn dates_fall_on_the_calendar() {
        check(dates(-4300.0, 11680.0), "1960 | 1970 | 1980 | 1990 | 2000");
        check(dates(0.0, 200.0), "Jan 1970 | Mar 1970 | May 1970 | Jul 1970");
        check(dates(0.0, 0.5), "1 Jan | 03:00 | 06:00 | 09:00 | 12:00");
    }
}
