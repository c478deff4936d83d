//! Takes a command's lines out of a text file that has been edited since.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use diffy::{DiffOptions, Line};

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
        let (before_text, after_text, now_text) = (before_text?, after_text?, now_text?);
        let merged = match diffy::merge_bytes(&after_text, &now_text, &before_text) {
            Ok(merged) => merged,
            Err(_) if is_taken_out(&before_text, &after_text, &now_text) => {
                return Some(now.clone());
            }
            Err(_) => merge_neighbours(&after_text, &now_text, &before_text)?,
        };
        let content = self.writer.stream(merged.as_slice()).ok()?.ok()?;
        let mut file = Node { body: Body::File { content, extents: None }, ..now.clone() };
        file.stat.size = merged.len() as u64;
        self.made.insert(content, merged);
        Some(file)
    }

    /// Whether `file` has every line that `edited` added to `original`. All three must be text.
    pub(super) fn keeps_new_lines(&self, file: &Node, original: &Node, edited: &Node) -> bool {
        let [Some(file), Some(original), Some(edited)] =
            [file, original, edited].map(|it| self.text(it))
        else {
            return false;
        };
        let is_a_break = |byte: &u8| *byte == b'\n';
        let known: HashSet<&[u8]> =
            file.split(is_a_break).chain(original.split(is_a_break)).collect();
        edited.split(is_a_break).all(|line| known.contains(line))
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

/// Whether `now` has nothing left of the change from `before` to `after`, as after an earlier undo.
fn is_taken_out(before: &[u8], after: &[u8], now: &[u8]) -> bool {
    let could_be_made_again = merge_neighbours(before, now, after).is_some();
    // Beside a blank line or a brace, an edited copy of the change can pass for separate work. Then
    // `now` shares lines with the change, and is nearer to `after` than by way of `before`.
    could_be_made_again && distance(after, now) == distance(after, before) + distance(before, now)
}

/// How many lines have to be removed and added to turn one text into another.
fn distance(from: &[u8], to: &[u8]) -> usize {
    let patch = DiffOptions::new().set_context_len(0).create_patch_bytes(from, to);
    let lines = patch.hunks().iter().flat_map(|hunk| hunk.lines());
    lines.filter(|line| !matches!(line, Line::Context(_))).count()
}

/// Some lines of a text, and what takes their place.
struct Replacement {
    lines: Range<usize>,
    text: Vec<u8>,
}

/// Merges edits to lines that lie next to each other, which git would call a conflict. New lines
/// that touch the other side's edit still are one, since they may go on from it.
fn merge_neighbours(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let mut all = replacements(base, ours);
    all.append(&mut replacements(base, theirs));
    all.sort_by_key(|replacement| (replacement.lines.start, replacement.lines.end));
    for pair in all.windows(2) {
        let (first, second) = (&pair[0].lines, &pair[1].lines);
        let touches = first.end == second.start && (first.is_empty() || second.is_empty());
        if first.end > second.start || touches {
            return None;
        }
    }
    let lines: Vec<&[u8]> = base.split_inclusive(|byte| *byte == b'\n').collect();
    let mut merged = Vec::new();
    let mut next = 0;
    for replacement in all {
        merged.extend(lines.get(next..replacement.lines.start)?.concat());
        // A last line with no break must not run into the next.
        if merged.last().is_some_and(|byte| *byte != b'\n') && !replacement.text.is_empty() {
            return None;
        }
        merged.extend(replacement.text);
        next = replacement.lines.end;
    }
    merged.extend(lines.get(next..)?.concat());
    Some(merged)
}

fn replacements(base: &[u8], edited: &[u8]) -> Vec<Replacement> {
    let patch = DiffOptions::new().set_context_len(0).create_patch_bytes(base, edited);
    let mut found = Vec::new();
    for hunk in patch.hunks() {
        let old = hunk.old_range();
        // A hunk counts from one, and an empty one names the line before it.
        let start = if old.is_empty() { old.start() } else { old.start() - 1 };
        let mut text = Vec::new();
        for line in hunk.lines() {
            if let Line::Insert(line) | Line::Context(line) = line {
                text.extend_from_slice(line);
            }
        }
        found.push(Replacement { lines: start..start + old.len(), text });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_that_was_edited_is_not_taken_for_gone() {
        let text = |words: &str| words.replace(' ', "\n").into_bytes();
        for (now, is_gone) in
            [("F } z ", true), ("f } z Z ", true), ("F } G } z ", false), ("F } g h } z ", false)]
        {
            let found = is_taken_out(&text("f } z "), &text("f } g } z "), &text(now));
            assert_eq!(found, is_gone, "{now}");
        }
    }

    #[test]
    fn edits_to_neighbouring_lines_merge_and_those_that_meet_do_not() {
        for (ours, theirs, merged) in [
            ("A b c ", "a B c ", Some("A B c ")),
            ("a B c ", "A b C ", Some("A B C ")),
            ("a c ", "a b C D ", Some("a C D ")),
            ("a b C", "a B c ", Some("a B C")),
            ("a X c ", "a Y c ", None),
            ("a b c d ", "a b ", None),
            ("a b x c ", "a B c ", None),
            ("X c ", "a Y ", None),
        ] {
            let text = |words: &str| words.replace(' ', "\n").into_bytes();
            let result = merge_neighbours(&text("a b c "), &text(ours), &text(theirs));
            assert_eq!(result, merged.map(text), "{ours} and {theirs}");
        }
    }
}
