//! Changes as lines of text: a list, and a patch for each text file.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anstyle::Style;
use serde_json::Value;
use similar::DiffableStr;
use termaxa_cli::Failure;
use termaxa_insure::{Change, Changes};
use termaxa_parse::{Redactor, redact};

use super::Backups;
use crate::out::{BAD, BOLD, DIM, GOOD, printable, printable_with_tabs};

/// After this long on one file, the comparison settles for a longer patch.
const COMPARING_TIME: Duration = Duration::from_secs(1);
const SETTINGS_FILES: [&str; 6] =
    [".env", ".env.local", ".env.development", ".env.production", ".envrc", ".dev.vars"];
const SETTINGS_BYTES: usize = 1 << 20;

/// One line of a patch. Its text is redacted, and escaped but for tabs.
pub(crate) struct PatchLine {
    pub(crate) kind: LineKind,
    pub(crate) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineKind {
    Header,
    Position,
    Added,
    Removed,
    Context,
}

/// How much a diff shows of each change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Names,
    Patches,
}

impl Detail {
    /// What `--name-only`, or its absence, asks for.
    pub(crate) fn from_flag(name_only: bool) -> Self {
        if name_only { Self::Names } else { Self::Patches }
    }
}

impl Backups {
    /// The styled lines of this project's part of a diff.
    pub(crate) fn diff_lines(
        &self,
        changes: &Changes,
        detail: Detail,
    ) -> Result<Vec<String>, Failure> {
        let mut lines = Vec::new();
        if self.is_elsewhere() {
            lines.push(format!("in {}", self.display_root()));
        }
        lines.extend(self.list_changes(changes));
        if detail == Detail::Patches {
            lines.extend(self.list_patches(changes)?);
        }
        Ok(lines)
    }

    /// One styled line for each change.
    pub(crate) fn list_changes(&self, changes: &Changes) -> Vec<String> {
        let mut lines = Vec::new();
        for change in &changes.files {
            let mut line =
                format!("  {:<10} {}", change.kind.as_str(), self.display_change(change));
            if let Some(why) = change.not_saved {
                line += &format!("  {BAD}not in the backup: {why}{BAD:#}");
            }
            lines.push(line);
        }
        for other in &changes.other {
            lines.push(format!("  {}", printable(&redact(other))));
        }
        if changes.is_empty() {
            lines.push("Nothing changed.".to_owned());
        }
        lines
    }

    /// The styled patch of each text file.
    fn list_patches(&self, changes: &Changes) -> Result<Vec<String>, Failure> {
        let mut lines = Vec::new();
        for change in &changes.files {
            let patch = self.patch(change)?;
            if !patch.is_empty() {
                lines.push(String::new());
            }
            for PatchLine { kind, text } in patch {
                let style = kind.style();
                lines.push(format!("{style}{text}{style:#}"));
            }
        }
        Ok(lines)
    }

    /// A change's path for the terminal, with a `/` after a directory.
    pub(crate) fn display_change(&self, change: &Change) -> String {
        self.display_path(&change.path) + if change.is_directory { "/" } else { "" }
    }

    /// A unified diff of one change. It is empty unless both sides are text that may be shown.
    pub(crate) fn patch(&self, change: &Change) -> Result<Vec<PatchLine>, Failure> {
        let Some([old, new]) = self.store.contents(change)? else { return Ok(Vec::new()) };
        let is_notebook = change.path.extension().is_some_and(|extension| extension == "ipynb");
        let [Some(old), Some(new)] = [&old, &new].map(|bytes| text_of(bytes, is_notebook)) else {
            return Ok(Vec::new());
        };
        let hunks = redacted_hunks(self.secrets_of_project(), &change.path, &old, &new);

        let mut lines = Vec::new();
        if !hunks.is_empty() {
            let name = self.display_path(&change.path);
            lines.push(PatchLine { kind: LineKind::Header, text: format!("--- a/{name}") });
            lines.push(PatchLine { kind: LineKind::Header, text: format!("+++ b/{name}") });
        }
        for line in hunks.lines() {
            lines.push(PatchLine { kind: LineKind::of(line), text: printable_with_tabs(line) });
        }
        Ok(lines)
    }

    /// Knows the secrets in `.env` and its kin, which a copy under another name would give away.
    fn secrets_of_project(&self) -> Redactor {
        let mut redactor = Redactor::default();
        for name in SETTINGS_FILES {
            let path = self.store.project().join(name);
            if let Some(bytes) = termaxa_parse::disk::read(&path, SETTINGS_BYTES) {
                redactor.learn_file(&path, &String::from_utf8_lossy(&bytes));
            }
        }
        redactor
    }
}

/// The real texts are compared and the redacted ones shown, so that a changed secret is still a change.
fn redacted_hunks(mut redactor: Redactor, path: &Path, old: &str, new: &str) -> String {
    redactor.learn_file(path, old);
    redactor.learn_file(path, new);
    let shown_old = redactor.redact_file(path, old);
    let shown_new = redactor.redact_file(path, new);
    let old_lines = shown_old.as_str().tokenize_lines();
    let new_lines = shown_new.as_str().tokenize_lines();

    let diff = similar::TextDiff::configure().timeout(COMPARING_TIME).diff_lines(old, new);
    let unified = diff.unified_diff();
    let mut hunks = String::new();
    for hunk in unified.iter_hunks() {
        hunks += &format!("{}\n", hunk.header());
        for line in hunk.iter_changes() {
            let shown = match line.old_index() {
                Some(index) => old_lines.get(index),
                None => line.new_index().and_then(|index| new_lines.get(index)),
            };
            hunks += &format!("{}{}", line.tag(), shown.copied().unwrap_or_default());
            if line.missing_newline() {
                hunks += "\n\\ No newline at end of file\n";
            }
        }
    }
    hunks
}

impl LineKind {
    fn of(line: &str) -> Self {
        match line.chars().next() {
            Some('+') => Self::Added,
            Some('-') => Self::Removed,
            Some('@') => Self::Position,
            _ => Self::Context,
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Header => BOLD,
            Self::Position => DIM,
            Self::Added => GOOD,
            Self::Removed => BAD,
            Self::Context => Style::new(),
        }
    }
}

fn text_of(bytes: &[u8], is_notebook: bool) -> Option<Cow<'_, str>> {
    if is_notebook && let Some(cells) = notebook_source(bytes) {
        return Some(cells.into());
    }
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).map(Cow::from)
}

/// A notebook's cells as a script, without the outputs and counters that change at every run.
fn notebook_source(bytes: &[u8]) -> Option<String> {
    let notebook: Value = serde_json::from_slice(bytes).ok()?;
    let mut script = String::new();
    for cell in notebook["cells"].as_array()? {
        script += &format!("# %% {}\n", cell["cell_type"].as_str().unwrap_or("cell"));
        match &cell["source"] {
            Value::Array(lines) => script.extend(lines.iter().filter_map(Value::as_str)),
            source => script += source.as_str().unwrap_or_default(),
        }
        if !script.ends_with('\n') {
            script.push('\n');
        }
    }
    Some(script)
}
