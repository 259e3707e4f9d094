//! Unwrapping an atlas, paths along it, and generated test shapes.
//!
//! An [`Unwrapping`] lays the charts out flat. It is made from the atlas alone, so new rows land in
//! the same picture, and flat coordinates map back to the data space. [`path`] finds a shortest way
//! along the manifold.
//!
//! ```
#![doc = include_str!("../examples/swiss_roll.rs")]
//! ```

mod error;
mod joints;
mod path;
mod routes;
mod shapes;
mod small;
mod unwrap;

pub use atlas_core::{self, Atlas, AtlasParams, Matrix};
pub use error::GeometryError;
pub use path::{Path, USUAL_STEPS, path};
pub use shapes::{Generated, Shape, ShapeError, ShapeParams};
pub use unwrap::{Cut, Unwrapping};
