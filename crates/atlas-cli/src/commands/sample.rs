//! `atlas sample`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_report::Summary;

use crate::console::Console;
use crate::input::load_model;
use crate::output::{TableOutput, feature_names};

const BATCH_CELLS: usize = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Sample {
    /// A file written by `atlas fit`
    model: PathBuf,
    /// How many points to draw
    #[arg(long, value_name = "N", default_value_t = 1000)]
    points: u32,
    /// Draw from the manifold itself, without the noise around it
    #[arg(long)]
    no_noise: bool,
    /// The seed of all random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: TableOutput,
}

impl Sample {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut writer = self.output.create([&self.model], console)?;
        let model = load_model(&self.model)?;
        let (total, batch) = (self.points as usize, BATCH_CELLS.div_ceil(model.features().count()));
        writer.begin(&feature_names(model.features()))?;
        for start in (0..total).step_by(batch) {
            console.step("sampling", start, Some(total));
            let numbers = start as u64..total.min(start + batch) as u64;
            writer.write_matrix(model.sample(numbers, !self.no_noise, self.seed).view())?;
        }
        writer.finish()?;
        Ok(console.conclude(&Summary::default().with("points", total))?)
    }
}
