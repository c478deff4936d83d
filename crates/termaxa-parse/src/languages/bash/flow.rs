//! Lists, pipelines and branches.

use super::expand::pattern::Pattern;
use super::functions::Definition;
use super::outcome::{Outcome, Status};
use super::state::{Setting, State, Value, merge, merge_into};
use super::syntax::{Arm, Chain, Command, Form, List, Pipeline, Token, When};
use super::{Dialect, Shell};
use crate::Manner;
use crate::model::word::{OWN_PID, is_hole};
use crate::reader::{Stream, cost};

impl Shell<'_, '_> {
    pub(super) fn list(&mut self, list: &List) -> Outcome {
        let mut outcome = self.end_with(Status::Succeeds);
        for chain in list {
            outcome = self.starting_from(outcome.merged(), |shell| {
                if chain.background && !shell.is_zsh() {
                    shell.in_background(|shell| shell.chain(chain))
                } else {
                    shell.chain(chain)
                }
            });
        }
        outcome
    }

    /// Reads a condition, whose failure `set -e` leaves alone.
    pub(super) fn tested(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let was_tested = self.is_tested;
        self.is_tested = true;
        let outcome = read(self);
        self.is_tested = was_tested;
        outcome
    }

    fn in_background(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let end = self.subshell(|shell| {
            shell.reader.scope.manner |= Manner::Background;
            read(shell)
        });
        if let Some(end) = end.merged() {
            self.state = end;
        }
        self.state.set("!", Value::text(OWN_PID));
        self.end_with(Status::Succeeds)
    }

    fn chain(&mut self, chain: &Chain) -> Outcome {
        let mut outcome = self.end_with(Status::Succeeds);
        for (at, (when, pipeline)) in chain.links.iter().enumerate() {
            // The states that skip this link keep their status for the next one.
            let start = match when {
                When::Succeeded => outcome.succeeded.take(),
                When::Failed => outcome.failed.take(),
            };
            let is_last = at + 1 == chain.links.len();
            let ran = self.starting_from(start, |shell| {
                // Of `cd dir && server &`, zsh sends only the server to the background.
                if is_last && chain.background && shell.is_zsh() {
                    shell.in_background(|shell| shell.pipeline(pipeline))
                } else if is_last && !pipeline.negated {
                    shell.untested(pipeline)
                } else {
                    shell.tested(|shell| shell.pipeline(pipeline)).negated_if(pipeline.negated)
                }
            });
            outcome = ran.or(outcome);
        }
        // If the job never started, `$!` is an earlier one or none, and so nobody else's process.
        if chain.background {
            for state in outcome.states() {
                state.set("!", Value::text(OWN_PID));
            }
        }
        outcome
    }

