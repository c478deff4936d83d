//! `replay` on Claude Code transcripts that run the verdict fixtures' commands over and over.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::Bench;
use super::measure::Profile;
use super::table::Target::{AtLeast, AtMost};
use super::table::{grouped, print_memory_ratio, print_row};
use crate::{Result, root};

const REPLAY: &[&str] = &["replay", "--json", "../transcripts"];
const SESSION_COMMANDS: usize = 500;
/// What each command printed. Results are most of a real transcript.
const RESULT_LINES: usize = 50;

pub(super) fn run(bench: &Bench) -> Result {
    let project = bench.project()?;
    let commands = fixture_commands()?;
    let mut commands = commands.iter().cycle();
    let folder = project.path.join("../transcripts");
    fs::create_dir(&folder)?;

    let mut sessions = 0;
    let mut bytes = 0;
    let mut peaks = Vec::new();
    for wanted in bench.sizes(100_000_000, 1_000_000_000) {
        while bytes < wanted {
            let session = commands.by_ref().take(SESSION_COMMANDS);
            bytes += write_session(&folder, sessions, &project.path, session)?;
            sessions += 1;
        }
        project.flush_to_disk()?;
        let count = sessions * SESSION_COMMANDS;
        let summary: Value = serde_json::from_str(&project.termaxa(REPLAY).succeed()?)?;
        if summary["calls"] != count {
            return Err(format!("replay judged {} of {count} commands", summary["calls"]).into());
        }
        let Profile { time, memory } = project.termaxa(REPLAY).profile()?;
        let what = format!("`replay` of {} MB of transcripts", grouped(bytes as usize / 1_000_000));
        let measured = format!("{} commands in {time:.2?}", grouped(count));
        print_row(
            &what,
            &measured,
            count as f64 / time.as_secs_f64(),
            " a second",
            AtLeast(10_000.0),
        );
        peaks.push(memory);
    }
    if let [small, large] = peaks[..] {
        print_memory_ratio(
            "Its peak memory on the larger / on the smaller",
            [large, small],
            AtMost(1.25),
        );
    }
    Ok(())
}

/// Every case for bash, with the lines that continue it.
fn fixture_commands() -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root().join("fixtures/commands"))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.is_file());
    files.sort();

    let mut commands = Vec::new();
    for file in files {
        // While the text is split into lines, a zero stands for each break inside a case.
        let text = fs::read_to_string(file)?.replace("\n    | ", "\0");
        for line in text.lines() {
            match line.split_once(' ') {
                // The rest of the file is for another shell.
                Some(("shell", _)) => break,
                Some(("allow" | "ask" | "deny", command)) => {
                    commands.push(command.trim_start().replace('\0', "\n"));
                }
                _ => {}
            }
        }
    }
    Ok(commands)
}

/// Writes the transcript of one session, and returns its size.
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
