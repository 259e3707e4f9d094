//! A column of Spark's vectors, each of which is stored dense or sparse.

use std::sync::Mutex;

use atlas_linalg::{SparseMatrix, check_memory};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::RowGroupReader;

use crate::Fault;
use crate::formats::check_shape;
use crate::formats::sparse::index;

const SPARSE: f64 = 0.0;
const DENSE: f64 = 1.0;

pub(super) struct Vector {
    pub(super) name: String,
    leaves: [usize; 4],
    /// Zero until a vector has been read.
    pub(super) width: usize,
    /// With the depth at which each leaf has a value. In a mutex only to be `Sync`.
    readers: Mutex<Vec<(ColumnReader, i16)>>,
    /// The rows that were read last.
    pub(super) rows: SparseMatrix,
}

/// The values that one leaf has in each of the next `rows` rows.
fn lists<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    full: i16,
    rows: usize,
    widen: impl Fn(T::T) -> f64,
) -> Result<Vec<Vec<f64>>, Fault> {
    let (mut depths, mut repeats, mut given) = (Vec::new(), Vec::new(), Vec::new());
    let (.., levels) = reader
        .read_records(rows, Some(&mut depths), Some(&mut repeats), &mut given)
        .map_err(Fault::damaged)?;
    // Levels that could only be zero are not stored.
    depths.resize(levels, 0);
    repeats.resize(levels, 0);
    let (mut given, mut lists) = (given.into_iter().map(widen), Vec::<Vec<f64>>::new());
    for (at, (&depth, &repeat)) in depths.iter().zip(&repeats).enumerate() {
        if repeat == 0 {
            lists.push(Vec::new());
        }
        let is_in_list = repeat > 0 || repeats.get(at + 1).is_some_and(|&next| next > 0);
        let value = if depth == full { given.next() } else { is_in_list.then_some(f64::NAN) };
        lists.last_mut().into_iter().for_each(|list| list.extend(value));
    }
    (lists.len() == rows)
        .then_some(lists)
        .ok_or_else(|| Fault::damaged("a column has too few rows"))
}

impl Vector {
    pub(super) fn new(name: String, leaves: [usize; 4]) -> Self {
        Self { name, leaves, width: 0, readers: Mutex::default(), rows: SparseMatrix::new(0) }
    }

    pub(super) fn start(&mut self, group: &dyn RowGroupReader) -> Result<(), Fault> {
        let open = |&leaf: &usize| {
            let full = group.metadata().column(leaf).column_descr().max_def_level();
            group.get_column_reader(leaf).map(|reader| (reader, full)).map_err(Fault::damaged)
        };
        self.readers = Mutex::new(self.leaves.iter().map(open).collect::<Result<_, _>>()?);
        Ok(())
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<(), Fault> {
        let flaw = || Fault::Damaged(format!("{:?} holds something other than vectors", self.name));
        let read = |(reader, full): &mut (ColumnReader, i16)| match reader {
            ColumnReader::Int32ColumnReader(reader) => lists(reader, *full, rows, f64::from),
            ColumnReader::Int64ColumnReader(reader) => lists(reader, *full, rows, |x| x as f64),
            ColumnReader::FloatColumnReader(reader) => lists(reader, *full, rows, f64::from),
            ColumnReader::DoubleColumnReader(reader) => lists(reader, *full, rows, |x| x),
            _ => Err(flaw()),
        };
        let readers = self.readers.get_mut().map_err(|_| flaw())?;
        let parts = readers.iter_mut().map(read).collect::<Result<Vec<_>, _>>()?;
        let [kinds, sizes, indices, values] = &parts[..] else { return Err(flaw()) };

        let (mut matrix, mut entries) = (SparseMatrix::new(0), Vec::new());
        for (row, values) in values.iter().enumerate() {
            let length = match (&kinds[row][..], &sizes[row][..]) {
                ([], _) => {
                    check_memory(12.0 * (rows - row) as f64 * self.width as f64)?;
                    entries.extend((0..self.width as u32).map(|at| (at, f64::NAN)));
                    self.width
                }
                ([DENSE], _) => {
                    entries.extend((0..).zip(values.iter().copied()));
                    values.len()
                }
                ([SPARSE], &[size]) if indices[row].len() == values.len() => {
                    entries.extend(
                        indices[row].iter().map(|&at| index(at)).zip(values.iter().copied()),
                    );
                    check_shape(&[1, size as u64])?.1
                }
                _ => return Err(flaw()),
            };
            if entries.iter().any(|entry| entry.0 as usize >= length) {
                return Err(flaw());
            }
            if self.width > 0 && length != self.width {
                return Err(Fault::UnevenLists(self.name.clone()));
            }
            self.width = length;
            matrix.push_row(&mut entries);
        }
        self.rows = matrix;
        Ok(())
    }
}
