//! Turns and the timeline against `git status`, and a large undo against `cp -a`.

use std::fs::{self, File};
use std::io::Write;

use termaxa_audit::Decision;

use super::Bench;
use super::backups::{FILES, is_insured, large_project, source_name, write_sources};
use super::measure::medians;
use super::scratch::READ;
use super::table::Target::{self, AtMost};
use super::table::{grouped, print_peak, print_time_ratio};
use crate::Result;

const CALLS_IN_A_TURN: usize = 20;
const CALLS_IN_A_SESSION: usize = 500;
/// How many files a session's edits go round.
const EDITED_FILES: usize = 200;

pub(super) fn undo(bench: &Bench) -> Result {
    let project = bench.project()?;
    write_sources(&project, FILES)?;
    let mut round = 0;
    let mut profiles = Vec::new();
    let times = medians(5, || {
        project.before("rm -r data").succeed()?;
        project.expect_with(Decision::Ask, is_insured)?;
        // Moved and not deleted, because ext4 is slow to make files just after a mass delete.
        round += 1;
        let aside = format!("../aside-{round}");
        fs::rename(project.path.join("data"), project.path.join(&aside))?;
        project.after("rm -r data").succeed()?;
        project.flush_to_disk()?;

        let profile = project.termaxa(&["undo", "--yes"]).profile()?;
        project.job("diff", &["-r", "data", &aside]).succeed()?;
        profiles.push(profile);
        project.flush_to_disk()?;
        Ok([profile.time, project.job("cp", &["-a", "data", &format!("../copy-{round}")]).time()?])
    })?;
    print_time_ratio(
        &format!("Undo of a delete of {} files / `cp -a`", grouped(FILES)),
        times,
        AtMost(2.0),
    );
    let worst =
        profiles.into_iter().max_by_key(|profile| profile.memory.0).ok_or("no round ran")?;
    print_peak("Its peak memory", worst, AtMost(100.0));
    Ok(())
}

pub(super) fn turns(bench: &Bench) -> Result {
    let project = large_project(bench, FILES)?;
    let mut edited = File::options().append(true).open(project.path.join("data/0/0.rs"))?;
    let [checkpoints, hooks, later_read, status] = medians(21, || {
        let prompt = project.prompt("Look around").time()?;
        let first_read = project.before(READ).time()?;
        project.after(READ).succeed()?;
        let later_read = project.before(READ).time()?;
        edited.write_all(b"// edited\n")?;
        project.after(READ).succeed()?;
        let stop = project.stop().time()?;
        // The first call is judged like any other, so its checkpoint is what it costs more.
        let checkpoints = first_read.saturating_sub(later_read) + stop;
        Ok([checkpoints, prompt + first_read + stop, later_read, project.git_status().time()?])
    })?;
    if !project.termaxa(&["diff", "--turn"]).succeed()?.contains("+// edited") {
        return Err("the turn's checkpoints did not see its change".into());
    }
    let what = format!("A turn's two checkpoints of {} files / `git status`", grouped(FILES));
    print_time_ratio(&what, [checkpoints, status], AtMost(2.0));
    print_time_ratio(
        "Its prompt, first call and stop, whole / `git status`",
        [hooks, status],
        Target::None,
    );
    print_time_ratio(
        "A later read-only call of the turn / `git status`",
        [later_read, status],
        Target::None,
    );
    Ok(())
}

pub(super) fn long_history(bench: &Bench) -> Result {
    let project = large_project(bench, FILES)?;
    let calls = if bench.quick { CALLS_IN_A_SESSION } else { 10 * CALLS_IN_A_SESSION };
    for call in 0..calls {
        project.set_session(&format!("session-{}", call / CALLS_IN_A_SESSION));
        if call % CALLS_IN_A_TURN == 0 {
            project.prompt(&format!("Task {call}")).succeed()?;
        }
        let name = edited_file(call);
        let command = format!("echo '// {call}' >> {name}");
        project.before(&command).succeed()?;
        writeln!(File::options().append(true).open(project.path.join(name))?, "// {call}")?;
        project.after(&command).succeed()?;
        if (call + 1) % CALLS_IN_A_TURN == 0 {
            project.stop().succeed()?;
        }
    }
    project.flush_to_disk()?;
    let last_prompt = format!("Task {}", calls - CALLS_IN_A_TURN);
    for subcommand in ["timeline", "status"] {
        if !project.termaxa(&[subcommand]).succeed()?.contains(&last_prompt) {
            return Err(format!("`{subcommand}` does not show the last prompt").into());
        }
        let times = medians(11, || {
            Ok([project.termaxa(&[subcommand]).time()?, project.git_status().time()?])
        })?;
        print_time_ratio(
            &format!("`{subcommand}` over {} calls / `git status`", grouped(calls)),
            times,
            AtMost(3.0),
        );
    }

    let session = format!("session-{}", calls / CALLS_IN_A_SESSION - 1);
    let profile = project.termaxa(&["undo", "--session", &session, "--yes"]).profile()?;
    let last_line = format!("// {}\n", calls - 1);
    if fs::read_to_string(project.path.join(edited_file(calls - 1)))?.contains(&last_line) {
        return Err("the session was not undone".into());
    }
    print_peak(
        &format!("Peak memory to undo a session of {CALLS_IN_A_SESSION} calls"),
        profile,
        AtMost(100.0),
    );
    Ok(())
}

fn edited_file(call: usize) -> String {
    source_name(call % EDITED_FILES)
}
