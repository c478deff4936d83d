//! `cd` and the directory stack. A `cd` that may fail leaves the shell in either directory.

use crate::languages::bash::Shell;
use crate::languages::bash::state::{Directory, OneOf, Outcome, State, Status, Value};
use crate::model::word::{FRESH_HOLE, is_hole};
use crate::programs::args::Args;
use crate::reader::Stream;
use crate::{Word, limits};

impl Shell<'_, '_> {
    pub(super) fn cd(&mut self, args: &[Word]) -> Outcome {
        let args = Args::leading(args, "");
        let is_back = args.operand(0) == "-";
        let to = match &args.operands[..] {
            [] => self.text_of("HOME"),
            [_] if is_back => self.text_of("OLDPWD"),
            [to] => Some(to.text().to_owned()),
            _ => return self.ends(Status::Likely(false)),
        };
        self.enter(to.as_deref().unwrap_or_default(), args.has("-P"), is_back, |_, _| {})
    }

    pub(super) fn pushd(&mut self, args: &[Word]) -> Outcome {
        let mut stack = self.value("DIRSTACK").items();
        let to = match Args::leading(args, "").operands.first() {
            _ if args
                .iter()
                .any(|word| word.text().starts_with(['+', '-']) && word.text() != "--") =>
            {
                Word::unknown()
            }
            Some(to) => to.clone(),
            None => stack.pop().map_or_else(Word::unknown, Word::new),
        };
        self.enter(to.text(), false, false, |state, from| {
            state.set("DIRSTACK", Value::list(stack.into_iter().chain([from.to_owned()])));
        })
    }

    pub(super) fn popd(&mut self, args: &[Word]) -> Outcome {
        let mut stack = self.value("DIRSTACK").items();
        let Some(top) = stack.pop() else { return self.ends(Status::Likely(false)) };
        let to = if args.is_empty() { Word::new(top) } else { Word::unknown() };
        self.enter(to.text(), false, args.is_empty(), |state, _| {
            state.set("DIRSTACK", Value::list(stack))
        })
    }

    pub(super) fn pwd(&mut self, args: &[Word]) {
        let here = self.state.directory.blurred();
        let path = if Args::parse(args, "").has("-P") { here.physical } else { here.logical };
        self.print(&Stream::text(&format!("{}\n", path.text())));
    }

    fn enter(
        &mut self,
        to: &str,
        is_physical: bool,
        was_visited: bool,
        also: impl FnOnce(&mut State, &str),
    ) -> Outcome {
        let from = self.state.directory.blurred();
        let is_searched = !to.starts_with(['/', '.']) && self.text_of("CDPATH").is_some();
        let is_too_long = from.logical.text().len() + to.len() > limits::PATH_BYTES;
        let to = if is_searched || is_too_long {
            Word::unknown()
        } else {
            Word::new(crate::places::windows::with_drive(to).as_deref().unwrap_or(to))
        };
        let (logical, physical) = self.reader.scoped(|reader| {
            if !is_physical {
                reader.scope.directory = from.logical.clone();
            }
            let logical = reader.absolute(&to);
            let logical =
                if is_physical { logical } else { Word::new(without_dots(logical.text())) };
            reader.change_directory(&logical);
            (logical, reader.scope.directory.clone())
        });
        let is_above = from
            .physical
            .text()
            .strip_prefix(physical.text())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let is_fresh =
            physical.text().rsplit('/').next().is_some_and(|name| name.contains(FRESH_HOLE));
        let is_implied =
            self.reader.path(&physical).is_some_and(|path| self.reader.is_implied(&path));
        let exists = self.reader.is_directory(&physical) && !is_implied || is_fresh;
        let will_work = (exists || was_visited || is_above && physical.known().is_some())
            && !self.reader.was_removed(&physical);

        let mut outcome = self.ends(if will_work { Status::Likely(true) } else { Status::Either });
        if let Some(state) = &mut outcome.succeeded {
            let logical = if is_physical { physical.clone() } else { logical };
            state.directory = OneOf::just(Directory { logical, physical });
            state.restore("PWD", None);
            state.set("OLDPWD", Value::text(from.logical.text()));
            also(state, from.logical.text());
        }
        outcome
    }
}

/// Takes `.` and `..` out of a path by its spelling, as `cd` does.
fn without_dots(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for (at, name) in path.split('/').enumerate() {
        match name {
            "" | "." if at > 0 => {}
            ".." if names == [""] => {}
            ".." if names.last().is_some_and(|last| *last != ".." && !last.contains(is_hole)) => {
                _ = names.pop()
            }
            _ => names.push(name),
        }
    }
    if names == [""] { "/".to_owned() } else { names.join("/") }
}
