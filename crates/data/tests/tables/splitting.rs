//! Test sets, groups, and the wall between test and training rows.

use std::collections::HashSet;

use ridgebook_data::{Dataset, FeatureChoice, Grouping, Rows, TestSet};

use crate::study::{Study, assert_mentions, strings, study, table};

fn fifth(text: &str) -> Study {
    study(text).with(|spec| spec.test = TestSet::Fraction(0.2))
}

fn latest(text: &str) -> Study {
    study(text).with(|spec| spec.test = TestSet::Last(0.2))
}

fn targets(rows: &Rows) -> Vec<usize> {
    rows.y.iter().map(|&y| y as usize).collect()
}

fn test_targets(study: &Study) -> Vec<usize> {
    targets(&study.load().test.unwrap())
}

fn split_table(data: &Dataset) -> String {
    let mut bytes = Vec::new();
    data.write_split(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Whether no value of `key` of the target is on both sides.
fn is_apart(data: &Dataset, key: impl Fn(usize) -> usize) -> bool {
    let keys = |rows| targets(rows).into_iter().map(&key).collect::<HashSet<_>>();
    keys(&data.train).is_disjoint(&keys(data.test.as_ref().unwrap()))
}

#[test]
fn a_share_follows_the_seed_and_not_the_saving() {
    let text = table("x,y", 100, |at| format!("{at}.5,{at}"));
    let mut drawn = fifth(&text);
    let first = test_targets(&drawn);
    assert_eq!((first.len(), drawn.load().train.len()), (20, 80));
    let resaved =
        format!("Title\n{}", text.replace(',', ";").replace('.', ",").replace('\n', "\r\n\r\n"));
    assert_eq!(test_targets(&fifth(&resaved)), first);
    drawn.seed = 1;
    assert_ne!(test_targets(&drawn), first);
}

#[test]
fn every_row_is_as_likely_to_be_tested() {
    let mut drawn = fifth(&table("x,y", 10, |at| format!("{at},{at}")));
    let mut counts = [0; 10];
    for seed in 0..500 {
        drawn.seed = seed;
        test_targets(&drawn).into_iter().for_each(|row| counts[row] += 1);
    }
    // Binomial, with mean 100 and standard deviation 9.
    assert!(counts.iter().all(|count| (65..135).contains(count)), "{counts:?}");
}

#[test]
fn classes_stay_in_proportion_and_each_keeps_a_training_row() {
    let class = |at| ["a", "b", "c"][usize::from(at >= 80) + usize::from(at == 100)];
    let mut drawn = fifth(&table("x,y", 101, |at| format!("{at},{}", class(at))));
    for seed in 0..10 {
        drawn.seed = seed;
        let classes = drawn.load().test.unwrap().classes.unwrap();
        assert_eq!(
            [0, 1, 2].map(|class| classes.iter().filter(|&&c| c == class).count()),
            [16, 4, 0]
        );
    }
}

/// The constants are from a separate program, written from the definitions: SplitMix64, and the
/// rows with the least draws.
#[test]
fn the_hash_is_fixed() {
    let text = table("x,site,y", 20, |at| format!("{at}.25,{},{at}", ["North", "South"][at % 2]));
    let mut drawn = fifth(&text);
    drawn.seed = 7;
    let data = drawn.load();
    assert_eq!(data.test.unwrap().lines, [2, 6, 14, 19]);
    assert_eq!(data.train.keys[0], 0x4efc_e086_9229_b99c);
    assert_eq!(data.train.folds(4), [2, 0, 2, 1, 3, 3, 1, 3, 3, 2, 2, 1, 0, 0, 0, 1]);
}

#[test]
fn an_id_is_unique_and_filled_in() {
    let with_id = |text| study(text).with(|spec| spec.id = Some("code".into()));
    assert_eq!(with_id("code,x,y\na,1,1\nb,2,2\n,3,\n").load().encoder.column_names(), ["x"]);
    with_id("code,x,y\na,1,1\nb,2,2\n,3,3\n").refuses(&["line 4", "\"code\"", "blank"]);
    with_id("code,x,y\na,1,1\nb,2,2\na,3,3\n").refuses(&["line 4", "line 2 too", "`group`"]);
}

#[test]
fn a_column_can_give_the_split() {
    let marked = |[a, b, c, d]: [&str; 4]| {
        study(format!("x,side,y\n1,{a},1\n2,{b},2\n\n3,{c},3\n4,{d},4\n5,,\n"))
            .with(|spec| spec.test = TestSet::Column("side".into()))
    };
    let data = marked(["Test", "train", "TRAIN", "test"]).load();
    assert_eq!((data.encoder.width(), data.encoder.features[0].mean), (1, 2.5));
    assert_eq!(split_table(&data), "line,repeat,fold\n2,1,test\n3,1,train\n5,1,train\n6,1,test\n");
    marked(["test", "train", "", "train"]).refuses(&["line 5", "\"side\"", "blank"]);
    marked(["train"; 4]).refuses(&["4 training rows and 0 test rows"]);
    marked(["test"; 4]).refuses(&["0 training rows and 4 test rows"]);
}

#[test]
fn the_lines_of_a_test_file_are_not_in_the_split() {
    let data = study("x,y\n1,1\n2,2\n").with_test_file("x,y\n3,3\n").load();
    assert_eq!(split_table(&data), "line,repeat,fold\n2,1,train\n3,1,train\n");
}

#[test]
fn a_data_set_knows_its_size() {
    let text = table("x,y", 1000, |at| format!("{}.5,{}", 1000 + at, 1000 + at));
    // A row has x, y, a line and a key. A test row also has ten bytes of text in two cells.
    assert_eq!(study(&text).load().bytes(), 1000 * 32);
    assert_eq!(fifth(&text).load().bytes(), 1000 * 32 + 200 * (10 + 2 * 8));
}

#[test]
fn a_group_column_is_held_out_whole_and_is_no_feature() {
    let grouped = |groups: usize| {
        let text = table("site,x,y", 60, |at| format!("s{},{at},{at}", at % groups));
        fifth(&text).with(|spec| spec.group = Grouping::Column("Site".into()))
    };
    for (groups, tested) in [(10, 12), (3, 20)] {
        let data = grouped(groups).load();
        assert!(is_apart(&data, |y| y % groups));
        assert_eq!((data.encoder.width(), data.test.unwrap().len()), (1, tested));
    }
    assert_eq!(grouped(2).refuses(&["one of 2 groups"]).config_key(), Some("test_fraction"));
}

#[test]
fn the_latest_share_is_by_time_and_not_by_position() {
    let day = |at: usize| at * 7 % 20;
    let text = table("day,x,y", 40, |at| format!("2024-01-{:02},{at},{}", day(at) + 1, day(at)));
    let unused = latest(&text).with(|spec| spec.features = FeatureChoice::Only(strings(["x"])));
    for study in [latest(&text), unused] {
        let data = study.load();
        assert_eq!(targets(&data.train).into_iter().max(), Some(15));
        assert_eq!(data.test.unwrap().len(), 8);
        assert_mentions(data.summary, &["from 2024-01-17 on"]);
    }
}

#[test]
fn without_a_time_axis_the_end_of_the_file_is_latest() {
    let plain = latest(&table("age,y", 10, |at| format!("{},{at}", 50 - at)));
    assert_eq!(test_targets(&plain), [8, 9]);
    assert_mentions(plain.load().summary, &["end of the file"]);
    assert_eq!(test_targets(&plain.with(|spec| spec.time = Some("age".into()))), [0, 1]);
}

#[test]
fn the_cut_in_time_moves_to_keep_groups_whole_if_it_can() {
    let grouped = |group: fn(usize) -> usize| {
        let text = table("year,batch,y", 50, |at| format!("{},{},{at}", 1970 + at, group(at)));
        latest(&text).with(|spec| spec.group = Grouping::Column("batch".into()))
    };
    assert_eq!(test_targets(&grouped(|at| at / 7)), (42..50).collect::<Vec<_>>());
    assert_eq!(test_targets(&grouped(|at| at % 7)), (40..50).collect::<Vec<_>>());
    assert_mentions(grouped(|at| at % 7).load().summary, &["both sides"]);
}

#[test]
fn a_change_to_a_test_row_changes_nothing_that_trains() {
    let text = table("id,x,c,site,y", 60, |at| {
        format!(
            "{at},{},5,s{},{at}",
            if at % 9 == 0 { "NA".into() } else { (at * at).to_string() },
            at % 3
        )
    });
    let load = |text: &str| fifth(text).with(|spec| spec.id = Some("id".into())).load();
    let before = load(&text);
    for &line in &before.test.unwrap().lines {
        let mut lines: Vec<&str> = text.lines().collect();
        let changed = format!("{},1e5,6,new site,-4", line - 2);
        lines[line as usize - 1] = &changed;
        let after = load(&lines.join("\n"));
        assert_eq!((&after.encoder, &after.train), (&before.encoder, &before.train));
    }
}

#[test]
fn a_test_file_may_be_saved_differently() {
    let data = study("x,day,site,y\n1.5,1970-01-02,007,True\n2.5,1970-01-04,b,False\n3.5,1970-01-06,b,True\n")
        .with_test_file("Held out\r\nY;Site;Day;X;extra\r\nFALSE;7;13.01.1970;0,5;?\r\n;b;14.01.1970;1;\r\nTRUE;c;;;\r\n")
        .with(|spec| spec.types = [("site".into(), ridgebook_data::ColumnType::Category)].into())
        .load();
    let test = data.test.unwrap();
    assert_eq!(test.x, ndarray::array![[0.5, 12.0, 1.0, 0.0], [2.5, 3.0, 0.0, 0.0]]);
    assert_eq!((test.classes, data.dropped, data.imputed), (Some(vec![0, 1]), 1, 2));
    let cells: Vec<Vec<String>> =
        data.test_cells.unwrap().rows().map(|row| row.map(String::from).collect()).collect();
    assert_eq!(cells, [["FALSE", "7", "13.01.1970", "0,5", "?"], ["TRUE", "c", "", "", ""]]);
}

/// 120 rows in groups of equal size, of which a fifth test.
fn in_sites(sites: usize) -> crate::study::Study {
    study(table("site,x,y", 120, |at| format!("s{},{at}.5,{}", at % sites, at % 7))).with(|spec| {
        (spec.group, spec.test) = (Grouping::Column("site".into()), TestSet::Fraction(0.2));
    })
}

#[test]
fn two_groups_cannot_spare_one_for_testing_and_load_without_a_test_set() {
    let error = in_sites(2).refuses(&["one of 2 groups to train on", "Remove `test_fraction`"]);
    assert_eq!(error.config_key(), Some("test_fraction"));
    let groups = in_sites(2).with(|spec| spec.test = TestSet::None).load().train.groups;
    assert_eq!(groups, Some((0..120).map(|at| at % 2).collect()));
    assert_eq!(in_sites(1).refuses(&["in one group"]).config_key(), Some("group"));
}

#[test]
fn the_summary_says_when_the_test_rows_are_few_groups() {
    assert_mentions(in_sites(20).load().summary, &["only 4 independent groups", "`test_fraction`"]);
    assert!(!in_sites(60).load().summary.to_string().contains("too few"));
    let file = in_sites(60).with_test_file("x,y\n1,2\n3,4\n").load().summary.to_string();
    assert!(file.contains("only 2 rows") && !file.contains("test_fraction"), "{file}");
}
