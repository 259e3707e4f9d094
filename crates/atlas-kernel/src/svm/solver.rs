//! The dual problems of all classes, solved together.
//!
//! For each class, β minimises ½ βᵀKβ − tᵀβ, with 0 ≤ β ≤ C on the class's own rows and −C ≤ β ≤ 0
//! on the others. The targets t are ±1 less their mean over the classes: a fixed bias, which spares
//! the equality constraint and keeps most rows out of most classes' supports. A
//! constant in the kernel lets the bias move, where a class surrounds another.
//!
//! A sweep takes the rows that break the optimality conditions in chunks of neighbours, solves each
//! chunk by coordinate descent, and adds its changes to the scores of the charts that it touches.

use atlas_core::{Observer, Progress};
use atlas_linalg::Matrix;
use atlas_linalg::vector::add_scaled;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::gram::Gram;
use super::ledger::Ledger;
use super::per_class;
use crate::error::notify;
use crate::{Labels, TrainError};

const CHUNK_ROWS: usize = 512;
/// A sweep passes over rows that break the conditions by less than this share of the worst.
const FLOOR: f32 = 0.02;
/// A row joins the neighbours in one of this many of its charts, so that chunks have no fixed borders.
const GROUPING_CHARTS: usize = 3;
const PASSES_IN_CHUNK: usize = 30;

/// When a solve ends, and the memory that it may keep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) tolerance: f32,
    pub(crate) sweeps: usize,
    pub(crate) cache_bytes: usize,
}

pub(crate) struct Solver<'a> {
    labels: &'a [u32],
    /// The target of a row for its own class, and for any other.
    targets: (f32, f32),
    limits: Limits,
    costs: Vec<f32>,
    coefficients: Matrix<f32>,
    ledger: Ledger<'a>,
    random: ChaCha8Rng,
}

/// One coefficient, with what bears on it.
#[derive(Clone, Copy)]
struct Variable {
    value: f32,
    low: f32,
    high: f32,
}

