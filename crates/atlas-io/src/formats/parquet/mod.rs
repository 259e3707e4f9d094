//! Parquet files. A column of lists of one length, as embeddings are saved, becomes that many columns.

mod leaf;
mod shared_file;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use atlas_linalg::check_memory;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;
use serde::Deserialize;

use self::leaf::Leaf;
use self::shared_file::SharedFile;
use super::{Opened, Shape, Source, check_shape};
use crate::input::check_expansion;
use crate::{Cell, Column, ColumnKind, Fault};

/// The columns are judged by this many rows. Fewer at a time would not repay the calls for each.
const FEWEST_ROWS: usize = 256;
const BYTES_FOR_A_VALUE: f64 = 24.0;

/// The library asserts some of what it reads.
fn guarded<T>(read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Fault::Damaged("its pages cannot be decoded".to_owned())))
}

/// The index of the pandas frame that was saved.
#[derive(Deserialize)]
#[serde(untagged)]
enum Index {
    Column(String),
    /// Evenly spaced numbers are not stored.
    Range {
        name: Option<String>,
        start: i64,
        stop: i64,
        step: i64,
    },
}

fn indices(file: &impl FileReader) -> Option<Vec<Index>> {
    #[derive(Deserialize)]
    struct Frame {
        index_columns: Vec<Index>,
    }
    let pairs = file.metadata().file_metadata().key_value_metadata()?;
    let text = pairs.iter().find(|pair| pair.key == "pandas")?.value.as_ref()?;
    Some(serde_json::from_str::<Frame>(text).ok()?.index_columns)
}

struct ParquetSource {
    file: SerializedFileReader<SharedFile>,
    next_group: usize,
    left_in_group: usize,
    /// On average, in this group.
    values_in_row: f64,
    leaves: Vec<Leaf>,
    /// Each column's leaf, and its place in that leaf's lists.
    places: Vec<(usize, usize)>,
    /// The start and the step of an index that follows them.
    range: (i64, i64),
    /// The batch, among the rows that the leaves hold.
    batch: std::ops::Range<usize>,
    held: usize,
    rows_before: usize,
}

impl ParquetSource {
    /// Gives the leaves their next rows, if there are any.
    fn advance(&mut self, rows: usize) -> Result<(), Fault> {
        while self.left_in_group == 0 && self.next_group < self.file.num_row_groups() {
            let group = self.file.get_row_group(self.next_group).map_err(Fault::damaged)?;
            let about = group.metadata();
            check_expansion(
                about.compressed_size().max(0) as u64,
                about.total_byte_size().max(0) as u64,
            )?;
            (self.next_group, self.left_in_group) =
                (self.next_group + 1, about.num_rows().max(0) as usize);
            let values: f64 = about.columns().iter().map(|column| column.num_values() as f64).sum();
            self.values_in_row = (values / self.left_in_group as f64).max(self.places.len() as f64);
            for (index, leaf) in self.leaves.iter_mut().enumerate() {
                leaf.start(group.get_column_reader(index).map_err(Fault::damaged)?);
            }
        }
        let rows = rows.max(FEWEST_ROWS).min(self.left_in_group);
        if rows > 0 {
            check_memory(BYTES_FOR_A_VALUE * rows as f64 * self.values_in_row)?;
            let read = self.leaves.par_iter_mut().find_map_first(|leaf| leaf.read(rows).err());
            read.map_or(Ok(()), Err)?;
            self.rows_before += std::mem::replace(&mut self.held, rows);
            (self.left_in_group, self.batch) = (self.left_in_group - rows, 0..0);
        }
        Ok(())
    }

    /// Reads the first rows, and learns the length of each column's lists from as many as it takes.
    fn begin(&mut self) -> Result<(), Fault> {
        self.advance(FEWEST_ROWS)?;
        let lacks_width = |source: &Self| source.leaves.iter().any(|leaf| leaf.width == 0);
        if !lacks_width(self) {
            return Ok(());
        }
        while lacks_width(self)
            && (self.left_in_group > 0 || self.next_group < self.file.num_row_groups())
        {
            self.advance(FEWEST_ROWS)?;
        }
        self.leaves.iter_mut().for_each(|leaf| leaf.width = leaf.width.max(1));
        (self.next_group, self.left_in_group, self.held, self.rows_before) = (0, 0, 0, 0);
        self.advance(FEWEST_ROWS)
    }
}

impl Source for ParquetSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        if self.batch.end == self.held {
            guarded(|| self.advance(most))?;
        }
        self.batch = self.batch.end..self.held.min(self.batch.end.saturating_add(most));
        Ok(self.batch.len())
    }

    #[inline]
    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let row = self.batch.start + row;
        if let Some(&(leaf, place)) = self.places.get(column) {
            return self.leaves[leaf].cell(row, place);
        }
        let (start, step) = self.range;
        let value = start.saturating_add(step.saturating_mul((self.rows_before + row) as i64));
        u64::try_from(value).map_or(Cell::Number(value as f64), Cell::Whole)
    }
}

pub(super) fn open(file: File) -> Result<Opened, Fault> {
    let file =
        guarded(|| SerializedFileReader::new(SharedFile::new(file)?).map_err(Fault::damaged))?;
    let (about, indices) = (file.metadata().file_metadata(), indices(&file).unwrap_or_default());
    let rows = about.num_rows().max(0) as u64;
    let mut source = ParquetSource {
        leaves: about.schema_descr().columns().iter().map(Leaf::new).collect(),
        file,
        next_group: 0,
        left_in_group: 0,
        values_in_row: 0.0,
        places: Vec::new(),
        range: (0, 1),
        batch: 0..0,
        held: 0,
        rows_before: 0,
    };
    guarded(|| source.begin())?;
    if source.held == 0 {
        return Err(Fault::NoRows);
    }
    let mut shape = Shape { column_bytes: rows as f64, ..Shape::default() };
    for (number, leaf) in source.leaves.iter().enumerate() {
        check_shape(&[rows, (source.places.len() + leaf.width) as u64])?;
        let name = leaf.name();
        let is_index = |index: &Index| matches!(index, Index::Column(own) if *own == name);
        let kind = if indices.iter().any(is_index) {
            ColumnKind::Identifier
        } else {
            leaf.kind(source.held)
        };
        for place in 0..leaf.width {
            let name = if leaf.is_list() { format!("{name}_{}", place + 1) } else { name.clone() };
            shape.columns.push(Column { name: Some(name), kind });
            source.places.push((number, place));
        }
    }
    // A table that was sliced or filtered keeps the range of the whole.
    if let [Index::Range { name: Some(name), start, stop, step }] = &indices[..]
        && ((*stop as f64 - *start as f64) / *step as f64).ceil() == rows as f64
    {
        (source.range, shape) = ((*start, *step), shape.with_column(name, ColumnKind::Identifier));
    }
    Ok((Box::new(source), shape))
}
