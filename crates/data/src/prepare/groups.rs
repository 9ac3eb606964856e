//! The rows that are held out together, and the key that places each row in a split.

use super::hash;
use super::replicates::{self, EqualRows};
use super::sample::Sample;
use crate::error::{DataError, Result, quoted};
use crate::spec::Grouping;
use crate::summary::count;
use crate::table::Column;

/// Some rows of a sample, in the order of their file.
#[derive(Default)]
pub(crate) struct Groups {
    pub rows: Vec<usize>,
    /// For each row, a dense id in order of first appearance; `None` if every row is alone.
    pub ids: Option<Vec<usize>>,
    /// A hash of the seed and of each row's group, `id` or contents. A group's rows share theirs.
    pub keys: Vec<u64>,
    rule: Rule,
}

#[derive(Clone, Default)]
enum Rule {
    #[default]
    Alone,
    Draws,
    /// What the rows of a group have, and how many rows are too common to be grouped.
    Together(String, usize),
}

impl Groups {
    /// Groups `rows` by the `group` column if there is one, or else as replicates.
    pub fn new(
        sample: &Sample,
        features: &[&Column],
        rows: Vec<usize>,
        grouping: &Grouping,
        seed: u64,
    ) -> Result<Self> {
        let mut groups = Self { keys: hash::of_rows(features, &rows), rows, ..Self::default() };
        if let Some(column) = &sample.group {
            groups.group_by(column);
        } else {
            groups.group_replicates(sample, features, *grouping == Grouping::Auto);
        }
        if let Some(column) = &sample.id {
            groups.identify(column, &sample.lines)?;
        }
        if let Some(column) = &sample.group {
            groups.key_by_level(column);
        }
        let seed = hash::mix(0, seed);
        groups.keys.iter_mut().for_each(|key| *key = hash::mix(seed, *key));
        Ok(groups)
    }

    /// A row whose group is blank is alone.
    fn group_by(&mut self, column: &Column) {
        let label = |(at, &row)| column.level(row).unwrap_or(column.levels.len() + at);
        self.ids = numbered(self.rows.iter().enumerate().map(label).collect());
        self.rule = Rule::Together(format!("the same {:?}", column.name), 0);
    }

    fn group_replicates(&mut self, sample: &Sample, features: &[&Column], is_wanted: bool) {
        let Self { rows, keys, .. } = self;
        let (mut features, mut what) = (features.to_vec(), "identical features".to_owned());
        let label = is_wanted.then(|| replicates::label(&features, &sample.targets, rows, keys));
        if let Some(label) = label.flatten() {
            features.retain(|column| column.name != label.name);
            what += &format!(" apart from {}", quoted(&label.name));
            *keys = hash::of_rows(&features, rows);
        }
        let equal = EqualRows::new(keys);
        let are_replicates = is_wanted && equal.are_replicates(&features, &sample.targets, rows);
        // Their targets tell the other equal rows apart, as far as anything can.
        let others: Vec<_> =
            sample.targets.iter().chain(&sample.weight).map(hash::of_cells).collect();
        let mut is_apart = vec![false; rows.len()];
        let sets = equal.sets(true).chain(equal.sets(false).filter(|_| !are_replicates));
        sets.flatten().for_each(|at| is_apart[at] = true);
        // The file's order spares the cache misses of going set by set.
        let mut apart = 0;
        for at in (0..rows.len()).filter(|&at| is_apart[at]) {
            keys[at] = others.iter().fold(keys[at], |sum, cell| sum.wrapping_add(cell(rows[at])));
            apart += 1;
        }
        (self.rule, self.ids) = if !is_wanted {
            (Rule::Alone, None)
        } else if are_replicates {
            (Rule::Together(what, apart), numbered(equal.labels(rows.len())))
        } else if apart == 0 {
            (Rule::Together(what, 0), None)
        } else {
            let duplicates = equal.duplicates(keys, &sample.targets[0], rows);
            (Rule::Draws, duplicates.and_then(|sets| numbered(sets.labels(rows.len()))))
        };
    }

