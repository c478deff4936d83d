//! `cmd.exe`: its variables, operators, `if` and `for`.

use std::collections::BTreeMap;

pub(crate) mod builtins;

use crate::languages::windows::directories::Directories;
use crate::languages::windows::paths::matching;
use crate::languages::windows::{self, environment, files};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Cause, Shell, Via, Word, limits};

pub(crate) fn read(reader: &mut Reader<'_>, text: &str) {
    reader.scoped(|reader| Cmd::new(reader, None).text(reader, text));
}

pub(crate) fn read_batch(reader: &mut Reader<'_>, text: &str, directory: &Word, args: &[Word]) {
    Cmd::new(reader, Some((directory.clone(), args.to_vec()))).text(reader, text);
}

#[derive(Clone, PartialEq)]
enum Token {
    /// With its quotes.
    Word(String),
    Operator(&'static str),
}

struct Cmd {
    directories: Directories,
    /// A batch file's directory and arguments.
    batch: Option<(Word, Vec<Word>)>,
    /// The variables of `for` loops, and all the values that each takes.
    loops: BTreeMap<char, Vec<Word>>,
    open_groups: usize,
    /// The rest of the line depends on an `if`, a `for` or an `||`.
    is_conditional: bool,
}

impl Cmd {
    fn new(reader: &mut Reader<'_>, batch: Option<(Word, Vec<Word>)>) -> Self {
        reader.scope.windows = true;
        Self {
            directories: Directories::new(reader),
            batch,
            loops: BTreeMap::new(),
            open_groups: 0,
            is_conditional: false,
        }
    }

    fn text(&mut self, reader: &mut Reader<'_>, text: &str) {
        for line in text.replace('\r', "").replace("^\n", "").lines() {
            let line = line.trim_start_matches([' ', '\t', '@']);
            if line.starts_with(':')
                || line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rem "))
            {
                continue;
            }
            // Variables are filled in before any of the line runs.
            let line = self.expand(reader, line);
            if reader.spend(4 * line.len()) {
                self.line(reader, &tokens(&line));
            }
            self.directories.rejoin();
            self.is_conditional = false;
        }
    }

    fn expand(&self, reader: &mut Reader<'_>, mut rest: &str) -> String {
        let mut line = String::new();
        while let Some((before, after)) =
            rest.split_once('%').filter(|_| line.len() < limits::COMMAND_BYTES)
        {
            line += before;
            let argument =
                after.trim_start_matches('~').trim_start_matches(['d', 'p', 'n', 'x', 'f']);
            let number = argument
                .chars()
                .next()
                .and_then(|c| c.to_digit(10))
                .filter(|_| after.starts_with('~') || argument == after);
            let name_length = after
                .find(|c: char| !c.is_ascii_alphanumeric() && !"_():~,=-".contains(c))
                .unwrap_or(after.len());
            let (value, length) = match (&self.batch, number) {
                (Some(_), _) if after.starts_with('%') => (Word::new("%"), 1),
                (Some(_), _) if after.starts_with('*') => (Word::unknown(), 1),
                (Some((directory, _)), _) if after.starts_with("~dp0") => (directory.join(""), 4),
                (Some((_, args)), Some(number)) => {
                    let value = (number as usize)
                        .checked_sub(1)
                        .map_or(Word::unknown(), |at| args.get(at).cloned().unwrap_or_default());
                    (value, after.len() - argument.len() + 1)
                }
                _ if name_length > 0 && after[name_length..].starts_with('%') => {
                    let name = &after[..name_length];
                    (
                        if name.contains(':') {
                            Word::unknown()
                        } else {
                            environment(reader, name)
                        },
                        name_length + 1,
                    )
                }
                _ => (Word::new("%"), 0),
            };
            line += value.text();
            rest = &after[length..];
        }
        line + rest
    }

    fn line(&mut self, reader: &mut Reader<'_>, mut rest: &[Token]) {
        while let Some((first, after)) = rest.split_first().filter(|_| !reader.is_exhausted()) {
            rest = match first {
                Token::Operator(operator @ ("(" | ")" | "&" | "&&" | "||" | "|")) => {
                    match *operator {
                        "(" => self.open_groups += 1,
                        ")" => self.open_groups = self.open_groups.saturating_sub(1),
                        "&" | "||" => self.directories.rejoin(),
                        _ => {}
                    }
                    self.is_conditional |= *operator == "||";
                    reader.scope.stdin =
                        if *operator == "|" { reader.stdout.clone() } else { Stream::none() };
                    after
                }
                _ => match keyword(first).as_str() {
                    "else" | "" if matches!(first, Token::Word(_)) => after,
                    "if" => self.condition(after),
                    "for" => self.iteration(reader, after),
                    _ => self.command(reader, rest),
                },
            };
        }
    }

