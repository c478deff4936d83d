//! The real binary on Windows, or under Wine, each test in a profile and a project of its own.
//!
//! Only cmd is sure to be there. So a command for Git Bash or PowerShell is judged as it is written,
//! and the test then does what it would have done.
#![cfg(windows)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod going_back;
mod running;
mod scratch;
mod verdicts;
