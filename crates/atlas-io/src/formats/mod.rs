//! Each format as a source of rows.

mod array;
mod identifiers;
mod images;
mod libsvm;
mod lines;
mod market;
mod matlab;
mod npz;
mod parquet;
mod sparse;
mod text;
mod transposed;

use std::path::Path;

use atlas_linalg::SparseRow;

pub(crate) use self::array::npy_strings;
pub(crate) use self::images::image_files;
pub use self::text::Decimal;
pub(crate) use self::transposed::transposed;
use crate::columns::Origin;
use crate::input::{Content, PEEK_BYTES, split_member};
use crate::{Cell, Column, ColumnKind, Fault, Features, ReadOptions, decode_text};

pub(crate) const MOST_COLUMNS: u64 = 10_000_000;
const MOST_VALUES: u64 = 10_000_000_000_000;

/// Rows count within the batch that was read last.
pub(crate) trait Source: Send + Sync {
    /// Reads a batch of up to `most` rows, and returns their number: zero at the end.
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault>;

    fn cell(&self, row: usize, column: usize) -> Cell<'_>;

    /// A word is marked as infinite here, and told apart when that is reported.
    fn read_features(&self, row: usize, positions: &[usize], out: &mut [f64]) {
        for (out, &at) in out.iter_mut().zip(positions) {
            *out = self.cell(row, at).number(self.decimal()).unwrap_or(f64::INFINITY);
        }
    }

    /// Only for a source that [is sparse](Shape::is_sparse).
    fn sparse_row(&self, _row: usize) -> SparseRow<'_> {
        (&[], &[])
    }

    /// Where in its file a row is.
    fn line(&self, _row: usize) -> Option<u64> {
        None
    }

    fn decimal(&self) -> Decimal {
        Decimal::Point
    }

    /// What was passed over so far, in words.
    fn passed_over(&self) -> Option<String> {
        None
    }
}

/// What is known of a file before its rows are read.
#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) columns: Vec<Column>,
    /// The lengths of an array's axes after the first.
    pub(crate) item: Vec<usize>,
    pub(crate) is_sparse: bool,
    /// The least memory that each whole column will take.
    pub(crate) column_bytes: f64,
    pub(crate) origin: Origin,
}

pub(crate) type Opened = (Box<dyn Source>, Shape);

impl Shape {
    fn of_numbers(width: usize) -> Self {
        Self {
            columns: vec![Column { name: None, kind: ColumnKind::Numbers }; width],
            ..Self::default()
        }
    }

    fn with_column(mut self, name: &str, kind: ColumnKind) -> Self {
        self.columns.push(Column { name: Some(name.to_owned()), kind });
        self
    }
}

/// The number of rows, and of values in each, if a file may claim this shape.
fn check_shape(shape: &[u64]) -> Result<(u64, usize), Fault> {
    let (&rows, item) = shape.split_first().ok_or(Fault::NoRows)?;
    let width = item.iter().fold(1_u64, |product, &length| product.saturating_mul(length));
    if width > MOST_COLUMNS || rows.saturating_mul(width) > MOST_VALUES {
        return Err(Fault::TooLarge(shape.to_vec()));
    }
    if rows == 0 || width == 0 {
        return Err(if rows == 0 { Fault::NoRows } else { Fault::NoFeatures });
    }
    Ok((rows, width as usize))
}

/// The place among `names` of the array that is wanted, or of the only one.
fn pick(names: &[String], wanted: Option<&str>) -> Result<usize, Fault> {
    let found = match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted),
        None => (names.len() == 1).then_some(0),
    };
    found.ok_or_else(|| match names {
        [] => Fault::NoRows,
        _ => Fault::WhichArray(names.iter().take(20).cloned().collect()),
    })
}

pub(crate) enum Format {
    Text,
    Libsvm,
    Market,
    Npy,
    Idx,
    Npz,
    Parquet,
    Matlab,
}

impl Format {
    pub(crate) fn of(start: &[u8]) -> Result<Self, Fault> {
        let starts = |magic: &[u8]| start.starts_with(magic);
        let is_binary = start.contains(&0);
        let refusal = if starts(b"MATLAB 7.3") {
            "a MATLAB v7.3 file; save it again with save(NAME, '-v7')"
        } else if starts(b"MATLAB 5.0 MAT") && !matlab::is_header(start) {
            "a MAT-file whose header is damaged"
        } else if starts(b"\x89HDF") {
            "an HDF5 file; save its matrix as NPY, NPZ or Matrix Market, or use the Python package"
        } else if starts(b"\xfd7zXZ") {
            "an xz file; decompress it first"
        } else if starts(b"\xd0\xcf\x11\xe0") {
            "a spreadsheet; save it as CSV"
        } else if starts(b"\x89PNG") || starts(b"\xff\xd8\xff") {
            "a single image; give the folder that holds the images"
        } else {
            let text = decode_text(start.to_vec())?;
            return Ok(match start {
                [0, 0, 0x08 | 0x09 | 0x0b..=0x0e, 1..=u8::MAX, ..] => Self::Idx,
                _ if starts(b"\x93NUMPY") => Self::Npy,
                _ if starts(b"PK\x03\x04") => Self::Npz,
                _ if starts(b"PAR1") && is_binary => Self::Parquet,
                _ if matlab::is_header(start) => Self::Matlab,
                _ if market::is_header(&text) => Self::Market,
                _ if libsvm::is_start(&text, start.len() < PEEK_BYTES) => Self::Libsvm,
                _ => Self::Text,
            });
        };
        Err(Fault::OtherFormat(refusal))
    }

    pub(crate) fn open(
        self,
        content: Content,
        member: Option<&str>,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Opened, Fault> {
        match self {
            Self::Npz => npz::open(content.into_file()?, member),
            Self::Matlab => matlab::open(content.input, member),
            _ if member.is_some() => Err(Fault::NoMembers),
            Self::Text => text::open(content.input, options),
            Self::Libsvm => libsvm::open(content.input, options, like),
            Self::Market => market::open(content.input),
            Self::Npy => Ok(array::ArraySource::open_npy(content)?.opened()),
            Self::Idx => Ok(array::ArraySource::open_idx(content.input)?.opened()),
            Self::Parquet => parquet::open(content.into_file()?),
        }
    }
}

/// `like` settles what a file leaves open: a LIBSVM file's width, and the colours of images.
pub(crate) fn open(
    path: &Path,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    if path.is_dir() {
        return images::open(path, options, like);
    }
    let (file, member) = split_member(path);
    let content = Content::open(&file)?;
    let format = Format::of(&content.start)?;
    format.open(content, member.as_deref(), options, like)
}
