//! Bad input gets a message with the file, the line, the column, the cell and the fix.

use ridgebook_data::{DatasetSpec, FeatureChoice, Grouping, Missing, TestSet};

use crate::study::{strings, study, table};

#[test]
fn a_stray_cell() {
    let error = study("Title\n\nx,y\n1,2\n\n14.6 9,3\n2,4\n").refuses(&[]);
    assert_eq!(
        error.to_string(),
        "data.csv, line 6, column \"x\": \"14.6 9\" is not a number. Correct the cell or, if it \
         marks a missing value, set `na = [\"14.6 9\"]`. If the column is a category, set \
         `types = { \"x\" = \"category\" }`."
    );
    assert_eq!((error.line(), error.config_key()), (Some(6), None));
}

#[test]
fn strays_of_every_kind() {
    for stray in [
        "<0.1",
        "#DIV/0!",
        "1O",
        "1.2.3",
        "12:30",
        "5%",
        "2024-01-31",
        "yes",
        "inf",
        "-Infinity",
        "1e999",
        "1e200",
    ] {
        study(format!("x,y\n1.5,1\n{stray},2\n2.5,3\n")).refuses(&[
            "line 3",
            "column \"x\"",
            stray,
        ]);
        study(format!("x,y\n1,1.5\n2,{stray}\n3,2.5\n")).refuses(&[
            "line 3",
            "column \"y\"",
            stray,
        ]);
    }
}

#[test]
fn a_stray_is_found_anywhere_and_however_often() {
    let late =
        table("x,y", 100_000, |at| format!("{},{at}", if at == 99_998 { "oops" } else { "1.5" }));
    study(late).refuses(&["line 100000", "oops"]);
    let censored =
        table("x,y", 50, |at| if at % 5 == 0 { format!("{at},1") } else { "<LOD,2".into() });
    study(censored).refuses(&["line 3", "<LOD"]);
    study("x,y\n1,2\noops,\n3,4\n").refuses(&["line 3", "oops"]);
    study("a,b,y\n1,1,1\n2,two,2\nthree,3,3\n4,4,4\n").refuses(&["line 3", "two"]);
}

#[test]
fn a_stray_in_an_unused_column_does_no_harm() {
    let ignored = study("x,z,y\n1,1,1\n2,oops,2\n3,3,3\n");
    assert_eq!(
        ignored
            .with(|spec| spec.features = FeatureChoice::Ignore(strings(["Z"])))
            .load()
            .encoder
            .width(),
        1
    );
}

#[test]
fn units_in_the_cells() {
    study(table("mass,x,y", 30, |at| format!("{at} kg,{at},1")))
        .refuses(&["\"0 kg\"", "Move the unit"]);
}

#[test]
fn measurements_written_as_text() {
    let column = |cell: fn(usize) -> String| {
        study(table("m,x,y", 30, |at| format!("{},{at}.5,1", cell(at))))
    };
    column(|at| format!("{at} {}", ["kg", "g"][at % 2])).refuses(&["line 2", "Move the unit"]);
    column(|at| format!("{at}.5 kg/m3")).refuses(&["Move the unit"]);
    column(|at| format!("USD {at}.9")).refuses(&["Move the unit"]);
    column(|at| format!("{at}.9 ± 0.2")).refuses(&["uncertainty", "\"m\" = \"category\""]);
    column(|at| format!("5.{at}D+01")).refuses(&["Write E"]);
    column(|at| format!("2024-01-{:02} 10:00 IST", at + 1)).refuses(&["zone", "offset"]);
    study(table("x,y", 30, |at| format!("{at},{} mg", at % 5)))
        .refuses(&["\"0 mg\"", "column \"y\""]);

    assert_eq!(column(|at| format!("{} mg", at % 3)).load().encoder.width(), 4);
    assert_eq!(column(|at| format!("{at}{}", ["A", "B", "C"][at % 3])).load().encoder.width(), 1);
    assert_eq!(column(|at| format!("LOT {at}")).load().encoder.width(), 1);
    study(table("x,y", 30, |at| format!("{at},{}th", 4 + at % 3))).load();
}

#[test]
fn a_short_or_a_long_row() {
    study("a,b,y\n1,2,3\n4,5\n6,7,8\n").refuses(&["line 3", "2 cells for 3 columns", "\"y\""]);
    study("a,b,y\n1,2,3\n4,5,6\n7").refuses(&["line 4", "1 cell for 3 columns"]);
    study("a,b,y\n1,2,3\n4,5,5,6\n").refuses(&["line 3", "longer", "\"6\""]);
    study("a,b,y,\n1,2,3,\n4,5,5,6\n").refuses(&["line 3", "longer"]);
    // The two faults leave the right number of commas in all.
    study("a,b,y\n1,2\n3,4,5,6\n7,8,9\n").refuses(&["line 3", "longer"]);
    study("x,y\n1,5,2\n2,5,3\n").refuses(&["line 2", "longer"]);
    study("Data: y x\n1 2\n3 4\n").refuses(&["line 2", "2 cells for 3 columns"]);
}

