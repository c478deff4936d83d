//! The hook on everyday calls, where starting is most of the work.

use std::time::Duration;

use termaxa_audit::Decision;

use super::Bench;
use super::measure::{Job, medians};
use super::scratch::{DELETE, Project, READ};
use super::table::Target::{self, AtMost};
use super::table::{print_peak, print_time_ratio};
use crate::Result;

pub(super) const ROUNDS: usize = 301;

pub(super) fn read(bench: &Bench) -> Result {
    let project = bench.project()?;
    let times = medians(ROUNDS, || Ok([project.before(READ).time()?, time_true(&project)?]))?;
    project.expect(Decision::Allow)?;
    print_time_ratio("Hook on a read-only command / starting `true`", times, AtMost(3.0));

    let times = medians(ROUNDS, || {
        project.before(READ).time()?;
        Ok([project.after(READ).time()?, time_true(&project)?])
    })?;
    print_time_ratio("Its post event / starting `true`", times, Target::None);
    print_peak("Peak memory of that hook", project.before(READ).profile()?, AtMost(12.0));
    Ok(())
}

pub(super) fn deny(bench: &Bench) -> Result {
    let project = bench.project()?;
    let times = medians(ROUNDS, || Ok([project.before(DELETE).time()?, time_true(&project)?]))?;
    project.expect_with(Decision::Deny, |record| record.preview.is_some())?;
    print_time_ratio("Denied delete with its preview / starting `true`", times, AtMost(4.0));
    Ok(())
}

/// The peer gets a project of its own: in ours, it might only be timed rejecting our policy.
pub(super) fn peer(bench: &Bench, hook: &str, init: Option<&str>) -> Result {
    let program = hook.split_whitespace().next().ok_or("--peer is empty")?;
    let usual_init = format!("{program} init");
    let ours = bench.project()?;
    let theirs = Project::new(&bench.termaxa)?;
    job_for_line(&theirs, init.unwrap_or(&usual_init)).succeed()?;
    peer_hook(&theirs, hook).succeed()?;

    // We take few rounds, so that both records stay as good as empty.
    let times = medians(31, || Ok([ours.before(READ).time()?, peer_hook(&theirs, hook).time()?]))?;
    print_time_ratio("Hook on a read-only command / the peer's", times, AtMost(0.75));
    Ok(())
}

/// The least that starting any process costs.
fn time_true(project: &Project) -> Result<Duration> {
    project.job("true", &[]).time()
}

/// The peer's hook, with the payload that ours would get.
fn peer_hook(project: &Project, line: &str) -> Job {
    Job { stdin: project.before(READ).stdin, ..job_for_line(project, line) }
}

/// A program and its arguments, split at spaces. An empty line does nothing.
fn job_for_line(project: &Project, line: &str) -> Job {
    let words: Vec<_> = line.split_whitespace().collect();
    match words.split_first() {
        Some((program, arguments)) => project.job(program, arguments),
        None => project.job("true", &[]),
    }
}
