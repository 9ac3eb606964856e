//! Running sums of a table's columns, and how well a row agrees with them.

use crate::cell::read_number;

/// A cell's number with a decimal point and with a decimal comma, or NaN. The file has not yet been
/// read far enough to choose.
pub(super) type Number = [f64; 2];

#[inline]
pub(super) fn number(cell: &str) -> Number {
    if cell.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return [f64::NAN; 2];
    }
    match read_number(cell) {
        Some(([point, comma, _], _)) if !point.is_infinite() => [point, comma],
        _ => [f64::NAN; 2],
    }
}

pub(super) fn is_number(number: &Number) -> bool {
    number.iter().any(|value| !value.is_nan())
}

/// The sums of some rows.
#[derive(Clone)]
pub(super) struct ColumnSums {
    pub rows: usize,
    columns: Vec<[Sum; 2]>,
}

#[derive(Clone, Copy)]
struct Sum {
    total: f64,
    terms: f64,
    /// The least and the most of the numbers in rows that have no label.
    least: f64,
    most: f64,
}

impl Sum {
    const EMPTY: Self =
        Self { total: 0.0, terms: 0.0, least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn largest(self) -> f64 {
        greater(greater(self.most, -self.least), 0.0)
    }

    fn range(self) -> f64 {
        greater(self.most - self.least, 0.0)
    }
}

/// How a row's numbers stand to the sums, or to the means, of some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    matches: usize,
    misses: usize,
    /// The matches that are evidence, unlike that of a zero or a constant, and their digits in all.
    telling: usize,
    pub digits: f64,
    /// The most times that a matching sum is larger than any number of its column.
    pub excess: f64,
}

impl ColumnSums {
    pub fn new(columns: usize) -> Self {
        Self { rows: 0, columns: vec![[Sum::EMPTY; 2]; columns] }
    }

