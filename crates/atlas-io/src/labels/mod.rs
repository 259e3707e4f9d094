//! Files of labels: any text, one for each row. An empty one means that the row has none.

mod list;
mod table;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::list::List;
use crate::cell::label_of;
use crate::formats::{File, Text, npy_strings, open_sheet};
use crate::input::Content;
use crate::{Cell, Fault, IoError, ReadOptions};

enum Labels {
    List(List),
    /// One for each row, and perhaps the name and the cells of a column that names the rows.
    Column(Vec<String>, Option<(String, Vec<String>)>),
}

/// The labels in an array, in a column of a table, or in a list with one on each line.
pub struct LabelFile {
    path: PathBuf,
    labels: Labels,
}

/// The labels of `rows` rows, in the order of their file.
pub fn read_labels(path: &Path, rows: usize) -> Result<Vec<String>, IoError> {
    LabelFile::read(path)?.in_order(rows, None)
}

fn from_array(mut content: Content) -> Result<Labels, Fault> {
    let label = |text: &String| label_of(Cell::Text(text.as_bytes()));
    match npy_strings(&mut content)? {
        Some(texts) => Ok(Labels::Column(texts.iter().map(label).collect(), None)),
        None => table::from_source(File::Npy(content).open(None, &ReadOptions::default(), None)?),
    }
}

fn read(path: &Path) -> Result<Labels, Fault> {
    let options = ReadOptions::default();
    if path.is_dir() {
        return table::from_source(crate::formats::open(path, &options, None)?);
    }
    let (file, member) = File::recognise(path)?;
    match file {
        File::Text(content) | File::Libsvm(content) => {
            let text = Text::open(content.input, 0)?;
            let delimiter = text.label_delimiter()?;
            table::from_records(&mut text.into_records(delimiter), false)
        }
        File::Workbook(file, kind) => {
            table::from_records(&mut open_sheet(file, kind, member.as_deref(), &options)?, true)
        }
        File::Npy(content) => from_array(content),
        File::Npz(mut archive) => from_array(archive.member(member.as_deref())?),
        other => table::from_source(other.open(member.as_deref(), &options, None)?),
    }
}

impl LabelFile {
    /// Reads the whole file.
    pub fn read(path: &Path) -> Result<Self, IoError> {
        read(path)
            .map(|labels| Self { path: path.to_owned(), labels })
            .map_err(|fault| fault.at(path))
    }

    /// The name of the column beside the labels that says which row each is for, if there is one.
    pub fn key(&self) -> Option<&str> {
        match &self.labels {
            Labels::Column(_, Some((name, _))) => Some(name),
            Labels::Column(_, None) | Labels::List(_) => None,
        }
    }

    /// The labels of `rows` rows. `header` says whether the first line of a list is one, which
    /// otherwise must follow from the lines.
    pub fn in_order(&self, rows: usize, header: Option<bool>) -> Result<Vec<String>, IoError> {
        let labels = match &self.labels {
            Labels::List(list) => list.labels(rows, header),
            Labels::Column(labels, _) => Ok(labels.clone()),
        };
        let check = |labels: Vec<String>| match labels.len() {
            count if count == rows => Ok(labels),
            labels => Err(Fault::LabelCount { labels, rows }),
        };
        labels.and_then(check).map_err(|fault| fault.at(&self.path))
    }

    /// The labels of the rows that have these cells in the column [`key`](Self::key). A row that the
    /// file does not name has none.
    pub fn by_key(&self, keys: &[String]) -> Result<Vec<String>, IoError> {
        let Labels::Column(labels, Some((name, own))) = &self.labels else {
            return self.in_order(keys.len(), None);
        };
        if own == keys {
            return Ok(labels.clone());
        }
        let mut known = HashMap::new();
        for (key, label) in own.iter().zip(labels).filter(|(key, _)| !key.is_empty()) {
            if *known.entry(key).or_insert(label) != label {
                return Err(
                    Fault::RepeatedKey { name: name.clone(), key: key.clone() }.at(&self.path)
                );
            }
        }
        if !keys.iter().any(|key| known.contains_key(key)) {
            let [labels, data] =
                [&own[..], keys].map(|keys| keys.first().cloned().unwrap_or_default());
            return Err(Fault::OtherKeys { name: name.clone(), labels, data }.at(&self.path));
        }
        Ok(keys.iter().map(|key| known.get(key).map_or_default(|&label| label.clone())).collect())
    }
}
