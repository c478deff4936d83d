//! What the languages have in common about quotes.

/// Whether text stands inside quotes, which take away the special meaning of its characters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Quoted,
    Unquoted,
}

/// The position of the first `closer` that no backslash escapes.
pub(super) fn find_unescaped(text: &str, closer: char) -> Option<usize> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        if c == closer && !is_escaped {
            return Some(at);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

/// The quote that is open after the character `quote`, given the one that was open before it.
pub(super) fn open_quote_after(open: Option<char>, quote: char) -> Option<char> {
    match open {
        None => Some(quote),
        Some(opener) if opener == quote => None,
        Some(opener) => Some(opener),
    }
}
