//! A file's columns, and which of them are features.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::quoting::unguarded;
use crate::{Fault, ReadOptions};

/// What a column holds, judged by the start of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Numbers.
    Numbers,
    /// Mostly words.
    Text,
    /// Row names or numbers: the index of pandas or R, or whole numbers under a name like `id`.
    Identifier,
    /// Numbers under the name `label`, `class` or `target`.
    Class,
    /// Parquet's maps, and its lists of records or of text. Their cells are not read.
    Nested,
    /// No name and no values, as left by a spreadsheet or a trailing separator.
    Blank,
    /// The name of each row's image file or 10x cell, or of its column before a table was transposed.
    RowName,
    /// The labels that a LIBSVM file or a folder of images brings.
    Label,
}

/// The columns that the file itself has. The kinds that a reader adds come last.
fn file_width(columns: &[Column]) -> usize {
    columns
        .iter()
        .rposition(|column| !matches!(column.kind, ColumnKind::RowName | ColumnKind::Label))
        .map_or(0, |last| last + 1)
}

/// One column of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name, if the file has a header.
    pub name: Option<String>,
    /// What it holds.
    pub kind: ColumnKind,
}

/// Columns by name, number or range, separated by commas: `label`, `1`, `257-266`, `2-`,
/// `left-right`. Numbers count from 1 and ranges include both ends. Letter case matters only
/// between names that differ in nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSet(String);

impl From<&str> for ColumnSet {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl ColumnSet {
    /// The positions of the columns, from 0, in the order given.
    pub fn resolve(&self, columns: &[Column]) -> Result<Vec<usize>, Fault> {
        let names = NameIndex::new(columns);
        if let Some(position) = names.find(&self.0)? {
            return Ok(vec![position]);
        }
        let mut positions = Vec::new();
        for item in self.0.split(',').map(str::trim) {
            let unknown =
                || Fault::UnknownColumn { wanted: item.to_owned(), columns: columns.len() };
            positions.extend(names.span(item)?.ok_or_else(unknown)?);
        }
        Ok(positions)
    }
}

/// A name without what makes no difference to it: case, outer spaces and a guard against formulas.
pub(crate) fn fold(name: &str) -> String {
    String::from_utf8_lossy(unguarded(name.as_bytes())).trim().to_lowercase()
}

/// The item, if there is just one.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// These positions as a [`ColumnSet`] spells them.
pub(crate) fn spell(positions: &[usize]) -> String {
    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    positions.chunk_by(|a, b| a + 1 == *b).map(span).collect::<Vec<_>>().join(",")
}

struct NameIndex<'a> {
    columns: &'a [Column],
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl<'a> NameIndex<'a> {
    fn new(columns: &'a [Column]) -> Self {
        let mut by_folded_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, column) in columns.iter().enumerate() {
            if let Some(name) = &column.name {
                by_folded_name.entry(fold(name)).or_default().push(position);
            }
        }
        Self { columns, by_folded_name }
    }

    fn find(&self, name: &str) -> Result<Option<usize>, Fault> {
        let Some(alike) = self.by_folded_name.get(&fold(name)) else { return Ok(None) };
        let exact: Vec<usize> = alike
            .iter()
            .copied()
            .filter(|&at| self.columns[at].name.as_deref() == Some(name))
            .collect();
        match (&alike[..], &exact[..]) {
            (&[only], _) | (_, &[only]) => Ok(Some(only)),
            _ => Err(Fault::RepeatedName(name.to_owned())),
        }
    }

    /// A model of format 1 may have U+FFFD in a name, for each letter that was not in UTF-8.
    fn find_garbled(&self, name: &str) -> Option<usize> {
        let is_same = |own: &str| {
            own.chars().count() == name.chars().count()
                && own
                    .chars()
                    .zip(name.chars())
                    .all(|(own, old)| own == old || old == char::REPLACEMENT_CHARACTER)
        };
        only(
            (0..self.columns.len())
                .filter(|&at| self.columns[at].name.as_deref().is_some_and(is_same)),
        )
    }

    /// A name wins over a number.
    fn one(&self, word: &str) -> Result<Option<usize>, Fault> {
        let numbered = word.parse().ok().filter(|number| (1..=self.columns.len()).contains(number));
        Ok(self.find(word)?.or(numbered.map(|number: usize| number - 1)))
    }

    fn span(&self, item: &str) -> Result<Option<Range<usize>>, Fault> {
        if let Some(position) = self.one(item)? {
            return Ok(Some(position..position + 1));
        }
        let Some((first, last)) = item.split_once('-') else { return Ok(None) };
        let first = if first.is_empty() { Some(0) } else { self.one(first)? };
        let last =
            if last.is_empty() { self.columns.len().checked_sub(1) } else { self.one(last)? };
        Ok(first.zip(last).map(|(first, last)| first..last + 1).filter(|span| !span.is_empty()))
    }
}

