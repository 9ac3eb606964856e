//! Numbers and dates in their many spellings, and those that can be read in two ways.

use ridgebook_data::{ColumnType, DateOrder, DecimalMark, FeatureKind};

use crate::study::{Study, assert_mentions, strings, study, table};

/// A file whose first column holds `cells`.
pub fn column(separator: char, cells: &[&str]) -> Study {
    study(table(&format!("x{separator}y"), cells.len(), |at| {
        format!("\"{}\"{separator}{at}", cells[at])
    }))
}

#[test]
fn numbers() {
    let cases: [(&[&str], &[f64]); 9] = [
        (&["-.18", "+2.", "1E3"], &[-0.18, 2.0, 1000.0]),
        (&["−1,5", "1,5e2", "１２"], &[-1.5, 150.0, 12.0]),
        (&["1,234,567", "1,234", "12,34,567"], &[1_234_567.0, 1234.0, 1_234_567.0]),
        (&["1.234.567", "1.234", "12"], &[1_234_567.0, 1234.0, 12.0]),
        (&["0,125", "1,234"], &[0.125, 1.234]),
        (&["$1,200.50", "-$3", "($4)"], &[1200.5, -3.0, -4.0]),
        (&["12,5 €", "3 €"], &[12.5, 3.0]),
        (&["7%", "12.3 %"], &[0.07, 0.123]),
        (&["6:30", "18:00:36"], &[6.5, 18.01]),
    ];
    for (cells, expected) in cases {
        assert_eq!(column(';', cells).first_column(), expected, "{cells:?}");
    }
}

#[test]
fn an_ambiguous_number_needs_decimal() {
    for (separator, cells) in [
        (';', ["1.234", "2.500"]),
        (',', ["1,234", "2,500"]),
        ('\t', ["1.234", "987"]),
        ('\t', ["1.234", "2.500"]),
    ] {
        let open = column(separator, &cells);
        open.refuses(&["line 2", "column \"x\"", cells[0], "decimal = "]);
        let own = if cells[0].contains('.') { DecimalMark::Point } else { DecimalMark::Comma };
        let other = if own == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
        let settled = open.with(|spec| spec.read.decimal = Some(own));
        assert_eq!(settled.first_column()[0], 1.234);
        assert_eq!(settled.with(|spec| spec.read.decimal = Some(other)).first_column()[0], 1234.0);
    }
}

#[test]
fn the_file_settles_a_number_before_the_config_does() {
    let comma = |study: Study| study.with(|spec| spec.read.decimal = Some(DecimalMark::Comma));
    assert_eq!(study("x;y\n1.234;0,5\n2;1\n").first_column(), [1234.0, 2.0]);
    assert_eq!(comma(study("x;y\n1.234;0.5\n2;1\n")).first_column(), [1.234, 2.0]);
    assert_eq!(comma(study("x,y\n1.234,0\n2,1\n")).first_column(), [1.234, 2.0]);
}

#[test]
fn one_slip_does_not_turn_decimals_into_thousands() {
    study("x;y\n1.234;0.5\n2.345;1.5\n3,5;2.5\n").refuses(&["line 4", "\"3,5\"", "decimal point"]);
    study("x,y\n1.234,1\n2.345,2\n\"3,5\",3\n").refuses(&["decimal = "]);
}

#[test]
fn the_last_row_of_a_large_file_settles_its_first() {
    let last = |at| at == 59_999;
    let numbers =
        table("x;y", 60_000, |at| format!("{};{at}", if last(at) { "0,5" } else { "1.234" }));
    assert_eq!(study(numbers).first_column()[0], 1234.0);
    let dates =
        table("x,y", 60_000, |at| format!("01/{}/1970,{at}", if last(at) { "31" } else { "02" }));
    assert_eq!(study(dates).first_column()[0], 1.0);
}

