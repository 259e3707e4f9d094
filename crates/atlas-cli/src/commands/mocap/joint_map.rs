//! `--joint-map`, which renames the joints of every file that a command reads.

use std::path::Path;

use anyhow::{Result, ensure};
use atlas_io::{decode_text, read_bytes};
use atlas_mocap::{Recording, parse_joint_map};

use crate::UsageError;

#[derive(Default)]
pub(super) struct JointMap {
    pairs: Vec<(String, String)>,
    /// Whether each has renamed a joint.
    is_used: Vec<bool>,
}

impl JointMap {
    /// From `OLD=NEW,OLD=NEW`, or from the name of a file with a pair on each line.
    pub(super) fn new(option: Option<&str>) -> Result<Self> {
        let text = match option {
            None => return Ok(Self::default()),
            Some(pairs) if pairs.contains('=') && !Path::new(pairs).exists() => {
                pairs.replace(',', "\n")
            }
            Some(path) => decode_text(read_bytes(Path::new(path), 1 << 24)?)?,
        };
        let pairs = parse_joint_map(&text).map_err(|flaw| UsageError(flaw.to_string()))?;
        Ok(Self { is_used: vec![false; pairs.len()], pairs })
    }

    /// A file that has more of the new names than of the old is left as it is.
    pub(super) fn apply<const N: usize>(
        &mut self,
        recording: Recording<N>,
    ) -> Result<Recording<N>> {
        let joints = recording.joints();
        let own: Vec<usize> =
            (0..self.pairs.len()).filter(|&at| joints.has(&self.pairs[at].0)).collect();
        if self.pairs.iter().filter(|pair| joints.has(&pair.1)).count() > own.len() {
            return Ok(recording);
        }
        own.iter().for_each(|&at| self.is_used[at] = true);
        Ok(recording.renamed(&own.iter().map(|&at| self.pairs[at].clone()).collect::<Vec<_>>())?)
    }

    /// To be called once all files are read.
    pub(super) fn check(&self) -> Result<()> {
        let unused = self.pairs.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used);
        let names: Vec<&String> = unused.map(|(pair, _)| &pair.0).take(6).collect();
        ensure!(
            names.is_empty(),
            "--joint-map renames {names:?}, and no input has such a joint to rename; write OLD=NEW with the input's name first"
        );
        Ok(())
    }
}
