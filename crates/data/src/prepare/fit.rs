//! Learning the encoder from the training rows.

use std::collections::HashMap;

use super::sample::Sample;
use super::select::names_rows;
use crate::encoder::{Encoder, Quantity, Target};
use crate::error::{Advice, DataError, Result, quoted};
use crate::feature::{Feature, FeatureKind, MISSING_LEVEL};
use crate::limits::{MAX_CLASSES, MAX_LEVELS};
use crate::spec::{ColumnType, DatasetSpec};
use crate::summary::count;
use crate::table::Column;
use crate::{levels, names, parallel};

pub(crate) fn fit(
    sample: &Sample,
    features: &[&Column],
    rows: &[usize],
    spec: &DatasetSpec,
) -> Result<Encoder> {
    let labels: HashMap<&String, &String> = (spec.labels.iter())
        .filter_map(|(name, label)| {
            Some((&sample.file.names[sample.file.position(name).ok()?], label))
        })
        .collect();
    let label =
        |column: &Column| labels.get(&column.name).map_or(&column.name, |label| label).clone();
    let weight = |row: usize| sample.weight.as_ref().map_or(1.0, |weight| weight.values[row]);

    let large = rows.len() * features.len() > parallel::LARGE;
    let fitted = parallel::map(features, large, |column| {
        let fitted = match column.kind {
            ColumnType::Category => category(column, rows, weight),
            _ => scalar(column, rows, weight),
        };
        fitted.map(|feature| Feature { label: label(column), ..feature })
    });
    let mut features = fitted.into_iter().collect::<Result<Vec<Feature>>>()?;
    let mut width = 0;
    for feature in &mut features {
        feature.columns = width..width + feature.columns.len();
        width = feature.columns.end;
    }
    Ok(Encoder { features, target: target(&sample.targets, rows, label)?, missing: spec.missing })
}

fn scalar(column: &Column, rows: &[usize], weight: impl Fn(usize) -> f64) -> Result<Feature> {
    let filled =
        || rows.iter().map(|&row| (column.values[row], weight(row))).filter(|(x, _)| !x.is_nan());
    let Some((origin, _)) = filled().next() else {
        let fix = "Fill it in, or remove it from `features`";
        return Err(DataError::new("every training row is blank", fix).in_column(&column.name));
    };
    // Summing differences from one of the values keeps the digits of a feature near 1e8.
    let (mut min, mut max, mut sum, mut mass) = (origin, origin, 0.0, 0.0);
    for (x, w) in filled() {
        (sum, mass) = (sum + w * (x - origin), mass + w);
        min = if x < min { x } else { min };
        max = if x > max { x } else { max };
    }
    let mean = (origin + sum / mass).clamp(min, max);
    // Deviations are scaled by the range, so that their squares neither overflow nor vanish.
    let range = (max - min).max(f64::MIN_POSITIVE);
    let (inverse, mut squares, mut total) = (range.recip(), 0.0, 0.0);
    for &row in rows {
        let (deviation, w) = ((column.values[row] - mean) * inverse, weight(row));
        // A blank becomes the mean: it adds to the weight and not to the squares.
        squares += if deviation.is_nan() { 0.0 } else { w * deviation * deviation };
        total += w;
    }
    let kind = match column.kind {
        ColumnType::Date => FeatureKind::Date,
        ColumnType::Boolean => FeatureKind::Boolean { levels: ["false".into(), "true".into()] },
        _ => FeatureKind::Number,
    };
    let (name, std_dev) = (column.name.clone(), range * (squares / total).sqrt());
    let (label, notation) = (String::new(), column.notation);
    Ok(Feature { name, label, kind, columns: 0..1, mean, std_dev, min, max, notation })
}

fn category(column: &Column, rows: &[usize], weight: impl Fn(usize) -> f64) -> Result<Feature> {
    let blank = column.levels.len();
    let mut mass = vec![0.0; blank + 1];
    rows.iter().for_each(|&row| mass[column.level(row).unwrap_or(blank)] += weight(row));
    let mut levels = present_levels(column, rows, MAX_LEVELS).map_err(|found| {
        DataError::new(
            format!("the category has {}, and the limit is {MAX_LEVELS}", count(found, "level")),
            "Merge its rare levels, or make it the `group`",
        )
        .advise("To leave it out", Advice::new("ignore", &column.name))
        .in_column(&column.name)
    })?;
    if mass[blank] > 0.0 && !levels.iter().any(|level| level == MISSING_LEVEL) {
        levels.push(MISSING_LEVEL.to_owned());
    }
    let mass_of = |at: &usize| mass[column.levels.get_index_of(&levels[*at]).unwrap_or(blank)];
    let commonest = (0..levels.len()).rev().max_by(|a, b| mass_of(a).total_cmp(&mass_of(b)));
    Ok(Feature {
        name: column.name.clone(),
        label: String::new(),
        columns: 0..levels.len(),
        mean: commonest.unwrap_or(0) as f64,
        std_dev: 0.0,
        min: 0.0,
        max: (levels.len() - 1) as f64,
        kind: FeatureKind::Category { levels },
        notation: column.notation,
    })
}

/// The levels that occur in `rows`, sorted, or else their count if it is past `most`.
fn present_levels(
    column: &Column,
    rows: &[usize],
    most: usize,
) -> std::result::Result<Vec<String>, usize> {
    let mut occurs = vec![false; column.levels.len()];
    column.filled(rows).for_each(|level| occurs[level as usize] = true);
    let present = || column.levels.iter().zip(&occurs).filter(|(_, occurs)| **occurs);
    if present().count() > most {
        return Err(present().count());
    }
    let mut names: Vec<String> = present().map(|(name, _)| name.clone()).collect();
    levels::sort(&mut names);
    Ok(names)
}

fn target(columns: &[Column], rows: &[usize], label: impl Fn(&Column) -> String) -> Result<Target> {
    let Some(column) = columns.iter().find(|column| column.kind != ColumnType::Number) else {
        let quantity = |column: &Column| Quantity {
            name: column.name.clone(),
            label: label(column),
            range: [f64::min, f64::max].map(|pick| column.filled(rows).reduce(pick).unwrap_or(0.0)),
            notation: column.notation,
        };
        return Ok(Target::Quantities(columns.iter().map(quantity).collect()));
    };
    let refuse = |problem: String, fix: &str| {
        DataError::new(format!("the target {} {problem}", quoted(&column.name)), fix)
            .for_key("target")
    };
    if column.kind == ColumnType::Date {
        return Err(refuse(
            "is a date".into(),
            "Predict a number instead, such as the days elapsed",
        ));
    }
    if columns.len() > 1 {
        let fix = "Several targets must all be numbers, so give it a data set of its own";
        return Err(refuse("holds classes".into(), fix));
    }
    let names = present_levels(column, rows, MAX_CLASSES).map_err(|found| {
        let problem = format!("has {}, and the limit is {MAX_CLASSES}", count(found, "class"));
        refuse(problem, "Merge its rare classes, or choose another target")
    })?;
    if names.len() < 2 {
        let problem = format!("has one class in the training rows, {}", names::list(&names, 1));
        return Err(refuse(problem, "Add rows of another class"));
    }
    if names.len() > 3 && names_rows(column, rows) {
        let problem = format!("is text that differs in most rows: {}", names::list(&names, 3));
        return Err(refuse(problem, "Choose a column of numbers, or of classes that recur"));
    }
    Ok(Target::Classes { name: column.name.clone(), label: label(column), names })
}
