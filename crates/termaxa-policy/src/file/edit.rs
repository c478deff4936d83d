//! Changing a policy's text for the user. Comments and layout stay, and the result is read back to
//! check that it means what was intended.

use std::ops::Range;
use std::path::Path;

use super::PolicyFile;
use crate::{Mode, PolicyError, Preset, Rule};

const SUPERSEDED: &str = include_str!("../../presets/superseded.yaml");
const USUAL_INDENT: &str = "  ";

/// Why a policy's text was not changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The result would not be valid.
    #[error(transparent)]
    Invalid(#[from] PolicyError),
    /// The rules are not a plain list with a dash before each.
    #[error("the policy is laid out in a way that cannot be edited safely. Edit it by hand.")]
    Layout,
    /// There is no copy of a preset in it.
    #[error(
        "the policy holds no copy of a preset. To build on one, add `extends: standard` by hand."
    )]
    NoCopy,
    /// One of the user's rules would change its meaning above the preset's.
    #[error(
        "the rule `{0}` stands among the preset's, or is an edited one of them. Move it above them \
         or remove it, and run this again."
    )]
    Interleaved(String),
}

/// The short form of a policy that holds a copy of a preset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// The new policy.
    pub file: PolicyFile,
    /// The preset's rules that the copy lacks, or has in an older form.
    pub new_rules: Vec<String>,
}

impl PolicyFile {
    /// This policy with `rules`, each a line of YAML, above its others. `path` names it in errors.
    pub fn with_rules_on_top(&self, rules: &[String], path: &Path) -> Result<Self, EditError> {
        let mut lines: Vec<_> = self.text.lines().map(str::to_owned).collect();
        if !lines.iter().any(|line| line.starts_with("rules:")) {
            lines.push("rules:".to_owned());
        }
        let list = RuleList::find(&lines).ok_or(EditError::Layout)?;
        lines[list.key] = lines[list.key].replacen(" []", "", 1);
        let new_lines = rules.iter().map(|rule| format!("{}- {rule}", list.indent));
        lines.splice(list.key + 1..list.key + 1, new_lines);

        let edited = Self::parse(joined(&lines).as_bytes(), path).or(Err(EditError::Layout))?;
        if edited.rules.get(rules.len()..) != Some(&self.rules) {
            return Err(EditError::Layout);
        }
        Ok(edited)
    }

    /// This policy with `extends` in place of its copy of a preset's rules.
    pub fn upgraded(&self, path: &Path) -> Result<Upgrade, EditError> {
        let (preset, base) = self.nearest_preset()?;
        let superseded = Self::superseded()?;
        let is_copied = |rule: &Rule| base.has_rule(rule) || superseded.has_rule(rule);
        let own_count = self.rules().position(is_copied).ok_or(EditError::NoCopy)?;
        if let Some(rule) = self.rules().skip(own_count).find(|rule| !is_copied(rule)) {
            return Err(EditError::Interleaved(rule.to_string()));
        }

        let mut lines: Vec<_> = self.text.lines().map(str::to_owned).collect();
        let list = RuleList::find(&lines).ok_or(EditError::Layout)?;
        lines.drain(list.lines_from(own_count, &lines).ok_or(EditError::Layout)?);
        lines.insert(list.key, format!("extends: {}", preset.name()));
        let file = Self::parse(joined(&lines).as_bytes(), path)?;
        if !file.own_rules().eq(self.rules().take(own_count)) {
            return Err(EditError::Layout);
        }
        let new_rules = base.rules().filter(|rule| !self.has_rule(rule));
        Ok(Upgrade { file, new_rules: new_rules.map(ToString::to_string).collect() })
    }

    /// The first line of each rule, counted from 0. There are none if the list is not a plain one.
    pub fn rule_starts(&self) -> Vec<usize> {
        let lines: Vec<_> = self.text.lines().map(str::to_owned).collect();
        RuleList::find(&lines).map(|list| list.starts).unwrap_or_default()
    }

    /// This policy in another mode.
    pub fn with_mode(&self, mode: Mode, path: &Path) -> Result<Self, EditError> {
        self.with_setting("mode:", mode.as_str(), &Self { mode, ..self.meaning() }, path)
    }

    /// This policy with `auto_approve` on.
    pub fn with_auto_approve(&self, path: &Path) -> Result<Self, EditError> {
        let meant = Self { auto_approve: true, ..self.meaning() };
        self.with_setting("auto_approve:", "true", &meant, path)
    }

    fn with_setting(
        &self,
        key: &str,
        value: &str,
        meant: &Self,
        path: &Path,
    ) -> Result<Self, EditError> {
        let mut lines: Vec<_> = self.text.lines().map(str::to_owned).collect();
        let setting = format!("{key} {value}");
        match lines.iter_mut().find(|line| line.starts_with(key)) {
            Some(line) => line.replace_range(..line.find(" #").unwrap_or(line.len()), &setting),
            None => lines.push(setting),
        }
        let edited = Self::parse(joined(&lines).as_bytes(), path).or(Err(EditError::Layout))?;
        if edited.meaning() != *meant {
            return Err(EditError::Layout);
        }
        Ok(edited)
    }

    /// The rules that earlier releases' presets had.
    pub(super) fn superseded() -> Result<Self, PolicyError> {
        Self::parse(SUPERSEDED.as_bytes(), "superseded".as_ref())
    }

    /// The preset whose rules differ least from this file's.
    fn nearest_preset(&self) -> Result<(Preset, Self), EditError> {
        let mut candidates = Vec::new();
        for preset in Preset::ALL {
            let base = preset.parse()?;
            let shared = base.rules().filter(|rule| self.has_rule(rule)).count();
            let differing = base.rules.len() + self.rules.len() - 2 * shared;
            if 2 * shared > base.rules.len() {
                candidates.push((differing, *preset, base));
            }
        }
        let nearest = candidates.into_iter().min_by_key(|(differing, _, _)| *differing);
        let (_, preset, base) = nearest.ok_or(EditError::NoCopy)?;
        Ok((preset, base))
    }
}

/// Where the rules are among a policy's lines.
struct RuleList {
    /// The line of `rules:`.
    key: usize,
    /// What stands before each rule's dash.
    indent: String,
    /// The first line of each rule.
    starts: Vec<usize>,
    /// The line after the last rule.
    end: usize,
}

impl RuleList {
    fn find(lines: &[String]) -> Option<Self> {
        let key = lines.iter().position(|line| line.starts_with("rules:"))?;
        let mut list = Self { key, indent: USUAL_INDENT.into(), starts: Vec::new(), end: key + 1 };
        for (number, line) in lines.iter().enumerate().skip(key + 1) {
            if is_comment_or_blank(line) {
                continue;
            }
            if !line.starts_with([' ', '-']) {
                break;
            }
            if list.starts.is_empty() {
                list.indent = line.chars().take_while(|c| *c == ' ').collect();
            }
            if line.starts_with(&format!("{}-", list.indent)) {
                list.starts.push(number);
            }
            list.end = number + 1;
        }
        Some(list)
    }

    /// The lines of the rules from the one at `index` on, with the comments that lead up to it.
    fn lines_from(&self, index: usize, lines: &[String]) -> Option<Range<usize>> {
        let mut start = *self.starts.get(index)?;
        while lines[start - 1].trim_start().starts_with('#') {
            start -= 1;
        }
        while lines[start - 1].trim().is_empty() {
            start -= 1;
        }
        Some(start..self.end)
    }
}

fn is_comment_or_blank(line: &str) -> bool {
    let content = line.trim_start();
    content.is_empty() || content.starts_with('#')
}

fn joined(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}
