//! Runs lowered code on values that may be unknown. Both sides of an unknown test run, and a
//! function runs only where it is called.

mod frames;
mod functions;
mod operators;

use std::collections::BTreeSet;

use frames::{Binding, Frame, Overwritten};

use super::Code;
use super::argparse::Parameter;
use super::imports::Import;
use super::tree::{Branch, Expr, Function, Loop, MAX_DEPTH};
use super::value::Value;
use crate::Cause;
use crate::Word;
use crate::limits::Limit;
use crate::model::word::HOLE;
use crate::reader::{Reader, cost};

/// The most expressions that are evaluated. Past a quarter of it, each function runs once more and
/// each loop once, so that an ordinary large script still gets to its end.
const FUEL: usize = 1_000_000;

/// Why the statements that follow do not run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Skip,
    Return,
}

pub(super) struct Machine<'a, 'w> {
    pub(super) reader: &'a mut Reader<'w>,
    pub(super) code: Code<'a>,
    /// The files read so far. Writing one of them back is an edit.
    pub(super) files_read: BTreeSet<String>,
    /// The code spells out GraphQL queries, and no mutation.
    pub(super) has_only_queries: bool,
    /// The code spells out a GraphQL mutation that deletes something.
    pub(super) has_deleting_mutation: bool,
    /// What the code has told `argparse` so far.
    pub(super) parameters: Vec<Parameter>,
    /// How many calls into the project's modules have been read.
    pub(super) followed_calls: usize,
    /// The project's modules whose top level has been read.
    pub(super) loaded_modules: Vec<Word>,
    /// Every scope and object made so far. None is ever freed, so an index stays good.
    frames: Vec<Frame>,
    /// The current scope.
    frame: usize,
    /// What each assignment overwrote, to be merged back after code that may not have run.
    overwritten: Vec<Overwritten>,
    /// The modules of `from module import *`.
    star_imports: Vec<String>,
    /// The functions being run, none of which is followed into itself.
    running: BTreeSet<*const Function>,
    /// What the current function may return.
    returned: Vec<Value>,
    stop: Option<Stop>,
    depth: usize,
    spent: usize,
}

impl<'a, 'w> Machine<'a, 'w> {
    pub(super) fn new(reader: &'a mut Reader<'w>, code: Code<'a>, text: &str) -> Self {
        reader.scope.in_code = true;
        Self {
            reader,
            code,
            files_read: BTreeSet::new(),
            has_only_queries: text.contains("query")
                && !text.contains("mutation")
                && !text.contains(HOLE),
            has_deleting_mutation: super::effects::has_deleting_mutation(text),
            parameters: Vec::new(),
            followed_calls: 0,
            loaded_modules: Vec::new(),
            frames: vec![Frame::default()],
            frame: 0,
            overwritten: Vec::new(),
            star_imports: Vec::new(),
            running: BTreeSet::new(),
            returned: Vec::new(),
            stop: None,
            depth: 0,
            spent: 0,
        }
    }

    pub(super) fn run(mut self, program: &Expr) {
        self.eval(program);
        if let Some(Import::Call { function, arguments }) = self.code.import {
            let function = self.look_up(function);
            self.call(&function, arguments);
        }
        if self.spent >= FUEL {
            self.reader.unknown(Cause::Limit(Limit::Time));
        }
    }

    /// Takes a unit of fuel, and tells whether the run may go on.
    pub(super) fn spend(&mut self) -> bool {
        self.spent += 1;
        // The call's own budget bounds all the code that it runs, taken together.
        self.spent < FUEL && self.reader.spend(cost::EXPRESSION)
    }

    fn is_short_of_fuel(&self) -> bool {
        self.spent > FUEL / 4
    }

    fn eval(&mut self, expr: &Expr) -> Value {
        if self.stop.is_some() {
            return Value::Unknown;
        }
        let is_affordable = self.spend();
        if !is_affordable {
            return Value::Unknown;
        }
        if self.depth >= 2 * MAX_DEPTH {
            return self.too_deep();
        }
        self.depth += 1;
        let value = self.eval_within_limits(expr);
        self.depth -= 1;
        self.reader.spend(value.weight());
        value
    }

    fn too_deep(&mut self) -> Value {
        self.reader.unknown(Cause::Limit(Limit::Nesting));
        Value::Unknown
    }

