//! Lists of neighbours.

use crate::SearchError;
use crate::best::Best;

/// The neighbours of each point; nearest first when a [`Search`](crate::Search) found them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NeighbourGraph {
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl NeighbourGraph {
    /// A graph of the caller's own, from one list for each point. Lists may differ in length.
    /// A point is dropped from its own list.
    pub fn from_lists<L: IntoIterator<Item = u32>>(
        lists: impl IntoIterator<Item = L>,
    ) -> Result<Self, SearchError> {
        let mut graph = Self { starts: vec![0], targets: Vec::new() };
        for (point, list) in (0..).zip(lists) {
            graph.targets.extend(list.into_iter().filter(|&neighbour| neighbour != point));
            graph.starts.push(graph.targets.len());
        }
        let points = graph.points();
        let unknown = graph.edges().find(|&(_, neighbour)| neighbour as usize >= points);
        match unknown {
            Some((point, neighbour)) => Err(SearchError::UnknownPoint { point, neighbour, points }),
            None => Ok(graph),
        }
    }

    pub(crate) fn of(lists: &[Best], degree: usize) -> Self {
        Self::uniform(lists.len(), degree, lists.iter().flat_map(Best::rows).collect())
    }

    pub(crate) fn uniform(points: usize, degree: usize, targets: Vec<u32>) -> Self {
        debug_assert_eq!(targets.len(), points * degree);
        Self { starts: (0..=points).map(|point| point * degree).collect(), targets }
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.starts.len() - 1
    }

    /// The neighbours of `point`.
    #[inline]
    pub fn neighbours(&self, point: u32) -> &[u32] {
        &self.targets[self.starts[point as usize]..self.starts[point as usize + 1]]
    }

    /// Every `(point, neighbour)`.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.nearest_edges(usize::MAX)
    }

    /// `(point, neighbour)` for the first `count` neighbours of each point.
    pub fn nearest_edges(&self, count: usize) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.points() as u32).flat_map(move |point| {
            self.neighbours(point).iter().take(count).map(move |&neighbour| (point, neighbour))
        })
    }

    /// For each point, the points that have it as a neighbour, in rising order.
    pub fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.targets.iter().for_each(|&target| starts[target as usize + 1] += 1);
        (0..self.points()).for_each(|point| starts[point + 1] += starts[point]);
        let (mut next, mut targets) = (starts.clone(), vec![0; self.targets.len()]);
        self.edges().for_each(|(point, neighbour)| {
            targets[next[neighbour as usize]] = point;
            next[neighbour as usize] += 1;
        });
        Self { starts, targets }
    }

    /// The share of the edges of `exact`, a graph of the same points, that this one has too.
    pub fn recall(&self, exact: &Self) -> f64 {
        let found = exact.edges().filter(|&(point, other)| self.neighbours(point).contains(&other));
        found.count() as f64 / exact.targets.len() as f64
    }
}
