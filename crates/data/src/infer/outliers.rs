//! Numbers that stand far from the rest of their column: codes for a blank, and slips.
//!
//! Distances are taken from the column's centre. Some values are far if there is a jump between
//! their distance and the next one. The jump must outdo those that the column's own tail would
//! make, unless the value also looks like a code.

use std::collections::BTreeSet;

use super::parser::ColumnParser;
use crate::error::{Advice, DataError};

/// The jump that exposes a value like 999.
const CODE_JUMP: f64 = 3.0;
/// The least jump that exposes any value of a target, where one slip spoils the whole fit.
const TARGET_JUMP: f64 = 5.0;
/// The same for a feature, whose levels may have been chosen far apart.
const FEATURE_JUMP: f64 = 300.0;
/// The jump to a fill value like 1e30. No other counts in a row to predict, which may lie as far
/// out as the user likes, or among rows too few to show a tail.
const FILL_JUMP: f64 = 1e15;
const FEW_ROWS: usize = 10;
/// The most different values that are far together. More make a second mode.
const MOST_FAR: usize = 8;
/// The most different values that an experimenter may have chosen.
const MOST_LEVELS: usize = 20;
/// The number of distances, behind a jump, that show how heavy the tail is.
const TAIL: usize = 20;

/// Refuses far values that `keep` does not list. The error comes with the row of the first.
pub(super) fn check(
    parser: &ColumnParser,
    all: &[f64],
    is_target: bool,
) -> Result<(), (usize, DataError)> {
    let trained = parser.trained.map(|trained| trained.range);
    let jump = match (trained, is_target) {
        (None, _) if all.len() < FEW_ROWS => FILL_JUMP,
        (_, true) => TARGET_JUMP,
        (None, false) => FEATURE_JUMP,
        (Some(_), false) => FILL_JUMP,
    };
    if is_compact(all, trained, jump) {
        return Ok(());
    }
    let counts = |value: &f64| !value.is_nan() && !parser.reader.is_kept(*value);
    let values = all.iter().copied().chain(trained.into_iter().flatten()).filter(counts);
    let (centre, typical) = match trained {
        Some([low, high]) => (low.midpoint(high), (high - low) / 2.0),
        None => {
            let sample = all.iter().step_by(all.len() / 128 + 1).copied();
            centre_and_spread(sample.chain(first_different(all)).filter(counts))
        }
    };
    let mut far = far_values(values.clone(), centre, typical, jump);
    far.retain(|value| trained.is_none_or(|[low, high]| !(low..=high).contains(value)));
    let Some(row) = all.iter().position(|value| !far.is_empty() && far.contains(value)) else {
        return Ok(());
    };
    let [low, high] = range(values.filter(|value| !far.contains(value))).map(spell);
    let problem = format!("{} is far from the other values, {low} to {high}", spell(all[row]));
    // A negative code is advised for all columns. One like 99 may be a true value in another column.
    let recurs = |value: f64| all.iter().filter(|&&other| other == value).count() > 1;
    let is_shared = far.iter().all(|&value| value <= -100.0 && (is_code(value) || recurs(value)));
    let column = (!is_shared).then_some(&parser.name);
    let values: Vec<String> = far.into_iter().map(spell).collect();
    let advice = |key| Advice { key, column: column.cloned(), values: values.clone() };
    let error = DataError::new(problem, "")
        .advise("Correct the cell or, if it marks a missing value", advice("na"))
        .advise("If it is a true value", advice("keep"));
    Err((row, error))
}

/// Whether a quick look shows that nothing is far, as it does in most columns.
fn is_compact(all: &[f64], trained: Option<[f64; 2]>, least_jump: f64) -> bool {
    let [low, high] = range(all.iter().copied());
    let typical = match trained {
        Some([low, high]) => (high - low) / 2.0,
        None => centre_and_spread(first_different(all).into_iter()).1,
    };
    let [from, to] = trained.map_or([low, high], |[from, to]| [from.min(low), to.max(high)]);
    to - from <= least_jump * typical
        && !(may_be_code(low) || may_be_code(high) || is_round_negative(low))
}

/// A few different values, which every column offers however sparse it is.
fn first_different(all: &[f64]) -> Vec<f64> {
    const FEW: usize = 7;
    let mut found = Vec::with_capacity(FEW);
    for run in all.chunk_by(|a, b| a == b) {
        if !run[0].is_nan() && !found.contains(&run[0]) {
            found.push(run[0]);
        }
        if found.len() == FEW {
            break;
        }
    }
    found
}

