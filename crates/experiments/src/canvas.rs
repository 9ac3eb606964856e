//! Chooses the view of a fit, and evaluates functions at its nodes.

use ndarray::{Array2, ArrayView2};
use ridgebook_data::{Feature, FeatureKind};

use crate::error::StageError;
use crate::explanation::Probe;
use crate::fitted::Fitted;
use crate::sampling::{shown_rows, spread};
use crate::settings::geometric;
use crate::trained::Trained;
use crate::view::{Axis, Field, Point, Response, View};

/// The frames of an animation that has no natural number of them.
pub const FRAMES: usize = 44;
/// A random split leaves a few test rows outside the training range. More is extrapolation.
const STRAY_SHARE: f64 = 0.1;
/// The features that are compared one by one, to choose those that are shown.
const CANDIDATES: usize = 64;
const NODES_AT_A_TIME: usize = 1024;

/// What a canvas takes in beside the training rows.
#[derive(Default)]
pub struct Framing<'a> {
    /// Encoded rows to cover. The features that are not shown are held as in the last.
    pub queries: &'a [&'a [f64]],
    /// Whether to cover test rows that lie beyond the training rows, as a stage that judges a fit must.
    pub test_rows: bool,
}

pub struct Canvas<'a> {
    trained: &'a Trained<'a>,
    shown: Vec<&'a Feature>,
    pub view: View,
    /// The training row behind each of the view's points.
    pub rows: Vec<usize>,
    /// The encoded row whose shown features each node sets.
    base: Vec<f64>,
}

impl<'a> Canvas<'a> {
    /// The canvas of a stage with figures.
    pub fn new(trained: &'a Trained<'a>, framing: Framing) -> Result<Option<Self>, StageError> {
        if !trained.context.figures {
            return Ok(None);
        }
        let Framing { queries, test_rows } = framing;
        let (encoder, train) = (&trained.data.encoder, &trained.data.train);
        let mut shown: Vec<&Feature> = encoder.features.iter().collect();
        if shown.len() > 2 {
            let input = trained.train_input();
            let order = Probe::new(trained, input.view())?.strongest(CANDIDATES, 0..1)?;
            // A quantity reads best as a curve, and classes as regions.
            let count = if train.classes.is_some() { 2 } else { 1 };
            shown = order.into_iter().take(count).map(|index| &encoder.features[index]).collect();
        }
        let side = match (shown.len(), trained.columns(0).len()) {
            (1, _) => 240,
            (_, ..=8) => 96,
            (_, layers) => (280 / layers.isqrt()).max(12),
        };
        let test_points = if test_rows { test_points(trained, &shown) } else { Vec::new() };
        let places = queries.iter().map(|query| place(&shown, query));
        let (across, up): (Vec<_>, Vec<_>) =
            places.chain(test_points.iter().map(|point| (point.across, point.up))).unzip();
        let axes: Vec<Axis> = (shown.iter().zip([across, up]))
            .map(|(feature, covered)| padded_axis(feature, side, &covered))
            .collect();

        let base = queries.last().map_or_else(|| encoder.typical_row(), |query| query.to_vec());

        let how = if queries.is_empty() {
            "at its mean or its commonest level"
        } else {
            "as in the query"
        };
        let held = (shown.len() < encoder.features.len())
            .then(|| format!("Each other feature is held {how}."));
        let mut axes = axes.into_iter();
        let view = View {
            across: axes.next().expect("a data set has a feature"),
            up: axes.next(),
            response: Response::of(&encoder.target, 0),
            points: Vec::new(),
            test_points,
            held,
        };
        let mut canvas = Self {
            trained,
            shown,
            view,
            base,
            rows: shown_rows(train.len(), trained.context.seed),
        };
        canvas.view.points = canvas.rows.iter().map(|&row| canvas.point(row)).collect();
        Ok(Some(canvas))
    }

    /// Where an encoded row stands: across, and up.
    pub fn place(&self, row: &[f64]) -> (f64, f64) {
        place(&self.shown, row)
    }

    pub fn point(&self, row: usize) -> Point {
        let train = &self.trained.data.train;
        let (across, up) = self.place(&train.x.row(row).to_vec());
        Point { line: train.lines[row], across, up, observed: train.observed(row) }
    }

    /// The encoded rows at the view's nodes, at most `count` at a time.
    pub fn nodes(&self, count: usize) -> impl Iterator<Item = Array2<f64>> {
        let axes: Vec<&Axis> = [&self.view.across].into_iter().chain(&self.view.up).collect();
        let all: usize = axes.iter().map(|axis| axis.nodes.len()).product();
        (0..all).step_by(count).map(move |first| {
            let mut rows = self.base.repeat(count.min(all - first));
            for (row, mut index) in rows.chunks_mut(self.base.len()).zip(first..) {
                for (feature, axis) in self.shown.iter().zip(&axes) {
                    feature.set(row, axis.nodes[index % axis.nodes.len()]);
                    index /= axis.nodes.len();
                }
            }
            let shape = (rows.len() / self.base.len(), self.base.len());
            Array2::from_shape_vec(shape, rows).expect("whole rows were repeated")
        })
    }

    /// `count` fields of the first target, from a function whose columns start with all their layers.
    pub fn evaluate(
        &self,
        fitted: &Fitted,
        count: usize,
        function: impl Fn(ArrayView2<f64>) -> Result<Array2<f64>, StageError>,
    ) -> Result<Vec<Field>, StageError> {
        let layers = fitted.fit.paths[0].columns.len();
        let mut fields = vec![Field { layers: vec![Vec::new(); layers] }; count];
        let numbers = fitted.factorization().scratch() as usize / 64;
        for nodes in self.nodes((numbers / (self.base.len() + count * layers)).max(240)) {
            let values = function(nodes.view())?;
            let all = fields.iter_mut().flat_map(|field| &mut field.layers);
            all.zip(values.columns()).for_each(|(layer, values)| layer.extend(values));
        }
        Ok(fields)
    }

