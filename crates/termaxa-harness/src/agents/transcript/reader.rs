//! What the rows of one file have said so far.

use std::collections::VecDeque;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use termaxa_parse::Call;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::codex::Scripts;
use super::{Found, Session, Sighting, Unread};
use crate::agents::json::Object;
use crate::{Agent, ToolUse};

/// The project of a session that never says where it is.
const NOWHERE: &str = "/home/user/project";
/// How many calls back a repeated row is recognised.
const RECENT_LIMIT: usize = 1024;
/// The largest written file whose text is kept, in case it is run as a script.
const WRITTEN_LIMIT: usize = 64 << 10;
const PROGRESS_STEP: u64 = 1 << 20;

/// Gemini and Cursor do not name their directory, but say enough to recognise it in a path.
pub(super) enum Clue {
    Sha256(String),
    /// The path with its punctuation changed to dashes.
    Slug(String),
}

pub(super) struct Reader<'a> {
    pub(super) file: &'a Path,
    pub(super) line: u64,
    pub(super) at: Option<u64>,
    pub(super) clue: Option<Clue>,
    pub(super) scripts: Scripts,
    visit: &'a mut dyn FnMut(Found),
    session: Arc<Session>,
    cwd: Option<PathBuf>,
    recent: VecDeque<u64>,
    unreported_bytes: u64,
    has_rows: bool,
    is_recognised: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(file: &'a Path, visit: &'a mut dyn FnMut(Found)) -> Self {
        let session =
            Session { agent: None, id: None, directory: NOWHERE.into(), file: file.into() };
        Self {
            file,
            line: 0,
            at: None,
            clue: None,
            scripts: Scripts::default(),
            visit,
            session: session.into(),
            cwd: None,
            recent: VecDeque::new(),
            unreported_bytes: 0,
            has_rows: false,
            is_recognised: false,
        }
    }

    /// Moves on by one line of this many bytes.
    pub(super) fn advance(&mut self, bytes: usize) {
        self.line += 1;
        self.unreported_bytes += bytes as u64;
        if self.unreported_bytes >= PROGRESS_STEP {
            (self.visit)(Found::Progress(std::mem::take(&mut self.unreported_bytes)));
        }
    }

    /// Starts on a row, which may be in no known format.
    pub(super) fn begin(&mut self, row: &Object<'_>) {
        self.has_rows = true;
        let time =
            row.string("timestamp").and_then(|text| OffsetDateTime::parse(&text, &Rfc3339).ok());
        self.at = time
            .and_then(|time| (time.unix_timestamp_nanos() / 1_000_000).try_into().ok())
            .or(self.at);
    }

    /// Whether the file had rows, and none in a known format.
    pub(super) fn is_foreign(&self) -> bool {
        self.has_rows && !self.is_recognised
    }

    pub(super) fn knows_directory(&self) -> bool {
        self.cwd.is_some()
    }

    /// Notes whose row this is. Another agent or another id starts a new session.
    pub(super) fn enter(&mut self, agent: Option<Agent>, id: Option<String>) {
        self.is_recognised = true;
        if agent != self.session.agent || (id.is_some() && id != self.session.id) {
            self.session =
                Session { agent, id, directory: NOWHERE.into(), file: self.file.into() }.into();
            self.cwd = None;
        }
    }

    /// Notes where the session is now. Its first directory is its project.
    pub(super) fn change_directory(&mut self, directory: Option<String>) {
        let Some(directory) = directory.filter(|text| !text.is_empty()) else { return };
        let directory = resolve(Path::new("/"), &directory);
        if self.cwd.is_none() {
            Arc::make_mut(&mut self.session).directory.clone_from(&directory);
        }
        self.cwd = Some(directory);
    }

    /// Whether `key` is new. Agents write some rows again as their status changes.
    pub(super) fn is_new(&mut self, key: impl Hash) -> bool {
        let mut hasher = DefaultHasher::new();
        (&self.session.id, key).hash(&mut hasher);
        let key = hasher.finish();
        if self.recent.contains(&key) {
            return false;
        }
        self.recent.truncate(RECENT_LIMIT - 1);
        self.recent.push_front(key);
        true
    }

    /// Reports a use of a tool, once, unless it is nothing to judge.
    pub(super) fn tool(
        &mut self,
        name: Option<String>,
        arguments: Option<&str>,
        id: Option<String>,
    ) {
        if let Some(sighting) = self.read_tool(&name.unwrap_or_default(), arguments.unwrap_or("{}"))
            && id.as_ref().is_none_or(|id| self.is_new((id, sighting.call.to_string())))
        {
            self.report(Sighting { id, ..sighting });
        }
    }

    pub(super) fn read_tool(&mut self, name: &str, arguments: &str) -> Option<Sighting> {
        let agent = self.session.agent.unwrap_or(Agent::ClaudeCode);
        let used = ToolUse::read(agent, name, arguments).unwrap_or_else(|error| {
            self.unread(error);
            None
        })?;
        if self.cwd.is_none() {
            let directory = self.clue.as_ref().and_then(|clue| clue.directory_in(arguments));
            self.change_directory(directory);
        }
        let written = matches!(used.call, Call::Write { .. })
            .then(|| Object::parse(arguments)?.first(&["content", "contents", "file_text"]))
            .flatten()
            .filter(|text| text.len() <= WRITTEN_LIMIT);
        Some(Sighting { written, ..self.sighting(used.call, used.workdir.as_deref()) })
    }

    pub(super) fn sighting(&self, call: Call, workdir: Option<&str>) -> Sighting {
        let here = self.cwd.as_ref().unwrap_or(&self.session.directory);
        Sighting {
            call,
            cwd: workdir.map_or_else(|| here.clone(), |workdir| resolve(here, workdir)),
            session: Arc::clone(&self.session),
            id: None,
            at: self.at,
            line: self.line,
            written: None,
            script: None,
        }
    }

    pub(super) fn report(&mut self, sighting: Sighting) {
        (self.visit)(Found::Call(sighting));
    }

    pub(super) fn unread(&mut self, why: impl Display) {
        self.unread_at(Some(self.line), why);
    }

    pub(super) fn unread_file(&mut self, why: impl Display) {
        self.unread_at(None, why);
    }

    pub(super) fn unread_at(&mut self, line: Option<u64>, why: impl Display) {
        let file = self.file.to_string_lossy().into();
        (self.visit)(Found::Unread(Unread { file, line, why: why.to_string() }));
    }
}

impl Clue {
    /// The directory that fits, among the absolute paths in a tool's arguments and their parents.
    fn directory_in(&self, arguments: &str) -> Option<String> {
        let words = arguments.split(['"', '\'', ' ', '\\']).filter(|word| word.starts_with('/'));
        let parents = words.take(16).flat_map(|path| Path::new(path).ancestors().take(32));
        let fits = |path: &&str| match self {
            Self::Sha256(hex) => format!("{:x}", Sha256::digest(path)) == *hex,
            Self::Slug(slug) => {
                let is_plain = char::is_ascii_alphanumeric;
                path.chars().filter(is_plain).eq(slug.chars().filter(is_plain))
            }
        };
        parents.filter_map(Path::to_str).find(fits).map(String::from)
    }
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
