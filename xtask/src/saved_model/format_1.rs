//! Format 1 of a saved model, and its migration to format 2.
//!
//! It is postcard, which stores fields by position, so these types never change.

use std::collections::BTreeMap;
use std::ops::Range;

use ridgebook_core::stored::{self as model, BaseKernel, Matrix};
use ridgebook_data::stored::{self as data, FeatureKind, Missing, Unit};
use serde::Deserialize;

use super::format_2::ModelFile;

pub fn read(payload: &[u8]) -> anyhow::Result<ModelFile> {
    let File { settings, files, features, target, missing, predictor, intervals, approximate } =
        postcard::from_bytes(payload)?;
    let features = features.into_iter().map(Feature::migrate).collect();
    let (predictor, intervals) = (predictor.migrate(), intervals.map(Intervals::migrate));
    Ok(ModelFile {
        background: None,
        arguments: None,
        settings,
        files,
        encoder: data::Encoder { features, target: target.migrate(), missing },
        model: model::Model::KernelRidge { predictor, intervals, approximate },
        calibration: None,
    })
}

#[derive(Deserialize)]
struct File {
    settings: BTreeMap<String, String>,
    files: BTreeMap<String, Option<String>>,
    features: Vec<Feature>,
    target: Target,
    missing: Missing,
    predictor: Predictor,
    intervals: Option<Intervals>,
    approximate: bool,
}

#[derive(Deserialize)]
struct Feature {
    name: String,
    label: String,
    kind: FeatureKind,
    _columns: Range<usize>,
    mean: f64,
    std_dev: f64,
    range: [f64; 2],
    notation: Notation,
}

#[derive(Deserialize)]
enum Target {
    /// Each one's name, label, range and notation.
    Quantities(Vec<(String, String, [f64; 2], Notation)>),
    Classes {
        name: String,
        label: String,
        names: Vec<String>,
    },
}

#[derive(Deserialize)]
struct Notation {
    unit: Unit,
    seconds: bool,
    mark: Option<(char, usize)>,
    order: Option<usize>,
}

#[derive(Deserialize)]
struct Predictor {
    kernel: Kernel,
    expansion: Expansion,
    shortcut: Option<Shortcut>,
}

#[derive(Deserialize)]
struct Kernel {
    kernel: BaseKernel,
    origins: Vec<f64>,
    bandwidths: Vec<f64>,
}

#[derive(Deserialize)]
struct Expansion {
    features: Features,
    coefficients: Array,
    intercepts: Vec<f64>,
}

#[derive(Deserialize)]
enum Features {
    Columns { _width: usize },
    Kernel { _kernel: BaseKernel, centres: Points },
}

#[derive(Deserialize)]
struct Shortcut {
    _rows: Vec<usize>,
    cholesky: Array,
    largest_diagonal: f64,
    expansion: Expansion,
}

#[derive(Deserialize)]
struct Intervals {
    kernel: Kernel,
    spread: Spread,
    scales: Vec<f64>,
}

#[derive(Deserialize)]
enum Spread {
    Neighbours { reference: Points, noises: Vec<f64> },
    Leverage { degree: u32, shares: Vec<f64> },
}

#[derive(Deserialize)]
struct Points {
    width: usize,
    values: Vec<f64>,
}

#[derive(Deserialize)]
struct Array {
    _version: u8,
    shape: [usize; 2],
    values: Vec<f64>,
}

impl Feature {
    fn migrate(self) -> data::Feature {
        let Self { name, label, kind, mean, std_dev, range, notation, .. } = self;
        data::Feature { name, label, kind, mean, std_dev, range, notation: notation.migrate() }
    }
}

impl Target {
    fn migrate(self) -> data::Target {
        let quantity = |(name, label, range, notation)| data::Quantity {
            name,
            label,
            range,
            notation: Notation::migrate(notation),
        };
        match self {
            Self::Quantities(all) => {
                data::Target::Quantities(all.into_iter().map(quantity).collect())
            }
            Self::Classes { name, label, names } => data::Target::Classes { name, label, names },
        }
    }
}

impl Notation {
    fn migrate(self) -> data::Notation {
        let Self { unit, seconds, mark, order } = self;
        data::Notation { unit, seconds, mark, order }
    }
}

impl Predictor {
    fn migrate(self) -> model::Predictor {
        let shortcut =
            self.shortcut.map(|Shortcut { cholesky, largest_diagonal, expansion, .. }| {
                model::Shortcut {
                    functions: expansion.migrate(),
                    cholesky: cholesky.migrate(),
                    largest_diagonal,
                }
            });
        model::Predictor {
            kernel: self.kernel.migrate(),
            functions: self.expansion.migrate(),
            shortcut,
        }
    }
}

impl Kernel {
    fn migrate(self) -> model::Kernel {
        let Self { kernel, origins, bandwidths } = self;
        let width = origins.len();
        model::Kernel {
            map: model::Map::Scaled { width, columns: (0..width).collect(), origins, bandwidths },
            terms: vec![model::Term { weight: 1.0, kernel, coordinates: 0..width }],
        }
    }
}

impl Expansion {
    fn migrate(self) -> model::Functions {
        let centres = match self.features {
            Features::Columns { .. } => None,
            Features::Kernel { centres, .. } => Some(centres.migrate()),
        };
        model::Functions {
            centres,
            coefficients: self.coefficients.migrate(),
            intercepts: self.intercepts,
        }
    }
}

impl Intervals {
    fn migrate(self) -> model::Intervals {
        let (kernel, scales) = (self.kernel.migrate(), self.scales);
        match self.spread {
            Spread::Neighbours { reference, noises } => model::Intervals::Neighbours {
                kernel,
                reference: reference.migrate(),
                noises,
                scales,
            },
            Spread::Leverage { degree, shares } => {
                model::Intervals::Leverage { kernel, degree, shares, scales }
            }
        }
    }
}

impl Points {
    fn migrate(self) -> Matrix {
        Matrix::new(self.values.len() / self.width.max(1), self.width, &self.values)
    }
}

impl Array {
    fn migrate(self) -> Matrix {
        Matrix::new(self.shape[0], self.shape[1], &self.values)
    }
}
