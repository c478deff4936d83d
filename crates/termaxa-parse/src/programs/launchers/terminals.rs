//! Terminal multiplexers, which run commands and type into other shells.

use super::run_or_start_shell;
use crate::languages::bash::syntax::decode_escapes;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::words::starts_with_word;
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Via, Word};

pub(super) const PROGRAMS: &[Program] =
    &[program("tmux", Does::Grammar(tmux)), program("screen", Does::Grammar(screen))];

/// The tmux commands that start a shell command.
const STARTS: &str = "new-session new new-window neww split-window splitw respawn-pane respawnp \
    respawn-window respawnw display-popup popup run-shell run pipe-pane pipep if-shell if";
/// How the names start of the tmux commands that only show or arrange things.
const ARRANGES: [&str; 17] = [
    "list-", "ls", "show", "has", "capture", "display", "select", "resize", "rename", "set",
    "attach", "detach", "switch", "wait", "clear", "start", "refresh",
];

fn tmux(reader: &mut Reader<'_>, command: Command<'_>) {
    let global = Args::leading(command.args, "-L -S -f -c -T");
    for text in global.values("-c") {
        reader.run_shell(text.text(), Via::Inline);
    }
    for words in global.operands.split(|word| word.text() == ";") {
        tmux_command(reader, &global, words);
    }
    reader.stdout = Stream::unknown();
}

fn tmux_command(reader: &mut Reader<'_>, global: &Args, words: &[Word]) {
    let Some((name, rest)) = words.split_first() else { return };
    match name.text() {
        name if listed(STARTS, name) => reader.scoped(|reader| start_in_tmux(reader, name, rest)),
        "send-keys" | "send" => {
            let keys: String =
                Args::leading(rest, "-t -N -c").operands.iter().map(text_of_key).collect();
            type_keys(reader, &keys);
        }
        // What a buffer holds is read when it is filled, because a later call may paste it.
        "load-buffer" | "loadb" => {
            for file in &Args::leading(rest, "-b -t").operands {
                let text = reader.stream_of(file).text;
                type_keys(reader, &text);
            }
        }
        "set-buffer" | "setb" => type_keys(reader, Args::leading(rest, "-b -n -t").operand(0)),
        "paste-buffer" | "pasteb" => reader.run_code("text pasted into a terminal"),
        "save-buffer" | "saveb" => {
            for file in Args::leading(rest, "-b").files() {
                reader.write(file, None);
            }
        }
        name if name.starts_with("kill") => {
            // A server on a socket of its own holds only what its user started there.
            let own = global.has("-L -S");
            reader.effect(Act::Signal { own, process: format!("tmux {}", Word::list(words)) });
        }
        name if only_arranges(name, rest) => {}
        _ => reader.unknown(Cause::Program(format!("tmux {name}"))),
    }
}

fn start_in_tmux(reader: &mut Reader<'_>, name: &str, words: &[Word]) {
    let args = Args::leading(words, "-s -n -t -c -x -y -e -F -l -p -f");
    for directory in args.values("-c") {
        reader.change_directory(directory);
    }
    detach(reader);
    match &args.operands[..] {
        [] => reader.run_code("tmux"),
        [text] => reader.run_shell(text.text(), Via::Inline),
        // After the shell command of `if-shell` come tmux commands.
        [text, ..] if name.starts_with("if") => reader.run_shell(text.text(), Via::Inline),
        words => reader.run(words),
    }
}

fn only_arranges(name: &str, args: &[Word]) -> bool {
    // In a format, `#(…)` runs a shell command.
    ARRANGES.iter().any(|start| name.starts_with(start)) && !Word::list(args).contains("#(")
}

/// What a key's name types. Each key that ends or abandons a line counts as a newline.
fn text_of_key(key: &Word) -> &str {
    match key.text() {
        "Enter" | "C-m" | "C-j" | "KPEnter" | "C-c" | "C-u" | "Escape" => "\n",
        "Space" => " ",
        text => text,
    }
}

fn screen(reader: &mut Reader<'_>, command: Command<'_>) {
    if starts_with_word(command.args, "-ls -list -wipe -v -r -x") {
        return;
    }
    let args = Args::leading(command.args, "-S -p -c -e -h -s -t -T");
    // `-X` sends a command to a session that is already running.
    if !args.has("-X") {
        detach(reader);
        return run_or_start_shell(reader, &args.operands);
    }
    match args.operand(0) {
        "stuff" => type_keys(reader, &decode_escapes(args.operand(1)).replace("^M", "\n")),
        "quit" | "kill" => {
            let process = format!("screen {}", Word::list(args.values("-S")));
            reader.effect(Act::Signal { own: false, process });
        }
        "hardcopy" => {
            for file in args.operands_after(1) {
                if file.text() != "-h" {
                    reader.write(file, None);
                }
            }
        }
        other => reader.unknown(Cause::Program(format!("screen -X {}", Word::new(other)))),
    }
}

fn detach(reader: &mut Reader<'_>) {
    reader.scope.manner |= Manner::Background;
    reader.scope.stdin = Stream::none();
}

/// Keys may go to any program, so they count only for what they would do in a shell.
fn type_keys(reader: &mut Reader<'_>, keys: &str) {
    reader.scoped(|reader| {
        detach(reader);
        reader.run_code("keys typed into a terminal");
        reader.scope.in_code = true;
        reader.run_shell(&keys.replace('\r', "\n"), Via::Eval);
    });
}
