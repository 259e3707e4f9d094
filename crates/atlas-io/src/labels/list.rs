//! A list of labels, whose first line may be a header.

use crate::Fault;
use crate::formats::{CellContent, is_label_name};

pub(super) struct List {
    pub(super) lines: Vec<String>,
    /// Their number without the blank ones at the end.
    pub(super) filled: usize,
    /// A sheet does not store the empty cells at its end.
    pub(super) may_end_early: bool,
}

impl List {
    /// What the first of `lines` is, where its text shows that.
    fn evident_header(lines: &[String]) -> Option<bool> {
        let (first, rest) = lines.split_first()?;
        let is_word = |label: &String| CellContent::of(label.as_bytes()) == CellContent::Word;
        if rest.contains(first) || first.is_empty() {
            // pandas calls a column without a name 0.
            return (!is_label_name(first) && first != "0").then_some(false);
        }
        let numbers = rest.iter().filter(|label| !label.is_empty()).count();
        let is_over_numbers = numbers > 1 && is_word(first) && !rest.iter().any(is_word);
        (is_over_numbers || is_label_name(first)).then_some(true)
    }

    /// The number of empty lines above a header, which are no rows.
    fn margin(&self, rows: usize, stated: Option<bool>) -> Result<usize, Fault> {
        let Some(top @ 1..) = self.lines.iter().position(|line| !line.is_empty()) else {
            return Ok(0);
        };
        let first = &self.lines[top];
        let is_lone = !self.lines[top + 1..].contains(first);
        if stated.unwrap_or(is_lone && (is_label_name(first) || self.filled == top + 1 + rows)) {
            Ok(top)
        } else if stated.is_none() && is_lone && self.may_end_early && self.filled != rows {
            Err(Fault::AmbiguousLabelHeader(first.clone()))
        } else {
            Ok(0)
        }
    }

    /// The labels; `rows` of them if the file allows that.
    pub(super) fn labels(&self, rows: usize, stated: Option<bool>) -> Result<Vec<String>, Fault> {
        let margin = self.margin(rows, stated)?;
        let (lines, filled) = (&self.lines[margin..], self.filled - margin);
        let fits = |header: usize| {
            filled <= rows + header && (self.may_end_early || rows + header <= lines.len())
        };
        let is_zero_again =
            matches!(lines, [first, rest @ ..] if first == "0" && rest.contains(first));
        let has_header = match (stated, Self::evident_header(lines), fits(0), fits(1)) {
            (Some(stated), ..) => stated,
            (_, Some(true), true, false) => {
                return Err(Fault::AmbiguousLabelHeader(lines[0].clone()));
            }
            (_, Some(evident), ..) => evident,
            (.., false) => false,
            (.., false, true) if !is_zero_again => true,
            // In text, pandas would have marked a gap at the end with quotes.
            (.., true, true) if is_zero_again && !self.may_end_early => false,
            _ => {
                return Err(Fault::AmbiguousLabelHeader(
                    lines.first().cloned().unwrap_or_default(),
                ));
            }
        };
        let start = usize::from(has_header);
        let end = if filled > rows { filled } else { lines.len() };
        let mut labels = lines.get(start..end).map_or_default(<[String]>::to_vec);
        if fits(start) {
            labels.resize(rows, String::new());
        }
        Ok(labels)
    }
}