#[test]
fn dates() {
    // 31 January 2024 is day 19,753.
    let midnight = [
        "2024-01-31",
        "2024/1/31",
        "20240131",
        "31/01/2024",
        "1/31/2024",
        "31.01.2024",
        "1/31/24",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
        "Wed, 31 Jan 2024",
        "2024-01-31 12:00 AM",
    ];
    let noon = [
        "2024-01-31 12:00",
        "2024-01-31T12:00:00.000Z",
        "2024-01-31T14:00:00+02:00",
        "2024-01-31 07:00:00-05",
        "1/31/2024 12:00:00 PM",
        "2024-01-31 07:00:00 EST",
        "1/31/2024 1:00 PM CET",
    ];
    let months =
        ["2024-01", "Jan 2024", "01/2024", "2024-Q1", "Jan-24", "2024Q1", "2024M01", "2024-W01"];
    for (cells, day) in [(&midnight[..], 19_753.0), (&noon, 19_753.5), (&months, 19_723.0)] {
        for cell in cells {
            let data = column(',', &[cell, cell]).load();
            assert_eq!(data.encoder.features[0].kind, FeatureKind::Date, "{cell}");
            assert_eq!(data.train.x[[0, 0]], day, "{cell}");
        }
    }
}

#[test]
fn an_ambiguous_date_needs_date_order() {
    let open = column(',', &["01/01/1970", "01/02/1970"]);
    open.refuses(&[
        "line 3",
        "\"01/02/1970\"",
        "For 1970-02-01, set `date_order = \"dmy\"`",
        "For 1970-01-02, set `date_order = \"mdy\"`",
    ]);
    let day_first = open.with(|spec| spec.read.date_order = Some(DateOrder::DayFirst));
    assert_eq!(day_first.first_column(), [0.0, 31.0]);
    day_first.write("data.csv", "x,y\n01/02/1970,0\n01/13/1970,1\n");
    assert_eq!(day_first.first_column(), [1.0, 12.0]);

    column(',', &["24-01-15", "24-01-16"]).refuses(&["\"dmy\"", "\"ymd\""]);
    column(',', &["13/01/2024", "14/01/2024", "01/15/2024"]).refuses(&["line 4", "another order"]);
    column(',', &["2023-02-27", "2023-02-28", "2023-02-29"]).refuses(&["line 4", "not a date"]);
}

#[test]
fn types_overrules_a_guess() {
    let typed = |cells: &[&str], kind| {
        column(',', cells).with(|spec| spec.types = [("X".into(), kind)].into())
    };
    assert_eq!(
        typed(&["20240131", "20240201"], ColumnType::Number).first_column()[0],
        20_240_131.0
    );
    assert_eq!(typed(&["1970", "1971"], ColumnType::Date).first_column(), [0.0, 365.0]);
    assert_eq!(typed(&["197001", "197002"], ColumnType::Date).first_column(), [0.0, 31.0]);
    let codes = typed(&["10", "2.0", "2", "3"], ColumnType::Category).load();
    assert_eq!(codes.encoder.column_names(), ["x=2", "x=3", "x=10"]);
    typed(&["a", "b"], ColumnType::Number).refuses(&["line 2", "not a number"]);
}

#[test]
fn a_target_of_two_values_holds_two_classes() {
    let target = |cells: [&str; 2]| study(table("x;y", 6, |at| format!("{at};{}", cells[at % 2])));
    for (cells, names) in
        [(["1.0", "0"], ["0", "1"]), (["2", "1"], ["1", "2"]), (["0,5", "-1"], ["-1", "0.5"])]
    {
        let data = target(cells).with_test_file(format!("x;y\n1;{}\n", cells[0])).load();
        assert_eq!(data.encoder.target.classes().unwrap(), names);
        assert_eq!(data.test.unwrap().classes, Some(vec![1]));
    }
    let typed =
        target(["0", "1"]).with(|spec| spec.types = [("y".into(), ColumnType::Number)].into());
    assert_eq!(typed.load().encoder.target.classes(), None);
}

#[test]
fn na_adds_spellings_and_a_number_in_any_spelling() {
    let marked = column(';', &["1,5", "***", "-200,0", "-200", "2,5"]);
    marked.refuses(&["line 3", "na = [\"***\"]"]);
    let marked = marked.with(|spec| spec.read.na = strings(["***", "-200"]).into());
    assert_eq!(marked.first_column(), [1.5, 2.0, 2.0, 2.0, 2.5]);
    let near = column(',', &["-9.999", "-9999.0", "0.5"])
        .with(|spec| spec.read.na = strings(["-9999"]).into());
    assert_eq!((near.first_column()[0], near.load().imputed), (-9.999, 1));
}

