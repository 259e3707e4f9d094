//! `atlas kernel`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use atlas_core::Points;
use atlas_io::Cell;
use atlas_kernel::{KernelParams, Local};
use atlas_model::Saved;
use atlas_report::Summary;

use crate::UsageError;
use crate::console::Console;
use crate::input::{InputOptions, load};
use crate::kernel_options::KernelOptions;
use crate::output::{TableOutput, numbered, write_with_ids};

#[derive(clap::Args)]
pub(crate) struct Kernel {
    /// An SVM from `atlas train`, whose kernel is used; or any file with an atlas, for which the options give one
    model: PathBuf,
    /// The matrix has a row for each of these rows; several files are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// It has a column for each of these, the training rows [default: DATA]
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    /// AtlasLinear in place of AtlasRBF
    #[arg(long)]
    linear: bool,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    kernel: KernelOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Kernel {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut writer = self
            .output
            .create(self.data.iter().chain(&self.against).chain([&self.model]), console)?;
        let params = self.kernel.params();
        let saved = load(&self.model, Ok)?;
        let (trained, intake, examples) = match &saved {
            Saved::Classifier(predictor) => {
                (predictor.classifier().kernel(), predictor.intake().clone(), predictor.examples())
            }
            other => other
                .clone()
                .into_model()
                .map(|model| (None, model.intake().clone(), model.examples()))?,
        };
        let is_shaped = self.linear || params != KernelParams::new();
        ensure!(
            trained.is_none() || !is_shaped,
            UsageError("an SVM brings its own kernel; give an atlas to set another".to_owned())
        );
        let (input, features) =
            (self.input.with_row_output().with_examples(examples), Some(intake.features()));
        let table = input.read(&self.data, features, console)?;
        let against = (!self.against.is_empty())
            .then(|| input.read(&self.against, features, console))
            .transpose()?;
        let (rows, columns) = (&table.values, &against.as_ref().unwrap_or(&table).values);
        let kernel = match trained {
            Some(kernel) => kernel,
            None => saved.into_model()?.kernel(
                params,
                if self.linear { Local::Linear } else { Local::Rbf },
                columns,
            )?,
        };
        let matrix = kernel.matrix(intake.enter(rows)?, intake.enter(columns)?)?;
        writer.begin(&[table.id_names, numbered("k", matrix.columns())].concat())?;
        write_with_ids(&mut writer, &table.ids, 0..matrix.rows(), |row, column| {
            Cell::Number(matrix[(row, column)].into())
        })?;
        writer.finish()?;
        let summary =
            Summary::default().with("points", rows.shape().0).with("against", matrix.columns());
        Ok(console.conclude(&summary.with_kernel(&kernel.settings()))?)
    }
}
