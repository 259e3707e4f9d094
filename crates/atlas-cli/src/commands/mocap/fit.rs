//! `atlas mocap fit`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use atlas_mocap::{MocapError, MotionParams};
use atlas_model::Saved;
use atlas_report::Summary;

use super::options::MotionInput;
use crate::console::Console;
use crate::fit_options::RecipeName;
use crate::output::ModelOutput;

#[derive(clap::Args)]
pub(crate) struct Fit {
    /// The recordings; the first says which joints there are
    #[arg(required = true)]
    motions: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Leave each pose facing as it was recorded
    #[arg(long)]
    keep_heading: bool,
    /// Learn no mirror images, as suits a model of one person's limp
    #[arg(long)]
    one_sided: bool,
    /// The dimension of the charts [default: 1]
    #[arg(long, value_name = "D")]
    dim: Option<usize>,
    /// How many neighbours of a pose must lie in its chart [default: 30]
    #[arg(long, alias = "neighbors", value_name = "K")]
    neighbours: Option<usize>,
    /// The cost λ of a chart in square centimetres [default: in proportion to the frames]
    #[arg(long, value_name = "λ")]
    chart_cost: Option<f64>,
    /// How charts are proposed; `paper` also neither smooths, resizes nor mirrors the poses
    #[arg(long, default_value = "auto")]
    recipe: RecipeName,
    /// The seed of all random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: MotionInput,
}

impl Fit {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let inputs = self.input.files(&self.motions);
        let output = ModelOutput::create(&self.output, &inputs, console)?;
        let (mut reader, mut motions) = (self.input.reader(console)?, Vec::new());
        for path in &self.motions {
            console.step("reading", motions.len(), Some(self.motions.len()));
            motions.push(reader.upright(path)?);
        }
        reader.finish()?;
        let params = MotionParams::new()
            .keep_heading(self.keep_heading)
            .one_sided(self.one_sided)
            .dim(self.dim)
            .neighbours(self.neighbours)
            .chart_cost(self.chart_cost)
            .recipe(self.recipe.into())
            .seed(self.seed);
        let (model, notes) = params
            .fit_observed(&motions, &mut |event| console.observe(event))
            .map_err(|error| match error {
                MocapError::InRecording { number, error } => {
                    anyhow!("{}: {error}", self.motions[number - 1].display())
                }
                other => other.into(),
            })?;
        notes.iter().for_each(|note| console.warn(&note.to_string()));
        let summary = Summary::of_motion_model(&model);
        output.save(&Saved::Motion(Box::new(model)))?;
        Ok(console.conclude(&summary)?)
    }
}
