//! Words after expansion, in which not knowing is a value.
//!
//! A word is a string with holes. A hole is a private-use character, so it survives being quoted,
//! joined, assigned and handed to another language: `bash -c "rm $x"` needs no special case. Input
//! goes through [`escape`] first, so no command can forge a hole, and bytes that are not UTF-8 ride
//! along the same way. A word that is one of several never gets here: its step is read once for each.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fmt;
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

/// `TAGS + 0x00..=0x7F` stand for ASCII characters. After a [`HOLE`], they spell the name of the
/// inherited variable that it stands for. Every character from here up is reserved.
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
        let mut text = HOLE.to_string();
        for letter in name.bytes().filter(u8::is_ascii) {
            text.extend(char::from_u32(TAGS + u32::from(letter)));
        }
        Self::new(text)
    }

    pub(crate) fn from_path(path: impl AsRef<OsStr>) -> Self {
        let text = escape(path.as_ref().as_encoded_bytes());
        // Every reader cuts a path at `/`, so a word has no other separator.
        if cfg!(windows) { Self::new(with_slashes(&text)) } else { Self::new(text) }
    }

    /// Notes how the command spelt this word, for messages.
    pub(crate) fn written_as(mut self, source: &str) -> Self {
        self.written = if source == self.text { None } else { Some(source.to_owned()) };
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
        if self.text.contains(is_hole) { None } else { Some(&self.text) }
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
            let name: String = stretch.chars().map_while(tagged_letter).collect();
            if name.is_empty() {
                return None;
            }
            text += &lookup(&name)?;
            text.extend(stretch.chars().skip(name.len()));
        }
        if text.contains(is_hole) { None } else { Some(text) }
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

/// Whether a character is any kind of hole, or part of the name that follows one.
pub(crate) fn is_hole(c: char) -> bool {
    (HOLE..=FRESH_HOLE).contains(&c) || tagged_letter(c).is_some()
}

/// The names of the inherited variables whose values are in `text`.
pub(crate) fn inherited_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for stretch in text.split(HOLE).skip(1) {
        let name: String = stretch.chars().map_while(tagged_letter).collect();
        if !name.is_empty() {
            names.push(name);
        }
    }
    names
}

/// Whether filling the holes of `pattern` could give `text`.
pub(crate) fn may_match(pattern: &str, text: &str) -> bool {
    matches_with_gaps(pattern, is_hole, text)
}

fn is_reserved(c: char) -> bool {
    u32::from(c) >= TAGS
}

/// The letter of a variable's name that `c` stands for, if it stands for one.
fn tagged_letter(c: char) -> Option<char> {
    let letter = char::from_u32(u32::from(c).checked_sub(TAGS)?)?;
    if letter.is_ascii() { Some(letter) } else { None }
}

/// The raw byte that `c` stands for, if it stands for one.
fn raw_byte(c: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(c).checked_sub(BYTES)?).ok()?;
    if byte.is_ascii() { None } else { Some(byte) }
}

fn push_raw_bytes(text: &mut String, bytes: &[u8]) {
    for &byte in bytes {
        text.extend(char::from_u32(BYTES + u32::from(byte)));
    }
}

/// Outside bytes as text that holds no hole. [`unescape`] gives back the same bytes.
pub(crate) fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && (text.is_ascii() || !text.contains(is_reserved))
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_reserved(c) {
                push_raw_bytes(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(c);
            }
        }
        push_raw_bytes(&mut text, chunk.invalid());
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

/// The path that escaped text names, with its raw bytes put back where the system allows them.
pub(crate) fn to_path(text: &str) -> PathBuf {
    // This is the spelling of a share that Windows gives for a project on one.
    if cfg!(windows) && is_on_share(text) {
        return to_path(&format!(r"\\?\UNC\{}", text[2..].replace('/', r"\")));
    }
    if text.is_ascii() {
        return Path::new(text).to_owned();
    }
    #[cfg(unix)]
    return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(unescape(text)).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&unescape(text)).into_owned().into();
}

/// A Windows path with `/` between its names, and without the `\\?\` that only lifts a limit.
pub(crate) fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    if let Some((start, on_share)) = path.split_at_checked("//?/UNC/".len())
        && (start.eq_ignore_ascii_case("//?/UNC/") || start.eq_ignore_ascii_case("//./UNC/"))
    {
        return format!("//{on_share}");
    }
    match path.strip_prefix("//?/") {
        Some(on_drive) if on_drive.get(1..2) == Some(":") => on_drive.to_owned(),
        _ => path,
    }
}

/// Whether a Windows path with slashes is like `//server/share`.
pub(crate) fn is_on_share(path: &str) -> bool {
    path.strip_prefix("//").is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// Whether a path is absolute on this machine.
pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || Path::new(path).is_absolute()
}

/// Text with its holes and raw bytes made readable.
pub(crate) fn show(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_reserved) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let is_before_a_name = chars.peek().copied().and_then(tagged_letter).is_some();
        if let Some(letter) = tagged_letter(c) {
            shown.push(letter);
        } else if let Some(byte) = raw_byte(c) {
            shown += &format!("\\x{byte:02x}");
        } else if c == HOLE && is_before_a_name {
            shown.push('$');
        } else if is_hole(c) {
            shown.push('…');
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// `text` as one bash word.
pub(crate) fn quote(text: &str) -> Cow<'_, str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:,+@%".contains(c));
    if is_plain && !text.is_empty() {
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
