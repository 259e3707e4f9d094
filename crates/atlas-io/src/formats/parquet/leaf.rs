//! One column of a Parquet schema, and its values as cells.

use std::sync::Mutex;

use atlas_linalg::check_memory;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use crate::formats::identifiers::kind_of_numbers;
use crate::{Cell, ColumnKind, Decimal, Fault};

#[derive(Clone)]
enum Value {
    Number(f64),
    Whole(u64),
    Text(Box<[u8]>),
}

enum Values {
    /// Most columns, in a third of the memory.
    Floats(Vec<f64>),
    Mixed(Vec<Value>),
}

/// A column with the rows that were read last.
pub(super) struct Leaf {
    /// Its place among the file's leaves.
    pub(super) number: usize,
    about: ColumnDescPtr,
    /// The values in each row; for lists, zero until one has been read.
    pub(super) width: usize,
    /// In a mutex only to be `Sync`.
    reader: Mutex<Option<ColumnReader>>,
    values: Values,
}

impl Leaf {
    pub(super) fn new(number: usize, about: &ColumnDescPtr) -> Self {
        let (width, values) = (usize::from(about.max_rep_level() == 0), Values::Floats(Vec::new()));
        Self { number, about: about.clone(), width, reader: Mutex::new(None), values }
    }

    pub(super) fn start(&mut self, reader: ColumnReader) {
        self.reader = Mutex::new(Some(reader));
    }

    pub(super) fn is_list(&self) -> bool {
        self.about.max_rep_level() > 0
    }

    pub(super) fn name(&self) -> String {
        let is_wrapper = |&(depth, part): &(usize, &String)| {
            self.is_list() && depth > 0 && ["list", "element", "item", "array"].contains(&&**part)
        };
        let parts = self.about.path().parts().iter().enumerate().filter(|part| !is_wrapper(part));
        parts.map(|part| part.1.as_str()).collect::<Vec<_>>().join(".")
    }

    /// What the column holds, judged by the `rows` that were read.
    pub(super) fn kind(&self, rows: usize) -> ColumnKind {
        let cells = (0..rows).map(|row| self.cell(row, 0).number(Decimal::Point));
        if self.is_text() {
            ColumnKind::Text
        } else if self.is_list() {
            ColumnKind::Numbers
        } else {
            kind_of_numbers(&self.name(), cells)
        }
    }

