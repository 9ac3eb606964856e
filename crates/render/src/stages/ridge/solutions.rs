//! A target's coefficients along its path, in a table and in words.

use ridgebook_experiments::numbers::{Real, Reals};
use ridgebook_experiments::path::{Line, Solution, TargetPath};

use super::DIGITS;
use crate::format::{at_lambda, listed, real, short};
use crate::section::{Caption, TextTable};

/// A path up to this long is quoted at each λ, and a longer one only at the chosen λ.
const SHORT_PATH: usize = 5;
/// Up to this many coefficients are the stage's main result.
const FEW_COEFFICIENTS: usize = 3;

/// Lines, each with its λ.
pub(super) struct CoefficientPath<'a> {
    chosen: (f64, &'a Line),
    quoted: Vec<(f64, &'a Line)>,
}

impl<'a> CoefficientPath<'a> {
    pub fn of(target: &'a TargetPath) -> Self {
        let line = |solution: &'a Solution| {
            (
                solution.lambda.value,
                solution.line.as_ref().expect("a ridge stage reports its lines"),
            )
        };
        let chosen = line(&target.selected.solution);
        let is_short = target.path.len() <= SHORT_PATH;
        Self {
            chosen,
            quoted: if is_short { target.path.iter().map(line).collect() } else { vec![chosen] },
        }
    }

    fn coefficients(&self) -> &[(String, Real)] {
        &self.chosen.1.coefficients.0
    }

    pub fn has_few_coefficients(&self) -> bool {
        (1..=FEW_COEFFICIENTS).contains(&self.coefficients().len())
    }

    /// One coefficient at each quoted λ, or several at the chosen one.
    pub fn sentence(&self) -> String {
        if let [(column, _)] = self.coefficients() {
            let value = |&(lambda, line): &(f64, &Line)| {
                format!("{} {}", real(line.coefficients.0[0].1, DIGITS), at_lambda(lambda))
            };
            return format!(
                "The coefficient θ of {column} is {}.",
                listed(self.quoted.iter().map(value))
            );
        }
        let value =
            |(column, theta): &(String, Real)| format!("{} for {column}", real(*theta, DIGITS));
        let values = listed(self.coefficients().iter().map(value));
        format!("The coefficients θ {} are {values}.", at_lambda(self.chosen.0))
    }

    /// Each coefficient's name, and its value at the chosen λ.
    pub fn headlines(&self) -> Vec<(String, String)> {
        let named =
            |(column, theta): &(String, Real)| (format!("θ of {column}"), real(*theta, DIGITS));
        self.coefficients().iter().map(named).collect()
    }

    pub fn table(&self) -> TextTable {
        let row = |name: &str, number: &dyn Fn(&Line) -> Real| -> Vec<String> {
            let cells = self.quoted.iter().map(|(_, line)| real(number(line), DIGITS));
            std::iter::once(name.to_owned()).chain(cells).collect()
        };
        let mut rows =
            vec![row("Residual", &|line| line.residual), row("Penalty", &|line| line.penalty)];
        if matches!(self.chosen.1.intercept, Reals::One(intercept) if intercept.value != 0.0) {
            rows.push(row("Intercept", &|line| line.intercept.to_vec()[0]));
        }
        rows.extend(self.coefficients().iter().enumerate().map(|(index, (column, _))| {
            row(&format!("θ of {column}"), &|line| line.coefficients.0[index].1)
        }));
        let lambdas = self.quoted.iter().map(|&(lambda, _)| format!("λ = {}", short(lambda)));
        let text = "The objective's two terms, and the coefficients in the data's own units.";
        let header = std::iter::once(String::new()).chain(lambdas);
        TextTable::new(Caption::new("The solution", text), header, rows.into_iter())
    }
}
