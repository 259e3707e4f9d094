//! Whole files in memory.

use std::ops::ControlFlow;
use std::path::Path;

use atlas_linalg::{Points, check_memory, spaced_indices};

use crate::input::Growth;
use crate::{Column, Fault, Features, Ids, IoError, ReadOptions, TableReader, Values};

const SPARSE_BATCH_ROWS: usize = 4096;
/// The blocks of a table are never moved, so it needs room only for the next ones.
const ROOM_AHEAD: usize = 1 << 29;

/// The features of one or more files, stacked.
#[derive(Clone, Debug)]
pub struct Table {
    /// One row for each row of the files, in order.
    pub values: Values,
    /// Which columns of the first file they are.
    pub features: Features,
    /// Each row's label, if labels are read; empty where it has none.
    pub labels: Option<Vec<String>>,
    /// The rows' cells in the column [`ReadOptions::key`], of the files that have it.
    pub keys: Vec<String>,
    /// The names of the columns that name the rows.
    pub id_names: Vec<String>,
    /// Their cells.
    pub ids: Ids,
    /// The columns of text, identifiers and labels that were left out unasked, by position from 0.
    pub left_out: Vec<(usize, Column)>,
    /// The number of rows from each file.
    pub file_rows: Vec<usize>,
    /// What was passed over in each file, in words for the user.
    pub passed_over: Vec<String>,
}

impl Table {
    /// Reads the files. Those after the first must have its features.
    pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self, IoError> {
        Self::read_observed(paths, options, None, &mut |_| ControlFlow::Continue(()))
    }

    /// Like [`read`](Self::read), taking the features `like` those of another file if given, and
    /// calling `observe` with the number of rows so far. `Break` ends with [`Fault::Cancelled`].
    pub fn read_observed(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        like: Option<&Features>,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Self, IoError> {
        let mut stacked: Option<Self> = None;
        for path in paths.iter().map(AsRef::as_ref) {
            let like = like.or(stacked.as_ref().map(|table| &table.features));
            let open = |options: &ReadOptions| {
                TableReader::open_with(path, options, like).map_err(|fault| fault.at(path))
            };
            let mut reader = match open(options) {
                // A later file without the column of labels holds unlabelled rows.
                Err(error)
                    if stacked.is_some() && matches!(error.fault, Fault::UnknownColumn { .. }) =>
                {
                    open(&ReadOptions { labels: None, ..options.clone() }).map_err(|_| error)?
                }
                opened => opened?,
            };
            let table = stacked.get_or_insert_with(|| Self::empty(&reader));
            if table.append(&mut reader, observe)?.is_break() {
                return Err(Fault::Cancelled.at(path));
            }
        }
        stacked.ok_or_else(|| Fault::NoRows.at(Path::new("no file")))
    }

    fn empty(reader: &TableReader) -> Self {
        Self {
            values: Values::new(reader.features().count()),
            features: reader.features().clone(),
            left_out: reader.left_out().to_vec(),
            labels: None,
            keys: Vec::new(),
            id_names: reader.id_names(),
            ids: Ids::default(),
            file_rows: Vec::new(),
            passed_over: Vec::new(),
        }
    }

    fn append(
        &mut self,
        reader: &mut TableReader,
        observe: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, IoError> {
        let (path, rows_before) = (reader.path.clone(), self.values.shape().0);
        let check = |bytes: f64| check_memory(bytes).map_err(|error| Fault::from(error).at(&path));
        if reader.id_columns.len() != self.id_names.len() {
            return Err(Fault::WrongWidth {
                found: reader.id_columns.len(),
                expected: self.id_names.len(),
            }
            .at(&path));
        }
        let mut claimed = Some(reader.shape.column_bytes * self.features.count() as f64);
        let least = if reader.is_sparse() { SPARSE_BATCH_ROWS } else { 1 };
        let (mut bytes, mut growth) = (0, Growth::default());
        while let Some(batch) = reader.next_batch(least)? {
            // After the first rows, so that a file with nothing but a header is called truncated.
            claimed.take().map_or(Ok(()), check)?;
            if let Some(labels) = batch.labels()? {
                let all = self.labels.get_or_insert_default();
                all.resize(self.values.shape().0, String::new());
                all.extend(labels);
            }
            self.keys.extend(batch.keys().into_iter().flatten());
            self.ids.push(&batch);
            bytes += self.values.push(batch.values);
            growth.check(bytes, bytes.min(ROOM_AHEAD)).map_err(|fault| fault.at(&path))?;
            if observe(self.values.shape().0).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        let rows = self.values.shape().0;
        self.labels.iter_mut().for_each(|labels| labels.resize(rows, String::new()));
        self.file_rows.push(rows - rows_before);
        self.passed_over.extend(reader.passed_over());
        Ok(ControlFlow::Continue(()))
    }

    /// Takes out the features that have no value in any row, unless all are so, and returns their
    /// positions in the first file.
    pub fn drop_empty_columns(&mut self) -> Vec<usize> {
        let (empty, count) = (self.values.empty_columns(), self.features.count());
        if empty.is_empty() || empty.len() == count {
            return Vec::new();
        }
        let is_kept = |at: usize| empty.binary_search(&at).is_err();
        let positions = empty.iter().map(|&at| self.features.positions()[at]).collect();
        let kept: Vec<usize> = (0..count).filter(|&at| is_kept(at)).collect();
        self.values = std::mem::replace(&mut self.values, Values::new(0)).select(&kept);
        self.features = self.features.clone().retain(is_kept);
        positions
    }

    /// The features, by position in the first file, that go up by one from each row to the next,
    /// as row numbers do.
    pub fn counting_columns(&self) -> Vec<usize> {
        const FEWEST_ROWS: usize = 10;
        let rows = self.file_rows.first().copied().filter(|&rows| rows >= FEWEST_ROWS).unwrap_or(0);
        let picked = spaced_indices(rows, FEWEST_ROWS);
        let cells = self.values.gather(&picked);
        let counts = |&at: &usize| {
            let start = |place: usize| cells[(place, at)] - f64::from(picked[place]);
            rows > 0
                && start(0).fract() == 0.0
                && (1..picked.len()).all(|place| start(place) == start(0))
        };
        (0..cells.columns()).filter(counts).map(|at| self.features.positions()[at]).collect()
    }
}
