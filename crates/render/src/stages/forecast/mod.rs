//! A series: its forecasts against what came, what lies ahead, and its parts.

mod figures;

use ridgebook_experiments::evaluation::Evaluation;
use ridgebook_experiments::forecast::picture::ForecastPicture;
use ridgebook_experiments::forecast::report::{Forecast, TargetForecast};

use crate::diagnostics;
use crate::draft::Draft;
use crate::format::{self, percent, short};
use crate::section::{Caption, TextTable};
use crate::targets::{DRAWN_TARGETS, ShownTarget};

pub(super) fn write(draft: &mut Draft, forecast: &Forecast) {
    let targets = &forecast.targets.0;
    let subject = match forecast.series {
        1 => "A forecast of a series".to_owned(),
        count => format!("Forecasts of {count} series"),
    };
    let first = targets[0].assessment.evaluation.as_ref();
    let verdict = first.and_then(|found| verdict(&targets[0], found)).unwrap_or_default();
    draft.open(&subject, verdict + "The saved model is fitted on every row.");
    for (index, target) in targets.iter().enumerate().take(DRAWN_TARGETS) {
        let assessment = &target.assessment;
        let shown = ShownTarget { index, name: &assessment.name, is_linear: false };
        if targets.len() > 1 {
            draft.add(shown.heading());
        }
        if let Some(picture) = &target.picture {
            pictures(draft, &shown, picture, forecast.series);
        }
        if !target.horizons.is_empty() {
            draft.table(horizons(target));
        }
        if let Some(selected) = &target.selected {
            let text = "λ is the noise about the sum of kernels, whose weights stay as they are. The \
                        marginal likelihood chose it together with them.";
            let caption = Caption::new("Error against the penalty", text);
            draft.figure(&shown.file("u_curve"), caption, || figures::path(&target.path, selected));
        }
        if let (Some(evaluation), Some(found)) = (&assessment.evaluation, &assessment.diagnostics) {
            diagnostics::write(draft, &shown, evaluation, found);
        }
    }
}

/// Sentences that each end in a space.
fn verdict(target: &TargetForecast, found: &Evaluation) -> Option<String> {
    let scores = found.naive.as_ref()?;
    let repeated = target.season.as_deref().filter(|_| scores.naive != scores.last_value);
    let [own, naive] = [&found.model, &scores.naive].map(|own| format::real(own.error().value, 3));
    let band = found
        .coverage
        .map(|share| format!("The 95% band held {} of those rows. ", percent(share.value.value)));
    Some(format!(
        "On rows that came later, the forecast of {} has an RMSE of {own}. That {} repeating the last {}, with {naive}. {}",
        target.assessment.name,
        scores.gain_over_naive.standing().between(),
        repeated.unwrap_or("value"),
        band.unwrap_or_default(),
    ))
}

fn pictures(draft: &mut Draft, shown: &ShownTarget, picture: &ForecastPicture, series: usize) {
    let some = |count: usize| match count < series {
        true => format!(" These are the longest {count} of {series} series."),
        false => String::new(),
    };
    if !picture.tested.is_empty() {
        let text = "Each row was forecast by a model that saw only the rows before its test period. \
                    Of a long period, the start is shown.";
        let caption = Caption::new(
            "The forecast against what came",
            text.to_owned() + &some(picture.tested.len()),
        );
        draft.figure(&shown.file("test_forecast"), caption, || {
            figures::courses(picture, &picture.tested)
        });
    }
    if !picture.ahead.is_empty() {
        let text = "The saved model, from the last row on. A new row should fall inside the band 19 \
                    times in 20. `predict` gives the numbers for any dates.";
        let caption = Caption::new("What lies ahead", text.to_owned() + &some(picture.ahead.len()));
        draft
            .figure(&shown.file("forecast"), caption, || figures::courses(picture, &picture.ahead));
    }
    let how = if picture.multiplies { "The trend times the factors below it" } else { "Their sum" };
    let which = if series > 1 { " They are those of the longest series." } else { "" };
    let text = format!(
        "{how} is the saved model's fit. A cycle is shown over its last three turns.{which}"
    );
    draft.figure(&shown.file("parts"), Caption::new("The parts of the series", text), || {
        figures::parts(picture)
    });
}

fn horizons(target: &TargetForecast) -> TextTable {
    let starts = [0].into_iter().chain(target.horizons.iter().map(|own| own.steps));
    let rows = starts.zip(&target.horizons).map(|(before, own)| {
        let steps = match before + 1 {
            first if first >= own.steps => own.steps.to_string(),
            first => format!("{first} to {}", own.steps),
        };
        let errors = [own.rmse, own.last_value_rmse].map(|error| short(error.value));
        [steps, own.forecasts.to_string()]
            .into_iter()
            .chain(errors)
            .chain([percent(own.coverage.value)])
            .collect()
    });
    let text = format!(
        "Training rows, each forecast from an earlier origin. The band was widened by a factor of {} to \
         hold them. They also chose the weights, so these errors are a little optimistic.",
        short(target.widening.value)
    );
    let header = ["Steps ahead", "Forecasts", "RMSE", "RMSE of the last value", "Inside the band"];
    TextTable::new(
        Caption::new("Error by horizon", text),
        header,
        rows.collect::<Vec<_>>().into_iter(),
    )
}
