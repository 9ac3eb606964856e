//! Storage, views and products shared by the solvers.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Solve;
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use memmap2::MmapMut;
use ndarray::Array2;

/// A column-major matrix of zeros on huge pages, where the system has them.
///
/// On 4 KiB pages, faults and address translation take a fifth of a dense fit.
pub(crate) struct BigMatrix {
    memory: MmapMut,
    rows: usize,
    columns: usize,
}

impl BigMatrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = Self::stride(rows) * columns.max(1) * size_of::<f64>();
        // The first use of a huge page can cost more than a small matrix gains from it.
        let is_huge = bytes >= 2 * HUGE_PAGE;
        let length = if is_huge { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        let memory = MmapMut::map_anon(length).expect("the memory budget fits the machine");
        // A refusal only costs speed.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(if is_huge {
            memmap2::Advice::HugePage
        } else {
            memmap2::Advice::PopulateWrite
        });
        Self { memory, rows, columns }
    }

    /// An odd number of cache lines, so that neighbouring columns fall in different cache sets.
    fn stride(rows: usize) -> usize {
        (rows.div_ceil(8) | 1) * 8
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        let entries = bytemuck::cast_slice(&self.memory);
        let stride = Self::stride(self.rows);
        MatRef::from_column_major_slice_with_stride(entries, self.rows, self.columns, stride)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        let entries = bytemuck::cast_slice_mut(&mut self.memory);
        let stride = Self::stride(self.rows);
        MatMut::from_column_major_slice_with_stride_mut(entries, self.rows, self.columns, stride)
    }
}

/// All threads.
pub(crate) fn threads() -> Par {
    Par::rayon(0)
}

/// `lhs · rhs`.
pub(crate) fn product(lhs: MatRef<f64>, rhs: MatRef<f64>, par: Par) -> Mat<f64> {
    let mut result = Mat::zeros(lhs.nrows(), rhs.ncols());
    add_product(result.as_mut(), 1.0, lhs, rhs, par);
    result
}

/// `sum += factor · lhs · rhs`.
pub(crate) fn add_product(
    sum: MatMut<f64>,
    factor: f64,
    lhs: MatRef<f64>,
    rhs: MatRef<f64>,
    par: Par,
) {
    // faer splits the sums of a product with a vector by thread, which would change their rounding.
    let par = if sum.nrows().min(sum.ncols()) == 1 { Par::Seq } else { par };
    faer::linalg::matmul::matmul(sum, Accum::Add, lhs, rhs, factor, par);
}

/// [`add_product`] on the lower triangle alone.
pub(crate) fn add_lower_product(sum: MatMut<f64>, factor: f64, lhs: MatRef<f64>, rhs: MatRef<f64>) {
    add_lower_product_on(sum, factor, lhs, rhs, threads());
}

pub(crate) fn add_lower_product_on(
    sum: MatMut<f64>,
    factor: f64,
    lhs: MatRef<f64>,
    rhs: MatRef<f64>,
    par: Par,
) {
    use BlockStructure::{Rectangular, TriangularLower};
    let add = Accum::Add;
    triangular::matmul(sum, TriangularLower, add, lhs, Rectangular, rhs, Rectangular, factor, par);
}

/// Replaces a lower triangle by its Cholesky factor, if the matrix is positive definite.
pub(crate) fn cholesky(lower: MatMut<f64>, par: Par) -> Option<()> {
    let scratch = cholesky_in_place_scratch::<f64>(lower.nrows(), par, Default::default());
    let mut buffer = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut buffer);
    cholesky_in_place(lower, Default::default(), par, stack, Default::default()).ok().map(drop)
}

/// A column of a column-major matrix.
pub(crate) fn column(matrix: MatRef<'_, f64>, index: usize) -> &[f64] {
    matrix.col(index).try_as_col_major().expect("columns are contiguous").as_slice()
}

pub(crate) fn column_mut(matrix: MatMut<'_, f64>, index: usize) -> &mut [f64] {
    matrix.col_mut(index).try_as_col_major_mut().expect("columns are contiguous").as_slice_mut()
}

pub(crate) fn as_column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    faer::ColRef::from_slice(a).transpose() * faer::ColRef::from_slice(b)
}

pub(crate) fn to_array(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |(row, column)| matrix[(row, column)])
}

pub(crate) fn view_of(array: &Array2<f64>) -> MatRef<'_, f64> {
    let entries = array.as_slice().expect("the crate's own arrays are row-major");
    MatRef::from_row_major_slice(entries, array.nrows(), array.ncols())
}

/// `range` in pieces of at most `size`.
pub(crate) fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Solves `system · x = rhs` in place, reading and spoiling the system's lower triangle.
///
/// Leaves NaN where the system is not positive definite to working precision.
pub(crate) fn solve_positive(mut system: MatMut<f64>, mut rhs: MatMut<f64>) {
    const SMALLEST_PIVOT: f64 = 1e-13;
    let size = system.nrows();
    // Below this size a library call costs more than its arithmetic, and there may be millions.
    if size > 24 {
        return match system.llt(Side::Lower) {
            Ok(factor) => factor.solve_in_place(rhs),
            Err(_) => rhs.fill(f64::NAN),
        };
    }
    for i in 0..size {
        for j in 0..=i {
            let entry = system[(i, j)];
            let rest = entry - (0..j).map(|k| system[(i, k)] * system[(j, k)]).sum::<f64>();
            system[(i, j)] = match j < i {
                true => rest * system[(j, j)],
                false if rest > SMALLEST_PIVOT * entry => rest.sqrt().recip(),
                false => f64::NAN,
            };
        }
    }
    for mut x in rhs.rb_mut().col_iter_mut() {
        for i in 0..size {
            x[i] = (x[i] - (0..i).map(|k| system[(i, k)] * x[k]).sum::<f64>()) * system[(i, i)];
        }
        for i in (0..size).rev() {
            let later = (i + 1..size).map(|k| system[(k, i)] * x[k]).sum::<f64>();
            x[i] = (x[i] - later) * system[(i, i)];
        }
    }
}
