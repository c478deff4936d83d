//! Reading and assigning variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Shell;
use super::state::{OneOf, Value, Variable};
use super::syntax::{Assigned, Assignment, Part, Token, is_name};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::programs::steers_programs;
use crate::text::listed;
use crate::{Cause, Word};

/// Variables that are one word with no slash in it, whatever their value.
const NAMES: &str = "$ ? - RANDOM SRANDOM BASHPID PPID UID EUID SECONDS LINENO EPOCHSECONDS \
    EPOCHREALTIME SHLVL USER LOGNAME HOSTNAME OSTYPE PIPESTATUS";

impl Shell<'_, '_> {
    /// The value of a variable in this reading of the command.
    pub(super) fn value(&mut self, name: &str) -> Value {
        let name = &*self.referent(name);
        self.is_estimate |= self.estimates.contains(name);
        let values = self.state.get(name);
        let value = self.choose(&values);
        if values.all().len() > 1 {
            self.state.set(name, value.clone());
        }
        if value == Value::Inherited { self.inherited(name) } else { value }
    }

    /// The text of a variable, unless it is unset.
    pub(super) fn text_of(&mut self, name: &str) -> Option<String> {
        self.value(name).items().into_iter().next()
    }

    fn inherited(&self, name: &str) -> Value {
        let layout = self.reader.world.layout();
        let is_remote = self.reader.scope.host.is_some();
        let word = match name {
            "PWD" => Some(self.state.directory.blurred().logical),
            "HOME" if is_remote => Some(Word::inherited(name)),
            "HOME" | "USERPROFILE" => layout.home.as_ref().map(Word::from_path),
            "TMPDIR" | "TEMP" | "TMP" => layout.temp.first().map(Word::from_path),
            "CLAUDE_PROJECT_DIR" if !is_remote => layout.project.as_ref().map(Word::from_path),
            "IFS" => Some(Word::new(" \t\n")),
            "DIRSTACK" | "CDPATH" => return Value::Unset,
            _ if listed(NAMES, name) => Some(Word::new(NAME_HOLE)),
            _ if is_remote || !is_name(name) => Some(Word::unknown()),
            _ => None,
        };
        Value::text(word.unwrap_or_else(|| Word::inherited(name)).text())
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
        // Assigning to a read-only variable fails, and in some shells the line goes on.
        let is_fixed = self.state.variables.contains_key(&*format!("readonly {name}"));
        let old = self.state.get(name);
        self.state.set(name, value);
        if is_fixed && let Some(variable) = Rc::make_mut(&mut self.state.variables).get_mut(name) {
            variable.value = variable.value.or(&old);
        }
        // These are in the environment already, so a new value reaches programs unasked.
        if name == "HOME" || steers_programs(name) {
            self.export(name);
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        self.state.restore(name, Some(Variable { value: self.state.get(name), exported: true }));
    }

    pub(super) fn make_local(&mut self, name: &str) {
        if let Some(frame) = self.frames.last_mut() {
            frame.push((name.to_owned(), self.state.variables.get(name).cloned()));
            let exported = self.state.variables.get(name).is_some_and(|old| old.exported);
            self.state.restore(name, Some(Variable { value: OneOf::just(Value::Unset), exported }));
        }
    }

    pub(super) fn environment(&self) -> BTreeMap<String, Word> {
        let exported = self.state.variables.iter().filter(|(_, variable)| variable.exported);
        let entry = |(name, variable): (&Rc<str>, &Variable)| match variable.value.blurred() {
            Value::Text(text) => Some((name.to_string(), Word::new(&*text))),
            _ => None,
        };
        exported.filter_map(entry).collect()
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
            Assigned::Text(parts) if index.is_none() && !is_array => {
                let before =
                    if *appends { self.text_of(name).unwrap_or_default() } else { String::new() };
                Value::text(before + &self.assigned_text(parts))
            }
            Assigned::Text(parts) => {
                let key = index.as_ref().map_or_else(|| "0".to_owned(), |index| self.key(index));
                let mut items = self.entries(name);
                let old = items.iter().position(|(old, _)| *old == key && !key.contains(is_hole));
                let before =
                    old.map(|at| items.remove(at).1).filter(|_| *appends).unwrap_or_default();
                items
                    .insert(old.unwrap_or(items.len()), (key, before + &self.assigned_text(parts)));
                Value::Array(items.into())
            }
            Assigned::Array(tokens) => {
                let mut items = if *appends { self.entries(name) } else { Vec::new() };
                tokens.iter().for_each(|token| self.push_items(&mut items, token));
                Value::Array(items.into())
            }
        }
    }

    /// The keys and texts of an array. One that the line has not set is empty.
    fn entries(&mut self, name: &str) -> Vec<(String, String)> {
        if !self.state.variables.contains_key(name) {
            return Vec::new();
        }
        let entries = match self.value(name) {
            Value::Array(items) => items.to_vec(),
            other => other.items().into_iter().map(|item| ("0".to_owned(), item)).collect(),
        };
        self.reader.spend(entries.iter().map(|(_, item)| 16 + item.len()).sum());
        entries
    }

    fn push_items(&mut self, items: &mut Vec<(String, String)>, token: &Token) {
        if token.span.text().starts_with('[') && token.span.text().contains("]=") {
            let text = self.joined(&token.parts).text;
            self.check_subscript(&text);
            let (key, item) =
                text.strip_prefix('[').and_then(|text| text.split_once("]=")).unwrap_or_default();
            return items.push((key.to_owned(), item.to_owned()));
        }
        for word in self.words(std::slice::from_ref(token)) {
            let next =
                items.last().map_or(Some(0), |(key, _)| key.parse::<u64>().ok()?.checked_add(1));
            let may_be_several = word.text().contains(HOLE) && !token.span.text().starts_with('"');
            let key =
                next.filter(|_| !may_be_several).map_or(NAME_HOLE.into(), |key| key.to_string());
            items.push((key, word.text().to_owned()));
        }
    }

    /// An array's key. Arithmetic is not worked out, so it leaves the key unknown.
    pub(super) fn key(&mut self, index: &[Part]) -> String {
        let key = self.joined(index).text;
        let is_variable = self.state.variables.contains_key(&*key) && key != "@";
        self.forget_assigned(&key);
        if is_variable || key.contains(['+', '-', '(', '\'', ' ']) { NAME_HOLE.into() } else { key }
    }

    /// Reads arithmetic for its substitutions and assignments. Its result is some number.
    pub(super) fn arithmetic(&mut self, parts: &[Part]) {
        let text = self.joined(parts).text;
        self.forget_assigned(&text);
    }

    pub(super) fn forget_assigned(&mut self, expression: &str) {
        self.check_subscript(expression);
        let assigns = ["=", "++", "--"].iter().any(|operator| expression.contains(operator));
        for name in expression
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| is_name(word))
        {
            for value in self.state.get(name).all() {
                if let Value::Text(text) = value {
                    self.check_subscript(text);
                }
            }
            if assigns && self.reader.spend(16 * self.state.variables.len()) {
                self.assign(name, Value::text(NAME_HOLE));
            }
        }
    }

    /// Bash runs the substitution in a subscript such as `a[$(cmd)]`, however it was quoted.
    pub(super) fn check_subscript(&mut self, text: &str) {
        self.reader.spend(text.len() / 16);
        if text.split_once('[').is_some_and(|(_, rest)| rest.contains("$(") || rest.contains('`')) {
            self.reader.unknown(Cause::Dynamic("a command inside an array's subscript".into()));
        }
    }
}
