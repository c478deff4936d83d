//! Splits a program's arguments into options and operands, as getopt does.

use crate::Word;
use crate::text::listed;

/// How a program spells its options. Every list is names with spaces between: `"-o --output"`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax<'a> {
    /// The options that take a value.
    pub(crate) valued: &'a str,
    /// The options that are known to take none. Any other option is in doubt.
    pub(crate) flags: &'a str,
    /// The start of a long option stands for the one that it alone begins: `--rec` for `--recursive`.
    pub(crate) abbreviates: bool,
    /// `-name` is one option and not four, as in Go programs.
    pub(crate) single_dash: bool,
    /// Options end at the first operand, as for a wrapper or a subcommand.
    pub(crate) stop_at_operand: bool,
}

/// How many options in doubt are tried in every combination. Later ones go with the last of these.
const MOST_DOUBTS: u32 = 4;

/// Arguments, split. An option that is not known to take a value takes one only after `=`, except in
/// [`Args::other_readings`].
#[derive(Debug, Default)]
pub(crate) struct Args {
    pub(crate) options: Vec<(String, Option<Word>)>,
    pub(crate) operands: Vec<Word>,
    /// How many operands came before `--`, if there was one.
    pub(crate) dash_dash: Option<usize>,
    /// How many operands came before each option.
    operands_before: Vec<usize>,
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

    /// Splits GNU style, with [`Syntax::abbreviates`].
    pub(crate) fn abbreviated(words: &[Word], valued: &str, flags: &str) -> Self {
        Self::parse_with(words, Syntax { valued, flags, abbreviates: true, ..Syntax::default() })
    }

    /// Splits as Go programs do, where `-name` is one option.
    pub(crate) fn single_dash(words: &[Word], valued: &str) -> Self {
        Self::parse_with(words, Syntax { valued, single_dash: true, ..Syntax::default() })
    }

    pub(crate) fn parse_with(words: &[Word], syntax: Syntax<'_>) -> Self {
        Splitter::new(words, syntax, 0).split()
    }

    /// What else the words may mean, if some of the options in doubt take the word after them.
    pub(crate) fn other_readings(words: &[Word], syntax: Syntax<'_>) -> Vec<Self> {
        let mut all_valued = Splitter::new(words, syntax, u32::MAX);
        all_valued.split();
        let combinations = 1 << all_valued.doubts.min(MOST_DOUBTS);

        let mut readings: Vec<Self> = Vec::new();
        for guesses in 1..combinations {
            let mut splitter = Splitter::new(words, syntax, guesses);
            let reading = splitter.split();
            // Options may end at an operand before a guess is reached, and then it changes nothing.
            let uses_every_guess = guesses >> splitter.doubts.min(MOST_DOUBTS) == 0;
            if uses_every_guess {
                readings.push(reading);
            }
        }
        readings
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

    /// Whether a flag is given, and not switched off as in `--dry-run=false` or `--no-dry-run`.
    pub(crate) fn is_on(&self, names: &str) -> bool {
        let mut options = self.options.iter();
        match options.rfind(|(name, _)| listed(names, name) || is_negation(names, name)) {
            Some((name, _)) if !listed(names, name) => false,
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

    /// The values of these options, each with the number of operands before it.
    pub(crate) fn values_among_operands(&self, names: &str) -> Vec<(&Word, usize)> {
        let mut values = Vec::new();
        for ((name, value), before) in self.options.iter().zip(&self.operands_before) {
            if listed(names, name)
                && let Some(value) = value
            {
                values.push((value, *before));
            }
        }
        values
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

fn is_negation(names: &str, option: &str) -> bool {
    option.strip_prefix("--no-").is_some_and(|name| listed(names, &format!("--{name}")))
}

impl Syntax<'_> {
    /// Whether an option is listed. A number, as in `head -5`, counts as listed.
    pub(crate) fn knows(&self, option: &str) -> bool {
        let is_number = option.trim_start_matches('-').chars().all(|c| c.is_ascii_digit());
        is_number || listed(self.valued, option) || listed(self.flags, option)
    }

    /// The one listed option that begins with `start`. With none or several, `start` itself.
    fn in_full(&self, start: &str) -> String {
        if !self.abbreviates {
            return start.to_owned();
        }
        let names = self.valued.split_ascii_whitespace().chain(self.flags.split_ascii_whitespace());
        let mut candidates = names.filter(|name| name.starts_with(start));
        match candidates.next() {
            Some(first) if candidates.all(|other| other == first) => first.to_owned(),
            _ => start.to_owned(),
        }
    }
}

/// One way through a command line.
struct Splitter<'a> {
    rest: &'a [Word],
    syntax: Syntax<'a>,
    /// A bit for each option in doubt, from the lowest up, which is set if it takes a value.
    guesses: u32,
    /// How many options in doubt have been met.
    doubts: u32,
}

impl<'a> Splitter<'a> {
    fn new(words: &'a [Word], syntax: Syntax<'a>, guesses: u32) -> Self {
        Self { rest: words, syntax, guesses, doubts: 0 }
    }

    fn split(&mut self) -> Args {
        let mut args = Args::default();
        while let Some(word) = self.rest.split_off_first() {
            let text = word.text();
            if text == "--" {
                args.dash_dash = Some(args.operands.len());
                break;
            } else if text == "-" || !text.starts_with('-') {
                args.operands.push(word.clone());
                if self.syntax.stop_at_operand {
                    break;
                }
            } else if text.starts_with("--") || self.syntax.single_dash {
                args.options.push(self.long_option(text));
            } else if text.len() > 2 && listed(self.syntax.flags, text) {
                // It is listed whole, as `-uall` is, so its letters are no cluster.
                args.options.push((text.to_owned(), None));
            } else {
                self.push_cluster(&text[1..], &mut args);
            }
            args.operands_before.resize(args.options.len(), args.operands.len());
        }
        args.operands.extend_from_slice(self.rest);
        args
    }

    fn long_option(&mut self, text: &str) -> (String, Option<Word>) {
        if let Some((name, value)) = text.split_once('=') {
            return (self.syntax.in_full(name), Some(Word::new(value)));
        }
        let name = self.syntax.in_full(text);
        let value = self.take_value(&name);
        (name, value)
    }

    /// Adds short options such as `-xzf`. One that takes a value takes the letters after it, or
    /// else the next word.
    fn push_cluster(&mut self, letters: &str, args: &mut Args) {
        for (at, letter) in letters.char_indices() {
            let name = format!("-{letter}");
            let attached = &letters[at + letter.len_utf8()..];
            if attached.is_empty() {
                let value = self.take_value(&name);
                args.options.push((name, value));
            } else if listed(self.syntax.valued, &name) {
                args.options.push((name, Some(Word::new(attached))));
                return;
            } else {
                args.options.push((name, None));
            }
        }
    }

    /// Takes the next word, if it is this option's value.
    fn take_value(&mut self, option: &str) -> Option<Word> {
        if listed(self.syntax.valued, option) {
            return self.rest.split_off_first().cloned();
        }
        let next = self.rest.first()?;
        if next.text().starts_with('-') || self.syntax.knows(option) {
            return None;
        }
        let bit = 1 << self.doubts.min(MOST_DOUBTS - 1);
        self.doubts = self.doubts.saturating_add(1);
        if self.guesses & bit == 0 { None } else { self.rest.split_off_first().cloned() }
    }
}
