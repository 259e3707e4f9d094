//! `atlas train`.

use std::path::PathBuf;

use anyhow::Result;
use atlas_io::find_label;
use atlas_kernel::{ClassWeight, ClassifierParams, Labels, Method, TrainError};
use atlas_model::{Model, Saved};
use atlas_report::Summary;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::console::Console;
use crate::fit_options::{FitOptions, explain, warn_of_fit};
use crate::input::{InputOptions, load_model};
use crate::kernel_options::KernelOptions;
use crate::labels::{LabelOptions, in_one_spelling, refuse_leak, warn_of_odd_classes};
use crate::output::ModelOutput;
use crate::stream::as_in_file;

fn method_parser() -> impl TypedValueParser<Value = Option<Method>> {
    let about = |method| match method {
        Method::AtlasRbf => "An SVM with an RBF kernel in each chart",
        Method::AtlasLinear => "An SVM with a linear kernel in each chart",
        Method::Propagation => "Spread few labels over all rows",
        Method::Nearest => "The nearest labelled row in the interior of a row's chart",
        Method::NearestMember => "The same among all members of the chart",
        Method::Rbf => "An SVM with a plain RBF kernel",
        Method::Linear => "An SVM with a plain linear kernel",
    };
    let auto = PossibleValue::new("auto")
        .help("The best of atlas-rbf, propagation and rbf on held-out labels");
    let named = Method::ALL.map(|method| PossibleValue::new(method.name()).help(about(method)));
    PossibleValuesParser::new([auto].into_iter().chain(named))
        .map(|name| Method::ALL.into_iter().find(|method| method.name() == name))
}

fn class_weight(text: &str) -> Result<Option<(String, f64)>, &'static str> {
    let pair = text
        .rsplit_once('=')
        .and_then(|(class, weight)| Some((class.to_owned(), weight.parse().ok()?)));
    if pair.is_some() || text == "balanced" {
        Ok(pair)
    } else {
        Err("write CLASS=WEIGHT or balanced")
    }
}

#[derive(clap::Args)]
pub(crate) struct Train {
    /// The rows, with labels or without; several files are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The classifier file to write
    #[arg(short, long, value_name = "CLASSIFIER")]
    output: PathBuf,
    /// Use this atlas in place of fitting one to the data
    #[arg(long)]
    model: Option<PathBuf>,
    /// How rows are classified
    #[arg(long, default_value = "auto", value_parser = method_parser())]
    method: std::option::Option<Method>,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    kernel: KernelOptions,
    /// The cost C of a row on the wrong side of the margin [default: chosen]
    #[arg(long, value_name = "C", help_heading = "SVM", allow_negative_numbers = true)]
    cost: Option<f64>,
    /// Multiply one class's cost, as in spam=5, and repeat for others; or `balanced`
    #[arg(long, value_name = "CLASS=WEIGHT", help_heading = "SVM", allow_hyphen_values = true, value_parser = class_weight)]
    class_weight: Vec<Option<(String, f64)>>,
    /// The most sweeps of the solver [default: 300]
    #[arg(long, value_name = "N", help_heading = "SVM")]
    max_sweeps: Option<usize>,
    /// The most memory for cached kernel values [default: 1024]
    #[arg(long, value_name = "MIB", help_heading = "SVM")]
    cache: Option<u32>,
    #[command(flatten)]
    fitting: FitOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Train {
    /// The weights, with each class spelt as it is among `classes`.
    fn class_weight(&self, classes: &[String]) -> Result<Option<ClassWeight>> {
        let spell = |(class, weight): (String, f64)| {
            (find_label(&class, classes).map_or(class, |at| classes[at].clone()), weight)
        };
        match (
            &self.class_weight[..],
            self.class_weight.iter().cloned().map(|pair| pair.map(spell)).collect(),
        ) {
            ([], _) => Ok(None),
            ([None], _) => Ok(Some(ClassWeight::Balanced)),
            (_, Some(given)) => Ok(Some(ClassWeight::Given(given))),
            (_, None) => {
                anyhow::bail!(crate::UsageError("--class-weight balanced stands alone".to_owned()))
            }
        }
    }

    fn params(&self) -> Result<ClassifierParams> {
        if self.model.is_some() && self.fitting.has_more_than_a_seed() {
            anyhow::bail!(crate::UsageError(
                "--model is already fitted, so it takes no options of a fit".to_owned()
            ));
        }
        let params = ClassifierParams::new()
            .method(self.method)
            .kernel(self.kernel.params())
            .cost(self.cost)
            .class_weight(self.class_weight(&[])?)
            .max_sweeps(self.max_sweeps)
            .cache_bytes(self.cache.map(|mebibytes| (mebibytes as usize).saturating_mul(1 << 20)))
            .seed(self.fitting.seed);
        params.check_ranges()?;
        Ok(params)
    }

    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let (params, fitting) = (self.params()?, self.fitting.params()?);
        let output = ModelOutput::create(
            &self.output,
            self.data.iter().chain(&self.model).chain(&self.labels.labels),
            console,
        )?;
        let model = self.model.as_deref().map(load_model).transpose()?;
        let source = self.labels.open()?;
        let input = self
            .input
            .clone()
            .with_labels(self.labels.label_column.clone())
            .with_key(source.key())
            .with_examples(model.as_ref().and_then(Model::examples));
        let mut table =
            input.read(&self.data, model.as_ref().map(|model| model.features()), console)?;
        let labels = source
            .resolve(table.labels.take(), &table.keys, &table.file_rows)?
            .ok_or_else(|| {
                crate::UsageError(
                    "say where the labels are, with --labels or --label-column".to_owned(),
                )
            })?;
        refuse_leak(&table, &labels)?;
        let labels = Labels::new(in_one_spelling(&labels))?;
        let params = params.class_weight(self.class_weight(labels.classes())?);
        warn_of_odd_classes(&labels, console);

        let observer = &mut |event| console.observe(event);
        let trained = match &model {
            Some(model) => model.train(params, &table.values, &labels, observer),
            None => fitting.train(params, &table.values, table.features.clone(), &labels, observer),
        };
        let predictor = match trained {
            Err(TrainError::Fit(error)) => return Err(explain(error, &table)),
            Err(TrainError::Query(error)) => {
                return Err(as_in_file(error, 0, table.features.positions()).into());
            }
            trained => trained?,
        };
        if let Some(atlas) = predictor.classifier().atlas().filter(|_| model.is_none()) {
            warn_of_fit(atlas, console);
        }
        predictor.classifier().warnings(&labels).iter().for_each(|warning| console.warn(warning));
        let summary = Summary::of_classifier(&predictor);
        output.save(&Saved::Classifier(predictor))?;
        Ok(console.conclude(&summary)?)
    }
}
