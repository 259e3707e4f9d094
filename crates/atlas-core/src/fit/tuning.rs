//! Choosing the size of the charts, their neighbourhoods and their spare axes by the likelihood of
//! held-out points.
//!
//! Their residual would not do: it always favours more axes and more charts. Candidates are plain
//! patches of a sample of the data, which cost far less than a fit and rank settings alike.

use std::collections::btree_map::{BTreeMap, Entry};

use atlas_linalg::Matrix;
use atlas_neighbours::{NeighbourGraph, Search};

use super::patches::{group, patches};
use super::training::Training;
use crate::mixture::{Discarded, Lens, Mixture, Spread};
use crate::progress::notify;
use crate::{FitError, Observer, Progress};

const MOST_POINTS: usize = 8000;
const MOST_HELD_OUT: usize = 1500;
/// With fewer points than this, nothing can be spared for a test.
const FEWEST_POINTS: usize = 20;
const NEIGHBOURS: [usize; 3] = [3, 6, 10];
const MOST_SPARE_AXES: usize = 64;
/// A guide for the progress bar.
const USUAL_TRIALS: usize = 10;

/// The settings that are tuned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuned {
    pub(crate) charts: usize,
    pub(crate) neighbours: usize,
    pub(crate) spare_axes: usize,
}

/// The settings that the user has fixed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fixed {
    pub(crate) neighbours: Option<usize>,
    pub(crate) spare_axes: Option<usize>,
}

/// One direction must remain to measure the noise in.
pub(crate) fn room_for_spare_axes(training: &Training, dim: usize, discarded: Discarded) -> usize {
    (training.points.columns() - usize::from(discarded.directions == 0)).saturating_sub(dim)
}

/// `order` is a random order of the points.
pub(crate) fn tune(
    training: &Training,
    order: &[u32],
    dim: usize,
    discarded: Discarded,
    fixed: Fixed,
    observer: &mut dyn Observer,
) -> Result<Tuned, FitError> {
    let room = room_for_spare_axes(training, dim, discarded);
    let most_spare = fixed.spare_axes.unwrap_or(MOST_SPARE_AXES.min(5 * dim + 2)).min(room);
    let mut tuned = Tuned {
        charts: 1,
        neighbours: fixed.neighbours.unwrap_or(NEIGHBOURS[1]),
        spare_axes: most_spare,
    };
    if order.len() < FEWEST_POINTS {
        return Ok(tuned);
    }
    let (held_out, rest) = order.split_at((order.len() / 5).min(MOST_HELD_OUT));
    let sample = training.subset(&rest[..rest.len().min(MOST_POINTS)]);
    let degree = tuned.neighbours.max(NEIGHBOURS[2]).min(sample.len() - 1);
    let mut trials = Trials {
        graph: Search::new(degree).graph(sample.points.view())?,
        held_out: training.points.view().select(held_out),
        sample,
        dim,
        discarded,
        observer,
        made: 0,
    };

    let (count, patches, spreads) = trials.best_patches(tuned)?;
    let mut best = trials.likelihood(&spreads, tuned.spare_axes)?;
    while fixed.spare_axes.is_none() && tuned.spare_axes > 0 {
        let fewer = tuned.spare_axes * 2 / 3;
        let likelihood = trials.likelihood(&spreads, fewer)?;
        if likelihood < best {
            break;
        }
        (best, tuned.spare_axes) = (likelihood, fewer);
    }
    // Charts of few dimensions are unwrapped along their overlaps, which must not be thin.
    let others = if dim <= crate::MOST_SEAM_DIM {
        &[NEIGHBOURS[2]][..]
    } else {
        &[NEIGHBOURS[0], NEIGHBOURS[2]]
    };
    for &neighbours in others.iter().filter(|_| fixed.neighbours.is_none()) {
        let likelihood = trials.likelihood(
            &trials.spreads(&patches, Tuned { neighbours, ..tuned }),
            tuned.spare_axes,
        )?;
        if likelihood > best {
            (best, tuned.neighbours) = (likelihood, neighbours);
        }
    }
    // The balance of bias and variance for flat pieces of a curved manifold of this dimension.
    let growth =
        (training.len() as f64 / trials.sample.len() as f64).powf(dim as f64 / (dim as f64 + 4.0));
    tuned.charts = if count > 1.0 { (count * growth).round() as usize } else { 1 };
    Ok(tuned)
}

