//! Named joints over time, in space or in an image.

use atlas_linalg::{Matrix, quantile, spaced_indices};
use rayon::prelude::*;

use crate::{Joints, MocapError, Note};

/// No body or image is this large, and squares of such values stay finite.
const LARGEST_VALUE: f64 = 1e15;

/// The places of some joints, with `N` coordinates each, frame by frame. NaN marks a hidden joint.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording<const N: usize> {
    pub(crate) joints: Joints,
    pub(crate) values: Matrix<f64>,
    pub(crate) rate: Option<f64>,
}

/// Joints in space, in centimetres.
pub type Motion = Recording<3>;
/// Joints in an image.
pub type Tracks = Recording<2>;

impl<const N: usize> Recording<N> {
    /// Takes a row for each frame, with the coordinates of each joint in turn. A joint that lacks
    /// one coordinate is hidden.
    pub fn new(joints: Joints, mut values: Matrix<f64>) -> Result<Self, MocapError> {
        if values.values().is_empty() {
            return Err(MocapError::Empty);
        }
        if values.columns() != N * joints.count() {
            return Err(MocapError::Width { columns: values.columns(), coordinates: N });
        }
        for (at, point) in values.values_mut().as_chunks_mut::<N>().0.iter_mut().enumerate() {
            if point.iter().any(|x| x.abs() > LARGEST_VALUE) {
                return Err(MocapError::BadValue {
                    frame: at / joints.count() + 1,
                    joint: joints.names()[at % joints.count()].clone(),
                });
            }
            if point.iter().any(|x| x.is_nan()) {
                *point = [f64::NAN; N];
            }
        }
        Ok(Self { joints, values, rate: None })
    }

    /// Sets the frames a second. A rate that is not positive counts as unknown.
    pub fn with_rate(self, rate: impl Into<Option<f64>>) -> Self {
        Self { rate: rate.into().filter(|rate| (1e-6..1e9).contains(rate)), ..self }
    }

    /// The joints.
    pub fn joints(&self) -> &Joints {
        &self.joints
    }

    /// A row for each frame.
    pub fn values(&self) -> &Matrix<f64> {
        &self.values
    }

    /// The frames a second, if known.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.values.rows()
    }

    /// The places of the joints in one frame.
    pub fn frame(&self, frame: usize) -> &[[f64; N]] {
        self.values.row(frame).as_chunks().0
    }

    /// The number of hidden joints in all frames together.
    pub fn gaps(&self) -> usize {
        self.values
            .values()
            .par_chunks(1 << 16)
            .map(|part| part.iter().filter(|x| x.is_nan()).count())
            .sum::<usize>()
            / N
    }

    /// Gives new names to joints, from pairs of old and new. It must [have](Joints::has) each old one.
    pub fn renamed(mut self, map: &[(String, String)]) -> Result<Self, MocapError> {
        self.joints = self.joints.renamed(map)?;
        Ok(self)
    }

    /// The recording of just these joints, [found](Joints::find) among its own. Others are hidden.
    pub fn matched_to(&self, joints: &Joints) -> Result<Self, MocapError> {
        Ok(self.pick(joints, &self.joints.find(joints)?))
    }

    /// Where each of `joints` is, with notes of those that either side lacks.
    pub(crate) fn places_of(
        &self,
        joints: &Joints,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Option<usize>>, MocapError> {
        let places = self.joints.find(joints)?;
        let absent: Vec<String> = joints
            .names()
            .iter()
            .zip(&places)
            .filter(|(_, place)| place.is_none())
            .map(|(name, _)| name.clone())
            .collect();
        let extra: Vec<String> = self
            .joints
            .names()
            .iter()
            .enumerate()
            .filter(|(at, _)| !places.contains(&Some(*at)))
            .map(|(_, name)| name.clone())
            .collect();
        let found = [
            (!absent.is_empty()).then_some(Note::AbsentJoints(absent)),
            (!extra.is_empty()).then_some(Note::ExtraJoints(extra)),
        ];
        let new: Vec<Note> =
            found.into_iter().flatten().filter(|note| !notes.contains(note)).collect();
        notes.extend(new);
        Ok(places)
    }

    pub(crate) fn pick(&self, joints: &Joints, places: &[Option<usize>]) -> Self {
        let values = Matrix::par_from_rows(self.frames(), N * places.len(), |frame, out| {
            for (out, place) in out.as_chunks_mut::<N>().0.iter_mut().zip(places) {
                *out = place.map_or([f64::NAN; N], |at| self.frame(frame)[at]);
            }
        });
        Self { joints: joints.clone(), values, rate: self.rate }
    }

    /// The recording with `change(frame, place)` for each place.
    pub fn map<const M: usize>(
        &self,
        change: impl Fn(usize, [f64; N]) -> [f64; M] + Sync,
    ) -> Recording<M> {
        let values = Matrix::par_from_rows(self.frames(), M * self.joints.count(), |frame, out| {
            out.as_chunks_mut::<M>()
                .0
                .iter_mut()
                .zip(self.frame(frame))
                .for_each(|(out, &place)| *out = change(frame, place));
        });
        Recording { joints: self.joints.clone(), values, rate: self.rate }
    }

    /// The mean of the joints that are seen in one frame; NaN if there are none.
    pub(crate) fn centroid(&self, frame: usize) -> [f64; N] {
        let seen = self.frame(frame).iter().filter(|place| !place[0].is_nan());
        let count = seen.clone().count() as f64;
        std::array::from_fn(|axis| seen.clone().map(|place| place[axis]).sum::<f64>() / count)
    }

    /// The recording with each frame's centroid moved to the origin.
    pub fn centred(&self) -> Self {
        let centroids = Vec::from_fn(self.frames(), |frame| self.centroid(frame));
        self.map(|frame, place| std::array::from_fn(|axis| place[axis] - centroids[frame][axis]))
    }

    /// How far the joints typically reach along each axis.
    pub(crate) fn extents(&self) -> [f64; N] {
        std::array::from_fn(|axis| {
            let extent = |frame: u32| {
                let along = self.frame(frame as usize).iter().map(|place| place[axis]);
                along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
            };
            let extents = spaced_indices(self.frames(), 200).into_iter().map(extent);
            quantile(&mut extents.filter(|extent| *extent > 0.0).collect::<Vec<_>>(), 0.5)
                .unwrap_or(0.0)
        })
    }
}
