//! Why a request has no answer, and what to try instead.

use std::fmt;

use crate::say::{Voice, tell};

pub type Result<T> = std::result::Result<T, AppError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request, the config or a file that they name is at fault.
    Usage,
    /// No source held anything that we could read.
    NothingRead,
}

#[derive(Debug)]
pub struct AppError {
    pub kind: ErrorKind,
    message: String,
    /// Each takes a line of its own.
    hints: Vec<String>,
}

impl AppError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> AppError {
        AppError { kind, message: message.into(), hints: Vec::new() }
    }

    pub fn usage(message: impl Into<String>) -> AppError {
        AppError::new(ErrorKind::Usage, message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> AppError {
        self.hints.push(hint.into());
        self
    }
}

impl From<anyhow::Error> for AppError {
    fn from(error: anyhow::Error) -> AppError {
        AppError::usage(format!("{error:#}"))
    }
}

impl fmt::Display for AppError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hints.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl std::error::Error for AppError {}

/// The end of a message on a name that was not found: the closest one, if any is close.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, voice: Voice) -> String {
    let Some(nearest) = crate::text::nearest(name, known) else { return String::new() };
    tell!(voice, en: "; did you mean `{nearest}`?", zh: "；是不是指 `{nearest}`？")
}
