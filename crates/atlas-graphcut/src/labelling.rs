//! The state of a problem: each site's label, and the costs that it pays.

use crate::problem::check_cost;
use crate::{Problem, ProblemError, SiteSet};

/// The source of the sites' costs. Closures implement it.
pub trait Costs {
    /// The finite, non-negative cost of `label` at each of `sites`.
    fn costs(&self, label: u32, sites: &[u32]) -> Vec<f64>;
}

impl<F: Fn(u32, &[u32]) -> Vec<f64>> Costs for F {
    fn costs(&self, label: u32, sites: &[u32]) -> Vec<f64> {
        self(label, sites)
    }
}

pub(crate) fn check_costs(sites: &[u32], costs: &[f64]) -> Result<(), ProblemError> {
    if costs.len() != sites.len() {
        return Err(ProblemError::WrongCount { given: costs.len(), sites: sites.len() });
    }
    costs.iter().try_for_each(|&cost| check_cost(cost).map(drop))
}

/// Sites that are to take one label.
#[derive(Clone, Debug)]
pub struct Move {
    pub(crate) label: u32,
    pub(crate) sites: Vec<u32>,
    /// Each site that `sites` cover, with its cost for the label.
    pub(crate) covered: Vec<(u32, f64)>,
}

impl Move {
    /// The label that spreads.
    pub fn label(&self) -> u32 {
        self.label
    }

    /// The sites that take it.
    pub fn sites(&self) -> &[u32] {
        &self.sites
    }
}

/// A label for each site. It keeps only the costs being paid, never a sites × labels table.
#[derive(Clone, Debug)]
pub struct Labelling<'a> {
    problem: &'a Problem,
    labels: Vec<u32>,
    interiors: Vec<Vec<u32>>,
    /// For each entry p of each `covered_by(q)`, the cost of p's label at q.
    paid: Vec<f64>,
    label_cost: f64,
    scratch: SiteSet,
}

impl<'a> Labelling<'a> {
    /// Starts from `labels`, one a site. Labels should be small numbers: they index a table.
    pub fn new(
        problem: &'a Problem,
        labels: Vec<u32>,
        costs: &impl Costs,
    ) -> Result<Self, ProblemError> {
        if labels.len() != problem.sites() {
            return Err(ProblemError::WrongCount { given: labels.len(), sites: problem.sites() });
        }
        let mut interiors = vec![vec![]; labels.iter().max().map_or(0, |&most| most as usize + 1)];
        for (site, &label) in (0..).zip(&labels) {
            interiors[label as usize].push(site);
        }
        let paid = vec![0.0; problem.covered_by.entry_count()];
        let mut labelling =
            Self { problem, labels, interiors, paid, label_cost: 0.0, scratch: SiteSet::default() };
        let mut members = SiteSet::default();
        for label in labelling.used_labels() {
            problem.collect_covered(labelling.interior(label), &mut members);
            labelling.set_costs(label, members.sites(), &costs.costs(label, members.sites()))?;
        }
        Ok(labelling)
    }

    /// Charges `cost` for each label in use, in place of nothing.
    pub fn set_label_cost(&mut self, cost: f64) -> Result<(), ProblemError> {
        self.label_cost = check_cost(cost)?;
        Ok(())
    }

    /// What each label in use costs.
    pub fn label_cost(&self) -> f64 {
        self.label_cost
    }

    /// The problem being solved.
    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    /// Each site's label.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// One site's label.
    #[inline]
    pub fn label(&self, site: u32) -> u32 {
        self.labels[site as usize]
    }

    /// The labels that some site has, in rising order.
    pub fn used_labels(&self) -> Vec<u32> {
        (0..self.interiors.len() as u32).filter(|&label| !self.interior(label).is_empty()).collect()
    }

    /// The sites that have `label`. They cover the label's *members*, which pay for it.
    pub fn interior(&self, label: u32) -> &[u32] {
        self.interiors.get(label as usize).map_or_default(Vec::as_slice)
    }

    /// What `site` pays for `label`, if it is a member.
    #[inline]
    pub fn cost(&self, site: u32, label: u32) -> Option<f64> {
        self.charges(site).find(|&(by, _)| self.label(by) == label).map(|(_, cost)| cost)
    }

    /// The total energy. O(sites × neighbours).
    pub fn energy(&self) -> f64 {
        let mut seen = SiteSet::default();
        let mut energy = self.label_cost * self.used_labels().len() as f64;
        for site in 0..self.labels.len() as u32 {
            seen.clear();
            let distinct = self.charges(site).filter(|&(by, _)| seen.insert(self.label(by)));
            energy += distinct.map(|(_, cost)| cost).sum::<f64>();
        }
        let cut = self.problem.potts.pairs().filter(|&(a, b)| self.label(a) < self.label(b));
        energy + self.problem.potts_weight * cut.count() as f64
    }

