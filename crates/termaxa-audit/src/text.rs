//! Showing text that an agent wrote.

use std::borrow::Cow;

/// The most bytes of any one text that are stored.
pub(crate) const STORED_BYTES: usize = 8 * 1024;

/// `text` as the record would keep it: redacted, and with its middle cut if it is huge.
pub fn for_storage(text: &str) -> String {
    shorten(&termaxa_parse::redact(text), STORED_BYTES).into_owned()
}

/// `text` on one line, with everything escaped that could move a cursor or reorder what is shown.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_deceptive) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_deceptive(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Whether `c` is a control character, one of Unicode's line separators, or sets the direction of
/// the text.
pub(crate) fn is_deceptive(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// About `limit` bytes of `text`. Both ends are kept, because the harm is often in a line's last
/// command.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let head = text.floor_char_boundary(limit * 3 / 4);
    let tail = text.ceil_char_boundary(text.len() - limit / 4);
    format!("{}[… {} bytes left out …]{}", &text[..head], tail - head, &text[tail..]).into()
}
