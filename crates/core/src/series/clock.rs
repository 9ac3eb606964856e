//! The unit of time of a series, and the cycles that its rows cover.

/// The mean lengths of the calendar, in days.
const YEAR: f64 = 365.2425;
const MONTH: f64 = YEAR / 12.0;
/// Each cycle of the calendar, with its days and the most harmonics that it gets.
const CALENDAR: [(Period, f64, usize); 3] =
    [(Period::Day, 1.0, 12), (Period::Week, 7.0, 35), (Period::Year, YEAR, 20)];
/// About the most states of a kernel in time, which has two for each harmonic.
pub(super) const MOST_STATES: usize = 140;
/// How often the rows must go round a cycle.
const TURNS: f64 = 1.5;

/// What a cycle repeats with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// 24 hours.
    Day,
    /// Seven days.
    Week,
    /// The calendar's mean year.
    Year,
    /// So many steps of a time that is a plain number.
    Steps(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cycle {
    pub period: Period,
    /// In steps.
    pub length: f64,
    /// The multiples of its frequency that it holds, ascending.
    pub harmonics: Vec<usize>,
}

/// Counts time in steps, the usual gap between the rows of a series.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Clock {
    pub origin: f64,
    pub step: f64,
    /// Whether a date stands for its month, so that all months are equally long.
    pub by_month: bool,
}

impl Clock {
    /// `series` holds the ascending times of each series. Dates count in days.
    pub fn new(series: &[Vec<f64>], is_date: bool) -> Self {
        let times = || series.iter().flatten().copied();
        let origin = times().fold(f64::MIN, f64::max);
        let gap = gap_at(series, 0.5);
        let is_on_a_month = |time: f64| {
            let months = (time - origin) / MONTH;
            (months - months.round()).abs() * MONTH < 5.0
        };
        let by_month = is_date && gap > 0.8 * MONTH && times().all(is_on_a_month);
        // A gap between timestamps is whole seconds, less the rounding of their days.
        let step = match (by_month, (gap * 86_400.0).round()) {
            (true, _) => (gap / MONTH).round() * MONTH,
            (false, seconds @ 1.0..) if is_date && (gap * 86_400.0 - seconds).abs() < 1e-4 => {
                seconds / 86_400.0
            }
            _ => gap,
        };
        Self { origin, step, by_month }
    }

    pub fn steps(self, time: f64) -> f64 {
        let elapsed = time - self.origin;
        let elapsed = if self.by_month { (elapsed / MONTH).round() * MONTH } else { elapsed };
        let steps = elapsed / self.step;
        if (steps - steps.round()).abs() < 1e-6 { steps.round() } else { steps }
    }

    /// The calendar's cycles that `series`, in steps, go round often enough and see more than once a turn.
    pub fn calendar(self, series: &[Vec<f64>]) -> Vec<Cycle> {
        let (span, finest) = (longest_span(series), gap_at(series, 0.1));
        let mut cycles: Vec<Cycle> = Vec::new();
        for (period, days, most) in CALENDAR {
            let length = days / self.step;
            let count = ((length / finest / 2.0 + 1e-6) as usize).min(most);
            // The day holds every seventh harmonic of the week.
            let in_day =
                |k: usize| period == Period::Week && !cycles.is_empty() && k.is_multiple_of(7);
            let harmonics: Vec<usize> = (1..=count).filter(|&k| !in_day(k)).collect();
            if count > 0 && span + 1.0 >= TURNS * length {
                cycles.push(Cycle { period, length, harmonics });
            }
        }
        cycles
    }
}

/// The cycle of a series without a calendar: the lag at which its changes clearly repeat.
pub(super) fn repeating_lag(times: &[f64], values: &[f64]) -> Option<Cycle> {
    const LATEST_STEPS: usize = 4000;
    const LONGEST_LAG: usize = 400;
    let last = *times.last()?;
    let mut grid = vec![f64::NAN; ((last - times[0]).round() as usize).min(LATEST_STEPS) + 1];
    for (time, &value) in times.iter().zip(values) {
        grid.get_mut((last - time).round() as usize).into_iter().for_each(|cell| *cell = value);
    }
    let mut changes: Vec<f64> = grid.windows(2).map(|pair| pair[0] - pair[1]).collect();
    let known = changes.iter().filter(|change| !change.is_nan());
    let (count, sum) = known.fold((0.0, 0.0), |(count, sum), change| (count + 1.0, sum + change));
    changes.iter_mut().for_each(|c| *c = if c.is_nan() { 0.0 } else { *c - sum / count });
    let product = |lag: usize| crate::matrix::dot(&changes[lag..], &changes[..changes.len() - lag]);
    let correlations: Vec<f64> =
        (0..=(changes.len() / 3).min(LONGEST_LAG)).map(|lag| product(lag) / product(0)).collect();
    // Changes that merely persist are alike at every short lag, so a cycle starts after a dip.
    let dip = correlations.iter().position(|&correlation| correlation < 0.0)?;
    let best = correlations[dip..].iter().copied().fold(0.0, f64::max);
    // Multiples of the cycle repeat as well, and the shortest is the cycle itself.
    let is_peak = |&lag: &usize| {
        correlations[lag] > 0.8 * best
            && correlations.get(lag + 1).is_none_or(|&next| next < correlations[lag])
    };
    let lag = (dip.max(2)..correlations.len()).find(is_peak)?;
    (best > (4.0 / f64::sqrt(count)).min(0.55)).then(|| Cycle {
        period: Period::Steps(lag),
        length: lag as f64,
        harmonics: (1..=(lag / 2).min(20)).collect(),
    })
}

pub(super) fn longest_span(series: &[Vec<f64>]) -> f64 {
    series.iter().map(|times| times[times.len() - 1] - times[0]).fold(0.0, f64::max)
}

/// The gap between two times of a series that this `share` of them falls short of.
fn gap_at(series: &[Vec<f64>], share: f64) -> f64 {
    let gaps = series.iter().flat_map(|times| times.windows(2)).map(|pair| pair[1] - pair[0]);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > 0.0).collect();
    match gaps.len().checked_sub(1) {
        Some(last) => {
            *gaps.select_nth_unstable_by((share * last as f64) as usize, f64::total_cmp).1
        }
        None => 1.0,
    }
}
