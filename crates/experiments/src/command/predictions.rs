//! A command's CSV file of predictions, matched by line to the rows that are held out.

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord, Trim};
use ndarray::Array2;
use ridgebook_data::{Dataset, Target};

use crate::predictions::{Predictions, class_of};

/// The square of a larger error could overflow.
const LARGEST: f64 = 1e100;
/// How far from 1 the sum of rounded probabilities may be.
const ROUNDING: f64 = 0.02;

/// A row's repeat, from 0, and its line in the data file.
type Key = (usize, u64);

/// The file's row for each held-out row.
struct Matched {
    header: StringRecord,
    rows: Vec<StringRecord>,
}

/// The predictions for the `wanted` rows, in their order. The file may have others too.
pub(super) fn read(csv: &[u8], wanted: &[Key], data: &Dataset) -> Result<Predictions, String> {
    let file = Matched::new(csv, wanted)?;
    let target = &data.encoder.target;
    if let Target::Classes { names, .. } = target {
        let found = file.classes(names, target.width())?;
        return Ok(Predictions { positive: data.domain.positive, ..found });
    }
    let columns = match &target.names()[..] {
        [_] => vec![file.require("prediction")?],
        several => {
            let column = |name| file.require(&format!("{name}_prediction"));
            several.iter().map(column).collect::<Result<_, _>>()?
        }
    };
    let values = file.numbers(&columns, "a finite number", |value| value.abs() < LARGEST)?;
    Ok(Predictions::plain(values, false))
}

impl Matched {
    fn new(csv: &[u8], wanted: &[Key]) -> Result<Self, String> {
        let mut reader = ReaderBuilder::new().trim(Trim::All).from_reader(csv);
        let header = reader.headers().map_err(|error| error.to_string())?.clone();
        let mut file = Self { header, rows: Vec::new() };
        let has_repeats = wanted.iter().any(|&(repeat, _)| repeat > 0);
        let line = file.require("line")?;
        let repeat = has_repeats.then(|| file.require("repeat")).transpose()?;

        let places: HashMap<Key, usize> = wanted.iter().copied().zip(0..).collect();
        let mut found = vec![None; wanted.len()];
        let name = |(repeat, line): Key| match has_repeats {
            true => format!("line {line} in repeat {}", repeat + 1),
            false => format!("line {line}"),
        };
        for row in reader.into_records() {
            let row = row.map_err(|error| error.to_string())?;
            let whole = |column, least: f64, what| {
                file.number(&row, column, what, |value| value >= least && value.fract() == 0.0)
            };
            let repeat = repeat.map_or(Ok(1.0), |at| whole(at, 1.0, "a whole number from 1"))?;
            let line = whole(line, 2.0, "a line of the split, where the first row is line 2")?;
            let key = (repeat as usize - 1, line as u64);
            if places.get(&key).is_some_and(|&at| found[at].replace(row).is_some()) {
                return Err(format!(
                    "it predicts {} twice; keep the held-out prediction",
                    name(key)
                ));
            }
        }
        if let Some(first) = found.iter().position(Option::is_none) {
            let (missing, all) = (found.iter().filter(|row| row.is_none()).count(), found.len());
            return Err(format!(
                "it lacks {missing} of the {all} held-out rows, such as {}; take `line` from the split",
                name(wanted[first])
            ));
        }
        file.rows = found.into_iter().flatten().collect();
        Ok(file)
    }

    fn require(&self, name: &str) -> Result<usize, String> {
        self.header.iter().position(|own| own == name).ok_or_else(|| {
            let found: Vec<_> = self.header.iter().take(12).collect();
            format!(
                "it has no column `{name}`, only {found:?}; add it, with commas between columns"
            )
        })
    }

    fn fault(&self, row: &StringRecord, column: usize, what: &str) -> String {
        let line = row.position().map_or(0, csv::Position::line);
        format!(
            "on its line {line}, `{}` is {:?}; write {what}",
            &self.header[column], &row[column]
        )
    }

    fn number(
        &self,
        row: &StringRecord,
        column: usize,
        what: &str,
        is_allowed: impl Fn(f64) -> bool,
    ) -> Result<f64, String> {
        let value = row[column].parse().ok().filter(|&value| is_allowed(value));
        value.ok_or_else(|| self.fault(row, column, what))
    }

    fn numbers(
        &self,
        columns: &[usize],
        what: &str,
        is_allowed: impl Fn(f64) -> bool,
    ) -> Result<Array2<f64>, String> {
        let mut values = Array2::zeros((self.rows.len(), columns.len()));
        for ((row, at), value) in values.indexed_iter_mut() {
            *value = self.number(&self.rows[row], columns[at], what, &is_allowed)?;
        }
        Ok(values)
    }

    /// `width` is that of the scores, which only a model of ridgebook's has.
    fn classes(&self, names: &[String], width: usize) -> Result<Predictions, String> {
        let probabilities = self.probabilities(names)?;
        let classes = match (self.require("prediction"), &probabilities) {
            (Err(_), Some(all)) => all.rows().into_iter().map(class_of).collect(),
            (column, _) => {
                let column = column?;
                let what = format!("one of {names:?}, and probabilities as `probability_CLASS`");
                let class = |row: &StringRecord| {
                    class_named(names, &row[column]).ok_or_else(|| self.fault(row, column, &what))
                };
                self.rows.iter().map(class).collect::<Result<_, _>>()?
            }
        };
        let scores = Predictions::plain(Array2::zeros((self.rows.len(), width)), false);
        Ok(Predictions { classes: Some(classes), probabilities, ..scores })
    }

    /// Rows by classes. Of two classes, one has the other's complement.
    fn probabilities(&self, names: &[String]) -> Result<Option<Array2<f64>>, String> {
        let mut columns = vec![None; names.len()];
        for (at, column) in self.header.iter().enumerate() {
            let Some(name) = column.strip_prefix("probability_") else { continue };
            let unknown = || format!("`{column}` names no class; the classes are {names:?}");
            columns[class_named(names, name).ok_or_else(unknown)?] = Some(at);
        }
        let given: Vec<_> = columns.iter().flatten().copied().collect();
        let found = self.numbers(&given, "a probability", |value| (0.0..=1.0).contains(&value))?;
        let all = match columns.iter().position(Option::is_none) {
            _ if given.is_empty() => return Ok(None),
            None => found,
            Some(other) if names.len() == 2 => {
                Array2::from_shape_fn((self.rows.len(), 2), |(row, class)| {
                    if class == other { 1.0 - found[[row, 0]] } else { found[[row, 0]] }
                })
            }
            Some(other) => {
                return Err(format!("it lacks the column `probability_{}`", names[other]));
            }
        };
        match all.rows().into_iter().position(|row| (row.sum() - 1.0).abs() > ROUNDING) {
            Some(row) => Err(self.fault(&self.rows[row], given[0], "probabilities that sum to 1")),
            None => Ok(Some(all)),
        }
    }
}

/// Other programs write `True` for `true`, and `1.0` for `1`.
fn class_named(names: &[String], text: &str) -> Option<usize> {
    let number = text.parse::<f64>().ok();
    let is_alike = |name: &String| {
        name.eq_ignore_ascii_case(text) || (number.is_some() && name.parse().ok() == number)
    };
    names.iter().position(|name| name == text).or_else(|| names.iter().position(is_alike))
}
