//! One fit's squared norm, which the write-up calls its bill, summed twice: by its points and by the modes of its Gram matrix.

use ndarray::Axis;
use ridgebook_core::Precision;
use ridgebook_data::OutputColumn;
use serde::Serialize;

use crate::error::StageError;
use crate::findings::{Chosen, Findings, StageReport};
use crate::fitted::Fitted;
use crate::numbers::{Measure, Real, Unit};
use crate::remarks;
use crate::sampling::shown_rows;

#[derive(Debug, Clone, Serialize)]
pub struct Bridge {
    pub bill_by_points: Real,
    pub bill_by_modes: Real,
    pub relative_gap: Real,
    pub top_mode_share: Real,
    pub top_five_share: Real,
    pub selected: Chosen,
    /// In descending order of eigenvalue; there may be thousands.
    #[serde(skip)]
    pub modes: Vec<PricedMode>,
    /// αᵢ of each training row, or of at most 2,000 seeded ones.
    #[serde(skip)]
    pub alpha: Vec<f64>,
    #[serde(skip)]
    pub training_rows: usize,
    /// The training row with the largest |αᵢ|, which [`PricedMode::row_amount`] describes.
    #[serde(skip)]
    pub heaviest_row: usize,
    /// That row's line in its file.
    #[serde(skip)]
    pub heaviest_line: u64,
}

#[derive(Debug, Clone, Copy)]
pub struct PricedMode {
    pub eigenvalue: f64,
    /// How much of this mode one row's kernel function holds: λₖ uₖ\[i\].
    pub row_amount: f64,
    /// How much of this mode the fit holds: cₖ = λₖ (uₖ·α).
    pub amount: f64,
    /// The mode's line of the bill: cₖ²/λₖ.
    pub bill_line: f64,
}

impl StageReport for Bridge {
    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let (train, precision, predictor) =
            (&fitted.data.train, fitted.precision(), fitted.predictor());
        let (factorization, choice) =
            (fitted.factorization(), fitted.choices(&[fitted.selected().lambda])[0]);
        let alpha = factorization.alpha(&[choice])?.column(0).to_vec();
        let terms: Vec<usize> = (0..train.len()).filter(|&row| alpha[row] != 0.0).collect();
        let values = predictor.predict(train.x.select(Axis(0), &terms).view())?;
        let term = |(&row, value): (&usize, &f64)| alpha[row] * (value - predictor.intercepts()[0]);
        let by_points =
            terms.iter().zip(values.column(0)).map(term).fold(0.0, |sum, term| sum + term);

        let heaviest_row =
            precision.largest(1, alpha.iter().map(|alpha| alpha.abs())).pop().unwrap_or(0);
        let floor = Precision::FLOOR * factorization.rounding_scale();
        let modes = priced(&factorization.modes(choice, heaviest_row)?, floor);
        let lines: Vec<f64> = modes.iter().map(|mode| mode.bill_line).collect();
        let by_modes = lines.iter().fold(0.0, |sum, line| sum + line);
        let of_the_bill = |amount: f64| if by_modes > 0.0 { amount / by_modes } else { 0.0 };
        let order = precision.largest_first(&lines);
        let top_share = |count: usize| {
            let share = of_the_bill(order.iter().take(count).map(|&mode| lines[mode]).sum());
            Real { unit: Unit::Share, ..precision.ratio(share, 0.0) }
        };

        let columns = vec![
            OutputColumn::numbers("eigenvalue", modes.iter().map(|mode| mode.eigenvalue)),
            OutputColumn::numbers("amount", modes.iter().map(|mode| mode.amount)),
            OutputColumn::numbers("bill_line", lines.iter().copied()),
        ];
        findings.table("modes.csv", modes.len(), columns)?;
        findings.headline("bill by points", &["bill_by_points"]);
        findings.headline("bill by modes", &["bill_by_modes"]);
        findings.notes.extend(remarks::on_other_targets(fitted));
        if let Some([first, _, _, ..]) = fitted.classes() {
            findings.notes.push(format!("This stage prices the fit of {first} against the rest."));
        }
        Ok(Self {
            bill_by_points: precision.norm(by_points),
            bill_by_modes: precision.norm(by_modes),
            relative_gap: precision.ratio(of_the_bill((by_points - by_modes).abs()), 10.0),
            top_mode_share: top_share(1),
            top_five_share: top_share(5),
            selected: Chosen::of(fitted),
            modes,
            alpha: shown_rows(train.len(), fitted.context.seed)
                .into_iter()
                .map(|row| alpha[row])
                .collect(),
            training_rows: train.len(),
            heaviest_row,
            heaviest_line: train.lines[heaviest_row],
        })
    }
}

/// Fixes what an eigensolver leaves open. Each mode is signed so that the fit holds a positive
/// amount of it, and among equal eigenvalues the first mode is the one along the fit.
fn priced(modes: &[ridgebook_core::Mode], floor: f64) -> Vec<PricedMode> {
    let mut priced = Vec::with_capacity(modes.len());
    for equal in
        modes.chunk_by(|a, b| a.eigenvalue - b.eigenvalue <= floor.min(1e-6 * a.eigenvalue))
    {
        let alpha = equal.iter().map(|mode| mode.alpha * mode.alpha).sum::<f64>().sqrt();
        let along = equal.iter().map(|mode| mode.alpha * mode.row).sum::<f64>()
            / alpha.max(f64::MIN_POSITIVE);
        let line: f64 = equal.iter().map(|mode| mode.eigenvalue * mode.alpha * mode.alpha).sum();
        priced.extend(equal.iter().enumerate().map(|(index, mode)| {
            let (eigenvalue, first) = (mode.eigenvalue.max(0.0), f64::from(index == 0));
            let (row_amount, amount) = (first * eigenvalue * along, first * eigenvalue * alpha);
            PricedMode { eigenvalue, row_amount, amount, bill_line: first * line.max(0.0) }
        }));
    }
    priced
}
