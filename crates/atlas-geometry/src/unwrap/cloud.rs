//! The layout of charts that are curved or of many dimensions, which no picture can keep to scale.
//!
//! The atlas's landmarks keep their distances along the manifold if a flat space can hold those.
//! Otherwise linked ones attract and all others repel, as in t-SNE and UMAP. Each row goes among its nearest landmarks.

use atlas_core::{Atlas, Link, Points, QueryError};
use atlas_linalg::{Matrix, MatrixView, Sample, Scaling, dense, quantile};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Quality;
use super::geodesic::place_by_distances;
use super::stress::squared_gap;
use crate::joints::scaled_distance;
use crate::routes::{landmark_network, pieces};

/// Charts with up to this many dimensions more than the layout may still lie nearly flat in it.
const NEARLY_FLAT: usize = 3;
const EPOCHS: usize = 400;
const REPULSIONS: usize = 2;
/// The first component starts with this standard deviation.
const START_SPREAD: f64 = 4.0;
const LONGEST_STEP: f64 = 4.0;
/// The landmarks that a row is placed among.
const NEAREST: usize = 6;
/// Keeps their weights moderate.
const RIDGE: f64 = 0.1;

pub(super) struct Cloud {
    centres: Matrix<f64>,
    places: Matrix<f64>,
    /// The typical length of a link in the layout.
    spacing: f64,
    keeps_distances: bool,
}

impl Cloud {
    pub(super) fn new(atlas: &Atlas, components: usize) -> (Self, Quality) {
        let (centres, links) = atlas.landmarks();
        let ends = |link: &Link| link.ends.map(|end| end as usize);
        let true_length = |link: &Link| {
            scaled_distance(atlas, centres.row(ends(link)[0]), centres.row(ends(link)[1]))
        };
        let strengths = strengths(centres.rows(), links);
        let network = landmark_network(atlas, &centres, links);
        let by_distances = (atlas.dim() <= components + NEARLY_FLAT)
            .then(|| place_by_distances(&network, components))
            .flatten();
        let keeps_distances = by_distances.is_some();
        let places = by_distances.unwrap_or_else(|| {
            let mut random = ChaCha8Rng::seed_from_u64(atlas.report().settings().seed);
            let mut places = principal_start(atlas, &centres, components, &mut random);
            arrange(&mut places, links, &strengths, &mut random);
            places
        });

        let length =
            |link: &Link| squared_gap(places.row(ends(link)[0]), places.row(ends(link)[1])).sqrt();
        let strong = || {
            links
                .iter()
                .zip(&strengths)
                .filter(|(_, strength)| **strength > 0.5)
                .map(|(link, _)| link)
        };
        let spacing = quantile(&mut strong().map(length).collect::<Vec<_>>(), 0.5)
            .filter(|&spacing| spacing > 0.0)
            .unwrap_or(1.0);
        let ratios: Vec<f64> = strong()
            .map(|link| length(link) / true_length(link))
            .filter(|ratio| ratio.is_finite())
            .collect();
        // After the one scaling that suits the links best.
        let explained = ratios.iter().sum::<f64>().powi(2)
            / (ratios.len() as f64 * ratios.iter().map(|x| x * x).sum::<f64>());
        let distortion = (1.0 - explained).max(0.0).sqrt();
        let pieces = pieces(&network).len();
        (
            Self { centres, places, spacing, keeps_distances },
            Quality { cuts: Vec::new(), pieces, distortion },
        )
    }

    pub(super) fn transform(
        &self,
        atlas: &Atlas,
        rows: impl Points,
    ) -> Result<Matrix<f64>, QueryError> {
        let nearest = atlas.nearest_landmarks(rows, NEAREST)?;
        Ok(Matrix::par_from_rows(nearest.rows(), self.places.columns(), |row, out| {
            let near = nearest.row(row);
            let weights = if self.keeps_distances {
                self.rebuilding_weights(atlas, near)
            } else {
                self.closeness_weights(near)
            };
            blend(
                &self.places,
                near.iter().map(|&(landmark, _)| landmark as usize).zip(weights),
                out,
            );
        }))
    }

    /// The mix of landmarks that best rebuilds the row, from the Gram matrix of their offsets.
    fn rebuilding_weights(&self, atlas: &Atlas, near: &[(u32, f64)]) -> Vec<f64> {
        let landmark = |rank: usize| near[rank].0 as usize;
        let gram = Matrix::from_fn(near.len(), near.len(), |a, b| {
            let apart = if a == b {
                0.0
            } else {
                scaled_distance(atlas, self.centres.row(landmark(a)), self.centres.row(landmark(b)))
            };
            0.5 * (near[a].1 + near[b].1 - apart * apart)
        });
        let typical = near.iter().map(|(_, distance)| distance).sum::<f64>() / near.len() as f64;
        let mut weights = vec![1.0; near.len()];
        dense::solve_ridge(
            gram.view().map(|x| x / typical.max(f64::MIN_POSITIVE)),
            &vec![RIDGE; near.len()],
            &mut weights,
        );
        weights
    }

