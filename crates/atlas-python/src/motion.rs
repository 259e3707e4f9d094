//! Recordings, models of poses and reconstructions.

use std::path::PathBuf;
use std::sync::Arc;

use atlas_linalg::{Matrix, check_memory};
use atlas_mocap::{
    ImageY, Joints, Lifting, Motion, MotionOptions, MotionParams, ReconstructParams, Recording,
    Tracks, Up, View, Walker, centimetres_in,
};
use atlas_model::Saved;
use atlas_report::{MotionReport, Summary};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::Table;
use crate::errors::{raise, raise_at};
use crate::job::Job;
use crate::settings::Settings;

/// A row for each frame, the joints' names, the bones and the rate.
type Parts<Values, Names> = (Values, Names, Vec<[usize; 2]>, Option<f64>);
type Given<'py> = Parts<PyReadonlyArray2<'py, f64>, Option<Vec<String>>>;
type Returned = Parts<Table, Vec<String>>;

fn recording<const N: usize>((values, names, bones, rate): Given<'_>) -> PyResult<Recording<N>> {
    let values = values.as_array();
    let values = Matrix::from_fn(values.nrows(), values.ncols(), |row, at| values[(row, at)]);
    let joints = names.map_or_else(|| Joints::unnamed(values.columns() / N), Joints::named);
    Ok(Recording::new(joints.with_bones(bones), values).map_err(raise)?.with_rate(rate))
}

fn parts<const N: usize>(recording: &Recording<N>) -> Returned {
    let joints = recording.joints();
    (
        Table(recording.values().clone()),
        joints.names().to_vec(),
        joints.bones().to_vec(),
        recording.rate(),
    )
}

impl Settings<'_> {
    fn view(&self) -> PyResult<Option<View>> {
        if self.is("view", "auto")? {
            return Ok(None);
        }
        let angles = self.get("view", "\"auto\", or the azimuth and the elevation in degrees")?;
        Ok(angles.map(|[azimuth, elevation]: [f64; 2]| View { azimuth, elevation }))
    }

    fn unit(&self) -> PyResult<Option<f64>> {
        let named =
            self.get::<String>("unit", "").ok().flatten().as_deref().and_then(centimetres_in);
        named.map_or_else(
            || self.get("unit", "mm, cm, m, in, cmu, or the centimetres in the unit"),
            |unit| Ok(Some(unit)),
        )
    }

    /// The motion with Y up.
    fn upright(&self, motion: Given<'_>) -> PyResult<Motion> {
        let names = Up::ALL.map(|up| up.to_string().to_lowercase());
        let choices: Vec<(&str, Up)> = names.iter().map(String::as_str).zip(Up::ALL).collect();
        let (up, motion) = (self.choice("up", &choices)?, recording::<3>(motion)?);
        let (motion, note) = self.run(|_| Ok(motion.upright(up)?))?;
        self.warn(note)?;
        Ok(motion)
    }

    fn reconstruction(&self) -> PyResult<ReconstructParams> {
        let least_squares = self.flag("least_squares")?;
        let size = |name| Ok::<_, PyErr>(self.count(name)?.unwrap_or(Lifting::USUAL_SIZE));
        let methods = [
            ("posterior", Lifting::Posterior),
            ("charts", Lifting::Charts { least_squares }),
            ("pca", Lifting::Pca { dim: size("dim")?, least_squares }),
            ("knn", Lifting::Neighbours(size("n_neighbors")?)),
        ];
        let params = ReconstructParams::new()
            .view(self.view()?)
            .heading(self.number("heading")?)
            .image_y(self.choice("image_y", &[("up", ImageY::Up), ("down", ImageY::Down)])?)
            .noise(self.number("noise")?)
            .smooth(self.flag("smooth")?)
            .method(self.choice("method", &methods)?.unwrap_or_default());
        Ok(if self.is("scale", "auto")? {
            params.scale_by_size()
        } else {
            params.scale(self.number("scale")?)
        })
    }
}

#[pyfunction]
pub(crate) fn read_motion(path: PathBuf, settings: Settings<'_>) -> PyResult<Returned> {
    let options = MotionOptions {
        skeleton: settings.get("skeleton", "a path")?,
        centimetres: settings.unit()?,
    };
    let (motion, notes) = settings.run(|_| Ok(options.read(&path)?))?;
    settings.warn(notes)?;
    Ok(parts(&motion))
}

#[pyfunction]
pub(crate) fn read_tracks(path: PathBuf, settings: Settings<'_>) -> PyResult<Returned> {
    let (tracks, notes) = settings.run(|_| Ok(atlas_mocap::read_tracks(&path)?))?;
    settings.warn(notes)?;
    Ok(parts(&tracks))
}

