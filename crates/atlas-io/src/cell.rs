//! One cell of a table, and what it means as a label.

use crate::Decimal;
use crate::columns::only;
use crate::formats::any_number;
use crate::quoting::unguarded;

/// One cell, as a file holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A real number; NaN if it is missing.
    Number(f64),
    /// A count or an index.
    Whole(u64),
    /// Text as its file had it, to be written back unchanged.
    Verbatim(&'a [u8]),
    /// Text that is written so that a spreadsheet will not run it as a formula.
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub(crate) fn text(self) -> Option<&'a [u8]> {
        match self {
            Self::Verbatim(text) | Self::Text(text) => Some(text),
            Self::Number(_) | Self::Whole(_) => None,
        }
    }

    /// NaN if it is missing, and `None` if it is a word.
    pub(crate) fn number(self, decimal: Decimal) -> Option<f64> {
        match self {
            Self::Number(value) => Some(value),
            Self::Whole(value) => Some(value as f64),
            Self::Verbatim(text) | Self::Text(text) => decimal.parse(text),
        }
    }
}

/// A name or a label. A byte that is no UTF-8 counts as Latin-1, so that different words stay so.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

/// The text of a cell that holds a label. `3`, `3.0` and `3.0e+00` are one label, and NaN is none.
pub(crate) fn label_of(cell: Cell<'_>) -> String {
    let number = match cell {
        Cell::Number(value) => value,
        Cell::Whole(value) => return value.to_string(),
        Cell::Verbatim(text) | Cell::Text(text) => {
            let text = text_of(unguarded(text.trim_ascii()));
            match (text.trim(), text.trim().parse::<f64>()) {
                // As programs write it. `Nan` is a name.
                ("NaN" | "nan" | "NAN" | "-nan", _) => f64::NAN,
                (text, Ok(value)) if value.fract() == 0.0 && text.contains('.') => value,
                (text, _) => return text.to_owned(),
            }
        }
    };
    if number.is_nan() { String::new() } else { number.to_string() }
}

/// What the spellings of one label share: `True`, `+1`, `1.0` and `1` all give `1`. Codes such as
/// `01` and `1.10` keep their zeros.
pub fn plain_label(label: &str) -> String {
    let label = label_of(Cell::Text(label.as_bytes()));
    match Decimal::Point.parse(label.as_bytes()).filter(|value| value.is_finite()) {
        Some(truth) if label.starts_with(char::is_alphabetic) => truth.to_string(),
        Some(_) => label.trim_prefix('+').replace('\u{2212}', "-"),
        None => label,
    }
}

/// The place among `classes` of the one that `label` spells, or else of the only one that is the
/// same number.
pub fn find_label(label: &str, classes: &[String]) -> Option<usize> {
    let find = |is_same: &dyn Fn(&String) -> bool| {
        only((0..classes.len()).filter(|&at| is_same(&classes[at])))
    };
    let (plain, number) = (plain_label(label), any_number(label.as_bytes()));
    find(&|class| class == label)
        .or_else(|| find(&|class| plain_label(class) == plain))
        .or_else(|| find(&|class| number.is_some() && any_number(class.as_bytes()) == number))
}
