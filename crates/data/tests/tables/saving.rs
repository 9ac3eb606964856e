//! However a table is saved, it gives the same numbers.

use ndarray::array;
use ridgebook_data::Dataset;

use crate::study::{assert_mentions, strings, study, table};

const CLEAN: &str = "\
date,dose,site name,ok,y
2021-03-14,1234.5,North Bay,true,1.25
2021-04-02,0.75,Café,false,-2.5
2021-05-21,12,North Bay,true,3
2021-06-03,,Café,false,4.125
";
const WORKBOOK: &[u8] = include_bytes!("files/survey.xlsx");

#[track_caller]
fn check(bytes: impl AsRef<[u8]>) -> Dataset {
    let data = study(bytes).load();
    let x = array![
        [18_700.0, 1234.5, 0.0, 1.0, 1.0],
        [18_719.0, 0.75, 1.0, 0.0, 0.0],
        [18_768.0, 12.0, 0.0, 1.0, 1.0],
        [18_781.0, 415.75, 1.0, 0.0, 0.0],
    ];
    assert_eq!(data.train.x, x);
    assert_eq!(data.train.y, array![[1.25], [-2.5], [3.0], [4.125]]);
    assert_eq!(
        data.encoder.column_names(),
        ["date", "dose", "site name=Café", "site name=North Bay", "ok"]
    );
    assert_eq!((data.dropped, data.imputed), (0, 1));
    data
}

/// The clean file with each line rewritten, given its index and its cells.
fn rewrite(line: impl Fn(usize, Vec<&str>) -> String) -> String {
    CLEAN.lines().enumerate().map(|(at, text)| line(at, text.split(',').collect()) + "\n").collect()
}

#[test]
fn separators() {
    for separator in [",", ";", "\t", "|", ", ", " ; "] {
        check(CLEAN.replace(',', separator));
        check(rewrite(|_, cells| format!("\"{}\"", cells.join(&format!("\"{separator}\"")))));
    }
    check(format!("sep=;\n{}", CLEAN.replace(',', ";")));
}

#[test]
fn aligned_spaces() {
    let filled = |cell: &&str| if cell.is_empty() { "NA".to_owned() } else { (*cell).to_owned() };
    check(rewrite(|_, cells| cells.iter().map(|cell| format!("{:>13}", filled(cell))).collect()));
    check(rewrite(|_, cells| cells.iter().map(|cell| format!("{:<13}", filled(cell))).collect()));
    check(rewrite(|_, cells| cells.iter().map(|cell| format!("{cell:?} ")).collect()));
}

#[test]
fn tables_as_numpy_and_r_write_them() {
    for text in [
        "# x y\n0.5 2\n1.5 4\n",
        "# x,y\n0.5,2\n1.5,4\n",
        "\"x\" \"y\"\n\"1\" 0.5 2\n\"2\" 1.5 4\n",
    ] {
        let data = study(text).load();
        assert_eq!(
            (data.encoder.column_names(), data.train.x),
            (strings(["x"]), array![[0.5], [1.5]])
        );
    }
}

#[test]
fn decimal_commas_and_thousands_separators() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    check(&european);
    check(european.replace("1234", "1.234"));
    check(european.replace("1234", "1\u{202f}234"));
    check(CLEAN.replace("1234.5", "\"1,234.5\""));
    check(CLEAN.replace("1234", "1'234"));
    check(rewrite(|_, cells| format!("\"{}\"", cells.join("\";\""))).replace(['.', ';'], ","));
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    check(&marked);
    check(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    check(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    check(encoding_rs::WINDOWS_1252.encode(CLEAN).0);
    check(CLEAN.replacen('é', "e\u{301}", 1).replacen("North ", "North\u{a0}", 1));
}

#[test]
fn a_few_bytes_of_windows_1252_are_enough() {
    for name in
        ["T (°C)", "µg/m³", "Größe", "área", "m²", "€", "År", "a – b", "‰", "£", "Œuvre", "ø"]
    {
        let text = format!("{name},y\n1,2\n3,4\n");
        assert_eq!(
            study(encoding_rs::WINDOWS_1252.encode(&text).0).load().encoder.column_names(),
            [name]
        );
    }
    let late =
        table("site,y", 40_000, |at| format!("{},{at}", if at < 39_999 { "a" } else { "Café" }));
    let data = study(encoding_rs::WINDOWS_1252.encode(&late).0).load();
    assert_eq!(data.encoder.column_names(), ["site=Café", "site=a"]);
}

#[test]
fn line_ends() {
    for text in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replacen('\n', "\r", 2),
        CLEAN.trim_end().into(),
    ] {
        assert_eq!(check(text).train.lines, [2, 3, 4, 5]);
    }
}

#[test]
fn titles_comments_and_footers() {
    for above in [
        "Doses, by site\n\n",
        "y\n",
        "# y: the yield\n# date,y\n",
        "Target,y\nMade,2024\n,,,,\n",
        "The 5\" gauge\n",
    ] {
        let data = check(format!("{above}{CLEAN}"));
        assert_eq!(data.train.lines[0], 2 + above.lines().count() as u64);
    }
    check(format!("{}{CLEAN}", "instrument setting = 1\n".repeat(500)));
    check(CLEAN.replace("2021-05", "# recalibrated, twice\n2021-05"));
    assert_mentions(check(format!("{CLEAN}\nSource: the survey\n")).summary, &["1 note (line 7)"]);
    assert_mentions(
        check(format!("{CLEAN}Total,1247.25,,,5.875\n")).summary,
        &["1 summary row (line 6)"],
    );
}

