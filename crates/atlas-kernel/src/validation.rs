//! Cross-validation: the folds, and what held-out scores say of a classifier.

use atlas_linalg::vector::fingerprint;
use atlas_linalg::{Matrix, MatrixView};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::Labels;

/// Settings are compared on about this many labelled rows at most.
const MOST_ROWS: usize = 12_000;
const FOLDS: usize = 5;
/// No more folds are run once this many rows have been held out.
const ENOUGH_HELD_OUT: usize = 2400;
/// Fewer held-out rows than this say nothing about settings.
const FEWEST_HELD_OUT: usize = 10;
/// The sharpness of probabilities when no row can be held out.
const USUAL_SHARPNESS: f64 = 2.0;

/// A sample of the labelled rows, and the parts of it that are held out in turn.
pub(crate) struct Folds {
    /// Rising positions among all labelled rows.
    pub(crate) sample: Vec<u32>,
    pub(crate) labels: Labels,
    /// Rising positions in the sample. A class's only row is never held out.
    pub(crate) held_out: Vec<Vec<u32>>,
}

impl Folds {
    /// Equal rows share a fold, or each would vouch for its copy.
    pub(crate) fn new(rows: MatrixView<'_, f32>, labels: &Labels, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let prints: Vec<u64> =
            labels.rows.par_iter().map(|&row| fingerprint(rows.row(row as usize))).collect();
        let (mut dealt, mut turn) = (Vec::new(), 0);
        for mut members in labels.by_class() {
            members.sort_by_key(|&at| prints[at as usize]);
            let mut groups: Vec<&[u32]> =
                members.chunk_by(|&a, &b| prints[a as usize] == prints[b as usize]).collect();
            groups.sort_unstable();
            groups.shuffle(&mut random);
            groups.truncate((groups.len() * MOST_ROWS).div_ceil(labels.labelled()).max(2 * FOLDS));
            for copies in &groups {
                let fold = (groups.len() > 1).then_some(turn % FOLDS);
                dealt.extend(copies.iter().take(MOST_ROWS / FOLDS).map(|&at| (at, fold)));
                turn += 1;
            }
        }
        dealt.sort_unstable();
        let mut held_out: Vec<Vec<u32>> = Vec::new();
        for fold in 0..FOLDS {
            let rows: Vec<u32> = (0..)
                .zip(&dealt)
                .filter(|(_, row)| row.1 == Some(fold))
                .map(|(at, _)| at)
                .collect();
            if !rows.is_empty() && held_out.iter().map(Vec::len).sum::<usize>() < ENOUGH_HELD_OUT {
                held_out.push(rows);
            }
        }
        let sample: Vec<u32> = dealt.iter().map(|row| row.0).collect();
        Self { labels: labels.select(&sample), sample, held_out }
    }

    pub(crate) fn can_choose(&self) -> bool {
        self.held_out.iter().map(Vec::len).sum::<usize>() >= FEWEST_HELD_OUT
    }

    /// Judges a classifier by its `scores` for each fold, weighing classes by `factors`.
    pub(crate) fn judge(&self, factors: &[f64], scores: &[Matrix<f32>]) -> Verdict {
        let mut all = Matrix::zeros(0, self.labels.classes.len());
        scores.iter().for_each(|scores| all.append(scores.view()));
        let truth: Vec<usize> = self
            .held_out
            .iter()
            .flatten()
            .map(|&at| self.labels.of_rows[at as usize] as usize)
            .collect();
        Verdict::new(&all, &truth, factors)
    }

    /// As [`judge`](Self::judge), by `scores(labels kept, rows held out)`.
    pub(crate) fn judge_by_labels<E>(
        &self,
        mut scores: impl FnMut(&Labels, &[u32]) -> Result<Matrix<f32>, E>,
    ) -> Result<Verdict, E> {
        let of_fold = |held_out: &Vec<u32>| {
            let kept: Vec<u32> = (0..self.sample.len() as u32)
                .filter(|at| held_out.binary_search(at).is_err())
                .collect();
            scores(&self.labels.select(&kept), &self.labels.select(held_out).rows)
        };
        let scores: Vec<_> = self.held_out.iter().map(of_fold).collect::<Result<_, _>>()?;
        Ok(self.judge(&vec![1.0; self.labels.classes.len()], &scores))
    }
}

/// softmax(sharpness × scores), which keeps the order of the scores.
pub(crate) fn to_probabilities(scores: &[f32], sharpness: f64, out: &mut [f64]) {
    let best = f64::from(scores.iter().copied().fold(f32::MIN, f32::max));
    out.iter_mut()
        .zip(scores)
        .for_each(|(out, &score)| *out = (sharpness * (f64::from(score) - best)).exp());
    let total: f64 = out.iter().sum();
    out.iter_mut().for_each(|out| *out /= total);
}

/// The position of the first greatest value.
pub(crate) fn largest<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}

/// How a classifier did on the held-out rows.
pub(crate) struct Verdict {
    /// The sharpness that makes their probabilities most likely.
    pub(crate) sharpness: f64,
    pub(crate) error: Option<f64>,
    /// Each row's Brier score, which tells settings apart with less noise than the error does.
    losses: Vec<f64>,
}

impl Verdict {
    fn new(scores: &Matrix<f32>, truth: &[usize], factors: &[f64]) -> Self {
        let sharpness = if truth.len() < FEWEST_HELD_OUT {
            USUAL_SHARPNESS
        } else {
            calibrate(scores, truth, factors)
        };
        let (mut probabilities, mut wrong) = (vec![0.0; scores.columns()], 0);
        let loss = |(scores, &class): (&[f32], &usize)| {
            wrong += usize::from(largest(scores) != class);
            to_probabilities(scores, sharpness, &mut probabilities);
            probabilities[class] -= 1.0;
            factors[class] * probabilities.iter().map(|miss| miss * miss).sum::<f64>()
        };
        let losses = scores.iter_rows().zip(truth).map(loss).collect();
        Self {
            sharpness,
            error: (!truth.is_empty()).then(|| wrong as f64 / truth.len() as f64),
            losses,
        }
    }

    /// Whether it beats `other`, on the same rows, by this many standard errors.
    pub(crate) fn beats(&self, other: &Self, errors: f64) -> bool {
        let gains = other.losses.iter().zip(&self.losses).map(|(theirs, ours)| theirs - ours);
        let (sum, squares) =
            gains.fold((0.0, 0.0), |(sum, squares), gain| (sum + gain, squares + gain * gain));
        sum > 0.01 + errors * (squares - sum * sum / self.losses.len() as f64).max(0.0).sqrt()
    }
}

/// Bisects on the slope of the log-likelihood. As in Platt's scaling, one imagined mistake keeps a
/// flawless run from claiming certainty.
fn calibrate(scores: &Matrix<f32>, truth: &[usize], factors: &[f64]) -> f64 {
    let doubt = 1.0 / (truth.len() + 2) as f64;
    let mut probabilities = vec![0.0; scores.columns()];
    let (mut low, mut high) = (1e-2_f64, 1e6);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        let slope = |(scores, &class): (&[f32], &usize)| {
            to_probabilities(scores, middle, &mut probabilities);
            probabilities[class] -= 1.0 - doubt;
            let terms = probabilities
                .iter()
                .zip(scores)
                .map(|(p, &score)| (doubt / scores.len() as f64 - p) * f64::from(score));
            factors[class] * terms.sum::<f64>()
        };
        *(if scores.iter_rows().zip(truth).map(slope).sum::<f64>() > 0.0 {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    (low * high).sqrt()
}
