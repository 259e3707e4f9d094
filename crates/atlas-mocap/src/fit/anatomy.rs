//! What the poses themselves show of a body: its two sides, and its bones.

use atlas_linalg::{Matrix, MatrixView, spaced_indices};
use glam::DVec3;

use super::alignment::Pose;
use crate::camera::yaw;

/// Mirrored joints must lie this close to their twins, as a share of the body's radius.
const SYMMETRY: f64 = 0.12;
/// How many degrees a body may be turned from its line of walk.
const ASKEW: f64 = 20.0;

/// A vertical plane through the centroid that reflects each joint onto its twin.
pub(super) struct Mirror {
    normal: DVec3,
    twins: Vec<usize>,
    misfit: f64,
}

impl Mirror {
    /// `None` unless the mean pose has two like sides.
    pub(super) fn find(mean: &Pose) -> Option<Self> {
        let places: Vec<DVec3> = mean.iter().map(|&place| place.into()).collect();
        let radius = (places.iter().map(|place| place.length_squared()).sum::<f64>()
            / places.len() as f64)
            .sqrt();
        // A flat body also mirrors front to back, with each joint as its own twin.
        let has_sides = |mirror: &Self| {
            2 * mirror.twins.iter().enumerate().filter(|&(at, &twin)| at != twin).count()
                >= places.len()
        };
        let mirrors =
            (0..90).map(|step| Self::across(yaw(2.0 * f64::from(step)) * DVec3::X, &places));
        let best = mirrors
            .filter(has_sides)
            .min_by(|a, b| a.misfit.total_cmp(&b.misfit))
            .filter(|best| best.misfit < SYMMETRY * radius)?;
        // Across the line of the walk, a body that is held askew is also learnt askew the other way.
        let is_near = |axis: &DVec3| axis.dot(best.normal).abs() > ASKEW.to_radians().cos();
        Some(Self {
            normal: [DVec3::X, DVec3::Z].into_iter().find(is_near).unwrap_or(best.normal),
            ..best
        })
    }

    /// Pairs the closest first, and then exchanges twins where that brings both closer.
    fn across(normal: DVec3, places: &[DVec3]) -> Self {
        let miss = |a: usize, b: usize| places[a].reflect(normal).distance_squared(places[b]);
        let mut pairs: Vec<(f64, usize, usize)> =
            (0..places.len()).flat_map(|a| (0..=a).map(move |b| (miss(a, b), a, b))).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut twins = vec![usize::MAX; places.len()];
        for &(_, a, b) in &pairs {
            if twins[a] == usize::MAX && twins[b] == usize::MAX {
                (twins[a], twins[b]) = (b, a);
            }
        }
        for &(_, a, b) in pairs.iter().cycle().take(3 * pairs.len()) {
            let (c, d) = (twins[a], twins[b]);
            if a != b
                && c != a
                && d != b
                && c != b
                && miss(a, b) + miss(c, d) < miss(a, c) + miss(b, d)
            {
                (twins[a], twins[b], twins[c], twins[d]) = (b, a, d, c);
            }
        }
        let misfit = (twins.iter().enumerate().map(|(at, &twin)| miss(at, twin)).sum::<f64>()
            / places.len() as f64)
            .sqrt();
        Self { normal, twins, misfit }
    }

    pub(super) fn reflect(&self, poses: MatrixView<'_, f64>) -> Matrix<f64> {
        Matrix::par_from_rows(poses.rows(), poses.columns(), |frame, out| {
            for (out, &twin) in out.chunks_mut(3).zip(&self.twins) {
                DVec3::from_slice(&poses.row(frame)[3 * twin..])
                    .reflect(self.normal)
                    .write_to_slice(out);
            }
        })
    }
}

/// The spanning tree of links that are short and keep their length (Prim's algorithm).
pub(super) fn bones(poses: MatrixView<'_, f64>) -> Vec<[usize; 2]> {
    const STRETCH: f64 = 10.0;
    let (sample, joints) = (poses.select(&spaced_indices(poses.rows(), 200)), poses.columns() / 3);
    let cost = |a: usize, b: usize| {
        let lengths = sample
            .iter_rows()
            .map(|row| DVec3::from_slice(&row[3 * a..]).distance(DVec3::from_slice(&row[3 * b..])));
        let [count, sum, squares] = lengths
            .filter(|x| !x.is_nan())
            .fold([0.0; 3], |[count, sum, squares], x| [count + 1.0, sum + x, squares + x * x]);
        (sum / count + STRETCH * (squares / count - (sum / count).powi(2)).max(0.0).sqrt())
            .min(f64::MAX)
    };
    let (mut open, mut bones): (Vec<(f64, [usize; 2])>, _) =
        ((1..joints).map(|joint| (cost(0, joint), [0, joint])).collect(), Vec::new());
    while let Some(cheapest) = (0..open.len()).min_by(|&a, &b| open[a].0.total_cmp(&open[b].0)) {
        let (_, bone @ [_, joined]) = open.swap_remove(cheapest);
        bones.push(bone);
        for link in &mut open {
            let offer = (cost(joined, link.1[1]), [joined, link.1[1]]);
            *link = if offer.0 < link.0 { offer } else { *link };
        }
    }
    bones
}

/// The half of the joints that stray farthest from their `mean` places.
pub(super) fn limbs(poses: MatrixView<'_, f64>, mean: &Pose) -> Vec<usize> {
    let sample = poses.select(&spaced_indices(poses.rows(), 500));
    let straying = |joint: usize| {
        let squares = sample
            .iter_rows()
            .map(|row| DVec3::from_slice(&row[3 * joint..]).distance_squared(mean[joint].into()));
        let seen = squares.filter(|square| !square.is_nan());
        seen.clone().sum::<f64>() / seen.count() as f64
    };
    let mut joints = Vec::from_fn(mean.len(), |joint| (straying(joint), joint));
    joints.sort_by(|a, b| b.0.total_cmp(&a.0));
    joints[..mean.len() / 2].iter().map(|&(_, joint)| joint).collect()
}
