//! The builtins that decide what runs next: jumps, wrappers, `eval`, `source` and `trap`.

use crate::languages::bash::Shell;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::state::{Value, merge_into};
use crate::languages::bash::subshell::Trap;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::{self, shells};
use crate::reader::Stream;
use crate::{Via, Word};

impl Shell<'_, '_> {
    /// Reads `exit`, `return`, `break` or `continue`. The state is put by for where the jump lands.
    pub(super) fn jump(&mut self, name: &str, args: &[Word]) -> Outcome {
        let number = args.first().and_then(|word| word.text().parse::<usize>().ok());
        let outcome = self.end_with(match number {
            Some(code) => Status::certain(code % 256 == 0),
            None => Status::Either,
        });
        let jumps = &mut self.jumps;
        match name {
            "exit" | "logout" => jumps.exits.add(outcome),
            "return" if !self.frames.is_empty() => jumps.returns.add(outcome),
            "break" | "continue" if !jumps.loops.is_empty() => {
                let levels = number.unwrap_or(1).max(1);
                let index = jumps.loops.len().saturating_sub(levels);
                let target = &mut jumps.loops[index];
                let landing =
                    if name == "break" { &mut target.at_break } else { &mut target.at_continue };
                merge_into(landing, outcome.merged());
            }
            // Out of place, these only complain.
            _ => return self.end_with(Status::Either),
        }
        Outcome::default()
    }

    /// Reads `command`, `builtin`, `exec` or `noglob`, which pass over functions and aliases.
    pub(super) fn wrapper(&mut self, name: &str, args: &[Word]) -> Outcome {
        let args = Args::leading(args, "-a");
        let words = &args.operands;
        let Some(first) = words.first() else { return self.end_with(Status::LikelySucceeds) };
        if args.has("-v -V") {
            self.print(&Stream::text(&programs::located(first)));
            return self.end_with(Status::Either);
        }
        let text = Word::list(words);
        let program = programs::usual_name(first);
        self.through(Via::Wrapper, |shell| {
            let Some(step) = shell.reader.open_step(&text, words, program.as_deref()) else {
                return shell.end_with(Status::Either);
            };
            let outcome = if name == "exec" {
                shell.program(words)
            } else {
                shell.builtin_or_program(&[], words)
            };
            shell.reader.close_step(step);
            outcome
        })
    }

    pub(super) fn eval(&mut self, args: &[Word]) -> Outcome {
        let args = args.strip_prefix(&[Word::new("--")]).unwrap_or(args);
        // `eval "$(ssh-agent)"` and its like are known to print only settings.
        if let Some(first) = args.first()
            && args.iter().all(is_printed_settings)
        {
            self.through(Via::Eval, |shell| shell.reader.run_code(&first.written()));
            return self.end_with(Status::LikelySucceeds);
        }
        let texts: Vec<_> = args.iter().map(Word::text).collect();
        self.through(Via::Eval, |shell| shell.text(&texts.join(" ")))
    }

    pub(super) fn source(&mut self, args: &[Word]) -> Outcome {
        let Some((file, args)) = args.split_first() else { return self.end_with(Status::Either) };
        let Some((text, via)) = shells::script(self.reader, file) else {
            self.print(&Stream::unknown());
            return self.end_with(Status::LikelySucceeds);
        };
        let outcome = self.through(via, |shell| {
            shell.in_frame(|shell| {
                if !args.is_empty() {
                    shell.set_local_arguments(args);
                }
                shell.make_local("BASH_SOURCE");
                shell.state.set("BASH_SOURCE", Value::text(file.text()));
                if shell.is_zsh() {
                    shell.make_local("0");
                    shell.state.set("0", Value::text(file.text()));
                }
                shell.text(&text)
            })
        });
        // What follows is read even if the file seems always to exit.
        if outcome.succeeded.is_none() && outcome.failed.is_none() {
            return self.end_with(Status::Either);
        }
        outcome
    }

    /// Puts a trap's action by, to be read when the process ends, whichever signal it is for.
    pub(super) fn trap(&mut self, args: &[Word]) {
        let args = Args::leading(args, "");
        let [action, _signal, ..] = &args.operands[..] else { return };
        let action = action.text();
        let is_set_already = self.jumps.traps.iter().any(|trap| *trap.action == *action);
        if !args.options.is_empty() || action == "-" || is_set_already {
            return;
        }
        // An exit before the first trap cannot set it off, so what that left unset must not count.
        if self.jumps.traps.is_empty() {
            for state in self.jumps.exits.states() {
                state.is_unlikely = true;
            }
        }
        self.reader.spend(self.jumps.traps.len());
        self.jumps.traps.push(Trap { action: action.into(), state_when_set: self.state.clone() });
    }
}

fn is_printed_settings(word: &Word) -> bool {
    word.text().contains(HOLE) && programs::prints_settings(&word.written())
}
