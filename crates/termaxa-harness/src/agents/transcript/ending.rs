//! How a call ended, for telling a hook that never fired from a call that never got that far.

use std::io;
use std::path::Path;

use super::found::Sighting;
use super::text::{self, Line, Opened};
use crate::answer::SIGNATURE;

/// What the agents write in the result of a call that they dropped.
const SIGNS_OF_A_DROP: [&str; 3] =
    ["<tool_use_error>", "Script failed", "failed to parse function arguments"];

/// How a call ended, as far as its result in the transcript says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallEnding {
    /// The result quotes the gate, so the hook fired.
    GateAnswered,
    /// The agent dropped the call before any hook: its arguments were invalid, or it was cancelled.
    Dropped,
    /// Neither.
    Other,
}

/// How each of `calls`, which are all from `file`, ended. This reads the file again.
pub fn endings(file: &Path, calls: &[Sighting]) -> io::Result<Vec<CallEnding>> {
    let mut endings = vec![CallEnding::Other; calls.len()];
    let Opened::Text(input) = text::open(file)? else {
        return Ok(endings);
    };
    text::for_each_line(input, |line, _| {
        let Line::Text(line) = line else { return };
        let Some(told) = ending_told_by(line) else { return };
        for (call, ending) in calls.iter().zip(&mut endings) {
            if *ending == CallEnding::Other && is_named_in(line, call) {
                *ending = told;
            }
        }
    })?;
    Ok(endings)
}

fn ending_told_by(line: &str) -> Option<CallEnding> {
    if line.contains(SIGNATURE) {
        Some(CallEnding::GateAnswered)
    } else if SIGNS_OF_A_DROP.iter().any(|sign| line.contains(sign)) {
        Some(CallEnding::Dropped)
    } else {
        None
    }
}

/// A result names its call by id. In Codex's code mode, the result is that of the whole script.
fn is_named_in(line: &str, call: &Sighting) -> bool {
    let id = call.script.as_ref().or(call.id.as_ref());
    id.is_some_and(|id| line.contains(&format!("\"{id}\"")))
}
