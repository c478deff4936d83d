//! The programs that come with Windows.

use crate::languages::powershell::decode_command;
use crate::languages::windows::files::{Transfer, each, recursive_if, transfer};
use crate::languages::windows::paths::{is_drive, native};
use crate::languages::windows::switches::Switches;
use crate::languages::windows::{run_in, run_script};
use crate::model::word::escape;
use crate::programs::args::Args;
use crate::programs::shells::script;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Last, Reader, Source};
use crate::text::listed;
use crate::{Act, Cause, Manner, ResourceOp, Shell, Via, Word};

pub(super) const GROUPS: &[&[Program]] = &[PROGRAMS];

pub(crate) const PROGRAMS: &[Program] = &[
    program("cmd", Does::Grammar(cmd)),
    program("powershell pwsh", Does::Grammar(powershell)),
    program("wsl", Does::Grammar(wsl)),
    program("robocopy xcopy", Does::Grammar(copy_tree)),
    program(
        "taskkill tskill",
        Does::Grammar(|reader, command| {
            reader.effect(Act::Signal { own: false, process: Word::list(command.args) })
        }),
    ),
    program(
        "findstr",
        Does::Grammar(|reader, command| {
            each(
                reader,
                Switches::parse(command.args).operands.get(1..).unwrap_or_default(),
                Reader::read,
            )
        }),
    ),
    program("icacls takeown attrib", Does::Grammar(permissions)),
    program("vssadmin wbadmin wmic format diskpart cipher", Does::Grammar(disks)),
    program(
        "reg sc net netsh schtasks setx bcdedit wevtutil fsutil ipconfig",
        Does::Grammar(settings),
    ),
    program("tasklist systeminfo driverquery where cygpath wslpath clip", Does::Nothing),
];

fn cmd(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_run = |word: &Word| {
        word.text().starts_with('/')
            && listed("c k r", &word.text().trim_start_matches('/').to_lowercase())
    };
    let quoted = |word: &Word| {
        if word.text().contains(' ') {
            format!("\"{}\"", word.text())
        } else {
            word.text().to_owned()
        }
    };
    match command.args.iter().position(is_run).map(|at| &command.args[at + 1..]) {
        Some([text]) => run_in(reader, Shell::Cmd, text.text(), Via::Inline),
        Some(words) => run_in(
            reader,
            Shell::Cmd,
            &words.iter().map(quoted).collect::<Vec<_>>().join(" "),
            Via::Inline,
        ),
        None if command.args.iter().all(|word| word.text().len() <= "/v:off".len()) => {
            from_stdin(reader, Shell::Cmd, command.name)
        }
        None => reader.unknown(Cause::Syntax("arguments of `cmd` with no `/c` before them".into())),
    }
}

fn powershell(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut rest = command.args;
    while let [word, after @ ..] = rest {
        let option = word
            .text()
            .strip_prefix(['-', '/'])
            .filter(|name| !name.contains(['/', ' ']))
            .map(|name| name.trim_start_matches('-').to_lowercase());
        let is = |name: &str| {
            option.as_ref().is_some_and(|option| !option.is_empty() && name.starts_with(option))
        };
        let is_value = |names: &str| option.as_ref().is_some_and(|option| listed(names, option));
        match after {
            _ if word.text() == "-" => break,
            _ if option.is_none() && word.text().to_lowercase().ends_with(".ps1") => {
                return run_script(reader, word, after);
            }
            [dash] if dash.text() == "-" && (is("command") || is("file")) => break,
            _ if option.is_none() || is("command") => {
                let words = if option.is_none() { rest } else { after };
                let text = words.iter().map(Word::text).collect::<Vec<_>>().join(" ");
                return run_in(reader, Shell::PowerShell, &text, Via::Inline);
            }
            [file, args @ ..] if is("file") => return run_script(reader, file, args),
            [encoded, ..] if is("encodedcommand") || is_value("ec") => {
                return match decode_command(encoded.text()) {
                    Some(text) => {
                        run_in(reader, Shell::PowerShell, &escape(text.as_bytes()), Via::Inline)
                    }
                    None => reader.unknown(Cause::Dynamic(
                        "an encoded PowerShell command that cannot be decoded".into(),
                    )),
                };
            }
            _ if is("version") && after.is_empty() || is("help") => return,
            [value, others @ ..]
                if [
                    "executionpolicy",
                    "windowstyle",
                    "outputformat",
                    "inputformat",
                    "version",
                    "workingdirectory",
                ]
                .into_iter()
                .any(is)
                    || is_value("ep wd") =>
            {
                if is_value("wd") || is("workingdirectory") && !is("windowstyle") {
                    reader.change_directory(&native(reader, value));
                }
                rest = others;
            }
            _ => rest = after,
        }
    }
    from_stdin(reader, Shell::PowerShell, command.name);
}

