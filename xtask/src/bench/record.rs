//! What a long record costs the hook and the everyday reports.

use termaxa_audit::{CallIdentity, Decision, Record, Source, Timestamp};

use super::Bench;
use super::hook::ROUNDS;
use super::measure::medians;
use super::scratch::{Project, READ};
use super::table::Target::AtMost;
use super::table::{grouped, print_time_ratio};
use crate::Result;

/// How many entries the record has that a long one is compared with.
const SHORT: usize = 1_000;
const SESSION_RECORDS: usize = 200;
/// A million records then span most of a year.
const MILLISECONDS_APART: u64 = 30_000;

pub(super) fn run(bench: &Bench) -> Result {
    let short = project_with(bench, SHORT)?;
    for records in bench.sizes(10_000, 1_000_000) {
        let long = project_with(bench, records)?;
        let records = grouped(records);
        for arguments in [&["log", "-n", "20"][..], &["report"]] {
            long.termaxa(arguments).succeed()?;
            let times = medians(51, || {
                Ok([long.termaxa(arguments).time()?, short.termaxa(arguments).time()?])
            })?;
            let what =
                format!("`{}` at {records} records / at {}", arguments.join(" "), grouped(SHORT));
            print_time_ratio(&what, times, AtMost(3.0));
        }
        let empty = bench.project()?;
        let times =
            medians(ROUNDS, || Ok([long.before(READ).time()?, empty.before(READ).time()?]))?;
        long.expect(Decision::Allow)?;
        print_time_ratio(
            &format!("Hook at {records} records / in a new project"),
            times,
            AtMost(1.15),
        );
    }
    Ok(())
}

/// The records are appended as the hook appends them, with their chain, indexes and tallies.
fn project_with(bench: &Bench, records: usize) -> Result<Project> {
    let project = bench.project()?;
    let log = project.log()?;
    let now = Timestamp::now();
    for number in 0..records {
        let command = format!("grep -rn 'order {number}' src");
        let id = format!("old-{number}");
        let session = format!("session-{}", number / SESSION_RECORDS);
        let call = CallIdentity::new(&command, &project.path)
            .in_session(Some(&session))
            .with_id(Some(&id));
        let decision = if number % 25 == 0 { Decision::Ask } else { Decision::Allow };
        let mut record = Record::of(&call, Source::Hook, decision);
        record.at = Timestamp(now.0 - (records - number) as u64 * MILLISECONDS_APART);
        log.append(record)?;
    }
    project.flush_to_disk()?;
    Ok(project)
}
