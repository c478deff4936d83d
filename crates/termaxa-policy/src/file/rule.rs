//! A rule as it is written, and what it selects.

use std::fmt;
use std::sync::Arc;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use termaxa_parse::{
    Act, Action, Anchors, Content, Effect, Kind, Location, Manner, Place, Step, Via,
};

use super::schema_types::{ActionName, Names, Strings};
use super::values::{any_case, kinds, list, or_default, set};
use crate::harm::{CHANGES, target_of};
use crate::pattern::{self, Case};

/// One rule. It matches an effect when all of its selectors do.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// What verdicts and the record call this rule.
    name: Option<String>,
    /// Any of these kinds of effect. `change` is create, edit, replace, move, delete and chmod.
    #[serde(default, deserialize_with = "kinds")]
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
    #[serde(default, deserialize_with = "list")]
    #[schemars(with = "Strings")]
    pub(crate) program: Vec<String>,
    /// An MCP tool whose name matches. `*` is any text.
    pub(crate) mcp: Option<String>,
    /// A step whose whole text matches. `*` is any text.
    #[serde(rename = "match")]
    pub(crate) text: Option<String>,
    /// A target whose path matches. `./` is the project, `~/` the home, and a lone `*` any folders.
    #[serde(rename = "match_path")]
    pub(crate) path: Option<String>,
    /// Whether `match` keeps its case.
    #[serde(default)]
    case_sensitive: bool,
    /// But not when any of these holds.
    #[serde(default)]
    pub(crate) unless: Exceptions,
    /// What happens.
    #[serde(deserialize_with = "any_case")]
    #[schemars(with = "ActionName")]
    pub(crate) action: Action,
    /// This deny holds in observe mode, and no `match` rule outranks it.
    #[serde(default)]
    pub(super) floor: bool,
    /// The user may lift this deny, for one command, in a desktop dialog.
    #[serde(default)]
    pub(crate) confirm: bool,
    /// Why, in words for the agent and the user.
    pub(crate) reason: Option<String>,
    /// The safer way to the same end.
    pub(crate) instead: Option<String>,
    /// Commands that this rule must decide. `termaxa policy check` runs them.
    #[serde(default, deserialize_with = "list")]
    #[schemars(with = "Strings")]
    pub(crate) examples: Vec<String>,
    /// Commands that this rule must not decide.
    #[serde(default, deserialize_with = "list")]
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
    pub(crate) manner: EnumSet<Manner>,
    /// Reached by any of these ways.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Via>", skip_serializing)]
    pub(crate) via: EnumSet<Via>,
}

/// What rules see of an effect, besides its names and paths.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub(crate) kind: Kind,
    pub(crate) place: Option<Place>,
    pub(crate) content: Option<Content>,
    pub(crate) manner: EnumSet<Manner>,
    pub(crate) via: EnumSet<Via>,
}

impl Traits {
    fn of(effect: &Effect) -> Self {
        let target = target_of(effect);
        Self {
            kind: effect.kind(),
            place: target.map(|target| target.place),
            content: target.and_then(|target| target.content),
            manner: effect.manner,
            via: effect.via,
        }
    }
}

impl Rule {
    /// What happens when it matches.
    pub fn action(&self) -> Action {
        self.action
    }

    /// The safer way that its author wrote.
    pub fn instead(&self) -> Option<&str> {
        self.instead.as_deref()
    }

    /// Whether it is a deny that holds in observe mode.
    pub fn is_floor(&self) -> bool {
        self.floor && self.action == Action::Deny
    }

    /// Whether it has any selector besides `match` and `match_path`.
    pub(crate) fn selects_effects(&self) -> bool {
        !self.effect.is_empty()
            || !self.place.is_empty()
            || !self.content.is_empty()
            || !self.manner.is_empty()
            || !self.via.is_empty()
            || !self.program.is_empty()
            || self.mcp.is_some()
    }

    /// Whether it is a deny that protects certain files, however they are reached.
    pub(crate) fn guards_paths(&self) -> bool {
        let by_place_alone = !self.place.is_empty() && self.manner.is_empty();
        self.action == Action::Deny && (self.path.is_some() || by_place_alone)
    }

    /// Whether it holds even where a `match` rule above it allows the step.
    pub(crate) fn holds_below_text(&self) -> bool {
        self.is_floor() || self.guards_paths()
    }

    pub(crate) fn case(&self) -> Case {
        if self.case_sensitive { Case::Sensitive } else { Case::Ignored }
    }

    /// Whether it has a `match`, and that holds for `text`.
    pub(crate) fn matches_text(&self, text: &str) -> bool {
        self.text.as_ref().is_some_and(|pattern| pattern::matches_text(pattern, text, self.case()))
    }

    /// Whether it matches an effect, whatever the step's text is. With both `match` and
    /// `match_path` either will do, so the path is then enough.
    pub(crate) fn matches_without_text(
        &self,
        step: &Step,
        effect: &Effect,
        anchors: &Anchors,
    ) -> bool {
        let patterns_hold = match &self.path {
            Some(pattern) => self.matches_path(pattern, effect, anchors),
            None => self.text.is_none(),
        };
        patterns_hold && self.admits(step, effect)
    }

