//! Programs that make, fill and truncate files.

use crate::limits::NESTING;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::{Edits, Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("mkdir gmkdir mkdirp", Parsed(mkdir)).valued("-m --mode"),
    program("touch gtouch", Parsed(touch)).valued("-d -r -t -A --date --reference --time"),
    program("mkfifo mknod", Parsed(make_node)).valued("-m --mode"),
    program("mktemp gmktemp", Parsed(mktemp)).valued("-p --suffix"),
    program("tee gtee sponge", Grammar(tee)),
    program("truncate gtruncate", Grammar(truncate)),
    program(
        "mkfile",
        Parsed(|reader, _, args| args.files(1).for_each(|file| reader.write(file, None))),
    ),
    program("fallocate", Edits).valued("-l -o --length --offset"),
    program("dd gdd dcfldd", Grammar(dd)),
    program("split csplit gsplit", Parsed(split))
        .valued("-a -b -C -l -n -t -f --bytes --lines --number --prefix --filter"),
];

fn mkdir(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for directory in &args.operands {
        // The parents that `-p` makes are this command's own too.
        let text = directory.text();
        let parents = text.match_indices('/').map(|(at, _)| Word::new(&text[..at]));
        let is_new = |parent: &Word| {
            reader.entry(parent).is_none()
                && reader.names_in(&parent.join("..")).is_some()
                && !parent.text().is_empty()
        };
        let first_new = parents.take(NESTING).find(is_new);
        first_new.iter().for_each(|parent| reader.make_directory(parent));
        reader.make_directory(directory);
    }
}

fn touch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files(0) {
        match reader.entry(file) {
            Some(_) => reader.chmod(file, enumset::EnumSet::empty()),
            None if args.has("-c --no-create") => {}
            None => reader.append(file, Some("")),
        }
    }
}

fn make_node(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let count = if command.name == "mknod" { 1 } else { usize::MAX };
    args.files(0).take(count).for_each(|file| reader.edit(file));
}

fn mktemp(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let template = args.operands.first().map_or("tmp.XXX", Word::text);
    let (start, end) = template.rsplit_once("XXX").unwrap_or((template, ""));
    let suffix = args.value("--suffix").map_or("", Word::text);
    let name = [start.trim_end_matches('X'), &reader.fresh_name(), end, suffix].concat();
    let usual = || {
        let first = reader.world.layout().temp.first().map(Word::from_path);
        reader.scope.environment.get("TMPDIR").cloned().or(first).unwrap_or_else(Word::unknown)
    };
    let path = match args.value("-p --tmpdir") {
        Some(directory) => directory.join(&name),
        None if args.operands.is_empty() || args.has("-t --tmpdir") => usual().join(&name),
        None => Word::new(name),
    };
    if args.has("-d --directory") && !args.has("-u --dry-run") {
        reader.make_directory(&path);
    } else if !args.has("-u --dry-run") {
        reader.write(&path, Some("".into()));
    }
    print_lines(reader, &[path], false);
}

fn tee(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--append");
    let input = reader.scope.stdin.clone();
    let text = Some(input.text.clone()).filter(|text| !text.starts_with(HOLE));
    for file in &args.operands {
        if args.has("-a --append") {
            reader.append(file, text.as_deref());
        } else {
            reader.write(file, text.clone());
        }
    }
    reader.stdout = input;
}

fn truncate(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "-s -r --size --reference", "--no-create");
    let grows =
        args.value("-s --size").is_some_and(|size| size.text().starts_with(['+', '>', '%']));
    for file in &args.operands {
        if grows { reader.edit(file) } else { reader.write(file, None) }
    }
}

fn dd(reader: &mut Reader<'_>, command: Command<'_>) {
    let operand = |key| command.args.iter().rev().find_map(|word| word.text().strip_prefix(key));
    let has = |key, flag| operand(key).is_some_and(|flags| flags.split(',').any(|f| f == flag));
    // bash expands `~` in a word that looks like an assignment.
    let file = |key| operand(key).map(|path| reader.expand_home(&Word::new(path)));
    let (input, output) = (file("if="), file("of="));
    input.iter().for_each(|file| reader.read(file));
    match output {
        Some(file) if has("oflag=", "append") && has("conv=", "notrunc") => reader.edit(&file),
        Some(file) => reader.write(&file, None),
        None => {}
    }
    if command.args.iter().any(|word| word.text().starts_with(HOLE)) {
        reader.write(&Word::unknown(), None);
    }
}

fn split(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    args.files(0).take(1).for_each(|file| reader.read(file));
    if let Some(filter) = args.value("--filter") {
        return reader.run_shell(filter.text(), Via::Inline);
    }
    let prefix = match command.name {
        "csplit" => args.value("-f --prefix").map_or("xx", Word::text),
        _ => args.operands.get(1).map_or("x", Word::text),
    };
    reader.edit(&Word::new(format!("{prefix}{NAME_HOLE}")));
}
