//! `cmd.exe`, and batch files.
//!
//! cmd works a line at a time: it fills in the [`variables`], cuts the line into [`tokens`], and
//! runs the commands between its operators. This reads it the same way, with no syntax tree. The
//! condition of an `if` is skipped and its command read, and a command in a `for` is read once for
//! each value of the loop's variable.

mod builtins;
mod tokens;
mod variables;

use std::collections::BTreeMap;

use tokens::{Token, command_words, tokens, unquoted, words_after};
use variables::Batch;

use crate::languages::windows::directories::Directories;
use crate::languages::windows::paths::{Search, current_drive, is_drive, matching};
use crate::languages::windows::{self, Runs, files};
use crate::model::word::NAME_HOLE;
use crate::reader::{Reader, Stream, cost};
use crate::text::listed;
use crate::{Cause, Shell, Via, Word, programs};

/// How many more variables than its own a `for /f` is taken to set.
const MAX_FIELDS: usize = 8;

/// Reads `text` in a new shell that inherits the reader's scope.
pub(crate) fn read(reader: &mut Reader<'_>, text: &str) {
    reader.scoped(|reader| Cmd::new(reader).text(text, None));
}

/// Reads a batch file that is in `directory`.
pub(crate) fn read_batch(reader: &mut Reader<'_>, text: &str, directory: &Word, args: &[Word]) {
    let batch = Batch { directory: directory.clone(), args: args.to_vec() };
    Cmd::new(reader).text(text, Some(&batch));
}

struct Cmd<'r, 'w> {
    reader: &'r mut Reader<'w>,
    directories: Directories,
    /// The variables of `for` loops, and all the values that each takes.
    loops: BTreeMap<char, Vec<Word>>,
    /// How many `(` are open. A group may span lines.
    open_groups: usize,
    /// The rest of the line depends on an `if`, a `for` or an `||`.
    is_conditional: bool,
    /// Where a `cd` with no `/d` has put the shell on other drives, by their letters.
    on_other_drives: BTreeMap<char, Word>,
}

/// A command with its loop variables filled in.
#[derive(Default)]
struct Command {
    words: Vec<Word>,
    /// Each operator, and its file.
    redirects: Vec<(&'static str, Word)>,
}

impl Command {
    fn parse(tokens: &[Token]) -> Self {
        let mut command = Self::default();
        let mut tokens = tokens.iter();
        while let Some(token) = tokens.next() {
            if let Token::Operator(operator @ (">" | ">>" | "<")) = token {
                if let Some(file) = tokens.next() {
                    command.redirects.push((operator, unquoted(file.text())));
                }
            } else if command.words.is_empty() {
                command.words = command_words(token.text());
            } else {
                let more = words_after(&command.words[0], token.text());
                command.words.extend(more);
            }
        }
        command
    }
}

impl<'r, 'w> Cmd<'r, 'w> {
    fn new(reader: &'r mut Reader<'w>) -> Self {
        reader.scope.windows = true;
        Self {
            directories: Directories::new(reader),
            reader,
            loops: BTreeMap::new(),
            open_groups: 0,
            is_conditional: false,
            on_other_drives: BTreeMap::new(),
        }
    }

    fn text(&mut self, text: &str, batch: Option<&Batch>) {
        for line in text.replace('\r', "").replace("^\n", "").lines() {
            let line = line.trim_start_matches([' ', '\t', '@']);
            let is_label = line.starts_with(':');
            let is_comment = line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rem "));
            if is_label || is_comment {
                continue;
            }
            // Variables are filled in before any of the line runs.
            let line = variables::expand(self.reader, batch, line);
            let is_affordable = self.reader.spend(cost::PARSED_BYTE * line.len());
            if is_affordable {
                self.line(&tokens(&line));
            }
            self.directories.end_chain();
            self.is_conditional = false;
        }
    }

    fn line(&mut self, mut rest: &[Token]) {
        while !self.reader.is_exhausted()
            && let Some((first, after)) = rest.split_first()
        {
            if let Token::Operator(operator @ ("(" | ")" | "&" | "&&" | "||" | "|")) = first {
                self.operator(operator);
                rest = after;
                continue;
            }
            rest = match first.keyword().as_str() {
                "else" | "" => after,
                "if" => self.condition(after),
                "for" => self.iteration(after),
                _ => self.command(rest),
            };
        }
    }

