//! Simple commands: assignments, functions, aliases and programs.

use std::rc::Rc;

use super::redirect::Redirects;
use super::state::{Definition, Outcome, Status, Value, Variable};
use super::syntax::{Assignment, Command, Token};
use super::{Shell, builtins};
use crate::languages::windows;
use crate::model::word::{HOLE, is_hole, quote};
use crate::programs::args::Args;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Cause, Via, Word, programs};

/// Programs that have no reason to fail.
const DEPENDABLE: &str = "mktemp touch chmod echo printf pwd sleep date true";
/// Programs that one more option turns from reading to destroying.
const VERSATILE: &str = "find sed perl awk sort tar unzip rsync git";
/// How often a function is followed into itself.
const RECURSION: usize = 2;

/// Everything that decides what one command of the text does.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Invocation {
    text: String,
    words: Vec<Word>,
    stdin: Rc<str>,
}

impl Shell<'_, '_> {
    pub(super) fn simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        tokens: &[Token],
    ) -> Outcome {
        let words = self.words(tokens);
        let redirects = self.redirects(&command.redirects);
        let hidden: Vec<_> = assignments
            .iter()
            .filter(|_| !words.is_empty())
            .map(|assignment| {
                (&assignment.name, self.state.variables.get(&*assignment.name).cloned())
            })
            .collect();
        for assignment in assignments {
            self.assignment(assignment);
            if !words.is_empty() {
                self.export(&assignment.name);
            }
        }
        let mut outcome = self.step(command, tokens, &words, &redirects);
        for state in outcome.states() {
            hidden.iter().for_each(|(name, variable)| state.restore(name, variable.clone()));
        }
        outcome
    }

    fn step(
        &mut self,
        command: &Command,
        tokens: &[Token],
        words: &[Word],
        redirects: &Redirects,
    ) -> Outcome {
        let name = words.first().map_or("", Word::text);
        let is_internal =
            words.is_empty() || self.definitions.contains_key(name) || builtins::is_builtin(name);
        let program = if is_internal {
            words.first().map(Word::to_string)
        } else {
            words.first().and_then(programs::usual_name)
        };
        self.reader.scope.missing = self.state.missing.clone();
        self.reader.scope.environment = self.environment();
        let invocation = (!is_internal && self.repeats.is_some())
            .then(|| self.invocation(command, words, redirects));
        if let Some(printed) =
            invocation.as_ref().and_then(|key| self.repeats.as_ref()?.get(key)).cloned()
        {
            if !redirects.diverts_output() {
                self.print(&printed);
            }
            return self.ends(self.status_of(words));
        }

        let Some(step) = self.reader.open_step(command.span.text(), words, program.as_deref())
        else {
            return self.ends(Status::Either);
        };
        let directory = self.reader.scope.directory.clone();
        let (outcome, printed) = self.under(redirects, |shell| match redirects.stdin.clone() {
            // `$(< file)` prints the file.
            Some(input) if command.span.text().starts_with('<') && words.is_empty() => {
                shell.print(&input);
                shell.ends(Status::Either)
            }
            _ if shell.read_as_windows(tokens) => shell.ends(Status::Either),
            _ => shell.dispatch(tokens, words),
        });
        if let (Some(invocation), Some(repeats)) = (invocation, &mut self.repeats) {
            repeats.insert(invocation, self.reader.stdout.clone());
        }
        self.reader.scope.directory = directory;
        let is_lasting = name == "exec" && words.len() == 1;
        redirects.report(self.reader, &if is_lasting { Stream::unknown() } else { printed });
        if let Some(input) = redirects.stdin.as_ref().filter(|_| is_lasting) {
            self.reader.scope.stdin = input.clone();
        }
        self.reader.close_step(step);
        outcome
    }

    /// Hands over a command that only makes sense on Windows, and tells whether it was one.
    fn read_as_windows(&mut self, tokens: &[Token]) -> bool {
        let written: Vec<_> = tokens.iter().take(8).map(|token| token.span.text()).collect();
        let Some(shell) =
            windows::dialect(&written).filter(|_| !self.definitions.contains_key(written[0]))
        else {
            return false;
        };
        let text: Vec<_> = tokens.iter().map(|token| token.span.text()).collect();
        windows::run_in(self.reader, shell, &text.join(" "), Via::Wrapper);
        self.print(&Stream::unknown());
        true
    }

    fn invocation(&self, command: &Command, words: &[Word], redirects: &Redirects) -> Invocation {
        let scope = &self.reader.scope;
        let files = redirects.files.iter().map(|(_, file)| file);
        let all =
            words.iter().chain(files).chain(scope.environment.values()).chain([&scope.directory]);
        let stdin = redirects.stdin.as_ref().unwrap_or(&scope.stdin).text.clone();
        // Hashing a long input for every command of a loop would take quadratic time.
        let stdin = if stdin.len() > 4096 { format!("{:p}", stdin.as_ptr()).into() } else { stdin };
        Invocation {
            text: format!("{command:p}{}", command.span.text()),
            words: all.cloned().collect(),
            stdin,
        }
    }

    fn dispatch(&mut self, tokens: &[Token], words: &[Word]) -> Outcome {
        let Some((first, args)) = words.split_first() else {
            return self.ends(Status::Likely(true));
        };
        let name = first.text();
        let definitions = self.definitions.get(name).cloned().unwrap_or_default();
        let depth = self.calls.iter().filter(|call| *call == name).count();
        let start = self.state.clone();
        let mut outcome = Outcome::default();
        for definition in &definitions {
            self.state = start.clone();
            outcome = outcome.or(match definition {
                Definition::Function(_) if depth >= RECURSION => self.recursion(name),
                Definition::Alias(_) if depth > 0 => Outcome::default(),
                _ => self.call(name, definition, args),
            });
        }
        // An alias may not be expanded, and a function may not have been defined by this way.
        let is_replaced =
            definitions.iter().any(|it| matches!(it, Definition::Function(_)) || depth == 0);
        self.state = start;
        if is_replaced && !is_command(name) {
            let may_be_missing = self.state.get(&mark_of(name)).all().contains(&Value::Inherited);
            return if may_be_missing {
                outcome.or(self.ends(Status::Certain(false)))
            } else {
                outcome
            };
        }
        outcome.or(self.builtin_or_program(tokens, words))
    }

    /// A function that starts itself in the background, again and again, is a fork bomb.
    fn recursion(&mut self, name: &str) -> Outcome {
        if self.reader.scope.manner.contains(crate::Manner::Background) {
            self.reader
                .effect(crate::Act::System { what: format!("`{name}` starts itself without end") });
        }
        self.print(&Stream::unknown());
        self.ends(Status::Either)
    }

    pub(super) fn builtin_or_program(&mut self, tokens: &[Token], words: &[Word]) -> Outcome {
        builtins::read(self, tokens, words).unwrap_or_else(|| self.program(words))
    }

    pub(super) fn program(&mut self, words: &[Word]) -> Outcome {
        let Some((first, args)) = words.split_first() else { return self.ends(Status::Either) };
        let status = self.status_of(words);
        self.read_hidden_options(words);
        self.reader.read_program(words);
        // `$SUDO rm x` is `rm x` when the variable is empty.
        if is_unknown(first) && args.first().is_some_and(|next| is_command(next.text())) {
            self.reader.run(args);
        }
        self.print(&self.reader.stdout.clone());
        if first.text() == "mkdir" {
            args.iter().for_each(|directory| self.reader.mark_present(directory));
        }
        self.ends(status)
    }

    /// How a program that is about to run will end. It decides whether a `cd` after `&&` happens.
    fn status_of(&self, words: &[Word]) -> Status {
        let Some((name, rest)) = words.split_first() else { return Status::Either };
        let is_free = |directory: &Word| {
            let absolute = self.reader.absolute(directory);
            let parent = absolute
                .text()
                .trim_end_matches('/')
                .rsplit_once('/')
                .map(|(parent, _)| Word::new(parent).join(""));
            (self.reader.entry(directory).is_none() || self.reader.was_removed(directory))
                && parent.is_some_and(|parent| self.reader.is_directory(&parent))
        };
        let will_work = match name.text() {
            "false" => return Status::Likely(false),
            "rm" => Args::parse(rest, "").has("-f --force"),
            "mkdir" => {
                let args = Args::parse(rest, "-m");
                args.has("-p --parents") || args.operands.iter().all(is_free)
            }
            name => listed(DEPENDABLE, name),
        };
        if will_work { Status::Likely(true) } else { Status::Either }
    }

    /// An unquoted variable of unknown value may be any number of options.
    fn read_hidden_options(&mut self, words: &[Word]) {
        let Some(name) = words.first().map(Word::text).filter(|name| listed(VERSATILE, name))
        else {
            return;
        };
        for (at, pair) in words.windows(2).enumerate().filter(|(_, pair)| is_unknown(&pair[1])) {
            let written = pair[1].written();
            if !written.starts_with('$') || written.starts_with("$(") {
                continue;
            }
            // After its first path, and not after a test, it can only be more of the expression.
            if name == "find" && at > 0 && !pair[0].text().starts_with('-') {
                self.reader
                    .unknown(Cause::Dynamic(format!("what `find` does depends on `{written}`")));
            }
            self.reader.run_code(&format!("{name} with the options in {written}"));
        }
    }

    pub(super) fn define(&mut self, name: &str, definition: Definition) {
        const REMEMBERED: usize = 4;
        self.state.set(&mark_of(name), Value::Unset);
        let all = self.definitions.entry(name.to_owned()).or_default();
        all.retain(|old| !matches!((old, &definition), (Definition::Function(a), Definition::Function(b)) if Rc::ptr_eq(a, b)));
        all.push(definition);
        all.drain(..all.len().saturating_sub(REMEMBERED));
    }

    fn call(&mut self, name: &str, definition: &Definition, args: &[Word]) -> Outcome {
        self.calls.push(name.to_owned());
        let outcome = match definition {
            Definition::Function(body) => self.in_frame(Some(args), |shell| shell.command(body)),
            Definition::Alias(text) => {
                let args: Vec<_> = args.iter().map(|word| quote(word.text())).collect();
                self.through(Via::Eval, |shell| shell.text(&format!("{text} {}", args.join(" "))))
            }
        };
        self.calls.pop();
        outcome
    }

    /// Reads a function or a sourced file, which `return` leaves.
    pub(super) fn in_frame(
        &mut self,
        args: Option<&[Word]>,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let returns = std::mem::take(&mut self.jumps.returns);
        self.frames.push(Vec::new());
        if let Some(args) = args {
            self.make_local("@");
            self.assign("@", Value::list(args.iter().map(|word| word.text().to_owned())));
        }
        let outcome = read(self);
        let mut outcome = outcome.or(std::mem::replace(&mut self.jumps.returns, returns));
        let hidden: Vec<(String, Option<Variable>)> = self.frames.pop().unwrap_or_default();
        for state in outcome.states() {
            hidden.iter().rev().for_each(|(name, variable)| state.restore(name, variable.clone()));
        }
        outcome
    }

    /// An agent's shell may live on, so a definition that hides a command may run in its place later.
    pub(super) fn read_shadows(&mut self) {
        if self.reader.is_in_step() {
            return;
        }
        for (name, definitions) in self.definitions.clone() {
            if is_command(&name) || name.starts_with("command_not_found_handle") {
                for definition in &definitions {
                    self.subshell(|shell| shell.call(&name, definition, &[]));
                }
            }
        }
    }
}

/// The variable that is set on the ways where `name` has been defined.
fn mark_of(name: &str) -> String {
    format!("defined {name}")
}

fn is_command(name: &str) -> bool {
    builtins::is_builtin(name) || programs::find(name).is_some()
}

fn is_unknown(word: &Word) -> bool {
    word.text().starts_with(HOLE) && word.text().chars().all(is_hole)
}
