//! The builtins that fill variables from input.

use crate::languages::bash::Shell;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::state::Value;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::programs::args::Args;
use crate::reader::Source;
use crate::{Via, Word};

/// Longer input is not followed line by line.
const MAX_INPUT_BYTES: usize = 64 << 10;

impl Shell<'_, '_> {
    /// Reads the builtin `read`.
    pub(super) fn read_line(&mut self, args: &[Word]) -> Outcome {
        let valued = if self.is_zsh() { "-d -u" } else { "-a -d -i -n -N -p -t -u" };
        let mut args = Args::parse(args, valued);
        // zsh takes a prompt after the first name, and fills an array under `-A`.
        if let Some(first) = args.operands.first_mut()
            && let Some((name, _prompt)) = first.text().split_once('?')
        {
            *first = Word::new(name);
        }
        let array = if args.has("-A") { args.operands.pop() } else { args.value("-a").cloned() };
        self.is_estimate = true;
        let (mut line, status) = self.take_line(&args);
        if !args.has("-r") {
            line = line.replace('\\', "");
        }
        let separators = self.separators();
        if let Some(array) = array {
            let items = line.split(|c| separators.contains(c)).filter(|item| !item.is_empty());
            self.assign(array.text(), Value::list(items.map(str::to_owned)));
        } else if args.operands.is_empty() {
            self.assign("REPLY", Value::text(&line));
        }
        self.assign_fields(&args.operands, &line, &separators);
        self.end_with(status)
    }

    /// Gives each variable one field of the line, and the last all that is left.
    fn assign_fields(&mut self, names: &[Word], line: &str, separators: &str) {
        // A hole may hold separators, so nobody knows which field is which.
        if names.len() > 1 && line.contains(HOLE) {
            for name in names {
                self.assign(name.text(), Value::text(HOLE));
            }
            return;
        }
        let Some((last, others)) = names.split_last() else { return };
        let blanks: Vec<char> = separators.chars().filter(char::is_ascii_whitespace).collect();
        let mut rest = line.trim_matches(&blanks[..]);
        for name in others {
            let (field, after) = rest.split_once(|c| separators.contains(c)).unwrap_or((rest, ""));
            self.assign(name.text(), Value::text(field));
            rest = after.trim_start_matches(&blanks[..]);
        }
        self.assign(last.text(), Value::text(rest));
    }

    /// Takes a line off the input, and gives it with the status of `read`.
    fn take_line(&mut self, args: &Args) -> (String, Status) {
        let stdin = &mut self.reader.scope.stdin;
        let is_known = stdin.source != Source::None && stdin.text.len() <= MAX_INPUT_BYTES;
        if !is_known || args.has("-n -N -u -k -q") {
            return (HOLE.into(), Status::Either);
        }
        if let Some((line, rest)) = stdin.text.split_once(delimiter(args)) {
            let line = line.to_owned();
            stdin.text = rest.into();
            return (line, Status::LikelySucceeds);
        }
        // `read` fails at the end of its input, but still assigns what it found.
        let status = if stdin.text.is_empty() {
            Status::Fails
        } else if stdin.text.contains(is_hole) {
            Status::Either
        } else {
            Status::LikelyFails
        };
        (stdin.text.to_string(), status)
    }

    pub(super) fn mapfile(&mut self, args: &[Word]) {
        let args = Args::parse(args, "-d -n -O -s -u -C -c");
        if let Some(callback) = args.value("-C") {
            self.reader.run_shell(&format!("{} {HOLE}", callback.text()), Via::Eval);
        }
        self.is_estimate = true;
        let stdin = &self.reader.scope.stdin;
        let text = if stdin.source == Source::None || args.has("-u -s -O") {
            HOLE.to_string()
        } else {
            stdin.text.to_string()
        };
        let lines = Value::list(text.split_terminator(delimiter(&args)).map(str::to_owned));
        self.assign(args.operands.first().map_or("MAPFILE", Word::text), lines);
    }

    pub(super) fn getopts(&mut self, args: &[Word]) -> Outcome {
        let first = match args.get(2) {
            Some(given) => Some(given.text().to_owned()),
            None => self.text_of("@"),
        };
        let may_have_option =
            first.is_some_and(|it| it.starts_with('-') || it.starts_with(is_hole));
        if !may_have_option {
            self.assign("OPTIND", Value::text("1"));
            return self.end_with(Status::Fails);
        }
        if let Some(name) = args.get(1) {
            self.assign(name.text(), Value::text(NAME_HOLE));
        }
        self.assign("OPTARG", Value::text(HOLE));
        self.assign("OPTIND", Value::text(NAME_HOLE));
        self.end_with(Status::Either)
    }
}

/// What ends a line. `-d ''` means a NUL.
fn delimiter(args: &Args) -> char {
    match args.value("-d") {
        Some(word) => word.text().chars().next().unwrap_or('\0'),
        None => '\n',
    }
}
