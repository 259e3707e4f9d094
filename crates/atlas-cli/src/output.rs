//! How every command writes its results, without harm to what is there.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atlas_io::{AtomicFile, Cell, Features, Ids, TableWriter, is_standard_output, would_read};
use atlas_model::Saved;

use crate::UsageError;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct TableOutput {
    /// Write to this .csv, .tsv or .npy file [default: -, which is CSV on standard output]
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
        check_output(self.path(), inputs, console)
    }

    pub(crate) fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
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
        console: &Console,
    ) -> Result<Self> {
        check_output(path, inputs, console)?;
        ensure!(
            !(is_standard_output(path) && std::io::stdout().is_terminal()),
            UsageError("a model is no text for a terminal; name a file with -o".to_owned())
        );
        Ok(Self {
            path,
            file: AtomicFile::create(path).with_context(|| path.display().to_string())?,
        })
    }

    pub(crate) fn save(self, model: &Saved) -> Result<()> {
        model.save_to(self.file).with_context(|| self.path.display().to_string())
    }
}

pub(crate) fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let mut file = AtomicFile::create(path)?;
        file.write_all(content)?;
        file.commit()
    };
    write().with_context(|| path.display().to_string())
}

/// Refuses an output that would harm an input, or run into the summary.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    console: &Console,
) -> Result<()> {
    ensure!(
        !(console.wants_json() && is_standard_output(output)),
        UsageError(
            "--json takes standard output, so name a file for the result with -o".to_owned()
        )
    );
    inputs
        .into_iter()
        .find(|input| would_read(input, output))
        .map_or(Ok(()), |input| overwrites(input))
}

/// Like [`check_output`], for a command that also writes `first`.
pub(crate) fn check_second_output<'a>(
    output: &Path,
    first: &TableOutput,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    console: &Console,
) -> Result<()> {
    check_output(output, inputs, console)?;
    ensure!(
        !(is_standard_output(output) && is_standard_output(first.path())),
        UsageError(
            "only one result can go to standard output; name a file for the other".to_owned()
        )
    );
    // Neither need exist yet.
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some((path.parent()?.canonicalize().ok()?, path.file_name()?.to_owned()))
    };
    let is_same = place(output).is_some_and(|own| Some(own) == place(first.path()))
        || (first.path() != "-" && would_read(first.path(), output));
    if is_same { overwrites(first.path()) } else { Ok(()) }
}

fn overwrites(other: &Path) -> Result<()> {
    Err(UsageError(format!("the output would overwrite {}; choose another name", other.display()))
        .into())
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
