//! The entry point, which reads a call in one pass or two.
//!
//! Looking at the machine costs time, and most commands only read. So the first pass does not walk a
//! tree or open a file just to learn what a program prints: it puts a hole there. A second pass,
//! which does look, runs only if the first took such a short cut and the command may change something.
//!
//! A command line that names no shell is read in each of its [`candidates`], and the readings are
//! merged into one plan.

use std::path::Path;

use crate::languages::bash::{self, Dialect};
use crate::languages::candidates::{Candidate, add_reading, candidates};
use crate::languages::{cmd, powershell};
use crate::model::word::escape;
use crate::reader::{Detail, Reader, tools};
use crate::{
    Anchors, Call, Cause, Limit, Plan, Shell, Tool, ToolAction, World, editor_settings, limits,
    signals, stakes,
};

/// Each of a tool's commands has a budget of its own, so their number needs a bound.
const MOST_COMMANDS: usize = 50;

/// Reads `call` as it would run in the absolute directory `cwd`.
pub fn read(call: &Call, cwd: &Path, world: &dyn World) -> Plan {
    let mut plan = match call {
        Call::Shell { command, shell } => read_command(command, *shell, cwd, world),
        Call::Tool(tool) => {
            let own = in_passes(cwd, world, |reader| tools::read(reader, call));
            with_commands(own, tool, cwd, world)
        }
        _ => in_passes(cwd, world, |reader| tools::read(reader, call)),
    };
    plan.sources.call = call.to_string();
    editor_settings::guard(&mut plan, call, world);
    stakes::mark(&mut plan, world);
    signals::annotate(&mut plan, world);
    plan.anchors = Anchors::of(&plan, world);
    plan
}

/// Adds the commands that a tool runs on this machine, each read as the shell tool's would be.
fn with_commands(mut plan: Plan, tool: &Tool, cwd: &Path, world: &dyn World) -> Plan {
    if tool.host.is_some() {
        return plan;
    }
    let directories = tools::directories_of(&mut Reader::new(cwd, world), tool);
    let mut count = 0;
    for action in &tool.actions {
        let ToolAction::Command { text, shell } = action else { continue };
        for directory in &directories {
            count += 1;
            if count > MOST_COMMANDS {
                let rest =
                    in_passes(cwd, world, |reader| reader.unknown(Cause::Limit(Limit::Steps)));
                append(&mut plan, rest);
                return plan;
            }
            append(&mut plan, read_command(text, *shell, directory, world));
        }
    }
    plan
}

fn append(plan: &mut Plan, more: Plan) {
    plan.sources.files.extend(more.sources.files);
    let offset = plan.steps.len();
    for mut step in more.steps {
        step.parent = step.parent.map(|(parent, via)| (parent + offset, via));
        plan.steps.push(step);
    }
}

fn in_passes(cwd: &Path, world: &dyn World, read: impl Fn(&mut Reader<'_>)) -> Plan {
    let mut reader = Reader::new(cwd, world);
    read(&mut reader);
    if reader.needs_closer_look() {
        reader = Reader::new(cwd, world);
        reader.detail = Detail::Full;
        read(&mut reader);
    }
    reader.finish()
}

fn read_command(command: &str, shell: Option<Shell>, cwd: &Path, world: &dyn World) -> Plan {
    if command.len() > limits::COMMAND_BYTES {
        return in_passes(cwd, world, |reader| reader.unknown(Cause::Limit(Limit::CommandBytes)));
    }
    let text = escape(command.as_bytes());
    let candidates = match shell {
        Some(shell) => vec![Candidate::plausible(shell)],
        None => candidates(&text, world.layout()),
    };
    let mut plan = Plan::default();
    for Candidate { shell, fit } in candidates {
        let reading = in_passes(cwd, world, |reader| read_in(reader, shell, &text));
        add_reading(&mut plan, reading, fit);
    }
    plan
}

fn read_in(reader: &mut Reader<'_>, shell: Shell, text: &str) {
    match shell {
        Shell::Bash => bash::read(reader, text, &[]),
        Shell::Zsh => bash::read_with(reader, text, &[], Dialect::Zsh.into()),
        Shell::PowerShell => powershell::read(reader, text),
        Shell::Cmd => cmd::read(reader, text),
    }
}
