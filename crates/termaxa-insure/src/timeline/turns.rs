//! Follows each session from turn to turn. No event can be relied on: any may be missing, come
//! twice, or come late.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use termaxa_preview::{Budget, Impact};

use super::runs::RunLog;
use crate::backup::unhurried_budget;
use crate::disk::{self, Durability, Lock};
use crate::error::{Result, if_sound};
use crate::stored::format;
use crate::{BackupId, Ending, Occasion, Origin, Store};

/// How many earlier turns a late call can still be traced to.
const EARLIER_TURNS: usize = 16;

/// A prompt, as the agent reports it.
#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    /// The agent's session.
    pub session: &'a str,
    /// The agent's own id for the turn, if it has one.
    pub turn: Option<&'a str>,
    /// Its first words, redacted. `None` for what is not the user's, such as a subagent's prompt or
    /// a task's notice, which continue the user's turn.
    pub words: Option<&'a str>,
}

/// A call that is about to run, whether or not it changes anything.
#[derive(Clone, Copy, Debug)]
pub struct CallStart<'a> {
    /// The agent's session.
    pub session: &'a str,
    /// The agent's own id for the turn, if it has one.
    pub turn: Option<&'a str>,
    /// Whether a subagent makes it, so that it continues the user's turn whatever its id.
    pub is_subagent: bool,
    /// What [`Store::finish`] will be given for it.
    pub call: &'a str,
    /// The agent's name.
    pub agent: Option<&'a str>,
    /// The directory that it is made in.
    pub folder: &'a Path,
    /// Whether it runs a program. A tool that only reads, or writes the files that it names, cannot
    /// be the cause of what else changes while it runs or waits for approval.
    pub runs_a_program: bool,
}

/// Where one session stands. It is stored by position, like the types of [`crate::stored`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct SessionState {
    session: String,
    /// The agent's id for the turn at hand.
    key: Option<String>,
    words: String,
    /// The turn's first backup, once it has made a call.
    turn: Option<BackupId>,
    /// The backup that waits for the turn's end.
    open: Option<BackupId>,
    /// Whether the agent has said that it stopped.
    has_stopped: bool,
    /// Whether the agent has given any sign of turns.
    shows_turns: bool,
    /// The agent's ids for earlier turns. A background task's calls may still carry one.
    earlier: Vec<(String, Option<BackupId>)>,
    /// The mark of the last prompt that it has heard of, here or through another project.
    prompt_mark: Option<String>,
}

impl SessionState {
    /// The turn that a call belongs to, if that is known and has its checkpoint.
    fn turn_of(&self, call: &CallStart<'_>) -> Option<BackupId> {
        if self.open.is_none() || self.is_new_turn(call) {
            return None;
        }
        if self.key.as_deref() == call.turn {
            return self.turn;
        }
        let earlier = self.earlier.iter().rfind(|(key, _)| Some(key.as_str()) == call.turn);
        earlier.and_then(|(_, turn)| *turn).or(self.turn)
    }

    fn is_new_turn(&self, call: &CallStart<'_>) -> bool {
        if call.is_subagent {
            return false;
        }
        match (call.turn, &self.key) {
            (Some(key), Some(_)) => !self.knows(key),
            (Some(key), None) => {
                !self.knows(key) && self.turn.is_some() && (self.has_stopped || !self.shows_turns)
            }
            (None, _) => self.has_stopped,
        }
    }

    /// Other words after a stop begin a turn, even from an agent that uses the same id again.
    fn is_past_its_prompt(&self, words: &str) -> bool {
        self.has_stopped && !self.words.is_empty() && self.words != words
    }

    fn knows(&self, key: &str) -> bool {
        self.key.as_deref() == Some(key) || self.earlier.iter().any(|(earlier, _)| earlier == key)
    }

    /// Makes `key` the id of the turn at hand.
    fn take_key(&mut self, key: Option<&str>) {
        if let Some(old) = self.key.take() {
            self.earlier.push((old, self.turn));
            self.earlier.drain(..self.earlier.len().saturating_sub(EARLIER_TURNS));
        }
        self.key = key.map(str::to_owned);
    }

    fn begin_turn(&mut self, key: Option<&str>, words: &str) {
        self.take_key(key);
        self.words = words.to_owned();
        self.turn = None;
        self.has_stopped = false;
        self.shows_turns = true;
    }
}

impl Store {
    /// Notes a prompt, and ends the turn before it. A turn that only talks costs no checkpoint.
    pub fn note_prompt(&self, prompt: &Prompt<'_>, budget: &Budget) -> Result<()> {
        self.edit_session(prompt.session, budget.deadline, |state| {
            if let Ok(Some(mark)) = self.share_prompt(prompt) {
                state.prompt_mark = Some(mark);
            }
            self.take_prompt(state, prompt, budget)
        })
    }

    /// Notes that a call is about to run, and returns its turn. A turn's first call checkpoints the
    /// project, and what `linked` finds outside it. Any later one costs two small reads and a small write.
    pub fn note_call(
        &self,
        call: &CallStart<'_>,
        linked: impl FnOnce() -> Impact,
        budget: &Budget,
    ) -> Result<Option<BackupId>> {
        let state = self.session_state(call.session)?;
        let mut turn = state.turn_of(call);
        if turn.is_none() || self.missed_prompt(call, state.prompt_mark.as_deref()).is_some() {
            turn = self.edit_session(call.session, budget.deadline, |state| {
                if let Some(missed) = self.missed_prompt(call, state.prompt_mark.as_deref()) {
                    // The new turn needs its checkpoint even if the old one cannot be ended.
                    _ = self.take_prompt(state, &missed.as_prompt(call.session), budget);
                    state.prompt_mark = Some(missed.mark);
                }
                self.open_turn(state, call, linked, budget)?;
                Ok(state.turn_of(call))
            })?;
        }
        if call.runs_a_program {
            self.run_log(call.session).note_start(call.call, self.git_times())?;
        }
        Ok(turn)
    }

