//! Variables and members: looking them up, binding them, and merging what a branch may have done.

use std::collections::{BTreeMap, BTreeSet};

use super::{Frame, Machine};
use crate::languages::code::library;
use crate::languages::code::tree::Expr;
use crate::languages::code::value::{Arguments, Value};

impl Machine<'_, '_> {
    pub(in crate::languages::code) fn object(&mut self, names: BTreeMap<String, Value>) -> Value {
        self.frames.push(Frame { names, parent: None });
        Value::Object(self.frames.len() - 1)
    }

    pub(in crate::languages::code) fn members(&self, object: usize) -> &BTreeMap<String, Value> {
        &self.frames[object].names
    }

    pub(super) fn enter(&mut self, parent: usize) -> usize {
        self.frames.push(Frame { names: BTreeMap::new(), parent: Some(parent) });
        self.frame = self.frames.len() - 1;
        self.frame
    }

    fn holder(&self, name: &str) -> Option<usize> {
        std::iter::successors(Some(self.frame), |&frame| self.frames[frame].parent)
            .find(|&frame| self.frames[frame].names.contains_key(name))
    }

    pub(super) fn look_up(&mut self, name: &str) -> Value {
        if let Some(frame) = self.holder(name) {
            return self.frames[frame].names[name].clone();
        }
        let mut imported = self.imported_whole.iter().map(|module| format!("{module}.{name}"));
        let path = imported.find(|path| library::find(path).is_some());
        self.library(path.as_deref().unwrap_or(name))
    }

    fn set(&mut self, frame: usize, name: &str, value: &Value) {
        if let Some(old) = self.frames[frame].names.insert(name.to_owned(), value.clone()) {
            self.overwritten.push((frame, name.to_owned(), old));
        }
    }

    pub(super) fn bind(&mut self, pattern: &Expr, value: &Value, is_new: bool) {
        match pattern {
            Expr::Name(name) => {
                let frame = self.holder(name).filter(|_| !is_new).unwrap_or(self.frame);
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
                    self.bind(pattern, &item, is_new);
                }
            }
            Expr::Object(patterns) => {
                for (name, pattern) in patterns {
                    let member = self.member(value, name);
                    self.bind(pattern, &member, is_new);
                }
            }
            Expr::Declare(pattern, default) if matches!(value, Value::Missing) => {
                let default = self.eval(default);
                self.bind(pattern, &default, is_new);
            }
            Expr::Declare(pattern, _) | Expr::Spread(pattern) => self.bind(pattern, value, is_new),
            _ => {}
        }
    }

    /// Runs code that may not run, so that afterwards a variable has its old value or its new.
    pub(in crate::languages::code) fn perhaps(
        &mut self,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let mark = self.overwritten.len();
        let value = run(self);
        self.stop = None;
        let mut seen = BTreeSet::new();
        for (frame, name, old) in self.overwritten.split_off(mark) {
            if seen.insert((frame, name.clone()))
                && let Some(new) = self.frames[frame].names.get_mut(&name)
            {
                *new = Value::one_of([old.clone(), new.clone()]);
                self.overwritten.push((frame, name, old));
            }
        }
        value
    }
}
