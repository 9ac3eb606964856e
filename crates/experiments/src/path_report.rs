//! Reports each target's path and evaluation, with their headlines, tables and remarks.

use ridgebook_core::{Path, PathPoint};
use ridgebook_data::OutputColumn;

use crate::diagnostics::scores::score;
use crate::diagnostics::{HEADLINE_TARGETS, assess};
use crate::error::StageError;
use crate::evaluation::{Assessment, HeldOut};
use crate::findings::Findings;
use crate::fitted::Fitted;
use crate::numbers::{Measure, Named, OrUndefined, Real};
use crate::path::{Line, Selected, Solution, TargetPath, Targets};
use crate::remarks;
use crate::settings::Select;
use crate::trained::Trained;

/// `line` gives a target's line at a step of its path, if the stage reports one.
pub fn report(
    fitted: &Fitted,
    findings: &mut Findings,
    line: impl Fn(usize, usize) -> Option<Line>,
) -> Result<Targets, StageError> {
    add_path_table(findings, fitted)?;
    findings
        .notes
        .extend(remarks::on_lambda(fitted).into_iter().chain(remarks::on_the_error(fitted)));
    let target = |index| target(fitted, index, |step| line(index, step));
    Ok(Targets((0..fitted.fit.paths.len()).map(target).collect()))
}

/// Adds each target's evaluation and diagnostics to its path.
pub fn assess_paths(
    Targets(targets): &mut Targets,
    trained: &Trained,
    findings: &mut Findings,
) -> Result<(), StageError> {
    let judged = trained.judge()?;
    for (target, found) in targets.iter_mut().zip(assess(trained, judged.as_ref(), findings)?) {
        let Assessment { evaluation, bare, diagnostics, .. } = found;
        (target.evaluation, target.bare, target.diagnostics) = (evaluation, bare, diagnostics);
    }
    if trained.classes().is_some() {
        let left_out =
            trained.left_out.iter().map(|own| (own.on, &trained.data.train, &own.scores));
        let tested = judged.iter().filter(|judged| judged.on == HeldOut::Test);
        let all = left_out.chain(tested.map(|test| (test.on, &*test.rows, &test.model.values)));
        let precision = trained.precisions[0];
        targets[0].selected.accuracies = all
            .map(|(on, rows, found)| (on.key("accuracy"), score(rows, found.view(), precision)))
            .collect();
    }
    add_headlines(findings, trained, targets);
    Ok(())
}

pub fn solution(fitted: &Fitted, point: &PathPoint) -> Solution {
    let precision = point.precision;
    let mse = |error: f64| precision.squared(error, 1.0);
    Solution {
        lambda: Real::exact(point.lambda),
        line: None,
        rkhs_norm_sq: precision.norm(point.rkhs_norm_sq),
        effective_dimension: precision
            .ratio(point.effective_dimension, (fitted.data.train.len() as f64).sqrt()),
        train_mse: mse(point.train_mse),
        held_out_mse: fitted
            .validation()
            .keyed("mse", OrUndefined::new(point.held_out_mse.map(mse))),
        gcv: (fitted.stage.select == Select::Gcv).then(|| OrUndefined::new(point.gcv.map(mse))),
        test_mse: point.test_mse.map(mse),
    }
}

fn target(fitted: &Fitted, index: usize, line: impl Fn(usize) -> Option<Line>) -> TargetPath {
    let Path { points, selected, best_held_out, .. } = &fitted.fit.paths[index];
    let path: Vec<Solution> = (0..points.len())
        .map(|step| Solution { line: line(step), ..solution(fitted, &points[step]) })
        .collect();
    let other_rule = matches!(fitted.stage.select, Select::Gcv | Select::Test) && path.len() > 1;
    TargetPath {
        name: fitted.target_name(index).to_owned(),
        selected_by: fitted.stage.select,
        validation: fitted.validation(),
        selected: Selected {
            solution: path[*selected].clone(),
            accuracies: Named(Vec::new()),
            sigma: fitted.sigma_numbers(),
        },
        best_by_loo: best_held_out.filter(|_| other_rule).map(|step| path[step].clone()),
        evaluation: None,
        bare: None,
        diagnostics: None,
        path,
    }
}

/// Adds to the evaluation's headlines, and stands in for them where there is none.
fn add_headlines(findings: &mut Findings, trained: &Trained, targets: &[TargetPath]) {
    let on = if trained.data.test.is_some() { HeldOut::Test } else { targets[0].validation };
    for (index, target) in targets.iter().enumerate().take(HEADLINE_TARGETS) {
        if target.evaluation.is_none() && target.bare.is_none() {
            let label = format!("{} MSE", on.label());
            findings.headline_of(trained, index, label, &["selected", &on.key("mse")]);
        }
    }
    if targets.len() == 1 {
        findings.headline("λ", &["selected", "lambda"]);
        findings.headline("effective dimension", &["selected", "effective_dimension"]);
    }
}

fn add_path_table(findings: &mut Findings, fitted: &Fitted) -> Result<(), StageError> {
    let points: Vec<_> = (fitted.fit.paths.iter().enumerate())
        .flat_map(|(target, path)| {
            path.points.iter().map(move |point| (fitted.target_name(target), point))
        })
        .collect();
    let column = |name: &str, read: fn(&PathPoint) -> Option<f64>| {
        OutputColumn::numbers(name, points.iter().map(|(_, point)| read(point).unwrap_or(f64::NAN)))
    };
    let mut columns = vec![
        OutputColumn::text("target", points.iter().map(|(name, _)| *name)),
        column("lambda", |point| Some(point.lambda)),
        column("rkhs_norm_sq", |point| Some(point.rkhs_norm_sq)),
        column("effective_dimension", |point| Some(point.effective_dimension)),
        column("train_mse", |point| Some(point.train_mse)),
        column(&fitted.validation().key("mse"), |point| point.held_out_mse),
        column("gcv", |point| point.gcv),
    ];
    columns.extend(fitted.data.test.is_some().then(|| column("test_mse", |point| point.test_mse)));
    findings.table("path.csv", points.len(), columns)
}
