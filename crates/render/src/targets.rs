//! What `ridge` and `sweep` share: each target's choice of λ, its errors and its diagnostics.

use ridgebook_experiments::path::{Solution, TargetPath, Targets};
use ridgebook_experiments::settings::Select;

use crate::canvas::{Drawing, Marker, Xy, colour};
use crate::chart::{KeyEntry, Panel, Pen, Scale, extent, page, record};
use crate::diagnostics;
use crate::draft::Draft;
use crate::format::{self, counted, short};
use crate::section::{Block, Caption, TextTable};

/// Targets that get figures of their own. The rest are in the table.
pub(crate) const DRAWN_TARGETS: usize = 3;
pub(crate) const LISTED_TARGETS: usize = 100;
/// A path this short shows its points, since a line alone would suggest values between them.
const FEW_POINTS: usize = 12;
/// The training error falls toward 0. The axis follows it down to this share of the other errors.
const TRAINING_DEPTH: f64 = 0.1;

/// One of a stage's targets, whatever the model.
#[derive(Clone, Copy)]
pub(crate) struct ShownTarget<'a> {
    /// Its place among the stage's targets.
    pub index: usize,
    pub name: &'a str,
    /// Whether the fit is linear ridge, like its baseline.
    pub is_linear: bool,
}

impl ShownTarget<'_> {
    /// The name of one of this target's figures: `u_curve`, then `u_curve_2` and so on.
    pub fn file(&self, name: &str) -> String {
        if self.index == 0 { name.to_owned() } else { format!("{name}_{}", self.index + 1) }
    }

    pub fn heading(&self) -> Block {
        Block::Heading(format!("Target: {}", self.name))
    }
}

/// A target with its path of λ.
pub(crate) struct ShownPath<'a> {
    pub shown: ShownTarget<'a>,
    pub path: &'a TargetPath,
}

impl<'a> ShownPath<'a> {
    pub fn all(targets: &'a Targets, is_linear: bool) -> Vec<Self> {
        let show = |(index, path): (usize, &'a TargetPath)| Self {
            shown: ShownTarget { index, name: &path.name, is_linear },
            path,
        };
        targets.0.iter().enumerate().map(show).collect()
    }

    pub fn selected(&self) -> &Solution {
        &self.path.selected.solution
    }

    fn criterion(&self) -> &'static str {
        match self.path.selected_by {
            Select::Loo => "leave-one-out error",
            Select::Gcv => "generalised cross-validation",
            Select::Kfold { .. } => "k-fold error",
            Select::Test => "test error",
        }
    }
}

/// A few sentences on the chosen λ and on how well the fit predicts.
pub(crate) fn summary(targets: &[ShownPath]) -> String {
    let [target] = targets else {
        return format!("Each of the {} has a λ of its own.", counted(targets.len(), "target"));
    };
    let (lambda, dimension) =
        (target.selected().lambda.value, target.selected().effective_dimension.value);
    let choice = match target.path.path.len() {
        1 => format!("The fit to {} is at λ = {}", target.path.name, short(lambda)),
        count => format!(
            "Among {count} values, {} chooses λ = {} for {}",
            target.criterion(),
            short(lambda),
            target.path.name
        ),
    };
    let scores = target
        .path
        .evaluation
        .as_ref()
        .map(|scores| diagnostics::verdict(scores, target.shown.is_linear));
    let scores = scores.unwrap_or_default();
    format!("{choice}, where the effective dimension is {}. {scores}", short(dimension))
}

/// Writes the first few targets in full. What `own` writes of each opens it, unless it is only a slice
/// of a fit to more features: then the held-out predictions come first.
pub(crate) fn write(
    draft: &mut Draft,
    targets: &[ShownPath],
    is_slice: bool,
    own: impl Fn(&mut Draft, &ShownPath),
) {
    if targets.len() > 1 {
        draft.table(overview(targets));
    }
    for target in targets.iter().take(DRAWN_TARGETS) {
        if targets.len() > 1 {
            draft.add(target.shown.heading());
        }
        let (evaluation, found) = (&target.path.evaluation, &target.path.diagnostics);
        let diagnose = |draft: &mut Draft| {
            if let (Some(evaluation), Some(found)) = (evaluation, found) {
                diagnostics::write(draft, &target.shown, evaluation, found);
            }
        };
        if is_slice {
            diagnose(draft);
        }
        own(draft, target);
        if target.path.path.len() > 1 {
            let text = format!(
                "Training error only rises with λ, so it cannot choose it. The chosen value has \
                 the least {}.",
                target.criterion().replace("generalised cross-validation", "GCV score")
            );
            let caption = Caption::new("Error against the penalty", text);
            draft.figure(&target.shown.file("u_curve"), caption, || u_curve(target));
        }
        if !is_slice {
            diagnose(draft);
        }
    }
}

