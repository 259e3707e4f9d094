//! A table turned on its side.

use std::path::Path;

use atlas_linalg::{Points, SparseMatrix};

use super::sparse::{Block, SparseSource, check_sparse_shape};
use super::{Opened, Shape};
use crate::cell::label_of;
use crate::input::Growth;
use crate::{Column, ColumnKind, Fault, ReadOptions, TableReader};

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
        ..options.clone()
    };
    let mut reader = TableReader::open(path, &as_saved).map_err(|error| error.fault)?;
    let naming = reader
        .columns()
        .iter()
        .position(|column| matches!(column.kind, ColumnKind::Text | ColumnKind::Identifier));
    let ids = reader.features().names().map(<[String]>::to_vec);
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
    let has_ids = ids.is_some();
    let block = Block { texts: ids.unwrap_or_default(), ..Block::new(matrix.transposed()) };
    let (source, shape) = SparseSource::open(block, names.len(), None);
    let columns =
        names.into_iter().map(|name| Column { name, kind: ColumnKind::Numbers }).collect();
    let shape = Shape { columns, ..shape };
    Ok((source, if has_ids { shape.with_column("id", ColumnKind::RowName) } else { shape }))
}
