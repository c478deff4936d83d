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
        let syntax = Syntax { valued, ..Syntax::default() };
        Self::split(words, syntax, |start| complete(start, &[valued, flags]).to_owned())
    }

    /// Splits as Go programs do, where `-name` is one option.
    pub(crate) fn single_dash(words: &[Word], valued: &str) -> Self {
        Self::parse_with(words, Syntax { valued, single_dash: true, ..Syntax::default() })
    }

    pub(crate) fn parse_with(words: &[Word], syntax: Syntax<'_>) -> Self {
        Self::split(words, syntax, str::to_owned)
    }

    /// `in_full` gives the full name of a long option.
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
                let option = match text.split_once('=') {
                    Some((name, value)) => (in_full(name), Some(Word::new(value))),
                    None => {
                        let name = in_full(text);
                        let value = if listed(syntax.valued, &name) { rest.next() } else { None };
                        (name, value.cloned())
                    }
                };
                args.options.push(option);
            } else {
                args.push_cluster(&text[1..], syntax.valued, &mut rest);
            }
        }
        args.operands.extend(rest.cloned());
        args
    }

    /// Adds short options such as `-xzf`. One that takes a value takes the letters after it, or
    /// else the next word.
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
        let last = self.names().rfind(|name| listed(names, name) || listed(opposites, name));
        last.is_some_and(|name| listed(names, name))
    }

    /// Whether a flag is given, and not switched off as in `--dry-run=false`.
    pub(crate) fn is_on(&self, names: &str) -> bool {
        match self.options.iter().rfind(|(name, _)| listed(names, name)) {
            Some((_, Some(value))) => !listed("false none 0", value.text()),
            Some((_, None)) => true,
            None => false,
        }
    }

    /// The name of each option that is given, in order.
    pub(crate) fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.options.iter().map(|(name, _)| name.as_str())
    }

    /// The operands, less the `-` that stands for standard input or output.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Word> {
        self.files_after(0)
    }

    /// The same as [`Self::files`], for a program whose first `count` operands are something else.
    pub(crate) fn files_after(&self, count: usize) -> impl Iterator<Item = &Word> {
        self.operands_after(count).iter().filter(|word| word.text() != "-")
    }

    /// The values of these options, less the `-` that stands for standard input or output.
    pub(crate) fn file_values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        self.values(names).filter(|word| word.text() != "-")
    }

    /// The operands, less the first `count`.
    pub(crate) fn operands_after(&self, count: usize) -> &[Word] {
        self.operands.get(count..).unwrap_or_default()
    }

    /// The operands before `--`, which is all of them if there is none.
    pub(crate) fn before_dashes(&self) -> &[Word] {
        &self.operands[..self.dash_dash.unwrap_or(self.operands.len())]
    }

    /// The operands after `--`, which is none of them if there is none.
    pub(crate) fn after_dashes(&self) -> &[Word] {
        self.operands_after(self.before_dashes().len())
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

/// The one option in these lists that begins with `start`. With none or several, `start` itself.
fn complete<'a>(start: &'a str, lists: &[&'a str]) -> &'a str {
    let names = lists.iter().flat_map(|list| list.split_ascii_whitespace());
    let mut candidates = names.filter(|name| name.starts_with(start));
    match (candidates.next(), candidates.next()) {
        (Some(only), None) => only,
        _ => start,
    }
}
