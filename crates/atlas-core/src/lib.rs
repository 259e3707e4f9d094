//! Learns a manifold as an atlas of overlapping affine charts (Pitelis, Russell and Agapito,
//! "Learning a Manifold as an Atlas", CVPR 2013).
//!
//! Each point lies in the *interior* of one chart, and all its neighbours are *members* of that
//! chart too. [`AtlasParams::fit`] minimises the members' squared distances from their charts plus
//! a cost for each chart, by graph cuts and PCA in turn. Every setting left unset is chosen
//! from the data. The fitted [`Atlas`] locates, denoises, imputes and scores new rows.
//!
//! ```
#![doc = include_str!("../examples/fit_a_circle.rs")]
//! ```

mod atlas;
mod columns;
mod error;
mod fit;
mod mixture;
mod observation;
mod params;
mod progress;
mod projections;
mod query;
mod reducer;
mod report;
mod setting;
mod skeleton;

pub use atlas::{Atlas, Chart, ChartId, PointId, Transition};
pub use atlas_linalg::{Matrix, MatrixView, Points, SparseMatrix};
pub use atlas_neighbours::NeighbourGraph;
pub use error::{FitError, QueryError};
pub use observation::{Conditioner, Observation};
pub use params::{AtlasParams, Recipe, Scale};
pub use petgraph;
pub use progress::{Observer, Progress};
pub use projections::Projections;
pub use query::{Located, to_working};
pub use reducer::Reducer;
pub use report::{FitReport, Round, Settings};
pub use setting::SettingError;
pub use skeleton::{Link, MOST_SEAM_DIM, Seam};
