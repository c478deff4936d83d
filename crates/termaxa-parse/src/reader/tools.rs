//! File tools, as the same effects that shell commands have.

use crate::model::word::escape;
use crate::reader::Reader;
use crate::text::host_of;
use crate::{Act, Call, Cause, Via, Word};

const ADD: &str = "*** Add File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";
const DELETE: &str = "*** Delete File:";

pub(crate) fn read(reader: &mut Reader<'_>, call: &Call) {
    reader.scope.via |= Via::FileTool;
    reader.step(&escape(call.to_string().as_bytes()), &[], None, |reader| match call {
        Call::Read { path } => reader.read(&named(reader, path)),
        Call::Write { path } => reader.write(&named(reader, path), None),
        Call::Edit { path } => reader.edit(&named(reader, path)),
        Call::Delete { path } => reader.delete_tree(&named(reader, path)),
        Call::Patch { text } => read_patch(reader, &escape(text.as_bytes())),
        Call::Fetch { url } => reader.effect(Act::Network { host: host_of(url).to_owned() }),
        Call::Mcp { name } => reader.effect(Act::Mcp { name: name.clone() }),
        Call::Shell { .. } => {}
    });
}

fn named(reader: &Reader<'_>, path: &str) -> Word {
    reader.expand_home(&Word::from(path))
}

/// Each header and its path. `apply_patch` accepts an indented header, so this does too.
fn headers(patch: &str) -> impl Iterator<Item = (&'static str, &str)> {
    patch.lines().filter_map(|line| {
        let path_after =
            |header| line.trim().strip_prefix(header).map(|path| (header, path.trim()));
        [ADD, UPDATE, MOVE, DELETE].into_iter().find_map(path_after)
    })
}

pub(crate) fn patch_headers(patch: &str) -> Vec<String> {
    headers(patch)
        .map(|(header, path)| format!("{} {path}", header.trim_start_matches("*** ")))
        .collect()
}

/// Reports what an `apply_patch` envelope does.
pub(crate) fn read_patch(reader: &mut Reader<'_>, patch: &str) {
    let mut updated = None;
    for (header, path) in headers(patch) {
        let path = Word::new(path);
        match (header, updated.take()) {
            (UPDATE, _) => reader.edit(updated.insert(path)),
            (MOVE, Some(from)) => reader.rename(&from, &path),
            (DELETE, _) => reader.delete_tree(&path),
            _ => reader.write(&path, None),
        }
    }
    if headers(patch).next().is_none() {
        reader.unknown(Cause::Syntax("a patch that names no file".into()));
    }
}
