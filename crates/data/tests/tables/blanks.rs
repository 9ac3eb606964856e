//! Cells that look like a blank and are data, or the reverse: `na`, `keep` and `below_limit`.

use ridgebook_data::{BelowLimit, CellList};

use crate::cells::column;
use crate::later_files::predict;
use crate::study::{assert_mentions, strings, study, table};

pub fn in_column(name: &str, cell: &str) -> CellList {
    CellList { by_column: [(name.into(), strings([cell]))].into(), ..CellList::default() }
}

#[test]
fn a_key_may_speak_of_one_column() {
    let zeros = || study("a,b,y\n0,0,1\n1,1,2\n3,3,3\n");
    let by_column = zeros().with(|spec| spec.read.na = in_column("B", "0"));
    assert_eq!(by_column.load().train.x.row(0).to_vec(), [0.0, 2.0]);
    assert_eq!(predict(&by_column, "b,a\n1,0\n").unwrap().0, [0.0]);
    let excepted = zeros().with(|spec| {
        (spec.read.na, spec.read.keep) = (strings(["0"]).into(), in_column("b", "0"));
    });
    assert_eq!(excepted.load().train.x.row(0).to_vec(), [2.0, 0.0]);
    assert_eq!(predict(&excepted, "b,a\n1,0\n").unwrap().0, [2.0]);

    let unknown = zeros().with(|spec| spec.read.na = in_column("c", "0"));
    assert_eq!(unknown.refuses(&["no column \"c\""]).config_key(), Some("na"));
    let unknown = zeros().with(|spec| spec.read.keep = in_column("c", "0"));
    assert_eq!(unknown.refuses(&["no column \"c\""]).config_key(), Some("keep"));
}

#[test]
fn the_summary_names_each_spelling_of_a_blank() {
    let numbers = column(',', &["1.5", "NA", "", "?", "-", "-9,999", "NA", "2.5"]);
    let summary = numbers.with(|spec| spec.read.na = strings(["-9999"]).into()).load().summary;
    assert_mentions(summary, &[r#"x (6 blanks, counting "NA", "?", "-", "-9,999")"#]);
    let summary = column(',', &["red", "-", "null", "red"]).load().summary;
    assert_mentions(summary, &[r#"x (2 levels, 1 blank, counting "null")"#]);
}

#[test]
fn na_among_codes_may_be_a_code() {
    let zone = |at: usize| ["APAC", "NA", "EMEA"][at % 3];
    let classes = study(table("x,y", 9, |at| format!("{},{}", ["1", "NA", "2"][at / 3], zone(at))));
    classes.refuses(&["line 3", "column \"y\"", r#"keep = { "y" = ["NA"] }"#, r#"na = ["NA"]"#]);
    // Among numbers it is still a blank.
    let kept = classes.with(|spec| spec.read.keep = strings(["NA"]).into());
    let data = kept.with_test_file("x,y\n1,NA\n").load();
    assert_eq!(data.encoder.target.classes().unwrap(), ["APAC", "EMEA", "NA"]);
    assert_eq!((data.imputed, data.test.unwrap().classes), (3, Some(vec![2])));

    let countries = || column(',', &["ZA", "NA", "BW", "ZA"]);
    countries().refuses(&["line 3", "like \"ZA\""]);
    let blank = countries().with(|spec| spec.read.na = strings(["NA"]).into());
    assert_eq!(blank.load().encoder.column_names(), ["x=BW", "x=ZA", "x=(missing)"]);
    for [a, b] in [["M", "F"], ["MALE", "FEMALE"], ["red", "blue"], ["YES", "NO"]] {
        assert_eq!(column(',', &[a, "NA", b, a]).load().imputed, 1);
    }
    let answers = column(',', &["yes", "N/A", "no", "no"]);
    let answers = answers.with(|spec| spec.read.keep = in_column("x", "N/A"));
    assert_eq!(answers.load().encoder.column_names(), ["x=N/A", "x=no", "x=yes"]);
}

#[test]
fn a_dash_in_accounts_may_be_zero() {
    for cells in [[" 2.00 ", " -   ", " 4.00 "], ["$2", "-", "$4"], ["2", "–", "1,004.0"]] {
        column(',', &cells).refuses(&["line 3", "zero", "keep = ", "na = "]);
        let dash = in_column("x", cells[1].trim());
        let zero = column(',', &cells).with(|spec| spec.read.keep = dash.clone());
        assert_eq!(zero.first_column()[..2], [2.0, 0.0]);
        assert_eq!(column(',', &cells).with(|spec| spec.read.na = dash).load().imputed, 1);
    }
    assert_eq!(column(',', &[" $2.00 ", " $-   ", " $4.00 "]).first_column(), [2.0, 0.0, 4.0]);
    assert_eq!(column(',', &["2.5", "-", "3.5"]).first_column()[1], 3.0);
    assert_eq!(column(',', &[" 0 ", " - ", " 4 "]).first_column()[1], 2.0);
    let later = predict(&column(',', &["2", "4"]), "x,note\n -   ,a\n");
    assert_mentions(later.unwrap_err(), &["new.csv, line 2", "zero"]);
}

#[test]
fn a_value_below_a_limit_is_no_blank_and_no_level() {
    let assay = |cell: &'static str| {
        let cell = move |at| if at % 3 == 0 { format!("{at},25") } else { cell.to_owned() };
        study(table("x;y", 30, |at| format!("{};{at}", cell(at))))
    };
    let refusals = [("<0,5", "below_limit"), ("<LOD", "below_limit"), (">90", "bound")];
    for (cell, part) in refusals {
        let message = assay(cell).refuses(&["line 3", cell, part]).to_string();
        assert!(!message.contains("na = ") && !message.contains("types = "), "{message}");
    }
    let ways = [(BelowLimit::Half, 0.25), (BelowLimit::Limit, 0.5), (BelowLimit::Zero, 0.0)];
    for (way, value) in ways {
        let read = assay("< 0,5").with(|spec| spec.read.below_limit = Some(way));
        assert_eq!(read.first_column()[..2], [0.25, value]);
        assert_eq!(predict(&read, "x\n≤0.5\n").unwrap().0, [value]);
    }
    let bands = column(',', &["<18", "<18", "18-65", "<18", ">65"]);
    let bands = bands.with(|spec| spec.read.below_limit = Some(BelowLimit::Half));
    assert_eq!(bands.load().encoder.width(), 3);
}

#[test]
fn na_that_is_as_common_as_a_class_is_not_dropped_unasked() {
    let regions = |nth: usize| {
        let region = |at: usize| if at % nth == 2 { "NA" } else { ["Asia", "Europe"][at % 2] };
        study(table("x,y", 60, |at| format!("{at}.5,{}", region(at))))
    };
    regions(3).refuses(&["line 4", r#"keep = { "y" = ["NA"] }"#]);
    assert_eq!(regions(20).load().dropped, 3);
}

#[test]
fn a_cell_that_holds_a_value_is_not_advised_as_missing() {
    for cells in
        [["1.5", "0.1 U", "2.5", "3"], ["5 April 2018", "5 März 2018", "5 May 2018", "5 June 2018"]]
    {
        assert!(!column(',', &cells).refuses(&["line 3", "Write"]).to_string().contains("na = "));
    }
}
