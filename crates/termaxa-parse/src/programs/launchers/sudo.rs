//! Programs that run a command as another user or under another root.

use super::environment::export_leading;
use super::run_or_prompt;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::Reader;
use crate::{Act, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("sudo sudoedit doas pkexec run0 gsudo", Does::Grammar(sudo)),
    program("su runuser", Does::Grammar(su)),
    program(
        "gosu su-exec setuidgid",
        Does::Grammar(|reader, command| {
            reader.effect(Act::Privilege);
            reader.run(command.args.get(1..).unwrap_or_default());
        }),
    ),
    program("chroot", Does::Grammar(chroot)),
    program(
        "nsenter systemd-run",
        Does::Grammar(|reader, command| {
            reader.effect(Act::Privilege);
            run_or_prompt(
                reader,
                &Args::leading(command.args, "-t --target --unit --property").operands,
            );
        }),
    ),
    program(
        "unshare",
        Does::Grammar(|reader, command| {
            let args = Args::leading(command.args, "-S -G -R --root -w --wd --propagation");
            args.values("-w --wd").for_each(|directory| reader.change_directory(directory));
            run_or_prompt(reader, &args.operands);
        }),
    ),
];

fn sudo(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(
        command.args,
        "-u --user -g --group -h --host -p --prompt -C --close-from \
        -D --chdir -R --chroot -r --role -t --type -T --command-timeout -U --other-user",
    );
    if args.has("-l --list -V --version") || args.operands.is_empty() && args.has("-k -K") {
        return;
    }
    reader.effect(Act::Privilege);
    if args.has("-i --login") {
        reader.scope.directory = Word::unknown();
    }
    args.values("-D --chdir").for_each(|directory| reader.change_directory(directory));
    let words = export_leading(reader, &args.operands);
    if command.name == "sudoedit" || args.has("-e --edit") {
        words.iter().for_each(|file| reader.edit(file));
    } else if args.has("-s --shell -i --login") {
        run_or_prompt(reader, words);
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
            let after_user =
                args.operands.iter().filter(|word| word.text() != "-").skip(1).cloned();
            reader.run(&[Word::new("sh")].into_iter().chain(after_user).collect::<Vec<_>>());
        }
    }
}

fn chroot(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "--userspec --groups");
    let Some((root, words)) = args.operands.split_first() else { return };
    reader.effect(Act::Privilege);
    if root.text() == "/" {
        reader.change_directory(root);
        run_or_prompt(reader, words);
    } else {
        reader.on_host(root, |reader| run_or_prompt(reader, words));
    }
}
