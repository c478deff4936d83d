//! The policy crate, through its public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod fixtures;
mod programs;
mod shop;
