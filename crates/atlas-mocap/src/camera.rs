//! Orthographic cameras.

use atlas_linalg::Matrix;
use glam::{DMat3, DVec3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::{Motion, Recording, Tracks};

/// The direction of a camera, in degrees. At azimuth 0 it looks at a body that faces +Z from the
/// front, with X to the right; at 90 the body faces right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The turn about the vertical.
    pub azimuth: f64,
    /// The height above the horizon.
    pub elevation: f64,
}

impl View {
    /// The directions of the image's x and y.
    pub(crate) fn axes(self) -> [DVec3; 2] {
        let ((sin_a, cos_a), (sin_e, cos_e)) =
            (self.azimuth.to_radians().sin_cos(), self.elevation.to_radians().sin_cos());
        [DVec3::new(cos_a, 0.0, sin_a), DVec3::new(sin_e * sin_a, cos_e, -sin_e * cos_a)]
    }

    pub(crate) fn see(axes: [DVec3; 2], place: [f64; 3]) -> [f64; 2] {
        axes.map(|axis| axis.dot(place.into()))
    }

    /// The camera as a matrix on whole poses.
    pub(crate) fn matrix(self, joints: usize) -> Matrix<f64> {
        let axes = self.axes();
        Matrix::from_fn(2 * joints, 3 * joints, |row, column| {
            if row / 2 == column / 3 { axes[row % 2][column % 3] } else { 0.0 }
        })
    }
}

/// The rotation that turns a body by `degrees` about the vertical, from facing +Z towards +X. A
/// camera at azimuth a then sees it as one at a + `degrees` saw it before.
pub(crate) fn yaw(degrees: f64) -> DMat3 {
    DMat3::from_rotation_y(degrees.to_radians())
}

/// The same angle within ±180.
pub(crate) fn wrapped(degrees: f64) -> f64 {
    180.0 - (180.0 - degrees).rem_euclid(360.0)
}

impl Motion {
    /// The image of the motion, in centimetres with y up.
    pub fn project(&self, view: View) -> Tracks {
        let axes = view.axes();
        self.map(|_, place| View::see(axes, place))
    }

    /// The motion turned by `degrees` about the vertical, from +Z towards +X.
    pub fn turned(&self, degrees: f64) -> Self {
        let rotation = yaw(degrees);
        self.map(|_, place| (rotation * DVec3::from(place)).into())
    }
}

impl<const N: usize> Recording<N> {
    /// The recording with Gaussian noise on each coordinate, and a share of its joints hidden at random.
    pub fn degraded(&self, noise: f64, hidden: f64, seed: u64) -> Self {
        let (mut random, mut degraded) = (ChaCha8Rng::seed_from_u64(seed), self.clone());
        for place in degraded.values.values_mut().as_chunks_mut::<N>().0 {
            *place = place.map(|x| x + noise * random.sample::<f64, _>(StandardNormal));
            if random.random::<f64>() < hidden {
                *place = [f64::NAN; N];
            }
        }
        degraded
    }
}
