//! Written tables are safe in a spreadsheet, and plain to other programs.

use std::io::{self, ErrorKind, Write};

use ridgebook_data::{CsvWriter, OutputColumn};

use crate::study::{study, table};

fn written(mut writer: CsvWriter<Vec<u8>>, cell: &str) -> String {
    writer.write_table(&[OutputColumn::text("a", [cell])]).unwrap();
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn no_other_separator_uncovers_a_formula() {
    for (cell, safe) in [
        ("a;=1+1", "a;'=1+1"),
        ("a\t@b; +c", "a\t'@b;' +c"),
        ("a\n=1", "\"a\n'=1\""),
        ("a;\"=1\"", "\"a;'\"\"=1\"\"\""),
        ("a;-1;-;b", "a;-1;-;b"),
        ("", "\"\""),
    ] {
        assert_eq!(written(CsvWriter::new(Vec::new()), cell), format!("a\n{safe}\n"));
    }
}

#[test]
fn only_text_beyond_ascii_gets_a_mark() {
    let writer = || CsvWriter::new(Vec::new());
    assert_eq!(written(writer(), "Zurich"), "a\nZurich\n");
    assert_eq!(written(writer(), "Zürich"), "\u{feff}a\nZürich\n");
    assert_eq!(written(writer().with_mark(false), "Zürich"), "a\nZürich\n");
}

#[test]
fn a_streamed_file_gets_its_mark_for_a_late_row() {
    let study = study("x,y\n1,2\n3,5\n");
    let rows = table("x,note", 400_000, |_| "1,a plain note".into()) + "2,Zürich\n";
    let path = study.write("new.csv", rows);
    let mut batches = study.load().encoder.read_batches(&path, &study.spec.read).unwrap();
    let mut writer = CsvWriter::new(Vec::new());
    writer.write_rows(&batches.next().unwrap().unwrap().cells, &[]).unwrap();
    assert!(writer.finish().unwrap().starts_with("\u{feff}x,note\n".as_bytes()));
}

#[test]
fn a_closed_pipe_keeps_its_kind() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(ErrorKind::BrokenPipe.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    for rows in [1, 100_000] {
        let mut writer = CsvWriter::new(Closed);
        let result = writer.write_table(&[OutputColumn::numbers("a", vec![0.5; rows])]);
        let error = result.and_then(|()| writer.finish().map(drop)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BrokenPipe);
    }
}
