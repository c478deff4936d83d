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

/// The lines that are not empty, each with where it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    runs(text, |byte| !matches!(byte, b'\r' | b'\n'))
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

/// Whether `word` is one of `words`, in any case.
pub(super) fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether `word` looks like a key or a password, and not like a word, a number, a file or a host.
pub(super) fn looks_generated(word: &str) -> bool {
    const SHORTEST: usize = 8;
    let has_extension = word.rsplit_once('.').is_some_and(|(_, end)| is_all_lowercase(end));
    word.len() >= SHORTEST
        && has_digit(word)
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
        && !has_extension
        && !word.starts_with(['-', '$', '/', '.', '~'])
}

/// The start of `text`, up to `bytes` long.
pub(super) fn at_most(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
