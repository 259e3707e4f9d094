//! Conditioning an atlas on any linear observation of a point, such as a camera's image.

use atlas_linalg::{Matrix, MatrixView, Points, dense};

use crate::mixture::{Lens, Projection};
use crate::query::{FARTHEST, check_width};
use crate::{Atlas, QueryError};

/// What is seen of a point x: y = `matrix` · x.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Observation<'a> {
    matrix: MatrixView<'a, f64>,
    noise: Option<f64>,
    offsets: Option<MatrixView<'a, f64>>,
}

impl<'a> Observation<'a> {
    /// A row of `matrix` for each value that is seen, and a column for each feature.
    pub fn new(matrix: MatrixView<'a, f64>) -> Self {
        Self { matrix, noise: None, offsets: None }
    }

    /// The points have this much more noise than the training rows, as a standard deviation in
    /// each direction. If the matrix has orthonormal rows, that is the same as noise on y.
    pub fn noise(self, deviation: f64) -> Self {
        Self { noise: Some(deviation), ..self }
    }

    /// Each y has unknown multiples of these rows added to it, as an image has its translation.
    pub fn offsets(self, offsets: MatrixView<'a, f64>) -> Self {
        Self { offsets: Some(offsets), ..self }
    }
}

/// An atlas prepared for one kind of observation. NaN marks a value that was not seen. Unless the
/// rows of the matrix are orthogonal, it also hides the later values that overlap with it.
pub struct Conditioner<'a> {
    atlas: &'a Atlas,
    lens: Lens<'a>,
    /// What is seen of the working origin.
    centre: Vec<f64>,
    /// The sums of observed values, by position and factor, that look along orthonormal directions.
    mixes: Vec<Vec<(usize, f64)>>,
}

impl Atlas {
    /// Prepares to answer for any number of rows that are seen in this way.
    pub fn conditioner(&self, observation: Observation<'_>) -> Result<Conditioner<'_>, QueryError> {
        let Observation { matrix, noise, offsets } = observation;
        check_width(matrix.columns(), self.features())?;
        let none = Matrix::zeros(0, matrix.rows());
        let offsets = offsets.unwrap_or(none.view());
        check_width(offsets.columns(), matrix.rows())?;
        let deviation =
            noise.map(|noise| (0, 0, noise)).filter(|bad| !(0.0..1e100).contains(&bad.2));
        if let Some((row, column, value)) =
            [matrix, offsets].iter().find_map(|part| part.find(|x| !x.is_finite())).or(deviation)
        {
            return Err(QueryError::BadValue { row, column, value });
        }
        let (units, extent) = (self.scaling.units(), self.scaling.extent());
        let scaled = Matrix::from_fn(matrix.rows(), units.len(), |row, at| {
            matrix.row(row)[at] * units[at] * extent
        });
        let mixes = dense::orthonormalising_mixes(scaled.view());
        let offsets = dense::row_products(offsets, mixes.view());
        let single = |matrix: Matrix<f64>| matrix.view().map(|x| x as f32);
        let projection = Projection {
            rows: single(dense::product(mixes.view(), scaled.view())),
            offsets: single(dense::product(
                dense::orthonormalising_mixes(offsets.view()).view(),
                offsets.view(),
            )),
            noise: noise.map(|deviation| (deviation / extent).powi(2)),
        };
        let origin = self.scaling.restore(Matrix::zeros(1, units.len()).view());
        let terms = |mix: &[f64]| {
            let rounding = 1e-10 * mix.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
            mix.iter().copied().enumerate().filter(|(_, factor)| factor.abs() > rounding).collect()
        };
        Ok(Conditioner {
            atlas: self,
            lens: Lens::through(&self.mixture, &projection),
            centre: dense::row_products(origin.view(), matrix).values().to_vec(),
            mixes: mixes.iter_rows().map(terms).collect(),
        })
    }
}

impl Conditioner<'_> {
    /// For each row y, the expected point x without its noise.
    pub fn expected_points(&self, seen: MatrixView<'_, f64>) -> Result<Matrix<f64>, QueryError> {
        Ok(self.atlas.scaling.restore(self.lens.expected_points(self.mix(seen)?.view()).view()))
    }

    /// The log-likelihood of each row, up to a constant that all matrices with orthonormal rows share.
    pub fn log_likelihoods(&self, seen: MatrixView<'_, f64>) -> Result<Vec<f64>, QueryError> {
        Ok(self
            .lens
            .answer(self.mix(seen)?.view(), 1, |_, belief, out| out[0] = belief.log_density())
            .values()
            .to_vec())
    }

    fn mix(&self, seen: MatrixView<'_, f64>) -> Result<Matrix<f32>, QueryError> {
        check_width(seen.columns(), self.centre.len())?;
        let mixed = Matrix::par_from_rows(seen.rows(), self.mixes.len(), |row, out| {
            let term =
                |&(at, factor): &(usize, f64)| factor * (seen.row(row)[at] - self.centre[at]);
            out.iter_mut()
                .zip(&self.mixes)
                .for_each(|(out, mix)| *out = mix.iter().map(term).sum::<f64>() as f32);
        });
        match (seen.find(f64::is_infinite), mixed.view().find_beyond(FARTHEST, false)) {
            (Some((row, column, value)), _) => Err(QueryError::BadValue { row, column, value }),
            (_, Some((row, ..))) => Err(QueryError::TooFar { row }),
            _ => Ok(mixed),
        }
    }
}