#[pyfunction]
pub(crate) fn write_motion(motion: Given<'_>, path: PathBuf, job: Job<'_>) -> PyResult<()> {
    let motion = recording(motion)?;
    job.run(|_| Ok(atlas_mocap::write_motion(&motion, Some(&path))?))
}

#[pyfunction]
pub(crate) fn project(motion: Given<'_>, settings: Settings<'_>) -> PyResult<Returned> {
    let view =
        settings.view()?.ok_or_else(|| raise("an image needs an azimuth and an elevation"))?;
    let motion = settings.upright(motion)?;
    settings.run(|_| Ok(parts(&motion.project(view))))
}

#[pyfunction]
pub(crate) fn walk(settings: Settings<'_>) -> PyResult<Returned> {
    let (walker, frames) =
        (Walker::new(settings.seed()?), settings.count("frames")?.unwrap_or_default());
    settings.run(|_| {
        check_memory(1e3 * frames as f64)?;
        Ok(parts(&walker.walk(frames)))
    })
}

#[pyclass(frozen, module = "atlas_manifold._native")]
pub(crate) struct MotionModel(Arc<atlas_mocap::MotionModel>);

impl MotionModel {
    fn saved(&self) -> Saved {
        Saved::Motion(Box::new(self.0.as_ref().clone()))
    }
}

#[pymethods]
impl MotionModel {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Saved::read(file).and_then(Saved::into_motion).map_err(raise)?)))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.saved().to_bytes().map_err(raise)?,))
    }

    #[staticmethod]
    fn fit(motions: Vec<Given<'_>>, settings: Settings<'_>) -> PyResult<Self> {
        let params = MotionParams::new()
            .dim(settings.count("chart_dim")?)
            .neighbours(settings.count("n_neighbors")?)
            .chart_cost(settings.number("chart_cost")?)
            .recipe(settings.recipe()?)
            .keep_heading(settings.flag("keep_heading")?)
            .one_sided(settings.flag("one_sided")?)
            .seed(settings.seed()?);
        let (unit, mut prepared) = (settings.unit()?, Vec::new());
        for motion in motions {
            let motion = settings.upright(motion)?;
            let (motion, note) = settings.run(|_| Ok(motion.in_centimetres(unit)?))?;
            settings.warn(note.filter(|note| *note != atlas_mocap::Note::UnitBySize("cm")))?;
            prepared.push(motion);
        }
        let (model, notes) =
            settings.run(|observer| Ok(params.fit_observed(&prepared, observer)?))?;
        settings.warn(notes)?;
        Ok(Self(Arc::new(model)))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.saved().save(&path).map_err(raise_at(&path))
    }

    fn summary(&self) -> String {
        Summary::of_motion_model(&self.0).to_json()
    }

    fn reconstruct(&self, tracks: Given<'_>, settings: Settings<'_>) -> PyResult<Reconstruction> {
        let (params, tracks) = (settings.reconstruction()?, recording(tracks)?);
        let found = settings
            .run(|observer| Ok(params.reconstruct_observed(&self.0, &tracks, observer)?))?;
        settings.warn(&found.notes)?;
        Ok(Reconstruction { model: Arc::clone(&self.0), tracks, found })
    }
}

#[pyclass(frozen, module = "atlas_manifold._native")]
pub(crate) struct Reconstruction {
    model: Arc<atlas_mocap::MotionModel>,
    tracks: Tracks,
    found: atlas_mocap::Reconstruction,
}

#[pymethods]
impl Reconstruction {
    fn motion(&self) -> Returned {
        parts(&self.found.motion)
    }

    fn summary(&self) -> String {
        Summary::of_reconstruction(&self.found, None).to_json()
    }

    fn error(&self, truth: Given<'_>, settings: Settings<'_>) -> PyResult<Option<f64>> {
        let truth = settings.upright(truth)?;
        settings.run(|_| Ok(self.found.motion.error(&self.found.comparable(truth)?)?))
    }

    fn report(&self, truth: Option<Given<'_>>, settings: Settings<'_>) -> PyResult<String> {
        let truth = truth.map(|truth| settings.upright(truth)).transpose()?;
        settings.run(|_| {
            let truth = truth.map(|truth| self.found.comparable(truth)).transpose()?;
            Ok(MotionReport::new(&self.model, &self.tracks, &self.found)
                .truth(truth.as_ref())
                .to_html()?)
        })
    }
}
