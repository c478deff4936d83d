//! Programs that look at or change the machine: its disks, keys, packages, processes and services.

mod disks;
mod information;
mod keys;
pub(crate) mod own_processes;
mod packages;
mod processes;
pub(super) mod services;

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[
    disks::PROGRAMS,
    information::PROGRAMS,
    keys::PROGRAMS,
    packages::PROGRAMS,
    processes::PROGRAMS,
    services::PROGRAMS,
];
