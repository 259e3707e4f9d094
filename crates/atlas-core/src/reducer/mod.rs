//! PCA ahead of a fit, for tables that are too wide, or too large to be made dense.

mod axes;

use std::f64::consts::TAU;

use atlas_linalg::vector::add_scaled;
use atlas_linalg::{Matrix, MatrixView, Points, Scaling, SparseMatrix, SparseRow, dense};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::columns::{Domain, confine, fill_in};
use crate::query::{FARTHEST, check_width, out_of_reach};
use crate::{Atlas, Located, QueryError};

const WAVE_ROWS: usize = 4096;

/// The map from rows to their leading principal coordinates, and back. It takes time and memory
/// in proportion to the cells that are not zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reducer {
    scaling: Scaling,
    domains: Vec<Domain>,
    mean: Vec<f32>,
    /// The mean's products with the axes.
    centre: Vec<f32>,
    /// The axes, as columns.
    loadings: Matrix<f32>,
    /// The variance in any direction that the axes leave out.
    noise: f64,
    /// That over the variance along each axis.
    ridges: Vec<f64>,
}

/// What the coordinates leave of a row, as probabilistic PCA sees it.
struct Leftover {
    squared_length: f64,
    log_density: f64,
}

impl Reducer {
    /// The number of columns that it takes.
    pub fn features(&self) -> usize {
        self.scaling.features()
    }

    /// The number of coordinates that it gives.
    pub fn components(&self) -> usize {
        self.loadings.columns()
    }

    /// What each column is divided by: all 1 unless standardised.
    pub fn column_units(&self) -> &[f64] {
        self.scaling.units()
    }

    /// The coordinates of each row. A row with missing cells gets the likeliest ones.
    pub fn reduce(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        self.in_waves(rows, &mut |_, _| {})
    }

    /// [`Atlas::locate`], for an atlas of these coordinates. A residual includes what they leave out.
    pub fn locate(&self, atlas: &Atlas, rows: impl Points) -> Result<Located, QueryError> {
        let (coordinates, leftovers) = self.split(rows)?;
        let mut located = atlas.locate(coordinates.view())?;
        located
            .residuals
            .iter_mut()
            .zip(leftovers)
            .for_each(|(residual, left)| *residual += left.squared_length);
        Ok(located)
    }

    /// [`Atlas::score`], for an atlas of these coordinates. The other directions count as noise.
    pub fn score(&self, atlas: &Atlas, rows: impl Points) -> Result<Vec<f64>, QueryError> {
        let (coordinates, leftovers) = self.split(rows)?;
        let scores = atlas.score(coordinates.view())?;
        Ok(scores.iter().zip(leftovers).map(|(score, left)| score + left.log_density).collect())
    }