    /// Notes that a call has ended, whether or not it has a backup.
    pub fn note_end_of_call(&self, session: &str, call: &str, ending: Ending) -> Result<()> {
        self.run_log(session).note_end(call, ending, self.git_times())
    }

    /// Notes that the agent has stopped, which ends its turn.
    pub fn note_stop(&self, session: &str, budget: &Budget) -> Result<()> {
        if !self.session_file(session).exists() {
            return Ok(());
        }
        self.edit_session(session, budget.deadline, |state| {
            // A stop that comes after the next prompt and before its first call is not that turn's.
            state.has_stopped = state.turn.is_some();
            state.shows_turns = true;
            self.end_open_turn(state, budget)
        })
    }

    /// Takes the closing checkpoint of every turn that is still open, for what needs their changes.
    /// If an agent goes on working, so does its turn.
    pub fn end_open_turns(&self) -> Result<()> {
        let budget = &unhurried_budget();
        for name in disk::names(&self.sessions())? {
            let state: Option<SessionState> = if name.contains('.') {
                None
            } else {
                if_sound(format::load(&self.sessions().join(&name)))?.flatten()
            };
            // A supervised session's files are reached only through its agent.
            if let Some(state) =
                state.filter(|state| state.open.is_some() && name == self.name_for(&state.session))
            {
                self.edit_session(&state.session, disk::patiently(), |state| {
                    self.end_open_turn(state, budget)
                })?;
            }
        }
        Ok(())
    }

    pub(crate) fn sessions(&self) -> PathBuf {
        self.folder.join("sessions")
    }

    pub(crate) fn run_log(&self, session: &str) -> RunLog {
        RunLog::at(self.session_file(session).with_extension("runs"))
    }

    fn take_prompt(
        &self,
        state: &mut SessionState,
        prompt: &Prompt<'_>,
        budget: &Budget,
    ) -> Result<()> {
        let is_known = prompt.turn.is_some_and(|key| state.knows(key));
        match prompt.words {
            None if is_known => {}
            None => {
                state.take_key(prompt.turn);
                state.has_stopped = false;
            }
            Some(words) if is_known && !state.is_past_its_prompt(words) => {
                // It came after the turn's first call, or twice.
                if state.key.as_deref() == prompt.turn && state.words.is_empty() {
                    state.words = words.to_owned();
                    self.rename_turn(state.turn, words)?;
                }
            }
            Some(words) => {
                let ended = self.end_open_turn(state, budget);
                state.begin_turn(prompt.turn, words);
                ended?;
            }
        }
        Ok(())
    }

    fn open_turn(
        &self,
        state: &mut SessionState,
        call: &CallStart<'_>,
        linked: impl FnOnce() -> Impact,
        budget: &Budget,
    ) -> Result<()> {
        if state.is_new_turn(call) {
            // The new turn needs its checkpoint even if the old one cannot be ended.
            _ = self.end_open_turn(state, budget);
            state.begin_turn(call.turn, "");
        } else if state.key.is_none()
            && !call.is_subagent
            && call.turn.is_some_and(|key| !state.knows(key))
        {
            state.take_key(call.turn);
            state.shows_turns = true;
        }
        if state.open.is_some() {
            return Ok(());
        }
        // A turn that began with no prompt has nothing to do with the last one that there was.
        let prompt_mark = state.prompt_mark.as_deref().filter(|_| !state.words.is_empty());
        let occasion = Occasion {
            session: Some(call.session),
            agent: call.agent,
            folder: Some(call.folder),
            turn: state.turn,
            turn_key: state.key.as_deref().or(prompt_mark),
            ..Occasion::new(&state.words)
        };
        let origin = if state.shows_turns { Origin::Turn } else { Origin::Session };
        self.run_log(call.session).clear()?;
        state.open =
            self.checkpoint(origin, &linked(), &occasion, budget, &|_| {})?.map(|backup| backup.id);
        state.turn = state.turn.or(state.open);
        Ok(())
    }

    fn end_open_turn(&self, state: &mut SessionState, budget: &Budget) -> Result<()> {
        let Some(id) = state.open.take() else { return Ok(()) };
        self.close_turn(id, &self.run_log(&state.session).read()?, budget)
    }

    fn rename_turn(&self, turn: Option<BackupId>, words: &str) -> Result<()> {
        let Some(id) = turn else { return Ok(()) };
        let objects = self.objects(disk::patiently())?;
        let Some(mut backup) = self.load_if_sound(id)? else { return Ok(()) };
        words.clone_into(&mut backup.command);
        self.save(&backup, &objects)
    }

    /// Saves the state even if `edit` fails, so that one failure is not repeated at every event.
    fn edit_session<T>(
        &self,
        session: &str,
        deadline: Instant,
        edit: impl FnOnce(&mut SessionState) -> Result<T>,
    ) -> Result<T> {
        let file = self.session_file(session);
        let _alone = Lock::exclusive(&file.with_extension("lock"), deadline)?;
        let before = self.session_state(session)?;
        let mut state = before.clone();
        let result = edit(&mut state);
        if state != before {
            format::save(&file, &state, Durability::Cached)?;
        }
        result
    }

    fn session_state(&self, session: &str) -> Result<SessionState> {
        let stored = if_sound(format::load(&self.session_file(session)))?.flatten();
        Ok(stored.unwrap_or_else(|| SessionState {
            session: session.to_owned(),
            ..SessionState::default()
        }))
    }

    fn session_file(&self, session: &str) -> PathBuf {
        self.sessions().join(self.name_for(session))
    }
}
