//! Programs that run a command as another user or under another root.

use super::environment::export_leading;
use super::run_or_start_shell;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::words::with_program;
use crate::reader::Reader;
use crate::{Act, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("sudo sudoedit doas pkexec run0 gsudo", Does::Grammar(sudo)),
    program("su runuser", Does::Grammar(su)),
    program("gosu su-exec setuidgid", Does::Grammar(run_as_user)),
    program("chroot", Does::Grammar(chroot)),
    program("nsenter systemd-run", Does::Grammar(run_elsewhere)),
    program("unshare", Does::Grammar(unshare)),
];

fn sudo(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(
        command.args,
        "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -r \
         --role -t --type -T --command-timeout -U --other-user",
    );
    if args.has("-l --list -V --version") || (args.operands.is_empty() && args.has("-k -K")) {
        return;
    }
    reader.effect(Act::Privilege);
    if args.has("-i --login") {
        reader.scope.directory = Word::unknown();
    }
    for directory in args.values("-D --chdir") {
        reader.change_directory(directory);
    }
    let words = export_leading(reader, &args.operands);
    if command.name == "sudoedit" || args.has("-e --edit") {
        for file in words {
            reader.edit(file);
        }
    } else if args.has("-s --shell -i --login") {
        run_or_start_shell(reader, words);
    } else {
        reader.run(words);
    }
}

fn su(reader: &mut Reader<'_>, command: Command<'_>) {
    const VALUED: &str = "-c --command --session-command -s --shell -g --group -G -u --user -w";
    reader.effect(Act::Privilege);
    let leading = Args::leading(command.args, VALUED);
    if leading.has("-u --user") {
        return reader.run(&leading.operands);
    }
    let args = Args::parse(command.args, VALUED);
    if args.has("-l --login") || args.operand(0) == "-" {
        reader.scope.directory = Word::unknown();
    }
    match args.value("-c --command --session-command") {
        Some(text) => reader.run_shell(text.text(), Via::Inline),
        None => {
            // What follows the user's name is handed to that user's shell.
            let after_user = args.files().skip(1).cloned();
            reader.run(&with_program("sh", &after_user.collect::<Vec<_>>()));
        }
    }
}

fn chroot(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "--userspec --groups");
    let Some((root, words)) = args.operands.split_first() else { return };
    reader.effect(Act::Privilege);
    if root.text() == "/" {
        reader.change_directory(root);
        run_or_start_shell(reader, words);
    } else {
        reader.on_host(root, |reader| run_or_start_shell(reader, words));
    }
}

/// The first argument is the user, and the rest is the command.
fn run_as_user(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.effect(Act::Privilege);
    reader.run(command.args.get(1..).unwrap_or_default());
}

/// Runs a command in another process's namespaces, or as a service.
fn run_elsewhere(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.effect(Act::Privilege);
    let args = Args::leading(command.args, "-t --target --unit --property");
    run_or_start_shell(reader, &args.operands);
}

fn unshare(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-S -G -R --root -w --wd --propagation");
    for directory in args.values("-w --wd") {
        reader.change_directory(directory);
    }
    run_or_start_shell(reader, &args.operands);
}
