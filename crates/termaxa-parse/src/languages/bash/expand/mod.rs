//! From tokens to words: braces, tildes, parameters, substitutions, splitting and globs.

mod braces;
mod fields;
pub(crate) mod glob;
mod operators;
mod parameter;
pub(crate) mod pattern;
mod tilde;
mod zsh;

use std::mem;

use braces::Piece;
use fields::{Field, Fields, Wildcards};
use tilde::Tildes;

use super::state::Setting;
use super::syntax::{List, Part, Token, is_name};
use super::{Dialect, Shell};
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};
use crate::limits::Limit;
use crate::model::word::NAME_HOLE;
use crate::reader::{Stream, cost};
use crate::{Cause, Via, Word, programs};

/// Unquoted text with none of these in it expands to itself.
const EXPANDING: [char; 10] = ['{', '~', '*', '?', '[', '(', '=', '<', '^', '#'];

impl Shell<'_, '_> {
    /// Expands the tokens of a command.
    pub(super) fn words(&mut self, tokens: &[Token]) -> Vec<Word> {
        let mut words = Vec::with_capacity(tokens.len());
        for token in tokens {
            self.reader.spend(token.span.text().len() / cost::BYTES_EXPANDED);
            match &token.parts[..] {
                [Part::Bare(text)] if !text.contains(EXPANDING) => words.push(Word::new(text)),
                // The builtin that takes this expands it.
                [Part::Assignment(_)] => words.push(Word::new(token.span.text())),
                _ => self.expand_token(token, &mut words),
            }
        }
        words
    }

    fn expand_token(&mut self, token: &Token, words: &mut Vec<Word>) {
        let Some(spellings) = braces::expand(self.reader, &token.parts) else {
            self.reader.unknown(Cause::Limit(Limit::Expansion));
            words.push(Word::unknown());
            return;
        };
        let mut fields = Fields::splitting();
        for pieces in spellings {
            self.push_pieces(&mut fields, &pieces);
            fields.end_field();
        }

        let start = words.len();
        for field in fields.done {
            let names = match self.dialect {
                Dialect::Bash => self.file_names(field),
                Dialect::Zsh => self.zsh_file_names(field, token),
            };
            words.extend(names.into_iter().map(Word::new));
        }

        let written = token.span.text();
        let new_words = &mut words[start..];
        let is_affordable = self.reader.spend(new_words.len() * written.len());
        if is_affordable {
            for word in new_words {
                *word = mem::take(word).written_as(written);
            }
        }
    }

    fn push_pieces(&mut self, fields: &mut Fields, pieces: &[Piece<'_>]) {
        for (at, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Text(text) if at == 0 && self.is_zsh() && zsh::names_program(text) => {
                    let path = programs::located(&Word::new(&text[1..]));
                    fields.push(path.trim_end(), Quoted);
                }
                Piece::Text(text) if at == 0 => {
                    let tildes = if looks_like_assignment(text) {
                        Tildes::AsInAssignment
                    } else {
                        Tildes::AtStart
                    };
                    self.push_word_start(fields, text, pieces.len(), tildes);
                }
                Piece::Text(text) => fields.push(text, Unquoted),
                Piece::Part(part) => self.push_part(fields, part, Unquoted),
            }
        }
    }

    /// The files that a field matches. A word with no match stays even under `nullglob`, as an
    /// earlier step may create one.
    fn file_names(&mut self, field: Field) -> Vec<String> {
        if self.state.settings.contains(Setting::NoGlob) || !pattern::is_glob(&field.pattern) {
            return vec![field.text];
        }
        let options = self.glob_options();
        let matches = glob::expand(self.reader, &field.pattern, options);
        if matches.is_empty() { vec![field.text] } else { matches }
    }

    fn glob_options(&self) -> glob::Options {
        let settings = self.state.settings;
        // Setting `GLOBIGNORE` turns on `dotglob` too.
        let hidden =
            settings.contains(Setting::DotGlob) || self.state.variables.contains_key("GLOBIGNORE");
        glob::Options { hidden, caseless: settings.contains(Setting::CaselessGlob) }
    }

    /// Expands to one text, with no splitting, braces or globs.
    pub(super) fn joined(&mut self, parts: &[Part]) -> Field {
        let mut fields = Fields::default();
        self.push_parts(&mut fields, parts, Unquoted);
        if self.is_zsh() {
            fields.current.pattern = zsh::translate(&fields.current.pattern, self.state.settings);
        }
        fields.current
    }

