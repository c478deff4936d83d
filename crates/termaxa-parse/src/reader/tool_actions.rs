//! The actions of a [`Tool`], as the same effects that shell commands have.
//!
//! These were inferred from names, so a path is checked against the machine before it is believed.

use std::collections::VecDeque;
use std::path::Path;

use super::tools::{path_word, read_patch};
use super::{Last, Reader};
use crate::languages::candidates::is_recognised;
use crate::languages::code;
use crate::languages::sql::{Dialect, Session};
use crate::model::word::escape;
use crate::programs::{editor_task, on_server};
use crate::text::listed;
use crate::{
    Act, Cause, Database, FileUse, Limit, ResourceOp, Tool, ToolAction, Via, Word, limits,
};

/// How many directories are searched for a file that is named only by the end of its path.
const MOST_SEARCHED: usize = 200;

/// Reports all but the commands that run on this machine, which are read as calls of their own.
pub(super) fn read(reader: &mut Reader<'_>, tool: &Tool) {
    if let Some(directory) = &tool.directory {
        reader.change_directory(&path_word(reader, directory));
    }
    if tool.is_mcp {
        reader.effect(Act::Mcp { name: tool.name.clone() });
    }
    for action in &tool.actions {
        reader.spend(tool.name.len());
        if reader.is_exhausted() {
            return;
        }
        read_action(reader, tool, action);
    }
}

/// The paths that a tool is given, so that insurance looks there too if they are outside the project.
pub(super) fn words(tool: &Tool) -> Vec<Word> {
    let mut words = vec![Word::from(tool.name.as_str())];
    for action in &tool.actions {
        if let ToolAction::File(_, path) = action {
            words.push(Word::from(path.as_str()));
        }
    }
    words
}

fn read_action(reader: &mut Reader<'_>, tool: &Tool, action: &ToolAction) {
    match action {
        ToolAction::Command { text, .. } => {
            if tool.host.is_some() {
                let text = escape(text.as_bytes());
                where_it_runs(reader, tool, |reader| reader.run_shell(&text, Via::Inline));
            }
        }
        ToolAction::Code { text, interpreter } => {
            let code = Word::from(text.as_str());
            in_each_directory(reader, tool, |reader| match interpreter {
                Some(interpreter) => code::read_inline(reader, interpreter, &code, &[]),
                None => read_in_any_language(reader, &code),
            });
        }
        ToolAction::EditorTask(id) => where_it_runs(reader, tool, |reader| editor_task(reader, id)),
        // This shows in the call's text, where the guard of the editor's settings looks for it.
        ToolAction::Sets(_) => {}
        ToolAction::Sql { text, file } => {
            let mut session = match file {
                Some(file) => sqlite_session(reader, file),
                None => Session::with(Dialect::Generic, &tool.name),
            };
            session.read(reader, &escape(text.as_bytes()));
        }
        ToolAction::Query(text) => {
            Session::with(Dialect::Embedded, &tool.name).read(reader, &escape(text.as_bytes()));
        }
        ToolAction::Patch(text) => {
            let text = escape(text.as_bytes());
            in_each_directory(reader, tool, |reader| read_patch(reader, &text));
        }
        ToolAction::File(file_use, path) => read_file_use(reader, tool, *file_use, path),
        ToolAction::Move(from, to) => {
            if let Some((from, to)) = transfer(reader, from, to) {
                reader.rename(&from, &to);
            }
        }
        ToolAction::Copy(from, to) => {
            if let Some((from, to)) = transfer(reader, from, to) {
                reader.copy(&from, &to);
            }
        }
        ToolAction::Destroy(what) => destroy(reader, tool, what),
        ToolAction::MayWrite => reader.run_code(&tool.name),
    }
}

/// The directories that the tool may work in: the current one, and each among its arguments.
pub(super) fn working_directories(reader: &Reader<'_>, tool: &Tool) -> Vec<Word> {
    let mut directories = vec![reader.scope.directory.clone()];
    for action in &tool.actions {
        if let ToolAction::File(_, path) = action
            && let Some(directory) = reader.path(&path_word(reader, path)).map(Word::from_path)
            && reader.is_directory(&directory)
            && !directories.contains(&directory)
        {
            directories.push(directory);
        }
    }
    directories
}

fn in_each_directory(reader: &mut Reader<'_>, tool: &Tool, read: impl Fn(&mut Reader<'_>)) {
    for directory in working_directories(reader, tool) {
        reader.scoped(|reader| {
            reader.scope.directory = directory;
            where_it_runs(reader, tool, &read);
        });
    }
}

