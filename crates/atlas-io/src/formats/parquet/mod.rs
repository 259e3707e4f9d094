//! Parquet files. A column of lists of one length, or of Spark's vectors, becomes that many columns.

mod leaf;
mod parts;
mod schema;
mod shared_file;
mod vector;

use std::fs::File;

use atlas_linalg::{SparseMatrix, SparseRow, check_memory};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;
use serde::Deserialize;

use self::leaf::Leaf;
pub(super) use self::parts::{is_part, open_parts};
use self::schema::Field;
use self::shared_file::SharedFile;
use self::vector::Vector;
use super::{Opened, Shape, Source, check_shape, guarded};
use crate::input::check_expansion;
use crate::{Cell, Column, ColumnKind, Decimal, Fault};

/// The columns are judged by this many rows. Fewer at a time would not repay the calls for each.
const FEWEST_ROWS: usize = 256;
const BYTES_FOR_A_VALUE: f64 = 24.0;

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

/// Where a column's cells come from.
#[derive(Clone, Copy)]
enum Place {
    /// A leaf, and a place in its lists.
    Leaf(usize, usize),
    Vector(usize, usize),
    /// An index with this start and step.
    Range(i64, i64),
    Nowhere,
}

struct ParquetSource {
    file: SerializedFileReader<SharedFile>,
    next_group: usize,
    left_in_group: usize,
    /// On average, in this group.
    values_in_row: f64,
    leaves: Vec<Leaf>,
    vectors: Vec<Vector>,
    places: Vec<Place>,
    /// If there are vectors: the first column of each field, and all numbers of the batch.
    field_starts: Vec<usize>,
    sparse: SparseMatrix,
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
            self.values_in_row = (values / self.left_in_group as f64)
                .max(self.leaves.iter().map(|leaf| leaf.width as f64).sum());
            for leaf in &mut self.leaves {
                leaf.start(group.get_column_reader(leaf.number).map_err(Fault::damaged)?);
            }
            self.vectors.iter_mut().try_for_each(|vector| vector.start(&*group))?;
        }
        let rows = rows.max(FEWEST_ROWS).min(self.left_in_group);
        if rows > 0 {
            check_memory(BYTES_FOR_A_VALUE * rows as f64 * self.values_in_row)?;
            let read = self.leaves.par_iter_mut().find_map_first(|leaf| leaf.read(rows).err());
            read.map_or(Ok(()), Err)?;
            self.vectors.iter_mut().try_for_each(|vector| vector.read(rows))?;
            self.rows_before += std::mem::replace(&mut self.held, rows);
            (self.left_in_group, self.batch) = (self.left_in_group - rows, 0..0);
        }
        Ok(())
    }

    /// Reads the first rows, and learns the length of each column's lists from as many as it takes.
    fn begin(&mut self) -> Result<(), Fault> {
        self.advance(FEWEST_ROWS)?;
        let lacks_width = |source: &Self| {
            source.leaves.iter().any(|leaf| leaf.width == 0)
                || source.vectors.iter().any(|vector| vector.width == 0)
        };
        // A vector that is missing can be read only once the width is known.
        if !lacks_width(self) && self.vectors.is_empty() {
            return Ok(());
        }
        while lacks_width(self)
            && (self.left_in_group > 0 || self.next_group < self.file.num_row_groups())
        {
            self.advance(FEWEST_ROWS)?;
        }
        self.leaves.iter_mut().for_each(|leaf| leaf.width = leaf.width.max(1));
        self.vectors.iter_mut().for_each(|vector| vector.width = vector.width.max(1));
        (self.next_group, self.left_in_group, self.held, self.rows_before) = (0, 0, 0, 0);
        self.advance(FEWEST_ROWS)
    }

    /// The batch without its zeros, so that a vector of a million words takes the room of a few.
    fn gather(&self) -> SparseMatrix {
        let (mut matrix, mut entries) = (SparseMatrix::new(self.places.len()), Vec::new());
        for row in 0..self.batch.len() {
            for &[start, end] in self.field_starts.array_windows() {
                if let Place::Vector(vector, _) = self.places[start] {
                    let (places, values) = self.vectors[vector].rows.row(self.batch.start + row);
                    entries.extend(
                        places.iter().map(|at| at + start as u32).zip(values.iter().copied()),
                    );
                } else {
                    let value =
                        |at| self.cell(row, at).number(Decimal::Point).unwrap_or(f64::INFINITY);
                    entries.extend((start..end).map(|at| (at as u32, value(at))));
                }
            }
            matrix.push_row(&mut entries);
        }
        matrix
    }

    /// Adds the columns of one field.
    fn add(
        &mut self,
        shape: &mut Shape,
        column: (String, ColumnKind),
        list: Option<usize>,
        place: impl Fn(usize) -> Place,
    ) -> Result<(), Fault> {
        let ((name, kind), width) = (column, list.unwrap_or(1));
        check_shape(&[(shape.column_bytes as u64).max(1), (self.places.len() + width) as u64])?;
        check_memory(128.0 * width as f64)?;
        for at in 0..width {
            let name = if list.is_some() { format!("{name}_{}", at + 1) } else { name.clone() };
            shape.columns.push(Column { name: Some(name), kind });
            self.places.push(place(at));
        }
        self.field_starts.push(self.places.len());
        Ok(())
    }
}

