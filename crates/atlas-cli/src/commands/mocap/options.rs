//! The options that the motion commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atlas_mocap::{
    Motion, MotionOptions, Note, Recording, Tracks, Up, View, centimetres_in, read_tracks,
};

use super::joint_map::JointMap;
use crate::console::Console;

pub(super) fn view(text: &str) -> Result<View, &'static str> {
    let angle =
        |text: &str, most: f64| text.trim().parse().ok().filter(|angle: &f64| angle.abs() <= most);
    let angles = text
        .split_once(',')
        .and_then(|(azimuth, elevation)| angle(azimuth, 360.0).zip(angle(elevation, 90.0)));
    let (azimuth, elevation) =
        angles.ok_or("write the azimuth and the elevation in degrees, as in 65,15")?;
    Ok(View { azimuth, elevation })
}

pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|x| (1e-6..=1e6).contains(x))
        .ok_or("a number from 1e-6 to 1e6 is needed")
}

fn unit(text: &str) -> Result<f64, &'static str> {
    centimetres_in(text)
        .or(positive(text).ok())
        .ok_or("write mm, cm, m, in, cmu, or the centimetres in the unit")
}

fn up(text: &str) -> Result<Up, &'static str> {
    Up::ALL
        .into_iter()
        .find(|up| up.to_string().eq_ignore_ascii_case(text))
        .ok_or("write x, y, z, -x, -y or -z")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Motion files")]
pub(super) struct MotionInput {
    /// The ASF skeleton of AMC files [default: the one beside each]
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
    /// The unit of length: mm, cm, m, in, cmu, or its centimetres [default: the file's, or by the body's size]
    #[arg(long, value_parser = unit)]
    unit: Option<f64>,
    /// The axis that points up in motions, such as y, z or -y [default: y or z, as the body stands]
    #[arg(long, value_name = "AXIS", value_parser = up, allow_hyphen_values = true)]
    pub(super) up: Option<Up>,
    /// The frames a second [default: the file's]
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f64>,
    /// Rename the input's joints: OLD=NEW,OLD=NEW or a file with a pair on each line
    #[arg(long, value_name = "MAP")]
    joint_map: Option<String>,
}

pub(super) fn tell(path: &Path, notes: impl IntoIterator<Item = Note>, console: &Console) {
    notes.into_iter().for_each(|note| console.warn(&format!("{}: {note}", path.display())));
}

impl MotionInput {
    fn options(&self) -> MotionOptions {
        MotionOptions { skeleton: self.skeleton.clone(), centimetres: self.unit }
    }

    /// The files that reading `paths` opens.
    pub(super) fn files<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
        let with_skeleton = |path: &PathBuf| [Some(path.clone()), self.options().skeleton_of(path)];
        paths
            .into_iter()
            .flat_map(with_skeleton)
            .flatten()
            .chain(self.joint_map.iter().map(PathBuf::from))
            .collect()
    }

    pub(super) fn reader<'a>(&'a self, console: &'a Console) -> Result<MotionReader<'a>> {
        Ok(MotionReader { input: self, map: JointMap::new(self.joint_map.as_deref())?, console })
    }
}

/// Reads all the recordings of one command.
pub(super) struct MotionReader<'a> {
    input: &'a MotionInput,
    map: JointMap,
    console: &'a Console,
}

impl MotionReader<'_> {
    /// The recording with the names and the rate that were asked for.
    fn adjust<const N: usize>(
        &mut self,
        path: &Path,
        (recording, notes): (Recording<N>, Vec<Note>),
    ) -> Result<Recording<N>> {
        tell(path, notes, self.console);
        let rate = self.input.rate.or(recording.rate());
        Ok(self.map.apply(recording)?.with_rate(rate))
    }

    pub(super) fn tracks(&mut self, path: &Path) -> Result<Tracks> {
        self.adjust(path, read_tracks(path)?)
    }

    /// The motion on its own axes.
    pub(super) fn motion(&mut self, path: &Path) -> Result<Motion> {
        self.adjust(path, self.input.options().read(path)?)
    }

    /// The motion with Y up.
    pub(super) fn upright(&mut self, path: &Path) -> Result<Motion> {
        let upright = self.motion(path)?.upright(self.input.up);
        let (motion, note) = upright.with_context(|| path.display().to_string())?;
        tell(path, note, self.console);
        Ok(motion)
    }

    /// Refuses options that no file had a use for.
    pub(super) fn finish(self) -> Result<()> {
        self.map.check()
    }
}
