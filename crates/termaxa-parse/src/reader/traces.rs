//! What earlier steps leave behind besides files: open pipes, downloads and missing directories.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Reader, Source, Stream};
use crate::model::word::{HOLE, to_path};
use crate::{Act, Entry, FileOp, Word, limits};

/// Where bash starts to number the pipes of process substitutions.
const FIRST_DESCRIPTOR: usize = 63;

#[derive(Default)]
pub(super) struct Traces {
    descriptors: Vec<Stream>,
    downloaded: BTreeSet<PathBuf>,
    generated: BTreeSet<PathBuf>,
    removed: BTreeSet<PathBuf>,
}

impl Reader<'_> {
    /// A name such as `/dev/fd/63`, from which `stream` can be read.
    pub(crate) fn open_descriptor(&mut self, stream: Stream) -> Word {
        self.traces.descriptors.push(stream);
        Word::new(format!("/dev/fd/{}", FIRST_DESCRIPTOR + self.traces.descriptors.len() - 1))
    }

    /// What flows from `word`, if it names the input or a process substitution.
    pub(crate) fn pipe_of(&self, word: &Word) -> Option<Stream> {
        match word.text() {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => Some(self.scope.stdin.clone()),
            text => {
                let number: usize = text.strip_prefix("/dev/fd/")?.parse().ok()?;
                let known = number
                    .checked_sub(FIRST_DESCRIPTOR)
                    .and_then(|at| self.traces.descriptors.get(at));
                Some(known.cloned().unwrap_or_else(Stream::unknown))
            }
        }
    }

    /// What reading a file or a pipe gives. It reports no effect.
    pub(crate) fn stream_of(&self, word: &Word) -> Stream {
        self.pipe_of(word).unwrap_or_else(|| match word.text() {
            "/dev/null" => Stream::text(""),
            _ if self.is_downloaded(word) => Stream::download(),
            _ => Stream {
                text: self.text_of(word).unwrap_or_else(|| HOLE.to_string().into()),
                source: Source::Local,
            },
        })
    }

    /// Whether a file is past [`limits::SCRIPT_BYTES`], so that its text is not known.
    pub(crate) fn is_too_long(&self, file: &Word) -> bool {
        matches!(self.entry(file), Some(Entry::File { len }) if len > limits::SCRIPT_BYTES as u64)
    }

    pub(crate) fn mark_downloaded(&mut self, file: &Word) {
        self.traces.downloaded.insert(self.spelling(file));
    }

    pub(crate) fn mark_generated(&mut self, file: &Word) {
        self.traces.generated.insert(self.spelling(file));
    }

    /// Whether an earlier step filled this file with output that is not known.
    pub(crate) fn is_generated(&self, file: &Word) -> bool {
        !self.traces.generated.is_empty()
            && self.traces.generated.contains(&self.spelling(file))
            && self.text_of(file).is_none()
    }

    /// Whether an earlier step fetched this file from the network.
    pub(crate) fn is_downloaded(&self, file: &Word) -> bool {
        !self.traces.downloaded.is_empty() && self.traces.downloaded.contains(&self.spelling(file))
    }

    /// Whether an earlier step may have deleted or moved this path, and none has made it again.
    pub(crate) fn was_removed(&self, word: &Word) -> bool {
        let removed = &self.traces.removed;
        !removed.is_empty() && self.spelling(word).ancestors().any(|path| removed.contains(path))
    }

    pub(crate) fn mark_present(&mut self, word: &Word) {
        if !self.traces.removed.is_empty() {
            self.spelling(word).ancestors().for_each(|path| _ = self.traces.removed.remove(path));
        }
    }

    fn spelling(&self, word: &Word) -> PathBuf {
        self.path(word).unwrap_or_else(|| to_path(self.absolute(word).text()))
    }

    /// Notes what a finished step removed, and what it wrote if it also reached the network.
    pub(super) fn note_step(&mut self, index: usize) {
        let effects = &self.steps[index].effects;
        let is_fetch = effects.iter().any(|effect| matches!(effect.act, Act::Network { .. }));
        for effect in effects {
            let Act::File { op, target } = &effect.act else { continue };
            let path = target.path().map(PathBuf::from);
            match op {
                FileOp::Delete | FileOp::Move => self.traces.removed.extend(path),
                FileOp::Create | FileOp::Replace if is_fetch => self.traces.downloaded.extend(path),
                _ => {}
            }
        }
    }
}
