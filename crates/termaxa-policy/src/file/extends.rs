//! A policy that extends a preset: its own rules come first, and its own settings win.

use std::path::Path;

use serde_yaml::{Mapping, Value};

use super::{PolicyFile, yaml};
use crate::{PolicyError, Preset, Rule};

impl PolicyFile {
    /// Lays this file, which was read from `text`, over `preset`.
    pub(super) fn over(self, preset: Preset, text: &str, path: &Path) -> Result<Self, PolicyError> {
        let base = preset.parse()?;
        let mut rules = self.rules.clone();
        rules.extend_from_slice(&base.rules);
        // The starter's settings are the defaults, so most projects need no second reading.
        let mut file = self;
        if base.settings_alone() != Self::default() {
            file = yaml::parse(&merged_text(preset, text, path)?, path)?;
        }
        Ok(Self { rules, preset_rules: base.rules.len(), extends: Some(preset), ..file })
    }

    fn settings_alone(&self) -> Self {
        Self { rules: Vec::new(), ..self.meaning() }
    }

    /// The rules that the file spells out itself, and does not take from a preset.
    pub fn own_rules(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.rules().take(self.rules.len() - self.preset_rules)
    }

    /// Whether this very rule comes from a preset.
    pub(crate) fn is_from_preset(&self, rule: &Rule) -> bool {
        self.rules().skip(self.own_rules().len()).any(|other| std::ptr::eq(other, rule))
    }

    /// The whole policy as YAML, with the rules and settings of the preset that it extends.
    pub fn in_full(&self) -> Result<String, PolicyError> {
        match self.extends {
            Some(preset) => merged_text(preset, &self.text, preset.name().as_ref()),
            None => Ok(self.text.clone()),
        }
    }
}

fn merged_text(preset: Preset, text: &str, path: &Path) -> Result<String, PolicyError> {
    let mut all: Mapping = yaml::parse(preset.text(), path)?;
    let mut own: Mapping = yaml::parse(text, path)?;
    let mut rules = rules_of(&mut own);
    rules.extend(rules_of(&mut all));
    own.shift_remove("extends");
    merge(&mut all, own);
    all.insert("rules".into(), Value::Sequence(rules));
    yaml::write(&all, path)
}

fn rules_of(policy: &mut Mapping) -> Vec<Value> {
    match policy.shift_remove("rules") {
        Some(Value::Sequence(rules)) => rules,
        _ => Vec::new(),
    }
}

/// Sets each key of `over` in `base`, so that `permissions.grant` leaves `permissions.mode` alone.
fn merge(base: &mut Mapping, over: Mapping) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Mapping(inner)), Value::Mapping(value)) => merge(inner, value),
            (Some(_), Value::Null) => {}
            (_, value) => {
                base.insert(key, value);
            }
        }
    }
}
