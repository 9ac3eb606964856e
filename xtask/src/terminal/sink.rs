//! Where output goes. A reader that leaves early, as `head` does, is not a fault.

use std::io::{self, ErrorKind, Write};

/// A writer that remembers its first failure, however its callers wrap or drop the error.
pub struct Sink<W> {
    writer: W,
    failure: Option<io::Error>,
}

impl<W: Write> Sink<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, failure: None }
    }

    pub fn is_closed(&self) -> bool {
        self.failure.as_ref().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    }

    /// Takes the failure, unless it is a closed pipe.
    pub fn check(&mut self) -> io::Result<()> {
        if self.is_closed() { Ok(()) } else { self.failure.take().map_or(Ok(()), Err) }
    }

    fn attempt<T>(&mut self, act: impl FnOnce(&mut W) -> io::Result<T>) -> io::Result<T> {
        act(&mut self.writer).map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => self.failure.get_or_insert(error).kind().into(),
        })
    }
}

impl<W: Write> Write for Sink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush)
    }
}