#[test]
fn a_word_is_one_level_in_any_case_and_a_code_is_not_guessed() {
    let words =
        column(',', &["male", "Male", "MALE.", "Male", "Ｆemale", "Female", "Female"]).load();
    assert_eq!(words.encoder.column_names(), ["x=Female", "x=Male"]);
    assert_eq!(words.train.x.column(1).to_vec(), [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);

    column(',', &["AABB", "AABB", "AaBb"]).refuses(&["line 4", "\"AaBb\"", "\"AABB\""]);
    let codes = column(',', &["AA", "Aa", "aa", "AA"]);
    codes.refuses(&["line 3", "types = "]);
    let codes = codes.with(|spec| spec.types = [("x".into(), ColumnType::Category)].into());
    assert_eq!(codes.load().encoder.width(), 3);
}

#[test]
fn none_and_a_dash_are_ordinary_levels() {
    let data = column(',', &["None", "-", "Na", "None", "NA"]).load();
    assert_eq!(data.encoder.column_names(), ["x=-", "x=Na", "x=None", "x=(missing)"]);
    column(',', &["1", "None", "2"]).refuses(&["\"None\" is not a number"]);
}

/// A file whose first column holds `rows` cells.
pub fn series(rows: usize, cell: impl Fn(usize) -> String) -> Study {
    study(table("x,y", rows, |at| format!("{},{at}", cell(at))))
}

#[test]
fn a_year_that_may_come_first_is_not_guessed() {
    let ymd = |study: Study| study.with(|spec| spec.read.date_order = Some(DateOrder::YearFirst));
    let daily = series(56, |at| format!("24/{:02}/{:02}", at / 28 + 1, at % 28 + 1));
    daily.refuses(&[
        "line 2",
        "2001-01-24, set `date_order = \"dmy\"",
        "2024-01-01, set `date_order = \"ymd\"",
    ]);
    assert_eq!(ymd(daily).first_column()[..2], [19_723.0, 19_724.0]);
    for (years, day) in [(24, 1), (5, 15), (24, 15), (28, 15)] {
        series(years * 12, |at| format!("{:02}.{:02}.{day:02}", at / 12 + 1, at % 12 + 1))
            .refuses(&["\"ymd\""]);
    }
    // Out of order, and on varying days in the middle of the month.
    series(288, |at| format!("{:02}/{:02}/{}", at * 7 % 24 + 1, at / 24 + 1, 13 + at % 5))
        .refuses(&["\"ymd\""]);
    let slip = column(',', &["24/02/27", "24/02/28", "24/02/30"]);
    slip.refuses(&["\"ymd\""]);
    ymd(slip).refuses(&["line 4", "24/02/30"]);
}

#[test]
fn ordinary_two_digit_years_need_no_key() {
    for rows in [14, 56, 28 * 12 * 15] {
        let day = |at| format!("{:02}/{:02}/{}", at % 28 + 1, at / 28 % 12 + 1, 10 + at / 336);
        assert_eq!(series(rows, day).first_column()[..2], [14_610.0, 14_611.0]);
    }
    // Only a year can be 31 here, and that must not turn the other rows round.
    series(31, |at| format!("{:02}/04/24", at + 1)).refuses(&["line 32", "31/04/24"]);
}

#[test]
fn two_digit_years_take_the_shortest_span() {
    // 31 December is day -7,306 in 1949, -3,654 in 1959, 11,322 in 2000 and 29,219 in 2049.
    let cases: [(&[&str], &[f64]); 5] = [
        (&["12/31/49", "12/31/59"], &[-7306.0, -3654.0]),
        (&["31-Dec-49", "31-Dec-59", "31-Dec-00"], &[-7306.0, -3654.0, 11_322.0]),
        (&["49/12/31 00:00", "59/12/31 00:00"], &[-7306.0, -3654.0]),
        (&["12/31/49", "12/31/1959"], &[-7306.0, -3654.0]),
        (&["12/31/49", "12/31/00"], &[29_219.0, 11_322.0]),
    ];
    for (cells, expected) in cases {
        assert_eq!(column(',', cells).first_column(), expected, "{cells:?}");
    }
    let late = series(60_000, |at| format!("12/31/{}", if at < 59_999 { 49 } else { 59 }));
    assert_eq!(late.first_column()[0], -7306.0);
}

#[test]
fn a_name_may_be_cut_anywhere_after_three_letters() {
    let cells = ["1 Sept 1970", "Tues, Sept. 1, 1970", "Sept-70", "1 SEPTEMBER 1970"];
    assert_eq!(column(',', &cells).first_column(), [243.0; 4]);
    column(',', &["1 May 1970", "1 Ju 1970"]).refuses(&["line 3", "not a date"]);
}

#[test]
fn the_end_of_a_period_is_no_time_zone() {
    for slot in ["@:00-#:00", "@:00 - #:00", "@:00:00-#:00:00", "@:00 - 2024-01-01 #:00"] {
        let slot = |at: usize| {
            let [from, to] = [7, 8].map(|hour| format!("{:02}", hour + at % 4));
            format!("2024-01-{:02} {}", at + 1, slot.replace('@', &from).replace('#', &to))
        };
        series(28, slot).refuses(&["line 2", "no clear zone"]);
    }
    for zoned in ["1970-01-01T03:00-09:00", "1970-01-01 03:00:00-09:00", "1970-01-01 03:00 -0900"] {
        assert_eq!(column(',', &[zoned, zoned]).first_column()[0], 0.5);
    }
}

#[test]
fn a_list_of_answers_is_no_decimal() {
    let answers = |cells: [&str; 4], km: &str| {
        study(table("x,km,y", 8, |at| format!("\"{}\",\"{at}{km}\",{at}", cells[at % 4])))
    };
    let beside_points = answers(["2", "3,1", "4", "1,2"], ".5");
    beside_points.refuses(&["line 3", "\"3,1\"", "decimal = \",\"", "\"x\" = \"category\""]);
    let stated = beside_points.with(|spec| spec.read.decimal = Some(DecimalMark::Comma));
    assert_eq!(stated.first_column()[1], 3.1);

    let alone = answers(["2", "1,3", "4", "1,2"], "");
    alone.refuses(&["line 3", "two answers"]);
    let typed = alone.with(|spec| spec.types = [("x".into(), ColumnType::Category)].into());
    assert_eq!(typed.load().encoder.width(), 5);

    assert_eq!(answers(["2", "1,3", "4", "1,2"], ",05").first_column()[1], 1.3);
    assert_eq!(answers(["2", "1,3", "4", "1,05"], ".5").first_column()[1], 1.3);
}

#[test]
fn version_numbers_are_offered_a_type() {
    column(',', &["1.2.10", "1.3.11"]).refuses(&["date_order", "\"x\" = \"category\""]);
}

#[test]
fn a_month_with_a_number_that_may_be_its_day() {
    let months = series(6, |at| format!("{}-{}", ["Jan", "May", "Sep"][at % 3], 24 + at / 3));
    assert_eq!(months.first_column()[0], 19_723.0);
    let days = series(9, |at| format!("Jan-{}", 24 - at));
    days.refuses(&["line 2", "a day or in a year", "\"x\" = \"date\""]);
    let years = days.with(|spec| spec.types = [("x".into(), ColumnType::Date)].into());
    assert_eq!(years.first_column()[0], 19_723.0);
}

#[test]
fn minutes_beside_hours_are_refused() {
    column(',', &["1:00:10", "55:00", "58:30"]).refuses(&["line 3", "\"55:00\"", "h:mm:ss"]);
    column(',', &["3:45", "12:10", "1:02:03"]).refuses(&["line 2", "mm:ss"]);
}

#[test]
fn births_are_not_read_into_the_future() {
    let summary = |name| study(format!("{name},y\n01-Jan-25,1\n01-Jan-46,2\n")).load().summary;
    assert_mentions(summary("dob"), &["1925-01-01 to 1946-01-01"]);
    assert_mentions(summary("due"), &["2025-01-01 to 2046-01-01"]);
}
