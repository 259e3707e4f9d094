//! A fitted atlas and its layout.

use std::path::PathBuf;

use atlas_geometry::{Shape, ShapeParams};
use atlas_kernel::Local;
use atlas_linalg::{Matrix, Points, check_memory};
use atlas_model::Saved;
use atlas_report::{ImageShape, Report, Summary};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Array, Table, to_matrix};
use crate::errors::{raise, raise_at};
use crate::job::Job;
use crate::settings::Settings;

#[pyclass(frozen, module = "atlas_manifold._native")]
pub(crate) struct Model(pub(crate) atlas_model::Model);

fn column<T: Copy>(values: &[T]) -> Table<T> {
    Table(Matrix::from_fn(values.len(), 1, |row, _| values[row]))
}

#[pymethods]
impl Model {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Saved::read(file).and_then(Saved::into_model).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((Saved::from(self.0.clone()).to_bytes().map_err(raise)?,))
    }

    #[staticmethod]
    fn fit(array: Array<'_>, settings: Settings<'_>) -> PyResult<Self> {
        let (rows, params) = (array.rows(), settings.model()?);
        let features = settings.features(rows.shape().1)?;
        let model = settings.run(|observer| Ok(params.fit(rows, features, observer)?))?;
        settings.warn(model.atlas().report().warnings(0))?;
        Ok(Self(model))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        Saved::from(self.0.clone()).save(&path).map_err(raise_at(&path))
    }

    fn summary(&self) -> String {
        Summary::of_model(&self.0).to_json()
    }

    /// The chart, the residual and the coordinates of each row.
    fn locate(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, 2 + self.0.atlas().dim(), |rows| Ok(self.0.locate(rows)?.to_matrix()))
    }

    fn denoise(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, self.0.features().count(), |rows| self.0.denoise(rows))
    }

    fn impute(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, self.0.features().count(), |rows| self.0.impute(rows))
    }

    fn score(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, 1, |rows| Ok(column(&self.0.score(rows)?).0))
    }

    fn sample(&self, settings: Settings<'_>) -> PyResult<Table> {
        let count = settings.count("n_samples")?.unwrap_or_default();
        let (with_noise, seed) = (settings.flag("noise")?, settings.seed()?);
        settings.run(|_| {
            check_memory(12.0 * count as f64 * self.0.features().count() as f64)?;
            Ok(Table(self.0.sample(0..count as u64, with_noise, seed)))
        })
    }

    fn path(&self, ends: Array<'_>, settings: Settings<'_>) -> PyResult<(Table, f64)> {
        let (ends, steps) =
            (ends.rows(), settings.count("steps")?.unwrap_or(atlas_geometry::USUAL_STEPS));
        let path = settings.run(|_| Ok(self.0.path(ends, steps)?))?;
        Ok((Table(path.points), path.length))
    }

    /// The origin, basis, deviations and members of each chart.
    #[expect(clippy::type_complexity, reason = "Python names the parts")]
    fn charts(&self, job: Job<'_>) -> PyResult<Vec<(Table, Table, Table, Table<usize>)>> {
        let (model, atlas) = (&self.0, self.0.atlas());
        let describe = |(id, chart): (_, &atlas_core::Chart)| {
            let members: Vec<usize> = chart.members().iter().map(|row| row.index()).collect();
            let (origin, deviations) = (model.origin(id), atlas.axis_deviations(id));
            (column(&origin), Table(model.tangent_basis(id)), column(&deviations), column(&members))
        };
        job.run(|_| Ok(atlas.charts().map(describe).collect()))
    }

    fn interior_charts(&self) -> Table<isize> {
        let charts = self.0.atlas().interior_charts();
        Table(Matrix::from_fn(charts.len(), 1, |row, _| charts[row].index() as isize))
    }

    /// Two charts and the number of members that they share, for each pair that shares any.
    fn overlaps(&self) -> Table<usize> {
        let graph = self.0.atlas().chart_graph();
        let edges = graph.raw_edges();
        Table(Matrix::from_fn(edges.len(), 3, |row, at| {
            [edges[row].source().index(), edges[row].target().index(), edges[row].weight][at]
        }))
    }

    fn embedding(&self, settings: Settings<'_>) -> PyResult<Embedding> {
        let components = settings.count("n_components")?.unwrap_or_default();
        settings.run(|_| Ok(Embedding(self.0.embedding(components)?)))
    }

    fn kernel(
        &self,
        rows: Array<'_>,
        columns: Array<'_>,
        settings: Settings<'_>,
    ) -> PyResult<Table<f32>> {
        let local = settings.choice("local", &[("rbf", Local::Rbf), ("linear", Local::Linear)])?;
        let (params, rows, columns) = (settings.kernel()?, rows.rows(), columns.rows());
        settings.run(|_| {
            let (kernel, intake) =
                (self.0.kernel(params, local.unwrap_or(Local::Rbf), columns)?, self.0.intake());
            Ok(Table(kernel.matrix(intake.enter(rows)?, intake.enter(columns)?)?))
        })
    }

    fn report(&self, array: Array<'_>, settings: Settings<'_>) -> PyResult<String> {
        let title: String = settings.get("title", "text")?.unwrap_or_default();
        let labels: Option<Vec<String>> = settings.get("labels", "text")?;
        let shape: Option<[usize; 2]> = settings.get("image_shape", "a height and a width")?;
        let report = Report::new(&self.0)
            .title(&title)
            .labels(labels.as_deref())
            .image_shape(shape.map(|[height, width]| ImageShape { height, width }));
        let rows = array.rows();
        settings.run(|_| Ok(report.to_html(rows)?))
    }
}

#[pyclass(frozen, module = "atlas_manifold._native")]
pub(crate) struct Embedding(atlas_model::Embedding);

#[pymethods]
impl Embedding {
    fn summary(&self) -> String {
        Summary::default().with_embedding(&self.0).to_json()
    }

    fn transform(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, self.0.unwrapping().components(), |rows| self.0.transform(rows))
    }

    fn inverse_transform(
        &self,
        places: PyReadonlyArray2<'_, f64>,
        job: Job<'_>,
    ) -> PyResult<Table> {
        let places = places.as_array();
        job.run(|_| Ok(Table(self.0.inverse_transform(to_matrix(places).view())?)))
    }
}

/// Points on a shape, and their true coordinates.
#[pyfunction]
pub(crate) fn generate(settings: Settings<'_>) -> PyResult<(Table, Table)> {
    let shape = settings.choice("shape", &Shape::ALL.map(|shape| (shape.name(), shape)))?;
    let params = ShapeParams::new(
        shape.unwrap_or(Shape::SwissRoll),
        settings.count("n_samples")?.unwrap_or_default(),
    )
    .noise(settings.number("noise")?.unwrap_or_default())
    .ambient(settings.count("ambient")?)
    .nonlinear(settings.flag("nonlinear")? && settings.count("ambient")?.is_some())
    .seed(settings.seed()?);
    let generated = settings.run(|_| Ok(params.generate()?))?;
    Ok((Table(generated.points), Table(generated.truth)))
}
