//! A rule as it is written, and what it selects.

use std::fmt;
use std::sync::Arc;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use termaxa_parse::{Act, Action, Content, Effect, Kind, Location, Manner, Place, Step, Via};

use super::spelling::{ActionName, Names, Strings, any_case, one_or_many, or_default, set};
use crate::harm::{CHANGES, target_of};
use crate::pattern;

/// One rule. It matches an effect when all of its selectors do.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// What verdicts and the record call this rule.
    name: Option<String>,
    /// Any of these kinds of effect. `change` is create, edit, replace, move, delete and chmod.
    #[serde(default, deserialize_with = "one_or_many::<EnumSet<Kind>, _, _>")]
    #[schemars(with = "Names<Kind>", skip_serializing)]
    pub(crate) effect: EnumSet<Kind>,
    /// In any of these places.
    #[serde(default, deserialize_with = "set")]
    #[schemars(with = "Names<Place>", skip_serializing)]
    pub(crate) place: EnumSet<Place>,
    /// On any of these kinds of content.
    #[serde(default, deserialize_with = "set")]
    #[schemars(with = "Names<Content>", skip_serializing)]
    pub(crate) content: EnumSet<Content>,
    /// In all of these manners.
    #[serde(default, deserialize_with = "set")]
    #[schemars(with = "Names<Manner>", skip_serializing)]
    pub(crate) manner: EnumSet<Manner>,
    /// Reached by any of these ways.
    #[serde(default, deserialize_with = "set")]
    #[schemars(with = "Names<Via>", skip_serializing)]
    pub(crate) via: EnumSet<Via>,
    /// By any of these programs.
    #[serde(default, deserialize_with = "one_or_many::<String, _, _>")]
    #[schemars(with = "Strings")]
    pub(crate) program: Vec<String>,
    /// An MCP tool whose name matches. `*` is any text.
    pub(crate) mcp: Option<String>,
    /// A step whose whole text matches. `*` is any text.
    #[serde(rename = "match")]
    pub(crate) text: Option<String>,
    /// A target whose absolute path matches. A lone `*` spans any number of folders.
    #[serde(rename = "match_path")]
    pub(crate) path: Option<String>,
    /// Whether `match` keeps its case.
    #[serde(default)]
    pub(crate) case_sensitive: bool,
    /// But not when any of these holds.
    #[serde(default)]
    pub(crate) unless: Exceptions,
    /// What happens.
    #[serde(deserialize_with = "any_case")]
    #[schemars(with = "ActionName")]
    pub(crate) action: Action,
    /// This deny holds in observe mode, and no `match` rule outranks it.
    #[serde(default)]
    pub(crate) floor: bool,
    /// The user may lift this deny, for one command, in a desktop dialog.
    #[serde(default)]
    pub(crate) confirm: bool,
    /// Why, in words for the agent and the user.
    pub(crate) reason: Option<String>,
    /// The safer way to the same end.
    pub(crate) instead: Option<String>,
    /// Commands that this rule must decide. `termaxa policy check` runs them.
    #[serde(default, deserialize_with = "one_or_many::<String, _, _>")]
    #[schemars(with = "Strings")]
    pub(crate) examples: Vec<String>,
    /// Commands that this rule must not decide.
    #[serde(default, deserialize_with = "one_or_many::<String, _, _>")]
    #[schemars(with = "Strings")]
    pub(crate) counterexamples: Vec<String>,
}

/// What a rule leaves to later rules.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Exceptions {
    /// In any of these places.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Place>", skip_serializing)]
    place: EnumSet<Place>,
    /// On any of these kinds of content.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Content>", skip_serializing)]
    content: EnumSet<Content>,
    /// In any of these manners.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Manner>", skip_serializing)]
    manner: EnumSet<Manner>,
    /// Reached by any of these ways.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Via>", skip_serializing)]
    via: EnumSet<Via>,
}

impl Rule {
    /// What happens when it matches.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Whether it is a deny that holds in observe mode.
    pub fn is_floor(&self) -> bool {
        self.floor && self.action == Action::Deny
    }