impl Source for ParquetSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        if self.batch.end == self.held {
            guarded(|| self.advance(most))?;
        }
        self.batch = self.batch.end..self.held.min(self.batch.end.saturating_add(most));
        if !self.vectors.is_empty() {
            self.sparse = self.gather();
        }
        Ok(self.batch.len())
    }

    #[inline]
    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let row = self.batch.start + row;
        match self.places[column] {
            Place::Leaf(leaf, place) => self.leaves[leaf].cell(row, place),
            Place::Vector(vector, place) => {
                let (places, values) = self.vectors[vector].rows.row(row);
                Cell::Number(places.binary_search(&(place as u32)).map_or(0.0, |at| values[at]))
            }
            Place::Range(start, step) => {
                let value =
                    start.saturating_add(step.saturating_mul((self.rows_before + row) as i64));
                u64::try_from(value).map_or(Cell::Number(value as f64), Cell::Whole)
            }
            Place::Nowhere => Cell::Text(b""),
        }
    }

    fn sparse_row(&self, row: usize) -> SparseRow<'_> {
        self.sparse.row(row)
    }
}

pub(super) fn open(file: File) -> Result<Opened, Fault> {
    let file =
        guarded(|| SerializedFileReader::new(SharedFile::new(file)?).map_err(Fault::damaged))?;
    let (about, indices) = (file.metadata().file_metadata(), indices(&file).unwrap_or_default());
    let (rows, schema) = (about.num_rows().max(0) as u64, about.schema_descr_ptr());
    let fields = guarded(|| Ok(schema::fields(&schema)))?;
    let mut source = ParquetSource {
        file,
        next_group: 0,
        left_in_group: 0,
        values_in_row: 0.0,
        leaves: Vec::new(),
        vectors: Vec::new(),
        places: Vec::new(),
        field_starts: vec![0],
        sparse: SparseMatrix::new(0),
        batch: 0..0,
        held: 0,
        rows_before: 0,
    };
    for field in &fields {
        match field {
            &Field::Leaf(number) => source.leaves.push(Leaf::new(number, &schema.column(number))),
            Field::Vector { name, leaves } => {
                source.vectors.push(Vector::new(name.clone(), *leaves))
            }
            Field::Nested { .. } => {}
        }
    }
    guarded(|| source.begin())?;
    if source.held == 0 {
        return Err(Fault::NoRows);
    }
    let is_sparse = !source.vectors.is_empty();
    let mut shape = Shape {
        column_bytes: if is_sparse { 0.0 } else { rows as f64 },
        is_sparse,
        ..Shape::default()
    };
    let (mut leaves, mut vectors) = (0, 0);
    for field in fields {
        match field {
            Field::Leaf(_) => {
                let leaf = &source.leaves[leaves];
                let (name, list) = (leaf.name(), leaf.is_list().then_some(leaf.width));
                let is_index = |index: &Index| matches!(index, Index::Column(own) if *own == name);
                let kind = if indices.iter().any(is_index) {
                    ColumnKind::Identifier
                } else {
                    leaf.kind(source.held)
                };
                source.add(&mut shape, (name, kind), list, |at| Place::Leaf(leaves, at))?;
                leaves += 1;
            }
            Field::Vector { name, .. } => {
                let list = Some(source.vectors[vectors].width);
                source.add(&mut shape, (name, ColumnKind::Numbers), list, |at| {
                    Place::Vector(vectors, at)
                })?;
                vectors += 1;
            }
            Field::Nested { name } => {
                source.add(&mut shape, (name, ColumnKind::Nested), None, |_| Place::Nowhere)?
            }
        }
    }
    // A table that was sliced or filtered keeps the range of the whole.
    if let &[Index::Range { name: Some(ref name), start, stop, step }] = &indices[..]
        && ((stop as f64 - start as f64) / step as f64).ceil() == rows as f64
    {
        source.add(&mut shape, (name.clone(), ColumnKind::Identifier), None, |_| {
            Place::Range(start, step)
        })?;
    }
    check_shape(&[rows.max(1), shape.columns.len() as u64])?;
    Ok((Box::new(source), shape))
}