    /// Records new costs of `label` at its members, as after refitting the model behind it.
    pub fn set_costs(
        &mut self,
        label: u32,
        members: &[u32],
        costs: &[f64],
    ) -> Result<(), ProblemError> {
        self.problem.check_sites(members.iter().copied())?;
        check_costs(members, costs)?;
        members.iter().zip(costs).for_each(|(&site, &cost)| self.record(site, label, cost));
        Ok(())
    }

    /// Makes the move if it lowers the energy, and returns the labels that lost sites.
    ///
    /// The move may have been found before other moves were made, so several can be sought in
    /// parallel. The costs of its label must not have changed since.
    pub fn apply_if_better(&mut self, proposed: &Move) -> Option<Vec<u32>> {
        let mut switching = std::mem::take(&mut self.scratch);
        let sites = proposed.sites.iter().copied();
        switching.assign(sites.filter(|&site| self.label(site) != proposed.label));
        let is_better = !switching.sites().is_empty() && self.change(proposed, &switching) < 0.0;
        let losers = is_better.then(|| self.relabel(switching.sites(), proposed.label));
        if is_better {
            for &(site, cost) in &proposed.covered {
                self.record(site, proposed.label, cost);
            }
        }
        self.scratch = switching;
        losers
    }

    /// Gives `label` to `sites` whatever it costs, and returns the labels that lost sites.
    /// The energy is right again after [`set_costs`](Self::set_costs) for `label`.
    ///
    /// # Panics
    /// If a site does not exist.
    pub fn relabel(&mut self, sites: &[u32], label: u32) -> Vec<u32> {
        if self.interiors.len() <= label as usize {
            self.interiors.resize(label as usize + 1, Vec::new());
        }
        let mut losers = Vec::new();
        for &site in sites {
            let old = std::mem::replace(&mut self.labels[site as usize], label);
            if old != label {
                losers.push(old);
                self.interiors[label as usize].push(site);
            }
        }
        losers.sort_unstable();
        losers.dedup();
        for &loser in &losers {
            self.interiors[loser as usize].retain(|&site| self.labels[site as usize] == loser);
        }
        losers
    }

    /// The sites whose labels `site` pays for, each with that label's cost.
    #[inline]
    pub(crate) fn charges(&self, site: u32) -> impl Iterator<Item = (u32, f64)> + Clone {
        let paid = &self.paid[self.problem.covered_by.span(site)];
        self.problem.covered_by(site).iter().copied().zip(paid.iter().copied())
    }

    fn record(&mut self, site: u32, label: u32, cost: f64) {
        let paid = &mut self.paid[self.problem.covered_by.span(site)];
        for (paid, &by) in paid.iter_mut().zip(self.problem.covered_by(site)) {
            if self.labels[by as usize] == label {
                *paid = cost;
            }
        }
    }

    /// The change in energy, summed over the terms that change so that large ones cannot hide it.
    fn change(&self, proposed: &Move, switching: &SiteSet) -> f64 {
        let label_after =
            |site: u32| if switching.contains(site) { proposed.label } else { self.label(site) };
        let mut change = 0.0;
        let mut settled = SiteSet::default();
        for &(site, cost) in &proposed.covered {
            if self.cost(site, proposed.label).is_none() {
                change += cost;
            }
            settled.assign(self.charges(site).map(|(by, _)| label_after(by)));
            let dropped = self.charges(site).filter(|&(by, _)| settled.insert(self.label(by)));
            change -= dropped.map(|(_, cost)| cost).sum::<f64>();
        }

        let mut old_labels: Vec<u32> = switching.sites().iter().map(|&s| self.label(s)).collect();
        old_labels.sort_unstable();
        let runs = old_labels.chunk_by(|a, b| a == b);
        let emptied = runs.filter(|run| run.len() == self.interior(run[0]).len()).count();
        let opened = self.interior(proposed.label).is_empty();
        change += self.label_cost * (f64::from(opened) - emptied as f64);

        let mut more_cut = 0_i64;
        for &site in switching.sites() {
            for &other in self.problem.potts.of(site) {
                if site < other || !switching.contains(other) {
                    more_cut += i64::from(label_after(other) != proposed.label)
                        - i64::from(self.label(other) != self.label(site));
                }
            }
        }
        change + self.problem.potts_weight * more_cut as f64
    }
}
