//! Motion files. The format is told from the extension, in any case and with or without `.gz`.

mod acclaim;
mod bvh;
mod c3d;
mod error;
mod joint_map;
mod kinematics;
mod lines;
mod table;
mod trc;
mod units;

use std::io::Write;
use std::path::{Path, PathBuf};

use atlas_io::{AtomicFile, TableWriter, decode_text, read_bytes};
use atlas_linalg::Matrix;

use self::acclaim::Skeleton;
pub use self::error::{FileError, Flaw};
pub use self::joint_map::parse_joint_map;
pub use self::units::centimetres_in;
use self::units::in_centimetres;
use crate::{Joints, Motion, Note, Recording, Tracks};

const MOST_BYTES: u64 = 1 << 31;
const MOST_VALUES: usize = 1 << 29;
const MOST_JOINTS: usize = 10_000;

/// A file's content in its own units.
struct Parsed {
    joints: Joints,
    values: Matrix<f64>,
    rate: Option<f64>,
    centimetres: Option<f64>,
    claimed_frames: Option<usize>,
    notes: Vec<Note>,
}

impl Parsed {
    fn new(joints: Joints, values: Matrix<f64>) -> Self {
        Self {
            joints,
            values,
            rate: None,
            centimetres: None,
            claimed_frames: None,
            notes: Vec::new(),
        }
    }

    fn finish<const N: usize>(self) -> Result<(Recording<N>, Vec<Note>), Flaw> {
        if self.joints.count() > MOST_JOINTS {
            return Err(Flaw::TooLarge);
        }
        let found = self.values.rows();
        let short = self.claimed_frames.filter(|&claimed| claimed != found);
        let notes =
            short.map(|claimed| Note::FrameCount { claimed, found }).into_iter().chain(self.notes);
        Ok((Recording::new(self.joints, self.values)?.with_rate(self.rate), notes.collect()))
    }
}

/// The name in lower case without `.gz`, as stem and extension.
fn name_of(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = name.trim_suffix(".gz").rsplit_once('.').unwrap_or((&name, ""));
    (stem.to_owned(), extension.to_owned())
}

fn parse_text<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, Flaw>) -> Result<T, FileError> {
    decode_text(read_bytes(path, MOST_BYTES)?)
        .map_err(Flaw::from)
        .and_then(|text| parse(&text))
        .map_err(|flaw| flaw.at(path))
}

/// What a motion file may leave unsaid.
#[derive(Clone, Debug, Default)]
pub struct MotionOptions {
    /// The ASF file of an AMC file. By default the one beside it whose name starts its own, as
    /// `07.asf` does `07_01.amc`, or else the only one there.
    pub skeleton: Option<PathBuf>,
    /// The centimetres in the file's unit. By default the file's own word, or else the one usual
    /// unit that makes the body as large as a person.
    pub centimetres: Option<f64>,
}

impl MotionOptions {
    /// The skeleton that reading `path` takes, if it is an AMC file and has one.
    pub fn skeleton_of(&self, path: &Path) -> Option<PathBuf> {
        let (stem, _) = Some(name_of(path)).filter(|name| name.1 == "amc")?;
        self.skeleton.clone().or_else(|| {
            let beside = std::fs::read_dir(std::path::absolute(path).ok()?.parent()?).ok()?;
            let all: Vec<PathBuf> = beside
                .flatten()
                .map(|entry| path.with_file_name(entry.file_name()))
                .filter(|other| name_of(other).1 == "asf")
                .collect();
            let starts_it = |other: &&PathBuf| {
                stem.strip_prefix(&name_of(other).0)
                    .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
            };
            // Of numbered subjects, another's skeleton would fit and give wrong places.
            let is_numbered = |stem: &str| stem.starts_with(|first: char| first.is_ascii_digit());
            let only = all.first().filter(|only| {
                all.len() == 1 && !(is_numbered(&stem) && is_numbered(&name_of(only).0))
            });
            all.iter()
                .filter(starts_it)
                .max_by_key(|other| name_of(other).0.len())
                .or(only)
                .cloned()
        })
    }

