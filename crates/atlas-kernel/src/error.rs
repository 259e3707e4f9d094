//! What can go wrong.

use atlas_core::{FitError, Observer, Progress, QueryError, SettingError};
use atlas_neighbours::SearchError;

/// A classifier or a kernel could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum TrainError {
    #[error("there are {labels} labels for {rows} rows")]
    LabelCount { labels: usize, rows: usize },
    #[error("no row has a label")]
    NoLabels,
    #[error("every label is {0:?}; a classifier needs at least two classes")]
    OneClass(String),
    #[error(
        "there are {classes} different labels, and at most {limit} classes can be learnt; are they measurements or names of rows?"
    )]
    TooManyClasses { classes: usize, limit: usize },
    #[error("a weight is given for {0:?}, which is not among the labels")]
    UnknownClass(String),
    #[error(transparent)]
    BadSetting(#[from] SettingError),
    #[error("{setting} does not apply to the method {method}")]
    UnusedSetting { setting: &'static str, method: crate::Method },
    #[error(
        "with this γ the slides' weights vanish for most rows; raise it, or use normalised weights"
    )]
    VanishingWeights,
    #[error(
        "--gamma is a length, near {usual:.3} for this data, and {given} would leave each row in one chart alone; \
         it is not the gamma of SVC or LIBSVM, so leave it out, or set --sigma to {:.3}, which is 1/√gamma",
        given.sqrt().recip()
    )]
    NarrowWeights { given: f64, usual: f64 },
    #[error(
        "a kernel matrix of {rows} × {columns} is over the limit of {limit} values; ask for it in parts"
    )]
    MatrixTooLarge { rows: usize, columns: usize, limit: usize },
    #[error("the training was cancelled")]
    Cancelled,
    #[error(transparent)]
    Fit(FitError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Memory(#[from] atlas_linalg::MemoryError),
}

impl From<FitError> for TrainError {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Cancelled => Self::Cancelled,
            other => Self::Fit(other),
        }
    }
}

impl From<SearchError> for TrainError {
    fn from(error: SearchError) -> Self {
        FitError::from(error).into()
    }
}

/// Tells the observer, and turns its `Break` into an error.
pub(crate) fn notify(observer: &mut dyn Observer, event: Progress) -> Result<(), TrainError> {
    observer.observe(event).continue_value().ok_or(TrainError::Cancelled)
}
