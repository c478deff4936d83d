//! The builtins that only zsh has, and those that do something else there.

use super::settings::Switch;
use crate::languages::bash::Shell;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::state::{Setting, Value};
use crate::languages::bash::syntax::{Token, decode_echo_escapes};
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::reader::Stream;
use crate::text::listed;
use crate::{Via, Word, programs};

const OWN: &str = "- emulate float integer print unsetopt zmv";
/// The builtins that change nothing that a later command's effects depend on.
const INERT: &str = "bindkey compdef compinit functions limit unfunction unhash unlimit where \
    zle zmodload zstyle";
/// The commands that bash also has, or takes for programs, and after which the two may part ways.
const DIFFERING: &str =
    ". alias builtin command eval foreach hash noglob repeat set setopt source trap";

pub(super) fn is_own_builtin(name: &str) -> bool {
    listed(OWN, name) || listed(INERT, name)
}

/// Whether a command of this name may do something else in zsh than in bash, whatever its words.
pub(crate) fn differs_in_zsh(name: &str) -> bool {
    is_own_builtin(name) || listed(DIFFERING, name) || name.starts_with("zf_")
}

impl Shell<'_, '_> {
    /// Reads a builtin, or gives `None` for one that does the same in bash.
    pub(super) fn zsh_builtin(&mut self, tokens: &[Token], words: &[Word]) -> Option<Outcome> {
        let (name, args) = words.split_first()?;
        match (name.text(), args) {
            ("echo", _) => {
                return Some(self.program(&[&[name.clone(), Word::new("-e")], args].concat()));
            }
            ("-", _) => return Some(self.wrapper("exec", args)),
            ("emulate", _) => return Some(self.emulate(args)),
            ("print", _) => self.print_arguments(args),
            ("unsetopt", _) => self.setopt(args, Switch::Off),
            ("integer" | "float", _) => {
                self.declare("typeset", tokens, &[&[Word::new("-i")], args].concat());
            }
            ("set", [option, array, items @ ..]) if option.text() == "-A" => {
                self.assign(array.text(), Value::of_words(items));
            }
            ("hash", [option, names @ ..])
                if option.text().contains('d') && option.text().starts_with('-') =>
            {
                self.name_directories(names);
            }
            ("zmv", _) => self.zmv(args),
            (name, _) if listed(INERT, name) => self.print(&Stream::unknown()),
            (name, _) => {
                // The module `zsh/files` has `zf_rm` and its like.
                let program = Word::new(name.strip_prefix("zf_")?);
                return Some(self.program(&[&[program], args].concat()));
            }
        }
        Some(self.end_with(Status::LikelySucceeds))
    }

    /// `hash -d NAME=PATH` makes `~NAME` a path. It is kept as a variable that no text can spell.
    fn name_directories(&mut self, definitions: &[Word]) {
        for definition in definitions {
            if let Some((name, path)) = definition.text().split_once('=') {
                let path = self.reader.expand_home(&Word::new(path));
                self.state.set(&format!("~{name}"), Value::text(path.text()));
            }
        }
    }

    /// Whether this is bash, and the line has tried to `autoload` this function of zsh's.
    pub(in crate::languages::bash) fn lacks_zsh_function(&self, name: &Word) -> bool {
        if self.is_zsh() || !is_own_builtin(name.text()) {
            return false;
        }
        let mut steps = self.reader.recent_steps();
        steps.any(|step| step.program.as_deref() == Some("autoload") && step.words.contains(name))
    }

    /// `emulate sh` takes on the ways of bash, for good or only for the code after `-c`.
    fn emulate(&mut self, args: &[Word]) -> Outcome {
        let args = Args::parse(args, "-c -o");
        let before = self.state.settings;
        let like_bash = Setting::SplitValues | Setting::GlobValues | Setting::KshArrays;
        match args.operand(0) {
            "" => {}
            "zsh" => self.state.settings -= like_bash,
            _ => self.state.settings |= like_bash,
        }
        self.setopt(&args.values("-o").cloned().collect::<Vec<_>>(), Switch::On);
        let Some(code) = args.value("-c") else { return self.end_with(Status::LikelySucceeds) };
        let mut outcome = self.through(Via::Eval, |shell| shell.text(code.text()));
        for state in outcome.states() {
            state.settings = before;
        }
        outcome
    }

    /// Reads the builtin `print`.
    fn print_arguments(&mut self, args: &[Word]) {
        let args = Args::leading(args, "-C -f -u -v -x -X");
        let mut text = match args.value("-f") {
            Some(format) => {
                programs::printf(&[std::slice::from_ref(format), &args.operands].concat())
            }
            None => printed_text(&args),
        };
        // These sort the words, put them in columns or expand them as a prompt.
        if args.has("-a -c -C -D -m -o -O -P") {
            text = Stream::unknown().text.to_string();
        }
        match args.value("-v") {
            Some(variable) => {
                self.assign(variable.text(), Value::text(text.trim_end_matches('\n')))
            }
            None => self.print(&Stream::text(&text)),
        }
    }

    /// `zmv 'PATTERN' 'NEW'` renames each match to a name that is made from its parts.
    fn zmv(&mut self, args: &[Word]) {
        let args = Args::leading(args, "-o -p -P");
        let [pattern, template] = &args.operands[..] else { return };
        if args.has("-n") {
            return;
        }
        // The new names are not worked out, so the project is checkpointed.
        self.reader.run_code("zmv");
        let settings = self.state.settings;
        self.state.settings |= Setting::ExtendedGlob;
        // A group at the end of the pattern would be taken for qualifiers, unless some follow it.
        let qualifiers = if args.has("-Q") { "" } else { "(N)" };
        let sources =
            self.zsh_glob(&format!("{}{qualifiers}", pattern.text().replace("(**/)", "**/")));
        self.state.settings = settings;

        for source in sources.into_iter().map(Word::new) {
            // Only under `-f` may a new name be one that is taken.
            let unknown = if args.has("-f") { NAME_HOLE.into() } else { self.reader.fresh_name() };
            let destination = Word::new(fill_in(template.text(), &unknown));
            if let Some(program) = args.value("-p -P") {
                self.reader.run(&[program.clone(), source, destination]);
            } else if args.has("-C -L") {
                self.reader.copy(&source, &destination);
            } else {
                self.reader.rename(&source, &destination);
            }
        }
    }
}

fn printed_text(args: &Args) -> String {
    let mut separator = " ";
    let mut end = "\n";
    if args.has("-N") {
        separator = "\0";
        end = "\0";
    } else if args.has("-l") {
        separator = "\n";
    }
    if args.has("-n") {
        end = "";
    }
    let texts: Vec<_> = args.operands.iter().map(Word::text).collect();
    let text = texts.join(separator) + end;
    if args.has("-r -R") { text } else { decode_echo_escapes(&text) }
}

/// A path in which each name that holds a parameter or a wildcard is `unknown` up to its extension.
fn fill_in(template: &str, unknown: &str) -> String {
    let mut names = Vec::new();
    for name in template.split('/') {
        if !name.contains(['$', '*', '}']) {
            names.push(name.to_owned());
            continue;
        }
        let (_, extension) = name.rsplit_once('.').unwrap_or_default();
        let is_plain = !extension.is_empty() && extension.chars().all(char::is_alphanumeric);
        names.push(if is_plain { format!("{unknown}.{extension}") } else { unknown.into() });
    }
    names.join("/")
}
