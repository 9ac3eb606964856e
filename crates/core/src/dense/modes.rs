//! The eigenvalues of a band matrix, and a few vectors in its eigenbasis, in O(n²) time.
//!
//! Rotations chase the band down to a tridiagonal matrix (Schwarz 1968), and implicit QR steps with
//! Wilkinson's shift diagonalise that. Both are applied to the given vectors; no eigenvector is formed.

use super::band::Band;

/// The eigenvalues in descending order, each with the vectors' components along its eigenvector.
pub(super) fn diagonalise<const N: usize>(
    band: &Band,
    mut vectors: Vec<[f64; N]>,
) -> Vec<(f64, [f64; N])> {
    // At unit scale, squares neither overflow nor vanish.
    let scale = (0..band.size).map(|i| band.get(i, i).abs()).fold(1e-300, f64::max);
    let mut work = band.block(0..band.size, band.width + 1, scale.recip());
    for column in 0..band.size {
        for row in (column + 2..band.size.min(column + band.width + 1)).rev() {
            chase(&mut work, row, column, &mut vectors);
        }
    }
    let mut diagonal: Vec<f64> = (0..band.size).map(|i| work.get(i, i)).collect();
    let mut beside: Vec<f64> = (1..band.size).map(|i| work.get(i, i - 1)).collect();
    let mut end = beside.len();
    while end > 0 {
        // Below its neighbours' last digit, an entry moves no shift, and the steps would never end.
        let negligible = |&i: &usize| {
            let size = (diagonal[i].abs() + diagonal[i + 1].abs()).max(0.25);
            beside[i].is_nan() || beside[i].abs() <= size * f64::EPSILON
        };
        match (0..end).rev().find(negligible).map_or(0, |i| i + 1) {
            start if start == end => end -= 1,
            start => {
                qr_step(&mut diagonal[start..=end], &mut beside[start..end], &mut vectors[start..]);
            }
        }
    }
    let mut modes: Vec<_> = diagonal.into_iter().map(|value| value * scale).zip(vectors).collect();
    modes.sort_by(|a, b| b.0.total_cmp(&a.0));
    modes
}

/// The `count` largest eigenvalues.
///
/// The reduction is a block Lanczos process, so they settle in T's leading rows long before its end.
pub(super) fn leading_eigenvalues(band: &Band, count: usize) -> Vec<f64> {
    if count == 0 {
        return Vec::new();
    }
    let of_first = |rows: usize| -> Vec<f64> {
        let modes = diagonalise(&band.block(0..rows, band.width, 1.0), vec![[]; rows]);
        modes.into_iter().take(count).map(|(value, _)| value).collect()
    };
    let mut rows = (4 * count).max(12 * band.width);
    let mut previous: Vec<f64> = Vec::new();
    while 3 * rows < 2 * band.size {
        let values = of_first(rows);
        let tolerance = 1e-13 * values[0];
        let settled = !previous.is_empty()
            && values.iter().zip(&previous).all(|(value, old)| value - old <= tolerance);
        // A matrix that falls apart into blocks can hide a larger one further down.
        let rest = || band.block(rows..band.size, band.width, -1.0);
        if settled && rest().is_positive_with(values[count - 1] + tolerance) {
            return values;
        }
        (previous, rows) = (values, rows * 3 / 2);
    }
    of_first(band.size)
}

#[derive(Clone, Copy)]
struct Rotation {
    cos: f64,
    sin: f64,
}

impl Rotation {
    /// The rotation that takes (a, b) to (length, 0).
    fn onto_first(a: f64, b: f64) -> (Self, f64) {
        // Each rotation waits for the last, so the root and the division run side by side.
        let square = a * a + b * b;
        let (length, inverse) = (square.sqrt(), square.recip());
        match square > 1e-280 {
            true => (Self { cos: a * length * inverse, sin: b * length * inverse }, length),
            false => (Self { cos: 1.0, sin: 0.0 }, a),
        }
    }

    fn apply(self, a: f64, b: f64) -> (f64, f64) {
        (self.cos * a + self.sin * b, self.cos * b - self.sin * a)
    }

    /// Rotates the symmetric \[\[a, b\], \[b, c\]\] from both sides.
    fn apply_twice(self, a: f64, b: f64, c: f64) -> (f64, f64, f64) {
        let ((top_left, bottom_left), (top_right, bottom_right)) =
            (self.apply(a, b), self.apply(b, c));
        let (b, c) = self.apply(bottom_left, bottom_right);
        (self.apply(top_left, top_right).0, b, c)
    }

    fn apply_to_pair<const N: usize>(self, pair: &mut [[f64; N]]) {
        let [first, second, ..] = pair else { return };
        first.iter_mut().zip(second).for_each(|(a, b)| (*a, *b) = self.apply(*a, *b));
    }
}

/// Zeroes one entry, and then each entry outside the band that doing so creates.
fn chase<const N: usize>(
    work: &mut Band,
    mut row: usize,
    mut column: usize,
    vectors: &mut [[f64; N]],
) {
    let reach = work.width - 1;
    while row < work.size {
        let above = row - 1;
        let (rotation, _) = Rotation::onto_first(work.get(above, column), work.get(row, column));
        let (upper, lower) = work.two_rows_mut(row, column..above);
        upper.iter_mut().zip(lower).for_each(|(a, b)| (*a, *b) = rotation.apply(*a, *b));
        work.set(row, column, 0.0);
        let (a, b, c) =
            rotation.apply_twice(work.get(above, above), work.get(row, above), work.get(row, row));
        work.set(above, above, a);
        work.row_mut(row, above..row + 1).copy_from_slice(&[b, c]);
        for i in row + 1..work.size.min(row + reach + 1) {
            let pair = work.row_mut(i, above..row + 1);
            (pair[0], pair[1]) = rotation.apply(pair[0], pair[1]);
        }
        rotation.apply_to_pair(&mut vectors[above..]);
        (row, column) = (row + reach, above);
    }
}

fn qr_step<const N: usize>(diagonal: &mut [f64], beside: &mut [f64], vectors: &mut [[f64; N]]) {
    let last = beside.len();
    let (half_gap, corner) = (0.5 * (diagonal[last - 1] - diagonal[last]), beside[last - 1]);
    let shift =
        diagonal[last] - corner * corner / (half_gap + half_gap.hypot(corner).copysign(half_gap));
    let (mut lead, mut bulge) = (diagonal[0] - shift, beside[0]);
    for i in 0..last {
        let (rotation, length) = Rotation::onto_first(lead, bulge);
        if i > 0 {
            beside[i - 1] = length;
        }
        (diagonal[i], beside[i], diagonal[i + 1]) =
            rotation.apply_twice(diagonal[i], beside[i], diagonal[i + 1]);
        lead = beside[i];
        if let Some(next) = beside.get_mut(i + 1) {
            (bulge, *next) = rotation.apply(0.0, *next);
        }
        rotation.apply_to_pair(&mut vectors[i..]);
    }
}