    /// The first target's fit at each of `lambdas`, in the config's units.
    pub fn fields(&self, fitted: &Fitted, lambdas: &[f64]) -> Result<Vec<Field>, StageError> {
        let choices = fitted.choices(lambdas);
        self.evaluate(fitted, lambdas.len(), |nodes| {
            Ok(fitted.factorization().predict(&choices, nodes)?)
        })
    }

    /// The first target's selected fit.
    pub fn selected_field(&self, fitted: &Fitted) -> Result<Field, StageError> {
        Ok(self.fields(fitted, &[fitted.selected().lambda])?.swap_remove(0))
    }

    /// What any model predicts of its first target. Probabilities become scores from −1 to 1, which
    /// cross 0 where the predicted one of two classes changes.
    pub fn predicted_field(&self) -> Result<Field, StageError> {
        let (model, columns) = (&self.trained.model, self.trained.columns(0));
        let threshold = model.calibration.threshold.unwrap_or(0.5);
        let even = if model.positive() == Some(0) { 1.0 - threshold } else { threshold };
        let score = |found: f64| match model.is_classifier() {
            true => (found - even) / if found > even { 1.0 - even } else { even },
            false => found,
        };
        let mut layers = vec![Vec::new(); columns.len()];
        for nodes in self.nodes(NODES_AT_A_TIME) {
            let found = model.respond(model.input(nodes.view(), &[]).view())?;
            let own = found.columns().into_iter().skip(usize::from(model.positive().is_some()));
            layers.iter_mut().zip(own).for_each(|(layer, own)| layer.extend(own.mapv(score)));
        }
        Ok(Field { layers })
    }

    /// On a curve of a quantity, the ends of the first target's interval at each node.
    pub fn interval(&self) -> Result<Option<Vec<(f64, f64)>>, StageError> {
        let (model, mut ends) = (&self.trained.model, Vec::new());
        if self.view.up.is_some() || !model.has_intervals() {
            return Ok(None);
        }
        for nodes in self.nodes(NODES_AT_A_TIME) {
            let band = model.predict(model.input(nodes.view(), &[]).view(), &[], true)?.band;
            ends.extend(band.iter().flat_map(|band| {
                (0..nodes.nrows()).map(|node| (band.lower[[node, 0]], band.upper[[node, 0]]))
            }));
        }
        Ok(Some(ends))
    }
}

fn place(shown: &[&Feature], row: &[f64]) -> (f64, f64) {
    (shown[0].get(row), shown.get(1).map_or(0.0, |feature| feature.get(row)))
}

/// The test rows, if they lie beyond the training rows, as the future of a time series does.
/// A picture of the training range alone would then flatter the fit.
fn test_points(trained: &Trained, shown: &[&Feature]) -> Vec<Point> {
    let Some(test) = &trained.data.test else { return Vec::new() };
    let rows: Vec<_> = (shown_rows(test.len(), trained.context.seed).into_iter())
        .map(|row| (row, test.x.row(row).to_vec()))
        .collect();
    let outside =
        |feature: &Feature, x: &[f64]| feature.levels().is_none() && feature.extrapolated(x);
    let beyond = rows.iter().filter(|(_, x)| shown.iter().any(|feature| outside(feature, x)));
    if beyond.count() as f64 <= STRAY_SHARE * rows.len() as f64 {
        return Vec::new();
    }
    // A level that training never saw has no place in the picture.
    let unseen = |feature: &Feature, x: &[f64]| {
        matches!(feature.kind, FeatureKind::Category { .. }) && feature.extrapolated(x)
    };
    let point = |(row, x): &(usize, Vec<f64>)| {
        let (across, up) = place(shown, x);
        Point { line: test.lines[*row], across, up, observed: test.observed(*row) }
    };
    rows.iter()
        .filter(|(_, x)| !shown.iter().any(|feature| unseen(feature, x)))
        .map(point)
        .collect()
}

fn padded_axis(feature: &Feature, count: usize, covered: &[f64]) -> Axis {
    let (low, high) = covered
        .iter()
        .fold((feature.min, feature.max), |(low, high), &value| (low.min(value), high.max(value)));
    let margin = if high > low { 0.06 * (high - low) } else { 0.5 * low.abs().max(1.0) };
    Axis::new(feature, low - margin, high + margin, count)
}

/// The first target's λ for each frame of an animation: positive, ascending, the selected among them.
pub fn frame_lambdas(fitted: &Fitted) -> Vec<f64> {
    let selected = fitted.selected().lambda;
    let mut path: Vec<f64> = (fitted.fit.paths[0].points.iter())
        .map(|point| point.lambda)
        .filter(|&lambda| lambda > 0.0)
        .collect();
    path.sort_by(f64::total_cmp);
    path.dedup();
    let mut frames = if path.len() >= 30 {
        spread(path.len(), FRAMES).into_iter().map(|index| path[index]).collect()
    } else {
        let safe = fitted.factorization().safe_lambda() / fitted.fit.solutions.loss_scale;
        let (low, high) =
            (path.first().copied().unwrap_or(safe), path.last().copied().unwrap_or(safe));
        // A short path is widened to four decades.
        let margin = (1e4 * low / high).sqrt().max(1.0);
        geometric((low / margin).max(safe.min(low)), high * margin, FRAMES)
    };
    let distance = |lambda: &f64| (lambda / selected).ln().abs();
    if let Some(nearest) = frames
        .iter_mut()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .filter(|_| selected > 0.0)
    {
        *nearest = selected;
    }
    frames
}
