//! `atlas mocap`.

mod fit;
mod joint_map;
mod options;
mod reconstruct;

use std::path::PathBuf;

use anyhow::Result;
use atlas_mocap::{MotionParams, ReconstructParams, View, Walker, write_motion, write_tracks};
use atlas_model::Saved;
use atlas_report::{MotionReport, Summary};

use self::options::MotionInput;
use crate::console::Console;
use crate::output::{TableOutput, write_file};

#[derive(clap::Subcommand)]
pub(crate) enum Mocap {
    /// Learn an atlas of poses from AMC, BVH, C3D, TRC, NPY or CSV files
    Fit(fit::Fit),
    /// Write a motion's joints in centimetres as NPY, CSV or TRC; with --up, turned so that Y is up
    Convert(Convert),
    /// Write the image of a motion in an orthographic camera
    Project(Project),
    /// Lift image points to 3D, as NPY, CSV or TRC
    Reconstruct(reconstruct::Reconstruct),
}

#[derive(clap::Args)]
pub(crate) struct Convert {
    /// An AMC, BVH, C3D, TRC, NPY or CSV file
    motion: PathBuf,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    input: MotionInput,
}

#[derive(clap::Args)]
pub(crate) struct Project {
    #[command(flatten)]
    files: Convert,
    /// The camera in degrees: 0,0 looks along -Z, and 90,0 sees +Z to the right
    #[arg(long, value_name = "AZ,EL", value_parser = options::view, allow_hyphen_values = true, help_heading = "Camera")]
    view: View,
    /// The standard deviation of Gaussian noise to add, in centimetres
    #[arg(long, value_name = "CM", default_value_t = 0.0, help_heading = "Camera")]
    noise: f64,
    /// The share of joints to hide at random
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, help_heading = "Camera")]
    hide: f64,
    /// The seed of both
    #[arg(long, default_value_t = 0, help_heading = "Camera")]
    seed: u64,
}

impl Mocap {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Fit(command) => command.run(console),
            Self::Reconstruct(command) => command.run(console),
            Self::Convert(Convert { motion, output, input }) => {
                output.check(&input.files([&motion]), console)?;
                let mut reader = input.reader(console)?;
                let motion = if input.up.is_some() {
                    reader.upright(&motion)
                } else {
                    reader.motion(&motion)
                }?;
                reader.finish()?;
                write_motion(&motion, output.output.as_deref())?;
                Ok(console.conclude(&Summary::of_recording(&motion))?)
            }
            Self::Project(Project {
                files: Convert { motion, output, input },
                view,
                noise,
                hide,
                seed,
            }) => {
                let is_sound = (0.0..1e6).contains(&noise) && (0.0..=1.0).contains(&hide);
                anyhow::ensure!(
                    is_sound,
                    crate::UsageError(
                        "--noise must be from 0 to 1e6, and --hide from 0 to 1".to_owned()
                    )
                );
                output.check(&input.files([&motion]), console)?;
                let mut reader = input.reader(console)?;
                let tracks = reader.upright(&motion)?.project(view).degraded(noise, hide, seed);
                reader.finish()?;
                write_tracks(&tracks, output.output.as_deref())?;
                Ok(console.conclude(&Summary::of_recording(&tracks))?)
            }
        }
    }
}

/// `atlas demo gait`, which writes `file(extension)`.
pub(super) fn demo(file: impl Fn(&str) -> PathBuf, seed: u64, console: &Console) -> Result<()> {
    let [first, second, truth] =
        [1, 2, 3].map(|person| Walker::new(seed.wrapping_add(person)).walk(400));
    let (model, _) = MotionParams::new().seed(seed).fit(&[first, second])?;
    let view = View { azimuth: 65.0, elevation: 15.0 };
    let tracks = truth.project(view).degraded(1.5, 0.1, seed);
    let found = ReconstructParams::new().view(view).smooth(true).reconstruct(&model, &tracks)?;
    let report = MotionReport::new(&model, &tracks, &found).truth(Some(&truth));
    write_file(
        &file("html"),
        report.title("A generated walk, lifted by the gaits of two others").to_html()?.as_bytes(),
    )?;
    write_tracks(&tracks, Some(&file("tracks.csv")))?;
    write_motion(&truth, Some(&file("truth.trc")))?;
    write_file(&file("atlas"), &Saved::Motion(Box::new(model)).to_bytes()?)?;
    let summary = Summary::of_reconstruction(&found, found.motion.error(&truth)?);
    Ok(console.conclude(&summary.with("report", file("html").display().to_string()))?)
}
