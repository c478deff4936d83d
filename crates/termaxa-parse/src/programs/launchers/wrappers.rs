//! Programs that run a command with a limit, a lock, a trace or a filter around it.

use super::{run_joined, run_or_start_shell};
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Via};

/// The option names a process that is already running, whose limits or priority then change.
const ALTERS_PROCESS: Opt = Opt::Instead(Does::ChangesSystem);

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "nohup command exec builtin busybox toybox chronic unbuffer winpty catchsegv eatmydata \
         fakeroot ccache sccache torsocks tini dumb-init dbus-run-session nocorrect ifne linux32 \
         linux64 gnohup",
        Does::Wraps(0),
    ),
    program("nice gnice", Does::Wraps(0)).valued("-n --adjustment"),
    program("ionice", Does::Wraps(0))
        .valued("-c -n --class --classdata")
        .options(&[("-p -P -u", ALTERS_PROCESS)]),
    program("chrt taskset", Does::Wraps(1)).options(&[("-p --pid", ALTERS_PROCESS)]),
    program("numactl", Does::Wraps(0)).valued("-C -N -m -i -p"),
    program("prlimit", Does::Wraps(0)).options(&[("-p --pid", ALTERS_PROCESS)]),
    program("cpulimit", Does::Wraps(0)).valued("-l --limit").options(&[("-p -e", ALTERS_PROCESS)]),
    program("timeout gtimeout", Does::Wraps(1)).valued("-s --signal -k --kill-after"),
    program("faketime setarch", Does::Wraps(1)),
    program("stdbuf gstdbuf", Does::Wraps(0)).valued("-i -o -e --input --output --error"),
    program("caffeinate", Does::Wraps(0)).valued("-t -w"),
    program("taskpolicy", Does::Wraps(0))
        .valued("-c -d -g -t -l")
        .options(&[("-p", ALTERS_PROCESS)]),
    program("lockf", Does::Wraps(1)).valued("-t"),
    program("rlwrap proxychains proxychains4", Does::Wraps(0)).valued("-f -H -C -S"),
    program("retry", Does::Wraps(0)).valued("-t -d -u -w --times --delay"),
    program("systemd-inhibit", Does::Wraps(0)).valued("--what --who --why --mode"),
    program("firejail", Does::Wraps(0)),
    program("sandbox-exec", Does::Wraps(0)).valued("-f -n -p -D"),
    program("xvfb-run", Does::Wraps(0))
        .valued("-s --server-args -n --server-num -f -p -w")
        .options(&[("-e --error-file", Opt::Writes)]),
    program("time gtime", Does::Wraps(0))
        .valued("-f --format")
        .options(&[("-o --output", Opt::Writes)]),
    program("strace ltrace dtruss", Does::Wraps(0))
        .valued("-e -s -p -a -b -E -I -O -P -S -u -X")
        .options(&[("-o --output", Opt::Writes)]),
    program("valgrind heaptrack", Does::Wraps(0))
        .options(&[("--log-file --xml-file", Opt::Writes)]),
    program("setsid daemonize", Does::Grammar(run_in_background)),
    program("flock", Does::Grammar(flock)),
    program("watch viddy", Does::Grammar(watch)),
    program("entr", Does::Grammar(entr)),
    program("watchexec", Does::Grammar(watchexec)),
    program("script", Does::Grammar(script)),
    program("hyperfine", Does::Grammar(hyperfine)),
    program("rtk", Does::Grammar(rtk)),
];

fn run_in_background(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.scope.manner |= Manner::Background;
    reader.run(&Args::leading(command.args, "").operands);
}

/// The first operand is the lock file.
fn flock(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-w --wait --timeout -E --conflict-exit-code");
    match &args.operands[..] {
        [_, option, text] if listed("-c --command", option.text()) => {
            reader.run_shell(text.text(), Via::Inline)
        }
        [_, words @ ..] => reader.run(words),
        [] => {}
    }
}

fn watch(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-n --interval -q --equexit");
    if args.has("-x --exec") {
        reader.run(&args.operands)
    } else {
        run_joined(reader, &args.operands, Via::Wrapper)
    }
}

fn entr(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "");
    if args.has("-s") {
        run_joined(reader, &args.operands, Via::Wrapper);
    } else {
        reader.run(&args.operands);
    }
}

fn watchexec(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-e --exts -w --watch -i --ignore -f --filter -d --debounce -s --signal --shell";
    run_joined(reader, &Args::leading(command.args, valued).operands, Via::Wrapper);
}

/// util-linux takes `-c COMMAND FILE`, and BSD takes `FILE COMMAND…`.
fn script(reader: &mut Reader<'_>, command: Command<'_>) {
    const VALUED: &str = "-c --command -E --echo -m -T --log-timing -O --log-out -I -B";
    let leading = Args::leading(command.args, VALUED);
    let is_bsd = leading.operands.len() > 1 && !leading.operand(1).starts_with('-');
    let args = if is_bsd { leading } else { Args::parse(command.args, VALUED) };
    match args.value("-c --command") {
        Some(text) => reader.run_shell(text.text(), Via::Inline),
        None => run_or_start_shell(reader, args.operands_after(1)),
    }
    let logs = args.values("-T --log-timing -O --log-out -I -B");
    for log in args.operands.first().into_iter().chain(logs) {
        if args.has("-a --append") {
            reader.edit(log);
        } else {
            reader.write(log, None);
        }
    }
}

fn hyperfine(reader: &mut Reader<'_>, command: Command<'_>) {
    const RUNS: &str = "-p --prepare -s --setup -c --cleanup -C --conclude --reference";
    const WRITES: &str = "--export-json --export-csv --export-markdown --export-asciidoc";
    const OTHER_VALUED: &str = "-w --warmup -r --runs -m --min-runs -M --max-runs -n \
        --command-name -S --shell -u --time-unit -D --style --sort --input --output";
    let mut words = Vec::new();
    let mut rest = command.args.iter();
    // These take a parameter's name and then its values.
    while let Some(word) = rest.next() {
        match word.text() {
            "-L" | "--parameter-list" => {
                rest.nth(1);
            }
            "-P" | "--parameter-scan" => {
                rest.nth(2);
            }
            _ => words.push(word.clone()),
        }
    }
    let args = Args::parse(&words, &format!("{RUNS} {WRITES} {OTHER_VALUED}"));
    for text in args.values(RUNS).chain(&args.operands) {
        reader.run_shell(text.text(), Via::Inline);
    }
    for file in args.values(WRITES) {
        reader.write(file, None);
    }
}

/// A proxy that runs a command and shortens its output. It has a few readers of its own.
fn rtk(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "");
    let rest = args.operands_after(1);
    match args.operand(0) {
        "proxy" => reader.run(&Args::leading(rest, "").operands),
        "err" | "test" | "summary" | "run" => {
            run_joined(reader, &Args::leading(rest, "").operands, Via::Wrapper)
        }
        "read" | "smart" | "json" | "log" | "deps" => {
            let files =
                Args::parse(rest, "-l --level -m --max-lines --tail-lines -d --depth").operands;
            for file in &files {
                reader.read(file);
            }
        }
        "gain" | "discover" | "session" | "rewrite" | "help" => {}
        "lint" | "format" => reader.run_code(command.name),
        _ => reader.run(&args.operands),
    }
}
