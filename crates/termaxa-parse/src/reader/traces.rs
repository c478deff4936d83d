//! What earlier steps leave behind besides files: pipes, downloads, fresh names and missing paths.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Reader;
use super::stream::{Source, Stream};
use crate::model::word::{FRESH_HOLE, to_path};
use crate::{Act, Entry, FileOp, Step, Word, limits};

/// Where bash starts to number the pipes of process substitutions.
const FIRST_DESCRIPTOR: usize = 63;

/// The sets are mostly empty. Each lookup checks that first, to save resolving a path on the disk.
#[derive(Default)]
pub(super) struct Traces {
    /// What flows from each process substitution, from [`FIRST_DESCRIPTOR`] on.
    descriptors: Vec<Stream>,
    downloaded: BTreeSet<PathBuf>,
    generated: BTreeSet<PathBuf>,
    removed: BTreeSet<PathBuf>,
    /// The symlinks that the command has made.
    pub(super) symlinks: BTreeSet<PathBuf>,
    /// How many names `mktemp` has given out.
    fresh_names: usize,
}

impl Traces {
    /// Notes what a step removed, and what it wrote if it also reached the network.
    pub(super) fn note_finished(&mut self, step: &Step) {
        let is_fetch = step.effects.iter().any(|effect| matches!(effect.act, Act::Network { .. }));
        for effect in &step.effects {
            let Act::File { op, target } = &effect.act else { continue };
            let Some(path) = target.path() else { continue };
            if matches!(op, FileOp::Delete | FileOp::Move) {
                self.removed.insert(path.to_owned());
            } else if is_fetch && matches!(op, FileOp::Create | FileOp::Replace) {
                self.downloaded.insert(path.to_owned());
            }
        }
    }
}

impl Reader<'_> {
    /// A part of a name that no file has had, and that differs from those given out before.
    pub(crate) fn fresh_name(&mut self) -> String {
        self.traces.fresh_names += 1;
        match self.traces.fresh_names {
            1 => FRESH_HOLE.to_string(),
            count => format!("{FRESH_HOLE}{count}"),
        }
    }

    /// A name such as `/dev/fd/63`, from which `stream` can be read.
    pub(crate) fn open_descriptor(&mut self, stream: Stream) -> Word {
        let number = FIRST_DESCRIPTOR + self.traces.descriptors.len();
        self.traces.descriptors.push(stream);
        Word::new(format!("/dev/fd/{number}"))
    }

    /// What flows from `word`, if it names the input or another descriptor.
    pub(crate) fn pipe_of(&self, word: &Word) -> Option<Stream> {
        if matches!(word.text(), "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Some(self.scope.stdin.clone());
        }
        let number: usize = word.text().strip_prefix("/dev/fd/")?.parse().ok()?;
        let index = number.checked_sub(FIRST_DESCRIPTOR);
        let known = index.and_then(|index| self.traces.descriptors.get(index));
        Some(known.cloned().unwrap_or_else(Stream::unknown))
    }

    /// What reading a file or a pipe gives. It reports no effect.
    pub(crate) fn stream_of(&self, word: &Word) -> Stream {
        if let Some(stream) = self.pipe_of(word) {
            stream
        } else if word.text() == "/dev/null" {
            Stream::text("")
        } else if self.is_downloaded(word) {
            Stream::download()
        } else if let Some(text) = self.text_of(word) {
            Stream { text, source: Source::Local, file: None }
        } else {
            Stream::unknown()
        }
    }

    /// The file whose content is read from `word`, which may name a pipe.
    pub(crate) fn file_behind(&self, word: &Word) -> Option<Word> {
        match self.pipe_of(word) {
            Some(stream) => stream.file,
            None => Some(self.absolute(word)),
        }
    }

    /// Whether a file is past [`limits::SCRIPT_BYTES`], so that its text is not known.
    pub(crate) fn is_too_long(&self, file: &Word) -> bool {
        matches!(self.entry(file), Some(Entry::File { len }) if len > limits::SCRIPT_BYTES as u64)
    }

    pub(crate) fn mark_downloaded(&mut self, file: &Word) {
        self.traces.downloaded.insert(self.trace_key(file));
    }

    pub(crate) fn mark_generated(&mut self, file: &Word) {
        self.traces.generated.insert(self.trace_key(file));
    }

    /// Whether an earlier step filled this file with output that is not known.
    pub(crate) fn is_generated(&self, file: &Word) -> bool {
        !self.traces.generated.is_empty()
            && self.traces.generated.contains(&self.trace_key(file))
            && self.text_of(file).is_none()
    }

    /// Whether an earlier step fetched this file from the network.
    pub(crate) fn is_downloaded(&self, file: &Word) -> bool {
        !self.traces.downloaded.is_empty() && self.traces.downloaded.contains(&self.trace_key(file))
    }

    /// Whether an earlier step may have deleted or moved this path, and none has made it again.
    pub(crate) fn was_removed(&self, word: &Word) -> bool {
        let removed = &self.traces.removed;
        !removed.is_empty() && self.trace_key(word).ancestors().any(|path| removed.contains(path))
    }

    /// Notes that a path, and so each folder above it, exists again.
    pub(crate) fn mark_present(&mut self, word: &Word) {
        if self.traces.removed.is_empty() {
            return;
        }
        for path in self.trace_key(word).ancestors() {
            self.traces.removed.remove(path);
        }
    }

    /// The path under which `word` is remembered. Unlike a real path, it may have holes.
    fn trace_key(&self, word: &Word) -> PathBuf {
        self.path(word).unwrap_or_else(|| to_path(self.absolute(word).text()))
    }
}