    /// Skips the condition of an `if`. Its command is read either way.
    fn condition<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        self.is_conditional = true;
        let modifiers = tokens.iter().take_while(|token| listed("/i not", &keyword(token))).count();
        let word = |at: usize| tokens.get(modifiers + at).map(keyword).unwrap_or_default();
        let length = match () {
            () if listed("exist defined errorlevel", &word(0)) || word(0).ends_with("==") => 2,
            () if listed("== equ neq lss leq gtr geq", &word(1)) => 3,
            () => 1 + usize::from(word(1).starts_with("==")),
        };
        tokens.get(modifiers + length..).unwrap_or_default()
    }

    /// Reads `for … %x in (…) do`, and gives the command after it.
    fn iteration<'t>(&mut self, reader: &mut Reader<'_>, tokens: &'t [Token]) -> &'t [Token] {
        self.is_conditional = true;
        let position =
            |operator| tokens.iter().position(|token| *token == Token::Operator(operator));
        let Some((open, close)) =
            position("(").zip(position(")")).filter(|(open, close)| *open >= 2 && open < close)
        else {
            reader.unknown(Cause::Syntax("a `for` in cmd with no `in (…)`".into()));
            return &[];
        };
        let options: Vec<_> = tokens[..open - 2].iter().map(keyword).collect();
        let has = |option| options.iter().any(|own| own == option);
        let set: Vec<_> = tokens[open + 1..close].iter().map(spelling).collect();
        let values = if has("/l") {
            vec![Word::new(NAME_HOLE)]
        } else if has("/f") {
            let text = set.join(" ");
            if text.starts_with(['\'', '`']) {
                reader.deeper(|reader| {
                    windows::run_in(
                        reader,
                        Shell::Cmd,
                        text.trim_matches(['\'', '`']),
                        Via::Substitution,
                    )
                });
            }
            vec![Word::unknown()]
        } else {
            let top =
                tokens[..open - 2].iter().map(spelling).find(|option| !option.starts_with('/'));
            let names = set.iter().flat_map(|item| item.split(',')).filter(|name| !name.is_empty());
            let paths = names
                .map(|name| top.map_or_else(|| name.to_owned(), |top| format!("{top}/{name}")));
            paths.flat_map(|path| matching(reader, &unquoted(&path), has("/r"))).collect()
        };
        self.loops.extend(
            spelling(&tokens[open - 2]).chars().next_back().map(|variable| (variable, values)),
        );
        tokens.get(close + 2..).unwrap_or_default()
    }

    /// Reads one command, and gives what follows it.
    fn command<'t>(&mut self, reader: &mut Reader<'_>, tokens: &'t [Token]) -> &'t [Token] {
        let ends = |token: &Token| matches!(token, Token::Operator(op) if listed("& && || |", op) || *op == ")" && self.open_groups > 0);
        let (own, rest) = tokens.split_at(tokens.iter().position(ends).unwrap_or(tokens.len()));
        let mut readings =
            vec![own.iter().map(|token| spelling(token).to_owned()).collect::<Vec<_>>()];
        let text = readings[0].join(" ");
        for (variable, values) in &self.loops {
            let marks = ["%", "%~", "%~f"].map(|start| format!("{start}{variable}"));
            if text.contains("%~") || text.contains(&marks[0]) {
                if !reader.spend(readings.len() * values.len() * (64 + text.len())) {
                    return &[];
                }
                let fill = |word: &String, value: &Word| {
                    marks.iter().fold(word.clone(), |word, mark| {
                        word.replace(mark, &value.text().replace('/', "\\"))
                    })
                };
                readings = readings
                    .iter()
                    .flat_map(|words| {
                        values
                            .iter()
                            .map(|value| words.iter().map(|word| fill(word, value)).collect())
                    })
                    .collect();
            }
        }
        readings.dedup();
        for spellings in readings {
            let (mut words, mut redirects) = (Vec::new(), Vec::new());
            let mut pairs = own.iter().zip(&spellings);
            while let Some((token, text)) = pairs.next() {
                match token {
                    Token::Operator(operator @ (">" | ">>" | "<")) => {
                        redirects.extend(pairs.next().map(|(_, file)| (*operator, unquoted(file))))
                    }
                    _ => words.extend(split_switches(text, words.is_empty())),
                }
            }
            self.run(reader, &text, &words, &redirects);
        }
        rest
    }

