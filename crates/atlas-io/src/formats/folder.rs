//! What a folder holds: images, the parts of a Parquet table, or the counts of 10x Genomics.

use std::path::{Path, PathBuf};

use image::ImageFormat;
use walkdir::WalkDir;

use super::tenx::TenX;
use super::{Opened, images, parquet};
use crate::{Fault, Features, ReadOptions};

pub(crate) enum Folder {
    /// In order, and the other files that are not hidden.
    Images(Vec<PathBuf>, Vec<PathBuf>),
    Parquet(Vec<PathBuf>),
    TenX(TenX),
}

/// Orders `img2` before `img10`.
fn natural_key(path: &Path) -> Vec<Vec<(usize, Vec<u8>)>> {
    let run =
        |run: &[u8]| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec());
    let runs = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .map(run)
            .collect()
    };
    path.iter().map(runs).collect()
}

/// The files under `folder` that are not hidden, in order.
fn files(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(std::io::Error::from)?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    files.sort_by_cached_key(|file| natural_key(file));
    Ok(files)
}

impl Folder {
    pub(crate) fn survey(folder: &Path) -> Result<Self, Fault> {
        let files = files(folder)?;
        if let Some(counts) = TenX::among(&files, folder)? {
            return Ok(Self::TenX(counts));
        }
        let (images, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| ImageFormat::from_path(file).is_ok());
        let parts: Vec<_> =
            others.iter().filter(|file| parquet::is_part(file, folder)).cloned().collect();
        // Images may have a table of labels beside them, and a table a plot.
        match (images.len(), parts.len()) {
            (0, 0) => Err(Fault::OtherFormat(
                "a folder without images, Parquet parts or a 10x matrix; to stack the tables in it, name them all",
            )),
            (pictures, tables) if pictures > tables => Ok(Self::Images(images, others)),
            _ => Ok(Self::Parquet(parts)),
        }
    }

    /// The files that are read.
    pub(crate) fn into_files(self) -> Vec<PathBuf> {
        match self {
            Self::Images(files, _) | Self::Parquet(files) => files,
            Self::TenX(TenX { matrix, features, barcodes }) => vec![matrix, features, barcodes],
        }
    }

    pub(super) fn open(
        self,
        folder: &Path,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Opened, Fault> {
        match self {
            Self::Images(images, others) => images::open(folder, images, others, options, like),
            Self::Parquet(parts) => parquet::open_parts(folder, parts),
            Self::TenX(counts) => counts.open(folder),
        }
    }
}
