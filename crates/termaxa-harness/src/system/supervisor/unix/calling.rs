//! The agent's end of the socket: it opens a call, and replies to questions until the answer comes.

use std::ffi::OsString;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use termaxa_parse::{Layout, World};

use super::error::SupervisorError;
use super::messages::{Message, Opening, PathQuestion, SentEntry, Status, VERSION};
use super::wire::{CALL_TIME, Wire};
use crate::supervisor::Client;
use crate::{Answer, GateRequest};

const STATUS_TIME: Duration = Duration::from_secs(5);

/// Has the supervisor at `socket` answer `request`.
///
/// `layout` gives this account's home and temp folders. `make_client` gets it back with the project
/// that the supervisor has chosen, and the client that it makes replies to the supervisor.
pub fn consult<Summary: Serialize, C: Client<Summary>>(
    socket: &Path,
    request: &GateRequest,
    mut layout: Layout,
    make_client: impl FnOnce(Layout) -> C,
) -> Result<Answer, SupervisorError> {
    let opening = Opening::Request {
        request: Box::new(request.clone()),
        home: layout.home.clone().map(OsString::from),
        temp: layout.temp.iter().map(OsString::from).collect(),
    };
    let (mut wire, first_message) = open(socket, &opening, CALL_TIME)?;
    let Message::Places { project, gate } = first_message else {
        return Err(no_answer(socket, out_of_turn()));
    };
    layout.project = project.map(PathBuf::from);
    layout.gate = gate.into_iter().map(PathBuf::from).collect();
    let client = make_client(layout);
    reply_until_answered(&mut wire, &client).map_err(|cause| no_answer(socket, cause))
}

/// What the supervisor at `socket` says of itself.
pub fn status(socket: &Path) -> Result<Status, SupervisorError> {
    let (_, message) = open(socket, &Opening::Status, STATUS_TIME)?;
    match message {
        Message::Status(status) => Ok(status),
        _ => Err(no_answer(socket, out_of_turn())),
    }
}

/// Connects, sends `opening`, and returns the supervisor's first message.
fn open(
    socket: &Path,
    opening: &Opening,
    time: Duration,
) -> Result<(Wire, Message), SupervisorError> {
    let stream = UnixStream::connect(socket).map_err(|cause| no_answer(socket, cause))?;
    let mut wire = Wire { stream, deadline: Instant::now() + time };
    let theirs = wire.exchange_versions().map_err(|cause| no_answer(socket, cause))?;
    if theirs != VERSION {
        return Err(SupervisorError::Version { theirs });
    }
    wire.send(opening).map_err(|cause| no_answer(socket, cause))?;
    match wire.receive().map_err(|cause| no_answer(socket, cause))? {
        Message::Refused(reason) => Err(SupervisorError::Refused(reason)),
        message => Ok((wire, message)),
    }
}

fn reply_until_answered<Summary: Serialize>(
    wire: &mut Wire,
    client: &impl Client<Summary>,
) -> io::Result<Answer> {
    // This acknowledges `Message::Places`.
    wire.send(&())?;
    loop {
        match wire.receive()? {
            Message::Answer(answer) => return Ok(answer),
            Message::Path(path, question) => {
                reply_about_path(wire, client.world(), Path::new(&path), question)?;
            }
            Message::Preview(limits) => {
                wire.send(&client.preview(&limits).map_err(|error| error.to_string()))?;
            }
            Message::Store(question) => wire.send(&client.answer_store(&question)?)?,
            Message::Refused(_) | Message::Status(_) | Message::Places { .. } => {
                return Err(out_of_turn());
            }
        }
    }
}

fn reply_about_path(
    wire: &mut Wire,
    world: &dyn World,
    path: &Path,
    question: PathQuestion,
) -> io::Result<()> {
    match question {
        PathQuestion::Entry => wire.send(&world.entry(path).map(SentEntry::from)),
        PathQuestion::List => wire.send(&world.list(path)),
        PathQuestion::Read { limit } => wire.send(&world.read(path, limit)),
        PathQuestion::IsIgnored => wire.send(&world.is_ignored(path)),
        PathQuestion::IsTracked => wire.send(&world.is_tracked(path)),
        PathQuestion::Content => wire.send(&world.content(path)),
        PathQuestion::Worktree => wire.send(&world.worktree(path).map(OsString::from)),
        PathQuestion::Branch => wire.send(&world.branch(path)),
        PathQuestion::IsRevision(name) => wire.send(&world.is_revision(path, &name)),
    }
}

fn no_answer(socket: &Path, cause: io::Error) -> SupervisorError {
    SupervisorError::NoAnswer { socket: socket.to_owned(), cause }
}

fn out_of_turn() -> io::Error {
    io::Error::other("it spoke out of turn")
}
