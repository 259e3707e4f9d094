//! What can go wrong.

use atlas_core::{FitError, QueryError, SettingError};

/// A recording could not be made, learnt or lifted. Frames and recordings count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum MocapError {
    #[error("there are no frames or no joints")]
    Empty,
    #[error("{columns} columns are not {coordinates} for each joint")]
    Width { columns: usize, coordinates: usize },
    #[error("in frame {frame}, {joint} is beyond ±1e15")]
    BadValue { frame: usize, joint: String },
    #[error(
        "there are {found} joints where {expected} are needed, and without names they can only be matched in order"
    )]
    JointCount { found: usize, expected: usize },
    #[error(
        "only {matched} joints have the expected names, where ten or half are needed: {absent} and others are absent, while there are {strange}; rename them with --joint-map"
    )]
    JointNames { matched: usize, absent: String, strange: String },
    #[error("there is no joint {0:?} to rename")]
    UnknownJoint(String),
    #[error("two joints would be called {0:?}")]
    RepeatedJoint(String),
    #[error("the body does not stand clearly along Y or Z; say which way is up with --up")]
    UnknownUp,
    #[error("no frame shows {least} joints that are apart")]
    TooFewJoints { least: usize },
    #[error("a model can have at most {limit} joints, not {joints}")]
    TooManyJoints { joints: usize, limit: usize },
    #[error("there are {found} frames where {expected} are needed")]
    FrameCount { found: usize, expected: usize },
    #[error(transparent)]
    BadSetting(#[from] SettingError),
    #[error("the baselines need every joint in every frame; the posterior does not")]
    HiddenJoints,
    #[error("the image could be either way up; say which with --image-y")]
    UnknownImageY,
    #[error("the reconstruction was cancelled")]
    Cancelled,
    #[error("recording {number}: {error}")]
    InRecording { number: usize, error: Box<MocapError> },
    #[error(transparent)]
    Fit(#[from] FitError),
    #[error(transparent)]
    Query(#[from] QueryError),
}
