//! Drawing test rows and folds at random.
//!
//! A random split puts the groups in a queue, in an order that their keys alone decide, and takes
//! them from the front until each class has its share. An edit to the file leaves the order of the
//! other groups as it was, so only those next to the cut can change sides.

use super::hash;

/// A row's place in the queue. The rows of a group have one `draw`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueuedRow {
    draw: u64,
    class: u32,
    at: u32,
}

pub(crate) struct Queue(Vec<QueuedRow>);

impl Queue {
    /// Queues rows by their keys. Each `purpose` has an order of its own. `class` gives the class at
    /// a position, and is 0 throughout for a regression.
    pub fn new(
        purpose: &str,
        keys: &[u64],
        groups: Option<&[usize]>,
        class: impl Fn(usize) -> usize,
    ) -> Self {
        let stream = hash::of_text(purpose);
        let row = |(at, &key)| QueuedRow {
            draw: hash::mix(stream, key),
            class: class(at) as u32,
            at: at as u32,
        };
        let mut rows: Vec<QueuedRow> = keys.iter().enumerate().map(row).collect();
        rows.sort_unstable_by_key(|row| row.draw);

        let group = |row: &QueuedRow| groups.map_or(row.at as usize, |g| g[row.at as usize]);
        let mut has_copies = false;
        for alike in rows.chunk_by_mut(|a, b| a.draw == b.draw).filter(|alike| alike.len() > 1) {
            alike.sort_unstable();
            if group(&alike[0]) != group(&alike[1]) {
                // Identical rows that are not one group each need a draw of their own. The draws
                // are sorted, so that deleting one copy leaves the others nearly where they were.
                let mut draws = vec![alike[0].draw];
                draws.extend((1..alike.len() as u64).map(|copy| hash::mix(alike[0].draw, copy)));
                draws.sort_unstable();
                alike.iter_mut().zip(draws).for_each(|(row, draw)| row.draw = draw);
                has_copies = true;
            }
        }
        if has_copies {
            rows.sort_unstable();
        }
        Self(rows)
    }

    /// Marks a `share` of the rows, in whole groups and with classes in proportion. Every class
    /// keeps a row that is not marked.
    pub fn test_rows(self, share: f64) -> Vec<bool> {
        let mut is_test = vec![false; self.0.len()];
        self.take(share, 1, usize::MAX, |at| is_test[at] = true);
        is_test
    }

    /// Each row's fold, in whole groups and with classes in proportion. With fewer groups than
    /// `count`, each is a fold.
    pub fn folds(mut self, count: usize) -> Vec<usize> {
        let mut groups = self.groups().count();
        let last = count.min(groups).saturating_sub(1);
        let mut folds = vec![last; self.0.len()];
        for fold in 0..last {
            let later = last - fold;
            groups -= self.take(1.0 / (later + 1) as f64, 0, groups - later, |at| folds[at] = fold);
            self.0.retain(|row| folds[row.at as usize] == last);
        }
        folds
    }

    fn groups(&self) -> impl Iterator<Item = &[QueuedRow]> {
        self.0.chunk_by(|a, b| a.draw == b.draw)
    }

    /// Marks the positions of a `share` of the rows, and returns the number of their groups. That is
    /// at most `most`, and at least one if each class can still keep `spare` rows.
    fn take(&self, share: f64, spare: i64, most: usize, mut mark: impl FnMut(usize)) -> usize {
        let classes = self.0.iter().map(|row| row.class as usize + 1).max().unwrap_or(0);
        let (mut left, mut fronts) = (vec![0; classes], vec![0; classes]);
        for row in self.0.iter().rev() {
            left[row.class as usize] += 1;
            fronts[row.class as usize] = row.draw;
        }
        let mut wanted = quotas(&left, &fronts, share);
        // Takes a group if it matches as well as `needed`, and returns how well it does.
        let mut offer = |group: &[QueuedRow], needed: Suitability| {
            let by_class = group.chunk_by(|a, b| a.class == b.class);
            let sizes = || by_class.clone().map(|rows| (rows[0].class as usize, rows.len() as i64));
            // How much nearer the group brings each class's squared distance from its quota.
            let gains = || sizes().map(|(class, size)| size * (2 * wanted[class] - size));
            let found = match gains().sum::<i64>() > 0 {
                _ if sizes().any(|(class, size)| size + spare > left[class]) => Suitability::Barred,
                false => Suitability::TooLarge,
                true if gains().any(|gain| gain < 0) => Suitability::OnBalance,
                true => Suitability::EveryClass,
            };
            for row in group.iter().filter(|_| found >= needed) {
                mark(row.at as usize);
                wanted[row.class as usize] -= 1;
                left[row.class as usize] -= 1;
            }
            found
        };
        let (mut taken, mut second_best) = (0, Vec::new());
        for group in self.groups() {
            match offer(group, Suitability::EveryClass) {
                Suitability::EveryClass => taken += 1,
                Suitability::OnBalance => second_best.push(group),
                Suitability::Barred | Suitability::TooLarge => {}
            }
            if taken == most {
                return taken;
            }
        }
        let is_taken =
            |group: &&[QueuedRow]| offer(group, Suitability::OnBalance) >= Suitability::OnBalance;
        taken += second_best.into_iter().filter(is_taken).take(most - taken).count();
        if taken > 0 {
            return taken;
        }
        // Every group is more than twice the share, so the smallest comes nearest.
        let mut by_size: Vec<_> = self.groups().collect();
        by_size.sort_by_key(|group| group.len());
        by_size
            .into_iter()
            .any(|group| offer(group, Suitability::TooLarge) > Suitability::Barred)
            .into()
    }
}

/// How well a group suits what the quotas still want, from worst to best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Suitability {
    /// It holds rows that a class must keep.
    Barred,
    TooLarge,
    /// It helps some classes more than it overfills others.
    OnBalance,
    EveryClass,
}

/// Each class's rows, rounded by largest remainder so that they add up to the share. A tie goes to
/// the class with the first draw.
fn quotas(sizes: &[i64], fronts: &[u64], share: f64) -> Vec<i64> {
    let exact: Vec<f64> = sizes.iter().map(|&size| size as f64 * share).collect();
    let mut quotas: Vec<i64> = exact.iter().map(|&quota| quota as i64).collect();
    let total = (sizes.iter().sum::<i64>() as f64 * share).round() as i64;
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| {
        exact[b].fract().total_cmp(&exact[a].fract()).then(fronts[a].cmp(&fronts[b]))
    });
    let spare = (total - quotas.iter().sum::<i64>()).max(0) as usize;
    order.into_iter().take(spare).for_each(|class| quotas[class] += 1);
    quotas
}
