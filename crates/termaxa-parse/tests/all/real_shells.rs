//! Whatever bash or zsh runs or writes, the plan lists.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::prop_assert;
use termaxa_parse::{
    Act, Call, Cause, Content, FileOp, Kind, Layout, Location, MemoryWorld, Plan, Shell, Word, read,
};

use crate::shell_grammar::{BASH, Grammar, ZSH, command_line, seeded};

/// With no `PATH`, every program comes here, and logs its arguments in one write.
const BASH_STUBS: &str = r#"PATH=/nonexistent; ulimit -t 5
command_not_found_handle() { local line; printf -v line '%s\037' "${@//$'\n'/⏎}"; echo "$line" >>"$LOG"; echo out; [[ $1 != no ]]; }
"#;
const ZSH_STUBS: &str = r#"PATH=/nonexistent; NULLCMD=:; READNULLCMD=:; setopt no_nomatch; ulimit -t 5
command_not_found_handler() { emulate -L zsh; local n=$'\n' u=$'\037'; print -r -- "${(pj:$u:)${(@)argv//$n/⏎}}$u" >>"$LOG"; echo out; [[ $1 != no ]]; }
"#;
const FILES: [&str; 5] = ["one.txt", "two.txt", "d/three", "d/4.md", ".hid"];

/// A real shell, and how to ask for the plan of what it runs.
struct RealShell {
    program: &'static str,
    options: &'static str,
    stubs: &'static str,
    grammar: &'static Grammar,
    /// With `None`, the reader must find out by itself that the text may mean more in this shell.
    named_as: &'static [Option<Shell>],
}

fn plan_of(call: &Call, home: &Path, project: &Path, files: &[&str]) -> Plan {
    let mut world = MemoryWorld::new(Layout::new(home, project));
    world.ignore_only(&[]);
    for file in files {
        world.add_file(project.join(file), Some(""), Content::Committed);
    }
    read(call, project, &world)
}

/// Whether `words` could expand to `run`. A word that is not known may be any number of arguments.
fn could_be(words: &[Word], run: &[String]) -> bool {
    let Some((word, words)) = words.split_first() else { return run.is_empty() };
    // Which descriptor a process substitution gets is the shell's own choice.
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

/// What the shell did that the plan does not list.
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
        let call = Call::Shell { command: case.command.clone(), shell: Some(Shell::Bash) };
        let plan = plan_of(&call, Path::new("/h"), project, &[]);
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

/// What a command line did when a shell ran it.
struct Observed {
    runs: Vec<Vec<String>>,
    created: Vec<PathBuf>,
    is_valid: bool,
}

/// Runs `command` in a new `project` that holds [`FILES`].
fn run_in(shell: &RealShell, command: &str, home: &Path, project: &Path) -> io::Result<Observed> {
    let log = home.join("log");
    let before = FILES.map(|file| project.join(file));
    fs::create_dir_all(project.join("d"))?;
    for file in before.iter().chain([&log]) {
        fs::write(file, "")?;
    }
    let output = Command::new(shell.program)
        .args([shell.options, "-c", &format!("{}{command}", shell.stubs)])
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
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_valid = !errors.contains("syntax error") && !errors.contains("parse error");
    // Bash 5.2 garbles a substitution that has a heredoc in a loop, and drops the rest of the line.
    if errors.contains("command substitution: line") && !is_valid {
        return Ok(Observed { runs: Vec::new(), created: Vec::new(), is_valid });
    }
    Ok(Observed { runs, created, is_valid })
}

/// Whether a shell is here and passes `test`. If not, the test is skipped.
fn is_installed(program: &str, test: &str) -> bool {
    let status = Command::new(program).args(["-c", test]).status();
    let is_installed = status.is_ok_and(|status| status.success());
    if !is_installed {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "{program} 5 is missing");
        // Cargo hides what `eprintln!` prints in a test that passes.
        _ = writeln!(io::stderr(), "skipped: {program} 5 is missing");
    }
    is_installed
}

fn hold_against(shell: &RealShell) {
    let result = seeded(300).run(&command_line(shell.grammar), |command| {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let project = home.join("proj");
        let mut observed = run_in(shell, &command, &home, &project).unwrap();
        // A glob may match a file that a redirect around it, or a job beside it, has only just made.
        let matches_any_name = command.contains("*(") || command.contains("^one");
        if matches_any_name && observed.created.len() > 1 {
            observed.runs.clear();
        }
        for named in shell.named_as {
            let call = Call::Shell { command: command.clone(), shell: *named };
            let plan = plan_of(&call, &home, &project, &FILES);
            if observed.is_valid {
                for effect in plan.effects() {
                    let is_syntax_error =
                        matches!(effect.act, Act::Unknown { cause: Cause::Syntax(_), .. });
                    prop_assert!(!is_syntax_error, "as {named:?}: {effect}");
                }
            }
            let missed = unlisted(&plan, &observed.runs, &observed.created);
            let is_unreadable = plan.effects().any(|effect| effect.kind() == Kind::Unreadable);
            prop_assert!(missed.is_empty() || is_unreadable, "as {named:?}: {missed:?}");
        }
        Ok(())
    });
    assert_eq!(result, Ok(()));
}

#[test]
fn generated_lines_do_nothing_in_bash_that_the_plan_leaves_out() {
    if is_installed("bash", "((BASH_VERSINFO >= 5))") {
        hold_against(&RealShell {
            program: "bash",
            options: "--norc",
            stubs: BASH_STUBS,
            grammar: &BASH,
            named_as: &[Some(Shell::Bash)],
        });
    }
}

#[test]
fn generated_lines_do_nothing_in_zsh_that_the_plan_leaves_out() {
    if is_installed("zsh", "[[ $ZSH_VERSION == 5.* ]]") {
        hold_against(&RealShell {
            program: "zsh",
            options: "--no-rcs",
            stubs: ZSH_STUBS,
            grammar: &ZSH,
            named_as: &[Some(Shell::Zsh), None],
        });
    }
}