    /// Reads a pipeline whose failure ends the shell under `set -e`.
    fn untested(&mut self, pipeline: &Pipeline) -> Outcome {
        let mut outcome = self.pipeline(pipeline);
        // Only a simple command counts: a group that ends in a failed `a && b` does not end the
        // shell.
        let is_simple =
            matches!(&pipeline.commands[..], [Command { form: Form::Simple { .. }, .. }]);
        if is_simple && !self.is_tested {
            let exited =
                outcome.failed.take_if(|state| state.settings.contains(Setting::ExitOnError));
            merge_into(&mut self.jumps.exits.failed, exited.map(State::unlikely));
        }
        outcome
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Outcome {
        let (last, before) = match pipeline.commands.split_last() {
            None => return self.end_with(Status::Either),
            Some((only, [])) => return self.command(only),
            Some(commands) => commands,
        };
        let stdin = self.reader.scope.stdin.clone();
        for command in before {
            self.reader.scope.stdin = self.capture(|shell| shell.command(command)).blurred();
            // zsh sends the output down the pipe as well as to the file.
            if self.is_zsh() && command.redirects_output_to_file() {
                self.reader.scope.stdin = Stream::unknown();
            }
        }
        // zsh runs the last command in the shell itself, so `… | read name` sets the variable.
        let outcome = match self.dialect {
            Dialect::Bash => self.subshell(|shell| shell.command(last)),
            Dialect::Zsh => self.tested(|shell| shell.command(last)),
        };
        self.reader.scope.stdin = stdin;
        Outcome::either(outcome.merged())
    }

    pub(super) fn command(&mut self, command: &Command) -> Outcome {
        let is_affordable =
            self.reader.spend(cost::STATEMENT + cost::ITEM * self.state.variables.len());
        if !is_affordable {
            return Outcome::default();
        }
        if let Form::Simple { assignments, words } = &command.form {
            return self.each_way(|shell| shell.simple(command, assignments, words));
        }
        if !self.reader.descend() {
            return self.end_with(Status::Either);
        }
        let outcome = if command.redirects.is_empty() {
            self.compound(command)
        } else {
            self.each_way(|shell| shell.redirected(command, |shell| shell.compound(command)))
        };
        self.reader.ascend();
        outcome
    }

    fn compound(&mut self, command: &Command) -> Outcome {
        match &command.form {
            Form::Simple { .. } => self.command(command),
            Form::Group(list) => self.list(list),
            Form::Subshell(list) => self.subshell(|shell| shell.list(list)),
            Form::Coprocess(inner) => self.in_background(|shell| {
                shell.reader.scope.stdin = Stream::unknown();
                shell.command(inner)
            }),
            Form::If { branches, otherwise } => self.branches(branches, otherwise),
            Form::Case { subject, arms } => self.each_way(|shell| shell.case(subject, arms)),
            Form::While { until, condition, body } => self.repeat(body, |shell| {
                shell.tested(|shell| shell.list(condition)).negated_if(*until)
            }),
            Form::For { names, words, body } => {
                self.each_way(|shell| shell.iterate(names, words.as_deref(), body))
            }
            Form::Count { header, body } => self.repeat(body, |shell| {
                shell.each_way(|shell| {
                    shell.arithmetic(header);
                    shell.end_with(Status::Either)
                })
            }),
            Form::Arithmetic(parts) => self.each_way(|shell| {
                shell.arithmetic(parts);
                shell.inert_step(command, Status::Either)
            }),
            Form::Test(tokens) => self.each_way(|shell| {
                let status = shell.extended_test(tokens);
                shell.inert_step(command, status)
            }),
            Form::Function { name, body } => {
                self.define(name, Definition::Function(body.clone()));
                self.end_with(Status::Succeeds)
            }
            Form::Anonymous { body, args } => self.each_way(|shell| {
                let args = shell.words(args);
                shell.call_body(body, &args)
            }),
            Form::Always { body, cleanup } => self.with_cleanup(body, cleanup),
        }
    }

    /// Reads `body`, and then `cleanup` even if the body leaves by a jump.
    fn with_cleanup(&mut self, body: &List, cleanup: &List) -> Outcome {
        let before = self.state.clone();
        self.state = self.list(body).merged().unwrap_or(before);
        Outcome::either(self.list(cleanup).merged())
    }

    /// Ends `((…))` or `[[…]]`, each of which is a step with no effect of its own.
    fn inert_step(&mut self, command: &Command, status: Status) -> Outcome {
        self.reader.step(command.span.text(), &[], None, |_| {});
        self.end_test(status)
    }

    fn branches(&mut self, branches: &[(List, List)], otherwise: &List) -> Outcome {
        let mut outcome = Outcome::default();
        let mut untaken = Some(self.state.clone());
        for (condition, body) in branches {
            let test =
                self.starting_from(untaken, |shell| shell.tested(|shell| shell.list(condition)));
            outcome.add(self.starting_from(test.succeeded, |shell| shell.list(body)));
            untaken = test.failed;
        }
        outcome.or(self.starting_from(untaken, |shell| shell.list(otherwise)))
    }

    fn case(&mut self, subject: &Token, arms: &[Arm]) -> Outcome {
        let subject = self.joined(&subject.parts).text;
        let mut outcome = Outcome::default();
        let mut unmatched = Some(self.state.clone());
        let mut fallen_through = None;
        for arm in arms {
            let test = self.starting_from(unmatched, |shell| {
                let status = shell.matches(&subject, &arm.patterns);
                shell.end_test(status)
            });
            let start = merge(test.succeeded, fallen_through.take());
            let ran = self.starting_from(start, |shell| shell.list(&arm.body));
            unmatched = test.failed;
            if arm.falls_through {
                // `;&` runs the next body and `;;&` tests the next patterns. Both are followed.
                fallen_through = ran.merged();
                merge_into(&mut unmatched, fallen_through.clone());
            } else {
                outcome.add(ran);
            }
        }
        outcome.or(Outcome { succeeded: unmatched, failed: None })
    }

    /// Whether `subject` matches one of the patterns, as in `case` and `[[ … == … ]]`.
    pub(super) fn matches(&mut self, subject: &str, patterns: &[Token]) -> Status {
        let mut status = Status::Fails;
        let is_caseless = self.state.settings.contains(Setting::CaselessGlob);
        for token in patterns {
            let pattern = self.joined(&token.parts).pattern;
            if pattern == "*" {
                return Status::Succeeds;
            }
            if is_caseless || subject.contains(is_hole) || pattern.contains(is_hole) {
                status = Status::Either;
                continue;
            }
            match Pattern::new(&pattern).and_then(|pattern| pattern.matches(self.reader, subject)) {
                Some(true) => return Status::Succeeds,
                Some(false) => {}
                None => status = Status::Either,
            }
        }
        status
    }
}
