//! The one reader behind every format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use atlas_linalg::{MatrixView, Points, SparseMatrix};
use rayon::prelude::*;

use crate::columns::{Origin, fold, spell};
use crate::error::excerpt;
use crate::formats::{self, CellContent, Opened, Shape, Source};
use crate::totals::Totals;
use crate::{
    Batch, Column, ColumnKind, ColumnSet, Decimal, Examples, Fault, Features, IoError, Place,
    ReadOptions, Rows,
};

/// About this many cells are read at a time, unless the caller asks for more rows.
const BATCH_CELLS: usize = 1 << 17;
const LARGEST_VALUE: f64 = 1e100;

/// The features of the last batch.
enum Held {
    Dense(Vec<f64>),
    /// With each column's place among the features, if it has one.
    Sparse(SparseMatrix, Vec<Option<u32>>),
}

/// Reads a file's rows in batches.
pub struct TableReader {
    pub(crate) path: PathBuf,
    pub(crate) source: Box<dyn Source>,
    pub(crate) shape: Shape,
    pub(crate) label_columns: Vec<usize>,
    pub(crate) id_columns: Vec<usize>,
    pub(crate) key_column: Option<usize>,
    features: Features,
    left_out: Vec<(usize, Column)>,
    /// Columns that began empty, and must stay so.
    blanks: Vec<usize>,
    allow_missing: bool,
    rows_before: u64,
    held: Held,
    totals: Totals,
    /// Until the first batch has been checked against them.
    examples: Option<Arc<Examples>>,
}

