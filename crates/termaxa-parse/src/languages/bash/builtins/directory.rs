//! `cd` and the directory stack. A `cd` that may fail leaves the shell in either directory.

use crate::languages::bash::Shell;
use crate::languages::bash::one_of::OneOf;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::state::{Directory, Value};
use crate::languages::windows::paths::is_drive;
use crate::model::word::{FRESH_HOLE, is_hole};
use crate::places::windows::with_drive;
use crate::programs::args::Args;
use crate::reader::Stream;
use crate::{Word, limits};

/// Where a change of directory goes.
#[derive(Default)]
struct Destination<'a> {
    path: &'a str,
    /// Symlinks are resolved, as by `cd -P`.
    is_physical: bool,
    /// The shell has been there before, so it exists.
    was_visited: bool,
}

impl Shell<'_, '_> {
    pub(super) fn cd(&mut self, args: &[Word]) -> Outcome {
        let args = Args::leading(args, "");
        let is_back = args.operand(0) == "-";
        let to = match &args.operands[..] {
            [] => self.text_of("HOME"),
            [_] if is_back => self.text_of("OLDPWD"),
            [to] => Some(to.text().to_owned()),
            // zsh puts `new` in place of `old` in the directory's path.
            [old, new] if self.is_zsh() => match self.text_of("PWD") {
                Some(here) if here.contains(old.text()) => {
                    Some(here.replacen(old.text(), new.text(), 1))
                }
                _ => return self.end_with(Status::LikelyFails),
            },
            _ => return self.end_with(Status::LikelyFails),
        };
        let path = to.as_deref().unwrap_or_default();
        self.enter(&Destination { path, is_physical: args.has("-P"), was_visited: is_back })
    }

    pub(super) fn pushd(&mut self, args: &[Word]) -> Outcome {
        let mut stack = self.value("DIRSTACK").items();
        // `+1`, `-n` and their like rearrange the stack, which is not followed.
        let has_option =
            args.iter().any(|word| word.text().starts_with(['+', '-']) && word.text() != "--");
        let to = if has_option {
            Word::unknown()
        } else if let Some(to) = Args::leading(args, "").operands.first() {
            to.clone()
        } else {
            stack.pop().map_or_else(Word::unknown, Word::new)
        };
        stack.push(self.state.directory.blurred().logical.text().to_owned());
        let outcome = self.enter(&Destination { path: to.text(), ..Destination::default() });
        with_stack(outcome, stack)
    }

    pub(super) fn popd(&mut self, args: &[Word]) -> Outcome {
        let mut stack = self.value("DIRSTACK").items();
        let Some(top) = stack.pop() else { return self.end_with(Status::LikelyFails) };
        let to = if args.is_empty() { Word::new(top) } else { Word::unknown() };
        let destination =
            Destination { path: to.text(), is_physical: false, was_visited: args.is_empty() };
        with_stack(self.enter(&destination), stack)
    }

    pub(super) fn pwd(&mut self, args: &[Word]) {
        let here = self.state.directory.blurred();
        let path = if Args::parse(args, "").has("-P") { here.physical } else { here.logical };
        self.print(&Stream::text(&format!("{}\n", path.text())));
    }

    fn enter(&mut self, destination: &Destination<'_>) -> Outcome {
        let from = self.state.directory.blurred();
        let to = self.resolve_directory(&from, destination);
        let exists =
            destination.was_visited || self.is_known_directory(&to.physical, &from.physical);
        let will_work = exists && !self.reader.was_removed(&to.physical);

        let mut outcome =
            self.end_with(if will_work { Status::LikelySucceeds } else { Status::Either });
        if let Some(state) = &mut outcome.succeeded {
            state.directory = OneOf::just(to);
            state.forget("PWD");
            state.set("OLDPWD", Value::text(from.logical.text()));
        }
        outcome
    }

    fn resolve_directory(&mut self, from: &Directory, destination: &Destination<'_>) -> Directory {
        let path = destination.path;
        let is_too_long = from.logical.text().len() + path.len() > limits::PATH_BYTES;
        let path = if is_too_long {
            Word::unknown()
        } else {
            self.search_cdpath(Word::new(with_drive(path).as_deref().unwrap_or(path)))
        };
        self.reader.scoped(|reader| {
            if destination.is_physical {
                reader.change_directory(&reader.absolute(&path));
                let physical = reader.scope.directory.clone();
                return Directory { logical: physical.clone(), physical };
            }
            reader.scope.directory = from.logical.clone();
            let logical = Word::new(without_dots(reader.absolute(&path).text()));
            reader.change_directory(&logical);
            Directory { logical, physical: reader.scope.directory.clone() }
        })
    }

    /// The directory that `CDPATH`, or zsh's `cdpath`, makes of a relative path.
    fn search_cdpath(&mut self, path: Word) -> Word {
        let first_name = path.text().split('/').next().unwrap_or_default();
        if matches!(first_name, "" | "." | "..") || is_drive(first_name) {
            return path;
        }
        let mut parents = if self.is_zsh() { self.value("cdpath").items() } else { Vec::new() };
        if let Some(list) = self.text_of("CDPATH") {
            parents.extend(list.split(':').map(str::to_owned));
        }
        let lists_here = parents.iter().any(|parent| parent.is_empty() || parent == ".");
        if parents.is_empty() || (self.is_zsh() && !lists_here && self.reader.is_directory(&path)) {
            return path;
        }
        for parent in parents {
            let parent = Word::new(if parent.is_empty() { "." } else { &parent });
            let candidate = parent.join(path.text());
            if candidate.known().is_none() {
                return Word::unknown();
            }
            if self.reader.is_directory(&candidate) {
                return candidate;
            }
        }
        // Code that ran earlier on the line may have made it in any of them.
        if self.reader.is_directory(&path) { path } else { Word::unknown() }
    }

    /// Whether `directory` is there, as seen by a shell that is in `current`.
    fn is_known_directory(&self, directory: &Word, current: &Word) -> bool {
        let is_above_current = match current.text().strip_prefix(directory.text()) {
            Some(below) => below.is_empty() || below.starts_with('/'),
            None => false,
        };
        if is_above_current && directory.known().is_some() {
            return true;
        }
        let name = directory.text().rsplit('/').next().unwrap_or_default();
        let is_from_mktemp = name.contains(FRESH_HOLE);
        // An earlier write into a directory implies it, but that write may have failed.
        let is_only_implied =
            self.reader.path(directory).is_some_and(|path| self.reader.is_implied(&path));
        is_from_mktemp || (self.reader.is_directory(directory) && !is_only_implied)
    }
}

/// Takes `.` and `..` out of a path by its spelling, as `cd` does.
pub(crate) fn without_dots(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for (at, name) in path.split(std::path::is_separator).enumerate() {
        match name {
            "" | "." if at > 0 => {}
            ".." if names == [""] || matches!(names[..], [top] if is_drive(top)) => {}
            ".." if names.last().is_some_and(|last| *last != ".." && !last.contains(is_hole)) => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    match names[..] {
        [top] if top.is_empty() || is_drive(top) => format!("{top}/"),
        _ => names.join("/"),
    }
}

/// Sets the directory stack, if the change of directory succeeds.
fn with_stack(mut outcome: Outcome, stack: Vec<String>) -> Outcome {
    if let Some(state) = &mut outcome.succeeded {
        state.set("DIRSTACK", Value::list(stack));
    }
    outcome
}
