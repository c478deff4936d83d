//! Ties the table of programs to the cases under `fixtures/commands/`.

use std::collections::BTreeSet;

use crate::cases::{cases_of, topics};

/// A name in an argument, a comment or a string does not count. The program has to be a step's own.
#[test]
fn every_known_program_is_run_by_a_case() {
    let mut not_run: BTreeSet<_> = termaxa_parse::known_programs().into_iter().collect();
    for topic in topics() {
        for case in cases_of(&topic) {
            for program in case.plan.steps.iter().filter_map(|step| step.program.as_deref()) {
                not_run.remove(program);
            }
        }
    }
    assert!(not_run.is_empty(), "add a case under fixtures/commands that runs each of {not_run:?}");
}
