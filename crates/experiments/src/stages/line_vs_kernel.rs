//! The best straight line beside the kernel fit.

use ndarray::{Array2, Axis};
use ridgebook_core::{Holdout, Logistic, Predictor};
use ridgebook_data::Dataset;
use serde::Serialize;

use crate::baseline::{LOGISTIC_FOLDS, LinearBaseline};
use crate::canvas::{Canvas, Framing};
use crate::diagnostics::scores::score;
use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::findings::{Chosen, Findings, StageReport};
use crate::fitted::{Fitted, observations, unseen_scores};
use crate::numbers::{Keyed, Real};
use crate::remarks;
use crate::settings::Context;
use crate::view::{Field, View};

/// For classes the line is logistic regression and the scores are accuracies. For a quantity they are
/// linear ridge and mean squared errors.
#[derive(Debug, Clone, Serialize)]
pub struct LineVsKernel {
    #[serde(flatten)]
    pub line_train: Keyed<Real>,
    #[serde(flatten)]
    pub kernel_train: Keyed<Real>,
    #[serde(flatten)]
    pub line_held_out: Keyed<Option<Real>>,
    #[serde(flatten)]
    pub kernel_held_out: Keyed<Option<Real>>,
    pub selected: Chosen,
    #[serde(skip)]
    pub held_out_on: HeldOut,
    #[serde(skip)]
    pub picture: Option<LineVsKernelPicture>,
}

#[derive(Debug, Clone)]
pub struct LineVsKernelPicture {
    pub view: View,
    pub line: Field,
    pub kernel: Field,
}

/// The line, and its and the kernel fit's scores on rows that they have not seen.
struct BestLine {
    line: Predictor,
    on: HeldOut,
    unseen: [Option<Array2<f64>>; 2],
}

impl StageReport for LineVsKernel {
    fn needs_line(data: &Dataset, _: &Context) -> bool {
        data.train.classes.is_none()
    }

    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let (train, precision) = (&fitted.data.train, fitted.precision());
        let (BestLine { line, on, unseen: [line_unseen, kernel_unseen] }, measure, label) =
            match &fitted.trained.linear {
                None => (on_classes(fitted)?, "accuracy", "accuracy"),
                Some(line) => (on_a_quantity(fitted, line)?, "mse", "MSE"),
            };
        let trained = |name: &str, predictor: &Predictor| -> Result<_, StageError> {
            let value = score(train, predictor.predict(train.x.view())?.view(), precision);
            Ok(Keyed { key: format!("{name}_{measure}"), value })
        };
        let mut held_out = |name: &str, unseen: Option<Array2<f64>>| {
            let key = format!("{name}_{}", on.key(measure));
            findings.headline(format!("{name} {} {label}", on.label()), &[&key]);
            Keyed {
                key,
                value: unseen.map(|scores| score(fitted.judged_on().1, scores.view(), precision)),
            }
        };
        let (kernel_held_out, line_held_out) =
            (held_out("kernel", kernel_unseen), held_out("line", line_unseen));
        findings.notes.extend(
            remarks::on_the_error(fitted).into_iter().chain(remarks::on_other_targets(fitted)),
        );
        let picture = |canvas: Canvas| -> Result<_, StageError> {
            let line = canvas.evaluate(fitted, 1, |nodes| Ok(line.predict(nodes)?))?.swap_remove(0);
            Ok(LineVsKernelPicture {
                line,
                kernel: canvas.selected_field(fitted)?,
                view: canvas.view,
            })
        };
        let canvas =
            Canvas::new(&fitted.trained, Framing { test_rows: true, ..Framing::default() })?;
        Ok(Self {
            line_train: trained("line", &line)?,
            kernel_train: trained("kernel", fitted.predictor())?,
            line_held_out,
            kernel_held_out,
            selected: Chosen::of(fitted),
            held_out_on: on,
            picture: canvas.map(picture).transpose()?,
        })
    }
}

fn on_a_quantity(fitted: &Fitted, line: &LinearBaseline) -> Result<BestLine, StageError> {
    let left_out = || Some(fitted.trained.left_out.as_ref()?.scores.clone());
    let kernel_unseen = match unseen_scores(&fitted.fit, fitted.data)?.or_else(left_out) {
        None if fitted.selected().held_out_mse.is_some() => {
            Some(refitted(fitted, &fitted.fit.holdout)?)
        }
        known => known,
    };
    let unseen = [line.unseen.as_ref().map(|unseen| unseen.values.clone()), kernel_unseen];
    Ok(BestLine { line: line.predictor.clone(), on: fitted.judged_on().0, unseen })
}

fn on_classes(fitted: &Fitted) -> Result<BestLine, StageError> {
    let (train, fit) = (&fitted.data.train, &fitted.fit);
    let logistic =
        Logistic::fit(observations(train).problem(true), &fit.scales, fitted.context.seed)?;
    let line = logistic.predictor.clone();
    if let Some(test) = &fitted.data.test {
        let unseen = [Some(line.predict(test.x.view())?), unseen_scores(fit, fitted.data)?];
        return Ok(BestLine { line, on: HeldOut::Test, unseen });
    }
    let folds = match fitted.validation() {
        HeldOut::Kfold => fit.holdout.clone(),
        _ => fit.holdout.folds(LOGISTIC_FOLDS, fitted.context.seed),
    };
    let line_unseen = logistic.held_out(train.x.view(), &folds)?;
    let kernel_unseen = Some(refitted(fitted, &folds)?)
        .filter(|scores| scores.iter().all(|score| score.is_finite()));
    Ok(BestLine { line, on: HeldOut::Kfold, unseen: [Some(line_unseen), kernel_unseen] })
}

/// The first target's scores on each group of `holdout`, from the fit without it.
fn refitted(fitted: &Fitted, holdout: &Holdout) -> Result<Array2<f64>, StageError> {
    let choices = fitted.choices(&[fitted.selected().lambda]);
    let errors =
        fitted.factorization().held_out(&choices, holdout, true, fitted.context.progress)?;
    let observed =
        fitted.data.train.y.slice_axis(Axis(1), fitted.fit.paths[0].columns.clone().into());
    Ok(&observed - errors.residuals.unwrap_or_default())
}
