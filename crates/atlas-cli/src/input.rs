//! How every command reads its tables and models.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use atlas_io::{Column, ColumnKind, ColumnSet, Decimal, Examples, Features, ReadOptions, Table};
use atlas_model::{Model, ModelError, Saved};
use atlas_report::ImageShape;

use crate::console::Console;

/// The most columns that warnings name.
const LISTED: usize = 20;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum YesNo {
    Yes,
    No,
}

impl From<YesNo> for bool {
    fn from(answer: YesNo) -> Self {
        matches!(answer, YesNo::Yes)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Delimiter {
    #[value(alias = ",")]
    Comma = b',' as isize,
    #[value(alias = ";")]
    Semicolon = b';' as isize,
    Tab = b'\t' as isize,
    #[value(alias = "|")]
    Bar = b'|' as isize,
    Space = b' ' as isize,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading")]
pub(crate) struct InputOptions {
    /// Use only these columns: names, numbers from 1, or ranges, as in x,y or 2-257 or 3-
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    drop: Vec<String>,
    /// Whether the first row holds column names [default: detected]
    #[arg(long)]
    header: Option<YesNo>,
    /// The separator [default: detected]
    #[arg(long)]
    delimiter: Option<Delimiter>,
    /// The decimal mark [default: detected]
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
    /// Pass over this many lines at the start
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip_lines: u16,
    /// Carry these columns to the output, and use them as no feature; images have one called `file`
    #[arg(long, value_name = "LIST")]
    id_column: Vec<String>,
    /// The file's rows are the features, as in genes × cells; its header becomes the column `id`
    #[arg(long)]
    transpose: bool,
    /// With --transpose: whether a first column of numbers holds the features' names
    #[arg(long, requires = "transpose")]
    row_names: Option<YesNo>,
    /// The sheet of a spreadsheet, by name or number [default: the only one with data]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Scale the images of a folder to this size
    #[arg(long, value_name = "HxW", value_parser = image_size)]
    resize: Option<[u32; 2]>,
    /// Whether a LIBSVM file counts its features from 0 or 1 [default: as in the model, or detected]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=1))]
    first_index: Option<u8>,
    #[arg(skip)]
    labels: Option<String>,
    #[arg(skip)]
    key: Option<String>,
    #[arg(skip)]
    own_labels: bool,
    #[arg(skip)]
    has_row_output: bool,
    #[arg(skip)]
    labels_may_be_feature: bool,
    #[arg(skip)]
    examples: Option<Arc<Examples>>,
}

impl InputOptions {
    /// Also reads labels: this column, or else those that the files bring.
    pub(crate) fn with_labels(self, labels: Option<String>) -> Self {
        Self { labels, own_labels: true, ..self }
    }

    /// Like [`with_labels`](Self::with_labels), for labels that nothing is learnt from.
    pub(crate) fn with_colours(self, labels: Option<String>) -> Self {
        Self { labels_may_be_feature: true, ..self.with_labels(labels) }
    }

    /// Also reads this column, if there is one, to match the rows with a file of labels.
    pub(crate) fn with_key(self, key: Option<&str>) -> Self {
        Self { key: key.map(String::from), ..self }
    }

    /// Checks columns without names against these rows of a model.
    pub(crate) fn with_examples(self, examples: Option<Examples>) -> Self {
        Self { examples: examples.map(Arc::new), ..self }
    }

    /// For a command that writes a row for each row that it reads.
    pub(crate) fn with_row_output(self) -> Self {
        Self { has_row_output: true, ..self }
    }

    pub(crate) fn read_options(&self) -> ReadOptions {
        let set =
            |lists: &[String]| (!lists.is_empty()).then(|| ColumnSet::from(&*lists.join(",")));
        ReadOptions {
            columns: set(&self.columns),
            drop: set(&self.drop),
            labels: self.labels.as_deref().map(ColumnSet::from),
            labels_may_be_feature: self.labels_may_be_feature,
            own_labels: self.own_labels,
            key: self.key.clone(),
            row_names: self.row_names.map(bool::from),
            sheet: self.sheet.clone(),
            examples: self.examples.clone(),
            ids: set(&self.id_column),
            transpose: self.transpose,
            resize: self.resize,
            first_index: self.first_index,
            header: self.header.map(bool::from),
            delimiter: self.delimiter.map(|delimiter| delimiter as u8),
            decimal: self.decimal.map(|mark| match mark {
                Mark::Point => Decimal::Point,
                Mark::Comma => Decimal::Comma,
            }),
            skip_lines: self.skip_lines.into(),
            allow_missing: true,
            keep_empty_rows: false,
        }
    }

    /// Reads whole files, and tells of whatever in them is left out.
    pub(crate) fn read(
        &self,
        paths: &[PathBuf],
        like: Option<&Features>,
        console: &Console,
    ) -> Result<Table> {
        let observe = &mut |rows| {
            console.step("reading", rows, None);
            ControlFlow::Continue(())
        };
        let mut table = Table::read_observed(paths, &self.read_options(), like, observe)?;
        if like.is_none() || self.has_row_output {
            warn_of_left_out(&table.left_out, self.has_row_output, console);
        }
        let chooses_features = like.is_none() && self.columns.is_empty();
        let empty = if chooses_features { table.drop_empty_columns() } else { Vec::new() };
        if !empty.is_empty() {
            let numbers: Vec<usize> = empty.iter().take(LISTED).map(|at| at + 1).collect();
            console.warn(&format!(
                "columns without any value are not features: {}, such as {numbers:?}",
                empty.len()
            ));
        }
        let counting = if chooses_features { table.counting_columns() } else { Vec::new() };
        for position in counting.into_iter().take(3) {
            console.warn(&format!(
                "column {0} counts the rows, and is fitted as a feature; if it only names them, pass --id-column {0}",
                position + 1
            ));
        }
        table.passed_over.iter().for_each(|note| console.warn(note));
        Ok(table)
    }
}

/// `has_row_output` says whether the command writes a row for each row that it reads.
pub(crate) fn warn_of_left_out(
    left_out: &[(usize, Column)],
    has_row_output: bool,
    console: &Console,
) {
    let hint = if has_row_output { "; --id-column carries it to the output" } else { "" };
    for (position, column) in left_out.iter().take(LISTED) {
        let name = column.name.as_ref().map_or_default(|name| format!(" ({name:?})"));
        let why = match column.kind {
            ColumnKind::Text => "holds text",
            ColumnKind::Class => "holds labels by its name",
            _ => "identifies rows",
        };
        if has_row_output || column.kind != ColumnKind::RowName {
            console.warn(&format!(
                "column {}{name} {why}, so it is not a feature{hint}",
                position + 1
            ));
        }
    }
    if left_out.len() > LISTED {
        console.warn(&format!(
            "nor are {} more columns of text, identifiers or labels",
            left_out.len() - LISTED
        ));
    }
}

fn image_size(text: &str) -> Result<[u32; 2], &'static str> {
    let ImageShape { height, width } = text.parse().unwrap_or_else(|_| {
        let side = text.trim().parse().unwrap_or(0);
        ImageShape { height: side, width: side }
    });
    let sides = [height, width];
    sides
        .iter()
        .all(|side| (1..=4096).contains(side))
        .then(|| sides.map(|side| side as u32))
        .ok_or("write HEIGHTxWIDTH, such as 32x32, with sides up to 4096")
}

/// The part of a model file that `take` wants.
pub(crate) fn load<T>(path: &Path, take: impl FnOnce(Saved) -> Result<T, ModelError>) -> Result<T> {
    let saved = if path == "-" { Saved::read(std::io::stdin()) } else { Saved::load(path) };
    saved.and_then(take).with_context(|| path.display().to_string())
}

pub(crate) fn load_model(path: &Path) -> Result<Model> {
    load(path, Saved::into_model)
}
