//! Reads a shell command or a file-tool call, once, into typed effects.
//!
//! [`read`] is total: it runs nothing, does no I/O except through a [`World`], and reports what it
//! cannot understand as an [`Act::Unknown`] instead of failing or guessing.
//!
//! ```
//! use termaxa_parse::{Call, Layout, MemoryWorld, read};
//!
//! let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
//! let plan = read(&Call::shell("cd docs && rm -r old"), "/home/dev/proj".as_ref(), &world);
//! assert!(plan.effects().any(|effect| effect.to_string().starts_with("delete /home/dev/proj/docs/old")));
//! ```

mod action;
mod args;
mod bash;
mod call;
mod code;
mod context;
mod effect;
pub mod limits;
mod memory;
mod plan;
mod programs;
mod reader;
mod sql;
mod target;
mod tools;
mod windows;
mod word;
mod world;
mod yaml;

use std::path::Path;

pub use action::{Action, MayRun};
pub use call::{Call, Shell};
pub use effect::*;
/// The set type of [`Effect`]'s manners and routes, so that a caller needs no dependency of its own.
pub use enumset::EnumSet;
pub use memory::MemoryWorld;
pub use plan::{Plan, Signal, Step};
pub use programs::known_programs;
// For `termaxa-preview`. It is not part of the API, and any release may change it.
#[doc(hidden)]
pub use reader::place_of_deleted;
pub use reader::{is_rebuildable, place_of};
pub use target::{Content, Location, Place, Target};
pub use word::Word;
pub use world::{Entry, Layout, World};

/// Reads `call` as it would run in the absolute directory `cwd`.
pub fn read(call: &Call, cwd: &Path, world: &dyn World) -> Plan {
    let mut reader = read_in(reader::Detail::Quick, call, cwd, world);
    if reader.needs_closer_look() {
        reader = read_in(reader::Detail::Full, call, cwd, world);
    }
    let mut plan = reader.finish();
    context::annotate(&mut plan, world);
    plan
}

fn read_in<'w>(
    detail: reader::Detail,
    call: &Call,
    cwd: &Path,
    world: &'w dyn World,
) -> reader::Reader<'w> {
    let mut reader = reader::Reader::new(cwd, world);
    reader.detail = detail;
    match call {
        Call::Shell { command, .. } if command.len() > limits::COMMAND_BYTES => {
            reader.step("", &[], None, |reader| {
                reader.unknown(Cause::Limit(limits::Limit::CommandBytes))
            });
        }
        Call::Shell { command, shell } => {
            let text = word::escape(command.as_bytes());
            match shell.unwrap_or_else(|| windows::detect(&text)) {
                Shell::Bash => bash::read(&mut reader, &text, &[]),
                Shell::PowerShell => windows::powershell(&mut reader, &text),
                Shell::Cmd => windows::cmd(&mut reader, &text),
            }
        }
        tool => tools::read(&mut reader, tool),
    }
    reader
}
