//! Takes a command's lines out of a text file that has been edited since.

use std::collections::HashMap;

use crate::changes::is_small_file;
use crate::error::Result;
use crate::objects::{Blob, Writer};
use crate::stored::{Body, Node};

/// Merges files, and stores the results.
pub(crate) struct Merger<'a> {
    writer: Writer<'a>,
    /// The results so far, which the store cannot read back before [`Merger::commit`].
    made: HashMap<Blob, Vec<u8>>,
}

impl<'a> Merger<'a> {
    pub(crate) fn new(writer: Writer<'a>) -> Self {
        Self { writer, made: HashMap::new() }
    }

    /// The file `now` without the change from `before` to `after`. There is none if the later edits
    /// overlap that change, or if any of the three is not text.
    pub(crate) fn revert(&mut self, before: &Node, after: &Node, now: &Node) -> Option<Node> {
        let [before_text, after_text, now_text] = [before, after, now].map(|file| self.text(file));
        let merged = diffy::merge_bytes(&after_text?, &now_text?, &before_text?).ok()?;
        let content = self.writer.stream(merged.as_slice()).ok()?.ok()?;
        let mut file = Node { body: Body::File { content, extents: None }, ..now.clone() };
        file.stat.size = merged.len() as u64;
        self.made.insert(content, merged);
        Some(file)
    }

    /// Whether `file` is the result of a merge.
    pub(super) fn has_made(&self, file: &Node) -> bool {
        file.content().is_some_and(|content| self.made.contains_key(&content))
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.writer.commit().map(drop)
    }

    fn text(&self, file: &Node) -> Option<Vec<u8>> {
        if !is_small_file(file) {
            return None;
        }
        let content = file.content()?;
        let bytes = match self.made.get(&content) {
            Some(bytes) => bytes.clone(),
            None => self.writer.objects().read(content).ok()?,
        };
        // This is git's test for a binary file.
        if bytes.contains(&0) { None } else { Some(bytes) }
    }
}
