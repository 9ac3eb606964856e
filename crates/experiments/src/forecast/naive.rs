//! What a forecast has to beat: the last value, and the last season.

use ndarray::Array2;
use ridgebook_core::{Naive, Precision, SeriesFit};
use ridgebook_data::{Feature, Rows};
use serde::{Deserialize, Serialize};

use crate::diagnostics::scores::all_scores;
use crate::evaluation::{HeldOut, Scores};
use crate::paired::Gain;
use crate::predictions::Predictions;
use crate::trained::Judged;

/// The stretches of time into which the test rows are cut for their standard errors.
const STRETCHES: usize = 5;

/// The predictions of repeating the past.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repeats {
    /// The last season where the training rows have one, and else the last value.
    naive: Predictions,
    last_value: Predictions,
    /// Where the rows cover a cycle.
    last_season: Option<Predictions>,
}

/// Their scores, on the rows that score the model.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NaiveScores {
    pub naive: Scores,
    pub last_value: Scores,
    pub last_season: Option<Scores>,
    pub gain_over_naive: Gain,
}

impl Repeats {
    pub(super) fn new(fit: &SeriesFit, test: &Rows) -> Self {
        let x = test.x.view();
        let predict = |repeat: &dyn Fn(&Naive) -> Vec<f64>| {
            let columns: Vec<_> = fit.targets.iter().map(|target| repeat(&target.naive)).collect();
            let values = Array2::from_shape_fn(test.y.dim(), |(row, target)| columns[target][row]);
            Predictions::plain(values, false)
        };
        let season = |own: &Naive| own.last_season(x).unwrap_or_else(|| own.last_value(x));
        Self {
            naive: predict(&|own| if own.is_seasonal() { season(own) } else { own.last_value(x) }),
            last_value: predict(&|own| own.last_value(x)),
            last_season: (!fit.cycles.is_empty()).then(|| predict(&season)),
        }
    }

    /// The rows of all `parts` in turn, if each has them.
    pub(crate) fn concat<'a>(parts: impl Iterator<Item = Option<&'a Self>>) -> Option<Self> {
        let parts: Vec<&Self> = parts.collect::<Option<_>>()?;
        let join = |field: fn(&Self) -> Option<&Predictions>| {
            Predictions::concat(&parts.iter().map(|part| field(part)).collect::<Option<Vec<_>>>()?)
        };
        Some(Self {
            naive: join(|part| Some(&part.naive))?,
            last_value: join(|part| Some(&part.last_value))?,
            last_season: join(|part| part.last_season.as_ref()),
        })
    }
}

impl NaiveScores {
    pub(crate) fn of(judged: &Judged, target: usize, precision: Precision) -> Option<Self> {
        let Repeats { naive, last_value, last_season } = judged.naive.as_ref()?;
        let scores = |predictions| all_scores(&judged.rows, predictions, target, precision);
        Some(Self {
            naive: scores(naive),
            last_value: scores(last_value),
            last_season: last_season.as_ref().map(scores),
            gain_over_naive: Gain::of(
                (&judged.rows, judged.on.is_mutual()),
                [&judged.model, naive],
                target,
                precision,
            ),
        })
    }
}

/// Forecasts of neighbouring test rows err together, so a stretch of time is one draw.
pub(super) fn group_by_time(judged: &mut Judged, time: &Feature) {
    let times = judged.rows.x.column(time.columns.start).to_vec();
    let mut sorted = times.clone();
    sorted.sort_by(f64::total_cmp);
    let mut starts = Vec::from_iter((0..STRETCHES).map(|at| sorted[at * sorted.len() / STRETCHES]));
    starts.dedup();
    // With one time only, the rows are all the draws that there are.
    if judged.on == HeldOut::Test && starts.len() > 1 {
        let stretch = |own: &f64| starts.partition_point(|start| start <= own) - 1;
        judged.rows.to_mut().groups = Some(times.iter().map(stretch).collect());
    }
}
