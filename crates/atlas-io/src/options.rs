//! The settings of a reader.

use std::sync::Arc;

use crate::{ColumnSet, Decimal, Examples};

/// How to read a file. What is left unset is found from its content.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The features. By default, every column of numbers that holds neither identifiers nor labels.
    pub columns: Option<ColumnSet>,
    /// Columns that are not features.
    pub drop: Option<ColumnSet>,
    /// The column that holds labels, or several with a 1 under each row's class.
    pub labels: Option<ColumnSet>,
    /// Whether that column may be a feature too, as it may if it only colours a picture.
    pub labels_may_be_feature: bool,
    /// Whether the labels that a LIBSVM or ARFF file or a folder of images brings are read, if `labels` is unset.
    pub own_labels: bool,
    /// Columns that name the rows. They are no features either.
    pub ids: Option<ColumnSet>,
    /// A column whose cells are read to match the rows with a [`LabelFile`](crate::LabelFile)'s, if
    /// the file has it and it is no feature.
    pub key: Option<String>,
    /// Whether the file's rows are the features, and its columns the items.
    pub transpose: bool,
    /// Whether the first column of such a file holds names, if that is one of numbers.
    pub row_names: Option<bool>,
    /// The sheet of a spreadsheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// Rows like the training ones, by which columns that are matched by position are checked.
    pub examples: Option<Arc<Examples>>,
    /// The height and width that images are scaled to.
    pub resize: Option<[u32; 2]>,
    /// The index of a LIBSVM file's first feature.
    pub first_index: Option<u8>,
    /// Whether the table's first row holds names.
    pub header: Option<bool>,
    /// The separator; a space stands for any whitespace.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Lines to pass over at the start.
    pub skip_lines: usize,
    /// Whether a missing value is read as NaN. By default it is an error.
    pub allow_missing: bool,
    /// Whether rows of separators alone are data even at the end of a table, as in a time series.
    pub keep_empty_rows: bool,
}

impl ReadOptions {
    /// Whether the user has said which columns are the features.
    pub(crate) fn are_columns_given(&self) -> bool {
        self.columns.is_some() || self.drop.is_some()
    }
}
