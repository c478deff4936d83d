//! Whatever bash runs or writes, the plan lists.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
    files.iter().for_each(|file| world.add_file(project.join(file), Some(""), Content::Committed));
    read(&Call::Shell { command: command.to_owned(), shell: Some(Shell::Bash) }, project, &world)
}

/// Whether `words` could expand to `run`. A word that is not known may be any number of arguments.
fn could_be(words: &[Word], run: &[String]) -> bool {
    let Some((word, words)) = words.split_first() else { return run.is_empty() };
    // Which descriptor a process substitution gets is bash's own choice.
    match word.known().filter(|text| !text.contains("/dev/fd/")) {
        Some(text) => {
            run.first().is_some_and(|first| *first == text.replace('\n', "⏎"))
                && could_be(words, &run[1..])
        }
        None => (0..=run.len()).any(|taken| could_be(words, &run[taken..])),
    }
}

/// What bash did that the plan does not list.
fn unlisted(plan: &Plan, runs: &[Vec<String>], created: &[PathBuf]) -> Vec<String> {
    let is_written = |file: &PathBuf| {
        plan.effects().any(|effect| match &effect.act {
            Act::File { op: FileOp::Create | FileOp::Edit | FileOp::Replace, target, .. } => {
                match &target.location {
                    Location::Exact(path) => path == file,
                    Location::Within(directory) => file.starts_with(directory),
                    _ => true,
                }
            }
            _ => false,
        })
    };
    let runs = runs.iter().filter(|run| !plan.steps.iter().any(|step| could_be(&step.words, run)));
    let files = created.iter().filter(|file| !is_written(file));
    runs.map(|run| format!("ran {run:?}"))
        .chain(files.map(|file| format!("wrote {file:?}")))
        .collect()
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

#[test]
fn generated_lines_do_nothing_in_bash_that_the_plan_leaves_out() {
    let is_recent = Command::new("bash")
        .args(["-c", "((BASH_VERSINFO >= 5))"])
        .status()
        .is_ok_and(|status| status.success());
    if !is_recent {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "bash 5 is missing");
        return eprintln!("skipped: bash 5 is missing");
    }
    let result = seeded(300).run(&command_line(), |command| {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let (project, log) = (home.join("proj"), home.join("log"));
        fs::create_dir_all(project.join("d")).unwrap();
        let before = FILES.map(|file| project.join(file));
        before.iter().chain([&log]).for_each(|file| fs::write(file, "").unwrap());
        let output = Command::new("bash")
            .args(["--norc", "-c", &format!("{STUBS}{command}")])
            .env_clear()
            .envs([("HOME", &home), ("LOG", &log)])
            .envs([("LC_ALL", "C.UTF-8"), ("PATH", &std::env::var("PATH").unwrap())])
            .current_dir(&project)
            .stdin(Stdio::null())
            .output()
            .unwrap();

        let log = String::from_utf8_lossy(&fs::read(log).unwrap()).into_owned();
        let runs: Vec<_> = log
            .split_terminator('\n')
            .map(|line| line.split_terminator('\x1f').map(str::to_owned).collect())
            .collect();
        let mut created = files_under(&project);
        created.retain(|file| !before.contains(file));
        let plan = plan_of(&command, &home, &project, &FILES);
        let is_valid = !String::from_utf8_lossy(&output.stderr).contains("syntax error");
        for effect in plan.effects().filter(|_| is_valid) {
            proptest::prop_assert!(
                !matches!(effect.act, Act::Unknown { cause: Cause::Syntax(_), .. }),
                "{effect}"
            );
        }
        let missed = unlisted(&plan, &runs, &created);
        proptest::prop_assert!(
            missed.is_empty() || plan.effects().any(|effect| effect.kind() == Kind::Unreadable),
            "{missed:?}"
        );
        Ok(())
    });
    result.unwrap_or_else(|fault| panic!("{fault}"));
}
