//! Weka's ARFF: attributes with their names and types, and then the rows, dense or sparse.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::identifiers::kind_of_numbers;
use super::lines::{Lines, whole};
use super::text::{Record, Supply, TextSource};
use super::{Opened, Shape, check_shape};
use crate::cell::text_of;
use crate::error::excerpt;
use crate::input::Input;
use crate::{Column, ColumnKind, Decimal, Fault};

/// Identifiers are told by this many rows.
const SAMPLE_ROWS: usize = 16;

/// `is_whole` is false if more text follows, as it may after a long comment.
pub(super) fn is_start(text: &str, is_whole: bool) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    match lines.find(|line| !line.starts_with('%')) {
        Some(line) => after_keyword(line.as_bytes(), "@relation").is_some(),
        None => !is_whole && text.starts_with('%'),
    }
}

fn after_keyword<'a>(line: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    let is_word = rest.first().is_none_or(u8::is_ascii_whitespace);
    (is_word && start.eq_ignore_ascii_case(keyword.as_bytes())).then_some(rest)
}

/// What is left of a line.
struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    /// Passes over `mark`, if that is next.
    fn take(&mut self, mark: u8) -> bool {
        let rest = self.0.trim_ascii_start().strip_prefix(&[mark]);
        rest.inspect(|rest| self.0 = rest).is_some()
    }

    fn is_done(&self) -> bool {
        matches!(self.0.trim_ascii_start(), [] | [b'%', ..])
    }

    /// A value without its quotes; empty if it is missing.
    fn value(&mut self) -> Result<Cow<'a, [u8]>, &'static str> {
        self.0 = self.0.trim_ascii_start();
        let Some(quote) = (*b"'\"").into_iter().find(|&quote| self.take(quote)) else {
            let ends = |byte: &u8| byte.is_ascii_whitespace() || b",{}%".contains(byte);
            let word;
            (word, self.0) = self.0.split_at(self.0.iter().position(ends).unwrap_or(self.0.len()));
            return Ok(if word == b"?" { &[][..] } else { word }.into());
        };
        let mut next = || self.0.split_off_first().copied().ok_or("a quote is not closed");
        let mut text = Vec::new();
        loop {
            text.push(match next()? {
                b'\\' => match next()? {
                    b'n' => b'\n',
                    b'r' => b'\r',
                    b't' => b'\t',
                    other => other,
                },
                byte if byte == quote => return Ok(text.into()),
                byte => byte,
            });
        }
    }
}

struct Attribute {
    column: Column,
    is_nominal: bool,
    /// What a sparse row means by leaving it out.
    zero: Vec<u8>,
}

impl Attribute {
    fn parse(mut tokens: Tokens<'_>) -> Result<Self, &'static str> {
        let name = Some(text_of(&tokens.value()?));
        let is_nominal = tokens.take(b'{');
        let word = tokens.value()?;
        let (kind, zero) = match &word.to_ascii_lowercase()[..] {
            _ if is_nominal => (ColumnKind::Text, word.into_owned()),
            b"numeric" | b"real" | b"integer" => (ColumnKind::Numbers, b"0".to_vec()),
            b"string" | b"date" => (ColumnKind::Text, Vec::new()),
            _ => return Err("an attribute must be numeric, nominal, a string or a date"),
        };
        Ok(Self { column: Column { name, kind }, is_nominal, zero })
    }
}

struct Arff {
    lines: Lines,
    /// Lines of the last block, with their numbers.
    ready: VecDeque<(u64, Vec<u8>)>,
    attributes: Vec<Attribute>,
}

impl Arff {
    fn next_line(&mut self) -> Result<Option<(u64, Vec<u8>)>, Fault> {
        while self.ready.is_empty() {
            let Some(block) = self.lines.next_block()? else { break };
            let lines = block.filter(|(_, text)| !text.starts_with(b"%"));
            self.ready.extend(lines.map(|(line, text)| (line, text.to_vec())));
        }
        Ok(self.ready.pop_front())
    }

    fn read_header(&mut self) -> Result<(), Fault> {
        while let Some((line, text)) = self.next_line()? {
            let flaw = |what: String| Fault::Line { line, what };
            if let Some(rest) = after_keyword(&text, "@attribute") {
                let attribute = Attribute::parse(Tokens(rest));
                self.attributes.push(attribute.map_err(|what| flaw(what.to_owned()))?);
                check_shape(&[1, self.attributes.len() as u64])?;
            } else if after_keyword(&text, "@data").is_some() {
                return Ok(());
            } else if after_keyword(&text, "@relation").is_none() {
                return Err(flaw(format!("{:?} is no @attribute and not @data", excerpt(&text))));
            }
        }
        Err(Fault::NoRows)
    }

    fn parse_row(&self, mut tokens: Tokens<'_>, record: &mut Record) -> Result<(), &'static str> {
        if tokens.take(b'{') {
            self.parse_sparse_row(&mut tokens, record)?;
            tokens.take(b',');
        }
        while !tokens.is_done() {
            if tokens.take(b'{') {
                return Err("the row has a weight, which no fit would use; save it without");
            }
            let value = tokens.value()?;
            if !tokens.take(b',') && value.is_empty() && tokens.take(b'}') {
                return Err("a brace closes that was not opened");
            }
            record.push(&value);
        }
        Ok(())
    }

    fn parse_sparse_row(
        &self,
        tokens: &mut Tokens<'_>,
        record: &mut Record,
    ) -> Result<(), &'static str> {
        let fill_to = |end: usize, record: &mut Record| {
            self.attributes[record.width()..end]
                .iter()
                .for_each(|left_out| record.push(&left_out.zero));
        };
        while !tokens.take(b'}') {
            let ahead = record.width() as u64..self.attributes.len() as u64;
            let index = whole(&tokens.value()?).filter(|index| ahead.contains(index));
            fill_to(
                index.ok_or("a sparse row needs rising indices from 0, and a closing brace")?
                    as usize,
                record,
            );
            record.push(&tokens.value()?);
            tokens.take(b',');
        }
        fill_to(self.attributes.len(), record);
        Ok(())
    }
}

impl Supply for Arff {
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        let Some((line, text)) = self.next_line()? else { return Ok(false) };
        record.reset(line);
        // So that a row of gaps is a row wherever it stands.
        record.is_quoted = true;
        let parsed = self.parse_row(Tokens(&text), record);
        parsed.map(|()| true).map_err(|what| Fault::Line { line, what: what.to_owned() })
    }
}

pub(super) fn open(input: Input) -> Result<Opened, Fault> {
    let mut file =
        Arff { lines: Lines::new(input), ready: VecDeque::new(), attributes: Vec::new() };
    file.read_header()?;
    let (mut first, mut record) = (Vec::new(), Record::default());
    while first.len() < SAMPLE_ROWS && file.read(&mut record)? {
        first.push(record.clone());
    }
    let (_, width) = check_shape(&[first.len() as u64, file.attributes.len() as u64])?;
    let column = |at: usize| match file.attributes[at].column.clone() {
        Column { name: Some(name), kind: ColumnKind::Numbers } => {
            let cells = first.iter().map(|row| Decimal::Point.parse(row.cell(at)));
            Column { kind: kind_of_numbers(&name, cells), name: Some(name) }
        }
        other => other,
    };
    // By Weka's custom, the class comes last.
    let label = Some(width - 1).filter(|&last| file.attributes[last].is_nominal);
    let shape = Shape { columns: Vec::from_fn(width, column), label, ..Shape::default() };
    Ok((Box::new(TextSource::new(first, Box::new(file), width, Decimal::Point)), shape))
}
