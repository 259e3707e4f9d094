//! `atlas path`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use atlas_core::Points;
use atlas_report::Summary;

use crate::console::Console;
use crate::input::{InputOptions, load_model};
use crate::output::{TableOutput, feature_names};

#[derive(clap::Args)]
pub(crate) struct Path {
    /// A file written by `atlas fit`
    model: PathBuf,
    /// Rows with the model's columns; several files are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The row to start from, counting the rows of data from 1
    #[arg(long, value_name = "ROW")]
    from: u32,
    /// The row to end at
    #[arg(long, value_name = "ROW")]
    to: u32,
    /// The number of equal steps; the path has one point more
    #[arg(long, value_name = "N", default_value_t = atlas_geometry::USUAL_STEPS)]
    steps: usize,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    input: InputOptions,
}

impl Path {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut writer = self.output.create(self.data.iter().chain([&self.model]), console)?;
        let model = load_model(&self.model)?;
        let values = self
            .input
            .with_examples(model.examples())
            .read(&self.data, Some(model.features()), console)?
            .values;
        let rows = values.shape().0;
        if let Some(row) =
            [self.from, self.to].into_iter().find(|&row| !(1..=rows).contains(&(row as usize)))
        {
            bail!("there is no row {row}; the {rows} rows are numbered from 1");
        }
        let ends = values.gather(&[self.from - 1, self.to - 1]);
        let path = model.path(ends.view(), self.steps)?;
        writer.begin(&feature_names(model.features()))?;
        writer.write_matrix(path.points.view())?;
        writer.finish()?;
        Ok(console
            .conclude(&Summary::default().with("steps", self.steps).with("length", path.length))?)
    }
}
