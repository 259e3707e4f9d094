//! Point matrices, PCA, affine subspaces and batched residuals.
//!
//! Rows are points. Bulk arithmetic is in `f32`, on data that a [`Scaling`] has centred and brought
//! to unit size; sums and small decompositions are in `f64`. No result depends on the number of
//! threads.
//!
//! ```
#![doc = include_str!("../examples/fit_a_line.rs")]
//! ```

mod cholesky;
pub mod dense;
mod directions;
mod dot_table;
mod matrix;
mod memory;
mod panels;
mod pca;
mod points;
mod prefetch;
mod quantiles;
mod scaling;
mod sparse;
mod subspace;
pub mod vector;

pub use cholesky::SparseCholesky;
pub use dot_table::{distance_table, dot_table};
pub use matrix::{Matrix, MatrixView, ShapeError};
pub use memory::{MemoryError, check_memory, is_probing_memory};
pub use panels::Panels;
pub use pca::{Pca, Sample};
pub use points::{Part, Points, spaced_indices};
pub use quantiles::{column_quantiles, quantile};
pub use scaling::Scaling;
pub use sparse::{SparseMatrix, SparseRow};
pub use subspace::Subspace;
