//! `atlas mocap reconstruct`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use atlas_mocap::{ImageY, Lifting, Motion, ReconstructParams, Up, View, write_motion};
use atlas_model::Saved;
use atlas_report::{MotionReport, Summary};

use super::options::{self, MotionInput, tell};
use crate::UsageError;
use crate::console::Console;
use crate::input::load;
use crate::output::{TableOutput, check_second_output, write_file};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// The atlas's posterior, moved towards the image as far as its noise allows
    Posterior,
    /// The paper's search over charts
    Charts,
    /// One plane of --dim principal axes
    Pca,
    /// The mean of --neighbours training poses
    Knn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    Up,
    Down,
}

/// `None` stands for `auto`.
#[derive(Clone, Copy)]
struct Camera(Option<View>);

fn camera(text: &str) -> Result<Camera, &'static str> {
    Ok(Camera(if text == "auto" { None } else { Some(options::view(text)?) }))
}

/// Infinity stands for `auto`.
fn scale(text: &str) -> Result<f64, &'static str> {
    if text == "auto" { Ok(f64::INFINITY) } else { options::positive(text) }
}

#[derive(clap::Args)]
pub(crate) struct Reconstruct {
    /// A file written by `atlas mocap fit`
    model: PathBuf,
    /// One person's image points: frames × joints × 2, or columns such as knee_x; NaN is hidden
    tracks: PathBuf,
    /// The camera in degrees, as in `project`; or `auto`
    #[arg(long, value_name = "AZ,EL", value_parser = camera, allow_hyphen_values = true)]
    view: Camera,
    /// The direction that the body faces, in degrees from +Z towards +X [default: found, frame by frame]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    heading: Option<f64>,
    /// The centimetres in an image unit, or `auto` for a body of the model's size [default: 1 if that is life size, else auto]
    #[arg(long, value_name = "CM", value_parser = scale)]
    scale: Option<f64>,
    /// Which way the image's y grows [default: detected]
    #[arg(long, value_name = "WAY")]
    image_y: Option<Direction>,
    /// The standard deviation of the image's noise, in its own units [default: estimated]
    #[arg(long, value_name = "S")]
    noise: Option<f64>,
    /// Smooth over time, as far as the noise calls for
    #[arg(long)]
    smooth: bool,
    /// How an image gets its depth
    #[arg(long, default_value = "posterior")]
    method: Method,
    /// With charts or pca: solve least squares as the paper's text says, not as its figures show
    #[arg(long)]
    least_squares: bool,
    /// With pca: the number of axes [default: 10]
    #[arg(long, value_name = "D")]
    dim: Option<usize>,
    /// With knn: the number of poses [default: 10]
    #[arg(long, alias = "neighbors", value_name = "K")]
    neighbours: Option<usize>,
    /// The true motion, to print the error against
    #[arg(long, value_name = "MOTION")]
    truth: Option<PathBuf>,
    /// Also write an HTML page that plays the result
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    input: MotionInput,
}

impl Reconstruct {
    fn params(&self) -> Result<ReconstructParams> {
        let (method, least_squares) = (self.method, self.least_squares);
        let is_unused = (self.dim.is_some() && method != Method::Pca)
            || (self.neighbours.is_some() && method != Method::Knn)
            || (least_squares && !matches!(method, Method::Charts | Method::Pca));
        ensure!(
            !is_unused,
            UsageError(
                "--dim, --neighbours or --least-squares does not apply to this --method".to_owned()
            )
        );
        let params = ReconstructParams::new()
            .view(self.view.0)
            .heading(self.heading)
            .image_y(
                self.image_y.map(|way| {
                    if matches!(way, Direction::Up) { ImageY::Up } else { ImageY::Down }
                }),
            )
            .noise(self.noise)
            .smooth(self.smooth)
            .method(match method {
                Method::Posterior => Lifting::Posterior,
                Method::Charts => Lifting::Charts { least_squares },
                Method::Pca => {
                    Lifting::Pca { dim: self.dim.unwrap_or(Lifting::USUAL_SIZE), least_squares }
                }
                Method::Knn => Lifting::Neighbours(self.neighbours.unwrap_or(Lifting::USUAL_SIZE)),
            });
        Ok(if self.scale == Some(f64::INFINITY) {
            params.scale_by_size()
        } else {
            params.scale(self.scale)
        })
    }

    pub(super) fn run(self, console: &Console) -> Result<()> {
        let params = self.params()?;
        let inputs = self.input.files([&self.model, &self.tracks].into_iter().chain(&self.truth));
        self.output.check(&inputs, console)?;
        if let Some(report) = &self.report {
            check_second_output(report, &self.output, &inputs, console)?;
        }
        let model = load(&self.model, Saved::into_motion)?;
        let mut reader = self.input.reader(console)?;
        let tracks = reader.tracks(&self.tracks)?;
        let truth = self.truth.as_ref().map(|path| reader.upright(path)).transpose()?;
        reader.finish()?;
        let found =
            params.reconstruct_observed(&model, &tracks, &mut |event| console.observe(event));
        let found = found.with_context(|| self.tracks.display().to_string())?;
        tell(&self.tracks, found.notes.clone(), console);

        let truth = truth.map(|truth| found.comparable(truth)).transpose().context("the truth")?;
        let error = truth
            .as_ref()
            .map(|truth| found.motion.error(truth))
            .transpose()
            .context("the truth")?
            .flatten();
        let title = self.tracks.file_name().unwrap_or_default().to_string_lossy();
        let page = MotionReport::new(&model, &tracks, &found).truth(truth.as_ref()).title(&title);
        let page =
            self.report.as_ref().map(|path| page.to_html().map(|html| (path, html))).transpose()?;
        let rate = found.motion.rate().or(truth.as_ref().and_then(Motion::rate));
        write_motion(
            &found.motion.with_up(self.input.up.unwrap_or(Up::Y)).with_rate(rate),
            self.output.output.as_deref(),
        )?;
        page.map_or(Ok(()), |(path, html)| write_file(path, html.as_bytes()))?;
        Ok(console.conclude(&Summary::of_reconstruction(&found, error))?)
    }
}
