//! Where transcripts are.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::Agent;
use crate::agents::folders::{moved_or, user_folder};

/// The compressed ones cannot be read, but the user should hear that they were passed over.
const TRANSCRIPT_ENDINGS: [&str; 4] = [".jsonl", ".ndjson", ".jsonl.zst", ".jsonl.gz"];

/// A file that may be a transcript.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transcript {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// Whether it is worth a mention if it turns out to be something else.
    pub(super) is_expected: bool,
}

/// The folders and files in which the agents keep their sessions, as far as they exist.
pub fn usual_places(home: &Path) -> Vec<PathBuf> {
    let data = moved_or(env::var_os("XDG_DATA_HOME"), home.join(".local/share"));
    let mut places = vec![
        folder_of(Agent::ClaudeCode, home).join("projects"),
        folder_of(Agent::Codex, home).join("sessions"),
        folder_of(Agent::Codex, home).join("archived_sessions"),
        folder_of(Agent::Pi, home).join("sessions"),
        data.join("opencode/opencode.db"),
    ];
    // These keep a folder for each session or project, which holds much besides transcripts.
    for (agent, parent, inside_each) in [
        (Agent::Copilot, "session-state", "events.jsonl"),
        (Agent::Gemini, "tmp", "chats"),
        (Agent::Cursor, "projects", "agent-transcripts"),
    ] {
        for folder in sorted_entries(&folder_of(agent, home).join(parent)).unwrap_or_default() {
            places.push(folder.join(inside_each));
        }
    }
    places.retain(|place| place.exists());
    places
}

fn folder_of(agent: Agent, home: &Path) -> PathBuf {
    user_folder(agent, home, |name| env::var_os(name))
}

/// `path` itself, or what may be transcripts in the folder `path`, in a fixed order.
pub fn find(path: &Path) -> io::Result<Vec<Transcript>> {
    let metadata = path.metadata()?;
    if !metadata.is_dir() {
        let transcript = Transcript { path: path.into(), bytes: metadata.len(), is_expected: true };
        return Ok(vec![transcript]);
    }

    let mut found = Vec::new();
    // This is a stack, so entries go onto it in reverse.
    let mut pending = sorted_entries(path)?;
    pending.reverse();
    while let Some(path) = pending.pop() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut is_expected = is_transcript_name(&name);
        // A link to a folder is not followed, so there can be no loop.
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            match sorted_entries(&path) {
                Ok(inside) => pending.extend(inside.into_iter().rev()),
                // Reading it as a transcript will fail too, and report the cause.
                Err(_) => is_expected = true,
            }
        }
        if is_expected || (name.ends_with(".json") && path.is_file()) {
            let bytes = path.metadata().map_or(0, |metadata| metadata.len());
            found.push(Transcript { path, bytes, is_expected });
        }
    }
    Ok(found)
}

fn is_transcript_name(name: &str) -> bool {
    let is_older_gemini = name.starts_with("session-") && name.ends_with(".json");
    is_older_gemini
        || name == "opencode.db"
        || TRANSCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}
