//! Where the program lives, when another one has loaded it as a library.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

static LIBRARY: OnceLock<PathBuf> = OnceLock::new();

pub fn set_library(file: PathBuf) {
    LIBRARY.get_or_init(|| file);
}

/// The file that holds the program's code. Under Python, the executable is only the interpreter.
pub fn code_file() -> io::Result<PathBuf> {
    LIBRARY.get().cloned().map_or_else(std::env::current_exe, Ok)
}
