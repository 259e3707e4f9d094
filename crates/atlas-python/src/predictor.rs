//! A trained classifier.

use std::path::PathBuf;

use atlas_kernel::Labels;
use atlas_linalg::Points;
use atlas_model::Saved;
use atlas_report::Summary;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays::{Array, Table};
use crate::errors::{raise, raise_at};
use crate::job::Job;
use crate::model::Model;
use crate::settings::Settings;

#[pyclass(frozen, module = "atlas_manifold._native")]
pub(crate) struct Predictor(atlas_model::Predictor);

#[pymethods]
impl Predictor {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Saved::read(file).and_then(Saved::into_predictor).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((Saved::Classifier(self.0.clone()).to_bytes().map_err(raise)?,))
    }

    /// `codes` are places in `names`; a row with any other has no label.
    #[staticmethod]
    fn train(
        array: Array<'_>,
        names: Vec<String>,
        codes: PyReadonlyArray1<'_, isize>,
        model: Option<&Model>,
        settings: Settings<'_>,
    ) -> PyResult<Self> {
        let name = |&code: &isize| names.get(usize::try_from(code).ok()?);
        let labels = Labels::new(codes.as_array().iter().map(name)).map_err(raise)?;
        let (rows, fitting, params) = (array.rows(), settings.model()?, settings.classifier()?);
        let features = settings.features(rows.shape().1)?;
        let predictor = settings.run(|observer| {
            Ok(match model {
                Some(model) => model.0.train(params, rows, &labels, observer),
                None => fitting.train(params, rows, features, &labels, observer),
            }?)
        })?;
        let fitted = predictor.classifier().atlas().filter(|_| model.is_none());
        settings.warn(fitted.into_iter().flat_map(|atlas| atlas.report().warnings(0)))?;
        settings.warn(predictor.classifier().warnings(&labels))?;
        Ok(Self(predictor))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        Saved::Classifier(self.0.clone()).save(&path).map_err(raise_at(&path))
    }

    fn summary(&self) -> String {
        Summary::of_classifier(&self.0).to_json()
    }

    fn probabilities(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, self.0.classifier().classes().len(), |rows| {
            Ok(self.0.predict(rows)?.probabilities)
        })
    }

    fn scores(&self, array: Array<'_>, job: Job<'_>) -> PyResult<Table> {
        job.answer(&array, self.0.classifier().classes().len(), |rows| {
            Ok(self.0.predict(rows)?.scores.view().map(f64::from))
        })
    }
}
