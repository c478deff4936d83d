//! Programs that change a file's mode, owner or attributes.

use enumset::EnumSet;

use crate::programs::args::Args;
use crate::programs::effects::manner_if;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Program, program};
use crate::programs::words::has_word;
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

fn change_all<'a>(
    reader: &mut Reader<'_>,
    files: impl Iterator<Item = &'a Word>,
    manner: EnumSet<Manner>,
) {
    for file in files {
        reader.chmod(file, manner);
    }
}

fn recursion(args: &Args) -> EnumSet<Manner> {
    manner_if(args.has("-R --recursive"), Manner::Recursive)
}

fn chmod(reader: &mut Reader<'_>, command: Command<'_>) {
    let (modes, rest): (Vec<_>, Vec<_>) = command.args.iter().cloned().partition(is_dashed_mode);
    let args = Args::abbreviated(&rest, "--reference", "--recursive");
    let has_operand = modes.is_empty() && !args.has("--reference -N");
    let mode = if has_operand { args.operand(0) } else { modes.first().map_or("", Word::text) };
    let is_extreme = args.has("-R --recursive") && (locks_out(mode) || lets_everyone_in(mode));
    if raises_privilege(mode) {
        reader.effect(Act::Privilege);
    }
    let first_file = if has_operand { 1 } else { 0 };
    for file in args.files_after(first_file) {
        // Shutting one directory shuts all that it holds.
        let is_unbounded = is_extreme || (locks_out(mode) && reader.is_directory(file));
        reader.chmod(file, recursion(&args) | manner_if(is_unbounded, Manner::Unbounded));
    }
}

/// `-w` and `-rwx` are modes, though they look like options.
fn is_dashed_mode(word: &Word) -> bool {
    let Some(rest) = word.text().strip_prefix('-') else { return false };
    rest.starts_with(['r', 'w', 'x', 'X', 's', 't'])
}

/// One change in a symbolic mode, such as `go-w`.
struct ModeChange<'a> {
    who: &'a str,
    operator: &'a str,
    permissions: &'a str,
}

impl ModeChange<'_> {
    fn grants(&self, permission: char) -> bool {
        self.operator != "-" && self.permissions.contains(permission)
    }

    /// Whether a permission, which any of `letters` names, is held after this change.
    fn leaves(&self, letters: &[char], was_held: bool) -> bool {
        let is_named = self.permissions.contains(letters);
        match self.operator {
            "+" => was_held || is_named,
            "-" => was_held && !is_named,
            _ => is_named,
        }
    }
}

/// The changes in a symbolic mode: `u+x-w,o=` has three.
fn changes_in(mode: &str) -> Vec<ModeChange<'_>> {
    const OPERATORS: [char; 3] = ['+', '-', '='];
    let mut changes = Vec::new();
    for clause in mode.split(',') {
        let mut parts = clause.split(OPERATORS);
        let who = parts.next().unwrap_or_default();
        for (operator, permissions) in clause.matches(OPERATORS).zip(parts) {
            changes.push(ModeChange { who, operator, permissions });
        }
    }
    changes
}

/// Whether the owner could no longer read a tree, or enter its directories.
fn locks_out(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o500 != 0o500;
    }
    let mut can_read = true;
    let mut can_enter = true;
    for change in changes_in(mode) {
        if change.who.is_empty() || change.who.contains(['u', 'a']) {
            can_read = change.leaves(&['r'], can_read);
            can_enter = change.leaves(&['x', 'X'], can_enter);
        }
    }
    !can_read || !can_enter
}

fn lets_everyone_in(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o002 != 0,
        Err(_) => changes_in(mode)
            .iter()
            .any(|change| change.who.contains(['o', 'a']) && change.grants('w')),
    }
}

/// Whether a mode sets the set-user-id bit.
pub(super) fn raises_privilege(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o4000 != 0,
        Err(_) => changes_in(mode).iter().any(|change| change.who != "g" && change.grants('s')),
    }
}

fn chown(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::abbreviated(command.args, "--reference --from -t -u", "--recursive");
    let owner = args.operand(0).split([':', '.']).next().unwrap_or_default();
    let locks_out = args.has("-R --recursive") && listed("root 0 nobody", owner);
    let manner = recursion(&args) | manner_if(locks_out, Manner::Unbounded);
    let has_owner_operand = !args.has("--reference -t -u");
    let first_file = if has_owner_operand { 1 } else { 0 };
    change_all(reader, args.files_after(first_file), manner);
}

/// Linux's chattr takes flags such as `+i`, and BSD's chflags takes them by name as its first operand.
fn chattr(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut operands = command.args.iter().filter(|word| !word.text().starts_with(['+', '-', '=']));
    let mut freezes = command.args.iter().any(makes_unchangeable);
    if command.name == "chflags" {
        let flags = operands.next().map_or("", Word::text);
        freezes |= listed("uchg schg uappnd sappnd", flags);
    }
    let is_recursive = has_word(command.args, "-R");
    let manner = manner_if(is_recursive, Manner::Recursive)
        | manner_if(is_recursive && freezes, Manner::Unbounded);
    change_all(reader, operands, manner);
}

/// Whether a chattr flag makes files immutable or append-only.
fn makes_unchangeable(flag: &Word) -> bool {
    flag.text().starts_with(['+', '=']) && flag.text().contains(['i', 'a'])
}

fn set_attributes(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    change_all(reader, args.files(), recursion(args));
}

fn setcap(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.effect(Act::Privilege);
    change_all(reader, args.operands.last().into_iter(), EnumSet::empty());
}

fn xattr(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // Before the files, `-w` takes a name and a value, and `-d` a name.
    let first_file = if args.has("-w") {
        2
    } else if args.has("-d") {
        1
    } else if args.has("-c") {
        0
    } else {
        return super::listing::list(reader, command, args);
    };
    change_all(reader, args.files_after(first_file), manner_if(args.has("-r"), Manner::Recursive));
}
