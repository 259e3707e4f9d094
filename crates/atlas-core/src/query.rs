//! Questions about new rows. In all of them NaN marks a missing cell, and a row's answer depends
//! on that row alone.

use std::ops::Range;

use atlas_linalg::{Matrix, Points, Scaling};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::columns::{confine, fill_in};
use crate::mixture::Lens;
use crate::{Atlas, ChartId, QueryError};

/// Squares of larger working coordinates, summed, could overflow `f32`.
pub(crate) const FARTHEST: f32 = 1e14;

/// Where rows lie on an atlas.
#[derive(Clone, Debug, PartialEq)]
pub struct Located {
    /// The most probable chart of each row.
    pub charts: Vec<ChartId>,
    /// The squared distance of each row from that chart's plane.
    pub residuals: Vec<f64>,
    /// The coordinates of each row in that chart.
    pub coordinates: Matrix<f64>,
}

impl Located {
    /// A row for each row: its chart, its residual, and then its coordinates.
    pub fn to_matrix(&self) -> Matrix<f64> {
        Matrix::from_fn(self.charts.len(), 2 + self.coordinates.columns(), |row, at| match at {
            0 => self.charts[row].index() as f64,
            1 => self.residuals[row],
            _ => self.coordinates[(row, at - 2)],
        })
    }
}

impl Atlas {
    /// The same atlas, whose queries look at this many charts for each row. `usize::MAX` gives the
    /// full search. By default it is three times the charts' dimension plus 2, within 10 to 48.
    pub fn with_shortlist(mut self, charts: usize) -> Self {
        self.mixture.shortlist = charts.max(1);
        self
    }

    /// The chart, residual and coordinates of each row. Missing cells are first filled in.
    pub fn locate(&self, rows: impl Points) -> Result<Located, QueryError> {
        let (working, dim, extent) = (self.to_working(rows)?, self.dim(), self.scaling.extent());
        let answers =
            Lens::strict(&self.mixture).answer(working.view(), 2 + dim, |index, belief, out| {
                let mut row = Matrix::from_fn(1, self.features(), |_, at| working[(index, at)]);
                if row.values().iter().any(|x| x.is_nan()) {
                    belief.best_point(row.values_mut());
                    keep_given(row.values_mut(), working.row(index));
                }
                let chart = belief.best_component();
                let subspace = &self.mixture.components[chart].subspace;
                subspace.project_each_on(
                    self.charts[chart].own_axes,
                    row.view(),
                    &[0],
                    |own, residual| {
                        out[..2].copy_from_slice(&[
                            chart as f64,
                            f64::from(residual) * extent * extent,
                        ]);
                        out[2..]
                            .iter_mut()
                            .zip(own)
                            .for_each(|(out, &x)| *out = f64::from(x) * extent);
                    },
                );
            });
        Ok(Located {
            charts: answers.iter_rows().map(|answer| ChartId(answer[0] as u32)).collect(),
            residuals: answers.iter_rows().map(|answer| answer[1]).collect(),
            coordinates: Matrix::from_fn(answers.rows(), dim, |row, at| answers[(row, 2 + at)]),
        })
    }

    /// Each row moved onto the manifold: the expected point without its noise.
    pub fn denoise(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        Ok(self.expected_points(&Lens::direct(&self.mixture), &self.to_working(rows)?))
    }

    /// The rows with their missing cells filled and all others exactly as given. A filled value
    /// stays non-negative, within hard limits, or 0 or 1, if its column was so in training.
    pub fn impute(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        let working = self.to_working(&rows)?;
        fill_in(&self.domains, rows, |gapped| {
            Ok(self.expected_points(&Lens::cautious(&self.mixture), &working.view().select(gapped)))
        })
    }

    /// The log-likelihood of each row's given cells, in the data's units. Low means outlier.
    pub fn score(&self, rows: impl Points) -> Result<Vec<f64>, QueryError> {
        let working = self.to_working(rows)?;
        let log_units: Vec<f64> =
            self.scaling.units().iter().map(|unit| (unit * self.scaling.extent()).ln()).collect();
        let scores = Lens::strict(&self.mixture).answer(working.view(), 1, |index, belief, out| {
            let given = working.row(index).iter().zip(&log_units).filter(|(x, _)| !x.is_nan());
            out[0] = belief.log_density() - given.map(|(_, log_unit)| log_unit).sum::<f64>();
        });
        Ok(scores.values().to_vec())
    }

    /// Random points from the atlas, with or without the noise around the manifold. `numbers`
    /// picks a part of the endless sequence that `seed` gives.
    pub fn sample(&self, numbers: Range<u64>, with_noise: bool, seed: u64) -> Matrix<f64> {
        let components: Vec<_> =
            self.mixture.components.iter().filter(|part| !part.is_stray).collect();
        let ends: Vec<f64> = components
            .iter()
            .scan(0.0, |sum, part| {
                *sum += part.weight;
                Some(*sum)
            })
            .collect();
        let count = numbers.end.saturating_sub(numbers.start) as usize;
        let drawn = Matrix::par_from_rows(count, self.features(), |index, out| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(numbers.start + index as u64);
            let mark: f64 = random.random();
            let component =
                &components[ends.partition_point(|&end| end < mark).min(ends.len() - 1)];
            component.draw(&mut random, out);
            if with_noise {
                out.iter_mut().for_each(|x| *x += component.draw_noise(&mut random));
            }
        });
        confine(&self.domains, self.scaling.restore(drawn.view()))
    }

    fn expected_points(&self, lens: &Lens<'_>, seen: &Matrix<f32>) -> Matrix<f64> {
        self.scaling.restore(lens.expected_points(seen.view()).view())
    }

    /// The rows in the working coordinates of [`scaling`](Self::scaling). NaN stays NaN.
    pub fn to_working(&self, rows: impl Points) -> Result<Matrix<f32>, QueryError> {
        to_working(&self.scaling, rows)
    }
}

/// The rows in the working coordinates of `scaling`, if they have its width and fit in `f32`.
pub fn to_working(scaling: &Scaling, rows: impl Points) -> Result<Matrix<f32>, QueryError> {
    check_width(rows.shape().1, scaling.features())?;
    let working = scaling.apply(&rows);
    match working.view().find_beyond(FARTHEST, false) {
        None => Ok(working),
        Some((row, column)) => Err(out_of_reach(rows, row, column)),
    }
}

pub(crate) fn out_of_reach(rows: impl Points, row: usize, column: usize) -> QueryError {
    match rows.gather(&[row as u32])[(0, column)] {
        value if value.is_finite() => QueryError::TooFar { row },
        value => QueryError::BadValue { row, column, value },
    }
}

pub(crate) fn check_width(found: usize, expected: usize) -> Result<(), QueryError> {
    if found == expected { Ok(()) } else { Err(QueryError::WrongWidth { found, expected }) }
}

/// Overwrites `guess` wherever `row` has a value.
pub(crate) fn keep_given(guess: &mut [f32], row: &[f32]) {
    guess.iter_mut().zip(row).filter(|(_, x)| !x.is_nan()).for_each(|(guess, &x)| *guess = x);
}
