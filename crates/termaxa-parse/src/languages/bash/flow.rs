//! Lists, pipelines and branches.

use super::expand::pattern::Pattern;
use super::state::{Definition, Outcome, Setting, State, Status, Value, merge};
use super::syntax::{Arm, Chain, Command, Form, List, Pipeline, Token, When};
use super::{Shell, builtins};
use crate::Manner;
use crate::model::word::{OWN_PID, is_hole};
use crate::reader::Stream;

impl Shell<'_, '_> {
    pub(super) fn list(&mut self, list: &List) -> Outcome {
        let mut outcome = self.ends(Status::Certain(true));
        for chain in list {
            outcome = self.from(outcome.merged(), |shell| {
                if chain.background {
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
        let was_tested = std::mem::replace(&mut self.is_tested, true);
        let outcome = read(self);
        self.is_tested = was_tested;
        outcome
    }

    fn in_background(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let end = self.subshell(|shell| {
            shell.reader.scope.manner |= Manner::Background;
            read(shell)
        });
        self.state = end.merged().unwrap_or_else(|| self.state.clone());
        self.state.set("!", Value::text(OWN_PID));
        self.ends(Status::Certain(true))
    }

    fn chain(&mut self, chain: &Chain) -> Outcome {
        let mut outcome = self.ends(Status::Certain(true));
        for (at, (when, pipeline)) in chain.links.iter().enumerate() {
            let on_failure = *when == When::Failed;
            let Outcome { succeeded: runs, failed: skips } = outcome.negated_if(on_failure);
            let is_last = at + 1 == chain.links.len();
            let ran = self.from(runs, |shell| {
                if is_last && !pipeline.negated {
                    shell.untested(pipeline)
                } else {
                    shell.tested(|shell| shell.pipeline(pipeline)).negated_if(pipeline.negated)
                }
            });
            outcome = ran.or(Outcome { succeeded: None, failed: skips }.negated_if(on_failure));
        }
        outcome
    }

    /// Reads a pipeline whose failure ends the shell under `set -e`.
    fn untested(&mut self, pipeline: &Pipeline) -> Outcome {
        let mut outcome = self.pipeline(pipeline);
        // A group that ends in a failed `a && b` does not count as failing.
        let counts = matches!(&pipeline.commands[..], [Command { form: Form::Simple { .. }, .. }]);
        if counts && !self.is_tested {
            let ends = |state: &mut State| state.settings.contains(Setting::ExitOnError);
            let failed =
                outcome.failed.take_if(ends).map(|state| State { is_unlikely: true, ..state });
            self.jumps.exits.failed = merge(self.jumps.exits.failed.take(), failed);
        }
        outcome
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Outcome {
        let (last, before) = match pipeline.commands.split_last() {
            None => return self.ends(Status::Either),
            Some((only, [])) => return self.command(only),
            Some(commands) => commands,
        };
        let stdin = self.reader.scope.stdin.clone();
        for command in before {
            self.reader.scope.stdin = self.capture(|shell| shell.command(command)).blurred();
        }
        let outcome = self.subshell(|shell| shell.command(last));
        self.reader.scope.stdin = stdin;
        Outcome::either(outcome.merged())
    }

    pub(super) fn command(&mut self, command: &Command) -> Outcome {
        if !self.reader.spend(64 + 16 * self.state.variables.len()) {
            return Outcome::default();
        }
        if let Form::Simple { assignments, words } = &command.form {
            return self.each_way(|shell| shell.simple(command, assignments, words));
        }
        if !self.reader.descend() {
            return self.ends(Status::Either);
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
            Form::For { name, words, body } => {
                self.each_way(|shell| shell.iterate(name, words.as_deref(), body))
            }
            Form::Count { header, body } => self.repeat(body, |shell| {
                shell.each_way(|shell| {
                    shell.arithmetic(header);
                    shell.ends(Status::Either)
                })
            }),
            Form::Arithmetic(parts) => self.each_way(|shell| {
                shell.arithmetic(parts);
                shell.inert_step(command, Status::Either)
            }),
            Form::Test(tokens) => self.each_way(|shell| {
                let status = builtins::extended_test(shell, tokens);
                shell.inert_step(command, status)
            }),
            Form::Function { name, body } => {
                self.define(name, Definition::Function(body.clone()));
                self.ends(Status::Certain(true))
            }
        }
    }

    fn inert_step(&mut self, command: &Command, status: Status) -> Outcome {
        self.reader.step(command.span.text(), &[], None, |_| {});
        self.decides(status)
    }

    fn branches(&mut self, branches: &[(List, List)], otherwise: &List) -> Outcome {
        let (mut outcome, mut untaken) = (Outcome::default(), Some(self.state.clone()));
        for (condition, body) in branches {
            let test = self.from(untaken, |shell| shell.tested(|shell| shell.list(condition)));
            outcome = outcome.or(self.from(test.succeeded, |shell| shell.list(body)));
            untaken = test.failed;
        }
        outcome.or(self.from(untaken, |shell| shell.list(otherwise)))
    }

    fn case(&mut self, subject: &Token, arms: &[Arm]) -> Outcome {
        let subject = self.joined(&subject.parts).text;
        let mut outcome = Outcome::default();
        let (mut unmatched, mut falling) = (Some(self.state.clone()), None);
        for arm in arms {
            let test = self.from(unmatched, |shell| {
                let status = shell.matches(&subject, &arm.patterns);
                shell.decides(status)
            });
            let ran =
                self.from(merge(test.succeeded, falling.take()), |shell| shell.list(&arm.body));
            unmatched = test.failed;
            if arm.falls_through {
                falling = ran.merged();
                unmatched = merge(unmatched, falling.clone());
            } else {
                outcome = outcome.or(ran);
            }
        }
        outcome.or(Outcome { succeeded: unmatched, failed: None })
    }

    pub(super) fn matches(&mut self, subject: &str, patterns: &[Token]) -> Status {
        let mut status = Status::Certain(false);
        let is_caseless = self.state.settings.contains(Setting::CaselessGlob);
        for token in patterns {
            let pattern = self.joined(&token.parts).pattern;
            let is_known = !is_caseless && !subject.contains(is_hole) && !pattern.contains(is_hole);
            let matched = is_known.then(|| Pattern::new(&pattern)?.matches(self.reader, subject));
            match matched.flatten() {
                _ if pattern == "*" => return Status::Certain(true),
                Some(true) => return Status::Certain(true),
                Some(false) => {}
                None => status = Status::Either,
            }
        }
        status
    }
}
