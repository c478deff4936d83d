//! The builtins that change the shell itself. Those that only print are programs like any other.

mod control;
mod declare;
mod directory;
mod input;
mod settings;
mod test;
mod zsh;

pub(super) use directory::without_dots;
pub(super) use zsh::differs_in_zsh;

use self::settings::Switch;
use super::Shell;
use super::functions::Definition;
use super::outcome::{Outcome, Status};
use super::state::Value;
use super::syntax::Token;
use crate::model::word::OWN_PID;
use crate::programs;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Cause, Word};

const BUILTINS: &str = ": . [ alias break builtin cd chdir command continue declare eval exec exit \
    export getopts hash jobs kill let local logout mapfile noglob popd pushd pwd printf read \
    readarray readonly return set setopt shift shopt source test trap typeset unset";
/// The builtins that may print something that is not worked out.
const PRINTING: &str = "pushd popd shopt alias trap hash";

pub(super) fn is_builtin(name: &str) -> bool {
    listed(BUILTINS, name)
}

impl Shell<'_, '_> {
    pub(super) fn has_builtin(&self, name: &str) -> bool {
        is_builtin(name) || (self.is_zsh() && zsh::is_own_builtin(name))
    }

    /// Reads a builtin, or gives `None` for what is to be read as a program.
    pub(super) fn builtin(&mut self, tokens: &[Token], words: &[Word]) -> Option<Outcome> {
        let (name, args) = words.split_first()?;
        let name = name.text();
        for word in variable_arguments(name, args) {
            self.check_subscript(word.text());
        }
        if listed(PRINTING, name) || (name == "cd" && args == [Word::new("-")]) {
            self.print(&Stream::unknown());
        }
        if self.is_zsh()
            && let Some(outcome) = self.zsh_builtin(tokens, words)
        {
            return Some(outcome);
        }
        let outcome = match name {
            "cd" | "chdir" => self.cd(args),
            "pushd" => self.pushd(args),
            "popd" => self.popd(args),
            "[" | "test" => self.test(name, args),
            "exit" | "logout" | "return" | "break" | "continue" => self.jump(name, args),
            // Outside a function, `local` only complains.
            "local" if self.calls.is_empty() && !self.is_zsh() => self.end_with(Status::Either),
            "shift" => self.shift(args),
            "let" => self.let_expressions(args),
            "read" => self.read_line(args),
            "getopts" => self.getopts(args),
            "eval" => self.eval(args),
            "source" | "." => self.source(args),
            "kill" => self.kill(words),
            "command" | "builtin" | "exec" | "noglob" => self.wrapper(name, args),
            _ => self.dependable_builtin(name, tokens, args)?,
        };
        Some(outcome)
    }

    /// Reads a builtin that has no reason to fail, if `name` is one.
    fn dependable_builtin(
        &mut self,
        name: &str,
        tokens: &[Token],
        args: &[Word],
    ) -> Option<Outcome> {
        match name {
            ":" => {}
            "pwd" => self.pwd(args),
            "declare" | "typeset" | "local" | "export" | "readonly" => {
                self.declare(name, tokens, args)
            }
            "unset" => self.unset(args),
            "set" => self.set(args),
            "shopt" => self.shopt(args),
            "setopt" => self.setopt(args, Switch::On),
            "mapfile" | "readarray" => self.mapfile(args),
            "printf" => match args {
                [option, variable, format @ ..] if option.text() == "-v" => {
                    self.assign(variable.text(), Value::text(programs::printf(format)));
                }
                _ => return None,
            },
            "trap" => self.trap(args),
            "alias" => self.alias(args),
            "hash" => self.hash(args),
            "jobs" => self.print(&Stream::text(&format!("{OWN_PID}\n"))),
            _ => return None,
        }
        Some(self.end_with(Status::LikelySucceeds))
    }

    fn let_expressions(&mut self, expressions: &[Word]) -> Outcome {
        for expression in expressions {
            self.read_expression(expression.text());
        }
        self.end_with(Status::Either)
    }

    /// The builtin `kill` is the program, except that `%1` names a job of this shell.
    fn kill(&mut self, words: &[Word]) -> Outcome {
        let mut words = words.to_vec();
        for word in &mut words {
            if word.text().starts_with('%') {
                *word = Word::new(OWN_PID).written_as(word.text());
            }
        }
        self.program(&words)
    }

    fn alias(&mut self, args: &[Word]) {
        for word in args {
            if let Some((name, text)) = word.text().split_once('=') {
                self.define(name, Definition::Alias(text.into()));
            }
        }
    }

    fn hash(&mut self, args: &[Word]) {
        if args.iter().any(|word| word.text().starts_with("-p")) {
            let cause = Cause::Dynamic("`hash -p` gives a name to another program".into());
            self.reader.unknown(cause);
        }
    }
}

/// The arguments that a builtin may take for the names of variables, subscripts included.
fn variable_arguments<'a>(builtin: &str, args: &'a [Word]) -> &'a [Word] {
    match (builtin, args) {
        ("read" | "unset" | "let", _) => args,
        ("[" | "test", _) if args.iter().any(|word| word.text() == "-v") => args,
        ("printf", [option, _, ..]) if option.text() == "-v" => &args[1..2],
        _ => &[],
    }
}

/// Whether `name` is a builtin, or a program that the reader knows.
pub(super) fn is_known_command(name: &str) -> bool {
    is_builtin(name) || programs::is_known(name)
}
