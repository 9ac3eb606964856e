//! The ways to choose test rows: by the user's column, at random, or by time.

use super::{Queue, Subset};
use crate::error::{DataError, Result, quoted};
use crate::spec::{ColumnType, TestSet};
use crate::table::{Column, Table};

/// Which of some rows test.
pub(super) struct TestRows {
    pub is_test: Vec<bool>,
    /// The key of the config that asked for them.
    pub key: &'static str,
    /// The words after "Testing on 20 rows".
    pub description: String,
}

impl TestRows {
    /// `None` unless the spec takes test rows from this table.
    pub fn choose(table: &Table, all: &Subset, seed: u64) -> Result<Option<Self>> {
        Ok(Some(match (&table.spec.test, &table.split) {
            (_, Some(column)) => Self::as_marked(table, column, &all.rows)?,
            (TestSet::Fraction(share), _) => Self::at_random(table, all, *share, seed)?,
            (TestSet::Last(share), _) => Self::latest(table, all, *share)?,
            (TestSet::Lines(lines), _) => {
                let is_test = |&row: &usize| lines.binary_search(&table.lines[row]).is_ok();
                let description = "shared with the other variants".to_owned();
                Self {
                    is_test: all.rows.iter().map(is_test).collect(),
                    key: "test_fraction",
                    description,
                }
            }
            _ => return Ok(None),
        }))
    }

    fn as_marked(table: &Table, column: &Column, rows: &[usize]) -> Result<Self> {
        let is_test = |&row: &usize| {
            let problem = match column.level(row).map(|level| &column.levels[level]) {
                Some(side) if side.eq_ignore_ascii_case("test") => return Ok(true),
                Some(side) if side.eq_ignore_ascii_case("train") => return Ok(false),
                Some(other) => format!("{} is no side of a split", quoted(other)),
                None => "the row's side of the split is blank".to_owned(),
            };
            let fix =
                "Write train or test in every row. For folds, use labels other than these two";
            Err(table.at_cell(row, column, DataError::new(problem, fix)))
        };
        let description = format!("marked as test in {}", quoted(&column.name));
        Ok(Self {
            is_test: rows.iter().map(is_test).collect::<Result<_>>()?,
            key: "split",
            description,
        })
    }

    fn at_random(table: &Table, all: &Subset, share: f64, seed: u64) -> Result<Self> {
        let key = "test_fraction";
        check_share(share, key)?;
        let classes = class_ranks(table, all);
        let class = |at: usize| classes.as_ref().map_or(0, |classes| classes[at]);
        let is_test = Queue::new("split", &all.keys, all.groups.as_deref(), class).test_rows(share);
        let manner = if classes.is_some() { ", with classes in proportion" } else { "" };
        Ok(Self { is_test, key, description: format!("drawn with seed {seed}{manner}") })
    }

    fn latest(table: &Table, all: &Subset, share: f64) -> Result<Self> {
        let key = "test_last";
        check_share(share, key)?;
        let times: Vec<f64> = all.rows.iter().map(|&row| time_of(table, row)).collect();
        let is_test = mark_latest(share, all.groups.as_deref(), &times);
        let tested = times.iter().zip(&is_test).filter(|(_, is_test)| **is_test);
        let start = tested.map(|(&time, _)| time).reduce(f64::min).unwrap_or(0.0);
        let description = match &table.time {
            None => "at the end of the file, which has no time column; `time` can name one".into(),
            Some(column) => {
                format!("with {} from {} on", quoted(&column.name), column.spell(start))
            }
        };
        Ok(Self { is_test, key, description })
    }
}

/// Each row's class as the rank of its name, since the order of the rows numbers the levels.
pub(super) fn class_ranks(table: &Table, all: &Subset) -> Option<Vec<usize>> {
    let classes = table.targets.first().filter(|target| target.kind == ColumnType::Category)?;
    let mut sorted: Vec<_> = classes.levels.iter().collect();
    sorted.sort_unstable();
    let rank = |name| sorted.partition_point(|&other| other < name);
    let ranks: Vec<_> = classes.levels.iter().map(rank).collect();
    Some(all.rows.iter().map(|&row| classes.level(row).map_or(0, |level| ranks[level])).collect())
}

pub(super) fn check_time(table: &Table) -> Result<()> {
    match &table.time {
        Some(column) if !matches!(column.kind, ColumnType::Date | ColumnType::Number) => {
            let problem = format!("{} holds neither dates nor numbers", quoted(&column.name));
            Err(DataError::new(problem, "Name the column that orders the rows").for_key("time"))
        }
        _ => Ok(()),
    }
}

/// The times of some rows of a series. A row without one counts as the earliest.
pub(crate) fn times_of(table: &Table, subset: &Subset) -> Option<Vec<f64>> {
    let time = |&row: &usize| time_of(table, row).max(f64::MIN);
    table.spec.is_series().then(|| subset.rows.iter().map(time).collect())
}

/// A row's time, or its place in a table without one.
pub(super) fn time_of(table: &Table, row: usize) -> f64 {
    table.time.as_ref().map_or(row as f64, |column| column.values[row])
}

fn check_share(share: f64, key: &'static str) -> Result<()> {
    if share > 0.0 && share < 1.0 {
        return Ok(());
    }
    Err(DataError::new(format!("{share} is no share"), "Give one between 0 and 1").for_key(key))
}

/// Marks the latest `share` of the rows. Equal times stay together, and a row without a time
/// trains. The cut moves by up to half the share to keep groups whole.
pub(crate) fn mark_latest(share: f64, groups: Option<&[usize]>, times: &[f64]) -> Vec<bool> {
    let time = |at: usize| times[at].max(f64::NEG_INFINITY);
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by(|&a, &b| time(a).total_cmp(&time(b)));

    let group = |at: usize| groups.map_or(at, |groups| groups[at]);
    let mut ends = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &at)| ends[group(at)] = rank);
    let wanted = ((order.len() as f64 * share).round() as usize).max(1);
    let miss = |cut: usize| (order.len() - cut).abs_diff(wanted);
    let mut reach = 0;
    let cuts = (1..order.len()).filter_map(|cut| {
        reach = reach.max(ends[group(order[cut - 1])]);
        (time(order[cut - 1]) < time(order[cut])).then_some((cut, reach < cut))
    });
    let best = cuts.min_by_key(|&(cut, is_whole)| (!is_whole || miss(cut) * 2 > wanted, miss(cut)));
    let cut = best.map_or(order.len(), |(cut, _)| cut);
    let mut is_test = vec![false; order.len()];
    order[cut..].iter().for_each(|&at| is_test[at] = true);
    is_test
}