fn far_values(
    values: impl Iterator<Item = f64> + Clone,
    centre: f64,
    typical: f64,
    least_jump: f64,
) -> Vec<f64> {
    let [low, high] = range(values.clone());
    // However wide a column is, a code stands out where nothing else is nearly as negative.
    if low < 0.0
        && low < high
        && low != -high
        && (is_code(low) || is_round_negative(low))
        && values.clone().all(|value| value == low || value > low / 10.0)
        && (is_code(low) || recurs_among_measurements(low, values.clone()))
    {
        return vec![low];
    }
    if typical == 0.0 {
        return Vec::new();
    }
    let farthest = farthest(values.clone(), centre, typical);
    let distances: Vec<f64> =
        farthest.iter().map(|value| (value - centre).abs()).chain([typical]).collect();
    let is_far = |&count: &usize| {
        let (jump, behind) = (distances[count - 1] / distances[count], &distances[count..]);
        let tail = &behind[..behind.len().min(TAIL)];
        // A short tail says little of how heavy it is, so it asks for a longer jump.
        let expected =
            (tail[0] / tail[tail.len() - 1]).powf(1.5) * (TAIL as f64 / tail.len() as f64);
        jump > least_jump * expected
            || (jump > CODE_JUMP && are_codes(&farthest[..count], values.clone()))
    };
    let count = (1..=farthest.len().min(MOST_FAR)).rfind(is_far).unwrap_or(0);
    farthest[..count].to_vec()
}

/// The median of the different values, and their median distance from it. Counting each value once
/// keeps both true to the data where most cells hold a zero or a code.
fn centre_and_spread(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let median = |values: &[f64]| values.get(values.len().saturating_sub(1) / 2).copied();
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let centre = median(&values).unwrap_or(0.0);
    values.retain(|&value| value != centre);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    values.sort_unstable_by(f64::total_cmp);
    (centre, median(&values).unwrap_or(0.0))
}

/// The different values that are farthest from `centre`, and beyond `floor`, from the outside in.
fn farthest(values: impl Iterator<Item = f64>, centre: f64, mut floor: f64) -> Vec<f64> {
    // The bits of distances sort as the distances do.
    let mut found = BTreeSet::new();
    for value in values {
        let distance = (value - centre).abs();
        if distance > floor
            && found.insert((distance.to_bits(), value.to_bits()))
            && found.len() > MOST_FAR + TAIL
            && let Some((nearest, _)) = found.pop_first()
        {
            floor = f64::from_bits(nearest);
        }
    }
    found.into_iter().rev().map(|(_, value)| f64::from_bits(value)).collect()
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    })
}

/// Whether a value is one that people and programs write for a blank, such as 99, -9, 999.9,
/// -999.25, 8888 or the largest integer of a type.
fn is_code(value: f64) -> bool {
    const LIMITS: [f64; 6] =
        [32_767.0, 32_768.0, 65_535.0, 2_147_483_647.0, 2_147_483_648.0, 4_294_967_295.0];
    if value.abs() < 9.0 {
        return false;
    }
    let text = value.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let repeats = |digit| whole.chars().chain(fraction.chars()).all(|c| c == digit);
    (repeats('9') && (whole.len() > 1 || (value < 0.0 && fraction.len() < 3)))
        || (whole.len() > 2 && (repeats('8') || repeats('7')))
        || value == -999.25
        || LIMITS.contains(&value.abs())
}

/// Whether a value is a code or belongs to a family of them, such as 97, 998, 77, -8 or 6999.
fn may_be_code(value: f64) -> bool {
    let size = value.abs();
    let is_near_nines = || (1..=4).any(|step| is_code(value + value.signum() * f64::from(step)));
    is_code(value)
        || (size.fract() == 0.0
            && (is_near_nines()
                || [66.0, 77.0, 88.0].contains(&size)
                || (size < 1e4 && size % 1000.0 == 999.0)))
}

/// Whether `far` values are all codes. One that is only like a code must recur, and 99.99 is none
/// among prices that end as it does.
fn are_codes(far: &[f64], all: impl Iterator<Item = f64> + Clone) -> bool {
    let cents = |value: f64| (value.fract() * 100.0).round();
    let is_price = |code: f64| {
        let mut others = all.clone().filter(|value| !far.contains(value));
        cents(code) != 0.0 && others.all(|value| cents(value) == cents(code))
    };
    let recurs = |code: f64| all.clone().filter(|&value| value == code).nth(1).is_some();
    far.iter().all(|&value| may_be_code(value))
        && far.iter().any(|&value| (is_code(value) || recurs(value)) && !is_price(value))
}

/// Whether a value is like -200, which instruments write for a failed reading.
fn is_round_negative(value: f64) -> bool {
    value < 0.0 && value % 100.0 == 0.0
}

/// Whether a value recurs in a column that has too many different values to be a designed factor.
fn recurs_among_measurements(value: f64, values: impl Iterator<Item = f64> + Clone) -> bool {
    let mut seen = BTreeSet::new();
    values.clone().filter(|&other| other == value).nth(1).is_some()
        && values.filter(|other| seen.insert(other.to_bits())).nth(MOST_LEVELS).is_some()
}

fn spell(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}
