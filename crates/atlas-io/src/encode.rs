//! Cells as the bytes of a text table, such that they read back the same.

use std::borrow::Cow;
use std::fmt::NumBuffer;

use crate::formats::CellContent;
use crate::quoting::{formula_guard, push_quoted};
use crate::{Cell, Decimal};

const SEPARATORS: &[u8] = b"\t;,|";

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextStyle {
    pub(crate) delimiter: u8,
    pub(crate) decimal: Decimal,
}

fn guarded(text: &[u8]) -> Cow<'_, [u8]> {
    match formula_guard(text) {
        "" => text.into(),
        guard => [guard.as_bytes(), text].concat().into(),
    }
}

/// Whether a reader could take the names for data, a title or a comment, or would trim them.
fn are_unclear(names: &[&str]) -> bool {
    // As in LIBSVM.
    let has_pair = |name: &str| {
        name.as_bytes().array_windows().any(|pair| matches!(pair, [b'0'..=b'9', b':']))
    };
    let is_unclear = |(at, name): (usize, &&str)| match CellContent::of(name.as_bytes()) {
        CellContent::Word => {
            name.trim() != *name
                || (names.len() == 1 && name.contains(' '))
                || has_pair(name)
                || (at == 0 && name.starts_with(['#', '%', '\u{feff}']))
        }
        // An index has no name in pandas.
        CellContent::Empty => at > 0 || !name.is_empty() || names.len() == 1,
        CellContent::Number | CellContent::Missing => true,
    };
    names.iter().enumerate().any(is_unclear)
}

impl TextStyle {
    /// Quotes around all names mark them as names, and keep them exactly.
    pub(crate) fn header(self, names: &[&str]) -> Vec<u8> {
        if !are_unclear(names) {
            return self.rows([names.iter().map(|name| Cell::Text(name.as_bytes()))].into_iter());
        }
        let mut out = Vec::new();
        self.push_all_quoted(&mut out, names.iter().map(|name| guarded(name.as_bytes())));
        out.push(b'\n');
        out
    }

    fn push_all_quoted(self, out: &mut Vec<u8>, cells: impl Iterator<Item = impl AsRef<[u8]>>) {
        for cell in cells {
            push_quoted(out, cell.as_ref());
            out.push(self.delimiter);
        }
        out.pop();
    }

    pub(crate) fn rows<'a>(
        self,
        rows: impl Iterator<Item = impl ExactSizeIterator<Item = Cell<'a>>>,
    ) -> Vec<u8> {
        let (mut out, mut digits, mut whole) = (Vec::new(), ryu::Buffer::new(), NumBuffer::new());
        for row in rows {
            let (start, width) = (out.len(), row.len());
            // A cell that stands alone has no separator beside it to show which one is in use.
            let marks = if width == 1 { SEPARATORS } else { &[self.delimiter] };
            for cell in row {
                match cell {
                    Cell::Number(value) if self.decimal == Decimal::Point => {
                        out.extend(digits.format(value).bytes())
                    }
                    Cell::Number(value) => {
                        push(&mut out, &self.decimal.format(value, &mut digits), marks)
                    }
                    Cell::Whole(value) => out.extend(value.format_into(&mut whole).bytes()),
                    Cell::Verbatim(text) => push(&mut out, text, marks),
                    Cell::Text(text) => push(&mut out, &guarded(text), SEPARATORS),
                }
                out.push(self.delimiter);
            }
            out.truncate(out.len() - width.min(1));
            if out[start..].iter().all(|byte| *byte == self.delimiter || byte.is_ascii_whitespace())
            {
                // Or it would pass for spacing.
                let line = out.split_off(start);
                self.push_all_quoted(&mut out, line.split(|&byte| byte == self.delimiter));
            }
            out.push(b'\n');
        }
        out
    }
}

/// Appends a cell, in quotes if it holds a quote, a line end or one of `marks`.
fn push(out: &mut Vec<u8>, cell: &[u8], marks: &[u8]) {
    if cell.iter().any(|byte| matches!(byte, b'"' | b'\r' | b'\n') || marks.contains(byte)) {
        push_quoted(out, cell);
    } else {
        out.extend_from_slice(cell);
    }
}
