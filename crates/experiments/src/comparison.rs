//! Several fits side by side: a stage's variants, or the stages that a `compare` names.

use serde::Serialize;

use crate::diagnostics::scores::all_scores;
use crate::evaluation::Scores;
use crate::folds::coarsest;
use crate::numbers::{Named, NumberPath, Numbers};
use crate::outcome::Headline;
use crate::paired::{Gain, Standing};
use crate::path::{OfTarget, Targets};
use crate::unseen::Unseen;

/// Each fit is paired with this many of the best, so that the numbers grow only with the fits.
const RIVALS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Variant {
    pub name: String,
    /// The data set's name in the config.
    pub dataset: String,
    /// The kernel's name, if the stage has one.
    pub kernel: Option<String>,
    /// The variant's headline numbers; the figure shows the first.
    pub headlines: Vec<Headline>,
    /// Whether the fit is an approximation.
    pub approximate: bool,
}

/// A fit that enters a comparison.
pub struct Contender {
    pub name: String,
    pub unseen: Unseen,
    pub approximate: bool,
}

/// Fits that held out the same rows, in order of their error in one target.
#[derive(Debug, Clone)]
pub struct Ranking {
    pub target: String,
    /// Whether the fits have other targets too.
    pub is_one_of_several: bool,
    /// The rows, as in "test RMSE".
    pub on: String,
    /// Whether those rows also tuned one of the fits.
    pub optimistic: bool,
    /// At least two, the best first.
    pub places: Vec<Place>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Place {
    /// The contender's name.
    #[serde(skip)]
    pub fit: String,
    #[serde(skip)]
    pub target: String,
    #[serde(skip)]
    pub approximate: bool,
    pub rank: usize,
    #[serde(flatten)]
    pub scores: Scores,
    /// Over the best few of the others, in their order.
    pub gain_over: Named<Gain>,
    /// How it stands to the best of the others.
    pub verdict: Standing,
}

impl OfTarget for &Place {
    fn name(&self) -> &str {
        &self.target
    }
}

impl Place {
    /// The best of the others, and the gain over it.
    pub fn rival(&self) -> (&str, Gain) {
        let (name, gain) = &self.gain_over.0[0];
        (name, *gain)
    }
}

/// A ranking for each target of each set of contenders that held out the same rows.
pub fn rank(contenders: &[Contender]) -> Vec<Ranking> {
    let mut fields: Vec<Vec<&Contender>> = Vec::new();
    for contender in contenders {
        match fields.iter_mut().find(|field| field[0].unseen.exam == contender.unseen.exam) {
            Some(field) => field.push(contender),
            None => fields.push(vec![contender]),
        }
    }
    let fields = fields.iter().filter(|field| field.len() > 1);
    let of_targets = |field: &Vec<&Contender>| {
        Vec::from_iter((0..field[0].unseen.targets.len()).filter_map(|at| Ranking::of(field, at)))
    };
    fields.flat_map(of_targets).collect()
}

impl Ranking {
    fn of(field: &[&Contender], target: usize) -> Option<Self> {
        let (first, all) = (&field[0].unseen, || field.iter().map(|contender| &contender.unseen));
        // Rows that one data set holds out together are one draw for all.
        let rows = all().map(Unseen::rows).min_by_key(|rows| rows.group_count())?;
        let precision = coarsest(all().map(|unseen| unseen.targets[target].1))?;
        let scores: Vec<Scores> = all()
            .map(|unseen| all_scores(&rows, &unseen.predictions, target, unseen.targets[target].1))
            .collect();
        // Errors that only rounding tells apart keep the order of the config.
        let merit = |scores: &Scores| scores.error().value.value.max(precision.noise(0.0)).recip();
        let order = precision.largest_first(&scores.iter().map(merit).collect::<Vec<_>>());
        let name = &first.targets[target].0;
        let place = |(ahead, &own): (usize, &usize)| {
            let gain = |&other: &usize| {
                let pair = [own, other].map(|at| &field[at].unseen.predictions);
                (
                    &field[other].name,
                    Gain::of((&rows, first.exam.is_mutual), pair, target, precision),
                )
            };
            let rivals = order.iter().take(RIVALS).filter(|&&other| other != own);
            let gain_over: Named<Gain> = rivals.map(gain).collect();
            Place {
                fit: field[own].name.clone(),
                target: name.clone(),
                approximate: field[own].approximate,
                rank: ahead + 1,
                scores: scores[own],
                verdict: gain_over.0[0].1.standing(),
                gain_over,
            }
        };
        Some(Self {
            target: name.clone(),
            is_one_of_several: first.targets.len() > 1,
            on: first.exam.on.clone(),
            optimistic: all().any(|unseen| unseen.optimistic),
            places: order.iter().enumerate().map(place).collect(),
        })
    }