    /// Whether every selector but `match` and `match_path` holds, and no exception does.
    pub(crate) fn admits(&self, step: &Step, effect: &Effect) -> bool {
        self.admits_traits(Traits::of(effect))
            && self.admits_program(step)
            && self.admits_mcp_tool(step, effect)
    }

    pub(crate) fn admits_traits(&self, traits: Traits) -> bool {
        let place: EnumSet<Place> = traits.place.into_iter().collect();
        let content: EnumSet<Content> = traits.content.into_iter().collect();
        let is_selected = selects(self.effect, traits.kind.into())
            && selects(self.place, place)
            && selects(self.content, content)
            && selects(self.via, traits.via)
            && self.manner.is_subset(traits.manner);
        is_selected
            && self.unless.place.is_disjoint(place)
            && self.unless.content.is_disjoint(content)
            && self.unless.manner.is_disjoint(traits.manner)
            && self.unless.via.is_disjoint(traits.via)
    }

    fn admits_program(&self, step: &Step) -> bool {
        self.program.is_empty()
            || step.program.as_ref().is_some_and(|name| self.program.contains(name))
    }

    /// A tool's name settles the call and the deletion that the name announces. What its arguments
    /// do to a file or a database is selected only by a rule that names that effect.
    fn admits_mcp_tool(&self, step: &Step, effect: &Effect) -> bool {
        let Some(pattern) = &self.mcp else { return true };
        let Some(Act::Mcp { name, .. }) = step.effects.first().map(|first| &first.act) else {
            return false;
        };
        let is_about_the_name =
            matches!(effect.kind(), Kind::Mcp | Kind::RemoteDestroy | Kind::RunCode);
        if !is_about_the_name && self.effect.is_empty() {
            return false;
        }
        // Agents differ in whether they put the server before the tool.
        let without_server = name.rsplit("__").next().unwrap_or(name);
        [name, without_server]
            .iter()
            .any(|name| pattern::matches_text(pattern, name, Case::Ignored))
    }

    /// Whether its `match_path` has a say about such an effect.
    pub(crate) fn path_applies_to(&self, traits: Traits) -> bool {
        // A path alone says too little to let a shell command through, so there it can only deny.
        let is_shell = !traits.via.contains(Via::FileTool);
        if is_shell && !self.selects_effects() && self.action != Action::Deny {
            return false;
        }
        // With no `effect`, it is about what is written or removed.
        !self.effect.is_empty() || CHANGES.contains(traits.kind)
    }

    fn matches_path(&self, pattern: &str, effect: &Effect, anchors: &Anchors) -> bool {
        let Some(target) = effect.target() else { return false };
        if !self.path_applies_to(Traits::of(effect)) {
            return false;
        }
        // A path that is decided at run time may lead anywhere, whatever it looks like.
        if self.action == Action::Allow && !matches!(target.location, Location::Exact(_)) {
            return false;
        }
        let is_on_this_machine =
            matches!(target.location, Location::Exact(_) | Location::Within(_));
        if pattern::is_anchored(pattern) && !is_on_this_machine {
            return false;
        }
        let names = pattern::names_for(pattern, &target.to_string(), anchors);
        names.iter().any(|name| pattern::matches_path(pattern, name))
    }

    /// Its `match_path`, if it would stop such an effect on a path that matches.
    pub(crate) fn path_guarded_from(&self, step: &Step, effect: &Effect) -> Option<&str> {
        let pattern = self.path.as_deref()?;
        let objects = self.action != Action::Allow
            && self.path_applies_to(Traits::of(effect))
            && self.admits(step, effect);
        if objects { Some(pattern) } else { None }
    }
}

/// Whether a selector names any of `found`. An empty selector selects everything.
fn selects<T: EnumSetType>(selector: EnumSet<T>, found: EnumSet<T>) -> bool {
    selector.is_empty() || !selector.is_disjoint(found)
}

/// Its name, or else what it selects.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.name.as_ref().or(self.text.as_ref()).or(self.mcp.as_ref()) {
            return f.write_str(label);
        }
        let mut selectors = vec![
            self.program.join("|"),
            alternatives(self.effect),
            alternatives(self.place),
            alternatives(self.content),
            alternatives(self.manner),
            alternatives(self.via),
        ];
        if let Some(path) = &self.path {
            selectors.push(format!("path:{path}"));
        }
        selectors.retain(|selector| !selector.is_empty());
        f.write_str(&selectors.join(" "))
    }
}

fn alternatives<T: EnumSetType + fmt::Display>(set: EnumSet<T>) -> String {
    set.iter().map(|name| name.to_string()).collect::<Vec<_>>().join("|")
}

/// Reads the `rules` key, and refuses a rule that selects nothing, which would match everything.
pub(super) fn checked_list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Arc<Rule>>, D::Error> {
    let rules: Vec<Checked> = or_default(from)?;
    Ok(rules.into_iter().map(|Checked(rule)| Arc::new(rule)).collect())
}

/// A rule that selects something. It is checked inside a visitor, so that an error has its line.
struct Checked(Rule);

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(CheckedVisitor)
    }
}

struct CheckedVisitor;

impl<'de> Visitor<'de> for CheckedVisitor {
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
        Ok(Checked(rule))
    }
}
