//! The training rows with equal ones merged, so that they always share a chart.

use atlas_linalg::vector::dot;
use atlas_linalg::{Matrix, Sample};
use atlas_neighbours::{NeighbourGraph, SearchError, spatial_order};
use rayon::prelude::*;

use super::outliers::find_outliers;
use crate::PointId;

/// With this few features a point is smaller than a cache line, and their order in memory matters.
const FEW_FEATURES: usize = 8;

/// Distinct points in working coordinates, each weighted by its number of copies.
pub(crate) struct Training {
    pub(crate) points: Matrix<f32>,
    pub(crate) weights: Vec<f32>,
    pub(crate) point_of_row: Vec<u32>,
}

impl Training {
    pub(crate) fn new(rows: Matrix<f32>) -> Self {
        let first_copy = first_copies(&rows);
        let reorder = rows.columns() <= FEW_FEATURES;
        let mut kept: Vec<u32> =
            if reorder { spatial_order(rows.view()) } else { (0..rows.rows() as u32).collect() };
        kept.retain(|&row| first_copy[row as usize] == row);
        let mut place = vec![0; rows.rows()];
        (0..).zip(&kept).for_each(|(point, &row)| place[row as usize] = point);
        let point_of_row: Vec<u32> = first_copy.iter().map(|&row| place[row as usize]).collect();
        let mut copies = vec![0_u32; kept.len()];
        point_of_row.iter().for_each(|&point| copies[point as usize] += 1);
        let unchanged = !reorder && kept.len() == rows.rows();
        let points = if unchanged { rows } else { rows.view().select(&kept) };
        Self { points, weights: copies.iter().map(|&count| count as f32).collect(), point_of_row }
    }

    /// Takes gross outliers out of the fit, and returns their rows. Each then shares the charts of
    /// a point near it, at no cost.
    pub(crate) fn set_outliers_aside(&mut self) -> Result<Vec<PointId>, SearchError> {
        let mut outliers = find_outliers(self.points.view())?;
        // A row with many copies is no accident.
        outliers.retain(|&(outlier, _)| self.weights[outlier as usize] < 3.0);
        if outliers.is_empty() {
            return Ok(Vec::new());
        }
        let mut stand_in: Vec<u32> = (0..self.len() as u32).collect();
        outliers.iter().for_each(|&(outlier, near)| stand_in[outlier as usize] = near);
        let kept: Vec<u32> =
            (0..self.len() as u32).filter(|&point| stand_in[point as usize] == point).collect();
        let rows = (0..).map(PointId).zip(&self.point_of_row);
        let aside = rows
            .filter(|&(_, &point)| stand_in[point as usize] != point)
            .map(|(row, _)| row)
            .collect();
        let place =
            |&point: &u32| kept.partition_point(|&other| other < stand_in[point as usize]) as u32;
        *self = Self {
            point_of_row: self.point_of_row.iter().map(place).collect(),
            ..self.subset(&kept)
        };
        Ok(aside)
    }

    pub(crate) fn len(&self) -> usize {
        self.points.rows()
    }

    pub(crate) fn weight(&self) -> f64 {
        self.weights.iter().copied().map(f64::from).sum()
    }

    /// Some of the points, without their rows.
    pub(crate) fn subset(&self, points: &[u32]) -> Self {
        let weights = points.iter().map(|&point| self.weights[point as usize]).collect();
        Self { points: self.points.view().select(points), weights, point_of_row: Vec::new() }
    }

    pub(crate) fn sample<'a>(&'a self, points: &'a [u32]) -> Sample<'a> {
        Sample::new(self.points.view(), points).weighted(&self.weights)
    }

    /// The mean of each group of points.
    pub(crate) fn means(&self, groups: &[Vec<u32>]) -> Matrix<f32> {
        let mut means = Matrix::zeros(groups.len(), self.points.columns());
        let rows = means.values_mut().par_chunks_mut(self.points.columns()).zip(groups);
        rows.for_each(|(mean, group)| mean.copy_from_slice(&self.sample(group).mean()));
        means
    }

    /// A graph over rows as one over points. A point takes the first `most` neighbours of each of
    /// its copies.
    pub(crate) fn merge_graph(
        &self,
        graph: &NeighbourGraph,
        most: usize,
    ) -> Result<NeighbourGraph, SearchError> {
        let mut lists = vec![Vec::new(); self.len()];
        for (row, other) in graph.nearest_edges(most) {
            lists[self.point_of_row[row as usize] as usize].push(self.point_of_row[other as usize]);
        }
        NeighbourGraph::from_lists(lists)
    }
}

/// For each row, the first row equal to it.
fn first_copies(rows: &Matrix<f32>) -> Vec<u32> {
    // Rows that differ rarely agree along a direction with no pattern, so few are compared in full.
    let direction: Vec<f32> = (1..=rows.columns()).map(|step| (step as f32).sin()).collect();
    let key = |row: usize| (dot(rows.row(row), &direction).to_bits(), row as u32);
    let mut keyed: Vec<(u32, u32)> = (0..rows.rows()).into_par_iter().map(key).collect();
    let bits = |row: u32| rows.row(row as usize).iter().map(|x| x.to_bits());
    let by_content =
        |a: &(u32, u32), b: &(u32, u32)| a.0.cmp(&b.0).then_with(|| bits(a.1).cmp(bits(b.1)));
    keyed.par_sort_unstable_by(|a, b| by_content(a, b).then(a.1.cmp(&b.1)));
    let mut first_copy = vec![0; rows.rows()];
    for copies in keyed.chunk_by(|a, b| by_content(a, b).is_eq()) {
        copies.iter().for_each(|&(_, row)| first_copy[row as usize] = copies[0].1);
    }
    first_copy
}
