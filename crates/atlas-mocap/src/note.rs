//! What users should be told.

use std::fmt;

use crate::Up;

/// Something that was odd, left out, or inferred and not given.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Note {
    FrameCount { claimed: usize, found: usize },
    UnusedColumns(Vec<String>),
    PassedOver(String),
    ComputedPoints(Vec<String>),
    MarkerCount { claimed: usize, found: usize },
    UnitBySize(&'static str),
    Up(Up),
    ExtraJoints(Vec<String>),
    AbsentJoints(Vec<String>),
    UnseenJoints(Vec<String>),
    SparseFrames(usize),
    UnknownFront,
    Backwards,
    UnlikeFirst { recording: usize },
    ZerosHidden(usize),
    ImageYDown,
    ScaleBySize(f64),
    PoorFit { misfit: f64 },
}

fn some(names: &[String]) -> String {
    let shown: Vec<String> = names.iter().take(6).map(|name| format!("{name:?}")).collect();
    shown.join(", ")
        + &if names.len() > 6 { format!(" and {} more", names.len() - 6) } else { String::new() }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FrameCount { claimed, found } => write!(out, "the header claims {claimed} frames, but the file ends after frame {found}"),
            Self::UnusedColumns(names) => write!(out, "these columns are no joint's coordinates: {}", some(names)),
            Self::PassedOver(what) => out.write_str(what),
            Self::ComputedPoints(names) => write!(out, "these points are angles, forces or the like, so they are left out: {}", some(names)),
            Self::MarkerCount { claimed, found } => write!(out, "the header claims {claimed} markers, but the file has {found}"),
            Self::UnitBySize(unit) => write!(out, "no unit is stated; the body's size suggests {unit} (--unit overrides)"),
            Self::Up(up) => write!(out, "the body stands along {up}, which is taken as up (--up overrides)"),
            Self::ExtraJoints(names) => write!(out, "the model has no joints {}", some(names)),
            Self::AbsentJoints(names) => write!(out, "these joints are absent, so they count as hidden: {}", some(names)),
            Self::UnseenJoints(names) => write!(out, "these joints are never seen, so they are left out: {}", some(names)),
            Self::SparseFrames(count) => write!(out, "frames with too few joints to use: {count}"),
            Self::UnknownFront => out.write_str("neither names nor travel show which way the body faces, so the first recording is taken to face +Z"),
            Self::Backwards => out.write_str("by its left and right the body moves backwards; if it does not, the coordinates are left-handed, so negate one axis"),
            Self::UnlikeFirst { recording } => write!(out, "the mean pose of recording {recording} is far from the first one's; are its joints, unit and axes the same?"),
            Self::ZerosHidden(count) => write!(out, "points at exactly (0, 0) are taken as hidden: {count}"),
            Self::ImageYDown => out.write_str("the image's y is taken to point down (--image-y overrides)"),
            Self::ScaleBySize(scale) => write!(out, "the body is taken to be as large as the model's, at {scale:.4} cm to an image unit (--scale overrides)"),
            Self::PoorFit { misfit } => write!(out, "the model misses the image by {misfit:.0} cm; check the view, the joints' names and any stray points, or fit motion of this kind"),
        }
    }
}
