//! Fits the learnt model to a table, and says how.

use std::sync::Arc;

use ridgebook_core::{Data, Learner, LearntModel, MemberSummary, Observations, Options, Scale};
use ridgebook_data::Dataset;

use crate::baseline::LinearBaseline;
use crate::error::StageError;
use crate::evaluation::HeldOut;
use crate::explanation::Refit;
use crate::findings::Findings;
use crate::fitted::{arrays, observations};
use crate::fitted_model::{FittedModel, with_blanks};
use crate::memory::Overhead;
use crate::method::Method;
use crate::settings::{Context, Pin, Stage};
use crate::trained::{LeftOut, Trained, Training};

pub(crate) fn train<'a>(
    stage: &'a Stage,
    data: &'a Dataset,
    context: &'a Context,
) -> Result<(Trained<'a>, Findings), StageError> {
    let x = with_blanks(data.train.x.view(), &data.train_blanks, &data.encoder.features);
    let overhead = Overhead::new(stage, data, |_| if x.is_view() { 0 } else { 8 * x.len() });
    let Context { seed, engine, progress, .. } = *context;
    let memory = context.memory.saturating_sub(overhead.0);
    let learner = Learner { transform: stage.transform, seed, memory };
    let train = Observations { x: x.view(), ..observations(&data.train) };
    let rows = Data { train, test: None, ..arrays(data) };
    let needed = learner.memory_needed(&rows).map_err(|error| overhead.include(error.into()))?;
    overhead.reserve(needed, context)?;

    let options = Options { memory: needed, seed, engine, ..Options::default() };
    let linear = context.diagnostics.then(|| LinearBaseline::fit(stage, data, context, options));
    let linear = linear.transpose().map_err(|error| overhead.include(error))?;
    let fit = learner.fit(&rows, context.pinned.and_then(Pin::lesson), progress)?;
    let approximate = fit.model.is_approximate();
    let (model, lesson) = (Arc::new(fit.model), Arc::new(fit.lesson));
    let refit =
        Some(Refit::of_learnt(learner, Arc::clone(&model), Arc::clone(&lesson), data, context));
    let findings = Findings {
        headlines: Vec::new(),
        tables: Vec::new(),
        notes: Vec::new(),
        method: method(data, &model, fit.kept.len()),
        solver: Some(if approximate { "leaves" } else { "dense" }),
        selection: None,
        tuned: Some(Pin::Lesson(lesson)),
        unseen: None,
    };
    let left_out = LeftOut {
        on: HeldOut::LeaveOneOut,
        rows: fit.kept,
        scores: fit.left_out,
        spreads: fit.spreads,
        tuned_values: 0,
    };
    let training = Training {
        fitted: FittedModel::Learnt(model),
        precisions: fit.precisions,
        left_out: Some(left_out),
        linear,
        saw_test_rows: false,
    };
    Ok((Trained { refit, ..Trained::new(stage, data, context, training)? }, findings))
}

fn method(data: &Dataset, model: &LearntModel, kept: usize) -> Method {
    let mut objective =
        "The model is a blend of kernel ridge fits, each on its own learnt map of the features."
            .to_owned();
    if let [members] = &model.members()[..] {
        let members: Vec<String> = members.iter().map(described).collect();
        objective += &format!(" Their shares are: {}.", members.join("; "));
    }
    if data.train.classes.is_some() {
        objective += " Each class is coded as +1 against −1 for the rest.";
    }
    if model.is_approximate() {
        objective += " It is approximate: one fit on a few centres serves all rows, and overlapping \
            regions of them each fit what that leaves.";
    }
    let mut preprocessing =
        "A map stretches each number between its quantiles, gives each feature \
        and each level a scale, and may mix them."
            .to_owned();
    if !data.train_blanks.is_empty() {
        preprocessing += " A blank counts as a value of its own.";
    }
    let kept = match kept == data.train.len() {
        true => "Each part of the training rows was kept from that in turn".to_owned(),
        false => format!("{kept} training rows were kept from that"),
    };
    let selection = format!(
        "The maps and λ were learnt by gradient, on leave-one-out error or marginal likelihood. \
        {kept}, and their left-out errors set the shares and the calibration."
    );
    Method { objective, preprocessing, selection, approximate: model.is_approximate() }
}

fn described(MemberSummary { kernels, scale, share }: &MemberSummary) -> String {
    let scale = match scale {
        Scale::Plain => "",
        Scale::Root => " on the target's square root",
        Scale::Log => " on the target's logarithm",
    };
    format!("{:.0}% {}{scale}", 100.0 * share, kernels.join(" + "))
}