/// What a later file must agree in, beside its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Origin {
    #[default]
    Table,
    Libsvm {
        first_index: u8,
    },
    Images {
        size: [u32; 2],
        may_resize: bool,
    },
}

/// The columns that were read as features, so that the same can be found in another file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Features {
    pub(crate) names: Option<Vec<String>>,
    pub(crate) positions: Vec<usize>,
    pub(crate) file_width: usize,
    pub(crate) origin: Origin,
}

impl Features {
    /// All `count` columns of an array.
    pub fn unnamed(count: usize) -> Self {
        Self {
            names: None,
            positions: (0..count).collect(),
            file_width: count,
            origin: Origin::Table,
        }
    }

    /// All the columns of a table with these names.
    pub fn named(names: Vec<String>) -> Self {
        let unnamed = Self::unnamed(names.len());
        Self { names: Some(names), ..unnamed }
    }

    /// Those that `is_kept`, asked by their place among these.
    #[must_use]
    pub fn retain(self, is_kept: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.count()).filter(|&at| is_kept(at)).collect();
        let names = self.names().map(|names| kept.iter().map(|&at| names[at].clone()).collect());
        Self { names, positions: kept.iter().map(|&at| self.positions[at]).collect(), ..self }
    }

    /// The number of features.
    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// Their names, if the file had a header.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// Their positions among the file's columns, from 0.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// Where the indices started, if the file was LIBSVM.
    pub fn first_index(&self) -> Option<u8> {
        match self.origin {
            Origin::Libsvm { first_index } => Some(first_index),
            Origin::Table | Origin::Images { .. } => None,
        }
    }

    /// Whether the parts agree. Those of deserialised features may not.
    pub fn is_well_formed(&self) -> bool {
        self.names().is_none_or(|names| names.len() == self.count())
            && (self.origin == Origin::Table
                || self.file_width as u64 <= crate::formats::MOST_COLUMNS)
            && self.positions.iter().all(|&position| position < self.file_width)
    }

    fn at(positions: Vec<usize>, columns: &[Column]) -> Self {
        let names = positions.iter().map(|&position| columns[position].name.clone()).collect();
        Self { names, positions, file_width: file_width(columns), origin: Origin::Table }
    }

    /// The columns that `options` name, else all that hold numbers; less those to be dropped.
    pub(crate) fn choose(columns: &[Column], options: &ReadOptions) -> Result<Self, Fault> {
        let mut positions = match &options.columns {
            Some(set) => set.resolve(columns)?,
            None => {
                (0..columns.len()).filter(|&at| columns[at].kind == ColumnKind::Numbers).collect()
            }
        };
        let mut taken = vec![false; columns.len()];
        taken[file_width(columns)..].fill(true);
        for set in options.drop.iter().chain(&options.labels).chain(&options.ids) {
            set.resolve(columns)?.into_iter().for_each(|position| taken[position] = true);
        }
        positions.retain(|&position| !std::mem::replace(&mut taken[position], true));
        Ok(Self::at(positions, columns))
    }

    /// These features among `columns`, where `chosen` would be read otherwise: by name if both
    /// files have names, else by position.
    pub(crate) fn find_in(
        &self,
        columns: &[Column],
        chosen: Self,
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        let explicitly = options.are_columns_given();
        let fits = chosen.count() == self.count();
        if let (Some(wanted), Some(offered)) = (self.names(), chosen.names())
            && wanted != offered
        {
            let names = NameIndex::new(&columns[..file_width(columns)]);
            let find = |name: &String| {
                names
                    .find(name)?
                    .or_else(|| names.find_garbled(name))
                    .ok_or_else(|| Fault::AbsentFeature(name.clone()))
            };
            return match wanted.iter().map(find).collect() {
                Ok(positions) => Ok(Self::at(positions, columns)),
                Err(_) if explicitly && fits => Ok(chosen),
                Err(fault) => Err(fault),
            };
        }
        let takes_an_id = || {
            self.names.is_none()
                && self.positions.iter().any(|&at| columns[at].kind == ColumnKind::Identifier)
        };
        let labels = options.labels.iter().filter(|_| !options.labels_may_be_feature);
        let named = labels.chain(&options.ids).map(|set| set.resolve(columns));
        let named: HashSet<usize> =
            named.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let takes_a_named_one = fits && self.positions.iter().any(|at| named.contains(at));
        let same_layout = !explicitly
            && file_width(columns) == self.file_width
            && !takes_an_id()
            && !takes_a_named_one;
        if same_layout && (!fits || chosen.names.is_none() || self.names.is_none()) {
            Ok(Self::at(self.positions.clone(), columns))
        } else if fits {
            Ok(chosen)
        } else {
            Err(Fault::WrongWidth { found: chosen.count(), expected: self.count() })
        }
    }
}
