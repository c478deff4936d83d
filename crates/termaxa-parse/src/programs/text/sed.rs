//! sed, whose scripts can write files and run commands.

use super::cursor::Cursor;
use crate::model::word::is_hole;
use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::table::Does::Grammar;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{base_name, with_suffix};
use crate::reader::Reader;
use crate::{Cause, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[program("sed gsed", Grammar(sed))];

/// The two ways to give `-i` its backup suffix.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavour {
    /// It is always attached.
    Gnu,
    /// It may be the next word.
    Bsd,
}

fn sed(reader: &mut Reader<'_>, command: Command<'_>) {
    let (words, suffix) = take_in_place(command.args, Flavour::Bsd);
    read_as(reader, &words, suffix.as_deref());
    // In `sed s/a/b/ -i .env`, what BSD takes for the suffix is a file for GNU.
    if let Some(suffix) = suffix
        && !suffix.is_empty()
        && reader.entry(&Word::new(suffix)).is_some()
    {
        let (words, suffix) = take_in_place(command.args, Flavour::Gnu);
        reader.read_alternative(|reader| read_as(reader, &words, suffix.as_deref()), |_| true);
    }
}

/// `backup_suffix` is there if the files are edited in place.
fn read_as(reader: &mut Reader<'_>, words: &[Word], backup_suffix: Option<&str>) {
    let args = Args::parse_with(words, inspectors::SED.syntax());
    let has_script_operand = !args.has("-e -f --expression --file");
    let text = if has_script_operand {
        args.operand(0).to_owned()
    } else {
        script_in_options(reader, &args)
    };
    let script = Script::scan(&text);
    script.report(reader);

    let is_unknown = has_script_operand && !text.is_empty() && text.chars().all(is_hole);
    let drops_lines = args.has("-n --quiet --silent") && !script.prints_all;
    let may_empty_file = is_unknown || script.empties || drops_lines;
    let first_file = if has_script_operand { 1 } else { 0 };
    for file in args.files_after(first_file) {
        let Some(suffix) = backup_suffix else {
            reader.read(file);
            continue;
        };
        if !suffix.is_empty() {
            reader.copy(file, &backup_name(file, suffix));
        }
        if may_empty_file {
            reader.write(file, None);
        } else {
            reader.edit(file);
        }
    }
}

/// A `*` in the suffix stands for the file's name, and makes the suffix the whole of the new name.
fn backup_name(file: &Word, suffix: &str) -> Word {
    if !suffix.contains('*') {
        return with_suffix(file, suffix);
    }
    let name = base_name(file);
    let directory = file.text().strip_suffix(name).unwrap_or_default();
    Word::new([directory, &suffix.replace('*', name)].concat())
}

/// The script that `-e` and `-f` give. A file that cannot be read counts as project code.
fn script_in_options(reader: &mut Reader<'_>, args: &Args) -> String {
    let mut parts: Vec<_> =
        args.values("-e --expression").map(|part| part.text().to_owned()).collect();
    for file in args.values("-f --file") {
        match reader.text_of(file) {
            Some(text) => parts.push(text.to_string()),
            None => reader.run_code(file.text()),
        }
    }
    parts.join("\n")
}

/// Takes out `-i`, and gives its backup suffix.
fn take_in_place(words: &[Word], flavour: Flavour) -> (Vec<Word>, Option<String>) {
    let mut rest = Vec::new();
    let mut suffix = None;
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let text = word.text();
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let cluster = text.strip_prefix('-').and_then(|letters| letters.split_once(['i', 'I']));
        if name.len() > 2 && "--in-place".starts_with(name) {
            suffix = Some(value.to_owned());
        } else if let Some((flags, attached)) = cluster
            && flags.chars().all(|flag| flag.is_ascii_alphabetic() && !"ef".contains(flag))
        {
            let may_be_separate = flavour == Flavour::Bsd && attached.is_empty();
            let separate = words.next_if(|next| may_be_separate && looks_like_suffix(next.text()));
            // Before `i`, an `l` can only be BSD's, which takes no value.
            let flags = flags.replace('l', "");
            suffix = Some(separate.map_or(attached, Word::text).to_owned());
            if !flags.is_empty() {
                rest.push(Word::new(format!("-{flags}")));
            }
        } else {
            rest.push(word.clone());
            // Their value must not be taken for an `-i`.
            if takes_next_word(text) {
                rest.extend(words.next().cloned());
            }
        }
    }
    (rest, suffix)
}

fn takes_next_word(option: &str) -> bool {
    let Some(letters) = option.strip_prefix('-') else { return false };
    let is_last = letters.find(['e', 'f']).is_some_and(|at| at + 1 == letters.len());
    matches!(option, "--expression" | "--file") || (is_last && !letters.starts_with('-'))
}

