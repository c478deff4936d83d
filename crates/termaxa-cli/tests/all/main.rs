//! The real binary, end to end, each test in a home and a project of its own.
#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::print_stderr,
    reason = "a test's helpers fail by panicking"
)]

mod adversity;
mod approving;
mod bridges;
mod browser;
mod check;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod composing;
mod databases;
mod dialects;
mod doctor;
mod frameworks;
mod going_back;
mod init;
mod leaks;
mod mariadb;
mod missing_binary;
mod quiet;
mod quieting;
mod random_databases;
mod reach;
mod record;
mod replay;
mod repositories;
mod restoring;
mod review;
mod samples;
mod sandbox;
mod scratch;
mod supervising;
mod switches;
mod teams;
mod terraform;
mod timeline;
mod tools;
mod trust;
mod unattended;
mod users_work;
mod waiting;
mod wrap;
