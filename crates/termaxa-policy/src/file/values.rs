//! Values as people write them: in any case, and with or without a list around one item.
//!
//! The functions here go in a field's `#[serde(deserialize_with = "…")]`.

use std::fmt;
use std::marker::PhantomData;

use enumset::{EnumSet, EnumSetType};
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use termaxa_parse::{Action, Content, Kind, Manner, Place, Via};

use crate::harm::CHANGES;

/// A value that is written as one piece of text.
pub(crate) trait FromText: DeserializeOwned {
    /// By default this reads the name of an enum's variant, in any case and with `_` or `-`.
    fn from_text<E: Error>(text: &str) -> Result<Self, E> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::deserialize(StrDeserializer::new(&name))
    }
}

impl FromText for Action {}
impl FromText for Content {}
impl FromText for Kind {}
impl FromText for Manner {}
impl FromText for Place {}
impl FromText for Via {}

impl FromText for String {
    fn from_text<E: Error>(text: &str) -> Result<Self, E> {
        Ok(text.to_owned())
    }
}

/// One kind of effect, or `change` for every kind that changes a path.
impl FromText for EnumSet<Kind> {
    fn from_text<E: Error>(text: &str) -> Result<Self, E> {
        if text.eq_ignore_ascii_case("change") {
            Ok(CHANGES)
        } else {
            Kind::from_text(text).map(EnumSet::only)
        }
    }
}

/// One value. It is read inside a visitor, because an error raised there gets the value's own line.
struct One<T>(T);

impl<'de, T: FromText> Deserialize<'de> for One<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(OneVisitor(PhantomData)).map(One)
    }
}

struct OneVisitor<T>(PhantomData<T>);

impl<T: FromText> Visitor<'_> for OneVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a single value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        T::from_text(text)
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: FromText> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name or a list of names")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        Ok(vec![T::from_text(text)?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut values = Vec::new();
        while let Some(One(value)) = items.next_element()? {
            values.push(value);
        }
        Ok(values)
    }
}

/// Reads one value.
pub(crate) fn any_case<'de, T: FromText, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let One(value) = One::deserialize(from)?;
    Ok(value)
}

/// Like [`any_case`], for a key that may be left out.
pub(crate) fn some<'de, T: FromText, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    any_case(from).map(Some)
}

/// Reads a list, or one value as a list of one.
pub(crate) fn list<'de, T: FromText, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    from.deserialize_any(ListVisitor(PhantomData))
}

/// Like [`list`], into a set.
pub(crate) fn set<'de, T: FromText + EnumSetType, D: Deserializer<'de>>(
    from: D,
) -> Result<EnumSet<T>, D::Error> {
    list::<T, D>(from).map(EnumSet::from_iter)
}

/// Like [`set`], for kinds of effect, where one name may stand for several.
pub(crate) fn kinds<'de, D: Deserializer<'de>>(from: D) -> Result<EnumSet<Kind>, D::Error> {
    list::<EnumSet<Kind>, D>(from).map(EnumSet::from_iter)
}

/// Reads a key with nothing under it as the defaults.
pub(crate) fn or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
