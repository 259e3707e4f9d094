//! Units of length, stated or told from the size of the body.

use atlas_core::SettingError;

use super::Flaw;
use crate::{MocapError, Motion, Note};

/// The unit of the CMU database, which its conversions to BVH keep.
const CMU_UNIT: f64 = 2.54 / 0.45;
const UNITS: [(&str, f64); 5] =
    [("cm", 1.0), ("m", 100.0), ("mm", 0.1), ("in", 2.54), ("cmu", CMU_UNIT)];

/// The centimetres in `mm`, `cm`, `m`, `in`, or `cmu`, the unit of the CMU database.
pub fn centimetres_in(unit: &str) -> Option<f64> {
    UNITS.iter().find(|known| known.0.eq_ignore_ascii_case(unit.trim())).map(|known| known.1)
}

impl Motion {
    /// The motion in centimetres, given how many there are in its unit. By default that is the one
    /// of mm, cm and m that makes the body as large as a person.
    pub fn in_centimetres(&self, unit: Option<f64>) -> Result<(Self, Option<Note>), Flaw> {
        in_centimetres(self, unit, false)
    }
}

pub(super) fn in_centimetres(
    motion: &Motion,
    stated: Option<f64>,
    is_whole_body: bool,
) -> Result<(Motion, Option<Note>), Flaw> {
    SettingError::check([("the unit", stated, (1e-6..=1e6, "from 1e-6 to 1e6 cm"))])
        .map_err(MocapError::from)?;
    let (centimetres, note) = match stated {
        Some(centimetres) => (centimetres, None),
        None => unit_by_size(motion, is_whole_body)
            .map(|unit| (unit.1, Some(Note::UnitBySize(unit.0))))?,
    };
    let scaled = Motion::new(motion.joints.clone(), motion.values.view().map(|x| x * centimetres))?;
    Ok((scaled.with_rate(motion.rate), note))
}

/// A skeleton is a whole body, whose height tells more units apart than a set of markers can.
fn unit_by_size(motion: &Motion, is_whole_body: bool) -> Result<(&'static str, f64), Flaw> {
    let size = motion.extents().into_iter().fold(0.0, f64::max);
    let (units, human) =
        if is_whole_body { (&UNITS[..], 105.0..215.0) } else { (&UNITS[..3], 40.0..260.0) };
    units.iter().find(|unit| human.contains(&(size * unit.1))).copied().ok_or(Flaw::NoUnit { size })
}
