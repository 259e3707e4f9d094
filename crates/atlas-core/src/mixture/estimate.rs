//! From each chart's sample variances to ones that hold for new points.

use atlas_linalg::Pca;
use rayon::prelude::*;

use super::{Component, Mixture};

/// A chart's noise is drawn towards that of all charts as if by this many points.
const PRIOR_POINTS: f64 = 10.0;
/// The least variance, as a share of a chart's total, that `f32` arithmetic can tell from none.
const LEAST_SHARE: f64 = 1e-7;
const STRAY_ROWS: f64 = 3.0;
const MOST_CAUTION: f64 = 4.0;
const LEAST_VARIANCE: f64 = 1e-36;

/// How the members of a chart vary.
pub(crate) struct Spread {
    pub(crate) pca: Pca,
    /// How many of the axes are the chart's own; the rest are spare.
    pub(crate) own_axes: usize,
    /// The number of distinct members.
    pub(crate) members: usize,
    pub(crate) interior_weight: f64,
}

/// Directions of pure noise that were dropped before the charts were fitted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Discarded {
    pub(crate) directions: usize,
    /// Their variance in all.
    pub(crate) variance: f64,
}

impl Spread {
    fn total_variance(&self) -> f64 {
        self.pca.residual + self.pca.variances.iter().sum::<f64>()
    }

    /// The members left over after fitting a mean and `axes` axes.
    fn freedom(&self, axes: usize) -> f64 {
        self.members.saturating_sub(axes + 1) as f64
    }

    /// The variance in each direction off the first `axes` axes.
    fn noise(&self, axes: usize, discarded: Discarded) -> f64 {
        let residual = self.pca.residual + self.pca.variances[axes..].iter().sum::<f64>();
        let directions = self.pca.subspace.mean().len() + discarded.directions - axes;
        let unbiased = residual * self.members as f64 / self.freedom(axes).max(1.0);
        if directions == 0 { 0.0 } else { (unbiased + discarded.variance) / directions as f64 }
    }

    /// Directions for each member, which sets how much structure chance alone shows.
    fn crowding(&self, axes: usize) -> f64 {
        (self.pca.subspace.mean().len() - axes) as f64 / self.members as f64
    }

    /// The variance along an axis, over the most that noise alone would show (Marchenko–Pastur).
    fn prominence(&self, axis: usize, discarded: Discarded) -> f64 {
        let edge = self.noise(axis + 1, discarded) * (1.0 + self.crowding(axis + 1).sqrt()).powi(2);
        self.pca.variances[axis] / edge.max(LEAST_VARIANCE)
    }

    /// The own axes, and up to `spare` more that stand out from the noise.
    fn axes_worth_keeping(&self, spare: usize, discarded: Discarded) -> usize {
        let most = (self.own_axes + spare).min(self.pca.variances.len()).min(self.members / 2);
        let stands_out = |&axes: &usize| self.prominence(axes - 1, discarded) > 1.0;
        (self.own_axes + 1..=most).rev().find(stands_out).unwrap_or(self.own_axes)
    }
}

/// The signal that new points show along an axis whose sample variance is `ratio` times the noise,
/// in units of the noise: the true spike, times the squared cosine between it and the axis.
fn shrunk_signal(ratio: f64, crowding: f64) -> f64 {
    let excess = (ratio - 1.0 - crowding).max(2.0 * crowding.sqrt());
    let spike = 0.5 * (excess + (excess * excess - 4.0 * crowding).max(0.0).sqrt());
    ((spike * spike - crowding) / (spike + crowding).max(f64::MIN_POSITIVE)).max(1e-3)
}

impl Mixture {
    /// One component for each spread, with up to `spare` spare axes.
    pub(crate) fn estimate(
        spreads: &[Spread],
        dim: usize,
        spare: usize,
        discarded: Discarded,
    ) -> Self {
        let kept: Vec<usize> =
            spreads.iter().map(|spread| spread.axes_worth_keeping(spare, discarded)).collect();
        let signal_features = spreads[0].pca.subspace.mean().len();
        let features = (signal_features + discarded.directions) as f64;

        // In logarithms, so that the chart of one far outlier does not swamp all the others.
        let typical = |value: &dyn Fn(&Spread, usize) -> (f64, f64)| {
            let terms = spreads.iter().zip(&kept).map(|(spread, &axes)| value(spread, axes));
            let (sum, weight) = terms.fold((0.0, 0.0), |(sum, total), (value, weight)| {
                (sum + weight * value.max(LEAST_VARIANCE).ln(), total + weight)
            });
            (weight > 0.0).then(|| (sum / weight).exp())
        };
        let typical_total =
            typical(&|spread, _| (spread.total_variance(), spread.freedom(0))).unwrap_or(0.0);
        let floor = |spread: &Spread| {
            (LEAST_SHARE * spread.total_variance().max(typical_total)).max(LEAST_VARIANCE)
        };
        let typical_noise = typical(&|spread, axes| {
            (spread.noise(axes, discarded).max(floor(spread)), spread.freedom(axes))
        })
        .unwrap_or(typical_total / features);

        // Spreads with an axis to spare show how much structure is left in the noise.
        let leftover = |spread: &Spread, axes: usize| match spread.pca.variances.len() > axes {
            true if spread.noise(axes + 1, discarded) > 0.0 => {
                (spread.prominence(axes, discarded), spread.freedom(axes))
            }
            _ => (1.0, 0.0),
        };
        let caution = typical(&leftover).unwrap_or(1.0).clamp(1.0, MOST_CAUTION);

        let heaviest = spreads.iter().map(|spread| spread.interior_weight).fold(0.0, f64::max);
        // One row, or a few that are a long way from the neighbours that they share their chart with.
        let is_stray = |spread: &Spread| {
            spread.interior_weight <= STRAY_ROWS.min(0.2 * heaviest)
                && (spread.interior_weight == 1.0 || spread.total_variance() > 1.5 * typical_total)
        };
        let total_weight: f64 = spreads
            .iter()
            .filter(|spread| !is_stray(spread))
            .map(|spread| spread.interior_weight)
            .sum();
        let component = |(spread, axes): (&Spread, usize)| {
            let freedom = spread.freedom(axes);
            let pooled = freedom * spread.noise(axes, discarded) + PRIOR_POINTS * typical_noise;
            let noise = (pooled / (freedom + PRIOR_POINTS)).max(floor(spread));
            // A new point is farther from the mean than the points that made it.
            let widening = (spread.members + 1) as f64 / spread.freedom(0).max(1.0);
            let crowding = spread.crowding(axes);
            let signal =
                |variance: &f64| noise * shrunk_signal(widening * variance / noise, crowding);
            let subspace = spread.pca.subspace.truncated(axes);
            let signal = spread.pca.variances[..axes].iter().map(signal).collect();
            Component {
                subspace,
                signal,
                noise,
                weight: spread.interior_weight / total_weight,
                is_stray: is_stray(spread),
            }
        };
        let components = spreads.par_iter().zip(kept).map(component).collect();
        Self {
            components,
            dim,
            signal_features,
            caution,
            shortlist: (2 + 3 * dim).clamp(10, 48),
            optics: Default::default(),
        }
    }
}
