//! The curves of a series' figures.

use ndarray::{Array2, ArrayView1, Axis as Along};
use ridgebook_core::{Bounds, Part, Period};
use ridgebook_data::Rows;

use super::fitted::FittedSeries;
use super::method::name_of;
use crate::error::StageError;
use crate::trained::Judged;
use crate::view::{Axis, Response};

/// The most series that are drawn.
const SHOWN_SERIES: usize = 4;
/// The most steps that a figure shows of a forecast, and the most rows before it.
const AHEAD: f64 = 500.0;
const BEFORE: usize = 1500;
/// The most points of a part's curve.
const NODES: usize = 600;

#[derive(Debug, Clone)]
pub struct ForecastPicture {
    /// The time's label and scale. Each curve has a range of its own.
    pub time: Axis,
    pub response: Response,
    /// The forecasts that were scored, of the longest series.
    pub tested: Vec<Course>,
    /// The saved model's, past the last row. There are none if they need other features.
    pub ahead: Vec<Course>,
    /// The saved model's, of the longest series.
    pub parts: Vec<PartCurve>,
    /// Whether the parts after the first multiply it, and are not added.
    pub multiplies: bool,
}

/// One series and a forecast of it.
#[derive(Debug, Clone)]
pub struct Course {
    /// Its levels, or nothing if the table holds only one.
    pub name: String,
    /// Times and values, ascending, up to the first forecast.
    pub before: Vec<(f64, f64)>,
    /// The same for the rows that were forecast.
    pub after: Vec<(f64, f64)>,
    /// Times, each with the band's lower end, the forecast and the upper end.
    pub forecast: Vec<(f64, [f64; 3])>,
}

#[derive(Debug, Clone)]
pub struct PartCurve {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// One target of one series.
struct Shown<'a> {
    fitted: &'a FittedSeries<'a>,
    /// Among the rows that have a time, in its order.
    rows: &'a [usize],
    target: usize,
}

impl ForecastPicture {
    pub(super) fn new(
        scored: &FittedSeries,
        saved: &FittedSeries,
        judged: Option<&Judged>,
        target: usize,
    ) -> Result<Self, StageError> {
        let (time, shown) = (saved.timed.time, Shown::longest(saved, target));
        let tested =
            Shown::longest(scored, target).into_iter().filter_map(|own| own.tested(judged?));
        let ahead = shown.iter().filter(|_| !saved.has_features()).map(Shown::ahead);
        Ok(Self {
            time: Axis::new(time, time.min, time.max, 2),
            response: Response::of(&saved.timed.of.encoder.target, target),
            tested: tested.collect(),
            ahead: ahead.collect::<Result<_, _>>()?,
            parts: shown[0].parts()?,
            multiplies: saved.tuned[target].in_logs,
        })
    }
}

impl<'a> Shown<'a> {
    fn longest(fitted: &'a FittedSeries, target: usize) -> Vec<Self> {
        let mut series: Vec<&Vec<usize>> = fitted.fit.series.iter().collect();
        series.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        series.into_iter().take(SHOWN_SERIES).map(|rows| Self { fitted, rows, target }).collect()
    }

