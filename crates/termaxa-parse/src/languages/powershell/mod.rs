//! PowerShell. A value is the list of texts that it holds or may hold, and every branch is read.

mod aliases;
mod cmdlets;
mod items;
mod parameters;
mod syntax;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use aliases::is_cmdlet;
use parameters::Argument;
use syntax::{Element, Piece, Statement, Token};

use crate::Word;
use crate::languages::bash;
use crate::languages::windows;
use crate::languages::windows::directories::Directories;
use crate::reader::{Reader, Source, Stream};
use crate::text::listed;

const KEYWORDS: &str = "if elseif else foreach for while do until switch try catch finally trap begin process end param";

pub(crate) fn read(reader: &mut Reader<'_>, text: &str) {
    reader.scoped(|reader| PowerShell::new(reader).text(text));
}

pub(crate) fn read_script(reader: &mut Reader<'_>, text: &str, directory: &Word) {
    let mut shell = PowerShell::new(reader);
    shell.variables.insert("psscriptroot".into(), vec![directory.clone()]);
    shell.text(text);
}

type Value = Vec<Word>;

struct PowerShell<'r, 'w> {
    reader: &'r mut Reader<'w>,
    variables: BTreeMap<String, Value>,
    /// Their bodies are read where they are defined, with unknown arguments.
    functions: BTreeSet<String>,
    directories: Directories,
    /// Inside a block, which may not run.
    is_conditional: bool,
    /// The statement has fetched something from the network.
    has_download: bool,
}

impl<'a> Token<'a> {
    fn pieces(&self) -> &[Piece<'a>] {
        match self {
            Self::Word(pieces) => pieces,
            Self::Mark(_) => &[],
        }
    }

    /// Its text in lower case, if it is one bare word.
    fn keyword(&self) -> String {
        match self.pieces() {
            [Piece::Bare(text)] => text.to_lowercase(),
            _ => String::new(),
        }
    }

    fn is(&self, mark: &str) -> bool {
        matches!(self, Self::Mark(own) if *own == mark)
    }
}

impl<'r, 'w> PowerShell<'r, 'w> {
    fn new(reader: &'r mut Reader<'w>) -> Self {
        reader.scope.windows = true;
        let (variables, functions) = Default::default();
        Self {
            directories: Directories::new(reader),
            reader,
            variables,
            functions,
            is_conditional: false,
            has_download: false,
        }
    }

    fn text(&mut self, text: &str) {
        if !self.reader.spend(text.len()) {
            return;
        }
        let doubt = match syntax::parse(text) {
            Ok((statements, inert)) => {
                self.statements(&statements);
                super::second_reading::disagreement(
                    &tree_sitter_powershell::LANGUAGE.into(),
                    text,
                    &inert,
                )
            }
            Err(cause) => Some(cause),
        };
        doubt.into_iter().for_each(|cause| self.reader.unknown(cause));
    }

