//! The data sets: where they come from, what they must hold, and their rows.

pub(crate) mod load;
mod yale;

use std::path::Path;

use anyhow::{Result, ensure};
use atlas_io::{ReadOptions, Table};
use atlas_mocap::MotionOptions;
use sha2::{Digest, Sha256};

const UCI: &str = "https://archive.ics.uci.edu/ml/machine-learning-databases";
const USPS: &str = "https://hastie.su.domains/ElemStatLearn/datasets";
/// It is reported to be gone, so the Internet Archive's copy is tried first.
const YALE: &str = "http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip";
const MNIST: [&str; 2] =
    ["https://ossci-datasets.s3.amazonaws.com/mnist", "http://yann.lecun.com/exdb/mnist"];

/// The trials of each subject that the experiments use, with their frames.
const TRIALS: [(&str, &[(u8, usize)]); 5] = [
    ("02", &[(1, 343), (2, 298), (3, 173)]),
    ("07", &[(1, 316), (2, 329), (3, 415), (6, 417)]),
    ("09", &[(1, 148), (2, 130), (3, 128), (4, 137)]),
    (
        "16",
        &[(31, 424), (32, 580), (35, 162), (36, 189), (45, 135), (46, 136), (47, 416), (58, 342)],
    ),
    ("35", &[(1, 358), (2, 406), (3, 427), (4, 433), (17, 167), (18, 175), (19, 160), (20, 163)]),
];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Set {
    Semeion,
    Usps,
    Letter,
    Mnist,
    Yaleb,
    #[value(alias = "cmu")]
    CmuMocap,
}

/// What a file must hold once it is decoded. Its bytes may differ, in compression or line ends.
enum Content {
    /// The start of the [`digest`] of its numbers, and of the labels in its first column if it has them.
    Table {
        digest: &'static str,
        has_labels: bool,
    },
    Faces,
    Skeleton,
    Motion {
        skeleton: String,
        frames: usize,
    },
}

pub(crate) struct Source {
    /// Within the folder of data sets.
    pub(crate) path: String,
    pub(crate) addresses: Vec<String>,
    content: Content,
}

pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = parts
        .into_iter()
        .fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Source {
    pub(crate) fn check(&self, file: &Path, folder: &Path) -> Result<()> {
        match &self.content {
            Content::Table { digest: expected, has_labels } => {
                let table = Table::read(
                    &[file],
                    &ReadOptions {
                        labels: has_labels.then(|| "1".into()),
                        ..ReadOptions::default()
                    },
                )?;
                let thousandths = |row: &[f64]| {
                    row.iter()
                        .flat_map(|x| ((1000.0 * x).round() as i32).to_le_bytes())
                        .collect::<Vec<u8>>()
                };
                let found = digest(
                    table
                        .values
                        .to_matrix()
                        .iter_rows()
                        .map(thousandths)
                        .chain(table.labels.into_iter().flatten().map(String::into_bytes)),
                );
                ensure!(
                    found.starts_with(expected),
                    "its values have the digest {}, not {expected}",
                    &found[..16]
                );
            }
            Content::Faces => _ = yale::from_originals(file)?,
            Content::Skeleton => {
                let text = String::from_utf8_lossy_owned(std::fs::read(file)?);
                ensure!(
                    text.contains(":bonedata")
                        && text.contains(":hierarchy")
                        && text.trim_end().ends_with("end"),
                    "it is no whole ASF skeleton"
                );
            }
            Content::Motion { skeleton, frames } => {
                let found =
                    MotionOptions { skeleton: Some(folder.join(skeleton)), centimetres: None }
                        .read(file)?
                        .0
                        .frames();
                ensure!(found == *frames, "it has {found} frames, not {frames}");
            }
        }
        Ok(())
    }
}

