//! When each call of an open turn ran, so that a change can be put down to a call or to the user.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::disk::{self, change};
use crate::error::{Result, if_present};
use crate::stored::Time;
use crate::{Ending, sys};

/// The file system's clock runs up to a tick behind the system's.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// A file that each event of a turn adds a line to. Hooks that run at once need no lock for that.
pub(crate) struct RunLog(PathBuf);

/// A call is named by a hash, since its key may hold its text.
#[derive(Serialize, Deserialize)]
enum Line {
    Start {
        call: String,
        at: Time,
    },
    End {
        call: String,
        at: Time,
        earliest_start: Option<Time>,
    },
    Irreversible(String),
    /// The same, for a call that waits for a yes.
    IrreversibleIfAgreed {
        call: String,
        what: String,
    },
}

/// What a turn's log says.
#[derive(Default)]
pub(super) struct Runs {
    /// When calls surely ran.
    known: Vec<Range<Time>>,
    /// When the first call began whose end was never reported, or that was left running.
    unfinished_since: Option<Time>,
    /// What the turn did that no restore can take back, such as pushes.
    pub(super) irreversible: Vec<String>,
}

impl RunLog {
    pub(super) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub(super) fn note_start(&self, call: &str) -> Result<()> {
        self.append(&Line::Start {
            call: disk::name_for(call),
            at: (SystemTime::now() - CLOCK_TICK).into(),
        })
    }

    pub(super) fn note_end(&self, call: &str, ending: Ending) -> Result<()> {
        if ending.background {
            return Ok(());
        }
        self.append(&Line::End {
            call: disk::name_for(call),
            at: Time::now(),
            earliest_start: ending.earliest_start(),
        })
    }

    pub(crate) fn note_irreversible(&self, what: &str, asked: Option<&str>) -> Result<()> {
        let what = what.to_owned();
        self.append(&match asked {
            Some(call) => Line::IrreversibleIfAgreed { call: disk::name_for(call), what },
            None => Line::Irreversible(what),
        })
    }

    /// Starts the log of a new turn.
    pub(super) fn clear(&self) -> Result<()> {
        let file = disk::open_private(&self.0)?;
        change(&self.0, || file.set_len(0))
    }

    pub(super) fn read(&self) -> Result<Runs> {
        let bytes = disk::read(&self.0)?.unwrap_or_default();
        let mut runs = Runs::default();
        let mut started = HashMap::<String, Vec<Time>>::new();
        let mut awaiting_a_yes = Vec::new();
        for line in bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice) {
            match line {
                Line::Start { call, at } => started.entry(call).or_default().push(at),
                Line::End { call, at, earliest_start } => {
                    for (_, what) in awaiting_a_yes.extract_if(.., |(asked, _)| *asked == call) {
                        runs.add_irreversible(what);
                    }
                    // One event may come twice, through two of an agent's configuration files.
                    let Some(start) = started.remove(&call).and_then(|mut starts| starts.pop())
                    else {
                        continue;
                    };
                    runs.known
                        .push(earliest_start.map_or(start, |earliest| earliest.max(start))..at);
                }
                Line::Irreversible(what) => runs.add_irreversible(what),
                Line::IrreversibleIfAgreed { call, what } => awaiting_a_yes.push((call, what)),
            }
        }
        // No agent reports a no, and not every one reports the end of a call that failed.
        for (_, what) in awaiting_a_yes {
            runs.add_irreversible(format!("{what} (asked about, and not known to have run)"));
        }
        runs.unfinished_since = started.into_values().flatten().min();
        Ok(runs)
    }

    /// With no turn open there is no log, and nothing to note.
    fn append(&self, line: &Line) -> Result<()> {
        let mut bytes = serde_json::to_vec(line).unwrap_or_default();
        bytes.push(b'\n');
        let appended =
            change(&self.0, || sys::private_file().append(true).open(&self.0)?.write_all(&bytes));
        if_present(appended).map(drop)
    }
}

impl Runs {
    fn add_irreversible(&mut self, what: String) {
        if !self.irreversible.contains(&what) {
            self.irreversible.push(what);
        }
    }

    pub(super) fn was_a_call_running(&self, time: Time) -> bool {
        self.known.iter().any(|run| run.contains(&time))
    }

    pub(super) fn may_a_call_have_been_running(&self, time: Time) -> bool {
        self.unfinished_since.is_some_and(|since| since <= time)
    }
}
