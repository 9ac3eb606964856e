//! Decoding a Parquet or Arrow file into runs of rows, so that it is never held whole.

use std::io;
use std::sync::Arc;

use polars::prelude::{
    ArrowDataType, ArrowTimeUnit, FileMetadata, IDX_DTYPE, ParallelStrategy, ParquetReader,
    PolarsResult, SerReader, Series, polars_bail,
};
use polars_arrow::io::ipc::read::{self as ipc, StreamState};
use polars_arrow::record_batch::RecordBatch;

use super::source::{FileBytes, FileFormat, SeekableReader};

/// The values that are decoded from a Parquet file at once. A row group may hold any number.
pub(super) const PARQUET_VALUES: usize = 1 << 21;

/// Each item has some rows of the chosen columns.
pub(super) type Frames = Box<dyn Iterator<Item = PolarsResult<Vec<Series>>> + Send>;

/// Reads `columns`, which are in order.
pub(super) fn read(
    bytes: &FileBytes,
    format: FileFormat,
    columns: Vec<usize>,
) -> PolarsResult<Frames> {
    match format {
        FileFormat::Parquet => parquet(bytes.clone(), columns),
        FileFormat::ArrowFile => arrow_file(open(bytes)?, columns),
        _ => arrow_stream(open(bytes)?, columns),
    }
}

fn open(bytes: &FileBytes) -> io::Result<SeekableReader> {
    bytes.open().map_err(io::Error::other)
}

fn parquet(bytes: FileBytes, columns: Vec<usize>) -> PolarsResult<Frames> {
    let mut reader = ParquetReader::new(open(&bytes)?);
    let metadata = reader.get_metadata()?.clone();
    // Parquet stores whole seconds as milliseconds, which polars takes for seconds if it sees the
    // Arrow schema. So such a column is read again without it.
    let bare = Arc::new(FileMetadata { key_value_metadata: None, ..(*metadata).clone() });
    let in_seconds: Vec<bool> = (reader.schema()?.iter_values())
        .map(|field| field.dtype == ArrowDataType::Time32(ArrowTimeUnit::Second))
        .collect();
    let (total, rows) = (metadata.num_rows, PARQUET_VALUES.div_ceil(columns.len()).max(1024));
    Ok(Box::new((0..total).step_by(rows).map(move |first| {
        let read = |metadata: &Arc<FileMetadata>, columns| {
            let mut reader = ParquetReader::new(open(&bytes)?)
                .with_projection(Some(columns))
                .with_slice(Some((first, rows.min(total - first))))
                .read_parallel(ParallelStrategy::None);
            reader.set_metadata(metadata.clone());
            reader.finish().map(|frame| frame.materialized_column_iter().cloned().collect())
        };
        let mut frame: Vec<Series> = read(&metadata, columns.clone())?;
        for (series, &at) in frame.iter_mut().zip(&columns).filter(|(_, at)| in_seconds[**at]) {
            *series = read(&bare, vec![at])?.remove(0);
        }
        Ok(frame)
    })))
}

fn arrow_file(mut reader: SeekableReader, columns: Vec<usize>) -> PolarsResult<Frames> {
    let mut metadata = ipc::read_file_metadata(&mut reader)?;
    let dictionaries =
        ipc::read_file_dictionaries(&mut reader, &metadata, &mut Vec::new(), Default::default())?;
    // pandas leaves the code -1 under a blank in a category, which polars refuses. So the codes are
    // read as plain integers, and looked up here.
    let mut levels = Vec::new();
    for &at in &columns {
        let (name, field) =
            Arc::make_mut(&mut metadata.schema).get_at_index_mut(at).expect("a column");
        if let ArrowDataType::Dictionary(codes, ..) = field.dtype {
            (field.dtype, field.metadata) = (codes.into(), None);
        }
        let id = metadata.ipc_schema.fields[at].dictionary_id;
        let values = id.and_then(|id| dictionaries.get(&id)).cloned();
        levels.push(values.map(|values| Series::try_from((name.clone(), values))).transpose()?);
    }
    metadata.dictionaries = None;
    let batches = ipc::FileReader::new(reader, metadata, Some(columns), None);
    let look_up = |(series, levels): (Series, &Option<Series>)| match levels {
        Some(levels) => levels.take(series.cast(&IDX_DTYPE)?.idx()?),
        None => Ok(series),
    };
    Ok(Box::new(
        batches.map(move |batch| series(batch?)?.into_iter().zip(&levels).map(look_up).collect()),
    ))
}

fn arrow_stream(mut reader: SeekableReader, columns: Vec<usize>) -> PolarsResult<Frames> {
    let metadata = ipc::read_stream_metadata(&mut reader)?;
    let batches = ipc::StreamReader::new(reader, metadata, Some(columns));
    Ok(Box::new(batches.map(|state| match state? {
        StreamState::Some(batch) => series(batch),
        StreamState::Waiting => polars_bail!(ComputeError: "the stream has no end mark"),
    })))
}

fn series(batch: RecordBatch) -> PolarsResult<Vec<Series>> {
    let (schema, arrays) = batch.into_schema_and_arrays();
    schema.iter_values().zip(arrays).map(Series::try_from).collect()
}