#[test]
fn a_category_named_like_a_total_or_a_comment_is_data() {
    let data = study("grade,y\nAverage,1\n#1,2\n#1,3\nAverage,4\n").load();
    assert_eq!(data.train.len(), 4);
}

#[test]
fn empty_rows_and_columns() {
    check(CLEAN.replace('\n', "\n\n,,,,\n  \n"));
    check(rewrite(|_, cells| format!(",{},,", cells.join(",,"))));
    check(rewrite(|at, cells| cells.join(",") + [",notes", ",", "", "", ",,"][at]));
}

#[test]
fn a_header_repeated_in_the_middle() {
    let text = CLEAN.replace("2021-05", "\nSecond site,,,,\nDate, dose,site name,ok,y\n2021-05");
    assert_mentions(check(text).summary, &["1 repeated header (line 6)", "1 note (line 5)"]);
}

#[test]
fn spellings_of_a_missing_value() {
    for blank in
        ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "?", "-", ".", " ", "\"\""]
    {
        check(CLEAN.replace(",,", &format!(",{blank},")));
    }
}

#[test]
fn an_index_column() {
    for name in ["", "Unnamed: 0", "id", "rownames"] {
        let numbered = |at: usize| if at == 0 { name.to_owned() } else { (at - 1).to_string() };
        let data = check(rewrite(|at, cells| format!("{},{}", numbered(at), cells.join(","))));
        assert_mentions(data.summary, &["a row number"]);
    }
}

#[test]
fn names_in_another_letter_case() {
    check(CLEAN.replace(",y\n", ",Y \n"));
    let data = study("T,t,y\n1,2,3\n4,5,6\n").with(|spec| spec.targets = strings(["t"])).load();
    assert_eq!(data.train.y, array![[2.0], [5.0]]);
}

#[test]
fn a_workbook_gives_the_sheet_with_the_columns() {
    let data = check(WORKBOOK);
    assert_eq!(data.train.lines, [4, 5, 6, 7]);
    assert_mentions(data.summary, &["sheet Doses"]);

    let ratio = study(WORKBOOK).with(|spec| spec.targets = strings(["ratio"]));
    ratio.refuses(&["line 4", "#DIV/0!"]);
    study(&WORKBOOK[..900]).refuses(&["not a readable .xlsx"]);
}

#[test]
fn merged_cells_are_filled_and_a_formula_needs_its_value() {
    let book = study(include_bytes!("files/merged.xlsx"));
    // The third x is a formula that gives an empty text, which is a blank.
    let x = array![[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [2.0, 0.0, 1.0], [4.0, 0.0, 1.0]];
    assert_eq!(book.load().train.x, x);
    book.with(|spec| spec.targets = strings(["z"])).refuses(&["line 3, column \"x\"", "formula"]);
}

#[test]
fn sheet_needs_a_workbook() {
    let with_sheet =
        |bytes: &[u8]| study(bytes).with(|spec| spec.read.sheet = Some("Doses".into()));
    assert_eq!(with_sheet(CLEAN.as_bytes()).refuses(&["no sheets"]).config_key(), Some("sheet"));
    with_sheet(CLEAN.as_bytes()).with_test_file(CLEAN).refuses(&["no sheets"]);
    with_sheet(CLEAN.as_bytes()).with_test_file(WORKBOOK).load();
    with_sheet(WORKBOOK).with_test_file(CLEAN).load();
}

#[test]
fn sheet_settles_a_choice_of_sheets() {
    let rates = study(WORKBOOK).with(|spec| spec.targets = strings(["rate"]));
    rates.refuses(&["\"2023\", \"2024\"", "sheet = "]);
    let rates = rates.with(|spec| spec.read.sheet = Some("2024".into()));
    assert_eq!(rates.load().train.y, array![[10.0], [20.0], [30.0]]);
    assert_eq!(rates.load().train.x.row(0).to_vec(), [1.234, 0.125, 6.5]);
    let error = rates.with(|spec| spec.read.sheet = Some("2025".into())).refuses(&["no sheet"]);
    assert_eq!(error.config_key(), Some("sheet"));
}

/// Chunks are cut every few thousand rows, so some cut falls beside each kind of line.
#[test]
fn a_large_untidy_file_keeps_every_row_and_its_line() {
    for end in ["\n", "\r\n", "\r"] {
        let row = |at: usize| format!("{at},\"a\nb, \"\"c\"\"\",{at}\n\nPart {at},,\nx,note,y");
        let text = table("x,note,y", 40_000, row).replace('\n', end);
        let data = study(text).load();
        assert!(data.train.x.column(0).iter().zip(0..).all(|(&x, at)| x == f64::from(at)));
        assert!(data.train.lines.iter().copied().eq((0..40_000).map(|at| 2 + 5 * at)));
    }
}

#[test]
fn the_summary_says_what_was_read() {
    let summary = check(format!("Survey\n{CLEAN},,,,\n")).summary.to_string();
    let expected = "\
data.csv: 4 rows
  Numbers: dose (1 blank), y
  Dates: date (2021-03-14 to 2021-06-03)
  Booleans: ok
  Categories: site name (2 levels)
  Skipped: 1 line above the header, 1 empty row
  Bounds of \"y\": none.
  Filled in 1 blank from the training rows.
  No two training rows have identical features, so each is held out alone.";
    assert_eq!(summary, expected);
}
