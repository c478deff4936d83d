//! Runs lowered code on values that may be unknown. Both sides of an unknown test run, and a
//! function runs only where it is called.

mod frames;
mod operators;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

use super::Code;
use super::argparse::Parameter;
use super::tree::{self, Expr, Function, Operator};
use super::value::{Arguments, Value};
use crate::Cause;
use crate::limits::Limit;
use crate::reader::Reader;

/// The most expressions that are evaluated. Past a quarter of it, each function runs once more and
/// each loop once, so that an ordinary large script still gets to its end.
const FUEL: usize = 1_000_000;

/// The variables of a scope, or the members of an object.
#[derive(Default)]
struct Frame {
    names: BTreeMap<String, Value>,
    parent: Option<usize>,
}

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
    pub(super) parameters: Vec<Parameter>,
    /// How many calls into the project's modules have been read.
    pub(super) followed: usize,
    frames: Vec<Frame>,
    frame: usize,
    /// What each assignment overwrote, to be merged back after code that may not have run.
    overwritten: Vec<(usize, String, Value)>,
    imported_whole: Vec<String>,
    running: BTreeSet<*const Function>,
    returned: Vec<Value>,
    stop: Option<Stop>,
    depth: usize,
    spent: usize,
    deadline: Instant,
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
                && !text.contains(crate::model::word::HOLE),
            parameters: Vec::new(),
            followed: 0,
            frames: vec![Frame::default()],
            frame: 0,
            overwritten: Vec::new(),
            imported_whole: Vec::new(),
            running: BTreeSet::new(),
            returned: Vec::new(),
            stop: None,
            depth: 0,
            spent: 0,
            deadline: Instant::now() + tree::DEADLINE,
        }
    }

    pub(super) fn run(mut self, program: &Expr) {
        self.eval(program);
        if let Some(import) = self.code.import {
            let function = self.look_up(import.function);
            self.call(&function, import.arguments);
        }
        if self.spent >= FUEL {
            self.reader.unknown(Cause::Limit(Limit::Time));
        }
    }

    /// Takes a unit of fuel, if there is any.
    pub(super) fn spend(&mut self) -> bool {
        self.spent = if Instant::now() < self.deadline { self.spent + 1 } else { FUEL };
        self.spent < FUEL && !self.reader.is_exhausted()
    }

    fn is_hurried(&self) -> bool {
        self.spent > FUEL / 4
    }

    fn eval(&mut self, expr: &Expr) -> Value {
        if self.stop.is_some() || !self.spend() {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.step(if self.depth > 2 * tree::DEPTH { &Expr::TooDeep } else { expr });
        self.depth -= 1;
        value
    }

    fn step(&mut self, expr: &Expr) -> Value {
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
            Expr::List(items) => self.list(items),
            Expr::Spread(inner) | Expr::Named(_, inner) => self.eval(inner),
            Expr::Object(members) => self.literal(members),
            Expr::Class(body) => self.class(body),
            Expr::Member(object, name) => {
                let object = self.eval(object);
                self.member(&object, name)
            }
            Expr::Index(object, index) => self.subscript(object, index),
            Expr::Call(callee, arguments) => self.call_expression(callee, arguments),
            Expr::Perform(op, arguments) => {
                let arguments = self.arguments(arguments);
                self.perform(*op, &arguments)
            }
            Expr::Function(function) => Value::Function(function.clone(), self.frame),
            Expr::Declare(pattern, value) | Expr::Assign(pattern, value) => {
                let value = self.eval(value);
                self.bind(pattern, &value, matches!(expr, Expr::Declare(..)));
                value
            }
            Expr::Each(parts) => self.each(parts),
            Expr::If(parts) => self.branch(parts),
            Expr::Block(body) => body.iter().fold(Value::Missing, |_, expr| self.eval(expr)),
            Expr::TooDeep | Expr::ImportAll(_) | Expr::Return(_) | Expr::Skip => {
                self.statement(expr);
                Value::Unknown
            }
        }
    }

    fn statement(&mut self, expr: &Expr) {
        match expr {
            Expr::ImportAll(module) => self.imported_whole.push(module.clone()),
            Expr::Return(value) => {
                let value = self.eval(value);
                self.returned.push(value);
                self.stop = Some(Stop::Return);
            }
            Expr::Skip => self.stop = Some(Stop::Skip),
            _ => self.reader.unknown(Cause::Limit(Limit::Nesting)),
        }
    }

    fn template(&mut self, parts: &[Expr]) -> Value {
        parts.iter().fold(Value::text(""), |text, part| {
            let part = self.eval(part);
            self.combine(Operator::Add, &text, &part)
        })
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Value {
        let first = self.eval(first);
        let truth = |operator, left: &Value| {
            matches!(operator, Operator::Or | Operator::And).then(|| left.truth())?
        };
        rest.iter().fold(first, |left, (operator, right)| {
            match (operator, truth(*operator, &left)) {
                (Operator::Or, Some(true)) | (Operator::And, Some(false)) => left,
                (Operator::Or | Operator::And, Some(_)) => self.eval(right),
                (Operator::Or | Operator::And, None) => {
                    let right = self.perhaps(|machine| machine.eval(right));
                    let is_false = *operator == Operator::And && right.truth() == Some(false);
                    if is_false { right } else { Value::one_of([left, right]) }
                }
                _ => {
                    let right = self.eval(right);
                    self.combine(*operator, &left, &right)
                }
            }
        })
    }

    fn combine(&mut self, operator: Operator, left: &Value, right: &Value) -> Value {
        let weight = |value: &Value| -> usize {
            value.choices().iter().map(|choice| 1 + choice.to_text().len() / 1024).sum()
        };
        self.spent += weight(left) * weight(right);
        if !self.spend() {
            return Value::Unknown;
        }
        let pairs = left.choices().iter().flat_map(|a| right.choices().iter().map(move |b| (a, b)));
        Value::one_of(pairs.map(|(left, right)| operators::operate(operator, left, right)))
    }

    fn list(&mut self, items: &[Expr]) -> Value {
        Value::list(self.arguments(items).positional)
    }

    fn literal(&mut self, members: &[(String, Expr)]) -> Value {
        let members =
            members.iter().map(|(name, value)| (name.clone(), self.eval(value))).collect();
        self.object(members)
    }

    fn class(&mut self, body: &[Expr]) -> Value {
        let outer = self.frame;
        let class = self.enter(outer);
        body.iter().for_each(|member| _ = self.eval(member));
        self.frame = outer;
        // Methods see the scope around the class, and not its members.
        let mut names = std::mem::take(&mut self.frames[class].names);
        names.entry("__init__".to_owned()).or_default();
        self.object(names)
    }

    fn subscript(&mut self, object: &Expr, index: &Expr) -> Value {
        let (object, index) = (self.eval(object), self.eval(index));
        self.index(&object, &index)
    }

    fn branch(&mut self, [test, then, otherwise]: &[Expr; 3]) -> Value {
        match self.eval(test).truth() {
            Some(truth) => self.eval(if truth { then } else { otherwise }),
            None => {
                let value = self.perhaps(|machine| machine.eval(then));
                match otherwise {
                    Expr::Skip => value,
                    _ => Value::one_of([value, self.perhaps(|machine| machine.eval(otherwise))]),
                }
            }
        }
    }

    fn each(&mut self, [pattern, items, body]: &[Expr; 3]) -> Value {
        let items = self.eval(items);
        self.repeat(&items, |machine, item| {
            machine.bind(pattern, &item, true);
            machine.eval(body)
        })
    }

    /// Runs `body` for each item, and collects the results of those that it does not skip.
    pub(super) fn repeat(
        &mut self,
        list: &Value,
        mut body: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let is_exact = matches!(list, Value::List(_)) && !self.is_hurried();
        let items =
            if self.is_hurried() { vec![Value::one_of(list.items())] } else { list.items() };
        let mut results = Vec::new();
        for item in items {
            let result = body(self, item);
            if self.stop.take().is_none() {
                results.push(result);
            }
        }
        if is_exact { Value::list(results) } else { Value::many(Value::one_of(results)) }
    }

    fn arguments(&mut self, expressions: &[Expr]) -> Arguments {
        let mut arguments = Arguments::default();
        for expr in expressions {
            let value = self.eval(expr);
            match expr {
                Expr::Named(name, _) => arguments.named.push((name.clone(), value)),
                Expr::Spread(_) => arguments.positional.extend(value.items()),
                _ => arguments.positional.push(value),
            }
        }
        arguments
    }

    fn call_expression(&mut self, callee: &Expr, arguments: &[Expr]) -> Value {
        let Expr::Member(receiver, name) = callee else {
            let (callee, arguments) = (self.eval(callee), self.arguments(arguments));
            return self.call(&callee, &arguments);
        };
        let (object, arguments) = (self.eval(receiver), self.arguments(arguments));
        let added = match (object.choices().first(), name.as_str()) {
            (Some(Value::List(_) | Value::Many(_)), "append" | "push" | "add") => {
                Value::list(arguments.positional)
            }
            (Some(Value::List(_) | Value::Many(_)), "extend") => arguments.at(0).clone(),
            _ => return self.method(&object, name, &arguments),
        };
        let longer = self.combine(Operator::Add, &object, &added);
        self.bind(receiver, &longer, false);
        Value::Unknown
    }

    pub(super) fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        match callee {
            Value::Function(function, frame) => self.invoke(function, *frame, arguments),
            Value::Library(name) => self.call_library(name, arguments),
            Value::Object(class) if self.members(*class).contains_key("__init__") => {
                let instance = self.object(self.members(*class).clone());
                for constructor in ["__init__", "constructor"] {
                    self.method(&instance, constructor, arguments);
                }
                instance
            }
            Value::Connection(_) => self.method(callee, "query", arguments),
            Value::OneOf(choices) => Value::one_of(
                choices.iter().map(|one| self.call(one, arguments)).collect::<Vec<_>>(),
            ),
            _ => Value::Unknown,
        }
    }

    fn invoke(&mut self, function: &Rc<Function>, frame: usize, arguments: &Arguments) -> Value {
        if !self.running.insert(Rc::as_ptr(function)) {
            return Value::Unknown;
        }
        let outer = (self.frame, std::mem::take(&mut self.returned));
        self.enter(frame);
        for (at, parameter) in function.parameters.iter().enumerate() {
            let pattern =
                if let Expr::Declare(pattern, _) = parameter { pattern } else { parameter };
            let value = match pattern {
                Expr::Name(name) => arguments.get(at, name).clone(),
                Expr::Spread(_) => {
                    Value::list(arguments.positional.iter().skip(at).cloned().collect())
                }
                _ => arguments.at(at).clone(),
            };
            // A decorator may supply what the call leaves out, as click does.
            let is_supplied = matches!((&value, parameter), (Value::Missing, Expr::Name(_)))
                && self.code.language == super::Language::Python;
            self.bind(parameter, if is_supplied { &Value::Unknown } else { &value }, true);
        }
        self.eval(&function.body);
        if !self.is_hurried() {
            self.running.remove(&Rc::as_ptr(function));
        }
        (self.frame, self.stop) = (outer.0, None);
        Value::one_of(std::mem::replace(&mut self.returned, outer.1))
    }
}
