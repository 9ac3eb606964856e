//! Cross-validation: which rows each fold holds, and what it learns from.

use std::collections::BTreeSet;

use ridgebook_data::{Dataset, Grouping, TestSet};

use crate::study::{Study, assert_mentions, study, table};

fn cv(text: String, folds: usize, repeats: usize) -> Study {
    study(text).with(|spec| spec.test = TestSet::Folds { folds, repeats })
}

fn marked(text: String) -> Study {
    study(text).with(|spec| spec.test = TestSet::Column("part".into()))
}

fn each_fold(data: &Dataset) -> Vec<Dataset> {
    let folds = data.folds.as_ref().unwrap();
    folds.plan.all().into_iter().map(|fold| folds.dataset(fold).unwrap()).collect()
}

fn tested(fold: &Dataset) -> Vec<u64> {
    fold.test.as_ref().unwrap().lines.clone()
}

#[test]
fn each_repeat_holds_out_every_row_once_with_groups_whole_and_classes_in_proportion() {
    let class = |row: usize| if (row / 3).is_multiple_of(4) { "rare" } else { "usual" };
    let text = table("site,x,y", 120, |row| format!("s{},{row}.5,{}", row / 3, class(row)));
    let data = cv(text, 5, 2).with(|spec| spec.group = Grouping::Column("site".into())).load();
    assert!(data.test.is_none() && data.train.len() == 120);
    let folds = each_fold(&data);
    for repeat in folds.chunks(5) {
        let mut lines: Vec<u64> = repeat.iter().flat_map(tested).collect();
        lines.sort_unstable();
        assert_eq!(lines, Vec::from_iter(2..122));
    }
    assert_ne!(tested(&folds[0]), tested(&folds[5]));
    for fold in &folds {
        let sites =
            |lines: &[u64]| lines.iter().map(|line| (line - 2) / 3).collect::<BTreeSet<_>>();
        assert!(sites(&tested(fold)).is_disjoint(&sites(&fold.train.lines)));
        let rare = tested(fold).into_iter().filter(|&line| class(line as usize - 2) == "rare");
        assert_eq!((rare.count(), fold.train.len()), (6, 96));
    }
}

#[test]
fn a_fold_learns_its_means_and_levels_from_its_own_training_rows() {
    let text = "part,x,c,once,y\na,1,p,,1.5\na,3,q,,2\na,,p,,2\nb,10,r,1,3\nb,30,p,2,4\nb,,p,3,5\n";
    let folds = each_fold(&marked(text.into()).load());
    assert_eq!(folds[0].test.as_ref().unwrap().x[[2, 0]], 20.0);
    assert_eq!(folds[1].test.as_ref().unwrap().x[[2, 0]], 2.0);
    assert_eq!(folds[0].encoder.column_names(), ["x", "c=p", "c=r", "once"]);
    assert_eq!(folds[1].encoder.column_names(), ["x", "c=p", "c=q"]);
}

#[test]
fn a_series_is_forecast_block_by_block_from_the_rows_before() {
    // The file runs backwards, with two rows for each time.
    let text = table("t,x,y", 60, |row| format!("{},{row}.5,{}.5", 30 - row / 2, row % 7));
    let series = cv(text, 3, 1).with(|spec| spec.time = Some("t".into()));
    let folds = each_fold(&series.load());
    for (fold, first) in folds.iter().zip([22, 12, 2]) {
        assert_eq!(tested(fold), Vec::from_iter(first..first + 10));
        assert_eq!(fold.train.lines, Vec::from_iter(first + 10..62));
        assert_eq!(fold.times.as_ref().unwrap().len(), fold.train.len());
    }
    let repeated = series.with(|spec| spec.test = TestSet::Folds { folds: 3, repeats: 2 });
    repeated.refuses(&["Remove `repeats`"]);
}

#[test]
fn the_split_lists_each_row_s_fold_under_the_user_s_labels() {
    let data = marked("part,x,y\n10,1.5,2\n9,2.5,1\n10,3.5,4\n9,4.5,9\n".into()).load();
    let mut split = Vec::new();
    data.write_split(&mut split).unwrap();
    assert_eq!(split, b"line,repeat,fold\n2,1,10\n3,1,9\n4,1,10\n5,1,9\n");
    assert_eq!(tested(&each_fold(&data)[0]), [3, 5]);
}

#[test]
fn a_class_within_one_fold_only_trains() {
    let class = |row: usize| if row == 0 { "odd" } else { ["a", "b"][row % 2] };
    let data = cv(table("x,y", 21, |row| format!("{row}.5,{}", class(row))), 4, 1).load();
    assert_mentions(&data.summary, &["Not scored", "\"odd\""]);
    assert!(each_fold(&data).iter().all(|fold| fold.train.lines.contains(&2)));
}

#[test]
fn fewer_training_rows_keep_their_classes_their_blanks_or_their_latest_times() {
    let row = |at: usize| {
        let z = if at.is_multiple_of(3) { String::new() } else { format!("{}.5", at % 7) };
        format!("{at},{z},{}", if at.is_multiple_of(4) { "a" } else { "b" })
    };
    let rows = study(table("t,z,y", 80, row));
    let few = rows.load().thinned(0.25, 0);
    let rare = few.train.lines.iter().filter(|&line| (line - 2) % 4 == 0);
    assert_eq!((few.train.len(), rare.count()), (20, 5));
    let blank = (0..20).filter(|&at| (few.train.lines[at] - 2) % 3 == 0);
    assert!(few.train_blanks.iter().map(|blank| blank.row).eq(blank));
    assert_ne!(few.train.lines, rows.load().thinned(0.25, 1).train.lines);

    let series = rows.with(|spec| spec.test = TestSet::Last(0.25)).load().thinned(0.5, 0);
    assert_eq!(series.times.unwrap(), Vec::from_iter((30..60).map(f64::from)));
}

#[test]
fn folds_that_cannot_be_made_are_refused() {
    let rows = |count| table("x,y", count, |row| format!("{row}.5,{}.5", row * row));
    cv(rows(4), 5, 1).refuses(&["5 folds are too many for 4 rows", "`folds = 4`"]);
    cv(rows(4), 4, 1).load();
    cv(rows(2), 2, 1).refuses(&["fewer than two"]);
    let lone = table("x,y", 6, |row| format!("{row}.5,{}", if row == 0 { "a" } else { "b" }));
    cv(lone, 3, 1).refuses(&["only one class"]);
    let parts =
        |parts: [&str; 4]| marked(table("part,x,y", 4, |i| format!("{},{i}.5,{i}.1", parts[i])));
    parts(["a", "a", "", "b"]).refuses(&["line 4", "blank"]);
    parts(["a"; 4]).refuses(&["holds 1 label"]);
    parts(["train", "train", "valid", "test"]).refuses(&["line 4", "\"valid\" is no side"]);
}