    pub fn add(&mut self, row: &[Number]) {
        self.rows += 1;
        for (sum, &value) in self.columns.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
            if !value.is_nan() {
                (sum.total, sum.terms) = (sum.total + value, sum.terms + 1.0);
            }
        }
    }

    /// Notes the sizes of an ordinary row's numbers.
    pub fn widen(&mut self, row: &[Number]) {
        for (sum, value) in self.columns.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
            (sum.least, sum.most) = (-greater(-value, -sum.least), greater(*value, sum.most));
        }
    }

    /// Whether, in most columns, the mean of `others` is over twice the largest ordinary number.
    pub fn is_dwarfed_by(&self, others: &Self) -> bool {
        let pairs = self.columns.as_flattened().iter().zip(others.columns.as_flattened());
        let pairs = pairs.filter(|(own, other)| own.terms > 0.0 && other.terms > 0.0);
        let large = pairs
            .clone()
            .filter(|(own, other)| other.total.abs() / other.terms > 2.0 * own.largest());
        large.count() * 2 > pairs.count()
    }

    /// The sums of the rows that are not among `part`.
    pub fn less(&self, part: &Self) -> Self {
        let mut rest = Self { rows: self.rows - part.rows, columns: self.columns.clone() };
        for (sum, part) in
            rest.columns.as_flattened_mut().iter_mut().zip(part.columns.as_flattened())
        {
            (sum.total, sum.terms) = (sum.total - part.total, sum.terms - part.terms);
        }
        rest
    }

    /// The totals as a row, each divided by `divisor`.
    pub fn totals(&self, divisor: f64) -> Vec<Number> {
        let total = |sum: Sum| if sum.terms > 0.0 { sum.total / divisor } else { f64::NAN };
        self.columns.iter().map(|sums| sums.map(total)).collect()
    }

    /// Whether a row has a number that is this many times larger than any in its column.
    pub fn is_exceeded(&self, row: &[Number], times: f64) -> bool {
        let mut pairs = self.columns.as_flattened().iter().zip(row.as_flattened());
        pairs.any(|(sum, value)| {
            value.abs() >= times * greater(sum.largest(), f64::MIN_POSITIVE) && sum.terms > 0.0
        })
    }

    /// Whether the first few numbers of a row could be totals, which for most rows they cannot.
    pub fn may_match(&self, since: &Self, row: &[Number], slack: f64) -> bool {
        let mut numbers = row.iter().enumerate().filter(|(_, number)| is_number(number));
        let end = numbers.nth(2).map_or(row.len(), |(at, _)| at + 1);
        self.as_total(since, &row[..end], slack).is_full()
    }

    /// Compares a row with the sums of the rows after `since`. A total may be off by the share
    /// `slack`, since it may have been added up before its terms were rounded. For a price or a year
    /// it may hold the mean, which tells nothing either way.
    pub fn as_total(&self, since: &Self, row: &[Number], slack: f64) -> Agreement {
        self.compare(since, row, |value, sum| {
            if !rounds_to(sum.total, value, slack) {
                return rounds_to(sum.total / sum.terms, value, 1e-12).then_some((0.0, 0.0));
            }
            let precision = step(value).max(2.0 * (value - sum.total).abs());
            Some(((value.abs() / precision).log10(), value.abs() / sum.largest()))
        })
    }

    /// Compares a row with the means of the rows after `since`.
    pub fn as_mean(&self, since: &Self, row: &[Number]) -> Agreement {
        self.compare(since, row, |value, sum| {
            // An ordinary row often lies within a tenth of the range of the mean, so one digit is free.
            let digits = || (sum.range() / step(value)).log10() - 1.0;
            rounds_to(sum.total / sum.terms, value, 1e-12).then(|| (digits(), 0.0))
        })
    }

    /// `matching` gives the digits and the excess of a number that matches.
    fn compare(
        &self,
        since: &Self,
        row: &[Number],
        matching: impl Fn(f64, Sum) -> Option<(f64, f64)>,
    ) -> Agreement {
        let mut agreement = Agreement::default();
        for (at, number) in row.iter().enumerate().filter(|(_, number)| is_number(number)) {
            let found = (0..2).find_map(|mark| {
                let (now, then) = (self.columns[at][mark], since.columns[at][mark]);
                let sum =
                    Sum { total: now.total - then.total, terms: now.terms - then.terms, ..now };
                (sum.terms > 0.0).then(|| matching(number[mark], sum))?
            });
            let Some((digits, excess)) = found else {
                agreement.misses += 1;
                continue;
            };
            agreement.matches += 1;
            if digits > 0.0 {
                agreement.telling += 1;
                agreement.digits += digits;
                agreement.excess = agreement.excess.max(excess);
            }
        }
        agreement
    }
}

impl Agreement {
    /// Whether chance is out of the question, even among many rows of one label.
    pub fn is_certain(self) -> bool {
        self.has(4.0) && self.excess > 1.5
    }

    pub fn is_full(self) -> bool {
        self.matches > 0 && self.misses == 0
    }

    /// Whether this many digits match, in as many numbers as miss. Those may be years or ratios.
    pub fn has(self, digits: f64) -> bool {
        self.telling >= self.misses && self.digits >= digits
    }
}

/// The greater number, or `b` if `a` is NaN. This is one instruction, which `f64::max` is not.
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Whether `shown` is `exact` in fewer decimals, give or take the share `slack`.
fn rounds_to(exact: f64, shown: f64, slack: f64) -> bool {
    let error = (shown - exact).abs() - slack * shown.abs();
    // Each decimal that is shown makes the error ten times smaller. Most rows fail at the first.
    let units = std::iter::successors(Some(1.0), |unit| Some(unit / 10.0)).take(24);
    error <= 0.0
        || units.take_while(|unit| error <= unit / 2.0).any(|unit| is_multiple(shown, unit))
}

fn is_multiple(value: f64, unit: f64) -> bool {
    (value - (value / unit).round() * unit).abs() <= 1e-14 * value.abs()
}

/// The place of a number's last digit that is not zero: 0.01 for 2.25, and 100 for 1,300.
fn step(value: f64) -> f64 {
    if value == 0.0 {
        return 1.0;
    }
    let first = value.abs().log10().floor() as i32;
    let mut steps =
        std::iter::successors(Some(10f64.powi(first)), |step| Some(step / 10.0)).take(12);
    steps.find(|&step| is_multiple(value, step)).unwrap_or(1e-11 * value.abs())
}
