//! JavaScript's package managers, scripts and tools.

mod managers;
mod npm_names;
mod scripts;
mod tools;
mod workspaces;

pub(super) use managers::MANAGERS;
pub(super) use tools::TOOLS;
