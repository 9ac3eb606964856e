//! A stage's scores as tables, which Markdown and LaTeX each print in their way.

use std::collections::BTreeMap;

use ridgebook_experiments::numbers::{Numbers, Real, Value};

use super::Printed;
use crate::names;
use crate::terminal::with_digits;

/// The first row and the first column hold names.
pub type ScoreTable = Vec<Vec<ScoreCell>>;

#[derive(Debug, Clone, PartialEq)]
pub enum ScoreCell {
    Text(String),
    /// A score and its standard error.
    Estimate(Real, Real),
}

/// One model's name, and its scores by their names.
type Scored = (String, Vec<(String, ScoreCell)>);

/// Every table of a stage, by its name within the stage: empty for the stage's own.
pub fn tables(numbers: &Numbers) -> BTreeMap<String, ScoreTable> {
    let mut models = BTreeMap::<String, Vec<Scored>>::new();
    let variants =
        fields(numbers, "variants").map(|(name, own)| (names::join("variants", name), own));
    for (place, own) in [(String::new(), numbers)].into_iter().chain(variants) {
        for (target, own) in by_target(own) {
            let name = if target.is_empty() { place.clone() } else { names::join(&place, &target) };
            models.entry(name).or_default().extend(baselines(own).chain(curve(own)));
        }
    }
    let ranked: BTreeMap<_, _> = fields(numbers, "ranking").collect();
    let unranked = fields(numbers, "variants").filter(|(name, _)| !ranked.contains_key(name));
    for (name, own) in fields(numbers, "ranking").chain(unranked) {
        for (target, own) in by_target(own) {
            let own = record(own, "evaluation").and_then(|own| record(own, "model")).unwrap_or(own);
            // The gains stand in order of rank, so the first is that over the best.
            let gains =
                record(own, "gain_over").filter(|_| get(own, "rank") != Some(&Value::Count(1)));
            let gain = gains.and_then(|gains| estimate(gains, &gains.0.first()?.0));
            let excess = gain.map(|(gain, error)| (Real { value: -gain.value, ..gain }, error));
            models.entry(target).or_default().push(scored(name, own, excess));
        }
    }
    models.retain(|_, models| models.iter().any(|(_, scores)| !scores.is_empty()));
    models.into_iter().map(|(name, models)| (name, table(&models))).collect()
}

fn baselines(own: &Numbers) -> impl Iterator<Item = Scored> {
    let models =
        [("model", "Model"), ("linear", "Linear"), ("naive", "Naive"), ("constant", "Constant")];
    models.into_iter().filter_map(|(key, name)| {
        let evaluation = record(own, "evaluation")?;
        Some(scored(
            name,
            record(evaluation, key)?,
            estimate(evaluation, &format!("gain_over_{key}")),
        ))
    })
}

fn curve(own: &Numbers) -> impl Iterator<Item = Scored> {
    let points = if let Some(Value::List(points)) = get(own, "curve") { &points[..] } else { &[] };
    points.iter().filter_map(|point| {
        let Value::Record(point) = point else { return None };
        let Value::Count(rows) = get(point, "rows")? else { return None };
        Some(scored(&format!("{rows} rows"), point, None))
    })
}

/// `excess` is its error less that of the model that the table is about.
fn scored(name: &str, own: &Numbers, excess: Option<(Real, Real)>) -> Scored {
    let keys = own.0.iter().map(|(key, _)| key).filter(|key| !key.starts_with("gain_"));
    let scores = keys.filter_map(|key| Some((in_words(key), estimate(own, key)?)));
    let error = if get(own, "log_loss").is_some() { "log loss" } else { "RMSE" };
    let scores = scores.chain(excess.map(|excess| (format!("Excess {error}"), excess)));
    (
        name.to_owned(),
        scores.map(|(name, (value, error))| (name, ScoreCell::Estimate(value, error))).collect(),
    )
}

