//! Which rows of a file train, which test and which are dropped.

use super::groups::Groups;
use super::sample::Sample;
use super::select::Selection;
use super::split::{self, Queue};
use crate::cell::date::format_date;
use crate::error::{DataError, Result, quoted};
use crate::spec::{ColumnType, DatasetSpec, Missing, TestSet};
use crate::summary::count;
use crate::table::Column;

#[derive(Default)]
pub(crate) struct Partition<'a> {
    pub selection: Selection<'a>,
    pub train: Groups,
    pub test: Groups,
    /// Each training row's time, if the test rows are the latest.
    pub times: Option<Vec<f64>>,
    pub dropped: usize,
    pub notes: Vec<String>,
}

impl<'a> Partition<'a> {
    /// Partitions the data file.
    pub fn new(sample: &'a Sample, spec: &DatasetSpec, seed: u64) -> Result<Self> {
        let mut part = Self::default();
        let mut rows = part.usable_rows(sample, "row")?;
        part.check_enough(&rows)?;
        // Blanks and replicates are judged before the split, so by the features of all rows.
        let mut selection = Selection::new(sample, &rows, spec)?;
        selection.check_not_empty()?;
        part.handle_blanks(sample, &mut rows, &selection.features, spec.missing, "row")?;
        part.check_enough(&rows)?;
        part.train = Groups::new(sample, &selection.features, rows, &spec.group, seed)?;
        part.split(sample, &spec.test, seed)?;
        selection.narrow(&part.train.rows);
        selection.check_not_empty()?;
        Ok(Self { selection, ..part })
    }

    /// Partitions a test file, in which every usable row tests.
    pub fn of_test_file(sample: &'a Sample, spec: &DatasetSpec, seed: u64) -> Result<Self> {
        let mut part = Self { selection: Selection::all(sample), ..Self::default() };
        let mut rows = part.usable_rows(sample, "test row")?;
        let features = part.selection.features.clone();
        part.handle_blanks(sample, &mut rows, &features, spec.missing, "test row")?;
        if rows.is_empty() {
            let fix = format!("{} Use `predict` for rows without a target", part.notes.join(" "));
            return Err(DataError::new("no test row can be used", fix).for_key("test"));
        }
        Ok(Self { test: Groups::new(sample, &features, rows, &spec.group, seed)?, ..part })
    }

    fn usable_rows(&mut self, sample: &Sample, noun: &str) -> Result<Vec<usize>> {
        let (rows, dropped) = sample.usable_rows()?;
        self.dropped += dropped;
        self.note("Dropped", dropped, noun, "without a target");
        self.note("Left out", sample.lines.len() - rows.len() - dropped, noun, "of weight 0");
        Ok(rows)
    }

    fn handle_blanks(
        &mut self,
        sample: &Sample,
        rows: &mut Vec<usize>,
        features: &[&Column],
        policy: Missing,
        noun: &str,
    ) -> Result<()> {
        let dropped = sample.handle_blanks(rows, features, policy)?;
        self.dropped += dropped;
        self.note("Dropped", dropped, noun, "with a blank feature");
        Ok(())
    }

    fn note(&mut self, verb: &str, rows: usize, noun: &str, reason: &str) {
        self.notes.extend((rows > 0).then(|| format!("{verb} {} {reason}.", count(rows, noun))));
    }

    fn check_enough(&self, rows: &[usize]) -> Result<()> {
        if rows.len() > 1 {
            return Ok(());
        }
        let reasons: String = self.notes.iter().map(|note| format!("{note} ")).collect();
        let problem = format!("there is {} to train on", ["no row", "only one row"][rows.len()]);
        Err(DataError::new(problem, reasons + "A fit needs at least two"))
    }

