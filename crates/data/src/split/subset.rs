//! The rows that are held out together, and the key that places each row in a split.

use super::hash;
use super::replicates::{self, EqualRows};
use crate::error::{DataError, Result, quoted};
use crate::spec::Grouping;
use crate::summary::count;
use crate::table::{Column, Table};

/// Some rows of a table, with the groups in which they are held out.
#[derive(Debug, Clone, Default)]
pub struct Subset {
    pub(crate) rows: Vec<usize>,
    /// Each row's group, numbered in order of first appearance; `None` if every row is alone.
    pub(crate) groups: Option<Vec<usize>>,
    /// A hash of the seed and of each row's group, `id` or contents. A group's rows share theirs.
    pub(crate) keys: Vec<u64>,
    rule: GroupRule,
}

/// Why rows are grouped as they are.
#[derive(Debug, Clone, Default)]
enum GroupRule {
    /// The config turned grouping off.
    #[default]
    Alone,
    /// Rows with identical features are independent draws.
    Draws,
    /// What the rows of a group have, and how many rows are too common to be grouped.
    Together(String, usize),
}

impl Subset {
    /// The positions of the rows in their table.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The number of independent groups. A row that is alone counts as one.
    pub fn group_count(&self) -> usize {
        self.groups.iter().flatten().max().map_or(self.rows.len(), |last| last + 1)
    }

