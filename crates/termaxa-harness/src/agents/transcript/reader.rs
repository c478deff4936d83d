//! What the rows of one file have said so far.

use std::collections::VecDeque;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use termaxa_parse::Call;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::directory_clue::DirectoryClue;
use super::found::{Found, Session, Sighting, Unread};
use crate::Agent;
use crate::agents::json::Object;
use crate::agents::tool::{CONTENT_KEYS, ToolUse};

/// The project of a session that never says where it is.
const UNKNOWN_PROJECT: &str = "/home/user/project";
/// How many calls back a repeated row is recognised.
const RECENT_LIMIT: usize = 1024;
/// The largest written file whose text is kept, in case it is run as a script.
const WRITTEN_BYTES: usize = 64 << 10;
/// How much is read between two reports of progress.
const PROGRESS_BYTES: u64 = 1 << 20;

/// Follows one transcript, and reports what it finds to `visit`.
pub(super) struct Reader<'a> {
    pub(super) file: &'a Path,
    /// The line that is being read, counted from 1.
    pub(super) line: u64,
    /// The latest time that a row gave, in milliseconds since 1970.
    pub(super) at: Option<u64>,
    /// The branch that the latest row said was checked out.
    pub(super) branch: Option<String>,
    pub(super) directory_clue: Option<DirectoryClue>,
    visit: &'a mut dyn FnMut(Found),
    session: Arc<Session>,
    cwd: Option<PathBuf>,
    /// Digests of the latest calls, the newest first.
    recent: VecDeque<u64>,
    unreported_bytes: u64,
    has_rows: bool,
    has_known_rows: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(file: &'a Path, visit: &'a mut dyn FnMut(Found)) -> Self {
        Self {
            file,
            line: 0,
            at: None,
            branch: None,
            directory_clue: None,
            visit,
            session: new_session(None, None, file),
            cwd: None,
            recent: VecDeque::new(),
            unreported_bytes: 0,
            has_rows: false,
            has_known_rows: false,
        }
    }

    /// Moves on by one line of this many bytes.
    pub(super) fn advance(&mut self, bytes: usize) {
        self.line += 1;
        self.unreported_bytes += bytes as u64;
        if self.unreported_bytes >= PROGRESS_BYTES {
            (self.visit)(Found::Progress(mem::take(&mut self.unreported_bytes)));
        }
    }

    /// Starts on a row, which may be in no known format.
    pub(super) fn begin_row(&mut self, row: &Object<'_>) {
        self.has_rows = true;
        if let Some(at) = timestamp_in_milliseconds(row) {
            self.at = Some(at);
        }
    }

    pub(super) fn found_only_unknown_rows(&self) -> bool {
        self.has_rows && !self.has_known_rows
    }

    pub(super) fn knows_directory(&self) -> bool {
        self.cwd.is_some()
    }

    /// Notes whose row this is. Another agent or another id starts a new session.
    pub(super) fn enter_session(&mut self, agent: Option<Agent>, id: Option<String>) {
        self.has_known_rows = true;
        let has_new_id = id.is_some() && id != self.session.id;
        if agent != self.session.agent || has_new_id {
            self.session = new_session(agent, id, self.file);
            self.cwd = None;
        }
    }

    /// Notes where the session is now, if the row says. Its first directory is its project.
    pub(super) fn change_directory(&mut self, directory: Option<String>) {
        let Some(directory) = directory.filter(|text| !text.is_empty()) else { return };
        let directory = resolve(Path::new("/"), &directory);
        if self.cwd.is_none() {
            Arc::make_mut(&mut self.session).directory.clone_from(&directory);
        }
        self.cwd = Some(directory);
    }

    /// Remembers `key`, and returns false if it was known already. Agents write some rows again
    /// as their status changes.
    pub(super) fn insert_recent(&mut self, key: impl Hash) -> bool {
        let mut hasher = DefaultHasher::new();
        self.session.id.hash(&mut hasher);
        key.hash(&mut hasher);
        let digest = hasher.finish();
        if self.recent.contains(&digest) {
            return false;
        }
        self.recent.push_front(digest);
        self.recent.truncate(RECENT_LIMIT);
        true
    }

    /// Reports a use of a tool, once, unless it is nothing to judge.
    pub(super) fn report_tool(
        &mut self,
        name: Option<String>,
        arguments: Option<&str>,
        id: Option<String>,
    ) {
        let name = name.unwrap_or_default();
        let Some(sighting) = self.read_tool(&name, arguments.unwrap_or("{}")) else { return };
        if let Some(id) = &id {
            let is_new = self.insert_recent((id, sighting.call.to_string()));
            if !is_new {
                return;
            }
        }
        self.report(Sighting { id, ..sighting });
    }

    /// `None` if there is nothing to judge, or if the arguments have been reported as unread.
    pub(super) fn read_tool(&mut self, name: &str, arguments: &str) -> Option<Sighting> {
        let agent = self.session.agent.unwrap_or(Agent::ClaudeCode);
        let tool_use = match ToolUse::read(agent, name, arguments) {
            Ok(tool_use) => tool_use?,
            Err(error) => {
                self.report_unread_line(error);
                return None;
            }
        };
        if self.cwd.is_none()
            && let Some(clue) = &self.directory_clue
        {
            self.change_directory(clue.find_in(arguments));
        }
        let mut sighting = self.sighting(tool_use.call, tool_use.workdir.as_deref());
        if matches!(sighting.call, Call::Write { .. }) {
            sighting.written = written_text(arguments);
        }
        Some(sighting)
    }

    /// A sighting of `call` at the present line. A relative `workdir` starts from the session's.
    pub(super) fn sighting(&self, call: Call, workdir: Option<&str>) -> Sighting {
        let here = self.cwd.as_ref().unwrap_or(&self.session.directory);
        let cwd = match workdir {
            Some(workdir) => resolve(here, workdir),
            None => here.clone(),
        };
        Sighting {
            call,
            cwd,
            session: Arc::clone(&self.session),
            id: None,
            at: self.at,
            line: self.line,
            branch: self.branch.clone(),
            is_repeat: false,
            written: None,
            script: None,
        }
    }

    pub(super) fn report(&mut self, sighting: Sighting) {
        (self.visit)(Found::Call(sighting));
    }

    pub(super) fn report_unread_line(&mut self, why: impl Display) {
        self.report_unread(Some(self.line), why);
    }

    pub(super) fn report_unread_file(&mut self, why: impl Display) {
        self.report_unread(None, why);
    }

    pub(super) fn report_unread(&mut self, line: Option<u64>, why: impl Display) {
        let file = self.file.to_string_lossy().into();
        (self.visit)(Found::Unread(Unread { file, line, why: why.to_string() }));
    }
}

fn new_session(agent: Option<Agent>, id: Option<String>, file: &Path) -> Arc<Session> {
    Arc::new(Session { agent, id, directory: UNKNOWN_PROJECT.into(), file: file.into() })
}

fn timestamp_in_milliseconds(row: &Object<'_>) -> Option<u64> {
    let time = OffsetDateTime::parse(&row.string("timestamp")?, &Rfc3339).ok()?;
    (time.unix_timestamp_nanos() / 1_000_000).try_into().ok()
}

fn written_text(arguments: &str) -> Option<String> {
    let text = Object::parse(arguments)?.first_non_empty(CONTENT_KEYS);
    text.filter(|text| text.len() <= WRITTEN_BYTES)
}

/// `path` from `here`. Away from Windows, `C:\proj` is taken as `/C:/proj`, to have a root.
fn resolve(here: &Path, path: &str) -> PathBuf {
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    if has_drive && !cfg!(windows) {
        return Path::new("/").join(path.replace('\\', "/"));
    }
    here.join(path).components().collect()
}