    pub(crate) fn selects_effects(&self) -> bool {
        let by_form = !(self.manner.is_empty() && self.via.is_empty());
        let by_target = !(self.place.is_empty() && self.content.is_empty());
        by_form
            || by_target
            || !self.effect.is_empty()
            || !self.program.is_empty()
            || self.mcp.is_some()
    }

    /// Whether it is a deny that protects certain files, however they are reached.
    pub(crate) fn guards_paths(&self) -> bool {
        self.action == Action::Deny
            && (self.path.is_some() || !self.place.is_empty() && self.manner.is_empty())
    }

    /// Whether every selector but `match` and `match_path` holds.
    pub(crate) fn admits(&self, step: &Step, effect: &Effect) -> bool {
        fn holds<T: EnumSetType>(
            wanted: EnumSet<T>,
            excepted: EnumSet<T>,
            value: Option<T>,
        ) -> bool {
            let value = value.map(EnumSet::only).unwrap_or_default();
            (wanted.is_empty() || !wanted.is_disjoint(value)) && excepted.is_disjoint(value)
        }
        let target = target_of(effect);
        let is_tool = |name: &String| matches!(&effect.act, Act::Mcp { name: tool, .. } if pattern::text(name, tool, false));
        holds(self.effect, EnumSet::empty(), Some(effect.kind()))
            && holds(self.place, self.unless.place, target.map(|target| target.place))
            && holds(self.content, self.unless.content, target.and_then(|target| target.content))
            && effect.manner.is_superset(self.manner)
            && effect.manner.is_disjoint(self.unless.manner)
            && (self.via.is_empty() || !self.via.is_disjoint(effect.via))
            && effect.via.is_disjoint(self.unless.via)
            && (self.program.is_empty()
                || step.program.as_ref().is_some_and(|name| self.program.contains(name)))
            && self.mcp.as_ref().is_none_or(is_tool)
    }

    /// Whether `match_path` holds. Alone, it selects what is written or removed.
    pub(crate) fn matches_path(&self, effect: &Effect) -> bool {
        let (Some(pattern), Some(target)) = (&self.path, effect.target()) else { return false };
        let in_force = self.selects_effects()
            || self.action == Action::Deny
            || effect.via.contains(Via::FileTool);
        let is_selected = !self.effect.is_empty() || CHANGES.contains(effect.kind());
        let is_exact = matches!(target.location, Location::Exact(_));
        in_force
            && is_selected
            && (is_exact || self.action != Action::Allow)
            && pattern::path(pattern, &target.to_string())
    }
}

/// Its name, or else what it selects.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn names<T: EnumSetType + fmt::Display>(set: EnumSet<T>) -> String {
            set.iter().map(|name| name.to_string()).collect::<Vec<_>>().join("|")
        }
        if let Some(label) = self.name.as_ref().or(self.text.as_ref()).or(self.mcp.as_ref()) {
            return f.write_str(label);
        }
        let path = self.path.as_ref().map(|path| format!("path:{path}")).unwrap_or_default();
        let (program, effect) = (self.program.join("|"), names(self.effect));
        let parts = [
            program,
            effect,
            names(self.place),
            names(self.content),
            names(self.manner),
            names(self.via),
            path,
        ];
        f.write_str(
            &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "),
        )
    }
}

/// A rule that selects something. It is checked inside the visitor, so that an error has its line.
struct Checked(Arc<Rule>);

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Keys;
        impl<'de> Visitor<'de> for Keys {
            type Value = Checked;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a rule, with keys such as `effect` or `match`, and `action`")
            }
            fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Checked, A::Error> {
                let rule = Rule::deserialize(MapAccessDeserializer::new(keys))?;
                if !rule.selects_effects() && rule.text.is_none() && rule.path.is_none() {
                    return Err(A::Error::custom(
                        "this rule selects nothing: it needs `effect`, `match` or `match_path`",
                    ));
                }
                Ok(Checked(Arc::new(rule)))
            }
        }
        deserializer.deserialize_map(Keys)
    }
}

pub(super) fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Rule>>, D::Error> {
    or_default(deserializer)
        .map(|rules: Vec<Checked>| rules.into_iter().map(|rule| rule.0).collect())
}
