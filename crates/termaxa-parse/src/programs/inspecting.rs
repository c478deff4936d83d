//! The programs that only look at files, for which an agent may skip its own prompt.
//!
//! It is not enough that a program changes no file. `export` can change what later commands run, and
//! `env` prints secrets, so neither is here.

use super::args::{Args, Syntax};
use super::manuals;
use crate::text::listed;
use crate::{Kind, Plan, Step, Via, Word};

/// These have no options that change what they do.
const PLAIN: &str = "echo true false dir get-childitem get-content get-location select-string";

impl Plan {
    /// Whether the program of the step at `index` leaves the shell as it was, and shows nothing of
    /// the machine besides the files that it reads, and whether all of its options and variables
    /// are known. What it does to files is in the step's effects.
    pub fn only_inspects(&self, index: usize) -> bool {
        let Some(step) = self.steps.get(index) else { return false };
        if step.has_unknown_variable {
            return false;
        }
        match step.program.as_deref() {
            // A `cd` on its own moves the agent's shell for the commands that follow.
            Some("cd") => self.steps.get(index + 1).is_some_and(reads_a_path),
            Some("git") => reads_a_path(step) && knows_git_options(arguments(step)),
            Some(program) if listed(PLAIN, &program.to_ascii_lowercase()) => true,
            Some(program) => {
                manuals::is_inspector(program) && knows_options(program, arguments(step))
            }
            None => step.effects.iter().all(|effect| effect.via.contains(Via::FileTool)),
        }
    }
}

fn reads_a_path(step: &Step) -> bool {
    step.effects.iter().any(|effect| effect.kind() == Kind::Read)
}

fn arguments(step: &Step) -> &[Word] {
    step.words.get(1..).unwrap_or_default()
}

/// An option that is cut short counts as unknown, because a newer version may complete it otherwise.
fn syntax_of(command: &str) -> Syntax<'static> {
    let Some(manual) = manuals::find(command) else { return Syntax::default() };
    Syntax { abbreviates: false, single_dash: command == "find", ..manual.syntax() }
}

fn knows_options(command: &str, words: &[Word]) -> bool {
    let syntax = syntax_of(command);
    Args::parse_with(words, syntax).names().all(|option| syntax.knows(option))
}

fn knows_git_options(words: &[Word]) -> bool {
    let syntax = Syntax { stop_at_operand: true, ..syntax_of("git") };
    let globals = Args::parse_with(words, syntax);
    let subcommand = format!("git {}", globals.operand(0));
    globals.names().all(|option| syntax.knows(option))
        && knows_options(&subcommand, globals.operands_after(1))
}