fn from_stdin(reader: &mut Reader<'_>, shell: Shell, name: &str) {
    if reader.scope.stdin.source == Source::None {
        reader.effect_in(Act::RunCode { what: name.to_owned() }, Manner::Interactive);
    } else if let Some((text, via)) = script(reader, &Word::new("-")) {
        run_in(reader, shell, &text, via);
    }
}

fn wsl(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-d --distribution -u --user --cd");
    if args.has("--unregister") {
        return reader.resource(ResourceOp::Wipe, "wsl distribution", &args.operands);
    } else if args.has("--shutdown --terminate -t --install --update --import --export --set-default --set-version") {
        return changes_system(reader, command);
    }
    args.values("--cd").for_each(|directory| reader.change_directory(directory));
    match &args.operands[..] {
        _ if args.has("-l --list --status") => {}
        [text] => reader.run_shell(text.text(), Via::Inline),
        words => reader.run(words),
    }
}

fn copy_tree(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    let [source, destination, ..] = &args.operands[..] else { return };
    if args.has("l ?") {
        return;
    }
    let (source, destination) = (native(reader, source), native(reader, destination));
    let is_new = reader.entry(&destination).is_none()
        && reader.target(&destination, Last::Follow).path().is_some();
    if args.has("mir purge") && !is_new {
        reader.delete(&destination, Manner::Recursive);
    }
    let is_tree = command.name == "robocopy" || reader.is_directory(&source);
    if is_tree {
        let how = if args.has("mov move") { Transfer::Move } else { Transfer::Copy };
        transfer(reader, &[source.join("*")], &destination.join(""), how);
    } else {
        transfer(reader, &[source], &destination, Transfer::Copy);
    }
}

fn permissions(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    let is_attribute = |word: &&Word| word.text().starts_with(['+', '-']);
    let changes = command.name == "takeown"
        || args.has("grant deny remove reset setowner inheritance restore")
        || args.operands.iter().any(|word| is_attribute(&word));
    let path: Vec<_> =
        args.operands.iter().filter(|word| !is_attribute(word)).take(1).cloned().collect();
    each(reader, &path, |reader, path| {
        if changes {
            reader.chmod(path, recursive_if(args.has("t r s")))
        } else {
            reader.list(path)
        }
    });
}

fn disks(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    let says = |verbs: &str| (0..args.operands.len()).any(|at| listed(verbs, &args.verb(at)));
    match command.name {
        _ if args.has("?") => {}
        "format" if !is_drive(&args.verb(0)) => reader.unknown(Cause::Program("format".into())),
        "format" => reader.resource(ResourceOp::Wipe, "disk", &args.operands),
        "diskpart" => {
            let file =
                args.operands.first().map_or_else(|| Word::new("-"), |file| native(reader, file));
            let script = reader.stream_of(&file).text.to_lowercase();
            if script.split_whitespace().any(|word| listed("clean format delete", word)) {
                reader.resource(ResourceOp::Wipe, "disk", &[]);
            } else {
                changes_system(reader, command);
            }
        }
        "cipher" if args.has("w") => {
            reader.resource(ResourceOp::Wipe, "free space", &args.operands)
        }
        _ if says("delete resize") && (command.name != "wmic" || says("shadowcopy")) => {
            reader.resource(ResourceOp::Wipe, "recovery points", &args.operands)
        }
        _ if says("list get") && !says("call set delete") => {}
        _ => changes_system(reader, command),
    }
}

fn settings(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    let only_looks = match command.name {
        "ipconfig" => !args.has("release renew"),
        "schtasks" | "bcdedit" => command.args.is_empty() || args.has("query enum"),
        "netsh" => (0..4).any(|at| args.verb(at) == "show"),
        "net" => listed("view statistics config", &args.verb(0)) || command.args.len() == 1,
        "setx" => false,
        _ => listed("query queryex qc compare qe el gl fsinfo", &args.verb(0)),
    };
    if !only_looks && !args.has("?") {
        changes_system(reader, command);
    }
}

fn changes_system(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.effect(Act::System { what: format!("{} {}", command.name, Word::list(command.args)) });
}
