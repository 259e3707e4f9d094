//! Each format as a source of rows.

mod arff;
mod array;
mod folder;
mod identifiers;
mod images;
mod libsvm;
mod lines;
mod market;
mod matlab;
mod npz;
mod parquet;
mod pixels;
mod sheet;
mod sparse;
mod tenx;
mod text;
mod transposed;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use atlas_linalg::SparseRow;

pub(crate) use self::array::npy_strings;
pub(crate) use self::folder::Folder;
pub(crate) use self::identifiers::{is_identifier_name, is_label_name};
pub(crate) use self::sheet::open as open_sheet;
pub use self::text::Decimal;
pub(crate) use self::text::{Content as CellContent, Record, Supply, Text, any_number};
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

    /// Whether it is read by the rules for text, where nothing says which numbers are names.
    fn is_text(&self) -> bool {
        false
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
    /// The column that the format itself calls the labels.
    pub(crate) label: Option<usize>,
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
        self.label = self.label.or((kind == ColumnKind::Label).then_some(self.columns.len()));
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

/// Some libraries assert what they read.
fn guarded<T>(read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Fault::damaged("it cannot be decoded")))
}

/// A file whose format is known.
pub(crate) enum File {
    Text(Content),
    Libsvm(Content),
    Market(Content),
    Arff(Content),
    Npy(Content),
    Idx(Content),
    Parquet(Content),
    Matlab(Content),
    Npz(npz::Archive),
    Workbook(std::fs::File, sheet::Kind),
}

fn refusal(start: &[u8]) -> Option<&'static str> {
    let starts = |magic: &[u8]| start.starts_with(magic);
    Some(if starts(b"MATLAB 7.3") {
        "a MATLAB v7.3 file; save it again with save(NAME, '-v7')"
    } else if starts(b"MATLAB 5.0 MAT") && !matlab::is_header(start) {
        "a MAT-file whose header is damaged"
    } else if starts(b"\x89HDF") {
        "an HDF5 file; save its matrix as NPY, NPZ or Matrix Market, or use the Python package"
    } else if starts(b"{\"") || starts(b"[{\"") {
        "JSON; save the table as CSV or Parquet"
    } else if starts(b"\xfd7zXZ") {
        "an xz file; decompress it first"
    } else if starts(b"\x89PNG") || starts(b"\xff\xd8\xff") {
        "a single image; give the folder that holds the images"
    } else {
        return None;
    })
}

impl File {
    /// Tells the format from the content. With it comes the array or sheet that `FILE:NAME` picks.
    pub(crate) fn recognise(path: &Path) -> Result<(Self, Option<String>), Fault> {
        let (path, member) = split_member(path);
        let content = Content::open(&path)?;
        let (start, is_whole) = (&content.start[..], content.start.len() < PEEK_BYTES);
        refusal(start).map_or(Ok(()), |what| Err(Fault::OtherFormat(what)))?;
        let text = decode_text(start.to_vec())?;
        let file = match start {
            [0, 0, 0x08 | 0x09 | 0x0b..=0x0e, 1..=u8::MAX, ..] => Self::Idx(content),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy(content),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Workbook(content.into_file()?, sheet::Kind::Xls),
            [b'P', b'K', 3, 4, ..] => {
                let mut archive = npz::Archive::new(content.into_file()?)?;
                match archive.workbook()? {
                    Some(kind) => Self::Workbook(archive.into_file(), kind),
                    None => Self::Npz(archive),
                }
            }
            [b'P', b'A', b'R', b'1', ..] if start.contains(&0) => Self::Parquet(content),
            _ if matlab::is_header(start) => Self::Matlab(content),
            _ if market::is_header(&text) => Self::Market(content),
            _ if arff::is_start(&text, is_whole) => Self::Arff(content),
            _ if libsvm::is_start(&text, is_whole) => Self::Libsvm(content),
            _ => Self::Text(content),
        };
        if member.is_some() && !matches!(file, Self::Matlab(_) | Self::Npz(_) | Self::Workbook(..))
        {
            return Err(Fault::NoMembers);
        }
        Ok((file, member))
    }

    pub(crate) fn open(
        self,
        member: Option<&str>,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Opened, Fault> {
        match self {
            Self::Text(content) => text::open(content.input, options, like),
            Self::Libsvm(content) => libsvm::open(content.input, options, like),
            Self::Market(content) => {
                market::read(content.input).map(sparse::SparseSource::of_matrix)
            }
            Self::Arff(content) => arff::open(content.input),
            Self::Npy(content) => Ok(array::ArraySource::open_npy(content)?.opened()),
            Self::Idx(content) => Ok(array::ArraySource::open_idx(content.input)?.opened()),
            Self::Parquet(content) => parquet::open(content.into_file()?),
            Self::Matlab(content) => matlab::open(content.input, member),
            Self::Npz(archive) => archive.open(member),
            Self::Workbook(file, kind) => text::open_records(
                Box::new(open_sheet(file, kind, member, options)?),
                None,
                options,
                like,
            ),
        }
    }
}

/// `like` settles what a file leaves open: a LIBSVM file's width, the colours of images, and a
/// header of numbers.
pub(crate) fn open(
    path: &Path,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    if path.is_dir() {
        return Folder::survey(path)?.open(path, options, like);
    }
    let (file, member) = File::recognise(path)?;
    file.open(member.as_deref(), options, like)
}
