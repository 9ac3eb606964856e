//! The numbers of an explanation. They keep the order of the features, which rounding cannot change.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use super::{Effect, Explanation, Shuffled};
use crate::numbers::{Estimate, Named, Real, Reals, Step};

/// A category with more has its levels' effects only in the table.
const MOST_LEVELS: usize = 60;

#[derive(Serialize)]
struct ExplanationNumbers<'a> {
    importance: Option<Named<Real>>,
    importance_together: Option<Vec<Together>>,
    average_marginal_effects: Named<&'a Reals>,
    level_effects: Option<Named<&'a Named<Reals>>>,
}

#[derive(Serialize)]
struct Together {
    features: String,
    gain: Estimate,
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let gains = self.importance.iter().flat_map(|importance| &importance.gains);
        let (alone, together): (Vec<&Shuffled>, Vec<&Shuffled>) =
            gains.partition(|gain| gain.names.len() == 1);
        let together: Vec<Together> = (together.into_iter())
            .map(|Shuffled { positions, names, gain, .. }| Together {
                features: span(positions, names),
                gain: *gain,
            })
            .collect();
        let mut effects: Vec<&Effect> = self.effects.iter().collect();
        effects.sort_by_key(|effect| effect.position);
        let with_levels =
            effects.iter().filter(|one| (1..=MOST_LEVELS).contains(&one.levels.0.len()));
        let levels: Named<_> = with_levels.map(|effect| (&effect.column, &effect.levels)).collect();
        let numbers = ExplanationNumbers {
            importance: (!alone.is_empty()).then(|| with_errors(&alone)),
            importance_together: (!together.is_empty()).then_some(together),
            average_marginal_effects: effects
                .iter()
                .map(|one| (&one.column, &one.average_marginal))
                .collect(),
            level_effects: (!levels.0.is_empty()).then_some(levels),
        };
        numbers.serialize(to)
    }
}

/// A feature that is called `NAME_se` keeps that name, and the error of `NAME` is only in the table.
fn with_errors(gains: &[&Shuffled]) -> Named<Real> {
    let taken: HashSet<&String> = gains.iter().map(|gain| &gain.names[0]).collect();
    let both = |Shuffled { names, gain, .. }: &&Shuffled| {
        let beside = Step::standard_error_of(&names[0]);
        let error = (!taken.contains(&beside)).then_some((beside, gain.standard_error));
        [(names[0].clone(), gain.value)].into_iter().chain(error)
    };
    gains.iter().flat_map(both).collect()
}

impl Shuffled {
    /// The labels of its features, as in "a, b, x1 to x40".
    pub fn label(&self) -> String {
        span(&self.positions, &self.labels)
    }
}

/// The `names` of the features at some `positions`. A long run of neighbours is named by its ends.
pub(super) fn span(positions: &[usize], names: &[String]) -> String {
    let named: Vec<(usize, &str)> =
        positions.iter().copied().zip(names.iter().map(String::as_str)).collect();
    let run = |run: &[(usize, &str)]| match run {
        [first, _, _, _, .., last] => format!("{} to {}", first.1, last.1),
        _ => run.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(", "),
    };
    named.chunk_by(|a, b| a.0 + 1 == b.0).map(run).collect::<Vec<_>>().join(", ")
}