    /// As [`Self::joined`], with a tilde also expanded after a colon.
    pub(super) fn assigned_text(&mut self, parts: &[Part]) -> String {
        let mut fields = Fields::default();
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 => {
                    self.push_word_start(&mut fields, text, parts.len(), Tildes::AsInAssignment);
                }
                _ => self.push_part(&mut fields, part, Unquoted),
            }
        }
        fields.current.text
    }

    fn push_parts(&mut self, fields: &mut Fields, parts: &[Part], quoting: Quoting) {
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 && text.starts_with('~') => {
                    self.push_word_start(fields, text, parts.len(), Tildes::AtStart);
                }
                // In bash, the default in `${x:-a b}` is split like any result of an expansion.
                Part::Bare(text) if self.splits_values() => {
                    self.push_expansion(fields, text, quoting)
                }
                _ => self.push_part(fields, part, quoting),
            }
        }
    }

    fn push_part(&mut self, fields: &mut Fields, part: &Part, quoting: Quoting) {
        match part {
            Part::Bare(text) => fields.push(text, quoting),
            Part::Quoted(text) => {
                self.reader.spend(text.len() / cost::BYTES_EXPANDED);
                fields.push(text, Quoted);
            }
            Part::Double(inner) => {
                // `""` is a word, whereas `"$@"` may be none.
                if inner.is_empty() {
                    fields.keep_current();
                }
                self.deeper(|shell| shell.push_parts(fields, inner, Quoted));
            }
            Part::Parameter(parameter) => {
                self.deeper(|shell| shell.push_parameter(fields, parameter, quoting));
            }
            Part::Substitution(list) => {
                let printed = self.substitute(list, None).text.replace('\0', "");
                self.push_expansion(fields, printed.trim_end_matches('\n'), quoting);
            }
            Part::Process { list, is_written_to } => {
                let stdin = if *is_written_to { Some(Stream::unknown()) } else { None };
                let printed = self.substitute(list, stdin);
                fields.push(self.reader.open_descriptor(printed).text(), Quoted);
            }
            Part::Arithmetic(inner) => {
                self.deeper(|shell| shell.arithmetic(inner));
                fields.push(&NAME_HOLE.to_string(), Quoted);
            }
            Part::Assignment(_) => {}
        }
    }

    /// Reads one level further in, unless that is past the limit.
    fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        if self.reader.descend() {
            read(self);
            self.reader.ascend();
        }
    }

    /// Reads the commands of a substitution, and gives what they print.
    fn substitute(&mut self, list: &List, stdin: Option<Stream>) -> Stream {
        if !self.reader.descend() {
            return Stream::unknown();
        }
        let printed = self.through(Via::Substitution, |shell| {
            shell.capture(|shell| {
                // A substitution does not inherit `set -e`.
                shell.state.settings -= Setting::ExitOnError;
                if let Some(stdin) = stdin {
                    shell.reader.scope.stdin = stdin;
                }
                shell.list(list)
            })
        });
        self.reader.ascend();
        self.is_estimate = true;
        self.choose(&printed)
    }

    /// Pushes the result of an expansion, split at `IFS` unless it is quoted.
    fn push_expansion(&mut self, fields: &mut Fields, text: &str, quoting: Quoting) {
        let is_affordable = self.reader.spend(text.len());
        if !is_affordable {
            return;
        }
        if quoting == Unquoted && fields.splits {
            fields.push_split(text, &self.separators(), self.wildcards_in_values());
        } else if quoting == Unquoted && self.is_zsh() {
            fields.push_value(text, self.wildcards_in_values());
        } else {
            fields.push(text, quoting);
        }
    }

    fn splits_values(&self) -> bool {
        !self.is_zsh() || self.state.settings.contains(Setting::SplitValues)
    }

    fn wildcards_in_values(&self) -> Wildcards {
        let are_active = !self.is_zsh() || self.state.settings.contains(Setting::GlobValues);
        if are_active { Wildcards::Active } else { Wildcards::Literal }
    }
}

/// Whether a word starts as an assignment does, like the `of=~/x` of `dd`. Bash expands its tilde.
fn looks_like_assignment(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| is_name(name))
}
