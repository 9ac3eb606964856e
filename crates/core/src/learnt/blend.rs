//! Solves one target's members, and blends them by their errors on rows that taught them nothing.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, Axis, aview1};

use super::Target;
use super::additive::Additive;
use super::lesson::{Members, Taught};
use super::map::Map;
use super::model::{Blend, Member};
use super::response::{Response, Scale};
use super::shares::percents;
use super::solve::{CONSTANT, Solved, System};
use crate::error::Error;
use crate::estimator::Precision;
use crate::holdout::Holdout;
use crate::kernel::{Kernel, ScaledKernel};
use crate::moments::Moments;
use crate::problem::Problem;
use crate::progress::{Progress, Task};
use crate::spread::{SampledSpreads, Spread, SpreadInputs};

/// The most rows that stand for all in a spread.
const SPREAD_ROWS: usize = 4000;

pub(super) struct Blended {
    pub blend: Blend,
    /// The members that have a share.
    pub taught: Members,
    /// The kept rows by outputs.
    pub left_out: Array2<f64>,
    pub spreads: Option<SampledSpreads>,
    pub precision: Precision,
}

impl Target<'_> {
    /// Members that have no shares yet get them here.
    pub fn blend(
        &self,
        mut taught: Members,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Blended, Error> {
        let (kept, folds) = (self.folds.kept(), self.folds.members.len());
        let solves = taught.kernels.len() * if folds == 1 { 1 } else { folds + 1 };
        let task = Task::new(progress, "fitting the members", solves * System::steps(self.plan));
        let solved = taught.kernels.iter().map(|taught| self.member(taught, &kept, &task));
        let solved: Vec<(Member, Array2<f64>)> = solved.collect::<Result<_, _>>()?;
        let is_new = taught.total() == 0.0;
        let additive =
            if is_new || taught.additive > 0 { self.additive(&kept, seed)? } else { None };
        if taught.additive > 0 && additive.is_none() {
            return Err(Error::Invalid("the lesson was learnt on other rows"));
        }
        if is_new {
            let left_out = solved.iter().map(|own| &own.1).chain(additive.iter().map(|own| &own.1));
            let shares =
                taught.kernels.iter_mut().map(|own| &mut own.percent).chain([&mut taught.additive]);
            shares
                .zip(self.percents(left_out, &kept))
                .for_each(|(share, percent)| *share = percent);
        }

        let (total, percent) = (taught.total(), taught.additive);
        let mut left_out = Array2::zeros((kept.len(), self.y.ncols()));
        let additive = additive.filter(|_| percent > 0).map(|(member, values)| {
            let share = f64::from(percent) / total;
            left_out.scaled_add(share, &values);
            Additive { share, ..member }
        });
        let mut all: Vec<_> = taught
            .kernels
            .into_iter()
            .zip(solved)
            .filter(|(taught, _)| taught.percent > 0)
            .collect();
        all.sort_by_key(|(taught, _)| std::cmp::Reverse(taught.percent));
        let (mut kernels, mut members) = (Vec::new(), Vec::new());
        for (own, (member, values)) in all {
            let share = f64::from(own.percent) / total;
            left_out.scaled_add(share, &values);
            members.push(Member { share, ..member });
            kernels.push(own);
        }
        let spread = members
            .first()
            .filter(|_| !self.classes)
            .map(|first| self.spread(&first.map, &kept, seed));
        let (spread, spreads) = spread.transpose()?.unzip();
        let precision = self.precision(&kernels, &members);
        let (blend, taught) =
            (Blend { members, additive, spread }, Members { kernels, additive: percent });
        Ok(Blended { blend, taught, left_out, spreads, precision })
    }

    fn percents<'v>(
        &self,
        left_out: impl Iterator<Item = &'v Array2<f64>>,
        kept: &[usize],
    ) -> Vec<u8> {
        let scales = self.weights_of(kept).mapv_into(f64::sqrt).insert_axis(Axis(1));
        let y = self.y.select(Axis(0), kept);
        let errors: Vec<_> = left_out.map(|values| (values - &y) * &scales).collect();
        percents(&errors, (self.folds.group_count * kept.len() / self.y.nrows()).max(1))
    }

    pub fn weights_of(&self, rows: &[usize]) -> Array1<f64> {
        self.weights.map_or(Array1::ones(rows.len()), |all| aview1(all).select(Axis(0), rows))
    }

    /// A member, and its left-out values for the `kept` rows, each under the map that never saw it.
    fn member(
        &self,
        taught: &Taught,
        kept: &[usize],
        task: &Task,
    ) -> Result<(Member, Array2<f64>), Error> {
        let (response, folds) = (Response::new(self.y, self.weights, taught.scale), self.folds);
        let mut left_out = Array2::zeros((kept.len(), self.y.ncols()));
        let mut solve = |map: &Map, wanted: &[bool]| -> Result<Solved, Error> {
            let solved = self.solve(map, &response, wanted, task)?;
            for (row, values) in &solved.left_out {
                left_out.row_mut(kept.partition_point(|other| other < row)).assign(&aview1(values));
            }
            Ok(solved)
        };
        let map = taught.final_map();
        let Solved { tree, leaves, .. } = match &folds.members[..] {
            [only] if taught.whole.is_none() => solve(&map, only)?,
            all => {
                taught
                    .folds
                    .iter()
                    .zip(all)
                    .try_for_each(|(map, fold)| solve(&map.map(), fold).map(drop))?;
                solve(&map, &vec![false; self.y.nrows()])?
            }
        };
        let mut units = response.units.clone();
        if units.scale != Scale::Plain {
            let total = |values: Array2<f64>| values.column(0).dot(&self.weights_of(kept));
            let factor =
                total(self.y.select(Axis(0), kept)) / total(units.restore(left_out.clone()));
            units.factor = if factor.is_normal() { factor } else { 1.0 };
        }
        let left_out =
            crate::predictor::finite(units.restore(left_out)).or(Err(Error::Overflow))?;
        Ok((Member { share: 0.0, map, units, tree, leaves, points: OnceLock::new() }, left_out))
    }

    pub(super) fn solve(
        &self,
        map: &Map,
        response: &Response,
        wanted: &[bool],
        task: &Task,
    ) -> Result<Solved, Error> {
        let (points, terms) = (&map.apply_to_all(self.basis, self.x), &map.terms(self.basis));
        let labels = &self.folds.labels;
        // Very heavy rows can lift the rounding of the Gram matrix above λ.
        let heaviest = response.root_weights.iter().fold(1.0, |most: f64, s| most.max(s * s));
        let lambda = map.lambda.max(1e-11 * heaviest);
        System { points, terms, lambda, response, labels, wanted }.solve(
            self.plan,
            &self.folds.order,
            task,
        )
    }

    /// The spread under `map`, and its values at some of the `kept` rows.
    fn spread(
        &self,
        map: &Map,
        kept: &[usize],
        seed: u64,
    ) -> Result<(Spread, SampledSpreads), Error> {
        let is_kept = |row: &usize| kept.binary_search(row).is_ok();
        let order = || self.folds.order.iter().copied();
        let mut rows: Vec<usize> = order().filter(is_kept).take(SPREAD_ROWS + 1000).collect();
        let calibrating: Vec<usize> = (0..rows.len()).collect();
        rows.extend(
            order().filter(|row| !is_kept(row)).take(SPREAD_ROWS.saturating_sub(rows.len())),
        );

        let (z, y) = (map.apply(self.basis, self.x, &rows), self.y.select(Axis(0), &rows));
        let plain = ScaledKernel::shared(Kernel::Linear, 1.0, z.width());
        let kernel = ScaledKernel { terms: map.terms(self.basis), ..plain };
        let labels: Vec<usize> = rows.iter().map(|&row| self.folds.labels[row]).collect();
        let inputs = SpreadInputs {
            holdout: &Holdout::by_label(&labels),
            lambdas: &[map.lambda],
            effective_dimensions: &[0.0],
            rows: Some(&calibrating),
            seed,
        };
        let (spread, mut sampled) = Spread::new(Problem::new(z.view(), y.view()), &kernel, inputs)?;
        sampled.rows.iter_mut().for_each(|at| *at = rows[*at]);
        Ok((spread, sampled))
    }

    fn precision(&self, taught: &[Taught], members: &[Member]) -> Precision {
        // No eigenvalue is above the trace.
        let trace = (1.0 + CONSTANT) * (self.plan.sizes.inner + self.plan.sizes.halo) as f64;
        let rounding = |(taught, member): (&Taught, &Member)| {
            let lambda =
                taught.folds.iter().map(|map| map.map().lambda).fold(member.map.lambda, f64::min);
            member.share * f64::EPSILON * trace / lambda
        };
        let deviation = Moments::of(self.y, self.weights).std_devs.into_iter().fold(0.0, f64::max);
        let rounding: f64 = taught.iter().zip(members).map(rounding).sum();
        // Logistic regression stops within about this of its optimum.
        Precision::new(rounding + if self.classes { 1e-8 } else { 0.0 }, deviation * deviation, 0.0)
    }
}