    fn last_row(&self) -> ArrayView1<'a, f64> {
        self.fitted.timed.rows.x.row(self.rows[self.rows.len() - 1])
    }

    /// The most steps of a forecast that can be told apart in a figure.
    fn reach(&self) -> f64 {
        let day = self.fitted.fit.cycles.iter().find(|cycle| cycle.0 == Period::Day);
        day.map_or(AHEAD, |&(_, length)| (8.0 * length).min(AHEAD))
    }

    fn time_column(&self) -> usize {
        self.fitted.timed.time.columns.start
    }

    fn point(&self, rows: &Rows, row: usize) -> (f64, f64) {
        (rows.x[[row, self.time_column()]], rows.y[[row, self.target]])
    }

    fn course(&self, after: Vec<(f64, f64)>, forecast: Vec<(f64, [f64; 3])>) -> Course {
        let start = forecast.first().map_or(f64::INFINITY, |first| first.0);
        let points = self.rows.iter().rev().map(|&row| self.point(&self.fitted.timed.rows, row));
        let count = (3 * forecast.len()).clamp(200, BEFORE);
        let mut before: Vec<_> = points.filter(|point| point.0 < start).take(count).collect();
        before.reverse();
        let row = self.last_row().to_vec();
        let levels =
            self.fitted.keys().map(|key| format!("{} {}", key.label, key.format(key.get(&row))));
        Course { name: levels.collect::<Vec<_>>().join(", "), before, after, forecast }
    }

    fn tested(&self, Judged { rows, model, .. }: &Judged) -> Option<Course> {
        let (own, band) = (self.last_row(), model.band.as_ref()?);
        let keys = || self.fitted.fit.keys.iter().flat_map(Clone::clone);
        let is_own = |&row: &usize| keys().all(|column| rows.x[[row, column]] == own[column]);
        let time = |row: usize| self.point(rows, row).0;
        let mut tested: Vec<usize> = (0..rows.len()).filter(is_own).collect();
        tested.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
        let end = time(*tested.first()?) + self.reach() * self.fitted.fit.step;
        tested.truncate(tested.partition_point(|&row| time(row) <= end).min(BEFORE));
        let ends = |&row: &usize| {
            (
                time(row),
                [&band.lower, &model.values, &band.upper].map(|end| end[[row, self.target]]),
            )
        };
        let after = tested.iter().map(|&row| self.point(rows, row)).collect();
        Some(self.course(after, tested.iter().map(ends).collect()))
    }

    /// The last row at other times, each so many `steps` from it.
    fn moved(&self, steps: impl Iterator<Item = f64>) -> Array2<f64> {
        let (row, time, steps) = (self.last_row(), self.time_column(), Vec::from_iter(steps));
        Array2::from_shape_fn((steps.len(), row.len()), |(at, column)| {
            row[column] + if column == time { steps[at] * self.fitted.fit.step } else { 0.0 }
        })
    }

    /// A fifth as far as the series is long, and at least once round its longest cycle.
    fn ahead(&self) -> Result<Course, StageError> {
        let fit = &self.fitted.fit;
        let fifth = self.span() / 5.0;
        let steps =
            fit.cycles.iter().map(|cycle| cycle.1).fold(fifth, f64::max).clamp(2.0, self.reach());
        let x = self.moved((1..=steps.round() as u32).map(f64::from));
        let (middle, [lower, upper]) = (fit.model.predict(x.view())?, fit.model.band(x.view())?);
        let [least, most] = self.fitted.timed.of.domain.bounds[self.target];
        let bounds = Bounds { lower: least, upper: most };
        let ends = |row: usize| {
            let held = |end: &Array2<f64>| bounds.hold(end[[row, self.target]]);
            (x[[row, self.time_column()]], [&lower, &middle, &upper].map(held))
        };
        Ok(self.course(Vec::new(), (0..x.nrows()).map(ends).collect()))
    }

    /// In steps.
    fn span(&self) -> f64 {
        let first = self.point(&self.fitted.timed.rows, self.rows[0]).0;
        (self.last_row()[self.time_column()] - first) / self.fitted.fit.step
    }

    /// Each cycle over its last three turns, and the other parts over the whole series.
    fn parts(&self) -> Result<Vec<PartCurve>, StageError> {
        let fit = &self.fitted.fit;
        let rows: Vec<usize> =
            self.rows.iter().copied().step_by(self.rows.len().div_ceil(NODES)).collect();
        let mut nodes = vec![self.fitted.timed.rows.x.select(Along(0), &rows)];
        for &(_, length) in &fit.cycles {
            let steps = (3.0 * length).min(self.span()).round() as usize;
            let back = (0..=steps).step_by(steps.div_ceil(NODES).max(1));
            nodes.push(self.moved(back.map(|step| step as f64 - steps as f64)));
        }
        let views: Vec<_> = nodes.iter().map(|own| own.view()).collect();
        let x = ndarray::concatenate(Along(0), &views).expect("all have the encoder's columns");
        let curve = |(part, values): (Part, Vec<f64>)| {
            let own = fit.cycles.iter().position(|cycle| Part::Cycle(cycle.0) == part);
            let own = own.map_or(0, |cycle| cycle + 1);
            let first: usize = nodes[..own].iter().map(Array2::nrows).sum();
            let times = nodes[own].column(self.time_column());
            let name = match part {
                Part::Trend => "Trend".to_owned(),
                Part::Level => "Wandering level".to_owned(),
                Part::Cycle(period) => format!("Cycle: {}", name_of(period)),
                Part::Features => "Other features".to_owned(),
            };
            PartCurve {
                name,
                points: times.iter().copied().zip(values[first..].iter().copied()).collect(),
            }
        };
        Ok(fit.model.parts(x.view(), self.target)?.into_iter().map(curve).collect())
    }
}
