//! The columns of a Parquet or Arrow file, and its rows in slices for the threads.

use polars::prelude::{ArrowDataType, ParquetReader, SerReader, Series};
use polars_arrow::datatypes::ArrowSchemaRef;
use polars_arrow::io::ipc::read as ipc;

use super::frames;
use super::slice::{Slice, guarded};
use super::source::{FileBytes, FileFormat};
use crate::error::{DataError, Result};

pub(super) struct Columnar {
    pub bytes: FileBytes,
    format: FileFormat,
    schema: ArrowSchemaRef,
    /// The stored columns in the order of the table.
    order: Vec<usize>,
}

impl Columnar {
    pub fn open(bytes: FileBytes, format: FileFormat) -> Result<Self> {
        let mut reader = bytes.open()?;
        let (schema, pandas) = guarded(|| match format {
            FileFormat::Parquet => {
                let mut reader = ParquetReader::new(reader);
                let mut notes = reader.get_metadata()?.key_value_metadata().iter().flatten();
                let pandas = notes.find(|note| note.key == "pandas").and_then(|n| n.value.clone());
                Ok((reader.schema()?, pandas))
            }
            FileFormat::ArrowFile => {
                let metadata = ipc::read_file_metadata(&mut reader)?;
                let notes = metadata.custom_schema_metadata.unwrap_or_default();
                Ok((metadata.schema, notes.get("pandas").map(ToString::to_string)))
            }
            _ => Ok((ipc::read_stream_metadata(&mut reader)?.schema.into(), None)),
        })?;
        // pandas stores its index last, and writes it first in CSV. A mere range starts with `{`.
        let index = pandas.as_deref().and_then(|json| json.split_once("\"index_columns\": ["));
        let index = index.and_then(|(_, rest)| rest.split([']', '{']).next()).unwrap_or_default();
        let names: Vec<_> = schema.iter_names().collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&at| {
            !(is_index(names[at]) || index.contains(&format!("\"{}\"", names[at])))
        });
        if schema.iter_values().all(|field| unusable(field.dtype()).is_some()) {
            let problem = "the file has no column of numbers, dates or text";
            return Err(DataError::new(problem, "Save it with a column for each variable"));
        }
        Ok(Self { bytes, format, schema, order })
    }

    pub fn names(&self) -> Vec<String> {
        let name = |&at: &usize| self.schema.get_at_index(at).expect("a column").0.as_str();
        self.order
            .iter()
            .map(name)
            .map(|name| if is_index(name) { "" } else { name }.into())
            .collect()
    }

    /// What a column holds, if no cell can.
    pub fn unusable(&self, position: usize) -> Option<&'static str> {
        unusable(self.schema.get_at_index(self.order[position])?.1.dtype())
    }

    /// The rows in slices of about `values` values. There is always at least one.
    pub fn slices(&self, values: usize) -> Result<impl Iterator<Item = Result<Slice>> + use<>> {
        let width = self.order.len();
        let mut usable: Vec<usize> =
            (0..width).filter(|&at| self.unusable(at).is_none()).map(|at| self.order[at]).collect();
        usable.sort_unstable();
        let places: Vec<_> = self.order.iter().map(|at| usable.binary_search(at).ok()).collect();
        let mut frames = guarded(|| frames::read(&self.bytes, self.format, usable))?;
        let (mut frame, mut done) = (Vec::<Series>::new(), 0);
        let (mut line, mut has_ended) = (2, false);
        let height = |frame: &[Series]| frame.first().map_or(0, |column| column.len());
        let mut cut = move || {
            let mut slice =
                Slice { parts: Vec::new(), places: places.clone(), line, is_last: false };
            let mut wanted = values.div_ceil(width).max(2);
            loop {
                if done == height(&frame) {
                    let Some(next) = frames.next() else { break slice.is_last = true };
                    (frame, done) = (next?, 0);
                } else if wanted == 0 {
                    break;
                } else {
                    let rows = wanted.min(height(&frame) - done);
                    slice.parts.push(frame.iter().map(|c| c.slice(done as i64, rows)).collect());
                    (done, wanted, line) = (done + rows, wanted - rows, line + rows as u64);
                }
            }
            Ok(slice)
        };
        Ok(std::iter::from_fn(move || {
            let slice = (!has_ended).then(|| guarded(&mut cut))?;
            has_ended = !slice.as_ref().is_ok_and(|slice| !slice.is_last);
            Some(slice)
        }))
    }
}

/// Whether a column is an index that had no name in pandas.
fn is_index(name: &str) -> bool {
    name.starts_with("__index_level_")
}

fn unusable(kind: &ArrowDataType) -> Option<&'static str> {
    use ArrowDataType as Arrow;
    match kind {
        Arrow::Dictionary(_, values, _) => unusable(values),
        Arrow::Null | Arrow::Boolean | Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => None,
        Arrow::Int8 | Arrow::Int16 | Arrow::Int32 | Arrow::Int64 | Arrow::Int128 => None,
        Arrow::UInt8 | Arrow::UInt16 | Arrow::UInt32 | Arrow::UInt64 => None,
        Arrow::Float32 | Arrow::Float64 | Arrow::Decimal(..) => None,
        Arrow::Decimal32(..) | Arrow::Decimal64(..) => None,
        Arrow::Date32 | Arrow::Date64 | Arrow::Timestamp(..) => None,
        Arrow::Time32(_) | Arrow::Time64(_) | Arrow::Duration(_) => None,
        Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_) => {
            Some("binary data")
        }
        Arrow::List(_) | Arrow::LargeList(_) | Arrow::FixedSizeList(..) => Some("lists"),
        Arrow::Struct(_) | Arrow::Map(..) => Some("nested records"),
        Arrow::Float16 => Some("16-bit floats"),
        _ => Some("values of a special type"),
    }
}
