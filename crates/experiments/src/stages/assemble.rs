//! The fit built up term by term, the heaviest first.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use ridgebook_core::{Purpose, Stream, Task};
use ridgebook_data::{Dataset, OutputColumn};
use serde::Serialize;

use crate::canvas::{Canvas, FRAMES, Framing};
use crate::diagnostics::scores::{accuracy_or_mse, hit_or_squared_error};
use crate::error::StageError;
use crate::findings::{Chosen, Findings, StageReport, line_column};
use crate::fitted::Fitted;
use crate::memory::NUMBER_BYTES;
use crate::numbers::{Keyed, Real};
use crate::remarks;
use crate::settings::geometric;
use crate::view::{Field, View};

/// A score is the training accuracy for classes, and the mean squared error for a quantity.
#[derive(Debug, Clone, Serialize)]
pub struct Assemble {
    /// With all terms.
    #[serde(flatten)]
    pub score: Keyed<Real>,
    pub terms: usize,
    pub selected: Chosen,
    /// After 1, 2, … terms.
    #[serde(flatten)]
    pub score_by_terms: Keyed<Vec<Real>>,
    #[serde(skip)]
    pub picture: Option<AssemblePicture>,
}

#[derive(Debug, Clone)]
pub struct AssemblePicture {
    pub view: View,
    /// For each of the view's points, the number of terms from which on it takes part.
    pub joins_at: Vec<usize>,
    /// At most 60, the last with every term. A fit of few terms has fewer than 30.
    pub frames: Vec<AssembleFrame>,
}

#[derive(Debug, Clone)]
pub struct AssembleFrame {
    pub terms: usize,
    pub field: Field,
}

/// The most products of a term and a row that the scores may cost: under a second.
const BUDGET: usize = 300_000_000;
/// Rows or nodes that one thread follows through all the terms.
const TOGETHER: usize = 64;

/// The fit's terms, the heaviest first.
struct RankedTerms<'a> {
    fitted: &'a Fitted<'a>,
    rows: Vec<usize>,
    centres: Array2<f64>,
    /// Terms by layers.
    alpha: Array2<f64>,
}

impl<'a> RankedTerms<'a> {
    fn new(fitted: &'a Fitted<'a>) -> Result<Self, StageError> {
        let alpha = fitted.factorization().alpha(&fitted.choices(&[fitted.selected().lambda]))?;
        let sizes: Vec<f64> = alpha.rows().into_iter().map(|row| row.dot(&row).sqrt()).collect();
        let mut rows = fitted.precision().largest_first(&sizes);
        // A Nyström fit has terms only at its centres.
        rows.truncate(
            sizes
                .iter()
                .filter(|&&size| size > 0.0 || !fitted.fit.model.approximate)
                .count()
                .max(1),
        );
        Ok(Self {
            fitted,
            centres: fitted.data.train.x.select(Axis(0), &rows),
            alpha: alpha.select(Axis(0), &rows),
            rows,
        })
    }

    /// Calls `visit` with the number of terms so far and the scores at `x`, rows by layers.
    fn add_up(
        &self,
        x: ArrayView2<f64>,
        mut visit: impl FnMut(usize, &Array2<f64>),
    ) -> Result<(), StageError> {
        let predictor = self.fitted.predictor();
        let layers = self.alpha.ncols();
        let mut scores =
            Array2::from_shape_fn((x.nrows(), layers), |(_, layer)| predictor.intercepts()[layer]);
        let mut alphas = self.alpha.rows().into_iter().zip(1..);
        for centres in self.centres.axis_chunks_iter(Axis(0), 256) {
            for (values, (alpha, count)) in
                predictor.kernel().matrix(centres, x)?.rows().into_iter().zip(&mut alphas)
            {
                scores
                    .columns_mut()
                    .into_iter()
                    .zip(alpha)
                    .for_each(|(mut scores, &alpha)| scores.scaled_add(alpha, &values));
                visit(count, &scores);
            }
        }
        Ok(())
    }

