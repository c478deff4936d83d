//! Checkpoints against `git status`, and first backups against `cp -a`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::time::Duration;

use termaxa_audit::{Decision, Record};

use super::Bench;
use super::measure::medians;
use super::scratch::Project;
use super::table::Target::{self, AtMost};
use super::table::{grouped, print_peak, print_time_ratio};
use crate::Result;

pub(super) const FILES: usize = 20_000;
const FILES_IN_A_FOLDER: usize = 50;
/// Project code, which the gate cannot see the end of and so takes a checkpoint for.
const SCRIPT: &str = "python3 src/main.py";

pub(super) fn checkpoints(bench: &Bench) -> Result {
    for files in bench.sizes(FILES, 10 * FILES) {
        let project = large_project(bench, files)?;
        let mut edited = File::options().append(true).open(project.path.join("data/0/0.rs"))?;
        let [before, after, status] = medians(21, || {
            edited.write_all(b"// edited\n")?;
            let before = project.before(SCRIPT).time()?;
            project.expect_with(Decision::Allow, is_insured)?;
            let after = project.after(SCRIPT).time()?;
            Ok([before, after, project.git_status().time()?])
        })?;
        let what = format!("Checkpoint of {} files after one edit / `git status`", grouped(files));
        print_time_ratio(&what, [before, status], AtMost(1.3));
        print_time_ratio("Its post event / `git status`", [after, status], Target::None);
    }
    Ok(())
}

pub(super) fn first_backups(bench: &Bench) -> Result {
    // These are kept to the end, because a file system is slow to create files where some were just deleted.
    let mut projects = Vec::new();
    let times = medians(3, || {
        let project = bench.project()?;
        write_sources(&project, FILES)?;
        project.flush_to_disk()?;
        let backup = project.before("rm -r data").time()?;
        project.expect_with(Decision::Ask, is_insured)?;
        let copy = project.job("cp", &["-a", "data", "../copy"]).time()?;
        projects.push(project);
        Ok([backup, copy])
    })?;
    print_time_ratio(
        &format!("First backup of {} files / `cp -a`", grouped(FILES)),
        times,
        AtMost(0.7),
    );

    for megabytes in bench.sizes(200, 2_000) {
        let project = bench.project()?;
        let mut noise = blake3::Hasher::new().finalize_xof().take(megabytes as u64 * 1_000_000);
        io::copy(&mut noise, &mut File::create(project.path.join("video.bin"))?)?;
        let profile = project.before("rm video.bin").profile()?;
        project.expect_with(Decision::Ask, is_insured)?;
        let what = format!("Peak memory to back up a file of {} MB", grouped(megabytes));
        print_peak(&what, profile, AtMost(100.0));
    }
    Ok(())
}

/// A committed project, all of which an earlier checkpoint holds.
pub(super) fn large_project(bench: &Bench, files: usize) -> Result<Project> {
    let project = bench.project()?;
    // The largest size is past the starter's budget, and a checkpoint would leave half of it out.
    let policy = format!("extends: standard\nbudget: {{ files: {} }}\n", 10 * files);
    project.write(".termaxa/policy.yaml", &policy)?;
    project.termaxa(&["init"]).succeed()?;
    write_sources(&project, files)?;
    // Git and the gate both read a file again if it is as new as their last look.
    std::thread::sleep(Duration::from_millis(1100));
    project.commit()?;
    // One checkpoint stops at its time limit, and the next goes on from there.
    for _ in 0..4 {
        project.before(SCRIPT).succeed()?;
        project.after(SCRIPT).succeed()?;
    }
    project.flush_to_disk()?;

    Ok(project)
}

/// Whether a backup was taken, and left nothing out. Any gap is named among the signals.
pub(super) fn is_insured(record: &Record) -> bool {
    let has_gap = record
        .signals
        .iter()
        .any(|signal| signal.starts_with("NOT insured") || signal.starts_with("not in the"));
    record.backup.is_some() && !has_gap
}

/// Fills `data` with source-like files of about 4 kB, no two alike.
pub(super) fn write_sources(project: &Project, files: usize) -> Result {
    for file in 0..files {
        let lines = 10 + scatter(file) as usize % 190;
        let mut text = String::new();
        for line in 0..lines {
            let value = scatter(file * 200 + line);
            text += &format!("    let value_{value:x} = compute({});\n", value % 65_521);
        }
        project.write(&source_name(file), &text)?;
    }
    Ok(())
}

pub(super) fn source_name(file: usize) -> String {
    format!("data/{}/{file}.rs", file / FILES_IN_A_FOLDER)
}

/// 24 bits that look random and are the same on every run, by Fibonacci hashing.
fn scatter(number: usize) -> u64 {
    (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40
}
