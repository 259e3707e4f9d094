//! What can go wrong.

use atlas_graphcut::ProblemError;
use atlas_linalg::MemoryError;
use atlas_neighbours::SearchError;

use crate::SettingError;

/// An atlas could not be fitted. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum FitError {
    #[error("the data has {rows} rows and {columns} columns; a fit needs at least 2 and 1")]
    TooLittleData { rows: usize, columns: usize },
    #[error("the data has {rows} rows; at most {limit} can be fitted")]
    TooManyRows { rows: usize, limit: usize },
    #[error("row {row}, column {column} is {value:e}; values must lie within ±1e100")]
    BadValue { row: usize, column: usize, value: f64 },
    #[error(
        "row {row}, column {column} is {value:e}, over 1e14 times the spread of the data; if it marks a missing value, make it NaN"
    )]
    FarValue { row: usize, column: usize, value: f64 },
    #[error("the values vary by less than {extent:e}; multiply them up to at least 1e-100")]
    TooSmall { extent: f64 },
    #[error("feature {column} (from 0) has no values; drop it")]
    EmptyColumn { column: usize },
    #[error("{neighbours} neighbours were asked of {points} points; ask for fewer")]
    TooFewPoints { points: usize, neighbours: usize },
    #[error("charts of dimension {dim} do not fit in {features} features; ask for fewer")]
    DimTooLarge { dim: usize, features: usize },
    #[error(transparent)]
    BadSetting(#[from] SettingError),
    #[error("the neighbour graph has {graph} points and the data {rows} rows")]
    GraphSize { graph: usize, rows: usize },
    #[error("{features} features cannot be reduced to {components}; ask for 1 to {features}")]
    BadReduction { components: usize, features: usize },
    #[error("{0}; take fewer rows, or fewer columns with --reduce")]
    Memory(MemoryError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error("the fit was cancelled")]
    Cancelled,
    #[error(transparent)]
    Search(SearchError),
    #[error(transparent)]
    Costs(#[from] ProblemError),
}

impl From<MemoryError> for FitError {
    fn from(error: MemoryError) -> Self {
        Self::Memory(error)
    }
}

impl From<SearchError> for FitError {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Cancelled => Self::Cancelled,
            other => Self::Search(other),
        }
    }
}

/// A question could not be answered. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum QueryError {
    #[error("there are {found} columns where {expected} are needed")]
    WrongWidth { found: usize, expected: usize },
    #[error("row {row}, column {column} is {value}")]
    BadValue { row: usize, column: usize, value: f64 },
    #[error("row {row}, column {column} is missing, and a method without an atlas cannot fill it")]
    Gap { row: usize, column: usize },
    #[error("row {row} is over 1e14 times as far from the training data as that is wide")]
    TooFar { row: usize },
    #[error(transparent)]
    Search(#[from] SearchError),
}

impl QueryError {
    /// The error with other numbers for its row and column, such as those in a whole file.
    #[must_use]
    pub fn renumbered(mut self, rows_before: usize, new_column: impl Fn(usize) -> usize) -> Self {
        match &mut self {
            Self::TooFar { row } => *row += rows_before,
            Self::BadValue { row, column, .. } | Self::Gap { row, column } => {
                (*row, *column) = (rows_before + *row, new_column(*column));
            }
            Self::WrongWidth { .. } | Self::Search(_) => {}
        }
        self
    }
}
