//! LIBSVM text: on each line a label, and then `index:value` for the cells that are not zero.

use atlas_linalg::{Points, SparseMatrix};

use super::lines::{Lines, Run, whole, words};
use super::sparse::{Block, SparseSource, check_sparse_shape};
use super::{MOST_COLUMNS, Opened, Shape};
use crate::cell::label_of;
use crate::columns::Origin;
use crate::error::excerpt;
use crate::input::{Growth, Input};
use crate::{Cell, ColumnKind, Decimal, Fault, Features, ReadOptions};

/// The label, which may be absent, and the pairs of a line.
fn split(line: &[u8]) -> (&[u8], impl Iterator<Item = &[u8]> + Clone) {
    let line = line.split(|&byte| byte == b'#').next().unwrap_or_default();
    let label = words(line).next().filter(|word| !word.contains(&b':'));
    let pairs =
        words(line).skip(usize::from(label.is_some())).filter(|word| !word.starts_with(b"qid:"));
    (label.unwrap_or_default(), pairs)
}

fn pair(word: &[u8]) -> Option<(u64, f64)> {
    let colon = word.iter().position(|&byte| byte == b':')?;
    let value = Some(&word[colon + 1..]).filter(|value| !value.is_empty())?;
    Some((whole(&word[..colon])?, Decimal::Point.parse(value)?))
}

/// Whether most lines with more than a label are of this form. A date and a time of day are not.
pub(super) fn is_start(text: &str, is_whole: bool) -> bool {
    let text =
        if is_whole { text } else { text.trim_end_matches(|letter: char| !letter.is_whitespace()) };
    let vote = |line: &str| {
        let (label, mut pairs) = split(line.as_bytes());
        let is_label = Decimal::Point.parse(label).is_some()
            || label.iter().all(|byte| byte.is_ascii_digit() || *byte == b',')
            || (!label[0].is_ascii_digit() && !label.iter().any(|byte| b",;|".contains(byte)));
        let all = pairs.clone().count();
        pairs.clone().next()?;
        Some(if is_label && 2 * pairs.by_ref().filter_map(pair).count() > all { 1 } else { -1 })
    };
    !text.starts_with('"') && text.split(['\n', '\r']).filter_map(vote).sum::<i32>() > 0
}

fn parse(lines: Run<'_>, first_index: u8) -> Result<Block, Fault> {
    let (mut block, mut entries) = (Block::new(SparseMatrix::new(0)), Vec::new());
    for (line, text) in lines.filter(|line| !line.1.starts_with(b"#")) {
        let flaw = |what: String| Fault::Line { line, what };
        let (label, pairs) = split(text);
        for word in pairs {
            let (index, value) = pair(word).ok_or_else(|| {
                flaw(format!("{:?} is not of the form index:number", excerpt(word)))
            })?;
            let position = index.checked_sub(first_index.into()).ok_or_else(|| {
                flaw("there is an index 0, where indices count from 1; --first-index 0 sets that for all files".to_owned())
            })?;
            if position > MOST_COLUMNS {
                return Err(flaw(format!("the index {index} is over the limit of 1e7 columns")));
            }
            entries.push((position as u32, value));
        }
        entries.sort_by_key(|entry| entry.0);
        if let Some(twice) = entries.windows(2).find(|both| both[0].0 == both[1].0) {
            return Err(flaw(format!(
                "the index {} comes twice",
                twice[0].0 + u32::from(first_index)
            )));
        }
        block.matrix.push_row(&mut entries);
        // So that +1 and 1 are one class.
        let signless = label.strip_prefix(b"+").filter(|rest| Decimal::Point.parse(rest).is_some());
        block.texts.push(label_of(Cell::Text(signless.unwrap_or(label))));
        block.lines.push(line);
    }
    Ok(block)
}

pub(super) fn open(
    input: Input,
    options: &ReadOptions,
    like: Option<&Features>,
) -> Result<Opened, Fault> {
    let given = options.first_index.or(like.and_then(Features::first_index));
    let mut lines = Lines::new(input);
    let mut next = move || {
        let Some(lines) = lines.next_block()? else { return Ok(None) };
        let mut block = Block::new(SparseMatrix::new(0));
        lines
            .parse_parts(|run| parse(run, given.unwrap_or(0)))?
            .into_iter()
            .for_each(|run| block.append(run));
        Ok::<_, Fault>(Some(block))
    };
    let mut all = Block::new(SparseMatrix::new(0));
    let with_labels = |(source, shape): Opened, first_index| {
        Ok((
            source,
            Shape { origin: Origin::Libsvm { first_index }, ..shape }
                .with_column("label", ColumnKind::Label),
        ))
    };
    if let (Some(like @ Features { origin: Origin::Libsvm { .. }, .. }), Some(first_index)) =
        (like, given)
    {
        return with_labels(
            SparseSource::open(all, like.file_width, Some(Box::new(next))),
            first_index,
        );
    }

    // The width, and where the indices start, show only in the whole file.
    let mut growth = Growth::default();
    while let Some(block) = next()? {
        all.append(block);
        let bytes = 12 * all.matrix.values().len() + 48 * all.matrix.rows();
        growth.check(bytes, 2 * bytes)?;
    }
    let (rows, mut width) = all.matrix.shape();
    let has_zero = (0..rows).any(|row| all.matrix.row(row).0.first() == Some(&0));
    let wanted = like.map(Features::count).filter(|_| !options.are_columns_given());
    let first_index = match (given, wanted) {
        (Some(first_index), _) => first_index,
        (None, _) if has_zero => 0,
        (None, Some(wanted)) if width <= wanted => return Err(Fault::AmbiguousFirstIndex),
        (None, _) => {
            all.matrix.drop_empty_first_column();
            width = width.saturating_sub(1);
            1
        }
    };
    let (_, width) = check_sparse_shape(rows as u64, width.max(wanted.unwrap_or(0)) as u64)?;
    with_labels(SparseSource::open(all, width, None), first_index)
}
