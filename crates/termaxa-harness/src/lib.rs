//! Everything that stands between the gate and a coding agent.
//!
//! The crate has two halves. One knows the agents: each one's hook dialect, its configuration
//! ([`wiring`]), its transcripts ([`transcript`], [`replay`]) and how it starts a shell (`wrap`). The
//! other holds the boundaries that the operating system offers: a supervisor under another account,
//! a kernel sandbox, and the user's [`desktop`].
//!
//! This is the only crate that knows an agent's JSON, and it decides nothing. A payload in any
//! dialect becomes a [`Request`], and the gate's [`Answer`] becomes the [`Reply`] which that agent
//! obeys. The shapes are not interchangeable: one agent's deny is another's "run it". An agent also
//! runs the call when its hook fails, so payloads are read as forgivingly as they can be.
//!
//! ```
//! use termaxa_harness::{Agent, Answer, Event, Request};
//! use termaxa_parse::Call;
//!
//! let payload = br#"{"sessionId":"s","cwd":"/proj","toolName":"bash","toolArgs":{"command":"rm x"}}"#;
//! let request = Request::parse(payload, "/".as_ref())?;
//! assert_eq!(request.agent, Agent::Copilot);
//! assert_eq!(request.event, Event::Before(Call::shell("rm x")));
//!
//! let reply = request.reply(&Answer::Deny("x exists nowhere else".into()));
//! assert!(reply.stdout.starts_with(r#"{"permissionDecision":"deny""#));
//! # Ok::<(), termaxa_harness::PayloadError>(())
//! ```
//!
//! A hook calls [`read_payload`], [`Request::from_hook`] and [`Request::reply`]. When it has no
//! answer to give, it sends [`Reply::for_failure`].

mod agent;
mod agents;
mod answer;
mod caller;
mod event;
mod request;
mod system;

pub use agent::Agent;
pub use agents::payload::{PAYLOAD_BYTES, PayloadError, read_payload};
#[cfg(unix)]
pub use agents::wrap;
pub use agents::{replay, transcript, wiring};
pub use answer::{Answer, Reply};
pub use caller::{Asking, Caller, EntryPoint};
pub use event::{Event, GateRequest, Receipt};
pub use request::Request;
#[cfg(unix)]
pub use system::sandbox;
pub use system::{desktop, detached, supervisor};
