//! `--joint-map`, which renames the joints of every file that a command reads.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use atlas_io::{decode_text, read_bytes};
use atlas_mocap::Recording;

use crate::UsageError;

const SEPARATORS: [char; 4] = ['=', ',', ';', '\t'];

#[derive(Default)]
pub(super) struct JointMap {
    pairs: Vec<(String, String)>,
    /// Whether each has renamed a joint.
    is_used: Vec<bool>,
}

fn pair((number, line): (usize, &str)) -> Result<(String, String)> {
    let names: Vec<&str> = if line.contains(SEPARATORS) {
        let names = line.split(SEPARATORS).map(|name| name.trim().trim_matches('"'));
        names.filter(|name| !name.is_empty()).collect()
    } else {
        line.split_whitespace().collect()
    };
    let [old, new] = names[..] else {
        bail!(UsageError(format!(
            "entry {number} of the joint map must be an old name and a new one"
        )));
    };
    Ok((old.to_owned(), new.to_owned()))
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
        let mut pairs: Vec<_> = (1..)
            .zip(text.replace("\r\n", "\n").split(['\n', '\r']))
            .filter(|(_, line)| !line.starts_with('#') && line.contains(char::is_alphanumeric))
            .map(pair)
            .collect::<Result<_>>()?;
        let is_header = |(old, new): &(String, String)| {
            matches!((&*old.to_lowercase(), &*new.to_lowercase()), ("old", "new") | ("from", "to"))
        };
        pairs.drain(..usize::from(pairs.first().is_some_and(is_header)));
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
