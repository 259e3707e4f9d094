//! Expansion moves against brute force over all subsets.

use std::collections::BTreeSet;

use atlas_graphcut::{Costs, Expander, Labelling, Problem, ProblemError};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const LABELS: u32 = 4;

struct Case {
    costs: Vec<Vec<f64>>,
    overlap: Vec<(u32, u32)>,
    potts: BTreeSet<(u32, u32)>,
    potts_weight: f64,
    label_cost: f64,
}

impl Costs for Case {
    fn costs(&self, label: u32, sites: &[u32]) -> Vec<f64> {
        sites.iter().map(|&site| self.costs[site as usize][label as usize]).collect()
    }
}

impl Case {
    /// The three low bits of `terms` turn on overlap, Potts edges and label costs.
    fn random(random: &mut ChaCha8Rng, sites: u32, terms: u64, orders: f64) -> Self {
        let mut pairs = |on: bool| -> Vec<(u32, u32)> {
            let count = if on { random.random_range(1..3 * sites) } else { 0 };
            (0..count)
                .map(|_| (random.random_range(0..sites), random.random_range(0..sites)))
                .collect()
        };
        let overlap = pairs(terms & 1 != 0);
        let potts = pairs(terms & 2 != 0).into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
        let mut cost = || random.random::<f64>() * 10_f64.powf(orders * random.random::<f64>());
        Self {
            costs: (0..sites).map(|_| (0..LABELS).map(|_| cost()).collect()).collect(),
            overlap,
            potts,
            potts_weight: 0.5 * cost(),
            label_cost: if terms & 4 != 0 { 2.0 * cost() } else { 0.0 },
        }
    }

    fn problem(&self) -> Result<Problem, ProblemError> {
        Problem::new(self.costs.len() as u32)
            .overlap(self.overlap.iter().copied())?
            .potts(self.potts.iter().copied(), self.potts_weight)
    }

    fn energy(&self, labels: &[u32]) -> f64 {
        let label = |site: u32| labels[site as usize];
        let own = (0..labels.len() as u32).map(|site| (site, site));
        let memberships: BTreeSet<_> =
            own.chain(self.overlap.iter().copied()).map(|(p, q)| (q, label(p))).collect();
        let paid: f64 = memberships.iter().map(|&(q, c)| self.costs[q as usize][c as usize]).sum();
        let cut = self.potts.iter().filter(|&&(a, b)| label(a) != label(b)).count();
        let used = labels.iter().collect::<BTreeSet<_>>().len();
        paid + self.potts_weight * cut as f64 + self.label_cost * used as f64
    }

    fn best_energy(&self, labels: &[u32], label: u32, active: &[u32]) -> f64 {
        let energy_of = |subset: u32| {
            let mut labels = labels.to_vec();
            for (bit, &site) in active.iter().enumerate() {
                if subset >> bit & 1 == 1 {
                    labels[site as usize] = label;
                }
            }
            self.energy(&labels)
        };
        (0..1 << active.len()).map(energy_of).fold(f64::INFINITY, f64::min)
    }
}

fn check_moves(seeds: u64, orders: f64) {
    let mut expander = Expander::default();
    for seed in 0..seeds {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let sites = random.random_range(1..=9);
        let case = Case::random(&mut random, sites, seed, orders);
        let problem = case.problem().unwrap();
        let start = (0..sites).map(|_| random.random_range(0..LABELS - 1)).collect();
        let mut labelling = Labelling::new(&problem, start, &case).unwrap();
        labelling.set_label_cost(case.label_cost).unwrap();
        for label in (0..LABELS).rev() {
            let whole = seed & 8 == 0;
            let active: Vec<u32> =
                (0..sites).filter(|_| whole || random.random_bool(0.7)).collect();
            let tolerance = 1e-12 * case.energy(labelling.labels());
            let best = case.best_energy(labelling.labels(), label, &active);
            let found = expander.best_move(&labelling, label, &active, &case).unwrap();
            assert!(found.sites().iter().all(|site| active.contains(site)));
            labelling.apply_if_better(&found);
            let reached = case.energy(labelling.labels());
            assert!((reached - best).abs() <= tolerance, "seed {seed}: {reached} against {best}");
            assert!((labelling.energy() - reached).abs() <= tolerance, "seed {seed}");
        }
    }
}

#[test]
fn each_move_is_the_best_of_all_subsets() {
    check_moves(3200, 0.0);
}

#[test]
fn costs_may_span_24_orders_of_magnitude() {
    check_moves(800, 24.0);
}

#[test]
fn a_stale_move_is_made_exactly_when_it_still_lowers_the_energy() {
    let mut expander = Expander::default();
    for seed in 0..800 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let case = Case::random(&mut random, 12, seed, 0.0);
        let problem = case.problem().unwrap();
        let start = (0..12).map(|_| random.random_range(0..LABELS)).collect();
        let mut labelling = Labelling::new(&problem, start, &case).unwrap();
        labelling.set_label_cost(case.label_cost).unwrap();
        let sites: Vec<u32> = (0..12).collect();
        let moves: Vec<_> = (0..LABELS)
            .map(|label| expander.best_move(&labelling, label, &sites, &case).unwrap())
            .collect();
        for stale in moves.iter().chain(&moves) {
            let mut moved = labelling.labels().to_vec();
            stale.sites().iter().for_each(|&site| moved[site as usize] = stale.label());
            let expected = case.energy(&moved).min(case.energy(labelling.labels()));
            labelling.apply_if_better(stale);
            assert!((case.energy(labelling.labels()) - expected).abs() < 1e-10, "seed {seed}");
            assert!((labelling.energy() - expected).abs() < 1e-10, "seed {seed}");
        }
    }
}

#[test]
fn bad_sites_and_costs_are_errors() {
    let unknown = Problem::new(2).overlap([(0, 2)].into_iter());
    assert!(matches!(unknown, Err(ProblemError::UnknownSite { site: 2, .. })));
    assert!(matches!(
        Problem::new(2).potts([(0, 1)].into_iter(), -1.0),
        Err(ProblemError::BadCost(_))
    ));
    let not_a_number = |_: u32, sites: &[u32]| vec![f64::NAN; sites.len()];
    let problem = Problem::new(1);
    let labelling = Labelling::new(&problem, vec![0], &not_a_number);
    assert!(matches!(labelling, Err(ProblemError::BadCost(_))));
}
