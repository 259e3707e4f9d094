//! Where the labels of rows come from.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use atlas_core::Points;
use atlas_io::{Fault, LabelFile, Table, plain_label};
use atlas_kernel::Labels;

use crate::UsageError;
use crate::console::Console;
use crate::input::YesNo;

const ENOUGH_LABELS: usize = 15;
/// Labels that other programs write for "none".
const SUSPECTS: [&str; 8] = ["-1", "NA", "N/A", "#N/A", "<NA>", "null", "None", "?"];

#[derive(clap::Args)]
#[command(next_help_heading = "Labels")]
pub(crate) struct LabelOptions {
    /// A file with a label for each row; or repeat it for each data file in turn
    #[arg(long, value_name = "FILE", group = "labelling")]
    pub(crate) labels: Vec<PathBuf>,
    /// Whether the first line of a label file is a header [default: as its lines show]
    #[arg(long, requires = "labels")]
    label_header: Option<YesNo>,
    /// The column that holds the labels, or a range of columns with a 1 under each row's class
    #[arg(long, value_name = "NAME", group = "labelling")]
    pub(crate) label_column: Option<String>,
    /// A label that means "none", as an empty one and NaN always do
    #[arg(long, alias = "unlabeled", value_name = "LABEL", allow_hyphen_values = true)]
    unlabelled: Vec<String>,
}

/// The files of labels that the options name, read before the data since they say what to read of it.
pub(crate) struct LabelSource<'a> {
    options: &'a LabelOptions,
    files: Vec<LabelFile>,
}

impl LabelOptions {
    pub(crate) fn open(&self) -> Result<LabelSource<'_>> {
        let files = self.labels.iter().map(|path| LabelFile::read(path));
        Ok(LabelSource { options: self, files: files.collect::<Result<_, _>>()? })
    }
}

impl LabelSource<'_> {
    /// The column by which the files name their rows.
    pub(crate) fn key(&self) -> Option<&str> {
        self.files
            .first()?
            .key()
            .filter(|&key| self.files.iter().all(|file| file.key() == Some(key)))
    }

    /// The label of each row of data files with these lengths, if labels were asked for; empty
    /// where a row has none. `in_column` and `keys` were read with the data.
    pub(crate) fn resolve(
        &self,
        in_column: Option<Vec<String>>,
        keys: &[String],
        file_rows: &[usize],
    ) -> Result<Option<Vec<String>>> {
        let total = file_rows.iter().sum();
        let read = |file: &LabelFile, start: usize, rows: usize| {
            if keys.len() == total {
                file.by_key(&keys[start..start + rows])
            } else {
                file.in_order(rows, self.options.label_header.map(bool::from))
            }
        };
        let mut labels = match &self.files[..] {
            [] => match in_column {
                Some(labels) => labels,
                None => return Ok(None),
            },
            // Where each file numbers its own rows, a key cannot say which file it means.
            [only]
                if keys.len() == total
                    && come_again(keys, file_rows[0])
                    && only.in_order(total, None).is_err() =>
            {
                read(only, 0, file_rows[0])?
            }
            [only] => match read(only, 0, total) {
                Err(error) if matches!(error.fault, Fault::LabelCount { .. }) => {
                    read(only, 0, file_rows[0]).map_err(|_| error)?
                }
                all => all?,
            },
            files if files.len() > file_rows.len() => {
                return Err(
                    UsageError("there are more label files than data files".to_owned()).into()
                );
            }
            files => {
                let mut all = Vec::new();
                for (file, &rows) in files.iter().zip(file_rows) {
                    all.extend(read(file, all.len(), rows)?);
                }
                all
            }
        };
        labels.resize(total, String::new());
        let unlabelled: Vec<String> =
            self.options.unlabelled.iter().map(|label| plain_label(label)).collect();
        let means_none = |label: &&mut String| {
            !unlabelled.is_empty() && unlabelled.contains(&plain_label(label))
        };
        labels.iter_mut().filter(means_none).for_each(String::clear);
        Ok(Some(labels))
    }
}

/// Whether any of the first `count` keys is among the later ones.
fn come_again(keys: &[String], count: usize) -> bool {
    let later: HashSet<&String> = keys[count..].iter().collect();
    keys[..count].iter().any(|key| later.contains(key))
}

/// Each label as its class was first spelt, so that `True` and `1` are one; `None` if it is empty.
pub(crate) fn in_one_spelling(labels: &[String]) -> impl Iterator<Item = Option<&String>> {
    let (mut known, mut first) = (HashMap::new(), HashMap::new());
    labels.iter().map(move |label| {
        let spelling = || *first.entry(plain_label(label)).or_insert(label);
        (!label.is_empty()).then(|| *known.entry(label).or_insert_with(spelling))
    })
}

/// A feature that is the label itself would give a classifier that is flawless until it is used.
pub(crate) fn refuse_leak(table: &Table, labels: &[String]) -> Result<()> {
    let given: Vec<(u32, f64)> = (0..)
        .zip(labels)
        .filter_map(|(row, label)| Some((row, plain_label(label).parse().ok()?)))
        .collect();
    let given: Vec<(u32, f64)> =
        given.iter().copied().step_by(given.len().div_ceil(500).max(1) | 1).collect();
    let rows = table.values.gather(&given.iter().map(|pair| pair.0).collect::<Vec<_>>());
    let is_copy =
        |&at: &usize| given.iter().zip(rows.iter_rows()).all(|(pair, row)| row[at] == pair.1);
    // A feature can match a few labels by chance, and any number of labels that are nearly all alike.
    let are_varied = given
        .iter()
        .all(|pair| given.iter().filter(|other| other.1 != pair.1).count() >= ENOUGH_LABELS);
    match (0..rows.columns()).find(is_copy).filter(|_| are_varied && !given.is_empty()) {
        Some(at) => anyhow::bail!(
            "column {0} holds the labels themselves; leave it out with --drop {0}",
            table.features.positions()[at] + 1
        ),
        None => Ok(()),
    }
}

/// Tells of classes that may not have been meant as such.
pub(crate) fn warn_of_odd_classes(labels: &Labels, console: &Console) {
    let (classes, mut folded) = (labels.classes(), HashMap::new());
    let lone: Vec<&String> = classes
        .iter()
        .zip(labels.sizes())
        .filter(|&(_, size)| size == 1)
        .map(|(class, _)| class)
        .collect();
    if let Some(first) = lone.first().filter(|_| labels.labelled() >= 2 * ENOUGH_LABELS) {
        console.warn(&format!("classes with a single row: {} of {}, such as {first:?}; a header, a slip or a measurement gives these", lone.len(), classes.len()));
    }
    for class in classes {
        let is_signed_pair = class == "-1" && classes.len() == 2;
        if SUSPECTS.contains(&class.as_str()) && !is_signed_pair {
            console.warn(&format!(
                "{class:?} is taken as a class; if it means no label, pass --unlabelled '{class}'"
            ));
        }
        if let Some(other) = folded.insert(class.to_lowercase(), class) {
            console.warn(&format!("{other:?} and {class:?} are taken as different classes"));
        }
    }
}
