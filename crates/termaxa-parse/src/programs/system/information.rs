//! Programs that only report on the machine, the time or the user, and what they print.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::output::{LineEnd, print_lines, print_unknown_name};
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::{Act, Word};

const PRINTS_NAME: Does = Grammar(|reader, _| print_unknown_name(reader));

pub(super) const PROGRAMS: &[Program] = &[
    program("date gdate", Parsed(date)).manual(&inspectors::DATE),
    program("seq gseq", Grammar(seq)),
    program("whoami logname id uname nproc uuidgen hostid", PRINTS_NAME),
    program("arch", Parsed(arch))
        .single_dash()
        .valued("-arch -d -e")
        .flags("-32 -64 -c -arm64 -arm64e -x86_64 -x86_64h -i386")
        .leading(),
    program("hostname", Parsed(hostname)),
    program("which", Parsed(which)),
    program("man", Nothing).options(&[("-P --pager", Opt::Runs)]),
    program(
        "whereis whatis apropos info tldr locate plocate mdfind printenv locale getconf \
         getent groups users who w last lastlog tty stty tput clear reset uptime cal ncal sleep \
         usleep yes expr bc dc factor jot sync getopt lsb_release sw_vers system_profiler ioreg \
         lscpu lsmem lsusb lspci lsmod lsns neofetch fastfetch fc-list fc-match \
         infocmp dircolors pbcopy pbpaste xclip xsel wl-copy wl-paste notify-send say afplay \
         logger figlet cowsay",
        Nothing,
    ),
    program("lshw", Nothing).single_dash().options(&[("-dump", Opt::Writes)]),
    program("nvidia-smi", Parsed(nvidia_smi))
        .single_dash()
        .options(&[("-f --filename --debug", Opt::Writes)]),
    // This is macOS's, for the system's log.
    program("log", ChangesSystem).subcommands(&[program("show stream stats help", Nothing)]),
];

/// The options by which `nvidia-smi` changes or resets a GPU.
const GPU_CHANGES: &str = "-r --gpu-reset -pm --persistence-mode -pl --power-limit -e --ecc-config \
    -p --reset-ecc-errors -c --compute-mode -dm --driver-model -fdm --force-driver-model --gom \
    -ac --applications-clocks -rac --reset-applications-clocks -lgc --lock-gpu-clocks \
    -rgc --reset-gpu-clocks -lmc --lock-memory-clocks -rmc --reset-memory-clocks \
    -am --accounting-mode -caa --clear-accounted-apps -mig --multi-instance-gpu";
/// Those by which its `mig` makes or destroys a part of one.
const GPU_PART_CHANGES: &str = "-cgi --create-gpu-instance -dgi --destroy-gpu-instance \
    -cci --create-compute-instance -dci --destroy-compute-instance";

fn nvidia_smi(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let changes = match command.args.first().map(Word::text) {
        Some("mig") => args.has(GPU_PART_CHANGES),
        Some(first) if first.starts_with('-') => args.has(GPU_CHANGES),
        // The other subcommands give other meanings to the same letters, as in `dmon -c 1`.
        _ => false,
    };
    if changes {
        // Its options say what it does, so they are shown as well.
        reader.effect(Act::System { what: format!("nvidia-smi {}", Word::list(command.args)) });
    }
}

/// On macOS, it also runs a program as another architecture.
fn arch(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.operands.is_empty() { print_unknown_name(reader) } else { reader.run(&args.operands) }
}

fn which(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let mut paths = Vec::new();
    for name in &args.operands {
        paths.push(Word::new(format!("{HOLE}/bin/{}", name.text())));
    }
    print_lines(reader, &paths, LineEnd::Newline);
}

fn date(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let sets_clock = args.operand(0).starts_with(|c: char| c.is_ascii_digit()) && !args.has("-j");
    if sets_clock || args.has("-s --set") {
        return ChangesSystem.report(reader, command, args);
    }
    print_unknown_name(reader);
}

/// A short range is printed exactly, so that a loop over it is read once for each number.
fn seq(reader: &mut Reader<'_>, command: Command<'_>) {
    const MAX_NUMBERS: u16 = 16;
    let bounds: Option<Vec<u16>> =
        command.args.iter().map(|word| word.text().parse().ok()).collect();
    let numbers = match bounds.as_deref() {
        Some(&[last]) if last <= MAX_NUMBERS => 1..=last,
        Some(&[first, last]) if first <= last && last - first < MAX_NUMBERS => first..=last,
        _ => return print_unknown_name(reader),
    };
    let lines: Vec<_> = numbers.map(|number| Word::new(number.to_string())).collect();
    print_lines(reader, &lines, LineEnd::Newline);
}

fn hostname(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let does = if args.operands.is_empty() { PRINTS_NAME } else { ChangesSystem };
    does.report(reader, command, args);
}
