//! The narrowest rules that would stop an ask from coming again.

use enumset::EnumSet;
use termaxa_parse::{Act, Action, Anchors, Effect, Kind, Manner, Plan, Step, Via};

use crate::judge::spellings::portable;
use crate::{DecidedBy, Policy, Verdict};

impl Policy {
    /// One line of YAML for each effect that `verdict` asks about. Each allows that very effect, on
    /// that very path or by that very command. `None` if some ask can have no such rule.
    pub fn narrowest_allows(&self, plan: &Plan, verdict: &Verdict) -> Option<Vec<String>> {
        let mut rules = Vec::new();
        for ruling in verdict.rulings().iter().filter(|ruling| ruling.action != Action::Allow) {
            let (step, effect) = ruling.subject(plan)?;
            let is_compiled_in = ruling.decided_by == DecidedBy::Context && ruling.rule().is_none();
            if ruling.action == Action::Deny || is_compiled_in {
                return None;
            }
            // One rule that selects effects would change how all the rest of such a policy is read.
            let selectors = if self.main.is_textual() {
                select_by_text(step, &plan.anchors)?
            } else {
                select_effect(step, effect, &plan.anchors)?
            };
            let rule = format!("{{ {selectors}, action: allow }}");
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        Some(rules)
    }
}

/// The rule that allows the commands that match `pattern`, as a line of YAML.
pub fn allow_matching(pattern: &str) -> String {
    format!("{{ match: {}, action: allow }}", quoted(pattern))
}

fn select_effect(step: &Step, effect: &Effect, anchors: &Anchors) -> Option<String> {
    let kind = effect.kind();
    // The same words mean something else each time that a variable or a download changes.
    if kind == Kind::Unreadable {
        return None;
    }
    match &effect.act {
        Act::Mcp { name, .. } => Some(format!("mcp: {}", literal(name)?)),
        Act::File { target, .. } => {
            let path = literal(&anchors.portable_name(target.path()?)?)?;
            Some(format!("effect: {kind}, match_path: {path}{}", unless_harsher(effect)))
        }
        _ => {
            let text = select_by_text(step, anchors)?;
            Some(format!("effect: {kind}, {text}{}", unless_harsher(effect)))
        }
    }
}

fn select_by_text(step: &Step, anchors: &Anchors) -> Option<String> {
    if step.effects.iter().any(|effect| effect.via.contains(Via::FileTool)) {
        return None;
    }
    let is_known = !step.words.is_empty() && step.words.iter().all(|word| word.known().is_some());
    let text = if is_known { portable(step, anchors) } else { step.text.clone() };
    Some(format!("match: {}, case_sensitive: true", literal(&text)?))
}

/// Leaves out the harsher forms of the same effect, so that a yes to `rm -r` is none to `rm -rf`.
fn unless_harsher(effect: &Effect) -> String {
    let harsh: EnumSet<Manner> = match effect.kind() {
        Kind::Delete => Manner::Recursive | Manner::Forced | Manner::Sweeping,
        Kind::Chmod => Manner::Recursive | Manner::Unbounded,
        _ => EnumSet::empty(),
    };
    let names: Vec<_> = (harsh - effect.manner).iter().map(|manner| manner.to_string()).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(", unless: {{ manner: [{}] }}", names.join(", "))
}

/// `text` as a pattern that matches only itself. A `*` has no such spelling.
fn literal(text: &str) -> Option<String> {
    if text.contains('*') { None } else { Some(quoted(text)) }
}

/// `text` as a JSON string, which is a YAML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
