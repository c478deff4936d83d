//! Words after expansion, in which not knowing is a value.
//!
//! A word is a string with holes. A hole is a private-use character, so it survives being quoted,
//! joined, assigned and handed to another language: `bash -c "rm $x"` needs no special case. Input
//! goes through [`escape`] first, so no command can forge a hole, and bytes that are not UTF-8 ride
//! along the same way. A word that is one of several never gets here: its step is read once for each.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::text::wildcard::matches_with_gaps;

/// Any text at all, decided at run time.
pub(crate) const HOLE: char = '\u{10FF00}';
/// Part of one file name, never empty: `$$`, `$RANDOM`, a date.
pub(crate) const NAME_HOLE: char = '\u{10FF01}';
/// The id of a process that this command line started: `$!`.
pub(crate) const OWN_PID: char = '\u{10FF02}';
/// Part of a file name that nothing had before this command line: from `mktemp`.
pub(crate) const FRESH_HOLE: char = '\u{10FF03}';

/// After a [`HOLE`], these spell in ASCII the inherited variable that it stands for.
const TAGS: u32 = 0x10FE00;
/// `BYTES + 0x80..=0xFF` stand for raw bytes.
const BYTES: u32 = 0x10FF00;

/// One argument of a step, known in whole, in part or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word {
    text: String,
    /// The source text, where expansion changed it.
    written: Option<String>,
}

impl Word {
    /// From text that has been through [`escape`], and so may hold holes.
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), written: None }
    }

    pub(crate) fn unknown() -> Self {
        Self::new(HOLE)
    }

    /// The value of a variable that the command line inherits.
    pub(crate) fn inherited(name: &str) -> Self {
        let tags = name
            .bytes()
            .filter(u8::is_ascii)
            .filter_map(|byte| char::from_u32(TAGS + u32::from(byte)));
        Self::new(std::iter::once(HOLE).chain(tags).collect::<String>())
    }

    pub(crate) fn from_path(path: impl AsRef<OsStr>) -> Self {
        Self::new(escape(path.as_ref().as_encoded_bytes()))
    }

    pub(crate) fn written_as(mut self, source: &str) -> Self {
        self.written = (source != self.text).then(|| source.to_owned());
        self
    }

    /// The text, holes included.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// `name` inside this directory.
    pub(crate) fn join(&self, name: &str) -> Self {
        Self::new(format!("{}/{name}", self.text.trim_end_matches('/')))
    }

    /// Words for a person to read, with spaces between.
    pub(crate) fn list<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
        words.into_iter().map(|word| show(&word.text)).collect::<Vec<_>>().join(" ")
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        (!self.text.contains(is_hole)).then_some(&self.text)
    }

    /// The exact bytes, if all of them are known.
    pub fn to_os_string(&self) -> Option<OsString> {
        self.known().map(|text| to_path(text).into_os_string())
    }

    /// The text with inherited variables filled in by `lookup`, if that leaves nothing unknown.
    pub fn resolve(&self, lookup: impl Fn(&str) -> Option<String>) -> Option<String> {
        let mut stretches = self.text.split(HOLE);
        let mut text = stretches.next()?.to_owned();
        for stretch in stretches {
            let name: String = stretch.chars().map_while(tag).collect();
            text += &lookup(Some(name.as_str()).filter(|name| !name.is_empty())?)?;
            text.extend(stretch.chars().skip(name.len()));
        }
        (!text.contains(is_hole)).then_some(text)
    }

    /// The word as the command spelt it.
    pub fn written(&self) -> String {
        show(self.written.as_ref().unwrap_or(&self.text)).into_owned()
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::new(escape(text.as_bytes()))
    }
}

/// Unknown stretches show as `…`, or as `$NAME` where they are an inherited variable.
impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&show(&self.text))
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(crate) fn is_hole(c: char) -> bool {
    (HOLE..=FRESH_HOLE).contains(&c) || tag(c).is_some()
}

/// Whether filling the holes of `pattern` could give `text`.
pub(crate) fn may_match(pattern: &str, text: &str) -> bool {
    matches_with_gaps(pattern, is_hole, text)
}

fn is_reserved(c: char) -> bool {
    u32::from(c) >= TAGS
}

fn tag(c: char) -> Option<char> {
    u32::from(c).checked_sub(TAGS).filter(|&code| code < 0x80).and_then(char::from_u32)
}

fn raw_byte(c: char) -> Option<u8> {
    u32::from(c)
        .checked_sub(BYTES)
        .and_then(|code| u8::try_from(code).ok())
        .filter(|byte| !byte.is_ascii())
}

/// Outside bytes as text that holds no hole. [`unescape`] gives back the same bytes.
pub(crate) fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && (text.is_ascii() || !text.contains(is_reserved))
    {
        return Cow::Borrowed(text);
    }
    let stand_in = |byte: &u8| char::from_u32(BYTES + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_reserved(c) {
                text.extend(c.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(stand_in));
            } else {
                text.push(c);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    Cow::Owned(text)
}

pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match raw_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

pub(crate) fn to_path(text: &str) -> PathBuf {
    if text.is_ascii() {
        return Path::new(text).to_owned();
    }
    #[cfg(unix)]
    return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(unescape(text)).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&unescape(text)).into_owned().into();
}

/// Text with its holes and raw bytes made readable.
pub(crate) fn show(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_reserved) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (tag(c), raw_byte(c)) {
            (Some(letter), _) => shown.push(letter),
            (_, Some(byte)) => _ = write!(shown, "\\x{byte:02x}"),
            _ if c == HOLE && chars.peek().is_some_and(|&next| tag(next).is_some()) => {
                shown.push('$')
            }
            _ if is_hole(c) => shown.push('…'),
            _ => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// `text` as one bash word.
pub(crate) fn quote(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@%".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_bytes_survive_escaping_and_make_no_hole(noise: Vec<u8>, forged in 0x10FE00u32..0x110000) {
            let bytes = [noise, char::from_u32(forged).unwrap().to_string().into_bytes()].concat();
            let word = Word::new(escape(&bytes));
            assert_eq!(unescape(word.known().unwrap()), bytes);
        }
    }

    #[test]
    fn an_inherited_variable_is_unknown_until_it_is_looked_up() {
        let word = Word::inherited("OUT").join("x");
        assert_eq!((word.known(), word.to_string().as_str()), (None, "$OUT/x"));
        assert_eq!(word.resolve(|name| Some(name.to_lowercase())).as_deref(), Some("out/x"));
        assert_eq!(Word::unknown().resolve(|_| Some(String::new())), None);
    }
}
