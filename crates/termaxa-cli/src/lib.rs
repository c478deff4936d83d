//! The gate as a whole: the six libraries, composed into one pipeline.
//!
//! Each library knows one subject, and most know nothing of each other. This crate holds what needs
//! several of them at once, and it prints nothing. The `termaxa` binary, in `src/bin/termaxa`, adds
//! the arguments and the terminal.
//!
//! Start at [`gate`]. A [`Context`] says where a call is made, a [`Caller`](termaxa_harness::Caller)
//! says who makes it, and a [`Gate`](gate::Gate) takes it through the stages.
//!
//! This library serves the binary, and any release may change it.

mod acceptance;
pub mod attendance;
mod checkpoint_scope;
pub mod checkup;
mod context;
mod delivery;
mod enrolment;
mod failure;
pub mod gate;
mod mode;
mod namesake;
#[cfg(test)]
mod scratch;
#[cfg(unix)]
pub mod supervision;
mod unwiring;

pub use context::{Context, PRESET_VARIABLE, store_path};
pub use delivery::consult_entry;
pub use failure::Failure;
use termaxa_harness::{Answer, GateRequest};

/// Has one event of an agent answered: by this account's supervisor if it has one, or else here.
pub fn consult(request: &GateRequest) -> Answer {
    #[cfg(unix)]
    if let Some(socket) = supervision::socket() {
        return supervision::consult(&socket, request);
    }
    gate::answer(&gate::context_of(request), request)
}
