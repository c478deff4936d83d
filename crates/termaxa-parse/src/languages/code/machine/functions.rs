//! Calls, and running the functions that the code defines.

use std::mem;
use std::rc::Rc;

use super::Machine;
use super::frames::Binding;
use crate::languages::code::Language;
use crate::languages::code::tree::{Expr, Function, Operator};
use crate::languages::code::value::{Arguments, Value};

impl Machine<'_, '_> {
    pub(super) fn arguments(&mut self, expressions: &[Expr]) -> Arguments {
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

    pub(super) fn call_expression(&mut self, callee: &Expr, arguments: &[Expr]) -> Value {
        let Expr::Member(receiver, name) = callee else {
            let callee = self.eval(callee);
            let arguments = self.arguments(arguments);
            return self.call(&callee, &arguments);
        };
        let object = self.eval(receiver);
        let arguments = self.arguments(arguments);

        // Values never change, so a list that grows is assigned anew.
        let is_list = matches!(object.choices().first(), Some(Value::List(_) | Value::Many(_)));
        let added = match name.as_str() {
            "append" | "push" | "add" if is_list => Value::list(arguments.positional),
            "extend" if is_list => arguments.at(0).clone(),
            _ => return self.method(&object, name, &arguments),
        };
        let longer = self.combine(Operator::Add, &object, &added);
        self.bind(receiver, &longer, Binding::Assign);
        Value::Unknown
    }

    pub(crate) fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        match callee {
            Value::Function(function, frame) => self.invoke(function, *frame, arguments),
            Value::Library(name) => self.call_library(name, arguments),
            // Every class has an `__init__`, which is what tells it from other objects.
            Value::Object(class) if self.members(*class).contains_key("__init__") => {
                let instance = self.object(self.members(*class).clone());
                for constructor in ["__init__", "constructor"] {
                    self.method(&instance, constructor, arguments);
                }
                instance
            }
            // A tagged template, as in ``sql`DELETE …` ``.
            Value::Connection(_) => self.method(callee, "query", arguments),
            Value::OneOf(choices) => {
                self.for_each_choice(choices, |machine, one| machine.call(one, arguments))
            }
            _ => Value::Unknown,
        }
    }

    fn invoke(
        &mut self,
        function: &Rc<Function>,
        defined_in: usize,
        arguments: &Arguments,
    ) -> Value {
        let identity = Rc::as_ptr(function);
        if self.running.contains(&identity) {
            return Value::Unknown;
        }
        self.running.insert(identity);
        let outer_frame = self.frame;
        let outer_returned = mem::take(&mut self.returned);

        self.enter(defined_in);
        for (at, parameter) in function.parameters.iter().enumerate() {
            let value = self.argument_for(parameter, at, arguments);
            self.bind(parameter, &value, Binding::Declare);
        }
        self.eval(&function.body);

        // When fuel is short, a function stays marked as running, so that it never runs again.
        if !self.is_short_of_fuel() {
            self.running.remove(&identity);
        }
        self.frame = outer_frame;
        self.stop = None;
        Value::one_of(mem::replace(&mut self.returned, outer_returned))
    }

    fn argument_for(&self, parameter: &Expr, at: usize, arguments: &Arguments) -> Value {
        let pattern = match parameter {
            Expr::Declare(pattern, _default) => pattern,
            plain => plain,
        };
        let value = match pattern {
            Expr::Name(name) => arguments.get(at, name).clone(),
            Expr::Spread(_) => Value::list(arguments.positional.iter().skip(at).cloned().collect()),
            _ => arguments.at(at).clone(),
        };
        // In Python a decorator may supply what the call leaves out, as click does.
        let is_left_out = matches!((&value, parameter), (Value::Missing, Expr::Name(_)));
        if is_left_out && self.code.language == Language::Python { Value::Unknown } else { value }
    }
}
