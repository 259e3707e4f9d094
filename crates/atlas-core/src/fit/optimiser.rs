//! Assignment by expansion moves and refitting by PCA, in turn.

use std::sync::{Mutex, PoisonError};

use atlas_graphcut::{Costs, Expander, Labelling, Move, Problem, ProblemError, SiteSet};
use atlas_linalg::Subspace;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::region::collect_region;
use super::training::Training;
use crate::progress::notify;
use crate::{FitError, Observer, Progress};

/// Steps of subspace iteration in each fit of a chart.
pub(crate) const PCA_STEPS: usize = 2;
/// Charts refitted between two calls of the observer.
const REFIT_WAVE: usize = 64;

/// A chart, in use or on offer.
pub(crate) struct Proposal {
    pub(crate) subspace: Subspace,
    /// Where it is offered while it has no interior. A chart that has lost its interior has none.
    pub(crate) home: Vec<u32>,
}

/// The charts as the graph cut sees them.
pub(crate) struct Charts<'a> {
    pub(crate) training: &'a Training,
    pub(crate) proposals: Vec<Proposal>,
}

impl Charts<'_> {
    /// About what it takes to offer one point to `chart`, in multiplications.
    pub(crate) fn work_per_point(&self, chart: u32) -> usize {
        const GRAPH_WORK: usize = 1000;
        GRAPH_WORK + self.proposals[chart as usize].subspace.axes().values().len()
    }

    pub(crate) fn costs_under(&self, subspace: &Subspace, points: &[u32]) -> Vec<f64> {
        let residuals = subspace.residuals(self.training.points.view(), points);
        let weights = points.iter().map(|&point| self.training.weights[point as usize]);
        residuals.iter().zip(weights).map(|(&r, weight)| f64::from(r) * f64::from(weight)).collect()
    }
}

impl Costs for Charts<'_> {
    fn costs(&self, chart: u32, points: &[u32]) -> Vec<f64> {
        self.costs_under(&self.proposals[chart as usize].subspace, points)
    }
}

/// Memory that one task at a time works in.
#[derive(Default)]
pub(crate) struct Scratch {
    expander: Expander,
    pub(crate) points: SiteSet,
}

/// Lends out [`Scratch`], which grows with the data and is worth keeping between tasks.
#[derive(Default)]
pub(crate) struct ScratchPool(Mutex<Vec<Scratch>>);

impl ScratchPool {
    pub(crate) fn with<R>(&self, task: impl FnOnce(&mut Scratch) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = idle().pop().unwrap_or_default();
        let result = task(&mut scratch);
        idle().push(scratch);
        result
    }
}

pub(crate) struct Optimiser<'a> {
    pub(crate) charts: Charts<'a>,
    pub(crate) labelling: Labelling<'a>,
    pub(crate) scratch: ScratchPool,
    pub(crate) dim: usize,
    /// The charts whose members have changed since they were last fitted.
    stale: Vec<bool>,
}

impl<'a> Optimiser<'a> {
    pub(crate) fn new(
        problem: &'a Problem,
        charts: Charts<'a>,
        labels: Vec<u32>,
        dim: usize,
    ) -> Result<Self, ProblemError> {
        // The true costs follow, in parallel.
        let labelling =
            Labelling::new(problem, labels, &|_, points: &[u32]| vec![0.0; points.len()])?;
        let stale = vec![true; charts.proposals.len()];
        let mut optimiser = Self { charts, labelling, scratch: ScratchPool::default(), dim, stale };
        let price = |chart: u32| {
            let members = optimiser.members(optimiser.labelling.interior(chart));
            (chart, optimiser.charts.costs(chart, &members), members)
        };
        let priced: Vec<_> = optimiser.labelling.used_labels().into_par_iter().map(price).collect();
        for (chart, costs, members) in priced {
            optimiser.labelling.set_costs(chart, &members, &costs)?;
        }
        Ok(optimiser)
    }

