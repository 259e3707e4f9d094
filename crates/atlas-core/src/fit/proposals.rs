//! The charts and the assignment that a fit starts from.

use atlas_graphcut::SiteSet;
use atlas_neighbours::NeighbourGraph;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Job;
use super::neighbourhoods::Neighbourhoods;
use super::optimiser::{Charts, Optimiser, PCA_STEPS, Proposal};
use super::patches::{group, grow, patches};
use super::training::Training;
use crate::progress::notify;
use crate::{FitError, Progress, Recipe};

/// Proposals fitted between two calls of the observer.
const WAVE: usize = 128;
/// A rehearsal takes one point in this many.
const THINNING: usize = 6;
/// It needs this many points in all, and this many for each axis of each chart.
const REHEARSAL_POINTS: usize = 5000;
const REHEARSAL_POINTS_PER_AXIS: usize = 10;

/// `count` different numbers below `total`.
pub(crate) fn draw(random: &mut ChaCha8Rng, total: usize, count: usize) -> Vec<u32> {
    let drawn = rand::seq::index::sample(random, total, count.min(total));
    drawn.into_iter().map(|index| index as u32).collect()
}

impl Job<'_> {
    /// The first charts for `training`, which is this `share` of all the points.
    pub(super) fn start<'a>(
        &mut self,
        training: &'a Training,
        neighbourhoods: &'a Neighbourhoods,
        share: f64,
    ) -> Result<Optimiser<'a>, FitError> {
        let (dim, count) = (self.settings.dim, self.settings.proposals);
        let is_paper = self.settings.recipe == Recipe::Paper;
        let seeds = draw(&mut self.random, training.len(), count);
        let labels = if is_paper {
            vec![0; training.len()]
        } else if training.len() / THINNING
            >= REHEARSAL_POINTS.max(REHEARSAL_POINTS_PER_AXIS * (dim + 1) * count)
        {
            self.rehearse(training, &neighbourhoods.graph, share)?
        } else {
            patches(training, &neighbourhoods.graph, &seeds, self.observer)?
        };
        let cores =
            if is_paper { seeds.iter().map(|&seed| vec![seed]).collect() } else { group(&labels) };
        let fit = |members: &mut SiteSet, core: &Vec<u32>| {
            neighbourhoods.problem.collect_covered(core, members);
            let subspace =
                training.sample(members.sites()).quick_pca(dim, None, PCA_STEPS).subspace;
            Proposal { subspace, home: if is_paper { core.clone() } else { Vec::new() } }
        };
        let mut proposals = Vec::with_capacity(cores.len());
        for wave in cores.chunks(WAVE) {
            notify(
                self.observer,
                Progress::Proposals { done: proposals.len(), total: cores.len() },
            )?;
            proposals.par_extend(wave.par_iter().map_init(SiteSet::default, fit));
        }
        let mut optimiser =
            Optimiser::new(&neighbourhoods.problem, Charts { training, proposals }, labels, dim)?;
        if let Some(cost) = self.chart_cost {
            optimiser.labelling.set_label_cost(share * cost)?;
        }
        Ok(optimiser)
    }

    /// Fits a thinned copy of the points, and gives each point the chart of a near one in it.
    /// A local move shifts a border by a few hops, and hops are longer among fewer points.
    fn rehearse(
        &mut self,
        training: &Training,
        graph: &NeighbourGraph,
        share: f64,
    ) -> Result<Vec<u32>, FitError> {
        let mut kept = draw(&mut self.random, training.len(), training.len() / THINNING);
        kept.sort_unstable();
        let thinned = training.subset(&kept);
        let share = share * thinned.weight() / training.weight();
        let neighbourhoods = Neighbourhoods::new(self, &thinned, None)?;
        let mut optimiser = self.start(&thinned, &neighbourhoods, share)?;
        self.descend(&mut optimiser, false)?;
        let mut labels = vec![None; training.len()];
        for (&point, &label) in kept.iter().zip(optimiser.labelling.labels()) {
            labels[point as usize] = Some(label);
        }
        let seed = |point: u32| {
            let mut near = [&point].into_iter().chain(graph.neighbours(point));
            Some((point, near.find_map(|&near| labels[near as usize])?))
        };
        grow(training, graph, &(0..training.len() as u32).filter_map(seed).collect::<Vec<_>>())
    }
}
