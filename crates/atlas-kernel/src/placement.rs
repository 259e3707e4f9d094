//! Rows as a kernel sees them: each has an *entry*, a residual and coordinates, in a few charts.

use std::collections::HashMap;

use atlas_core::Projections;
use atlas_linalg::vector::squared_norm;
use atlas_linalg::{Matrix, quantile, spaced_indices};
use serde::{Deserialize, Serialize};

/// Entry `e` is the `e % nearest`-th of row `e / nearest`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement(pub(crate) Projections);

impl Placement {
    /// The whole space as one chart, which makes the kernels plain ones.
    pub(crate) fn plain(rows: Matrix<f32>) -> Self {
        let (charts, residuals) = (Matrix::zeros(rows.rows(), 1), Matrix::zeros(rows.rows(), 1));
        Self(Projections { charts, residuals, coordinates: rows })
    }

    /// The number of entries in each chart.
    pub(crate) fn chart_sizes(&self) -> Vec<usize> {
        let charts = self.0.charts.values();
        let mut sizes = vec![0; charts.iter().max().map_or(0, |&last| last as usize + 1)];
        charts.iter().for_each(|&chart| sizes[chart as usize] += 1);
        sizes
    }

    pub(crate) fn rows(&self) -> usize {
        self.0.charts.rows()
    }

    /// The entries of each row.
    pub(crate) fn nearest(&self) -> usize {
        self.0.charts.columns()
    }

    /// The coordinates of each entry.
    pub(crate) fn axes(&self) -> usize {
        self.0.coordinates.columns() / self.nearest()
    }

    pub(crate) fn coordinates(&self, entry: usize) -> &[f32] {
        &self.0.coordinates.values()[entry * self.axes()..][..self.axes()]
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self(Projections {
            charts: self.0.charts.view().select(rows),
            residuals: self.0.residuals.view().select(rows),
            coordinates: self.0.coordinates.view().select(rows),
        })
    }

    pub(crate) fn append(&mut self, below: &Self) {
        self.0.charts.append(below.0.charts.view());
        self.0.residuals.append(below.0.residuals.view());
        self.0.coordinates.append(below.0.coordinates.view());
    }

    /// Multiplies each chart's coordinates by its `factors(chart)`.
    pub(crate) fn stretched(mut self, factors: impl Fn(usize) -> Vec<f32>) -> Self {
        let (axes, mut known) = (self.axes(), HashMap::new());
        for (along, &chart) in
            self.0.coordinates.values_mut().chunks_mut(axes).zip(self.0.charts.values())
        {
            let factors = known.entry(chart).or_insert_with(|| factors(chart as usize));
            along.iter_mut().zip(&*factors).for_each(|(x, factor)| *x *= factor);
        }
        self
    }

    /// The entries of `rows`, chart by chart.
    pub(crate) fn blocks(&self, rows: impl IntoIterator<Item = u32>) -> Vec<Block> {
        let mut members = Vec::new();
        for (index, row) in (0..).zip(rows) {
            let entries = row as usize * self.nearest()..;
            members.extend(
                self.0
                    .charts
                    .row(row as usize)
                    .iter()
                    .zip(entries)
                    .map(|(&chart, entry)| (chart, index, entry)),
            );
        }
        members.sort_by_key(|&(chart, ..)| chart);
        let block = |members: &[(u32, u32, usize)]| Block {
            chart: members[0].0,
            rows: members.iter().map(|member| member.1).collect(),
            entries: members.iter().map(|member| member.2).collect(),
        };
        members.chunk_by(|a, b| a.0 == b.0).map(block).collect()
    }

    /// The typical gap between a row's least and greatest residual: the scale of γ².
    pub(crate) fn residual_gap(&self) -> f64 {
        let residuals = &self.0.residuals;
        self.typical(|row| residuals[(row, self.nearest() - 1)] - residuals[(row, 0)])
    }

    /// The typical residual of a row in its nearest chart.
    pub(crate) fn least_residual(&self) -> f64 {
        self.typical(|row| self.0.residuals[(row, 0)])
    }

    /// The typical squared distance of a row from the origins of its charts: the scale of σ².
    pub(crate) fn spread(&self) -> f64 {
        self.typical(|row| squared_norm(self.0.coordinates.row(row)) / self.nearest() as f32)
    }

    /// The median of the positive values, or 1.
    fn typical(&self, value: impl Fn(usize) -> f32) -> f64 {
        let values = spaced_indices(self.rows(), 2000).into_iter().map(|row| value(row as usize));
        let mut positive: Vec<f64> = values.filter(|&value| value > 0.0).map(f64::from).collect();
        quantile(&mut positive, 0.5).unwrap_or(1.0)
    }

    pub(crate) fn is_well_formed(&self, (nearest, axes): (usize, usize)) -> bool {
        let Projections { charts, residuals, coordinates } = &self.0;
        charts.has_shape(self.rows(), nearest)
            && residuals.has_shape(self.rows(), nearest)
            && coordinates.has_shape(self.rows(), nearest * axes)
            && residuals.values().iter().chain(coordinates.values()).all(|x| x.is_finite())
    }
}

/// The entries that some rows have in one chart.
#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) chart: u32,
    /// The position of each entry's row among those rows.
    pub(crate) rows: Vec<u32>,
    pub(crate) entries: Vec<usize>,
}

impl Block {
    /// The block in pieces of at most `most` entries, of about equal length.
    pub(crate) fn pieces(&self, most: usize) -> impl Iterator<Item = Self> {
        let length = self.rows.len().div_ceil(self.rows.len().div_ceil(most));
        let pieces = self.rows.chunks(length).zip(self.entries.chunks(length));
        pieces.map(|(rows, entries)| Self {
            chart: self.chart,
            rows: rows.to_vec(),
            entries: entries.to_vec(),
        })
    }

    /// The one of `blocks`, as [`Placement::blocks`] orders them, that is in this chart.
    pub(crate) fn find(blocks: &[Self], chart: u32) -> Option<usize> {
        blocks.binary_search_by_key(&chart, |block| block.chart).ok()
    }
}
