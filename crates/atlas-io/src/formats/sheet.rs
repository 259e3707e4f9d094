//! Spreadsheets: XLSX, XLSB, XLS and ODS. A sheet is read by the rules for text.

use std::fs::File;
use std::io::{BufReader, Seek, Write};

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};

use super::guarded;
use super::text::{Record, Supply};
use crate::input::Growth;
use crate::{Decimal, Fault, ReadOptions};

/// The size of a sheet in Excel and LibreOffice.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

type Workbook = Sheets<BufReader<File>>;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

impl Kind {
    fn open(self, file: File) -> Result<Workbook, calamine::Error> {
        let file = BufReader::new(file);
        Ok(match self {
            Self::Xlsx => Sheets::Xlsx(Reader::new(file)?),
            Self::Xlsb => Sheets::Xlsb(Reader::new(file)?),
            Self::Xls => Sheets::Xls(Reader::new(file)?),
            Self::Ods => Sheets::Ods(Reader::new(file)?),
        })
    }
}

struct Stored {
    row: u32,
    column: u32,
    /// Where its text ends.
    end: usize,
    is_text: bool,
}

/// The cells that a sheet stores, as text and row by row.
#[derive(Default)]
pub(crate) struct Sheet {
    cells: Vec<Stored>,
    text: Vec<u8>,
    has_numbers: bool,
    /// The first and the last column that hold anything, and the last row that does.
    columns: Option<(u32, u32)>,
    last_row: u32,
    growth: Growth,
    /// The next row to read, its first cell, and the rows so far that stored none.
    next: (u32, usize),
    blank_rows: usize,
}

