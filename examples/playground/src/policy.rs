//! The policy as the visitor has typed it, with its mistakes placed on their lines.

use serde::Serialize;
use termaxa_parse::World;
use termaxa_policy::{Policy, PolicyError, PolicyFile, Rule};

use crate::shop;

pub(crate) struct TypedPolicy {
    /// What the gate would go by. If the text is invalid, that refuses everything but reads.
    pub(crate) policy: Policy,
    pub(crate) mistakes: Vec<Mistake>,
}

#[derive(Serialize)]
pub(crate) struct Mistake {
    /// Counted from 1.
    line: Option<usize>,
    message: String,
    /// Whether the policy cannot be used at all, as opposed to having a rule that does not work.
    is_fatal: bool,
}

#[derive(Serialize)]
pub(crate) struct PresetText {
    name: &'static str,
    text: &'static str,
}

impl TypedPolicy {
    pub(crate) fn read(text: &str, world: &dyn World) -> Self {
        let file = match PolicyFile::parse(text.as_bytes(), "policy.yaml".as_ref()) {
            Ok(file) => file,
            Err(error) => {
                let mistakes = vec![Mistake::of(&error)];
                return Self { policy: Policy::invalid(&error), mistakes };
            }
        };
        let starts = file.rule_starts();
        let mut mistakes = Vec::new();
        for problem in file.problems(shop::PROJECT.as_ref(), world) {
            let line = starts.get(problem.position - 1).map(|start| start + 1);
            mistakes.push(Mistake { line, message: problem.to_string(), is_fatal: false });
        }
        Self { policy: Policy::new(file), mistakes }
    }

    pub(crate) fn preset(&self) -> Option<PresetText> {
        let preset = self.policy.settings().extends?;
        Some(PresetText { name: preset.name(), text: preset.text() })
    }

    /// How `rule` is written, in the visitor's text or in the preset's. A built-in rule is in neither.
    pub(crate) fn text_of(&self, rule: &Rule) -> Option<String> {
        let file = self.policy.settings();
        let index = file.rules().position(|other| std::ptr::eq(other, rule))?;
        match index.checked_sub(file.own_rules().len()) {
            None => rule_text(file, index),
            Some(in_preset) => rule_text(&file.extends?.parse().ok()?, in_preset),
        }
    }
}

impl Mistake {
    fn of(error: &PolicyError) -> Self {
        match error {
            PolicyError::Invalid { line, message, .. } => {
                Self { line: Some(*line), message: message.clone(), is_fatal: true }
            }
            other => Self { line: None, message: other.to_string(), is_fatal: true },
        }
    }
}

/// The lines of a file's rule, without the list's indent.
fn rule_text(file: &PolicyFile, index: usize) -> Option<String> {
    let mut lines = file.text().lines().skip(*file.rule_starts().get(index)?);
    let first = lines.next()?;
    let mut text = first.trim_start().to_owned();
    let margin = &first[..first.len() - text.len()];
    for line in lines.map_while(|line| line.strip_prefix(margin)) {
        if !line.starts_with(' ') {
            break;
        }
        text.push('\n');
        text.push_str(line);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use termaxa_parse::{Call, read};

    use super::*;

    const OWN_RULES: &str = "extends: standard\nrules:\n  # Ours.\n  - match: \"gh pr merge*\"\n    action: allow\n  - match: \"gh pr merge 1*\"\n    action: allow\nmode: enforce\n";

    fn deciding_text(policy: &str, command: &str) -> Option<String> {
        let world = shop::world();
        let typed = TypedPolicy::read(policy, &world);
        let plan = read(&Call::shell(command), shop::PROJECT.as_ref(), &world);
        typed.text_of(typed.policy.judge(&plan).governing()?.rule()?)
    }

    #[test]
    fn the_deciding_rule_is_quoted_from_the_file_that_holds_it() {
        let own = deciding_text(OWN_RULES, "gh pr merge 7").unwrap();
        assert_eq!(own, "- match: \"gh pr merge*\"\n  action: allow");
        assert!(deciding_text(OWN_RULES, "rm -rf src").unwrap().starts_with("- name: rm-rf\n"));
        let inline = "extends: standard\nrules: [{ match: x, action: deny }]";
        assert_eq!(deciding_text(inline, "x"), None);
    }

    #[test]
    fn a_mistake_is_placed_on_its_line() {
        for (policy, line, is_fatal) in [(OWN_RULES, 6, false), ("version: 1\nmdoe: x", 2, true)] {
            let mistakes = TypedPolicy::read(policy, &shop::world()).mistakes;
            assert_eq!((mistakes[0].line, mistakes[0].is_fatal), (Some(line), is_fatal));
        }
    }
}
