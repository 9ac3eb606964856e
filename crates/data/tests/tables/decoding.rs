//! From bytes to text: encodings and gzip.

use std::io::Write;

use encoding_rs::WINDOWS_1252;
use flate2::Compression;
use flate2::write::GzEncoder;
use ridgebook_data::limits::SMALL_GZIP_BYTES;

use crate::study::{study, table};

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_change_of_encoding_is_refused_with_both_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let first = table("site,y", 30_000, |at| format!("Zürich,{}", at % 7)).replace('\n', end);
        let rest = "Zürich,1\n";
        study([first.as_bytes(), &WINDOWS_1252.encode(rest).0].concat())
            .refuses(&["line 30002: this line is not in UTF-8, as line 2 is"]);
        study([&WINDOWS_1252.encode(&first).0, rest.as_bytes()].concat())
            .refuses(&["line 2: this line is not in UTF-8, as line 30002 is"]);
    }
}

#[test]
fn a_byte_that_does_not_fit_is_never_replaced() {
    study(b"\xef\xbb\xbfsite,y\na,1\nZ\xfcrich,2\n").refuses(&["line 3", "UTF-8"]);
    study(b"y,site\n1,\xc3\xa9\n2,\xc3").refuses(&["line 3", "UTF-8"]);
    let units = "\u{feff}y,site\n1,a\n2,".encode_utf16().chain([0xd800, 10]);
    study(units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).refuses(&["line 3", "UTF-16"]);
}

#[test]
fn gzipped_text_is_read_whole() {
    let joined = [gzip(WINDOWS_1252.encode("µg;y\n1,5;2\n").0), gzip("4;3\n")].concat();
    let data = study(&joined).load();
    assert_eq!(data.encoder.column_names(), ["µg"]);
    assert_eq!(data.train.x.column(0).to_vec(), [1.5, 4.0]);
    study(&joined[..joined.len() - 3]).refuses(&["cut short"]);
}

#[test]
fn a_gzip_bomb_meets_a_limit() {
    let note = gzip(format!("# {}\n", "a".repeat(1 << 20)));
    study(note.repeat(1 + (SMALL_GZIP_BYTES >> 20) as usize)).refuses(&["100 times its size"]);
}
