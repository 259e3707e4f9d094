//! The charts as a mixture of probabilistic PCA models, in working coordinates.
//!
//! A chart's plane has no edge, so the nearest plane to a point may belong to another sheet of the
//! manifold. A Gaussian for each chart says where on its plane the chart is, and gives one rule for
//! every query: condition on what was observed.

mod belief;
mod condition;
mod estimate;
mod lens;
mod optics;

use atlas_linalg::vector::add_scaled;
use atlas_linalg::{Matrix, Subspace, dense};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

pub(crate) use self::condition::Projection;
pub(crate) use self::estimate::{Discarded, Spread};
pub(crate) use self::lens::Lens;

/// One chart's Gaussian: isotropic noise, and more variance along each axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Component {
    /// The chart's own axes, then spare ones that take up curvature and minor variation.
    pub(crate) subspace: Subspace,
    /// The variance along each axis beyond the noise.
    pub(crate) signal: Vec<f64>,
    pub(crate) noise: f64,
    /// The share of all points in the chart's interior.
    pub(crate) weight: f64,
    /// Whether the interior is just a stray row or two. Queries pass such a chart by, or an
    /// outlier in the training data would vouch for itself.
    pub(crate) is_stray: bool,
}

impl Component {
    /// The point with these coordinates along the first axes.
    pub(crate) fn point_at(&self, coordinates: impl IntoIterator<Item = f64>, out: &mut [f32]) {
        out.copy_from_slice(self.subspace.mean());
        for (coordinate, axis) in coordinates.into_iter().zip(self.subspace.axes().iter_rows()) {
            add_scaled(out, coordinate as f32, axis);
        }
    }

    pub(crate) fn draw_noise(&self, random: &mut impl Rng) -> f32 {
        (self.noise.sqrt() * random.sample::<f64, _>(StandardNormal)) as f32
    }

    /// A random point on the component's subspace.
    pub(crate) fn draw(&self, random: &mut impl Rng, out: &mut [f32]) {
        let spread = |signal: &f64| signal.sqrt() * random.sample::<f64, _>(StandardNormal);
        self.point_at(self.signal.iter().map(spread), out);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mixture {
    pub(crate) components: Vec<Component>,
    /// The charts' dimension.
    pub(crate) dim: usize,
    /// The number of directions that are not pure noise.
    pub(crate) signal_features: usize,
    /// How many times the noise a partial view should allow for, the residuals being correlated.
    pub(crate) caution: f64,
    /// The components that a query looks at in full.
    pub(crate) shortlist: usize,
    #[serde(skip)]
    optics: optics::KeptOptics,
}

impl Mixture {
    /// Whether the charts' own axes say where a point is, with little left to the spare ones.
    pub(crate) fn is_flat(&self) -> bool {
        const SPARE_SHARE: f64 = 0.15;
        let spare_share = |part: &Component| {
            part.signal.iter().skip(self.dim).sum::<f64>()
                / part.signal.iter().sum::<f64>().max(f64::MIN_POSITIVE)
        };
        self.components.iter().map(|part| part.weight * spare_share(part)).sum::<f64>()
            < SPARE_SHARE
    }

    /// The share of a typical chart's variance that is off its plane, discarded noise apart.
    pub(crate) fn share_off_plane(&self) -> f64 {
        let share = |part: &Component| {
            let total = part.signal.iter().sum::<f64>() + self.signal_features as f64 * part.noise;
            1.0 - (part.signal.iter().take(self.dim).sum::<f64>() + self.dim as f64 * part.noise)
                / total
        };
        self.components.iter().map(|part| part.weight * share(part)).sum::<f64>().clamp(0.0, 1.0)
    }

    /// The same mixture in the space that `basis` is a subspace of.
    pub(crate) fn lift(&mut self, basis: &Subspace) {
        self.optics = Default::default();
        for Component { subspace, .. } in &mut self.components {
            let inner = Matrix::from_fn(1, basis.dim(), |_, at| subspace.mean()[at]);
            let mean = basis.points_at(inner.view()).values().to_vec();
            *subspace = Subspace::new(mean, dense::product(subspace.axes(), basis.axes()));
        }
    }

    pub(crate) fn is_well_formed(&self, features: usize) -> bool {
        let is_sound = |component: &Component| {
            let numbers = component.signal.iter().chain([&component.noise, &component.weight]);
            component.subspace.is_well_formed(features)
                && component.signal.len() == component.subspace.dim()
                && numbers.into_iter().all(|x| (1e-60..1e30).contains(x))
        };
        self.components.iter().any(|component| !component.is_stray)
            && self.components.iter().all(is_sound)
            && self.shortlist > 0
            && (1.0..1e3).contains(&self.caution)
            && (1..=features).contains(&self.dim)
    }
}
