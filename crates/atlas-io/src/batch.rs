//! Consecutive rows of a file.

use atlas_linalg::{MatrixView, Points, SparseMatrix, SparseRow};

use crate::cell::{label_of, plain_label};
use crate::quoting::unguarded;
use crate::{Cell, Fault, IoError, TableReader};

/// The features of some rows, stored as their file stores them.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Rows<'a> {
    Dense(MatrixView<'a, f64>),
    Sparse(&'a SparseMatrix),
}

impl Rows<'_> {
    /// The number of rows.
    pub fn rows(self) -> usize {
        self.shape().0
    }

    /// One value.
    pub fn get(self, row: usize, feature: usize) -> f64 {
        match self {
            Self::Dense(rows) => rows.row(row)[feature],
            Self::Sparse(rows) => {
                let (positions, values) = rows.row(row);
                positions.binary_search(&(feature as u32)).map_or(0.0, |at| values[at])
            }
        }
    }

    /// The number of values that are missing.
    pub fn missing(self) -> usize {
        let values = match self {
            Self::Dense(rows) => rows.values(),
            Self::Sparse(rows) => rows.values(),
        };
        values.iter().filter(|x| x.is_nan()).count()
    }
}

impl Points for Rows<'_> {
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Dense(rows) => rows.shape(),
            Self::Sparse(rows) => rows.shape(),
        }
    }

    fn read_row(&self, row: usize, out: &mut [f64]) {
        match self {
            Self::Dense(rows) => rows.read_row(row, out),
            Self::Sparse(rows) => rows.read_row(row, out),
        }
    }

    fn sparse_row(&self, row: usize) -> Option<SparseRow<'_>> {
        match self {
            Self::Dense(_) => None,
            Self::Sparse(rows) => rows.sparse_row(row),
        }
    }
}

/// The cells of some rows in the columns that [`ReadOptions::ids`](crate::ReadOptions::ids) names.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    width: usize,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Ids {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One cell, ready to be written.
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let at = row * self.width + column;
        Cell::Text(
            &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]],
        )
    }

    pub(crate) fn push(&mut self, batch: &Batch<'_>) {
        let columns = &batch.reader.id_columns;
        self.width = columns.len();
        for cell in (0..batch.values.rows())
            .flat_map(|row| columns.iter().map(move |&at| batch.cell(row, at)))
        {
            match cell.text() {
                Some(text) => self.text.extend(unguarded(text)),
                None => self.text.extend(label_of(cell).bytes()),
            }
            self.ends.push(self.text.len());
        }
    }
}

/// Consecutive rows of a file.
pub struct Batch<'a> {
    /// The features of each row.
    pub values: Rows<'a>,
    pub(crate) reader: &'a TableReader,
}

impl<'a> Batch<'a> {
    /// Each row's label, if labels are read; empty where it has none. A 1 among
    /// several columns gives that column's name, or else its place among them from 0.
    pub fn labels(&self) -> Result<Option<Vec<String>>, IoError> {
        let (TableReader { label_columns, path, .. }, columns) =
            (self.reader, self.reader.columns());
        let label = |row: usize| {
            if let [only] = label_columns[..] {
                return Ok(label_of(self.cell(row, only)));
            }
            let mut label = String::new();
            for (place, &column) in label_columns.iter().enumerate() {
                match plain_label(&label_of(self.cell(row, column))).as_str() {
                    "" | "0" => {}
                    "1" if label.is_empty() => {
                        label = columns[column].name.clone().unwrap_or_else(|| place.to_string())
                    }
                    _ => return Err(Fault::NotOneHot(self.reader.place(row, column)).at(path)),
                }
            }
            Ok(label)
        };
        (!label_columns.is_empty())
            .then(|| (0..self.values.rows()).map(label).collect())
            .transpose()
    }

    /// Each row's cell in the column [`ReadOptions::key`](crate::ReadOptions::key), if the file has it.
    pub fn keys(&self) -> Option<Vec<String>> {
        let column = self.reader.key_column?;
        Some(Vec::from_fn(self.values.rows(), |row| label_of(self.cell(row, column))))
    }

    /// The cells that name the rows.
    pub fn ids(&self) -> Ids {
        let mut ids = Ids::default();
        ids.push(self);
        ids
    }

    /// Any cell of a row, by its position among all the file's columns.
    pub fn cell(&self, row: usize, column: usize) -> Cell<'a> {
        self.reader.source.cell(row, column)
    }
}
