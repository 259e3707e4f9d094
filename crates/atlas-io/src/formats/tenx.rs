//! The folder that Cell Ranger writes: counts of genes × cells, and the names of both.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use atlas_linalg::Points;

use super::lines::Lines;
use super::sparse::{Block, SparseSource, check_sparse_shape};
use super::{Opened, Shape, market};
use crate::input::Content;
use crate::{Column, ColumnKind, Fault};

pub(crate) struct TenX {
    pub(super) matrix: PathBuf,
    pub(super) features: PathBuf,
    pub(super) barcodes: PathBuf,
}

/// This field of each line of a list of `count`, or its last if it has fewer.
fn names(path: &Path, field: usize, count: usize) -> Result<Vec<String>, Fault> {
    let (mut lines, mut names) = (Lines::new(Content::open(path)?.input), Vec::new());
    while let Some(block) = lines.next_block()? {
        for (line, text) in block {
            if names.len() == count {
                return Err(Fault::Line {
                    line,
                    what: format!("the matrix needs only {count} names"),
                });
            }
            let name = text.split(|&byte| byte == b'\t').take(field + 1).last();
            names.push(String::from_utf8_lossy(name.unwrap_or_default()).into_owned());
        }
    }
    if names.len() < count {
        return Err(Fault::Damaged(format!(
            "it has {} names where the matrix needs {count}",
            names.len()
        )));
    }
    Ok(names)
}

impl TenX {
    /// The three files, if they lie in `folder` itself. Archives put a sample's name before theirs.
    pub(super) fn among(files: &[PathBuf], folder: &Path) -> Result<Option<Self>, Fault> {
        let called = |ends: &[&str]| -> Vec<&PathBuf> {
            let is_called = |file: &&PathBuf| {
                let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                file.parent() == Some(folder)
                    && ends.iter().any(|end| name.trim_suffix(".gz").ends_with(end))
            };
            files.iter().filter(is_called).collect()
        };
        let lists = [
            called(&["matrix.mtx"]),
            called(&["features.tsv", "genes.tsv"]),
            called(&["barcodes.tsv"]),
        ];
        // A file and its unpacked copy are one.
        let one = |list: &[&PathBuf]| {
            let stem = |file: &PathBuf| file.to_string_lossy().trim_suffix(".gz").to_owned();
            list.first()
                .filter(|first| list.iter().all(|file| stem(file) == stem(first)))
                .map(|first| first.to_path_buf())
        };
        match lists.each_ref().map(|list| one(list)) {
            _ if lists[0].is_empty() => Ok(None),
            [Some(matrix), Some(features), Some(barcodes)] => {
                Ok(Some(Self { matrix, features, barcodes }))
            }
            _ => Err(Fault::OtherFormat(
                "no whole 10x folder, which has one each of matrix.mtx, features.tsv and barcodes.tsv",
            )),
        }
    }

    /// A row for each cell. A gene's symbol that comes again gets a number, as in Scanpy.
    pub(super) fn open(self, folder: &Path) -> Result<Opened, Fault> {
        let read = || market::read(Content::open(&self.matrix)?.input);
        let counts = read().map_err(|fault| fault.in_part(&self.matrix, folder))?;
        let (genes, cells) = counts.shape();
        check_sparse_shape(cells as u64, genes as u64)?;
        let list = |path: &Path, field, count| {
            names(path, field, count).map_err(|fault| fault.in_part(path, folder))
        };
        let (symbols, texts) = (list(&self.features, 1, genes)?, list(&self.barcodes, 0, cells)?);
        let mut seen = HashMap::new();
        let column = |symbol: String| {
            let before = *seen.entry(symbol.clone()).and_modify(|count| *count += 1).or_insert(0);
            let name = if before == 0 { symbol } else { format!("{symbol}-{before}") };
            Column { name: Some(name), kind: ColumnKind::Numbers }
        };
        let (source, shape) =
            SparseSource::open(Block { texts, ..Block::new(counts.transposed()) }, genes, None);
        let shape = Shape { columns: symbols.into_iter().map(column).collect(), ..shape };
        Ok((source, shape.with_column("barcode", ColumnKind::RowName)))
    }
}
