//! The `hooks` object of a JSON configuration file.

use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};

use super::command::Invocation;
use super::document::{Document, insertable};

/// The events that the gate listens to in one agent, and how they are written.
pub(super) struct Table {
    pub(super) shape: Shape,
    pub(super) timeout_key: &'static str,
    pub(super) events: &'static [Subscription],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// An event lists groups, each with a matcher and its `hooks`.
    Grouped,
    /// An event lists hooks, and the file has `"version": 1`.
    Flat,
}

pub(super) struct Subscription {
    pub(super) event: &'static str,
    pub(super) matcher: Option<&'static str>,
    pub(super) timeout: u64,
}

/// One of the gate's entries in a file.
pub(super) struct Entry<'a> {
    pub(super) event: &'a str,
    /// Its group's place in the event's list, and its own in the group.
    pub(super) position: (usize, usize),
    pub(super) matcher: Option<&'a str>,
    pub(super) command: &'a str,
    pub(super) hook: &'a Value,
}

impl Table {
    /// The gate's entries, whichever version wrote them.
    pub(super) fn entries<'a>(&self, settings: &'a Value) -> Vec<Entry<'a>> {
        let list = |value: &'a Value| value.as_array().map_or(&[][..], Vec::as_slice);
        let mut entries = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (outer, group) in list(groups).iter().enumerate() {
                let hooks = match self.shape {
                    Shape::Grouped => list(&group["hooks"]),
                    Shape::Flat => std::slice::from_ref(group),
                };
                entries.extend(hooks.iter().enumerate().filter_map(|(inner, hook)| {
                    let command = hook["command"].as_str().or(hook["bash"].as_str())?;
                    Invocation::parse(command)?;
                    let matcher = group["matcher"].as_str();
                    Some(Entry { event, position: (outer, inner), matcher, command, hook })
                }));
            }
        }
        entries
    }

    /// The events that no entry serves as it should.
    pub(super) fn gaps(&self, entries: &[Entry<'_>]) -> Vec<&'static str> {
        let served = |wanted| entries.iter().any(|entry| self.serves(entry, wanted));
        self.events.iter().filter(|wanted| !served(wanted)).map(|wanted| wanted.event).collect()
    }

    /// Whether an entry sees every call, is waited for long enough, and may answer with silence.
    fn serves(&self, entry: &Entry<'_>, wanted: &Subscription) -> bool {
        let hook = entry.hook;
        entry.event == wanted.event
            && entry.matcher.filter(|matcher| !matches!(*matcher, "" | "*" | ".*"))
                == wanted.matcher
            && hook["type"] == "command"
            && hook[self.timeout_key].as_u64().is_some_and(|timeout| timeout >= wanted.timeout)
            && ["async", "failClosed"].iter().all(|key| hook[key] != true)
            && hook["if"].is_null()
    }

    /// The file's text with exactly one entry for each event.
    pub(super) fn add(&self, text: Option<&str>, command: &str) -> Result<String, String> {
        let document = Document::parse(text.unwrap_or_default())?;
        let (root, entries) = (document.root(), self.entries(&document.value));
        if self.shape == Shape::Flat && root.get("version").is_none() {
            root.insert(0, "version", insertable(&json!(1)));
        }
        let hooks = root.object_value_or_create("hooks").ok_or("`hooks` is not an object")?;
        for wanted in self.events {
            let event = wanted.event;
            let ours: Vec<_> = entries.iter().filter(|entry| entry.event == event).collect();
            if matches!(ours[..], [only] if only.command == command && self.serves(only, wanted)) {
                continue;
            }
            let list = hooks.array_value_or_create(event);
            let list = list.ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
            // Codex trusts a hook by its position, so the entries after ours should not move.
            let end = list.elements().len();
            let place = ours.first().map_or(end, |entry| entry.position.0);
            ours.iter().rev().for_each(|entry| self.take_out(&list, entry));
            let place = if list.elements().len() < end { place } else { end };
            list.insert(place, insertable(&self.entry(wanted, command)));
        }

        // The editor sees the first of two equal keys, and an agent the last.
        let text = document.text();
        if self.gaps(&self.entries(&Document::parse(&text)?.value)).is_empty() {
            Ok(text)
        } else {
            Err("`hooks`, or an event in it, appears twice".into())
        }
    }

    /// The file's text without the gate's entries, or `None` if it held nothing else.
    pub(super) fn remove(&self, text: &str) -> Result<Option<String>, String> {
        if !text.contains("hook") {
            return Ok(Some(text.into()));
        }
        let document = Document::parse(text)?;
        let (root, entries) = (document.root(), self.entries(&document.value));
        let Some(hooks) = root.object_value("hooks").filter(|_| !entries.is_empty()) else {
            return Ok(Some(text.into()));
        };
        for entry in entries.iter().rev() {
            if let Some(list) = hooks.array_value(entry.event) {
                self.take_out(&list, entry);
                remove_if_empty(&hooks, entry.event);
            }
        }
        remove_if_empty(&root, "hooks");
        let text = document.text();
        let rest: String = text.split_whitespace().collect();
        Ok((!matches!(rest.as_str(), "{}" | r#"{"version":1}"#)).then_some(text))
    }

    fn entry(&self, wanted: &Subscription, command: &str) -> Value {
        let hook = json!({"type": "command", "command": command, self.timeout_key: wanted.timeout});
        let mut entry = if self.shape == Shape::Grouped { json!({"hooks": [hook]}) } else { hook };
        if let Some(matcher) = wanted.matcher {
            entry["matcher"] = matcher.into();
        }
        entry
    }

    /// Removes an entry, with its group if that holds no other.
    fn take_out(&self, list: &CstArray, entry: &Entry<'_>) {
        let (outer, inner) = entry.position;
        let Some(group) = list.elements().into_iter().nth(outer) else { return };
        let hooks = group.as_object().and_then(|group| group.array_value("hooks"));
        match hooks.map(|hooks| hooks.elements()).filter(|hooks| hooks.len() > 1) {
            Some(hooks) => hooks.into_iter().skip(inner).take(1).for_each(CstNode::remove),
            None => group.remove(),
        }
    }
}

/// Removes a property that holds nothing, not even a comment.
fn remove_if_empty(object: &CstObject, name: &str) {
    let is_empty = |value: CstNode| {
        value
            .children()
            .iter()
            .all(|child| child.is_token() || child.is_trivia() && !child.is_comment())
    };
    if let Some(property) =
        object.get(name).filter(|property| property.value().is_some_and(is_empty))
    {
        property.remove();
    }
}
