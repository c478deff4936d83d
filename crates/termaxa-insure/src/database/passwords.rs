//! Finds a server's password again. None is ever stored, so it is looked for where the call found it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use termaxa_parse::{Call, Layout, MASK};
use termaxa_preview::Machine;
use termaxa_preview::server::{Error, Server};

use super::failed;
use crate::error::Result;
use crate::stored::StoredPath;

/// The logins that have worked in this process. A restore needs them after it has put back the
/// project's files, among which may be the one that they came from.
static WORKING: Mutex<Vec<Server>> = Mutex::new(Vec::new());
/// The calls whose whole text this process has, each with its directory.
static CALLS: Mutex<Vec<(Call, PathBuf)>> = Mutex::new(Vec::new());

/// Lets this process use the passwords that are in a call's own text, which no backup holds. Call it
/// before [`Store::finish`](crate::Store::finish).
pub fn note_passwords(call: &Call, directory: &Path) {
    if matches!(call, Call::Shell { .. }) {
        lock(&CALLS).push((call.clone(), directory.to_owned()));
    }
}

pub(super) fn note_working(server: Server) {
    lock(&WORKING).push(server);
}

/// `server` with a password that it accepts. `call` is the redacted one that the backup was taken for.
pub(super) fn log_in(
    mut server: Server,
    call: Option<&(String, StoredPath)>,
    project: &Path,
    deadline: Instant,
) -> Result<Server> {
    if let Some(working) = lock(&WORKING).iter().rfind(|it| it.is_same_account(&server)) {
        server.take_password_of(working);
        return Ok(server);
    }
    let mut calls = lock(&CALLS).clone();
    calls.extend(call.map(|(text, directory)| (Call::shell(text), directory.path(project))));
    let mut sources = Vec::new();
    for (call, directory) in &calls {
        sources.extend(servers_in(call, directory, project));
    }
    let mut candidates = Vec::new();
    for source in sources.iter().filter(|it| it.is_same_account(&server)) {
        let mut candidate = server.clone();
        candidate.take_password_of(source);
        if candidate != server && !candidates.contains(&candidate) && !source.has_in_password(MASK)
        {
            candidates.push(candidate);
        }
    }
    let variable = if matches!(server, Server::MySql(_)) { "MYSQL_PWD" } else { "PGPASSWORD" };
    candidates.push(server);

    let mut refusal = String::new();
    for candidate in candidates {
        match candidate.exists(deadline) {
            Ok(_) => {
                note_working(candidate.clone());
                return Ok(candidate);
            }
            Err(Error::Server(reason)) if reason.contains("password") => refusal = reason,
            Err(error) => return Err(failed(error)),
        }
    }
    Err(failed(format!("{refusal}; set {variable}")))
}

fn servers_in(call: &Call, directory: &Path, project: &Path) -> Vec<Server> {
    let machine = Machine::new(Layout::new(std::env::home_dir().unwrap_or_default(), project));
    Server::all_in(&termaxa_parse::read(call, directory, &machine))
}

fn lock<T>(list: &Mutex<T>) -> MutexGuard<'_, T> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}
