//! From tokens to words: braces, tildes, parameters, substitutions, splitting and globs.

mod braces;
pub(crate) mod glob;
mod parameter;
pub(crate) mod pattern;

use braces::Piece;

use super::Shell;
use super::state::{Setting, Value};
use super::syntax::{List, Part, Token};
use crate::limits::Limit;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::reader::Stream;
use crate::{Cause, Via, Word};

/// One word in the making.
#[derive(Default)]
pub(super) struct Field {
    pub(super) text: String,
    /// The same text as a pattern, with a backslash before whatever was quoted.
    pub(super) pattern: String,
    /// It is a word even if it is empty.
    is_kept: bool,
}

/// The words that one token has expanded to so far.
#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    current: Field,
    /// Unquoted expansions are split into words.
    splits: bool,
}

impl Fields {
    fn push(&mut self, text: &str, quoted: bool) {
        let field = &mut self.current;
        field.text.push_str(text);
        field.is_kept |= quoted || !text.is_empty();
        if quoted {
            pattern::push_literal(&mut field.pattern, text);
        } else {
            field.pattern.push_str(text);
        }
    }

    fn end_field(&mut self) {
        let field = std::mem::take(&mut self.current);
        if field.is_kept {
            self.done.push(field);
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn words(&mut self, tokens: &[Token]) -> Vec<Word> {
        let mut words = Vec::with_capacity(tokens.len());
        for token in tokens {
            self.reader.spend(token.span.text().len() / 4);
            match (token.bare(), &token.parts[..]) {
                (Some(text), _) if !text.contains(['{', '~', '*', '?', '[', '(']) => {
                    words.push(Word::new(text))
                }
                // The builtin that takes this expands it.
                (_, [Part::Assignment(_)]) => words.push(Word::new(token.span.text())),
                _ => self.expand_token(token, &mut words),
            }
        }
        words
    }

    fn expand_token(&mut self, token: &Token, words: &mut Vec<Word>) {
        let Some(spellings) = braces::expand(self.reader, &token.parts) else {
            self.reader.unknown(Cause::Limit(Limit::Expansion));
            return words.push(Word::unknown());
        };
        let mut fields = Fields { splits: true, ..Fields::default() };
        for pieces in spellings {
            for (at, piece) in pieces.iter().enumerate() {
                match piece {
                    Piece::Text(text) if at == 0 => {
                        self.bare(&mut fields, text, pieces.len() == 1, is_assignment(text))
                    }
                    Piece::Text(text) => fields.push(text, false),
                    Piece::Part(part) => self.part(&mut fields, part, false),
                }
            }
            fields.end_field();
        }
        let settings = self.state.settings;
        let options = glob::Options {
            hidden: settings.contains(Setting::DotGlob)
                || self.state.variables.contains_key("GLOBIGNORE"),
            caseless: settings.contains(Setting::CaselessGlob),
        };
        let start = words.len();
        for field in fields.done {
            let is_glob = !settings.contains(Setting::NoGlob) && pattern::is_glob(&field.pattern);
            let matches = if is_glob {
                glob::expand(self.reader, &field.pattern, options)
            } else {
                Vec::new()
            };
            // Under `nullglob` too a word with no match stays: an earlier step may create one.
            if matches.is_empty() {
                words.push(Word::new(field.text));
            }
            words.extend(matches.into_iter().map(Word::new));
        }
        if self.reader.spend((words.len() - start) * token.span.text().len()) {
            words[start..]
                .iter_mut()
                .for_each(|word| *word = std::mem::take(word).written_as(token.span.text()));
        }
    }

    /// Expands to one text, with no splitting, braces or globs.
    pub(super) fn joined(&mut self, parts: &[Part]) -> Field {
        let mut fields = Fields::default();
        self.parts(&mut fields, parts, false);
        fields.current
    }

    /// As [`Self::joined`], with a tilde also expanded after a colon.
    pub(super) fn assigned_text(&mut self, parts: &[Part]) -> String {
        let mut fields = Fields::default();
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 => self.bare(&mut fields, text, parts.len() == 1, true),
                _ => self.part(&mut fields, part, false),
            }
        }
        fields.current.text
    }

