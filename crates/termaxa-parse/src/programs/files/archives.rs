//! Archivers. What an archive holds cannot be known, so unpacking one edits a whole directory.

use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::version_control::git;
use crate::programs::words::{any_path_here, base_name, has_word, unglob, with_suffix};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("tar gtar bsdtar", Grammar(tar)),
    program("zip", Grammar(zip)),
    program("unzip", Parsed(unzip)).valued("-d -P"),
    program("zipinfo zipgrep lsar", Reads),
    program("7z 7za 7zr 7zz unrar rar", Grammar(seven_zip)),
    program("unar", Parsed(|reader, _, args| unpack(reader, args.value("-o"), &[]))).valued("-o"),
    program("cpio pax", Parsed(cpio))
        .valued("-F -I -H -f")
        .options(&[("-D --directory", Opt::Directory), ("-O", Opt::Writes)]),
];

const TAR_VALUED: &str = "-f -C -T -X -I -b -F -g -H -K -L -N -V --file --directory --files-from \
    --exclude --exclude-from --use-compress-program --to-command --checkpoint-action --info-script \
    --new-volume-script --rsh-command --transform --xform --strip-components --owner --group \
    --mode --mtime --format --index-file";
const TAR_FLAGS: &str = "--create --extract --get --list --append --update --delete --concatenate \
    --remove-files --absolute-names --to-stdout --keep-old-files --skip-old-files \
    --recursive-unlink --checkpoint";

fn tar(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(&with_dashes(command.args), TAR_VALUED, TAR_FLAGS);
    run_tar_helpers(reader, &args);
    for file in args.values("--index-file") {
        reader.write(file, None);
    }
    let creates = args.has("-c --create");
    let adds = args.has("-r -u -A --append --update --concatenate");
    if let Some(archive) = args.value("-f --file")
        && archive.text() != "-"
    {
        if creates {
            reader.write(archive, None);
        } else if adds || args.has("--delete") {
            reader.edit(archive);
        } else {
            reader.read(archive);
        }
    }
    // `-C` applies to the members, and not to the archive.
    for directory in args.values("-C --directory") {
        reader.change_directory(directory);
    }
    if creates || adds {
        let mut paths = args.operands.clone();
        if args.has("-T --files-from") {
            paths.push(any_path_here());
        }
        pack(reader, &paths, Originals::removed_if(args.has("--remove-files")));
    } else if args.has("-x --extract --get") && !args.has("-O --to-stdout --to-command") {
        extract_tar(reader, &args);
    }
}

/// Reads the commands that tar's options tell it to run.
fn run_tar_helpers(reader: &mut Reader<'_>, args: &Args) {
    let runs =
        "-I -F --use-compress-program --to-command --info-script --new-volume-script --rsh-command";
    for helper in args.values(runs) {
        reader.run_shell(helper.text(), Via::Inline);
    }
    for action in args.values("--checkpoint-action") {
        if let Some(helper) = action.text().strip_prefix("exec=") {
            reader.run_shell(helper, Via::Inline);
        }
    }
}

fn extract_tar(reader: &mut Reader<'_>, args: &Args) {
    let keeps_old_files = args.has("-k --keep-old-files --skip-old-files");
    let lands_on_files = args.has("--overwrite --strip-components")
        || is_copy_of_tree(reader, args.value("-f --file"));
    if lands_on_files && args.operands.is_empty() && !keeps_old_files {
        reader.overwrite_within(&Word::new("."));
    }
    let renames_members = args.has("--strip-components --transform --xform -s");
    let overwritten = if renames_members || keeps_old_files { &[] } else { &args.operands[..] };
    unpack(reader, None, overwritten);
    if args.has("-P --absolute-names") {
        reader.edit(&Word::unknown());
    }
    if args.has("--recursive-unlink") {
        reader.delete(&any_path_here(), Manner::Recursive);
    }
}

/// Most archives hold a folder of their own. A backup or an export holds the files that are here.
fn is_copy_of_tree(reader: &Reader<'_>, archive: Option<&Word>) -> bool {
    match archive.map(base_name) {
        None | Some("-") => git::has_just_run(reader, "archive"),
        Some(name) => ["backup", "snapshot", ".bak"].iter().any(|mark| name.contains(mark)),
    }
}

/// Respells the old style, `tar czf out.tgz`, whose values follow all of its letters.
fn with_dashes(words: &[Word]) -> Vec<Word> {
    let Some((letters, rest)) = words.split_first() else { return Vec::new() };
    if letters.text().starts_with('-') {
        return words.to_vec();
    }
    let mut respelt = Vec::new();
    let mut rest = rest.iter().cloned();
    for letter in letters.text().chars() {
        let option = format!("-{letter}");
        respelt.push(Word::new(&option));
        if listed(TAR_VALUED, &option) {
            respelt.extend(rest.next());
        }
    }
    respelt.extend(rest);
    respelt
}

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

/// Reports unpacking into `directory`, over the members that are asked for by name.
fn unpack(reader: &mut Reader<'_>, directory: Option<&Word>, members: &[Word]) {
    let here = Word::new(".");
    let directory = directory.unwrap_or(&here);
    reader.make_directory(directory);
    reader.edit_within(directory);
    for member in members {
        let is_pattern = unglob(member) != *member;
        let path = directory.join(member.text());
        if !is_pattern && reader.entry(&path).is_some() {
            reader.write(&path, None);
        }
    }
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
        } else if !in_patterns {
            respelt.push(word.clone());
        }
    }
    respelt
}

fn zip(reader: &mut Reader<'_>, command: Command<'_>) {
    let words = respell_zip_args(command.args);
    let args = Args::parse(&words, "-b -n -t -P -O -Z --out --password --unzip-command");
    for text in args.values("--unzip-command") {
        reader.run_shell(text.text(), Via::Inline);
    }
    for file in args.values("-O --out") {
        reader.write(file, None);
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
    if !args.has("-l -t -p -c -v -z -Z") {
        if args.has("-o") && members.is_empty() {
            reader.overwrite_within(args.value("-d").unwrap_or(&Word::new(".")));
        }
        let overwrites = args.has("-o") && !args.has("-x -j");
        unpack(reader, args.value("-d"), if overwrites { members } else { &[] });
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
            unpack(reader, output.map(Word::new).as_ref(), &[]);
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
        unpack(reader, args.operands.last(), &[]);
    } else if unpacks {
        unpack(reader, None, &[]);
    } else if packs {
        for archive in args.values("-F -f") {
            reader.write(archive, None);
        }
    }
}