/// The models go across, unless there are more of them than scores.
fn table(models: &[Scored]) -> ScoreTable {
    let mut measures: Vec<&String> = Vec::new();
    for (measure, _) in models.iter().flat_map(|(_, scores)| scores) {
        measures.extend(Some(measure).filter(|measure| !measures.contains(measure)));
    }
    let text = |name: &str| ScoreCell::Text(name.to_owned());
    let row = |(name, scores): &Scored| {
        let cell = |measure: &&String| scores.iter().find(|(own, _)| own == *measure);
        let cells =
            measures.iter().map(|measure| cell(measure).map_or(text(""), |own| own.1.clone()));
        [text(name)].into_iter().chain(cells).collect()
    };
    let header =
        [""].into_iter().chain(measures.iter().map(|name| name.as_str())).map(text).collect();
    let rows: ScoreTable = [header].into_iter().chain(models.iter().map(row)).collect();
    if models.len() >= measures.len() {
        return rows;
    }
    (0..=measures.len())
        .map(|column| rows.iter().map(|row| row[column].clone()).collect())
        .collect()
}

fn in_words(key: &str) -> String {
    match key {
        "r2" => "R²".to_owned(),
        "rmse" | "mae" | "auc" => key.to_uppercase(),
        "brier" => "Brier score".to_owned(),
        _ => {
            let (first, rest) = key.split_at(key.ceil_char_boundary(1));
            first.to_uppercase() + &rest.replace('_', " ")
        }
    }
}

fn get<'a>(numbers: &'a Numbers, key: &str) -> Option<&'a Value> {
    numbers.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
}

pub fn record<'a>(numbers: &'a Numbers, key: &str) -> Option<&'a Numbers> {
    if let Value::Record(fields) = get(numbers, key)? { Some(fields) } else { None }
}

/// The records that stand under `key`, with their names.
pub fn fields<'a>(
    numbers: &'a Numbers,
    key: &str,
) -> impl Iterator<Item = (&'a str, &'a Numbers)> + use<'a> {
    let all = record(numbers, key).into_iter().flat_map(|fields| &fields.0);
    all.filter_map(|(name, value)| match value {
        Value::Record(fields) => Some((name.as_str(), fields)),
        _ => None,
    })
}

/// Each target's numbers with their place, which is empty if there is only one target.
pub fn by_target(numbers: &Numbers) -> Vec<(String, &Numbers)> {
    let several: Vec<_> =
        fields(numbers, "targets").map(|(name, own)| (format!("targets.{name}"), own)).collect();
    if several.is_empty() { vec![(String::new(), numbers)] } else { several }
}

fn estimate(numbers: &Numbers, key: &str) -> Option<(Real, Real)> {
    match (get(numbers, key)?, get(numbers, &format!("{key}_se"))?) {
        (&Value::Real(value), &Value::Real(error)) => Some((value, error)),
        _ => None,
    }
}

/// A score and its standard error, both down to the error's second digit.
pub fn digits(value: Real, error: Real) -> [String; 2] {
    const WITHOUT_ERROR: usize = 4;
    let [value, error] = [value, error].map(|real| if real.is_noise() { 0.0 } else { real.value });
    let place = match error {
        // A bare 0 would agree with any later error below a half.
        0.0 => -3.0,
        _ => error.log10().floor() - 1.0,
    };
    if !(-7.0..6.0).contains(&place) {
        return [with_digits(value, WITHOUT_ERROR), with_digits(error, 2)];
    }
    [value, error].map(|number| {
        let text = format!("{number:.0$}", (-place).max(0.0) as usize);
        // What rounds to 0 has no sign.
        if text.contains(|digit| ('1'..='9').contains(&digit)) {
            text
        } else {
            text.replace('-', "")
        }
    })
}

/// Whether `written`, such as `0.42 ± 0.03`, agrees with an estimate to its own digits.
pub fn agrees(written: &str, value: Real, error: Real) -> bool {
    let is =
        |text: &str, real| text.parse::<Printed>().is_ok_and(|printed| printed.agrees_with(real));
    written.split_once('±').is_some_and(|(first, second)| is(first, value) && is(second, error))
}
