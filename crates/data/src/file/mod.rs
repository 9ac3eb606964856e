//! From a file, as people save it, to rows of text cells.
//!
//! Each pass over a file decodes it piece by piece, and turns the pieces into blocks of rows on all
//! threads. Only a workbook or a pipe is held whole.

mod block;
mod buffers;
mod chunks;
mod columnar;
mod frames;
mod grid;
mod labels;
mod layout;
mod pass;
mod separator;
mod sheet;
mod sheet_choice;
mod slice;
mod source;
mod spelling;
mod summaries;
mod text;
mod workbook;

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

pub(crate) use block::{Irregularities, RowBlock};
use columnar::Columnar;
use layout::Layout;
pub(crate) use pass::Pass;
pub(crate) use separator::Separator;
pub use source::STANDARD_INPUT;
use source::{FileBytes, FileFormat};
use text::EncodedText;
use workbook::Workbook;

use crate::error::{Advice, DataError, Result};
use crate::names;

/// The header is sought in this much of a file.
const HEAD_BYTES: usize = 1 << 21;

/// A file whose header has been found.
pub(crate) struct TableFile {
    contents: Contents,
    format: FileFormat,
    stored_bytes: usize,
    pub layout: Layout,
    /// Each column's name; one without is "column 3".
    pub names: Vec<String>,
    pub sheet: Option<String>,
    /// Why the sheet is not the one that was asked for. That one may be in another file of the study.
    pub missing_sheet: Option<DataError>,
    /// Whether summary rows are data, as every row to predict is.
    pub keeps_totals: bool,
    /// Whether the first block shows that the file has summary rows.
    starts_with_summaries: OnceLock<bool>,
    /// The lines of all summary rows, sought once a block gives cause.
    summaries: OnceLock<Result<Vec<u64>>>,
    beyond_ascii: AtomicBool,
    /// The chunks in a wave. No result depends on it.
    wave: usize,
}

enum Contents {
    Text(EncodedText),
    Columnar(Columnar),
}

impl TableFile {
    /// Opens a file of any format. Its header is the row with the `sought` names.
    pub fn open(path: &Path, sought: &[&str], sheet: Option<&str>) -> Result<Self> {
        let bytes = FileBytes::of(path)?;
        let file = match bytes.format()? {
            FileFormat::Text | FileFormat::Gzip => Self::of_text(bytes, sought)?,
            FileFormat::Workbook => Self::of_workbook(Workbook::open(&bytes)?, sought, sheet)?,
            format @ (FileFormat::Parquet | FileFormat::ArrowFile | FileFormat::ArrowStream) => {
                let columnar = Columnar::open(bytes, format)?;
                Self::new(Layout::of_names(columnar.names()), Contents::Columnar(columnar))?
            }
        };
        file.layout.check()?;
        Ok(file)
    }

    fn new(layout: Layout, contents: Contents) -> Result<Self> {
        let name = |(at, name): (usize, &String)| match name.is_empty() {
            true => format!("column {}", at + 1),
            false => name.clone(),
        };
        Ok(Self {
            format: contents.bytes().format()?,
            stored_bytes: contents.bytes().len()?.try_into().unwrap_or(usize::MAX),
            names: layout.header.iter().enumerate().map(name).collect(),
            contents,
            layout,
            sheet: None,
            missing_sheet: None,
            keeps_totals: false,
            starts_with_summaries: OnceLock::new(),
            summaries: OnceLock::new(),
            beyond_ascii: AtomicBool::new(false),
            wave: buffers::WAVE,
        })
    }

    fn of_text(bytes: FileBytes, sought: &[&str]) -> Result<Self> {
        let (text, mut head) = (EncodedText::new(bytes)?, String::new());
        text.open()?.read(&mut head, HEAD_BYTES, 1)?;
        Self::new(Layout::find(&head, sought)?, Contents::Text(text))
    }

    /// Refuses a column whose stored type is no value of a table, such as a list.
    pub fn check_type(&self, position: usize) -> Result<()> {
        let Contents::Columnar(columnar) = &self.contents else { return Ok(()) };
        let Some(kind) = columnar.unusable(position) else { return Ok(()) };
        let name = &self.names[position];
        let error = DataError::new(format!("the column holds {kind}"), "").advise(
            "Save it as numbers or text or, if it is no target",
            Advice::new("ignore", name),
        );
        Err(error.in_column(name))
    }

    /// The position of a column, in any letter case.
    pub fn position(&self, name: &str) -> Result<usize> {
        names::find(&self.names, name).ok_or_else(|| names::unknown("column", &self.names, name))
    }

    /// The positions of several columns. The error names all that are missing.
    pub fn positions(&self, sought: &[&str]) -> Result<Vec<usize>> {
        let missing: Vec<_> = sought.iter().filter(|name| self.position(name).is_err()).collect();
        if missing.len() < 2 {
            let usable = |at| self.check_type(at).map(|()| at);
            return sought.iter().map(|name| self.position(name).and_then(usable)).collect();
        }
        Err(DataError::new(
            format!("there are no columns {}", names::list(&missing, 30)),
            format!("Add them. The columns are {}", names::list(&self.names, 30)),
        ))
    }
}

/// Whether a path is known to lack a sheet. A pipe is not looked into, since that would empty it.
pub(crate) fn lacks_sheet(path: &Path, sheet: &str) -> bool {
    let lacks = |bytes: FileBytes| {
        if bytes.format()? != FileFormat::Workbook {
            return Ok(true);
        }
        let sheets: Vec<_> =
            Workbook::open(&bytes)?.worksheets().into_iter().map(|s| s.0).collect();
        Ok(names::find(&sheets, sheet).is_none())
    };
    path.is_file() && FileBytes::of(path).and_then(lacks).unwrap_or(false)
}

/// The error for a pass that finds other rows than the one before it.
pub(crate) fn changed() -> DataError {
    DataError::new("the file changed while it was being read", "Run again once it is saved")
}
