//! Input past a limit is refused.

use ridgebook_data::limits::{MAX_CLASSES, MAX_COLUMNS, MAX_LEVELS, MAX_ROW_BYTES, MAX_ROWS};
use ridgebook_data::{FeatureChoice, Grouping, TestSet};

use crate::study::{strings, study, table};

#[test]
fn rows() {
    let text = format!("x,y\n{}", "1,2\n".repeat(MAX_ROWS + 1));
    study(text).refuses(&["limit of 20,000,000 rows"]);
}

#[test]
fn columns() {
    let wide = |columns: usize| {
        let header: String = (1..columns).map(|at| format!("x{at},")).collect();
        study(table(&(header + "y"), 3, |at| vec![at.to_string(); columns].join(",")))
    };
    assert_eq!(wide(MAX_COLUMNS).load().encoder.width(), MAX_COLUMNS - 1);
    wide(MAX_COLUMNS + 1).refuses(&["20,001 columns", "limit"]);
}

#[test]
fn levels_and_classes() {
    let sites =
        |levels: usize| study(table("site,x,y", 2 * levels, |at| format!("s{},{at}.5,1", at / 2)));
    assert_eq!(sites(MAX_LEVELS).load().encoder.width(), MAX_LEVELS + 1);
    sites(MAX_LEVELS + 1).refuses(&["column \"site\"", "2,001 levels", "ignore = [\"site\"]"]);
    sites(MAX_LEVELS + 1).with(|spec| spec.group = Grouping::Column("site".into())).load();

    let classes = |classes| sites(classes).with(|spec| spec.targets = strings(["site"]));
    assert_eq!(classes(MAX_CLASSES).load().train.y.ncols(), MAX_CLASSES);
    classes(MAX_CLASSES + 1).refuses(&["1,001 classes"]);
}

#[test]
fn the_length_of_a_row() {
    study(format!("x,y\n1,2\n{}", "9".repeat(3 * MAX_ROW_BYTES)))
        .refuses(&["line 3", "limit of 16"]);
}

#[test]
fn the_memory_budget() {
    let mut sites = study(table("site,x,y", 3000, |at| format!("s{},{at}.5,1", at / 3)));
    sites.memory = 2 << 20;
    sites.refuses(&["1,002 encoded columns", "budget is 2.0 MiB", "`memory`"]);
    let mut narrow = sites.with(|spec| spec.features = FeatureChoice::Only(strings(["x"])));
    narrow.load();
    narrow.memory = 1 << 10;
    narrow.refuses(&["3,000 rows of 2 columns", "`memory`"]);
}

#[test]
fn the_advised_budget_loads_the_file_and_gives_the_same_rows() {
    let mut tall =
        study(table("x,y", 60_000, |at| format!("{}.25,{}.5", at * 7 % 60_001, at % 89)))
            .with(|spec| spec.test = TestSet::Fraction(0.2));
    let roomy = tall.load();
    // The three typed columns alone would fit, but not beside the reader's buffers.
    tall.memory = 2 << 20;
    let error = tall.refuses(&["60,000 rows of 2 columns", "set `memory = \"32 MiB\"`"]);
    assert_eq!(error.config_key(), None);
    tall.memory = 32 << 20;
    let tight = tall.load();
    assert_eq!((tight.train, tight.test), (roomy.train, roomy.test));
}

#[test]
fn the_names_of_levels_count_against_the_budget() {
    let named = |levels: usize| {
        let mut named =
            study(table("name,x,y", 60_000, |at| format!("n{:05},{at}.5,1", at % levels)));
        named.memory = 14 << 20;
        named
    };
    named(2).load();
    named(60_000).refuses(&["60,000 rows of 3 columns", "`memory`"]);
}
