//! The tools of software development: package managers, task runners, compilers, linters and
//! test runners, by language where they belong to one.

mod agents;
mod apple;
mod desktop;
mod dotnet;
mod elixir;
mod go;
mod javascript;
mod jvm;
mod launch;
mod linters;
mod mobile;
mod native;
mod nix;
mod other_languages;
mod php;
mod python;
mod ruby;
mod rust;
mod tasks;
mod version_managers;

pub(super) use python::enter_environment_of;
pub(super) use tasks::deno_task;
pub(crate) use tasks::editor_task;

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[
    agents::PROGRAMS,
    apple::PROGRAMS,
    desktop::PROGRAMS,
    dotnet::PROGRAMS,
    elixir::PROGRAMS,
    go::PROGRAMS,
    javascript::MANAGERS,
    javascript::TOOLS,
    jvm::PROGRAMS,
    linters::PROGRAMS,
    mobile::PROGRAMS,
    native::PROGRAMS,
    nix::PROGRAMS,
    other_languages::PROGRAMS,
    php::PROGRAMS,
    python::PROGRAMS,
    ruby::PROGRAMS,
    rust::PROGRAMS,
    tasks::PROGRAMS,
    version_managers::PROGRAMS,
];
