//! Tables from memory, and the three steps that a load is made of.

use ndarray::array;
use polars::prelude::{DataFrame, DataType, IntoColumn, NamedFrom, Series, TimeUnit};
use ridgebook_data::ColumnData::{self, Booleans, Categories, Dates, Numbers, Text};
use ridgebook_data::{
    Blank, DatasetSpec, Encoder, Grouping, Missing, ReadOptions, Split, Table, TestSet,
};

use crate::study::{assert_mentions, strings, study, table};

const ROWS: usize = 60;
/// 1 January 2024, in days since 1970.
const NEW_YEAR: i32 = 19_723;

/// A column that is blank in every `nth` row.
fn column<T>(nth: usize, value: impl Fn(usize) -> T) -> Vec<Option<T>> {
    (0..ROWS).map(|at| (at % nth != nth - 1).then(|| value(at))).collect()
}

fn floats<T: Copy + Into<f64>>(values: &[Option<T>]) -> Vec<f64> {
    values.iter().map(|value| value.map_or(f64::NAN, Into::into)).collect()
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn spec() -> DatasetSpec {
    DatasetSpec::new("trial", ["y"])
}

fn refusal(columns: &[(&str, ColumnData<'_>)]) -> String {
    Table::from_columns(columns, &spec()).err().expect("an error").to_string()
}

#[test]
fn columns_and_a_frame_give_what_their_csv_twin_gives() {
    let x = column(7, |at| if at == 3 { -999.0 } else { (at * 37 % 61) as f64 / 4.0 });
    let day = column(11, |at| (at * 5 % 28) as i32);
    let dates: Vec<_> = day.iter().map(|day| day.map(|day| NEW_YEAR + day)).collect();
    let smokes = column(13, |at| at % 3 == 0);
    let site = column(9, |at| ["north", "South", "north", "east", "NORTH"][at % 5]);
    let (batch, y) = (column(99, |at| at as i32 / 2), column(17, |at| (at % 10) as f64 + 0.5));
    let (sick, coded) = (column(19, |at| at % 4 == 0), column(99, |at| at as i32 % 2));
    let csv = table("x,date,smokes,site,batch,y,sick,coded", ROWS, |at| {
        let date = day[at].map(|day| format!("2024-01-{:02}", day + 1));
        let features = [cell(x[at]), cell(date), cell(smokes[at]), cell(site[at])].join(",");
        [features, cell(batch[at]), cell(y[at]), cell(sick[at]), cell(coded[at])].join(",")
    });
    let numbers = [floats(&x), floats(&dates), floats(&batch), floats(&y), floats(&coded)];
    let columns = [
        ("x", Numbers(&numbers[0])),
        ("date", Dates(&numbers[1])),
        ("smokes", Booleans(&smokes)),
        ("site", Categories(&site)),
        ("batch", Numbers(&numbers[2])),
        ("y", Numbers(&numbers[3])),
        ("sick", Booleans(&sick)),
        ("coded", Numbers(&numbers[4])),
    ];
    let series = [
        Series::new("x".into(), &x),
        Series::new("date".into(), &dates).cast(&DataType::Date).unwrap(),
        Series::new("smokes".into(), &smokes),
        Series::new("site".into(), &site),
        Series::new("batch".into(), &batch),
        Series::new("y".into(), &y),
        Series::new("sick".into(), &sick),
        Series::new("coded".into(), &coded),
    ];
    let frame = DataFrame::new(ROWS, series.map(IntoColumn::into_column).into()).unwrap();

    for (target, test, group) in [
        ("y", TestSet::Fraction(0.2), Grouping::Column("batch".into())),
        ("sick", TestSet::Last(0.2), Grouping::Auto),
        ("coded", TestSet::Fraction(0.3), Grouping::Auto),
    ] {
        let twin = study(&csv).with(|spec| {
            (spec.targets, spec.test, spec.group) = (strings([target]), test, group);
            spec.read.na = strings(["-999"]).into();
        });
        let expected = twin.load();
        for table in
            [Table::from_columns(&columns, &twin.spec), Table::from_frame(&frame, &twin.spec)]
        {
            let table = table.unwrap();
            let split = Split::new(&table, twin.seed).unwrap();
            let encoder = Encoder::fit(&table, &split.features, split.train.rows()).unwrap();
            assert_eq!(encoder.column_names(), expected.encoder.column_names());
            assert_eq!(encoder.target.classes(), expected.encoder.target.classes());
            assert_eq!((&split.times, split.dropped), (&expected.times, expected.dropped));
            assert_eq!(encoder.blanks(&table, split.test.rows()).unwrap(), expected.test_blanks);
            assert_eq!(encoder.encode_subset(&table, split.train).unwrap(), expected.train);
            assert_eq!(encoder.encode_subset(&table, split.test).ok(), expected.test);
        }
    }
}

#[test]
fn a_frames_times_and_long_codes_keep_their_meaning() {
    let milliseconds = |name: &str, kind| {
        Series::new(name.into(), [0_i64, 21_600_000, 129_600_000]).cast(&kind).unwrap()
    };
    let series = [
        milliseconds("moment", DataType::Datetime(TimeUnit::Milliseconds, None)),
        milliseconds("took", DataType::Duration(TimeUnit::Milliseconds)),
        Series::new("lot".into(), [1_i64 << 60, (1 << 60) + 1, (1 << 60) + 1]),
        Series::new("y".into(), [1.5, 2.5, 3.5]),
    ];
    let frame = DataFrame::new(3, series.map(IntoColumn::into_column).into()).unwrap();
    let spec = DatasetSpec { group: Grouping::Column("lot".into()), ..spec() };
    let table = Table::from_frame(&frame, &spec).unwrap();
    let split = Split::new(&table, 0).unwrap();
    let encoder = Encoder::fit(&table, &split.features, split.train.rows()).unwrap();
    let rows = encoder.encode_subset(&table, split.train).unwrap();
    assert_eq!(rows.x, array![[0.0, 0.0], [0.25, 6.0], [1.5, 36.0]]);
    assert_eq!(rows.groups, Some(vec![0, 1, 1]));

    let raw = Series::new("raw".into(), [&b"a"[..], b"b", b"c"]).into_column();
    let error = Table::from_frame(&frame.hstack(&[raw]).unwrap(), &spec).err().unwrap();
    assert_mentions(error, &["trial, column \"raw\"", "binary"]);
}

fn trial(spec: &DatasetSpec) -> Table {
    let columns = [
        ("x", Numbers(&[1.0, 3.0, 8.0, f64::NAN, 2.0])),
        ("site", Categories(&[Some("a"), Some("b"), Some("c"), Some("a"), Some("a")])),
        ("y", Numbers(&[1.0, 2.0, 3.0, 4.0, f64::NAN])),
    ];
    Table::from_columns(&columns, spec).unwrap()
}

#[test]
fn an_encoder_learns_from_its_rows_alone_and_encodes_any_table() {
    let table = trial(&spec());
    let fold = Split::new(&table, 0).unwrap().train.filter(|at| at < 2);
    let encoder = Encoder::fit(&table, &["x", "site"], fold.rows()).unwrap();
    assert_eq!(encoder.encode(&table, &[3, 2]).unwrap(), array![[2.0, 1.0, 0.0], [8.0, 0.0, 0.0]]);

    let columns = [("SITE", Categories(&[Some("b")])), ("X", Numbers(&[f64::NAN]))];
    let new = Table::from_columns(&columns, &DatasetSpec::new("new", [""; 0])).unwrap();
    assert_eq!(encoder.encode(&new, &[0]).unwrap(), array![[2.0, 0.0, 1.0]]);
    assert_eq!(encoder.blanks(&new, &[0]).unwrap(), [Blank { row: 0, feature: 0 }]);
    assert_mentions(Split::new(&new, 0).unwrap_err(), &["`target` is empty"]);

    // On its own, this table's target would be two classes.
    let columns = [
        ("x", Numbers(&[1.0, 2.0, 3.0])),
        ("site", Categories(&[None; 3])),
        ("y", Numbers(&[0.5, 7.0, 0.5])),
    ];
    let later = Table::from_columns(&columns, &spec()).unwrap();
    let test = Split::all_test(&later, &strings(["x", "site"]), 0).unwrap().test;
    assert_eq!(encoder.encode_subset(&later, test).unwrap().y, array![[0.5], [7.0], [0.5]]);
}

#[test]
fn text_is_typed_as_in_a_file() {
    let cells = |at: usize| {
        let x = if at == 5 { "NA".to_owned() } else { format!("{}.5", at * 37 % 61) };
        let (date, site) =
            (format!("{}/01/2024", at * 5 % 28 + 1), ["north", "south", "?"][at % 3]);
        [x, date, ["yes", "no"][at % 2].into(), site.into(), (at % 10).to_string()]
    };
    let twin = study(table("x,date,smokes,site,y", ROWS, |at| cells(at).join(",")));
    let rows: Vec<_> = (0..ROWS).map(cells).collect();
    let texts: Vec<Vec<_>> =
        (0..5).map(|at| rows.iter().map(|row| Some(&*row[at])).collect()).collect();
    let names = ["x", "date", "smokes", "site", "y"].into_iter();
    let columns: Vec<_> = names.zip(texts.iter().map(|cells| Text(cells))).collect();
    let table = Table::from_columns(&columns, &twin.spec).unwrap();
    let data = ridgebook_data::Dataset::of_table(table, "".as_ref(), twin.seed, u64::MAX).unwrap();
    let expected = twin.load();
    assert_eq!((data.encoder, data.train), (expected.encoder, expected.train));
}

#[test]
fn rows_to_predict_are_checked_against_training_and_come_in_batches() {
    let encoder = Encoder::fit(&trial(&spec()), &["x", "site"], &[0, 1, 2]).unwrap();
    assert_eq!(encoder.positions(&["other", "SITE", "x"]).unwrap(), [2, 1]);
    let columns = [Numbers(&[2.0, 3.0, -999.0]), Text(&[Some("B"), Some("d"), Some("a")])];
    let error = encoder.read_columns(&columns, &ReadOptions::default(), None).err().unwrap();
    assert_mentions(error.by_row(), &["row 2, column \"x\"", "-999 is far"]);

    let options = ReadOptions { na: strings(["-999"]).into(), ..ReadOptions::default() };
    let mut rows = encoder.read_columns(&columns, &options, None).unwrap();
    let expected = [
        (array![[2.0, 0.0, 1.0, 0.0], [3.0, 0.0, 0.0, 0.0]], vec![]),
        (array![[4.0, 1.0, 0.0, 0.0]], vec![Blank { row: 0, feature: 0 }]),
    ];
    assert_eq!(rows.batches(2).collect::<Vec<_>>(), expected);
    assert!(rows.unseen_levels()[0].contains("\"d\""));
}

#[test]
fn bad_shapes_and_values_are_errors() {
    let (two, three) = (Numbers(&[1.0, 2.0]), Numbers(&[1.0, 2.0, 3.0]));
    assert_mentions(refusal(&[("x", two), ("y", three)]), &["column \"y\"", "3 rows", "2 rows"]);
    assert_mentions(refusal(&[("x", two), ("x", two), ("y", two)]), &["two columns", "\"x\""]);
    assert_mentions(refusal(&[("x", two)]), &["no column \"y\""]);
    let infinite = Numbers(&[1.0, f64::INFINITY]);
    assert_mentions(refusal(&[("x", infinite), ("y", two)]), &["trial, line 3, column \"x\""]);
    let empty = Table::from_columns(&[("x", Numbers(&[])), ("y", Numbers(&[]))], &spec()).unwrap();
    assert_mentions(Split::new(&empty, 0).unwrap_err(), &["no row to train on"]);

    let table = trial(&DatasetSpec { missing: Missing::Error, ..spec() });
    let fit = |features: &[&str], rows: &[usize]| Encoder::fit(&table, features, rows);
    assert_mentions(fit(&["x"], &[0, 5]).unwrap_err(), &["no row 5"]);
    assert_mentions(fit(&["x"], &[0, 4]).unwrap_err(), &["line 6", "needs a target"]);
    assert_mentions(fit(&["x"], &[]).unwrap_err(), &["nothing to fit"]);
    assert_mentions(fit(&[], &[0, 1]).unwrap_err(), &["nothing to fit"]);
    assert_mentions(fit(&["z"], &[0, 1]).unwrap_err(), &["no column \"z\""]);
    assert_mentions(fit(&["y"], &[0, 1]).unwrap_err(), &["\"y\" is a target"]);

    let encoder = fit(&["x"], &[0, 1]).unwrap();
    assert_mentions(encoder.encode(&table, &[5]).unwrap_err(), &["no row 5"]);
    assert_mentions(encoder.encode(&table, &[3]).unwrap_err(), &["line 5", "blank"]);
    let words =
        Table::from_columns(&[("x", Categories(&[Some("a")])), ("y", Numbers(&[1.0]))], &spec());
    assert_mentions(encoder.encode(&words.unwrap(), &[0]).unwrap_err(), &["\"a\" is not a number"]);
}
