//! The builtins that change the shell itself. Those that only print are programs like any other.

mod declare;
mod directory;
mod input;
mod test;

pub(super) use test::extended_test;

use super::state::{Definition, Outcome, Setting, Status, Value};
use super::syntax::Token;
use super::{Shell, merge_into};
use crate::model::word::{HOLE, OWN_PID, is_hole};
use crate::programs::args::Args;
use crate::programs::{self, shells};
use crate::reader::Stream;
use crate::text::listed;
use crate::{Cause, Via, Word};

const BUILTINS: &str = ": . [ alias break builtin cd chdir command continue declare eval exec exit export \
    getopts hash jobs kill let local logout mapfile noglob popd pushd pwd printf read readarray readonly return set \
    setopt shift shopt source test trap typeset unset";

pub(super) fn is_builtin(name: &str) -> bool {
    listed(BUILTINS, name)
}

/// Reads a builtin, or gives `None` for what is to be read as a program.
pub(super) fn read(shell: &mut Shell<'_, '_>, tokens: &[Token], words: &[Word]) -> Option<Outcome> {
    let (name, args) = words.split_first()?;
    let name = name.text();
    let is_test = listed("[ test", name) && args.iter().any(|word| word.text() == "-v");
    if is_test || listed("read printf unset let", name) {
        let names = args.iter().take(if name == "printf" { 2 } else { args.len() });
        names
            .filter(|_| name != "printf" || args[0].text() == "-v")
            .for_each(|word| shell.check_subscript(word.text()));
    }
    if listed("pushd popd shopt alias trap hash", name) || name == "cd" && args == [Word::new("-")]
    {
        shell.print(&Stream::unknown());
    }
    match name {
        ":" => {}
        "cd" | "chdir" => return Some(shell.cd(args)),
        "pushd" => return Some(shell.pushd(args)),
        "popd" => return Some(shell.popd(args)),
        "pwd" => shell.pwd(args),
        "[" | "test" => {
            let status = test::test(shell, name, args);
            return Some(shell.decides(status));
        }
        "exit" | "logout" | "return" | "break" | "continue" => return Some(shell.jump(name, args)),
        "local" if shell.calls.is_empty() => return Some(shell.ends(Status::Either)),
        "declare" | "typeset" | "local" | "export" | "readonly" => {
            shell.declare(name, tokens, args)
        }
        "unset" => shell.unset(args),
        "set" => shell.set(args),
        "shopt" | "setopt" => shell.shopt(name, args),
        "shift" => return Some(shell.shift(args)),
        "let" => args.iter().for_each(|word| shell.forget_assigned(word.text())),
        "read" => return Some(shell.read_line(args)),
        "mapfile" | "readarray" => shell.mapfile(args),
        "getopts" => return Some(shell.getopts(args)),
        "printf" if args.first()?.text() == "-v" => {
            shell.assign(args.get(1)?.text(), Value::text(programs::printf(&args[2..])));
        }
        "eval" => return Some(shell.eval(args)),
        "source" | "." => return Some(shell.source(args)),
        "trap" => shell.trap(args),
        "alias" => shell.alias(args),
        "hash" if args.iter().any(|word| word.text().starts_with("-p")) => {
            shell
                .reader
                .unknown(Cause::Dynamic("`hash -p` gives a name to another program".into()));
        }
        "hash" => {}
        "jobs" => shell.print(&Stream::text(&format!("{OWN_PID}\n"))),
        "kill" => {
            let own = |word: &Word| {
                if word.text().starts_with('%') {
                    Word::new(OWN_PID).written_as(word.text())
                } else {
                    word.clone()
                }
            };
            return Some(shell.program(&words.iter().map(own).collect::<Vec<_>>()));
        }
        "command" | "builtin" | "exec" | "noglob" => return Some(shell.wrapper(name, args)),
        _ => return None,
    }
    Some(shell.ends(if name == "let" { Status::Either } else { Status::Likely(true) }))
}

impl Shell<'_, '_> {
    fn jump(&mut self, name: &str, args: &[Word]) -> Outcome {
        let number = args.first().and_then(|word| word.text().parse::<usize>().ok());
        let outcome =
            self.ends(number.map_or(Status::Either, |code| Status::Certain(code % 256 == 0)));
        let jumps = &mut self.jumps;
        match name {
            "exit" | "logout" => jumps.exits = std::mem::take(&mut jumps.exits).or(outcome),
            "return" if !self.frames.is_empty() => {
                jumps.returns = std::mem::take(&mut jumps.returns).or(outcome)
            }
            "break" | "continue" if !jumps.loops.is_empty() => {
                let level = jumps.loops.len().saturating_sub(number.unwrap_or(1).max(1));
                merge_into(
                    &mut jumps.loops[level][usize::from(name == "continue")],
                    outcome.merged(),
                );
            }
            // Out of place, these only complain.
            _ => return self.ends(Status::Either),
        }
        Outcome::default()
    }

