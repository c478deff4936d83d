//! Tests of the public API.

#![allow(clippy::unwrap_used, clippy::panic)]

mod payloads;
mod transcripts;
mod wiring;
