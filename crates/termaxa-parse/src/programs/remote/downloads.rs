//! Reads from a service that leave something on this machine.

use crate::Entry;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, READS_REMOTE};
use crate::reader::Reader;
use crate::text::listed;

/// A subcommand that saves what it reads.
pub(super) const DOWNLOADS: Does = Does::Parsed(|reader, command, args: &Args| {
    READS_REMOTE.report(reader, command, args);
    download(reader, command);
});

/// The options by which a download is told where to go.
const DESTINATIONS: &str = "-o -O -f -d -p --file --dir --directory --path --root --local-dir \
    --out --output --output-file --dest --destination";

/// Reports what a read may save, given its subcommands.
pub(super) fn report(reader: &mut Reader<'_>, command: Command<'_>, subcommands: &[&str]) {
    let verbs: Vec<_> = subcommands.iter().filter_map(|word| word.split('-').next()).collect();
    if verbs.contains(&"download") {
        download(reader, command);
    } else if verbs.iter().any(|verb| listed("get select", verb)) && names_a_path(reader, command) {
        reader.run_code(command.name);
    }
}

/// A download may also land under a name of the server's choosing, so it counts as project code.
fn download(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code(command.name);
    for path in Args::parse(command.args, DESTINATIONS).values(DESTINATIONS) {
        if reader.entry(path).is_some() {
            reader.write(path, None);
        }
    }
}

/// Whether any word is a local path. A service is often named like its folder, so a bare name of
/// one counts only as a destination.
fn names_a_path(reader: &Reader<'_>, command: Command<'_>) -> bool {
    let args = Args::parse(command.args, "--dir --directory --root --local-dir");
    for word in args.options.iter().filter_map(|(_, value)| value.as_ref()) {
        if reader.entry(word).is_some() {
            return true;
        }
    }
    args.operands.iter().any(|word| match reader.entry(word) {
        Some(Entry::File { .. }) => true,
        Some(Entry::Directory) => word.text() != "/" && word.text().contains(['/', '.']),
        _ => false,
    })
}
