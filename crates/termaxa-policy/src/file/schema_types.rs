//! Stand-ins that tell the JSON Schema what [`values`](super::values) accepts.

use std::borrow::Cow;
use std::marker::PhantomData;

use enumset::{EnumSet, EnumSetType};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use termaxa_parse::Action;

/// One name of `T` or a list of them.
pub(crate) struct Names<T>(PhantomData<T>);

impl<T: EnumSetType + Serialize> JsonSchema for Names<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut names: Vec<_> =
            EnumSet::<T>::all().iter().filter_map(|name| serde_json::to_value(name).ok()).collect();
        if Self::schema_name() == "Kind" {
            names.push("change".into());
        }
        json_schema!({ "anyOf": [{ "enum": names }, { "type": "array", "items": { "enum": names } }] })
    }
}

/// An action.
pub(crate) struct ActionName;

impl JsonSchema for ActionName {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": [Action::Allow, Action::Ask, Action::Deny] })
    }
}

/// A string or a list of them.
pub(crate) struct Strings;

impl JsonSchema for Strings {
    fn schema_name() -> Cow<'static, str> {
        "Strings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, { "type": "array", "items": { "type": "string" } }] })
    }
}