    /// Reads an AMC, BVH, C3D or TRC file, or an array or table, in centimetres and on the file's
    /// own axes. The notes tell what was odd or had to be inferred.
    pub fn read(&self, path: &Path) -> Result<(Motion, Vec<Note>), FileError> {
        let extension = name_of(path).1;
        let parsed = match extension.as_str() {
            "amc" => {
                let bytes = read_bytes(path, MOST_BYTES)?;
                let skeleton = parse_text(
                    &self.skeleton_of(path).ok_or_else(|| Flaw::NoSkeleton.at(path))?,
                    Skeleton::parse,
                )?;
                decode_text(bytes)
                    .map_err(Flaw::from)
                    .and_then(|text| skeleton.motion(&text))
                    .map_err(|flaw| flaw.at(path))?
            }
            "asf" => {
                return Err(
                    Flaw::Whole("this is a skeleton; give its AMC files".to_owned()).at(path)
                );
            }
            "bvh" => parse_text(path, bvh::parse)?,
            "trc" => parse_text(path, trc::parse)?,
            "c3d" => c3d::parse(&read_bytes(path, MOST_BYTES)?).map_err(|flaw| flaw.at(path))?,
            _ => table::read::<3>(path)?,
        };
        let stated = self.centimetres.or(parsed.centimetres);
        let (motion, mut notes) = parsed.finish::<3>().map_err(|flaw| flaw.at(path))?;
        let (motion, note) =
            in_centimetres(&motion, stated, extension == "bvh").map_err(|flaw| flaw.at(path))?;
        notes.extend(note);
        Ok((motion, notes))
    }
}

/// Reads image points from an array or table, in their own units.
pub fn read_tracks(path: &Path) -> Result<(Tracks, Vec<Note>), FileError> {
    if ["amc", "asf", "bvh", "c3d", "trc"].contains(&name_of(path).1.as_str()) {
        return Err(Flaw::Whole(
            "this is a motion in 3D, where image points are needed".to_owned(),
        )
        .at(path));
    }
    let (tracks, mut notes) = table::read::<2>(path)?.finish().map_err(|flaw| flaw.at(path))?;
    // Pose detectors write a joint that they missed so. In pixels, nothing else is ever there.
    let zeros =
        |frame: usize| tracks.frame(frame).iter().filter(|&&point| point == [0.0; 2]).count();
    let count: usize = (0..tracks.frames()).map(zeros).sum();
    if count == 0 || tracks.values.values().iter().any(|&x| x < 0.0) {
        return Ok((tracks, notes));
    }
    notes.push(Note::ZerosHidden(count));
    Ok((tracks.map(|_, point| if point == [0.0; 2] { [f64::NAN; 2] } else { point }), notes))
}

/// Writes to an NPY, CSV or TSV file, or as CSV to standard output.
pub fn write_tracks(tracks: &Tracks, path: Option<&Path>) -> Result<(), FileError> {
    table::write(tracks, TableWriter::create(path)?)
}

/// Like [`write_tracks`], and to TRC too. The file appears only when it is complete.
pub fn write_motion(motion: &Motion, path: Option<&Path>) -> Result<(), FileError> {
    let Some(path) = path.filter(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("trc"))
    }) else {
        return table::write(motion, TableWriter::create(path)?);
    };
    let write = || {
        trc::check_names(motion.joints())?;
        let text =
            trc::format(motion, motion.rate.ok_or(Flaw::NoRate)?).map_err(std::io::Error::other)?;
        let mut file = AtomicFile::create(path)?;
        file.write_all(text.as_bytes())?;
        Ok(file.commit()?)
    };
    write().map_err(|flaw: Flaw| flaw.at(path))
}
