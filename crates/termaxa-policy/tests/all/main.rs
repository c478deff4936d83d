//! The policy crate, through its public API.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

mod cases;
mod embedding;
mod files;
mod fixtures;
mod hostile_files;
mod layers;
mod programs;
mod review;
mod roundabout;
mod settling;
mod shop;
