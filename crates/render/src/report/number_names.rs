//! The name of a number, such as `sweep.path[0].test_mse`, in words.

/// The parts of a name that do not read as they are spelt. An empty phrase is left out.
const PHRASES: &[(&str, &str)] = &[
    ("evaluation", ""),
    ("targets", ""),
    ("variants", ""),
    ("ranking", ""),
    ("model", "the model"),
    ("linear", "the linear baseline"),
    ("constant", "the constant baseline"),
    ("selected", "the chosen fit"),
    ("best_by_loo", "the best fit by leave-one-out error"),
    ("path", "λ no."),
    ("folds", "fold"),
    ("train", "training"),
    ("rkhs_norm_sq", "squared norm of the fit"),
    ("abs_alpha", "size of coefficient"),
    ("coefficients", "coefficient"),
    ("residual", "sum of squared errors"),
    ("unpenalised_penalty", "penalty of the least-squares coefficients"),
    ("relative_gap", "relative gap between the two bills"),
    ("line_accuracy", "training accuracy of the line"),
    ("kernel_accuracy", "training accuracy of the kernel fit"),
    ("lambda", "penalty λ"),
    ("sigma", "bandwidth σ"),
];

/// Likewise the words of a part.
const WORDS: &[(&str, &str)] = &[
    ("mse", "mean squared error"),
    ("rmse", "RMSE"),
    ("mae", "MAE"),
    ("r2", "R²"),
    ("auc", "AUC"),
    ("gcv", "GCV score"),
    ("loo", "leave-one-out"),
    ("kfold", "k-fold"),
    ("train", "training"),
    ("se", "(standard error)"),
];

/// From the general to the particular, and with places counted from 1. The stage's name stays.
pub(super) fn in_words(name: &str) -> String {
    let look_up = |table: &[(&str, &'static str)], key: &str| {
        table.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    };
    let phrase = |part: &str| {
        let (key, place) = part.split_once('[').unwrap_or((part, ""));
        let words = || key.split('_').map(|word| look_up(WORDS, word).unwrap_or(word));
        let phrase =
            look_up(PHRASES, key).map_or_else(|| Vec::from_iter(words()).join(" "), str::to_owned);
        match place.trim_end_matches(']').parse::<usize>() {
            Ok(place) => format!("{phrase} {}", place.saturating_add(1)),
            Err(_) => phrase,
        }
    };
    let Some((stage, rest)) = name.split_once('.') else { return name.to_owned() };
    // A quoted name is the user's own, and may hold dots.
    let parts =
        rest.split('"').zip([false, true].into_iter().cycle()).flat_map(|(part, is_quoted)| {
            if is_quoted { vec![part.to_owned()] } else { part.split('.').map(phrase).collect() }
        });
    format!("{stage}: {}", Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_reads_as_words() {
        for (name, words) in [
            ("sweep.path[0].test_mse", "sweep: λ no. 1, test mean squared error"),
            ("my_fit.evaluation.linear.r2_se", "my_fit: the linear baseline, R² (standard error)"),
            ("a.importance.\"dose_2.5\"", "a: importance, dose_2.5"),
        ] {
            assert_eq!(super::in_words(name), words);
        }
    }
}
