//! The `hooks` object of a JSON configuration file.

use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};

use super::command::{IfMissing, Invocation};
use super::document::{Document, insertable};
use super::error::Malformed;

/// The events that the gate listens to in one agent, and how they are written.
pub(super) struct HookTable {
    pub(super) shape: Shape,
    pub(super) timeout_key: &'static str,
    pub(super) events: &'static [Subscription],
    /// Events that an earlier release subscribed to, and that would now come twice.
    pub(super) retired_events: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// An event lists groups, each with a matcher and its `hooks`.
    Grouped,
    /// An event lists hooks, and the file has `"version": 1`. Each hook counts as a group of one.
    Flat,
}

/// One event that the gate wants.
pub(super) struct Subscription {
    pub(super) event: &'static str,
    /// The tools for which it is wanted. `None` is all of them.
    pub(super) matcher: Option<&'static str>,
    /// The narrower matcher of an earlier release, with which the gate still works.
    pub(super) earlier_matcher: Option<&'static str>,
    /// In the agent's own unit.
    pub(super) timeout: u64,
    /// Whether calls go ungated or uninsured without it. The others only mark turns, and a hook
    /// from an earlier release lacks them.
    pub(super) is_essential: bool,
    pub(super) if_missing: IfMissing,
}

/// One of the gate's entries in a file.
pub(super) struct HookEntry<'a> {
    pub(super) event: &'a str,
    /// Its group's place in the event's list.
    pub(super) group_index: usize,
    /// Its own place in the group.
    pub(super) hook_index: usize,
    pub(super) matcher: Option<&'a str>,
    pub(super) command: &'a str,
    pub(super) hook: &'a Value,
}

