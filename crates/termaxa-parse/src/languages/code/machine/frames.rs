//! Variables and members: looking them up, binding them, and merging what a branch may have done.

use std::collections::{BTreeMap, BTreeSet};

use super::Machine;
use crate::languages::code::library;
use crate::languages::code::tree::Expr;
use crate::languages::code::value::{Arguments, Value};

/// The variables of a scope, or the members of an object.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) names: BTreeMap<String, Value>,
    /// The scope around this one.
    parent: Option<usize>,
}

/// What an assignment replaced.
pub(super) struct Overwritten {
    frame: usize,
    name: String,
    old: Value,
}

/// Which scope a name is bound in.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// The innermost.
    Declare,
    /// The one that already has the name.
    Assign,
}

impl Machine<'_, '_> {
    pub(crate) fn object(&mut self, names: BTreeMap<String, Value>) -> Value {
        self.frames.push(Frame { names, parent: None });
        Value::Object(self.frames.len() - 1)
    }

    pub(crate) fn members(&self, object: usize) -> &BTreeMap<String, Value> {
        &self.frames[object].names
    }

    /// Opens a scope inside `parent`, and gives its frame.
    pub(super) fn enter(&mut self, parent: usize) -> usize {
        self.frames.push(Frame { names: BTreeMap::new(), parent: Some(parent) });
        self.frame = self.frames.len() - 1;
        self.frame
    }

    /// The nearest scope that has this variable.
    fn frame_with(&self, name: &str) -> Option<usize> {
        let mut frame = self.frame;
        while !self.frames[frame].names.contains_key(name) {
            frame = self.frames[frame].parent?;
        }
        Some(frame)
    }

    pub(super) fn look_up(&mut self, name: &str) -> Value {
        if let Some(frame) = self.frame_with(name) {
            return self.frames[frame].names[name].clone();
        }
        let mut imported = self.star_imports.iter().map(|module| format!("{module}.{name}"));
        let path = imported.find(|path| library::find(path).is_some());
        self.library(path.as_deref().unwrap_or(name))
    }

    fn set(&mut self, frame: usize, name: &str, value: &Value) {
        if let Some(old) = self.frames[frame].names.insert(name.to_owned(), value.clone()) {
            self.overwritten.push(Overwritten { frame, name: name.to_owned(), old });
        }
    }

    /// Gives `value` to a name or a member, or takes it apart as `a, b = value` does.
    pub(super) fn bind(&mut self, pattern: &Expr, value: &Value, binding: Binding) {
        match pattern {
            Expr::Name(name) => {
                let frame = match binding {
                    Binding::Declare => self.frame,
                    Binding::Assign => self.frame_with(name).unwrap_or(self.frame),
                };
                self.set(frame, name, value);
            }
            Expr::Member(object, name) => {
                if let Value::Object(frame) = self.eval(object) {
                    self.set(frame, name, value);
                }
            }
            Expr::List(patterns) => {
                for (at, pattern) in (0..).zip(patterns) {
                    let at = Value::Number(at);
                    let item = match pattern {
                        Expr::Spread(_) => self.method(value, "slice", &Arguments::of(vec![at])),
                        _ => self.index(value, &at),
                    };
                    self.bind(pattern, &item, binding);
                }
            }
            Expr::Object(patterns) => {
                for (name, pattern) in patterns {
                    let member = self.member(value, name);
                    self.bind(pattern, &member, binding);
                }
            }
            Expr::Declare(pattern, default) if matches!(value, Value::Missing) => {
                let default = self.eval(default);
                self.bind(pattern, &default, binding);
            }
            Expr::Declare(pattern, _) | Expr::Spread(pattern) => self.bind(pattern, value, binding),
            _ => {}
        }
    }

    /// Runs code that may not run, so that afterwards a variable has its old value or its new.
    pub(crate) fn maybe_run(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let earlier = self.overwritten.len();
        let value = run(self);
        self.stop = None;
        let mut seen = BTreeSet::new();
        for change in self.overwritten.split_off(earlier) {
            // Only the first assignment to a variable replaced the value from before.
            let is_first = seen.insert((change.frame, change.name.clone()));
            if is_first && let Some(new) = self.frames[change.frame].names.get_mut(&change.name) {
                *new = Value::one_of([change.old.clone(), new.clone()]);
                // A branch around this one will want it too.
                self.overwritten.push(change);
            }
        }
        value
    }
}
