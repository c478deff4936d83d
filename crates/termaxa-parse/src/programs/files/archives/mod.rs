//! Archivers. Unpacking replaces the files that the archive holds. Where those cannot be listed, it
//! edits a whole directory.

mod listing;
mod members;
mod tar;

use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{any_path_here, base_name, has_word, with_suffix};
use crate::reader::{Reader, Source};
use crate::text::listed;
use crate::{Via, Word};
use members::Unpacking;

pub(super) const PROGRAMS: &[Program] = &[
    program("tar gtar bsdtar", Grammar(tar::tar)),
    program("zip", Grammar(zip)),
    program("unzip", Parsed(unzip)).valued("-d -P"),
    program("zipinfo zipgrep lsar", Reads),
    program("7z 7za 7zr 7zz unrar rar", Grammar(seven_zip)),
    program("unar", Parsed(|reader, _, args| unpack(reader, args.value("-o")))).valued("-o"),
    program("cpio pax", Parsed(cpio))
        .valued("-F -I -H -f")
        .options(&[("-D --directory", Opt::Directory), ("-O", Opt::Writes)]),
];

/// What becomes of files once they are in an archive.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Originals {
    Kept,
    Removed,
}

impl Originals {
    fn removed_if(is_told_to: bool) -> Self {
        if is_told_to { Self::Removed } else { Self::Kept }
    }
}

fn pack(reader: &mut Reader<'_>, paths: &[Word], originals: Originals) {
    for path in paths {
        reader.read_tree(path);
        if originals == Originals::Removed {
            reader.delete_tree(path);
        }
    }
}

/// Reports unpacking an archive whose members cannot be listed.
fn unpack(reader: &mut Reader<'_>, directory: Option<&Word>) {
    Unpacking::new(directory).report_unlisted(reader);
}

/// zip's arguments in a form that [`Args`] can split.
fn respell_zip_args(words: &[Word]) -> Vec<Word> {
    let mut respelt = Vec::new();
    let mut in_patterns = false;
    for word in words {
        // The patterns after these options run up to the next option, and are not files to pack.
        if word.text().starts_with('-') {
            in_patterns = listed("-x -i --exclude --include", word.text());
        }
        if word.text() == "-TT" {
            respelt.push(Word::new("--unzip-command"));
        } else if word.text() == "-lf" {
            respelt.push(Word::new("--logfile-path"));
        } else if !in_patterns {
            respelt.push(word.clone());
        }
    }
    respelt
}

fn zip(reader: &mut Reader<'_>, command: Command<'_>) {
    let words = respell_zip_args(command.args);
    let args =
        Args::parse(&words, "-b -n -t -P -O -Z --out --password --unzip-command --logfile-path");
    for text in args.values("--unzip-command") {
        reader.run_shell(text.text(), Via::Inline);
    }
    for file in args.values("-O --out") {
        reader.write(file, None);
    }
    for file in args.values("--logfile-path") {
        let suffix = if base_name(file).contains('.') { "" } else { ".log" };
        reader.write(&with_suffix(file, suffix), None);
    }
    if let Some(archive) = args.operands.first()
        && archive.text() != "-"
    {
        let suffix = if base_name(archive).contains('.') { "" } else { ".zip" };
        reader.edit(&with_suffix(archive, suffix));
    }
    if !args.has("-d --delete") {
        let mut paths: Vec<_> = args.files_after(1).cloned().collect();
        // This takes more names from standard input.
        if args.has("-@") {
            paths.push(any_path_here());
        }
        pack(reader, &paths, Originals::removed_if(args.has("-m --move")));
    }
}

fn unzip(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let Some((archive, members)) = args.operands.split_first() else { return };
    reader.read(archive);
    if args.has("-l -t -p -c -v -z -Z") {
        return;
    }
    let mut unpacking = Unpacking::new(args.value("-d"));
    unpacking.flattens = args.has("-j");
    // With `-x`, some of the names are the ones to leave out.
    if !args.has("-x") {
        unpacking.wanted = members.to_vec();
    }
    // Without `-o` it asks before it replaces a file, and with no input the answer is no.
    let may_be_answered = reader.scope.stdin.source != Source::None;
    unpacking.keeps_old_files = args.has("-n") || !(args.has("-o") || may_be_answered);
    if !unpacking.report_listed(reader, archive) {
        if args.has("-o") && members.is_empty() {
            reader.overwrite_within(&unpacking.directory);
        }
        unpacking.report_unlisted(reader);
    }
}

/// `python -m zipfile` and `python -m tarfile`, whose first word is the operation.
pub(in crate::programs) fn python_module(reader: &mut Reader<'_>, words: &[Word]) {
    let args = Args::parse(words, "--filter --metadata-encoding");
    let Some((archive, rest)) = args.operands.split_first() else { return };
    if args.has("-c --create") {
        reader.write(archive, None);
        return pack(reader, rest, Originals::Kept);
    }
    reader.read(archive);
    if args.has("-e --extract") {
        unpack_over(reader, archive, rest.first(), &[]);
    }
}

/// Reports unpacking as libraries do it, over whatever is there. No `members` means all of them.
pub(crate) fn unpack_over(
    reader: &mut Reader<'_>,
    archive: &Word,
    directory: Option<&Word>,
    members: &[Word],
) {
    let mut unpacking = Unpacking::new(directory);
    unpacking.wanted = members.to_vec();
    if !unpacking.report_listed(reader, archive) {
        unpacking.report_unlisted(reader);
    }
}

fn seven_zip(reader: &mut Reader<'_>, command: Command<'_>) {
    let (switches, operands): (Vec<_>, Vec<_>) =
        command.args.iter().cloned().partition(|word| word.text().starts_with('-'));
    let [verb, archive, paths @ ..] = &operands[..] else { return };
    match verb.text() {
        "a" | "u" | "m" => {
            reader.edit(archive);
            let moves = verb.text() == "m" || has_word(&switches, "-sdel -df");
            pack(reader, paths, Originals::removed_if(moves));
        }
        "d" | "rn" => reader.edit(archive),
        "x" | "e" if !has_word(&switches, "-so") => {
            reader.read(archive);
            let output = match command.name {
                "unrar" | "rar" => paths.last().map(Word::text).filter(|last| last.ends_with('/')),
                _ => switches.iter().find_map(|switch| switch.text().strip_prefix("-o")),
            };
            let mut unpacking = Unpacking::new(output.map(Word::new).as_ref());
            unpacking.flattens = verb.text() == "e";
            if has_word(&switches, "-aos -aou -o-") || !unpacking.report_listed(reader, archive) {
                unpacking.report_unlisted(reader);
            }
        }
        _ => reader.read(archive),
    }
}

fn cpio(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_pax = command.name == "pax";
    let unpacks = args.has(if is_pax { "-r" } else { "-i --extract" }) && !args.has("-t --list");
    let packs = args.has(if is_pax { "-w" } else { "-o --create" });
    let copies = (unpacks && packs) || (!is_pax && args.has("-p --pass-through"));
    if copies {
        unpack(reader, args.operands.last());
    } else if unpacks {
        unpack(reader, None);
    } else if packs {
        for archive in args.values("-F -f") {
            reader.write(archive, None);
        }
    }
}
