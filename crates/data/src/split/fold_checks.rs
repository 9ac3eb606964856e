//! Making sure that every fold can be trained and scored.

use std::collections::BTreeSet;

use super::{FoldPlan, Subset};
use crate::error::{DataError, Result, quoted};
use crate::names;
use crate::spec::ColumnType;
use crate::summary::count;
use crate::table::{Column, Table};

impl FoldPlan {
    /// A class that lies within one fold could not be predicted there, so its groups only train.
    pub(super) fn keep_classes_in_training(
        &mut self,
        table: &Table,
        all: &Subset,
    ) -> Option<String> {
        let target = classes(table).filter(|_| !self.forecasts())?;
        let class = |at: usize| target.values[all.rows[at]] as usize;
        let group = |at: usize| all.groups.as_ref().map_or(at, |groups| groups[at]);
        let mut named = BTreeSet::new();
        for folds in &mut self.repeats {
            let (mut first, mut is_spread) =
                (vec![None; target.levels.len()], vec![false; target.levels.len()]);
            for (at, &fold) in folds.iter().enumerate() {
                is_spread[class(at)] |=
                    fold.is_none() || *first[class(at)].get_or_insert(fold) != fold;
            }
            let mut only_trains = vec![false; folds.len()];
            for at in (0..folds.len()).filter(|&at| !is_spread[class(at)]) {
                only_trains[group(at)] = true;
                named.insert(&target.levels[class(at)]);
            }
            (0..folds.len()).filter(|&at| only_trains[group(at)]).for_each(|at| folds[at] = None);
        }
        let classes = names::list(&named.iter().collect::<Vec<_>>(), 10);
        (!named.is_empty()).then(|| {
            format!("Not scored: the rows of {classes}, since a class within one fold must stay in training.")
        })
    }

    pub(super) fn check_sides(&self, all: &Subset, key: &'static str) -> Result<()> {
        let group = |at: usize| all.groups.as_ref().map_or(at, |groups| groups[at]);
        for fold in self.all() {
            let mut trained = (0..all.rows.len()).filter(|&at| self.trains(fold, at)).map(group);
            let first = trained.next();
            let lack = if !(0..all.rows.len()).any(|at| self.tests(fold, at)) {
                "has no row to score"
            } else if !trained.any(|other| Some(other) != first) {
                "leaves fewer than two independent rows to train on"
            } else {
                continue;
            };
            let problem = format!("the fold {} {lack}", quoted(self.label(fold)));
            let fix = format!("Add rows, take another number of folds, or remove `{key}`");
            return Err(DataError::new(problem, fix).for_key(key));
        }
        Ok(())
    }

    /// Scores on the rows of one class would say nothing about telling classes apart.
    pub(super) fn check_classes(
        &self,
        table: &Table,
        all: &Subset,
        key: &'static str,
    ) -> Result<()> {
        let Some(target) = classes(table) else { return Ok(()) };
        let is_scored = |at: &usize| self.repeats.iter().any(|folds| folds[*at].is_some());
        let scored: Vec<usize> =
            (0..all.rows.len()).filter(is_scored).map(|at| all.rows[at]).collect();
        if target.distinct(&scored, 2) > 1 {
            return Ok(());
        }
        let problem = "the folds can score only one class, since the others have too few rows";
        Err(DataError::new(problem, format!("Add rows of those, or remove `{key}`")).for_key(key))
    }
}

fn classes(table: &Table) -> Option<&Column> {
    table.targets.first().filter(|target| target.kind == ColumnType::Category)
}

pub(super) fn check_counts(
    table: &Table,
    all: &Subset,
    folds: usize,
    repeats: usize,
) -> Result<()> {
    let groups = all.group_count();
    let (problem, fix) = if folds < 2 || repeats == 0 {
        ("cross-validation takes two folds and one repeat".to_owned(), "Ask for more".to_owned())
    } else if table.spec.is_series() && repeats > 1 {
        ("the folds of a series are the same in every repeat".into(), "Remove `repeats`".into())
    } else if folds > groups {
        let noun = if all.groups.is_some() { "independent group" } else { "row" };
        let fix = match groups {
            ..3 => "Remove `cv`".to_owned(),
            _ => format!("Write `folds = {groups}`"),
        };
        (format!("{folds} folds are too many for {}", count(groups, noun)), fix)
    } else {
        return Ok(());
    };
    Err(DataError::new(problem, fix).for_key("cv"))
}