#[test]
fn a_quote_that_is_not_closed() {
    study("s,y\na,1\n\"b,2\nc,3\n").refuses(&["line 3", "quote"]);
    study("s,y\na,1\n\"b,2\nc,3\n\"d\",4\n").refuses(&["line 3", "quote"]);
    assert_eq!(study("s,y\n5\" pipe,1\n6\" pipe,2\n5\" pipe,3\n").load().train.len(), 3);
}

#[test]
fn faults_in_the_header() {
    study("x,y,x\n1,2,3\n4,5,6\n").refuses(&["line 1", "columns 1 and 3", "\"x\""]);
    study("x,z\n1,2\n3,4\n5,6\nx,y\n7,8\n9,1\n")
        .refuses(&["line 2", "header is below it, on line 5"]);
}

#[test]
fn a_file_without_a_table() {
    study("").refuses(&["data.csv", "empty"]);
    study("x,y\n").refuses(&["no rows"]);
    study("x,y\n1,2\n").refuses(&["only one row"]);
    study("x,y\n1,\n2,NA\n").refuses(&["no row", "2 rows without a target"]);
    study("y\n1\n2\n").refuses(&["no column is left"]);
    study([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 0, 0]).refuses(&["not a table in a known format"]);
}

#[test]
fn a_negative_or_a_blank_weight() {
    let weighted = |text| study(text).with(|spec| spec.weight = Some("w".into()));
    weighted("x,w,y\n1,1,1\n2,-0.5,2\n").refuses(&["line 3", "column \"w\"", "-0.5 is negative"]);
    weighted("x,w,y\n1,1,1\n2,,2\n").refuses(&["line 3", "column \"w\"", "blank"]);
}

#[test]
fn a_blank_when_blanks_are_errors() {
    let strict = study("x,y\n1,1\n,2\n3,3\n").with(|spec| spec.missing = Missing::Error);
    strict.refuses(&["line 3", "column \"x\"", "blank", "`missing`"]);
}

#[test]
fn a_target_that_cannot_be_learnt() {
    study("x,y\n1,a\n2,a\n").refuses(&["one class"]);
    study("x,y\n1,2024-01-01\n2,2024-01-02\n").refuses(&["is a date"]);
    study("x,y\n1,Ann\n2,Bo\n3,Cy\n4,Di\n").refuses(&["differs in most rows"]);
    let both = study("x,z,y\n1,1,a\n2,2,b\n").with(|spec| spec.targets = strings(["z", "y"]));
    both.refuses(&["\"y\" holds classes"]);
}

#[test]
fn a_fault_in_the_config_names_its_key() {
    let check = |key: &str, part: &str, change: fn(&mut DatasetSpec)| {
        let error =
            study("Title\ndose;total yield;y\n1;2;3\n4;5;6\n").with(change).refuses(&[part]);
        assert_eq!(error.config_key(), Some(key));
    };
    check("path", "other.csv", |spec| spec.path = "other.csv".into());
    check("test", "other.csv", |spec| spec.test = TestSet::File("other.csv".into()));
    check("target", "Did you mean \"dose\"?", |spec| spec.targets = strings(["dosse"]));
    check("target", "are \"dose\", \"total yield\", \"y\"", |spec| {
        spec.targets = strings(["yield"])
    });
    check("features", "both `target` and `features`", |spec| {
        spec.features = FeatureChoice::Only(strings(["y"]))
    });
    check("ignore", "no column \"z\"", |spec| {
        spec.features = FeatureChoice::Ignore(strings(["z"]))
    });
    check("group", "no column \"z\"", |spec| spec.group = Grouping::Column("z".into()));
    check("labels", "no column \"z\"", |spec| spec.labels = [("z".into(), "Z".into())].into());
    check("test_fraction", "between 0 and 1", |spec| spec.test = TestSet::Fraction(20.0));
    check("test_last", "1 training row", |spec| spec.test = TestSet::Last(0.5));
}

#[test]
fn a_fault_in_the_test_file_names_that_file() {
    let tested = |text| study("x,y\n1,a\n2,b\n").with_test_file(text);
    tested("x,y\n1,a\nfew,b\n").refuses(&["test.csv, line 3", "\"few\""]);
    tested("x,y\n1,a\n2,c\n").refuses(&["test.csv, line 3", "class \"c\""]);
    tested("z,y\n1,a\n").refuses(&["test.csv", "no column \"x\""]);
}
