//! The ways to deal rows into folds: at random, by the user's column, or by time.

use serde::Serialize;

use super::fold_checks::check_counts;
use super::test_rows::{class_ranks, mark_latest, time_of};
use super::{Queue, Subset};
use crate::error::{DataError, Result, quoted};
use crate::spec::TestSet;
use crate::summary::count;
use crate::table::{Column, Table};
use crate::{levels, limits};

/// One fold of one repeat, both counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fold {
    pub repeat: usize,
    pub index: usize,
}

/// The fold in which each row is held out.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FoldPlan {
    /// The rows' lines, which ascend.
    lines: Vec<u64>,
    /// For each repeat, each row's fold. A row without one only trains.
    pub(super) repeats: Vec<Vec<Option<usize>>>,
    labels: Vec<String>,
    /// Whether a fold is trained only on the rows before it.
    forecasts: bool,
}

impl Fold {
    /// Every fold, repeat by repeat.
    pub fn all(folds: usize, repeats: usize) -> Vec<Self> {
        (0..repeats)
            .flat_map(|repeat| (0..folds).map(move |index| Self { repeat, index }))
            .collect()
    }
}

impl FoldPlan {
    /// Every fold, repeat by repeat.
    pub fn all(&self) -> Vec<Fold> {
        Fold::all(self.labels.len(), self.repeats.len())
    }

    /// The fold's number from 1, or its label in the user's column.
    pub fn label(&self, fold: Fold) -> &str {
        &self.labels[fold.index]
    }

    /// Whether each fold is predicted from the rows before it in time.
    pub fn forecasts(&self) -> bool {
        self.forecasts
    }

    /// The lines that `fold` holds out, ascending.
    pub fn held_out(&self, fold: Fold) -> Vec<u64> {
        (0..self.lines.len()).filter(|&at| self.tests(fold, at)).map(|at| self.lines[at]).collect()
    }

    /// Whether the row at a position is held out in `fold`.
    pub(crate) fn tests(&self, fold: Fold, at: usize) -> bool {
        self.repeats[fold.repeat][at] == Some(fold.index)
    }

    /// Whether the row at a position trains the model that predicts `fold`.
    pub(crate) fn trains(&self, fold: Fold, at: usize) -> bool {
        self.repeats[fold.repeat][at]
            .is_none_or(|own| own < fold.index || (own > fold.index && !self.forecasts))
    }

