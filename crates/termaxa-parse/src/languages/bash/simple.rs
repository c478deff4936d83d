//! Simple commands: their assignments, their step, and what their first word runs.

use super::Shell;
use super::builtins::is_known_command;
use super::outcome::{Outcome, Status};
use super::redirect::Redirects;
use super::state::Setting;
use super::syntax::{Assignment, Command, Token};
use super::variables::may_be_empty;
use crate::languages::windows;
use crate::programs::exit_status::{self, Expected};
use crate::programs::{self, hidden_options};
use crate::reader::Stream;
use crate::{Via, Word};

impl Shell<'_, '_> {
    pub(super) fn simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        tokens: &[Token],
    ) -> Outcome {
        let words = self.command_words(tokens);
        let redirects = self.redirects(&command.redirects);
        if words.is_empty() {
            for assignment in assignments {
                self.assignment(assignment);
            }
            return self.step(command, tokens, &words, &redirects);
        }

        // Assignments before a command are exported to it, and last only as long as it runs.
        let hidden: Vec<_> =
            assignments.iter().map(|assignment| self.state.save(&assignment.name)).collect();
        for assignment in assignments {
            self.assignment(assignment);
            self.export(&assignment.name);
        }
        let mut outcome = self.step(command, tokens, &words, &redirects);
        for state in outcome.states() {
            for variable in &hidden {
                state.restore(variable);
            }
        }
        outcome
    }

    /// Expands a command's tokens, with no globs if zsh's `noglob` comes first.
    fn command_words(&mut self, tokens: &[Token]) -> Vec<Word> {
        let settings = self.state.settings;
        if tokens.first().and_then(Token::bare) == Some("noglob") {
            self.state.settings |= Setting::NoGlob;
        }
        let words = self.words(tokens);
        self.state.settings = settings;
        words
    }

    /// Reads an expanded command as a step of the plan.
    fn step(
        &mut self,
        command: &Command,
        tokens: &[Token],
        words: &[Word],
        redirects: &Redirects,
    ) -> Outcome {
        let name = words.first().map_or("", Word::text);
        let is_internal =
            words.is_empty() || self.definitions.contains_key(name) || self.has_builtin(name);
        self.reader.scope.missing = self.state.missing.clone();
        self.reader.scope.environment = self.environment();

        // Only a program may be skipped as a repeat, since the rest change the shell itself.
        let mut new_invocation = None;
        if !is_internal && let Some(repeats) = &mut self.repeats {
            let invocation = repeats.invocation(command, words, redirects, &self.reader.scope);
            if let Some(printed) = repeats.printed_by(&invocation) {
                if !redirects.diverts_output() {
                    self.print(&printed);
                }
                return self.end_with(self.status_of(words));
            }
            new_invocation = Some(invocation);
        }

        let program = if is_internal {
            words.first().map(Word::to_string)
        } else {
            words.first().and_then(programs::usual_name)
        };
        let Some(step) = self.reader.open_step(command.span.text(), words, program.as_deref())
        else {
            return self.end_with(Status::Either);
        };
        let directory = self.reader.scope.directory.clone();
        let (outcome, printed) =
            self.with_redirects(redirects, |shell| shell.run(command, tokens, words, redirects));
        if let (Some(invocation), Some(repeats)) = (new_invocation, &mut self.repeats) {
            repeats.remember(invocation, self.reader.stdout.clone());
        }

        // The files were opened before the command could change the directory.
        self.reader.scope.directory = directory;
        if name == "exec" && words.len() == 1 {
            self.redirect_for_good(redirects);
        } else {
            redirects.report(self.reader, &printed);
        }
        self.reader.close_step(step);
        outcome
    }

    /// A bare `exec` leaves its redirects in force for the rest of the shell.
    fn redirect_for_good(&mut self, redirects: &Redirects) {
        redirects.report(self.reader, &Stream::unknown());
        if let Some(input) = &redirects.stdin {
            self.reader.scope.stdin = input.clone();
        }
    }

    fn run(
        &mut self,
        command: &Command,
        tokens: &[Token],
        words: &[Word],
        redirects: &Redirects,
    ) -> Outcome {
        // `$(< file)` prints the file, and in zsh so does any input with no command.
        if words.is_empty()
            && (self.is_zsh() || command.span.text().starts_with('<'))
            && let Some(input) = &redirects.stdin
        {
            self.print(input);
            return self.end_with(Status::Either);
        }
        if let Some(shell) = self.windows_shell_of(tokens) {
            let written: Vec<_> = tokens.iter().map(|token| token.span.text()).collect();
            windows::run_in(self.reader, shell, &written.join(" "), Via::Wrapper);
            self.print(&Stream::unknown());
            return self.end_with(Status::Either);
        }
        self.dispatch(tokens, words)
    }

    /// The Windows shell that a command is meant for, if it makes no sense in bash.
    fn windows_shell_of(&self, tokens: &[Token]) -> Option<crate::Shell> {
        let leading = tokens.iter().take(windows::TELLING_WORDS);
        let written: Vec<_> = leading.map(|token| token.span.text()).collect();
        if self.definitions.contains_key(*written.first()?) {
            return None;
        }
        windows::dialect(&written)
    }

    /// Reads everything that the first word may stand for.
    fn dispatch(&mut self, tokens: &[Token], words: &[Word]) -> Outcome {
        let Some((first, args)) = words.split_first() else {
            return self.end_with(Status::LikelySucceeds);
        };
        let name = first.text();
        let has_definition = self.has_usable_definition(name);
        let outcome = self.call_definitions(name, args);

        // A known command is read as well, since an alias may not be expanded, and a function may
        // have been defined on another branch.
        if !has_definition || is_known_command(name) {
            return outcome.or(self.builtin_or_program(tokens, words));
        }
        if self.state.defined.surely_contains(name) {
            outcome
        } else {
            outcome.or(self.end_with(Status::Fails))
        }
    }

    pub(super) fn builtin_or_program(&mut self, tokens: &[Token], words: &[Word]) -> Outcome {
        match self.builtin(tokens, words) {
            Some(outcome) => outcome,
            None => self.program(words),
        }
    }

    pub(super) fn program(&mut self, words: &[Word]) -> Outcome {
        let Some((first, args)) = words.split_first() else { return self.end_with(Status::Either) };
        // zsh does not split `$command`, and no program has its options in its name.
        if self.is_zsh() && self.is_unsplit_command(first) {
            return self.end_with(Status::LikelyFails);
        }
        if self.lacks_zsh_function(first) {
            return self.end_with(Status::LikelyFails);
        }
        // The status depends on the files as they are before the program runs.
        let status = self.status_of(words);
        hidden_options::read(self.reader, words);
        self.reader.read_program(words);
        // `$SUDO rm x` is `rm x` when the variable is empty.
        if may_be_empty(first.text())
            && args.first().is_some_and(|next| is_known_command(next.text()))
        {
            self.reader.run(args);
        }
        self.print(&self.reader.stdout.clone());
        exit_status::assume_success(self.reader, words);
        self.end_with(status)
    }

    fn is_unsplit_command(&self, name: &Word) -> bool {
        let Some((program, _)) = name.text().split_once(' ') else { return false };
        let may_be_unknown_path = name.known().is_none() && program.contains('/');
        !may_be_unknown_path && self.reader.entry(name).is_none()
    }

    fn status_of(&self, words: &[Word]) -> Status {
        match exit_status::expected(self.reader, words) {
            Expected::Success => Status::LikelySucceeds,
            Expected::Failure => Status::LikelyFails,
            Expected::Either => Status::Either,
        }
    }
}