impl Set {
    pub(crate) fn terms(self) -> &'static str {
        match self {
            Self::Semeion => {
                "Semeion Handwritten Digit, by Tattile Srl and the Semeion Research Center, Rome. CC BY 4.0."
            }
            Self::Usps => {
                "USPS digits, from AT&T's neural network group; cite J. J. Hull, IEEE TPAMI 16(5), 1994. No licence is stated."
            }
            Self::Letter => "Letter Recognition, by David J. Slate, 1991. CC BY 4.0.",
            Self::Mnist => {
                "MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0."
            }
            Self::Yaleb => {
                "the Extended Yale Face Database B, for research only. Publications must name it, and cite Georghiades, Belhumeur and \
                 Kriegman (2001) and Lee, Ho and Kriegman (2005). Do not pass the images on."
            }
            Self::CmuMocap => {
                "from mocap.cs.cmu.edu, funded by NSF EIA-0196217. Free for research and within products; the data itself may not be \
                 resold, even converted."
            }
        }
    }

    pub(crate) fn sources(self) -> Vec<Source> {
        let table = |name: &str, bases: &[&str], digest, has_labels| Source {
            path: format!("{}/{name}", crate::name_of(&self)),
            addresses: bases.iter().map(|base| format!("{base}/{name}")).collect(),
            content: Content::Table { digest, has_labels },
        };
        let cmu = |name: String, content| Source {
            path: format!("cmu-mocap/{name}"),
            addresses: vec![format!("http://mocap.cs.cmu.edu/subjects/{name}")],
            content,
        };
        match self {
            Self::Semeion => {
                vec![table("semeion.data", &[&format!("{UCI}/semeion")], "38d7f35c2dbbf9d8", false)]
            }
            Self::Letter => vec![table(
                "letter-recognition.data",
                &[&format!("{UCI}/letter-recognition")],
                "7eacbf65f2fc4430",
                true,
            )],
            Self::Usps => vec![
                table("zip.train.gz", &[USPS], "ee3e2a29ba144ca4", true),
                table("zip.test.gz", &[USPS], "51bd86651eee191e", true),
            ],
            Self::Mnist => vec![
                table("train-images-idx3-ubyte.gz", &MNIST, "969c9e53550e2496", false),
                table("t10k-images-idx3-ubyte.gz", &MNIST, "a822d5b848ccf814", false),
                table("train-labels-idx1-ubyte.gz", &MNIST, "feeb1b4004fc70e5", false),
                table("t10k-labels-idx1-ubyte.gz", &MNIST, "42ad17b10ede0a6d", false),
            ],
            Self::Yaleb => vec![Source {
                path: yale::ORIGINALS.to_owned(),
                addresses: vec![
                    format!("https://web.archive.org/web/20220127084451id_/{YALE}"),
                    YALE.to_owned(),
                ],
                content: Content::Faces,
            }],
            Self::CmuMocap => {
                let mut sources = Vec::new();
                for (subject, trials) in TRIALS {
                    sources.push(cmu(format!("{subject}/{subject}.asf"), Content::Skeleton));
                    let skeleton = format!("cmu-mocap/{subject}/{subject}.asf");
                    let motion = |&(trial, frames)| {
                        cmu(
                            format!("{subject}/{subject}_{trial:02}.amc"),
                            Content::Motion { skeleton: skeleton.clone(), frames },
                        )
                    };
                    sources.extend(trials.iter().map(motion));
                }
                sources
            }
        }
    }

    /// Whether the folder has the set in a form that needs no download.
    pub(crate) fn has_ready_copy(self, folder: &Path) -> bool {
        self == Self::Yaleb && yale::RESIZED.iter().all(|name| folder.join(name).exists())
    }

    /// The files that its rows come from.
    pub(crate) fn files(self, folder: &Path) -> Vec<std::path::PathBuf> {
        match self.has_ready_copy(folder) {
            true => yale::RESIZED.map(|name| folder.join(name)).into(),
            false => self.sources().iter().map(|source| folder.join(&source.path)).collect(),
        }
    }
}
