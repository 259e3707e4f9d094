//! How every command writes its results, without harm to what is there.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atlas_io::{AtomicFile, Cell, Features, Ids, TableWriter, would_read};
use atlas_model::Saved;

use crate::UsageError;
use crate::console::{Console, stop_if_interrupted};

#[derive(clap::Args)]
pub(crate) struct TableOutput {
    /// Write to this .csv, .tsv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

impl TableOutput {
    pub(crate) fn create<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        console: &Console,
    ) -> Result<TableWriter> {
        self.check(inputs, console)?;
        Ok(TableWriter::create(self.output.as_deref())?)
    }

    pub(crate) fn check<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        console: &Console,
    ) -> Result<()> {
        match &self.output {
            Some(output) => refuse_overwrite(output, inputs)?,
            None if console.wants_json() => {
                let reason = "--json takes standard output, so name a file for the result with -o";
                return Err(UsageError(reason.to_owned()).into());
            }
            None => {}
        }
        Ok(())
    }
}

/// A model file that is opened before the fit, so that a bad path fails at once.
pub(crate) struct ModelOutput<'a> {
    path: &'a Path,
    file: AtomicFile,
}

impl<'a> ModelOutput<'a> {
    pub(crate) fn create(
        path: &'a Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        refuse_overwrite(path, inputs)?;
        Ok(Self {
            path,
            file: AtomicFile::create(path).with_context(|| path.display().to_string())?,
        })
    }

    pub(crate) fn save(self, model: &Saved) -> Result<()> {
        stop_if_interrupted()?;
        model.save_to(self.file).with_context(|| self.path.display().to_string())
    }
}

pub(crate) fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    stop_if_interrupted()?;
    let write = || {
        let mut file = AtomicFile::create(path)?;
        file.write_all(content)?;
        file.commit()
    };
    write().with_context(|| path.display().to_string())
}

pub(crate) fn refuse_overwrite<'a>(
    output: &Path,
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), UsageError> {
    let is_same = |other: &PathBuf| {
        std::path::absolute(other).ok() == std::path::absolute(output).ok()
            || would_read(other, output)
    };
    match others.into_iter().find(|other| is_same(other)) {
        Some(other) => Err(UsageError(format!(
            "the output would overwrite {}; choose another name",
            other.display()
        ))),
        None => Ok(()),
    }
}

/// Writes each row's ids, and then its `cell(row, column)`. `ids` may start at an earlier row.
pub(crate) fn write_with_ids<'a>(
    writer: &mut TableWriter,
    ids: &'a Ids,
    rows: std::ops::Range<usize>,
    cell: impl Fn(usize, usize) -> Cell<'a> + Sync,
) -> Result<()> {
    Ok(writer.write(rows.len(), |row, column| match column.checked_sub(ids.width()) {
        None => ids.cell(rows.start + row, column),
        Some(column) => cell(row, column),
    })?)
}

/// `x1`, `x2` and so on.
pub(crate) fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{prefix}{number}")).collect()
}

/// The features' own names, or numbered ones.
pub(crate) fn feature_names(features: &Features) -> Vec<String> {
    features.names().map_or_else(|| numbered("x", features.count()), <[String]>::to_vec)
}
