//! Binary arrays: NPY and IDX. The first axis counts rows, and the others are flattened.

use std::cmp::Ordering;
use std::io::Read;

use atlas_linalg::check_memory;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Opened, Shape, Source, check_shape};
use crate::input::{Content, Input, read_up_to};
use crate::{Cell, Fault};

/// NumPy's own limit when it loads a file.
const LONGEST_NPY_HEADER: usize = 10_000;

/// The size of one value, and how to turn a run of them into numbers.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub(super) size: usize,
    pub(super) decode: fn(&[u8], &mut [f64]),
}

impl Encoding {
    pub(super) fn new(kind: TypeChar, size: u64, big_endian: bool) -> Option<Self> {
        macro_rules! decoder {
            ($type:ty, $widen:expr) => {
                if big_endian {
                    decoder!($type, $widen, from_be_bytes)
                } else {
                    decoder!($type, $widen, from_le_bytes)
                }
            };
            ($type:ty, $widen:expr, $from_bytes:ident) => {
                |bytes: &[u8], out: &mut [f64]| {
                    let values =
                        bytes.as_chunks().0.iter().map(|&value| <$type>::$from_bytes(value));
                    out.iter_mut().zip(values.map($widen)).for_each(|(out, value)| *out = value);
                }
            };
        }
        let decode: fn(&[u8], &mut [f64]) = match (kind, size) {
            (TypeChar::Uint | TypeChar::Bool, 1) => decoder!(u8, f64::from),
            (TypeChar::Uint, 2) => decoder!(u16, f64::from),
            (TypeChar::Uint, 4) => decoder!(u32, f64::from),
            (TypeChar::Uint, 8) => decoder!(u64, |x| x as f64),
            (TypeChar::Int, 1) => decoder!(i8, f64::from),
            (TypeChar::Int, 2) => decoder!(i16, f64::from),
            (TypeChar::Int, 4) => decoder!(i32, f64::from),
            (TypeChar::Int, 8) => decoder!(i64, |x| x as f64),
            (TypeChar::Float, 2) => decoder!(half::f16, f64::from),
            (TypeChar::Float, 4) => decoder!(f32, f64::from),
            (TypeChar::Float, 8) => decoder!(f64, f64::from),
            _ => return None,
        };
        Some(Self { size: size as usize, decode })
    }
}

fn npy_header(start: &[u8], input: impl Read) -> Result<NpyHeader, Fault> {
    // npyz allocates what the header claims and parses nested brackets by recursion.
    let length = match *start {
        [_, _, _, _, _, _, 1, _, a, b, ..] => u32::from_le_bytes([a, b, 0, 0]),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]),
        _ => 0,
    } as usize;
    if length > LONGEST_NPY_HEADER {
        return Err(Fault::BadHeader(format!("it claims {length} bytes")));
    }
    if start.iter().skip(10).take(length).filter(|byte| b"([{".contains(byte)).count() > 4 {
        return Err(Fault::UnsupportedType("records".to_owned()));
    }
    if memchr::memmem::find(&start[..start.len().min(10 + length)], b"'|O'").is_some() {
        return Err(Fault::Pickled);
    }
    NpyHeader::from_reader(input).map_err(|error| Fault::BadHeader(error.to_string()))
}

/// The strings of an NPY file that has one row or column of them; `None` if it holds no strings.
pub(crate) fn npy_strings(content: &mut Content) -> Result<Option<Vec<String>>, Fault> {
    let header = npy_header(&content.start, &content.start[..])?;
    let DType::Plain(plain) = header.dtype() else { return Ok(None) };
    let (is_wide, big_endian) =
        (plain.type_char() == TypeChar::UnicodeStr, plain.endianness() == Endianness::Big);
    if !is_wide && plain.type_char() != TypeChar::ByteStr {
        return Ok(None);
    }
    let (rows, width) = check_shape(header.shape())?;
    if rows > 1 && width > 1 {
        return Err(Fault::ManyLabelColumns);
    }
    let (count, size) = (
        rows * width as u64,
        plain.size_field().saturating_mul(if is_wide { 4 } else { 1 }).max(1),
    );
    let (length, mut bytes) = (count.saturating_mul(size), Vec::new());
    npy_header(&content.start, &mut content.input)?;
    // Reading past the end also has any checksum checked.
    match read_up_to(&mut content.input, length.saturating_add(1), &mut bytes)?.cmp(&length) {
        Ordering::Less => return Err(Fault::Truncated { rows }),
        Ordering::Greater => return Err(Fault::Overlong { rows }),
        Ordering::Equal => {}
    }
    check_memory(56.0 * count as f64)?;
    let letter = |&code: &[u8; 4]| {
        let code = if big_endian { u32::from_be_bytes(code) } else { u32::from_le_bytes(code) };
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
    };
    let text = |cell: &[u8]| -> String {
        let padded = if is_wide {
            cell.as_chunks().0.iter().map(letter).collect()
        } else {
            String::from_utf8_lossy(cell)
        };
        padded.trim_end_matches('\0').to_owned()
    };
    Ok(Some(bytes.chunks(size as usize).map(text).collect()))
}

