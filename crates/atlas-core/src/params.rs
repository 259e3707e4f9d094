//! The settings of a fit.

use std::ops::ControlFlow;
use std::sync::Arc;

use atlas_linalg::{Points, Scaling, check_memory};
use atlas_neighbours::NeighbourGraph;
use serde::{Deserialize, Serialize};

use crate::SettingError;
use crate::columns::Survey;
use crate::fit::Prepared;
use crate::{Atlas, FitError, Observer, Progress};

const MOST_ROWS: usize = 100_000_000;
const MOST_NEIGHBOURS: usize = 1000;

/// How charts are proposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recipe {
    /// The points start in compact patches of the neighbour graph, one chart each, and charts
    /// are merged and split along the way.
    #[default]
    Auto,
    /// The paper's algorithm with nothing added: each proposal is the PCA of a random point and
    /// its neighbours, and all points start in one chart.
    Paper,
}

/// Whether columns are rescaled before the fit. Results are always in the data's own units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// [`Standard`](Self::Standard) if the columns seem to be in different units, unless a chart
    /// cost, a smoothness or the paper's recipe is asked for.
    #[default]
    Auto,
    /// Distances are those of the data.
    None,
    /// Each column is divided by a robust standard deviation.
    Standard,
}

/// The settings of a fit. Those left unset are chosen from the data; all are checked in
/// [`fit`](Self::fit).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AtlasParams {
    pub(crate) dim: Option<usize>,
    pub(crate) neighbours: Option<usize>,
    pub(crate) chart_cost: Option<f64>,
    pub(crate) smoothness: f64,
    pub(crate) smoothness_neighbours: Option<usize>,
    pub(crate) proposals: Option<usize>,
    pub(crate) spare_axes: Option<usize>,
    pub(crate) scale: Scale,
    pub(crate) recipe: Recipe,
    pub(crate) exhaustive: bool,
    pub(crate) max_rounds: Option<usize>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) seed: u64,
    pub(crate) graph: Option<Arc<NeighbourGraph>>,
}

impl AtlasParams {
    /// Every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// The dimension of the charts, d.
    pub fn dim(self, dim: impl Into<Option<usize>>) -> Self {
        Self { dim: dim.into(), ..self }
    }

    /// How many neighbours of a point must lie in its chart, k. Equal rows count as one.
    pub fn neighbours(self, neighbours: impl Into<Option<usize>>) -> Self {
        Self { neighbours: neighbours.into(), ..self }
    }

    /// The cost of a chart, λ, in the data's squared units. A higher cost gives fewer charts.
    pub fn chart_cost(self, cost: impl Into<Option<f64>>) -> Self {
        Self { chart_cost: cost.into(), ..self }
    }

    /// The Potts weight θ of Atlas+: two neighbours in different interiors cost 2θ. Zero by default.
    pub fn smoothness(self, smoothness: f64) -> Self {
        Self { smoothness, ..self }
    }

    /// How many neighbours the Potts term joins each point to; k by default.
    pub fn smoothness_neighbours(self, neighbours: impl Into<Option<usize>>) -> Self {
        Self { smoothness_neighbours: neighbours.into(), ..self }
    }

    /// How many charts are proposed at the start.
    pub fn proposals(self, proposals: impl Into<Option<usize>>) -> Self {
        Self { proposals: proposals.into(), ..self }
    }

    /// The most axes that a chart's density may have beyond the chart's own. They take up
    /// curvature and minor variation in queries, and play no part in the energy.
    pub fn spare_axes(self, axes: impl Into<Option<usize>>) -> Self {
        Self { spare_axes: axes.into(), ..self }
    }

    /// Whether columns are rescaled.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// How charts are proposed.
    pub fn recipe(self, recipe: Recipe) -> Self {
        Self { recipe, ..self }
    }

    /// Offers every point to every chart in every round, at a cost of O(points × charts). By
    /// default a chart is offered the points around it.
    pub fn exhaustive(self, exhaustive: bool) -> Self {
        Self { exhaustive, ..self }
    }

    /// The most rounds to run. Running out still gives an atlas; its report says so.
    pub fn max_rounds(self, rounds: impl Into<Option<usize>>) -> Self {
        Self { max_rounds: rounds.into(), ..self }
    }

    /// The fit ends when a round lowers the energy by less than this share: by default 0.001 up to
    /// 10,000 points, and 0.01 above.
    pub fn tolerance(self, tolerance: impl Into<Option<f64>>) -> Self {
        Self { tolerance: tolerance.into(), ..self }
    }

