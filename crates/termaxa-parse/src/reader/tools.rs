//! File tools, as the same effects that shell commands have.

use std::path::PathBuf;

use super::{Reader, tool_actions};
use crate::model::patch::{self, Header};
use crate::model::word::{escape, to_path};
use crate::text::host_of;
use crate::{Act, Call, Cause, Tool, Via, Word};

pub(crate) fn read(reader: &mut Reader<'_>, call: &Call) {
    reader.scope.via |= Via::FileTool;
    let words = match call {
        Call::Tool(tool) => tool_actions::words(tool),
        _ => Vec::new(),
    };
    reader.step(&escape(call.to_string().as_bytes()), &words, None, |reader| match call {
        Call::Read { path } => reader.read(&path_word(reader, path)),
        Call::Write { path } => reader.write(&path_word(reader, path), None),
        Call::Edit { path } => reader.edit(&path_word(reader, path)),
        Call::Delete { path } => reader.delete_tree(&path_word(reader, path)),
        Call::Patch { text } => read_patch(reader, &escape(text.as_bytes())),
        Call::Fetch { url } => reader.effect(Act::Network { host: host_of(url).to_owned() }),
        Call::Mcp { name } => reader.effect(Act::Mcp { name: name.clone() }),
        Call::Tool(tool) => tool_actions::read(reader, tool),
        Call::Shell { .. } => {}
    });
}

/// Each directory that a tool's commands may run in.
pub(crate) fn directories_of(reader: &mut Reader<'_>, tool: &Tool) -> Vec<PathBuf> {
    if let Some(directory) = &tool.directory
        && let Some(path) = reader.path(&path_word(reader, directory))
    {
        reader.scope.directory = Word::from_path(path);
    }
    let directories = tool_actions::working_directories(reader, tool);
    directories.iter().map(|directory| to_path(directory.text())).collect()
}

/// No shell has seen the path, but agents expand a `~` in it themselves.
pub(super) fn path_word(reader: &Reader<'_>, path: &str) -> Word {
    reader.expand_home(&Word::from(path))
}

/// Reports what an `apply_patch` envelope or a unified diff does.
pub(crate) fn read_patch(reader: &mut Reader<'_>, text: &str) {
    let headers = patch::headers(text);
    if headers.is_empty() {
        reader.unknown(Cause::Syntax("a patch that names no file".into()));
    }
    let mut previous = None;
    for (header, path) in headers {
        let file = Word::new(path);
        match (previous, header) {
            (Some((Header::Update, from)), Header::MoveTo) => {
                reader.rename(&Word::new(from), &file)
            }
            (_, Header::Update) => reader.edit(&file),
            (_, Header::Delete) => reader.delete_tree(&file),
            (_, Header::Add | Header::MoveTo) => reader.write(&file, None),
        }
        previous = Some((header, path));
    }
}
