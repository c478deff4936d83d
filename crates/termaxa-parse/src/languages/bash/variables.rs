//! Reading and assigning variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Shell;
use super::state::{Setting, Value, Variable};
use super::syntax::{Assigned, Assignment, Part, Token, is_name};
use crate::languages::windows;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::programs::steers_programs;
use crate::reader::cost;
use crate::text::listed;
use crate::{Cause, Word};

/// Variables that are one word with no slash in it, whatever their value.
const ONE_WORD_VARIABLES: &str = "$ ? - RANDOM SRANDOM BASHPID PPID UID EUID SECONDS LINENO \
    EPOCHSECONDS EPOCHREALTIME SHLVL USER LOGNAME HOSTNAME OSTYPE PIPESTATUS";
/// What `IFS` holds when a shell starts.
const DEFAULT_SEPARATORS: &str = " \t\n";

impl Shell<'_, '_> {
    /// The value of a variable in this reading of the command.
    pub(super) fn value(&mut self, name: &str) -> Value {
        let name = &*self.referent(name);
        if self.estimates.contains(name) {
            self.is_estimate = true;
        }
        let values = self.state.get(name);
        let value = self.choose(&values);
        // The rest of this reading must see the same choice.
        if values.all().len() > 1 {
            self.state.set(name, value.clone());
        }
        if value == Value::Inherited { self.inherited(name) } else { value }
    }

    /// The text of a variable, unless it is unset.
    pub(super) fn text_of(&mut self, name: &str) -> Option<String> {
        self.value(name).items().into_iter().next()
    }

    /// The value of a variable that the text has not set.
    fn inherited(&self, name: &str) -> Value {
        if listed(ONE_WORD_VARIABLES, name) {
            return Value::text(NAME_HOLE);
        }
        let layout = self.reader.world.layout();
        let is_remote = self.reader.scope.host.is_some();
        let path = match name {
            "PWD" => return Value::text(self.state.directory.blurred().logical.text()),
            "IFS" => return Value::text(DEFAULT_SEPARATORS),
            "DIRSTACK" | "CDPATH" | "cdpath" => return Value::Unset,
            "HOME" if is_remote => None,
            "HOME" | "USERPROFILE" => layout.home.as_ref(),
            "TMPDIR" | "TEMP" | "TMP" => layout.temp.first(),
            "APPDATA" | "LOCALAPPDATA" if cfg!(windows) && !is_remote => {
                return Value::text(windows::environment(self.reader, name).text());
            }
            "CLAUDE_PROJECT_DIR" if !is_remote => layout.project.as_ref(),
            _ => {
                // An inherited value may be looked up later, but only in this machine's
                // environment.
                if is_remote || !is_name(name) {
                    return Value::text(HOLE);
                }
                None
            }
        };
        match path {
            Some(path) => Value::text(Word::from_path(path).text()),
            None => Value::text(Word::inherited(name).text()),
        }
    }

    pub(super) fn has_zsh_arrays(&self) -> bool {
        self.is_zsh() && !self.state.settings.contains(Setting::KshArrays)
    }

    /// The characters at which unquoted expansions and `read` split text.
    pub(super) fn separators(&mut self) -> String {
        self.text_of("IFS").unwrap_or_else(|| DEFAULT_SEPARATORS.to_owned())
    }