    #[inline]
    pub(super) fn cell(&self, row: usize, place: usize) -> Cell<'_> {
        let at = row * self.width + place;
        match &self.values {
            Values::Floats(values) => Cell::Number(values[at]),
            Values::Mixed(values) => match &values[at] {
                Value::Number(value) => Cell::Number(*value),
                Value::Whole(value) => Cell::Whole(*value),
                Value::Text(text) => Cell::Text(text),
            },
        }
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<(), Fault> {
        let mut reader = self.reader.get_mut().ok().and_then(Option::take).ok_or(Fault::NoRows)?;
        let (about, is_text) = (&self.about, self.is_text());
        let none = if is_text { Value::Text(Box::default()) } else { Value::Number(f64::NAN) };
        let values = match &mut reader {
            ColumnReader::FloatColumnReader(reader) => {
                Values::Floats(self.decode(reader, rows, f64::NAN, f64::from)?)
            }
            ColumnReader::DoubleColumnReader(reader) => {
                Values::Floats(self.decode(reader, rows, f64::NAN, |x| x)?)
            }
            ColumnReader::BoolColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| Value::Whole(x.into()))?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| {
                    self.integer(x.into(), (x as u32).into(), || Field::convert_int32(about, x))
                })?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| {
                    self.integer(x, x as u64, || Field::convert_int64(about, x))
                })?)
            }
            ColumnReader::Int96ColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| {
                    self.bytes(Field::convert_int96(about, x).to_string().as_bytes())
                })?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| self.bytes(x.data()))?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                Values::Mixed(self.decode(reader, rows, none, |x| self.bytes(x.data()))?)
            }
        };
        let count = match &values {
            Values::Floats(values) => values.len(),
            Values::Mixed(values) => values.len(),
        };
        (self.values, self.width) = (values, count / rows);
        self.start(reader);
        Ok(())
    }

    /// The next `rows` rows, with `none` for each value that is missing, alone or with its list.
    fn decode<T: DataType, V: Clone>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        none: V,
        convert: impl Fn(T::T) -> V,
    ) -> Result<Vec<V>, Fault> {
        let (mut depths, mut repeats, mut given) = (Vec::new(), Vec::new(), Vec::new());
        let (found, ..) = reader
            .read_records(rows, Some(&mut depths), Some(&mut repeats), &mut given)
            .map_err(Fault::damaged)?;
        if found < rows {
            return Err(Fault::Damaged("a column has too few rows".to_owned()));
        }
        let mut given = given.into_iter().map(convert);
        if !self.is_list() && given.len() == rows {
            return Ok(given.collect());
        }
        repeats.resize(depths.len(), 0);
        let full = self.about.max_def_level();
        let lists = || {
            let lengths = repeats.chunk_by(|_, &next| next > 0).map(<[i16]>::len);
            lengths.scan(&depths[..], |depths, length| depths.split_off(..length))
        };
        if lists().count() != rows {
            return Err(Fault::Damaged("a list is split between pages".to_owned()));
        }
        let is_given = |list: &[i16]| list.len() > 1 || list[0] == full;
        let first_width = || lists().find(|list| is_given(list)).map_or(0, <[i16]>::len);
        let width = if self.width > 0 { self.width } else { first_width() };
        check_memory(size_of::<V>() as f64 * rows as f64 * width as f64)?;
        let mut values = Vec::new();
        for list in lists() {
            if list.len() != width && is_given(list) {
                return Err(Fault::UnevenLists(self.name()));
            }
            let value = |at: usize| (list.get(at) == Some(&full)).then(|| given.next()).flatten();
            values.extend((0..width).map(value).map(|value| value.unwrap_or_else(|| none.clone())));
        }
        Ok(values)
    }

    fn is_time(&self) -> bool {
        use ConvertedType::{DATE, TIME_MICROS, TIME_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_MILLIS};
        matches!(
            self.about.logical_type_ref(),
            Some(LogicalType::Time(_) | LogicalType::Timestamp(_))
        ) || matches!(
            self.about.converted_type(),
            DATE | TIME_MICROS | TIME_MILLIS | TIMESTAMP_MICROS | TIMESTAMP_MILLIS
        ) || self.about.physical_type() == Type::INT96
    }

    fn is_decimal(&self) -> bool {
        self.about.converted_type() == ConvertedType::DECIMAL
    }

    fn is_half(&self) -> bool {
        matches!(self.about.logical_type_ref(), Some(LogicalType::Float16))
    }

    fn is_text(&self) -> bool {
        let is_bytes =
            matches!(self.about.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
        self.is_time() || (is_bytes && !self.is_decimal() && !self.is_half())
    }

    fn bytes(&self, bytes: &[u8]) -> Value {
        match *bytes {
            [first, ref rest @ ..] if self.is_decimal() => {
                let digits = rest.iter().fold(i128::from(first as i8), |sum, &byte| {
                    sum.saturating_mul(256).saturating_add(byte.into())
                });
                Value::Number(digits as f64 / 10_f64.powi(self.about.type_scale()))
            }
            [low, high] if self.is_half() => {
                Value::Number(half::f16::from_le_bytes([low, high]).into())
            }
            _ => Value::Text(bytes.into()),
        }
    }

    fn integer(&self, value: i64, unsigned: u64, field: impl FnOnce() -> Field) -> Value {
        use ConvertedType::{DATE, DECIMAL, TIMESTAMP_MICROS, TIMESTAMP_MILLIS, UINT_32, UINT_64};
        match self.about.converted_type() {
            DECIMAL => self.bytes(&value.to_be_bytes()),
            DATE | TIMESTAMP_MICROS | TIMESTAMP_MILLIS => {
                Value::Text(field().to_string().into_bytes().into())
            }
            UINT_32 | UINT_64 => Value::Whole(unsigned),
            // Nanoseconds have no converted type.
            _ if value % 1000 == 0
                && matches!(self.about.logical_type_ref(), Some(LogicalType::Timestamp(_))) =>
            {
                Value::Text(Field::TimestampMicros(value / 1000).to_string().into_bytes().into())
            }
            // As text, since a float would round it.
            _ if value < -(1 << f64::MANTISSA_DIGITS) => {
                Value::Text(value.to_string().into_bytes().into())
            }
            _ => u64::try_from(value).map_or(Value::Number(value as f64), Value::Whole),
        }
    }
}
