//! Which columns of a table are features, and which rows train, test or are dropped.

mod fold_checks;
mod folds;
mod hash;
mod queue;
mod replicates;
pub(crate) mod running_number;
mod scatter;
mod select;
mod subset;
mod test_rows;

pub use folds::{Fold, FoldPlan};
pub(crate) use queue::Queue;
use select::{FeatureSelection, ROW_NAME, ROW_NUMBER};
pub use subset::Subset;
pub(crate) use subset::numbered;
use test_rows::TestRows;
pub(crate) use test_rows::{mark_latest, times_of};

use crate::error::{DataError, Result};
use crate::spec::TestSet;
use crate::summary::count;
use crate::table::{Column, Table, require_target};

/// A score on fewer independent groups of rows than this is mostly luck.
pub const MIN_TEST_GROUPS: usize = 10;

/// The features of a table, and its training and test rows.
#[derive(Debug, Clone, Default)]
pub struct Split {
    pub features: Vec<String>,
    /// The other candidates, each with the reason.
    pub left_out: Vec<(String, &'static str)>,
    pub train: Subset,
    /// Empty unless the spec takes test rows from this table.
    pub test: Subset,
    /// Of a series that is split: both sides together.
    pub all: Option<Subset>,
    /// The folds of `train`, under cross-validation.
    pub folds: Option<FoldPlan>,
    /// Each training row's time, if the rows are a series.
    pub times: Option<Vec<f64>>,
    /// Rows that lack a target, or a feature under `missing = "drop"`.
    pub dropped: usize,
    /// Sentences on what was dropped, tested and left out.
    pub notes: Vec<String>,
}

impl Split {
    /// Splits a table as its spec asks.
    pub fn new(table: &Table, seed: u64) -> Result<Self> {
        table.naming(|| {
            let mut split = Self::default();
            let mut rows = split.usable_rows(table, "row")?;
            split.check_enough(&rows)?;
            // Blanks and replicates are judged before the split, so by the features of all rows.
            let mut selection = FeatureSelection::new(table, &rows)?;
            split.handle_blanks(table, &mut rows, &selection.features, "row")?;
            split.check_enough(&rows)?;
            split.train = Subset::new(table, &selection.features, &selection.unused, rows, seed)?;
            if split.train.group_count() == 1 {
                let fix = "Choose a column with several values, or remove `group`";
                let error = DataError::new("all training rows are in one group", fix);
                return Err(error.for_key("group"));
            }
            test_rows::check_time(table)?;
            split.folds = FoldPlan::choose(table, &split.train, seed, &mut split.notes)?;
            if split.folds.is_none()
                && let Some(test) = TestRows::choose(table, &split.train, seed)?
            {
                split.all = table.spec.is_series().then(|| split.train.clone());
                split.set_aside(table, &test)?;
            }
            split.times = times_of(table, &split.train);
            selection.narrow(&split.train.rows)?;
            split.notes.extend(selection.notes());
            split.features = selection.features.iter().map(|column| column.name.clone()).collect();
            Ok(Self { left_out: selection.left_out, ..split })
        })
    }

    /// The split of a separate test table, in which every usable row tests.
    pub fn all_test(table: &Table, features: &[String], seed: u64) -> Result<Self> {
        table.naming(|| {
            let mut split = Self { features: features.to_vec(), ..Self::default() };
            let features = table.columns_named(features.iter().map(String::as_str))?;
            let mut rows = split.usable_rows(table, "test row")?;
            split.handle_blanks(table, &mut rows, &features, "test row")?;
            if rows.is_empty() {
                let fix = split.explained("Use `predict` for rows without a target");
                return Err(DataError::new("no test row can be used", fix).for_key("test"));
            }
            split.test = Subset::new(table, &features, &[], rows, seed)?;
            split.note_few_test_groups("");
            Ok(split)
        })
    }

    /// The columns that are left out although they vary.
    pub(crate) fn identifiers(&self) -> Vec<String> {
        let all = self.left_out.iter().filter(|(_, why)| [ROW_NAME, ROW_NUMBER].contains(why));
        all.map(|(name, _)| name.clone()).collect()
    }

    fn usable_rows(&mut self, table: &Table, noun: &str) -> Result<Vec<usize>> {
        require_target(&table.spec)?;
        let (rows, dropped) = table.usable_rows()?;
        self.dropped += dropped;
        self.note("Dropped", dropped, noun, "without a target");
        self.note("Left out", table.len() - rows.len() - dropped, noun, "of weight 0");
        Ok(rows)
    }

    fn handle_blanks(
        &mut self,
        table: &Table,
        rows: &mut Vec<usize>,
        features: &[&Column],
        noun: &str,
    ) -> Result<()> {
        let dropped = table.handle_blanks(rows, features)?;
        self.dropped += dropped;
        self.note("Dropped", dropped, noun, "with a blank feature");
        Ok(())
    }

    fn note(&mut self, verb: &str, rows: usize, noun: &str, reason: &str) {
        self.notes.extend((rows > 0).then(|| format!("{verb} {} {reason}.", count(rows, noun))));
    }

    /// A fix, after the notes that say where the rows went.
    fn explained(&self, fix: &str) -> String {
        self.notes.iter().map(|note| format!("{note} ")).collect::<String>() + fix
    }

    fn check_enough(&self, rows: &[usize]) -> Result<()> {
        let Some(few) = ["no row", "only one row"].get(rows.len()) else { return Ok(()) };
        let fix = self.explained("A fit needs at least two");
        Err(DataError::new(format!("there is {few} to train on"), fix))
    }

    /// Moves the test rows out of `train`.
    fn set_aside(&mut self, table: &Table, test: &TestRows) -> Result<()> {
        let (key, groups) = (test.key, self.train.group_count());
        let is_straddled = self.train.straddles(&test.is_test);
        self.test = self.train.split_off(&test.is_test);
        let (train, tested) = (self.train.rows.len(), self.test.rows.len());
        if train < 2 || tested == 0 {
            let sides =
                format!("{} and {}", count(train, "training row"), count(tested, "test row"));
            let (reason, fix) = match table.spec.test {
                TestSet::Column(_) => ("", "Mark at least two rows train and one test".into()),
                _ => (
                    ", since groups and equal times stay whole",
                    format!("Add rows, or change or remove `{key}`"),
                ),
            };
            let problem = format!("the split leaves {sides}{reason}");
            return Err(DataError::new(problem, fix).for_key(key));
        }
        if self.train.group_count() == 1 {
            let problem = format!(
                "the split leaves one of {} to train on, and choosing lambda takes two",
                count(groups, "group")
            );
            let fix = format!("Remove `{key}`, so that each group is held out in turn");
            return Err(DataError::new(problem, fix).for_key(key));
        }
        self.note("Testing on", tested, "row", &test.description);
        if is_straddled {
            self.notes.push("Some groups span that split, and have rows on both sides.".into());
        }
        // Holding out rows in turn is no stand-in for a forecast, or for the user's own split.
        let advice = " With `cv` in place of `test_fraction`, every row would be scored.";
        self.note_few_test_groups(if key == "test_fraction" { advice } else { "" });
        Ok(())
    }

    fn note_few_test_groups(&mut self, advice: &str) {
        let (groups, is_grouped) = (self.test.group_count(), self.test.groups.is_some());
        if groups < MIN_TEST_GROUPS {
            let few = count(groups, if is_grouped { "independent group" } else { "row" });
            self.notes
                .push(format!("The test score rests on only {few}, too few to trust.{advice}"));
        }
    }
}
