//! `atlas report`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_core::Points;
use atlas_report::{ImageShape, Summary};

use crate::console::Console;
use crate::input::{InputOptions, load_model};
use crate::labels::LabelOptions;
use crate::output::{check_output, write_file};

#[derive(clap::Args)]
pub(crate) struct Report {
    /// A file written by `atlas fit`
    model: PathBuf,
    /// The rows to show; several files are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show charts and rows as images of this size, such as 28x28
    #[arg(long, value_name = "HxW")]
    image_shape: Option<ImageShape>,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Report {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        check_output(
            &self.output,
            self.data.iter().chain([&self.model]).chain(&self.labels.labels),
            console,
        )?;
        let model = load_model(&self.model)?;
        let source = self.labels.open()?;
        let table = self
            .input
            .with_colours(self.labels.label_column.clone())
            .with_key(source.key())
            .with_examples(model.examples())
            .read(&self.data, Some(model.features()), console)?;
        let rows = table.values.shape().0;
        let labels = source.resolve(table.labels, &table.keys, &table.file_rows)?;
        // Names alone, since a report is passed around and a path says too much.
        let names: Vec<_> =
            self.data.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
        let title = names.join(", ");
        let report = atlas_report::Report::new(&model)
            .title(&title)
            .labels(labels.as_deref())
            .image_shape(self.image_shape);
        write_file(&self.output, report.to_html(&table.values)?.as_bytes())?;
        Ok(console.conclude(
            &Summary::brief(&model, rows).with("report", self.output.display().to_string()),
        )?)
    }
}
