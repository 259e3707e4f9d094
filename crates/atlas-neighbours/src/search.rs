//! The choice of method, and the sharing out of queries.

use std::ops::ControlFlow;

use atlas_linalg::MatrixView;
use rayon::prelude::*;

use crate::NeighbourGraph;
use crate::approximate::Index;
use crate::best::{Best, made_mutual};
use crate::products::Targets;
use crate::scan::scan;
use crate::tree::Tree;

/// Up to this many features a tree prunes well, whatever the data.
const TREE_FEATURES: usize = 8;
/// From this many points an index repays its building.
const APPROXIMATE_POINTS: usize = 8192;
/// Squares of larger values could overflow `f32`.
const LARGEST_VALUE: f32 = 1e15;
/// So few queries do not repay a tree or a table of norms.
const FEW_QUERIES: usize = 4;
/// Queries in one task of an exact search.
const EXACT_BLOCK: usize = 128;

/// A search could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum SearchError {
    #[error("{neighbours} neighbours were asked of {points} points; ask for fewer")]
    TooFewPoints { points: usize, neighbours: usize },
    #[error("row {row}, column {column} (from 0) is {value:e}; values must lie within ±1e15")]
    BadValue { row: usize, column: usize, value: f64 },
    #[error("the queries have {queries} columns and the points {points}")]
    DifferentWidths { queries: usize, points: usize },
    #[error("point {point} has neighbour {neighbour}, but the graph has only {points} points")]
    UnknownPoint { point: u32, neighbour: u32, points: usize },
    #[error("the search was cancelled")]
    Cancelled,
}

/// How a graph is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Exact for few features or few points, else approximate.
    #[default]
    Auto,
    /// The true neighbours. With many features this takes O(points² × features).
    Exact,
    /// About 99% of the true neighbours.
    Approximate,
}

/// The settings of a search for nearest neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    neighbours: usize,
    method: Method,
    seed: u64,
}

impl Search {
    /// A search for `neighbours` neighbours of each point.
    pub fn new(neighbours: usize) -> Self {
        Self { neighbours, method: Method::Auto, seed: 0 }
    }

    /// Overrides the choice of method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Seeds the approximate index.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Each point's nearest other points.
    pub fn graph(&self, points: MatrixView<'_, f32>) -> Result<NeighbourGraph, SearchError> {
        self.graph_observed(points, &mut |_| ControlFlow::Continue(()))
    }

    /// Like [`graph`](Self::graph), calling `observe` on this thread with the number of points
    /// done. `Break` ends the search with [`SearchError::Cancelled`].
    pub fn graph_observed(
        &self,
        points: MatrixView<'_, f32>,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<NeighbourGraph, SearchError> {
        self.check(points, points.rows().saturating_sub(1))?;
        let approximate = match self.method {
            Method::Auto => points.columns() > TREE_FEATURES && points.rows() >= APPROXIMATE_POINTS,
            Method::Exact => false,
            Method::Approximate => true,
        };
        if approximate && let Some(index) = Index::new(points, self.neighbours, self.seed) {
            let search = |rows: &[u32]| index.nearest(rows, self.neighbours);
            let lists = self.run(index.order(), Index::BLOCK, search, observe)?;
            return Ok(NeighbourGraph::of(&made_mutual(lists), self.neighbours));
        }
        Ok(NeighbourGraph::of(&self.exact(points, None, observe)?, self.neighbours))
    }

    /// For each query, its nearest rows of `points`. Always exact.
    pub fn among(
        &self,
        points: MatrixView<'_, f32>,
        queries: MatrixView<'_, f32>,
    ) -> Result<NeighbourGraph, SearchError> {
        if queries.columns() != points.columns() {
            let (queries, points) = (queries.columns(), points.columns());
            return Err(SearchError::DifferentWidths { queries, points });
        }
        if queries.rows() <= FEW_QUERIES && self.neighbours <= points.rows() {
            let lists = queries.iter_rows().map(|query| scan(points, query, self.neighbours));
            if let Some(lists) = lists.collect::<Option<Vec<Best>>>() {
                return Ok(NeighbourGraph::of(&lists, self.neighbours));
            }
        }
        self.check(points, points.rows())?;
        self.check(queries, usize::MAX)?;
        let lists = self.exact(points, Some(queries), &mut |_| ControlFlow::Continue(()))?;
        Ok(NeighbourGraph::of(&lists, self.neighbours))
    }

    fn check(&self, points: MatrixView<'_, f32>, available: usize) -> Result<(), SearchError> {
        if self.neighbours > available {
            let (points, neighbours) = (points.rows(), self.neighbours);
            return Err(SearchError::TooFewPoints { points, neighbours });
        }
        match points.find_beyond(LARGEST_VALUE, true) {
            Some((row, column)) => {
                Err(SearchError::BadValue { row, column, value: points.row(row)[column].into() })
            }
            None => Ok(()),
        }
    }

    /// Without `others`, the points are their own queries.
    fn exact(
        &self,
        points: MatrixView<'_, f32>,
        others: Option<MatrixView<'_, f32>>,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<Best>, SearchError> {
        let (queries, is_own) = (others.unwrap_or(points), others.is_none());
        let in_order: Vec<u32> = (0..queries.rows() as u32).collect();
        if points.columns() <= TREE_FEATURES {
            let tree = Tree::new(points);
            let search = |rows: &[u32]| {
                tree.nearest(queries.select(rows).view(), is_own.then_some(rows), self.neighbours)
            };
            self.run(
                if is_own { tree.order() } else { &in_order },
                4 * EXACT_BLOCK,
                search,
                observe,
            )
        } else if is_own {
            Targets::new(points).among_themselves(self.neighbours, observe)
        } else {
            let targets = Targets::new(points);
            let search =
                |rows: &[u32]| targets.nearest(queries.select(rows).view(), None, self.neighbours);
            self.run(&in_order, EXACT_BLOCK, search, observe)
        }
    }

    /// Runs `search` on each block of `order`, a few blocks a thread between observations.
    fn run(
        &self,
        order: &[u32],
        block: usize,
        search: impl Fn(&[u32]) -> Vec<Best> + Sync,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<Best>, SearchError> {
        let (mut lists, mut done) = (vec![Best::new(0); order.len()], 0);
        for wave in order.chunks(block * 4 * rayon::current_num_threads()) {
            observe(done).continue_value().ok_or(SearchError::Cancelled)?;
            let found: Vec<Vec<Best>> = wave.par_chunks(block).map(&search).collect();
            for (&row, list) in wave.iter().zip(found.into_iter().flatten()) {
                lists[row as usize] = list;
            }
            done += wave.len();
        }
        Ok(lists)
    }
}
