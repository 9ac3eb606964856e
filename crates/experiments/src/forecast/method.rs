//! How a series was fitted, and what the user should know about it, in sentences.

use std::collections::HashMap;

use ridgebook_core::Period;
use ridgebook_data::Dataset;

use super::fitted::FittedSeries;
use crate::evaluation::{Evaluation, HeldOut};
use crate::kind::Kind;
use crate::method::Method;
use crate::paired::Standing;
use crate::settings::Stage;

/// A cycle's name, such as "year".
pub(super) fn name_of(period: Period) -> String {
    match period {
        Period::Day => "day".to_owned(),
        Period::Week => "week".to_owned(),
        Period::Year => "year".to_owned(),
        Period::Steps(steps) => format!("{steps} steps"),
    }
}

pub(super) fn method(fitted: &FittedSeries) -> Method {
    let (data, fit) = (fitted.timed.of, &fitted.fit);
    let cycles = fit.cycles.iter().map(|&(period, _)| match period {
        Period::Steps(_) => format!(", a cycle of {}", name_of(period)),
        _ => format!(", the cycle of the {}", name_of(period)),
    });
    let features = match fitted.has_features() {
        true => ", a curve for each other feature, and a Matérn kernel for their interactions",
        false => "",
    };
    let mut objective = format!(
        "The fit is kernel ridge under a sum of kernels: a trend, a wandering level{}{features}.",
        cycles.collect::<String>()
    );
    let keys: Vec<String> = fitted.keys().map(|key| format!("{:?}", key.name)).collect();
    if !keys.is_empty() {
        objective += &format!(" Each {} has a series of its own.", keys.join(" and "));
    }
    if data.train.classes.is_some() {
        objective += " Each class is coded as +1 against −1 for the rest.";
    }
    let mut preprocessing = data.preprocessing(true, true);
    if fitted.tuned.iter().any(|tuned| tuned.in_logs) {
        preprocessing += " A target in logarithms is forecast by its median.";
    }
    let selection = "The kernels' weights, λ and whether to take logarithms are chosen by marginal \
                     likelihood, with priors. The saved model is learnt again on every row.";
    Method { objective, preprocessing, selection: selection.to_owned(), approximate: false }
}

pub(super) fn remarks(fitted: &FittedSeries) -> Vec<String> {
    let (data, rows, time) = (fitted.timed.of, &fitted.timed.rows, fitted.timed.time);
    let times = rows.x.column(time.columns.start);
    let mut notes = Vec::new();
    if rows.len() < data.train.len() {
        let (name, count) = (&time.name, data.train.len() - rows.len());
        notes.push(format!("The series leaves out the rows whose {name:?} is blank: {count}."));
    }
    let keys: Vec<String> = fitted.keys().map(|key| format!("{:?}", key.name)).collect();
    if !keys.is_empty() {
        let (count, keys) = (fitted.fit.series.len(), keys.join(" and "));
        notes.push(format!("The table holds {count} series, told apart by {keys}."));
    }
    let mut first_times = HashMap::new();
    let mut groups = rows.groups.iter().flatten().zip(times);
    if groups.any(|(group, time)| *first_times.entry(group).or_insert(time) != time) {
        let note = "A `group` is no feature, so its rows get no series of their own. If each is one, remove `group`.";
        notes.push(note.to_owned());
    }
    let tested = data.test.iter().flat_map(|test| test.x.column(time.columns.start));
    if 2 * tested.clone().filter(|&&own| own < time.max).count() > tested.count() {
        let note = "Most test rows are earlier than the last training row, so their scores flatter a forecast. `test_last` scores one.";
        notes.push(note.to_owned());
    }
    notes
}

/// For a forecast of the target `name` that did no better than repeating the past, or clearly worse
/// than another baseline.
pub(super) fn on_baselines(name: &str, found: &Evaluation) -> Option<String> {
    let scores = found.naive.as_ref()?;
    let [own, naive] = [found.model, scores.naive].map(|scores| scores.error().value);
    let rival = match (found.gain_over_constant.standing(), found.gain_over_linear.standing()) {
        _ if own.value > naive.value + own.noise && scores.naive == scores.last_value => {
            "repeating the last value"
        }
        _ if own.value > naive.value + own.noise => "repeating the last season",
        (Standing::Worse, _) => "a constant",
        (_, Standing::Worse) => "a straight line",
        _ => return None,
    };
    let advice = match found.on {
        HeldOut::Test => "That is one stretch of time, and `cv = { folds = 5 }` scores five.",
        _ => "A longer series, or a feature that drives it, may help.",
    };
    Some(format!("The forecast of {name} did no better than {rival}. {advice}"))
}

/// For rows with a time that get the model of a table.
pub(super) fn as_table(stage: &Stage, data: &Dataset) -> Option<String> {
    let name = &data.encoder.features[data.time?].name;
    let saved = if super::is_open(stage) { " The saved model is fitted on every row." } else { "" };
    if super::may_forecast(stage, data) {
        let reason =
            "says little that the other features do not, so it is a feature like any other";
        return Some(format!("{name:?} {reason}.{saved}"));
    }
    let fit = Stage::new(Kind::Fit);
    let advice = if super::may_forecast(&fit, data) { " `kind = \"fit\"` forecasts." } else { "" };
    (stage.kind != Kind::Ridge).then(|| {
        format!("The model takes {name:?} as a plain number, and knows no level or season.{advice}{saved}")
    })
}
