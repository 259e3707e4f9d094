//! Reads and writes tables and arrays.
//!
//! A [`TableReader`] takes delimited text, spreadsheets, ARFF, LIBSVM, Matrix Market, NPY, NPZ, IDX,
//! Parquet and MATLAB files, compressed or not, and folders of images, of Parquet parts or from 10x
//! Genomics. It tells them apart by their content, and streams where the format allows. A
//! [`TableWriter`] replaces its file only when it is finished.
//! Lines, rows and columns count from 1 in messages and in a [`ColumnSet`].
//!
//! ```
#![doc = include_str!("../examples/read_a_table.rs")]
//! ```

mod alignment;
mod atomic;
mod batch;
mod cell;
mod columns;
mod encode;
mod error;
mod formats;
mod gzip;
mod input;
mod labels;
mod options;
mod quoting;
mod reader;
mod table;
mod totals;
mod values;
mod writer;

pub use alignment::Examples;
pub use atlas_linalg::{Matrix, Points};
pub use atomic::{AtomicFile, abandon_unfinished_files, is_standard_output};
pub use batch::{Batch, Ids, Rows};
pub use cell::{Cell, find_label, plain_label};
pub use columns::{Column, ColumnKind, ColumnSet, Features};
pub use error::{Fault, IoError, Place};
pub use formats::Decimal;
pub use input::{decode_text, read_bytes, would_read};
pub use labels::{LabelFile, read_labels};
pub use options::ReadOptions;
pub use quoting::{formula_guard, unguarded};
pub use reader::TableReader;
pub use table::Table;
pub use values::Values;
pub use writer::TableWriter;
