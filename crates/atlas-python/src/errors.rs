//! Rust's errors as Python's.

use std::error::Error;
use std::io;
use std::path::Path;

use atlas_core::FitError;
use atlas_io::{Fault, IoError};
use atlas_kernel::TrainError;
use atlas_mocap::{FileError, Flaw};
use atlas_model::ModelError;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

/// Any error of the libraries.
pub(crate) type Failure = Box<dyn Error + Send + Sync>;

/// The message with each option of the command line, such as `--max-rounds`, as a keyword.
pub(crate) fn in_keywords(message: &str) -> String {
    let word = |word: &str| match word.split_once("--") {
        Some((before @ ("" | "("), option)) => match option {
            "cost" => format!("{before}C"),
            _ => format!("{before}{}", option.replace('-', "_")),
        },
        _ => word.to_owned(),
    };
    message.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// `OSError` for a failure of the system, `MemoryError` for a job too large, else `ValueError`.
pub(crate) fn raise(error: impl Into<Failure>) -> PyErr {
    let error: Failure = error.into();
    let message = in_keywords(&error.to_string());
    let system = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ModelError::System(system)), _)
        | (_, Some(FileError::Table(IoError { fault: Fault::System(system), .. })))
        | (_, Some(FileError::Motion { flaw: Flaw::System(system), .. })) => Some(system),
        _ => None,
    };
    let is_memory = matches!(error.downcast_ref(), Some(FitError::Memory(_)))
        || matches!(
            error.downcast_ref(),
            Some(TrainError::Memory(_) | TrainError::Fit(FitError::Memory(_)))
        )
        || error.is::<atlas_linalg::MemoryError>();
    match system {
        Some(system) => io::Error::new(system.kind(), message).into(),
        None if is_memory => PyMemoryError::new_err(message),
        None => PyValueError::new_err(message),
    }
}

/// Like [`raise`], naming the model file.
pub(crate) fn raise_at(path: &Path) -> impl Fn(ModelError) -> PyErr {
    move |error| {
        let message = format!("{}: {error}", path.display());
        match error {
            ModelError::System(system) => io::Error::new(system.kind(), message).into(),
            _ => PyValueError::new_err(message),
        }
    }
}
