//! Which rows with identical features are held out together.

use std::collections::HashSet;

use ridgebook_data::{Dataset, Grouping, Rows, TestSet};

use crate::study::{Study, assert_mentions, study, table};

/// Five temperatures by four pressures, each run once and measured `copies` times. `label` gives
/// the third column from the row's number and its copy's.
fn design(copies: usize, label: impl Fn(usize, usize) -> String) -> Study {
    let mut rng = fastrand::Rng::with_seed(0);
    let runs: Vec<f64> = (0..20).map(|_| 5.0 * rng.f64()).collect();
    let errors: Vec<f64> = (0..20 * copies).map(|_| 0.2 * rng.f64()).collect();
    let row = |at: usize| {
        let (run, label) = (at % 20, label(at, at / 20));
        format!("{},{},{label},{}", 20 + run / 4 * 15, 1 + run % 4, runs[run] + errors[at])
    };
    study(table("t,p,label,y", 20 * copies, row))
}

fn groups(rows: &Rows) -> usize {
    rows.groups.iter().flatten().max().map_or(rows.len(), |last| last + 1)
}

fn fifth(study: Study) -> Dataset {
    study.with(|spec| spec.test = TestSet::Fraction(0.2)).load()
}

#[test]
fn technical_replicates_stay_together_whatever_labels_them() {
    let labels: [fn(usize, usize) -> String; 6] = [
        |_, _| "same".into(),
        |at, _| (at + 1).to_string(),
        |at, _| format!("tube_{at}"),
        |_, copy| copy.to_string(),
        |_, copy| (copy + 1).to_string(),
        |_, copy| char::from(b'A' + copy as u8).into(),
    ];
    for (label, copies) in labels.iter().flat_map(|label| [2, 3, 20].map(|n| (label, n))) {
        let Dataset { train, test, .. } = fifth(design(copies, label));
        let runs = |rows: &Rows| rows.lines.iter().map(|line| line % 20).collect::<HashSet<_>>();
        let test = test.unwrap();
        assert!(runs(&train).is_disjoint(&runs(&test)), "{copies} of {}", label(0, 0));
        assert_eq!((groups(&train), groups(&test)), (16, 4));
    }
    let labelled = || design(3, |_, copy| (copy + 1).to_string());
    assert_mentions(labelled().load().summary, &["apart from \"label\"", "in 20 groups"]);
    assert_eq!(labelled().with(|spec| spec.group = Grouping::Off).load().train.groups, None);
}

#[test]
fn a_factor_that_matters_is_no_label() {
    let row = |at: usize| {
        let [a, b, c] = [at % 3, at / 3 % 3, at / 9].map(|level| level + 1);
        format!("{a},{b},{c},{}", a + b + c)
    };
    assert_eq!(study(table("a,b,c,y", 27, row)).load().train.groups, None);
}

#[test]
fn subjects_with_fine_features_stay_together_though_their_visits_scatter() {
    let row = |at: usize| format!("{}.5,{}.25,{}", at % 30, at * 7 % 30, at * at % 17);
    assert_eq!(groups(&study(table("a,b,y", 300, row)).load().train), 30);
}

/// Answers with 40 possible rows. `target` makes one of a number that depends on them.
fn survey(rows: usize, target: fn(f64) -> f64) -> String {
    let mut rng = fastrand::Rng::with_seed(0);
    let answer = |_| {
        let (rating, region, owner) = (rng.usize(1..6), rng.usize(..4), rng.bool());
        let y = target((rating * region % 3) as f64 + rng.f64());
        format!("{rating},{},{owner},{y}\n", ["north", "east", "south", "west"][region])
    };
    (0..rows).map(answer).collect()
}

#[test]
fn answers_to_a_survey_are_independent_draws() {
    let targets: [fn(f64) -> f64; 3] = [|y| y, f64::round, |y| (y - 2.0).max(0.0)];
    for target in targets {
        let data = study(format!("rating,region,owner,y\n{}", survey(600, target))).load();
        assert_eq!(data.train.groups, None);
        assert_mentions(data.summary, &["independent draws."]);
    }
}

#[test]
fn an_answer_that_was_entered_twice_stays_with_its_copy() {
    let data = study(format!("rating,region,owner,y\n{}", survey(300, |y| y).repeat(2))).load();
    assert_eq!(data.train.groups, Some((0..300).chain(0..300).collect()));
    assert_mentions(data.summary, &["unless their targets are identical"]);
}

#[test]
fn a_sole_category_is_never_held_out_whole() {
    let row = |at: usize| format!("{},{}", char::from(b'a' + at as u8 % 10), at % 10);
    assert_eq!(study(table("feed,y", 30, row)).load().train.groups, None);
}

#[test]
fn a_common_row_is_on_both_sides_while_duplicates_stay_together() {
    let row = |at: usize| match at {
        ..300 => "0,0,no".to_owned(),
        _ => format!("{}.5,{}.25,{}", at / 2, at / 2 % 91, ["no", "yes"][at / 2 % 2]),
    };
    let data = fifth(study(table("a,b,y", 1000, row)));
    let test = data.test.unwrap();
    let (common, pairs): (Vec<u64>, Vec<u64>) = test.lines.iter().partition(|&&line| line < 302);
    // A fifth of 300 is 60.
    assert!((40..90).contains(&common.len()), "{}", common.len());
    assert!(pairs.chunks(2).all(|pair| pair[0] % 2 == 0 && pair[1] == pair[0] + 1));
    assert_mentions(data.summary, &["300 rows are too common"]);
}