fn write_time(out: &mut Vec<u8>, time: &ExcelDateTime) -> std::io::Result<()> {
    if time.is_duration() {
        let seconds = (time.as_f64() * 86_400.0).round() as i64;
        return write!(
            out,
            "{}:{:02}:{:02}",
            seconds / 3600,
            seconds.abs() / 60 % 60,
            seconds.abs() % 60
        );
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let (has_date, has_clock) = (time.as_f64() >= 1.0, time.as_f64().fract() != 0.0);
    let date = has_date.then(|| format!("{year:04}-{month:02}-{day:02}"));
    let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
    let clock =
        (has_clock || !has_date).then(|| format!("{hour:02}:{minute:02}:{second:02}{fraction}"));
    write!(out, "{}", [date, clock].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

impl Sheet {
    fn load(book: &mut Workbook, name: &str, decimal: Option<Decimal>) -> Result<Self, Fault> {
        let mut sheet = Self::default();
        if let Sheets::Xlsx(book) = book {
            // A range would have room for every cell up to the farthest that was ever touched.
            let mut cells = book.worksheet_cells_reader(name).map_err(Fault::damaged)?;
            while let Some(cell) = cells.next_cell().map_err(Fault::damaged)? {
                sheet.push(
                    cell.get_position(),
                    &DataRef::clone(cell.get_value()).into(),
                    decimal,
                )?;
            }
        } else {
            let range = book.worksheet_range(name).map_err(Fault::damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                sheet.push((top + row as u32, left + column as u32), value, decimal)?;
            }
        }
        Ok(sheet)
    }

    fn push(
        &mut self,
        (row, column): (u32, u32),
        value: &Data,
        decimal: Option<Decimal>,
    ) -> Result<(), Fault> {
        if self.cells.last().is_some_and(|last| (last.row, last.column) >= (row, column)) {
            return Err(Fault::damaged("the cells of a sheet are out of order"));
        }
        let (start, text) = (self.text.len(), &mut self.text);
        match value {
            Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e21 => {
                write!(text, "{value}")
            }
            Data::Float(value) => text.write_all(
                &decimal.unwrap_or(Decimal::Point).format(*value, &mut ryu::Buffer::new()),
            ),
            Data::Bool(value) => text.write_all(if *value { b"True" } else { b"False" }),
            Data::DateTime(time) => write_time(text, time),
            other => write!(text, "{other}"),
        }?;
        self.has_numbers |= matches!(value, Data::Int(_) | Data::Float(_));
        if self.text.len() > start {
            let (first, last) = self.columns.unwrap_or((column, column));
            (self.columns, self.last_row) = (Some((first.min(column), last.max(column))), row);
        }
        let is_text = matches!(value, Data::String(_)) && self.text.len() > start;
        self.cells.push(Stored { row, column, end: self.text.len(), is_text });
        let bytes = self.text.len() + size_of_val(&self.cells[..]);
        self.growth.check(bytes, bytes)
    }
}

impl Supply for Sheet {
    /// A row that stores no cell is a blank line, and one whose cells are empty a row of gaps.
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        let (row, start) = self.next;
        let Some((first, last)) = self.columns.filter(|_| start < self.cells.len()) else {
            return Ok(false);
        };
        let count = self.cells[start..].iter().take_while(|cell| cell.row == row).count();
        self.next = (row + 1, start + count);
        record.reset(u64::from(row) + 1);
        if count == 0 {
            self.blank_rows += usize::from(start > 0 && row < self.last_row);
            return Ok(true);
        }
        let mut texts = 0;
        for at in start..start + count {
            let cell = &self.cells[at];
            if (first..=last).contains(&cell.column) {
                (record.width()..(cell.column - first) as usize).for_each(|_| record.push(b""));
                record.push(
                    &self.text
                        [at.checked_sub(1).map_or(0, |before| self.cells[before].end)..cell.end],
                );
                texts += usize::from(cell.is_text);
            }
        }
        // Below the table there may be a million rows that are only formatted.
        let width = if row > self.last_row { (last - first + 1).min(2) } else { last - first + 1 };
        (record.width()..width as usize).for_each(|_| record.push(b""));
        record.is_quoted = texts == record.width();
        Ok(true)
    }

    fn passed_over(&self) -> Option<String> {
        (self.blank_rows > 0).then(|| format!("blank rows were passed over: {}", self.blank_rows))
    }
}

/// The sheet that `member` or the options name, or else the only one that holds data.
pub(crate) fn open(
    mut file: File,
    kind: Kind,
    member: Option<&str>,
    options: &ReadOptions,
) -> Result<Sheet, Fault> {
    file.rewind()?;
    let mut sheet = guarded(|| {
        let mut book = kind.open(file).map_err(Fault::damaged)?;
        match member.or(options.sheet.as_deref()) {
            Some(wanted) => {
                let name = named(book.sheet_names(), wanted)?;
                Sheet::load(&mut book, &name, options.decimal)
            }
            None => with_data(&mut book, options.decimal),
        }
    })?;
    let (_, last) = sheet.columns.ok_or(Fault::NoRows)?;
    if sheet.cells.last().is_some_and(|cell| cell.row >= MOST_ROWS) || last >= MOST_COLUMNS {
        return Err(Fault::damaged("a cell lies outside its sheet"));
    }
    let top = options.skip_lines.min(MOST_ROWS as usize) as u32;
    sheet.next = (top, sheet.cells.partition_point(|cell| cell.row < top));
    Ok(sheet)
}

/// A name wins over a number.
fn named(names: Vec<String>, wanted: &str) -> Result<String, Fault> {
    let by_name = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
    let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found = by_name.or_else(by_number).cloned();
    found.ok_or_else(|| Fault::UnknownSheet { wanted: wanted.to_owned(), names })
}

/// Hidden sheets do not count, and nor do those of text alone if another has numbers.
fn with_data(book: &mut Workbook, decimal: Option<Decimal>) -> Result<Sheet, Fault> {
    let (mut names, mut best) = (Vec::new(), Sheet::default());
    for about in book.sheets_metadata().to_vec() {
        if about.typ != SheetType::WorkSheet || about.visible != SheetVisible::Visible {
            continue;
        }
        let sheet = Sheet::load(book, &about.name, decimal)?;
        let rank = |sheet: &Sheet| (sheet.has_numbers, sheet.columns.is_some());
        if rank(&sheet) > rank(&best) {
            (names, best) = (vec![about.name], sheet);
        } else if rank(&sheet) == rank(&best) && sheet.columns.is_some() {
            names.push(about.name);
        }
    }
    if names.len() > 1 { Err(Fault::WhichSheet(names)) } else { Ok(best) }
}
