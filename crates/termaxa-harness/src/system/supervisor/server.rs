//! The operator's side: a socket, and a thread for each call.

use std::collections::HashMap;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use termaxa_parse::Layout;

use super::wire::{CALL_TIME, Message, Opening, VERSION, Wire};
use super::{Peer, Status, SupervisorError};
use crate::{Answer, Visit};

/// How many calls one account may have open. More are refused, and other accounts are not affected.
const OPEN_CALLS: usize = 128;
/// How long a caller has to say what it wants.
const OPENING_TIME: Duration = Duration::from_secs(10);
/// The reader recurses, and is sized for a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

/// A socket that is listening.
#[derive(Debug)]
pub struct Supervisor {
    listener: UnixListener,
    status: Status,
}

impl Supervisor {
    /// Listens at `socket`, in place of any supervisor that has stopped.
    ///
    /// The socket outlives the process, so that hooks refuse while it is away. Anyone who can reach it
    /// may connect: the kernel then says who they are, and only the accounts in `status` are served.
    pub fn bind(socket: &Path, status: Status) -> Result<Self, SupervisorError> {
        let bind = || {
            let mode = if status.agents.is_empty() { 0o700 } else { 0o755 };
            let folder = socket.parent().unwrap_or(socket);
            fs::DirBuilder::new().recursive(true).mode(mode).create(folder)?;
            if socket.symlink_metadata().is_ok_and(|old| old.file_type().is_socket()) {
                if UnixStream::connect(socket).is_ok() {
                    return Err(io::Error::other("another supervisor is listening there"));
                }
                fs::remove_file(socket)?;
            }
            let listener = UnixListener::bind(socket)?;
            fs::set_permissions(socket, fs::Permissions::from_mode(0o666)).map(|()| listener)
        };
        match bind() {
            Ok(listener) => Ok(Self { listener, status }),
            Err(cause) => Err(SupervisorError::Listen { socket: socket.to_owned(), cause }),
        }
    }

    /// Hands each call to `gate`, for as long as the process lives. A call that fails or panics gets
    /// no answer, which its caller takes for a refusal.
    pub fn serve(&self, gate: &(impl Fn(&Visit, Peer) -> Answer + Sync)) -> ! {
        let served = self.status.agents.iter().chain([&self.status.operator]);
        let open: HashMap<_, _> = served.map(|&account| (account, AtomicUsize::new(0))).collect();
        let strangers = AtomicUsize::new(0);
        thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = self.listener.accept() else {
                    // Out of descriptors, most likely, until some call ends.
                    thread::sleep(Duration::from_millis(20));
                    continue;
                };
                let Ok(account) = account_of(&stream) else { continue };
                let Some(seat) = Seat::take(open.get(&account).unwrap_or(&strangers)) else {
                    continue;
                };
                let is_served = open.contains_key(&account);
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let _seat = seat;
                    self.converse(stream, account, is_served, gate)
                });
            }
        })
    }

    fn converse(
        &self,
        stream: UnixStream,
        account: u32,
        is_served: bool,
        gate: &impl Fn(&Visit, Peer) -> Answer,
    ) -> io::Result<()> {
        let started = Instant::now();
        let mut wire = Wire { stream, deadline: started + OPENING_TIME };
        if wire.greet()? != VERSION {
            return Ok(());
        }
        if !is_served {
            let reason =
                format!("it does not serve user {account}. Start it with `--agent {account}`");
            wire.send(&Message::Refused(reason))?;
            // Closing on an opening that is still being written would hide the reason.
            return io::copy(&mut wire, &mut io::sink()).map(drop);
        }
        let Opening::Visit { visit, home, temp } = wire.receive()? else {
            return wire.send(&Message::Status(self.status.clone()));
        };
        let visit: Visit = serde_json::from_str(&visit)?;
        let mut layout = Layout::default();
        (layout.home, layout.temp) =
            (home.map(Into::into), temp.into_iter().map(Into::into).collect());
        wire.deadline = started + CALL_TIME;
        let peer = Peer::new(account, layout, wire);
        let answer = gate(&visit, peer.clone());
        peer.hang_up().map_or(Ok(()), |mut wire| wire.send(&Message::Answer(answer)))
    }
}

/// One of an account's open calls.
struct Seat<'a>(&'a AtomicUsize);

impl<'a> Seat<'a> {
    fn take(open: &'a AtomicUsize) -> Option<Self> {
        let seat = Self(open);
        (open.fetch_add(1, Relaxed) < OPEN_CALLS).then_some(seat)
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

#[cfg(target_os = "linux")]
fn account_of(stream: &UnixStream) -> io::Result<u32> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?.uid.as_raw())
}

#[cfg(not(target_os = "linux"))]
fn account_of(stream: &UnixStream) -> io::Result<u32> {
    Ok(nix::unistd::getpeereid(stream)?.0.as_raw())
}
