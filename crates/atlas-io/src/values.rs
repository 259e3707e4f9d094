//! Numbers kept in the narrowest type that holds them exactly.

use atlas_linalg::{Matrix, MatrixView, Points, SparseMatrix, SparseRow};

use crate::Rows;

#[derive(Clone, Debug)]
enum Block {
    Bytes(Matrix<u8>),
    Singles(Matrix<f32>),
    Doubles(Matrix<f64>),
    Sparse(SparseMatrix),
}

/// The rows of a [`Table`](crate::Table). Pixels take one byte each, not eight, and a sparse
/// file stays sparse.
#[derive(Clone, Debug)]
pub struct Values {
    blocks: Vec<Block>,
    /// The first row of each block.
    starts: Vec<usize>,
    rows: usize,
    columns: usize,
    has_sparse_rows: bool,
}

fn pick(rows: impl Points, kept: &[usize]) -> Matrix<f64> {
    let all = rows.gather(&Vec::from_iter(0..rows.shape().0 as u32));
    Matrix::from_fn(all.rows(), kept.len(), |row, at| all[(row, kept[at])])
}

impl Values {
    pub(crate) fn new(columns: usize) -> Self {
        Self { blocks: Vec::new(), starts: Vec::new(), rows: 0, columns, has_sparse_rows: false }
    }

    /// Returns the bytes that the rows take.
    pub(crate) fn push(&mut self, rows: Rows<'_>) -> usize {
        fn all(rows: MatrixView<'_, f64>, holds: impl Fn(f64) -> bool) -> bool {
            rows.values().chunks(256).all(|chunk| chunk.iter().fold(true, |all, &x| all & holds(x)))
        }
        // Adding 2⁵² leaves a whole number in the low bits, and unlike a cast is vectorised.
        let low_byte = |x: f64| (x + (1_u64 << 52) as f64).to_bits() as u8;
        let cells = rows.rows() * self.columns;
        let (block, bytes) = match rows {
            Rows::Sparse(rows) => {
                (Block::Sparse(rows.clone()), 12 * rows.values().len() + 8 * rows.rows())
            }
            Rows::Dense(rows) if all(rows, |x| f64::from(low_byte(x)) == x) => {
                (Block::Bytes(rows.map(low_byte)), cells)
            }
            Rows::Dense(rows) if all(rows, |x| (f64::from(x as f32) == x) | x.is_nan()) => {
                (Block::Singles(rows.map(|x| x as f32)), 4 * cells)
            }
            Rows::Dense(rows) => (Block::Doubles(rows.map(|x| x)), 8 * cells),
        };
        self.has_sparse_rows |= matches!(block, Block::Sparse(_));
        self.blocks.push(block);
        self.starts.push(self.rows);
        self.rows += rows.rows();
        bytes
    }

    /// The columns in which every value is missing. Sparse rows are not searched.
    pub(crate) fn empty_columns(&self) -> Vec<usize> {
        if self.has_sparse_rows {
            return Vec::new();
        }
        let (mut empty, mut cells) = (Vec::from_iter(0..self.columns), vec![0.0; self.columns]);
        for row in 0..self.rows {
            if empty.is_empty() {
                break;
            }
            self.read_row(row, &mut cells);
            empty.retain(|&at| cells[at].is_nan());
        }
        empty
    }

    /// Only these columns, one block at a time so that the table is never held twice.
    pub(crate) fn select(self, kept: &[usize]) -> Self {
        let mut all = Self::new(kept.len());
        for block in self.blocks {
            let rows = match block {
                Block::Bytes(block) => pick(block.view(), kept),
                Block::Singles(block) => pick(block.view(), kept),
                Block::Doubles(block) => pick(block.view(), kept),
                Block::Sparse(block) => pick(block, kept),
            };
            all.push(Rows::Dense(rows.view()));
        }
        all
    }

    /// A row's block, and its place in it.
    fn find_row(&self, row: usize) -> (&Block, usize) {
        let block = self.starts.partition_point(|&start| start <= row) - 1;
        (&self.blocks[block], row - self.starts[block])
    }

    /// All rows as one matrix.
    pub fn to_matrix(&self) -> Matrix<f64> {
        Matrix::par_from_rows(self.rows, self.columns, |row, out| self.read_row(row, out))
    }
}

impl Points for Values {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    fn read_row(&self, row: usize, out: &mut [f64]) {
        let (block, row) = self.find_row(row);
        match block {
            Block::Bytes(block) => block.view().read_row(row, out),
            Block::Singles(block) => block.view().read_row(row, out),
            Block::Doubles(block) => block.view().read_row(row, out),
            Block::Sparse(block) => block.read_row(row, out),
        }
    }

    fn sparse_row(&self, row: usize) -> Option<SparseRow<'_>> {
        match self.has_sparse_rows.then(|| self.find_row(row))? {
            (Block::Sparse(block), row) => block.sparse_row(row),
            _ => None,
        }
    }
}
