//! Stores a matrix with serde, as its shape and its values.

use ndarray::Array2;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

struct Borrowed<'a>(&'a Array2<f64>);

#[derive(Deserialize)]
struct Owned(#[serde(with = "self")] Array2<f64>);

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (self.0.dim(), self.0.as_standard_layout().as_slice().unwrap_or_default()).serialize(to)
    }
}

pub fn serialize<S: Serializer>(matrix: &Array2<f64>, to: S) -> Result<S::Ok, S::Error> {
    Borrowed(matrix).serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Array2<f64>, D::Error> {
    let (shape, values) = <((usize, usize), Vec<f64>)>::deserialize(from)?;
    Array2::from_shape_vec(shape, values).map_err(D::Error::custom)
}

pub mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(
        matrix: &Option<Array2<f64>>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        matrix.as_ref().map(Borrowed).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Array2<f64>>, D::Error> {
        Ok(Option::<Owned>::deserialize(from)?.map(|owned| owned.0))
    }
}
