//! `atlas locate`, `denoise`, `impute` and `score`, which stream rows through a model.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use atlas_core::{Matrix, QueryError};
use atlas_io::{Batch, Cell, ColumnKind, Ids, TableReader, TableWriter};
use atlas_model::Model;

use crate::console::Console;
use crate::input::{InputOptions, load_model, warn_of_left_out};
use crate::output::{TableOutput, numbered, write_with_ids};
use crate::stream::Stream;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    Locate,
    Denoise,
    Impute,
    Score,
}

#[derive(clap::Args)]
pub(crate) struct Query {
    /// A file written by `atlas fit`
    model: PathBuf,
    /// Rows with the model's columns, matched by name if both have names; several are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Look at every chart for each row, not at a shortlist
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    input: InputOptions,
}

/// Where a column of the output comes from.
#[derive(Clone, Copy)]
enum Source {
    /// This column of the file, as it stands.
    Copied(usize),
    /// This column of the answer.
    Answer(usize),
    /// The chart's number, in the answer's first column.
    Chart,
    /// The file's cell if it has a value, else the answer's.
    Filled { column: usize, feature: usize },
}

impl Query {
    pub(crate) fn run(self, question: Question, console: &Console) -> Result<()> {
        let writer = self.output.create(self.data.iter().chain([&self.model]), console)?;
        let mut model = load_model(&self.model)?;
        if self.exhaustive {
            model = model.with_shortlist(usize::MAX);
        }
        let options = self.input.with_examples(model.examples()).read_options();
        let open = |path: &PathBuf| TableReader::open_like(path, &options, model.features());
        let first = open(&self.data[0])?;
        let (names, _) = question.columns(&first, &model);
        let decimal = first.decimal();
        let mut writer =
            if question == Question::Impute { writer.with_decimal(decimal) } else { writer };
        writer.begin(&names)?;

        let mut stream = Stream::new(names.len().max(model.atlas().features()), console);
        let readers = [Ok(first)].into_iter().chain(self.data[1..].iter().map(open));
        for (path, reader) in self.data.iter().zip(readers) {
            let reader = reader?;
            let (own_names, sources) = question.columns(&reader, &model);
            let is_alike =
                own_names == names && (question != Question::Impute || reader.decimal() == decimal);
            ensure!(
                is_alike,
                "{}: the columns differ from those of the first file; run it alone",
                path.display()
            );
            let is_copy = question == Question::Impute;
            if let Some(at) = reader
                .columns()
                .iter()
                .position(|column| is_copy && column.kind == ColumnKind::Nested)
            {
                bail!(
                    "{}: the column {:?} holds maps or lists, which cannot be copied to a table",
                    path.display(),
                    reader.column_name(at)
                );
            }
            warn_of_left_out(if is_copy { &[] } else { reader.left_out() }, true, console);
            stream.run(path, reader, |batch| {
                let ids = if is_copy { Ids::default() } else { batch.ids() };
                write(&mut writer, &sources, &ids, batch, &question.answer(&model, batch)?)
            })?;
        }
        writer.finish()?;
        Ok(console.conclude(&stream.summary())?)
    }
}

impl Question {
    /// The names of the output's columns, and the sources of those after the ids.
    fn columns(self, reader: &TableReader, model: &Model) -> (Vec<String>, Vec<Source>) {
        let (names, sources) = self.answer_columns(reader, model);
        // `impute` copies every column where it stands.
        (if self == Self::Impute { names } else { [reader.id_names(), names].concat() }, sources)
    }

    fn answer_columns(self, reader: &TableReader, model: &Model) -> (Vec<String>, Vec<Source>) {
        let (columns, positions) = (reader.columns(), reader.features().positions());
        match self {
            Self::Score => (vec!["log_likelihood".to_owned()], vec![Source::Answer(0)]),
            Self::Locate => (
                [
                    vec!["chart".to_owned(), "residual".to_owned()],
                    numbered("u", model.atlas().dim()),
                ]
                .concat(),
                [Source::Chart]
                    .into_iter()
                    .chain((1..model.atlas().dim() + 2).map(Source::Answer))
                    .collect(),
            ),
            Self::Denoise | Self::Impute => {
                let mut sources = Vec::from_fn(columns.len(), Source::Copied);
                for (feature, &column) in positions.iter().enumerate() {
                    sources[column] = if self == Self::Impute {
                        Source::Filled { column, feature }
                    } else {
                        Source::Answer(feature)
                    };
                }
                let is_kept = |(at, source): &(usize, Source)| {
                    !matches!(source, Source::Copied(_))
                        || (self == Self::Impute && columns[*at].kind != ColumnKind::Blank)
                };
                sources
                    .into_iter()
                    .enumerate()
                    .filter(is_kept)
                    .map(|(at, source)| (reader.column_name(at), source))
                    .unzip()
            }
        }
    }

    fn answer(self, model: &Model, batch: &Batch<'_>) -> Result<Matrix<f64>, QueryError> {
        let rows = batch.values;
        match self {
            Self::Denoise => model.denoise(rows),
            Self::Impute => model.impute(rows),
            Self::Score => model
                .score(rows)
                .map(|scores| Matrix::from_fn(rows.rows(), 1, |row, _| scores[row])),
            Self::Locate => Ok(model.locate(rows)?.to_matrix()),
        }
    }
}

fn write(
    writer: &mut TableWriter,
    sources: &[Source],
    ids: &Ids,
    batch: &Batch<'_>,
    answers: &Matrix<f64>,
) -> Result<()> {
    write_with_ids(writer, ids, 0..answers.rows(), |row, at| match sources[at] {
        Source::Chart => Cell::Whole(answers[(row, 0)] as u64),
        Source::Answer(column) => Cell::Number(answers[(row, column)]),
        Source::Filled { feature, .. } if batch.values.get(row, feature).is_nan() => {
            Cell::Number(answers[(row, feature)])
        }
        Source::Copied(column) | Source::Filled { column, .. } => batch.cell(row, column),
    })
}
