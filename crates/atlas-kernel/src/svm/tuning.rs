//! Choosing an SVM's settings by climbing from scale-free defaults, and training it with them.
//!
//! All candidates share one projection of the rows, and those with one kernel share its values. Each
//! fold starts from its solution for the best candidate so far.

use std::collections::HashSet;
use std::ops::{ControlFlow, RangeInclusive};

use atlas_core::{Observer, Progress};
use atlas_linalg::{Matrix, quantile, spaced_indices};
use rayon::prelude::*;

use super::gram::Gram;
use super::solver::Solver;
use super::{Limits, Machine};
use crate::error::notify;
use crate::kernel::Kernel;
use crate::layout::Layout;
use crate::placement::Placement;
use crate::training::Job;
use crate::validation::Verdict;
use crate::{Local, Method, TrainError, Weights};

/// C times the typical K(x, x).
const USUAL_COST: f64 = 10.0;
/// The factors of one step in σ², γ² and C, and the step in whitening.
const STEPS: (f64, f64, f64, f64) = (2.0, 2.0, 5.0, 0.5);
/// The steps allowed in each setting.
const REACH: [RangeInclusive<i32>; 5] = [-10..=10, -1..=1, -5..=5, -4..=4, 0..=1];
/// A step must gain this many standard errors, or the defaults would be left for noise.
const EVIDENCE: f64 = 0.7;
/// Layouts are compared before any tuning, so it takes more to give up the usual one.
const LAYOUT_EVIDENCE: f64 = 2.0;
/// A method that is this many behind another cannot catch up in a second round.
const LOST: f64 = 1.0;
/// Ranking candidates needs no exact solution.
const TRIAL_TOLERANCE: f32 = 0.15;
const TRIAL_SWEEPS: usize = 25;
/// Folds run side by side, deaf to the observer, if their kernel takes at most so many multiplications.
const UNOBSERVED_WORK: f64 = 2e10;
/// A guide for the progress bar.
const USUAL_TRIALS: usize = 12;

/// Steps from the defaults in σ, whitening, γ and C, and to a learnt bias.
type Steps = [i32; 5];

/// One choice of settings, and how it did.
struct Trial {
    layout: Layout,
    kernel: Kernel,
    constant: f32,
    cost: f64,
    verdict: Verdict,
    /// The coefficients of the sample in each fold.
    solutions: Vec<Matrix<f32>>,
}

/// The best settings for a method.
pub(crate) struct Tuned {
    /// The entries of all labelled rows, not yet whitened.
    projected: Placement,
    best: Trial,
    /// Of the best kernel, if the trials ran on all the labelled rows.
    gram: Option<Gram>,
}

impl Tuned {
    /// A method that stays clearly behind the `leader` gets one round of steps.
    pub(crate) fn find(
        job: &Job<'_>,
        method: Method,
        local: Local,
        leader: Option<&Verdict>,
        observer: &mut dyn Observer,
    ) -> Result<Self, TrainError> {
        let given = &job.params.kernel;
        let layouts =
            given.layouts(job.space.atlas().filter(|_| !method.is_plain()).map(AsRef::as_ref));
        let mut at: Steps = [0; 5];
        let mut start = |layout: Layout| {
            let projected =
                layout.project_observed(&job.space, job.rows.view(), &job.labels.rows, observer)?;
            let mut search = Search {
                job,
                local,
                layout,
                sample: projected.select(&job.folds.sample),
                last: None,
            };
            Ok::<_, TrainError>((search.trial(at, None, observer)?, search, projected))
        };
        let mut chosen = start(layouts[0])?;
        for &layout in layouts[1..].iter().filter(|_| job.folds.can_choose()) {
            chosen.1.last = None;
            let other = start(layout)?;
            if other.0.verdict.beats(&chosen.0.verdict, LAYOUT_EVIDENCE) {
                chosen = other;
            }
        }
        let (mut best, mut search, projected) = chosen;
        let is_free = [
            // A linear kernel's σ does much what C does.
            given.sigma.is_none() && local == Local::Rbf,
            given.whitening.is_none()
                && given.sigma.is_none()
                && search.layout != Layout::Plain
                && given.weights != Some(Weights::Slides),
            given.gamma.is_none() && projected.nearest() > 1,
            job.params.cost.is_none(),
            // A linear kernel has its own constant.
            given.sigma.is_none() && job.params.cost.is_none() && local == Local::Rbf,
        ];

        let (mut tried, mut before) = (HashSet::from([at]), None);
        while job.folds.can_choose() && before.replace(at) != Some(at) {
            for (setting, direction) in (0..5)
                .filter(|&setting| is_free[setting])
                .flat_map(|setting| [(setting, 1), (setting, -1)])
            {
                loop {
                    let mut next = at;
                    next[setting] += direction;
                    if !REACH[setting].contains(&next[setting]) || !tried.insert(next) {
                        break;
                    }
                    notify(
                        observer,
                        Progress::Validating {
                            done: tried.len(),
                            total: USUAL_TRIALS.max(tried.len()),
                        },
                    )?;
                    match search.trial(next, Some(&best), observer) {
                        Ok(trial) if trial.verdict.beats(&best.verdict, EVIDENCE) => {
                            (at, best) = (next, trial)
                        }
                        Ok(_) | Err(TrainError::VanishingWeights) => break,
                        Err(other) => return Err(other),
                    }
                }
            }
            if leader.is_some_and(|leader| leader.beats(&best.verdict, LOST)) {
                break;
            }
        }
        // It is not held while another method is tried.
        let is_next = job.params.method.is_some() && job.folds.sample.len() == projected.rows();
        let is_best =
            |(layout, gram): &(Layout, Gram)| (*layout, gram.kernel) == (best.layout, best.kernel);
        let gram = search.last.filter(|last| is_next && is_best(last)).map(|(_, gram)| gram);
        Ok(Self { projected, best, gram })
    }

