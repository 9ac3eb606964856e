//! Whether dates like `24/01/15` may start with the year.

use crate::cell::{Readings, date};
use crate::spec::DateOrder;

pub(super) const YEAR_FIRST: usize = DateOrder::YearFirst as usize;

/// The dates that each order of day, month and year makes of the ambiguous cells.
#[derive(Default, Clone)]
pub(super) struct DateSpans {
    bounds: [Option<(f64, f64)>; 3],
    previous: Readings,
    /// How often a date is earlier than the one above it.
    falls: [usize; 3],
    /// Whether a date, read year first, is neither the first nor the last of its month.
    mid_month: bool,
}

impl DateSpans {
    pub fn add(&mut self, readings: Readings) {
        let year_first = readings[YEAR_FIRST];
        self.append(&Self {
            bounds: readings.map(|days| (!days.is_nan()).then_some((days, days))),
            previous: readings,
            falls: [0, 1, 2].map(|order| usize::from(readings[order] < self.previous[order])),
            mid_month: self.mid_month || !(year_first.is_nan() || date::is_month_edge(year_first)),
        });
    }

    pub fn append(&mut self, later: &Self) {
        for (all, later) in self.bounds.iter_mut().zip(later.bounds) {
            *all = all.iter().copied().chain(later).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        }
        self.previous = later.previous;
        self.falls = [0, 1, 2].map(|order| self.falls[order] + later.falls[order]);
        self.mid_month |= later.mid_month;
    }

    pub fn days(&self, order: usize) -> Option<f64> {
        self.bounds[order].map(|(from, to)| to - from)
    }

    /// Nearly every `dd/mm/yy` is also a `yy/mm/dd`. The first numbers are days if they stay in one
    /// month or reach a month's end, and if as years they would scatter the rows and not sort them.
    pub fn rule_out_year_first(&self, rival: usize) -> bool {
        /// 1 January 2028, from which on a year's digits are those of a month's end.
        const YEAR_28: f64 = 21_184.0;
        let Some(((from, to), days)) = self.bounds[YEAR_FIRST].zip(self.days(rival)) else {
            return false;
        };
        self.mid_month
            && (days <= 31.0 || to >= YEAR_28)
            && to - from > 1.25 * days
            && self.falls[YEAR_FIRST] * 2 >= self.falls[rival]
    }
}