fn overview(targets: &[ShownPath]) -> TextTable {
    let validation = format!("{} MSE", format::capitalised(targets[0].path.validation.label()));
    let mut header = vec!["Target", "λ", "Effective dimension", "Training MSE", &validation];
    header.extend(targets[0].selected().test_mse.map(|_| "Test MSE"));
    let rows = targets.iter().map(|target| {
        let point = target.selected();
        let validation = held_out(point).unwrap_or(f64::NAN);
        let numbers = [
            point.lambda.value,
            point.effective_dimension.value,
            point.train_mse.value,
            validation,
        ];
        let numbers = numbers.into_iter().chain(test(point)).map(short);
        std::iter::once(target.path.name.to_owned()).chain(numbers).collect()
    });
    let text = format!("Each at its chosen λ. Up to {DRAWN_TARGETS} are shown in full below.");
    TextTable::at_most(LISTED_TARGETS, Caption::new("The targets", text), header, rows)
}

fn u_curve(target: &ShownPath) -> Drawing {
    let path = target.path;
    let mut points: Vec<&Solution> = path.path.iter().collect();
    points.sort_by(|a, b| a.lambda.value.total_cmp(&b.lambda.value));
    let series = |error: fn(&Solution) -> Option<f64>| -> Vec<Xy> {
        points.iter().map(|point| (point.lambda.value, error(point).unwrap_or(f64::NAN))).collect()
    };
    let by_gcv = path.selected_by == Select::Gcv;
    let mut curves = vec![
        (
            "training",
            Pen::solid(colour::MUTED).wide(1.6).dashed(),
            series(|p| Some(p.train_mse.value)),
        ),
        (path.validation.label(), Pen::solid(colour::BLUE), series(held_out)),
        ("test", Pen::solid(colour::VERMILION), series(test)),
    ];
    curves.extend(by_gcv.then(|| ("GCV", Pen::solid(colour::GREEN), series(gcv))));
    curves.retain(|(.., curve)| curve.iter().any(|(_, error)| error.is_finite()));

    let errors = |skip: usize| curves.iter().skip(skip).flat_map(|(.., curve)| curve).map(|p| p.1);
    let (least, most) = extent(errors(1)).unwrap_or_default();
    let shown: Vec<_> = errors(0).filter(|error| *error >= TRAINING_DEPTH * least).collect();
    // An exact fit's error is rounding noise, which a log axis would show as a result.
    let log_from = if least > f64::EPSILON * most { 8.0 } else { f64::INFINITY };
    let up = Scale::of_sizes("mean squared error", &shown, log_from);
    let area = page(380.0);
    let panel = Panel::new(area, Scale::lambda(points.iter().map(|point| point.lambda.value)), up);

    let chosen = target.selected();
    let (colour, least) = match path.selected_by {
        Select::Loo | Select::Kfold { .. } => (colour::BLUE, held_out(chosen)),
        Select::Gcv => (colour::GREEN, gcv(chosen)),
        Select::Test => (colour::VERMILION, test(chosen)),
    };
    let mark = Marker::dot(5.5, colour).rimmed(colour::WHITE, 1.5);
    let rival =
        path.best_by_loo.as_ref().and_then(|best| Some((best.lambda.value, held_out(best)?)));
    let rival = rival.filter(|(lambda, _)| *lambda != chosen.lambda.value);
    let rival_mark = Marker::dot(4.5, colour::WHITE).rimmed(colour::BLUE, 2.0);
    let marks = record(|sheet| {
        let plot = panel.axes(sheet);
        plot.title(&format!("Error in {}", target.path.name));
        plot.rule(chosen.lambda.value, Pen::solid(colour.tint(0.55)).wide(1.0));
        for (_, pen, curve) in &curves {
            plot.line(curve.iter().copied(), *pen);
            for &point in curve.iter().filter(|point| points.len() <= FEW_POINTS || point.0 == 0.0)
            {
                plot.marker(point, Marker::dot(3.2, pen.colour));
            }
        }
        if let Some(point) = rival {
            plot.marker(point, rival_mark);
        }
        plot.marker((chosen.lambda.value, least.unwrap_or(f64::NAN)), mark);
    });
    let key = curves.iter().map(|(name, pen, _)| KeyEntry::line(*pen, *name));
    let choice = KeyEntry::marker(mark, format!("chosen: λ = {}", short(chosen.lambda.value)));
    let rival = rival.map(|(lambda, _)| {
        let text = format!("least {} error: λ = {}", path.validation.label(), short(lambda));
        KeyEntry::marker(rival_mark, text)
    });
    Drawing::still(area, marks).with_key(key.chain([choice]).chain(rival))
}

fn held_out(point: &Solution) -> Option<f64> {
    point.held_out_mse.value.value()
}

fn gcv(point: &Solution) -> Option<f64> {
    point.gcv?.value()
}

fn test(point: &Solution) -> Option<f64> {
    Some(point.test_mse?.value)
}