pub(super) struct ArraySource {
    input: Input,
    encoding: Encoding,
    rows: u64,
    rows_left: u64,
    width: usize,
    /// The lengths of all axes but the first.
    item_shape: Vec<usize>,
    bytes: Vec<u8>,
    /// The rows read last.
    values: Vec<f64>,
}

impl ArraySource {
    pub(super) fn open_npy(Content { start, mut input, .. }: Content) -> Result<Self, Fault> {
        let header = npy_header(&start, &mut input)?;
        let encoding = match header.dtype() {
            DType::Plain(plain) => Encoding::new(
                plain.type_char(),
                plain.size_field(),
                plain.endianness() == Endianness::Big,
            ),
            _ => None,
        };
        let encoding = encoding.ok_or_else(|| Fault::UnsupportedType(header.dtype().descr()))?;
        let mut source = Self::new(input, encoding, header.shape())?;
        if header.order() == Order::Fortran {
            source.reorder(header.shape())?;
        }
        Ok(source)
    }

    pub(super) fn open_idx(mut input: Input) -> Result<Self, Fault> {
        let mut word = || {
            let mut word = [0; 4];
            input
                .read_exact(&mut word)
                .map(|()| word)
                .map_err(|error| Fault::BadHeader(error.to_string()))
        };
        let [_, _, code, axes] = word()?;
        let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(word()?).into()));
        let shape = shape.collect::<Result<Vec<u64>, Fault>>()?;
        let (kind, size) = match code {
            0x08 => (TypeChar::Uint, 1),
            0x09 => (TypeChar::Int, 1),
            0x0b => (TypeChar::Int, 2),
            0x0c => (TypeChar::Int, 4),
            0x0d => (TypeChar::Float, 4),
            _ => (TypeChar::Float, 8),
        };
        Self::new(input, Encoding::new(kind, size, true).ok_or(Fault::UnknownFormat)?, &shape)
    }

    pub(super) fn new(input: Input, encoding: Encoding, shape: &[u64]) -> Result<Self, Fault> {
        let (rows, width) = check_shape(shape)?;
        let (bytes, values) = (Vec::new(), Vec::new());
        let item_shape = shape.iter().skip(1).map(|&length| length as usize).collect();
        Ok(Self { input, encoding, rows, rows_left: rows, width, item_shape, bytes, values })
    }

    fn read_bytes(&mut self, rows: u64) -> Result<(), Fault> {
        let length = rows * (self.width * self.encoding.size) as u64;
        self.bytes.clear();
        if read_up_to(&mut self.input, length, &mut self.bytes)? < length {
            return Err(Fault::Truncated { rows: self.rows });
        }
        // Reading to the end also makes gzip verify its checksum.
        if rows == self.rows_left && self.input.read(&mut [0])? > 0 {
            return Err(Fault::Overlong { rows: self.rows });
        }
        Ok(())
    }

    /// Loads an array whose first axis varies fastest, and serves it row by row.
    pub(super) fn reorder(&mut self, shape: &[u64]) -> Result<(), Fault> {
        self.read_bytes(self.rows)?;
        let (size, mut stride, mut offsets) = (self.encoding.size, self.rows as usize, vec![0]);
        for length in shape[1..].iter().map(|&length| length as usize) {
            offsets = offsets
                .iter()
                .flat_map(|start| (0..length).map(move |at| start + at * stride))
                .collect();
            stride *= length;
        }
        check_memory(self.bytes.len() as f64)?;
        let mut by_rows = Vec::with_capacity(self.bytes.len());
        for row in 0..self.rows as usize {
            for offset in &offsets {
                by_rows.extend_from_slice(&self.bytes[(row + offset) * size..][..size]);
            }
        }
        (self.input, self.bytes) = (Box::new(std::io::Cursor::new(by_rows)), Vec::new());
        Ok(())
    }

    pub(super) fn opened(self) -> Opened {
        let column_bytes = self.rows as f64 * self.encoding.size.min(4) as f64;
        let shape =
            Shape { item: self.item_shape.clone(), column_bytes, ..Shape::of_numbers(self.width) };
        (Box::new(self), shape)
    }

    /// All the values, row by row.
    pub(super) fn into_values(mut self) -> Result<Vec<f64>, Fault> {
        self.read_rows(usize::MAX)?;
        Ok(self.values)
    }
}

impl Source for ArraySource {
    fn read_rows(&mut self, most: usize) -> Result<usize, Fault> {
        let rows = self.rows_left.min(most as u64);
        self.read_bytes(rows)?;
        self.rows_left -= rows;
        check_memory(8.0 * rows as f64 * self.width as f64)?;
        self.values.resize(rows as usize * self.width, 0.0);
        (self.encoding.decode)(&self.bytes, &mut self.values);
        Ok(rows as usize)
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        Cell::Number(self.values[row * self.width + column])
    }

    fn read_features(&self, row: usize, positions: &[usize], out: &mut [f64]) {
        let row = &self.values[row * self.width..][..self.width];
        out.iter_mut().zip(positions).for_each(|(out, &at)| *out = row[at]);
    }
}
