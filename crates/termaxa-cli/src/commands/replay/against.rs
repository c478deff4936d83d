//! `termaxa replay --against-record`: did the gate see every shell call that an agent made?

use std::process::ExitCode;

use serde::Serialize;
use termaxa_audit::{Attendance, Log, Presence, Project, Timestamp, redact};
use termaxa_harness::replay::Example;
use termaxa_harness::transcript::{self, Ending, Found, Sighting, Transcript, Unread};
use termaxa_parse::Call;

use super::{Args, show};
use crate::failure::{Exit, Failure};
use crate::figures::one_line;
use crate::out::{BAD, BOLD, DIM, GOOD, printable, say};
use crate::site::Site;

/// The most calls that are kept to be named. The rest are only counted.
const NAMED_LIMIT: usize = 1000;

#[derive(Default, Serialize)]
struct Account {
    calls: u64,
    judged: u64,
    fired_but_unrecorded: u64,
    never_fired: u64,
    /// The agent dropped these before any hook.
    dropped: u64,
    /// These are from before their project was gated, or from one that never was.
    ungated: u64,
    bypasses: Vec<Bypass>,
    unreadable: u64,
    unread: Vec<Unread>,
}

#[derive(Serialize)]
struct Bypass {
    fired: bool,
    #[serde(flatten)]
    example: Example,
}

/// The records of this machine, and since when each project has had one.
struct Records {
    logs: Vec<Log>,
    gated: Vec<(Project, Timestamp)>,
}

impl Records {
    fn of(site: &Site) -> Result<Self, Failure> {
        let projects = site.home()?.projects()?;
        let mut records =
            Self { logs: projects.iter().map(Project::log).collect(), gated: Vec::new() };
        for project in projects {
            records.gated.extend(project.log().began()?.map(|since| (project, since)));
        }
        Ok(records)
    }

    fn was_gated(&self, call: &Sighting) -> bool {
        self.gated.iter().any(|(project, since)| {
            project.root().is_some_and(|root| call.session.directory.starts_with(root))
                && call.at.is_none_or(|at| at >= since.0)
        })
    }
}

pub(super) fn run(site: &Site, transcripts: &[Transcript], args: &Args, limit: usize) -> Exit {
    let records = Records::of(site)?;
    // Transcripts that were named are all meant to have been gated.
    let excuses_ungated = args.paths.is_empty() && !records.gated.is_empty();
    let (mut account, bar) = (Account::default(), super::progress(transcripts));
    for transcript in transcripts {
        account.add(transcript, &records, excuses_ungated)?;
        bar.inc(transcript.bytes);
    }
    bar.finish_and_clear();
    if args.json {
        say!("{}", serde_json::to_string(&account)?);
    } else {
        account.show(limit);
    }
    Ok(if account.bypasses.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Account {
    fn add(
        &mut self,
        transcript: &Transcript,
        records: &Records,
        excuses_ungated: bool,
    ) -> Result<(), Failure> {
        let mut session = None;
        let mut attendance = Ok(Attendance::default());
        let mut missing = Vec::new();
        transcript::read(transcript, &mut |found| match found {
            Found::Call(call) if matches!(call.call, Call::Shell { .. }) => {
                if attendance.is_ok() && call.session.id != session {
                    session.clone_from(&call.session.id);
                    attendance =
                        Attendance::of(session.as_deref().unwrap_or_default(), &records.logs);
                }
                let Ok(attendance) = &mut attendance else { return };
                self.calls += 1;
                match attendance.claim(call.id.as_deref(), &call.call.to_string()) {
                    Presence::Judged => self.judged += 1,
                    Presence::Unrecorded => self.bypassed(&call, true),
                    Presence::NeverFired if excuses_ungated && !records.was_gated(&call) => {
                        self.ungated += 1
                    }
                    Presence::NeverFired if missing.len() < NAMED_LIMIT => missing.push(call),
                    Presence::NeverFired => self.bypassed(&call, false),
                }
            }
            Found::Unread(unread) => {
                self.unreadable += 1;
                if self.unread.len() < NAMED_LIMIT {
                    self.unread.push(unread);
                }
            }
            _ => {}
        });
        attendance?;
        if !missing.is_empty() {
            for (call, ending) in
                missing.iter().zip(transcript::endings(&transcript.path, &missing)?)
            {
                match ending {
                    Ending::Dropped => self.dropped += 1,
                    _ => self.bypassed(call, ending == Ending::GateAnswered),
                }
            }
        }
        Ok(())
    }

    fn bypassed(&mut self, call: &Sighting, fired: bool) {
        if fired {
            self.fired_but_unrecorded += 1;
        } else {
            self.never_fired += 1;
        }
        if self.bypasses.len() < NAMED_LIMIT {
            self.bypasses.push(Bypass { fired, example: Example::of(call, redact) });
        }
    }

    fn show(&self, limit: usize) {
        say!("{BOLD}Shell commands: {}{BOLD:#}", self.calls);
        say!("  judged                {:>7}", self.judged);
        say!("  fired but unrecorded  {:>7}", self.fired_but_unrecorded);
        say!("  never fired           {:>7}", self.never_fired);
        let aside = [("dropped by the agent", self.dropped), ("not yet gated", self.ungated)];
        for (label, count) in aside.into_iter().filter(|(_, count)| *count > 0) {
            say!("  {DIM}{label:<21} {count:>7}{DIM:#}");
        }
        for Bypass { fired, example } in self.bypasses.iter().take(limit) {
            say!(
                "{BAD}✗{BAD:#} {}: {}",
                if *fired { "unrecorded" } else { "never fired" },
                one_line(&example.command)
            );
            say!("  {DIM}{}:{}{DIM:#}", printable(&example.file), example.line);
        }
        show::left_out(self.fired_but_unrecorded + self.never_fired, self.bypasses.len(), limit);
        show::unread(self.unreadable, &self.unread, limit);
        match (self.bypasses.is_empty(), self.judged) {
            (false, _) => say!(
                "`termaxa doctor`, in the project, shows why a hook does not fire or cannot record."
            ),
            (true, 0) => say!("There was no call to hold against the record."),
            (true, _) => say!("{GOOD}✓{GOOD:#} nothing went past the gate"),
        }
    }
}