    /// Each row's line, repeat from 1, and the label of its fold.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u64, usize, &str)> {
        self.repeats.iter().zip(1..).flat_map(move |(folds, repeat)| {
            let label = |fold: &Option<usize>| fold.map_or("train", |fold| &self.labels[fold]);
            self.lines.iter().zip(folds).map(move |(&line, fold)| (line, repeat, label(fold)))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.lines.len() * (size_of::<u64>() + self.repeats.len() * size_of::<Option<usize>>())
    }

    /// `None` unless the spec asks for folds. What it did goes into `notes`.
    pub(super) fn choose(
        table: &Table,
        all: &Subset,
        seed: u64,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let lines = all.rows.iter().map(|&row| table.lines[row]).collect();
        let mut plan = Self { lines, repeats: Vec::new(), labels: Vec::new(), forecasts: false };
        let (key, manner) = match (&table.spec.test, &table.split) {
            (_, Some(column)) if holds_folds(column, &all.rows) => {
                ("split", plan.as_marked(table, column, all)?)
            }
            (&TestSet::Folds { folds, repeats }, _) => {
                check_counts(table, all, folds, repeats)?;
                plan.labels = (1..=folds).map(|number| number.to_string()).collect();
                match table.spec.is_series() {
                    true => ("cv", plan.by_time(table, all)),
                    false => ("cv", plan.at_random(table, all, repeats, seed)),
                }
            }
            (TestSet::SharedFolds(other), _) => ("cv", plan.like(other)),
            _ => return Ok(None),
        };
        let times = match plan.repeats.len() {
            1 => String::new(),
            repeats => format!(", {repeats} times over,"),
        };
        notes.push(format!(
            "Holding out {} in turn{times} {manner}.",
            count(plan.labels.len(), "fold")
        ));
        notes.extend(plan.keep_classes_in_training(table, all));
        plan.check_sides(all, key)?;
        plan.check_classes(table, all, key)?;
        let marks = |fold| (0..all.rows.len()).map(|at| plan.tests(fold, at)).collect::<Vec<_>>();
        if plan.all().into_iter().any(|fold| all.straddles(&marks(fold))) {
            notes.push("Some groups have rows in several folds.".to_owned());
        }
        Ok(Some(plan))
    }

    fn at_random(&mut self, table: &Table, all: &Subset, repeats: usize, seed: u64) -> String {
        let classes = class_ranks(table, all);
        let class = |at: usize| classes.as_ref().map_or(0, |classes| classes[at]);
        let draw = |repeat| {
            let queue =
                Queue::new(&format!("cv {repeat}"), &all.keys, all.groups.as_deref(), class);
            queue.folds(self.labels.len()).into_iter().map(Some).collect()
        };
        self.repeats = (0..repeats).map(draw).collect();
        let manner = if classes.is_some() { " and classes in proportion" } else { "" };
        format!("with seed {seed}{manner}")
    }

    /// Cuts the later half of the rows into blocks, from the end.
    fn by_time(&mut self, table: &Table, all: &Subset) -> String {
        let (mut earlier, mut folds) = (all.clone(), vec![None; all.rows.len()]);
        for fold in (0..self.labels.len()).rev() {
            let times: Vec<f64> = earlier.rows.iter().map(|&row| time_of(table, row)).collect();
            let share = 1.0 / (self.labels.len() + fold + 1) as f64;
            let block = earlier.split_off(&mark_latest(share, earlier.groups.as_deref(), &times));
            for row in &block.rows {
                folds[all.rows.partition_point(|other| other < row)] = Some(fold);
            }
        }
        (self.repeats, self.forecasts) = (vec![folds], true);
        "from the later half of the rows, each forecast from the rows before it".to_owned()
    }

    fn as_marked(&mut self, table: &Table, column: &Column, all: &Subset) -> Result<String> {
        let refuse = |problem: String, fix| Err(DataError::new(problem, fix).for_key("split"));
        let name = quoted(&column.name);
        if table.spec.is_series() {
            let problem = format!("the folds in {name} would predict a series from its own future");
            return refuse(problem, "Write `cv = { folds = 5 }` in place of `split`");
        }
        let occurs = column.occurring_levels(&all.rows);
        let present = column.levels.iter().zip(occurs).filter(|(_, occurs)| *occurs);
        self.labels = present.map(|(label, _)| label.clone()).collect();
        levels::sort(&mut self.labels);
        if !(2..=limits::MAX_FOLDS).contains(&self.labels.len()) {
            let (found, most) = (count(self.labels.len(), "label"), limits::MAX_FOLDS);
            let problem = format!("{name} holds {found}, and there are from 2 to {most} folds");
            return refuse(problem, "Write train or test in every row, or the label of its fold");
        }
        let rank = |label: &String| self.labels.iter().position(|other| other == label);
        let ranks: Vec<_> = column.levels.iter().map(rank).collect();
        let fold = |&row: &usize| {
            let blank = DataError::new("the row's fold is blank", "Write a label in every row");
            let level = column.level(row).ok_or_else(|| table.at_cell(row, column, blank))?;
            Ok(ranks[level])
        };
        self.repeats = vec![all.rows.iter().map(fold).collect::<Result<_>>()?];
        Ok(format!("as marked in {name}"))
    }

    fn like(&mut self, other: &Self) -> String {
        let positions = || self.lines.iter().map(|line| other.lines.binary_search(line).ok());
        let repeat = |folds: &Vec<Option<usize>>| positions().map(|at| folds[at?]).collect();
        self.repeats = other.repeats.iter().map(repeat).collect();
        (self.labels, self.forecasts) = (other.labels.clone(), other.forecasts);
        "as the other variants do".to_owned()
    }
}

/// A column that holds `train` or `test` anywhere is a split in two, so a slip in it is an error.
fn holds_folds(column: &Column, rows: &[usize]) -> bool {
    let is_side = |label: &String| ["train", "test"].iter().any(|s| label.eq_ignore_ascii_case(s));
    let occurs = column.occurring_levels(rows);
    !column.levels.iter().zip(occurs).any(|(label, occurs)| occurs && is_side(label))
}
