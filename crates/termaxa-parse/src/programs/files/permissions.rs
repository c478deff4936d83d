//! Programs that change a file's mode, owner or attributes.

use enumset::EnumSet;

use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Program, manner_if, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Manner, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("chmod gchmod", Grammar(chmod)),
    program("chown chgrp gchown chcon", Grammar(chown)),
    program("chattr chflags", Grammar(chattr)),
    program("setfacl setfattr restorecon", Parsed(set_attributes))
        .valued("-m -M -x -X -n -v --modify --remove --set --name --value"),
    program("setcap", Parsed(setcap)),
    program("xattr", Parsed(xattr)),
];

fn apply<'a>(reader: &mut Reader<'_>, files: impl Iterator<Item = &'a Word>, how: EnumSet<Manner>) {
    files.for_each(|file| reader.chmod(file, how));
}

fn recursion(args: &Args) -> EnumSet<Manner> {
    manner_if(args.has("-R --recursive"), Manner::Recursive)
}

fn chmod(reader: &mut Reader<'_>, command: Command<'_>) {
    // `-w` and `-rwx` are modes, though they look like options.
    let is_mode = |text: &str| {
        text.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c| "rwxXst".contains(c)))
    };
    let (modes, rest): (Vec<_>, Vec<_>) =
        command.args.iter().cloned().partition(|word| is_mode(word.text()));
    let args = Args::abbreviated(&rest, "--reference", "--recursive");
    let has_operand = modes.is_empty() && !args.has("--reference -N");
    let mode = if has_operand { args.operand(0) } else { modes.first().map_or("", Word::text) };
    let is_extreme = args.has("-R --recursive") && (locks_out(mode) || lets_everyone_in(mode));
    if raises_privilege(mode) {
        reader.effect(Act::Privilege);
    }
    for file in args.files(usize::from(has_operand)) {
        // Shutting one directory shuts all that it holds.
        let is_unbounded = is_extreme || locks_out(mode) && reader.is_directory(file);
        reader.chmod(file, recursion(&args) | manner_if(is_unbounded, Manner::Unbounded));
    }
}

/// Each action of a symbolic mode: whom it is for, its operator and its permissions.
fn actions(mode: &str) -> impl Iterator<Item = (&str, char, &str)> {
    mode.split(',').flat_map(|clause| {
        let is_operator = |c| "+-=".contains(c);
        let who = clause.split(is_operator).next().unwrap_or_default();
        let operators = clause.chars().filter(move |&c| is_operator(c));
        operators.zip(clause.split(is_operator).skip(1)).map(move |(op, bits)| (who, op, bits))
    })
}

/// Whether the owner could no longer read a tree, or enter its directories.
fn locks_out(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o500 != 0o500;
    }
    let for_owner = actions(mode).filter(|(who, ..)| who.is_empty() || who.contains(['u', 'a']));
    let (reads, enters) = for_owner.fold((true, true), |(reads, enters), (_, op, bits)| {
        let after = |had: bool, named: bool| match op {
            '+' => had || named,
            '-' => had && !named,
            _ => named,
        };
        (after(reads, bits.contains('r')), after(enters, bits.contains(['x', 'X'])))
    });
    !(reads && enters)
}

fn lets_everyone_in(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o002 != 0,
        Err(_) => actions(mode)
            .any(|(who, op, bits)| who.contains(['o', 'a']) && op != '-' && bits.contains('w')),
    }
}

/// Whether a mode sets the set-user-id bit.
pub(super) fn raises_privilege(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o4000 != 0,
        Err(_) => {
            actions(mode).any(|(who, op, bits)| who != "g" && op != '-' && bits.contains('s'))
        }
    }
}

fn chown(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "--reference --from -t -u", "--recursive");
    let owner = args.operand(0).split([':', '.']).next().unwrap_or_default();
    let locks_out = args.has("-R --recursive") && listed("root 0 nobody", owner);
    let manner = recursion(&args) | manner_if(locks_out, Manner::Unbounded);
    apply(reader, args.files(usize::from(!args.has("--reference -t -u"))), manner);
}

fn chattr(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_flag = |word: &&Word| word.text().starts_with(['+', '-', '=']);
    let mut operands = command.args.iter().filter(|word| !is_flag(word));
    let named = (command.name == "chflags").then(|| operands.next()).flatten();
    let freezes = named.is_some_and(|flags| listed("uchg schg uappnd sappnd", flags.text()))
        || command.args.iter().map(Word::text).any(|flags| {
            flags.strip_prefix(['+', '=']).is_some_and(|flags| flags.contains(['i', 'a']))
        });
    let is_recursive = command.args.iter().any(|word| word.text() == "-R");
    let manner = manner_if(is_recursive, Manner::Recursive)
        | manner_if(is_recursive && freezes, Manner::Unbounded);
    apply(reader, operands, manner);
}

fn set_attributes(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    apply(reader, args.files(0), recursion(args));
}

fn setcap(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.effect(Act::Privilege);
    apply(reader, args.operands.last().into_iter(), EnumSet::empty());
}

fn xattr(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let first_file = match () {
        () if args.has("-w") => 2,
        () if args.has("-d") => 1,
        () if args.has("-c") => 0,
        () => return args.files(0).for_each(|file| reader.list(file)),
    };
    apply(reader, args.files(first_file), manner_if(args.has("-r"), Manner::Recursive));
}
