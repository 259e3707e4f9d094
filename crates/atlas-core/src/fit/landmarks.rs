//! Summing the points up as small groups and the links between them.

use atlas_linalg::vector::squared_distance;
use atlas_neighbours::NeighbourGraph;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::patches::group;
use super::training::Training;
use crate::Link;
use crate::skeleton::Landmarks;

/// Large data gets about this many landmarks.
const LANDMARKS: usize = 3000;
/// A smaller group would give its points away.
const SMALLEST_GROUP: usize = 3;
/// Groups grow, and links are measured, along the edges to this many nearest neighbours.
const NEIGHBOURS: usize = 5;
/// Links are merged after about this many edges, which bounds the memory.
const WAVE_EDGES: usize = 1 << 20;

/// A squared length's bits, which sort as it does, and the edge's ends.
type Edge = (u32, u32, u32);

/// `extent` is the length of a working unit.
pub(super) fn landmarks(training: &Training, graph: &NeighbourGraph, extent: f64) -> Landmarks {
    let row = |point: u32| training.points.row(point as usize);
    let edges_of = |point: u32| {
        let near = graph.neighbours(point);
        let near = near.iter().zip(training.points.view().pick(near)).take(NEIGHBOURS);
        near.map(move |(&other, there)| {
            (squared_distance(row(point), there).to_bits(), point, other)
        })
    };
    let points = || (0..training.len() as u32).into_par_iter();
    let mut edges: Vec<Edge> = points().flat_map_iter(edges_of).collect();
    edges.par_sort_unstable();
    let mut groups = group(&clusters(training.len(), &edges));
    groups.retain(|group| group.len() >= SMALLEST_GROUP);
    if groups.is_empty() {
        groups.push(points().collect());
    }
    let centres = training.means(&groups);
    let mut landmark_of = vec![None; training.len()];
    for (landmark, group) in (0_u32..).zip(&groups) {
        group.iter().for_each(|&point| landmark_of[point as usize] = Some(landmark));
    }

    let ends_of = |a: u32, b: u32| {
        let (a, b) = landmark_of[a as usize].zip(landmark_of[b as usize])?;
        (a != b).then_some([a.min(b), a.max(b)])
    };
    let radius = |point: u32| {
        landmark_of[point as usize]
            .map_or(0.0, |own| squared_distance(row(point), centres.row(own as usize)).sqrt())
    };
    let radii: Vec<f32> = points().map(radius).collect();
    let by_rank = |point: u32| {
        (1_u32..=1000).zip(graph.neighbours(point)).filter_map(move |(rank, &other)| {
            Some(Link {
                ends: ends_of(point, other)?,
                weight: f64::from(rank).powi(-2),
                length: None,
            })
        })
    };
    let by_length = |&(bits, a, b): &Edge| {
        let length = radii[a as usize] + f32::from_bits(bits).sqrt() + radii[b as usize];
        Some(Link { ends: ends_of(a, b)?, weight: 0.0, length: Some(f64::from(length) * extent) })
    };
    let mut links = Vec::new();
    let all: Vec<u32> = points().collect();
    for wave in all.chunks(WAVE_EDGES / graph.neighbours(0).len().clamp(1, 1000)) {
        links.par_extend(wave.par_iter().copied().flat_map_iter(by_rank));
        links = merged(links);
    }
    for wave in edges.chunks(WAVE_EDGES) {
        links.par_extend(wave.par_iter().filter_map(by_length));
        links = merged(links);
    }
    Landmarks { centres, links }
}

fn merged(mut links: Vec<Link>) -> Vec<Link> {
    links.par_sort_by_key(|link| link.ends);
    let merge = |alike: &[Link]| Link {
        ends: alike[0].ends,
        weight: alike.iter().map(|link| link.weight).sum(),
        length: alike.iter().filter_map(|link| link.length).reduce(f64::min),
    };
    links.chunk_by(|a, b| a.ends == b.ends).map(merge).collect()
}

/// Joins points along the shortest edges first, up to a size that doubles from pass to pass so that
/// the groups stay compact. Those left too small then join their nearest.
fn clusters(points: usize, edges: &[Edge]) -> Vec<u32> {
    let (mut groups, mut sizes) = (UnionFind::new(points), vec![1; points]);
    let mut join = |is_allowed: &dyn Fn(usize, usize) -> bool| {
        for &(_, a, b) in edges {
            let [first, second] = [a, b].map(|point| sizes[groups.find_mut(point) as usize]);
            if is_allowed(first, second) && groups.union(a, b) {
                sizes[groups.find_mut(a) as usize] = first + second;
            }
        }
    };
    let usual = (points / LANDMARKS).max(SMALLEST_GROUP);
    for halvings in (0..=usual.ilog2()).rev() {
        join(&|first, second| first + second <= (usual >> halvings).max(SMALLEST_GROUP));
    }
    join(&|first, second| first.min(second) < SMALLEST_GROUP.max(usual / 2));
    groups.into_labeling()
}
