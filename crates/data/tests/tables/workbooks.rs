//! A workbook gives what a spreadsheet shows, or a message. XlsxWriter wrote `faults.xlsx`, xlwt
//! `doses.xls` and odfpy `doses.ods`.

use ndarray::array;

use crate::study::{Study, strings, study};

const FAULTS: &[u8] = include_bytes!("files/faults.xlsx");

fn sheet(name: &str) -> Study {
    study(FAULTS).with(|spec| spec.read.sheet = Some(name.into()))
}

#[test]
fn xls_and_ods_are_read() {
    for bytes in [&include_bytes!("files/doses.xls")[..], include_bytes!("files/doses.ods")] {
        let data = study(bytes).load();
        let x = array![
            [18_700.0, 6.5, 1.0, 0.0],
            [18_719.0, 18.0, 1.0, 0.0],
            [18_768.0, 0.25, 0.0, 1.0]
        ];
        assert_eq!((data.train.x, data.train.y), (x, array![[1.25], [-2.5], [3.0]]));
        assert_eq!(data.train.lines, [3, 4, 5]);
    }
}

#[test]
fn a_zero_that_stands_in_for_a_formula_is_refused() {
    sheet("formulas").refuses(&["line 3, column \"x\"", "never been computed"]);
    assert_eq!(sheet("computed").first_column(), [1.0, 0.0, 2.0]);
}

#[test]
fn an_error_value_is_no_level() {
    sheet("errors").refuses(&["line 6, column \"site\"", "na = [\"#REF!\"]"]);
    let data = sheet("errors").with(|spec| spec.read.na = strings(["#REF!"]).into()).load();
    assert_eq!(data.imputed, 1);
    study("x,y\n1,ok\n2,bad\n5,#WERT!\n3,ok\n").refuses(&["line 4", "error value"]);
}

#[test]
fn dates_before_1900_and_the_end_of_a_day() {
    // 1 January of 1900, 1880, 1899 and 1901, in days since 1970.
    assert_eq!(sheet("old").first_column(), [-25_567.0, -32_872.0, -25_932.0, -25_202.0]);
    assert_eq!(sheet("clock").first_column(), [6.0, 18.0, 24.0]);
}

#[test]
fn a_hidden_sheet_is_read_only_by_name() {
    let yields = |study: Study| study.with(|spec| spec.targets = strings(["Yield"]));
    yields(study(FAULTS)).refuses(&["\"Yield\""]);
    assert_eq!(yields(sheet("hidden")).load().train.y, array![[4.0], [6.0]]);
}

#[test]
fn a_sheet_that_does_not_exist_is_refused() {
    let doses = study(include_bytes!("files/doses.ods"));
    let error = doses.with(|spec| spec.read.sheet = Some("Dose".into())).refuses(&["\"Doses\"?"]);
    assert_eq!(error.config_key(), Some("sheet"));
}

#[test]
fn a_sheet_that_neither_file_has_is_refused() {
    let doses = include_bytes!("files/doses.ods");
    let both =
        study(doses).with_test_file(doses).with(|spec| spec.read.sheet = Some("Dose".into()));
    both.refuses(&["no sheet", "\"Doses\"?"]);
}

#[test]
fn predict_refuses_an_error_value_in_a_category() {
    let trained = study("site,y\na,1\nb,2\na,4\n");
    let error = crate::later_files::predict(&trained, "site\na\n#REF!\n").unwrap_err();
    crate::study::assert_mentions(error, &["line 3", "error value", "na = "]);
}