    fn operator(&mut self, operator: &str) {
        match operator {
            "(" => self.open_groups += 1,
            ")" => self.open_groups = self.open_groups.saturating_sub(1),
            "&" => self.directories.end_chain(),
            "||" => {
                self.directories.end_chain();
                self.is_conditional = true;
            }
            _ => {}
        }
        self.reader.scope.stdin =
            if operator == "|" { self.reader.stdout.clone() } else { Stream::none() };
    }

    /// Skips the condition of an `if`, and gives the command after it, which is read either way.
    fn condition<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        self.is_conditional = true;
        let modifiers =
            tokens.iter().take_while(|token| listed("/i not", &token.keyword())).count();
        let tokens = &tokens[modifiers..];
        let first = tokens.first().map(Token::keyword).unwrap_or_default();
        let second = tokens.get(1).map(Token::keyword).unwrap_or_default();
        // `a==b` may have a space on either side of its operator.
        let length = if listed("exist defined errorlevel", &first) || first.ends_with("==") {
            2
        } else if listed("== equ neq lss leq gtr geq", &second) {
            3
        } else if second.starts_with("==") {
            2
        } else {
            1
        };
        tokens.get(length..).unwrap_or_default()
    }

    /// Reads `options %x in (set) do`, and gives the command after it.
    fn iteration<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        self.is_conditional = true;
        let open = tokens.iter().position(|token| *token == Token::Operator("("));
        let close = tokens.iter().position(|token| *token == Token::Operator(")"));
        if let (Some(open), Some(close)) = (open, close)
            && open < close
            && let [options @ .., variable, _in] = &tokens[..open]
        {
            let values = self.loop_values(options, &tokens[open + 1..close]);
            if let Some(letter) = variable.text().chars().next_back() {
                // With `tokens=1,2`, the letters after it take the other fields of a line.
                if line_of(options).to_lowercase().contains("tokens=") {
                    for later in (letter..=char::MAX).skip(1).take(MAX_FIELDS) {
                        self.loops.insert(later, vec![Word::unknown()]);
                    }
                }
                self.loops.insert(letter, values);
            }
            return tokens.get(close + 2..).unwrap_or_default();
        }
        self.reader.unknown(Cause::Syntax("a `for` in cmd with no `in (…)`".into()));
        &[]
    }

    fn loop_values(&mut self, options: &[Token], set: &[Token]) -> Vec<Word> {
        let counts = has_option(options, "/l");
        if counts {
            return vec![Word::new(NAME_HOLE)];
        }
        let reads_lines = has_option(options, "/f");
        if reads_lines {
            // In quotes, the set is a command whose output is looped over.
            let text = line_of(set);
            if text.starts_with(['\'', '`']) {
                let command = text.trim_matches(['\'', '`']);
                self.reader.deeper(|reader| {
                    windows::run_in(reader, Shell::Cmd, command, Via::Substitution)
                });
            }
            return vec![Word::unknown()];
        }

        let search =
            if has_option(options, "/r") { Search::AtAnyDepth } else { Search::InDirectory };
        let top = options.iter().map(Token::text).find(|option| !option.starts_with('/'));
        let names = set.iter().flat_map(|item| item.text().split(','));
        let mut values = Vec::new();
        for name in names.filter(|name| !name.is_empty()) {
            let pattern = match top {
                Some(top) => unquoted(&format!("{top}/{name}")),
                None => unquoted(name),
            };
            values.extend(matching(self.reader, &pattern, search));
        }
        values
    }

    /// Reads one command, and gives what follows it.
    fn command<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        let length = tokens.iter().take_while(|token| !self.ends_command(token)).count();
        let (own, rest) = tokens.split_at(length);
        let text = line_of(own);
        let Some(readings) = self.with_loop_values(own, &text) else { return &[] };
        for tokens in readings {
            self.run(&text, &Command::parse(&tokens));
        }
        rest
    }

    fn ends_command(&self, token: &Token) -> bool {
        match token {
            Token::Operator("&" | "&&" | "||" | "|") => true,
            Token::Operator(")") => self.open_groups > 0,
            _ => false,
        }
    }

    /// A command's tokens, once for each combination of the loop variables that it uses.
    fn with_loop_values(&mut self, tokens: &[Token], text: &str) -> Option<Vec<Vec<Token>>> {
        let mut readings = vec![tokens.to_vec()];
        for (&variable, values) in &self.loops {
            let may_be_used = text.contains("%~") || text.contains(&format!("%{variable}"));
            if !may_be_used {
                continue;
            }
            let is_affordable =
                self.reader.spend(readings.len() * values.len() * (cost::STATEMENT + text.len()));
            if !is_affordable {
                return None;
            }
            let mut filled = Vec::new();
            for reading in &readings {
                for value in values {
                    filled.push(
                        reading.iter().map(|token| fill_in(token, variable, value)).collect(),
                    );
                }
            }
            readings = filled;
        }
        readings.dedup();
        Some(readings)
    }

    fn run(&mut self, text: &str, Command { words, redirects }: &Command) {
        let name = words.first().map(|word| word.text().to_lowercase()).unwrap_or_default();
        let program = programs::usual_name(&Word::new(&name));
        let runs =
            if self.is_conditional || self.open_groups > 0 { Runs::Maybe } else { Runs::Always };
        for directory in self.directories.all() {
            self.reader.scope.directory = directory;
            self.reader.step(text, words, program.as_deref(), |reader| {
                reader.stdout = Stream::unknown();
                builtins::read(reader, words, runs);
                let printed = if name == "echo" { Some(reader.stdout.text.clone()) } else { None };
                for (operator, file) in redirects {
                    files::redirect(reader, operator, file, printed.as_deref());
                }
            });
        }
        self.follow_directory(&name, words.get(1..).unwrap_or_default(), runs);
    }

    /// Follows a command that changes the directory.
    fn follow_directory(&mut self, name: &str, args: &[Word], runs: Runs) {
        // `cd` needs no quotes around a path with spaces.
        let pieces = args.iter().map(Word::text).filter(|arg| !arg.eq_ignore_ascii_case("/d"));
        let path = pieces.collect::<Vec<_>>().join(" ");
        let changes_drive = args.iter().any(|arg| arg.text().eq_ignore_ascii_case("/d"));
        match name {
            "popd" => self.directories.pop(runs),
            // It succeeds, and yet the shell stays where it is.
            "cd" | "chdir" if !changes_drive && let Some(drive) = self.other_drive(&path) => {
                self.on_other_drives.insert(drive, Word::new(path));
            }
            "cd" | "chdir" | "pushd" if !path.is_empty() => {
                if name == "pushd" {
                    self.directories.push();
                }
                self.directories.enter(self.reader, &Word::new(path), runs);
            }
            drive if is_drive(drive) => {
                let last = self.other_drive(drive).and_then(|it| self.on_other_drives.get(&it));
                let to = last.cloned().unwrap_or_else(|| Word::new(drive));
                // There may be no such drive.
                self.directories.enter(self.reader, &to, Runs::Maybe)
            }
            _ => {}
        }
    }

    /// The drive that a path names, if the shell is known to be on another.
    fn other_drive(&self, path: &str) -> Option<char> {
        let named = path.get(..2).filter(|start| is_drive(start))?;
        let drive = named.chars().next()?.to_ascii_uppercase();
        if drive == current_drive(self.reader)? { None } else { Some(drive) }
    }
}

fn line_of(tokens: &[Token]) -> String {
    tokens.iter().map(Token::text).collect::<Vec<_>>().join(" ")
}

fn has_option(options: &[Token], name: &str) -> bool {
    options.iter().any(|option| option.keyword() == name)
}

/// A token with a loop's `%x`, `%~x` and `%~fx` replaced by `value`.
fn fill_in(token: &Token, variable: char, value: &Word) -> Token {
    let Token::Word(text) = token else { return token.clone() };
    let value = value.text().replace('/', "\\");
    let mut text = text.clone();
    for start in ["%", "%~", "%~f"] {
        text = text.replace(&format!("{start}{variable}"), &value);
    }
    Token::Word(text)
}
