//! Learning from labels on an atlas: chart kernels with a multi-class SVM, the nearest neighbour
//! within a chart, and the spreading of few labels over the manifold.
//!
//! [`ClassifierParams::train`] chooses the method and each setting left unset by cross-validation.
//! Rows without a label shape the atlas and carry the spreading. A [`ChartKernel`] gives kernel
//! matrices for other solvers.
//!
//! ```
#![doc = include_str!("../examples/two_rings.rs")]
//! ```

mod anchors;
mod chart_kernel;
mod classifier;
mod confusion;
mod error;
mod kernel;
mod labels;
mod layout;
mod nearest;
mod params;
mod placement;
mod propagation;
mod space;
mod svm;
mod training;
mod validation;

pub use atlas_core::{self, Atlas, AtlasParams, Matrix};
pub use chart_kernel::{ChartKernel, KernelParams, KernelSettings};
pub use classifier::{Classifier, Prediction, TrainReport};
pub use confusion::Confusion;
pub use error::TrainError;
pub use kernel::{Local, Weights};
pub use labels::Labels;
pub use params::{ClassWeight, ClassifierParams, Method};
