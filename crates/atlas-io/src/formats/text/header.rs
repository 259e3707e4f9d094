//! Finding the titles and the header of a table.

use std::collections::HashSet;

use super::number::{Content, is_numeral};
use super::numeric_names::{ENOUGH_ROWS, Numbers};
use super::record::Record;
use super::sample::Sample;
use crate::cell::text_of;
use crate::columns::fold;
use crate::quoting::unguarded;
use crate::{ColumnKind, Fault};

/// What stands above a table's rows.
pub(super) struct Top {
    pub(super) names: Option<Vec<String>>,
    /// The number of records before the first row of data.
    pub(super) length: usize,
}

pub(super) struct Survey<'a> {
    pub(super) sample: &'a Sample,
    pub(super) kinds: &'a [ColumnKind],
    pub(super) delimiter: Option<u8>,
    /// Whether the first row holds names, if the user has said.
    pub(super) stated: Option<bool>,
    /// The names that an earlier file or a model has.
    pub(super) expected: Option<&'a [String]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Names,
    Data,
    Either,
}

impl Survey<'_> {
    pub(super) fn top(&self) -> Result<Top, Fault> {
        let records = &self.sample.records;
        let is_row = |&at: &usize| !self.is_comment(&records[at]) && self.spans_table(at);
        let mut rows = (0..records.len()).filter(is_row).map(|at| (at, self.role(at))).peekable();
        let mut first = rows.next();
        // Words that a gap parts from more words are a title.
        while let (Some((above, Role::Names)), Some(&(below, Role::Names))) = (first, rows.peek())
            && records[above].line + 1 < self.first_line(below)
            && self.kinds.contains(&ColumnKind::Numbers)
        {
            first = rows.next();
        }
        let header = |at: usize| Top { names: Some(self.names(at)), length: at + 1 };
        if let Some((at, Role::Names)) = first.filter(|_| self.stated != Some(false)) {
            return Ok(Top { length: at + 1 + self.more_headers(at)?, ..header(at) });
        }
        let end = first.map_or(records.len(), |(at, _)| at);
        let start = self.after_titles(end);
        // NumPy writes its header as a comment.
        let comment = start
            .checked_sub(1)
            .filter(|&at| self.is_comment(&records[at]) && self.is_as_wide(&self.names(at)));
        match (self.stated, comment) {
            (None | Some(true), Some(at)) => Ok(header(at)),
            (Some(true), None) if start < records.len() => Ok(header(start)),
            (None, None) if start == end && matches!(first, Some((_, Role::Either))) => {
                Err(Fault::AmbiguousHeader { line: records[end].line })
            }
            _ => Ok(Top { names: None, length: start }),
        }
    }

    /// The number of lines under the header that hold units or more names, which `--header yes` passes over.
    fn more_headers(&self, at: usize) -> Result<usize, Fault> {
        let is_words = |row: &&Record| matches!(self.count(row), (words @ 2.., 0) if 2 * words > self.of_numbers().count());
        let rest = &self.sample.records[at + 1..];
        let mut count = rest.iter().take_while(is_words).count();
        // pandas writes a group's name over each of its columns, or over the first.
        let names = self.names(at);
        let is_grouped = names.iter().skip(1).collect::<HashSet<_>>().len() + 1 < names.len();
        if count == 0 && is_grouped {
            let rows: Vec<Numbers> = self
                .below(at)
                .map(|row| Numbers::new(self.of_numbers().map(|at| row.cell(at))))
                .collect();
            count = usize::from(
                matches!(&rows[..], [first, below @ ..] if below.len() >= ENOUGH_ROWS && first.are_alone_whole(below)),
            );
        }
        match self.stated {
            None if count > 0 => Err(Fault::SecondHeader { line: rest[0].line }),
            _ => Ok(count),
        }
    }

    /// Where the data starts in a table without a header, whose first full row is at `end`.
    fn after_titles(&self, end: usize) -> usize {
        let records = &self.sample.records[..end];
        let is_title = |record: &Record| {
            let starts_with_word = Content::of(record.cell(0)) == Content::Word;
            let (words, numbers) = self.count(record);
            self.is_comment(record) || words > numbers || (starts_with_word && numbers == 0)
        };
        let data = records.iter().position(|record| !is_title(record) && !record.is_empty());
        let data = data.unwrap_or(end);
        // Empty rows under a title are its spacing.
        let is_heading = |record: &Record| is_title(record) && !self.is_comment(record);
        let comments = records[..data].iter().rposition(is_title).map_or(0, |last| last + 1);
        if records[..data].iter().any(is_heading) { data } else { comments }
    }

    fn first_line(&self, at: usize) -> u64 {
        let record = &self.sample.records[at];
        record.line
            - record
                .cells()
                .flatten()
                .filter(|&&byte| byte == b'\n')
                .count()
                .min(record.line as usize) as u64
    }

    fn is_comment(&self, record: &Record) -> bool {
        let is_data =
            || record.width() >= self.sample.width && matches!(self.count(record), (0, 1..));
        // A spreadsheet's errors, such as `#DIV/0!`, are cells.
        let is_error = matches!(record.cell(0), [b'#', b'A'..=b'Z', .., b'!' | b'?'])
            && !record.cell(0).contains(&b' ');
        record.cell(0).starts_with(b"#") && !is_error && !record.is_quoted && !is_data()
    }

    /// The number of columns up to the last that holds anything.
    fn used_width(&self) -> usize {
        self.kinds.iter().rposition(|&kind| kind != ColumnKind::Blank).map_or(0, |last| last + 1)
    }

    fn is_as_wide(&self, names: &[String]) -> bool {
        (self.used_width()..=self.sample.width).contains(&names.len())
    }

    /// The columns of numbers.
    fn of_numbers(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.kinds.len()).filter(|&at| self.kinds[at] == ColumnKind::Numbers)
    }

    /// Whether a record is as wide as the table and mostly filled, as no title is.
    fn spans_table(&self, at: usize) -> bool {
        let names = self.names(at);
        let filled = names.iter().filter(|name| !name.is_empty()).count();
        let used = self.kinds.iter().filter(|&&kind| kind != ColumnKind::Blank).count();
        let has_corner = names.first().is_some_and(String::is_empty) && filled > 0;
        self.is_as_wide(&names)
            && (2 * (filled + usize::from(has_corner)) > used
                || (filled > 0 && self.is_quoted_header(at)))
    }

    fn names(&self, at: usize) -> Vec<String> {
        let (record, width) = (&self.sample.records[at], self.sample.width);
        let is_exact = self.delimiter.is_some() && self.is_quoted_header(at);
        let name = |cell| {
            let name = text_of(unguarded(cell));
            if is_exact { name } else { name.trim().to_owned() }
        };
        let mut names: Vec<String> = record.cells().map(name).collect();
        if self.is_comment(record) {
            if names[0] == "#" && names.len() > width {
                names.remove(0);
            } else {
                names[0] = names[0].trim_prefix("# ").to_owned();
            }
            // NumPy takes the header as it is given, whatever it puts between the numbers.
            if names.len() < self.used_width() {
                let line = names.join(" ");
                let words = line
                    .trim_prefix('#')
                    .split([',', ';', '\t', ' '])
                    .filter(|word| !word.is_empty());
                let words: Vec<String> = words.map(String::from).collect();
                let is_list = words.len() == self.used_width()
                    && (line.contains([',', ';']) || self.has_expected_names(&words));
                names = if is_list { words } else { names };
            }
        } else if self.lacks_corner(at) {
            names.insert(0, String::new());
        }
        while names.len() > width && names.pop_if(|name| name.is_empty()).is_some() {}
        names
    }

    /// R gives its row names no cell in the header.
    fn lacks_corner(&self, at: usize) -> bool {
        let next = self.sample.records.get(at + 1);
        self.sample.records[at].width() + 1 == self.used_width()
            && self.sample.records[at].cells().all(|cell| !cell.trim_ascii().is_empty())
            && next.is_some_and(|next| next.width() == self.sample.width && self.count(next).0 == 0)
            && self.sample.records[at].cells().any(|cell| Content::of(cell) == Content::Word)
            // A single word may as well be a title.
            && self.has_row_names(at, self.used_width() > 2)
    }

    /// Whether the first column under a record could name the rows.
    fn has_row_names(&self, at: usize, may_be_fractions: bool) -> bool {
        let mut seen = HashSet::new();
        self.below(at).map(|row| row.cell(0)).all(|cell| {
            (may_be_fractions || is_numeral(cell) || Content::of(cell) == Content::Word)
                && seen.insert(cell)
        })
    }

    fn below(&self, at: usize) -> impl Iterator<Item = &Record> + Clone {
        let rows = self.sample.records[at + 1..].iter();
        rows.filter(|row| row.width() == self.sample.width && !row.is_empty())
    }

    /// The words and the numbers that a record has in the columns of numbers.
    fn count(&self, record: &Record) -> (usize, usize) {
        let cells =
            record.cells().zip(self.kinds).filter(|(_, kind)| **kind == ColumnKind::Numbers);
        cells.fold((0, 0), |(words, numbers), (cell, _)| match Content::of(cell) {
            Content::Word => (words + 1, numbers),
            Content::Number => (words, numbers + 1),
            Content::Empty | Content::Missing => (words, numbers),
        })
    }

    /// Quotes that a row has no need of, and that the rows below do without, mark it as names.
    fn is_quoted_header(&self, at: usize) -> bool {
        let record = &self.sample.records[at];
        let has_comma = |cell: &[u8]| cell.contains(&b',');
        let is_comma_number = |cell: &[u8]| has_comma(cell) && Content::of(cell) == Content::Number;
        let are_needed = || {
            self.delimiter == Some(b',')
                && record.cells().all(|cell| cell.is_empty() || has_comma(cell))
                && self.below(at).flat_map(Record::cells).any(is_comma_number)
        };
        record.is_quoted
            && record.cells().any(|cell| !cell.is_empty())
            && self.below(at).next().is_some()
            && self.below(at).all(|row| !row.is_quoted || row.is_blank_from(0))
            && !are_needed()
    }

    fn has_expected_names(&self, names: &[String]) -> bool {
        self.expected.is_some_and(|expected| {
            let own: HashSet<String> = names.iter().map(|name| fold(name)).collect();
            expected.iter().all(|name| own.contains(&fold(name)))
        })
    }

    fn role(&self, at: usize) -> Role {
        let names = self.names(at);
        let content =
            |column: usize| Content::of(names.get(column).map_or_default(String::as_bytes));
        let words = self.of_numbers().filter(|&column| content(column) == Content::Word).count();
        let columns: Vec<usize> =
            self.of_numbers().filter(|&column| content(column) == Content::Number).collect();
        if words > columns.len()
            || self.of_numbers().next().is_none()
            || self.is_quoted_header(at)
            || self.has_expected_names(&names)
        {
            return Role::Names;
        }
        let first = Numbers::new(columns.iter().map(|&column| names[column].as_bytes()));
        let numbers = |row: &Record| Numbers::new(columns.iter().map(|&column| row.cell(column)));
        let below: Vec<Numbers> = self.below(at).map(numbers).collect();
        let has_corner = content(0) == Content::Empty;
        let has_gap = self.of_numbers().any(|column| {
            matches!(content(column), Content::Empty | Content::Missing)
                && (column > 0 || !has_corner)
        });
        let is_over_index = has_corner
            && (below.len() >= ENOUGH_ROWS || self.kinds[0] == ColumnKind::Text)
            && first.are_distinct()
            && self.has_row_names(at, false);
        let is_from_pandas = || {
            let starts_at_zero = self.below(at).next().is_some_and(|row| row.cell(0) == b"0");
            (has_corner && first.count_from_zero())
                || (is_over_index && (starts_at_zero || first.could_be_names(&below)))
        };

        if words > 0 {
            // Otherwise the words are refused as data, with a hint.
            if first.count_up() || first.could_be_names(&below) { Role::Names } else { Role::Data }
        } else if has_gap || columns.is_empty() {
            Role::Data
        } else if first.are_default_names(&below) || is_from_pandas() {
            Role::Names
        } else if is_over_index || first.could_be_names(&below) {
            Role::Either
        } else {
            Role::Data
        }
    }
}
