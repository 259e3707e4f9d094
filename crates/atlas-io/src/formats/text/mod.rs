//! Tables whose cells are text. The rules for them are in `docs/formats.md`.

mod dialect;
mod header;
mod layout;
mod number;
mod numeric_names;
mod record;
mod records;
mod sample;
mod source;
mod tidy;

pub(crate) use self::dialect::Text;
use self::layout::Layout;
pub use self::number::Decimal;
pub(crate) use self::number::{Content, any_number};
pub(super) use self::numeric_names::starts_with_names;
pub(crate) use self::record::{Record, Supply};
use self::sample::Sample;
pub(super) use self::source::TextSource;
use super::{Opened, Shape, check_shape};
use crate::input::Input;
use crate::{Fault, Features, ReadOptions};

pub(super) fn open(
    input: Input,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    let text = Text::open(input, options.skip_lines)?;
    let delimiter = text.delimiter(options)?;
    open_records(Box::new(text.into_records(delimiter)), Some(delimiter), options, like)
}

/// The table in some records. Those of a sheet have no `delimiter`.
pub(super) fn open_records(
    mut supply: Box<dyn Supply>,
    delimiter: Option<u8>,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    let mut sample = Sample::take(&mut *supply)?;
    let layout = Layout::new(&sample, delimiter, options, like)?;
    check_shape(&[1, layout.columns.len() as u64])?;
    sample.records.drain(..layout.preamble);
    let decimal = options.decimal.map_or_else(|| sample.decimal(delimiter), Ok)?;
    let mut source = TextSource::new(sample.records, supply, layout.columns.len(), decimal);
    source.is_verbatim = delimiter.is_some();
    source.keeps_empty_rows = options.keep_empty_rows;
    Ok((Box::new(source), Shape { columns: layout.columns, ..Shape::default() }))
}
