//! Programs that look at processes and the network, and those that send signals.

use crate::model::word::{OWN_PID, show};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::text::{host_of, listed};
use crate::{Act, Word};

const SIGNALS: Does =
    Parsed(|reader, command, args| signal(reader, false, command.name, &args.operands));

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "ps pstree pgrep pidof pidwait procs top htop btop atop iotop lsof pmap pwdx free vmstat \
         vm_stat iostat mpstat pidstat sar netstat sockstat ipcs sensors",
        Nothing,
    ),
    program("kill", Grammar(kill)),
    program("pkill killall", Grammar(kill_by_name)),
    program("killall5 xkill skill kill-port fkill renice", SIGNALS),
    program("fuser", Nothing).options(&[("-k --kill", Opt::Instead(SIGNALS))]),
    program("ss", Nothing).options(&[("-K --kill", Opt::Instead(SIGNALS))]),
    program("dmesg", Nothing)
        .options(&[("-c -C --clear --read-clear", Opt::Instead(ChangesSystem))]),
    program("ping ping6 traceroute tracepath mtr dig host nslookup drill whois", Parsed(reach))
        .valued("-c -i -t -w -W -s -m -p"),
];

fn signal(reader: &mut Reader<'_>, own: bool, program: &str, names: &[Word]) {
    let process = if names.is_empty() { program.to_owned() } else { Word::list(names) };
    reader.effect(Act::Signal { own, process });
}

fn kill(reader: &mut Reader<'_>, command: Command<'_>) {
    // Only the first word can be the signal: in `kill -9 -1`, the second is every process.
    let (name, processes) = match command.args {
        [option, name, rest @ ..] if listed("-s -n --signal", option.text()) => (name.text(), rest),
        [first, rest @ ..] if first.text().starts_with('-') => (&first.text()[1..], rest),
        all => ("TERM", all),
    };
    if listed("0 l L -list -table", name) {
        return;
    }
    for process in processes.iter().filter(|process| process.text() != "--") {
        let own = process.text().trim_start_matches('-').split_whitespace().all(is_own);
        let shown = if own { Word::from(&*process.written()) } else { process.clone() };
        signal(reader, own, command.name, &[shown]);
    }
}

fn is_own(process: &str) -> bool {
    process.starts_with('%') || process.chars().all(|c| c == OWN_PID)
}

fn kill_by_name(reader: &mut Reader<'_>, command: Command<'_>) {
    if command.args.first().is_some_and(|first| listed("-0 -l --list", first.text())) {
        return;
    }
    let is_signal = |word: &&Word| {
        let name = word.text().strip_prefix('-').unwrap_or_default();
        name.len() > 2 && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
    };
    let words: Vec<_> = command.args.iter().filter(|word| !is_signal(word)).cloned().collect();
    let args = Args::parse(&words, "-P --parent --signal");
    if args.operands.iter().any(|name| name.text().contains("termaxa")) {
        reader.effect(Act::Gate { restores: false, what: command.name.to_owned() });
    }
    let own = args.value("-P --parent").is_some_and(|parent| is_own(parent.text()));
    signal(reader, own, command.name, &args.operands);
}

fn reach(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(host) = args.files(0).find(|word| !word.text().starts_with(['+', '@'])) {
        reader.effect(Act::Network { host: show(host_of(host.text())).into_owned() });
    }
}
