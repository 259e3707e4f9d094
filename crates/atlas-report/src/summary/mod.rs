//! Named facts about a job, for people or as JSON.

mod text;

use atlas_core::Recipe;
use atlas_kernel::{Confusion, KernelSettings, Weights};
use atlas_mocap::{ImageY, MotionModel, Reconstruction, Recording};
use atlas_model::{Embedding, Intake, Model, Predictor};
use serde_json::{Map, Value, json};

/// Named facts, in order. `Display` gives one on each line.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Summary {
    facts: Map<String, Value>,
    /// What people see in place of a fact that is a table.
    table: Vec<String>,
}

impl Summary {
    /// Adds a fact, or replaces the one of this name.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.facts.insert(name.to_owned(), value.into());
        self
    }

    fn with_intake(self, intake: &Intake, units: &[f64]) -> Self {
        let (features, reducer) = (intake.features(), intake.reducer());
        let units = reducer.map_or(units, |reducer| reducer.column_units());
        self.with("features", features.count())
            .with("columns", features.names().map(<[String]>::to_vec))
            .with("scale", if units.iter().all(|&unit| unit == 1.0) { "none" } else { "standard" })
            .with("first_index", features.first_index())
            .with("reduce", reducer.map(|reducer| reducer.components()))
    }

    /// The settings and the outcome of a fit.
    pub fn of_model(model: &Model) -> Self {
        let (atlas, report) = (model.atlas(), model.atlas().report());
        let settings = report.settings();
        let rounds = report
            .rounds()
            .iter()
            .map(|round| json!({"charts": round.charts, "energy": round.energy}));
        Self::default()
            .with("points", atlas.points())
            .with_intake(model.intake(), atlas.column_units())
            .with("dim", atlas.dim())
            .with("charts", atlas.charts().len())
            .with("energy", report.energy())
            .with("neighbours", settings.neighbours)
            .with("chart_cost", settings.chart_cost)
            .with("smoothness", settings.smoothness)
            .with("smoothness_neighbours", settings.smoothness_neighbours)
            .with("proposals", settings.proposals)
            .with("spare_axes", settings.spare_axes)
            .with("signal_dim", settings.signal_dim)
            .with("missing_cells", report.missing_cells())
            .with("set_aside", report.set_aside().len())
            .with("recipe", if settings.recipe == Recipe::Paper { "paper" } else { "auto" })
            .with("exhaustive", settings.exhaustive)
            .with("seed", settings.seed)
            .with("rounds", report.rounds().len().saturating_sub(1))
            .with("converged", report.converged())
            .with("history", rounds.collect::<Value>())
    }

    /// The method and the settings that a training chose.
    pub fn of_classifier(predictor: &Predictor) -> Self {
        let (classifier, intake) = (predictor.classifier(), predictor.intake());
        let (report, atlas) = (classifier.report(), classifier.atlas());
        let error_of = |wanted| {
            report.tried.iter().find(|&&(method, _)| method == wanted).and_then(|tried| tried.1)
        };
        let tried = report
            .tried
            .iter()
            .filter_map(|(method, error)| Some(format!("{method} {:.2}%", 100.0 * (*error)?)));
        let summary = Self::default()
            .with("points", report.points)
            .with("labelled", report.labelled)
            .with_intake(intake, classifier.column_units())
            .with("classes", classifier.classes())
            .with("dim", atlas.map(|atlas| atlas.dim()))
            .with("charts", atlas.map(|atlas| atlas.charts().len()))
            .with("energy", atlas.map(|atlas| atlas.report().energy()))
            .with("method", report.method.name())
            .with("held_out_error", error_of(report.method))
            .with(
                "compared",
                (report.tried.len() > 1).then(|| tried.collect::<Vec<_>>().join(", ")),
            );
        match (classifier.kernel(), classifier.support()) {
            (Some(kernel), Some((rows, _))) => summary
                .with_kernel(&kernel.settings())
                .with("cost", classifier.cost())
                .with("learnt_bias", classifier.has_bias())
                .with("support_vectors", rows.len())
                .with("converged", classifier.converged()),
            _ => summary,
        }
    }

    /// The size of a model of poses.
    pub fn of_motion_model(model: &MotionModel) -> Self {
        let atlas = model.atlas();
        Self::default()
            .with("frames", model.frames())
            .with("joints", model.joints().count())
            .with("names", model.joints().names())
            .with("heading", if model.keeps_heading() { "as recorded" } else { "normalised" })
            .with("mirrored", atlas.points() > model.frames())
            .with("points", atlas.points())
            .with("features", atlas.features())
            .with("dim", atlas.dim())
            .with("charts", atlas.charts().len())
            .with("overlaps", atlas.chart_graph().edge_count())
            .with("energy", atlas.report().energy())
    }

    /// The size of a recording.
    pub fn of_recording<const N: usize>(recording: &Recording<N>) -> Self {
        Self::default()
            .with("frames", recording.frames())
            .with("joints", recording.joints().count())
            .with("names", recording.joints().names())
            .with("rate", recording.rate())
            .with("gaps", recording.gaps())
    }

    /// What a reconstruction was found under, and its error if the truth is known.
    pub fn of_reconstruction(found: &Reconstruction, error: Option<f64>) -> Self {
        Self::of_recording(&found.motion)
            .with("azimuth", found.view.azimuth)
            .with("elevation", found.view.elevation)
            .with("heading", found.heading)
            .with("scale", found.scale)
            .with("image_y", if found.image_y == ImageY::Up { "up" } else { "down" })
            .with("noise", found.noise)
            .with("error_cm", error)
    }

    /// Adds a kernel's settings.
    pub fn with_kernel(self, settings: &KernelSettings) -> Self {
        self.with("weights", settings.weights.map(Weights::name))
            .with("nearest_charts", settings.nearest_charts)
            .with("axes", settings.axes)
            .with("whitening", settings.whitening)
            .with("gamma", settings.gamma)
            .with("sigma", settings.sigma)
    }

    /// Adds the error and the confusion matrix.
    pub fn with_confusion(self, confusion: &Confusion) -> Self {
        let (labels, rows) = (confusion.labels(), confusion.rows());
        let summary = self.with("labelled", rows).with("wrong", confusion.wrong());
        let summary =
            summary.with("error", (rows > 0).then(|| confusion.wrong() as f64 / rows as f64));
        // A column of names or measurements would make a matrix of rows × rows.
        if !(1..=2000).contains(&labels.len()) {
            return summary;
        }
        let row =
            |truth: &String| labels.iter().map(|guess| confusion.count(truth, guess)).collect();
        let counts: Vec<Vec<u64>> = labels.iter().map(row).collect();
        Self {
            table: text::confusion_table(&labels, &counts),
            ..summary.with("confusion", json!({"labels": labels, "counts": counts}))
        }
    }

    /// Adds how far to trust a layout.
    pub fn with_embedding(self, embedding: &Embedding) -> Self {
        let unwrapping = embedding.unwrapping();
        let glue = unwrapping
            .cuts()
            .iter()
            .map(|cut| json!({"charts": cut.charts.map(|id| id.index()), "sides": cut.sides}));
        self.with("components", unwrapping.components())
            .with("isometric", unwrapping.is_isometric())
            .with("distortion", unwrapping.distortion())
            .with("pieces", unwrapping.pieces())
            .with("cut_seams", unwrapping.cuts().len())
            .with("glue", glue.collect::<Value>())
    }

    /// The few facts about a model that a job which only uses it repeats.
    pub fn brief(model: &Model, points: usize) -> Self {
        let atlas = model.atlas();
        Self::default()
            .with("points", points)
            .with("features", model.features().count())
            .with("dim", atlas.dim())
            .with("charts", atlas.charts().len())
    }

    /// The facts as a JSON object.
    pub fn to_json(&self) -> String {
        format!("{:#}", Value::Object(self.facts.clone()))
    }
}
