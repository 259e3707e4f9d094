//! `atlas generate`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_geometry::{Shape, ShapeParams};
use atlas_io::TableWriter;
use atlas_report::Summary;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::UsageError;
use crate::console::Console;
use crate::output::{TableOutput, check_second_output, numbered};

pub(crate) fn shape_named(name: &str) -> Option<Shape> {
    Shape::ALL.into_iter().find(|shape| shape.name() == name)
}

#[derive(clap::Args)]
pub(crate) struct Generate {
    /// The manifold
    #[arg(value_parser = PossibleValuesParser::new(Shape::ALL.map(Shape::name))
        .try_map(|name| shape_named(&name).ok_or("unknown shape")))]
    shape: Shape,
    /// How many points to draw
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    points: u32,
    /// The standard deviation of the noise on each coordinate
    #[arg(long, value_name = "S", default_value_t = 0.0, allow_negative_numbers = true)]
    noise: f64,
    /// Turn the shape at random into this many dimensions before adding noise
    #[arg(long, value_name = "D")]
    ambient: Option<usize>,
    /// Bend the shape into those dimensions, so that no flat subspace holds it
    #[arg(long, requires = "ambient")]
    nonlinear: bool,
    /// Also write each point's true coordinates on the manifold
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The seed of all random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: TableOutput,
}

impl Generate {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut writer = self.output.create([], console)?;
        if let Some(truth) = &self.truth {
            check_second_output(truth, &self.output, [], console)?;
        }
        let mut truth_writer =
            self.truth.as_deref().map(|path| TableWriter::create(Some(path))).transpose()?;
        let ambient = self.ambient.unwrap_or(self.shape.features());
        let generated = ShapeParams::new(self.shape, self.points as usize)
            .noise(self.noise)
            .ambient(ambient)
            .nonlinear(self.nonlinear)
            .seed(self.seed)
            .generate()
            .map_err(|error| UsageError(error.to_string()))?;
        writer.begin(&numbered("x", ambient))?;
        writer.write_matrix(generated.points.view())?;
        if let Some(writer) = &mut truth_writer {
            writer.begin(self.shape.coordinate_names())?;
            writer.write_matrix(generated.truth.view())?;
        }
        [writer].into_iter().chain(truth_writer).try_for_each(TableWriter::finish)?;
        let summary = Summary::default().with("points", self.points).with("features", ambient);
        Ok(console.conclude(&summary.with("dim", generated.truth.columns()))?)
    }
}
