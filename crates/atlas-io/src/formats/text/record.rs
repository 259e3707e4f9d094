//! One row of cells as text.

use crate::Fault;

/// Where rows of text come from: a delimited file, a sheet or an ARFF file.
pub(crate) trait Supply: Send + Sync {
    /// Reads the next record, which may be blank; false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault>;

    /// What was passed over so far, in words.
    fn passed_over(&self) -> Option<String> {
        None
    }
}

/// One row of text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    text: Vec<u8>,
    /// The byte that stands between the cells in `text`, if one does.
    delimiter: Option<u8>,
    /// Where each cell ends; empty until the record is [cut](Self::cut).
    ends: Vec<usize>,
    /// Whether every cell is marked as text: by quotes, or by its type in a sheet.
    pub(crate) is_quoted: bool,
    /// Whether a cell opens with a quote, but does not end with the one that closes it.
    pub(super) has_broken_quote: bool,
    /// The line on which a quote opens that is not closed as it should be.
    pub(crate) open_quote: Option<u64>,
    /// The line that it ends on, from 1.
    pub(crate) line: u64,
}

impl Record {
    /// Empties it, for cells to be [pushed](Self::push).
    pub(crate) fn reset(&mut self, line: u64) {
        self.text.clear();
        self.ends.clear();
        self.has_broken_quote = false;
        (self.delimiter, self.is_quoted, self.open_quote, self.line) = (None, false, None, line);
    }

    pub(crate) fn push(&mut self, cell: &[u8]) {
        self.text.extend_from_slice(cell);
        self.ends.push(self.text.len());
    }

    /// Takes a line without quotes. It is yet to be [cut](Self::cut), which can be done in parallel.
    pub(super) fn set_line(&mut self, text: &[u8], delimiter: u8, line: u64) {
        self.reset(line);
        self.text.extend_from_slice(text);
        self.delimiter = Some(delimiter);
    }

    /// The cells without anything between them, and their ends, for a parser to fill.
    pub(super) fn parts(&mut self) -> (&mut Vec<u8>, &mut Vec<usize>) {
        (&mut self.text, &mut self.ends)
    }

    pub(crate) fn cut(&mut self) {
        if let Some(delimiter) = self.delimiter.filter(|_| self.ends.is_empty()) {
            self.ends.extend(memchr::memchr_iter(delimiter, &self.text));
            self.ends.push(self.text.len());
        }
    }

    /// The least memory that it takes once it is cut.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub(crate) fn width(&self) -> usize {
        self.ends.len()
    }

    /// Empty beyond the end.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &[u8] {
        let Some(&end) = self.ends.get(column) else { return &[] };
        let gap = usize::from(self.delimiter.is_some());
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before] + gap)..end]
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// Whether it holds nothing but separators and spaces. An empty cell in quotes is something.
    pub(crate) fn is_empty(&self) -> bool {
        let is_filler = |&byte: &u8| Some(byte) == self.delimiter || byte.is_ascii_whitespace();
        !self.is_quoted && self.text.iter().all(is_filler)
    }

    /// Whether it is a comment such as NumPy's footer, and no row of `width` cells.
    pub(super) fn is_remark(&mut self, width: usize) -> bool {
        self.delimiter.is_some() && self.text.starts_with(b"# ") && {
            self.cut();
            self.width() < width || !self.is_blank_from(width)
        }
    }

    pub(crate) fn is_blank_from(&self, column: usize) -> bool {
        (column..self.width()).all(|column| self.cell(column).trim_ascii().is_empty())
    }

    pub(crate) fn check_quotes(&self) -> Result<(), Fault> {
        self.open_quote.map_or(Ok(()), |line| Err(Fault::OpenQuote { line }))
    }
}
