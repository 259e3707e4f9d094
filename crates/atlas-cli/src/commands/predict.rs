//! `atlas predict`, which streams rows through a classifier.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use atlas_io::{Cell, TableReader, find_label};
use atlas_kernel::Confusion;
use atlas_model::Saved;
use atlas_report::Summary;

use crate::console::Console;
use crate::input::{InputOptions, load, warn_of_left_out};
use crate::labels::LabelOptions;
use crate::output::{TableOutput, write_with_ids};
use crate::stream::Stream;

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// A file written by `atlas train`
    classifier: PathBuf,
    /// Rows with the classifier's columns, matched by name if both have names; several are stacked
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Add a column with the probability of each class
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    truth: LabelOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Predict {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let inputs = self.data.iter().chain([&self.classifier]).chain(&self.truth.labels);
        let mut writer = self.output.create(inputs, console)?;
        let predictor = load(&self.classifier, Saved::into_predictor)?;
        let (classes, features) = (predictor.classifier().classes(), predictor.intake().features());
        let chances =
            classes.iter().filter(|_| self.probabilities).map(|class| format!("p_{class}"));
        let mut names = Some(["class".to_owned()].into_iter().chain(chances).collect::<Vec<_>>());

        let (source, mut keys) = (self.truth.open()?, Vec::new());
        let options = self
            .input
            .with_labels(self.truth.label_column.clone())
            .with_key(source.key())
            .with_examples(predictor.examples())
            .read_options();
        let (mut stream, mut predicted, mut in_column) = (
            Stream::new(predictor.classifier().features(), console),
            Vec::new(),
            None::<Vec<String>>,
        );
        for path in &self.data {
            let reader = TableReader::open_like(path, &options, features)?;
            names
                .take()
                .map_or(Ok(()), |names| writer.begin(&[reader.id_names(), names].concat()))?;
            warn_of_left_out(reader.left_out(), true, console);
            stream.run(path, reader, |batch| {
                let prediction = predictor.predict(batch.values)?;
                write_with_ids(
                    &mut writer,
                    &batch.ids(),
                    0..batch.values.rows(),
                    |row, column| match column.checked_sub(1) {
                        None => Cell::Text(classes[prediction.classes[row]].as_bytes()),
                        Some(class) => Cell::Number(prediction.probabilities[(row, class)]),
                    },
                )?;
                keys.extend(batch.keys().into_iter().flatten());
                let labels = batch.labels()?;
                if labels.is_some() || !self.truth.labels.is_empty() {
                    predicted.extend(prediction.classes);
                }
                labels
                    .into_iter()
                    .for_each(|labels| in_column.get_or_insert_default().extend(labels));
                Ok(())
            })?;
        }
        let mut summary = stream.summary();
        if let Some(truth) = source.resolve(in_column, &keys, &stream.file_rows)? {
            let (mut confusion, mut spellings) = (Confusion::default(), HashMap::new());
            for (truth, &class) in
                truth.iter().zip(&predicted).filter(|(truth, _)| !truth.is_empty())
            {
                let own = *spellings.entry(truth).or_insert_with(|| find_label(truth, classes));
                confusion.add(own.map_or(truth, |own| &classes[own]), &classes[class]);
            }
            let strange =
                confusion.labels().into_iter().filter(|label| !classes.contains(label)).take(3);
            strange.for_each(|label| {
                console.warn(&format!(
                    "the true label {label:?} is not among the classifier's classes"
                ))
            });
            summary = Summary::with_confusion(summary, &confusion);
        }
        writer.finish()?;
        Ok(console.conclude(&summary)?)
    }
}
