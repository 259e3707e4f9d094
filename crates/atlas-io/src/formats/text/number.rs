//! What the text of one cell means.

use std::borrow::Cow;

use crate::formats::lines::whole;

const MISSING: [&str; 9] = ["", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?"];

/// The mark between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

impl Decimal {
    /// The value of a cell: NaN if it is missing, `None` if it is not a number.
    #[inline]
    pub(crate) fn parse(self, cell: &[u8]) -> Option<f64> {
        // The cells of images and counts.
        if cell.len() <= 3
            && let Some(value) = whole(cell)
        {
            return Some(f64::from(value as u32));
        }
        let cell = cell.trim_ascii();
        let number = match self {
            Self::Point => fast_float2::parse(cell).ok(),
            Self::Comma if cell.contains(&b'.') || cell.ends_with(b",") => None,
            Self::Comma => {
                let with_point = cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte });
                fast_float2::parse(with_point.collect::<Vec<u8>>()).ok()
            }
        };
        number.or_else(|| self.parse_rare(cell))
    }

    /// The shortest text that reads back as `value`, and that no one takes for grouped thousands.
    pub(crate) fn format(self, value: f64, digits: &mut ryu::Buffer) -> Cow<'_, [u8]> {
        let text = digits.format(value);
        if self == Self::Point {
            return text.as_bytes().into();
        }
        let mut text = text.replace('.', ",").into_bytes();
        if could_be_thousands(&text, b',') {
            text.push(b'0');
        }
        text.into()
    }

    #[cold]
    fn parse_rare(self, cell: &[u8]) -> Option<f64> {
        let text = str::from_utf8(cell).ok()?;
        if MISSING.iter().any(|marker| text.eq_ignore_ascii_case(marker)) {
            return Some(f64::NAN);
        }
        if let Some(truth) =
            ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word))
        {
            return Some(truth as f64);
        }
        // Typeset minus signs and no-break spaces, and quotes after a separator's space.
        let plain = text.trim_matches(|c: char| c.is_whitespace() || c == '"');
        let plain = plain.replace('\u{2212}', "-");
        if plain == text { None } else { self.parse(plain.as_bytes()) }
    }
}

/// A cell as the search for a table's layout sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Empty,
    Missing,
    /// A number in either notation, or one dressed with grouping, a currency or a per cent sign.
    /// The dressed ones cannot be read, but must not make their column pass for text.
    Number,
    Word,
}

impl Content {
    pub(crate) fn of(cell: &[u8]) -> Self {
        match any_number(cell) {
            _ if cell.trim_ascii().is_empty() => Self::Empty,
            Some(value) if value.is_nan() => Self::Missing,
            Some(_) => Self::Number,
            None if is_dressed_number(&String::from_utf8_lossy(cell)) => Self::Number,
            None => Self::Word,
        }
    }
}

fn is_dressed_number(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "+-$€£¥%()'".contains(c));
    let groups: Vec<&str> = bare.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_digits =
        |group: &&str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    // Dates have short groups in the middle.
    groups.iter().all(is_digits)
        && groups.iter().rev().skip(1).rev().skip(1).all(|group| group.len() == 3)
}

/// The value of a cell in either notation; NaN if it is missing.
pub(crate) fn any_number(cell: &[u8]) -> Option<f64> {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell))
}

/// Whether a cell is a whole number that is written without a point.
pub(crate) fn is_numeral(cell: &[u8]) -> bool {
    whole(cell.trim_ascii().trim_prefix(b"-")).is_some()
}

/// Whether the `mark` in a number such as `1,234` could group its digits.
pub(super) fn could_be_thousands(cell: &[u8], mark: u8) -> bool {
    let digits = cell.trim_ascii().trim_prefix(b"-");
    matches!(digits, [b'1'..=b'9', .., own, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if *own == mark)
        && digits.len() <= 7
}
