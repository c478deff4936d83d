//! The directories that a Windows shell may be in. Both shells go on after a `cd` that fails.

use super::Runs;
use super::paths::native;
use crate::reader::Reader;
use crate::{Word, limits};

/// More possible directories than this are simply unknown.
const MAX_ALTERNATIVES: usize = 4;

pub(crate) struct Directories {
    current: Vec<Word>,
    /// Where the shell still is if a `cd` of this `&&` chain has failed or been skipped.
    left_behind: Vec<Word>,
    /// What `pushd` has put by.
    stack: Vec<Vec<Word>>,
}

impl Directories {
    pub(crate) fn new(reader: &Reader<'_>) -> Self {
        Self {
            current: vec![reader.scope.directory.clone()],
            left_behind: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub(crate) fn all(&self) -> Vec<Word> {
        self.current.clone()
    }

    pub(crate) fn enter(&mut self, reader: &mut Reader<'_>, to: &Word, runs: Runs) {
        for directory in &mut self.current {
            reader.scope.directory = directory.clone();
            let to = native(reader, to);
            if runs == Runs::Maybe || !reader.is_directory(&to) || reader.was_removed(&to) {
                self.left_behind.push(directory.clone());
            }
            reader.change_directory(&to);
            let is_possible = reader.scope.directory.text().len() <= limits::PATH_BYTES;
            *directory = if is_possible { reader.scope.directory.clone() } else { Word::unknown() };
        }
    }

    pub(crate) fn push(&mut self) {
        self.stack.push(self.all());
    }

    pub(crate) fn pop(&mut self, runs: Runs) {
        if let Some(earlier) = self.stack.pop() {
            let left = std::mem::replace(&mut self.current, earlier);
            if runs == Runs::Maybe {
                self.left_behind.extend(left);
            }
        }
    }

    /// Ends a chain: what follows runs whether or not its `cd` worked.
    pub(crate) fn end_chain(&mut self) {
        for directory in self.left_behind.drain(..) {
            if !self.current.contains(&directory) {
                self.current.push(directory);
            }
            if self.current.len() > MAX_ALTERNATIVES {
                self.current = vec![Word::unknown()];
            }
        }
    }

    /// Ends a chain in a shell that stops at an error: what follows runs only if its `cd` worked.
    pub(crate) fn assume_success(&mut self) {
        self.left_behind.clear();
    }
}
