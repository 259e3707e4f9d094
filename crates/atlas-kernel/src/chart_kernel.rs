//! A kernel on the user's rows: its settings, their scale-free defaults, and its matrices.

use std::sync::Arc;

use atlas_core::{Atlas, SettingError};
use atlas_linalg::{Matrix, Points, check_memory};

use crate::kernel::Kernel;
use crate::layout::Layout;
use crate::placement::Placement;
use crate::space::Space;
use crate::{Local, TrainError, Weights};

const NEAREST_CHARTS: usize = 10;
/// Spare axes are used up to this many in all; more add time and no accuracy.
const USUAL_AXES: usize = 40;
const USUAL_WHITENING: f64 = 0.5;
/// γ², as a share of the gap between a row's least and greatest residual.
const GAMMA_SHARE: f64 = 0.6;
/// At this share of the usual γ, a weight of 1/2 has become 3e-8, and is lost in `f32`.
const LEAST_GAMMA: f64 = 0.2;
const MOST_MATRIX_VALUES: usize = 1 << 31;

/// The settings of a chart kernel. Those left unset follow the scale of the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct KernelParams {
    pub(crate) weights: Option<Weights>,
    pub(crate) nearest_charts: Option<usize>,
    pub(crate) axes: Option<usize>,
    pub(crate) whitening: Option<f64>,
    pub(crate) gamma: Option<f64>,
    pub(crate) sigma: Option<f64>,
}

