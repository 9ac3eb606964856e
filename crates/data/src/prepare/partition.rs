//! Which rows of a file train, which test and which are dropped.

use super::groups::Groups;
use super::sample::Sample;
use super::select::select;
use super::split;
use crate::cell::date::format_date;
use crate::error::{DataError, Result, quoted};
use crate::spec::{ColumnType, DatasetSpec, Missing, TestSet};
use crate::summary::count;
use crate::table::Column;

#[derive(Default)]
pub(crate) struct Partition {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    /// Each training row's time, if the test rows are the latest.
    pub times: Option<Vec<f64>>,
    pub dropped: usize,
    pub notes: Vec<String>,
}

impl Partition {
    /// Partitions the data file.
    pub fn new(sample: &Sample, spec: &DatasetSpec, seed: u64) -> Result<Self> {
        let mut part = Self::default();
        let mut rows = part.usable_rows(sample, "row")?;
        part.check_enough(&rows)?;
        if spec.missing == Missing::Impute && matches!(spec.test, TestSet::None | TestSet::File(_))
        {
            return Ok(Self { train: rows, ..part });
        }
        // Blanks and replicates are judged before the split, so by the features of all rows. The
        // encoder's own features are chosen again, from the training rows.
        let features = select(sample, &rows, &spec.features).features;
        part.handle_blanks(sample, &mut rows, &features, spec.missing, "row")?;
        part.check_enough(&rows)?;
        let (share, key) = match &spec.test {
            TestSet::Fraction(share) => (*share, "test_fraction"),
            TestSet::Last(share) => (*share, "test_last"),
            TestSet::Lines(lines) => return part.split_by_lines(sample, &rows, lines),
            TestSet::None | TestSet::File(_) | TestSet::Column(_) => {
                return Ok(Self { train: rows, ..part });
            }
        };
        if !(share > 0.0 && share < 1.0) {
            let error = DataError::new(format!("{share} is no share"), "Give one between 0 and 1");
            return Err(error.for_key(key));
        }
        let groups = Groups::new(&spec.group, sample.group.as_ref(), &features, &rows).ids;
        if let TestSet::Last(_) = spec.test {
            part.split_in_time(sample, &rows, groups.as_deref(), share)?;
        } else {
            part.split_at_random(sample, &rows, groups.as_deref(), share, seed);
        }
        if part.train.len() < 2 || part.test.is_empty() {
            let (train, test) =
                (count(part.train.len(), "training row"), count(part.test.len(), "test row"));
            return Err(DataError::new(
                format!(
                    "the split leaves {train} and {test}, since groups and equal times stay whole"
                ),
                format!("Add rows, or change or remove `{key}`"),
            )
            .for_key(key));
        }
        Ok(part)
    }

    /// Partitions a test file, in which every usable row tests.
    pub fn of_test_file(sample: &Sample, spec: &DatasetSpec) -> Result<Self> {
        let mut part = Self::default();
        let mut test = part.usable_rows(sample, "test row")?;
        let features: Vec<&Column> = sample.features.iter().collect();
        part.handle_blanks(sample, &mut test, &features, spec.missing, "test row")?;
        if test.is_empty() {
            let fix = format!("{} Use `predict` for rows without a target", part.notes.join(" "));
            return Err(DataError::new("no test row can be used", fix).for_key("test"));
        }
        Ok(Self { test, ..part })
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

    fn assign(&mut self, rows: &[usize], is_test: &[bool]) {
        for (&row, &is_test) in rows.iter().zip(is_test) {
            if is_test { &mut self.test } else { &mut self.train }.push(row);
        }
    }

    fn split_by_lines(mut self, sample: &Sample, rows: &[usize], lines: &[u64]) -> Result<Self> {
        let is_test = |&row: &usize| lines.binary_search(&sample.lines[row]).is_ok();
        self.assign(rows, &rows.iter().map(is_test).collect::<Vec<_>>());
        self.check_enough(&self.train)?;
        if self.test.is_empty() {
            let problem = "none of the test rows that the variants share can be used";
            return Err(DataError::new(problem, "Raise `test_fraction`").for_key("test_fraction"));
        }
        self.note("Testing on", self.test.len(), "row", "shared with the other variants");
        Ok(self)
    }

    fn split_at_random(
        &mut self,
        sample: &Sample,
        rows: &[usize],
        groups: Option<&[usize]>,
        share: f64,
        seed: u64,
    ) {
        let classes = sample.targets.first().filter(|target| target.kind == ColumnType::Category);
        let class = |&row: &usize| classes.and_then(|classes| classes.level(row)).unwrap_or(0);
        self.assign(
            rows,
            &split::at_random(share, groups, &rows.iter().map(class).collect::<Vec<_>>(), seed),
        );
        let manner = if classes.is_some() { ", with classes in proportion" } else { "" };
        self.note("Testing on", self.test.len(), "row", &format!("drawn with seed {seed}{manner}"));
    }

    fn split_in_time(
        &mut self,
        sample: &Sample,
        rows: &[usize],
        groups: Option<&[usize]>,
        share: f64,
    ) -> Result<()> {
        let column = sample.time.as_ref();
        if let Some(column) =
            column.filter(|c| !matches!(c.kind, ColumnType::Number | ColumnType::Date))
        {
            let problem = format!("{} holds neither dates nor numbers", quoted(&column.name));
            return Err(
                DataError::new(problem, "Name the column that orders the rows").for_key("time")
            );
        }
        let time = |row: usize| column.map_or(row as f64, |column| column.values[row]);
        let (is_test, is_whole) =
            split::latest(share, groups, &rows.iter().map(|&row| time(row)).collect::<Vec<_>>());
        self.assign(rows, &is_test);
        // A row without a time counts as the earliest.
        self.times = Some(self.train.iter().map(|&row| time(row).max(f64::MIN)).collect());
        let start = self.test.iter().map(|&row| time(row)).fold(f64::INFINITY, f64::min);
        let which = match column {
            Some(column) => {
                let is_date = column.kind == ColumnType::Date;
                let start = if is_date { format_date(start) } else { start.to_string() };
                format!("with {} from {start} on", quoted(&column.name))
            }
            None => "at the end of the file, which has no time column; `time` can name one".into(),
        };
        self.note("Testing on", self.test.len(), "row", &which);
        if !is_whole {
            self.notes.push("Some groups span that moment, and have rows on both sides.".into());
        }
        Ok(())
    }
}
