//! The builtins that fill variables from input.

use crate::languages::bash::Shell;
use crate::languages::bash::state::{Outcome, Status, Value};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::programs::args::Args;
use crate::reader::Source;
use crate::{Via, Word};

/// Longer input is not followed line by line.
const INPUT_BYTES: usize = 64 << 10;

impl Shell<'_, '_> {
    pub(super) fn read_line(&mut self, args: &[Word]) -> Outcome {
        let args = Args::parse(args, "-a -d -i -n -N -p -t -u");
        self.is_estimate = true;
        let line = (!args.has("-n -N -u")).then(|| self.take_line(delimiter(&args))).flatten();
        let (mut line, status) = line.unwrap_or((HOLE.into(), Status::Either));
        if !args.has("-r") {
            line = line.replace('\\', "");
        }
        let separators = self.separators();
        let is_separator = |c| separators.contains(c);
        let is_blank = |c: char| c.is_ascii_whitespace() && separators.contains(c);
        if let Some(array) = args.value("-a") {
            let items = line.split(is_separator).filter(|item| !item.is_empty());
            self.assign(array.text(), Value::list(items.map(str::to_owned)));
        } else if args.operands.is_empty() {
            self.assign("REPLY", Value::text(&line));
        }
        let mut rest = line.trim_matches(is_blank);
        for (at, name) in args.operands.iter().enumerate() {
            let is_last = at + 1 == args.operands.len();
            let (field, after) =
                rest.split_once(is_separator).filter(|_| !is_last).unwrap_or((rest, ""));
            let is_vague = args.operands.len() > 1 && line.contains(HOLE);
            self.assign(name.text(), if is_vague { Value::text(HOLE) } else { Value::text(field) });
            rest = after.trim_start_matches(is_blank);
        }
        self.ends(status)
    }

    /// Takes a line off the input, if the input is known well enough.
    fn take_line(&mut self, delimiter: char) -> Option<(String, Status)> {
        let stdin = &mut self.reader.scope.stdin;
        if stdin.source == Source::None || stdin.text.len() > INPUT_BYTES {
            return None;
        }
        let Some((line, rest)) = stdin.text.split_once(delimiter) else {
            let status =
                if stdin.text.contains(is_hole) { Status::Either } else { Status::Likely(false) };
            return (!stdin.text.is_empty())
                .then(|| (stdin.text.to_string(), status))
                .or(Some((String::new(), Status::Certain(false))));
        };
        let line = line.to_owned();
        stdin.text = rest.into();
        Some((line, Status::Likely(true)))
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
        let given =
            if args.len() > 2 { Word::list(&args[2..]) } else { self.value("@").items().join(" ") };
        if !given.starts_with(['-', HOLE, '$', '…']) {
            self.assign("OPTIND", Value::text("1"));
            return self.ends(Status::Certain(false));
        }
        if let Some(name) = args.get(1) {
            self.assign(name.text(), Value::text(NAME_HOLE));
        }
        self.assign("OPTARG", Value::text(HOLE));
        self.assign("OPTIND", Value::text(NAME_HOLE));
        self.ends(Status::Either)
    }
}

fn delimiter(args: &Args) -> char {
    args.value("-d").map_or('\n', |word| word.text().chars().next().unwrap_or('\0'))
}