    fn split(&self, rows: impl Points) -> Result<(Matrix<f64>, Vec<Leftover>), QueryError> {
        let (units, extent) = (self.column_units(), self.scaling.extent());
        let log_units: f64 = units.iter().map(|unit| unit.ln()).sum();
        let squared_mean: f64 = self.mean.iter().map(|&x| f64::from(x).powi(2)).sum();
        let leftover = |(positions, values): SparseRow<'_, f32>, coordinates: &[f64]| {
            let (mut squared, mut given, mut log_units) = (squared_mean, units.len(), log_units);
            for (&at, &x) in positions.iter().zip(values) {
                let mean = f64::from(self.mean[at as usize]);
                squared += if x.is_nan() {
                    -mean * mean
                } else {
                    f64::from(x) * (f64::from(x) - 2.0 * mean)
                };
                if x.is_nan() {
                    (given, log_units) = (given - 1, log_units - units[at as usize].ln());
                }
            }
            let (directions, explained) = (
                given.saturating_sub(coordinates.len()),
                self.explained((positions, values), coordinates),
            );
            let squared = if directions > 0 { (squared - explained).max(0.0) } else { 0.0 };
            let log_volume = directions as f64 * (TAU * self.noise * extent * extent).ln();
            Leftover {
                squared_length: squared * extent * extent,
                log_density: -0.5 * (squared / self.noise + log_volume) - log_units,
            }
        };
        let mut leftovers = Vec::new();
        let coordinates = self.in_waves(rows, &mut |working, coordinates| {
            let rows = (0..working.rows()).into_par_iter();
            leftovers.par_extend(rows.map(|row| leftover(working.row(row), coordinates.row(row))));
        })?;
        Ok((coordinates, leftovers))
    }

    /// The squared length that `coordinates` account for in a row's given cells.
    fn explained(&self, row: SparseRow<'_, f32>, coordinates: &[f64]) -> f64 {
        if row.1.iter().any(|x| x.is_nan()) {
            self.given_products(row)
                .0
                .iter()
                .zip(coordinates)
                .map(|(&along, z)| f64::from(along) * z)
                .sum()
        } else {
            coordinates.iter().map(|z| z * z).sum()
        }
    }

    /// The coordinates of all rows. `visit` sees each wave of them, and its rows, in working units.
    fn in_waves(
        &self,
        rows: impl Points,
        visit: &mut dyn FnMut(&SparseMatrix<f32>, &Matrix<f64>),
    ) -> Result<Matrix<f64>, QueryError> {
        check_width(rows.shape().1, self.features())?;
        let mut reduced = Matrix::zeros(0, self.components());
        for wave in (0..rows.shape().0 as u32).collect::<Vec<_>>().chunks(WAVE_ROWS) {
            let working = self.scaling.apply_sparsely(&rows, wave);
            let too_far = |row: usize| {
                let (positions, values) = working.row(row);
                let at = values.iter().position(|x| x.abs() > FARTHEST)?;
                Some(out_of_reach(&rows, wave[row] as usize, positions[at] as usize))
            };
            if let Some(error) = (0..wave.len()).into_par_iter().find_map_first(too_far) {
                return Err(error);
            }
            let coordinates = self.coordinates(&working);
            visit(&working, &coordinates);
            reduced.append(coordinates.view().map(|x| x * self.scaling.extent()).view());
        }
        Ok(reduced)
    }

    fn coordinates(&self, working: &SparseMatrix<f32>) -> Matrix<f64> {
        let products = working.product(self.loadings.view());
        Matrix::par_from_rows(working.rows(), self.components(), |row, out| {
            if products[(row, 0)].is_nan() {
                return self.infer(working.row(row), out);
            }
            let offsets = products.row(row).iter().zip(&self.centre);
            out.iter_mut().zip(offsets).for_each(|(out, (x, centre))| *out = (x - centre).into());
        })
    }

    /// The products of the axes with a row's given cells less their means, and its other cells.
    fn given_products(&self, (positions, values): SparseRow<'_, f32>) -> (Vec<f32>, Vec<u32>) {
        let mut along: Vec<f32> = self.centre.iter().map(|x| -x).collect();
        let mut hidden = Vec::new();
        for (&at, &x) in positions.iter().zip(values) {
            hidden.extend(x.is_nan().then_some(at));
            let x = if x.is_nan() { self.mean[at as usize] } else { x };
            add_scaled(&mut along, x, self.loadings.row(at as usize));
        }
        (along, hidden)
    }

    /// Ridge regression of the given cells on the axes, as in probabilistic PCA.
    fn infer(&self, row: SparseRow<'_, f32>, out: &mut [f64]) {
        let (along, hidden) = self.given_products(row);
        let unseen = self.loadings.view().select(&hidden);
        let lost = dense::column_products(unseen.view(), unseen.view());
        let overlap = Matrix::from_fn(out.len(), out.len(), |a, b| {
            f64::from(a == b) - f64::from(lost[(a, b)])
        });
        out.iter_mut().zip(along).for_each(|(out, x)| *out = x.into());
        dense::solve_ridge(overlap, &self.ridges, out);
    }

    /// Directions among the coordinates as directions among the columns, in [their units](Self::column_units).
    pub fn lift_directions(&self, directions: MatrixView<'_, f64>) -> Matrix<f64> {
        self.lift(directions, 1.0).view().map(f64::from)
    }

    /// The rows that have these coordinates.
    ///
    /// # Panics
    /// Here and in [`lift_directions`](Self::lift_directions): unless there is one for each component.
    pub fn restore(&self, coordinates: MatrixView<'_, f64>) -> Matrix<f64> {
        let mut working = self.lift(coordinates, self.scaling.extent());
        (0..working.rows()).for_each(|row| add_scaled(working.row_mut(row), 1.0, &self.mean));
        self.scaling.restore(working.view())
    }

    fn lift(&self, coordinates: MatrixView<'_, f64>, unit: f64) -> Matrix<f32> {
        assert_eq!(coordinates.columns(), self.components(), "a coordinate for each component");
        let mut lifted = Matrix::zeros(coordinates.rows(), self.features());
        let coordinates = coordinates.map(|x| (x / unit) as f32);
        atlas_linalg::dot_table(lifted.values_mut(), coordinates.view(), self.loadings.view());
        lifted
    }

    /// Like [`restore`](Self::restore), keeping to the limits that each column had in training.
    pub fn restore_within_limits(&self, coordinates: MatrixView<'_, f64>) -> Matrix<f64> {
        confine(&self.domains, self.restore(coordinates))
    }

    /// [`Atlas::impute`], for an atlas of these coordinates.
    pub fn impute(&self, atlas: &Atlas, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        check_width(atlas.features(), self.components())?;
        let denoised = atlas.denoise(self.reduce(&rows)?.view())?;
        fill_in(&self.domains, rows, |gapped| {
            Ok(self.restore(denoised.view().select(gapped).view()))
        })
    }

    /// Whether all parts agree in size. Those of a deserialised one may not.
    pub fn is_well_formed(&self) -> bool {
        let (features, components) = (self.features(), self.components());
        self.scaling.is_well_formed()
            && components > 0
            && self.loadings.has_shape(features, components)
            && [self.domains.len(), self.mean.len()] == [features; 2]
            && [self.centre.len(), self.ridges.len()] == [components; 2]
            && self.ridges.iter().chain([&self.noise]).all(|x| (1e-60..1e60).contains(x))
    }
}
