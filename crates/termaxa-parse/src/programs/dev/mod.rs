//! Package managers, task runners, compilers, linters and test runners.

mod agents;
mod conveniences;
mod go;
mod js;
mod jvm;
mod languages;
mod launch;
mod linters;
mod native;
mod nix;
mod python;
mod rust;
mod system;
mod tasks;
mod versions;

pub(super) use python::enter_environment_of;
pub(super) use tasks::deno_task;

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[
    agents::PROGRAMS,
    conveniences::PROGRAMS,
    go::PROGRAMS,
    js::MANAGERS,
    js::TOOLS,
    jvm::PROGRAMS,
    languages::PROGRAMS,
    linters::PROGRAMS,
    native::PROGRAMS,
    nix::PROGRAMS,
    python::PROGRAMS,
    rust::PROGRAMS,
    system::PROGRAMS,
    tasks::PROGRAMS,
    versions::PROGRAMS,
];
