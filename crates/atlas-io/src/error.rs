//! What can be wrong with a file.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct IoError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub fault: Fault,
}

/// Where a cell is, counting from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The row among the rows of data.
    pub row: u64,
    /// The line, in a text file.
    pub line: Option<u64>,
    /// The column among all of the file's.
    pub column: usize,
    /// The column's name.
    pub name: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line} (row {}), column {}", self.row, self.column)?,
            None => write!(out, "row {}, column {}", self.row, self.column)?,
        }
        self.name.iter().try_for_each(|name| write!(out, " ({name:?})"))
    }
}

/// The cause of an [`IoError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Fault {
    #[error("{0}")]
    System(#[from] std::io::Error),
    #[error("there are no rows of data")]
    NoRows,
    #[error("there is no column of numbers to use")]
    NoFeatures,
    #[error(
        "it has NUL bytes, so it is no text or is UTF-16 without a byte-order mark; nor is it in another format that is read"
    )]
    UnknownFormat,
    #[error("this is {0}")]
    OtherFormat(&'static str),
    #[error("the file is damaged or cut short: {0}")]
    Damaged(String),
    #[error("line {line}: {what}")]
    Line { line: u64, what: String },
    #[error("{name}: {what}")]
    Image { name: String, what: String },
    #[error("the model is one of images of {}x{}, so --resize can ask for no other size", .0[0], .0[1])]
    ImageSize([u32; 2]),
    #[error("it holds the arrays {0:?}; name one after the file, as in FILE:NAME")]
    WhichArray(Vec<String>),
    #[error("only MAT files, NPZ files and spreadsheets hold parts to be named after a colon")]
    NoMembers,
    #[error("the sheets {0:?} all hold data; choose one with --sheet, or as in FILE:NAME")]
    WhichSheet(Vec<String>),
    #[error("there is no sheet {wanted:?}; the sheets are {names:?}")]
    UnknownSheet { wanted: String, names: Vec<String> },
    #[error("{}: {fault}", name.display())]
    Part { name: PathBuf, fault: Box<Fault> },
    #[error("its columns are not those of the first part")]
    OtherColumns,
    #[error(
        "the column {0:?} holds maps, or lists of records or of text, which are no features; leave it out with --drop"
    )]
    Nested(String),
    #[error(
        "the columns do not look like the training ones, but they do if {found} are taken in place of {assumed}; \
         pass --columns {found}, or --columns {assumed} if the file is as it should be"
    )]
    Misplaced { assumed: String, found: String },
    #[error("it gives different labels to {key:?} in its column {name:?}")]
    RepeatedKey { name: String, key: String },
    #[error(
        "its column {name:?} has none of the data's values: it has {labels:?} where the data has {data:?}"
    )]
    OtherKeys { name: String, labels: String, data: String },
    #[error(
        "its first column could be names or data; say which with --row-names yes or --row-names no"
    )]
    AmbiguousRowNames,
    #[error(
        "line {line}: the point in {text:?} may or may not be a decimal mark; \
         pass --decimal point if it is, and save the file without grouping of thousands if it is not"
    )]
    AmbiguousPoint { line: u64, text: String },
    #[error(
        "line {line} looks like a second line of names, or like units; \
         pass --header yes to keep the first, or --skip-lines {} to keep the second",
        line - 1
    )]
    SecondHeader { line: u64 },
    #[error(
        "its first entry, {0:?}, could be a header or the first label; say which with --label-header yes or --label-header no"
    )]
    AmbiguousLabelHeader(String),
    #[error(
        "line {line} has {found} names for {expected} columns; if it is a title, pass --skip-lines {line}"
    )]
    HeaderWidth { line: u64, found: usize, expected: usize },
    #[error("the lists in the column {0:?} differ in length")]
    UnevenLists(String),
    #[error("its indices could count from 0 or from 1; say which with --first-index")]
    AmbiguousFirstIndex,
    #[error(transparent)]
    Memory(#[from] atlas_linalg::MemoryError),
    #[error("{place}: {text:?} is not a number{hint}")]
    NotANumber { place: Place, text: String, hint: &'static str },
    #[error("{place}: the value is {value:e}; values must lie within ±1e100")]
    OutOfRange { place: Place, value: f64 },
    #[error("{0}: the value is missing")]
    Missing(Place),
    #[error("{0}: there is a value in a column that began empty and has no name")]
    Stray(Place),
    #[error("line {line} has {found} columns where the others have {expected}; see column {}", found.min(expected) + 1)]
    Ragged { line: u64, found: usize, expected: usize },
    #[error(
        "line {line} could be column names or data; say which with --header yes or --header no"
    )]
    AmbiguousHeader { line: u64 },
    #[error(
        "line {line}: the comma in {text:?} may or may not be a decimal mark; \
         pass --decimal comma if it is, and --decimal point if it is not"
    )]
    AmbiguousComma { line: u64, text: String },
    #[error("line {line} opens a quote that swallows the rows after it; close or remove the quote")]
    OpenQuote { line: u64 },
    #[error("line {line} holds the totals of the rows above it; remove it")]
    Totals { line: u64 },
    #[error("there is no column {wanted:?}; the {columns} columns are numbered from 1")]
    UnknownColumn { wanted: String, columns: usize },
    #[error("more than one column is named {0:?}")]
    RepeatedName(String),
    #[error("the column {0:?} is needed but absent")]
    AbsentFeature(String),
    #[error("there are {found} columns to use where {expected} are needed")]
    WrongWidth { found: usize, expected: usize },
    #[error("the array's header is not valid: {0}")]
    BadHeader(String),
    #[error("the array holds {0}, not real numbers")]
    UnsupportedType(String),
    #[error(
        "the array holds pickled Python objects; save it after astype(float), or labels after astype(str)"
    )]
    Pickled,
    #[error(
        "the header claims a shape of {0:?}; the limits are 1e7 columns, 1e13 values and 1e8 sparse rows"
    )]
    TooLarge(Vec<u64>),
    #[error("the file ends early: its header promises {rows} rows")]
    Truncated { rows: u64 },
    #[error("the file goes on after the {rows} rows that its header promises")]
    Overlong { rows: u64 },
    #[error("the name must end in .csv, .tsv, .txt (each may take .gz) or .npy")]
    UnknownExtension,
    #[error("an NPY file cannot hold the text {0:?}; write CSV instead")]
    TextInArray(String),
    #[error(
        "there are {labels} labels for {rows} rows; a row without one needs an empty line, or the file a column of the data's ids"
    )]
    LabelCount { labels: usize, rows: usize },
    #[error(
        "labels must be one column, but there are several; give the file a header that calls just one of them label"
    )]
    ManyLabelColumns,
    #[error("it is longer than the limit of {limit} bytes")]
    TooLong { limit: u64 },
    #[error("{0}: several label columns must hold a single 1 in each row, and 0 elsewhere")]
    NotOneHot(Place),
    #[error("reading was cancelled")]
    Cancelled,
}

impl Fault {
    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// The fault of one file in a folder.
    pub(crate) fn in_part(self, part: &Path, folder: &Path) -> Self {
        Self::Part { name: part.trim_prefix(folder).to_owned(), fault: Box::new(self) }
    }

    pub(crate) fn at(self, path: &Path) -> IoError {
        IoError { path: path.to_owned(), fault: self }
    }
}

/// The start of a cell, short enough for a message.
pub(crate) fn excerpt(cell: &[u8]) -> String {
    String::from_utf8_lossy(&cell[..cell.len().min(60)]).into_owned()
}
