//! File tools, as the same effects that shell commands have.

use super::Reader;
use crate::model::patch::{self, Header};
use crate::model::word::escape;
use crate::text::host_of;
use crate::{Act, Call, Cause, Via, Word};

pub(crate) fn read(reader: &mut Reader<'_>, call: &Call) {
    reader.scope.via |= Via::FileTool;
    reader.step(&escape(call.to_string().as_bytes()), &[], None, |reader| match call {
        Call::Read { path } => reader.read(&path_word(reader, path)),
        Call::Write { path } => reader.write(&path_word(reader, path), None),
        Call::Edit { path } => reader.edit(&path_word(reader, path)),
        Call::Delete { path } => reader.delete_tree(&path_word(reader, path)),
        Call::Patch { text } => read_patch(reader, &escape(text.as_bytes())),
        Call::Fetch { url } => reader.effect(Act::Network { host: host_of(url).to_owned() }),
        Call::Mcp { name } => reader.effect(Act::Mcp { name: name.clone() }),
        Call::Shell { .. } => {}
    });
}

/// No shell has seen the path, but agents expand a `~` in it themselves.
fn path_word(reader: &Reader<'_>, path: &str) -> Word {
    reader.expand_home(&Word::from(path))
}

/// Reports what an `apply_patch` envelope does.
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