impl TableReader {
    /// Opens a file and finds its columns.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self, IoError> {
        Self::open_with(path, options, None).map_err(|fault| fault.at(path))
    }

    /// Opens a file to read the same `features` as from an earlier one: by name if both have
    /// names, else by position.
    pub fn open_like(
        path: &Path,
        options: &ReadOptions,
        features: &Features,
    ) -> Result<Self, IoError> {
        Self::open_with(path, options, Some(features)).map_err(|fault| fault.at(path))
    }

    pub(crate) fn open_with(
        path: &Path,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Self, Fault> {
        let opened = if options.transpose {
            formats::transposed(path, options)
        } else {
            formats::open(path, options, like)
        };
        Self::new(path, opened?, options, like)
    }

    fn new(
        path: &Path,
        (source, shape): Opened,
        options: &ReadOptions,
        like: Option<&Features>,
    ) -> Result<Self, Fault> {
        let columns = &shape.columns;
        let mut features = Features::choose(columns, options)?;
        if let Some(like) = like {
            features = like.find_in(columns, features, options)?;
        }
        let resolve = |set: &Option<ColumnSet>| {
            set.as_ref().map_or(Ok(Vec::new()), |set| set.resolve(columns))
        };
        let of_kind =
            |kind: ColumnKind| (0..columns.len()).filter(move |&at| columns[at].kind == kind);
        let (mut label_columns, id_columns) = (resolve(&options.labels)?, resolve(&options.ids)?);
        if options.own_labels && options.labels.is_none() {
            label_columns.extend(shape.label.filter(|at| !features.positions().contains(at)));
        }
        let mut places = vec![None; columns.len()];
        (0..).zip(features.positions()).for_each(|(place, &at)| places[at] = Some(place));
        let mut is_named = vec![options.columns.is_some(); columns.len()];
        [&label_columns, &id_columns, &resolve(&options.drop)?]
            .into_iter()
            .flatten()
            .for_each(|&at| is_named[at] = true);
        let is_used = |at: &usize| {
            places[*at].is_some() || label_columns.contains(at) || id_columns.contains(at)
        };
        let is_in_the_way = |at: &usize| is_used(at) || (like.is_none() && !is_named[*at]);
        if let Some(at) = of_kind(ColumnKind::Nested).find(is_in_the_way) {
            return Err(Fault::Nested(columns[at].name.clone().unwrap_or_default()));
        }
        if features.count() == 0 {
            return Err(Fault::NoFeatures);
        }
        let is_by_position = like
            .is_some_and(|like| like.names().is_none() || features.names().is_none())
            && !options.are_columns_given()
            && !shape.is_sparse
            && shape.origin == Origin::Table;
        let is_left_out = |&at: &usize| {
            matches!(
                columns[at].kind,
                ColumnKind::Text | ColumnKind::Identifier | ColumnKind::Class | ColumnKind::RowName
            ) && !is_named[at]
                && places[at].is_none()
        };
        let is_key = |&at: &usize| {
            places[at].is_none()
                && columns[at].name.as_deref().map(fold) == options.key.as_deref().map(fold)
        };
        Ok(Self {
            key_column: options.key.as_ref().and_then(|_| (0..columns.len()).find(is_key)),
            left_out: (0..columns.len())
                .filter(is_left_out)
                .map(|at| (at, columns[at].clone()))
                .collect(),
            blanks: of_kind(ColumnKind::Blank).filter(|&at| places[at].is_none()).collect(),
            held: if shape.is_sparse {
                Held::Sparse(SparseMatrix::new(0), places)
            } else {
                Held::Dense(Vec::new())
            },
            features: Features { origin: shape.origin, ..features },
            path: path.to_owned(),
            allow_missing: options.allow_missing,
            source,
            shape,
            label_columns,
            id_columns,
            rows_before: 0,
            totals: Totals::default(),
            examples: options.examples.clone().filter(|_| is_by_position),
        })
    }

    /// All the file's columns.
    pub fn columns(&self) -> &[Column] {
        &self.shape.columns
    }

    /// A column's name, or `x` and its number.
    pub fn column_name(&self, position: usize) -> String {
        self.columns()[position].name.clone().unwrap_or_else(|| format!("x{}", position + 1))
    }

    /// The columns that are read as features.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The names of the columns that [`ReadOptions::ids`] picks; `id` for one that has none.
    pub fn id_names(&self) -> Vec<String> {
        let name = |&at: &usize| self.columns()[at].name.clone().filter(|name| !name.is_empty());
        self.id_columns.iter().map(|at| name(at).unwrap_or_else(|| "id".to_owned())).collect()
    }

    /// The columns of text, identifiers and labels that are left out unasked, by position from 0.
    pub fn left_out(&self) -> &[(usize, Column)] {
        &self.left_out
    }

    /// The lengths of an array's axes after the first; empty for any other file.
    pub fn item_shape(&self) -> &[usize] {
        &self.shape.item
    }

    /// Whether the batches are [`Rows::Sparse`].
    pub fn is_sparse(&self) -> bool {
        self.shape.is_sparse
    }

    /// The decimal mark of the file's numbers.
    pub fn decimal(&self) -> Decimal {
        self.source.decimal()
    }

    /// What has been passed over so far, such as rows of separators alone, in words for the user.
    pub fn passed_over(&self) -> Option<String> {
        Some(format!("{}: {}", self.path.display(), self.source.passed_over()?))
    }

    /// The next rows, about `least` of them or more; `None` at the end.
    pub fn next_batch(&mut self, least: usize) -> Result<Option<Batch<'_>>, IoError> {
        self.rows_before += self.rows().rows() as u64;
        let most = (BATCH_CELLS / self.columns().len()).max(least).max(1);
        self.fill(most).map_err(|fault| fault.at(&self.path))?;
        Ok(Some(self.rows())
            .filter(|rows| rows.rows() > 0)
            .map(|values| Batch { values, reader: self }))
    }

    fn rows(&self) -> Rows<'_> {
        match &self.held {
            Held::Dense(values) => Rows::Dense(
                MatrixView::new(values, self.features.count()).expect("whole rows are held"),
            ),
            Held::Sparse(matrix, _) => Rows::Sparse(matrix),
        }
    }

    fn fill(&mut self, most: usize) -> Result<(), Fault> {
        let (rows, positions, source) =
            (self.source.read_rows(most)?, self.features.positions(), &self.source);
        match &mut self.held {
            Held::Dense(values) => {
                values.resize(rows * positions.len(), 0.0);
                let outputs = values.par_chunks_mut(positions.len()).enumerate();
                outputs.for_each(|(row, out)| source.read_features(row, positions, out));
            }
            Held::Sparse(matrix, places) => {
                *matrix = SparseMatrix::new(positions.len());
                let mut entries = Vec::new();
                for (columns, values) in (0..rows).map(|row| source.sparse_row(row)) {
                    entries.extend(
                        columns
                            .iter()
                            .zip(values)
                            .filter_map(|(&at, &value)| Some((places[at as usize]?, value))),
                    );
                    matrix.push_row(&mut entries);
                }
            }
        }
        for &column in &self.blanks {
            let is_filled = |&row: &usize| {
                source.cell(row, column).text().is_some_and(|text| !text.trim_ascii().is_empty())
            };
            if let Some(row) = (0..rows).find(is_filled) {
                return Err(Fault::Stray(self.place(row, column)));
            }
        }
        self.refuse_totals(rows)?;
        self.check_positions(rows)?;
        let refuse_missing = !self.allow_missing;
        match self.rows().find(|x| (x.abs() > LARGEST_VALUE) | (x.is_nan() & refuse_missing)) {
            Some((row, feature, value)) => {
                Err(self.describe(row, self.features.positions()[feature], value))
            }
            None => Ok(()),
        }
    }

    fn check_positions(&mut self, rows: usize) -> Result<(), Fault> {
        let Some(examples) = self.examples.take() else { return Ok(()) };
        let value =
            |row, at| self.source.cell(row, at).number(self.decimal()).unwrap_or(f64::INFINITY);
        examples.better_positions(&self.features, rows, value).map_or(Ok(()), |found| {
            Err(Fault::Misplaced {
                assumed: spell(self.features.positions()),
                found: spell(&found),
            })
        })
    }

    fn refuse_totals(&mut self, rows: usize) -> Result<(), Fault> {
        for row in 0..rows {
            let (Some(name), Some(line)) = (self.source.cell(row, 0).text(), self.source.line(row))
            else {
                break;
            };
            let value =
                |at| if at < self.features.count() { self.rows().get(row, at) } else { f64::NAN };
            self.totals.add(line, name, std::array::from_fn(value))?;
        }
        if rows == 0 { self.totals.finish() } else { Ok(()) }
    }

    pub(crate) fn place(&self, row: usize, column: usize) -> Place {
        let (line, name) = (self.source.line(row), self.columns()[column].name.clone());
        Place { row: self.rows_before + row as u64 + 1, line, column: column + 1, name }
    }

    fn describe(&self, row: usize, column: usize, value: f64) -> Fault {
        let (place, cell) = (self.place(row, column), self.source.cell(row, column));
        match cell.text() {
            Some(text) if cell.number(self.decimal()).is_none() => {
                let hint = match (place.row, &place.name) {
                    _ if CellContent::of(text) == CellContent::Number => {
                        "; numbers must have one decimal mark, and no grouping, currency or per cent sign"
                    }
                    (_, Some(name)) if name.as_bytes() == text.trim_ascii() => {
                        "; the header comes again, so give each table as a file of its own"
                    }
                    (1, None) => {
                        "; if this line holds column names, pass --header yes, and if it is a title, --skip-lines"
                    }
                    (1, Some(_)) => {
                        "; --drop leaves a column out, and --skip-lines a title above the header"
                    }
                    _ => "; mend or empty the cell, or leave the column out with --drop",
                };
                Fault::NotANumber { place, text: excerpt(text), hint }
            }
            _ if value.is_nan() => Fault::Missing(place),
            _ => Fault::OutOfRange { place, value },
        }
    }
}