    fn statements(&mut self, statements: &[Statement<'_>]) -> Value {
        if !self.reader.descend() {
            return vec![Word::unknown()];
        }
        let mut value = Vec::new();
        for statement in statements {
            if !self.reader.spend(64) {
                break;
            }
            value.extend(self.statement(statement));
            let preference = self
                .variables
                .get("erroractionpreference")
                .map(|value| Word::list(value).to_lowercase());
            if preference.as_deref() == Some("stop") && !self.is_conditional {
                self.directories.insist();
            } else if !statement.guards_next {
                self.directories.rejoin();
            }
        }
        self.reader.ascend();
        value
    }

    fn block(&mut self, statements: &[Statement<'_>]) -> Value {
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        let value = self.statements(statements);
        self.is_conditional = was_conditional;
        value
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Value {
        let Some((first, others)) = statement.pipeline.split_first() else { return Vec::new() };
        let tokens = self.control(&first.tokens);
        let (target, tokens) =
            tokens.split_at(tokens.iter().rposition(|token| token.is("=")).map_or(0, |at| at + 1));
        let tokens = self.control(tokens);
        let mut value = self.element(first, tokens, None);
        for element in others {
            value = self.element(element, &element.tokens, Some(value));
        }
        if target.is_empty() {
            return value;
        }
        self.assign(target, value);
        Vec::new()
    }

    /// Reads the control statements at the start of `tokens`, and gives what is left.
    fn control<'t, 'a>(&mut self, mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
        while let [first, rest @ ..] = tokens {
            let keyword = first.keyword();
            let is_function = listed("function filter", &keyword);
            if listed("return throw exit break continue", &keyword) {
                return rest;
            } else if !is_function && !listed(KEYWORDS, &keyword) {
                break;
            }
            let ends = |token: &Token<'_>| {
                matches!(token.pieces(), [Piece::Block(_)]) || keyword == "param"
            };
            let (own, after) =
                rest.split_at(rest.iter().position(ends).map_or(rest.len(), |at| at + 1));
            if let Some(Piece::Bare(name)) =
                own.iter().flat_map(Token::pieces).next().filter(|_| is_function)
            {
                self.functions.insert(name.to_lowercase());
            }
            for piece in own.iter().flat_map(Token::pieces) {
                match piece {
                    Piece::Group(header) if keyword == "foreach" => self.bind_each(header),
                    Piece::Group(list) if keyword == "param" || is_function => self.declare(list),
                    Piece::Block(arms) if keyword == "switch" => {
                        let tokens = arms
                            .iter()
                            .flat_map(|arm| &arm.pipeline)
                            .flat_map(|element| &element.tokens);
                        tokens.for_each(|token| _ = self.word(token.pieces()));
                    }
                    Piece::Group(list) => _ = self.statements(list),
                    Piece::Block(list) => _ = self.block(list),
                    _ => {}
                }
            }
            tokens = after;
        }
        tokens
    }

    /// Reads `$x in …`.
    fn bind_each(&mut self, header: &[Statement<'_>]) {
        for statement in header {
            let Some((first, others)) = statement.pipeline.split_first() else { continue };
            let (variable, source) = first.tokens.split_at(first.tokens.len().min(2));
            let start = self.element(first, source, None);
            let value = others
                .iter()
                .fold(start, |value, next| self.element(next, &next.tokens, Some(value)));
            if let Some([Piece::Variable(name)]) = variable.first().map(Token::pieces) {
                self.variables.insert(name.clone(), value);
            }
        }
    }

    /// Reads a list of parameters, whose values only the caller knows.
    fn declare(&mut self, list: &[Statement<'_>]) {
        let tokens = list
            .iter()
            .flat_map(|statement| &statement.pipeline)
            .flat_map(|element| &element.tokens);
        for pieces in tokens.map(Token::pieces) {
            match pieces {
                [.., Piece::Variable(name)] => _ = self.variables.remove(name),
                [Piece::Bare(attribute), ..] if attribute.starts_with('[') => {}
                _ => _ = self.word(pieces),
            }
        }
    }

    fn assign(&mut self, target: &[Token<'_>], value: Value) {
        let pieces: Vec<_> = target.iter().flat_map(Token::pieces).collect();
        let is_plain =
            matches!(pieces[..], [Piece::Variable(_)] | [Piece::Bare(_), Piece::Variable(_)]);
        for piece in pieces {
            let Piece::Variable(name) = piece else {
                self.word(std::slice::from_ref(piece));
                continue;
            };
            let mut value = if is_plain { value.clone() } else { vec![Word::unknown()] };
            if self.is_conditional || !is_plain {
                value.extend(self.variables.remove(name).unwrap_or_default());
            }
            self.reader.spend(64 * value.len());
            if let Some(name) = name.strip_prefix("env:") {
                let only = if let [only] = &value[..] { only.clone() } else { Word::unknown() };
                self.reader.scope.environment.insert(name.to_uppercase(), only);
            }
            self.variables.insert(name.clone(), value);
        }
    }

    fn element(
        &mut self,
        element: &Element<'_>,
        tokens: &[Token<'_>],
        input: Option<Value>,
    ) -> Value {
        let (mut own, mut redirects) = (Vec::new(), Vec::new());
        let mut rest = tokens.iter();
        while let Some(token) = rest.next() {
            match token {
                Token::Mark(mark @ (">" | ">>")) => {
                    let files =
                        rest.next().map(|file| self.word(file.pieces())).unwrap_or_default();
                    redirects.extend(files.into_iter().map(|file| (*mark, file)));
                }
                _ => own.push(token),
            }
        }
        let is_call = own.first().is_some_and(|first| first.is("&") || first.keyword() == ".");
        let own = &own[usize::from(is_call)..];
        let is_command = match own.first().map(|first| first.pieces()) {
            None => return Vec::new(),
            Some([Piece::Block(_)]) => false,
            Some([Piece::Bare(text), ..]) => is_call || !values::starts_expression(text),
            Some(_) => is_call,
        };
        if let Some(input) = &input {
            self.variables.insert("_".into(), input.clone());
        }
        let mut output = Vec::new();
        let directories = self.directories.all();
        for (at, directory) in directories.iter().enumerate() {
            self.reader.scope.directory = directory.clone();
            let arguments = if is_command { self.arguments(own) } else { Vec::new() };
            if !is_command {
                output = self.expression(own);
            }
            let words: Vec<_> = arguments.iter().flat_map(Argument::words).collect();
            let program = words.first().and_then(|name| {
                aliases::cmdlet(name.text()).or_else(|| crate::programs::usual_name(name))
            });
            self.reader.scope.directory = directory.clone();
            let is_step = is_command || !redirects.is_empty() || !self.reader.is_in_step();
            let Some(step) = is_step
                .then(|| self.reader.open_step(element.text, &words, program.as_deref()))
                .flatten()
            else {
                continue;
            };
            if is_command {
                output.extend(self.command(
                    &arguments,
                    &words,
                    input.as_deref(),
                    at + 1 == directories.len(),
                ));
            }
            for (operator, file) in &redirects {
                windows::files::redirect(self.reader, operator, file, Some(&lines(&output)));
            }
            self.reader.close_step(step);
        }
        output
    }

    fn arguments(&mut self, tokens: &[&Token<'_>]) -> Vec<Argument> {
        let mut arguments: Vec<Argument> = Vec::new();
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !token.pieces().is_empty())
        {
            let is_parameter =
                matches!(token.pieces(), [Piece::Bare(text), ..] if text.starts_with('-'));
            let is_splat = matches!(token.pieces(), [Piece::Bare(text)] if text.starts_with('@') && bash::syntax::is_name(&text[1..]));
            let value = if is_splat { vec![Word::unknown()] } else { self.word(token.pieces()) };
            match arguments.last_mut() {
                Some(last) if tokens[at - 1].is(",") => last.value.extend(value),
                _ => arguments.push(Argument { is_parameter, value }),
            }
        }
        arguments
    }

    /// `is_last` is true in the last of the directories that the command is read in.
    fn command(
        &mut self,
        arguments: &[Argument],
        words: &[Word],
        input: Option<&[Word]>,
        is_last: bool,
    ) -> Value {
        let Some(name) = words.first().map(Word::text) else {
            self.reader
                .unknown(crate::Cause::Dynamic("a command that is decided at run time".into()));
            return Vec::new();
        };
        if self.functions.contains(&name.to_lowercase()) && !aliases::is_cmdlet(name) {
            return vec![Word::unknown()];
        }
        if let Some(cmdlet) = aliases::cmdlet(name).filter(|_| !aliases::is_meant_natively(words)) {
            return self.cmdlet(&cmdlet, &arguments[1..], input, is_last);
        }
        let source = if self.has_download { Source::Download } else { Source::Local };
        self.reader.scope.stdin = input
            .map_or_else(Stream::none, |input| Stream { source, ..Stream::text(&lines(input)) });
        windows::run_program(self.reader, words);
        self.has_download |= self.reader.stdout.source == Source::Download;
        self.reader.stdout.text.lines().map(Word::new).collect()
    }
}

fn lines(value: &[Word]) -> String {
    value.iter().flat_map(|word| [word.text(), "\n"]).collect()
}
