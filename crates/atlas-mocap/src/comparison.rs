//! How far one motion is from another.

use glam::DVec3;

use crate::{MocapError, Motion};

impl Motion {
    /// For each frame, the root mean square difference from `truth` over all coordinates. The two
    /// are first centred on the joints that both show; with none the frame has NaN.
    pub fn errors(&self, truth: &Self) -> Result<Vec<f64>, MocapError> {
        let error = |gaps: Vec<DVec3>| {
            let shift = gaps.iter().sum::<DVec3>() / gaps.len() as f64;
            (gaps.iter().map(|gap| gap.distance_squared(shift)).sum::<f64>()
                / (3 * gaps.len()) as f64)
                .sqrt()
        };
        let truth = self.paired(truth)?;
        let gaps = |frame| {
            self.frame(frame)
                .iter()
                .zip(truth.frame(frame))
                .map(|(&a, &b)| DVec3::from(a) - DVec3::from(b))
                .filter(|gap| !gap.is_nan())
                .collect()
        };
        Ok((0..self.frames()).map(gaps).map(error).collect())
    }

    /// The mean of the [`errors`](Self::errors), if any frame has one.
    pub fn error(&self, truth: &Self) -> Result<Option<f64>, MocapError> {
        let errors: Vec<f64> =
            self.errors(truth)?.into_iter().filter(|error| !error.is_nan()).collect();
        Ok((!errors.is_empty()).then(|| errors.iter().sum::<f64>() / errors.len() as f64))
    }

    /// The one turn that brings the centred motion closest to `other`.
    pub(crate) fn turn_towards(&self, other: &Self) -> Result<f64, MocapError> {
        let (from, to) = (self.centred(), self.paired(other)?.centred());
        let [along, across] =
            turn_evidence(from.values.values().as_chunks().0, to.values.values().as_chunks().0);
        Ok(across.atan2(along).to_degrees())
    }

    fn paired(&self, other: &Self) -> Result<Self, MocapError> {
        if other.frames() != self.frames() {
            return Err(MocapError::FrameCount { found: other.frames(), expected: self.frames() });
        }
        other.matched_to(&self.joints)
    }
}

/// The cosine and sine of the [yaw](crate::camera::yaw) that best takes `from` to `to`, times a weight.
pub(crate) fn turn_evidence(from: &[[f64; 3]], to: &[[f64; 3]]) -> [f64; 2] {
    let terms =
        from.iter().zip(to).map(|(a, b)| [a[0] * b[0] + a[2] * b[2], a[2] * b[0] - a[0] * b[2]]);
    terms
        .filter(|term| !term[0].is_nan())
        .fold([0.0; 2], |sum, term| [sum[0] + term[0], sum[1] + term[1]])
}