    /// A layout by forces is not linear even nearby, so there the closest landmarks decide.
    fn closeness_weights(&self, near: &[(u32, f64)]) -> Vec<f64> {
        let (home, closest) = (self.places.row(near[0].0 as usize), near[0].1);
        let weight = |&(landmark, distance): &(u32, f64)| {
            // A landmark in another cluster must not drag the row into the empty space between.
            let away = squared_gap(home, self.places.row(landmark as usize))
                / (4.0 * self.spacing).powi(2);
            let closeness = if distance > 0.0 { (closest / distance).powi(4) } else { 1.0 };
            closeness / (1.0 + away * away)
        };
        near.iter().map(weight).collect()
    }

    pub(super) fn inverse_transform(&self, places: MatrixView<'_, f64>) -> Matrix<f64> {
        Matrix::par_from_rows(places.rows(), self.centres.columns(), |row, out| {
            let gaps: Vec<f64> = self
                .places
                .iter_rows()
                .map(|place| squared_gap(place, places.row(row)) / self.spacing.powi(2))
                .collect();
            let least = gaps.iter().copied().fold(f64::MAX, f64::min);
            let weights = gaps.iter().map(|gap| (2.0 * (least - gap)).exp()).enumerate();
            blend(&self.centres, weights.filter(|&(_, weight)| weight > 1e-3), out);
        })
    }
}

/// The weighted mean of some rows.
fn blend(rows: &Matrix<f64>, weights: impl Iterator<Item = (usize, f64)> + Clone, out: &mut [f64]) {
    let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
    for (row, weight) in weights {
        out.iter_mut().zip(rows.row(row)).for_each(|(out, x)| *out += x * weight / total);
    }
}

/// The principal components keep the large-scale arrangement, which forces between neighbours
/// cannot find.
fn principal_start(
    atlas: &Atlas,
    centres: &Matrix<f64>,
    components: usize,
    random: &mut ChaCha8Rng,
) -> Matrix<f64> {
    let working =
        Scaling::with_units(centres.view(), atlas.column_units().to_vec()).apply(centres.view());
    let all: Vec<u32> = (0..working.rows() as u32).collect();
    let pca = Sample::new(working.view(), &all).quick_pca(components, None, 4);
    let scores = pca.subspace.all_coordinates(working.view());
    let factor = START_SPREAD / pca.variances.first().map_or(1.0, |variance| variance.sqrt());
    Matrix::from_fn(working.rows(), components, |row, at| {
        factor * scores.row(row).get(at).map_or(0.0, |&x| f64::from(x))
            + 0.01 * random.random::<f64>()
    })
}

/// Each link's share of the strongest at either end, the two ends combined as chances are.
fn strengths(landmarks: usize, links: &[Link]) -> Vec<f64> {
    let mut strongest = vec![f64::MIN_POSITIVE; landmarks];
    for link in links {
        link.ends
            .iter()
            .for_each(|&end| strongest[end as usize] = link.weight.max(strongest[end as usize]));
    }
    let strength = |link: &Link| {
        let [a, b] = link.ends.map(|end| link.weight / strongest[end as usize]);
        a + b - a * b
    };
    links.iter().map(strength).collect()
}

/// Stochastic descent on the cross-entropy between the links and a Cauchy kernel in the layout.
fn arrange(places: &mut Matrix<f64>, links: &[Link], strengths: &[f64], random: &mut ChaCha8Rng) {
    let count = places.rows();
    let mut push = |moved: usize, other: usize, force: &dyn Fn(f64) -> f64| {
        let factor = force(squared_gap(places.row(moved), places.row(other)));
        for at in 0..places.columns() {
            places[(moved, at)] += (factor * (places[(moved, at)] - places[(other, at)]))
                .clamp(-LONGEST_STEP, LONGEST_STEP);
        }
    };
    for epoch in 0..EPOCHS {
        let rate = 0.5 * (1.0 - epoch as f64 / EPOCHS as f64);
        // A link acts in a share of the epochs that is its strength.
        let is_due = |strength: f64| {
            ((epoch + 1) as f64 * strength) as usize > (epoch as f64 * strength) as usize
        };
        for (link, _) in links.iter().zip(strengths).filter(|(_, strength)| is_due(**strength)) {
            let [a, b] = link.ends.map(|end| end as usize);
            for (moved, other) in [(a, b), (b, a)] {
                push(moved, other, &|gap| -2.0 * rate / (1.0 + gap));
                for _ in 0..REPULSIONS {
                    push(moved, random.random_range(0..count), &|gap| {
                        2.0 * rate / ((0.01 + gap) * (1.0 + gap))
                    });
                }
            }
        }
    }
}