    fn wrapper(&mut self, name: &str, args: &[Word]) -> Outcome {
        let args = Args::leading(args, "-a");
        let Some(first) = args.operands.first() else { return self.ends(Status::Likely(true)) };
        if args.has("-v -V") {
            self.print(&Stream::text(&programs::located(first)));
            return self.ends(Status::Either);
        }
        let (text, program) = (Word::list(&args.operands), programs::usual_name(first));
        self.through(Via::Wrapper, |shell| {
            let Some(step) = shell.reader.open_step(&text, &args.operands, program.as_deref())
            else {
                return shell.ends(Status::Either);
            };
            let outcome = if name == "exec" {
                shell.program(&args.operands)
            } else {
                shell.builtin_or_program(&[], &args.operands)
            };
            shell.reader.close_step(step);
            outcome
        })
    }

    fn eval(&mut self, args: &[Word]) -> Outcome {
        let args = args.strip_prefix(&[Word::new("--")]).unwrap_or(args);
        if !args.is_empty()
            && args.iter().all(|word| {
                word.text().contains(HOLE) && programs::prints_settings(&word.written())
            })
        {
            self.through(Via::Eval, |shell| shell.reader.run_code(&args[0].written()));
            return self.ends(Status::Likely(true));
        }
        let text: Vec<_> = args.iter().map(Word::text).collect();
        self.through(Via::Eval, |shell| shell.text(&text.join(" ")))
    }

    fn source(&mut self, args: &[Word]) -> Outcome {
        let Some((file, args)) = args.split_first() else { return self.ends(Status::Either) };
        let Some((text, via)) = shells::script(self.reader, file) else {
            self.print(&Stream::unknown());
            return self.ends(Status::Likely(true));
        };
        let mut outcome = self.through(via, |shell| {
            shell.in_frame((!args.is_empty()).then_some(args), |shell| {
                shell.make_local("BASH_SOURCE");
                shell.state.set("BASH_SOURCE", Value::text(file.text()));
                shell.text(&text)
            })
        });
        // What follows is read even if the file seems always to exit.
        if outcome.states().next().is_none() {
            outcome = self.ends(Status::Either);
        }
        outcome
    }

    fn trap(&mut self, args: &[Word]) {
        let args = Args::leading(args, "");
        if let [action, _, ..] = &args.operands[..]
            && args.options.is_empty()
            && action.text() != "-"
            && !self.jumps.traps.iter().any(|(old, _)| **old == *action.text())
        {
            if self.jumps.traps.is_empty() {
                // Exits before now cannot set it off.
                self.jumps.exits.states().for_each(|state| state.is_unlikely = true);
            }
            self.reader.spend(self.jumps.traps.len());
            self.jumps.traps.push((action.text().into(), self.state.clone()));
        }
    }

    fn alias(&mut self, args: &[Word]) {
        for (name, text) in args.iter().filter_map(|word| word.text().split_once('=')) {
            self.define(name, Definition::Alias(text.into()));
        }
    }

    fn set(&mut self, args: &[Word]) {
        let mut rest = args;
        while let [word, after @ ..] = rest
            && word.text().starts_with(['-', '+'])
        {
            rest = after;
            if word.text() == "--" {
                return self.set_arguments(rest);
            }
            let mut names: Vec<_> = word.text()[1..].chars().map(String::from).collect();
            if let (true, [name, after @ ..]) = (word.text().ends_with('o'), rest) {
                names.push(name.text().to_owned());
                rest = after;
            }
            names.iter().for_each(|name| self.switch(name, word.text().starts_with('-')));
        }
        if !rest.is_empty() {
            self.set_arguments(rest);
        } else if args.is_empty() {
            self.print(&Stream::unknown());
        }
    }

    fn set_arguments(&mut self, words: &[Word]) {
        self.assign("@", Value::list(words.iter().map(|word| word.text().to_owned())));
    }

    fn shopt(&mut self, name: &str, args: &[Word]) {
        let args = Args::parse(args, "");
        if name == "setopt" || args.has("-s -u") {
            args.operands.iter().for_each(|option| self.switch(option.text(), !args.has("-u")));
        }
    }

    fn switch(&mut self, option: &str, on: bool) {
        let setting = match option {
            "e" | "errexit" => Setting::ExitOnError,
            "a" | "allexport" => Setting::ExportAll,
            "f" | "noglob" => Setting::NoGlob,
            "dotglob" | "globdots" => Setting::DotGlob,
            "nocaseglob" | "nocasematch" => Setting::CaselessGlob,
            _ if option.contains(is_hole) => {
                return self.state.settings -= Setting::ExitOnError | Setting::NoGlob;
            }
            _ => return,
        };
        if on {
            self.state.settings |= setting;
        } else {
            self.state.settings -= setting;
        }
    }

    fn shift(&mut self, args: &[Word]) -> Outcome {
        let count = args.first().map_or(Some(1), |word| word.text().parse::<usize>().ok());
        let items = self.value("@").items();
        // An unknown argument may be several, so it is never shifted away for good.
        let known = items.iter().take_while(|item| !item.starts_with(HOLE)).count();
        match count {
            Some(count) if count <= known => {
                self.state.set("@", Value::list(items.into_iter().skip(count)))
            }
            Some(_) if known == items.len() => return self.ends(Status::Certain(false)),
            _ => self.state.set(
                "@",
                Value::list(
                    [HOLE.to_string()].into_iter().chain(items.into_iter().skip(known + 1)),
                ),
            ),
        }
        self.ends(Status::Likely(true))
    }
}
