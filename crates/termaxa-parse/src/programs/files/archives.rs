//! Archivers. What an archive holds cannot be known, so unpacking one edits a whole directory.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::version_control::git;
use crate::programs::words::{base_name, unglob};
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
    let runs =
        "-I -F --use-compress-program --to-command --info-script --new-volume-script --rsh-command";
    let actions = args.values("--checkpoint-action").filter_map(|a| a.text().strip_prefix("exec="));
    for text in args.values(runs).map(Word::text).chain(actions) {
        reader.run_shell(text, Via::Inline);
    }
    args.values("--index-file").for_each(|file| reader.write(file, None));
    let creates = args.has("-c --create");
    let adds = args.has("-r -u -A --append --update --concatenate");
    match args.value("-f --file").filter(|file| file.text() != "-") {
        Some(archive) if creates => reader.write(archive, None),
        Some(archive) if adds || args.has("--delete") => reader.edit(archive),
        Some(archive) => reader.read(archive),
        None => {}
    }
    let listed_elsewhere = args.has("-T --files-from").then(|| Word::new(format!("./{HOLE}")));
    args.values("-C --directory").for_each(|directory| reader.change_directory(directory));
    if creates || adds {
        pack(reader, args.operands.iter().chain(&listed_elsewhere), args.has("--remove-files"));
    } else if args.has("-x --extract --get") && !args.has("-O --to-stdout --to-command") {
        let keeps_names = !args.has("--strip-components --transform --xform -s");
        let overwrites = keeps_names && !args.has("-k --keep-old-files --skip-old-files");
        let lands_on_files = args.has("--overwrite --strip-components")
            || is_copy_of_tree(reader, args.value("-f --file"));
        if lands_on_files
            && args.operands.is_empty()
            && !args.has("-k --keep-old-files --skip-old-files")
        {
            reader.overwrite_within(&Word::new("."));
        }
        unpack(reader, None, if overwrites { &args.operands } else { &[] });
        if args.has("-P --absolute-names") {
            reader.edit(&Word::unknown());
        }
        if args.has("--recursive-unlink") {
            reader.delete(&Word::new(format!("./{HOLE}")), Manner::Recursive);
        }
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
    let Some((letters, rest)) = words.split_first().filter(|(w, _)| !w.text().starts_with('-'))
    else {
        return words.to_vec();
    };
    let (mut spelt, mut rest) = (Vec::new(), rest.iter().cloned());
    for option in letters.text().chars().map(|letter| format!("-{letter}")) {
        let value = listed(TAR_VALUED, &option).then(|| rest.next()).flatten();
        spelt.push(Word::new(option));
        spelt.extend(value);
    }
    spelt.extend(rest);
    spelt
}

fn pack<'a>(reader: &mut Reader<'_>, paths: impl Iterator<Item = &'a Word>, removes: bool) {
    for path in paths {
        reader.read_tree(path);
        if removes {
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
    for member in members.iter().filter(|member| unglob(member) == **member) {
        let path = directory.join(member.text());
        if reader.entry(&path).is_some() {
            reader.write(&path, None);
        }
    }
}

/// The words before `-x`, whose list of patterns runs to the next option.
fn without_exclusions(words: &[Word], markers: &str) -> Vec<Word> {
    let mut is_pattern = false;
    let mut keep = |word: &&Word| {
        if word.text().starts_with('-') {
            is_pattern = listed(markers, word.text());
        }
        !is_pattern
    };
    words.iter().filter(|word| keep(word)).cloned().collect()
}

fn zip(reader: &mut Reader<'_>, command: Command<'_>) {
    let words = without_exclusions(command.args, "-x -i --exclude --include");
    let words: Vec<_> = words
        .into_iter()
        .map(|word| if word.text() == "-TT" { Word::new("--unzip-command") } else { word })
        .collect();
    let args = Args::parse(&words, "-b -n -t -P -O -Z --out --password --unzip-command");
    args.values("--unzip-command").for_each(|text| reader.run_shell(text.text(), Via::Inline));
    args.values("-O --out").for_each(|file| reader.write(file, None));
    if let Some(archive) = args.operands.first().filter(|archive| archive.text() != "-") {
        let end = if base_name(archive).contains('.') { "" } else { ".zip" };
        reader.edit(&Word::new([archive.text(), end].concat()));
    }
    if !args.has("-d --delete") {
        let piped = args.has("-@").then(|| Word::new(format!("./{HOLE}")));
        pack(reader, args.files(1).chain(&piped), args.has("-m --move"));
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
        command.args.iter().partition(|word| word.text().starts_with('-'));
    let [verb, archive, paths @ ..] = &operands[..] else { return };
    let has = |name| switches.iter().any(|switch| switch.text() == name);
    match verb.text() {
        "a" | "u" | "m" => {
            reader.edit(archive);
            pack(reader, paths.iter().copied(), has("-sdel") || has("-df") || verb.text() == "m");
        }
        "d" | "rn" => reader.edit(archive),
        "x" | "e" if !has("-so") => {
            reader.read(archive);
            let output = match command.name {
                "unrar" | "rar" => {
                    paths.last().map(|last| last.text()).filter(|t| t.ends_with('/'))
                }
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
    if unpacks && packs || !is_pax && args.has("-p --pass-through") {
        unpack(reader, args.operands.last(), &[]);
    } else if unpacks {
        unpack(reader, None, &[]);
    } else if packs {
        args.values("-F -f").for_each(|archive| reader.write(archive, None));
    }
}