impl KernelParams {
    /// Every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// How a row is weighted in each chart. [`Weights::Slides`] also sets the defaults of
    /// [`axes`](Self::axes) and [`whitening`](Self::whitening) to give the slides' kernel.
    pub fn weights(self, weights: impl Into<Option<Weights>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// A row has a weight in only this many charts, those with the nearest planes; 10 by default.
    pub fn nearest_charts(self, charts: impl Into<Option<usize>>) -> Self {
        Self { nearest_charts: charts.into(), ..self }
    }

    /// How many axes of each chart are used: by default its own, and spare ones up to 40 in all.
    /// As many as there are features keeps the directions off the plane too, which is the default
    /// up to 40 features.
    pub fn axes(self, axes: impl Into<Option<usize>>) -> Self {
        Self { axes: axes.into(), ..self }
    }

    /// Each coordinate is divided by its chart's deviation along it, to this power from 0 to 1.
    pub fn whitening(self, power: impl Into<Option<f64>>) -> Self {
        Self { whitening: power.into(), ..self }
    }

    /// The distance γ from a chart's plane over which a weight falls, in the data's units.
    pub fn gamma(self, gamma: impl Into<Option<f64>>) -> Self {
        Self { gamma: gamma.into(), ..self }
    }

    /// The length σ within a chart, in the data's units.
    pub fn sigma(self, sigma: impl Into<Option<f64>>) -> Self {
        Self { sigma: sigma.into(), ..self }
    }

    /// The kernel on `atlas`, with defaults that suit `rows`.
    pub fn build(
        &self,
        local: Local,
        atlas: impl Into<Arc<Atlas>>,
        rows: impl Points,
    ) -> Result<ChartKernel, TrainError> {
        self.check_ranges()?;
        let space = Space::Atlas(atlas.into());
        let layout = self.layouts(space.atlas().map(Arc::as_ref))[0];
        let sample = space.fill_gaps(space.enter(rows.spaced_rows(2000).view())?);
        let kernel = self.kernel(local, &layout.place(&space, sample.view()), &space);
        Ok(ChartKernel { space, layout, kernel })
    }

    pub(crate) fn check_ranges(&self) -> Result<(), SettingError> {
        let count = |count: Option<usize>| count.map(|count| count as f64);
        let length = (1e-100..=1e100, "from 1e-100 to 1e100");
        SettingError::check([
            (
                "the number of nearest charts",
                count(self.nearest_charts),
                (1.0..=1000.0, "from 1 to 1000"),
            ),
            ("the number of axes", count(self.axes), (1.0..=f64::MAX, "at least 1")),
            ("the whitening", self.whitening, (0.0..=1.0, "from 0 to 1")),
            ("γ", self.gamma, length.clone()),
            ("σ", self.sigma, length),
        ])
    }

    /// The layouts that the settings allow, the usual one first.
    pub(crate) fn layouts(&self, atlas: Option<&Atlas>) -> Vec<Layout> {
        let Some(atlas) = atlas else { return vec![Layout::Plain] };
        let (is_slides, features) = (self.weights == Some(Weights::Slides), atlas.features());
        // A plane that fills the space leaves no residual to weigh by.
        let usual_axes = if is_slides { 0 } else { USUAL_AXES.min(features - 1) }.max(atlas.dim());
        let nearest = if self.weights == Some(Weights::Hard) {
            1
        } else {
            self.nearest_charts.unwrap_or(NEAREST_CHARTS)
        };
        let whitening = self.whitening.unwrap_or(if is_slides { 0.0 } else { USUAL_WHITENING });
        let layout = |axes: usize| {
            let is_complete = axes >= features;
            let (nearest, axes) =
                atlas.projection_shape(nearest, if is_complete { usual_axes } else { axes });
            Layout::Charts {
                nearest,
                axes,
                is_complete: is_complete && atlas.dim() < features,
                whitening,
            }
        };
        match self.axes {
            Some(axes) => vec![layout(axes)],
            None if is_slides || features > USUAL_AXES || features == atlas.dim() => {
                vec![layout(usual_axes)]
            }
            None => vec![layout(features), layout(usual_axes)],
        }
    }

    /// Refuses a γ that was most likely meant as another program's. One who gives σ too knows both.
    pub(crate) fn check_gamma(
        &self,
        placement: &Placement,
        space: &Space,
    ) -> Result<(), TrainError> {
        let is_alone =
            self.sigma.is_none() && self.weights.unwrap_or_default() == Weights::Normalised;
        let Some(given) = self.gamma.filter(|_| is_alone) else { return Ok(()) };
        let usual = (GAMMA_SHARE * placement.residual_gap()).sqrt() * space.scaling().extent();
        if given < LEAST_GAMMA * usual {
            Err(TrainError::NarrowWeights { given, usual })
        } else {
            Ok(())
        }
    }

    pub(crate) fn kernel(&self, local: Local, placement: &Placement, space: &Space) -> Kernel {
        let squared = |length: f64| (length / space.scaling().extent()).powi(2).clamp(1e-36, 1e36);
        let weights = self.weights.unwrap_or_default();
        // The slides' weights must not vanish in a row's best chart.
        let least = if weights == Weights::Slides { 0.5 * placement.least_residual() } else { 0.0 };
        Kernel {
            local,
            weights,
            gamma_squared: self
                .gamma
                .map_or_else(|| (GAMMA_SHARE * placement.residual_gap()).max(least), squared),
            sigma_squared: self.sigma.map_or_else(|| placement.spread(), squared),
        }
    }
}

/// The settings that a kernel has, given or chosen. Those of the charts are absent from a plain one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "KernelParams describes them")]
pub struct KernelSettings {
    pub local: Local,
    pub weights: Option<Weights>,
    pub nearest_charts: Option<usize>,
    pub axes: Option<usize>,
    pub whitening: Option<f64>,
    pub gamma: Option<f64>,
    pub sigma: f64,
}

/// K(x, y) = Σ w_i(x) w_i(y) Kⁱ(x, y), over the charts i that are among the nearest to both rows.
/// It is positive semi-definite.
#[derive(Clone, Debug, PartialEq)]
pub struct ChartKernel {
    pub(crate) space: Space,
    pub(crate) layout: Layout,
    pub(crate) kernel: Kernel,
}

impl ChartKernel {
    /// The kernel of each of `rows` with each of `columns`. Missing cells are first filled in.
    pub fn matrix(
        &self,
        rows: impl Points,
        columns: impl Points,
    ) -> Result<Matrix<f32>, TrainError> {
        let (height, width) = (rows.shape().0, columns.shape().0);
        if height.saturating_mul(width) > MOST_MATRIX_VALUES {
            return Err(TrainError::MatrixTooLarge {
                rows: height,
                columns: width,
                limit: MOST_MATRIX_VALUES,
            });
        }
        check_memory(4.0 * height as f64 * width as f64)?;
        let place = |working| self.layout.place(&self.space, self.space.fill_gaps(working).view());
        let (left, right) = (place(self.space.enter(rows)?), place(self.space.enter(columns)?));
        let all: Vec<u32> = (0..height.max(width) as u32).collect();
        Ok(self.kernel.matrix((&left, &all[..height]), (&right, &all[..width])))
    }

    /// Its settings.
    pub fn settings(&self) -> KernelSettings {
        let length = |squared: f64| squared.sqrt() * self.space.scaling().extent();
        let Kernel { local, weights, gamma_squared, sigma_squared } = self.kernel;
        let sigma = length(sigma_squared);
        match self.layout {
            Layout::Plain => KernelSettings {
                local,
                weights: None,
                nearest_charts: None,
                axes: None,
                whitening: None,
                gamma: None,
                sigma,
            },
            Layout::Charts { nearest, axes, is_complete, whitening } => KernelSettings {
                local,
                weights: Some(weights),
                nearest_charts: Some(nearest),
                axes: Some(if is_complete { self.space.scaling().features() } else { axes }),
                whitening: Some(whitening),
                gamma: (weights != Weights::Hard).then(|| length(gamma_squared)),
                sigma,
            },
        }
    }
}