impl HookTable {
    /// The gate's entries, whichever version wrote them.
    pub(super) fn entries<'a>(&self, settings: &'a Value) -> Vec<HookEntry<'a>> {
        let mut entries = Vec::new();
        let Some(events) = settings["hooks"].as_object() else {
            return entries;
        };
        for (event, groups) in events {
            for (group_index, group) in items(groups).iter().enumerate() {
                let matcher = group["matcher"].as_str();
                let hooks = match self.shape {
                    Shape::Grouped => items(&group["hooks"]),
                    Shape::Flat => std::slice::from_ref(group),
                };
                for (hook_index, hook) in hooks.iter().enumerate() {
                    let Some(command) = gate_command(hook) else { continue };
                    entries.push(HookEntry {
                        event,
                        group_index,
                        hook_index,
                        matcher,
                        command,
                        hook,
                    });
                }
            }
        }
        entries
    }

    /// The events that no entry serves as it should.
    pub(super) fn unserved_events(&self, entries: &[HookEntry<'_>]) -> Vec<&'static Subscription> {
        let mut unserved = Vec::new();
        for wanted in self.events {
            if !entries.iter().any(|entry| self.serves(entry, wanted)) {
                unserved.push(wanted);
            }
        }
        unserved
    }

    /// Whether the entries are what an earlier release wrote for `wanted`, which may be nothing.
    pub(super) fn once_served(&self, entries: &[HookEntry<'_>], wanted: &Subscription) -> bool {
        let earlier =
            Subscription { matcher: wanted.earlier_matcher.or(wanted.matcher), ..*wanted };
        !wanted.is_essential || entries.iter().any(|entry| self.serves(entry, &earlier))
    }

    fn serves(&self, entry: &HookEntry<'_>, wanted: &Subscription) -> bool {
        let hook = entry.hook;
        let matcher = entry.matcher.filter(|matcher| !matches!(*matcher, "" | "*" | ".*"));
        let sees_every_call = matcher == wanted.matcher && hook["if"].is_null();
        let timeout = hook[self.timeout_key].as_u64();
        let is_waited_for =
            hook["async"] != true && timeout.is_some_and(|timeout| timeout >= wanted.timeout);
        // Told to fail closed, Cursor takes the gate's silence for a refusal.
        let may_be_silent = hook["failClosed"] != true;

        entry.event == wanted.event
            && hook["type"] == "command"
            && sees_every_call
            && is_waited_for
            && may_be_silent
    }

    /// The file's text with exactly one entry for each event.
    pub(super) fn add(
        &self,
        text: &str,
        line: impl Fn(IfMissing) -> String,
    ) -> Result<String, Malformed> {
        let document = Document::parse(text)?;
        let root = document.root();
        if self.shape == Shape::Flat && root.get("version").is_none() {
            root.insert(0, "version", insertable(&json!(1)));
        }
        let hooks = root.object_value_or_create("hooks").ok_or(Malformed::HooksNotAnObject)?;

        let entries = self.entries(&document.value);
        for entry in entries.iter().rev() {
            if self.retired_events.contains(&entry.event) {
                remove_from_event(&hooks, entry);
            }
        }
        for wanted in self.events {
            let command = line(wanted.if_missing);
            let old: Vec<_> = entries.iter().filter(|entry| entry.event == wanted.event).collect();
            if let [only] = old[..]
                && only.command == command
                && self.serves(only, wanted)
            {
                continue;
            }
            let groups = hooks.array_value_or_create(wanted.event);
            let groups = groups.ok_or(Malformed::EventNotAList(wanted.event))?;
            replace_entries(&groups, &old, &self.new_group(wanted, &command));
        }

        // Of two equal keys we have edited the first, and an agent reads the last. Reading the
        // result back as an agent would shows whether that has happened.
        let text = document.text();
        let written = Document::parse(&text)?;
        if !self.unserved_events(&self.entries(&written.value)).is_empty() {
            return Err(Malformed::DuplicateKey);
        }
        Ok(text)
    }

    /// The file's text without the gate's entries, or `None` if it held nothing else.
    pub(super) fn remove(&self, text: &str) -> Result<Option<String>, Malformed> {
        let document = match Document::parse(text) {
            Ok(document) => document,
            Err(cause) if text.contains("hook") && text.contains("termaxa") => return Err(cause),
            // A broken file that plainly holds no hook of ours is no reason to fail an uninstall.
            Err(_) => return Ok(Some(text.into())),
        };
        let entries = self.entries(&document.value);
        if entries.is_empty() {
            return Ok(Some(text.into()));
        }
        let root = document.root();
        let Some(hooks) = root.object_value("hooks") else {
            return Ok(Some(text.into()));
        };
        // Going backwards keeps the indexes of the remaining entries right.
        for entry in entries.iter().rev() {
            remove_from_event(&hooks, entry);
        }
        remove_if_empty(&root, "hooks");

        let text = document.text();
        let compact: String = text.split_whitespace().collect();
        if compact == "{}" || compact == r#"{"version":1}"# {
            return Ok(None);
        }
        Ok(Some(text))
    }

    fn new_group(&self, wanted: &Subscription, command: &str) -> Value {
        let hook = json!({"type": "command", "command": command, self.timeout_key: wanted.timeout});
        let mut group = match self.shape {
            Shape::Grouped => json!({"hooks": [hook]}),
            Shape::Flat => hook,
        };
        if let Some(matcher) = wanted.matcher {
            group["matcher"] = matcher.into();
        }
        group
    }
}

/// The items of an array, and none for any other value.
fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// A hook's command, if it starts the gate. Copilot also takes a command under `bash`.
fn gate_command(hook: &Value) -> Option<&str> {
    let command = hook["command"].as_str().or(hook["bash"].as_str());
    command.filter(|command| Invocation::parse(command).is_some())
}

/// Takes the `old` entries out of an event's list, and puts `new_group` in.
///
/// Codex trusts a hook by its position, so the user's other groups should not move. Ours takes the
/// place of a group that has gone, and otherwise goes last.
fn replace_entries(groups: &CstArray, old: &[&HookEntry<'_>], new_group: &Value) {
    let count_before = groups.elements().len();
    for entry in old.iter().rev() {
        remove_entry(groups, entry);
    }
    let has_vacancy = groups.elements().len() < count_before;
    let index = match old.first() {
        Some(first) if has_vacancy => first.group_index,
        _ => count_before,
    };
    groups.insert(index, insertable(new_group));
}

/// Removes an entry, with its event if that has no other.
fn remove_from_event(hooks: &CstObject, entry: &HookEntry<'_>) {
    if let Some(groups) = hooks.array_value(entry.event) {
        remove_entry(&groups, entry);
        remove_if_empty(hooks, entry.event);
    }
}

/// Removes an entry, with its group if that holds no other hook.
fn remove_entry(groups: &CstArray, entry: &HookEntry<'_>) {
    let Some(group) = groups.elements().into_iter().nth(entry.group_index) else { return };
    let hooks = group.as_object().and_then(|group| group.array_value("hooks"));
    let hooks = hooks.map(|hooks| hooks.elements()).unwrap_or_default();
    if hooks.len() <= 1 {
        group.remove();
    } else if let Some(hook) = hooks.into_iter().nth(entry.hook_index) {
        hook.remove();
    }
}

/// Removes a property that holds nothing, not even a comment.
fn remove_if_empty(object: &CstObject, name: &str) {
    if let Some(property) = object.get(name)
        && let Some(value) = property.value()
        && value.children().iter().all(is_punctuation_or_space)
    {
        property.remove();
    }
}

fn is_punctuation_or_space(node: &CstNode) -> bool {
    node.is_token() || (node.is_trivia() && !node.is_comment())
}