struct Trials<'a> {
    sample: Training,
    graph: NeighbourGraph,
    held_out: Matrix<f32>,
    dim: usize,
    discarded: Discarded,
    observer: &'a mut dyn Observer,
    made: usize,
}

type Patches = Vec<Vec<u32>>;

impl Trials<'_> {
    fn spreads(&self, patches: &Patches, tuned: Tuned) -> Vec<Spread> {
        self.sample.patch_spreads(
            patches,
            (&self.graph, tuned.neighbours),
            self.dim,
            tuned.spare_axes,
        )
    }

    /// The mean log-likelihood of the held-out points, the worst hundredth counting as no worse
    /// than the rest so that outliers do not decide.
    fn likelihood(&mut self, spreads: &[Spread], spare_axes: usize) -> Result<f64, FitError> {
        self.made += 1;
        notify(
            self.observer,
            Progress::Tuning { done: self.made, total: USUAL_TRIALS.max(self.made) },
        )?;
        let mixture = Mixture::estimate(spreads, self.dim, spare_axes, self.discarded);
        let lens = Lens::direct(&mixture).at_most(12);
        let mut scores = lens.answer(self.held_out.view(), 1, |_, belief, out| {
            // The discarded directions hold their usual noise, under the chart's estimate of it.
            let noise = mixture.components[belief.best_component()].noise;
            let outside =
                self.discarded.variance / noise + self.discarded.directions as f64 * noise.ln();
            out[0] = belief.log_density() - 0.5 * outside;
        });
        let floor = atlas_linalg::quantile(scores.values_mut(), 0.01).unwrap_or(0.0);
        Ok(scores.values().iter().map(|score| score.max(floor)).sum::<f64>() / scores.rows() as f64)
    }

    /// Climbs by doubling or halving the number of patches. Returns the best number, interpolated,
    /// with the best patches tried.
    fn best_patches(&mut self, tuned: Tuned) -> Result<(f64, Patches, Vec<Spread>), FitError> {
        let top = (self.sample.len() / (self.dim + 3)).max(1).ilog2();
        let mut level = top.saturating_sub(3).max(top.min(1));
        let mut tried: BTreeMap<u32, (f64, Patches, Vec<Spread>)> = BTreeMap::new();
        loop {
            for near in level.saturating_sub(1)..=(level + 1).min(top) {
                if let Entry::Vacant(untried) = tried.entry(near) {
                    // The sample is in random order, so its first points are random seeds.
                    let seeds: Vec<u32> = (0..1 << near).collect();
                    let patches =
                        group(&patches(&self.sample, &self.graph, &seeds, self.observer)?);
                    let spreads = self.spreads(&patches, tuned);
                    untried.insert((
                        self.likelihood(&spreads, tuned.spare_axes)?,
                        patches,
                        spreads,
                    ));
                }
            }
            let best = tried
                .iter()
                .rev()
                .max_by(|a, b| a.1.0.total_cmp(&b.1.0))
                .map_or(level, |(&best, _)| best);
            if std::mem::replace(&mut level, best) == best {
                break;
            }
        }
        let at = |level: u32| tried.get(&level).map(|trial| trial.0);
        let shift = match (level.checked_sub(1).and_then(at), at(level), at(level + 1)) {
            (Some(below), Some(peak), Some(above)) if 2.0 * peak > below + above => {
                0.5 * (above - below) / (2.0 * peak - below - above)
            }
            _ => 0.0,
        };
        let (_, patches, spreads) = tried.remove(&level).unwrap_or_default();
        Ok(((f64::from(level) + shift).exp2(), patches, spreads))
    }
}
