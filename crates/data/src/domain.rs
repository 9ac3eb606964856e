//! What the targets can be: the bounds of quantities, and which of two classes is positive.

use crate::encoder::{Quantity, Target};
use crate::error::{DataError, Result, quoted};
use crate::levels::{self, Matcher};
use crate::names;
use crate::rows::Rows;
use crate::spec::{DatasetSpec, Ends};

/// What is known of the targets beyond their values.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Domain {
    /// One for each quantity.
    pub bounds: Vec<Ends>,
    /// Of two classes, the one that sensitivity and the like refer to.
    pub positive: Option<usize>,
}

impl Domain {
    /// What `spec` asks for, and else what the training rows suggest.
    pub fn new(spec: &DatasetSpec, target: &Target, train: &Rows) -> Result<Self> {
        let domain = || {
            let bounds = bounds(spec, target, train).map_err(|error| error.for_key("bounds"))?;
            let positive = positive(spec, target, train).map_err(|error| error.for_key("positive"));
            Ok(Self { bounds, positive: positive? })
        };
        domain().map_err(|error: DataError| error.in_file(&spec.path))
    }

    /// A sentence on what holds, for each kind of bound.
    pub(crate) fn notes(&self, spec: &DatasetSpec, target: &Target) -> Vec<String> {
        let quantities = match target {
            Target::Quantities(quantities) => quantities,
            Target::Classes { names, .. } => {
                let note = |at: usize| format!("The `positive` class is {}.", quoted(&names[at]));
                return self.positive.map(note).into_iter().collect();
            }
        };
        let mut kinds: Vec<(String, Vec<&str>)> = Vec::new();
        for (quantity, &ends) in quantities.iter().zip(&self.bounds) {
            let words = match given(spec, quantity) {
                None if ends[0].is_some() => {
                    "0 or more, as in every training row; `bounds = false` lifts that".to_owned()
                }
                _ => in_words(ends),
            };
            match kinds.iter_mut().find(|kind| kind.0 == words) {
                Some((_, names)) => names.push(&quantity.name),
                None => kinds.push((words, vec![&quantity.name])),
            }
        }
        let note = |(words, names): (String, Vec<&str>)| {
            format!("Bounds of {}: {words}.", names::list(&names, 5))
        };
        kinds.into_iter().map(note).collect()
    }
}

fn in_words(ends: Ends) -> String {
    match ends {
        [Some(lower), Some(upper)] => format!("{lower} to {upper}"),
        [Some(lower), None] => format!("{lower} or more"),
        [None, Some(upper)] => format!("{upper} or less"),
        [None, None] => "none".to_owned(),
    }
}

fn given(spec: &DatasetSpec, quantity: &Quantity) -> Option<Ends> {
    let (names, ends): (Vec<&String>, Vec<&Ends>) = spec.bounds.by_column.iter().unzip();
    names::find(&names, &quantity.name).map(|at| *ends[at]).or(spec.bounds.everywhere)
}

fn bounds(spec: &DatasetSpec, target: &Target, train: &Rows) -> Result<Vec<Ends>> {
    let Target::Quantities(quantities) = target else {
        let mut written = spec.bounds.everywhere.iter().chain(spec.bounds.by_column.values());
        return match written.any(|ends| *ends != [None; 2]) {
            true => Err(DataError::new("the target holds classes", "Remove `bounds`")),
            false => Ok(Vec::new()),
        };
    };
    let known: Vec<&str> = quantities.iter().map(|quantity| quantity.name.as_str()).collect();
    if let Some(name) = spec.bounds.by_column.keys().find(|n| names::find(&known, n).is_none()) {
        return Err(names::unknown("target", &known, name));
    }
    let of_target = |(quantity, values): (&Quantity, ndarray::ArrayView1<f64>)| {
        let Some(ends @ [lower, upper]) = given(spec, quantity) else {
            return Ok([values.iter().all(|&value| value >= 0.0).then_some(0.0), None]);
        };
        let possible = lower.unwrap_or(f64::MIN)..=upper.unwrap_or(f64::MAX);
        values.iter().position(|value| !possible.contains(value)).map_or(Ok(ends), |row| {
            let problem = format!("{} is outside `bounds`, {}", values[row], in_words(ends));
            let error = DataError::new(problem, "Correct the cell, or widen `bounds`");
            Err(error.on_line(train.lines[row]).in_column(&quantity.name))
        })
    };
    quantities.iter().zip(train.y.columns()).map(of_target).collect()
}

fn positive(spec: &DatasetSpec, target: &Target, train: &Rows) -> Result<Option<usize>> {
    let Some(names) = target.classes().filter(|names| names.len() == 2) else {
        let problem = "`positive` names one of two classes, and the target does not have two";
        let refusal = || Err(DataError::new(problem, "Remove `positive`"));
        return spec.positive.as_ref().map_or(Ok(None), |_| refusal());
    };
    if let Some(name) = &spec.positive {
        let fix = format!("Set `positive` to one of {}", names::list(names, 2));
        let unknown = || DataError::new(format!("there is no class {}", quoted(name)), fix);
        return Matcher::new(names).find(&levels::name(name)).map(Some).ok_or_else(unknown);
    }
    let meanings = [0, 1].map(|at| levels::meaning(&names[at]));
    let affirms = meanings.iter().position(|meaning| meaning == "1" || meaning == "true");
    let second = train.classes.iter().flatten().filter(|&&class| class == 1).count();
    Ok(affirms.or(Some(usize::from(2 * second <= train.len()))))
}
