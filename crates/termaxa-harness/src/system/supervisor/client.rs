//! The agent's side of a call.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_parse::{Layout, World};

use super::wire::{CALL_TIME, Found, Look, Message, Opening, VERSION, Wire};
use super::{Status, SupervisorError};
use crate::{Answer, Visit};

/// Answers a supervisor's questions, with the agent's authority.
pub trait Witness {
    /// The agent's files.
    fn world(&self) -> &dyn World;
    /// The reply to [`Peer::preview`](super::Peer::preview).
    fn preview(&self, terms: &str) -> String;
    /// The reply to [`Peer::supply`](super::Peer::supply).
    fn supply(&self, question: &[u8]) -> Vec<u8>;
}

/// Has the supervisor at `socket` answer `visit`. `own` gives this account's home and temp folders,
/// and `witness` gets them back with the project that the supervisor has chosen.
pub fn consult<W: Witness>(
    socket: &Path,
    visit: &Visit,
    mut own: Layout,
    witness: impl FnOnce(Layout) -> W,
) -> Result<Answer, SupervisorError> {
    let silent = silent(socket);
    let opening = Opening::Visit {
        visit: serde_json::to_string(visit).map_err(|error| silent(error.into()))?,
        home: own.home.clone().map(Into::into),
        temp: own.temp.iter().map(Into::into).collect(),
    };
    let (mut wire, first) = open(socket, &opening, CALL_TIME)?;
    let Message::Places { project, gate } = first else { return Err(silent(out_of_turn())) };
    (own.project, own.gate) = (project.map(Into::into), gate.into_iter().map(Into::into).collect());
    attend(&mut wire, &witness(own)).map_err(silent)
}

/// What the supervisor at `socket` says of itself.
pub fn status(socket: &Path) -> Result<Status, SupervisorError> {
    match open(socket, &Opening::Status, Duration::from_secs(5))? {
        (_, Message::Status(status)) => Ok(status),
        _ => Err(silent(socket)(out_of_turn())),
    }
}

fn open(
    socket: &Path,
    opening: &Opening,
    time: Duration,
) -> Result<(Wire, Message), SupervisorError> {
    let silent = silent(socket);
    let stream = UnixStream::connect(socket).map_err(&silent)?;
    let mut wire = Wire { stream, deadline: Instant::now() + time };
    match wire.greet().map_err(&silent)? {
        VERSION => {}
        theirs => return Err(SupervisorError::Version { theirs }),
    }
    match wire.send(opening).and_then(|()| wire.receive()).map_err(silent)? {
        Message::Refused(reason) => Err(SupervisorError::Refused(reason)),
        first => Ok((wire, first)),
    }
}

fn attend(wire: &mut Wire, witness: &impl Witness) -> io::Result<Answer> {
    wire.send(&())?;
    loop {
        match wire.receive()? {
            Message::Answer(answer) => return Ok(answer),
            Message::Look(path, question) => look(wire, witness.world(), path.as_ref(), question),
            Message::Preview(terms) => wire.send(&witness.preview(&terms)),
            Message::Store(question) => wire.send(&witness.supply(&question)),
            _ => Err(out_of_turn()),
        }?;
    }
}

fn look(wire: &mut Wire, world: &dyn World, path: &Path, question: Look) -> io::Result<()> {
    match question {
        Look::Entry => wire.send(&world.entry(path).map(Found::from)),
        Look::List => wire.send(&world.list(path)),
        Look::Read { limit } => wire.send(&world.read(path, limit)),
        Look::IsIgnored => wire.send(&world.is_ignored(path)),
        Look::Content => wire.send(&world.content(path)),
        Look::Worktree => wire.send(&world.worktree(path).map(PathBuf::into_os_string)),
        Look::Branch => wire.send(&world.branch(path)),
        Look::IsRevision(name) => wire.send(&world.is_revision(path, &name)),
    }
}

fn silent(socket: &Path) -> impl Fn(io::Error) -> SupervisorError {
    |cause| SupervisorError::Silent { socket: socket.to_owned(), cause }
}

fn out_of_turn() -> io::Error {
    io::Error::other("it spoke out of turn")
}
