//! The entry point, which reads a call in one pass or two.
//!
//! Looking at the machine costs time, and most commands only read. So the first pass does not walk a
//! tree or open a file just to learn what a program prints: it puts a hole there. A second pass,
//! which does look, runs only if the first took such a short cut and the command may change something.

use std::path::Path;

use crate::languages::{bash, cmd, powershell, windows};
use crate::model::word::escape;
use crate::reader::{Detail, Reader, tools};
use crate::{Call, Cause, Limit, Plan, Shell, World, limits, signals, stakes};

/// Reads `call` as it would run in the absolute directory `cwd`.
pub fn read(call: &Call, cwd: &Path, world: &dyn World) -> Plan {
    let mut reader = one_pass(Detail::Quick, call, cwd, world);
    if reader.needs_closer_look() {
        reader = one_pass(Detail::Full, call, cwd, world);
    }
    let mut plan = reader.finish();
    plan.sources.call = call.to_string();
    stakes::mark(&mut plan, world);
    signals::annotate(&mut plan, world);
    plan
}

fn one_pass<'w>(detail: Detail, call: &Call, cwd: &Path, world: &'w dyn World) -> Reader<'w> {
    let mut reader = Reader::new(cwd, world);
    reader.detail = detail;
    match call {
        Call::Shell { command, shell } => read_command(&mut reader, command, *shell),
        tool => tools::read(&mut reader, tool),
    }
    reader
}

fn read_command(reader: &mut Reader<'_>, command: &str, shell: Option<Shell>) {
    if command.len() > limits::COMMAND_BYTES {
        reader.unknown(Cause::Limit(Limit::CommandBytes));
        return;
    }
    let text = escape(command.as_bytes());
    match shell.unwrap_or_else(|| windows::detect(&text)) {
        Shell::Bash => bash::read(reader, &text, &[]),
        Shell::PowerShell => powershell::read(reader, &text),
        Shell::Cmd => cmd::read(reader, &text),
    }
}
