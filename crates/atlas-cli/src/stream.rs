//! Passing files through a model in batches, so that they may be larger than memory.

use std::path::Path;

use anyhow::{Result, anyhow};
use atlas_core::QueryError;
use atlas_io::{Batch, TableReader};
use atlas_report::Summary;

use crate::console::Console;

/// Many rows at a time share the fetching of each chart from memory.
const BATCH_CELLS: usize = 1 << 21;
const BATCH_ROWS: usize = 1 << 15;
const SPARSE_ROW_CELLS: usize = 256;

pub(crate) struct Stream<'a> {
    console: &'a Console,
    /// The most values that a row becomes on its way to the output.
    dense_width: usize,
    /// The length of each file so far.
    pub(crate) file_rows: Vec<usize>,
    missing_cells: usize,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(dense_width: usize, console: &'a Console) -> Self {
        Self { console, dense_width, file_rows: Vec::new(), missing_cells: 0 }
    }

    /// Hands each batch of one more file to `answer`.
    pub(crate) fn run(
        &mut self,
        path: &Path,
        mut reader: TableReader,
        mut answer: impl FnMut(&Batch<'_>) -> Result<()>,
    ) -> Result<()> {
        let (before, mut rows) = (self.file_rows.iter().sum::<usize>(), 0);
        let positions = reader.features().positions().to_vec();
        let row_cells = if reader.is_sparse() {
            self.dense_width.max(SPARSE_ROW_CELLS)
        } else {
            reader.columns().len()
        };
        while let Some(batch) = reader.next_batch(BATCH_ROWS.min(BATCH_CELLS / row_cells))? {
            answer(&batch).map_err(|error| match error.downcast() {
                Ok(error) => anyhow!("{}: {}", path.display(), as_in_file(error, rows, &positions)),
                Err(other) => other,
            })?;
            rows += batch.values.rows();
            self.missing_cells += batch.values.missing();
            self.console.step("rows", before + rows, None);
        }
        reader.passed_over().iter().for_each(|note| self.console.warn(note));
        self.file_rows.push(rows);
        Ok(())
    }

    pub(crate) fn summary(&self) -> Summary {
        Summary::default()
            .with("points", self.file_rows.iter().sum::<usize>())
            .with("missing_cells", self.missing_cells)
    }
}

/// The error with its row and column counted from 1 in the file.
pub(crate) fn as_in_file(error: QueryError, rows_before: usize, positions: &[usize]) -> QueryError {
    error.renumbered(rows_before + 1, |column| positions[column] + 1)
}
