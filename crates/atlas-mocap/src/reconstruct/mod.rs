//! From image points to poses.

mod baselines;
mod bearing;
mod image;
mod params;
mod posterior;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use atlas_core::{Observer, Progress};
use atlas_linalg::Matrix;
use glam::DVec3;
use rayon::prelude::*;

use self::bearing::Search;
use self::image::Image;
pub use self::params::{ImageY, Lifting, ReconstructParams};
use self::posterior::{Misses, conditioner};
use crate::camera::{wrapped, yaw};
use crate::fit::USUAL_RATE;
use crate::smoothing::{noise_in_time, smoothed};
use crate::{MocapError, Motion, MotionModel, Note, Tracks, View};

/// Frames lifted between two calls of the observer.
const WAVE_FRAMES: usize = 8192;
/// Tracks whose body is this large, beside the model's, are taken to be in centimetres.
const LIFE_SIZE: std::ops::Range<f64> = 0.75..1.3;
/// The log-likelihood, in each frame, by which one way up must beat the other.
const CLEARLY_UPRIGHT: f64 = 3.0;
/// A miss beyond the noise of this many centimetres is more than one person differs from another.
const POOR_FIT: f64 = 8.0;

/// Poses, with what they were found under.
#[derive(Clone, Debug)]
pub struct Reconstruction {
    /// The model's joints in centimetres, with Y up. They move as in the image, which cannot show
    /// their distance from the camera. A frame with fewer than three joints seen is a gap.
    pub motion: Motion,
    /// The camera. If it was not given, the body is taken to face +Z on average.
    pub view: View,
    /// The mean direction that the body faces, in degrees from +Z towards +X.
    pub heading: f64,
    /// The centimetres in an image unit.
    pub scale: f64,
    /// Which way the image's y grows.
    pub image_y: ImageY,
    /// The standard deviation of the image's noise, in its own units.
    pub noise: f64,
    /// What was left out or inferred.
    pub notes: Vec<Note>,
    has_compass: bool,
}

impl Reconstruction {
    /// The truth as this can be compared with it. Given neither a camera nor a heading, nothing
    /// ties the result to the truth's compass, so the truth is turned to it.
    pub fn comparable(&self, truth: Motion) -> Result<Motion, MocapError> {
        Ok(if self.has_compass { truth } else { truth.turned(-self.motion.turn_towards(&truth)?) })
    }
}

impl ReconstructParams {
    /// Lifts the tracks of one person, seen by one camera. Joints are matched to the model's by
    /// name if both have names, and else in order.
    pub fn reconstruct(
        &self,
        model: &MotionModel,
        tracks: &Tracks,
    ) -> Result<Reconstruction, MocapError> {
        self.reconstruct_observed(model, tracks, &mut |_: Progress| ControlFlow::Continue(()))
    }

    /// Like [`reconstruct`](Self::reconstruct), telling `observer` of the progress.
    pub fn reconstruct_observed(
        &self,
        model: &MotionModel,
        tracks: &Tracks,
        observer: &mut dyn Observer,
    ) -> Result<Reconstruction, MocapError> {
        self.check_ranges()?;
        let (mut notes, order) = (Vec::new(), model.joints.canonical_order());
        let places = tracks.places_of(&model.joints, &mut notes)?;
        let tracks = tracks
            .pick(&model.features, &order.iter().map(|&joint| places[joint]).collect::<Vec<_>>());
        if self.lifting != Lifting::Posterior && tracks.gaps() > 0 {
            return Err(MocapError::HiddenJoints);
        }
        let mut image = Image::new(&tracks)?;
        let noise = self.noise.unwrap_or(image.noise);
        image.noise = noise;
        if self.smooth {
            image.smooth();
        }
        let heading = self.heading.or(model.keeps_heading.then_some(0.0));
        let bearing = self.view.zip(heading).map(|(view, heading)| view.azimuth + heading);
        let (image_y, elevation) = self.stand_up(model, &mut image, bearing)?;
        let (bearings, elevation) = match bearing {
            Some(bearing) => (vec![bearing; image.frames.len()], elevation),
            None => Search { model, image: &image }.bearings(
                elevation,
                self.view.is_none(),
                tracks.rate.unwrap_or(USUAL_RATE),
                heading.is_none(),
            )?,
        };
        // To the degree, so that frames share cameras.
        let bearings: Vec<f64> =
            bearings.iter().map(|found| bearing.unwrap_or(found.round())).collect();
        let [cosine, sine] = image::mean_of(
            bearings.iter().map(|bearing| [bearing.to_radians().cos(), bearing.to_radians().sin()]),
        );
        let usual = View { azimuth: sine.atan2(cosine).to_degrees(), elevation };
        let view = self.view.unwrap_or(View {
            azimuth: wrapped(usual.azimuth - heading.unwrap_or(0.0)),
            elevation,
        });

        let size = image.size(model, usual);
        let scale = self.scale.unwrap_or(if LIFE_SIZE.contains(&size) && !self.scale_by_size {
            1.0
        } else {
            size.recip()
        });
        // The posterior takes the body to the model's size; the baselines, as in the paper, do not.
        let size = if self.lifting == Lifting::Posterior { size } else { scale.recip() };
        let lifted = self.lift(model, &image, size, (&bearings, elevation), observer)?;
        let sparse = tracks.frames() - image.frames.len();
        let found = [
            (sparse > 0).then_some(Note::SparseFrames(sparse)),
            (self.image_y.is_none() && image_y == ImageY::Down).then_some(Note::ImageYDown),
            (self.scale.is_none() && scale != 1.0).then_some(Note::ScaleBySize(scale)),
            (lifted.misfit > POOR_FIT).then_some(Note::PoorFit { misfit: lifted.misfit }),
        ];
        notes.extend(found.into_iter().flatten());

        let [right, up] = view.axes();
        let mut values =
            Matrix::par_from_rows(tracks.frames(), lifted.poses.columns(), |frame, out| {
                let Ok(at) = image.frames.binary_search(&(frame as u32)) else {
                    return out.fill(f64::NAN);
                };
                let (turn, [x, y]) = (
                    yaw(bearings[at] - view.azimuth),
                    [0, 1].map(|axis| image.centres[at][axis] + size * lifted.shifts[at][axis]),
                );
                for (&joint, place) in order.iter().zip(lifted.poses.row(at).chunks(3)) {
                    (scale * (size * (turn * DVec3::from_slice(place)) + x * right + y * up))
                        .write_to_slice(&mut out[3 * joint..]);
                }
            });
        // Joints that come and go make the poses jump, however smooth the image is.
        if self.smooth && tracks.gaps() > 0 {
            values = smoothed(values.view(), noise_in_time(values.view()).unwrap_or(0.0)).0;
        }
        let (motion, heading) = (
            Motion { joints: model.joints.clone(), values, rate: tracks.rate },
            wrapped(usual.azimuth - view.azimuth),
        );
        let has_compass = self.view.is_some() || self.heading.is_some();
        Ok(Reconstruction { motion, view, heading, scale, image_y, noise, notes, has_compass })
    }

