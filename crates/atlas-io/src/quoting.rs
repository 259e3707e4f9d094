//! Making text safe in a table that we write, and taking that back when we read one.

use crate::Decimal;

/// Whether a spreadsheet would run this as a formula, once any apostrophes before it are gone.
/// Those count too, so that reading takes off just the one that writing puts on.
fn needs_guard(text: &[u8]) -> bool {
    let bare = &text[text.iter().take_while(|&&byte| byte == b'\'').count()..];
    matches!(bare.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..])
        && Decimal::Point.parse(bare).is_none()
}

/// What goes before `text` to keep a spreadsheet from running it: an apostrophe, or nothing.
pub fn formula_guard(text: &[u8]) -> &'static str {
    if needs_guard(text) { "'" } else { "" }
}

/// `text` without its [`formula_guard`].
pub fn unguarded(text: &[u8]) -> &[u8] {
    if needs_guard(text) { text.trim_prefix(b"'") } else { text }
}

/// Appends `cell` in quotes, with its own quotes doubled.
pub(crate) fn push_quoted(out: &mut Vec<u8>, cell: &[u8]) {
    out.push(b'"');
    let start = out.len();
    out.resize(start + 2 * cell.len(), 0);
    let (.., written) = csv_core::quote(cell, &mut out[start..], b'"', b'\\', true);
    out.truncate(start + written);
    out.push(b'"');
}