fn looks_like_suffix(text: &str) -> bool {
    text.is_empty() || (text.starts_with('.') && !text.contains('/'))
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
    /// It prints every line itself, so `-n` loses none.
    prints_all: bool,
}

impl Script {
    fn scan(text: &str) -> Self {
        let mut script = Self::default();
        let mut cursor = Cursor::new(text);
        let mut depth = 0_usize;
        loop {
            cursor.take_while(|c| c.is_whitespace() || c == ';');
            let address = take_address(&mut cursor);
            let is_everywhere =
                depth == 0 && matches!(&*address, "" | "1,$" | "0,$" | "/.*/" | "/^/" | "/./");
            let Some(command) = cursor.next() else { return script };
            match command {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                'd' => script.empties |= is_everywhere && !script.prints_all,
                'q' | 'Q' => script.empties |= is_everywhere || (depth == 0 && address == "1"),
                'p' => script.prints_all |= is_everywhere,
                'r' | 'R' => script.reads.push(Word::new(take_line(&mut cursor))),
                'w' | 'W' => script.writes.push(Word::new(take_line(&mut cursor))),
                'e' => match take_line(&mut cursor) {
                    "" => script.runs_input = true,
                    text => script.runs.push(text.to_owned()),
                },
                'a' | 'i' | 'c' => {
                    script.empties |= command == 'c' && is_everywhere;
                    take_until(&mut cursor, '\n', Part::Text);
                }
                '#' => {
                    take_line(&mut cursor);
                }
                // A label follows these.
                ':' | 'b' | 't' | 'T' => {
                    cursor.take_while(|c| !";\n}".contains(c));
                }
                's' | 'y' => {
                    let blanks_line = script.scan_substitution(&mut cursor);
                    script.empties |= blanks_line && is_everywhere;
                }
                _ => {}
            }
        }
    }

    /// Scans what follows an `s`, and says whether it replaces a whole line and keeps none of it.
    fn scan_substitution(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let Some(delimiter) = cursor.next() else { return false };
        let pattern = take_until(cursor, delimiter, Part::Pattern);
        let replacement = take_until(cursor, delimiter, Part::Text);
        let flags = cursor.take_while(|c| c.is_ascii_digit() || "gpiImMe".contains(c));
        self.runs_input |= flags.contains('e');
        if cursor.peek() == Some('w') {
            cursor.next();
            self.writes.push(Word::new(take_line(cursor)));
        }
        let matches_whole_line = pattern.trim_start_matches('^').trim_end_matches('$') == ".*";
        matches_whole_line && !replacement.contains(['&', '\\'])
    }

    fn report(&self, reader: &mut Reader<'_>) {
        for file in &self.reads {
            reader.read(file);
        }
        for file in &self.writes {
            reader.write(file, None);
        }
        for text in &self.runs {
            reader.run_shell(text, Via::Inline);
        }
        if self.runs_input {
            reader.unknown(Cause::Dynamic("sed runs its input as commands".into()));
        }
    }
}

fn take_line<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    cursor.take_while(|c| c != '\n').trim()
}

/// The addresses before a command, without blanks. A hole there is taken for a line number.
fn take_address(cursor: &mut Cursor<'_>) -> String {
    let mut address = String::new();
    loop {
        cursor.take_while(|c| c == ' ' || c == '\t');
        address += cursor.take_while(|c| c.is_ascii_digit() || is_hole(c) || "$,~+!".contains(c));
        match cursor.peek() {
            Some(' ' | '\t') => continue,
            Some('/') => {}
            // In `\|pattern|`, the character after the backslash is the delimiter.
            Some('\\') => {
                cursor.next();
            }
            _ => return address,
        }
        let Some(delimiter) = cursor.next() else { return address };
        address += &format!("/{}/", take_until(cursor, delimiter, Part::Pattern));
        cursor.take_while(|c| c == 'I' || c == 'M');
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// Only a backslash protects the delimiter.
    Text,
    /// A bracket expression such as `[/]` protects it too.
    Pattern,
}

/// The text up to the next unprotected `delimiter`, which is skipped.
fn take_until(cursor: &mut Cursor<'_>, delimiter: char, part: Part) -> String {
    let mut text = String::new();
    while let Some(c) = cursor.next() {
        if c == delimiter {
            break;
        }
        text.push(c);
        if c == '\\' {
            text.extend(cursor.next());
        } else if c == '[' && part == Part::Pattern {
            text += cursor.take_brackets();
        }
    }
    text
}
