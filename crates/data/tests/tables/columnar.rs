//! Parquet and Arrow files give the numbers of their CSV twin. pyarrow wrote the `typed` files, in
//! two groups of rows, and pandas wrote `nested.parquet`, with its index.

use polars::prelude::{ParquetWriter, df};
use ridgebook_data::{CsvWriter, DecimalMark, FeatureChoice};

use crate::study::{Study, assert_mentions, strings, study};

const TYPED: [&[u8]; 3] = [
    include_bytes!("files/typed.parquet"),
    include_bytes!("files/typed.feather"),
    include_bytes!("files/typed.arrows"),
];
const NESTED: &[u8] = include_bytes!("files/nested.parquet");
const TWIN: &str = r##"f32,f64,i8,u64,price,ok,site,note,day,at,clock,took,y
0.1,1.234,-3,5,1.250,True,Café,"a, ""b""",1880-02-01,2024-01-31 14:00:00.25+01:00,00:05:00,0:01:30,1.5
1.234,,7,12,-0.005,False,b,# c,2024-01-02,2024-07-01 12:00:00+02:00,06:30:00,27:46:40,2.0
,2.125,,9,12.345,,," a, ""b""",,,23:59:59,-0:00:30,7.125
2.5e-07,-3.5,1,1,100.000,True,Café,# c,2001-03-04,2024-03-01 07:30:00+01:00,,0:00:05,4.0
"##;

/// The rows of a file to predict, as they are written out again.
fn echo(study: &Study, bytes: &[u8]) -> Result<String, ridgebook_data::DataError> {
    let mut writer = CsvWriter::new(Vec::new());
    for batch in study.load().encoder.read_batches(&study.write("new", bytes), &study.spec.read)? {
        writer.write_rows(&batch?.cells, &[]).unwrap();
    }
    Ok(String::from_utf8(writer.finish().unwrap()).unwrap())
}

#[test]
fn every_type_gives_the_numbers_of_the_twin() {
    let twin = study(TWIN).load();
    for bytes in TYPED {
        let data = study(bytes).with_test_file(bytes).load();
        assert_eq!(data.encoder.column_names(), twin.encoder.column_names());
        for rows in [&data.train, &data.test.unwrap()] {
            assert_eq!((&rows.x, &rows.y), (&twin.train.x, &twin.train.y));
            assert_eq!(rows.lines, [2, 3, 4, 5]);
        }
        let row =
            "\n0.1,1.234,-3,5,1.25,true,Café,\"a, \"\"b\"\"\",1880-02-01,2024-01-31 13:00:00.250Z,";
        assert_mentions(echo(&study(TWIN), bytes).unwrap(), &[row]);
    }
}

fn parquet(mut frame: polars::prelude::DataFrame, group: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).with_row_group_size(Some(group)).finish(&mut frame).unwrap();
    bytes
}

#[test]
fn a_stored_number_has_no_thousands() {
    let frame = df!("x" => [1.234, 5.678], "text" => ["0,5", "1,25"], "y" => [1, 3]).unwrap();
    let study = study(parquet(frame, 2)).with(|spec| spec.read.decimal = Some(DecimalMark::Comma));
    assert_eq!(study.first_column(), [1.234, 5.678]);
}

#[test]
fn a_file_of_many_pieces_keeps_every_row_in_order() {
    let x: Vec<i32> = (0..40_000).map(|at| at * 7 % 1009).collect();
    let data = study(parquet(df!("x" => &x, "y" => &x).unwrap(), 15_000)).load();
    assert!(data.train.x.iter().zip(&x).all(|(&read, &x)| read == f64::from(x)));
    assert!(data.train.lines.iter().copied().eq(2..40_002));
    study(parquet(df!("x" => &x[..0], "y" => &x[..0]).unwrap(), 1)).refuses(&["no rows"]);
}

#[test]
fn a_nested_or_binary_column_is_refused_only_if_it_is_used() {
    let ignoring = |names| study(NESTED).with(|spec| spec.features = FeatureChoice::Ignore(names));
    study(NESTED).refuses(&["column \"tags\"", "lists", "ignore = [\"tags\"]"]);
    ignoring(strings(["tags"])).refuses(&["column \"point\"", "nested"]);
    ignoring(strings(["tags", "point"])).refuses(&["column \"raw\"", "binary"]);
    let rest = ignoring(strings(["tags", "point", "raw"]));
    assert_eq!(rest.load().encoder.column_names(), ["x"]);
    assert_mentions(echo(&rest, NESTED).unwrap(), &[",x,tags,point,raw,y\n0,1.234,"]);
    assert_mentions(echo(&study("raw,y\n1,2\n5,3\n"), NESTED).unwrap_err(), &["binary"]);
}

/// pandas wrote this one too, with `day` as its index.
#[test]
fn a_category_of_pandas_may_have_blanks() {
    let data = study(include_bytes!("files/blanks.feather")).load();
    let twin = study("day,site,y\n2024-01-05,b,1\n2024-01-09,,4\n2024-01-02,a,2\n").load();
    assert_eq!((data.train.x, data.train.y), (twin.train.x, twin.train.y));
}

#[test]
fn a_cut_file_is_refused() {
    for bytes in TYPED {
        for length in (8..bytes.len()).step_by(97).chain([bytes.len() - 8]) {
            study(&bytes[..length]).refuses(&["data.csv", "cut short"]);
        }
    }
}

#[test]
fn a_gene_is_no_magic_number() {
    assert_eq!(study("PAR1\ty\n1\t2\n4\t3\n").first_column(), [1.0, 4.0]);
}
