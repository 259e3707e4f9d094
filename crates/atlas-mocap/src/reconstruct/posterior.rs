//! The atlas's posterior given an image, and how far the image is trusted over it.

use atlas_core::{Conditioner, Observation};
use atlas_linalg::{Matrix, spaced_indices};
use glam::DVec3;
use rayon::prelude::*;

use super::image::{mean_of, minus};
use crate::{MocapError, MotionModel, View};

/// How far another person's joints stray from the model's, in centimetres.
const STRANGER: f64 = 3.0;
const SAMPLE_FRAMES: usize = 2000;

/// For images at the model's size, with this much noise and an unknown translation.
pub(super) fn conditioner(
    model: &MotionModel,
    view: View,
    noise: f64,
) -> Result<Conditioner<'_>, MocapError> {
    let joints = model.features.count();
    let (camera, shifts) =
        (view.matrix(joints), Matrix::from_fn(2, 2 * joints, |axis, at| f64::from(at % 2 == axis)));
    Ok(model.atlas.conditioner(
        Observation::new(camera.view()).noise(noise.hypot(STRANGER)).offsets(shifts.view()),
    )?)
}

/// What is left of each image point after its pose, and the translation that makes that least.
pub(super) struct Misses {
    values: Matrix<f64>,
    pub(super) shifts: Vec<[f64; 2]>,
}

impl Misses {
    pub(super) fn new(images: Matrix<f64>, poses: &Matrix<f64>, axes: &[[DVec3; 2]]) -> Self {
        let (width, mut shifts, mut values) =
            (images.columns(), vec![[0.0; 2]; images.rows()], images);
        let frames = values.values_mut().par_chunks_mut(width).zip(&mut shifts).enumerate();
        frames.with_min_len(64).for_each(|(frame, (misses, shift))| {
            let misses = misses.as_chunks_mut::<2>().0;
            misses
                .iter_mut()
                .zip(poses.row(frame).as_chunks().0)
                .for_each(|(miss, &place)| *miss = minus(*miss, View::see(axes[frame], place)));
            *shift = mean_of(misses.iter().copied());
            misses.iter_mut().for_each(|miss| *miss = minus(*miss, *shift));
        });
        Self { values, shifts }
    }

    pub(super) fn mean_square(&self) -> f64 {
        let sample = self.values.view().select(&spaced_indices(self.values.rows(), SAMPLE_FRAMES));
        mean_of(sample.values().iter().map(|&miss| [miss * miss; 2]))[0]
    }

    /// Moves each joint towards where the image shows it.
    ///
    /// A miss has a lasting part, which is this person's build and holds for a joint even when it
    /// is hidden, and a passing part, which is trusted as far as it is more than `noise`.
    pub(super) fn correct(&self, poses: &mut Matrix<f64>, axes: &[[DVec3; 2]], noise: f64) {
        let (joints, variance) = (self.values.columns() / 2, noise * noise);
        let lifted = |frame: usize, [x, y]: [f64; 2]| x * axes[frame][0] + y * axes[frame][1];
        let mut sums = vec![(DVec3::ZERO, variance / STRANGER.powi(2) + 1e-9); joints];
        for (frame, misses) in self.values.iter_rows().enumerate() {
            for (sum, &miss) in sums
                .iter_mut()
                .zip(misses.as_chunks().0)
                .filter(|(_, miss): &(_, &[f64; 2])| !miss[0].is_nan())
            {
                *sum = (sum.0 + lifted(frame, miss), sum.1 + 1.0);
            }
        }
        let lasting: Vec<DVec3> = sums.iter().map(|&(sum, count)| sum / count).collect();
        let passing = |frame: usize, joint: usize| {
            minus(
                self.values.row(frame).as_chunks().0[joint],
                View::see(axes[frame], lasting[joint].into()),
            )
        };
        let sample = spaced_indices(poses.rows(), SAMPLE_FRAMES);
        let trust = |joint: usize| {
            let squares = mean_of(
                sample.iter().map(|&frame| passing(frame as usize, joint).map(|miss| miss * miss)),
            );
            squares.map(|square| if square > variance { 1.0 - variance / square } else { 0.0 })
        };
        let trusts = Vec::from_fn(joints, trust);
        poses.values_mut().par_chunks_mut(3 * joints).with_min_len(64).enumerate().for_each(
            |(frame, pose)| {
                for (joint, place) in pose.chunks_mut(3).enumerate() {
                    let ([x, y], trust) = (passing(frame, joint), trusts[joint]);
                    let seen = if x.is_nan() {
                        DVec3::ZERO
                    } else {
                        lifted(frame, [trust[0] * x, trust[1] * y])
                    };
                    (DVec3::from_slice(place) + lasting[joint] + seen).write_to_slice(place);
                }
            },
        );
    }
}
