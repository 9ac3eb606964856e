//! A calibration as plain data.

use serde::{Deserialize, Serialize};

use super::convert::ensure;
use super::{Intervals, Model};
use crate::calibration;
use crate::error::Error;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calibration {
    pub scales: Vec<f64>,
}

impl Calibration {
    /// What a model holds itself, in a file from before calibrations stood apart.
    pub fn within(model: &Model) -> Self {
        match model {
            Model::KernelRidge {
                intervals:
                    Some(Intervals::Neighbours { scales, .. } | Intervals::Leverage { scales, .. }),
                ..
            } => Self { scales: scales.clone() },
            _ => Self::default(),
        }
    }

    /// The calibration of a model whose scores have so many `columns`.
    pub fn live(self, columns: usize) -> Result<calibration::Calibration, Error> {
        ensure([0, columns].contains(&self.scales.len()))?;
        let intervals = self.scales.into_iter().map(|scale| calibration::Intervals { scale });
        Ok(calibration::Calibration { intervals: intervals.collect() })
    }
}

impl From<&calibration::Calibration> for Calibration {
    fn from(calibration: &calibration::Calibration) -> Self {
        Self { scales: calibration.intervals.iter().map(|intervals| intervals.scale).collect() }
    }
}
