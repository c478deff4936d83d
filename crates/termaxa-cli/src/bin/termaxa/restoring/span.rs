//! The flags that choose many calls at once, and what they mean in each project.

use std::time::SystemTime;

use termaxa_cli::Failure;
use termaxa_insure::{Below, Changes, Moment, Span, Turn};

use super::Backups;
use crate::clock;
use crate::likeness::{OFFERED, sort_by_likeness};
use crate::out::{BOLD, DIM, one_line, printable, say};
use crate::sessions::Sessions;

/// How much of a session's id is shown. It is enough to tell one from another.
const SESSION_CHARS: usize = 8;

/// Which calls are meant.
#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct SpanArgs {
    /// All that the last prompt caused
    #[arg(long)]
    turn: bool,
    /// All that one session did. The start of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// All since an age, a time or a checkpoint, such as 20m or 12:30
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
}

/// What the flags ask for.
pub(crate) enum Choice<'a> {
    LastTurn,
    Session(&'a str),
    Since(SystemTime),
}

impl SpanArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.turn || self.session.is_some() || self.since.is_some()
    }

    pub(crate) fn choice(&self, backups: &Backups) -> Result<Option<Choice<'_>>, Failure> {
        if let Some(text) = &self.since {
            return Ok(Some(Choice::Since(find_moment(text, backups)?.time())));
        }
        if self.turn {
            return Ok(Some(Choice::LastTurn));
        }
        Ok(self.session.as_deref().map(Choice::Session))
    }
}

/// The moment that a time, a checkpoint's name or a backup's id stands for.
pub(crate) fn find_moment(text: &str, backups: &Backups) -> Result<Moment, Failure> {
    if let Some(time) = clock::parse(text) {
        if time > SystemTime::now() {
            return Err(Failure::usage(
                format!("`{text}` has not come yet"),
                "Give a time in the past.",
            ));
        }
        return Ok(Moment::Time(time));
    }
    let mut named = backups.store.named_checkpoints()?;
    if let Some(checkpoint) = named.iter().find(|checkpoint| checkpoint.command == text) {
        return Ok(Moment::Backup(Box::new(checkpoint.clone())));
    }
    if text.starts_with("b-")
        && let Ok(backup) = backups.store.find(text)
    {
        return Ok(Moment::Backup(Box::new(backup)));
    }
    let mut next_step = format!("Give a checkpoint's name, {}.", clock::FORMS);
    sort_by_likeness(&mut named, text, |checkpoint| checkpoint.command.clone());
    if !named.is_empty() {
        next_step += " The nearest names are:";
    }
    for checkpoint in named.iter().take(OFFERED) {
        next_step += &format!("\n  {}  {}", clock::local(checkpoint.time()), checkpoint.command);
    }
    Err(Failure::usage(format!("`{text}` is no checkpoint, time or backup"), next_step))
}

/// What the projects below the first account for. `spans` and `turns` are each project's.
pub(crate) fn below_the_first(
    projects: &[Backups],
    spans: &[Option<Span>],
    turns: &[Vec<Turn>],
) -> Result<Below, Failure> {
    let mut below = Below::default();
    for ((backups, span), turns) in projects.iter().zip(spans).zip(turns).skip(1) {
        if let Some(span) = span {
            below.add(&backups.store, span, turns)?;
        }
    }
    Ok(below)
}

/// What still stands of each project's span.
pub(crate) fn standing_in_each(
    projects: &[Backups],
    spans: &[Option<Span>],
    turns: &[Vec<Turn>],
) -> Result<Vec<Changes>, Failure> {
    let mut below = below_the_first(projects, spans, turns)?;
    let mut all = Vec::new();
    for ((backups, span), turns) in projects.iter().zip(spans).zip(turns) {
        let below = std::mem::take(&mut below);
        all.push(match span {
            Some(span) => backups.store.standing_changes(span, turns, &below)?,
            None => Changes::default(),
        });
    }
    Ok(all)
}

/// The span in each project for the prompt that `chosen` was for. `turns` are each project's.
pub(crate) fn spans_of_prompt(chosen: &Turn, turns: &[Vec<Turn>]) -> Vec<Option<Span>> {
    let mut spans = Vec::new();
    for turns in turns {
        let itself = turns.iter().find(|turn| turn.id == chosen.id);
        let turn = itself.or_else(|| turns.iter().rfind(|turn| turn.is_same_prompt(chosen)));
        spans.push(turn.map(|turn| Span::Turn(turn.id)));
    }
    spans
}

/// The one session among `turns` whose id starts with `prefix`.
pub(crate) fn find_session(prefix: &str, turns: &[Vec<Turn>]) -> Result<String, Failure> {
    let mut sessions = Sessions::default();
    for turn in turns.iter().flatten() {
        if let Some(id) = &turn.session {
            sessions.add(id, turn.began.into(), &prompt_of(turn));
        }
    }
    sessions.find(prefix)
}

/// Who worked on a turn: the agent, and the start of the session's id.
pub(crate) fn worker_of(turn: &Turn) -> String {
    let Some(session) = &turn.session else { return "you".to_owned() };
    let start: String = session.chars().take(SESSION_CHARS).collect();
    printable(&format!("{} {start}", turn.agent.as_deref().unwrap_or("session"))).into_owned()
}

/// A turn's prompt in quotes, or what stands for it.
pub(crate) fn prompt_of(turn: &Turn) -> String {
    match (&turn.prompt, &turn.session) {
        (Some(prompt), _) => format!("\"{}\"", one_line(prompt)),
        (None, None) => "(run by hand)".to_owned(),
        (None, Some(_)) if turn.is_whole_session => "(the whole session)".to_owned(),
        (None, Some(_)) => "(prompt not reported)".to_owned(),
    }
}

/// The line that heads a turn.
pub(crate) fn heading_of(turn: &Turn) -> String {
    format!(
        "{DIM}{}  {}{DIM:#}  {BOLD}{}{BOLD:#}",
        clock::local(turn.began),
        worker_of(turn),
        prompt_of(turn)
    )
}

pub(crate) fn introduce_turn(turn: &Turn) {
    say!("{}", heading_of(turn));
    if turn.is_whole_session {
        say!(
            "This agent gave no sign of turns, so its whole session is one. `termaxa doctor` says if that can be mended."
        );
    }
}