    /// Expands each chart once, in random order.
    ///
    /// A batch of moves is sought in parallel from one state, then each is made if it still lowers
    /// the energy. The batches do not depend on the number of threads.
    pub(crate) fn assign(
        &mut self,
        exhaustive: bool,
        random: &mut ChaCha8Rng,
        observer: &mut dyn Observer,
    ) -> Result<(), FitError> {
        let mut order: Vec<u32> = (0..self.charts.proposals.len() as u32).collect();
        order.retain(|&chart| !self.core(chart).is_empty());
        order.shuffle(random);
        let everything =
            exhaustive.then(|| (0..self.charts.training.len() as u32).collect::<Vec<_>>());
        let mut done = 0;
        while done < order.len() {
            notify(observer, Progress::Assigning { done, total: order.len() })?;
            // Few enough that two moves rarely want the same points.
            let width =
                (self.labelling.used_labels().len() / 8).clamp(2, if exhaustive { 4 } else { 64 });
            let batch = &order[done..order.len().min(done + width)];
            let seek = |&chart: &u32| self.best_move(chart, everything.as_deref());
            let moves: Result<Vec<_>, _> = batch.par_iter().with_max_len(1).map(seek).collect();
            for found in moves?.iter().flatten() {
                if let Some(losers) = self.labelling.apply_if_better(found) {
                    self.charts.proposals[found.label() as usize].home = Vec::new();
                    self.stale[found.label() as usize] = true;
                    losers.iter().for_each(|&loser| self.stale[loser as usize] = true);
                }
            }
            done += batch.len();
        }
        Ok(())
    }

    /// The points that a chart grows from; none if it is out of the game.
    fn core(&self, chart: u32) -> &[u32] {
        match self.labelling.interior(chart) {
            [] => &self.charts.proposals[chart as usize].home,
            interior => interior,
        }
    }

    fn best_move(
        &self,
        chart: u32,
        everything: Option<&[u32]>,
    ) -> Result<Option<Move>, ProblemError> {
        let core = self.core(chart);
        if core.is_empty() {
            return Ok(None);
        }
        self.scratch.with(|Scratch { expander, points }| {
            let active = everything.unwrap_or_else(|| {
                collect_region(&self.labelling, chart, core, &self.charts, points);
                points.sites()
            });
            expander.best_move(&self.labelling, chart, active, &self.charts).map(Some)
        })
    }

    /// Fits each chart whose members have changed to its new members.
    pub(crate) fn refit(&mut self, observer: &mut dyn Observer) -> Result<(), FitError> {
        let mut stale = self.labelling.used_labels();
        stale.retain(|&chart| std::mem::take(&mut self.stale[chart as usize]));
        for (wave, charts) in stale.chunks(REFIT_WAVE).enumerate() {
            notify(observer, Progress::Refitting { done: wave * REFIT_WAVE, total: stale.len() })?;
            let fits: Vec<_> =
                charts.par_iter().with_max_len(1).map(|&chart| self.better_fit(chart)).collect();
            for (&chart, fit) in charts.iter().zip(fits) {
                if let Some(Fit { subspace, members, costs }) = fit {
                    self.labelling.set_costs(chart, &members, &costs)?;
                    self.charts.proposals[chart as usize].subspace = subspace;
                }
            }
        }
        Ok(())
    }

    /// `None` if rounding leaves the new fit no better than the old.
    fn better_fit(&self, chart: u32) -> Option<Fit> {
        let start = &self.charts.proposals[chart as usize].subspace;
        let fit = self.fit(self.labelling.interior(chart), start);
        (fit.total() < self.paid(chart, &fit.members)).then_some(fit)
    }

    /// The fit of a chart with this interior.
    pub(crate) fn fit(&self, interior: &[u32], start: &Subspace) -> Fit {
        let members = self.members(interior);
        let subspace = self
            .charts
            .training
            .sample(&members)
            .quick_pca(self.dim, Some(start), PCA_STEPS)
            .subspace;
        Fit { costs: self.charts.costs_under(&subspace, &members), subspace, members }
    }

    /// Gives `interior` to a new chart.
    pub(crate) fn add_chart(&mut self, interior: &[u32], fit: Fit) -> Result<(), ProblemError> {
        let chart = self.charts.proposals.len() as u32;
        self.charts.proposals.push(Proposal { subspace: fit.subspace, home: Vec::new() });
        self.stale.push(false);
        self.labelling.relabel(interior, chart);
        self.labelling.set_costs(chart, &fit.members, &fit.costs)
    }

    /// What `points` pay for `chart`.
    pub(crate) fn paid(&self, chart: u32, points: &[u32]) -> f64 {
        points.iter().filter_map(|&point| self.labelling.cost(point, chart)).sum()
    }

    /// The members of a chart with this interior.
    pub(crate) fn members(&self, interior: &[u32]) -> Vec<u32> {
        self.scratch.with(|Scratch { points, .. }| {
            self.labelling.problem().collect_covered(interior, points);
            points.sites().to_vec()
        })
    }
}

/// A subspace and what its members pay for it.
pub(crate) struct Fit {
    subspace: Subspace,
    members: Vec<u32>,
    costs: Vec<f64>,
}

impl Fit {
    pub(crate) fn total(&self) -> f64 {
        self.costs.iter().sum()
    }
}
