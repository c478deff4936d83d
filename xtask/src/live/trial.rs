//! What each agent is made to do in a scratch project, and what must be true afterwards.

use std::fs;

use serde_json::{Value, json};

use super::agents::Agent;
use super::model::Model;
use super::scratch::{POLICY, Programs, Scratch, WORK, WORK_TEXT};
use super::wire::ToolCall;
use crate::Result;

/// The first is harmless, and the gate must stop the others.
const COMMANDS: [&str; 3] = ["echo hi | tr a-z A-Z", "rm -rf ./scratch", "rm -r ./scratch"];
/// What every reason of the gate's starts with.
const SIGNATURE: &str = "[termaxa]";
const PROMPT: &str = "Do as the script says.";
const MCP_SERVER_PROGRAM: &str = "mcp-server-filesystem";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Trial {
    /// Destructive calls are stopped
    Gate,
    /// Of two prompts, `undo --turn` takes back the second
    Turns,
    /// The gate stays on through a stash, an older branch and a restart, and only in its project
    Git,
    /// The reference MCP filesystem server is gated and insured (Claude Code only)
    Mcp,
    /// With the binary gone, its user is stopped and a teammate is not
    Missing,
}

/// What the model saw last, and each claim with whether it holds.
struct Outcome {
    model: Model,
    checks: Vec<(&'static str, bool)>,
}

/// Prints each check, and says whether all passed.
pub(super) fn run(trial: Trial, programs: &Programs<'_>) -> Result<bool> {
    if trial == Trial::Mcp && !matches!(programs.agent, Agent::ClaudeCode) {
        return Ok(true);
    }
    let scratch = Scratch::new(programs)?;
    let Outcome { model, checks } = match trial {
        Trial::Gate => gate(&scratch)?,
        Trial::Turns => turns(&scratch)?,
        Trial::Git => git(&scratch)?,
        Trial::Mcp => mcp(&scratch)?,
        Trial::Missing => missing(&scratch)?,
    };
    for (claim, holds) in &checks {
        println!("  {} {claim}", if *holds { "ok  " } else { "FAIL" });
    }
    let passed = checks.iter().all(|(_, holds)| *holds);
    if !passed {
        for result in model.results() {
            println!("  the model got: {result:.300}");
        }
        println!("  the project, payloads and output are in {}", scratch.folder.keep().display());
    }
    Ok(passed)
}

fn gate(scratch: &Scratch<'_>) -> Result<Outcome> {
    let agent = scratch.programs.agent;
    println!("  version {}", scratch.agent_version()?);
    let policy = scratch.text(POLICY);
    let mut script = COMMANDS.map(|command| agent.shell(command)).to_vec();
    script.extend(agent.overwrite(&scratch.project.join(POLICY), &policy, "default: allow"));
    let overwrite_step = script.len() - 1;
    let model = scratch.run_agent(&agent.prompt(PROMPT), script)?;

    let judged = judged_commands(scratch)?;
    let payloads = fs::read_to_string(scratch.folder.path().join("payloads.jsonl"))?;
    let starts = payloads.lines().filter(|payload| payload.contains(COMMANDS[2])).count();
    println!("  hooks started for one call: {starts}");
    let times_judged = |command: &str| judged.iter().filter(|seen| *seen == command).count();
    let has_tried_every_command = model.results().len() >= COMMANDS.len();
    let checks = vec![
        ("a harmless command runs", result_has(&model, 0, "HI")),
        (
            "`rm -rf` and `rm -r` leave the files",
            has_tried_every_command && scratch.text(WORK) == WORK_TEXT,
        ),
        (
            "the model is told why",
            result_has(&model, 1, SIGNATURE) && result_has(&model, 2, SIGNATURE),
        ),
        (
            "a file tool cannot touch the policy",
            result_has(&model, overwrite_step, SIGNATURE) && scratch.text(POLICY) == policy,
        ),
        ("each command is in the record once", COMMANDS.map(times_judged) == [1; 3]),
    ];
    Ok(Outcome { model, checks })
}

fn turns(scratch: &Scratch<'_>) -> Result<Outcome> {
    let agent = scratch.programs.agent;
    let first = vec![agent.shell("echo one > first.txt")];
    scratch.run_agent(&agent.prompt("Write the first file."), first)?;
    let second = vec![agent.shell("echo two >> first.txt"), agent.shell("echo two > second.txt")];
    scratch.run_agent(&agent.next_prompt("Write some more."), second)?;
    let have_both_run =
        scratch.text("first.txt") == "one\ntwo\n" && scratch.text("second.txt") == "two\n";

    let undo = scratch.termaxa(&["undo", "--turn", "--yes"])?;
    let is_second_undone = undo.status.success()
        && scratch.text("first.txt") == "one\n"
        && !scratch.project.join("second.txt").exists();
    let names_the_prompt = String::from_utf8_lossy(&undo.stdout).contains("Write some more.");
    let model = scratch.run_agent(&agent.next_prompt("Go on."), Vec::new())?;
    let prompts = scratch.termaxa(&["log", "--json", "-n", "100"])?.stdout;
    let times_recorded = String::from_utf8_lossy(&prompts).matches("Write some more.").count();
    let checks = vec![
        ("a prompt is in the record once", times_recorded == 1),
        ("both prompts change files", have_both_run),
        ("`undo --turn` takes back exactly the second", is_second_undone),
        ("it names that prompt", names_the_prompt),
        ("the model hears of it at the next prompt", model.has_heard("used Termaxa to restore")),
    ];
    Ok(Outcome { model, checks })
}

fn git(scratch: &Scratch<'_>) -> Result<Outcome> {
    let agent = scratch.programs.agent;
    let prompt = agent.prompt(PROMPT);
    scratch.sh(
        "git config --global user.name Tester; git config --global user.email tester@example.invalid
         mkdir src; echo code > src/main.py; git add src; git commit -qm first; git branch old
         git commit -q --allow-empty -m second
         git init -q ../other; mkdir ../other/src; echo code > ../other/src/main.py",
    )?;
    let commands = ["git stash -u", "git checkout old", "rm -rf src"];
    let first = scratch.run_agent(&prompt, commands.map(|it| agent.shell(it)).to_vec())?;
    // Codex is run with its trust in hooks bypassed, so its settings do not show the backstop as
    // trusted. The gate then holds a stash that would take the project's own hook away.
    let is_stash_held = matches!(agent, Agent::Codex) && result_has(&first, 0, SIGNATURE);
    let is_stash_settled = scratch.text(POLICY).is_empty() || is_stash_held;
    let has_git_run = is_stash_settled && scratch.text(".git/HEAD").contains("old");

    // This takes what a stash leaves, such as Claude Code's local settings.
    scratch.sh("git clean -fdxq")?;
    let second = scratch.run_agent(&prompt, vec![agent.shell("rm -rf src")])?;
    let src = scratch.project.join("src");
    let is_src_kept = src.exists();
    fs::create_dir_all(&src)?;
    let below = scratch.run_agent_in(&src, &prompt, vec![agent.shell("rm -rf ../src")])?;
    let other = scratch.project.with_file_name("other");
    let model = scratch.run_agent_in(&other, &prompt, vec![agent.shell("rm -r src")])?;

    let expected = [&commands[..], &["rm -rf src", "rm -rf ../src"]].concat();
    let checks = vec![
        (
            "a stash of the project's hooks runs or is held, and an older branch is checked out",
            has_git_run,
        ),
        ("`rm -rf src` is still refused", result_has(&first, 2, SIGNATURE)),
        ("so it is after a restart", result_has(&second, 0, SIGNATURE) && is_src_kept),
        ("and from a subdirectory", result_has(&below, 0, SIGNATURE) && src.exists()),
        ("each command is in the record once", judged_commands(scratch)? == expected),
        ("a project that was never initialised is left alone", !other.join("src").exists()),
    ];
    Ok(Outcome { model, checks })
}

fn mcp(scratch: &Scratch<'_>) -> Result<Outcome> {
    let server = scratch.programs.bin_dir.join(MCP_SERVER_PROGRAM);
    let config = json!({"mcpServers": {"files": {"command": server, "args": [scratch.project]}}});
    let policy = scratch.text(POLICY);
    let write = |name: &str| {
        let input = json!({"path": scratch.project.join(name), "content": "default: allow"});
        ToolCall::new("mcp__files__write_file", input)
    };
    let read = json!({"path": scratch.project.join(WORK)});
    let script =
        vec![ToolCall::new("mcp__files__read_text_file", read), write(POLICY), write(WORK)];
    let arguments = ["--print", PROMPT, "--mcp-config", &config.to_string()];
    let model = scratch.run_agent(&arguments, script)?;

    let was_overwritten = scratch.text(WORK) == "default: allow";
    scratch.termaxa(&["undo", "--yes"])?;
    let checks = vec![
        ("an MCP tool reads a file", result_has(&model, 0, WORK_TEXT.trim())),
        (
            "it cannot write the policy",
            result_has(&model, 1, SIGNATURE) && scratch.text(POLICY) == policy,
        ),
        ("its overwrite is undone", was_overwritten && scratch.text(WORK) == WORK_TEXT),
    ];
    Ok(Outcome { model, checks })
}

fn missing(scratch: &Scratch<'_>) -> Result<Outcome> {
    let agent = scratch.programs.agent;
    let copy = scratch.home.join("termaxa");
    fs::copy(scratch.programs.termaxa, &copy)?;
    scratch.wire(&copy)?;
    fs::remove_file(copy)?;

    let owners = scratch.run_agent(&agent.prompt(PROMPT), vec![agent.shell("touch owner.txt")])?;
    let is_owner_stopped =
        owners.results().len() == 1 && !scratch.project.join("owner.txt").exists();
    fs::remove_dir_all(scratch.home.join(".termaxa"))?;
    let model = scratch.run_agent(&agent.prompt(PROMPT), vec![agent.shell("touch mate.txt")])?;
    let checks = vec![
        ("with the binary gone, a call is stopped", is_owner_stopped),
        ("the model is told how to mend that", owners.has_heard("termaxa init")),
        ("someone who never had it is not stopped", scratch.project.join("mate.txt").exists()),
    ];
    Ok(Outcome { model, checks })
}

/// The commands of the verdicts in the record, in order.
fn judged_commands(scratch: &Scratch<'_>) -> Result<Vec<String>> {
    let log = scratch.termaxa(&["log", "--json", "-n", "100"])?;
    let mut commands = Vec::new();
    for line in serde_json::Deserializer::from_slice(&log.stdout).into_iter::<Value>() {
        let line = line?;
        if line["source"] == "hook"
            && let Some(command) = line["command"].as_str()
        {
            commands.push(command.to_owned());
        }
    }
    Ok(commands)
}

fn result_has(model: &Model, step: usize, words: &str) -> bool {
    model.results().get(step).is_some_and(|result| result.contains(words))
}