    /// The accuracy or the mean squared error on `rows` after each term.
    fn scores(&self, rows: &[usize]) -> Result<Vec<f64>, StageError> {
        let train = &self.fitted.data.train;
        let weight = |row: usize| train.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let task = Task::new(
            self.fitted.context.progress,
            "adding the terms",
            rows.len().div_ceil(TOGETHER),
        );
        let partial = |rows: &[usize]| {
            let mut sums = Array1::zeros(self.rows.len());
            self.add_up(train.x.select(Axis(0), rows).view(), |count, scores| {
                let score = |(i, &row): (usize, &usize)| {
                    weight(row) * hit_or_squared_error(train, row, scores.row(i))
                };
                sums[count - 1] = rows.iter().enumerate().map(score).sum::<f64>();
            })?;
            task.step()?;
            Ok(sums)
        };
        let partials: Vec<Array1<f64>> =
            rows.par_chunks(TOGETHER).map(partial).collect::<Result<_, StageError>>()?;
        let total: f64 = rows.iter().map(|&row| weight(row)).sum();
        Ok((partials.into_iter().fold(Array1::zeros(self.rows.len()), |sum, part| sum + part)
            / total)
            .to_vec())
    }

    fn picture(&self, canvas: Canvas) -> Result<AssemblePicture, StageError> {
        // The first terms change the most, so the frames thin out.
        let mut counts: Vec<usize> = Vec::new();
        for count in geometric(1.0, self.rows.len() as f64, FRAMES) {
            counts.push(
                (count.round() as usize)
                    .max(counts.last().map_or(1, |last| last + 1))
                    .min(self.rows.len()),
            );
        }
        counts.dedup();
        let stills = |(index, nodes): (usize, Array2<f64>)| {
            let mut stills = Vec::new();
            self.add_up(nodes.view(), |count, scores| {
                stills.extend(
                    (counts.get(stills.len()) == Some(&count)).then(|| Field::new(scores.view())),
                );
            })?;
            Ok((index, stills))
        };
        let pieces = canvas.nodes(4 * TOGETHER).enumerate().par_bridge().map(stills);
        let mut pieces: Vec<(usize, Vec<Field>)> = pieces.collect::<Result<_, StageError>>()?;
        pieces.sort_by_key(|piece| piece.0);
        let frame = |(frame, &terms): (usize, &usize)| {
            let layer = |layer: usize| {
                pieces.iter().flat_map(|piece| &piece.1[frame].layers[layer]).copied().collect()
            };
            AssembleFrame {
                terms,
                field: Field { layers: (0..self.alpha.ncols()).map(layer).collect() },
            }
        };
        let mut joins_at = vec![usize::MAX; self.fitted.data.train.len()];
        self.rows.iter().zip(1..).for_each(|(&row, count)| joins_at[row] = count);
        Ok(AssemblePicture {
            joins_at: canvas.rows.iter().map(|&row| joins_at[row]).collect(),
            frames: counts.iter().enumerate().map(frame).collect(),
            view: canvas.view,
        })
    }
}

impl StageReport for Assemble {
    fn bytes(data: &Dataset, _: usize) -> usize {
        // There is a score for each term.
        NUMBER_BYTES / 2 * data.train.len()
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let (train, terms) = (&fitted.data.train, RankedTerms::new(fitted)?);
        let count = (BUDGET / terms.alpha.len()).max(500);
        let rows = Stream::new(fitted.context.seed, Purpose::Display).subset(train.len(), count);
        let means = terms.scores(&rows)?;
        let scores: Vec<Real> =
            means.iter().map(|&mean| accuracy_or_mse(train, mean, fitted.precision())).collect();

        let (name, label) =
            if train.classes.is_some() { ("accuracy", "accuracy") } else { ("mse", "MSE") };
        let columns = vec![line_column(fitted, &terms.rows), OutputColumn::numbers(name, means)];
        findings.table("terms.csv", scores.len(), columns)?;
        findings.headline(format!("training {label} with all terms"), &[name]);
        findings.notes.extend(remarks::on_other_targets(fitted));
        if rows.len() < train.len() {
            findings
                .notes
                .push(format!("The scores are those of {} seeded training rows.", rows.len()));
        }
        Ok(Self {
            score: Keyed { key: name.to_owned(), value: scores[scores.len() - 1] },
            terms: scores.len(),
            selected: Chosen::of(fitted),
            score_by_terms: Keyed { key: format!("{name}_by_terms"), value: scores },
            picture: Canvas::new(&fitted.trained, Framing::default())?
                .map(|canvas| terms.picture(canvas))
                .transpose()?,
        })
    }
}
