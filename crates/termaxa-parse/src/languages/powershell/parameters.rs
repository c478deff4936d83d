//! Binds a cmdlet's arguments to its parameters, which have no case and may be abbreviated.

use super::Value;
use crate::Word;
use crate::text::listed;

/// The parameters that take no value. Where an abbreviation fits several, the first is meant.
const SWITCHES: &str = "recurse force whatif confirm append noclobber passthru nonewline wait verbose debug file directory \
    hidden raw container usebasicparsing nonewwindow notypeinformation simplematch casesensitive allmatches quiet \
    list notmatch resolve parent leaf update";
const VALUED: &str = "path literalpath filter include exclude destination destinationpath value name newname itemtype \
    filepath inputobject pattern uri method outfile infile body argumentlist workingdirectory childpath erroraction \
    expandproperty";
const ALIASES: [(&str, &str); 8] = [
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
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        self.value.iter().cloned()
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
        let mut rest = arguments.iter().peekable();
        while let Some(argument) = rest.next() {
            let first = argument.value.first().filter(|_| argument.is_parameter);
            let Some(text) = first.and_then(|word| word.text().strip_prefix('-')) else {
                bound.positional.push(argument.value.clone());
                continue;
            };
            let (short, attached) =
                text.split_once(':').map_or((text, None), |(name, value)| (name, Some(value)));
            let name = full_name(cmdlet, &short.to_lowercase());
            let value = match attached {
                Some("false") => continue,
                Some(value) if !value.is_empty() => {
                    [Word::new(value)].into_iter().chain(argument.words().skip(1)).collect()
                }
                None if listed(SWITCHES, &name) || name == "-" => Vec::new(),
                _ => rest
                    .next_if(|next| !next.is_parameter)
                    .map(|next| next.value.clone())
                    .unwrap_or_default(),
            };
            // `-WhatIf:$x` may be off.
            if name != "whatif" || attached.is_none_or(|value| value == "true") {
                bound.named.push((name, value));
            }
        }
        bound.positional.reverse();
        bound
    }

    pub(super) fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(name, _)| listed(names, name))
    }

    pub(super) fn get(&self, names: &str) -> Option<Value> {
        self.named.iter().find(|(name, _)| listed(names, name)).map(|(_, value)| value.clone())
    }

    /// A parameter by name, or else the next one by position.
    pub(super) fn take(&mut self, names: &str) -> Option<Value> {
        self.get(names).or_else(|| self.positional.pop())
    }

    pub(super) fn rest(&mut self) -> Value {
        self.positional.drain(..).rev().flatten().collect()
    }
}

fn full_name(cmdlet: &str, short: &str) -> String {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == short).map(|(_, name)| *name);
    // Only a listing has the switches `-File` and `-Directory`, and only some have `-PassThru`.
    let fits = |name: &&str| {
        name.starts_with(short)
            && (cmdlet == "get-childitem" || !listed("file directory", name))
            && short != "p"
            && short != "pa"
    };
    let names = || SWITCHES.split_ascii_whitespace().chain(VALUED.split_ascii_whitespace());
    let expands = (cmdlet == "select-object").then_some("expandproperty");
    let usual = ["path", "destination", "value"]
        .into_iter()
        .chain(expands)
        .find(|name| name.starts_with(short));
    alias
        .or(usual)
        .or_else(|| names().find(|name| *name == short).filter(fits))
        .or_else(|| names().find(fits))
        .unwrap_or(short)
        .to_owned()
}
