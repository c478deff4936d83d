//! The operator's end of the socket: it listens, and gives each call a thread.

use std::collections::HashMap;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use termaxa_parse::Layout;

use super::account::peer_user_id;
use super::error::SupervisorError;
use super::messages::{Message, Opening, Status, VERSION};
use super::remote_client::RemoteClient;
use super::wire::{CALL_TIME, Wire};
use crate::{Answer, GateRequest};

/// How many calls one account may have open. More are refused, and other accounts are not affected.
const MAX_OPEN_CALLS: usize = 128;
/// How long a client has to say what it wants.
const OPENING_TIME: Duration = Duration::from_secs(10);
/// Reading a command recurses, and its limits assume a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

/// A socket that is listening.
#[derive(Debug)]
pub struct Server {
    listener: UnixListener,
    status: Status,
}

impl Server {
    /// Listens at `socket`, in place of any supervisor that has stopped.
    ///
    /// The socket outlives the process, so that hooks refuse while it is away. Anyone who can reach it
    /// may connect: the kernel then says who they are, and only the accounts in `status` are served.
    pub fn bind(socket: &Path, status: Status) -> Result<Self, SupervisorError> {
        match listen(socket, &status) {
            Ok(listener) => Ok(Self { listener, status }),
            Err(cause) => Err(SupervisorError::Listen { socket: socket.to_owned(), cause }),
        }
    }

    /// Hands each call to `gate`, for as long as the process lives. A call that fails gets no
    /// answer, which its client takes for a refusal.
    pub fn serve(&self, gate: &(impl Fn(&GateRequest, RemoteClient) -> Answer + Sync)) -> ! {
        let mut open_calls = HashMap::from([(self.status.operator, AtomicUsize::new(0))]);
        for &agent in &self.status.agents {
            open_calls.insert(agent, AtomicUsize::new(0));
        }
        // The accounts that are not served share one count, since all that they get is a refusal.
        let open_refusals = AtomicUsize::new(0);
        thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = self.listener.accept() else {
                    // Most likely we are out of descriptors, until some call ends.
                    thread::sleep(Duration::from_millis(20));
                    continue;
                };
                let Ok(user_id) = peer_user_id(&stream) else { continue };
                let count = open_calls.get(&user_id).unwrap_or(&open_refusals);
                let Some(open_call) = OpenCall::count_in(count) else { continue };
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    _ = self.converse(stream, user_id, gate);
                    drop(open_call);
                });
            }
        })
    }

    fn serves(&self, user_id: u32) -> bool {
        user_id == self.status.operator || self.status.agents.contains(&user_id)
    }

    fn converse(
        &self,
        stream: UnixStream,
        user_id: u32,
        gate: &impl Fn(&GateRequest, RemoteClient) -> Answer,
    ) -> io::Result<()> {
        let started = Instant::now();
        let mut wire = Wire { stream, deadline: started + OPENING_TIME };
        let version = wire.exchange_versions()?;
        if version != VERSION {
            // The client has our version by now, and explains the mismatch itself.
            return Ok(());
        }
        if !self.serves(user_id) {
            return refuse(wire, user_id);
        }
        match wire.receive()? {
            Opening::Status => wire.send(&Message::Status(self.status.clone())),
            Opening::Request { request, home, temp } => {
                let mut layout = Layout::default();
                layout.home = home.map(PathBuf::from);
                layout.temp = temp.into_iter().map(PathBuf::from).collect();
                wire.deadline = started + CALL_TIME;
                let client = RemoteClient::new(user_id, layout, wire);
                let answer = gate(&request, client.clone());
                client.send_answer(answer)
            }
        }
    }
}

fn listen(socket: &Path, status: &Status) -> io::Result<UnixListener> {
    let folder = socket.parent().unwrap_or(socket);
    let folder_mode = if status.agents.is_empty() { 0o700 } else { 0o755 };
    fs::DirBuilder::new().recursive(true).mode(folder_mode).create(folder)?;
    if socket.symlink_metadata().is_ok_and(|old| old.file_type().is_socket()) {
        let is_in_use = UnixStream::connect(socket).is_ok();
        if is_in_use {
            return Err(io::Error::other("another supervisor is listening there"));
        }
        fs::remove_file(socket)?;
    }
    let listener = UnixListener::bind(socket)?;
    fs::set_permissions(socket, fs::Permissions::from_mode(0o666))?;
    Ok(listener)
}

fn refuse(mut wire: Wire, user_id: u32) -> io::Result<()> {
    let reason = format!("it does not serve user {user_id}. Start it with `--agent {user_id}`");
    wire.send(&Message::Refused(reason))?;
    // If we closed while the client is still writing, it would see that error and not our reason.
    io::copy(&mut wire, &mut io::sink())?;
    Ok(())
}

/// Counts as one of an account's open calls until it is dropped.
struct OpenCall<'a> {
    count: &'a AtomicUsize,
}

impl<'a> OpenCall<'a> {
    /// `None` if the account has too many already.
    fn count_in(count: &'a AtomicUsize) -> Option<Self> {
        let already_open = count.fetch_add(1, Ordering::Relaxed);
        let call = Self { count };
        if already_open >= MAX_OPEN_CALLS {
            return None;
        }
        Some(call)
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Ordering::Relaxed);
    }
}