    fn run(
        &mut self,
        reader: &mut Reader<'_>,
        text: &str,
        words: &[Word],
        redirects: &[(&str, Word)],
    ) {
        let name = words.first().map(|word| word.text().to_lowercase()).unwrap_or_default();
        let may_be_skipped = self.is_conditional || self.open_groups > 0;
        for directory in self.directories.all() {
            reader.scope.directory = directory;
            reader.step(
                text,
                words,
                crate::programs::usual_name(&Word::new(&name)).as_deref(),
                |reader| {
                    reader.stdout = Stream::unknown();
                    builtins::read(reader, words, may_be_skipped);
                    let printed = reader.stdout.text.clone();
                    for (operator, file) in redirects {
                        files::redirect(
                            reader,
                            operator,
                            file,
                            (name == "echo").then_some(&*printed),
                        );
                    }
                },
            );
        }
        let path = words
            .iter()
            .skip(1)
            .map(Word::text)
            .filter(|word| !word.eq_ignore_ascii_case("/d"))
            .collect::<Vec<_>>()
            .join(" ");
        match name.as_str() {
            "popd" => self.directories.pop(may_be_skipped),
            "cd" | "chdir" | "pushd" if !path.is_empty() => {
                if name == "pushd" {
                    self.directories.push();
                }
                self.directories.enter(reader, &Word::new(path), may_be_skipped);
            }
            _ if builtins::is_drive(&name) => {
                self.directories.enter(reader, &Word::new(&name), true)
            }
            _ => {}
        }
    }
}

fn spelling(token: &Token) -> &str {
    match token {
        Token::Word(text) => text,
        Token::Operator(text) => text,
    }
}

fn keyword(token: &Token) -> String {
    spelling(token).trim_start_matches('@').to_lowercase()
}

/// A word without its quotes. What `!x!` or a loop's `%~nx` gives is decided at run time.
fn unquoted(text: &str) -> Word {
    let late = text.find("%~").or_else(|| text.find('!').filter(|_| text.matches('!').count() > 1));
    let known = text[..late.unwrap_or(text.len())].replace('"', "");
    Word::new(if late.is_some() { format!("{known}{HOLE}") } else { known })
}

/// Splits `/s/q` into its switches, and `rd/s` or `cd..` into a command and an argument.
fn split_switches(text: &str, is_first: bool) -> Vec<Word> {
    let text = if is_first { text.trim_start_matches('@') } else { text };
    let (name, rest) = text.split_at(text.find(['/', '.', '\\']).unwrap_or(text.len()));
    let is_switches = rest.starts_with('/')
        && rest[1..]
            .split('/')
            .all(|switch| switch.split(':').next().is_some_and(|it| it.len() == 1));
    let is_joined =
        is_first && listed("cd chdir del erase rd rmdir dir echo", &name.to_lowercase());
    let mut words: Vec<_> = (is_joined).then(|| Word::new(name)).into_iter().collect();
    match () {
        () if is_switches && (is_joined || name.is_empty()) => {
            words.extend(rest[1..].split('/').map(|switch| Word::new(format!("/{switch}"))))
        }
        () if is_joined => words.extend((!rest.is_empty()).then(|| unquoted(rest))),
        () if !text.is_empty() => words.push(unquoted(text)),
        () => {}
    }
    words
}

fn tokens(line: &str) -> Vec<Token> {
    const OPERATORS: [&str; 9] = ["&&", "||", ">>", "&", "|", ">", "<", "(", ")"];
    let (mut tokens, mut word, mut in_quotes) = (Vec::new(), String::new(), false);
    let mut chars = line.chars();
    loop {
        let rest = chars.as_str();
        let Some(c) = chars.next() else { break };
        let operator =
            OPERATORS.into_iter().find(|operator| !in_quotes && rest.starts_with(operator));
        if operator.is_none() && (in_quotes || !" \t;,".contains(c)) {
            in_quotes ^= c == '"';
            word.extend(if c == '^' && !in_quotes { chars.next() } else { Some(c) });
            continue;
        }
        let is_descriptor = matches!(c, '<' | '>') && matches!(word.as_bytes(), [b'0'..=b'9']);
        let word = std::mem::take(&mut word);
        tokens.extend((!word.is_empty() && !is_descriptor).then_some(Token::Word(word)));
        if let Some(operator) = operator {
            let after = &rest[operator.len()..];
            let copied = after
                .strip_prefix('&')
                .filter(|_| c == '>')
                .and_then(|it| it.strip_prefix(['1', '2']));
            tokens.extend(copied.is_none().then_some(Token::Operator(operator)));
            chars = copied.unwrap_or(after).chars();
        }
    }
    tokens.extend((!word.is_empty()).then_some(Token::Word(word)));
    tokens
}
