//! The trained classifier.

use std::sync::Arc;

use atlas_core::{Atlas, QueryError};
use atlas_linalg::{Matrix, MatrixView, Points, spaced_indices};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::anchors::Anchors;
use crate::nearest::NearestInChart;
use crate::propagation::Propagation;
use crate::space::Space;
use crate::svm::Machine;
use crate::validation::{largest, to_probabilities};
use crate::{ChartKernel, Labels, Method};

/// Rows scored at a time, which bounds the memory for their entries.
const BATCH_ROWS: usize = 16_384;

/// From farther than this, in working units, all training rows round to the same distance.
const HORIZON: f32 = 1e3;
/// The atlas's own rows lie within 1.
const FAR: f32 = 4.0;

fn reach(row: &[f32]) -> f32 {
    row.iter().fold(0.0, |most: f32, x| most.max(x.abs()))
}

/// Brings a row beyond the horizon back to it, in its own direction.
fn draw_in(row: &mut [f32]) {
    let reach = reach(row);
    if reach > HORIZON {
        row.iter_mut().for_each(|x| *x *= HORIZON / reach);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Rule {
    Svm(Machine),
    Propagation(Propagation),
    Nearest(NearestInChart),
}

/// What a training chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainReport {
    /// The method used.
    pub method: Method,
    /// The number of training rows.
    pub points: usize,
    /// How many of them had a label.
    pub labelled: usize,
    /// Each method tried, with its share of errors on held-out labels if any could be held out.
    /// The share is a little low for an SVM whose settings were chosen on the same rows.
    pub tried: Vec<(Method, Option<f64>)>,
}

/// The classes of some rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// For each row, a position in [`Classifier::classes`]: that of its largest probability.
    pub classes: Vec<usize>,
    /// For each row and class, a probability calibrated on held-out labels.
    pub probabilities: Matrix<f64>,
    /// The scores behind them. An SVM's are its decision values.
    pub scores: Matrix<f32>,
}

/// Gives rows their classes. It is immutable, and a row's answer depends on that row alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    pub(crate) classes: Vec<String>,
    pub(crate) space: Space,
    pub(crate) rule: Rule,
    /// For the rows that the rule has nothing to say about.
    pub(crate) anchors: Anchors,
    pub(crate) sharpness: f64,
    pub(crate) report: TrainReport,
}

impl Classifier {
    /// The classes: numbers in rising order, then other text.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of columns.
    pub fn features(&self) -> usize {
        self.space.scaling().features()
    }

    /// What each column is divided by before distances are measured: all 1 unless standardised.
    pub fn column_units(&self) -> &[f64] {
        self.space.scaling().units()
    }

    /// Up to `most` of the labelled training rows, as rounded to `f32`.
    pub fn training_rows(&self, most: usize) -> Matrix<f64> {
        let points = self.anchors.points.view();
        self.space.scaling().restore(points.select(&spaced_indices(points.rows(), most)).view())
    }

    /// The atlas, unless a plain kernel was asked for.
    pub fn atlas(&self) -> Option<&Arc<Atlas>> {
        self.space.atlas()
    }

    /// What the training chose.
    pub fn report(&self) -> &TrainReport {
        &self.report
    }

    fn machine(&self) -> Option<&Machine> {
        match &self.rule {
            Rule::Svm(machine) => Some(machine),
            Rule::Propagation(_) | Rule::Nearest(_) => None,
        }
    }

    /// An SVM's kernel.
    pub fn kernel(&self) -> Option<ChartKernel> {
        self.machine().map(|svm| ChartKernel {
            space: self.space.clone(),
            layout: svm.layout,
            kernel: svm.kernel,
        })
    }

    /// An SVM's cost C.
    pub fn cost(&self) -> Option<f64> {
        self.machine().map(|svm| svm.cost)
    }

    /// An SVM's support vectors: their training rows, and their signed coefficients for each class.
    pub fn support(&self) -> Option<(&[u32], Matrix<f32>)> {
        self.machine().map(|svm| (&svm.rows[..], svm.coefficients()))
    }

    /// Whether an SVM adds a learnt bias to its scores. It may only if σ and C were left to it.
    pub fn has_bias(&self) -> bool {
        self.machine().is_some_and(|svm| svm.biases.iter().any(|&bias| bias != 0.0))
    }

    /// False if an SVM's solver ran out of sweeps.
    pub fn converged(&self) -> bool {
        self.machine().is_none_or(|svm| svm.converged)
    }

    /// What a user should be told of a training on these labels.
    pub fn warnings(&self, labels: &Labels) -> Vec<String> {
        let guessing =
            1.0 - labels.sizes().into_iter().max().unwrap_or(0) as f64 / labels.labelled() as f64;
        let is_guess =
            |tried: &(Method, Option<f64>)| tried.1.is_some_and(|error| error >= 0.9 * guessing);
        let warnings = [
            (
                self.report.tried.iter().all(is_guess),
                "held-out labels were predicted hardly better than by naming the largest class; do the labels line up with the rows?",
            ),
            (!self.converged(), "the solver ran out of sweeps; raise --max-sweeps or lower --cost"),
        ];
        warnings
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, text)| text.to_owned())
            .collect()
    }

    /// The class of each row. Missing cells are first filled in, which needs an atlas.
    pub fn predict(&self, rows: impl Points) -> Result<Prediction, QueryError> {
        let mut working = self.space.fill_gaps(self.space.enter(rows)?);
        working.values_mut().par_chunks_mut(self.features()).for_each(draw_in);
        let mut scores = Matrix::zeros(0, self.classes.len());
        for start in (0..working.rows()).step_by(BATCH_ROWS) {
            scores.append(self.scores(working.view().block(start, BATCH_ROWS))?.view());
        }
        let probabilities = Matrix::par_from_rows(scores.rows(), scores.columns(), |row, out| {
            to_probabilities(scores.row(row), self.sharpness, out);
        });
        Ok(Prediction {
            classes: probabilities.iter_rows().map(largest).collect(),
            probabilities,
            scores,
        })
    }

    fn scores(&self, rows: MatrixView<'_, f32>) -> Result<Matrix<f32>, QueryError> {
        let mut scores = match (&self.rule, self.atlas()) {
            (Rule::Svm(machine), _) => machine.scores(&self.space, rows),
            (Rule::Propagation(propagation), Some(atlas)) => propagation.scores(atlas, rows)?,
            (Rule::Nearest(nearest), Some(atlas)) => nearest.scores(atlas, rows)?,
            (_, None) => Matrix::zeros(rows.rows(), self.classes.len()),
        };
        // The charts say nothing of a row that is far outside all the data.
        let is_far = |&row: &usize| !self.report.method.is_plain() && reach(rows.row(row)) > FAR;
        (0..rows.rows()).filter(is_far).for_each(|row| scores.row_mut(row).fill(0.0));
        self.anchors.settle(scores, rows)
    }

    /// Whether all parts agree in size and every index is in range. A trained classifier always
    /// is; check a deserialised one before use.
    pub fn is_well_formed(&self) -> bool {
        let classes = self.classes.len();
        classes >= 2
            && self.space.is_well_formed()
            && (1e-3..1e7).contains(&self.sharpness)
            && self.anchors.is_well_formed(self.features(), classes)
            && match (&self.rule, self.atlas()) {
                (Rule::Svm(machine), _) => machine.is_well_formed(&self.space, classes),
                (Rule::Propagation(propagation), Some(atlas)) => {
                    propagation.is_well_formed(atlas, classes)
                }
                (Rule::Nearest(nearest), Some(atlas)) => nearest.is_well_formed(atlas, classes),
                (_, None) => false,
            }
    }
}
