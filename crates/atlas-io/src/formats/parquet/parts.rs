//! A folder of Parquet files that are one table, as Spark, Dask and PyArrow write it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use atlas_linalg::SparseRow;
use percent_encoding::percent_decode;

use crate::formats::{Opened, Shape, Source};
use crate::{Cell, Column, ColumnKind, Fault};

const NO_VALUE: &[u8] = b"__HIVE_DEFAULT_PARTITION__";

/// The name and the value in each subfolder such as `year=2026` on the way to a part.
fn keys(part: &Path, folder: &Path) -> Vec<(String, Vec<u8>)> {
    let key = |name: &std::ffi::OsStr| {
        let name = name.as_encoded_bytes();
        let (key, value) = name.split_at(memchr::memchr(b'=', name)?);
        let value = if &value[1..] == NO_VALUE { &[] } else { &value[1..] };
        Some((
            percent_decode(key).decode_utf8_lossy().into_owned(),
            percent_decode(value).collect(),
        ))
    };
    part.trim_prefix(folder).parent().into_iter().flatten().filter_map(key).collect()
}

/// Names such as `_SUCCESS` and `_metadata` belong to the writer. Hive gives its parts no extension.
pub(crate) fn is_part(file: &Path, folder: &Path) -> bool {
    let is_private = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes().starts_with(b"_") && !name.as_encoded_bytes().contains(&b'=')
    };
    let mut magic = [0; 4];
    let mut has_magic = || {
        File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && &magic == b"PAR1"
    };
    !file.trim_prefix(folder).iter().any(is_private)
        && (file.extension().is_some_and(|end| end.eq_ignore_ascii_case("parquet")) || has_magic())
}

/// The part that is being read.
struct Part {
    path: PathBuf,
    source: Box<dyn Source>,
    /// Where it has each of the first part's columns. An index may be absent.
    places: Vec<Option<usize>>,
    keys: Vec<(String, Vec<u8>)>,
}

struct Parts {
    folder: PathBuf,
    later: std::vec::IntoIter<PathBuf>,
    columns: Vec<Column>,
    is_sparse: bool,
    part: Part,
}

/// The next part that has rows.
fn open_next(
    paths: &mut impl Iterator<Item = PathBuf>,
    folder: &Path,
) -> Result<Option<(PathBuf, Opened)>, Fault> {
    for path in paths {
        match File::open(&path).map_err(Fault::from).and_then(super::open) {
            Ok(opened) => return Ok(Some((path, opened))),
            Err(Fault::NoRows) => {}
            Err(fault) => return Err(fault.in_part(&path, folder)),
        }
    }
    Ok(None)
}

impl Parts {
    fn line_up(&self, path: &Path, (source, shape): Opened) -> Result<Part, Fault> {
        let mut own: HashMap<_, _> =
            shape.columns.iter().map(|column| &column.name).zip(0..).collect();
        let places: Vec<_> = self.columns.iter().map(|column| own.remove(&column.name)).collect();
        let absent =
            self.columns.iter().zip(&places).filter(|(_, at)| at.is_none()).map(|pair| pair.0);
        let mut unmatched = absent.chain(own.into_values().map(|at: usize| &shape.columns[at]));
        let keys = keys(path, &self.folder);
        let is_in_order =
            || (0..).zip(&places).all(|(at, place)| place.is_none_or(|own| own == at));
        let is_alike = unmatched.all(|column| column.kind == ColumnKind::Identifier)
            && keys.iter().map(|key| &key.0).eq(self.part.keys.iter().map(|key| &key.0))
            && (!self.is_sparse
                || (shape.is_sparse && shape.columns.len() == places.len() && is_in_order()));
        is_alike
            .then(|| Part { path: path.to_owned(), source, places, keys })
            .ok_or(Fault::OtherColumns)
    }
}

impl Source for Parts {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        loop {
            match self.part.source.read_rows(most) {
                Ok(0) => {}
                read => return read.map_err(|fault| fault.in_part(&self.part.path, &self.folder)),
            }
            let Some((path, opened)) = open_next(&mut self.later, &self.folder)? else {
                return Ok(0);
            };
            self.part =
                self.line_up(&path, opened).map_err(|fault| fault.in_part(&path, &self.folder))?;
        }
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        match self.part.places.get(column) {
            Some(&Some(at)) => self.part.source.cell(row, at),
            Some(None) => Cell::Number(f64::NAN),
            None => Cell::Text(&self.part.keys[column - self.columns.len()].1),
        }
    }

    fn sparse_row(&self, row: usize) -> SparseRow<'_> {
        self.part.source.sparse_row(row)
    }
}

pub(crate) fn open_parts(folder: &Path, parts: Vec<PathBuf>) -> Result<Opened, Fault> {
    if folder.join("_delta_log").exists() {
        return Err(Fault::OtherFormat(
            "a Delta table, whose folder also keeps deleted rows; write it out as plain Parquet",
        ));
    }
    let mut later = parts.into_iter();
    let (path, (source, mut shape)) = open_next(&mut later, folder)?.ok_or(Fault::NoRows)?;
    let (keys, columns) = (keys(&path, folder), shape.columns.clone());
    shape.is_sparse &= keys.is_empty();
    let is_new = |name: &&String| columns.iter().all(|column| column.name.as_ref() != Some(name));
    if !keys.iter().map(|key| &key.0).all(|name| is_new(&name)) {
        return Err(Fault::OtherColumns.in_part(&path, folder));
    }
    let shape =
        keys.iter().fold(shape, |shape: Shape, key| shape.with_column(&key.0, ColumnKind::Text));
    let part = Part { path, source, places: Vec::from_fn(columns.len(), Some), keys };
    let source =
        Parts { folder: folder.to_owned(), later, columns, is_sparse: shape.is_sparse, part };
    Ok((Box::new(source), shape))
}
