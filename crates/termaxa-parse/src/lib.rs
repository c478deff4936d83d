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

mod languages;
mod model;
mod places;
mod programs;
mod reader;
pub mod text;

use std::path::Path;

/// The set type of [`Effect`]'s manners and routes, so that a caller needs no dependency of its own.
pub use enumset::EnumSet;
pub use model::action::{Action, MayRun};
pub use model::call::{Call, Shell};
pub use model::effect::*;
pub use model::memory::MemoryWorld;
pub use model::plan::{Plan, Signal, Step};
pub use programs::known_programs;
// For `termaxa-preview`. It is not part of the API, and any release may change it.
pub use model::limits;
pub use model::target::{Content, Location, Place, Target};
pub use model::word::Word;
pub use model::world::{Entry, Layout, World};
pub use places::products::is_rebuildable;
pub use reader::place_of;
#[doc(hidden)]
pub use reader::place_of_deleted;

use languages::{bash, cmd, powershell, windows};
use model::word;
use reader::{signals, tools};

/// Reads `call` as it would run in the absolute directory `cwd`.
pub fn read(call: &Call, cwd: &Path, world: &dyn World) -> Plan {
    let mut reader = read_in(reader::Detail::Quick, call, cwd, world);
    if reader.needs_closer_look() {
        reader = read_in(reader::Detail::Full, call, cwd, world);
    }
    let mut plan = reader.finish();
    signals::annotate(&mut plan, world);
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
                Shell::PowerShell => powershell::read(&mut reader, &text),
                Shell::Cmd => cmd::read(&mut reader, &text),
            }
        }
        tool => tools::read(&mut reader, tool),
    }
    reader
}
