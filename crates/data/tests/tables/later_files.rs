//! A test or `predict` file, held against the training file.

use ridgebook_data::{DataError, DecimalMark, Missing};

use crate::study::{Study, assert_mentions, study};

/// The first encoded column of a file to predict, and its summary.
pub fn predict(study: &Study, input: &str) -> Result<(Vec<f64>, String), DataError> {
    let path = study.write("new.csv", input);
    let batches = study.load().encoder.read_batches(&path, &study.spec.read)?;
    let summary = batches.summary().to_string();
    let batches = batches.collect::<Result<Vec<_>, _>>()?;
    Ok((batches.iter().flat_map(|batch| batch.x.column(0).to_vec()).collect(), summary))
}

#[test]
fn a_unit_must_put_the_values_on_the_scale_of_training() {
    let cases = [
        (["20%", "90%"], "0.5", Some(0.5)),
        (["20%", "90%"], "5", None),
        (["0.2%", "0.9%"], "0.5", None),
        (["0.2", "0.9"], "50%", Some(0.5)),
        (["0.2", "0.9"], "0.5%", None),
        (["20", "90"], "50%", None),
        (["$20", "$90"], "500", Some(500.0)),
        (["$20", "$90"], "€50", None),
        (["6:00", "9:00"], "6.5", Some(6.5)),
        (["6:00", "9:00"], "6:30:00", Some(6.5)),
        (["1:10", "55:00"], "1:35:00", None),
        (["1:10", "20:00"], "1:35:00", None),
        (["1", "120"], "1:35:00", None),
        (["0:05:00", "3:00:00"], "1:35", None),
        (["0:50:00", "1:20:00"], "55:00", None),
    ];
    for ([low, high], cell, expected) in cases {
        let trained = study(format!("x,y\n{low},1\n{high},2\n"));
        let input = format!("x,y\n{cell},1\n");
        match (predict(&trained, &input), expected) {
            (Ok((values, _)), Some(value)) => assert_eq!(values, [value]),
            (Err(error), None) => {
                assert_mentions(error, &["new.csv, line 2, column \"x\"", "same unit"]);
                trained.with_test_file(input).refuses(&["test.csv, line 2", "same unit"]);
            }
            (result, _) => panic!("{cell} after {low}: {result:?}"),
        }
    }
    study("x,y\n1,20%\n2,90%\n").with_test_file("x,y\n1,50\n").refuses(&["column \"y\"", "%"]);
}

#[test]
fn a_query_is_held_against_training_too() {
    let minutes = study("x,y\n1:10,1\n55:00,2\n").load().encoder;
    assert_eq!(minutes.encode_query([("x", "34:30")]).unwrap(), [34.5]);
    assert_mentions(minutes.encode_query([("x", "1:35:00")]).unwrap_err(), &["same unit"]);
}

#[test]
fn a_two_digit_year_lies_nearest_to_those_of_training() {
    // 31 December is day -7,306 in 1949, and 32,871 in 2059.
    for (years, cell, day) in
        [([1955, 1980], "12/31/49", -7306.0), ([2030, 2045], "12/31/59", 32_871.0)]
    {
        let trained = study(format!("x,y\n{}-01-01,1\n{}-01-01,2\n", years[0], years[1]));
        assert_eq!(predict(&trained, &format!("x\n{cell}\n")).unwrap().0, [day]);
        assert_eq!(trained.load().encoder.encode_query([("x", cell)]).unwrap(), [day]);
    }
}

#[test]
fn a_list_of_answers_is_no_decimal_in_a_later_file() {
    let error = predict(&study("x,y\n1,1\n4,2\n"), "x,km\n\"1,3\",2.5\n").unwrap_err();
    assert_mentions(error, &["new.csv, line 2", "two answers"]);
}

#[test]
fn an_open_order_of_dates_is_that_of_training() {
    let day_first = study("x,y\n13/01/1970,1\n14/01/1970,2\n");
    let (values, summary) = predict(&day_first, "x\n01/02/1970\n").unwrap();
    assert_eq!(values, [31.0]);
    assert_mentions(summary, &["day first as in training"]);
    assert_eq!(predict(&day_first, "x\n01/02/1970\n01/13/1970\n").unwrap().0, [1.0, 12.0]);
    let tested = day_first.with_test_file("x,y\n01/02/1970,1\n").load();
    assert_eq!(tested.test.unwrap().x[[0, 0]], 31.0);

    let iso = study("x,y\n1970-01-13,1\n1970-01-14,2\n");
    assert_mentions(predict(&iso, "x\n01/02/1970\n").unwrap_err(), &["date_order"]);
}

#[test]
fn an_open_mark_means_what_it_meant_in_training() {
    let thousands = study("x;y\n1.000;0,5\n9.000;1,5\n");
    for input in ["x\tnote\n2.000\ta\n", "x\n2.000\n"] {
        let (values, summary) = predict(&thousands, input).unwrap();
        assert_eq!(values, [2000.0]);
        assert_mentions(summary, &["decimal comma as in training"]);
    }
    let decimals = study("x,y\n1.5,1\n9.5,2\n");
    assert_eq!(predict(&decimals, "x;note\n2.125;a\n").unwrap().0, [2.125]);
    // Neither training file holds the mark in question.
    assert_mentions(predict(&decimals, "x;note\n2,125;a\n").unwrap_err(), &["decimal = "]);
    let whole = study("x,y\n1000,1\n9000,2\n");
    assert_mentions(predict(&whole, "x\tnote\n2.000\ta\n").unwrap_err(), &["decimal = "]);
    let stated = whole.with(|spec| spec.read.decimal = Some(DecimalMark::Comma));
    assert_eq!(predict(&stated, "x\tnote\n2.000\ta\n").unwrap().0, [2000.0]);
}

#[test]
fn every_missing_column_is_named() {
    let trained = study("a,b,c,y\n1,2,3,4\n5,6,7,8\n");
    assert_mentions(predict(&trained, "b\n1\n").unwrap_err(), &["no columns \"a\", \"c\""]);
    trained.with_test_file("b,y\n1,1\n").refuses(&["no columns \"a\", \"c\""]);
}

#[test]
fn a_blank_stops_predict_only_when_blanks_are_errors() {
    let with = |policy| study("a,b,y\n1,2,3\n3,4,5\n").with(|spec| spec.missing = policy);
    let input = "a,b\n1,2\n,3\n";
    let error = predict(&with(Missing::Error), input).unwrap_err();
    assert_mentions(error, &["new.csv, line 3, column \"a\"", "blank"]);
    assert_eq!(predict(&with(Missing::Drop), input).unwrap().0, [1.0, 2.0]);
}

#[test]
fn a_last_row_named_like_a_total_gets_a_prediction() {
    let trained = study("x,y\n1,2\n3,4\n");
    assert_eq!(predict(&trained, "name,x\nBest,3\nAverage,2\n").unwrap().0, [3.0, 2.0]);
}