impl Variable {
    /// How far the optimality conditions are broken, if the score is `slope` short of its target.
    fn violation(self, slope: f32) -> f32 {
        let up = if self.value < self.high { slope } else { 0.0 };
        let down = if self.value > self.low { -slope } else { 0.0 };
        if up > down { up } else { down }
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(gram: &'a Gram, constant: f32, labels: &'a Labels, limits: Limits) -> Self {
        let ledger = Ledger::new(gram, constant, super::problems(labels.classes.len()));
        let other = -2.0 / labels.classes.len() as f32;
        Self {
            labels: &labels.of_rows,
            targets: (2.0 + other, other),
            limits,
            costs: vec![0.0; labels.labelled()],
            coefficients: Matrix::zeros(labels.labelled(), ledger.biases.len()),
            ledger,
            random: ChaCha8Rng::seed_from_u64(0),
        }
    }

    pub(crate) fn coefficients(&self) -> &Matrix<f32> {
        &self.coefficients
    }

    pub(crate) fn biases(&self) -> &[f32] {
        &self.ledger.biases
    }

    pub(crate) fn scores(&self, rows: &[u32]) -> Matrix<f32> {
        per_class(self.problem_scores(rows))
    }

    fn problem_scores(&self, rows: &[u32]) -> Matrix<f32> {
        Matrix::par_from_rows(rows.len(), self.coefficients.columns(), |at, out| {
            self.ledger.score(rows[at], out)
        })
    }

    /// Solves for these costs C, starting from the last solution, and says whether it converged. A
    /// row that costs nothing is left out, so its scores are those of a new row.
    pub(crate) fn solve(
        &mut self,
        costs: Vec<f32>,
        observer: &mut dyn Observer,
    ) -> Result<bool, TrainError> {
        self.costs = costs;
        let all: Vec<u32> = (0..self.labels.len() as u32).collect();
        let clipped = Matrix::par_from_rows(all.len(), self.coefficients.columns(), |row, out| {
            let (values, cost) = (self.coefficients.row(row), self.costs[row]);
            out.iter_mut().zip(values).for_each(|(out, value)| *out = value.clamp(-cost, cost));
        });
        self.set(&all, &clipped);

        for _ in 0..self.limits.sweeps {
            let violations = self.violations(&all);
            let worst = violations.iter().copied().fold(0.0, f32::max);
            if worst <= self.limits.tolerance {
                return Ok(true);
            }
            let floor = (FLOOR * worst).max(0.25 * self.limits.tolerance);
            let mut rows: Vec<u32> =
                all.iter().copied().filter(|&row| violations[row as usize] > floor).collect();

            self.group(&mut rows);
            let length = rows.len().div_ceil(rows.len().div_ceil(CHUNK_ROWS));
            for (index, chunk) in rows.chunks(length).enumerate() {
                notify(observer, Progress::Solving { done: index * length, total: rows.len() })?;
                self.improve(chunk, floor);
            }
        }
        Ok(false)
    }

    /// Brings together rows that share a chart, differently in each sweep.
    fn group(&mut self, rows: &mut [u32]) {
        rows.shuffle(&mut self.random);
        // While most rows are wrong, a few from everywhere settle many of the others.
        if 2 * rows.len() > self.labels.len() {
            return;
        }
        let (charts, salt) =
            (&self.ledger.gram.placement.0.charts, self.random.random::<u32>() | 1);

        let key = |&row: &u32| {
            charts
                .row(row as usize)
                .iter()
                .take(GROUPING_CHARTS)
                .map(|chart| (chart + 1).wrapping_mul(salt))
                .min()
        };
        rows.sort_by_cached_key(key);
    }

    fn variable(&self, row: u32, class: usize, score: f32) -> (Variable, f32) {
        let (value, cost) = (self.coefficients[(row as usize, class)], self.costs[row as usize]);
        if self.labels[row as usize] as usize == class {
            (Variable { value, low: 0.0, high: cost }, self.targets.0 - score)
        } else {
            (Variable { value, low: -cost, high: 0.0 }, self.targets.1 - score)
        }
    }

    /// The worst of each row's classes.
    fn violations(&self, rows: &[u32]) -> Vec<f32> {
        let worst = |scores: &mut Vec<f32>, &row: &u32| {
            self.ledger.score(row, scores);
            let (values, own) =
                (self.coefficients.row(row as usize), self.labels[row as usize] as usize);
            let of_own = scores.get_mut(own).map_or(0.0, |score| {
                let (variable, slope) =
                    self.variable(row, own, std::mem::replace(score, self.targets.1));
                variable.violation(slope)
            });
            let low = -self.costs[row as usize];
            let others = values.iter().zip(&*scores).map(|(&value, score)| {
                Variable { value, low, high: 0.0 }.violation(self.targets.1 - score)
            });
            // Bits order as the numbers do, and their maximum is vectorised.
            f32::from_bits(
                others.chain([of_own]).map(|by| by.to_bits() as i32).fold(0, i32::max) as u32
            )
        };
        let room = || vec![0.0; self.coefficients.columns()];
        rows.par_iter().with_min_len(CHUNK_ROWS).map_init(room, worst).collect()
    }

    /// Optimises the coefficients of those of `rows` that are still worse than `floor`.
    fn improve(&mut self, rows: &[u32], floor: f32) {
        let violations = self.violations(rows);
        let mut rows: Vec<u32> = rows
            .iter()
            .zip(violations)
            .filter(|&(_, by)| by > floor)
            .map(|(&row, _)| row)
            .collect();
        rows.shuffle(&mut self.random);
        let (scores, gram) = (self.problem_scores(&rows), self.ledger.among(&rows));
        let solve = |class: usize| {
            let variable =
                |(index, &row): (usize, &u32)| self.variable(row, class, scores[(index, class)]);
            let (variables, slopes) = rows.iter().enumerate().map(variable).unzip();
            descend(&gram, variables, slopes, floor)
        };
        let solved: Vec<Vec<Variable>> = (0..scores.columns()).into_par_iter().map(solve).collect();
        self.set(
            &rows,
            &Matrix::from_fn(rows.len(), solved.len(), |index, class| solved[class][index].value),
        );
    }

    /// Gives `rows` new coefficients, such as those that another solver found.
    pub(crate) fn set(&mut self, rows: &[u32], values: &Matrix<f32>) {
        let is_new = |&at: &usize| self.coefficients.row(rows[at] as usize) != values.row(at);
        let changed: Vec<usize> = (0..rows.len()).filter(is_new).collect();
        let steps = Matrix::from_fn(changed.len(), values.columns(), |index, class| {
            let (at, row) = (changed[index], rows[changed[index]] as usize);
            values[(at, class)]
                - std::mem::replace(&mut self.coefficients[(row, class)], values[(at, class)])
        });
        self.ledger.add(&changed.iter().map(|&at| rows[at]).collect::<Vec<_>>(), &steps);
    }
}

/// Coordinate descent on one class's variables in a chunk, until none is worse than `floor`.
fn descend(
    gram: &Matrix<f32>,
    mut variables: Vec<Variable>,
    mut slopes: Vec<f32>,
    floor: f32,
) -> Vec<Variable> {
    for _ in 0..PASSES_IN_CHUNK {
        let mut is_done = true;
        for (index, variable) in variables.iter_mut().enumerate() {
            if variable.violation(slopes[index]) > 0.5 * floor {
                let step = slopes[index] / gram[(index, index)].max(f32::MIN_POSITIVE);
                let value = (variable.value + step).clamp(variable.low, variable.high);
                add_scaled(&mut slopes, variable.value - value, gram.row(index));
                (variable.value, is_done) = (value, false);
            }
        }
        if is_done {
            break;
        }
    }
    variables
}
