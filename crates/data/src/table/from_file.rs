//! Reading a table from a study's data file or test file.

use std::path::Path;

use super::roles::{Roles, group_column};
use super::{Table, require_target, spellings};
use crate::cells::Cells;
use crate::encoder::Encoder;
use crate::error::{DataError, Result};
use crate::file::{self, TableFile};
use crate::infer::FileProfile;
use crate::memory::{MemoryBudget, WORD};
use crate::spec::{ColumnType, DatasetSpec, FeatureChoice, TestSet};
use crate::summary::count;

/// The file that a table was read from.
pub(super) struct SourceFile {
    pub file: TableFile,
    /// The mean length of a row's text.
    row_bytes: usize,
}

impl SourceFile {
    fn cells(&self, lines: &[u64], budget: MemoryBudget) -> Result<Cells> {
        // The buffers that collect the text grow by doubling.
        let text = 2 * lines.len() * (self.row_bytes + WORD * self.file.names.len());
        let what = || format!("the cells of {}", count(lines.len(), "test row"));
        budget.check(text + self.file.reader_bytes(), what)?;
        Cells::read(&self.file, lines)
    }
}

impl Table {
    /// Reads the spec's `path`, which is relative to `base`. A file is refused if reading and
    /// splitting it would take more than `memory` bytes.
    pub fn read(spec: &DatasetSpec, base: &Path, memory: u64) -> Result<Self> {
        read_data(spec, base, MemoryBudget::new(memory)).map_err(|error| error.in_file(&spec.path))
    }

    /// Reads a test file, whose columns must be written as they were in the encoder's training.
    pub(crate) fn read_test(
        spec: &DatasetSpec,
        base: &Path,
        path: &Path,
        encoder: &Encoder,
        budget: MemoryBudget,
    ) -> Result<Self> {
        let spec = DatasetSpec { path: path.to_owned(), test: TestSet::None, ..spec.clone() };
        read_as_trained(&spec, base, encoder, budget).map_err(|error| error.in_file(path))
    }

    /// The text of the rows on `lines`.
    pub(crate) fn cells(&self, lines: &[u64], budget: MemoryBudget) -> Result<Option<Cells>> {
        self.naming(|| self.source.as_ref().map(|source| source.cells(lines, budget)).transpose())
    }

    /// Like [`cells`](Self::cells), where the text takes the place of the typed columns in memory.
    pub(crate) fn into_cells(self, lines: &[u64], budget: MemoryBudget) -> Result<Option<Cells>> {
        let path = self.spec.path.clone();
        // The braces move the whole table, so that its columns are freed before the text is read.
        let Some(source) = { self }.source else { return Ok(None) };
        source.cells(lines, budget).map(Some).map_err(|error| error.in_file(&path))
    }

    fn with_source(self, file: TableFile, text_bytes: usize) -> Self {
        Self {
            source: Some(SourceFile { file, row_bytes: text_bytes.div_ceil(self.len()) }),
            ..self
        }
    }
}

fn read_data(spec: &DatasetSpec, base: &Path, budget: MemoryBudget) -> Result<Table> {
    let file = open(spec, base, &Roles::sought(spec), "path", budget)?;
    check_sheet(spec, base, &file)?;
    require_target(spec)?;
    let mut roles = Roles::resolve(spec, &file.names)?;
    roles.used().try_for_each(|at| file.check_type(at))?;
    let profile = FileProfile::with_values(&file, &spec.read, roles.used(), budget)?;

    let is_listed = matches!(spec.features, FeatureChoice::Only(_));
    let empty = roles.candidates.extract_if(.., |at| !is_listed && profile.is_empty(*at)).count();
    let own_type = |at: usize| (!profile.is_empty(at)).then(|| profile.column(at).guess());
    let mut requests = roles.requests(spec, &file.names, own_type);
    for (at, kind) in requests.iter_mut().filter(|(at, _)| roles.targets.contains(at)) {
        // A target that only looks like YYYYMMDD, as a price may, is a number.
        if own_type(*at) == Some(ColumnType::Date) && profile.column(*at).dates.cells == 0 {
            kind.get_or_insert(ColumnType::Number);
        }
    }
    let text_bytes = profile.text_bytes;
    let mut typed = profile.into_columns(&file, spec, &requests, &[], budget)?;
    typed.summary.skipped.extend((empty > 0).then(|| count(empty, "empty column")));
    for (parser, column) in typed.parsers.iter().zip(&typed.columns) {
        spellings::check_na(parser, column, roles.targets.contains(&parser.position))?;
    }
    Ok(Table::new(spec, &roles, &file.layout.header, typed)?.with_source(file, text_bytes))
}

fn read_as_trained(
    spec: &DatasetSpec,
    base: &Path,
    encoder: &Encoder,
    budget: MemoryBudget,
) -> Result<Table> {
    let features = encoder.features.iter().map(|f| (f.name.as_str(), f.column_type()));
    let targets = encoder.target.columns();
    let (names, kinds): (Vec<_>, Vec<_>) = targets.iter().copied().chain(features).unzip();
    let file = open(spec, base, &names, "test", budget)?;
    let mut positions = file.positions(&names).map_err(|error| error.for_key("test"))?;
    let roles = Roles {
        types: positions.iter().copied().zip(kinds).collect(),
        candidates: positions.split_off(targets.len()),
        targets: positions,
        weight: spec.weight.as_ref().and_then(|name| file.position(name).ok()),
        group: group_column(spec).and_then(|name| file.position(name).ok()),
        ..Roles::default()
    };
    let profile = FileProfile::with_values(&file, &spec.read, roles.used(), budget)?;
    let (requests, text_bytes) = (roles.requests(spec, &file.names, |_| None), profile.text_bytes);
    let typed = profile.into_columns(&file, spec, &requests, &encoder.trained(), budget)?;
    Ok(Table::new(spec, &roles, &file.layout.header, typed)?.with_source(file, text_bytes))
}

/// Opens the spec's file. If there is none, the fault is in the config's `key`.
fn open(
    spec: &DatasetSpec,
    base: &Path,
    sought: &[&str],
    key: &'static str,
    budget: MemoryBudget,
) -> Result<TableFile> {
    let path = base.join(&spec.path);
    let mut file = TableFile::open(&path, sought, spec.read.sheet.as_deref())
        .map_err(|error| if path.is_file() { error } else { error.for_key(key) })?;
    file.limit_buffers(budget.left() / 4);
    Ok(file)
}

/// Refuses a `sheet` that the data file lacks, unless it may be meant for the test file.
fn check_sheet(spec: &DatasetSpec, base: &Path, data: &TableFile) -> Result<()> {
    let test = if let TestSet::File(path) = &spec.test { Some(base.join(path)) } else { None };
    let Some(sheet) = &spec.read.sheet else { return Ok(()) };
    if test.is_some_and(|path| !file::lacks_sheet(&path, sheet)) {
        return Ok(());
    }
    match (&data.missing_sheet, &data.sheet) {
        (Some(error), _) => Err(error.clone()),
        (None, Some(_)) => Ok(()),
        (None, None) => {
            Err(DataError::new("this is a text file, which has no sheets", "Remove `sheet`")
                .for_key("sheet"))
        }
    }
}
