//! The map from the rows of x to the points that a kernel's terms compare.

use ndarray::ArrayView2;

use crate::error::Error;
use crate::points::Points;

/// One coordinate of a mapped row: (x\[column\] − origin) / bandwidth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Coordinate {
    pub column: usize,
    pub origin: f64,
    pub bandwidth: f64,
}

impl Coordinate {
    pub fn at(self, value: f64) -> f64 {
        (value - self.origin) / self.bandwidth
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Map {
    /// The columns of x.
    pub width: usize,
    pub coordinates: Vec<Coordinate>,
}

impl Map {
    pub fn check(&self) -> Result<(), Error> {
        let is_valid = |c: &Coordinate| c.column < self.width && c.bandwidth > 0.0;
        match !self.coordinates.is_empty() && self.coordinates.iter().all(is_valid) {
            true => Ok(()),
            false => Err(Error::Invalid("a kernel needs columns of x, with positive bandwidths")),
        }
    }

    pub fn apply(&self, x: ArrayView2<f64>) -> Result<Points, Error> {
        self.check()?;
        if x.ncols() != self.width {
            return Err(Error::Width { expected: self.width, found: x.ncols() });
        }
        let mut values = Vec::with_capacity(x.nrows() * self.coordinates.len());
        for row in x.rows() {
            values.extend(self.coordinates.iter().map(|c| c.at(row[c.column])));
        }
        Ok(Points::new(self.coordinates.len(), values))
    }
}
