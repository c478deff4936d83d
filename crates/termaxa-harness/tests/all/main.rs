//! Tests of the public API.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod payloads;
mod transcripts;
mod wiring;