    fn eval_within_limits(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Unknown => Value::Unknown,
            Expr::Missing => Value::Missing,
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::Bool(truth) => Value::Bool(*truth),
            Expr::Number(number) => Value::Number(*number),
            Expr::Name(name) => self.look_up(name),
            Expr::Library(name) => self.library(name),
            Expr::Template(parts) => self.template(parts),
            Expr::Chain(first, rest) => self.chain(first, rest),
            Expr::Not(test) => self.eval(test).truth().map(|truth| !truth).into(),
            Expr::List(items) => Value::list(self.arguments(items).positional),
            Expr::Spread(inner) | Expr::Named(_, inner) => self.eval(inner),
            Expr::Object(members) => self.object_literal(members),
            Expr::Class(body) => self.class(body),
            Expr::Member(object, name) => {
                let object = self.eval(object);
                self.member(&object, name)
            }
            Expr::Index(object, index) => {
                let object = self.eval(object);
                let index = self.eval(index);
                self.index(&object, &index)
            }
            Expr::Call(callee, arguments) => self.call_expression(callee, arguments),
            Expr::Perform(op, arguments) => {
                let arguments = self.arguments(arguments);
                self.perform(*op, &arguments)
            }
            Expr::Function(function) => Value::Function(function.clone(), self.frame),
            Expr::Declare(pattern, value) => self.assignment(pattern, value, Binding::Declare),
            Expr::Assign(pattern, value) => self.assignment(pattern, value, Binding::Assign),
            Expr::Each(each) => self.each(each),
            Expr::If(branch) => self.branch(branch),
            Expr::Block(body) => self.block(body),
            Expr::TooDeep => self.too_deep(),
            Expr::Load(module) => {
                self.load(module);
                Value::Unknown
            }
            Expr::ImportAll(module) => {
                self.star_imports.push(module.clone());
                Value::Unknown
            }
            Expr::Return(value) => {
                let value = self.eval(value);
                self.returned.push(value);
                self.stop = Some(Stop::Return);
                Value::Unknown
            }
            Expr::Skip => {
                self.stop = Some(Stop::Skip);
                Value::Unknown
            }
        }
    }

    fn assignment(&mut self, pattern: &Expr, value: &Expr, binding: Binding) -> Value {
        let value = self.eval(value);
        self.bind(pattern, &value, binding);
        value
    }

    fn block(&mut self, body: &[Expr]) -> Value {
        let mut last = Value::Missing;
        for expr in body {
            last = self.eval(expr);
        }
        last
    }

    fn object_literal(&mut self, members: &[(String, Expr)]) -> Value {
        let members =
            members.iter().map(|(name, value)| (name.clone(), self.eval(value))).collect();
        self.object(members)
    }

    fn class(&mut self, body: &[Expr]) -> Value {
        let outer = self.frame;
        let class = self.enter(outer);
        self.block(body);
        self.frame = outer;
        // Methods see the scope around the class, and not its members.
        let mut names = std::mem::take(&mut self.frames[class].names);
        names.entry("__init__".to_owned()).or_default();
        self.object(names)
    }

    fn branch(&mut self, Branch { test, then, otherwise }: &Branch) -> Value {
        if let Some(truth) = self.eval(test).truth() {
            return self.eval(if truth { then } else { otherwise });
        }
        let if_true = self.maybe_run(|machine| machine.eval(then));
        // An item that a comprehension's filter may let through counts as let through.
        if matches!(otherwise, Expr::Skip) {
            return if_true;
        }
        let if_false = self.maybe_run(|machine| machine.eval(otherwise));
        Value::one_of([if_true, if_false])
    }

    fn each(&mut self, Loop { pattern, items, body }: &Loop) -> Value {
        let items = self.eval(items);
        self.repeat(&items, |machine, item| {
            machine.bind(pattern, &item, Binding::Declare);
            machine.eval(body)
        })
    }

    /// Runs `body` for each item, and collects the results of those that it does not skip.
    pub(super) fn repeat(
        &mut self,
        list: &Value,
        mut body: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let mut items = list.items();
        let mut is_exact = matches!(list, Value::List(_));
        if self.is_short_of_fuel() {
            items = vec![Value::one_of(items)];
            is_exact = false;
        }
        let mut results = Vec::new();
        for item in items {
            let result = body(self, item);
            if self.stop.is_none() {
                results.push(result);
            }
            // `break` is not told from `continue`, so the later rounds always run.
            self.stop = None;
        }
        if is_exact { Value::list(results) } else { Value::many(Value::one_of(results)) }
    }

    /// Runs `run` on each of a value's alternatives, and gives one of the results.
    pub(super) fn for_each_choice(
        &mut self,
        choices: &[Value],
        mut run: impl FnMut(&mut Self, &Value) -> Value,
    ) -> Value {
        // All run first, because `one_of` stops taking values once it has too many.
        let results: Vec<_> = choices.iter().map(|choice| run(self, choice)).collect();
        Value::one_of(results)
    }
}
