//! A lazy, forgiving view of JSON.
//!
//! A payload that fails to parse is a command that runs unjudged. So only the fields that are
//! asked for are decoded, and nothing elsewhere (depth, a huge number, half an emoji) can get in
//! the way.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Bad bytes become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        [0xFF, 0xFE, rest @ ..] | rest @ [1..=127, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] | rest @ [0, 1..=127, ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}

/// Escapes the control characters that a careless writer left raw inside strings.
pub(crate) fn escape_controls(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let (mut in_string, mut escaped) = (false, false);
    for c in text.chars() {
        if in_string && c < ' ' {
            let _ = write!(repaired, "\\u{:04x}", u32::from(c));
        } else {
            repaired.push(c);
        }
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    repaired
}

/// The text of a JSON string, or `None` for any other value.
pub(crate) fn string(json: &str) -> Option<String> {
    json.starts_with('"').then(|| serde_json::from_str::<Text>(json).ok())?.map(|text| text.0)
}

/// A JSON object whose values are still text.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    /// Reads the object that `json` starts with.
    pub(crate) fn parse(json: &'a str) -> Option<Self> {
        Self::deserialize(&mut serde_json::Deserializer::from_str(json)).ok()
    }

    /// A value as JSON text, unless it is null. Of two equal keys the last wins, as in JavaScript.
    pub(crate) fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        Some(value.get()).filter(|json| *json != "null")
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub(crate) fn string(&self, key: &str) -> Option<String> {
        string(self.raw(key)?)
    }

    /// The first of `keys` that holds a string with something in it.
    pub(crate) fn first(&self, keys: &[&str]) -> Option<String> {
        keys.iter().filter_map(|key| self.string(key)).find(|text| !text.is_empty())
    }

    /// An array of strings.
    pub(crate) fn strings(&self, key: &str) -> Option<Vec<String>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.raw(key)?).ok()?;
        items.into_iter().map(|item| string(item.get())).collect()
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    pub(crate) fn integer(&self, key: &str) -> Option<i32> {
        self.raw(key)?.parse().ok()
    }

    /// A nested object, which is empty if there is none.
    pub(crate) fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(Self::parse).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// A string read as bytes, the one way in which serde_json accepts a lone surrogate.
#[derive(Default)]
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(mut self, bytes: &[u8]) -> Result<Self, E> {
        for chunk in bytes.utf8_chunks() {
            self.0.push_str(chunk.valid());
            // A surrogate is three bad bytes led by 0xED. The shell gets one U+FFFD for it.
            if chunk.invalid().first() == Some(&0xED) {
                self.0.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(self)
    }
}
