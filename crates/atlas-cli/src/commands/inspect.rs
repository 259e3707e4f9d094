//! `atlas info` and `atlas charts`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_io::Cell;
use atlas_model::Saved;
use atlas_report::Summary;

use crate::console::Console;
use crate::input::{load, load_model};
use crate::output::TableOutput;

#[derive(clap::Args)]
pub(crate) struct Info {
    /// A model file of any kind
    model: PathBuf,
}

impl Info {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let describe = |saved| match saved {
            Saved::Classifier(predictor) => Ok(Summary::of_classifier(&predictor)),
            Saved::Motion(model) => Ok(Summary::of_motion_model(&model)),
            other => other.into_model().map(|model| Summary::of_model(&model)),
        };
        Ok(console.print(&load(&self.model, describe)?)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Charts {
    /// A file written by `atlas fit`
    model: PathBuf,
    #[command(flatten)]
    output: TableOutput,
}

impl Charts {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut writer = self.output.create([&self.model], console)?;
        let model = load_model(&self.model)?;
        let charts = model.atlas().interior_charts();
        writer.begin(&["chart"])?;
        writer.write(charts.len(), |row, _| Cell::Whole(charts[row].index() as u64))?;
        writer.finish()?;
        let summary = Summary::default().with("points", charts.len());
        Ok(console.conclude(&summary.with("charts", model.atlas().charts().len()))?)
    }
}
