//! Kernels ranked over several data sets, whose errors are in different units.
//!
//! Each data set ranks the kernels, and the ranks are averaged. Two mean ranks differ clearly if they
//! are further apart than the critical difference of Nemenyi's test.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::comparison::{Ranking, Variant};
use crate::numbers::{Estimate, Named, NumberPath, Numbers, Real};
use crate::outcome::Headline;
use crate::paired::Standing;

/// The 95% points of the studentised range of 2 to 7 means, over √2.
const NEMENYI: [f64; 6] = [1.960, 2.344, 2.569, 2.728, 2.850, 2.948];

pub struct Overall {
    /// Those that scored every kernel.
    pub data_sets: usize,
    /// The least gap between two mean ranks that is clear.
    pub critical_difference: f64,
    /// Each kernel by its name, the best first.
    pub places: Named<OverallPlace>,
}

#[derive(Serialize)]
pub struct OverallPlace {
    pub rank: usize,
    pub mean_rank: Estimate,
    /// The data sets on which no other kernel has a lower mean rank over the targets.
    pub wins: usize,
    /// How it stands to the best of the others.
    pub verdict: Standing,
}

impl Overall {
    /// `None` unless at least two data sets rank at least two kernels.
    pub fn of(variants: &[Variant], rankings: &[Ranking]) -> Option<Self> {
        let mut errors = HashMap::<&str, Vec<Real>>::new();
        for place in rankings.iter().flat_map(|ranking| &ranking.places) {
            errors.entry(&place.fit).or_default().push(place.scores.error().value);
        }
        let mut by_data = BTreeMap::<&str, Vec<&Variant>>::new();
        variants.iter().for_each(|own| by_data.entry(&own.dataset).or_default().push(own));
        let kernels: Vec<_> = by_data.values().next()?.iter().flat_map(|own| &own.kernel).collect();
        let of_data = |all: &Vec<&Variant>| {
            let found = all.iter().map(|variant| errors.get(variant.name.as_str()));
            Some(ranks(&found.collect::<Option<Vec<_>>>()?))
        };
        let table: Vec<Vec<f64>> = by_data.values().filter_map(of_data).collect();
        let point = NEMENYI.get(kernels.len().checked_sub(2)?).filter(|_| table.len() > 1)?;

        let (count, k) = (table.len() as f64, kernels.len() as f64);
        let critical_difference = point * (k * (k + 1.0) / (6.0 * count)).sqrt();
        let column = |kernel: usize| table.iter().map(move |ranks| ranks[kernel]);
        let mean = |kernel| column(kernel).sum::<f64>() / count;
        let mut order: Vec<usize> = (0..kernels.len()).collect();
        order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
        let place = |(ahead, &kernel): (usize, &usize)| {
            let (own, rival) = (mean(kernel), mean(order[usize::from(ahead == 0)]));
            let squares: f64 = column(kernel).map(|rank| (rank - own).powi(2)).sum();
            let error = (squares / (count - 1.0) / count).sqrt();
            let has_won = |ranks: &&Vec<f64>| ranks.iter().all(|&other| ranks[kernel] <= other);
            let verdict = match own - rival {
                gap if gap > critical_difference => Standing::Worse,
                gap if gap < -critical_difference => Standing::Better,
                _ => Standing::Unclear,
            };
            let mean_rank = Estimate::of([own, error], Real::exact);
            let wins = table.iter().filter(has_won).count();
            (kernels[kernel], OverallPlace { rank: ahead + 1, mean_rank, wins, verdict })
        };
        let places = order.iter().enumerate().map(place).collect();
        Some(Self { data_sets: table.len(), critical_difference, places })
    }

    /// The places, under `overall`.
    pub fn numbers(&self) -> Numbers {
        Numbers::of(&Named::from_iter([("overall", &self.places)]))
    }

    pub fn headlines(&self) -> Vec<Headline> {
        let best = &self.places.0[0].0;
        let path = NumberPath::of(["overall", best, "mean_rank"]);
        Headline::all([(format!("{best}: mean rank"), path)], &self.numbers())
    }

    /// A sentence on the best kernel, and on the others that it clearly beats.
    pub fn verdict(&self) -> String {
        let ((best, place), others) = (&self.places.0[0], &self.places.0[1..]);
        let others = others.iter().map(|(name, place)| (name.as_str(), place.verdict));
        format!(
            "Over {} data sets, {best} has the best mean rank, {:.2}. {}",
            self.data_sets,
            place.mean_rank.value.value,
            crate::comparison::against(&others.collect::<Vec<_>>())
        )
    }
}

/// Each fit's rank, averaged over the targets in which it has `errors`. Ties share their ranks.
fn ranks(errors: &[&Vec<Real>]) -> Vec<f64> {
    let ahead = |own: &Real, other: &Real| match own.value - other.value {
        gap if gap.abs() <= own.noise + other.noise => 0.5,
        gap => f64::from(gap > 0.0),
    };
    let rank = |own: &&Vec<Real>| {
        let pairs = errors.iter().flat_map(|other| own.iter().zip(*other));
        // A fit ties with itself, which gives the other half of its first rank.
        0.5 + pairs.map(|(own, other)| ahead(own, other)).sum::<f64>() / own.len() as f64
    };
    errors.iter().map(rank).collect()
}
