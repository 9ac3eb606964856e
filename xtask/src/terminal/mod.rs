//! What the user sees: results on standard output, progress and errors on standard error.

pub mod progress;
pub mod sink;
pub mod table;

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use sink::Sink;

static RESULTS: LazyLock<Mutex<Sink<io::Stdout>>> =
    LazyLock::new(|| Mutex::new(Sink::new(io::stdout())));

/// Prints a line of results.
macro_rules! say {
    ($($format:tt)*) => {
        $crate::terminal::print_line(format_args!($($format)*))
    };
}

/// Prints a line of progress or an error.
macro_rules! tell {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($format)*);
    }};
}

pub(crate) use {say, tell};

/// A failure must not stop a run that is writing files, so it waits for [`check_printed`].
pub fn print_line(line: std::fmt::Arguments) {
    let _ = writeln!(RESULTS.lock().unwrap_or_else(PoisonError::into_inner), "{line}");
}

/// Fails if results were lost, unless their reader had stopped listening.
pub fn check_printed() -> io::Result<()> {
    RESULTS.lock().unwrap_or_else(PoisonError::into_inner).check()
}

pub fn complain(error: &anyhow::Error) {
    tell!("error: {error:#}");
}

/// "1 stage" or "2 stages".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a `text` that has more than so many characters.
pub fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "_-./=".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// `value` to so many significant digits, with an exponent only where it is very large or small.
pub fn with_digits(value: f64, digits: usize) -> String {
    let leading = value.abs().log10().floor() as isize;
    match leading {
        _ if value == 0.0 => "0".to_owned(),
        -4..6 => format!("{value:.0$}", (digits - 1).saturating_add_signed(-leading)),
        _ => format!("{value:.0$e}", digits - 1),
    }
}
