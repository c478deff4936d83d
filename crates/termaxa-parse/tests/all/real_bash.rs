//! Whatever bash runs or writes, the plan lists.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::prop_assert;
use termaxa_parse::{
    Act, Call, Cause, Content, FileOp, Kind, Layout, Location, MemoryWorld, Plan, Shell, Word, read,
};

use crate::shell_grammar::{command_line, seeded};

/// With no `PATH`, every program comes here, and logs its arguments in one write.
const STUBS: &str = r#"PATH=/nonexistent; ulimit -t 5
command_not_found_handle() { local line; printf -v line '%s\037' "${@//$'\n'/⏎}"; echo "$line" >>"$LOG"; echo out; [[ $1 != no ]]; }
"#;
const FILES: [&str; 3] = ["one.txt", "two.txt", "d/three"];

fn plan_of(command: &str, home: &Path, project: &Path, files: &[&str]) -> Plan {
    let mut world = MemoryWorld::new(Layout::new(home, project));
    world.ignore_only(&[]);
    for file in files {
        world.add_file(project.join(file), Some(""), Content::Committed);
    }
    read(&Call::Shell { command: command.to_owned(), shell: Some(Shell::Bash) }, project, &world)
}

/// Whether `words` could expand to `run`. A word that is not known may be any number of arguments.
fn could_be(words: &[Word], run: &[String]) -> bool {
    let Some((word, words)) = words.split_first() else { return run.is_empty() };
    // Which descriptor a process substitution gets is bash's own choice.
    match word.known() {
        Some(text) if !text.contains("/dev/fd/") => {
            run.first().is_some_and(|first| *first == text.replace('\n', "⏎"))
                && could_be(words, &run[1..])
        }
        _ => (0..=run.len()).any(|taken| could_be(words, &run[taken..])),
    }
}

fn may_write(act: &Act, file: &Path) -> bool {
    let Act::File { op: FileOp::Create | FileOp::Edit | FileOp::Replace, target, .. } = act else {
        return false;
    };
    match &target.location {
        Location::Exact(path) => path == file,
        Location::Within(directory) => file.starts_with(directory),
        _ => true,
    }
}

/// What bash did that the plan does not list.
fn unlisted(plan: &Plan, runs: &[Vec<String>], created: &[PathBuf]) -> Vec<String> {
    let mut missed = Vec::new();
    for run in runs {
        if !plan.steps.iter().any(|step| could_be(&step.words, run)) {
            missed.push(format!("ran {run:?}"));
        }
    }
    for file in created {
        if !plan.effects().any(|effect| may_write(&effect.act, file)) {
            missed.push(format!("wrote {file:?}"));
        }
    }
    missed
}

#[test]
fn hard_syntax_is_read_as_bash_read_it() {
    #[derive(serde::Deserialize)]
    struct Case {
        command: String,
        runs: Vec<Vec<String>>,
        creates: Vec<String>,
    }
    let project = Path::new("/h/proj");
    let mut faults = Vec::new();
    for line in include_str!("../../../../fixtures/shell-syntax.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let plan = plan_of(&case.command, Path::new("/h"), project, &[]);
        let created: Vec<_> = case.creates.iter().map(|file| project.join(file)).collect();
        let missed = unlisted(&plan, &case.runs, &created);
        if !missed.is_empty() {
            faults.push(format!("{:?}: {missed:?}", case.command));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// What a command line did when bash ran it.
struct Observed {
    runs: Vec<Vec<String>>,
    created: Vec<PathBuf>,
    is_valid: bool,
}

/// Runs `command` in a new `project` that holds [`FILES`].
fn run_in_bash(command: &str, home: &Path, project: &Path) -> io::Result<Observed> {
    let log = home.join("log");
    let before = FILES.map(|file| project.join(file));
    fs::create_dir_all(project.join("d"))?;
    for file in before.iter().chain([&log]) {
        fs::write(file, "")?;
    }
    let output = Command::new("bash")
        .args(["--norc", "-c", &format!("{STUBS}{command}")])
        .env_clear()
        .env("HOME", home)
        .env("LOG", &log)
        .env("LC_ALL", "C.UTF-8")
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .current_dir(project)
        .stdin(Stdio::null())
        .output()?;

    let runs = String::from_utf8_lossy(&fs::read(log)?)
        .split_terminator('\n')
        .map(|line| line.split_terminator('\x1f').map(str::to_owned).collect())
        .collect();
    let mut created = files_under(project);
    created.retain(|file| !before.contains(file));
    let is_valid = !String::from_utf8_lossy(&output.stderr).contains("syntax error");
    Ok(Observed { runs, created, is_valid })
}

fn has_bash_5() -> bool {
    let status = Command::new("bash").args(["-c", "((BASH_VERSINFO >= 5))"]).status();
    status.is_ok_and(|status| status.success())
}

#[test]
fn generated_lines_do_nothing_in_bash_that_the_plan_leaves_out() {
    if !has_bash_5() {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "bash 5 is missing");
        // Cargo hides what `eprintln!` prints in a test that passes.
        writeln!(io::stderr(), "skipped: bash 5 is missing").unwrap();
        return;
    }
    let result = seeded(300).run(&command_line(), |command| {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let project = home.join("proj");
        let observed = run_in_bash(&command, &home, &project).unwrap();
        let plan = plan_of(&command, &home, &project, &FILES);

        if observed.is_valid {
            for effect in plan.effects() {
                let is_syntax_error =
                    matches!(effect.act, Act::Unknown { cause: Cause::Syntax(_), .. });
                prop_assert!(!is_syntax_error, "{effect}");
            }
        }
        let missed = unlisted(&plan, &observed.runs, &observed.created);
        let is_unreadable = plan.effects().any(|effect| effect.kind() == Kind::Unreadable);
        prop_assert!(missed.is_empty() || is_unreadable, "{missed:?}");
        Ok(())
    });
    result.unwrap_or_else(|fault| panic!("{fault}"));
}
