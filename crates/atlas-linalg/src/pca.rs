//! Principal component analysis of some rows of a matrix.

use std::ops::ControlFlow;

use crate::dense::{RANK_TOLERANCE, product};
use crate::directions::{Directions, SPARE_DIRECTIONS};
use crate::vector::{squared_norm, vectorised};
use crate::{Matrix, MatrixView, Subspace};

const MAX_STEPS: usize = 200;

/// The subspace that lies closest to some points, and how they spread.
#[derive(Clone, Debug)]
pub struct Pca {
    /// The mean and the principal axes: fewer than asked for if the points span fewer.
    pub subspace: Subspace,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
    /// The mean squared distance of the points from the subspace.
    pub residual: f64,
    /// The number of points, or their total weight.
    pub weight: f64,
}

/// Some rows of a matrix, optionally weighted. The values must be finite, and small enough for
/// sums of their squares to fit in `f32`, as a [`Scaling`](crate::Scaling) makes them.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    points: MatrixView<'a, f32>,
    rows: &'a [u32],
    weights: Option<&'a [f32]>,
}

impl<'a> Sample<'a> {
    /// The given rows of `points`, each counted once.
    pub fn new(points: MatrixView<'a, f32>, rows: &'a [u32]) -> Self {
        Self { points, rows, weights: None }
    }

    /// Counts row `i` of the whole matrix `weights[i]` times.
    pub fn weighted(self, weights: &'a [f32]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The `dim` principal axes.
    ///
    /// Tall samples go through their covariance and wide ones through their Gram matrix. When rows
    /// and features are both many, subspace iteration runs until it converges.
    pub fn pca(&self, dim: usize) -> Pca {
        self.solve(self.points.select(self.rows), dim, None, MAX_STEPS)
    }

    /// Like [`pca`](Self::pca), but with at most `steps` steps of subspace iteration, each
    /// O(rows × features × dim). The result fits the sample at least as well as `start` does.
    pub fn quick_pca(&self, dim: usize, start: Option<&Subspace>, steps: usize) -> Pca {
        self.solve(self.points.select(self.rows), dim, start, steps.max(1))
    }

    /// The variances along the axes of `subspace`, about its mean, followed by up to `more` axes
    /// that a [`quick_pca`](Self::quick_pca) finds in what those leave.
    pub fn extend(&self, subspace: &Subspace, more: usize, steps: usize) -> Pca {
        let (weight, dim) = (self.weight(), subspace.dim());
        let (mut variances, mut residual) = (vec![0.0; dim], 0.0);
        let (mut along, mut slot) = (Matrix::zeros(self.rows.len(), dim), 0);
        subspace.project_each(self.points, self.rows, |coordinates, left| {
            let share = f64::from(self.weight_of(self.rows[slot])) / weight;
            for (sum, &x) in variances.iter_mut().zip(coordinates) {
                *sum += share * f64::from(x * x);
            }
            residual += share * f64::from(left);
            along.row_mut(slot).copy_from_slice(coordinates);
            slot += 1;
        });
        let mut axes = subspace.axes().map(|x| x);
        let total = residual + variances.iter().sum::<f64>();
        if more > 0 && residual > 1e3 * RANK_TOLERANCE * total {
            let mut leftovers = product(along.view(), subspace.axes());
            for (slot, point) in self.points.pick(self.rows).enumerate() {
                let cells = leftovers.row_mut(slot).iter_mut().zip(point).zip(subspace.mean());
                cells.for_each(|((out, x), mean)| *out = x - mean - *out);
            }
            let found = self.solve(leftovers, more, None, steps.max(1));
            // Fainter directions are rounding, which may lie along the first axes.
            let real = found
                .variances
                .iter()
                .take_while(|&&variance| variance > 1e3 * RANK_TOLERANCE * total);
            variances.extend(real);
            axes.append(found.subspace.axes().block(0, variances.len() - subspace.dim()));
            residual = (residual - variances[subspace.dim()..].iter().sum::<f64>()).max(0.0);
        }
        Pca { subspace: Subspace::new(subspace.mean().to_vec(), axes), variances, residual, weight }
    }

    /// The weighted mean; zero for an empty sample.
    pub fn mean(&self) -> Vec<f32> {
        self.mean_of(self.points.pick(self.rows))
    }

    fn mean_of<'b>(&self, points: impl Iterator<Item = &'b [f32]>) -> Vec<f32> {
        let mut sum = vec![0.0_f64; self.points.columns()];
        vectorised(
            sum.len(),
            #[inline(always)]
            || {
                for (&row, point) in self.rows.iter().zip(points) {
                    let weight = f64::from(self.weight_of(row));
                    for (sum, &x) in sum.iter_mut().zip(point) {
                        *sum += weight * f64::from(x);
                    }
                }
            },
        );
        let weight = self.weight().max(f64::MIN_POSITIVE);
        sum.iter().map(|sum| (sum / weight) as f32).collect()
    }

    /// The number of rows, or their total weight.
    pub fn weight(&self) -> f64 {
        self.rows.iter().map(|&row| f64::from(self.weight_of(row))).sum()
    }

    fn weight_of(&self, row: u32) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }

    /// The PCA of `centred`, which has a row for each of the sample's.
    fn solve(
        &self,
        mut centred: Matrix<f32>,
        dim: usize,
        start: Option<&Subspace>,
        steps: usize,
    ) -> Pca {
        let direct_size = if steps < MAX_STEPS {
            dim + 2 * SPARE_DIRECTIONS
        } else {
            8 * (dim + SPARE_DIRECTIONS)
        };
        let (rows, features) = (centred.rows(), centred.columns());
        let mean = self.mean_of(centred.iter_rows());
        let mut scatter = 0.0;
        for (slot, &row) in self.rows.iter().enumerate() {
            let (offset, factor) = (centred.row_mut(slot), self.weight_of(row).sqrt());
            vectorised(
                features,
                #[inline(always)]
                || offset.iter_mut().zip(&mean).for_each(|(x, mean)| *x = factor * (*x - mean)),
            );
            scatter += f64::from(squared_norm(offset));
        }
        // Rounding the mean shifts all offsets alike, which must not count as a direction.
        let dim = if scatter > 0.0 { dim.min(rows - 1).min(features) } else { 0 };
        let found = if dim == 0 {
            Directions { scatters: Vec::new(), axes: Matrix::zeros(0, features) }
        } else if rows.min(features) > direct_size {
            Directions::by_iteration(&centred.view(), dim, start, steps, &mut |_| {
                ControlFlow::Continue(())
            })
        } else if rows < features {
            Directions::by_gram_matrix(centred.view(), dim)
        } else {
            Directions::by_covariance(centred.view(), dim)
        };
        let weight = self.weight();
        let unexplained = (scatter - found.scatters.iter().sum::<f64>()).max(0.0);
        Pca {
            subspace: Subspace::new(mean, found.axes),
            variances: found.scatters.iter().map(|scatter| scatter / weight).collect(),
            residual: unexplained / weight.max(f64::MIN_POSITIVE),
            weight,
        }
    }
}
