//! Rows that are held as a sparse matrix.

use atlas_linalg::{Points, SparseMatrix, SparseRow, check_memory};

use super::{Opened, Shape, Source, check_shape};
use crate::{Cell, Fault};

const MOST_ROWS: u64 = 100_000_000;

/// The rows and columns, if a sparse matrix may claim this shape.
pub(super) fn check_sparse_shape(rows: u64, columns: u64) -> Result<(usize, usize), Fault> {
    if rows > MOST_ROWS {
        return Err(Fault::TooLarge(vec![rows, columns]));
    }
    check_shape(&[rows, columns])?;
    check_memory(16.0 * rows as f64 + 64.0 * columns as f64)?;
    Ok((rows as usize, columns as usize))
}

/// Consecutive rows, with the text of one more column and their lines, if the file has those.
pub(super) struct Block {
    pub(super) matrix: SparseMatrix,
    pub(super) texts: Vec<String>,
    pub(super) lines: Vec<u64>,
}

impl Block {
    pub(super) fn new(matrix: SparseMatrix) -> Self {
        Self { matrix, texts: Vec::new(), lines: Vec::new() }
    }

    pub(super) fn append(&mut self, below: Self) {
        self.matrix.append(&below.matrix);
        self.texts.extend(below.texts);
        self.lines.extend(below.lines);
    }
}

pub(super) type More = Box<dyn FnMut() -> Result<Option<Block>, Fault> + Send + Sync>;

pub(super) struct SparseSource {
    block: Block,
    /// The batch, among the block's rows.
    batch: std::ops::Range<usize>,
    more: Option<More>,
    /// Cells from this column on are passed over.
    width: usize,
    outside: usize,
}

impl SparseSource {
    pub(super) fn open(block: Block, width: usize, more: Option<More>) -> Opened {
        let source = Self { block, batch: 0..0, more, width, outside: 0 };
        (Box::new(source), Shape { is_sparse: true, ..Shape::of_numbers(width) })
    }

    pub(super) fn of_matrix(matrix: SparseMatrix) -> Opened {
        let width = matrix.shape().1;
        Self::open(Block::new(matrix), width, None)
    }

    /// A matrix in compressed rows, or else columns, whose lists begin at `starts`.
    pub(super) fn of_compressed(
        shape: (usize, usize),
        by_rows: bool,
        [starts, places, values]: [&[f64]; 3],
    ) -> Result<Opened, Fault> {
        let is_sound = starts.len() == 1 + if by_rows { shape.0 } else { shape.1 }
            && starts[0] == 0.0
            && starts.is_sorted()
            && starts[starts.len() - 1] <= places.len().min(values.len()) as f64;
        if !is_sound {
            return Err(Fault::Damaged(
                "the parts of the sparse matrix do not fit together".to_owned(),
            ));
        }
        check_memory(36.0 * values.len() as f64)?;
        let width = if by_rows { shape.1 } else { shape.0 };
        let (mut lists, mut entries) = (SparseMatrix::new(width), Vec::new());
        for ends in starts.windows(2) {
            entries.extend(
                (ends[0] as usize..ends[1] as usize).map(|at| (index(places[at]), values[at])),
            );
            lists.push_row(&mut entries);
        }
        if lists.shape().1 > width {
            return Err(outside());
        }
        Ok(Self::open(Block::new(if by_rows { lists } else { lists.transposed() }), shape.1, None))
    }
}

/// A matrix of this shape, from `(row, column, value)` in any order.
pub(super) fn matrix_of_cells(
    (rows, columns): (usize, usize),
    cells: Vec<(u32, u32, f64)>,
) -> Result<SparseMatrix, Fault> {
    if cells.iter().any(|cell| cell.0 as usize >= rows || cell.1 as usize >= columns) {
        return Err(outside());
    }
    check_memory(32.0 * cells.len() as f64)?;
    Ok(SparseMatrix::from_cells(rows, columns, &cells))
}

fn outside() -> Fault {
    Fault::Damaged("a cell lies outside the matrix".to_owned())
}

/// One that is not valid lies outside any matrix.
pub(super) fn index(value: f64) -> u32 {
    if value >= 0.0 { value as u32 } else { u32::MAX }
}

impl Source for SparseSource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        while self.batch.end == self.block.matrix.rows() {
            let Some(block) = self.more.as_mut().map_or(Ok(None), |more| more())? else { break };
            (self.block, self.batch) = (block, 0..0);
        }
        let start = self.batch.end;
        self.batch = start..self.block.matrix.rows().min(start.saturating_add(most));
        let outside =
            |row| self.block.matrix.row(start + row).0.len() - self.sparse_row(row).0.len();
        self.outside += (0..self.batch.len()).map(outside).sum::<usize>();
        Ok(self.batch.len())
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        if column == self.width {
            return Cell::Text(self.block.texts[self.batch.start + row].as_bytes());
        }
        let (positions, values) = self.sparse_row(row);
        Cell::Number(positions.binary_search(&(column as u32)).map_or(0.0, |at| values[at]))
    }

    fn sparse_row(&self, row: usize) -> SparseRow<'_> {
        let (positions, values) = self.block.matrix.row(self.batch.start + row);
        let inside = positions.partition_point(|&at| (at as usize) < self.width);
        (&positions[..inside], &values[..inside])
    }

    fn line(&self, row: usize) -> Option<u64> {
        self.block.lines.get(self.batch.start + row).copied()
    }

    fn passed_over(&self) -> Option<String> {
        let Self { outside, width, .. } = self;
        (*outside > 0).then(|| format!("values beyond the {width} features of the model or the first file were passed over: {outside}"))
    }
}
