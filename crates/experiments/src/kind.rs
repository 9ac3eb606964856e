//! The kinds of stage.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fit,
    Ridge,
    Sweep,
    Bridge,
    Shrink,
    LineVsKernel,
    Assemble,
    Vote,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Fit,
        Self::Ridge,
        Self::Sweep,
        Self::Bridge,
        Self::Shrink,
        Self::LineVsKernel,
        Self::Assemble,
        Self::Vote,
    ];

    /// Whether it is about how well its model predicts. The others explain one fit.
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Fit | Self::Ridge | Self::Sweep)
    }

    /// The kind's name in the config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fit => "fit",
            Self::Ridge => "ridge",
            Self::Sweep => "sweep",
            Self::Bridge => "bridge",
            Self::Shrink => "shrink",
            Self::LineVsKernel => "line_vs_kernel",
            Self::Assemble => "assemble",
            Self::Vote => "vote",
        }
    }
}
