//! `changelog`: what each release changed, for users who have no checkout.

use super::Exit;
use crate::terminal::say;

pub fn run() -> Exit {
    say!("{}", include_str!("../../../CHANGELOG.md").trim_end());
    Exit::Matches
}