    pub(crate) fn verdict(&self) -> &Verdict {
        &self.best.verdict
    }

    /// Trains on all labelled rows.
    pub(crate) fn train(
        self,
        job: &Job<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Machine, TrainError> {
        let Trial { layout, kernel, constant, cost, solutions, .. } = self.best;
        let (labels, limits) = (job.labels, job.params.limits());
        let fresh =
            || Gram::new(kernel, layout.whiten(&job.space, self.projected), limits.cache_bytes);
        let gram = self.gram.unwrap_or_else(fresh);
        let (mut solver, placement) =
            (Solver::new(&gram, constant, labels, limits), &gram.placement);
        if let Some(solution) = solutions.last() {
            solver.set(&job.folds.sample, solution);
        }
        let converged = solver.solve(job.costs(labels, cost), observer)?;
        let coefficients = solver.coefficients();
        let is_support = |&at: &u32| coefficients.row(at as usize).iter().any(|&x| x != 0.0);
        let support: Vec<u32> = (0..placement.rows() as u32).filter(is_support).collect();
        Ok(Machine {
            layout,
            kernel,
            cost,
            converged,
            rows: labels.select(&support).rows,
            support: placement.select(&support),
            coefficients: coefficients.view().select(&support),
            biases: solver.biases().to_vec(),
            sources: Default::default(),
        })
    }
}

struct Search<'a> {
    job: &'a Job<'a>,
    local: Local,
    layout: Layout,
    sample: Placement,
    /// The last kernel, which the next trial may share.
    last: Option<(Layout, Gram)>,
}

impl Search<'_> {
    fn trial(
        &mut self,
        steps: Steps,
        near: Option<&Trial>,
        observer: &mut dyn Observer,
    ) -> Result<Trial, TrainError> {
        let (job, mut layout) = (self.job, self.layout);
        if let Layout::Charts { whitening, .. } = &mut layout {
            *whitening += STEPS.3 * f64::from(steps[1]);
        }
        let placement = layout.whiten(&job.space, self.sample.clone());
        job.params.kernel.check_gamma(&placement, &job.space)?;
        let mut kernel = job.params.kernel.kernel(self.local, &placement, &job.space);
        kernel.sigma_squared *= STEPS.0.powi(steps[0]);
        kernel.gamma_squared *= STEPS.1.powi(steps[2]);
        let some = spaced_indices(placement.rows(), 200)
            .into_iter()
            .map(|row| kernel.diagonal(&placement, row as usize));
        let diagonal = quantile(&mut some.collect::<Vec<_>>(), 0.5)
            .filter(|&typical| typical > 1e-15)
            .ok_or(TrainError::VanishingWeights)?;
        let cost = job.params.cost.unwrap_or(USUAL_COST * STEPS.2.powi(steps[3]) / diagonal);

        let (labels, limits) = (&job.folds.labels, job.params.limits());
        let limits = Limits {
            tolerance: TRIAL_TOLERANCE,
            sweeps: TRIAL_SWEEPS.min(limits.sweeps),
            ..limits
        };
        let constant = steps[4] as f32 * diagonal as f32;
        self.last.take_if(|(last, gram)| (*last, gram.kernel) != (layout, kernel));
        let (_, gram) = &*self
            .last
            .get_or_insert_with(|| (layout, Gram::new(kernel, placement, limits.cache_bytes)));
        let solve = |fold: usize, observer: &mut dyn Observer| {
            let (mut solver, held_out) =
                (Solver::new(gram, constant, labels, limits), &job.folds.held_out[fold]);
            if let Some(near) = near {
                solver
                    .set(&(0..labels.labelled() as u32).collect::<Vec<_>>(), &near.solutions[fold]);
            }
            let mut costs = job.costs(labels, cost);
            held_out.iter().for_each(|&at| costs[at as usize] = 0.0);
            solver.solve(costs, observer)?;
            Ok::<_, TrainError>((solver.scores(held_out), solver.coefficients().clone()))
        };
        let folds = 0..job.folds.held_out.len();
        let work = (gram.placement.rows() as f64).powi(2) * gram.placement.axes() as f64;
        let solved: Result<Vec<_>, _> = if folds.len() > 1 && work <= UNOBSERVED_WORK {
            folds
                .into_par_iter()
                .map(|fold| solve(fold, &mut |_| ControlFlow::Continue(())))
                .collect()
        } else {
            folds.map(|fold| solve(fold, observer)).collect()
        };
        let (scores, solutions): (Vec<_>, _) = solved?.into_iter().unzip();
        let verdict = job.folds.judge(&job.factors, &scores);
        Ok(Trial { layout, kernel, constant, cost, verdict, solutions })
    }
}