/// Reads what a tool hands to a program. That is no longer the tool's own change to a file.
fn where_it_runs(reader: &mut Reader<'_>, tool: &Tool, read: impl FnOnce(&mut Reader<'_>)) {
    reader.scoped(|reader| {
        reader.scope.via -= Via::FileTool;
        match &tool.host {
            Some(host) => on_server(reader, &tool.name, &Word::from(host.as_str()), read),
            None => read(reader),
        }
    });
}

/// The text may be a line for a shell, code, or the answer to a question. What it is known to do in
/// any language counts, and a checkpoint covers the rest.
fn read_in_any_language(reader: &mut Reader<'_>, text: &Word) {
    if text.text().len() > limits::COMMAND_BYTES {
        return reader.unknown(Cause::Limit(Limit::CommandBytes));
    }
    reader.revising(
        |reader| {
            reader.step(text.text(), &[], None, |reader| {
                code::read_inline(reader, "python", text, &[]);
                code::read_inline(reader, "node", text, &[]);
                if text.text().contains("do shell script") {
                    code::read_inline(reader, "osascript", text, &[]);
                }
                reader.run_shell(text.text(), Via::Stdin);
            });
        },
        |effect| is_recognised(effect),
    );
}

fn sqlite_session(reader: &Reader<'_>, file: &str) -> Session {
    let file = reader.target(&path_word(reader, file), Last::Follow);
    Session::new(Dialect::Sqlite, Some(Database::Sqlite { file }))
}

fn read_file_use(reader: &mut Reader<'_>, tool: &Tool, file_use: FileUse, path: &str) {
    let word = path_word(reader, path);
    // What is not here to delete is in some other store, where nothing insures it.
    if file_use == FileUse::Delete && reader.own_entry(&word).is_none() {
        return destroy(reader, tool, path);
    }
    if !may_be_local(reader, path) {
        return;
    }
    match file_use {
        FileUse::List => reader.list(&word),
        FileUse::Read => reader.read(&word),
        FileUse::Write | FileUse::Edit if reader.is_directory(&word) => {
            reader.run_code(&tool.name);
        }
        FileUse::Write => reader.write(&word, None),
        FileUse::Edit => reader.edit(&word),
        FileUse::FindAndEdit => {
            for file in files_meant_by(reader, word) {
                reader.edit(&file);
            }
        }
        FileUse::Delete => reader.delete_tree(&word),
        FileUse::MakeDirectory => reader.make_directory(&word),
    }
}

fn destroy(reader: &mut Reader<'_>, tool: &Tool, what: &str) {
    reader.resource(ResourceOp::Destroy, &tool.name, &[Word::from(what)]);
}

/// A route such as `/v1/users`, or a path in a cloud drive, starts in no folder of this machine.
fn may_be_local(reader: &Reader<'_>, path: &str) -> bool {
    let Some(below_root) = path.strip_prefix('/') else { return true };
    let top = below_root.split('/').next().unwrap_or_default();
    cfg!(windows) || reader.entry(&Word::from(format!("/{top}").as_str())).is_some()
}

/// The source and the exact destination, unless the source is not on this machine.
fn transfer(reader: &Reader<'_>, from: &str, to: &str) -> Option<(Word, Word)> {
    let source = path_word(reader, from);
    reader.own_entry(&source)?;
    let destination = path_word(reader, to);
    if !reader.is_directory(&destination) {
        return Some((source, destination));
    }
    let name = Path::new(from).file_name()?.to_string_lossy();
    Some((source, path_word(reader, &format!("{to}/{name}"))))
}

/// The file at `path`, or failing that, those nearby whose paths end in it.
fn files_meant_by(reader: &Reader<'_>, path: Word) -> Vec<Word> {
    if reader.entry(&path).is_some() {
        return vec![path];
    }
    let mut found = Vec::new();
    let mut queue = VecDeque::from([Word::new(".")]);
    for _ in 0..MOST_SEARCHED {
        let Some(directory) = queue.pop_front() else { break };
        let candidate = Word::new(format!("{}/{}", directory.text(), path.text()));
        if reader.entry(&candidate).is_some() {
            found.push(candidate);
        }
        for name in reader.names_in(&directory).unwrap_or_default() {
            let child = Word::new(format!("{}/{}", directory.text(), name.text()));
            if !listed(".git node_modules", name.text()) && reader.is_directory(&child) {
                queue.push_back(child);
            }
        }
    }
    if found.is_empty() { vec![path] } else { found }
}
