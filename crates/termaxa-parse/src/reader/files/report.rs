//! What the verbs share: turning an operation on a word into an effect on a target.

use std::path::{Path, PathBuf};

use enumset::EnumSet;

use crate::model::word::{may_match, show};
use crate::reader::{Last, Reader, cost};
use crate::text::listed;
use crate::{Act, Content, Entry, FileOp, Manner, Place, Target, Word, limits};

/// Devices that store nothing, so that reading or writing one is no effect.
const STREAMS: &str = "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/full \
    /dev/random /dev/urandom /dev/clipboard";

impl Reader<'_> {
    pub(super) fn report(&mut self, op: FileOp, word: &Word, last: Last, manner: EnumSet<Manner>) {
        // A filter such as `head` passes on all of its input, so the word is any one of its lines.
        if word.text().contains('\n') && op != FileOp::Read && self.own_entry(word).is_none() {
            // Only the lines that name an existing file are reported, and creating one replaces it.
            let op = if op == FileOp::Create { FileOp::Replace } else { op };
            for line in word.text().lines().take(limits::EXPANSION).map(Word::new) {
                if self.own_entry(&line).is_some() {
                    self.report(op, &line, last, manner);
                }
            }
        }
        let Some(mut target) = self.file_target(op, word, last) else { return };
        if matches!(op, FileOp::Replace | FileOp::Move | FileOp::Delete) {
            self.weigh_loss(op, word, last, &mut target);
        }
        target.place = self.place_by_reach(op, word, &target, manner);
        if last == Last::Follow && matches!(op, FileOp::Create | FileOp::Edit | FileOp::Replace) {
            target.link = self.link_named_by(word);
        }
        self.effect_in(Act::File { op, target }, manner);
    }

    /// The path of the symlink that `word` names, if it names one.
    fn link_named_by(&self, word: &Word) -> Option<PathBuf> {
        let path = self.key(word, Last::Keep)?;
        let is_link = matches!(self.entry_at(&path), Some(Entry::Symlink(_)));
        // `/dev/stdout` and its like are links too, and nobody's work.
        if is_link && !path.starts_with("/dev") { Some(path) } else { None }
    }

    /// Reports that something new takes the name `word`.
    pub(super) fn report_create_or_replace(&mut self, word: &Word, last: Last) {
        if let Some(path) = self.key(word, last) {
            let is_tested_missing = self.scope.missing.as_deref() == Some(&path);
            let is_taken = self.entry_at(&path).is_some() && !is_tested_missing;
            let op = if is_taken { FileOp::Replace } else { FileOp::Create };
            self.report(op, word, last, EnumSet::empty());
            return;
        }
        let absolute = self.absolute(word);
        match self.split_at_hole(absolute.text()) {
            Some((directory, rest)) if self.is_on_this_machine() => {
                self.report_unknown_name(word, &directory, rest);
            }
            _ => self.report(FileOp::Replace, word, last, EnumSet::empty()),
        }
    }

    /// A name with holes replaces, at worst, the most precious file that it could be.
    fn report_unknown_name(&mut self, word: &Word, directory: &Path, rest: &str) {
        let Some(mut target) = self.file_target(FileOp::Edit, word, Last::Follow) else { return };
        let mut op = FileOp::Edit;
        if target.place == Place::Project && !rest.contains('/') {
            target.content = self.most_precious_match(directory, rest);
            if target.content.is_some() {
                op = FileOp::Replace;
            }
        }
        self.effect(Act::File { op, target });
    }

    fn most_precious_match(&self, directory: &Path, pattern: &str) -> Option<Content> {
        self.list_at(directory)?
            .iter()
            .filter(|name| may_match(pattern, Word::from_path(name).text()))
            .map(|name| directory.join(name))
            .filter(|path| self.entry_at(path) != Some(Entry::Directory))
            .map(|path| self.content_at(&path))
            .max()
    }

    /// The target of `op`, unless `word` names no file. If it names a socket, that is reported here.
    pub(super) fn file_target(&mut self, op: FileOp, word: &Word, last: Last) -> Option<Target> {
        let text = word.text();
        if text.len() > limits::PATH_BYTES {
            // Placing a path looks at each of its ancestors, which is quadratic in its length.
            self.spend(text.len().saturating_mul(text.matches('/').count()) / cost::BYTES_COPIED);
            if self.is_exhausted() {
                return None;
            }
        }
        if let Some(socket) = text.strip_prefix("/dev/tcp/").or(text.strip_prefix("/dev/udp/")) {
            let host = socket.split('/').next().unwrap_or(socket);
            self.effect(Act::Network { host: show(host).into_owned() });
            return None;
        }
        // Writing to `/dev/null` is nothing, but deleting it breaks the machine.
        let changes_the_entry = matches!(op, FileOp::Delete | FileOp::Move | FileOp::Chmod);
        if text.is_empty() || (is_stream(text) && !changes_the_entry) {
            return None;
        }
        Some(self.target_for(Some(op), word, last))
    }
}

fn is_stream(path: &str) -> bool {
    match path.strip_prefix("/dev/fd/").or(path.strip_prefix("/proc/self/fd/")) {
        Some(descriptor) => !descriptor.contains('/'),
        None => path.starts_with("/dev/") && listed(STREAMS, path),
    }
}