    /// Moves the test rows out of `train`.
    fn split(&mut self, sample: &Sample, test: &TestSet, seed: u64) -> Result<()> {
        let all = &self.train;
        let (key, (is_test, which)) = match (test, &sample.split) {
            (_, Some(column)) => ("split", as_marked(column, sample, &all.rows)?),
            (TestSet::Fraction(share), _) => {
                ("test_fraction", at_random(sample, all, checked(*share, "test_fraction")?, seed))
            }
            (TestSet::Last(share), _) => {
                ("test_last", in_time(sample, all, checked(*share, "test_last")?)?)
            }
            (TestSet::Lines(lines), _) => {
                let is_test = |&row: &usize| lines.binary_search(&sample.lines[row]).is_ok();
                let which = "shared with the other variants".to_owned();
                ("test_fraction", (all.rows.iter().map(is_test).collect(), which))
            }
            (TestSet::None | TestSet::File(_) | TestSet::Column(_), None) => return Ok(()),
        };
        let is_straddled = all.straddle(&is_test);
        self.test = self.train.split_off(&is_test);
        let (train, tested) = (self.train.rows.len(), self.test.rows.len());
        if train < 2 || tested == 0 {
            let sides =
                format!("{} and {}", count(train, "training row"), count(tested, "test row"));
            let (reason, fix) = match test {
                TestSet::Column(_) => ("", "Mark at least two rows train and one test".into()),
                _ => (
                    ", since groups and equal times stay whole",
                    format!("Add rows, or change or remove `{key}`"),
                ),
            };
            let problem = format!("the split leaves {sides}{reason}");
            return Err(DataError::new(problem, fix).for_key(key));
        }
        self.note("Testing on", tested, "row", &which);
        if is_straddled {
            self.notes.push("Some groups span that split, and have rows on both sides.".into());
        }
        if let TestSet::Last(_) = test {
            // A row without a time counts as the earliest.
            let times = self.train.rows.iter().map(|&row| time(sample, row).max(f64::MIN));
            self.times = Some(times.collect());
        }
        Ok(())
    }
}

/// Whether each row tests, and words that say which do.
type Marks = (Vec<bool>, String);

fn checked(share: f64, key: &'static str) -> Result<f64> {
    if share > 0.0 && share < 1.0 {
        return Ok(share);
    }
    Err(DataError::new(format!("{share} is no share"), "Give one between 0 and 1").for_key(key))
}

fn as_marked(column: &Column, sample: &Sample, rows: &[usize]) -> Result<Marks> {
    let is_test = |&row: &usize| {
        let problem = match column.level(row).map(|level| &column.levels[level]) {
            Some(side) if side.eq_ignore_ascii_case("test") => return Ok(true),
            Some(side) if side.eq_ignore_ascii_case("train") => return Ok(false),
            Some(other) => format!("{} is no side of a split", quoted(other)),
            None => "the row's side of the split is blank".to_owned(),
        };
        let fix = "Write train or test in every row; `split` takes no other labels, such as folds";
        Err(DataError::new(problem, fix).on_line(sample.lines[row]).in_column(&column.name))
    };
    let which = format!("marked as test in {}", quoted(&column.name));
    Ok((rows.iter().map(is_test).collect::<Result<_>>()?, which))
}

fn at_random(sample: &Sample, all: &Groups, share: f64, seed: u64) -> Marks {
    let classes = sample.targets.first().filter(|target| target.kind == ColumnType::Category);
    // Levels are numbered as they appear, which the order of the rows would change.
    let names = || classes.iter().flat_map(|classes| &classes.levels);
    let mut sorted: Vec<_> = names().collect();
    sorted.sort_unstable();
    let ranks: Vec<_> = names().map(|name| sorted.partition_point(|&other| other < name)).collect();
    let class = |at: usize| classes.and_then(|c| c.level(all.rows[at])).map_or(0, |l| ranks[l]);
    let is_test = Queue::new("split", &all.keys, all.ids.as_deref(), class).test_rows(share);
    let manner = if classes.is_some() { ", with classes in proportion" } else { "" };
    (is_test, format!("drawn with seed {seed}{manner}"))
}

fn time(sample: &Sample, row: usize) -> f64 {
    sample.time.as_ref().map_or(row as f64, |column| column.values[row])
}

fn in_time(sample: &Sample, all: &Groups, share: f64) -> Result<Marks> {
    let times: Vec<f64> = all.rows.iter().map(|&row| time(sample, row)).collect();
    let is_test = split::latest(share, all.ids.as_deref(), &times);
    let tested = times.iter().zip(&is_test).filter(|(_, is_test)| **is_test);
    let start = tested.map(|(&time, _)| time).reduce(f64::min).unwrap_or(0.0);
    let Some(column) = &sample.time else {
        let which = "at the end of the file, which has no time column; `time` can name one";
        return Ok((is_test, which.into()));
    };
    let start = match column.kind {
        ColumnType::Date => format_date(start),
        ColumnType::Number => start.to_string(),
        ColumnType::Category | ColumnType::Boolean => {
            let problem = format!("{} holds neither dates nor numbers", quoted(&column.name));
            let error = DataError::new(problem, "Name the column that orders the rows");
            return Err(error.for_key("time"));
        }
    };
    Ok((is_test, format!("with {} from {start} on", quoted(&column.name))))
}
