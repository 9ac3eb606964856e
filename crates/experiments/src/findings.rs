//! What a stage's module says about a fit.

use ridgebook_core::Params;
use ridgebook_data::{CsvWriter, Dataset, OutputColumn};
use serde::Serialize;

use crate::error::StageError;
use crate::fitted::Fitted;
use crate::method::Method;
use crate::numbers::{NumberPath, Real, Reals};
use crate::path::Targets;
use crate::predictions::approximate_column;
use crate::remarks;
use crate::settings::{Context, Pin, Selection};
use crate::trained::Trained;
use crate::unseen::Unseen;

/// What a stage says beside its typed result. It starts as what holds for any fit.
#[derive(Default)]
pub struct Findings {
    /// The label and the path of each headline. One that the result lacks is passed over.
    pub headlines: Vec<(String, NumberPath)>,
    pub tables: Vec<CsvFile>,
    pub notes: Vec<String>,
    pub method: Method,
    pub solver: Option<&'static str>,
    pub selection: Option<Selection>,
    /// What a search found or what was pinned.
    pub tuned: Option<Pin>,
    pub unseen: Option<Unseen>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CsvFile {
    pub file: String,
    pub bytes: Vec<u8>,
}

/// A stage's typed result. Its numbers are the fields that it serialises.
pub trait StageReport: Sized + Serialize {
    /// Changes the estimator's parameters where this kind needs others than its settings give.
    fn adjust(_params: &mut Params, _data: &Dataset) {}

    /// About the memory that it takes to report on a path of so many `points`. Most kinds need a few
    /// numbers for each row.
    fn bytes(data: &Dataset, _points: usize) -> usize {
        32 * data.train.len()
    }

    /// Whether linear ridge is to be fitted too.
    fn needs_line(_data: &Dataset, _context: &Context) -> bool {
        false
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError>;

    /// The paths of a kind that scores its model. They are assessed later, in the memory that the
    /// factorisation has given back.
    fn paths(&mut self) -> Option<&mut Targets> {
        None
    }
}

/// The first target's λ and σ, for a stage that explains one fit.
#[derive(Debug, Clone, Serialize)]
pub struct Chosen {
    pub lambda: Real,
    pub sigma: Option<Reals>,
}

impl Findings {
    pub fn of(fitted: &Fitted) -> Self {
        let lambdas = fitted.fit.paths.iter().map(|path| path.point().lambda).collect();
        Self {
            headlines: Vec::new(),
            tables: Vec::new(),
            notes: remarks::on_the_fit(fitted),
            method: Method::of(fitted),
            solver: Some(fitted.factorization().solver().name()),
            selection: Some(Selection { sigma: fitted.sigma(), lambdas }),
            tuned: fitted.fit.tuned_by.and_then(|_| fitted.sigma()).map(Pin::Bandwidths),
            unseen: None,
        }
    }

    pub fn headline(&mut self, label: impl Into<String>, path: &[&str]) {
        self.headlines.push((label.into(), NumberPath::of(path.iter().copied())));
    }

    /// A headline of one target, whose numbers stand under its name if there are several.
    pub fn headline_of(&mut self, trained: &Trained, target: usize, label: String, path: &[&str]) {
        match (trained.target_count(), trained.target_name(target)) {
            (1, _) => self.headline(label, path),
            (_, name) => {
                self.headline(format!("{label} of {name}"), &[&["targets", name], path].concat());
            }
        }
    }

    /// Adds a table of `rows` rows, each marked if the fit is approximate.
    pub fn table(
        &mut self,
        file: &str,
        rows: usize,
        mut columns: Vec<OutputColumn>,
    ) -> Result<(), StageError> {
        columns.extend(self.method.approximate.then(|| approximate_column(rows)));
        let mut writer = CsvWriter::new(Vec::new());
        writer.write_table(&columns)?;
        self.tables.push(CsvFile { file: file.to_owned(), bytes: writer.finish()? });
        Ok(())
    }
}

impl Chosen {
    pub(crate) fn of(fitted: &Fitted) -> Self {
        Self { lambda: Real::exact(fitted.selected().lambda), sigma: fitted.sigma_numbers() }
    }
}

/// The column of the lines that these training rows have in their file.
pub fn line_column(fitted: &Fitted, rows: &[usize]) -> OutputColumn {
    OutputColumn::numbers("line", rows.iter().map(|&row| fitted.data.train.lines[row] as f64))
}