    /// Makes the image's y point up. Returns which way it pointed, and the elevation, roughly if unknown.
    fn stand_up(
        &self,
        model: &MotionModel,
        image: &mut Image,
        bearing: Option<f64>,
    ) -> Result<(ImageY, f64), MocapError> {
        let judge = |image: &Image| match self.view {
            Some(View { elevation, .. }) if self.image_y.is_some() => Ok((elevation, 0.0)),
            Some(View { elevation, .. }) => {
                Ok((elevation, Search { model, image }.survey(bearing, elevation)?))
            }
            None => Search { model, image }.rough_elevation(),
        };
        if let Some(image_y) = self.image_y {
            if image_y == ImageY::Down {
                image.flip();
            }
            return Ok((image_y, judge(image)?.0));
        }
        let up = judge(image)?;
        image.flip();
        let down = judge(image)?;
        if down.1 > up.1 + CLEARLY_UPRIGHT {
            return Ok((ImageY::Down, down.0));
        }
        image.flip();
        if up.1 > down.1 + CLEARLY_UPRIGHT {
            Ok((ImageY::Up, up.0))
        } else {
            Err(MocapError::UnknownImageY)
        }
    }

    fn lift(
        &self,
        model: &MotionModel,
        image: &Image,
        size: f64,
        (bearings, elevation): (&[f64], f64),
        observer: &mut dyn Observer,
    ) -> Result<Lifted, MocapError> {
        let (total, noise) = (bearings.len(), image.noise / size);
        let (images, mut poses) = (
            image.scaled(&(0..total as u32).collect::<Vec<_>>(), size),
            Matrix::zeros(total, model.atlas.features()),
        );
        let mut by_camera: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
        (0..).zip(bearings).for_each(|(frame, &bearing)| {
            by_camera.entry(wrapped(bearing).to_bits()).or_default().push(frame)
        });
        let mut done = 0;
        for (azimuth, frames) in by_camera {
            let view = View { azimuth: f64::from_bits(azimuth), elevation };
            let posterior = conditioner(model, view, noise)?;
            for wave in frames.chunks(WAVE_FRAMES) {
                observer
                    .observe(Progress::Placing { done, total })
                    .continue_value()
                    .ok_or(MocapError::Cancelled)?;
                let seen = images.view().select(wave);
                let found = match self.lifting {
                    Lifting::Posterior => posterior.expected_points(seen.view())?,
                    baseline => baselines::lift(model, baseline, view, seen.view())?,
                };
                wave.iter()
                    .zip(found.iter_rows())
                    .for_each(|(&frame, pose)| poses.row_mut(frame as usize).copy_from_slice(pose));
                done += wave.len();
            }
        }
        let axes: Vec<[DVec3; 2]> = bearings
            .par_iter()
            .with_min_len(1024)
            .map(|&azimuth| View { azimuth, elevation }.axes())
            .collect();
        let misses = Misses::new(images, &poses, &axes);
        if self.lifting == Lifting::Posterior {
            misses.correct(&mut poses, &axes, noise);
        }
        Ok(Lifted {
            poses,
            misfit: (misses.mean_square() - noise * noise).max(0.0).sqrt(),
            shifts: misses.shifts,
        })
    }
}

/// Poses in the model's frame and at its size.
struct Lifted {
    poses: Matrix<f64>,
    /// What each frame's centre in the image is off by.
    shifts: Vec<[f64; 2]>,
    misfit: f64,
}
