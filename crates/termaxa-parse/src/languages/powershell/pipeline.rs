//! Pipelines, and the commands and expressions in them.

use super::filters::NameFilter;
use super::parameters::{Argument, Parameters};
use super::tree::{Element, Piece, Statement, Token};
use super::{PowerShell, Value, aliases, items, lines, unknown_value, values};

use crate::languages::windows::{self, files};
use crate::reader::{Source, Stream};
use crate::{Cause, Word, programs};

/// The parameters by which a cmdlet sets a variable.
const VARIABLE_PARAMETERS: &str = "variable outvariable ov pipelinevariable pv";

/// One element of a pipeline, sorted into its parts.
struct Stage<'t, 'a> {
    text: &'t str,
    /// Without redirects and the call operator.
    tokens: Vec<&'t Token<'a>>,
    /// Each operator, and its file.
    redirects: Vec<(&'static str, Word)>,
    /// What is piped into it.
    input: Option<Value>,
    /// The filter that its output is piped into.
    filter: Option<NameFilter>,
}

impl PowerShell<'_, '_> {
    /// Reads a statement's pipeline, of whose first element only `first_tokens` are left to read.
    pub(super) fn pipeline(
        &mut self,
        statement: &Statement<'_>,
        first_tokens: &[Token<'_>],
    ) -> Value {
        let Some((first, others)) = statement.pipeline.split_first() else { return Vec::new() };
        let mut output = self.element(&first.text, first_tokens, None, others);
        for (at, element) in others.iter().enumerate() {
            let outer = self.piped.replace(output.clone());
            output = self.element(&element.text, &element.tokens, Some(output), &others[at + 1..]);
            self.piped = outer;
        }
        output
    }

    fn element(
        &mut self,
        text: &str,
        tokens: &[Token<'_>],
        input: Option<Value>,
        later: &[Element<'_>],
    ) -> Value {
        let filter = self.name_filter(later);
        let mut stage = Stage { text, tokens: Vec::new(), redirects: Vec::new(), input, filter };
        let mut tokens = tokens.iter();
        while let Some(token) = tokens.next() {
            let Token::Mark(operator @ (">" | ">>")) = token else {
                stage.tokens.push(token);
                continue;
            };
            let Some(target) = tokens.next() else { break };
            for file in self.word(target.pieces()) {
                stage.redirects.push((operator, file));
            }
        }

        let has_call_operator =
            stage.tokens.first().is_some_and(|first| first.is_mark("&") || first.keyword() == ".");
        if has_call_operator {
            stage.tokens.remove(0);
        }
        let Some(first) = stage.tokens.first() else { return Vec::new() };
        let is_command = match first.pieces() {
            [Piece::Block(_)] => false,
            [Piece::Bare(text), ..] => has_call_operator || !values::starts_expression(text),
            _ => has_call_operator,
        };
        if is_command { self.command_stage(&stage) } else { self.expression_stage(&stage) }
    }

    fn expression_stage(&mut self, stage: &Stage<'_, '_>) -> Value {
        let mut output = Vec::new();
        for directory in self.directories.all() {
            self.reader.scope.directory = directory.clone();
            output = self.expression(&stage.tokens);
            // The commands inside it may have been read in other directories.
            self.reader.scope.directory = directory;
            if !stage.redirects.is_empty() || !self.reader.is_in_step() {
                self.reader.step(stage.text, &[], None, |reader| {
                    for (operator, file) in &stage.redirects {
                        files::redirect(reader, operator, file, Some(&lines(&output)));
                    }
                });
            }
        }
        output
    }

    fn command_stage(&mut self, stage: &Stage<'_, '_>) -> Value {
        let mut output = Vec::new();
        let mut earlier_words: Vec<Vec<Word>> = Vec::new();
        let directories = self.directories.all();
        for (at, directory) in directories.iter().enumerate() {
            self.reader.scope.directory = directory.clone();
            let arguments = aliases::with_shorthand_spelt_out(self.arguments(&stage.tokens));
            // The commands inside its arguments may have been read in other directories.
            self.reader.scope.directory = directory.clone();

            let words: Vec<_> =
                arguments.iter().flat_map(|argument| argument.value.clone()).collect();
            let program = words.first().and_then(program_name);
            let Some(step) = self.reader.open_step(stage.text, &words, program.as_deref()) else {
                continue;
            };
            let input = stage.input.as_deref();
            if at + 1 == directories.len()
                && let Some(name) = words.first()
            {
                // A function's body is read in each directory in any case, so once is enough.
                let has_splat = stage.tokens.iter().any(|it| it.splatted_variable().is_some());
                let are_known = !has_splat && earlier_words.iter().all(|it| *it == words);
                self.call_function(name.text(), if are_known { arguments.get(1..) } else { None });
                self.reader.scope.directory = directory.clone();
            }
            if let Some(cmdlet) = self.cmdlet_called(&words) {
                let mut args = Parameters::bind(&cmdlet, &arguments[1..]);
                for name in args.get(VARIABLE_PARAMETERS).unwrap_or_default() {
                    self.variables.remove(&name.text().to_lowercase());
                }
                output.extend(match &stage.filter {
                    Some(filter) if cmdlet == "get-childitem" => {
                        items::list_through(self.reader, &mut args, input, filter)
                    }
                    _ => self.cmdlet(&cmdlet, &mut args, input),
                });
                // A change of location moves all the directories, so it is made only once.
                if at + 1 == directories.len() {
                    self.follow_location(&cmdlet, &mut args);
                }
            } else {
                output.extend(self.function_or_program(&words, input));
            }
            for (operator, file) in &stage.redirects {
                files::redirect(self.reader, operator, file, Some(&lines(&output)));
            }
            self.reader.close_step(step);
            earlier_words.push(words);
        }
        output
    }

    fn arguments(&mut self, tokens: &[&Token<'_>]) -> Vec<Argument> {
        let mut arguments: Vec<Argument> = Vec::new();
        // These come last, because a parameter that is written out overrides a table's.
        let mut splatted = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            if let Some(name) = token.splatted_variable() {
                let command = arguments.first().map_or(&[][..], |first| &first.value);
                if self.cmdlet_called(command).is_some()
                    && let Some(parameters) = self.splatted_arguments(&name)
                {
                    splatted.extend(parameters);
                } else {
                    arguments.push(Argument { is_parameter: false, value: unknown_value() });
                }
                continue;
            }
            let value = match token.pieces() {
                [] => continue,
                // This only tells PowerShell to hand the rest on as it stands.
                [Piece::Bare(text)] if text == "--%" => continue,
                pieces => self.word(pieces),
            };
            let is_parameter =
                matches!(token.pieces(), [Piece::Bare(text), ..] if text.starts_with('-'));
            match arguments.last_mut() {
                Some(last) if tokens[at - 1].is_mark(",") => last.value.extend(value),
                _ => arguments.push(Argument { is_parameter, value }),
            }
        }
        arguments.extend(splatted);
        arguments
    }

    /// The cmdlet that a command calls, if it calls one.
    fn cmdlet_called(&self, words: &[Word]) -> Option<String> {
        let name = words.first()?.text();
        if self.functions.takes_over(name) || aliases::is_meant_natively(words) {
            return None;
        }
        if aliases::is_set_content(words) {
            return Some("set-content".into());
        }
        aliases::cmdlet(name)
    }

    fn function_or_program(&mut self, words: &[Word], input: Option<&[Word]>) -> Value {
        let Some(name) = words.first() else {
            self.reader.unknown(Cause::Dynamic("a command that is decided at run time".into()));
            return Vec::new();
        };
        // Its body has just been read.
        if self.functions.takes_over(name.text()) {
            return unknown_value();
        }
        let source = if self.has_download { Source::Download } else { Source::Local };
        self.reader.scope.stdin = match input {
            Some(input) => Stream { text: lines(input).into(), source, file: None },
            None => Stream::none(),
        };
        windows::run_program(self.reader, words);
        if self.reader.stdout.source == Source::Download {
            self.has_download = true;
        }
        self.reader.stdout.text.lines().map(Word::new).collect()
    }
}

fn program_name(first: &Word) -> Option<String> {
    aliases::cmdlet(first.text()).or_else(|| programs::usual_name(first))
}
