//! The programs that only look at files, for which an agent may skip its own prompt.
//!
//! It is not enough that a program changes no file. `export` can change what later commands run, and
//! `env` prints secrets, so neither is here.

use crate::{Kind, Plan, Step, Via};

const INSPECTORS: &str = "basename cat cmp column comm cut date diff dirname du echo false fd file \
    find grep head ls nl pwd realpath rg sed sort stat tail tr tree true uniq wc which \
    dir get-childitem get-content get-location select-string";

impl Plan {
    /// Whether the program of the step at `index` leaves the shell as it was, and shows nothing of
    /// the machine besides the files that it reads. What it does to files is in the step's effects.
    pub fn only_inspects(&self, index: usize) -> bool {
        let Some(step) = self.steps.get(index) else { return false };
        match step.program.as_deref() {
            // A `cd` on its own moves the agent's shell for the commands that follow.
            Some("cd") => self.steps.get(index + 1).is_some_and(reads_a_path),
            Some("git") => reads_a_path(step),
            Some(program) => {
                INSPECTORS.split_whitespace().any(|known| known.eq_ignore_ascii_case(program))
            }
            None => step.effects.iter().all(|effect| effect.via.contains(Via::FileTool)),
        }
    }
}

fn reads_a_path(step: &Step) -> bool {
    step.effects.iter().any(|effect| effect.kind() == Kind::Read)
}
