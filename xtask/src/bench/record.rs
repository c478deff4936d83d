//! What a long record costs the hook and the everyday reports.

use termaxa_audit::{Call, Decision, Record, Source, Timestamp};

use super::Bench;
use super::hook::ROUNDS;
use super::measure::Target::AtMost;
use super::measure::{grouped, medians, time_ratio};
use super::scratch::{Project, READ};
use crate::Result;

const SHORT: usize = 1_000;
const SESSION_RECORDS: usize = 200;
/// A million records then span most of a year.
const MILLISECONDS_APART: u64 = 30_000;

pub(super) fn run(bench: &Bench) -> Result {
    let short = project_with(bench, SHORT)?;
    for records in bench.sizes(10_000, 1_000_000) {
        let (long, records) = (project_with(bench, records)?, grouped(records));
        for arguments in [&["log", "-n", "20"][..], &["report"]] {
            long.termaxa(arguments).succeed()?;
            let round = || Ok([long.termaxa(arguments).time()?, short.termaxa(arguments).time()?]);
            let what =
                format!("`{}` at {records} records / at {}", arguments.join(" "), grouped(SHORT));
            time_ratio(&what, medians(51, round)?, AtMost(3.0));
        }
        let empty = bench.project()?;
        let times =
            medians(ROUNDS, || Ok([long.before(READ).time()?, empty.before(READ).time()?]))?;
        long.expect(Decision::Allow, |_| true)?;
        time_ratio(&format!("Hook at {records} records / in a new project"), times, AtMost(1.15));
    }
    Ok(())
}

/// The records are appended as the hook appends them, with their chain, indexes and tallies.
fn project_with(bench: &Bench, records: usize) -> Result<Project> {
    let project = bench.project()?;
    let (log, now) = (project.log()?, Timestamp::now());
    for number in 0..records {
        let (command, id) = (format!("grep -rn 'order {number}' src"), format!("old-{number}"));
        let session = format!("session-{}", number / SESSION_RECORDS);
        let call = Call::new(&command, &project.path).in_session(Some(&session)).with_id(Some(&id));
        let decision = if number % 25 == 0 { Decision::Ask } else { Decision::Allow };
        let mut record = Record::of(&call, Source::Hook, decision);
        record.at = Timestamp(now.0 - (records - number) as u64 * MILLISECONDS_APART);
        log.append(record)?;
    }
    project.settle()?;
    Ok(project)
}
