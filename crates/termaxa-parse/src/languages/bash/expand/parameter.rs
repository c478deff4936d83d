//! Parameter expansion: what `$x` and `${…}` select, and their defaults.

use super::fields::Fields;
use super::operators::Extent;
use crate::languages::bash::state::Value;
use crate::languages::bash::syntax::{Parameter, Prefix, is_name};
use crate::languages::bash::variables::may_be_empty;
use crate::languages::bash::{Dialect, Shell};
use crate::languages::quotes::Quoting::{self, Quoted};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::reader::cost;

/// What a parameter selects, before its operator.
pub(super) struct Selection {
    /// Empty if it is unset.
    pub(super) items: Vec<String>,
    pub(super) extent: Extent,
}

impl Selection {
    pub(super) fn one(item: Option<String>) -> Self {
        Self { items: item.into_iter().collect(), extent: Extent::OneItem }
    }

    /// A count, which may be unknown.
    pub(super) fn count(count: usize, is_known: bool) -> Self {
        Self::one(Some(if is_known { count.to_string() } else { NAME_HOLE.to_string() }))
    }
}

impl Shell<'_, '_> {
    pub(super) fn push_parameter(
        &mut self,
        fields: &mut Fields,
        parameter: &Parameter,
        quoting: Quoting,
    ) {
        let Selection { mut items, extent } = match self.dialect {
            Dialect::Bash => self.select(parameter),
            Dialect::Zsh => self.select_in_zsh(parameter, quoting),
        };
        let operator = parameter.operator.trim_start_matches(':');
        if matches!(operator, "-" | "=" | "?" | "+") {
            // zsh's `::=` assigns whatever the variable held.
            let is_set = parameter.operator != "::=" && self.counts_as_set(&items, parameter);
            match (operator, is_set) {
                ("+", false) => items.clear(),
                ("+", true) | ("-", false) if !parameter.flags.is_empty() => {
                    items = vec![self.joined(&parameter.operand).text];
                }
                ("+", true) | ("-", false) => {
                    if quoting == Quoted {
                        fields.keep_current();
                    }
                    return self.push_parts(fields, &parameter.operand, quoting);
                }
                ("=", false) => {
                    let default = self.joined(&parameter.operand).text;
                    self.assign(&parameter.name, Value::text(&default));
                    items = vec![default];
                }
                // The shell stops here, so nothing runs with the empty value.
                ("?", false) => {
                    self.joined(&parameter.operand);
                    items = vec![HOLE.into()];
                }
                _ => {}
            }
        } else if !parameter.operator.is_empty() || !parameter.operand.is_empty() {
            items = self.apply_operator(parameter, items, extent);
        }
        let selection = Selection { items, extent };
        match self.dialect {
            Dialect::Bash => self.push_items(fields, &selection, quoting),
            Dialect::Zsh => self.push_zsh_items(fields, parameter, selection, quoting),
        }
    }

    fn push_items(&mut self, fields: &mut Fields, selection: &Selection, quoting: Quoting) {
        let joiner = match selection.extent {
            Extent::OneItem => Some(" ".to_owned()),
            Extent::EachItem if !fields.splits => Some(" ".to_owned()),
            Extent::AllJoined if !fields.splits || quoting == Quoted => {
                Some(self.separators().chars().take(1).collect())
            }
            _ => None,
        };
        if let Some(joiner) = joiner {
            return self.push_expansion(fields, &selection.items.join(&joiner), quoting);
        }
        for (at, item) in selection.items.iter().enumerate() {
            if at > 0 {
                fields.end_field();
            }
            self.push_expansion(fields, item, quoting);
        }
    }

    /// Whether a default is passed over. An unknown value is read both ways.
    fn counts_as_set(&mut self, items: &[String], parameter: &Parameter) -> bool {
        let text = items.concat();
        if may_be_empty(&text) {
            return self.choices.pick(2) != Some(1);
        }
        // With a colon, as in `${x:-y}`, an empty value counts as unset.
        if parameter.operator.starts_with(':') { !text.is_empty() } else { !items.is_empty() }
    }

    pub(super) fn select(&mut self, parameter: &Parameter) -> Selection {
        let key = parameter.index.as_ref().map(|index| self.key(index));
        let name = parameter.name.as_str();
        let extent = match key.as_deref().unwrap_or(name) {
            "@" => Extent::EachItem,
            "*" => Extent::AllJoined,
            _ => Extent::OneItem,
        };
        // `$1` is the first item of the array `@`, and `$0` a variable of its own.
        let position = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let is_positional = position.is_some() || matches!(name, "@" | "*" | "#");
        let entries = match self.value(if is_positional { "@" } else { name }) {
            // An unknown value may be an array of any length.
            Value::Text(text) if text.starts_with(HOLE) => {
                vec![(NAME_HOLE.into(), text.to_string())]
            }
            value => value.entries(),
        };
        self.reader.spend(entries.iter().map(|(_, item)| cost::ITEM + item.len()).sum());

        if name == "#" {
            return Selection::count(entries.len(), are_keys_known(&entries));
        }
        if extent != Extent::OneItem {
            let items = match parameter.prefix {
                Some(Prefix::Length) => {
                    return Selection::count(entries.len(), are_keys_known(&entries));
                }
                Some(Prefix::Indirect) => entries.into_iter().map(|(key, _)| key).collect(),
                _ => entries.into_iter().map(|(_, item)| item).collect(),
            };
            return Selection { items, extent };
        }
        let key = key.unwrap_or_else(|| position.unwrap_or(0).to_string());
        let item = self.choose_item(&entries, &key, position);
        self.apply_prefix(parameter.prefix, item)
    }

    /// The item that `key` leads to in this reading. `position` is that of a positional parameter.
    fn choose_item(
        &mut self,
        entries: &[(String, String)],
        key: &str,
        position: Option<usize>,
    ) -> Option<String> {
        let is_key_known = !key.contains(is_hole);
        let mut candidates = Vec::new();
        for (own_key, item) in entries {
            if is_key_known && own_key == key {
                return Some(item.clone());
            }
            if !is_key_known || own_key.contains(is_hole) {
                candidates.push(item.as_str());
            }
        }
        let first = *candidates.first()?;
        let pick = self.choices.pick(candidates.len());
        // The first argument with an unknown index still starts at its own position.
        if let Some(position) = position
            && are_keys_known(&entries[..position.min(entries.len())])
        {
            return Some(first.to_owned());
        }
        match pick {
            Some(pick) => Some(candidates[pick].to_owned()),
            None => Some(HOLE.to_string()),
        }
    }

    fn apply_prefix(&mut self, prefix: Option<Prefix>, item: Option<String>) -> Selection {
        let Some(prefix) = prefix else { return Selection::one(item) };
        let text = item.unwrap_or_default();
        match prefix {
            Prefix::Length => Selection::count(text.chars().count(), !text.contains(is_hole)),
            Prefix::Indirect if is_name(&text) => Selection::one(self.text_of(&text)),
            Prefix::Indirect => {
                self.check_subscript(&text);
                Selection::one(Some(HOLE.to_string()))
            }
        }
    }
}

fn are_keys_known(entries: &[(String, String)]) -> bool {
    entries.iter().all(|(key, _)| !key.contains(is_hole))
}
