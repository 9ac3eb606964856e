//! Learning the encoder from the training rows.

use super::{Encoder, Quantity, Target};
use crate::error::{Advice, DataError, Result, quoted};
use crate::feature::{Feature, FeatureKind, MISSING_LEVEL};
use crate::limits::{MAX_CLASSES, MAX_LEVELS};
use crate::spec::ColumnType;
use crate::summary::count;
use crate::table::{Column, Table, require_target};
use crate::{levels, names, parallel};

impl Encoder {
    /// Learns the levels, means and scales of the named `features`, and the target's classes, from
    /// `rows` alone. Each of those needs a target and a positive weight, as a split's rows have.
    pub fn fit(table: &Table, features: &[impl AsRef<str>], rows: &[usize]) -> Result<Self> {
        table.naming(|| {
            require_target(&table.spec)?;
            if features.is_empty() || rows.is_empty() {
                let fix = "Give it at least one feature and one row";
                return Err(DataError::new("there is nothing to fit the encoder to", fix));
            }
            table.check_usable(rows, &table.targets.iter().collect::<Vec<_>>())?;
            let columns = table.columns_named(features.iter().map(AsRef::as_ref))?;
            if let Some(column) =
                columns.iter().find(|c| table.targets.iter().any(|t| t.name == c.name))
            {
                let problem = format!("{} is a target", quoted(&column.name));
                return Err(DataError::new(problem, "Leave it out of the features"));
            }
            let weight = |row: usize| table.weight_of(row);
            let large = rows.len() * columns.len() > parallel::LARGE;
            let fitted = parallel::map(&columns, large, |column| match column.kind {
                ColumnType::Category => category(column, rows, weight),
                // Without weights, the sums need no look-up in each row.
                _ if table.weight.is_none() => {
                    scalar(column, rows, |_| 1.0).ok_or_else(|| all_blank(column, &columns))
                }
                _ => scalar(column, rows, weight).ok_or_else(|| all_blank(column, &columns)),
            });
            let mut features = fitted.into_iter().collect::<Result<Vec<Feature>>>()?;
            let mut width = 0;
            for feature in &mut features {
                feature.columns = width..width + feature.columns.len();
                width = feature.columns.end;
            }
            Ok(Self {
                features,
                target: target(&table.targets, rows)?,
                missing: table.spec.missing,
            })
        })
    }
}

fn label(column: &Column) -> String {
    column.label.as_ref().unwrap_or(&column.name).clone()
}

/// The error for a listed or sole feature without a value.
fn all_blank(column: &Column, features: &[&Column]) -> DataError {
    let error = DataError::new("every training row is blank", "Fill it in").in_column(&column.name);
    let others =
        features.iter().map(|other| other.name.clone()).filter(|name| *name != column.name);
    match others.collect::<Vec<_>>() {
        others if others.is_empty() => error,
        others => error.advise("To use only the other features", Advice::list("features", others)),
    }
}

/// `None` if every row is blank.
fn scalar(column: &Column, rows: &[usize], weight: impl Fn(usize) -> f64) -> Option<Feature> {
    let filled =
        || rows.iter().map(|&row| (column.values[row], weight(row))).filter(|(x, _)| !x.is_nan());
    let (origin, _) = filled().next()?;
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
    let (label, notation) = (label(column), column.notation);
    Some(Feature { name, label, kind, columns: 0..1, mean, std_dev, min, max, notation })
}

fn category(column: &Column, rows: &[usize], weight: impl Fn(usize) -> f64) -> Result<Feature> {
    let blank = column.levels.len();
    let mut mass = vec![0.0; blank + 1];
    rows.iter().for_each(|&row| mass[column.level(row).unwrap_or(blank)] += weight(row));
    let mut levels = present_levels(column, rows, MAX_LEVELS).map_err(|found| {
        DataError::new(
            format!("the category has {}, and the limit is {MAX_LEVELS}", count(found, "level")),
            "Merge its rare levels",
        )
        .advise("If the rows of a level belong together", Advice::new("group", &column.name))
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
        label: label(column),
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
    let occurs = column.occurring_levels(rows);
    let present = || column.levels.iter().zip(&occurs).filter(|(_, occurs)| **occurs);
    if present().count() > most {
        return Err(present().count());
    }
    let mut names: Vec<String> = present().map(|(name, _)| name.clone()).collect();
    levels::sort(&mut names);
    Ok(names)
}

fn target(columns: &[Column], rows: &[usize]) -> Result<Target> {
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
    if names.len() > 3 && column.identifies_rows(rows) {
        let problem = format!("is text that differs in most rows: {}", names::list(&names, 3));
        return Err(refuse(problem, "Choose a column of numbers, or of classes that recur"));
    }
    Ok(Target::Classes { name: column.name.clone(), label: label(column), names })
}
