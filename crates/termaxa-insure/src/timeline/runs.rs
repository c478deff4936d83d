//! When each call of an open turn ran, so that a change can be put down to a call or to the user.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::disk::{self, change};
use crate::error::{Result, if_present};
use crate::git::GitTimes;
use crate::stored::{Owner, Time};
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
        git: Option<GitTimes>,
    },
    End {
        call: String,
        at: Time,
        earliest_start: Option<Time>,
        git: Option<GitTimes>,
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
    git: GitWrites,
}

/// When git wrote to the project's repository. Its changes have no times of their own.
#[derive(Default)]
struct GitWrites {
    /// The calls during which it did, from the gate's first word of each to its end.
    during: Vec<Range<Time>>,
    /// The calls during which it only rewrote the index at the same size, as `git status` does.
    refreshes: Vec<Range<Time>>,
    /// Whether it did while no call ran.
    has_some_between_calls: bool,
    /// Whether some call could not be watched.
    is_unknown: bool,
    /// The repository as the first call found it.
    first: Option<GitTimes>,
    /// The repository as the last call left it, and as each unfinished call found it.
    last: Option<GitTimes>,
    before_unfinished: Vec<Option<GitTimes>>,
}

impl RunLog {
    pub(super) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub(super) fn note_start(&self, call: &str, git: Option<GitTimes>) -> Result<()> {
        self.append(&Line::Start {
            call: disk::name_for(call),
            at: (SystemTime::now() - CLOCK_TICK).into(),
            git,
        })
    }

    pub(super) fn note_end(&self, call: &str, ending: Ending, git: Option<GitTimes>) -> Result<()> {
        if ending.background {
            return Ok(());
        }
        self.append(&Line::End {
            call: disk::name_for(call),
            at: Time::now(),
            earliest_start: ending.earliest_start(),
            git,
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
        let mut started = HashMap::<String, Vec<(Time, Option<GitTimes>)>>::new();
        let mut awaiting_a_yes = Vec::new();
        for line in bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice) {
            match line {
                Line::Start { call, at, git } => {
                    runs.git.first = runs.git.first.or(git);
                    runs.git.has_some_between_calls |= started.is_empty() && runs.git.is_later(git);
                    started.entry(call).or_default().push((at, git));
                }
                Line::End { call, at, earliest_start, git } => {
                    for (_, what) in awaiting_a_yes.extract_if(.., |(asked, _)| *asked == call) {
                        runs.add_irreversible(what);
                    }
                    // One event may come twice, through two of an agent's configuration files.
                    let Some((start, git_before)) =
                        started.remove(&call).and_then(|mut starts| starts.pop())
                    else {
                        continue;
                    };
                    runs.known
                        .push(earliest_start.map_or(start, |earliest| earliest.max(start))..at);
                    runs.git.add_call(start..at, earliest_start, git_before, git);
                }
                Line::Irreversible(what) => runs.add_irreversible(what),
                Line::IrreversibleIfAgreed { call, what } => awaiting_a_yes.push((call, what)),
            }
        }
        // No agent reports a no, and not every one reports the end of a call that failed.
        for (_, what) in awaiting_a_yes {
            runs.add_irreversible(format!("{what} (asked about, and not known to have run)"));
        }
        runs.unfinished_since = started.values().flatten().map(|(at, _)| *at).min();
        runs.git.before_unfinished = started.values().flatten().map(|(_, git)| *git).collect();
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

    /// Whose the changes to git are that no call's backup explains, in a turn that `began` then.
    /// `explained` has a time within each call whose backup tells what it did to git.
    pub(super) fn owner_of_git_changes(
        &self,
        began: Time,
        now: Option<GitTimes>,
        explained: &[Time],
    ) -> Owner {
        let git = &self.git;
        if git.is_unknown || now.is_none() || git.before_unfinished.iter().any(|then| *then != now)
        {
            return Owner::Unsure;
        }
        let is_unexplained = |call: &Range<Time>| !explained.iter().any(|time| call.contains(time));
        let has_the_user_written = git.has_some_between_calls
            || git.is_later(now)
            || git.first.is_some_and(|first| first.refs.max(first.index) > began);
        if git.during.iter().any(is_unexplained) {
            return if has_the_user_written { Owner::Unsure } else { Owner::Call };
        }
        if git.refreshes.iter().any(is_unexplained) && !has_the_user_written {
            return Owner::Unsure;
        }
        Owner::Outside
    }
}

impl GitWrites {
    /// Whether git has written since the last call ended.
    fn is_later(&self, times: Option<GitTimes>) -> bool {
        self.last.is_some() && self.last != times
    }

    /// What git wrote before `earliest_start`, it wrote while the call waited for a yes.
    fn add_call(
        &mut self,
        call: Range<Time>,
        earliest_start: Option<Time>,
        before: Option<GitTimes>,
        after: Option<GitTimes>,
    ) {
        self.last = after;
        let (Some(before), Some(after)) = (before, after) else {
            self.is_unknown = true;
            return;
        };
        let is_the_calls =
            |was: Time, is: Time| was != is && earliest_start.is_none_or(|start| start <= is);
        let has_moved_refs = is_the_calls(before.refs, after.refs);
        let has_written_index = is_the_calls(before.index, after.index);
        if has_moved_refs || (has_written_index && before.index_size != after.index_size) {
            self.during.push(call);
        } else if has_written_index {
            self.refreshes.push(call);
        } else if before != after {
            self.has_some_between_calls = true;
        }
    }
}
