//! A rising, piecewise linear function from a class's score to its logit.

/// It is 0 at `origin`, and has a slope before, between and after the `knots`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Link {
    pub origin: f64,
    pub knots: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Link {
    /// How far the way from the origin to `score` runs in each segment, with its sign.
    pub fn runs(&self, score: f64) -> impl Iterator<Item = f64> {
        let knots = || self.knots.iter().copied();
        let ends =
            [f64::NEG_INFINITY].into_iter().chain(knots()).zip(knots().chain([f64::INFINITY]));
        ends.map(move |(low, high)| score.max(low).min(high) - self.origin.max(low).min(high))
    }

    pub fn at(&self, score: f64) -> f64 {
        self.runs(score).zip(&self.slopes).map(|(run, slope)| run * slope).sum()
    }
}
