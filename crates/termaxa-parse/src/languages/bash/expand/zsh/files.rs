//! From a word to the files that it matches in zsh.

use super::qualifiers::Qualifiers;
use super::translate;
use crate::languages::bash::Shell;
use crate::languages::bash::expand::braces::{self, Piece};
use crate::languages::bash::expand::fields::Field;
use crate::languages::bash::expand::glob;
use crate::languages::bash::expand::pattern::{Pattern, is_glob, spelling};
use crate::languages::bash::state::{Setting, Value};
use crate::languages::bash::syntax::{Part, Token};
use crate::model::word::{HOLE, is_hole};
use crate::reader::Stream;
use crate::{Via, Word};

/// The most matches for which a qualifier's command is read one by one.
const MAX_COMMAND_RUNS: usize = 256;

impl Shell<'_, '_> {
    /// The words that one `field` of `token` stands for.
    pub(in super::super) fn zsh_file_names(&mut self, field: Field, token: &Token) -> Vec<String> {
        if !has_computed_range(token) {
            return self.zsh_glob(&field.pattern);
        }
        // zsh expands braces after parameters, so `{1..$n}` is a range.
        let parts = [Part::Bare(field.pattern)];
        let Some(spellings) = braces::expand(self.reader, &parts) else { return vec![HOLE.into()] };
        let mut names = Vec::new();
        for pieces in spellings {
            names.extend(self.zsh_glob(&pieces.iter().map(Piece::text).collect::<String>()));
        }
        names
    }

    /// The files that a pattern matches, or its own text if it is no glob or has no match.
    pub(crate) fn zsh_glob(&mut self, pattern: &str) -> Vec<String> {
        if self.state.settings.contains(Setting::NoGlob) {
            return vec![spelling(pattern)];
        }
        let Some((pattern, qualifiers)) = Qualifiers::split_off(pattern) else {
            let matches = self.matches_of(pattern, &Qualifiers::default());
            return if matches.is_empty() { vec![spelling(pattern)] } else { matches };
        };
        let mut matches = self.matches_of(pattern, &qualifiers);
        matches
            .retain(|path| qualifiers.may_select(self.reader.own_entry(&Word::new(path)).as_ref()));
        if matches.is_empty() && !qualifiers.may_be_empty {
            matches.push(spelling(pattern));
        }
        for command in &qualifiers.commands {
            self.run_for_each(command, &matches);
            // The command may put other words in place of the match.
            if command.to_lowercase().contains("reply=") || self.definitions.contains_key(command) {
                return vec![HOLE.into()];
            }
        }
        matches.iter().map(|path| self.modify(path, &qualifiers.modifiers)).collect()
    }

    fn matches_of(&mut self, pattern: &str, qualifiers: &Qualifiers) -> Vec<String> {
        let settings = self.state.settings;
        let mut options = self.glob_options();
        options.hidden |= qualifiers.shows_hidden;
        let mut pattern = pattern.to_owned();
        let mut exclusions = Vec::new();
        if settings.contains(Setting::ExtendedGlob) {
            options.caseless |= pattern.contains("(#i)");
            pattern = pattern.replace("(#i)", "");
            while let Some((wanted, excluded)) = split_off_exclusion(&pattern) {
                exclusions.extend(Pattern::new(&translate(excluded, settings)));
                pattern.truncate(wanted.len());
            }
        }

        let translated = translate(&pattern, settings);
        if !is_glob(&translated) {
            // With qualifiers, a plain name is a glob that matches itself.
            let name = spelling(&pattern);
            let is_missing = qualifiers.may_be_empty
                && !name.contains(is_hole)
                && self.reader.own_entry(&Word::new(&name)).is_none();
            return if is_missing { Vec::new() } else { vec![name] };
        }
        let mut matches = glob::expand(self.reader, &translated, options);
        matches.sort();
        for excluded in exclusions {
            matches.retain(|path| excluded.matches(self.reader, path) != Some(true));
        }
        matches
    }

    /// Reads a qualifier's command for each of `paths`, which it finds in `$REPLY`.
    fn run_for_each(&mut self, command: &str, paths: &[String]) {
        let any_path = [HOLE.to_string()];
        // With no match now, an earlier step may still make one.
        let is_listed = (1..=MAX_COMMAND_RUNS).contains(&paths.len());
        let paths = if is_listed { paths } else { &any_path };
        if !self.reader.descend() {
            return;
        }
        for path in paths {
            self.through(Via::Eval, |shell| {
                shell.subshell(|shell| {
                    shell.state.set("REPLY", Value::text(path));
                    shell.text(command)
                })
            });
        }
        self.reader.ascend();
        self.print(&Stream::unknown());
    }
}

/// Splits `wanted~excluded` at its last tilde, unless that is quoted or inside a group.
fn split_off_exclusion(pattern: &str) -> Option<(&str, &str)> {
    let (wanted, excluded) = pattern.rsplit_once('~')?;
    let is_in_group = excluded.matches(')').count() > excluded.matches('(').count();
    if wanted.is_empty() || excluded.is_empty() || wanted.ends_with('\\') || is_in_group {
        return None;
    }
    Some((wanted, excluded))
}

/// Whether a token may hold a range in braces with an expansion for a bound.
fn has_computed_range(token: &Token) -> bool {
    let has_bare = |sign| {
        token.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(sign)))
    };
    token.parts.len() > 1 && has_bare("{") && has_bare("..")
}
