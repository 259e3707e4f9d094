//! Cutting the neighbour graph into compact patches, which are the first charts.
//!
//! Patches grow and shift only along edges, so they do not jump between sheets of the manifold
//! that pass close to each other, as k-means cells do.

use atlas_linalg::vector::squared_distance;
use atlas_linalg::{Matrix, spaced_indices};
use atlas_neighbours::{NeighbourGraph, Search};
use rayon::prelude::*;

use super::training::Training;
use crate::progress::notify;
use crate::{FitError, Observer, Progress};

const SHIFTS: usize = 10;
/// Shifting ends when it moves less than one point in this many.
const SETTLED: usize = 50;
/// A point that no seed reaches looks for the nearest among this many.
const MOST_RESCUERS: usize = 10_000;
const UNCLAIMED: u32 = u32::MAX;

/// The points with each label.
pub(crate) fn group(labels: &[u32]) -> Vec<Vec<u32>> {
    let mut groups = vec![Vec::new(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    (0..).zip(labels).for_each(|(point, &label)| groups[label as usize].push(point));
    groups
}

/// For each point, the index of the seed whose patch it falls in. A patch may end up empty.
pub(crate) fn patches(
    training: &Training,
    graph: &NeighbourGraph,
    seeds: &[u32],
    observer: &mut dyn Observer,
) -> Result<Vec<u32>, FitError> {
    let mut labels = grow(training, graph, &seeds.iter().copied().zip(0..).collect::<Vec<_>>())?;
    let mut centres = Centres::new(training, &labels);
    for done in 0..SHIFTS {
        notify(observer, Progress::Proposals { done, total: SHIFTS })?;
        let shifted = shift(training, graph, &labels, &centres.means);
        let moved: Vec<u32> = (0..)
            .zip(&labels)
            .filter(|&(point, old)| *old != shifted[point as usize])
            .map(|(point, _)| point)
            .collect();
        let before = std::mem::replace(&mut labels, shifted);
        if moved.len() * SETTLED < labels.len() {
            break;
        }
        centres.follow(training, &moved, [&before, &labels]);
    }
    Ok(labels)
}

/// The mean and the weight of each patch.
struct Centres {
    means: Matrix<f32>,
    weights: Vec<f64>,
}

impl Centres {
    fn new(training: &Training, labels: &[u32]) -> Self {
        let groups = group(labels);
        let weights = groups.iter().map(|group| training.sample(group).weight()).collect();
        Self { means: training.means(&groups), weights }
    }

    /// Looks only at the points that have `moved` between the old `labels` and the new.
    fn follow(&mut self, training: &Training, moved: &[u32], labels: [&[u32]; 2]) {
        let mut changes = vec![[Vec::new(), Vec::new()]; self.weights.len()];
        for (side, labels) in labels.into_iter().enumerate() {
            moved
                .iter()
                .for_each(|&point| changes[labels[point as usize] as usize][side].push(point));
        }
        let means = self.means.values_mut().par_chunks_mut(training.points.columns());
        (means, &mut self.weights, changes).into_par_iter().for_each(
            |(mean, weight, [gone, come])| {
                for (sign, points) in
                    [(1.0, come), (-1.0, gone)].into_iter().filter(|(_, points)| !points.is_empty())
                {
                    let sample = training.sample(&points);
                    *weight += sign * sample.weight();
                    let share = (sign * sample.weight() / weight.max(1.0)) as f32;
                    mean.iter_mut()
                        .zip(sample.mean())
                        .for_each(|(x, other)| *x += share * (other - *x));
                }
            },
        );
    }
}

/// Spreads the labels of some `(point, label)` breadth first, along edges in both directions.
pub(super) fn grow(
    training: &Training,
    graph: &NeighbourGraph,
    seeds: &[(u32, u32)],
) -> Result<Vec<u32>, FitError> {
    let followers = graph.reversed();
    let mut labels = vec![UNCLAIMED; training.len()];
    seeds.iter().for_each(|&(seed, label)| labels[seed as usize] = label);
    let mut queue: Vec<u32> = seeds.iter().map(|&(seed, _)| seed).collect();
    let mut next = 0;
    while let Some(&point) = queue.get(next) {
        for &other in graph.neighbours(point).iter().chain(followers.neighbours(point)) {
            if labels[other as usize] == UNCLAIMED {
                labels[other as usize] = labels[point as usize];
                queue.push(other);
            }
        }
        next += 1;
    }
    // Pieces of the graph without a seed go to the nearest one.
    let points = training.points.view();
    let stranded: Vec<u32> =
        (0..).zip(&labels).filter(|(_, l)| **l == UNCLAIMED).map(|(p, _)| p).collect();
    if !stranded.is_empty() {
        let some = spaced_indices(seeds.len(), MOST_RESCUERS);
        let rescuers: Vec<u32> = some.iter().map(|&at| queue[at as usize]).collect();
        let nearest = Search::new(1)
            .among(points.select(&rescuers).view(), points.select(&stranded).view())?;
        for (index, near) in nearest.edges() {
            labels[stranded[index as usize] as usize] = labels[rescuers[near as usize] as usize];
        }
    }
    Ok(labels)
}

/// One step of k-means in which a point may only join the patch of one of its neighbours.
fn shift(
    training: &Training,
    graph: &NeighbourGraph,
    labels: &[u32],
    centres: &Matrix<f32>,
) -> Vec<u32> {
    let choose = |offered: &mut Vec<u32>, point: usize| {
        offered.clear();
        offered.push(labels[point]);
        for &other in graph.neighbours(point as u32) {
            if !offered.contains(&labels[other as usize]) {
                offered.push(labels[other as usize]);
            }
        }
        if offered.len() == 1 {
            return labels[point];
        }
        let distance =
            |patch: u32| squared_distance(training.points.row(point), centres.row(patch as usize));
        let ranked = offered.iter().map(|&patch| (distance(patch).to_bits(), patch));
        ranked.min().map_or(labels[point], |(_, patch)| patch)
    };
    (0..labels.len()).into_par_iter().map_init(Vec::new, choose).collect()
}
