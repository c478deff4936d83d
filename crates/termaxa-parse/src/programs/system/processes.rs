//! Programs that look at processes and the network, and those that send signals.

use super::own_processes::{are_named_own, are_ports_own, is_own, lsof, pgrep};
use crate::programs::args::Args;
use crate::programs::effects::contact;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::programs::words::starts_with_word;
use crate::reader::Reader;
use crate::text::{host_of, listed};
use crate::{Act, Word};

const SIGNALS: Does = Parsed(|reader, command, args| {
    reader.effect(Act::Signal { own: false, process: describe_targets(command, args) });
});

/// For `kill-port 3000`, and `fuser -k 3000/tcp`.
const SIGNALS_ON_PORTS: Does = Parsed(|reader, command, args| {
    // To `fuser`, a bare number is the name of a file.
    let names_ports = command.first_name() != "fuser"
        || args.operands.iter().all(|operand| operand.text().ends_with("/tcp"));
    let own = names_ports && are_ports_own(reader, &args.operands);
    reader.effect(Act::Signal { own, process: describe_targets(command, args) });
});

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "ps pstree pidof pidwait procs top htop btop atop iotop pmap pwdx free vmstat \
         vm_stat iostat mpstat pidstat sar netstat sockstat ipcs sensors",
        Nothing,
    ),
    program("pgrep", Grammar(pgrep)),
    program("lsof", Grammar(lsof)),
    program("kill-port", SIGNALS_ON_PORTS),
    program("kill", Grammar(kill)),
    program("pkill killall", Grammar(kill_by_name)),
    program("killall5 xkill skill fkill renice", SIGNALS),
    program("fuser", Nothing).options(&[("-k --kill", Opt::Instead(SIGNALS_ON_PORTS))]),
    program("ss", Nothing).options(&[("-K --kill", Opt::Instead(SIGNALS))]),
    program("dmesg", Nothing)
        .options(&[("-c -C --clear --read-clear", Opt::Instead(ChangesSystem))]),
    program(
        "ping ping6 traceroute tracepath mtr dig host nslookup drill whois",
        Parsed(probe_host),
    )
    .valued("-c -i -t -w -W -s -m -p"),
];

/// The processes as the operands name them, or else the program's own name.
fn describe_targets(command: Command<'_>, args: &Args) -> String {
    if args.operands.is_empty() { command.name.to_owned() } else { Word::list(&args.operands) }
}

fn kill(reader: &mut Reader<'_>, command: Command<'_>) {
    // Only the first word can be the signal: in `kill -9 -1`, the second is every process.
    let (signal, processes) = match command.args {
        [option, name, rest @ ..] if listed("-s -n --signal", option.text()) => (name.text(), rest),
        [first, rest @ ..] if first.text().starts_with('-') => (&first.text()[1..], rest),
        all => ("TERM", all),
    };
    // Signal 0 only tests that a process exists, and the others list the signals.
    if listed("0 l L -list -table", signal) {
        return;
    }
    for process in processes.iter().filter(|process| process.text() != "--") {
        let own = process.text().split_whitespace().all(|id| is_own(reader, id));
        let shown = if own { Word::from(&*process.written()) } else { process.clone() };
        reader.effect(Act::Signal { own, process: shown.to_string() });
    }
}

fn kill_by_name(reader: &mut Reader<'_>, command: Command<'_>) {
    if starts_with_word(command.args, "-0 -l --list") {
        return;
    }
    let mut words = command.args.to_vec();
    words.retain(|word| !is_signal_option(word));
    let args = Args::parse(&words, "-P --parent --signal");
    if args.operands.iter().any(|name| name.text().contains("termaxa")) {
        reader.effect(Act::Gate { restores: false, what: command.name.to_owned() });
    }
    let own = match args.value("-P --parent") {
        Some(parent) => is_own(reader, parent.text()),
        None => are_named_own(reader, &args),
    };
    reader.effect(Act::Signal { own, process: describe_targets(command, &args) });
}

/// Whether a word names a signal, as `-STOP` does, whose letters must not be taken for options.
fn is_signal_option(word: &Word) -> bool {
    let name = word.text().strip_prefix('-').unwrap_or_default();
    name.len() > 2 && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
}

fn probe_host(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(host) = args.files().find(|word| !word.text().starts_with(['+', '@'])) {
        contact(reader, host_of(host.text()));
    }
}
