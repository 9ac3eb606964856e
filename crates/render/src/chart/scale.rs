//! What an axis measures, and from where to where.

use ridgebook_experiments::view::{self, Axis};

/// The share of a range that is left free beyond the data at each end.
const PADDING: f64 = 0.045;
/// Values whose difference is below this share of their size are drawn as equal.
const RESOLUTION: f64 = 1e-11;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum ScaleKind {
    Number,
    Count,
    Percent,
    /// `zero` is the logarithm at which 0 is drawn, apart from the rest, if the data holds it.
    Log {
        zero: Option<f64>,
    },
    Date,
    Category(Vec<String>),
}

#[derive(Debug, Clone)]
pub(crate) struct Scale {
    pub(super) label: String,
    pub(super) kind: ScaleKind,
    /// The values at the axis's start and end, or their logarithms.
    pub(super) ends: (f64, f64),
}

/// The least and the greatest of the finite values.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn padded(values: impl IntoIterator<Item = f64>, padding: f64) -> (f64, f64) {
    let (low, high) = extent(values).unwrap_or_default();
    let size = low.abs().max(high.abs());
    let margin = match high - low {
        _ if size < 1e-290 => 1.0,
        span if span <= RESOLUTION * size => 0.1 * size,
        span => padding * span,
    };
    (low - margin, high + margin)
}

impl Scale {
    fn new(label: &str, kind: ScaleKind, ends: (f64, f64)) -> Self {
        Self { label: label.to_owned(), kind, ends }
    }

    pub fn linear(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(label, ScaleKind::Number, padded(values, PADDING))
    }

    /// For sizes: it starts at 0.
    pub fn from_zero(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let top = padded(values.into_iter().chain([0.0]), PADDING).1;
        Self::new(label, ScaleKind::Number, (0.0, top))
    }

    /// For shares, shown in per cent.
    pub fn percent(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(label, ScaleKind::Percent, padded(values, PADDING))
    }

    /// For the whole numbers from 1 to `count`.
    pub fn ranks(label: &str, count: usize) -> Self {
        Self::new(label, ScaleKind::Count, padded([0.5, count as f64 + 0.5], 0.01))
    }

    /// Logarithmic over the positive values, or linear if there are none.
    pub fn log(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let Some((low, high)) = extent(values.into_iter().map(f64::log10)) else {
            return Self::from_zero(label, []);
        };
        let margin = if high - low < 1e-6 { 0.5 } else { PADDING * (high - low) };
        Self::new(label, ScaleKind::Log { zero: None }, (low - margin, high + margin))
    }

    /// Logarithmic if the values span more than a factor of `ratio`, else linear from 0.
    pub fn of_sizes(label: &str, values: &[f64], ratio: f64) -> Self {
        match extent(values.iter().copied().filter(|&value| value > 0.0)) {
            Some((low, high)) if high > ratio * low => Self::log(label, values.iter().copied()),
            _ => Self::from_zero(label, values.iter().copied()),
        }
    }

    /// For penalties: logarithmic, with a place of its own for 0 where they span decades.
    pub fn lambda(values: impl IntoIterator<Item = f64>) -> Self {
        const LABEL: &str = "penalty λ";
        let values: Vec<_> = values.into_iter().collect();
        let mut scale = Self::log(LABEL, values.iter().copied());
        let (low, high) = scale.ends;
        if values.contains(&0.0) {
            if high - low < 1.5 {
                return Self::linear(LABEL, values);
            }
            scale.kind = ScaleKind::Log { zero: Some(low - 0.1 * (high - low)) };
            scale.ends.0 = low - 0.14 * (high - low);
        }
        scale
    }

    /// One slot for each name.
    pub fn categories(label: &str, names: Vec<String>) -> Self {
        let ends = (-0.5, names.len().max(1) as f64 - 0.5);
        Self::new(label, ScaleKind::Category(names), ends)
    }

    /// One slot for each name, from the top down.
    pub fn rows(label: &str, names: Vec<String>) -> Self {
        let upward = Self::categories(label, names);
        Self { ends: (upward.ends.1, upward.ends.0), ..upward }
    }

    /// A feature's axis, from its first node to its last.
    pub fn feature(axis: &Axis) -> Self {
        let ends = padded(axis.nodes.iter().copied(), 0.0);
        match &axis.scale {
            view::Scale::Number => Self::new(&axis.label, ScaleKind::Number, ends),
            view::Scale::Date => Self::new(&axis.label, ScaleKind::Date, ends),
            view::Scale::Category(levels) => Self::categories(&axis.label, levels.clone()),
        }
    }

    pub fn labelled(self, label: &str) -> Self {
        Self { label: label.to_owned(), ..self }
    }

    /// Where a value lies: 0 at the axis's start and 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        let position = match self.kind {
            ScaleKind::Log { zero: Some(zero) } if value == 0.0 => zero,
            ScaleKind::Log { .. } => value.max(f64::MIN_POSITIVE).log10(),
            _ => value,
        };
        (position - self.ends.0) / (self.ends.1 - self.ends.0)
    }
}
