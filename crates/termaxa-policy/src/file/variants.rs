//! A policy file in another role than the project's own: as an overlay, or for one run.

use std::path::Path;
use std::sync::Arc;

use serde_yaml::{Mapping, Value};
use termaxa_parse::Action;

use super::{PolicyFile, yaml};
use crate::{Mode, PolicyError, Preset, Rule};

/// The settings that make a preset what it is.
const DEFINING_KEYS: [&str; 4] = ["default", "mode", "unrecognised", "backup_failure"];

impl PolicyFile {
    /// This file as an overlay. Its denies hold in observe mode, which is the user's choice and not
    /// its author's. It ends that mode only if it spells out `mode: enforce`.
    pub(crate) fn into_overlay(mut self) -> Self {
        let keys = yaml::parse::<Mapping>(&self.text, Path::new("")).unwrap_or_default();
        if !keys.contains_key("mode") {
            self.mode = Mode::Observe;
        }
        for rule in self.rules.iter_mut().filter(|rule| !rule.confirm) {
            Arc::make_mut(rule).floor = true;
        }
        self.is_beneath_effect_rules = true;
        self
    }

    /// This policy with `preset` in place of the one that it extends or has copied. Its own rules
    /// and its other settings stay, except those that would loosen a preset that refuses by default.
    pub(crate) fn on_preset(&self, preset: Preset) -> Result<Self, PolicyError> {
        let path = Path::new(preset.name());
        let is_closed = preset.parse()?.default == Action::Deny;
        let mut keys: Mapping = yaml::parse(&self.text, path)?;
        for key in DEFINING_KEYS {
            keys.shift_remove(key);
        }
        if is_closed {
            keys.shift_remove("permissions");
            keys.shift_remove("auto_approve");
        } else if let Some(Value::Mapping(permissions)) = keys.get_mut("permissions") {
            permissions.shift_remove("mode");
            permissions.shift_remove("preset");
        }

        let copies = Self::of_every_preset()?;
        let mut kept = Vec::new();
        let written = keys.get("rules").and_then(Value::as_sequence).into_iter().flatten();
        for (spelling, rule) in written.zip(self.rules()) {
            let is_own = self.extends.is_some() || !copies.iter().any(|copy| copy.has_rule(rule));
            if is_own && (rule.action() == Action::Deny || !is_closed) {
                kept.push(spelling.clone());
            }
        }
        keys.insert("rules".into(), kept.into());
        keys.insert("extends".into(), preset.name().into());
        Self::parse(yaml::write(&keys, path)?.as_bytes(), path)
    }

    /// Whether a preset has this rule, or had it in an earlier release.
    pub(crate) fn is_in_some_preset(rule: &Rule) -> bool {
        Self::of_every_preset().is_ok_and(|presets| presets.iter().any(|it| it.has_rule(rule)))
    }

    fn of_every_preset() -> Result<Vec<Self>, PolicyError> {
        let mut files = vec![Self::superseded()?];
        for preset in Preset::ALL {
            files.push(preset.parse()?);
        }
        Ok(files)
    }
}
