//! Keeps the YAML library from the two shapes that it cannot read in linear time.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// The library rescans every open bracket at every token, and only then applies its own limit.
const OPEN_BRACKETS: usize = 512;
/// How much aliases may add to a document, in values and bytes of text.
const REPEATED: usize = 1 << 20;

/// Whether YAML is free of brackets nested hundreds deep, and of aliases that repeat megabytes.
pub fn is_yaml_bounded(text: &str) -> bool {
    is_shallow(text) && (!may_have_anchors(text) || repeats_little(text))
}

/// A project's YAML file as a tree of values, if it is valid and bounded.
pub(crate) fn parse(text: &str) -> Option<serde_json::Value> {
    if !is_yaml_bounded(text) {
        return None;
    }
    serde_yaml::from_str(text).ok()
}

/// Whether brackets never nest past [`OPEN_BRACKETS`].
///
/// This is no YAML parser, so it errs towards counting too many. Every opening bracket counts, even
/// in a quote or a comment, and a closing one there closes only what was opened there.
fn is_shallow(text: &str) -> bool {
    let mut open = 0;
    for line in text.lines() {
        let mut quote = None;
        let mut open_before_quote = 0;
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' if open > open_before_quote => open -= 1,
                b'"' | b'\'' if quote == Some(byte) => {
                    quote = None;
                    open_before_quote = 0;
                }
                b'"' | b'\'' | b'#' if quote.is_none() => {
                    quote = Some(byte);
                    open_before_quote = open;
                }
                _ => {}
            }
            if open > OPEN_BRACKETS {
                return false;
            }
        }
    }
    true
}

/// Whether some `&` is not plainly a shell's, as those of `&&` and `2>&1` are.
fn may_have_anchors(text: &str) -> bool {
    text.match_indices('&')
        .any(|(at, _)| !text[..at].ends_with(['&', '>']) && !text[at + 1..].starts_with([' ', '&']))
}

/// Whether the document stays small once its aliases are followed. Any other fault is
/// left for the real reading, which stops at the same place.
fn repeats_little(text: &str) -> bool {
    let left = Cell::new(2 * text.len() + REPEATED);
    _ = Allowance(&left).deserialize(serde_yaml::Deserializer::from_str(text));
    left.get() > 0
}

/// Walks a document through its aliases, keeping nothing, until the allowance is spent.
#[derive(Clone, Copy)]
struct Allowance<'a>(&'a Cell<usize>);

impl Allowance<'_> {
    fn spend<E: Error>(self, size: usize) -> Result<(), E> {
        self.0.set(self.0.get().saturating_sub(size));
        if self.0.get() > 0 { Ok(()) } else { Err(E::custom("too large")) }
    }
}

impl<'de> DeserializeSeed<'de> for Allowance<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.spend(1)?;
        from.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($visit:ident($($scalar:ty)?))+) => {$(
        fn $visit<E: Error>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        }
    )+};
}

impl<'de> Visitor<'de> for Allowance<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!(visit_unit() visit_bool(bool) visit_f64(f64));
    visit_scalars!(visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128));

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        let (_tag, value) = tagged.variant_seed(self)?;
        value.newtype_variant_seed(self)
    }
}
