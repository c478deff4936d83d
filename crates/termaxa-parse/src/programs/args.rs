//! Splits a program's arguments into options and operands, as getopt does.

use crate::Word;
use crate::text::listed;

/// How a program spells its options. Every list is names with spaces between: `"-o --output"`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax<'a> {
    /// The options that take a value.
    pub(crate) valued: &'a str,
    /// `-name` is one option and not four, as in Go programs.
    pub(crate) single_dash: bool,
    /// Options end at the first operand, as for a wrapper or a subcommand.
    pub(crate) stop_at_operand: bool,
}

/// Arguments, split. An option that is not known to take a value takes one only after `=`.
#[derive(Debug, Default)]
pub(crate) struct Args {
    pub(crate) options: Vec<(String, Option<Word>)>,
    pub(crate) operands: Vec<Word>,
    /// How many operands came before `--`, if there was one.
    pub(crate) dash_dash: Option<usize>,
}

impl Args {
    /// Splits GNU style: options may follow operands, and short ones cluster.
    pub(crate) fn parse(words: &[Word], valued: &str) -> Self {
        Self::parse_with(words, Syntax { valued, ..Syntax::default() })
    }

    /// Splits up to the first operand. That and all after it are the operands.
    pub(crate) fn leading(words: &[Word], valued: &str) -> Self {
        Self::parse_with(words, Syntax { valued, stop_at_operand: true, ..Syntax::default() })
    }

    /// Splits GNU style, and takes the start of a long option for the one in `valued` or `flags`
    /// that it alone begins: `--rec` for `--recursive`.
    pub(crate) fn abbreviated(words: &[Word], valued: &str, flags: &str) -> Self {
        let known = || valued.split_ascii_whitespace().chain(flags.split_ascii_whitespace());
        Self::split(words, Syntax { valued, ..Syntax::default() }, |start| {
            let mut names = known().filter(|name| name.starts_with(start));
            let only = names.next().filter(|_| names.next().is_none());
            only.unwrap_or(start).to_owned()
        })
    }

    pub(crate) fn parse_with(words: &[Word], syntax: Syntax<'_>) -> Self {
        Self::split(words, syntax, str::to_owned)
    }

    fn split(words: &[Word], syntax: Syntax<'_>, in_full: impl Fn(&str) -> String) -> Self {
        let mut args = Self::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let text = word.text();
            if text == "--" {
                args.dash_dash = Some(args.operands.len());
                break;
            } else if text == "-" || !text.starts_with('-') {
                args.operands.push(word.clone());
                if syntax.stop_at_operand {
                    break;
                }
            } else if text.starts_with("--") || syntax.single_dash {
                let (name, value) = text.split_once('=').unzip();
                let name = in_full(name.unwrap_or(text));
                let next = || listed(syntax.valued, &name).then(|| rest.next().cloned()).flatten();
                let value = value.map(Word::new).or_else(next);
                args.options.push((name, value));
            } else {
                args.push_cluster(&text[1..], syntax.valued, &mut rest);
            }
        }
        args.operands.extend(rest.cloned());
        args
    }

    fn push_cluster<'a>(
        &mut self,
        letters: &str,
        valued: &str,
        rest: &mut impl Iterator<Item = &'a Word>,
    ) {
        for (at, letter) in letters.char_indices() {
            let name = format!("-{letter}");
            if listed(valued, &name) {
                let attached = &letters[at + letter.len_utf8()..];
                let value = if attached.is_empty() {
                    rest.next().cloned()
                } else {
                    Some(Word::new(attached))
                };
                self.options.push((name, value));
                return;
            }
            self.options.push((name, None));
        }
    }

    /// Whether any of these options is given.
    pub(crate) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    /// Whether one of `names` is given, and none of `opposites` after it.
    pub(crate) fn has_last(&self, names: &str, opposites: &str) -> bool {
        let mut given = self.options.iter().map(|(name, _)| name);
        given
            .rfind(|name| listed(names, name) || listed(opposites, name))
            .is_some_and(|name| listed(names, name))
    }

    /// The operands from this index on, less the `-` that stands for standard input or output.
    pub(crate) fn files(&self, from: usize) -> impl Iterator<Item = &Word> {
        self.operands.iter().skip(from).filter(|word| word.text() != "-")
    }

    /// The values of these options, in order.
    pub(crate) fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        self.options
            .iter()
            .filter(|(name, _)| listed(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// The last value of these options.
    pub(crate) fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).last()
    }

    /// The text of an operand, or `""`.
    pub(crate) fn operand(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", Word::text)
    }
}
