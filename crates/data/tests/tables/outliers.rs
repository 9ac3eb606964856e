//! Values that stand far from the rest of their column, and columns whose tails only look so.

use crate::blanks::in_column;
use crate::later_files::predict;
use crate::study::{Study, assert_mentions, strings, study, table};

/// The `at`th of `rows` evenly spaced shares, in a scattered order.
fn share(at: usize, rows: usize) -> f64 {
    ((at * 37 % rows) as f64 + 0.5) / rows as f64
}

/// 100 rows from 10 to 30 under a header, with `cell` in the first column of every `nth` from line 7.
fn spoilt(header: &str, cell: &str, nth: usize) -> Study {
    study(table(header, 100, |at| match at % nth == 5 {
        true => format!("{cell},{at}"),
        false => format!("{},{at}", 10.0 + 20.0 * share(at, 100)),
    }))
}

#[test]
fn a_code_for_a_blank_is_refused_until_a_key_rules_on_it() {
    for code in ["-9", "-99", "-9999", "-999.25", "99", "999", "9999.0", "8888", "32767", "1e30"] {
        for (header, name) in [("x,y", "x"), ("y,x", "y")] {
            let coded = || spoilt(header, code, 10);
            coded().refuses(&["line 7", code.trim_end_matches(".0"), "na = ", "keep = "]);
            let blank = coded().with(|spec| spec.read.na = in_column(name, code)).load();
            assert_eq!(blank.imputed + blank.dropped, 10);
            let kept = coded().with(|spec| spec.read.keep = strings([code]).into()).load();
            assert_eq!(kept.imputed + kept.dropped, 0);
        }
    }
}

#[test]
fn a_code_is_found_in_most_rows_in_a_wide_column_and_in_a_family() {
    let feature =
        |cell: fn(usize) -> i64| study(table("x,y", 100, |at| format!("{},{at}", cell(at))));
    feature(|at| if at < 10 { at as i64 } else { 999 }).refuses(&["line 12", "\"x\" = [\"999\"]"]);
    feature(|at| if at == 3 { -999 } else { 900 * at as i64 }).refuses(&["na = [\"-999\"]"]);
    feature(|at| [1, 2, 3, 4, 5, 77, 88, 99][at % 8]).refuses(&[r#"["99", "88", "77"]"#, "1 to 5"]);
}

#[test]
fn the_neighbours_of_a_code_are_codes_if_they_recur() {
    for code in ["97", "98", "998", "6999", "-6999"] {
        spoilt("x,y", code, 10).refuses(&["line 7", code]);
    }
    spoilt("x,y", "98", 100).load();
}

#[test]
fn a_value_like_a_code_passes_among_its_kind() {
    let percents = [0.0, 0.0, 1.0, 2.0, 3.0, 5.0, 10.0, 25.0, 99.0, 100.0];
    let doublings: Vec<f64> = (0..19).map(|power| 2_f64.powi(power)).collect();
    for values in [&percents[..], &doublings, &[4.99, 9.99, 14.99, 19.99, 99.99]] {
        study(table("x,y", 100, |at| format!("{at}.5,{}", values[at % values.len()]))).load();
    }
}

#[test]
fn a_negative_value_that_recurs_far_out_is_advised_for_every_column() {
    spoilt("y,x", "-2000", 10).refuses(&[r#"na = ["-2000"]"#]);
    spoilt("y,x", "-2000", 100).refuses(&[r#"na = { "y" = ["-2000"] }"#]);
}

#[test]
fn a_round_negative_value_that_recurs_among_measurements_is_a_code() {
    spoilt("x,y", "-200", 10).refuses(&["line 7", r#"na = ["-200"]"#]);
    let blank = spoilt("x,y", "-200", 10).with(|spec| spec.read.na = strings(["-200"]).into());
    assert_eq!(blank.load().imputed, 10);

    spoilt("x,y", "-200", 100).load();
    spoilt("x,y", "-196", 10).load();
    study(table("volts,y", 100, |at| format!("{},{at}", [-200, 0, 50, 100][at % 4]))).load();
    study(table("change,y", 100, |at| format!("{},{at}", (3.5 * at as f64 - 130.0).max(-100.0))))
        .load();
}

#[test]
fn a_fill_value_is_found_in_a_sparse_column() {
    let cell = |at| ["1", "2", "1e30"].get(at / 7).filter(|_| at % 7 == 1).unwrap_or(&"0");
    study(table("x,y", 5000, |at| format!("{},{at}", cell(at)))).refuses(&["line 17", "1e30"]);
}

#[test]
fn a_wild_target_is_refused_unless_its_row_is_absent() {
    for slip in ["2140", "-2140"] {
        spoilt("y,x", slip, 100).refuses(&["line 7", "column \"y\"", slip]);
    }
    let weighted = table("x,w,y", 100, |at| match at {
        5 => "5,0,9999".into(),
        _ => format!("{at},1,{}", share(at, 100)),
    });
    assert_eq!(study(weighted).with(|spec| spec.weight = Some("w".into())).load().train.len(), 99);
}

#[test]
fn heavy_tails_caps_and_designed_levels_pass() {
    let quantiles: [fn(f64) -> f64; 7] = [
        |p| p.powi(-2),
        |p| (p - 0.5) / (p * (1.0 - p)),
        |p| if p < 0.03 { p.powi(-2) } else { 0.0 },
        |p| (1.0 / p).floor(),
        |p| (200.0 * p).min(99.0),
        |p| 10_f64.powi((p * 6.0) as i32 - 3),
        |p| [0.0, 1.0, 30.0, 365.0][(p * 4.0) as usize],
    ];
    for (quantile, rows) in quantiles.iter().flat_map(|q| [(q, 100), (q, 3000)]) {
        study(table("x,y", rows, |at| format!("{0},{0}", quantile(share(at, rows))))).load();
    }
}

#[test]
fn a_later_file_is_held_against_training() {
    let trained = || spoilt("x,y", "20", 100);
    for code in ["-999", "9999", "1e30"] {
        let error = predict(&trained(), &format!("x\n{code}\n")).unwrap_err();
        assert_mentions(error, &["new.csv, line 2", "far from", "keep = "]);
    }
    assert_eq!(predict(&trained(), "x\n1000000\n").unwrap().0, [1e6]);
    predict(&trained(), &table("x", 100, |at| at.to_string())).unwrap();
    let kept = trained().with(|spec| spec.read.keep = in_column("x", "-999"));
    assert_eq!(predict(&kept, "x\n-999\n").unwrap().0, [-999.0]);
    trained().with_test_file("x,y\n20,50\n20,54321\n").refuses(&["test.csv, line 3", "54321"]);
}
