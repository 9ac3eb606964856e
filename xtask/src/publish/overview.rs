//! `results.csv`: a row for each stage and variant, with its headline and its scores.

use std::collections::HashMap;

use anyhow::Result;
use ridgebook_data::{CsvWriter, OutputColumn};
use ridgebook_experiments::numbers::{Numbers, Value};

use super::Records;
use super::claims::as_real;
use super::scores::{by_target, fields, record};
use crate::config::StageConfig;
use crate::results::FitSummary;
use crate::study::Study;

/// The targets of one fit whose scores get columns.
const TARGETS: usize = 4;

struct Row<'a> {
    stage: &'a StageConfig,
    variant: usize,
    /// Absent while the stage is stale.
    fit: Option<&'a FitSummary>,
    on: &'a str,
    scores: Vec<(String, f64)>,
}

pub fn table(study: &Study, records: &Records) -> Result<Vec<u8>> {
    let mut rows = Vec::new();
    for (stage, record) in study.config.stages.iter().zip(records) {
        let results = record.map(|record| &record.results);
        let named = |key| {
            results.iter().flat_map(|all| fields(&all.numbers, key)).collect::<HashMap<_, _>>()
        };
        let (variants, ranking) = (named("variants"), named("ranking"));
        for variant in 0..stage.variants.len().max(1) {
            let fit = results.map(|results| &results.fits[variant]);
            let name = fit.and_then(|fit| fit.variant.as_deref());
            let own =
                name.map_or(results.map(|all| &all.numbers), |name| variants.get(name).copied());
            let (on, scores) = own
                .map(|own| scores(own, name.and_then(|name| ranking.get(name).copied())))
                .unwrap_or_default();
            rows.push(Row { stage, variant, fit, on, scores });
        }
    }
    let text = |name, cell: for<'r> fn(&Row<'r>) -> Option<&'r str>| {
        OutputColumn::text(name, rows.iter().map(|row| cell(row).unwrap_or_default()))
    };
    let number = |name: &str, cell: &dyn Fn(&Row) -> Option<f64>| {
        OutputColumn::numbers(name, rows.iter().map(|row| cell(row).unwrap_or(f64::NAN)))
    };
    let mut columns = vec![
        text("stage", |row| Some(&row.stage.name)),
        text("variant", |row| row.stage.variants.get(row.variant)?.name.as_deref()),
        text("kind", |row| Some(row.stage.task.name())),
        text("dataset", |row| Some(&row.stage.variants.get(row.variant)?.dataset)),
        text("kernel", |row| Some(row.stage.variants.get(row.variant)?.kernel?.name())),
        OutputColumn::flags("stale", rows.iter().map(|row| row.fit.is_none())),
        OutputColumn::flags(
            "approximate",
            rows.iter().map(|row| row.fit.is_some_and(|fit| fit.approximate)),
        ),
        text("headline", |row| Some(&row.fit?.headlines.first()?.label)),
        number("value", &|row| Some(row.fit?.headlines.first()?.value.value)),
        number("value_se", &|row| row.fit?.headlines.first()?.standard_error),
        text("on", |row| Some(row.on)),
    ];
    let mut names: Vec<&String> = Vec::new();
    for (name, _) in rows.iter().flat_map(|row| &row.scores) {
        names.extend(Some(name).filter(|name| !names.contains(name)));
    }
    let score = |row: &Row, name: &str| Some(row.scores.iter().find(|(own, _)| own == name)?.1);
    columns.extend(names.into_iter().map(|name| number(name, &|row| score(row, name))));
    let notes = |row: &Row| row.fit.map(|fit| fit.notes.join(" ")).unwrap_or_default();
    columns.push(OutputColumn::text("notes", rows.iter().map(notes)));
    let mut writer = CsvWriter::new(Vec::new());
    writer.write_table(&columns)?;
    Ok(writer.finish()?)
}

/// The rows that a fit is scored on, and its scores. `place` is its part of a ranking.
fn scores<'a>(own: &'a Numbers, place: Option<&Numbers>) -> (&'a str, Vec<(String, f64)>) {
    let (mut on, mut scores) = ("", Vec::new());
    let places = place.map(by_target).unwrap_or_default();
    for (at, (target, own)) in by_target(own).into_iter().enumerate().take(TARGETS) {
        let Some(evaluation) = record(own, "evaluation") else { continue };
        if let Some(Value::Label(label)) = evaluation.find("on") {
            on = label;
        }
        let model = record(evaluation, "model").into_iter().flat_map(|model| &model.0);
        let gain = evaluation.0.iter().filter(|(key, _)| key.starts_with("gain_over_linear"));
        let rank = places
            .get(at)
            .into_iter()
            .flat_map(|(_, place)| &place.0)
            .filter(|(key, _)| key == "rank");
        let prefix =
            target.strip_prefix("targets.").map(|name| format!("{name}_")).unwrap_or_default();
        let named = |(key, value): &(String, Value)| {
            Some((format!("{prefix}{key}"), as_real(value)?.value))
        };
        scores.extend(model.chain(gain).chain(rank).filter_map(named));
    }
    (on, scores)
}
