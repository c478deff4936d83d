//! Terminal multiplexers, which run commands and type into other shells.

use super::{run_joined, run_or_prompt};
use crate::languages::bash::syntax::decode_escapes;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, Via, Word};

pub(super) const PROGRAMS: &[Program] =
    &[program("tmux", Does::Grammar(tmux)), program("screen", Does::Grammar(screen))];

const STARTS: &str = "new-session new new-window neww split-window splitw respawn-pane respawnp respawn-window \
    respawnw display-popup popup run-shell run pipe-pane pipep if-shell if";
const ARRANGES: [&str; 17] = [
    "list-", "ls", "show", "has", "capture", "display", "select", "resize", "rename", "set",
    "attach", "detach", "switch", "wait", "clear", "start", "refresh",
];

fn tmux(reader: &mut Reader<'_>, command: Command<'_>) {
    let global = Args::leading(command.args, "-L -S -f -c -T");
    global.values("-c").for_each(|text| reader.run_shell(text.text(), Via::Inline));
    // A server on a socket of its own holds only what its user started there.
    let is_private = global.has("-L -S");
    for words in global.operands.split(|word| word.text() == ";") {
        let Some((name, rest)) = words.split_first() else { continue };
        match name.text() {
            name if listed(STARTS, name) => reader.scoped(|reader| {
                let args = Args::leading(rest, "-s -n -t -c -x -y -e -F -l -p -f");
                args.values("-c").for_each(|directory| reader.change_directory(directory));
                detach(reader);
                match &args.operands[..] {
                    [] => reader.run_code("tmux"),
                    [text] => reader.run_shell(text.text(), Via::Inline),
                    words if name.starts_with("if") => run_joined(reader, &words[..1], Via::Inline),
                    words => reader.run(words),
                }
            }),
            "send-keys" | "send" => {
                let key = |word: &Word| match word.text() {
                    "Enter" | "C-m" | "C-j" | "KPEnter" | "C-c" | "C-u" | "Escape" => {
                        "\n".to_owned()
                    }
                    "Space" => " ".to_owned(),
                    text => text.to_owned(),
                };
                typed(
                    reader,
                    &Args::leading(rest, "-t -N -c").operands.iter().map(key).collect::<String>(),
                );
            }
            "load-buffer" | "loadb" => {
                for file in &Args::leading(rest, "-b -t").operands {
                    let text = reader.stream_of(file).text;
                    typed(reader, &text);
                }
            }
            "set-buffer" | "setb" => typed(reader, Args::leading(rest, "-b -n -t").operand(0)),
            "paste-buffer" | "pasteb" => reader.run_code("text pasted into a terminal"),
            "save-buffer" | "saveb" => {
                let files = Args::leading(rest, "-b").operands;
                files
                    .iter()
                    .filter(|file| file.text() != "-")
                    .for_each(|file| reader.write(file, None));
            }
            name if name.starts_with("kill") => reader.effect(Act::Signal {
                own: is_private,
                process: format!("tmux {}", Word::list(words)),
            }),
            name if ARRANGES.iter().any(|start| name.starts_with(start))
                && !Word::list(rest).contains("#(") => {}
            _ => reader.unknown(Cause::Program(format!("tmux {name}"))),
        }
    }
    reader.stdout = Stream::unknown();
}

fn screen(reader: &mut Reader<'_>, command: Command<'_>) {
    if command.args.iter().take(1).any(|word| listed("-ls -list -wipe -v -r -x", word.text())) {
        return;
    }
    let args = Args::leading(command.args, "-S -p -c -e -h -s -t -T");
    if !args.has("-X") {
        detach(reader);
        return run_or_prompt(reader, &args.operands);
    }
    match args.operand(0) {
        "stuff" => typed(reader, &decode_escapes(args.operand(1)).replace("^M", "\n")),
        "quit" | "kill" => reader.effect(Act::Signal {
            own: false,
            process: format!("screen {}", Word::list(args.values("-S"))),
        }),
        "hardcopy" => args.operands[1..]
            .iter()
            .filter(|word| word.text() != "-h")
            .for_each(|file| reader.write(file, None)),
        other => reader.unknown(Cause::Program(format!("screen -X {}", Word::new(other)))),
    }
}

fn detach(reader: &mut Reader<'_>) {
    reader.scope.manner |= Manner::Background;
    reader.scope.stdin = Stream::none();
}

/// Keys may go to any program, so they count only for what they would do in a shell.
fn typed(reader: &mut Reader<'_>, keys: &str) {
    reader.scoped(|reader| {
        detach(reader);
        reader.run_code("keys typed into a terminal");
        reader.scope.in_code = true;
        reader.run_shell(&keys.replace('\r', "\n"), Via::Eval);
    });
}
