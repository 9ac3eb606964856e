//! What a stage does, which its `kind` names.

use ridgebook_experiments::stages::Kind;

use super::keys::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// Fits a model, and reports on it as this kind does.
    Fit(Kind),
    /// Fits the model of another stage to fewer and fewer rows.
    LearningCurve,
    /// Ranks the held-out predictions of other stages.
    Compare,
    /// Runs a program of the user's own.
    Command,
}

impl Task {
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().map(Self::Fit).chain([
            Self::LearningCurve,
            Self::Compare,
            Self::Command,
        ])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Fit(kind) => kind.name(),
            Self::LearningCurve => "learning_curve",
            Self::Compare => "compare",
            Self::Command => "command",
        }
    }

    pub(super) fn takes(self, key: &Key) -> bool {
        match (self, key.name) {
            (_, "kind") | (Self::Compare, "stages") | (Self::LearningCurve, "model") => true,
            (
                task,
                "run" | "inputs" | "outputs" | "numbers" | "predictions" | "threads" | "memory",
            ) => task == Self::Command,
            (Self::Command, name) => name == "dataset",
            (Self::Fit(kind), name) => name != "stages" && (key.suits)(kind),
            _ => false,
        }
    }
}