    fn parts(&mut self, fields: &mut Fields, parts: &[Part], quoted: bool) {
        for (at, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 && text.starts_with('~') => {
                    self.bare(fields, text, parts.len() == 1, false)
                }
                Part::Bare(text) => self.push_expansion(fields, text, quoted),
                _ => self.part(fields, part, quoted),
            }
        }
    }

    /// Pushes the unquoted start of a word, with its tildes expanded.
    fn bare(&mut self, fields: &mut Fields, text: &str, is_whole: bool, is_assignment: bool) {
        let mut stretches =
            text.split_inclusive(|c| is_assignment && matches!(c, '=' | ':')).peekable();
        while let Some(stretch) = stretches.next() {
            let end = stretch
                .find(['/', ':'])
                .or((is_whole && stretches.peek().is_none()).then_some(stretch.len()));
            let home =
                end.and_then(|end| Some((self.tilde(stretch[..end].strip_prefix('~')?)?, end)));
            if let Some((home, _)) = &home {
                fields.push(home, true);
            }
            fields.push(&stretch[home.map_or(0, |(_, end)| end)..], false);
        }
    }

    fn tilde(&mut self, user: &str) -> Option<String> {
        let own_home = || self.reader.world.layout().home.as_deref();
        match user {
            "" if self.state.get("HOME").all() == [Value::Unset] => {
                own_home().map(|home| Word::from_path(home).text().to_owned())
            }
            "" => self.text_of("HOME"),
            "+" => self.text_of("PWD"),
            "-" => self.text_of("OLDPWD"),
            "root" => Some("/root".to_owned()),
            _ if user.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                let homes = own_home()
                    .and_then(|home| home.parent())
                    .filter(|homes| homes.parent().is_some());
                Some(
                    homes
                        .map_or_else(|| Word::new("/home"), Word::from_path)
                        .join(user)
                        .text()
                        .to_owned(),
                )
            }
            _ => None,
        }
    }

    fn part(&mut self, fields: &mut Fields, part: &Part, quoted: bool) {
        match part {
            Part::Bare(text) => fields.push(text, quoted),
            Part::Quoted(text) => {
                self.reader.spend(text.len() / 4);
                fields.push(text, true);
            }
            Part::Double(inner) => {
                fields.current.is_kept |= inner.is_empty();
                self.inside(|shell| shell.parts(fields, inner, true));
            }
            Part::Parameter(parameter) => {
                self.inside(|shell| shell.parameter(fields, parameter, quoted))
            }
            Part::Substitution(list) => {
                let printed = self.substitute(list, None);
                self.push_expansion(
                    fields,
                    printed.text.replace('\0', "").trim_end_matches('\n'),
                    quoted,
                );
            }
            Part::Process { list, written } => {
                let printed = self.substitute(list, written.then(Stream::unknown));
                fields.push(self.reader.open_descriptor(printed).text(), true);
            }
            Part::Arithmetic(inner) => {
                self.inside(|shell| shell.arithmetic(inner));
                fields.push(&NAME_HOLE.to_string(), true);
            }
            Part::Assignment(_) => {}
        }
    }

    fn inside(&mut self, read: impl FnOnce(&mut Self)) {
        if self.reader.descend() {
            read(self);
            self.reader.ascend();
        }
    }

    fn substitute(&mut self, list: &List, stdin: Option<Stream>) -> Stream {
        if !self.reader.descend() {
            return Stream::unknown();
        }
        let printed = self.through(Via::Substitution, |shell| {
            shell.capture(|shell| {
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
    fn push_expansion(&mut self, fields: &mut Fields, text: &str, quoted: bool) {
        if !self.reader.spend(text.len()) {
            return;
        }
        if quoted || !fields.splits {
            return fields.push(text, quoted);
        }
        let separators = self.separators();
        if separators.contains(is_hole) {
            return fields.push(&HOLE.to_string(), false);
        }
        let mut after_blank = false;
        for stretch in text.split_inclusive(|c| separators.contains(c)) {
            let separator = stretch.chars().next_back().filter(|&c| separators.contains(c));
            let word = &stretch[..stretch.len() - separator.map_or(0, char::len_utf8)];
            // A backslash in a value is not a quote.
            for (at, piece) in word.split('\\').enumerate() {
                if at > 0 {
                    fields.push("\\", true);
                }
                fields.push(piece, false);
            }
            if let Some(separator) = separator {
                let is_blank = " \t\n".contains(separator);
                fields.current.is_kept |= !is_blank && !after_blank;
                after_blank = is_blank && (after_blank || fields.current.is_kept);
                fields.end_field();
            }
        }
    }

    pub(super) fn separators(&mut self) -> String {
        self.text_of("IFS").unwrap_or_else(|| " \t\n".to_owned())
    }
}

/// Whether a word starts as an assignment does, as `of=~/x`. Bash expands its tilde.
fn is_assignment(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| super::syntax::is_name(name))
}
