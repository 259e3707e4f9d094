//! The options of every command that fits an atlas.

use anyhow::Result;
use atlas_core::{Atlas, AtlasParams, FitError, Recipe, Scale};
use atlas_io::Table;
use atlas_model::{Model, ModelParams};

use crate::console::Console;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum RecipeName {
    /// Start from compact patches of the neighbour graph, then merge and split them
    #[default]
    Auto,
    /// The paper's algorithm with nothing added
    Paper,
}

impl From<RecipeName> for Recipe {
    fn from(name: RecipeName) -> Self {
        match name {
            RecipeName::Auto => Self::Auto,
            RecipeName::Paper => Self::Paper,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum ScaleName {
    /// Standardise if the columns seem to be in different units and no cost is given
    #[default]
    Auto,
    /// Keep the data's own distances
    None,
    /// Divide each column by its spread
    Standard,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "fitting")]
#[command(next_help_heading = "Fitting")]
pub(crate) struct FitOptions {
    /// The dimension of the charts [default: estimated]
    #[arg(long, alias = "chart-dim", value_name = "D")]
    dim: Option<usize>,
    /// How many neighbours of a point must lie in its chart [default: chosen]
    #[arg(long, alias = "neighbors", value_name = "K")]
    neighbours: Option<usize>,
    /// The cost λ of a chart, in the data's squared units; higher gives fewer charts [default: chosen]
    #[arg(long, value_name = "λ", allow_negative_numbers = true)]
    chart_cost: Option<f64>,
    /// The Potts weight θ of Atlas+, which keeps neighbours in the same interior
    #[arg(long, value_name = "θ", default_value_t = 0.0, allow_negative_numbers = true)]
    smoothness: f64,
    /// How many neighbours the Potts term joins [default: as --neighbours]
    #[arg(long, alias = "smoothness-neighbors", value_name = "K")]
    smoothness_neighbours: Option<usize>,
    /// How many charts to propose at the start [default: chosen]
    #[arg(long, value_name = "N")]
    proposals: Option<usize>,
    /// The most axes that a chart's density has beyond --dim [default: chosen]
    #[arg(long, value_name = "N")]
    spare_axes: Option<usize>,
    /// Whether to rescale the columns; results are always in the data's own units
    #[arg(long, default_value = "auto")]
    scale: ScaleName,
    /// First reduce the rows to this many principal coordinates; a sparse table then stays sparse
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    reduce: Option<u32>,
    /// Offer every point to every chart; slow, a yardstick for the default local moves
    #[arg(long)]
    exhaustive: bool,
    /// How charts are proposed
    #[arg(long, default_value = "auto")]
    recipe: RecipeName,
    /// The most rounds of assignment and refitting
    #[arg(long, value_name = "N")]
    max_rounds: Option<usize>,
    /// Stop when a round lowers the energy by less than this share
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// The seed of all random choices
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,
}

impl FitOptions {
    pub(crate) fn has_more_than_a_seed(&self) -> bool {
        *self != Self { seed: self.seed, ..Self::default() }
    }

    /// The settings, checked as far as they can be without the data.
    pub(crate) fn params(&self) -> Result<ModelParams> {
        let params = AtlasParams::new()
            .dim(self.dim)
            .neighbours(self.neighbours)
            .chart_cost(self.chart_cost)
            .smoothness(self.smoothness)
            .smoothness_neighbours(self.smoothness_neighbours)
            .proposals(self.proposals)
            .spare_axes(self.spare_axes)
            .scale(match self.scale {
                ScaleName::Auto => Scale::Auto,
                ScaleName::None => Scale::None,
                ScaleName::Standard => Scale::Standard,
            })
            .exhaustive(self.exhaustive)
            .recipe(self.recipe.into())
            .max_rounds(self.max_rounds)
            .tolerance(self.tolerance)
            .seed(self.seed);
        params.check_ranges()?;
        Ok(ModelParams { atlas: params, reduce: self.reduce.map(|count| count as usize) })
    }
}

pub(crate) fn fit_model(params: &ModelParams, table: &Table, console: &Console) -> Result<Model> {
    let fitted =
        params.fit(&table.values, table.features.clone(), &mut |event| console.observe(event));
    let model = fitted.map_err(|error| explain(error, table))?;
    warn_of_fit(model.atlas(), console);
    Ok(model)
}

/// The error with its rows and columns counted from 1, as in the file.
pub(crate) fn explain(error: FitError, table: &Table) -> anyhow::Error {
    let number = |column: usize| table.features.positions()[column] + 1;
    match error {
        FitError::EmptyColumn { column } => {
            anyhow::anyhow!(
                "column {0} has no values; leave it out with --drop {0}",
                number(column)
            )
        }
        FitError::FarValue { row, column, value } => {
            FitError::FarValue { row: row + 1, column: number(column), value }.into()
        }
        other => other.into(),
    }
}

pub(crate) fn warn_of_fit(atlas: &Atlas, console: &Console) {
    atlas.report().warnings(1).iter().for_each(|warning| console.warn(warning));
}
