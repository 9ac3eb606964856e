//! Measurements and times that are written as text, and would pass for names or for classes.

use std::collections::HashMap;

use super::column::{Column, FEW_LEVELS};
use crate::cell::{date, is_number};
use crate::error::{DataError, Result, quoted};
use crate::infer::UNCLEAR_ENDING;

/// Any three capitals would take in names such as `LOT 12`.
const CURRENCIES: &str = "USD EUR GBP JPY CNY CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK ZAR KRW SGD HKD US$ R$ Rs kr";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form<'a> {
    Unit(&'a str),
    /// A number, then a space or with a fraction, then any unit: `500 g` and `1.2kg` but not `12A`.
    AnyUnit,
    Uncertainty,
    Fortran,
    UnclearTime,
}

/// Refuses a column whose levels are mostly of one such form. A feature with a few recurring
/// levels, such as doses, does no harm as a category.
pub(super) fn check(column: &Column, lines: &[u64], is_target: bool) -> Result<()> {
    let levels = column.levels.len();
    let filled = || column.values.iter().filter(|value| !value.is_nan()).count();
    if levels < 3 || !(is_target || levels > FEW_LEVELS || levels * 4 > filled() * 3) {
        return Ok(());
    }
    // The first levels tell, and a column of names may have millions.
    let sampled = levels.min(1000);
    let mut found: HashMap<Form<'_>, (usize, usize)> = HashMap::new();
    for (at, level) in column.levels.iter().enumerate().take(sampled) {
        let form = form(level);
        let is_plain = matches!(form, Some(Form::Unit(_))) && level.contains([' ', '.', ',']);
        for form in form.into_iter().chain(is_plain.then_some(Form::AnyUnit)) {
            found.entry(form).or_insert((at, 0)).1 += 1;
        }
    }
    // Addresses also start with a number, but have many words after it.
    if found.len() > 6 {
        found.remove(&Form::AnyUnit);
    }
    let common = found.into_iter().filter(|(_, (_, count))| count * 2 > sampled);
    let Some((form, (level, _))) = common.min_by_key(|&(_, (first, _))| first) else {
        return Ok(());
    };
    let (problem, fix) = match form {
        Form::Unit(_) | Form::AnyUnit => {
            ("is a number with a unit", "Move the unit to the header, with every cell in that unit")
        }
        Form::Uncertainty => {
            ("is a number with an uncertainty", "Keep only the number in each cell")
        }
        Form::Fortran => ("is a number with a Fortran exponent", "Write E in place of D"),
        Form::UnclearTime => UNCLEAR_ENDING,
    };
    let problem = format!("{} {problem}, as are other cells", quoted(&column.levels[level]));
    let may_be_levels = (form != Form::UnclearTime).then_some(column.name.as_str());
    let error = DataError::new(problem, fix).or_retype(may_be_levels, "category");
    Err(error.on_line(lines[column.first_row_of(level)]).in_column(&column.name))
}

fn form(level: &str) -> Option<Form<'_>> {
    let before = |mark: &str| level.split_once(mark).filter(|(number, _)| is_number(number.trim()));
    let is_exponent =
        |(_, exponent): (&str, &str)| exponent.parse::<i16>().is_ok() && level.contains(['.', '+']);
    if ["±", "+/-", "+-"].into_iter().any(|mark| before(mark).is_some()) {
        Some(Form::Uncertainty)
    } else if before("D").or(before("d")).is_some_and(is_exponent) {
        Some(Form::Fortran)
    } else if date::has_unclear_ending(level) {
        Some(Form::UnclearTime)
    } else {
        unit(level).map(Form::Unit)
    }
}

fn unit(level: &str) -> Option<&str> {
    let is_letter = |c: char| c.is_alphabetic() || "°/²³".contains(c);
    let is_price = |code: &&str| level.strip_prefix(code).is_some_and(|n| is_number(n.trim()));
    let spaced = level.rsplit_once(' ').filter(|(_, unit)| unit.starts_with(is_letter));
    let attached = level.split_at(level.trim_end_matches(|c| is_letter(c) || c == ' ').len());
    let is_unit = |(number, unit): &(&str, &str)| {
        is_number(number) && !["", "st", "nd", "rd", "th"].contains(unit)
    };
    let suffix = spaced.into_iter().chain([attached]).find(is_unit).map(|(_, unit)| unit.trim());
    suffix.or_else(|| CURRENCIES.split(' ').find(is_price))
}