    /// The error that ranks, as in "test RMSE of yield".
    pub fn measure(&self) -> String {
        let of =
            if self.is_one_of_several { format!(" of {}", self.target) } else { String::new() };
        format!("{} {}{of}", self.on, self.places[0].scores.error_names().0)
    }

    /// A sentence on the best fit, and on the others that it clearly beats.
    pub fn verdict(&self) -> String {
        let others = self.places[1..].iter().map(|place| (place.fit.as_str(), place.verdict));
        let against = against(&others.collect::<Vec<_>>());
        format!("{} has the lowest {}. {against}", self.places[0].fit, self.measure())
    }

    /// The label and the path of the best fit's error, and of its lead.
    fn headlines(&self) -> [(String, NumberPath); 2] {
        let best = &self.places[0];
        let target = ["targets", &self.target].into_iter().filter(|_| self.is_one_of_several);
        let place = NumberPath::of(["ranking", &best.fit].into_iter().chain(target));
        let (error, rival) = (best.scores.error_names().1, best.rival().0);
        [
            (format!("{}: {}", best.fit, self.measure()), place.join(&NumberPath::of([error]))),
            (format!("gain over {rival}"), place.join(&NumberPath::of(["gain_over", rival]))),
        ]
    }
}

/// A sentence on the best, from each of the `others` and how that stands to it.
pub(crate) fn against(others: &[(&str, Standing)]) -> String {
    const NAMED: usize = 5;
    let clause = |(theirs, its): (Standing, Standing)| {
        let names: Vec<_> = others.iter().filter(|own| own.1 == theirs).map(|own| own.0).collect();
        let named = match names.split_last()? {
            _ if names.len() > NAMED => format!("{} others", names.len()),
            (last, []) => (*last).to_owned(),
            (last, rest) => format!("{} and {last}", rest.join(", ")),
        };
        Some(format!("{} {named}", its.between()))
    };
    let standings = [
        (Standing::Worse, Standing::Better),
        (Standing::Unclear, Standing::Unclear),
        (Standing::Same, Standing::Same),
    ];
    let clauses: Vec<_> = standings.into_iter().filter_map(clause).collect();
    format!("It {}.", clauses.join(", and "))
}

/// The numbers of some rankings: each fit's under `ranking`, in the order of `contenders`.
pub fn numbers(contenders: &[Contender], rankings: &[Ranking]) -> Numbers {
    let mut by_name = std::collections::HashMap::<&str, Vec<&Place>>::new();
    for place in rankings.iter().flat_map(|ranking| &ranking.places) {
        by_name.entry(&place.fit).or_default().push(place);
    }
    let places = contenders.iter().filter_map(|contender| {
        Some((&contender.name, Targets(by_name.remove(contender.name.as_str())?)))
    });
    let ranking: Named<_> = places.collect();
    Numbers::of(&Named::from_iter((!ranking.0.is_empty()).then_some(("ranking", ranking))))
}

/// The headlines of a `compare` stage with these `numbers`.
pub fn headlines(rankings: &[Ranking], numbers: &Numbers) -> Vec<Headline> {
    Headline::all(rankings.iter().flat_map(Ranking::headlines), numbers)
}
