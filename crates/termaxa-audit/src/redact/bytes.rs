//! Stepping through a text byte by byte. Every offset here is in bytes.

/// The longest runs of bytes that `belongs` accepts, each with where it starts.
///
/// `belongs` must treat all bytes beyond ASCII alike, so that no run ends inside a character.
pub(super) fn runs(
    text: &str,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, |byte| !belongs(byte));
        end = skip(text, start, &belongs);
        if start < end { Some((start, &text[start..end])) } else { None }
    })
}

/// The offset of the first byte from `start` on that `accepts` refuses.
pub(super) fn skip(text: &str, start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(start..).unwrap_or_default();
    start + rest.iter().take_while(|&&byte| accepts(byte)).count()
}

/// The offset just after the first of `needles`, in their order, that `text` holds.
pub(super) fn end_of_any(text: &str, needles: &[&str]) -> Option<usize> {
    needles.iter().find_map(|needle| Some(text.find(needle)? + needle.len()))
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Whether `text` could be an ordinary word. Tokens and keys nearly always have other characters.
pub(super) fn is_all_lowercase(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase())
}
