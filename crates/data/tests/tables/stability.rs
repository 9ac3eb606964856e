//! Seeded properties of splits and folds, and what an edit to the file does to them.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use ridgebook_data::{Dataset, FeatureChoice, Grouping, TestSet};

use crate::study::{Study, strings, study};

const FOLDS: usize = 5;
/// The most rows in a group.
const GROUP: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Distinct,
    Replicated,
    Grouped,
    Survey,
}

/// Rows of `name,site,a,b,y`. The name is no feature, and follows a row through an edit.
#[derive(Debug, Clone)]
struct Table {
    kind: Kind,
    classes: usize,
    rows: Vec<[String; 5]>,
    seed: u64,
}

fn tables() -> impl Strategy<Value = Table> {
    let kinds = select(vec![Kind::Distinct, Kind::Replicated, Kind::Grouped, Kind::Survey]);
    (kinds, 1..4_usize, 200..400_usize, any::<u64>()).prop_map(|(kind, classes, count, seed)| {
        let (mut rng, mut rows) = (fastrand::Rng::with_seed(seed), Vec::new());
        while rows.len() < count {
            let values = if kind == Kind::Survey { 2 } else { 1_000_000 };
            let (site, a) = (rows.len(), rng.usize(..values));
            let copies = if matches!(kind, Kind::Replicated | Kind::Grouped) { GROUP } else { 1 };
            let b = rng.usize(..values);
            for _ in 0..rng.usize(1..=copies) {
                let b = if kind == Kind::Grouped { rng.usize(..values) } else { b };
                let y = match classes {
                    1 => rng.f64().to_string(),
                    _ => ["red", "green", "blue"][rng.usize(..classes)].into(),
                };
                let name = format!("row_{}", rows.len());
                rows.push([name, format!("site_{site}"), format!("{a}.5"), format!("{b}.25"), y]);
            }
        }
        Table { kind, classes, rows, seed }
    })
}

impl Table {
    fn text(&self) -> String {
        self.rows.iter().fold("name,site,a,b,y\n".into(), |text, row| text + &row.join(",") + "\n")
    }

    fn study_of(&self, text: String) -> Study {
        let mut study = study(text).with(|spec| {
            spec.test = TestSet::Fraction(0.2);
            spec.features = FeatureChoice::Only(strings(["a", "b"]));
            if self.kind == Kind::Grouped {
                spec.group = Grouping::Column("site".into());
            }
        });
        study.seed = self.seed;
        study
    }

    fn study(&self) -> Study {
        self.study_of(self.text())
    }

    /// The fold of each row by its name, and `None` for a test row.
    fn places(&self, data: &Dataset) -> BTreeMap<String, Option<usize>> {
        let name = |line: &u64| self.rows[*line as usize - 2][0].clone();
        let test = data.test.iter().flat_map(|test| &test.lines).map(|line| (name(line), None));
        let folds = data.train.folds(FOLDS).into_iter().map(Some);
        data.train.lines.iter().map(name).zip(folds).chain(test).collect()
    }

    fn own_places(&self) -> BTreeMap<String, Option<usize>> {
        self.places(&self.study().load())
    }

    fn largest_group(&self) -> usize {
        if matches!(self.kind, Kind::Replicated | Kind::Grouped) { GROUP } else { 1 }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn sides_and_folds_have_their_share_of_each_class_in_whole_groups(table in tables()) {
        let (mut sizes, mut sites) = (BTreeMap::new(), BTreeMap::new());
        let places = table.own_places();
        for [name, site, .., y] in &table.rows {
            let class = (table.classes > 1).then_some(y);
            *sizes.entry(class).or_insert(BTreeMap::new()).entry(places[name]).or_insert(0.0) += 1.0;
            prop_assert_eq!(*sites.entry(site).or_insert(places[name]), places[name]);
        }
        for sizes in sizes.values() {
            let all: f64 = sizes.values().sum();
            prop_assert_eq!(sizes.len(), FOLDS + 1);
            for (fold, size) in sizes {
                let share = fold.map_or(0.2 * all, |_| (all - sizes[&None]) / FOLDS as f64);
                prop_assert!((size - share).abs() < 1.0 + table.largest_group() as f64, "{:?}", sizes);
            }
        }
    }

    /// Read backwards, this is adding a row.
    #[test]
    fn deleting_a_row_moves_few_others(table in tables(), at in any::<usize>()) {
        let mut fewer = table.clone();
        fewer.rows.remove(at % table.rows.len());
        let (before, after) = (table.own_places(), fewer.own_places());
        let moved = || after.iter().filter(|(name, place)| before[*name] != **place);
        let sides = moved().filter(|(name, place)| before[*name].is_none() || place.is_none());
        // At each cut, one group of each class may cross, and one more to make up for it.
        let few = (table.classes + 1) * table.largest_group();
        prop_assert!(sides.count() <= few);
        prop_assert!(moved().count() <= FOLDS * few, "{}", moved().count());
    }

    #[test]
    fn the_order_of_rows_is_immaterial(table in tables()) {
        // Identical rows may change places with each other.
        let contents = |table: &Table| {
            let places = table.own_places();
            let mut rows: Vec<_> = table.rows.iter().map(|r| (r[2..].to_vec(), places[&r[0]])).collect();
            rows.sort();
            rows
        };
        let mut shuffled = table.clone();
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled.rows);
        prop_assert_eq!(contents(&shuffled), contents(&table));
    }

