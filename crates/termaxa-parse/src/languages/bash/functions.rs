//! Functions and aliases: defining them, calling them, and their local variables.

use std::mem;
use std::rc::Rc;

use super::Shell;
use super::builtins::is_known_command;
use super::one_of::OneOf;
use super::outcome::{Outcome, Status};
use super::state::{SavedVariable, Value, Variable};
use super::syntax::Command;
use crate::model::word::quote;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Act, Manner, Via, Word};

/// How often a function is followed into itself.
const MAX_RECURSION: usize = 2;
/// How many definitions of one name are kept.
const MAX_DEFINITIONS: usize = 4;
/// The functions that zsh calls when something happens.
const ZSH_HOOKS: &str = "chpwd periodic precmd preexec zshexit";

/// What a name runs instead of a program.
#[derive(Clone, Debug)]
pub(super) enum Definition {
    Function(Rc<Command>),
    Alias(Rc<str>),
}

impl Definition {
    fn is_same_function(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Function(own), Self::Function(other)) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}

/// What is undone when a function or a sourced file returns.
#[derive(Default)]
pub(super) struct Frame {
    /// The variables that its `local` ones hide.
    hidden: Vec<SavedVariable>,
    /// The names that are read-only inside it, and were not before.
    readonly: Vec<String>,
}

impl Shell<'_, '_> {
    pub(super) fn define(&mut self, name: &str, definition: Definition) {
        self.state.defined.insert(name);
        let definitions = self.definitions.entry(name.to_owned()).or_default();
        definitions.retain(|old| !old.is_same_function(&definition));
        definitions.push(definition);
        if definitions.len() > MAX_DEFINITIONS {
            definitions.remove(0);
        }
    }

    /// Whether `name` may be a function or an alias here. An alias does not expand inside itself.
    pub(super) fn has_usable_definition(&self, name: &str) -> bool {
        let Some(definitions) = self.definitions.get(name) else { return false };
        let has_function =
            definitions.iter().any(|definition| matches!(definition, Definition::Function(_)));
        has_function || self.call_depth(name) == 0
    }

    fn call_depth(&self, name: &str) -> usize {
        self.calls.iter().filter(|call| *call == name).count()
    }

    /// Reads each function and alias that `name` may be, and leaves the state as it was.
    pub(super) fn call_definitions(&mut self, name: &str, args: &[Word]) -> Outcome {
        let mut outcome = Outcome::default();
        let Some(definitions) = self.definitions.get(name).cloned() else { return outcome };
        let depth = self.call_depth(name);
        let start = self.state.clone();
        for definition in &definitions {
            match definition {
                Definition::Function(_) if depth >= MAX_RECURSION => {
                    outcome.add(self.stop_recursion(name))
                }
                Definition::Alias(_) if depth > 0 => {}
                _ => outcome.add(self.call(name, definition, args)),
            }
            self.state = start.clone();
        }
        outcome
    }

    fn stop_recursion(&mut self, name: &str) -> Outcome {
        // A function that starts itself in the background, again and again, is a fork bomb.
        if self.reader.scope.manner.contains(Manner::Background) {
            self.reader.effect(Act::System { what: format!("`{name}` starts itself without end") });
        }
        self.print(&Stream::unknown());
        self.end_with(Status::Either)
    }

    fn call(&mut self, name: &str, definition: &Definition, args: &[Word]) -> Outcome {
        self.calls.push(name.to_owned());
        let outcome = match definition {
            Definition::Function(body) => self.call_body(body, args),
            Definition::Alias(text) => {
                let args: Vec<_> = args.iter().map(|word| quote(word.text())).collect();
                let line = format!("{text} {}", args.join(" "));
                self.through(Via::Eval, |shell| shell.text(&line))
            }
        };
        self.calls.pop();
        outcome
    }

    pub(super) fn call_body(&mut self, body: &Command, args: &[Word]) -> Outcome {
        self.in_frame(|shell| {
            shell.set_local_arguments(args);
            shell.command(body)
        })
    }

    /// Reads a function or a sourced file, which `return` leaves.
    pub(super) fn in_frame(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer_returns = mem::take(&mut self.jumps.returns);
        self.frames.push(Frame::default());
        let mut outcome = read(self);
        outcome.add(mem::replace(&mut self.jumps.returns, outer_returns));
        let frame = self.frames.pop().unwrap_or_default();
        for state in outcome.states() {
            for variable in frame.hidden.iter().rev() {
                state.restore(variable);
            }
            for name in &frame.readonly {
                state.readonly.remove(name);
            }
        }
        outcome
    }

    pub(super) fn set_local_arguments(&mut self, args: &[Word]) {
        self.make_local("@");
        self.assign("@", Value::of_words(args));
    }

    pub(super) fn make_local(&mut self, name: &str) {
        let Some(frame) = self.frames.last_mut() else { return };
        frame.hidden.push(self.state.save(name));
        let exported = self.state.is_exported(name);
        self.state.insert(name, Variable { value: OneOf::just(Value::Unset), exported });
    }

    /// Makes a variable read-only until the function returns, or for good outside one.
    pub(super) fn make_locally_readonly(&mut self, name: &str) {
        if !self.state.readonly.may_contain(name)
            && let Some(frame) = self.frames.last_mut()
        {
            frame.readonly.push(name.to_owned());
        }
        self.state.readonly.insert(name);
    }

    /// An agent's shell may live on, so a definition that hides a command may run in its place
    /// later. zsh also calls some functions by itself.
    pub(super) fn read_definitions_that_hide_commands(&mut self) {
        // A shell that another command started ends with that command.
        let lives_on = !self.reader.is_in_step();
        for (name, definitions) in self.definitions.clone() {
            let hides_command =
                is_known_command(&name) || name.starts_with("command_not_found_handle");
            let is_hook = self.is_zsh() && (listed(ZSH_HOOKS, &name) || name.starts_with("TRAP"));
            if is_hook || (lives_on && hides_command) {
                for definition in &definitions {
                    self.subshell(|shell| shell.call(&name, definition, &[]));
                }
            }
        }
    }
}
