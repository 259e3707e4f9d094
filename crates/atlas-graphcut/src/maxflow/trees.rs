//! The two search trees of Boykov and Kolmogorov ("An Experimental Comparison of Min-Cut/Max-Flow
//! Algorithms for Energy Minimization in Vision", PAMI 2004).

use std::collections::VecDeque;
use std::ops::Range;

use super::Edge;

/// In place of a parent arc: the node hangs on its terminal.
const ROOT: u32 = u32::MAX;
/// In place of a parent arc: the node has lost its parent.
const ORPHAN: u32 = u32::MAX - 1;
/// With this many roots at the sink for each at the source, the sink tree waits to be reached.
const LOPSIDED: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tree {
    #[default]
    Free,
    Source,
    Sink,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    /// Capacity left from the source if positive, to the sink if negative.
    pub(super) excess: f64,
    /// The arcs laid so far, which fill the node's slots from the end.
    pub(super) arcs_start: u32,
    pub(super) arcs_end: u32,
    /// The arc that carries the flow between this node and its parent, and that parent.
    parent_arc: u32,
    parent: u32,
    /// `depth` was right at augmentation `checked`.
    checked: u32,
    depth: u32,
    pub(super) tree: Tree,
    queued: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arc {
    head: u32,
    reverse: u32,
    residual: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queues {
    frontier: VecDeque<u32>,
    orphans: VecDeque<u32>,
}

/// The trees on a range of a network's nodes, and the flow that they have found.
pub(super) struct Forest<'a> {
    nodes: &'a mut [Node],
    arcs: &'a mut [Arc],
    first_node: u32,
    first_arc: u32,
    queues: &'a mut Queues,
    /// The number of augmentations.
    pub(super) clock: u32,
    pub(super) flow: f64,
}

impl<'a> Forest<'a> {
    pub(super) fn new(nodes: &'a mut [Node], arcs: &'a mut [Arc], queues: &'a mut Queues) -> Self {
        Self { nodes, arcs, first_node: 0, first_arc: 0, queues, clock: 0, flow: 0.0 }
    }

    pub(super) fn node_range(&self) -> Range<u32> {
        self.first_node..self.first_node + self.nodes.len() as u32
    }

    /// The nodes below `middle`, of which there must be some, and the others.
    pub(super) fn split_at<'b>(
        &'b mut self,
        middle: u32,
        queues: &'b mut Queues,
    ) -> (Forest<'b>, Forest<'b>) {
        let (first_node, first_arc) = (self.first_node, self.first_arc);
        let middle_arc = self.node(middle - 1).arcs_end;
        let nodes = self.nodes.split_at_mut((middle - first_node) as usize);
        let arcs = self.arcs.split_at_mut((middle_arc - first_arc) as usize);
        let (low, high) =
            (Forest::new(nodes.0, arcs.0, self.queues), Forest::new(nodes.1, arcs.1, queues));
        (
            Forest { first_node, first_arc, ..low },
            Forest { first_node: middle, first_arc: middle_arc, ..high },
        )
    }

    #[inline(always)]
    fn node(&mut self, node: u32) -> &mut Node {
        &mut self.nodes[(node - self.first_node) as usize]
    }

    #[inline(always)]
    fn arc(&mut self, arc: u32) -> &mut Arc {
        &mut self.arcs[(arc - self.first_arc) as usize]
    }

    #[inline(always)]
    fn arcs_of(&mut self, node: u32) -> Range<u32> {
        self.node(node).arcs_start..self.node(node).arcs_end
    }

    /// Adds the edge's two arcs, unless one of its ends lies outside.
    #[inline(always)]
    pub(super) fn lay(&mut self, Edge { ends: [from, to], capacities }: Edge) -> bool {
        let is_inside = self.node_range().contains(&from) && self.node_range().contains(&to);
        if is_inside {
            let [out, back] = [from, to].map(|tail| {
                self.node(tail).arcs_start -= 1;
                self.node(tail).arcs_start
            });
            *self.arc(out) = Arc { head: to, reverse: back, residual: capacities[0] };
            *self.arc(back) = Arc { head: from, reverse: out, residual: capacities[1] };
        }
        is_inside
    }

    /// Starts the trees from the nodes that a terminal reaches.
    pub(super) fn plant(&mut self) {
        // Paths of one edge carry much of the flow, and need no trees.
        for tail in self.node_range() {
            for arc in self.arcs_of(tail) {
                let supply = self.node(tail).excess;
                if supply <= 0.0 {
                    break;
                }
                let Arc { head, residual, .. } = *self.arc(arc);
                let amount = least(least(supply, residual), -self.node(head).excess);
                if amount > 0.0 {
                    self.push(arc, amount);
                    self.node(tail).excess -= amount;
                    self.node(head).excess += amount;
                    self.flow += amount;
                }
            }
        }
        // The source tree alone finds every path, and sooner if it is much the smaller.
        let count = |sign: f64| self.nodes.iter().filter(|node| sign * node.excess > 0.0).count();
        let sinks_grow = count(-1.0) < LOPSIDED * count(1.0);
        for (index, node) in (self.first_node..).zip(&mut *self.nodes) {
            if node.excess != 0.0 {
                node.tree = if node.excess > 0.0 { Tree::Source } else { Tree::Sink };
                (node.parent_arc, node.depth) = (ROOT, 1);
                node.queued = sinks_grow || node.tree == Tree::Source;
                self.queues.frontier.extend(node.queued.then_some(index));
            }
        }
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, node: u32) {
        if !std::mem::replace(&mut self.node(node).queued, true) {
            self.queues.frontier.push_back(node);
        }
    }

    /// Grows the trees until no path joins them.
    pub(super) fn grow_out(&mut self) {
        while let Some(node) = self.queues.frontier.pop_front() {
            self.node(node).queued = false;
            match self.node(node).tree {
                Tree::Source => self.grow(node, Tree::Source),
                Tree::Sink => self.grow(node, Tree::Sink),
                Tree::Free => {}
            }
        }
    }

    /// Claims the free neighbours of `node`, and augments wherever it touches the other tree.
    #[inline(always)]
    fn grow(&mut self, node: u32, tree: Tree) {
        for arc in self.arcs_of(node) {
            let Arc { head, reverse, .. } = *self.arc(arc);
            let along = if tree == Tree::Source { arc } else { reverse };
            while self.arc(along).residual > 0.0 {
                let Node { checked, depth, .. } = *self.node(node);
                let other = self.node(head);
                let is_free = other.tree == Tree::Free;
                if is_free || other.tree == tree {
                    if is_free || (other.checked <= checked && other.depth > depth) {
                        (other.tree, other.parent_arc, other.parent) = (tree, along, node);
                        (other.checked, other.depth) = (checked, depth + 1);
                    }
                    if is_free {
                        self.enqueue(head);
                    }
                    break;
                }
                self.augment(along, [node, head]);
                if self.node(node).tree != tree {
                    return;
                }
            }
        }
    }

    /// Returns the capacity that is left.
    #[inline(always)]
    fn push(&mut self, arc: u32, amount: f64) -> f64 {
        let Arc { reverse, residual, .. } = *self.arc(arc);
        self.arc(arc).residual = residual - amount;
        self.arc(reverse).residual += amount;
        residual - amount
    }

    /// Saturates the path through `bridge`, whose `ends` lie in the two trees, and mends the trees.
    fn augment(&mut self, bridge: u32, ends: [u32; 2]) {
        let mut amount = self.arc(bridge).residual;
        for end in ends {
            let mut node = *self.node(end);
            while node.parent_arc != ROOT {
                amount = least(amount, self.arc(node.parent_arc).residual);
                node = *self.node(node.parent);
            }
            amount = least(amount, node.excess.abs());
        }
        self.push(bridge, amount);
        for mut node in ends {
            while let Node { parent_arc: arc @ ..=ORPHAN, parent, .. } = *self.node(node) {
                if self.push(arc, amount) <= 0.0 {
                    self.node(node).parent_arc = ORPHAN;
                    self.queues.orphans.push_front(node);
                }
                node = parent;
            }
            let root = self.node(node);
            root.excess -= amount.copysign(root.excess);
            if root.excess == 0.0 {
                root.parent_arc = ORPHAN;
                self.queues.orphans.push_front(node);
            }
        }
        self.flow += amount;
        self.clock += 1;
        while let Some(orphan) = self.queues.orphans.pop_front() {
            match self.node(orphan).tree {
                Tree::Source => self.adopt(orphan, Tree::Source),
                _ => self.adopt(orphan, Tree::Sink),
            }
        }
    }

    /// The number of steps from `start` to its terminal, unless an orphan is on the way.
    #[inline(always)]
    fn rooted_depth(&mut self, start: u32) -> Option<u32> {
        let clock = self.clock;
        let (mut at, mut steps) = (start, 0);
        let depth = loop {
            let node = self.node(at);
            match node.parent_arc {
                ORPHAN => return None,
                _ if node.checked == clock => break steps + node.depth,
                ROOT => {
                    (node.checked, node.depth) = (clock, 1);
                    break steps + 1;
                }
                _ => (at, steps) = (node.parent, steps + 1),
            }
        };
        at = start;
        for step in 0..steps {
            let node = self.node(at);
            (node.checked, node.depth, at) = (clock, depth - step, node.parent);
        }
        Some(depth)
    }

    /// Gives `orphan` the shallowest parent in its tree, or sets it free.
    #[inline(always)]
    fn adopt(&mut self, orphan: u32, tree: Tree) {
        // The head of one of the orphan's arcs, and the arc that would feed it from there.
        let link = |forest: &mut Self, arc: u32| {
            let Arc { head, reverse, .. } = *forest.arc(arc);
            (head, if tree == Tree::Source { reverse } else { arc })
        };
        let (mut best_depth, mut best) = (u32::MAX, None);
        for arc in self.arcs_of(orphan) {
            let (head, along) = link(self, arc);
            if self.node(head).tree == tree
                && self.arc(along).residual > 0.0
                && let Some(depth) = self.rooted_depth(head)
                && depth < best_depth
            {
                (best_depth, best) = (depth, Some((head, along)));
                if depth == 1 {
                    break;
                }
            }
        }
        let (clock, node) = (self.clock, self.node(orphan));
        if let Some(best) = best {
            (node.parent, node.parent_arc) = best;
            (node.checked, node.depth) = (clock, best_depth + 1);
            return;
        }
        node.tree = Tree::Free;
        for arc in self.arcs_of(orphan) {
            let (head, along) = link(self, arc);
            let other = *self.node(head);
            if other.tree == tree {
                if self.arc(along).residual > 0.0 {
                    self.enqueue(head);
                }
                if other.parent_arc < ORPHAN && other.parent == orphan {
                    self.node(head).parent_arc = ORPHAN;
                    self.queues.orphans.push_back(head);
                }
            }
        }
    }
}

/// Unlike `f64::min`, one instruction: no capacity is NaN.
#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
