//! An atlas that is asked and answers in the user's columns.

use std::ops::Range;
use std::sync::Arc;

use atlas_core::{Atlas, ChartId, Located, QueryError};
use atlas_geometry::{GeometryError, Path, Unwrapping};
use atlas_io::{Examples, Features};
use atlas_kernel::{ChartKernel, KernelParams, Local, TrainError};
use atlas_linalg::{Matrix, MatrixView, Points};
use serde::{Deserialize, Serialize};

use crate::{Intake, ModelError};

/// A fitted atlas with its [`Intake`]. Its queries are those of [`Atlas`]. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) intake: Intake,
    pub(crate) atlas: Arc<Atlas>,
}

impl Model {
    /// Pairs an atlas with its columns, which must be as many as its features.
    pub fn new(atlas: impl Into<Arc<Atlas>>, features: Features) -> Result<Self, ModelError> {
        let (atlas, intake) = (atlas.into(), Intake { features, reducer: None });
        intake
            .leads_to(atlas.features())
            .then_some(Self { intake, atlas })
            .ok_or(ModelError::Inconsistent)
    }

    /// The atlas. With a reducer it is one of principal coordinates.
    pub fn atlas(&self) -> &Arc<Atlas> {
        &self.atlas
    }

    /// The way from the user's rows to the atlas.
    pub fn intake(&self) -> &Intake {
        &self.intake
    }

    /// The columns of the training data that are its features.
    pub fn features(&self) -> &Features {
        self.intake.features()
    }

    /// See [`Atlas::with_shortlist`].
    #[must_use]
    pub fn with_shortlist(self, charts: usize) -> Self {
        Self { atlas: Arc::unwrap_or_clone(self.atlas).with_shortlist(charts).into(), ..self }
    }

    /// See [`Atlas::locate`].
    pub fn locate(&self, rows: impl Points) -> Result<Located, QueryError> {
        match self.intake.reducer() {
            Some(reducer) => reducer.locate(&self.atlas, rows),
            None => self.atlas.locate(rows),
        }
    }

    /// See [`Atlas::score`].
    pub fn score(&self, rows: impl Points) -> Result<Vec<f64>, QueryError> {
        match self.intake.reducer() {
            Some(reducer) => reducer.score(&self.atlas, rows),
            None => self.atlas.score(rows),
        }
    }

    /// See [`Atlas::denoise`].
    pub fn denoise(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        Ok(self.intake.leave(self.atlas.denoise(self.intake.enter(rows)?)?))
    }

    /// See [`Atlas::impute`].
    pub fn impute(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        match self.intake.reducer() {
            Some(reducer) => reducer.impute(&self.atlas, rows),
            None => self.atlas.impute(rows),
        }
    }

    /// See [`Atlas::sample`].
    pub fn sample(&self, numbers: Range<u64>, with_noise: bool, seed: u64) -> Matrix<f64> {
        let points = self.atlas.sample(numbers, with_noise, seed);
        match self.intake.reducer() {
            Some(reducer) => reducer.restore_within_limits(points.view()),
            None => points,
        }
    }

    /// Rows like the training ones, by which a reader checks columns that have no names; `None` if
    /// it would not [want](Examples::wanted) any.
    pub fn examples(&self) -> Option<Examples> {
        let rows = self.sample(0..Examples::wanted(self.features())? as u64, true, 0);
        Some(Examples { rows, units: self.column_units().to_vec() })
    }

    /// See [`Atlas::origin`].
    pub fn origin(&self, chart: ChartId) -> Vec<f64> {
        self.intake.leave(self.atlas.to_data(chart, Matrix::zeros(1, 0).view())).into_values()
    }

    /// See [`Atlas::tangent_basis`].
    pub fn tangent_basis(&self, chart: ChartId) -> Matrix<f64> {
        let axes = self.atlas.tangent_basis(chart);
        match self.intake.reducer() {
            Some(reducer) => reducer.lift_directions(axes.view()),
            None => axes,
        }
    }

    /// See [`Atlas::column_units`].
    pub fn column_units(&self) -> &[f64] {
        self.intake.reducer().map_or(self.atlas.column_units(), |reducer| reducer.column_units())
    }

    /// A [path](atlas_geometry::path) from the first of `ends` to the last.
    pub fn path(&self, ends: impl Points, steps: usize) -> Result<Path, GeometryError> {
        let ends = self.intake.enter(ends)?;
        let last = ends.shape().0.checked_sub(1).ok_or(GeometryError::Disconnected)?;
        let ends = ends.gather(&[0, last as u32]);
        GeometryError::check_steps(steps, self.features().count())?;
        let Path { points, length } =
            atlas_geometry::path(&self.atlas, ends.row(0), ends.row(1), steps)?;
        Ok(Path { points: self.intake.leave(points), length })
    }

    /// The atlas laid out flat.
    pub fn embedding(&self, components: usize) -> Result<Embedding, GeometryError> {
        let unwrapping = Unwrapping::new(Arc::clone(&self.atlas), components)?;
        Ok(Embedding { intake: self.intake.clone(), unwrapping })
    }

    /// A kernel for rows that have [entered](Intake::enter), with defaults that suit `rows`.
    pub fn kernel(
        &self,
        params: KernelParams,
        local: Local,
        rows: impl Points,
    ) -> Result<ChartKernel, TrainError> {
        params.build(local, Arc::clone(&self.atlas), self.intake.enter(rows)?)
    }
}

/// An [`Unwrapping`] that takes and gives the user's columns.
pub struct Embedding {
    intake: Intake,
    unwrapping: Unwrapping<Arc<Atlas>>,
}

impl Embedding {
    /// The layout, which says how far to trust it.
    pub fn unwrapping(&self) -> &Unwrapping<Arc<Atlas>> {
        &self.unwrapping
    }

    /// See [`Unwrapping::transform`].
    pub fn transform(&self, rows: impl Points) -> Result<Matrix<f64>, QueryError> {
        self.unwrapping.transform(self.intake.enter(rows)?)
    }

    /// See [`Unwrapping::inverse_transform`].
    pub fn inverse_transform(
        &self,
        places: MatrixView<'_, f64>,
    ) -> Result<Matrix<f64>, QueryError> {
        Ok(self.intake.leave(self.unwrapping.inverse_transform(places)?))
    }
}
