//! `atlas unwrap`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_core::Points;
use atlas_io::{Cell, TableWriter};
use atlas_model::{Embedding, Model};
use atlas_report::Summary;

use crate::console::Console;
use crate::fit_options::{FitOptions, fit_model};
use crate::input::{InputOptions, load_model};
use crate::output::{TableOutput, check_second_output, numbered, write_with_ids};
use crate::stream::as_in_file;

const BATCH_CELLS: usize = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Unwrap {
    /// The rows to lay out; several files are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Use this model, and so its picture, in place of fitting one to the data
    #[arg(long, conflicts_with = "fitting")]
    model: Option<PathBuf>,
    /// The number of flat coordinates
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=100))]
    components: u8,
    /// Also write the seams that were cut: two charts, and the two places that glue together
    #[arg(long, value_name = "FILE")]
    seams: Option<PathBuf>,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    fitting: FitOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Unwrap {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let params = self.fitting.params()?;
        let inputs = || self.data.iter().chain(&self.model);
        let mut writer = self.output.create(inputs(), console)?;
        if let Some(seams) = &self.seams {
            check_second_output(seams, &self.output, inputs(), console)?;
        }
        let mut seam_writer =
            self.seams.as_deref().map(|path| TableWriter::create(Some(path))).transpose()?;
        let model = self.model.as_deref().map(load_model).transpose()?;
        let table = self
            .input
            .with_row_output()
            .with_examples(model.as_ref().and_then(Model::examples))
            .read(&self.data, model.as_ref().map(|model| model.features()), console)?;
        let model = model.map_or_else(|| fit_model(&params, &table, console), Ok)?;

        let embedding = model.embedding(self.components.into())?;
        let unwrapping = embedding.unwrapping();
        if !unwrapping.is_isometric() {
            console.warn(&format!("the layout is not to scale, since the charts ({}-dimensional) do not lie flat in {} components", model.atlas().dim(), self.components));
        }
        let rows = table.values.shape().0;
        writer.begin(&[table.id_names.clone(), numbered("y", unwrapping.components())].concat())?;
        let batch = BATCH_CELLS.div_ceil(model.atlas().features());
        for done in (0..rows).step_by(batch) {
            console.step("placing", done, Some(rows));
            let places = embedding.transform(table.values.part(done..done + batch));
            let places =
                places.map_err(|error| as_in_file(error, done, table.features.positions()))?;
            write_with_ids(&mut writer, &table.ids, done..done + places.rows(), |row, at| {
                Cell::Number(places[(row, at)])
            })?;
        }
        if let Some(writer) = &mut seam_writer {
            write_cuts(writer, &embedding)?;
        }
        [writer].into_iter().chain(seam_writer).try_for_each(TableWriter::finish)?;
        let summary = if self.model.is_some() {
            Summary::brief(&model, rows)
        } else {
            Summary::of_model(&model)
        };
        Ok(console.conclude(&summary.with_embedding(&embedding))?)
    }
}

fn write_cuts(writer: &mut TableWriter, embedding: &Embedding) -> Result<()> {
    let unwrapping = embedding.unwrapping();
    let (cuts, components) = (unwrapping.cuts(), unwrapping.components());
    let charts = vec!["chart_a".to_owned(), "chart_b".to_owned()];
    writer.begin(&[charts, numbered("a", components), numbered("b", components)].concat())?;
    Ok(writer.write(cuts.len(), |row, column| match column.checked_sub(2) {
        None => Cell::Whole(cuts[row].charts[column].index() as u64),
        Some(at) => Cell::Number(cuts[row].sides[at / components][at % components]),
    })?)
}
