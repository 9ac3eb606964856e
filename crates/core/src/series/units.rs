//! From a target's values to numbers whose usual change from row to row is 1.

use ndarray::ArrayView1;

use super::layout::Track;

/// The units of one series.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Units {
    pub in_logs: bool,
    pub origin: f64,
    pub scale: f64,
    /// What the features' effects, which all series share, are multiplied by in these units.
    pub reach: f64,
}

impl Units {
    pub(super) fn of_each(tracks: &[Track], y: ArrayView1<f64>, in_logs: bool) -> Vec<Self> {
        let value = |row: usize| if in_logs { y[row].ln() } else { y[row] };
        let change = |track: &Track| {
            let changes = || track.rows.windows(2).map(|pair| value(pair[1]) - value(pair[0]));
            let largest = changes().fold(0.0, |largest, change| change.abs().max(largest));
            let squares: f64 = changes().map(|change| (change / largest).powi(2)).sum();
            (largest > 0.0).then(|| largest * (squares / changes().len() as f64).sqrt())
        };
        let changes: Vec<Option<f64>> = tracks.iter().map(change).collect();
        let mut known: Vec<f64> = changes.iter().flatten().copied().collect();
        known.sort_by(f64::total_cmp);
        let usual = known.get(known.len() / 2).copied().unwrap_or(1e-6 * (1.0 + value(0).abs()));
        let units = |(track, change): (&Track, Option<f64>)| {
            let scale = change.filter(|_| track.rows.len() > 4).unwrap_or(usual);
            // An effect is the same in series of about one size, and else grows with the series.
            let is_alike = in_logs || (0.5..2.0).contains(&(scale / usual));
            let reach = if is_alike { usual / scale } else { 1.0 };
            Self { in_logs, origin: value(track.rows[0]), scale, reach }
        };
        tracks.iter().zip(changes).map(units).collect()
    }

    pub fn inward(self, value: f64) -> f64 {
        (if self.in_logs { value.ln() } else { value } - self.origin) / self.scale
    }

    pub fn outward(self, value: f64) -> f64 {
        let value = self.origin + self.scale * value;
        // A band may widen without end.
        if self.in_logs { value.min(300.0).exp() } else { value }
    }

    /// What a `change` adds to the target, or in logarithms the factor that it multiplies it by.
    pub fn outward_change(self, change: f64) -> f64 {
        Self { origin: 0.0, ..self }.outward(change)
    }

    /// ln(dy/dz) at the target's `value`, which makes likelihoods in different units comparable.
    pub fn stretch(self, value: f64) -> f64 {
        self.scale.ln() + if self.in_logs { value.ln() } else { 0.0 }
    }
}
