//! Matrix Market text.

use atlas_linalg::{SparseMatrix, check_memory};

use super::lines::{Line, Lines, Run, whole, words};
use super::sparse::{check_sparse_shape, matrix_of_cells};
use crate::error::excerpt;
use crate::input::Input;
use crate::{Decimal, Fault};

const BANNER: &str = "%%matrixmarket";

/// A banner that is out of place counts too, or the entries would pass for a table of three columns.
pub(super) fn is_header(text: &str) -> bool {
    text.lines().take(20).any(|line| line.to_lowercase().contains(BANNER))
}

fn is_data(line: &Line<'_>) -> bool {
    !line.1.starts_with(b"%")
}

struct Header {
    shape: (usize, usize),
    entries: u64,
    is_dense: bool,
    is_pattern: bool,
    /// What a cell is multiplied by to give the one across the diagonal, which is not listed.
    mirror: Option<f64>,
}

impl Header {
    fn new(banner: &str, (line, sizes): Line<'_>) -> Result<Self, Fault> {
        let banner = banner.to_lowercase();
        let (is_dense, field, symmetry) = match banner.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "matrix", layout @ ("array" | "coordinate"), field, symmetry] => {
                (layout == "array", field, symmetry)
            }
            _ => {
                return Err(Fault::BadHeader(
                    "its first line must name a matrix, its layout, field and symmetry".to_owned(),
                ));
            }
        };
        if !matches!(
            (field, is_dense),
            ("real" | "double" | "integer" | "unsigned-integer", _) | ("pattern", false)
        ) {
            return Err(Fault::UnsupportedType(format!("{field} values")));
        }
        let mirror = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            other => return Err(Fault::BadHeader(format!("{other:?} is no symmetry"))),
        };
        let flaw = |what: &str| Fault::Line { line, what: what.to_owned() };
        let sizes = words(sizes)
            .map(whole)
            .collect::<Option<Vec<u64>>>()
            .filter(|sizes| sizes.len() == if is_dense { 2 } else { 3 });
        let sizes =
            sizes.ok_or_else(|| flaw("the numbers of rows, columns and any entries are needed"))?;
        let (shape, side) = (check_sparse_shape(sizes[0], sizes[1])?, sizes[0]);
        let entries = match mirror {
            Some(_) if side != sizes[1] => return Err(flaw("a symmetric matrix must be square")),
            _ if !is_dense => sizes[2],
            None => side * sizes[1],
            Some(factor) => side * (side - 1) / 2 + if factor > 0.0 { side } else { 0 },
        };
        check_memory(48.0 * entries as f64)?;
        Ok(Self { shape, entries, is_dense, is_pattern: field == "pattern", mirror })
    }

    /// A dense matrix's cells get their places later.
    fn cell(&self, (line, text): Line<'_>) -> Result<(u32, u32, f64), Fault> {
        let flaw = |what: String| Fault::Line { line, what };
        let mut words = words(text);
        let mut index = |count: usize| match words.next().and_then(whole) {
            Some(index) if (1..=count as u64).contains(&index) => Ok(index as u32 - 1),
            _ => Err(flaw(format!(
                "{:?} is no place in a matrix of {} × {}",
                excerpt(text),
                self.shape.0,
                self.shape.1
            ))),
        };
        let (row, column) =
            if self.is_dense { (0, 0) } else { (index(self.shape.0)?, index(self.shape.1)?) };
        let value = if self.is_pattern {
            Some(1.0)
        } else {
            words.next().and_then(|word| Decimal::Point.parse(word))
        };
        match value.filter(|_| words.next().is_none()) {
            Some(value) if value.is_infinite() => {
                Err(flaw(format!("the value in {:?} is infinite", excerpt(text))))
            }
            Some(value) => Ok((row, column, value)),
            None => Err(flaw(format!("{:?} does not end in one number", excerpt(text)))),
        }
    }

    fn cells(&self, lines: Run<'_>) -> Result<Vec<(u32, u32, f64)>, Fault> {
        lines.filter(is_data).map(|line| self.cell(line)).collect()
    }

    /// Column by column, and only the lower triangle if that is mirrored.
    fn dense_places(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.shape.1 as u32).flat_map(|column| {
            let top = self.mirror.map_or(0, |factor| column + u32::from(factor < 0.0));
            (top..self.shape.0 as u32).map(move |row| (row, column))
        })
    }
}

pub(super) fn read(input: Input) -> Result<SparseMatrix, Fault> {
    let (mut lines, mut banner, mut header, mut cells) =
        (Lines::new(input), None, None, Vec::new());
    while let Some(mut block) = lines.next_block()? {
        banner = banner.or_else(|| Some(String::from_utf8_lossy(block.next()?.1).into_owned()));
        if let (None, Some(banner)) = (&header, &banner) {
            header = block.find(is_data).map(|sizes| Header::new(banner, sizes)).transpose()?;
        }
        let Some(header) = &header else { continue };
        if !cells.is_empty() {
            // Not before the file has shown that it holds more than a header.
            cells.reserve_exact((header.entries as usize).saturating_sub(cells.len()));
        }
        for part in block.parse_parts(|lines| header.cells(lines))? {
            cells.extend_from_slice(&part);
        }
        if cells.len() as u64 > header.entries {
            return Err(Fault::Damaged(format!(
                "it has more than the {} entries that its header promises",
                header.entries
            )));
        }
    }
    let header = header.ok_or(Fault::NoRows)?;
    if (cells.len() as u64) < header.entries {
        return Err(Fault::Damaged(format!(
            "it ends after {} of the {} entries that its header promises",
            cells.len(),
            header.entries
        )));
    }
    if header.is_dense {
        cells
            .iter_mut()
            .zip(header.dense_places())
            .for_each(|(cell, place)| (cell.0, cell.1) = place);
    }
    if let Some(factor) = header.mirror {
        let across = cells
            .iter()
            .filter(|cell| cell.0 != cell.1)
            .map(|&(row, column, value)| (column, row, factor * value));
        cells.extend(across.collect::<Vec<_>>());
    }
    matrix_of_cells(header.shape, cells)
}
