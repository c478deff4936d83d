//! sed, whose scripts can write files and run commands.

use std::iter::Peekable;
use std::str::Chars;

use crate::model::word::is_hole;
use crate::programs::args::Args;
use crate::programs::table::Does::Grammar;
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::{Cause, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[program("sed gsed", Grammar(sed))];

fn sed(reader: &mut Reader<'_>, command: Command<'_>) {
    let (words, in_place) = take_in_place(command.args);
    let args = Args::abbreviated(&words, "-e -f -l --expression --file", "--quiet --silent");
    let mut parts: Vec<String> = args.values("-e --expression").map(|e| e.text().into()).collect();
    for file in args.values("-f --file") {
        match reader.text_of(file) {
            Some(text) => parts.push(text.to_string()),
            None => reader.run_code(file.text()),
        }
    }
    let has_operand = !args.has("-e -f --expression --file");
    let script = Script::scan(&if has_operand { args.operand(0).into() } else { parts.join("\n") });
    script.reads.iter().for_each(|file| reader.read(file));
    script.writes.iter().for_each(|file| reader.write(file, None));
    script.runs.iter().for_each(|text| reader.run_shell(text, Via::Inline));
    if script.runs_input {
        reader.unknown(Cause::Dynamic("sed runs its input as commands".into()));
    }
    let is_unknown =
        has_operand && args.operand(0).starts_with(is_hole) && args.operand(0).chars().all(is_hole);
    let empties =
        is_unknown || script.empties || args.has("-n --quiet --silent") && !script.prints_all;
    for file in args.files(usize::from(has_operand)) {
        let Some(suffix) = &in_place else {
            reader.read(file);
            continue;
        };
        if !suffix.is_empty() && !suffix.contains('*') {
            reader.copy(file, &Word::new([file.text(), suffix].concat()));
        }
        if empties { reader.write(file, None) } else { reader.edit(file) }
    }
}

/// Takes out `-i`, whose backup suffix is attached for GNU and the next word for BSD.
fn take_in_place(words: &[Word]) -> (Vec<Word>, Option<String>) {
    let (mut rest, mut suffix) = (Vec::new(), None);
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let text = word.text();
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let cluster = text.strip_prefix('-').and_then(|letters| letters.split_once(['i', 'I']));
        if name.len() > 2 && "--in-place".starts_with(name) {
            suffix = Some(value.to_owned());
        } else if let Some((before, after)) = cluster
            && before.chars().all(|letter| "nErsuza".contains(letter))
        {
            let is_suffix = |next: &&Word| {
                let next = next.text();
                after.is_empty()
                    && (next.is_empty() || next.starts_with('.') && !next.contains('/'))
            };
            suffix = Some(words.next_if(is_suffix).map_or(after, Word::text).to_owned());
            rest.extend((!before.is_empty()).then(|| Word::new(format!("-{before}"))));
        } else {
            rest.push(word.clone());
            rest.extend(matches!(text, "-e" | "-f").then(|| words.next().cloned()).flatten());
        }
    }
    (rest, suffix)
}

/// What a script does besides changing the text that passes through it.
#[derive(Default)]
struct Script {
    reads: Vec<Word>,
    writes: Vec<Word>,
    runs: Vec<String>,
    runs_input: bool,
    /// It drops or blanks every line, or all but the first.
    empties: bool,
    prints_all: bool,
}

impl Script {
    fn scan(text: &str) -> Self {
        let mut script = Self::default();
        let mut rest = Cursor(text.chars().peekable());
        let mut depth = 0usize;
        loop {
            rest.take_while(|c| c.is_whitespace() || c == ';');
            let address = rest.address();
            let is_everywhere =
                depth == 0 && matches!(&*address, "" | "1,$" | "0,$" | "/.*/" | "/^/" | "/./");
            let Some(command) = rest.0.next() else { return script };
            match command {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                'd' => script.empties |= is_everywhere && !script.prints_all,
                'q' | 'Q' => script.empties |= is_everywhere || depth == 0 && address == "1",
                'p' => script.prints_all |= is_everywhere,
                'r' | 'R' => script.reads.push(Word::new(rest.line())),
                'w' | 'W' => script.writes.push(Word::new(rest.line())),
                'e' => match rest.line() {
                    text if text.is_empty() => script.runs_input = true,
                    text => script.runs.push(text),
                },
                'a' | 'i' | 'c' => {
                    script.empties |= command == 'c' && is_everywhere;
                    rest.delimited('\n');
                }
                '#' => _ = rest.line(),
                ':' | 'b' | 't' | 'T' => _ = rest.take_while(|c| !";\n}".contains(c)),
                's' | 'y' => script.substitute(&mut rest, is_everywhere),
                _ => {}
            }
        }
    }

    fn substitute(&mut self, rest: &mut Cursor<'_>, is_everywhere: bool) {
        let Some(delimiter) = rest.0.next() else { return };
        let (pattern, replacement) = (rest.pattern(delimiter), rest.delimited(delimiter));
        let takes_line = pattern.trim_start_matches('^').trim_end_matches('$') == ".*";
        self.empties |= is_everywhere && takes_line && !replacement.contains(['&', '\\']);
        let flags = rest.take_while(|c| c.is_ascii_digit() || "gpiImMe".contains(c));
        self.runs_input |= flags.contains('e');
        if rest.0.next_if_eq(&'w').is_some() {
            self.writes.push(Word::new(rest.line()));
        }
    }
}

struct Cursor<'a>(Peekable<Chars<'a>>);

impl Cursor<'_> {
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.0.next_if(|&c| wanted(c))).collect()
    }

    fn line(&mut self) -> String {
        self.take_while(|c| c != '\n').trim().to_owned()
    }

    /// The addresses before a command, without blanks. A hole there is taken for a line number.
    fn address(&mut self) -> String {
        let mut address = String::new();
        loop {
            address +=
                &self.take_while(|c| c.is_ascii_digit() || is_hole(c) || "$,~+!".contains(c));
            let delimiter = match self.0.next_if(|c| "/\\ \t".contains(*c)) {
                Some('/') => Some('/'),
                Some('\\') => self.0.next(),
                Some(_) => continue,
                None => None,
            };
            let Some(delimiter) = delimiter else { return address };
            address += &format!("/{}/", self.pattern(delimiter));
            self.take_while(|c| c == 'I' || c == 'M');
        }
    }

    /// Up to the next `end` that no backslash protects, which is skipped.
    fn delimited(&mut self, end: char) -> String {
        self.until(end, false)
    }

    /// The same for a regular expression, where a bracket expression protects too.
    fn pattern(&mut self, end: char) -> String {
        self.until(end, true)
    }

    fn until(&mut self, end: char, has_brackets: bool) -> String {
        let mut text = String::new();
        while let Some(c) = self.0.next().filter(|&c| c != end) {
            text.push(c);
            if c == '\\' {
                text.extend(self.0.next());
            } else if c == '[' && has_brackets {
                text.extend(self.0.next_if_eq(&'^'));
                text.extend(self.0.next_if_eq(&']'));
                text += &self.take_while(|c| c != ']' && c != '\n');
            }
        }
        text
    }
}
