//! Streaming new rows in, and writing them out.

use ridgebook_data::{Batch, CsvWriter, DataError, OutputColumn};

use crate::study::{assert_mentions, study, table};

const TRAINING: &str = "x,site,y\n1,a,1\n3,b,2\n2,b,3\n";

fn batches(training: &str, input: &str) -> Result<(Vec<Batch>, Vec<String>), DataError> {
    let study = study(training);
    let mut batches =
        study.load().encoder.read_batches(&study.write("new.csv", input), &study.spec.read)?;
    Ok((batches.by_ref().collect::<Result<_, _>>()?, batches.notes()))
}

/// The output file, with each row's first encoded column as its prediction.
fn echo(input: &str) -> String {
    let mut writer = CsvWriter::new(Vec::new());
    for Batch { x, cells, .. } in batches(TRAINING, input).unwrap().0 {
        writer
            .write_rows(&cells, &[OutputColumn::numbers("prediction", x.column(0).to_vec())])
            .unwrap();
    }
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn columns_match_by_name_and_gaps_are_coped_with() {
    let (batches, notes) = batches(TRAINING, "note;SITE;X\nhi;B;1,5\n;z;2\n;;NA\n").unwrap();
    assert_eq!(batches[0].x, ndarray::array![[1.5, 0.0, 1.0], [2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_mentions(notes.join(" "), &["2 blanks", "In 1 row, \"site\"", "\"z\""]);
    assert!(study(TRAINING).load().encoder.extrapolated(&batches[0].x.row(1).to_vec()));
}

#[test]
fn faults_name_the_input() {
    assert_mentions(
        batches(TRAINING, "x,sit\n1,a\n").unwrap_err(),
        &["new.csv", "no column \"site\""],
    );
    assert_mentions(
        batches(TRAINING, "x,site\n1,a\nz,a\n").unwrap_err(),
        &["new.csv, line 3", "\"z\""],
    );
}

#[test]
fn a_single_column_may_have_decimal_commas() {
    let (batches, _) = batches("x,y\n1,1\n2,2\n", "x\n1,5\n2\n2,5\n3\n4\n").unwrap();
    assert_eq!(batches[0].x.column(0).to_vec(), [1.5, 2.0, 2.5, 3.0, 4.0]);
}

#[test]
fn the_whole_file_settles_the_order_of_dates() {
    let input =
        table("day", 100_000, |at| if at < 99_999 { "01/02/1970" } else { "01/13/1970" }.into());
    let (batches, _) = batches("day,y\n1970-01-01,1\n1970-02-01,2\n", &input).unwrap();
    assert!(batches.len() > 1);
    assert_eq!(batches[0].x[[0, 0]], 1.0);
}

#[test]
fn a_wide_encoding_comes_in_small_batches_and_in_order() {
    let sites = |rows| table("x,site,y", rows, |at| format!("{at},s{},{at}", at % 500));
    let (batches, _) = batches(&sites(1000), &sites(10_000)).unwrap();
    assert!(
        batches.iter().all(|batch| batch.x.len() < 3 << 20 && batch.x.nrows() == batch.cells.len())
    );
    assert!(
        batches.iter().flat_map(|batch| batch.x.column(0)).copied().eq((0..10_000).map(f64::from))
    );
}

#[test]
fn cells_are_written_as_they_were_read() {
    let input = "x,site,note\n1.50,a,\"ha \"\"ha\"\", ha\"\n2,b,\"two\r\nlines\"\n";
    let output =
        "x,site,note,prediction\n1.50,a,\"ha \"\"ha\"\", ha\",1.5\n2,b,\"two\r\nlines\",2\n";
    assert_eq!(echo(input), output);
    assert_eq!(echo("x,site\n"), "x,site,prediction\n");
}

#[test]
fn a_second_round_repeats_no_column_name() {
    let twice = echo(&echo(&echo("x,site\n1,a\n")));
    assert_eq!(twice, "x,site,prediction_input,prediction_input_input,prediction\n1,a,1,1,1\n");
}

#[test]
fn formulas_stay_text_and_negative_numbers_stay_numbers() {
    let input = "x;site;=head\n-1,5;@a;-2+3\n-2;+b;-1e-3\n";
    assert_eq!(echo(input), "x,site,'=head,prediction\n\"-1,5\",'@a,'-2+3,-1.5\n-2,'+b,-1e-3,-2\n");

    let mut writer = CsvWriter::new(Vec::new());
    let columns = [
        OutputColumn::text("-class", ["=1+1", " \t=1", "-1"]),
        OutputColumn::numbers("value", [-0.1, 1e-300, f64::NAN]),
        OutputColumn::flags("far", [true, false, true]),
    ];
    writer.write_table(&columns).unwrap();
    let written = String::from_utf8(writer.finish().unwrap()).unwrap();
    assert_eq!(written, "'-class,value,far\n'=1+1,-0.1,true\n' \t'=1,1e-300,false\n-1,,true\n");
}

#[test]
fn joined_batches_keep_each_row_with_its_cells_and_its_blank() {
    let study = study(TRAINING);
    let x = |row: usize| if row % 7 == 3 { String::new() } else { (row % 4).to_string() };
    let rows = table("x,site,row", 100_000, |row| format!("{},a,{row}", x(row)));
    let read = |least| -> Vec<Batch> {
        let all =
            study.load().encoder.read_batches(&study.write("new.csv", &rows), &study.spec.read);
        all.unwrap().of_at_least(least).map(Result::unwrap).collect()
    };
    let joined = read(60_000);
    assert!(read(0).len() > 3 && joined.len() == 2 && joined[0].x.nrows() >= 60_000);
    let mut next = 0..;
    for Batch { x, cells, blanks } in joined {
        let mut blanks = blanks.iter().map(|blank| blank.row);
        for ((at, cells), row) in cells.rows().enumerate().zip(&mut next) {
            assert_eq!(cells.last(), Some(row.to_string().as_str()));
            match row % 7 {
                3 => assert_eq!(blanks.next(), Some(at)),
                _ => assert_eq!(x[[at, 0]], f64::from(row % 4)),
            }
        }
        assert_eq!(blanks.next(), None);
    }
    assert_eq!(next.start, 100_000);
}
