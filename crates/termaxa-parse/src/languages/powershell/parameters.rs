//! Binds a cmdlet's arguments to its parameters, which have no case and may be abbreviated.

use std::collections::HashSet;

use super::{Value, lowercase};
use crate::Word;
use crate::text::listed;

/// The parameters that take no value. Where an abbreviation fits several, the first is meant.
const SWITCHES: &str = "recurse force whatif confirm append noclobber passthru nonewline wait \
    verbose debug file directory hidden raw container usebasicparsing nonewwindow \
    notypeinformation simplematch casesensitive allmatches quiet list notmatch resolve parent leaf \
    update";
/// More of them, which an abbreviation stands for only if it fits nothing else.
const RARE_SWITCHES: &str = "asbytestream noheader useculture includetypeinformation followsymlink \
    readonly system usetransaction noenumerate noemphasis useminimalheader";
const VALUED: &str = "path literalpath filter include exclude destination destinationpath value \
    name newname itemtype filepath inputobject pattern uri method outfile infile body argumentlist \
    workingdirectory childpath erroraction expandproperty";
const ALIASES: &[(&str, &str)] = &[
    ("ad", "directory"),
    ("af", "file"),
    ("ah", "hidden"),
    ("ar", "readonly"),
    ("cf", "confirm"),
    ("db", "debug"),
    ("vb", "verbose"),
    ("nooverwrite", "noclobber"),
    ("nti", "notypeinformation"),
    ("lp", "literalpath"),
    ("pspath", "literalpath"),
    ("wi", "whatif"),
    ("ea", "erroraction"),
    ("type", "itemtype"),
    ("args", "argumentlist"),
    ("target", "value"),
    ("s", "recurse"),
];

/// One argument. Commas make several values of it.
pub(super) struct Argument {
    pub(super) is_parameter: bool,
    pub(super) value: Value,
}

impl Argument {
    /// What follows the dash, if it is a parameter: `Name`, or `Name:value`.
    pub(super) fn parameter_text(&self) -> Option<&str> {
        if !self.is_parameter {
            return None;
        }
        self.value.first()?.text().strip_prefix('-').filter(|name| !name.is_empty())
    }

    /// What follows `-Name:`. With `-Name:$list`, each of its values starts so.
    fn attached_value(&self, name: &str) -> Value {
        let start = format!("-{name}:");
        if !self.value.first().is_some_and(|first| first.text().starts_with(&start)) {
            return Vec::new();
        }
        let texts =
            self.value.iter().map(|word| word.text().strip_prefix(&start).unwrap_or(word.text()));
        texts.filter(|text| !text.is_empty()).map(Word::new).collect()
    }
}

#[derive(Default)]
pub(super) struct Parameters {
    named: Vec<(String, Value)>,
    /// In reverse order.
    positional: Vec<Value>,
}

impl Parameters {
    pub(super) fn bind(cmdlet: &str, arguments: &[Argument]) -> Self {
        let mut bound = Self::default();
        let mut given = HashSet::new();
        let mut rest = arguments.iter().peekable();
        while let Some(argument) = rest.next() {
            let Some(text) = argument.parameter_text() else {
                bound.positional.push(argument.value.clone());
                continue;
            };
            let written = text.split(':').next().unwrap_or(text);
            let name = full_name(cmdlet, &written.to_lowercase());
            let is_switch = listed(SWITCHES, &name)
                || listed(RARE_SWITCHES, &name)
                || (cmdlet == "get-childitem" && name == "name");
            let has_colon = text.contains(':');
            let takes_value = has_colon || !(is_switch || name == "-");
            let mut value = argument.attached_value(written);
            if takes_value
                && value.is_empty()
                && let Some(next) = rest.next_if(|next| !next.is_parameter)
            {
                value.clone_from(&next.value);
            }
            let is_first = given.insert(name.clone());
            let is_off = has_colon && is_only(&value, "false");
            // `-WhatIf:$x` may be off, and then the command really runs.
            let may_be_off = name == "whatif" && has_colon && !is_only(&value, "true");
            if is_first && !is_off && !may_be_off {
                bound.named.push((name, value));
            }
        }
        bound.positional.reverse();
        bound
    }

    pub(super) fn add(&mut self, name: &str, value: Value) {
        self.named.push((name.to_owned(), value));
    }

    /// Adds to `-Path`, or to the argument that stands for it, what `more` finds for each of its paths.
    pub(super) fn widen_path(&mut self, more: impl FnMut(&Word) -> Value) {
        if self.has("literalpath") {
            return;
        }
        let named = self.named.iter_mut().find(|(name, _)| listed("path filepath", name));
        let Some(paths) = named.map(|(_, paths)| paths).or(self.positional.last_mut()) else {
            return;
        };
        let found: Value = paths.iter().flat_map(more).collect();
        paths.extend(found);
    }

    pub(super) fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(name, _)| listed(names, name))
    }

    pub(super) fn get(&self, names: &str) -> Option<Value> {
        self.named.iter().find(|(name, _)| listed(names, name)).map(|(_, value)| value.clone())
    }

    /// The value of a parameter that takes a keyword, in lower case, or `""`.
    pub(super) fn keyword(&self, names: &str) -> String {
        lowercase(&self.get(names).unwrap_or_default())
    }

    /// Whether the cmdlet is only asked what it would do, or for its help.
    pub(super) fn is_dry_run(&self) -> bool {
        self.has("whatif ?")
    }

    /// A parameter by name, or else by position, or else what is piped in.
    pub(super) fn take_or_piped(&mut self, names: &str, input: Option<&[Word]>) -> Option<Value> {
        self.take(names).or_else(|| input.map(<[Word]>::to_vec))
    }

    /// A parameter by name, or else the next one by position.
    pub(super) fn take(&mut self, names: &str) -> Option<Value> {
        self.get(names).or_else(|| self.positional.pop())
    }

    /// All that is left of the positional arguments.
    pub(super) fn rest(&mut self) -> Value {
        self.positional.drain(..).rev().flatten().collect()
    }
}

/// Whether a value is this text, whichever branches were taken.
fn is_only(value: &[Word], text: &str) -> bool {
    !value.is_empty() && value.iter().all(|word| word.text() == text)
}

/// The parameter that an abbreviation stands for. One that is not known stays as it is.
fn full_name(cmdlet: &str, short: &str) -> String {
    if let Some((_, name)) = ALIASES.iter().find(|(alias, _)| *alias == short) {
        return (*name).to_owned();
    }
    // The commonest come first, so that `-p` is `-Path` and not `-PassThru`.
    let mut names = vec!["path", "destination", "value"];
    if cmdlet == "select-object" {
        names.push("expandproperty");
    }
    if let Some(name) = names.iter().find(|name| name.starts_with(short)) {
        return (*name).to_owned();
    }

    let lists = [SWITCHES, VALUED, RARE_SWITCHES];
    let mut names: Vec<_> = lists.iter().flat_map(|list| list.split_ascii_whitespace()).collect();
    // Only a listing has the switches `-File` and `-Directory`.
    if cmdlet != "get-childitem" {
        names.retain(|name| !matches!(*name, "file" | "directory"));
    }
    if names.contains(&short) {
        return short.to_owned();
    }
    names.into_iter().find(|name| name.starts_with(short)).unwrap_or(short).to_owned()
}
