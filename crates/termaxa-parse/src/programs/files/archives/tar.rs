//! tar, in the spellings of GNU and of BSD.

use super::members::Unpacking;
use super::{Originals, pack};
use crate::model::word::is_absolute;
use crate::programs::args::Args;
use crate::programs::manuals::positional::TAR;
use crate::programs::table::Command;
use crate::programs::variables::options_in_variables;
use crate::programs::version_control::git;
use crate::programs::words::{any_path_here, base_name};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Via, Word};

/// The members that are named after one `-C`, and the directory that they are in.
struct Group {
    directory: Word,
    members: Vec<Word>,
}

pub(super) fn tar(reader: &mut Reader<'_>, command: Command<'_>) {
    let words = [options_in_variables(reader, "TAR_OPTIONS"), with_dashes(command.args)].concat();
    let args = Args::parse_with(&words, TAR.syntax());
    run_tar_helpers(reader, &args);
    for file in args.values("--index-file") {
        reader.write(file, None);
    }
    for file in args.values("-g --listed-incremental --volno-file") {
        reader.edit(file);
    }
    let creates = args.has("-c --create");
    let adds = args.has("-r -u -A --append --update --concatenate --catenate");
    let archive = args.value("-f --file").or(reader.scope.environment.get("TAPE")).cloned();
    let archive = archive.filter(|archive| archive.text() != "-");
    if let Some(archive) = &archive {
        if creates {
            reader.write(archive, None);
        } else if adds || args.has("--delete") {
            reader.edit(archive);
        } else {
            reader.read(archive);
        }
    }
    // `-C` applies to the members, and not to the archive.
    let archive = archive.map(|archive| reader.absolute(&archive));
    for mut group in groups(&args) {
        reader.scoped(|reader| {
            reader.change_directory(&group.directory);
            if creates || adds {
                if args.has("-T --files-from") {
                    group.members.push(any_path_here());
                }
                pack(reader, &group.members, Originals::removed_if(args.has("--remove-files")));
            } else if args.has("-x --extract --get") && !args.has("-O --to-stdout --to-command") {
                extract(reader, &args, archive.as_ref(), group.members);
            }
        });
    }
}

/// Each `-C` is relative to the one before it, and holds for the members after it.
fn groups(args: &Args) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut directory = Word::new(".");
    let mut members_taken = 0;
    for (next, before) in args.values_among_operands("-C --directory") {
        if before > members_taken {
            let members = args.operands[members_taken..before].to_vec();
            groups.push(Group { directory: directory.clone(), members });
            members_taken = before;
        }
        let is_relative = next.known().is_some() && !is_absolute(next.text());
        directory = if is_relative { directory.join(next.text()) } else { next.clone() };
    }
    // BSD's tar extracts into the last directory wherever the members stand.
    let is_last_empty = members_taken == args.operands.len();
    let members = args.operands_after(if is_last_empty { 0 } else { members_taken }).to_vec();
    if !is_last_empty || groups.is_empty() || args.has("-x --extract --get") {
        groups.push(Group { directory, members });
    }
    groups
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

fn extract(reader: &mut Reader<'_>, args: &Args, archive: Option<&Word>, wanted: Vec<Word>) {
    let mut unpacking = Unpacking::new(args.value("--one-top-level"));
    unpacking.wanted = wanted;
    unpacking.keeps_old_files = args.has("-k --keep-old-files --skip-old-files");
    let stripped = args.value("--strip-components").map(|count| count.text().parse());
    unpacking.stripped_levels = stripped.clone().and_then(Result::ok).unwrap_or(0);

    unpacking.trusts_names = args.has("-P --absolute-names");

    let has_unknown_names = args.has("--transform --xform -s")
        || stripped.is_some_and(|count| count.is_err())
        || (args.has("--one-top-level") && args.value("--one-top-level").is_none());
    let is_listed = match reader.file_behind(archive.unwrap_or(&Word::new("-"))) {
        Some(file) if !has_unknown_names => unpacking.report_listed(reader, &file),
        _ => false,
    };
    if !is_listed {
        let lands_on_files =
            args.has("--overwrite --strip-components") || is_copy_of_tree(reader, archive);
        if lands_on_files && unpacking.wanted.is_empty() && !unpacking.keeps_old_files {
            reader.overwrite_within(&unpacking.directory);
        }
        if has_unknown_names || unpacking.trusts_names {
            unpacking.wanted.clear();
        }
        unpacking.report_unlisted(reader);
    }
    // A member may be a link, through which a later one is then written.
    if unpacking.trusts_names {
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
        if listed(TAR.valued, &option) {
            respelt.extend(rest.next());
        }
    }
    respelt.extend(rest);
    respelt
}