    /// Keys each row by its `id`, and each group by the least of its rows' keys.
    fn identify(&mut self, column: &Column, lines: &[u64]) -> Result<()> {
        let mut first = vec![None; column.levels.len()];
        for &row in &self.rows {
            let error = match column.level(row).map(|level| (level, first[level].replace(row))) {
                Some((_, None)) => continue,
                None => DataError::new("the `id` is blank", "Fill it in, or remove `id`"),
                Some((level, Some(other))) => DataError::new(
                    format!(
                        "{} is the `id` of line {} too",
                        quoted(&column.levels[level]),
                        lines[other]
                    ),
                    "Give each row its own. If the rows belong together, write `group` in place of `id`",
                ),
            };
            return Err(error.on_line(lines[row]).in_column(&column.name));
        }
        self.key_by_level(column);
        if let Some(ids) = &self.ids {
            let mut least = vec![u64::MAX; ids.len()];
            ids.iter().zip(&self.keys).for_each(|(&id, &key)| least[id] = least[id].min(key));
            self.keys = ids.iter().map(|&id| least[id]).collect();
        }
        Ok(())
    }

    fn key_by_level(&mut self, column: &Column) {
        let levels = hash::of_levels(column);
        for (key, &row) in self.keys.iter_mut().zip(&self.rows) {
            *key = column.level(row).map_or(*key, |level| levels[level]);
        }
    }

    /// Takes out the rows whose positions are marked.
    pub fn split_off(&mut self, marks: &[bool]) -> Self {
        fn take<T>(values: &mut Vec<T>, marks: &[bool]) -> Vec<T> {
            let mut marks = marks.iter();
            let taken = values.extract_if(.., |_| marks.next() == Some(&true)).collect();
            values.shrink_to_fit();
            taken
        }
        let ids = self.ids.as_mut().map(|ids| take(ids, marks)).and_then(numbered);
        self.ids = self.ids.take().and_then(numbered);
        let (rows, keys) = (take(&mut self.rows, marks), take(&mut self.keys, marks));
        Self { rows, ids, keys, rule: self.rule.clone() }
    }

    /// Whether some group has rows that are marked and rows that are not.
    pub fn straddle(&self, marks: &[bool]) -> bool {
        self.ids.as_ref().is_some_and(|ids| {
            let mut sides = vec![None; ids.len()];
            ids.iter().zip(marks).any(|(&id, mark)| sides[id].replace(mark) == Some(&!mark))
        })
    }

    /// How these rows, which train, are held out.
    pub fn describe(&self) -> String {
        let groups = self.ids.iter().flatten().max().map(|last| count(last + 1, "group"));
        match (&self.rule, groups) {
            (Rule::Alone, _) => "Each row is held out alone, even if another equals it.".into(),
            (Rule::Draws, groups) => {
                let unless = groups.map_or("", |_| ", unless their targets are identical too");
                format!("Rows with identical features count as independent draws{unless}.")
            }
            (Rule::Together(what, 0), None) => {
                format!("No two training rows have {what}, so each is held out alone.")
            }
            (Rule::Together(what, common), groups) => {
                let rows = count(self.rows.len(), "training row");
                let groups = groups.unwrap_or_else(|| "as many groups".into());
                let common = (*common > 0).then(|| {
                    format!(" In the file, {} are too common for that.", count(*common, "row"))
                });
                format!("Rows with {what} are held out together: {rows} in {groups}.")
                    + &common.unwrap_or_default()
            }
        }
    }
}

/// Turns labels into dense ids in order of first appearance, unless no two are alike.
fn numbered(mut labels: Vec<usize>) -> Option<Vec<usize>> {
    let (mut ids, mut groups) = (vec![None; labels.iter().max()? + 1], 0_u32);
    for label in &mut labels {
        let id = *ids[*label].get_or_insert(groups);
        groups += u32::from(id == groups);
        *label = id as usize;
    }
    (groups as usize != labels.len()).then_some(labels)
}
