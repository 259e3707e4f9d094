//! A one-against-rest support vector machine that works chart by chart.

mod gram;
mod ledger;
mod solver;
mod strip;
mod tuning;

use std::sync::OnceLock;

use atlas_linalg::{Matrix, MatrixView};
use serde::{Deserialize, Serialize};

pub(crate) use self::solver::Limits;
use self::strip::{Scores, Sources};
pub(crate) use self::tuning::Tuned;
use crate::kernel::Kernel;
use crate::layout::Layout;
use crate::placement::Placement;
use crate::space::Space;

/// The two problems of two classes mirror each other, so only the first is solved.
fn problems(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

fn per_class(scores: Matrix<f32>) -> Matrix<f32> {
    if scores.columns() > 1 {
        return scores;
    }
    Matrix::from_fn(
        scores.rows(),
        2,
        |row, class| if class == 0 { scores[(row, 0)] } else { -scores[(row, 0)] },
    )
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub(crate) layout: Layout,
    pub(crate) kernel: Kernel,
    pub(crate) cost: f64,
    pub(crate) converged: bool,
    /// The support vectors: their rows in the training data, entries and coefficients.
    pub(crate) rows: Vec<u32>,
    support: Placement,
    coefficients: Matrix<f32>,
    pub(crate) biases: Vec<f32>,
    #[serde(skip)]
    sources: OnceLock<Vec<Sources>>,
}

impl Machine {
    pub(crate) fn scores(&self, space: &Space, rows: MatrixView<'_, f32>) -> Matrix<f32> {
        // Not `get_or_init`: a waiting thread of the pool could be handed a second call and block.
        let gather = || {
            Sources::gather(
                &self.kernel,
                &self.support,
                &(0..self.rows.len() as u32).collect::<Vec<_>>(),
                self.coefficients.view(),
            )
        };
        let sources = self.sources.get().unwrap_or_else(|| {
            let sources = gather();
            self.sources.get_or_init(|| sources)
        });
        let mut scores =
            Scores::new(self.kernel, &self.layout.place(space, rows), self.coefficients.columns());
        scores.add(sources);
        per_class(Matrix::par_from_rows(rows.rows(), self.biases.len(), |row, out| {
            out.copy_from_slice(&self.biases);
            scores.add_to(out, row);
        }))
    }

    /// The coefficient of each support vector for each class.
    pub(crate) fn coefficients(&self) -> Matrix<f32> {
        per_class(self.coefficients.clone())
    }

    pub(crate) fn is_well_formed(&self, space: &Space, classes: usize) -> bool {
        self.layout.is_well_formed(space)
            && self.kernel.is_well_formed()
            && self.support.rows() == self.rows.len()
            && self.support.is_well_formed(self.layout.shape(space.scaling().features()))
            && self.biases.len() == problems(classes)
            && self.coefficients.has_shape(self.rows.len(), problems(classes))
    }
}
