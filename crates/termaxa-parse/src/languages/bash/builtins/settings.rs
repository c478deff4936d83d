//! `set`, `shopt` and `shift`: the shell's options and its positional parameters.

use crate::Word;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::state::{Setting, Value};
use crate::languages::bash::{Dialect, Shell};
use crate::model::word::{HOLE, is_hole};
use crate::programs::args::Args;
use crate::reader::Stream;

#[derive(Clone, Copy)]
pub(super) enum Switch {
    On,
    Off,
}

impl Switch {
    fn reversed(self) -> Self {
        match self {
            Self::On => Self::Off,
            Self::Off => Self::On,
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn set(&mut self, args: &[Word]) {
        if args.is_empty() {
            return self.print(&Stream::unknown());
        }
        let mut rest = args;
        while let [word, after @ ..] = rest
            && let Some(letters) = word.text().strip_prefix(['-', '+'])
        {
            rest = after;
            if word.text() == "--" {
                return self.assign("@", Value::of_words(rest));
            }
            let switch = if word.text().starts_with('-') { Switch::On } else { Switch::Off };
            for letter in letters.chars() {
                self.switch(&letter.to_string(), switch);
            }
            // `-o` takes the long name of an option.
            if letters.ends_with('o')
                && let [name, after @ ..] = rest
            {
                self.switch(name.text(), switch);
                rest = after;
            }
        }
        if !rest.is_empty() {
            self.assign("@", Value::of_words(rest));
        }
    }

    /// Reads zsh's `setopt` or `unsetopt`.
    pub(super) fn setopt(&mut self, args: &[Word], switch: Switch) {
        for option in &Args::parse(args, "").operands {
            self.switch(option.text(), switch);
        }
    }

    pub(super) fn shopt(&mut self, args: &[Word]) {
        let args = Args::parse(args, "");
        if !args.has("-s -u") {
            return;
        }
        let switch = if args.has("-u") { Switch::Off } else { Switch::On };
        for option in &args.operands {
            self.switch(option.text(), switch);
        }
    }

    fn switch(&mut self, option: &str, switch: Switch) {
        // An unknown option may turn off any setting under which less happens.
        if option.contains(is_hole) {
            self.state.settings -= Setting::ExitOnError | Setting::NoGlob;
            return;
        }
        // zsh ignores case and underscores in a long name. In both shells `no` reverses it.
        let is_long = option.len() > 1;
        let name = if is_long { option.to_lowercase().replace('_', "") } else { option.to_owned() };
        let (name, switch) = match name.strip_prefix("no") {
            Some(name) => (name, switch.reversed()),
            None => (name.as_str(), switch),
        };
        let (setting, switch) = match (name, self.dialect) {
            ("e" | "errexit", _) => (Setting::ExitOnError, switch),
            ("a" | "allexport", _) => (Setting::ExportAll, switch),
            ("f", Dialect::Bash) | ("F", Dialect::Zsh) => (Setting::NoGlob, switch),
            ("glob", _) => (Setting::NoGlob, switch.reversed()),
            ("dotglob" | "globdots", _) => (Setting::DotGlob, switch),
            ("caseglob" | "casematch", _) => (Setting::CaselessGlob, switch.reversed()),
            ("extendedglob", _) => (Setting::ExtendedGlob, switch),
            ("shwordsplit", _) => (Setting::SplitValues, switch),
            ("globsubst", _) => (Setting::GlobValues, switch),
            ("ksharrays", _) => (Setting::KshArrays, switch),
            _ => return,
        };
        match switch {
            Switch::On => self.state.settings |= setting,
            Switch::Off => self.state.settings -= setting,
        }
    }

    pub(super) fn shift(&mut self, args: &[Word]) -> Outcome {
        let count = match args.first() {
            Some(word) => word.text().parse::<usize>().ok(),
            None => Some(1),
        };
        let items = self.value("@").items();
        let known = items.iter().take_while(|item| !item.starts_with(HOLE)).count();
        let mut remaining = Vec::new();
        match count {
            Some(count) if count <= known => remaining.extend(items.into_iter().skip(count)),
            Some(_) if known == items.len() => return self.end_with(Status::Fails),
            // An unknown argument may be several, so it is never shifted away for good.
            _ => {
                remaining.push(HOLE.to_string());
                remaining.extend(items.into_iter().skip(known + 1));
            }
        }
        self.state.set("@", Value::list(remaining));
        self.end_with(Status::LikelySucceeds)
    }
}
