//! Z = Q L⁻ᵀ for a strip of Q's rows, on vector instructions. The rows of Z have the entries of
//! (K + λI)⁻¹ as their inner products.

use faer::MatRef;
use pulp::{Arch, Simd, WithSimd};

use super::band::Factors;
use crate::matrix::column;

/// Rows of Q that are solved together.
pub(super) const STRIP: usize = 32;
/// Columns of Z that are held in registers together.
const STEP: usize = 4;

/// One column of a strip.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct StripColumn(pub [f64; STRIP]);

impl StripColumn {
    pub const ZERO: Self = Self([0.0; STRIP]);
}

/// Gathers up to [`STRIP`] rows of `q`, padded with zeros.
pub(super) fn gather(q: MatRef<f64>, rows: &[usize], strip: &mut Vec<StripColumn>) {
    let consecutive = rows.len() == STRIP && rows.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    strip.clear();
    strip.extend((0..q.ncols()).map(|j| {
        let (source, mut out) = (column(q, j), StripColumn::ZERO);
        match consecutive {
            true => out.0.copy_from_slice(&source[rows[0]..][..STRIP]),
            false => out.0.iter_mut().zip(rows).for_each(|(out, &row)| *out = source[row]),
        }
        out
    }));
    strip.resize(q.ncols().next_multiple_of(STEP), StripColumn::ZERO);
}

/// One λ's factor in the order that the substitution reads it.
///
/// Each [`STEP`] rows of L give `width + STEP` columns: −L, with reciprocals on the diagonal.
pub(super) struct PackedFactor {
    width: usize,
    columns: Vec<[f64; STEP]>,
}

impl PackedFactor {
    pub fn new(factors: &Factors, lane: usize) -> Self {
        let (lower, width) = (&factors.lower, factors.lower.width);
        let mut columns = vec![[0.0; STEP]; lower.size.div_ceil(STEP) * (width + STEP)];
        for row in 0..lower.size {
            let block = &mut columns[row / STEP * (width + STEP)..];
            for j in lower.first_column(row)..=row {
                let entry = lower.get(row, j)[lane];
                block[j + width - row / STEP * STEP][row % STEP] =
                    if j == row { entry } else { -entry };
            }
        }
        Self { width, columns }
    }

    /// A buffer for [`Self::substitute`] that keeps `columns` columns of Z, or the latest ones.
    pub fn window(&self, columns: usize) -> Vec<StripColumn> {
        vec![StripColumn::ZERO; self.width + columns.next_multiple_of(STEP)]
    }

    /// Returns the squared norm of each row of Z. A `window` that is long enough ends as zeros and Z.
    pub fn substitute(&self, strip: &[StripColumn], window: &mut [StripColumn]) -> StripColumn {
        Arch::new().dispatch(Substitution { factor: self, strip, window })
    }
}

struct Substitution<'a> {
    factor: &'a PackedFactor,
    strip: &'a [StripColumn],
    window: &'a mut [StripColumn],
}

impl WithSimd for Substitution<'_> {
    type Output = StripColumn;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> StripColumn {
        if S::REGISTER_COUNT >= 32 { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}

impl Substitution<'_> {
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> StripColumn {
        let Self { factor, strip, window } = self;
        let width = factor.width;
        let mut squares = StripColumn::ZERO;
        window[..width].fill(StripColumn::ZERO);
        let mut start = 0;
        for (block, q) in factor.columns.chunks_exact(width + STEP).zip(strip.as_chunks::<STEP>().0)
        {
            if start + width == window.len() {
                window.copy_within(start.., 0);
                start = 0;
            }
            let (known, new) = window[start..start + width + STEP].split_at_mut(width);
            let (coupling, triangle) = block.split_at(width);
            for part in 0..STRIP / (VECTORS * S::F64_LANES) {
                let mut z = [[simd.splat_f64s(0.0); VECTORS]; STEP];
                for j in 0..STEP {
                    z[j] = load::<S, VECTORS>(&q[j], part);
                }
                for (earlier, entries) in known.iter().zip(coupling) {
                    let earlier = load::<S, VECTORS>(earlier, part);
                    for j in 0..STEP {
                        add_multiple(simd, &mut z[j], entries[j], earlier);
                    }
                }
                let mut sums = load::<S, VECTORS>(&squares, part);
                for j in 0..STEP {
                    let mut solved = z[j];
                    for (solved, sum) in solved.iter_mut().zip(&mut sums) {
                        *solved = simd.mul_f64s(*solved, simd.splat_f64s(triangle[j][j]));
                        *sum = simd.mul_add_e_f64s(*solved, *solved, *sum);
                    }
                    for later in j + 1..STEP {
                        add_multiple(simd, &mut z[later], triangle[j][later], solved);
                    }
                    store::<S, VECTORS>(&mut new[j], part, solved);
                }
                store::<S, VECTORS>(&mut squares, part, sums);
            }
            start += STEP;
        }
        squares
    }
}

#[inline(always)]
fn add_multiple<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [S::f64s; N],
    factor: f64,
    of: [S::f64s; N],
) {
    let factor = simd.splat_f64s(factor);
    for (sum, term) in sums.iter_mut().zip(of) {
        *sum = simd.mul_add_e_f64s(factor, term, *sum);
    }
}

#[inline(always)]
fn load<S: Simd, const N: usize>(column: &StripColumn, part: usize) -> [S::f64s; N] {
    S::as_simd_f64s(&column.0).0.as_chunks().0[part]
}

#[inline(always)]
fn store<S: Simd, const N: usize>(column: &mut StripColumn, part: usize, vectors: [S::f64s; N]) {
    S::as_mut_simd_f64s(&mut column.0).0.as_chunks_mut().0[part] = vectors;
}
