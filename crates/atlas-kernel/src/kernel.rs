//! K(x, y) = Σ_i w_i(x) w_i(y) Kⁱ(x, y), over the charts i that both rows have an entry in.

use atlas_linalg::vector::{add_scaled, decay, squared_norm};
use atlas_linalg::{Matrix, MatrixView, Panels};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::placement::{Block, Placement};

/// Rows of a kernel matrix in one task.
const TASK_ROWS: usize = 64;
/// An exponent that gives a weight of zero, and can still be added to others.
const LEAST_EXPONENT: f64 = -1e30;

/// The kernel Kⁱ within a chart, on the coordinates u and v of two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Local {
    /// u·v / σ² + 1
    Linear,
    /// exp(−‖u − v‖² / σ²)
    Rbf,
}

/// The weight w of a row in a chart, from its squared distance E from the chart's plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weights {
    /// Those of the slides, scaled so that each row's squares add up to 1. They cannot vanish.
    #[default]
    Normalised,
    /// exp(−E / γ²)
    Slides,
    /// 1 in the nearest chart, and 0 in all others.
    Hard,
}

impl Weights {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Normalised, Self::Slides, Self::Hard];

    /// Its name on the command line and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Normalised => "normalised",
            Self::Slides => "slides",
            Self::Hard => "hard",
        }
    }
}

/// A kernel with all its settings, in working units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) local: Local,
    pub(crate) weights: Weights,
    pub(crate) gamma_squared: f64,
    pub(crate) sigma_squared: f64,
}

/// The columns of a kernel matrix, packed chart by chart.
pub(crate) struct Columns {
    blocks: Vec<Block>,
    panels: Vec<Panels>,
    count: usize,
}

/// The two operands of the kernel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Kernel {
    fn log_weight(&self, placement: &Placement, entry: usize) -> f64 {
        let residuals = placement.0.residuals.row(entry / placement.nearest());
        let residual = residuals[entry % placement.nearest()];
        let exponent = |residual: f32| -f64::from(residual) / self.gamma_squared;
        match self.weights {
            Weights::Hard => 0.0,
            Weights::Slides => exponent(residual),
            Weights::Normalised => {
                let square = |other: &f32| (2.0 * exponent(other - residuals[0]) as f32).exp();
                exponent(residual - residuals[0])
                    - 0.5 * f64::from(residuals.iter().map(square).sum::<f32>().ln())
            }
        }
    }

    /// The entries as vectors whose dot product is a term of the linear kernel, or the logarithm
    /// of a term of the RBF kernel.
    pub(crate) fn lift(&self, placement: &Placement, entries: &[usize], side: Side) -> Matrix<f32> {
        let axes = placement.axes();
        let mut lifted = Matrix::zeros(entries.len(), axes + 2);
        for (index, &entry) in entries.iter().enumerate() {
            let (along, log_weight) =
                (placement.coordinates(entry), self.log_weight(placement, entry));
            let (out, ends) = lifted.row_mut(index).split_at_mut(axes);
            match self.local {
                Local::Linear => {
                    add_scaled(out, (log_weight.exp() / self.sigma_squared.sqrt()) as f32, along);
                    ends[0] = log_weight.exp() as f32;
                }
                Local::Rbf => {
                    add_scaled(out, (2.0 / self.sigma_squared).sqrt() as f32, along);
                    let own = log_weight - 0.5 * f64::from(squared_norm(out));
                    // So far out that its products would overflow, an entry is like no other.
                    if own < LEAST_EXPONENT {
                        out.fill(0.0);
                    }
                    let own = own.max(LEAST_EXPONENT) as f32;
                    ends.copy_from_slice(&if side == Side::Left { [own, 1.0] } else { [1.0, own] });
                }
            }
        }
        lifted
    }

    pub(crate) fn pack(&self, placement: &Placement, entries: &[usize]) -> Panels {
        Panels::new(self.lift(placement, entries, Side::Right).view())
    }

    /// One chart's terms of the kernel.
    pub(crate) fn terms(&self, left: MatrixView<'_, f32>, right: &Panels) -> Matrix<f32> {
        let mut terms = right.products(left);
        if self.local == Local::Rbf {
            decay(terms.values_mut());
        }
        terms
    }

    /// K(x, x) for one row.
    pub(crate) fn diagonal(&self, placement: &Placement, row: usize) -> f64 {
        let term = |entry: usize| {
            let length = f64::from(squared_norm(placement.coordinates(entry))) / self.sigma_squared;
            let local = if self.local == Local::Linear { length + 1.0 } else { 1.0 };
            (2.0 * self.log_weight(placement, entry)).exp() * local
        };
        (row * placement.nearest()..).take(placement.nearest()).map(term).sum()
    }

    /// The kernel between some rows of one placement and some of another.
    pub(crate) fn matrix(
        &self,
        left: (&Placement, &[u32]),
        right: (&Placement, &[u32]),
    ) -> Matrix<f32> {
        let (columns, mut matrix) =
            (self.columns(right), Matrix::zeros(left.1.len(), right.1.len()));
        let tasks = matrix.values_mut().par_chunks_mut(TASK_ROWS * right.1.len().max(1));
        tasks.zip(left.1.par_chunks(TASK_ROWS)).for_each(|(out, rows)| {
            self.add_rows(out, (left.0, rows), &columns);
        });
        matrix
    }

    pub(crate) fn columns(&self, (placement, rows): (&Placement, &[u32])) -> Columns {
        let blocks = placement.blocks(rows.iter().copied());
        let panels = blocks.par_iter().map(|block| self.pack(placement, &block.entries)).collect();
        Columns { blocks, panels, count: rows.len() }
    }

    /// Adds the kernel of some rows with the `columns` to `out`, row by row.
    pub(crate) fn add_rows(
        &self,
        out: &mut [f32],
        (placement, rows): (&Placement, &[u32]),
        columns: &Columns,
    ) {
        for block in placement.blocks(rows.iter().copied()) {
            let Some(other) = Block::find(&columns.blocks, block.chart) else { continue };
            let lifted = self.lift(placement, &block.entries, Side::Left);
            let (terms, places) =
                (self.terms(lifted.view(), &columns.panels[other]), &columns.blocks[other].rows);
            for (&row, terms) in block.rows.iter().zip(terms.iter_rows()) {
                let out = &mut out[row as usize * columns.count..][..columns.count];
                if places.len() == columns.count {
                    add_scaled(out, 1.0, terms);
                } else {
                    places.iter().zip(terms).for_each(|(&at, term)| out[at as usize] += term);
                }
            }
        }
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        [self.gamma_squared, self.sigma_squared].iter().all(|x| x.is_finite() && *x > 0.0)
    }
}
