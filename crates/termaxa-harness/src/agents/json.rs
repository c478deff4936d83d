//! A lazy, forgiving view of JSON.
//!
//! A payload that fails to parse is a command that runs unjudged. So only the fields that are
//! asked for are decoded, and nothing elsewhere (depth, a huge number, half an emoji) can get in
//! the way.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The text of a payload, in whichever encoding it came.
pub(super) fn decode(payload: &[u8]) -> Cow<'_, str> {
    let (text, _, _) = unmarked_encoding(payload).decode(payload);
    text
}

/// The encoding of JSON that has no byte order mark. A decoder lets such a mark override this.
///
/// JSON starts with an ASCII character, so a zero byte beside it gives UTF-16 away.
pub(super) fn unmarked_encoding(start: &[u8]) -> &'static Encoding {
    match start {
        [1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Escapes the control characters that a careless writer left raw inside strings.
pub(super) fn escape_controls(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let mut in_string = false;
    let mut is_escaped = false;
    for c in text.chars() {
        if in_string && c < ' ' {
            repaired.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            repaired.push(c);
        }
        if c == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    repaired
}

/// The text of a JSON string, or `None` for any other value.
pub(super) fn string(json: &str) -> Option<String> {
    if !json.starts_with('"') {
        return None;
    }
    let LossyString(text) = serde_json::from_str(json).ok()?;
    Some(text)
}

/// The text of a string or a number.
pub(super) fn scalar(json: &str) -> Option<String> {
    if json.starts_with(|c: char| c.is_ascii_digit()) { Some(json.into()) } else { string(json) }
}

/// The items of an array, each as JSON text.
pub(super) fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

/// An array that holds nothing but strings.
pub(super) fn strings(json: &str) -> Option<Vec<String>> {
    items(json)?.into_iter().map(string).collect()
}

/// A JSON object whose values have not been decoded yet.
#[derive(Default)]
pub(super) struct Object<'a> {
    fields: Vec<(String, &'a RawValue)>,
}

impl<'a> Object<'a> {
    /// Reads the object that `json` starts with, and ignores whatever follows it.
    pub(super) fn parse(json: &'a str) -> Option<Self> {
        Self::deserialize(&mut serde_json::Deserializer::from_str(json)).ok()
    }

    /// The fields of an object as far as they can be read. One that is cut short is null.
    pub(super) fn parse_start(json: &'a str) -> Self {
        let mut object = Self::default();
        _ = serde_json::Deserializer::from_str(json).deserialize_map(FieldsVisitor(&mut object));
        object
    }

    /// Whether `key` is there at all, if only as null.
    pub(super) fn names(&self, key: &str) -> bool {
        self.fields.iter().any(|(name, _)| name == key)
    }

    /// A value as JSON text, unless it is null. Of two equal keys the last wins, as in JavaScript.
    pub(super) fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.fields.iter().rfind(|(name, _)| name == key)?;
        match value.get() {
            "null" => None,
            json => Some(json),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub(super) fn string(&self, key: &str) -> Option<String> {
        string(self.raw(key)?)
    }

    /// Whether `key` holds exactly the string `expected`.
    pub(super) fn says(&self, key: &str, expected: &str) -> bool {
        self.string(key).as_deref() == Some(expected)
    }

    /// A string with something in it.
    pub(super) fn non_empty(&self, key: &str) -> Option<String> {
        self.string(key).filter(|text| !text.is_empty())
    }

    /// The first of `keys` that holds a string with something in it.
    pub(super) fn first_non_empty(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.non_empty(key))
    }

    /// An array that holds nothing but strings.
    pub(super) fn strings(&self, key: &str) -> Option<Vec<String>> {
        strings(self.raw(key)?)
    }

    /// The objects in an array, which is empty if there is none.
    pub(super) fn objects(&self, key: &str) -> Vec<Self> {
        let items = self.raw(key).and_then(items).unwrap_or_default();
        items.into_iter().filter_map(Self::parse).collect()
    }

    pub(super) fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    pub(super) fn integer(&self, key: &str) -> Option<i32> {
        self.raw(key)?.parse().ok()
    }

    /// A nested object, which is empty if there is none.
    pub(super) fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(Self::parse).unwrap_or_default()
    }

    /// Each key, with its value as JSON text.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.fields.iter().map(|(key, value)| (key.as_str(), value.get()))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut object = Self::default();
        deserializer.deserialize_map(FieldsVisitor(&mut object))?;
        Ok(object)
    }
}

/// Adds each field to an object as it is read, so that those before a fault are kept.
struct FieldsVisitor<'object, 'de>(&'object mut Object<'de>);

impl<'de> Visitor<'de> for FieldsVisitor<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(LossyString(key)) = map.next_key()? {
            match map.next_value() {
                Ok(value) => self.0.fields.push((key, value)),
                Err(error) => {
                    self.0.fields.push((key, RawValue::NULL));
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

/// A string in which half of a surrogate pair, such as `\ud83d`, has become U+FFFD.
///
/// JavaScript allows those, and serde_json accepts them only when it is asked for bytes.
struct LossyString(String);

impl<'de> Deserialize<'de> for LossyString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyStringVisitor)
    }
}

struct LossyStringVisitor;

impl Visitor<'_> for LossyStringVisitor {
    type Value = LossyString;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate arrives as three bad bytes, led by 0xED. `from_utf8_lossy` would replace
            // each of them, but the agent hands the shell one U+FFFD for all three.
            if chunk.invalid().first() == Some(&0xED) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(LossyString(text))
    }
}
