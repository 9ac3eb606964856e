//! Rows in order of one class's probability, and the scores and curves that follow from that order.

use ridgebook_data::Rows;

use super::scores::mean_over;
use crate::evaluation::{ClassCurves, ProbabilityBin, TradeOff};
use crate::predictions::Predictions;

/// A curve keeps a point once it has moved this far from the last.
const STEP: f64 = 0.004;
/// The lower ends of the bins of probability. They are finer where a rare class lives.
const BINS: [f64; 13] = [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.0];
/// A bin with fewer rows joins the next.
const BIN_ROWS: usize = 10;

pub struct Ranked<'a> {
    rows: &'a Rows,
    observed: &'a [usize],
    predictions: &'a Predictions,
    class: usize,
    /// Each row's probability and position, the likeliest first.
    order: Vec<(f64, usize)>,
    /// Each row's rank, which tied rows share.
    ranks: Vec<usize>,
    /// The weight of the other classes and of this one above each rank, and last in all.
    above: Vec<[f64; 2]>,
}

impl<'a> Ranked<'a> {
    /// `None` unless the rows have both this class and another.
    pub fn new(rows: &'a Rows, predictions: &'a Predictions, class: usize) -> Option<Self> {
        let observed = rows.classes.as_deref()?;
        let mut order: Vec<_> =
            (0..rows.len()).map(|row| (predictions.probability(row, class), row)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Rounding must not put equal rows in order.
        let is_tied = |a: &(f64, usize), b: &(f64, usize)| a.0 - b.0 <= 1e-9 * a.0.min(1.0 - b.0);
        let (mut ranks, mut above, mut sums) = (vec![0; rows.len()], vec![[0.0; 2]], [0.0; 2]);
        for (rank, tied) in order.chunk_by(is_tied).enumerate() {
            for &(_, row) in tied {
                sums[usize::from(observed[row] == class)] += rows.weight(row);
                ranks[row] = rank;
            }
            above.push(sums);
        }
        (!sums.contains(&0.0)).then_some(Self {
            rows,
            observed,
            predictions,
            class,
            order,
            ranks,
            above,
        })
    }

    fn has_class(&self, row: usize) -> bool {
        self.observed[row] == self.class
    }

    fn totals(&self) -> [f64; 2] {
        self.above[self.above.len() - 1]
    }

    /// The chance that a row of the class outranks one of the others, and its standard error.
    pub fn auc(&self) -> [f64; 2] {
        let totals = self.totals();
        // The share of the other side against which a row is in the right order.
        let placement = |row: usize| {
            let (rank, side) = (self.ranks[row], usize::from(!self.has_class(row)));
            let higher = (self.above[rank][side] + self.above[rank + 1][side]) / 2.0 / totals[side];
            if self.has_class(row) { 1.0 - higher } else { higher }
        };
        let own = (0..self.rows.len()).filter(|&row| self.has_class(row));
        let auc = own.map(|row| self.rows.weight(row) * placement(row)).sum::<f64>() / totals[1];
        let share = |row: usize| totals[usize::from(self.has_class(row))] / (totals[0] + totals[1]);
        [auc, mean_over(self.rows, |row| (placement(row) - auc) / share(row))[1]]
    }

    /// The mean precision at the rows of the class, and its standard error.
    pub fn average_precision(&self) -> [f64; 2] {
        let [others, own] = self.totals();
        let precision = |[others, own]: [f64; 2]| own / (others + own);
        // How a row of either side moves the precisions at its own rank and below.
        let (mut pulls, mut pull, mut sum) = (vec![[0.0; 2]; self.above.len()], [0.0; 2], 0.0);
        for (rank, pair) in self.above.windows(2).enumerate().rev() {
            let (found, called) = (pair[1][1] - pair[0][1], pair[1][0] + pair[1][1]);
            sum += found * precision(pair[1]);
            pull =
                [0, 1].map(|side| pull[side] + found * (side as f64 - precision(pair[1])) / called);
            pulls[rank] = pull;
        }
        let influence = |row: usize| {
            let (rank, side) = (self.ranks[row], usize::from(self.has_class(row)));
            let direct = side as f64 * (precision(self.above[rank + 1]) - sum / own);
            (direct + pulls[rank][side]) * (others + own) / own
        };
        [sum / own, mean_over(self.rows, influence)[1]]
    }

    pub fn curves(&self) -> ClassCurves {
        let [others, own] = self.totals();
        let trade_off = |&[wrong, right]: &[f64; 2]| TradeOff {
            sensitivity: right / own,
            false_alarm_rate: wrong / others,
            precision: (wrong + right > 0.0).then(|| right / (wrong + right)),
        };
        let mut trade_offs: Vec<TradeOff> = self.above.iter().map(trade_off).collect();
        trade_offs.dedup_by(|next, last| {
            let place =
                |at: &TradeOff| [at.sensitivity, at.false_alarm_rate, at.precision.unwrap_or(2.0)];
            place(next).iter().zip(place(last)).all(|(next, last)| (next - last).abs() < STEP)
        });
        let mut called = [0.0; 2];
        for (row, &class) in self.predictions.classes.iter().flatten().enumerate() {
            called[usize::from(self.has_class(row))] +=
                f64::from(class == self.class) * self.rows.weight(row);
        }
        ClassCurves {
            class: self.class,
            prevalence: own / (others + own),
            chosen: trade_off(&called),
            calibration: self.bins(),
            trade_offs,
        }
    }

    fn bins(&self) -> Vec<ProbabilityBin> {
        let mut ends = vec![0];
        for lowest in BINS {
            let end = self.order.partition_point(|row| row.0 >= lowest);
            if end >= ends[ends.len() - 1] + BIN_ROWS && end + BIN_ROWS <= self.order.len() {
                ends.push(end);
            }
        }
        ends.push(self.order.len());
        let bin = |ends: &[usize]| {
            let members = &self.order[ends[0]..ends[1]];
            let rows =
                self.rows.select_targets(&members.iter().map(|row| row.1).collect::<Vec<_>>());
            let [observed, _] = mean_over(&rows, |at| f64::from(self.has_class(members[at].1)));
            ProbabilityBin {
                predicted: mean_over(&rows, |at| members[at].0)[0],
                interval: wilson(observed, rows.group_count() as f64),
                observed,
            }
        };
        ends.windows(2).map(bin).collect()
    }
}

/// Wilson's 95% interval for a share of so many draws.
fn wilson(share: f64, draws: f64) -> [f64; 2] {
    let prior = 1.96 * 1.96 / draws;
    let reach = (prior * share * (1.0 - share) + prior * prior / 4.0).sqrt();
    [-reach, reach].map(|reach| (share + prior / 2.0 + reach) / (1.0 + prior))
}
