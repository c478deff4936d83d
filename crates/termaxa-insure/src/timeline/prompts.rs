//! An agent reports a prompt only where it stands, and its calls may then go to other projects. So
//! each session's latest prompt is kept where all projects' stores find it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CallStart, Prompt};
use crate::Store;
use crate::disk::{self, Durability};
use crate::error::Result;
use crate::stored::format;

/// A session's latest prompt from the user. It is stored by position.
#[derive(Serialize, Deserialize)]
pub(super) struct SharedPrompt {
    /// Tells it from the session's other prompts, even if the agent gives it no id.
    pub(super) mark: String,
    turn: Option<String>,
    words: String,
}

impl SharedPrompt {
    pub(super) fn as_prompt<'a>(&'a self, session: &'a str) -> Prompt<'a> {
        Prompt { session, turn: self.turn.as_deref(), words: Some(&self.words) }
    }
}

impl Store {
    /// Returns the prompt's mark, unless the prompt is not the user's.
    pub(super) fn share_prompt(&self, prompt: &Prompt<'_>) -> Result<Option<String>> {
        let Some(words) = prompt.words else { return Ok(None) };
        let mark = match prompt.turn {
            Some(key) => disk::name_for(&format!("{key} {words}")),
            None => disk::random_name()?,
        };
        let shared =
            SharedPrompt { mark, turn: prompt.turn.map(str::to_owned), words: words.to_owned() };
        format::save(&self.prompt_file(prompt.session), &shared, Durability::Cached)?;
        Ok(Some(shared.mark))
    }

    /// The prompt that `call` is for, unless that is the one with the mark `known`.
    pub(super) fn missed_prompt(
        &self,
        call: &CallStart<'_>,
        known: Option<&str>,
    ) -> Option<SharedPrompt> {
        let shared: SharedPrompt = format::load(&self.prompt_file(call.session)).ok()??;
        let is_for_another_turn = match (call.turn, &shared.turn) {
            (Some(calls), Some(prompts)) => calls != prompts && !call.is_subagent,
            _ => false,
        };
        if is_for_another_turn || known == Some(&shared.mark) { None } else { Some(shared) }
    }

    /// The folder for what is known of a session in every project.
    pub(crate) fn shared_sessions(&self) -> PathBuf {
        self.state_root.join("sessions")
    }

    fn prompt_file(&self, session: &str) -> PathBuf {
        self.shared_sessions().join(self.name_for(session))
    }
}
