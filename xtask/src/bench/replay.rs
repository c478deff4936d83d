//! `replay` on Claude Code transcripts that run the verdict fixtures' commands over and over.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::Bench;
use super::measure::Target::{AtLeast, AtMost};
use super::measure::{grouped, memory_ratio, row};
use crate::{Result, root};

const SESSION_COMMANDS: usize = 500;
/// What each command printed. Results are most of a real transcript.
const RESULT_LINES: usize = 50;

pub(super) fn run(bench: &Bench) -> Result {
    let (project, commands) = (bench.project()?, fixture_commands()?);
    let mut commands = commands.iter().cycle();
    let folder = project.path.join("../transcripts");
    fs::create_dir(&folder)?;
    let replay = || project.termaxa(&["replay", "--json", "../transcripts"]);

    let (mut sessions, mut bytes, mut peaks) = (0, 0, Vec::new());
    for wanted in bench.sizes(100_000_000, 1_000_000_000) {
        while bytes < wanted {
            let session = commands.by_ref().take(SESSION_COMMANDS);
            bytes += write_session(&folder, sessions, &project.path, session)?;
            sessions += 1;
        }
        project.settle()?;
        let count = sessions * SESSION_COMMANDS;
        let summary: Value = serde_json::from_str(&replay().succeed()?)?;
        if summary["calls"] != count {
            return Err(format!("replay judged {} of {count} commands", summary["calls"]).into());
        }
        let (time, memory) = replay().profile()?;
        let what = format!("`replay` of {} MB of transcripts", grouped(bytes as usize / 1_000_000));
        let measured = format!("{} commands in {time:.2?}", grouped(count));
        row(&what, &measured, count as f64 / time.as_secs_f64(), " a second", AtLeast(10_000.0));
        peaks.push(memory);
    }
    if let [small, large] = peaks[..] {
        memory_ratio(
            "Its peak memory on the larger / on the smaller",
            [large, small],
            AtMost(1.25),
        );
    }
    Ok(())
}

/// Every case for bash, with the lines that continue it.
fn fixture_commands() -> Result<Vec<String>> {
    let files = fs::read_dir(root().join("fixtures/commands"))?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut commands = Vec::new();
    for file in files {
        let text = fs::read_to_string(file)?.replace("\n    | ", "\0");
        let cases = text.lines().take_while(|line| !line.starts_with("shell "));
        let cases = cases.filter_map(|line| line.split_once(' '));
        let cases = cases.filter(|(verdict, _)| ["allow", "ask", "deny"].contains(verdict));
        commands.extend(cases.map(|(_, command)| command.trim_start().replace('\0', "\n")));
    }
    Ok(commands)
}

/// Returns the size of the transcript.
fn write_session<'a>(
    folder: &Path,
    number: usize,
    cwd: &Path,
    commands: impl Iterator<Item = &'a String>,
) -> Result<u64> {
    let path = folder.join(format!("{number}.jsonl"));
    let mut file = BufWriter::new(File::create(&path)?);
    let output = "src/main.py:1:print('shop')  # a line\n".repeat(RESULT_LINES);
    for (index, command) in commands.enumerate() {
        let id = format!("toolu_{number}_{index}");
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        for (role, block) in [("assistant", call), ("user", result)] {
            let message = json!({ "role": role, "content": [block] });
            let row = json!({ "type": role, "sessionId": format!("s{number}"), "cwd": cwd, "message": message });
            writeln!(file, "{row}")?;
        }
    }
    file.flush()?;
    Ok(fs::metadata(path)?.len())
}
