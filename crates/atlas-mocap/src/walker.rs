//! A generated walk, for the demo and for tests.

use std::f64::consts::TAU;

use atlas_linalg::Matrix;
use glam::DVec3;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Joints, Motion};

const RATE: f64 = 60.0;
const TRUNK: [&str; 4] = ["pelvis", "chest", "neck", "head"];
const LIMBS: [&str; 7] = ["hip", "knee", "ankle", "toe", "shoulder", "elbow", "wrist"];

/// A stick figure with its own build and gait.
#[derive(Clone, Debug)]
pub struct Walker {
    /// Factors near 1 for size, leg length, width, stride, arm swing, bend and pace.
    traits: [f64; 7],
    phase: f64,
}

impl Walker {
    /// The figure that `seed` gives.
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Self {
            traits: [0.06, 0.04, 0.1, 0.15, 0.25, 0.2, 0.1]
                .map(|spread| 1.0 + random.random_range(-spread..spread)),
            phase: random.random(),
        }
    }

    /// At least one frame of it walking along +Z, at 60 frames a second.
    pub fn walk(&self, frames: usize) -> Motion {
        let sides = ["left", "right"]
            .into_iter()
            .flat_map(|side| LIMBS.map(|limb| format!("{side}_{limb}")));
        let limb_bones = |hip: usize| {
            [
                [0, hip],
                [hip, hip + 1],
                [hip + 1, hip + 2],
                [hip + 2, hip + 3],
                [2, hip + 4],
                [hip + 4, hip + 5],
                [hip + 5, hip + 6],
            ]
        };
        let bones = [[0, 1], [1, 2], [2, 3]]
            .into_iter()
            .chain(limb_bones(4))
            .chain(limb_bones(11))
            .collect();
        let joints =
            Joints::named(TRUNK.map(String::from).into_iter().chain(sides)).with_bones(bones);
        let values = Matrix::par_from_rows(frames.max(1), 3 * joints.count(), |frame, out| {
            self.pose(frame as f64 / RATE)
                .iter()
                .zip(out.chunks_mut(3))
                .for_each(|(place, out)| place.write_to_slice(out));
        });
        Motion { joints, values, rate: Some(RATE) }
    }

    fn pose(&self, seconds: f64) -> Vec<DVec3> {
        let [size, legs, width, stride, swing, bend, pace] = self.traits;
        let cycles = 0.9 * pace * seconds;
        let (phase, effort) = (TAU * (cycles + self.phase), 1.0 + 0.08 * (0.9 * seconds).sin());
        // A bone that hangs down, swung forwards by `angle` and outwards by `splay`.
        let hanging = |length: f64, angle: f64, splay: f64| {
            length * DVec3::new(splay, -angle.cos(), angle.sin())
        };
        let across =
            |half: f64, twist: f64| half * width * DVec3::new(twist.cos(), 0.0, twist.sin());
        let pelvis = DVec3::new(
            -2.5 * phase.cos(),
            88.0 * legs + 2.0 * (2.0 * phase).cos(),
            135.0 * stride * cycles,
        );
        let neck = pelvis + DVec3::new(1.2 * phase.cos(), 52.0, 4.0 * bend);
        let mut places =
            vec![pelvis, pelvis.lerp(neck, 0.55), neck, neck + DVec3::new(0.0, 18.0, 3.0)];
        for side in [1.0, -1.0] {
            let (forward, lift) =
                (side * phase.sin(), (side * (phase + 0.5).cos()).max(0.0).powi(2));
            let thigh = 0.1 + 0.42 * stride * effort * forward;
            let shin = thigh - 0.12 - 0.95 * bend * lift;
            let hip = pelvis + across(9.0 * side, 0.12 * phase.sin());
            let knee = hip + hanging(43.0 * legs, thigh, 0.04 * side * lift);
            let ankle = knee + hanging(41.0 * legs, shin, -0.06 * side * (1.0 - lift));
            let arm = -0.4 * swing * effort * forward;
            let shoulder = neck + across(18.0 * side, -0.1 * phase.sin()) - 3.0 * DVec3::Y;
            let elbow = shoulder + hanging(29.0, arm, 0.1 * side);
            let wrist = elbow + hanging(26.0, 1.6 * arm + 0.5 * bend, 0.2 * side * forward);
            places.extend([
                hip,
                knee,
                ankle,
                ankle + hanging(17.0, 0.7 * shin + 1.35, 0.15 * side),
                shoulder,
                elbow,
                wrist,
            ]);
        }
        places.iter().map(|&place| size * place).collect()
    }
}
