//! `atlas demo`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atlas_core::{AtlasParams, Points};
use atlas_geometry::{Shape, ShapeParams};
use atlas_io::TableWriter;
use atlas_model::{ModelParams, Saved};
use atlas_report::{ImageShape, Report, Summary};
use clap::builder::PossibleValuesParser;

use super::generate::shape_named;
use crate::console::Console;
use crate::fit_options::fit_model;
use crate::input::InputOptions;
use crate::output::{numbered, write_file};

const DIGITS: &[u8] = include_bytes!("../../../../fixtures/digits.csv.gz");
const DIGITS_TITLE: &str = "Handwritten digits (Alpaydin and Kaynak, UCI, CC BY 4.0)";
const POINTS: usize = 3000;

#[derive(clap::Args)]
pub(crate) struct Demo {
    /// A generated shape, 1,797 handwritten digits, or a generated walk to lift from 2D
    #[arg(default_value = "swiss-roll", value_parser = PossibleValuesParser::new(Shape::ALL.map(Shape::name).into_iter().chain(["digits", "gait"])))]
    shape: String,
    /// The folder for the data, the model and the report, each named after the shape
    #[arg(short, long, value_name = "DIR", default_value = "atlas-demo")]
    output: PathBuf,
    /// The seed of all random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Demo {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        anyhow::ensure!(
            self.output != Path::new("-"),
            crate::UsageError("the demo writes several files, so -o names a folder".to_owned())
        );
        std::fs::create_dir_all(&self.output).with_context(|| self.output.display().to_string())?;
        let file = |extension: &str| self.output.join(format!("{}.{extension}", self.shape));
        if self.shape == "gait" {
            return super::mocap::demo(file, self.seed, console);
        }
        let shape = shape_named(&self.shape);
        let data = file(if shape.is_some() { "csv" } else { "csv.gz" });
        match shape {
            Some(shape) => self.write_shape(shape, &data)?,
            None => write_file(&data, DIGITS)?,
        }
        let table = InputOptions::default()
            .with_labels(shape.is_none().then(|| "65".to_owned()))
            .read(&[data], None, console)?;
        let model = fit_model(
            &ModelParams { atlas: AtlasParams::new().seed(self.seed), reduce: None },
            &table,
            console,
        )?;
        write_file(&file("atlas"), &Saved::from(model.clone()).to_bytes()?)?;

        let report = Report::new(&model).labels(table.labels.as_deref());
        let report = match shape {
            Some(_) => report.title(&self.shape),
            None => {
                report.title(DIGITS_TITLE).image_shape(Some(ImageShape { height: 8, width: 8 }))
            }
        };
        write_file(&file("html"), report.to_html(&table.values)?.as_bytes())?;
        let summary = Summary::brief(&model, table.values.shape().0)
            .with("energy", model.atlas().report().energy())
            .with_embedding(&model.embedding(2)?);
        Ok(console.conclude(&summary.with("report", file("html").display().to_string()))?)
    }

    fn write_shape(&self, shape: Shape, path: &Path) -> Result<()> {
        let noise =
            if matches!(shape, Shape::SwissRoll | Shape::SwissRollHole) { 0.5 } else { 0.02 };
        let points =
            ShapeParams::new(shape, POINTS).noise(noise).seed(self.seed).generate()?.points;
        let mut writer = TableWriter::create(Some(path))?;
        writer.begin(&numbered("x", points.columns()))?;
        writer.write_matrix(points.view())?;
        Ok(writer.finish()?)
    }
}
