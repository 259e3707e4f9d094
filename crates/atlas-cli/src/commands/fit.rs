//! `atlas fit`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_report::Summary;

use crate::console::Console;
use crate::fit_options::{FitOptions, fit_model};
use crate::input::InputOptions;
use crate::output::ModelOutput;

#[derive(clap::Args)]
pub(crate) struct Fit {
    /// Tables or arrays in any known format, FILE:NAME in a MAT, NPZ or XLSX file, folders, or - for
    /// standard input; several are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    fitting: FitOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Fit {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let params = self.fitting.params()?;
        let output = ModelOutput::create(&self.output, &self.data, console)?;
        let model = fit_model(&params, &self.input.read(&self.data, None, console)?, console)?;
        output.save(&model.clone().into())?;
        Ok(console.conclude(&Summary::of_model(&model))?)
    }
}
