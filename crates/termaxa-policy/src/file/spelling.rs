//! Values as people write them: in any case, and with or without a list around one item.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use enumset::{EnumSet, EnumSetType};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use termaxa_parse::{Action, Content, Kind, Manner, Place, Via};

/// A value that is written as one word.
pub(crate) trait Name: Sized {
    fn parse<E: Error>(text: &str) -> Result<Self, E>;
}

fn variant<T: DeserializeOwned, E: Error>(text: &str) -> Result<T, E> {
    T::deserialize(StrDeserializer::new(&text.trim().to_ascii_lowercase().replace('_', "-")))
}

macro_rules! named_by_variant {
    ($($name:ty),+) => {$(
        impl Name for $name {
            fn parse<E: Error>(text: &str) -> Result<Self, E> {
                variant(text)
            }
        }
    )+};
}
named_by_variant!(Action, Content, Manner, Place, Via);
named_by_variant!(
    crate::Mode,
    crate::Unrecognised,
    crate::BackupFailure,
    crate::Alert,
    crate::Tripwire
);
named_by_variant!(crate::Expiry, crate::Capability, crate::CapabilitySet, crate::PermissionMode);

impl Name for String {
    fn parse<E: Error>(text: &str) -> Result<Self, E> {
        Ok(text.to_owned())
    }
}

/// One kind of effect, or `change` for every kind that changes a path.
impl Name for EnumSet<Kind> {
    fn parse<E: Error>(text: &str) -> Result<Self, E> {
        if text.eq_ignore_ascii_case("change") {
            Ok(crate::harm::CHANGES)
        } else {
            variant(text).map(EnumSet::only)
        }
    }
}

/// Errors that are raised inside a visitor get the line of the value itself.
struct One<T>(T);

impl<'de, T: Name> Deserialize<'de> for One<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text<T>(PhantomData<T>);
        impl<T: Name> Visitor<'_> for Text<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a single value")
            }
            fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
                T::parse(text)
            }
        }
        deserializer.deserialize_str(Text(PhantomData)).map(One)
    }
}

pub(crate) fn any_case<'de, T: Name, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    One::deserialize(deserializer).map(|one| one.0)
}

pub(crate) fn one_or_many<'de, T, C, D>(deserializer: D) -> Result<C, D::Error>
where
    T: Name,
    C: FromIterator<T>,
    D: Deserializer<'de>,
{
    struct Items<T>(PhantomData<T>);
    impl<'de, T: Name> Visitor<'de> for Items<T> {
        type Value = Vec<T>;
        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a name or a list of names")
        }
        fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
            T::parse(text).map(|item| vec![item])
        }
        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            std::iter::from_fn(|| items.next_element().transpose())
                .map(|item| item.map(|One(item)| item))
                .collect()
        }
    }
    deserializer.deserialize_any(Items(PhantomData)).map(C::from_iter)
}

pub(crate) fn set<'de, T: Name + EnumSetType, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<EnumSet<T>, D::Error> {
    one_or_many::<T, _, _>(deserializer)
}

/// A key with nothing under it means the defaults.
pub(crate) fn or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// In the schema, one name of `T` or a list of them.
pub(crate) struct Names<T>(PhantomData<T>);

impl<T: EnumSetType + Serialize> JsonSchema for Names<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut names: Vec<_> =
            EnumSet::<T>::all().iter().filter_map(|name| serde_json::to_value(name).ok()).collect();
        names.extend((Self::schema_name() == "Kind").then(|| "change".into()));
        json_schema!({ "anyOf": [{ "enum": names }, { "type": "array", "items": { "enum": names } }] })
    }
}

/// In the schema, an action.
pub(crate) struct ActionName;

impl JsonSchema for ActionName {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": [Action::Allow, Action::Ask, Action::Deny] })
    }
}

/// In the schema, a string or a list of them.
pub(crate) struct Strings;

impl JsonSchema for Strings {
    fn schema_name() -> Cow<'static, str> {
        "Strings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, { "type": "array", "items": { "type": "string" } }] })
    }
}
