//! A table turned on its side.

use std::path::Path;

use atlas_linalg::{Points, SparseMatrix};

use super::sparse::{Block, SparseSource, check_sparse_shape};
use super::text::starts_with_names;
use super::{Opened, Shape};
use crate::cell::label_of;
use crate::input::Growth;
use crate::{Column, ColumnKind, Fault, ReadOptions, TableReader};

/// A column of numbers is told from names by this many of the others.
const JUDGED_ROWS: usize = 64;

fn without_first_row(matrix: &SparseMatrix) -> Result<SparseMatrix, Fault> {
    let (mut rest, mut entries) = (SparseMatrix::new(matrix.shape().1), Vec::new());
    for (positions, values) in (1..matrix.rows()).map(|row| matrix.row(row)) {
        entries.extend(positions.iter().copied().zip(values.iter().copied()));
        rest.push_row(&mut entries);
    }
    if rest.rows() == 0 { Err(Fault::NoRows) } else { Ok(rest) }
}

/// The numbers of a file with rows and columns exchanged. Its first column of names becomes the
/// header, and its header the column `id`.
pub(crate) fn transposed(path: &Path, options: &ReadOptions) -> Result<Opened, Fault> {
    let as_saved = ReadOptions {
        columns: None,
        drop: None,
        labels: None,
        ids: None,
        transpose: false,
        examples: None,
        key: None,
        ..options.clone()
    };
    let mut reader = TableReader::open(path, &as_saved).map_err(|error| error.fault)?;
    let naming = reader
        .columns()
        .iter()
        .position(|column| matches!(column.kind, ColumnKind::Text | ColumnKind::Identifier));
    let is_text = reader.source.is_text();
    let mut ids = reader.features().names().map(<[String]>::to_vec);
    let width = reader.features().count();
    let (mut matrix, mut names) = (SparseMatrix::new(width), Vec::new());
    let (mut entries, mut cells, mut growth) = (Vec::new(), vec![0.0; width], Growth::default());
    while let Some(batch) = reader.next_batch(1).map_err(|error| error.fault)? {
        for row in 0..batch.values.rows() {
            if let Some((positions, values)) = batch.values.sparse_row(row) {
                entries.extend(positions.iter().copied().zip(values.iter().copied()));
            } else {
                batch.values.read_row(row, &mut cells);
                entries.extend((0..).zip(cells.iter().copied()).filter(|entry| entry.1 != 0.0));
            }
            matrix.push_row(&mut entries);
            names.push(naming.map(|at| label_of(batch.cell(row, at))));
        }
        let bytes = 12 * matrix.values().len();
        growth.check(bytes, 3 * bytes)?;
    }
    drop(reader);
    check_sparse_shape(width as u64, matrix.rows() as u64)?;
    let mut matrix = matrix.transposed();
    // As in a spectrometer's table, whose first column is the wavelength.
    let first = matrix.gather(&Vec::from_iter(0..width.min(JUDGED_ROWS) as u32));
    let has_names = match options.row_names.filter(|_| naming.is_none()) {
        None if naming.is_none() && is_text && starts_with_names(first.view()) => {
            return Err(Fault::AmbiguousRowNames);
        }
        stated => stated == Some(true),
    };
    if has_names {
        names = first.row(0).iter().map(|x| Some(x.to_string())).collect();
        matrix = without_first_row(&matrix)?;
        ids.iter_mut().for_each(|ids| _ = ids.remove(0));
    }
    let has_ids = ids.is_some();
    let block = Block { texts: ids.unwrap_or_default(), ..Block::new(matrix) };
    let (source, shape) = SparseSource::open(block, names.len(), None);
    let columns =
        names.into_iter().map(|name| Column { name, kind: ColumnKind::Numbers }).collect();
    let shape = Shape { columns, ..shape };
    Ok((source, if has_ids { shape.with_column("id", ColumnKind::RowName) } else { shape }))
}
