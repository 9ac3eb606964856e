//! One feature's effect within each group of rows that another feature makes.

use ridgebook_core::explain::RowSample;
use ridgebook_data::{Encoder, Feature};

use super::effects::EffectCurve;
use super::probe::Probe;
use crate::error::StageError;
use crate::settings::Stage;
use crate::view::Axis;

/// The share of the work, beyond that of the other explanations.
const SHARE: f64 = 0.15;
/// The fewest and the most rows of a line.
const ROWS: (usize, usize) = (100, 1000);
const STEPS: usize = 20;
const MOST_LEVELS: usize = 7;
/// A number is cut into so many equally filled parts.
const PARTS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Interaction {
    /// The names of the feature that moves, and of the one that makes the groups.
    pub columns: [String; 2],
    /// Of the one that moves, over all lines.
    pub axis: Axis,
    /// The label of the other.
    pub by: String,
    pub lines: Vec<GroupCurve>,
    /// How many rarer levels have no line.
    pub left_out: usize,
}

/// The effect among the rows of one group.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupCurve {
    pub group: RowGroup,
    pub curve: EffectCurve,
    /// Some of the rows' values of a number.
    pub rug: Vec<f64>,
}

/// The least and the greatest value of a group's rows, or NaN for the blanks.
#[derive(Debug, Clone, PartialEq)]
pub struct RowGroup {
    pub ends: [f64; 2],
    /// As a file would spell them.
    pub name: String,
}

/// The positions of the stage's pairs. A number moves rather than a category.
pub(crate) fn pairs(stage: &Stage, encoder: &Encoder) -> Result<Vec<[usize; 2]>, StageError> {
    let refuse = |problem: String| StageError::at("interactions", problem);
    let find =
        |name: &String| encoder.feature_index(name).map_err(|error| refuse(error.to_string()));
    let pair = |[first, second]: &[String; 2]| {
        let mut pair = [find(first)?, find(second)?];
        pair.sort_by_key(|&at| encoder.features[at].levels().is_some());
        match pair[0] == pair[1] {
            true => Err(refuse(format!(
                "`interactions` pairs `{first}` with itself; name two features"
            ))),
            false => Ok(pair),
        }
    };
    stage.interactions.iter().map(pair).collect()
}

/// For each target.
pub(super) fn measure(probe: &Probe) -> Result<Vec<Vec<Interaction>>, StageError> {
    let Probe { model, sample, trained } = probe;
    let pairs = pairs(trained.stage, &trained.data.encoder)?;
    let mut all = vec![Vec::new(); trained.target_count()];
    for &[moved, by] in &pairs {
        let (feature, other) = (&probe.features()[moved], &probe.features()[by]);
        let (groups, left_out) = groups(other, sample.values(&model.features()[by], usize::MAX));
        let rows = (probe.rows(SHARE) / (3 * pairs.len() * groups.len())).clamp(ROWS.0, ROWS.1);
        let mut lines = vec![Vec::new(); all.len()];
        for group in groups {
            let [low, high] = group.ends;
            let holds =
                |value: f64| (low..=high).contains(&value) || low.is_nan() && value.is_nan();
            let Some(part) = sample.with(&model.features()[by], holds) else { continue };
            let (found, means) =
                (model.local_effects(&part, moved, rows, STEPS)?, model.mean(&part, rows)?);
            for (target, lines) in lines.iter_mut().enumerate() {
                let curve = EffectCurve::new(probe, target, feature, &found, &means);
                lines.push(GroupCurve {
                    group: group.clone(),
                    curve,
                    rug: rug(probe, &part, moved),
                });
            }
        }
        for (all, lines) in all.iter_mut().zip(lines) {
            let mut axis = lines[0].curve.axis(feature);
            axis.nodes.extend(lines[1..].iter().flat_map(|line| line.curve.axis(feature).nodes));
            let columns = [feature.name.clone(), other.name.clone()];
            all.push(Interaction { columns, axis, by: other.label.clone(), lines, left_out });
        }
    }
    Ok(all)
}

fn rug(probe: &Probe, part: &RowSample, feature: usize) -> Vec<f64> {
    part.values(&probe.model.features()[feature], ROWS.0)
}

/// The groups that a feature's `values` fall into, and how many levels are left out.
fn groups(feature: &Feature, values: Vec<f64>) -> (Vec<RowGroup>, usize) {
    let (blanks, mut values): (Vec<f64>, Vec<f64>) =
        values.into_iter().partition(|value| value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    let mut parts: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    let mut left_out = 0;
    if feature.levels().is_some() {
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        left_out = parts.len().saturating_sub(MOST_LEVELS);
        parts.truncate(MOST_LEVELS);
        parts.sort_by(|a, b| a[0].total_cmp(&b[0]));
    } else if parts.len() > PARTS {
        // Equal values stay together, so each cut shares out only the rows that are left.
        let mut rest = &values[..];
        parts.clear();
        while !rest.is_empty() {
            let last = rest[(rest.len() - 1) / (PARTS - parts.len())];
            let (part, others) = rest.split_at(rest.partition_point(|&value| value <= last));
            parts.push(part);
            rest = others;
        }
    }
    let group = |part: &[f64]| {
        let ends @ [low, high] = [part[0], part[part.len() - 1]];
        let name = match low == high {
            true => feature.format(low),
            false => format!("{} to {}", feature.format(low), feature.format(high)),
        };
        RowGroup { ends, name }
    };
    let blank = (!blanks.is_empty())
        .then(|| RowGroup { ends: [f64::NAN; 2], name: ridgebook_data::MISSING_LEVEL.to_owned() });
    (parts.into_iter().map(group).chain(blank).collect(), left_out)
}
