//! Patterns that are literal text with gaps in it.
//!
//! A glob library would compile each pattern to a regular expression, which costs more than the one
//! comparison that a hook makes with it.

/// Whether all of `text` fits a pattern in which `*` is any text, and nothing else is special.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    if !pattern.as_bytes().contains(&b'*') {
        return pattern == text;
    }
    matches_with_gaps(pattern, |c| c == '*', text)
}

/// Whether all of `text` fits a pattern in which each gap character is any text.
pub(crate) fn matches_with_gaps(pattern: &str, is_gap: fn(char) -> bool, text: &str) -> bool {
    let mut literals = pattern.split(is_gap);
    let first = literals.next().unwrap_or_default();
    let Some(last) = literals.next_back() else { return pattern == text };
    let Some(rest) = text.strip_prefix(first) else { return false };
    let Some(mut rest) = rest.strip_suffix(last) else { return false };
    // The earliest place for each literal leaves the most for the next, so nothing is tried twice.
    for literal in literals {
        match rest.split_once(literal) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
