//! A series with its test rows put back, for the model that forecasts from its end.

use ndarray::{Axis, concatenate};

use crate::dataset::Dataset;
use crate::domain::Domain;
use crate::encoder::{Blank, Encoder, UnknownCells};
use crate::error::Result;
use crate::rows::Rows;
use crate::spec::DatasetSpec;
use crate::split::{Subset, times_of};
use crate::table::Table;

impl Dataset {
    /// `all` the rows of a table, prepared anew, so that a level first met late has its place.
    pub(crate) fn of_all_rows(table: &Table, features: &[String], all: Subset) -> Result<Self> {
        let (encoder, times) = (Encoder::fit(table, features, all.rows())?, times_of(table, &all));
        Self::of_training_rows(table, encoder, all, times, &mut UnknownCells::default())
    }

    /// The training rows and then those of the test file, as the encoder has them.
    pub(crate) fn joined(&self, spec: &DatasetSpec) -> Result<Option<Self>> {
        let (Some(test), Some(time)) = (&self.test, self.time) else { return Ok(None) };
        let (train, mut encoder) = (&self.train, self.encoder.clone());
        fn join<T: Clone>(first: &Option<Vec<T>>, second: &Option<Vec<T>>) -> Option<Vec<T>> {
            Some([first.as_deref()?, second.as_deref()?].concat())
        }
        // Each file numbers its own groups.
        let group = |rows: &Rows, at: usize| rows.groups.as_ref().map_or(at, |groups| groups[at]);
        let later = (0..test.len()).map(|at| train.group_count() + group(test, at));
        let groups = (0..train.len()).map(|at| group(train, at)).chain(later);
        let rows = Rows {
            x: concatenate![Axis(0), train.x, test.x].as_standard_layout().into_owned(),
            y: concatenate![Axis(0), train.y, test.y].as_standard_layout().into_owned(),
            classes: join(&train.classes, &test.classes),
            weights: join(&train.weights, &test.weights),
            groups: (train.groups.is_some() || test.groups.is_some()).then(|| groups.collect()),
            lines: [&train.lines[..], &test.lines].concat(),
            keys: [&train.keys[..], &test.keys].concat(),
        };
        for feature in encoder.features.iter_mut().filter(|feature| feature.levels().is_none()) {
            for &value in test.x.column(feature.columns.start) {
                (feature.min, feature.max) = (feature.min.min(value), feature.max.max(value));
            }
        }
        let moved = |blank: &Blank| Blank { row: train.len() + blank.row, ..*blank };
        let blanks = self.train_blanks.iter().copied().chain(self.test_blanks.iter().map(moved));
        Ok(Some(Self {
            domain: Domain::new(spec, &encoder.target, &rows)?,
            times: Some(rows.x.column(encoder.features[time].columns.start).to_vec()),
            train_blanks: blanks.collect(),
            test_blanks: Vec::new(),
            test: None,
            test_cells: None,
            train: rows,
            encoder,
            ..self.clone()
        }))
    }
}
