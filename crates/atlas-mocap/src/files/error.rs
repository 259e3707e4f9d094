//! What can go wrong with a motion file.

use std::path::{Path, PathBuf};

use atlas_io::IoError;

use super::{MOST_JOINTS, MOST_VALUES};
use crate::MocapError;

/// What is wrong with a file's content.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Flaw {
    #[error("line {line}: {what}")]
    Line { line: usize, what: String },
    #[error("{0}")]
    Whole(String),
    #[error("it is over the limit of {MOST_JOINTS} joints or {MOST_VALUES} coordinates")]
    TooLarge,
    #[error("no skeleton was found beside it, or several; name one with --skeleton")]
    NoSkeleton,
    #[error(
        "it gives no unit of length, and its size of {size:.3} suggests none; give one with --unit"
    )]
    NoUnit { size: f64 },
    #[error("a TRC file needs the frames a second; give them with --rate")]
    NoRate,
    #[error(transparent)]
    Content(#[from] MocapError),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

impl Flaw {
    pub(super) fn at(self, path: &Path) -> FileError {
        FileError::Motion { path: path.to_owned(), flaw: self }
    }
}

/// A file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum FileError {
    #[error("{}: {flaw}", path.display())]
    Motion { path: PathBuf, flaw: Flaw },
    #[error(transparent)]
    Table(#[from] IoError),
}