    /// The variable that `name` stands for, through `declare -n`.
    fn referent(&self, name: &str) -> Rc<str> {
        match self.state.variables.get(name).map(|variable| variable.value.all()) {
            Some([Value::Reference(other)]) => other.clone(),
            _ => name.into(),
        }
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        let name = &*self.referent(name);
        if self.is_estimate {
            self.estimates.insert(name.to_owned());
        }
        let old = self.state.get(name);
        self.state.set(name, value);
        // Assigning to a read-only variable fails, and in some shells the line goes on.
        if self.state.readonly.may_contain(name) {
            let value = self.state.get(name).or(&old);
            self.state.insert(name, Variable { value, exported: self.state.is_exported(name) });
        }
        // These are in the environment already, so a new value reaches programs unasked.
        if name == "HOME" || steers_programs(name) {
            self.export(name);
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        self.state.insert(name, Variable { value: self.state.get(name), exported: true });
    }

    /// The variables that a program started here is given.
    pub(super) fn environment(&self) -> BTreeMap<String, Word> {
        let mut environment = BTreeMap::new();
        for (name, variable) in self.state.variables.iter() {
            if variable.exported
                && let Value::Text(text) = variable.value.blurred()
            {
                environment.insert(name.to_string(), Word::new(&*text));
            }
        }
        environment
    }

    pub(super) fn assignment(&mut self, assignment: &Assignment) {
        let value = self.assigned(assignment);
        self.assign(&assignment.name, value);
    }

    /// The value that an assignment leaves in its variable.
    pub(super) fn assigned(&mut self, assignment: &Assignment) -> Value {
        let Assignment { name, index, appends, value } = assignment;
        let is_array = matches!(self.state.get(name).all(), [Value::Array(_)]);
        match value {
            Assigned::Text(parts) if index.is_some() || (is_array && !self.has_zsh_arrays()) => {
                self.with_item_assigned(assignment, parts)
            }
            // In zsh, `array+=text` adds an item.
            Assigned::Text(parts) if is_array && *appends => {
                let mut items = self.value(name).items();
                items.push(self.assigned_text(parts));
                Value::list(items)
            }
            Assigned::Text(parts) => {
                let before = if *appends { self.text_of(name) } else { None };
                Value::text(before.unwrap_or_default() + &self.assigned_text(parts))
            }
            Assigned::Array(tokens) => {
                let mut entries = if *appends { self.entries(name) } else { Vec::new() };
                for token in tokens {
                    self.push_entries(&mut entries, token);
                }
                Value::Array(entries.into())
            }
        }
    }

    /// An array after `name[index]=parts`.
    fn with_item_assigned(&mut self, assignment: &Assignment, parts: &[Part]) -> Value {
        let key = match &assignment.index {
            Some(index) if self.has_zsh_arrays() => counted_from_zero(self.key(index)),
            Some(index) => self.key(index),
            None => "0".to_owned(),
        };
        let mut entries = self.entries(&assignment.name);
        let text = self.assigned_text(parts);
        // Two unknown keys need not be the same one.
        let is_key_known = !key.contains(is_hole);
        match entries.iter_mut().find(|(old_key, _)| is_key_known && *old_key == key) {
            Some((_, item)) if assignment.appends => item.push_str(&text),
            Some((_, item)) => *item = text,
            None => entries.push((key, text)),
        }
        Value::Array(entries.into())
    }

    /// The keys and texts of an array. One that the line has not set is empty.
    fn entries(&mut self, name: &str) -> Vec<(String, String)> {
        if !self.state.variables.contains_key(name) {
            return Vec::new();
        }
        let entries = self.value(name).entries();
        self.reader.spend(entries.iter().map(|(_, item)| cost::ITEM + item.len()).sum());
        entries
    }

    /// Appends what one token of `name=(…)` gives: `[key]=text`, or words that are numbered in
    /// turn.
    fn push_entries(&mut self, entries: &mut Vec<(String, String)>, token: &Token) {
        let written = token.span.text();
        if written.starts_with('[') && written.contains("]=") {
            let text = self.joined(&token.parts).text;
            self.check_subscript(&text);
            let entry = text.strip_prefix('[').and_then(|text| text.split_once("]="));
            let (key, item) = entry.unwrap_or_default();
            entries.push((key.to_owned(), item.to_owned()));
            return;
        }
        for word in self.words(std::slice::from_ref(token)) {
            let may_be_several = word.text().contains(HOLE) && !written.starts_with('"');
            let key = match next_index(entries) {
                Some(index) if !may_be_several => index.to_string(),
                _ => NAME_HOLE.to_string(),
            };
            entries.push((key, word.text().to_owned()));
        }
    }

    /// An array's key. Arithmetic is not worked out, so it leaves the key unknown.
    pub(super) fn key(&mut self, index: &[Part]) -> String {
        let key = self.joined(index).text;
        let is_variable = self.state.variables.contains_key(&*key) && key != "@";
        self.read_expression(&key);
        if is_variable || key.contains(['+', '-', '(', '\'', ' ']) { NAME_HOLE.into() } else { key }
    }

    /// Reads arithmetic for its substitutions and assignments. Its result is some number.
    pub(super) fn arithmetic(&mut self, parts: &[Part]) {
        let text = self.joined(parts).text;
        self.read_expression(&text);
    }

    /// Reads expanded arithmetic. If it assigns at all, any variable in it may now be any number.
    pub(super) fn read_expression(&mut self, expression: &str) {
        self.check_subscript(expression);
        let assigns = ["=", "++", "--"].iter().any(|operator| expression.contains(operator));
        let words = expression.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in words.filter(|word| is_name(word)) {
            // Arithmetic evaluates a variable's text as more arithmetic.
            for value in self.state.get(name).all() {
                if let Value::Text(text) = value {
                    self.check_subscript(text);
                }
            }
            if !assigns {
                continue;
            }
            let is_affordable = self.reader.spend(cost::ITEM * self.state.variables.len());
            if is_affordable {
                self.assign(name, Value::text(NAME_HOLE));
            }
        }
    }

    /// Bash runs the substitution in a subscript such as `a[$(cmd)]`, however it was quoted.
    pub(super) fn check_subscript(&mut self, text: &str) {
        self.reader.spend(text.len() / cost::BYTES_COPIED);
        let Some((_, subscript)) = text.split_once('[') else { return };
        if subscript.contains("$(") || subscript.contains('`') {
            self.reader.unknown(Cause::Dynamic("a command inside an array's subscript".into()));
        }
    }
}

/// The key under which the item is kept that zsh, which counts from 1, calls `key`.
fn counted_from_zero(key: String) -> String {
    match key.parse::<usize>() {
        Ok(number) => number.saturating_sub(1).to_string(),
        Err(_) => key,
    }
}

/// The index after an array's last, if that is known.
fn next_index(entries: &[(String, String)]) -> Option<u64> {
    match entries.last() {
        Some((key, _)) => key.parse::<u64>().ok()?.checked_add(1),
        None => Some(0),
    }
}

/// Whether nothing is known of a text, not even that there is any.
pub(super) fn may_be_empty(text: &str) -> bool {
    text.starts_with(HOLE) && text.chars().all(is_hole)
}
