//! Flow networks and their minimum cuts.

mod halves;
mod trees;

use self::trees::{Arc, Forest, Node, Queues, Tree};

#[derive(Clone, Copy, Debug)]
struct Edge {
    ends: [u32; 2],
    capacities: [f64; 2],
}

/// A flow network between an implicit source and sink, in flat arrays that
/// [`reset`](Self::reset) keeps for the next problem.
///
/// Capacities must be finite and not negative. Whole numbers below 2⁵³ give exact results. A large
/// network is solved on rayon's current thread pool, if its edges were added in about the order of
/// their nodes and mostly join nearby ones, as in an image.
///
/// ```
/// let mut network = atlas_graphcut::FlowNetwork::default();
/// network.reset(2);
/// network.add_terminal_edges(0, 5.0, 0.0);
/// network.add_terminal_edges(1, 0.0, 4.0);
/// network.add_edge(0, 1, 3.0, 0.0);
/// assert_eq!(network.max_flow(), 3.0);
/// assert!(network.is_on_source_side(0) && !network.is_on_source_side(1));
/// ```
#[derive(Clone, Debug, Default)]
pub struct FlowNetwork {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Sorted by tail.
    arcs: Vec<Arc>,
    queues: Queues,
    flow: f64,
    solved: bool,
}

impl FlowNetwork {
    /// Starts a new problem with nodes `0..nodes` and no edges.
    pub fn reset(&mut self, nodes: usize) {
        self.nodes.clear();
        self.nodes.resize(nodes, Node::default());
        self.edges.clear();
        (self.flow, self.solved) = (0.0, false);
    }

    /// Adds a node and returns it.
    #[inline]
    pub fn add_node(&mut self) -> u32 {
        self.nodes.push(Node::default());
        self.nodes.len() as u32 - 1
    }

    /// Adds capacity from the source to `node`, and from `node` to the sink.
    #[inline]
    pub fn add_terminal_edges(&mut self, node: u32, from_source: f64, to_sink: f64) {
        debug_assert!(!self.solved, "reset the network before changing it");
        let excess = &mut self.nodes[node as usize].excess;
        self.flow += (from_source + excess.max(0.0)).min(to_sink + (-*excess).max(0.0));
        *excess += from_source - to_sink;
    }

    /// Adds an edge with a capacity in each direction.
    ///
    /// # Panics
    /// If an end does not exist.
    #[inline]
    pub fn add_edge(&mut self, from: u32, to: u32, forward: f64, backward: f64) {
        debug_assert!(!self.solved, "reset the network before changing it");
        // Until the arcs are laid out, this counts them.
        [from, to].into_iter().for_each(|end| self.nodes[end as usize].arcs_end += 1);
        self.edges.push(Edge { ends: [from, to], capacities: [forward, backward] });
    }

    /// Each node's capacity left from the source if positive, or to the sink if negative.
    pub fn terminal_capacities(&self) -> impl Iterator<Item = f64> {
        self.nodes.iter().map(|node| node.excess)
    }

    /// The ends of each edge, and its capacities forward and backward as they were added.
    pub fn edges(&self) -> impl Iterator<Item = ([u32; 2], [f64; 2])> {
        self.edges.iter().map(|edge| (edge.ends, edge.capacities))
    }

    /// The value of the maximum flow, which equals that of the minimum cut.
    pub fn max_flow(&mut self) -> f64 {
        if !std::mem::replace(&mut self.solved, true) {
            let mut end = 0;
            for node in &mut self.nodes {
                end += node.arcs_end;
                (node.arcs_start, node.arcs_end) = (end, end);
            }
            // Every slot is overwritten, so the old ones need no clearing.
            self.arcs.resize(end as usize, Arc::default());
            let mut forest = Forest::new(&mut self.nodes, &mut self.arcs, &mut self.queues);
            halves::solve(&mut forest, &self.edges);
            self.flow += forest.flow;
        }
        self.flow
    }

    /// After [`max_flow`](Self::max_flow): whether `node` is on the source side of every minimum
    /// cut.
    pub fn is_on_source_side(&self, node: u32) -> bool {
        self.nodes[node as usize].tree == Tree::Source
    }
}