    /// The rows for which `keep` holds, given their position among these. This turns one of
    /// [`Rows::folds`](crate::Rows::folds) into a subset.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.clone().split_off(&(0..self.rows.len()).map(keep).collect::<Vec<_>>())
    }

    /// Groups `rows` by the `group` column if there is one, or else as replicates. The `unused`
    /// columns count in the keys as features do, since a small edit may make them features.
    pub(super) fn new(
        table: &Table,
        features: &[&Column],
        unused: &[&Column],
        rows: Vec<usize>,
        seed: u64,
    ) -> Result<Self> {
        let mut subset = Self { keys: hash::of_rows(features, &rows), rows, ..Self::default() };
        match &table.group {
            Some(column) => subset.group_by(column),
            None => subset.group_replicates(table, features, unused),
        }
        // Without its usual value, a column counts the same whether or not it is quite constant.
        let unused = if table.group.is_none() { unused } else { &[] };
        for column in features.iter().chain(unused) {
            if let Some(usual) = hash::of_usual_cell(column, &subset.rows) {
                subset.keys.iter_mut().for_each(|key| *key = key.wrapping_sub(usual));
            }
        }
        if let Some(column) = &table.id {
            subset.identify(column, &table.lines)?;
        }
        if let Some(column) = &table.group {
            subset.key_by_level(column);
        }
        let seed = hash::mix(0, seed);
        subset.keys.iter_mut().for_each(|key| *key = hash::mix(seed, *key));
        Ok(subset)
    }

    /// A row whose group is blank is alone.
    fn group_by(&mut self, column: &Column) {
        let label = |(at, &row)| column.level(row).unwrap_or(column.levels.len() + at);
        self.groups = numbered(self.rows.iter().enumerate().map(label).collect());
        self.rule = GroupRule::Together(format!("the same {:?}", column.name), 0);
    }

    fn group_replicates(&mut self, table: &Table, features: &[&Column], unused: &[&Column]) {
        let is_wanted = table.spec.group == Grouping::Auto;
        let Self { rows, keys, .. } = self;
        let (mut features, mut what) = (features.to_vec(), "identical features".to_owned());
        let label = is_wanted.then(|| replicates::label(&features, &table.targets, rows, keys));
        if let Some(label) = label.flatten() {
            features.retain(|column| column.name != label.name);
            what += &format!(" apart from {}", quoted(&label.name));
            *keys = hash::of_rows(&features, rows);
        }
        let equal = EqualRows::new(keys);
        let are_replicates = is_wanted && equal.are_replicates(&features, &table.targets, rows);
        let apart = key_apart(keys, &equal, are_replicates, table, rows);
        (self.rule, self.groups) = if !is_wanted {
            (GroupRule::Alone, None)
        } else if are_replicates {
            (GroupRule::Together(what, apart), numbered(equal.into_labels(rows.len())))
        } else if apart == 0 {
            (GroupRule::Together(what, 0), None)
        } else {
            let duplicates = equal.duplicates(keys, &table.targets[0], rows);
            (GroupRule::Draws, duplicates.and_then(|sets| numbered(sets.into_labels(rows.len()))))
        };
        if !unused.is_empty() {
            *keys = hash::of_rows(&[&features, unused].concat(), rows);
            let equal = EqualRows::new(keys);
            key_apart(keys, &equal, are_replicates, table, rows);
            self.share_least_key();
        }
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
        self.share_least_key();
        Ok(())
    }

    fn share_least_key(&mut self) {
        if let Some(groups) = &self.groups {
            let mut least = vec![u64::MAX; groups.len()];
            groups.iter().zip(&self.keys).for_each(|(&id, &key)| least[id] = least[id].min(key));
            self.keys = groups.iter().map(|&id| least[id]).collect();
        }
    }

    fn key_by_level(&mut self, column: &Column) {
        let levels = hash::of_levels(column);
        for (key, &row) in self.keys.iter_mut().zip(&self.rows) {
            *key = column.level(row).map_or(*key, |level| levels[level]);
        }
    }

    /// Takes out the rows whose positions are marked.
    pub(super) fn split_off(&mut self, marks: &[bool]) -> Self {
        fn take<T>(values: &mut Vec<T>, marks: &[bool]) -> Vec<T> {
            let mut marks = marks.iter();
            let taken = values.extract_if(.., |_| marks.next() == Some(&true)).collect();
            values.shrink_to_fit();
            taken
        }
        let groups = self.groups.as_mut().map(|groups| take(groups, marks)).and_then(numbered);
        self.groups = self.groups.take().and_then(numbered);
        let (rows, keys) = (take(&mut self.rows, marks), take(&mut self.keys, marks));
        Self { rows, groups, keys, rule: self.rule.clone() }
    }

    /// Whether some group has rows that are marked and rows that are not.
    pub(super) fn straddles(&self, marks: &[bool]) -> bool {
        self.groups.as_ref().is_some_and(|groups| {
            let mut sides = vec![None; groups.len()];
            groups.iter().zip(marks).any(|(&id, mark)| sides[id].replace(mark) == Some(&!mark))
        })
    }

    /// How these rows, which train, are held out.
    pub(crate) fn describe(&self) -> String {
        let groups = self.groups.as_ref().map(|_| count(self.group_count(), "group"));
        match (&self.rule, groups) {
            (GroupRule::Alone, _) => {
                "Each row is held out alone, even if another equals it.".into()
            }
            (GroupRule::Draws, groups) => {
                let unless = groups.map_or("", |_| ", unless their targets are identical too");
                format!("Rows with identical features count as independent draws{unless}.")
            }
            (GroupRule::Together(what, 0), None) => {
                format!("No two training rows have {what}, so each is held out alone.")
            }
            (GroupRule::Together(what, common), groups) => {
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

/// Equal rows that form no group need keys of their own, so their targets and weights join in.
/// Returns the number of such rows.
fn key_apart(
    keys: &mut [u64],
    equal: &EqualRows,
    are_replicates: bool,
    table: &Table,
    rows: &[usize],
) -> usize {
    let others: Vec<_> = table.targets.iter().chain(&table.weight).map(hash::of_cells).collect();
    let mut is_apart = vec![false; rows.len()];
    let sets = equal.sets(true).chain(equal.sets(false).filter(|_| !are_replicates));
    sets.flatten().for_each(|at| is_apart[at] = true);
    // Going in the file's order, and not set by set, avoids cache misses.
    let mut apart = 0;
    for at in (0..rows.len()).filter(|&at| is_apart[at]) {
        keys[at] = others.iter().fold(keys[at], |sum, cell| sum.wrapping_add(cell(rows[at])));
        apart += 1;
    }
    apart
}

/// Turns labels into dense ids in order of first appearance, unless no two are alike.
pub(crate) fn numbered(mut labels: Vec<usize>) -> Option<Vec<usize>> {
    let (mut ids, mut groups) = (vec![None; labels.iter().max()? + 1], 0_u32);
    for label in &mut labels {
        let id = *ids[*label].get_or_insert(groups);
        groups += u32::from(id == groups);
        *label = id as usize;
    }
    (groups as usize != labels.len()).then_some(labels)
}
