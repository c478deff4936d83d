//! Splits a program's arguments into options and operands, as getopt does.

use crate::Word;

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

    pub(crate) fn parse_with(words: &[Word], syntax: Syntax<'_>) -> Self {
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
                args.options.push(match text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(Word::new(value))),
                    None if listed(syntax.valued, text) => (text.to_owned(), rest.next().cloned()),
                    None => (text.to_owned(), None),
                });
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

/// Whether `name` is in a list with spaces between its names.
pub(crate) fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}
