//! Copying files to and from other machines.

use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::effects::contact;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Reader, Source};
use crate::text::{host_of, listed};
use crate::{Entry, Manner, ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("scp", COPIES).valued("-c -D -F -i -J -l -o -P -S -X"),
    program("sftp ftp lftp", Parsed(session)).valued("-b -c -e -F -i -J -o -P -p -u -f"),
];

/// [`copy`], in the form that the table takes.
pub(super) const COPIES: Does =
    Parsed(|reader, command, args| copy(reader, command.name, &args.operands));

/// Whether a path is `host:path`, `remote:path` or a URL. A single letter is a drive, and so local.
pub(super) fn is_remote(path: &Word) -> bool {
    path.text().split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'))
}

/// Reports a copy of all but the last path to the last, where any may be remote.
pub(super) fn copy(reader: &mut Reader<'_>, service: &str, paths: &[Word]) {
    let Some((destination, sources)) = paths.split_last() else { return };
    for source in sources.iter().filter(|source| source.text() != "-") {
        if is_remote(source) {
            reader.resource(ResourceOp::Read, service, std::slice::from_ref(source));
        } else {
            reader.read(source);
        }
    }
    let may_be_upload = destination.known().is_none() && !sources.iter().any(is_remote);
    if is_remote(destination) || may_be_upload {
        reader.resource(ResourceOp::Change, service, std::slice::from_ref(destination));
    } else {
        for source in sources {
            receive(reader, source, destination);
        }
    }
}

/// Writes a remote file at a local path, or in it if that is a directory.
pub(super) fn receive(reader: &mut Reader<'_>, source: &Word, destination: &Word) {
    if destination.text().ends_with('/') || reader.entry(destination) == Some(Entry::Directory) {
        let name = source.text().rsplit(['/', ':']).next().unwrap_or_default();
        let is_one_file = !matches!(name, "" | ".") && !name.contains('*');
        let name = if is_one_file { name.to_owned() } else { NAME_HOLE.to_string() };
        reader.write(&destination.join(&name), None);
    } else if destination.text() != "-" {
        reader.write(destination, None);
    }
}

/// Reports that any file in the last path may be written over, if that is a local directory.
pub(super) fn may_fill_destination(reader: &mut Reader<'_>, paths: &[Word]) {
    if let [_, .., destination] = paths
        && !is_remote(destination)
        && reader.is_directory(destination)
    {
        reader.edit_within(destination);
    }
}

/// A copy that also removes from the destination whatever the source lacks.
pub(super) fn mirror(reader: &mut Reader<'_>, service: &str, paths: &[Word]) {
    if paths.len() < 2 {
        return;
    }
    match paths.last() {
        Some(destination) if is_remote(destination) => {
            reader.resource(ResourceOp::Destroy, service, std::slice::from_ref(destination));
        }
        Some(destination) if reader.entry(destination).is_some() => {
            reader.delete(destination, Manner::Recursive)
        }
        _ => {}
    }
    copy(reader, service, paths);
}

/// A file-transfer session only reads if all of its commands are in sight, and all only look.
fn session(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let stdin = &reader.scope.stdin;
    let script = match (args.value("-b -f"), args.value("-c -e")) {
        (Some(file), _) if file.text() != "-" => reader.text_of(file),
        (_, Some(text)) => Some(text.text().into()),
        (_, None) if stdin.source == Source::None => None,
        (_, None) => Some(stdin.text.clone()),
    };
    let host = Word::new(host_of(args.operand(0)));
    if script.is_some_and(|text| only_looks(&text)) {
        contact(reader, host.text());
    } else {
        reader.resource(ResourceOp::Change, command.name, &[host]);
    }
}

fn only_looks(script: &str) -> bool {
    let mut verbs =
        script.split([';', '\n', '&']).filter_map(|line| line.split_whitespace().next());
    verbs.all(|verb| listed("open user ls dir cls cd pwd df du bye quit exit", verb))
}
