//! Programs that only report on the machine, the time or the user, and what they print.

use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;

const PRINTS_NAME: Does = Grammar(|reader, _| print_lines(reader, &[Word::new(NAME_HOLE)], false));

pub(super) const PROGRAMS: &[Program] = &[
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
