//! What one key does to a stage.
//!
//! A stage that builds on another has no settings to edit until that one has run. So a key is
//! checked when the config is read, and applied later.

use std::fmt;
use std::sync::Arc;

use ridgebook_experiments::Kernel;
use ridgebook_experiments::settings::{Bandwidths, Lambda, Origin, Select, Sigma, Stage};

#[derive(Clone)]
pub struct Edit(Arc<dyn Fn(&mut Stage) + Send + Sync>);

impl Edit {
    pub fn new<T: Clone + Send + Sync + 'static>(value: T, set: fn(&mut Stage, T)) -> Self {
        Self(Arc::new(move |stage| set(stage, value.clone())))
    }

    pub fn apply(&self, stage: &mut Stage) {
        self.0(stage);
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Edit")
    }
}

pub fn sigma(stage: &mut Stage, sigma: Sigma) {
    if stage.kernel != Kernel::Linear {
        (stage.sigma, stage.sigma_origin) = (sigma, Origin::Given);
    }
}

/// `gamma` holds γ where a [`Sigma`] holds σ, since the conversion depends on the kernel.
pub fn gamma(stage: &mut Stage, mut gamma: Sigma) {
    let values: Vec<&mut f64> = match &mut gamma {
        Sigma::Fixed(Bandwidths::Shared(value)) => vec![value],
        Sigma::Fixed(Bandwidths::ByColumn(values)) => values.values_mut().collect(),
        Sigma::Candidates(values) => values.iter_mut().collect(),
        Sigma::Shared | Sigma::PerFeature => Vec::new(),
    };
    for value in values {
        let Some(sigma) = stage.kernel.sigma_from_gamma(*value) else { return };
        *value = sigma;
    }
    sigma(stage, gamma);
}

pub fn offset(stage: &mut Stage, value: f64) {
    if let Kernel::Polynomial { offset, .. } = &mut stage.kernel {
        *offset = value;
    }
}

pub fn degree(stage: &mut Stage, value: u32) {
    if let Kernel::Polynomial { degree, .. } = &mut stage.kernel {
        *degree = value;
    }
}

pub fn lambda(stage: &mut Stage, lambda: Lambda) {
    (stage.lambda, stage.lambda_origin) = (lambda, Origin::Given);
}

pub fn standardize(stage: &mut Stage, standardize: bool) {
    // An inherited σ was selected on the other scale, so here it counts as given.
    if stage.standardize != standardize {
        stage.sigma_origin = Origin::Given;
    }
    stage.standardize = standardize;
}

pub fn folds(stage: &mut Stage, count: usize) {
    if let Select::Kfold { folds } = &mut stage.select {
        *folds = count;
    }
}
