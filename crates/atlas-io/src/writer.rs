//! Writing rows as text or NPY.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use atlas_linalg::MatrixView;
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::cell::label_of;
use crate::encode::TextStyle;
use crate::error::excerpt;
use crate::{AtomicFile, Cell, Decimal, Fault, IoError};

/// Cells formatted by one task, and tasks between two writes.
const TASK_CELLS: usize = 1 << 14;
const TASKS: usize = 16;
/// A float holds every whole number below this.
const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

enum Sink {
    File(AtomicFile),
    /// An array's header is written last, which a pipe does not allow.
    Spooled(File, AtomicFile),
    Gzip(Box<GzEncoder<AtomicFile>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text { delimiter: u8 },
    Npy,
}

/// Writes rows to a file in the format of its extension, or to standard output as CSV. The file
/// appears only when [`finish`](Self::finish) succeeds.
pub struct TableWriter {
    path: PathBuf,
    sink: Sink,
    format: Format,
    decimal: Decimal,
    width: usize,
    group: Option<usize>,
    rows: u64,
}

impl TableWriter {
    /// Opens `path`, or standard output for `None` and `-`. [`begin`](Self::begin) comes next.
    pub fn create(path: Option<&Path>) -> Result<Self, IoError> {
        let path = path.unwrap_or(Path::new("-"));
        let (sink, format) = open(path).map_err(|fault| fault.at(path))?;
        let path = if path == "-" { Path::new("standard output") } else { path }.to_owned();
        Ok(Self { path, sink, format, decimal: Decimal::Point, width: 0, group: None, rows: 0 })
    }

    /// Writes numbers with this mark, as in a file whose cells are passed through. CSV with
    /// decimal commas is separated by semicolons.
    pub fn with_decimal(mut self, decimal: Decimal) -> Self {
        if decimal == Decimal::Comma && self.format == (Format::Text { delimiter: b',' }) {
            self.format = Format::Text { delimiter: b';' };
        }
        Self { decimal, ..self }
    }

    /// Gives an array a third axis of this length, which divides the number of columns.
    pub fn in_groups_of(self, columns: usize) -> Self {
        Self { group: Some(columns), ..self }
    }

    /// Starts the table with these column names, which only text files keep.
    pub fn begin(&mut self, names: &[impl AsRef<str> + Sync]) -> Result<(), IoError> {
        self.width = names.len();
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        self.write_bytes(&match self.format {
            Format::Text { delimiter } => {
                TextStyle { delimiter, decimal: self.decimal }.header(&names)
            }
            Format::Npy => npy_header(0, 0, None),
        })
    }

    /// Adds the rows of `values`.
    pub fn write_matrix(&mut self, values: MatrixView<'_, f64>) -> Result<(), IoError> {
        self.write(values.rows(), |row, column| Cell::Number(values.row(row)[column]))
    }

    /// Adds `rows` rows, asking for each `cell(row, column)`.
    pub fn write<'a>(
        &mut self,
        rows: usize,
        cell: impl Fn(usize, usize) -> Cell<'a> + Sync,
    ) -> Result<(), IoError> {
        let (format, decimal, width) = (self.format, self.decimal, self.width);
        let task_rows = (TASK_CELLS / width.max(1)).max(1);
        let encode = |start: usize| {
            let cells =
                (start..rows.min(start + task_rows)).map(|row| (0..width).map(move |at| (row, at)));
            let cells = cells.map(|row| row.map(|(row, column)| cell(row, column)));
            match format {
                Format::Text { delimiter } => Ok(TextStyle { delimiter, decimal }.rows(cells)),
                Format::Npy => encode_array(cells.flatten(), decimal),
            }
        };
        let starts: Vec<usize> = (0..rows).step_by(task_rows).collect();
        for wave in starts.chunks(TASKS) {
            for bytes in wave.par_iter().copied().map(encode).collect::<Vec<_>>() {
                self.write_bytes(&bytes.map_err(|fault| fault.at(&self.path))?)?;
            }
        }
        self.rows += rows as u64;
        Ok(())
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), IoError> {
        let written = match &mut self.sink {
            Sink::Spooled(out, _) => out.write_all(bytes),
            Sink::File(out) => out.write_all(bytes),
            Sink::Gzip(out) => out.write_all(bytes),
        };
        written.map_err(|error| Fault::from(error).at(&self.path))
    }

    /// Completes the file and puts it in its place.
    pub fn finish(self) -> Result<(), IoError> {
        let header = npy_header(self.rows, self.width, self.group);
        let finish = || match self.sink {
            Sink::Gzip(out) => out.finish()?.commit(),
            Sink::Spooled(mut spool, mut out) => {
                out.write_all(&header)?;
                spool.seek(io::SeekFrom::Start(header.len() as u64))?;
                io::copy(&mut spool, &mut out)?;
                out.commit()
            }
            Sink::File(mut out) => {
                if self.format == Format::Npy {
                    out.rewind()?;
                    out.write_all(&header)?;
                }
                out.commit()
            }
        };
        finish().map_err(|error| Fault::from(error).at(&self.path))
    }
}

fn open(path: &Path) -> Result<(Sink, Format), Fault> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (name, is_gzip) = name.strip_suffix(".gz").map_or((&*name, false), |name| (name, true));
    let format = match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("csv") | None => Format::Text { delimiter: b',' },
        Some("tsv" | "txt") => Format::Text { delimiter: b'\t' },
        Some("npy") if !is_gzip => Format::Npy,
        Some(_) => return Err(Fault::UnknownExtension),
    };
    let file = AtomicFile::create(path)?;
    let sink = if is_gzip {
        Sink::Gzip(Box::new(GzEncoder::new(file, Compression::fast())))
    } else if format == Format::Npy && !file.is_seekable() {
        Sink::Spooled(tempfile::tempfile()?, file)
    } else {
        Sink::File(file)
    };
    Ok((sink, format))
}

/// Always 128 bytes, so that the number of rows can be filled in at the end.
fn npy_header(rows: u64, columns: usize, group: Option<usize>) -> Vec<u8> {
    let columns =
        group.map_or(columns.to_string(), |group| format!("{}, {group}", columns / group));
    let fields =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes()].concat()
}

fn encode_array<'a>(
    cells: impl Iterator<Item = Cell<'a>>,
    decimal: Decimal,
) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    for cell in cells {
        let refuse = || Fault::TextInArray(excerpt(label_of(cell).as_bytes()));
        let value = cell.number(decimal).ok_or_else(refuse)?;
        // A class such as `NA` is no gap, and a long id would be rounded to another.
        let is_lost = match cell {
            Cell::Text(_) if value.is_nan() => !label_of(cell).is_empty(),
            Cell::Number(_) => false,
            _ if value.abs() < EXACT => false,
            _ => label_of(cell).parse::<i128>().is_ok_and(|whole| whole != value as i128),
        };
        if is_lost {
            return Err(refuse());
        }
        bytes.extend(value.to_le_bytes());
    }
    Ok(bytes)
}
