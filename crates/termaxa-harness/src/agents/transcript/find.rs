//! Where transcripts are.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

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
    let base = |variable, usual| {
        env::var_os(variable)
            .filter(|path| !path.is_empty())
            .map_or_else(|| home.join(usual), PathBuf::from)
    };
    let in_each = |folder: PathBuf, name| {
        entries(&folder).unwrap_or_default().into_iter().map(move |entry| entry.join(name))
    };
    let mut places = vec![
        base("CLAUDE_CONFIG_DIR", ".claude").join("projects"),
        base("CODEX_HOME", ".codex").join("sessions"),
        base("CODEX_HOME", ".codex").join("archived_sessions"),
        base("PI_CODING_AGENT_DIR", ".pi/agent").join("sessions"),
        base("XDG_DATA_HOME", ".local/share").join("opencode/opencode.db"),
    ];
    places.extend(in_each(base("COPILOT_HOME", ".copilot").join("session-state"), "events.jsonl"));
    places.extend(in_each(base("GEMINI_CLI_HOME", "").join(".gemini/tmp"), "chats"));
    places.extend(in_each(home.join(".cursor/projects"), "agent-transcripts"));
    places.retain(|place| place.exists());
    places
}

/// `path` itself, or what may be transcripts in the folder `path`, in a fixed order.
pub fn find(path: &Path) -> io::Result<Vec<Transcript>> {
    let metadata = path.metadata()?;
    if !metadata.is_dir() {
        return Ok(vec![Transcript {
            path: path.into(),
            bytes: metadata.len(),
            is_expected: true,
        }]);
    }
    let (mut found, mut pending) = (Vec::new(), entries(path)?);
    pending.reverse();
    while let Some(path) = pending.pop() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut is_expected =
            [".jsonl", ".ndjson", ".jsonl.zst", ".jsonl.gz"].iter().any(|end| name.ends_with(end))
                || name == "opencode.db"
                || (name.starts_with("session-") && name.ends_with(".json"));
        // A link to a folder is not followed, so there can be no loop.
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            match entries(&path) {
                Ok(inside) => pending.extend(inside.into_iter().rev()),
                Err(_) => is_expected = true, // reading it will name the cause
            }
        }
        if is_expected || (name.ends_with(".json") && path.is_file()) {
            let bytes = path.metadata().map_or(0, |metadata| metadata.len());
            found.push(Transcript { path, bytes, is_expected });
        }
    }
    Ok(found)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}
