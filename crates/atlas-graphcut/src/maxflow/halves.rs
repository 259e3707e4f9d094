//! Solving the halves of a large network side by side, and then the whole from their trees (Liu and
//! Sun, "Parallel Graph-cuts by Adaptive Bottom-up Merging", CVPR 2010). The halves do not depend on
//! the number of threads.

use super::Edge;
use super::trees::{Forest, Queues};

/// A part of up to this many nodes stays in the processor's cache.
const MOST_UNDIVIDED_NODES: usize = 1 << 14;
/// Halves are worth it if this many of a sample of edges lie within one.
const SAMPLED_EDGES: usize = 64;
const FEWEST_WITHIN: usize = 56;

/// Finds the maximum flow along those of `edges` that lie within `forest`, and returns the others.
pub(super) fn solve(forest: &mut Forest<'_>, edges: &[Edge]) -> Vec<Edge> {
    let mut outside = Vec::new();
    if let Some((middle, [low_edges, high_edges])) = divide(forest, edges) {
        let mut queues = Queues::default();
        let (mut low, mut high) = forest.split_at(middle, &mut queues);
        let (first, second) =
            rayon::join(|| solve(&mut low, low_edges), || solve(&mut high, high_edges));
        (forest.flow, forest.clock) = (low.flow + high.flow, low.clock.max(high.clock) + 1);
        for edge in first.into_iter().chain(second) {
            if forest.lay(edge) {
                edge.ends.into_iter().for_each(|end| forest.enqueue(end));
            } else {
                outside.push(edge);
            }
        }
    } else {
        outside.extend(edges.iter().filter(|&&edge| !forest.lay(edge)));
        forest.plant();
    }
    forest.grow_out();
    outside
}

/// The first node of the upper half, and the edges to offer each half.
fn divide<'a>(forest: &Forest<'_>, edges: &'a [Edge]) -> Option<(u32, [&'a [Edge]; 2])> {
    let nodes = forest.node_range();
    if nodes.len() <= MOST_UNDIVIDED_NODES || edges.len() < SAMPLED_EDGES {
        return None;
    }
    let middle = nodes.start.midpoint(nodes.end);
    let cut = edges.partition_point(|edge| edge.ends[0] < middle);
    let is_within = |&at: &usize| edges[at].ends.map(|end| end < middle) == [at < cut; 2];
    let sample = (0..SAMPLED_EDGES).map(|step| step * edges.len() / SAMPLED_EDGES);
    let is_balanced = 4 * cut.min(edges.len() - cut) >= edges.len();
    (is_balanced && sample.filter(is_within).count() >= FEWEST_WITHIN)
        .then(|| (middle, edges.split_at(cut).into()))
}
