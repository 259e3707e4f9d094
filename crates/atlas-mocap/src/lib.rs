//! 3D human motion from 2D points: motion files, orthographic cameras, and an atlas of poses that
//! supplies the depth.
//!
//! Lengths are in centimetres. Models and cameras take Y as up; [`Motion::upright`] turns a
//! recording that way. Whatever had to be inferred comes back as a [`Note`], for the user to see.
//!
//! ```
#![doc = include_str!("../examples/lift_a_walk.rs")]
//! ```

mod camera;
mod comparison;
mod error;
mod files;
mod fit;
mod joints;
mod model;
mod note;
mod reconstruct;
mod recording;
mod smoothing;
mod upright;
mod walker;

pub use atlas_core::{self, Matrix};
pub use camera::View;
pub use error::MocapError;
pub use files::{
    FileError, Flaw, MotionOptions, centimetres_in, parse_joint_map, read_tracks, write_motion,
    write_tracks,
};
pub use fit::MotionParams;
pub use joints::Joints;
pub use model::MotionModel;
pub use note::Note;
pub use reconstruct::{ImageY, Lifting, ReconstructParams, Reconstruction};
pub use recording::{Motion, Recording, Tracks};
pub use upright::Up;
pub use walker::Walker;