    #[test]
    fn so_are_spelling_and_the_order_of_columns_and_unused_columns(table in tables()) {
        let row = |(at, [_, site, a, b, y]): (usize, &[String; 5])| {
            format!("{};{b}00;{at};lab;{site};{a}\r\n", y.to_uppercase()).replace('.', ",")
        };
        let rows: String = table.rows.iter().enumerate().map(row).collect();
        let other = table.study_of(format!("y;B;Lfd;source;site;a\r\n{rows}"));
        let other = other.with(|spec| spec.features = FeatureChoice::Ignore(strings(["site"])));
        prop_assert_eq!(table.places(&other.load()), table.own_places());
    }

    #[test]
    fn with_an_id_neither_values_nor_features_matter(table in tables()) {
        let load = |table: &Table, features: Vec<String>| {
            let mut study = table.study().with(|spec| spec.id = Some("name".into()));
            study.spec.features = FeatureChoice::Only(features);
            table.places(&study.load())
        };
        // A new value of `a` for each old one keeps replicates together.
        let mut corrected = table.clone();
        corrected.rows.iter_mut().for_each(|row| row[2].insert(0, '7'));
        let before = load(&table, strings(["a", "b"]));
        prop_assert_eq!(&load(&corrected, strings(["a", "b"])), &before);
        if matches!(table.kind, Kind::Grouped | Kind::Survey) {
            prop_assert_eq!(load(&table, strings(["b"])), before);
        }
    }

    #[test]
    fn no_fold_is_empty_while_groups_last(table in tables(), rows in 1..30_usize, count in 1..35_usize) {
        let rows = table.study().load().train.select(&(0..rows).collect::<Vec<_>>());
        let groups = rows.groups.iter().flatten().max().map_or(rows.len(), |last| last + 1);
        let folds: BTreeSet<usize> = rows.folds(count).into_iter().collect();
        prop_assert_eq!(folds, (0..count.min(groups)).collect::<BTreeSet<_>>());
    }

    #[test]
    fn each_purpose_has_its_own_draw(table in tables()) {
        // Identical rows take their draws in the order of the file, whatever the purpose.
        prop_assume!(table.kind != Kind::Survey);
        let all = table.study().with(|spec| spec.test = TestSet::None).load().train;
        let test = table.study().load().test.unwrap().lines;
        let [first, second] = [0, 1].map(|repeat| all.folds_of_repeat(2, repeat));
        let agree = first.iter().zip(&second).filter(|(a, b)| a == b).count();
        prop_assert!(agree * 4 < all.len() * 3);
        prop_assert!(test.iter().any(|&line| first[line as usize - 2] == 1));
    }
}

#[test]
fn an_edit_that_changes_the_features_redraws_nothing() {
    let columns: [fn(usize) -> String; 2] =
        [|at| if at == 199 { "B" } else { "A" }.into(), |at| format!("town {}", at % 100)];
    for cell in columns {
        let [all, fewer] = [200, 199].map(|rows| {
            let text =
                crate::study::table("c,a,y", rows, |at| format!("{},{at}.5,{}", cell(at), at % 7));
            study(text).with(|spec| spec.test = TestSet::Fraction(0.2)).load()
        });
        let is_feature = |data: &Dataset| data.train.x.ncols() > 1;
        assert!(!is_feature(&fewer));
        let [all, fewer] = [all, fewer].map(|data| BTreeSet::from_iter(data.test.unwrap().lines));
        assert!(all.symmetric_difference(&fewer).count() <= 2);
    }
}

#[test]
fn dates_saved_as_serial_numbers_draw_the_same_rows() {
    // A spreadsheet counts 1 January 2024 as day 45,292.
    let days: [fn(usize) -> String; 2] =
        [|day| format!("2024-01-{:02}", day + 1), |day| (45_292 + day).to_string()];
    let [dates, serials] = days.map(|day| {
        let text =
            crate::study::table("day,a,y", 60, |at| format!("{},{at}.5,{}", day(at % 9), at % 7));
        study(text).with(|spec| spec.test = TestSet::Fraction(0.2)).load().test.unwrap().lines
    });
    assert_eq!(dates, serials);
}
