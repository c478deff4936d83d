//! Programs that only report on files or on the machine, and what they print where that is useful.

use super::{base_name, print_lines};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::{Word, limits};

const LISTS: Does = Parsed(|reader, _, args| args.files(0).for_each(|file| reader.list(file)));
const PRINTS_NAME: Does = Grammar(|reader, _| print_lines(reader, &[Word::new(NAME_HOLE)], false));

pub(super) const PROGRAMS: &[Program] = &[
    program("ls gls eza exa lsd vdir", Parsed(ls)).valued("-I -w --ignore --hide --ignore-glob"),
    program("tree", LISTS).valued("-L -I -P -H -T --filelimit").options(&[("-o", Opt::Writes)]),
    program("stat gstat", LISTS).valued("-c --format --printf"),
    program("du gdu dust df duf file namei lsattr getfacl getfattr getcap mdls pathchk", LISTS),
    program("basename", Parsed(basename)).valued("-s --suffix"),
    program("dirname", Parsed(dirname)),
    program("realpath grealpath readlink greadlink", Parsed(realpath)),
    program("date gdate", Parsed(date)).valued("-d -f -r -v -s --date --file --reference --set"),
    program("seq gseq", Grammar(seq)),
    program("whoami logname id uname arch nproc uuidgen hostid", PRINTS_NAME),
    program("hostname", Parsed(hostname)),
    program("which", Parsed(which)),
    program("man", Nothing).options(&[("-P --pager", Opt::Runs)]),
    program(
        "whereis whatis apropos info tldr locate plocate mdfind printenv locale getconf \
         getent groups users who w last lastlog tty stty tput clear reset uptime cal ncal sleep \
         usleep yes expr bc dc factor jot sync getopt lsb_release sw_vers system_profiler ioreg \
         lscpu lsmem lsusb lspci lsmod lshw lsns nvidia-smi neofetch fastfetch fc-list fc-match \
         infocmp dircolors pbcopy pbpaste xclip xsel wl-copy wl-paste notify-send say afplay \
         logger figlet cowsay",
        Nothing,
    ),
];

fn ls(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let here = [Word::new(".")];
    let paths = if args.operands.is_empty() { &here } else { &args.operands[..] };
    paths.iter().for_each(|path| reader.list(path));
    let is_bare = |(name, _): &(String, _)| crate::text::listed("-1 -a -A -d -t -r -S -U -v", name);
    if command.name != "ls" || !args.options.iter().all(is_bare) {
        return;
    }
    let mut lines = Vec::new();
    for path in paths {
        if args.has("-d") || !reader.is_directory(path) && path.known().is_some() {
            lines.push(path.clone());
        } else if let Some(names) = reader.looks_closely().then(|| reader.names_in(path)).flatten()
        {
            let is_shown = |name: &Word| args.has("-a -A") || !name.text().starts_with('.');
            lines.extend(names.into_iter().filter(is_shown));
        } else {
            // A hole stands for the whole of a line, so a path with one is printed as it is.
            lines.push(if path.known().is_none() { path.clone() } else { Word::unknown() });
        }
    }
    if lines.len() <= limits::EXPANSION {
        print_lines(reader, &lines, false);
    }
}

fn basename(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let takes_many = args.has("-a -s --multiple --suffix");
    let suffix = if takes_many { args.value("-s --suffix") } else { args.operands.get(1) };
    let name = |path| {
        let name = base_name(path);
        let stem = suffix.and_then(|suffix| name.strip_suffix(suffix.text()));
        Word::new(stem.filter(|stem| !stem.is_empty()).unwrap_or(name))
    };
    let paths = args.operands.iter().take(if takes_many { usize::MAX } else { 1 });
    print_lines(reader, &paths.map(name).collect::<Vec<_>>(), args.has("-z --zero"));
}

fn dirname(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let parent = |path: &Word| match path.text().trim_end_matches('/').rsplit_once('/') {
        // The last name may hide more directories.
        Some((parent, name)) if name.contains(HOLE) => Word::new(format!("{parent}/{HOLE}")),
        None if path.text().contains(HOLE) => Word::unknown(),
        Some(("", _)) => Word::new("/"),
        Some((parent, _)) => Word::new(parent),
        None => Word::new(if path.text().starts_with('/') { "/" } else { "." }),
    };
    print_lines(reader, &args.operands.iter().map(parent).collect::<Vec<_>>(), args.has("-z"));
}

fn realpath(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    args.files(0).for_each(|file| reader.list(file));
    let resolves = command.name.ends_with("realpath") || args.has("-f -e -m --canonicalize");
    if resolves && !args.has("--relative-to --relative-base -s --no-symlinks") {
        let real = |path| reader.path(path).map_or_else(|| reader.absolute(path), Word::from_path);
        let paths: Vec<_> = args.operands.iter().map(real).collect();
        print_lines(reader, &paths, args.has("-z --zero"));
    }
}

fn which(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let installed = |name: &Word| Word::new(format!("{HOLE}/bin/{}", name.text()));
    print_lines(reader, &args.operands.iter().map(installed).collect::<Vec<_>>(), false);
}

fn date(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let sets = args.operand(0).starts_with(|c: char| c.is_ascii_digit()) && !args.has("-j");
    if sets || args.has("-s --set") {
        return ChangesSystem.report(reader, command, args);
    }
    print_lines(reader, &[Word::new(NAME_HOLE)], false);
}

fn seq(reader: &mut Reader<'_>, command: Command<'_>) {
    let numbers: Option<Vec<u16>> = command.args.iter().map(|n| n.text().parse().ok()).collect();
    let lines = match numbers.as_deref() {
        Some(&[last]) if last <= 16 => (1..=last).map(|n| Word::new(n.to_string())).collect(),
        Some(&[first, last]) if last.saturating_sub(first) < 16 && first <= last => {
            (first..=last).map(|n| Word::new(n.to_string())).collect()
        }
        _ => vec![Word::new(NAME_HOLE)],
    };
    print_lines(reader, &lines, false);
}

fn hostname(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.is_empty() { PRINTS_NAME } else { ChangesSystem }
        .report(reader, command, args);
}
