//! Whether time and memory grow no faster than the input, up to near each limit.

use serde_json::json;
use termaxa_audit::Decision;

use super::Bench;
use super::measure::{Job, medians};
use super::scratch::{Project, READ};
use super::table::Target::AtMost;
use super::table::{grouped, print_row};
use crate::Result;

/// Ten times the input, with room for caches and for tables that double.
const LINEAR: f64 = 12.0;
const RULE: &str = "  - match: \"tool# *\"\n    action: deny\n";

/// What is counted, how many make the smaller input, and the call for so many.
type GrowingCall = (&'static str, usize, fn(&Project, usize) -> Result<Job>);

const CALLS: &[GrowingCall] = &[
    ("steps in a command", 500, |project, count| {
        Ok(project.before(&repeat(count, "grep -c # src/main.py; ")))
    }),
    ("words in a command", 500, |project, count| {
        Ok(project.before(&format!("wc -l {}", repeat(count, "src/#.py "))))
    }),
    ("nested substitutions", 2, |project, count| {
        Ok(project.before(&format!("{}pwd{}", "echo $(".repeat(count), ")".repeat(count))))
    }),
    ("lines in a heredoc", 3_000, |project, count| {
        let body = repeat(count, "Line # of the notes; it's (plain) text.\n");
        Ok(project.before(&format!("cat > notes.md <<'EOF'\n{body}EOF")))
    }),
    ("lines in a written file", 50_000, |project, count| {
        let content = repeat(count, "export const value# = #;\n");
        let input = json!({ "file_path": project.path.join("values.ts"), "content": content });
        Ok(project.before_tool("Write", &input))
    }),
    ("lines in a shell script", 500, |project, count| {
        project
            .write("run.sh", &repeat(count, "name=src/#; [ -f \"$name\" ] && cat \"$name\"\n"))?;
        Ok(project.before("sh run.sh"))
    }),
    ("lines in a Python script", 1_000, |project, count| {
        project.write("run.py", &repeat(count, "text# = open('src/#.txt').read().split()\n"))?;
        Ok(project.before("python3 run.py"))
    }),
    ("statements in a SQL file", 500, |project, count| {
        project.write("run.sql", &repeat(count, "SELECT name FROM orders WHERE id = #;\n"))?;
        Ok(project.before("sqlite3 shop.db < run.sql"))
    }),
    ("rules in a policy", 500, |project, count| {
        let rules = repeat(count, RULE);
        project.write(".termaxa/policy.yaml", &format!("default: allow\nrules:\n{rules}"))?;
        Ok(project.before(READ))
    }),
];

/// What is counted, how many make the smaller project, what puts so many there, and the subcommand.
type GrowingProject = (&'static str, usize, fn(&Project, usize) -> Result, &'static [&'static str]);

const PROJECTS: &[GrowingProject] = &[
    ("refs, for `git branch -D`", 3_000, add_branches, &["check", "git branch -D topic-7"]),
    ("rules, for `policy check`", 1_000, add_rules, &["policy", "check"]),
    ("backups, for `backups`", 200, add_calls, &["backups"]),
    ("backups, for `undo --turn`", 200, add_calls, &["undo", "--turn", "--dry-run"]),
    ("turns, for `timeline`", 100, add_turns, &["timeline"]),
    ("turns, for `status`", 100, add_turns, &["status"]),
];

pub(super) fn run(bench: &Bench) -> Result {
    for &(what, count, call) in CALLS {
        let large = bench.project()?;
        let small = bench.project()?;
        compare(what, count, || Ok([call(&large, 10 * count)?, call(&small, count)?]))?;
        // An input that was cut off at a limit would seem to scale well.
        large.expect_with(Decision::Allow, |record| !record.reason.contains("limit"))?;
    }
    for &(what, count, add, arguments) in PROJECTS {
        let large = bench.project()?;
        let small = bench.project()?;
        add(&large, 10 * count)?;
        add(&small, count)?;
        compare(what, count, || Ok([large.termaxa(arguments), small.termaxa(arguments)]))?;
    }
    Ok(())
}

/// Prints how much more the first of two `jobs` takes than the second, whose input is a tenth.
fn compare(what: &str, count: usize, jobs: impl Fn() -> Result<[Job; 2]>) -> Result {
    let [large_time, small_time] = medians(9, || {
        let [large, small] = jobs()?;
        Ok([large.time()?, small.time()?])
    })?;
    let [large, small] = jobs()?;
    let large_memory = large.profile()?.memory;
    let small_memory = small.profile()?.memory;

    let what = format!("{} {what} / {}", grouped(10 * count), grouped(count));
    let measured = format!("{large_time:.1?}, {large_memory} / {small_time:.1?}, {small_memory}");
    let time_growth = large_time.div_duration_f64(small_time);
    let memory_growth = large_memory.ratio_to(small_memory);
    print_row(&what, &measured, time_growth.max(memory_growth), "×", AtMost(LINEAR));
    Ok(())
}

/// Each branch has a commit of its own, as in a large team's repository.
fn add_branches(project: &Project, count: usize) -> Result {
    let commit = "commit refs/heads/topic-#\ncommitter Bench <bench@example.com> 1600000000 +0000\n\
        data <<END\nTopic #\nEND\nfrom refs/heads/main^0\n\n";
    let import = project.job("git", &["fast-import", "--quiet"]);
    Job { stdin: repeat(count, commit), ..import }.succeed()?;
    project.job("git", &["pack-refs", "--all"]).succeed()?;
    Ok(())
}

fn add_rules(project: &Project, count: usize) -> Result {
    let rules = repeat(count, RULE);
    project.write(".termaxa/policy.yaml", &format!("extends: standard\nrules:\n{rules}"))?;
    project.termaxa(&["init"]).succeed()?;
    Ok(())
}

fn add_calls(project: &Project, count: usize) -> Result {
    for number in 0..count {
        add_a_file(project, number)?;
    }
    Ok(())
}

fn add_turns(project: &Project, count: usize) -> Result {
    for number in 0..count {
        project.prompt(&format!("Add file {number}")).succeed()?;
        add_a_file(project, number)?;
        project.stop().succeed()?;
    }
    Ok(())
}

fn add_a_file(project: &Project, number: usize) -> Result {
    let name = format!("src/{number}.txt");
    let command = format!("echo {number} > {name}");
    project.before(&command).succeed()?;
    project.write(&name, &format!("{number}\n"))?;
    project.after(&command).succeed()?;
    Ok(())
}

/// `count` copies of `pattern`, each with its number in place of `#`.
fn repeat(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}
