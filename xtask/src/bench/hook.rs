//! The hook on everyday calls, where starting is most of the work.

use termaxa_audit::Decision;

use super::Bench;
use super::measure::Target::{self, AtMost};
use super::measure::{Job, medians, peak, time_ratio};
use super::scratch::{DELETE, Project, READ};
use crate::Result;

pub(super) const ROUNDS: usize = 301;

pub(super) fn read(bench: &Bench) -> Result {
    let project = bench.project()?;
    let start = || project.job("true", &[]).time();
    let times = medians(ROUNDS, || Ok([project.before(READ).time()?, start()?]))?;
    project.expect(Decision::Allow, |_| true)?;
    time_ratio("Hook on a read-only command / starting `true`", times, AtMost(3.0));

    let times = medians(ROUNDS, || {
        project.before(READ).time()?;
        Ok([project.after(READ).time()?, start()?])
    })?;
    time_ratio("Its post event / starting `true`", times, Target::None);
    peak("Peak memory of that hook", project.before(READ).profile()?, 12.0);
    Ok(())
}

pub(super) fn deny(bench: &Bench) -> Result {
    let project = bench.project()?;
    let round = || Ok([project.before(DELETE).time()?, project.job("true", &[]).time()?]);
    let times = medians(ROUNDS, round)?;
    project.expect(Decision::Deny, |record| record.preview.is_some())?;
    time_ratio("Denied delete with its preview / starting `true`", times, AtMost(4.0));
    Ok(())
}

/// The peer gets a project of its own: in ours, it might only be timed rejecting our policy.
pub(super) fn peer(bench: &Bench, hook: &str, init: Option<&str>) -> Result {
    let program = hook.split_whitespace().next().ok_or("--peer is empty")?;
    let init = init.map_or_else(|| format!("{program} init"), str::to_owned);
    let job = |project: &Project, line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        project.job(words.first().unwrap_or(&"true"), words.get(1..).unwrap_or_default())
    };
    let (ours, theirs) = (bench.project()?, Project::new(&bench.termaxa)?);
    job(&theirs, &init).succeed()?;
    let their_hook = || Job { stdin: theirs.before(READ).stdin, ..job(&theirs, hook) };
    their_hook().succeed()?;

    // Few rounds, so that both records stay as good as empty.
    let times = medians(31, || Ok([ours.before(READ).time()?, their_hook().time()?]))?;
    time_ratio("Hook on a read-only command / the peer's", times, AtMost(0.75));
    Ok(())
}
