//! Noticing that a file without names has its columns in other places than the training data had.

use atlas_linalg::{Matrix, spaced_indices};
use rayon::prelude::*;

use crate::Features;

const JUDGED_ROWS: usize = 48;
/// Fewer rows than this could be nearer by chance.
const FEWEST_ROWS: usize = 6;
/// A squared distance this many times another is clearly the greater.
const CLEARLY: f64 = 1.5;
/// A row is like the examples within this many times their own squared spacing.
const USUAL: f64 = 4.0;

/// Rows like those that a model was fitted on.
#[derive(Clone, Debug)]
pub struct Examples {
    /// A column for each feature.
    pub rows: Matrix<f64>,
    /// What each column is divided by before distances are measured.
    pub units: Vec<f64>,
}

impl Examples {
    /// How many to give, so that a check takes some milliseconds; `None` if there would be no check.
    /// Without a spare column, rows that fit elsewhere are outliers, such as a spectrum that has moved.
    pub fn wanted(features: &Features) -> Option<usize> {
        let count = ((1 << 17) / features.count().max(1)).min(256);
        (features.file_width > features.count() && count >= FEWEST_ROWS).then_some(count)
    }

    /// The mean square of the gaps to the nearest example but `own`, over the cells that are given.
    fn distance(&self, row: &[f64], own: Option<usize>) -> f64 {
        let to = |example: &[f64]| {
            let gaps =
                row.iter().zip(example).zip(&self.units).map(|((a, b), unit)| (a - b) / unit);
            let (sum, count) = gaps
                .filter(|gap| !gap.is_nan())
                .fold((0.0, 0.0), |(sum, count), gap| (sum + gap * gap, count + 1.0));
            sum / count
        };
        let others = self.rows.iter_rows().enumerate().filter(|&(at, _)| Some(at) != own);
        others.map(|(_, example)| to(example)).fold(f64::NAN, f64::min)
    }

    /// The positions under which `rows` rows look like the examples, if they clearly do not under
    /// those of `features`. Labels are put first or last, so only shifts are tried.
    pub(crate) fn better_positions(
        &self,
        features: &Features,
        rows: usize,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Option<Vec<usize>> {
        let (width, count) = (features.file_width, features.count());
        if width <= count
            || rows < FEWEST_ROWS
            || self.rows.rows() < FEWEST_ROWS
            || self.rows.columns() != count
        {
            return None;
        }
        let own = |&at: &u32| self.distance(self.rows.row(at as usize), Some(at as usize));
        let mut spacings: Vec<f64> =
            spaced_indices(self.rows.rows(), JUDGED_ROWS).par_iter().map(own).collect();
        spacings.sort_by(f64::total_cmp);
        let spacing = spacings[3 * spacings.len() / 4];

        let judged = spaced_indices(rows, JUDGED_ROWS);
        let distances = |positions: &[usize]| -> Vec<f64> {
            let cells =
                |row: u32| positions.iter().map(|&at| value(row as usize, at)).collect::<Vec<_>>();
            judged.par_iter().map(|&row| self.distance(&cells(row), None)).collect()
        };
        let wins = |these: &[f64], those: &[f64]| {
            let is_win = |&(&own, &other): &(&f64, &f64)| {
                own <= USUAL * spacing && other > CLEARLY * own.max(spacing)
            };
            these.iter().zip(those).filter(is_win).count()
        };
        let assumed = distances(features.positions());
        let needed = FEWEST_ROWS.max(judged.len() / 3);
        if assumed.iter().filter(|&&distance| distance > CLEARLY * spacing).count() < needed {
            return None;
        }
        let spare = width - count;
        let shifted = |shift: usize| {
            features.positions().iter().map(|at| (at + shift) % width).collect::<Vec<_>>()
        };
        let shifts = [1, width - 1, spare, width - spare];
        shifts.into_iter().take(if spare == 1 { 2 } else { 4 }).map(shifted).find(|positions| {
            let others = distances(positions);
            wins(&others, &assumed) >= needed.max(5 * wins(&assumed, &others))
        })
    }
}
