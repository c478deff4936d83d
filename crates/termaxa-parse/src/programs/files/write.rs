//! Programs that make, fill and truncate files.

use enumset::EnumSet;

use crate::limits;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::output::{LineEnd, print_lines};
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
    program("mkfile", Parsed(mkfile)),
    program("fallocate", Edits).valued("-l -o --length --offset"),
    program("dd gdd dcfldd", Grammar(dd)),
    program("split csplit gsplit", Parsed(split))
        .valued("-a -b -C -l -n -t -f --bytes --lines --number --prefix --filter"),
];

fn mkdir(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for directory in &args.operands {
        // The parents that `-p` makes are this command's own too.
        if let Some(parent) = first_missing_parent(reader, directory) {
            reader.make_directory(&parent);
        }
        reader.make_directory(directory);
    }
}

fn first_missing_parent(reader: &Reader<'_>, path: &Word) -> Option<Word> {
    for (slash, _) in path.text().match_indices('/').take(limits::NESTING) {
        let parent = Word::new(&path.text()[..slash]);
        if slash > 0
            && reader.entry(&parent).is_none()
            && reader.names_in(&parent.join("..")).is_some()
        {
            return Some(parent);
        }
    }
    None
}

fn touch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files() {
        match reader.entry(file) {
            Some(_) => reader.chmod(file, EnumSet::empty()),
            None if args.has("-c --no-create") => {}
            None => reader.append(file, Some("")),
        }
    }
}

fn make_node(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // mknod's other operands are the device's type and numbers.
    let count = if command.name == "mknod" { 1 } else { usize::MAX };
    for file in args.files().take(count) {
        reader.edit(file);
    }
}

fn mktemp(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let template = args.operands.first().map_or("tmp.XXX", Word::text);
    let (start, end) = template.rsplit_once("XXX").unwrap_or((template, ""));
    let suffix = args.value("--suffix").map_or("", Word::text);
    let name = [start.trim_end_matches('X'), &reader.fresh_name(), end, suffix].concat();
    let path = match args.value("-p --tmpdir") {
        Some(directory) => directory.join(&name),
        None if args.operands.is_empty() || args.has("-t --tmpdir") => {
            temp_directory(reader).join(&name)
        }
        None => Word::new(name),
    };
    if !args.has("-u --dry-run") {
        if args.has("-d --directory") {
            reader.make_directory(&path);
        } else {
            reader.write(&path, Some("".into()));
        }
    }
    print_lines(reader, &[path], LineEnd::Newline);
}

fn temp_directory(reader: &Reader<'_>) -> Word {
    if let Some(directory) = reader.scope.environment.get("TMPDIR") {
        return directory.clone();
    }
    reader.world.layout().temp.first().map_or_else(Word::unknown, Word::from_path)
}

fn tee(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "", "--append");
    let input = reader.scope.stdin.clone();
    let text = if input.text.starts_with(HOLE) { None } else { Some(input.text.clone()) };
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
        if grows {
            reader.edit(file);
        } else {
            reader.write(file, None);
        }
    }
}

fn dd(reader: &mut Reader<'_>, command: Command<'_>) {
    // bash expands `~` in a word that looks like an assignment.
    let input = dd_operand(command, "if=").map(|path| reader.expand_home(&Word::new(path)));
    let output = dd_operand(command, "of=").map(|path| reader.expand_home(&Word::new(path)));
    if let Some(input) = input {
        reader.read(&input);
    }
    // dd truncates even when it appends, unless it is also told not to.
    let appends =
        has_dd_flag(command, "oflag=", "append") && has_dd_flag(command, "conv=", "notrunc");
    match output {
        Some(file) if appends => reader.edit(&file),
        Some(file) => reader.write(&file, None),
        None => {}
    }
    // A word that is decided at run time may be an `of=`.
    if command.args.iter().any(|word| word.text().starts_with(HOLE)) {
        reader.write(&Word::unknown(), None);
    }
}

/// The last value that is given for a key such as `of=`.
fn dd_operand<'a>(command: Command<'a>, key: &str) -> Option<&'a str> {
    command.args.iter().rev().find_map(|word| word.text().strip_prefix(key))
}

fn has_dd_flag(command: Command<'_>, key: &str, flag: &str) -> bool {
    let flags = dd_operand(command, key).unwrap_or_default();
    flags.split(',').any(|given| given == flag)
}

fn split(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(input) = args.files().next() {
        reader.read(input);
    }
    if let Some(filter) = args.value("--filter") {
        return reader.run_shell(filter.text(), Via::Inline);
    }
    let prefix = match command.name {
        "csplit" => args.value("-f --prefix").map_or("xx", Word::text),
        _ => args.operands.get(1).map_or("x", Word::text),
    };
    reader.edit(&Word::new(format!("{prefix}{NAME_HOLE}")));
}

/// The first operand is the size.
fn mkfile(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files_after(1) {
        reader.write(file, None);
    }
}