    /// The seed of all random choices. It gives the same atlas on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Takes each row's neighbours from `graph`: all of them, or the first
    /// [`neighbours`](Self::neighbours) if that is set. Residuals stay Euclidean.
    pub fn graph(self, graph: impl Into<Arc<NeighbourGraph>>) -> Self {
        Self { graph: Some(graph.into()), ..self }
    }

    /// Fits an atlas to the rows of `points`, on rayon's current thread pool. NaN marks a missing
    /// cell; no row need be complete.
    pub fn fit(&self, points: impl Points) -> Result<Atlas, FitError> {
        self.fit_observed(points, &mut |_: Progress| ControlFlow::Continue(()))
    }

    /// Like [`fit`](Self::fit), telling `observer` of the progress.
    pub fn fit_observed(
        &self,
        points: impl Points,
        observer: &mut dyn Observer,
    ) -> Result<Atlas, FitError> {
        self.check_ranges()?;
        self.check_shape(points.shape())?;
        check_memory(self.memory_needed(points.shape()))?;
        let (survey, scaling, standardised) = self.survey(&points)?;
        crate::fit::fit(
            self,
            Prepared { rows: scaling.apply(points), scaling, survey, standardised },
            observer,
        )
    }

    /// Two copies of the rows in `f32`, their graph and its cuts, and the first charts.
    fn memory_needed(&self, (rows, columns): (usize, usize)) -> f64 {
        let neighbours = self.neighbours.max(self.smoothness_neighbours).unwrap_or(6);
        let axes = self.proposals.unwrap_or(1).min(rows) * self.dim.unwrap_or(1).min(rows);
        rows as f64 * (8 * columns + 24 * neighbours + 200) as f64
            + 4.0 * axes as f64 * columns as f64
    }

    /// The scaling that a fit to `points` would use.
    pub fn scaling(&self, points: impl Points) -> Result<Scaling, FitError> {
        Ok(self.survey(points)?.1)
    }

    /// Checks the data, and says whether its scaling standardises it.
    pub(crate) fn survey(&self, points: impl Points) -> Result<(Survey, Scaling, bool), FitError> {
        self.check_ranges()?;
        self.check_shape(points.shape())?;
        let survey = Survey::new(&points)?;
        let standardised = match self.scale {
            Scale::Auto => self.is_free_to_choose_units() && survey.has_mixed_units(),
            scale => scale == Scale::Standard,
        };
        let scaling = survey.scaling(standardised);
        survey.check_precision(&points, &scaling)?;
        Ok((survey, scaling, standardised))
    }

    /// A cost that the user gives is in the units of the data as it stands.
    pub(crate) fn is_free_to_choose_units(&self) -> bool {
        self.chart_cost.is_none() && self.smoothness == 0.0 && self.recipe == Recipe::Auto
    }

    /// Checks the settings that are wrong whatever the data, so that a caller can refuse them
    /// before reading it.
    pub fn check_ranges(&self) -> Result<(), FitError> {
        let count = |count: Option<usize>| count.map(|count| count as f64);
        let positive = (1.0..=f64::MAX, "at least 1");
        let neighbours = (1.0..=MOST_NEIGHBOURS as f64, "from 1 to 1000");
        let cost = (0.0..=1e250, "from 0 to 1e250");
        let checks = [
            ("the dimension", count(self.dim), &positive),
            ("the number of neighbours", count(self.neighbours), &neighbours),
            ("the number of smoothness neighbours", count(self.smoothness_neighbours), &neighbours),
            ("the number of proposals", count(self.proposals), &positive),
            ("the number of rounds", count(self.max_rounds), &positive),
            ("the chart cost", self.chart_cost, &cost),
            ("the smoothness", Some(self.smoothness), &cost),
            ("the tolerance", self.tolerance, &(0.0..=1.0, "from 0 to 1")),
        ];
        Ok(SettingError::check(checks.map(|(name, value, range)| (name, value, range.clone())))?)
    }

    fn check_shape(&self, (rows, columns): (usize, usize)) -> Result<(), FitError> {
        if rows < 2 || columns == 0 {
            return Err(FitError::TooLittleData { rows, columns });
        }
        if rows > MOST_ROWS {
            return Err(FitError::TooManyRows { rows, limit: MOST_ROWS });
        }
        if let Some(dim) = self.dim.filter(|&dim| dim > columns) {
            return Err(FitError::DimTooLarge { dim, features: columns });
        }
        let most_neighbours = self.neighbours.max(self.smoothness_neighbours);
        if let Some(neighbours) = most_neighbours.filter(|&neighbours| neighbours >= rows) {
            return Err(FitError::TooFewPoints { points: rows, neighbours });
        }
        match &self.graph {
            Some(graph) if graph.points() != rows => {
                Err(FitError::GraphSize { graph: graph.points(), rows })
            }
            _ => Ok(()),
        }
    }
}
