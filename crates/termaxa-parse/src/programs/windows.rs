//! The programs that come with Windows.

use super::args::Args;
use super::own_processes::{is_windows_id_own, is_windows_name_own};
use super::shells::script;
use super::table::{Command, Does, Program, packed_table, program};
use super::words::joined;
use crate::languages::powershell::decode_command;
use crate::languages::windows::files::{Transfer, each, recursive_if, transfer};
use crate::languages::windows::paths::{is_drive, native};
use crate::languages::windows::switches::Switches;
use crate::languages::windows::{run_in, run_script};
use crate::model::word::escape;
use crate::reader::{Last, Reader, Source, Stream};
use crate::text::listed;
use crate::{Act, Cause, Manner, ResourceOp, Shell, Via, Word};

pub(super) const GROUPS: &[&[Program]] = &[PROGRAMS];

const PROGRAMS: &[Program] = &[
    program("cmd", Does::Grammar(cmd)),
    program("powershell pwsh", Does::Grammar(powershell)),
    program("wsl", Does::Grammar(wsl)),
    program("robocopy xcopy", Does::Grammar(copy_tree)),
    program("taskkill tskill", Does::Grammar(taskkill)),
    program("findstr", Does::Grammar(findstr)),
    program("icacls takeown attrib", Does::Grammar(permissions)),
    program("vssadmin wbadmin wmic format diskpart cipher", Does::Grammar(disks)),
    program(
        "reg sc net netsh schtasks setx bcdedit wevtutil fsutil ipconfig",
        Does::Grammar(settings),
    ),
    program("cygpath", Does::Parsed(cygpath)),
    program("certutil", Does::Grammar(certutil)),
    program("explorer notepad", Does::RunsCode),
    program("tasklist systeminfo driverquery where vswhere wslpath clip chcp", Does::Nothing),
];

/// Whether this is one of the programs here, which understand the paths of Windows themselves.
pub(crate) fn reads_own_paths(name: &str) -> bool {
    packed_table!(&[GROUPS]).find(name).is_some()
}

fn cmd(reader: &mut Reader<'_>, command: Command<'_>) {
    let Some(at) = command.args.iter().position(is_run_switch) else {
        // No switch of cmd's own is longer than this one.
        if command.args.iter().all(|word| word.text().len() <= "/v:off".len()) {
            return from_stdin(reader, Shell::Cmd, command.name);
        }
        return reader.unknown(Cause::Syntax("arguments of `cmd` with no `/c` before them".into()));
    };
    let text = match &command.args[at + 1..] {
        [text] => text.text().to_owned(),
        words => words.iter().map(quote_for_cmd).collect::<Vec<_>>().join(" "),
    };
    run_in(reader, Shell::Cmd, &text, Via::Inline);
}

/// Whether a word is `/c` or its like, which Git Bash needs written as `//c`.
fn is_run_switch(word: &Word) -> bool {
    word.text().starts_with('/')
        && listed("c k r", &word.text().trim_start_matches('/').to_lowercase())
}

fn quote_for_cmd(word: &Word) -> String {
    if word.text().contains(' ') { format!("\"{}\"", word.text()) } else { word.text().to_owned() }
}

/// One of PowerShell's own options. It may start with `-` or `/`, in any case, and be cut short.
struct PowerShellOption(String);

impl PowerShellOption {
    fn parse(word: &Word) -> Option<Self> {
        let name = word.text().strip_prefix(['-', '/'])?;
        if name.contains(['/', ' ']) {
            return None;
        }
        Some(Self(name.trim_start_matches('-').to_lowercase()))
    }

    /// Whether it is one of these names, or the start of one.
    fn is(&self, names: &str) -> bool {
        !self.0.is_empty() && names.split_ascii_whitespace().any(|name| name.starts_with(&self.0))
    }
}

const POWERSHELL_VALUED: &str =
    "executionpolicy ep windowstyle outputformat inputformat version workingdirectory wd";

fn powershell(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut rest = command.args;
    while let [word, after @ ..] = rest
        && word.text() != "-"
    {
        let Some(option) = PowerShellOption::parse(word) else {
            if word.text().to_lowercase().ends_with(".ps1") {
                return run_script(reader, word, after);
            }
            return run_in(reader, Shell::PowerShell, &joined(rest), Via::Inline);
        };
        let names_stdin = after.len() == 1 && after[0].text() == "-";
        if option.is("command file") && names_stdin {
            break;
        }
        if option.is("command") {
            return run_in(reader, Shell::PowerShell, &joined(after), Via::Inline);
        }
        if option.is("help") || (option.is("version") && after.is_empty()) {
            return;
        }
        rest = after;
        let [value, after_value @ ..] = after else { break };
        if option.is("file") {
            return run_script(reader, value, after_value);
        }
        if option.is("encodedcommand ec") {
            return run_encoded(reader, value);
        }
        // `-w` alone is the window's style.
        if option.is("workingdirectory wd") && !option.is("windowstyle") {
            reader.change_directory(&native(reader, value));
        }
        if option.is(POWERSHELL_VALUED) {
            rest = after_value;
        }
    }
    from_stdin(reader, Shell::PowerShell, command.name);
}

fn run_encoded(reader: &mut Reader<'_>, encoded: &Word) {
    match decode_command(encoded.text()) {
        Some(text) => run_in(reader, Shell::PowerShell, &escape(text.as_bytes()), Via::Inline),
        None => {
            let why = "an encoded PowerShell command that cannot be decoded";
            reader.unknown(Cause::Dynamic(why.into()));
        }
    }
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
    }
    let changes = "--shutdown --terminate -t --install --update --import --export --set-default \
        --set-version";
    if args.has(changes) {
        return changes_system(reader, command);
    }
    for directory in args.values("--cd") {
        reader.change_directory(directory);
    }
    if args.has("-l --list --status") {
        return;
    }
    match &args.operands[..] {
        [text] => reader.run_shell(text.text(), Via::Inline),
        words => reader.run(words),
    }
}

fn taskkill(reader: &mut Reader<'_>, command: Command<'_>) {
    let own = stops_only_own(reader, command.args);
    reader.effect(Act::Signal { own, process: Word::list(command.args) });
}

/// Whether `taskkill` is given only ids and names, and all of them are the session's own.
fn stops_only_own(reader: &Reader<'_>, args: &[Word]) -> bool {
    let mut names_any = false;
    let mut words = args.iter();
    while let Some(word) = words.next() {
        let is_own = match word.text().trim_start_matches(['/', '-']).to_lowercase().as_str() {
            "f" | "t" => continue,
            "pid" => words.next().is_some_and(|id| is_windows_id_own(reader, id)),
            "im" => words.next().is_some_and(|name| is_windows_name_own(reader, name)),
            _ => false,
        };
        if !is_own {
            return false;
        }
        names_any = true;
    }
    names_any
}

/// The first operand is the pattern.
fn findstr(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    each(reader, args.operands.get(1..).unwrap_or_default(), Reader::read);
}

/// It prints another spelling of the same path, unless it is asked for a list or a special folder.
fn cygpath(reader: &mut Reader<'_>, _command: Command<'_>, args: &Args) {
    if let [path] = &args.operands[..]
        && args.names().all(|name| listed("-u -w -m --unix --windows --mixed", name))
    {
        let path = native(reader, path);
        reader.stdout = Stream::text(&format!("{}\n", path.text()));
    }
}

fn certutil(reader: &mut Reader<'_>, command: Command<'_>) {
    let verb = command.args.first().map(|verb| verb.text().to_lowercase()).unwrap_or_default();
    match (verb.trim_start_matches(['-', '/']), command.args) {
        ("hashfile", [_, file, ..]) => reader.read(&native(reader, file)),
        ("encode" | "decode", [_, .., from, to]) => {
            reader.read(&native(reader, from));
            reader.write(&native(reader, to), None);
        }
        _ => changes_system(reader, command),
    }
}

fn copy_tree(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Switches::parse(command.args);
    let [source, destination, ..] = &args.operands[..] else { return };
    for word in command.args {
        if let Some((switch, log)) = word.text().split_once(':')
            && listed("/log /unilog //log", &switch.to_lowercase())
        {
            reader.write(&native(reader, &Word::new(log)), None);
        }
    }
    if args.has("l ?") {
        return;
    }
    let source = native(reader, source);
    let destination = native(reader, destination);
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
    if args.has("?") {
        return;
    }
    match command.name {
        "format" if is_drive(&args.verb(0)) => {
            reader.resource(ResourceOp::Wipe, "disk", &args.operands)
        }
        // With no drive, it is some other program of that name.
        "format" => reader.unknown(Cause::Program("format".into())),
        "diskpart" => diskpart(reader, command, &args),
        "cipher" if args.has("w") => {
            reader.resource(ResourceOp::Wipe, "free space", &args.operands)
        }
        _ => recovery_points(reader, command, &args),
    }
}

/// Its commands come from a script, or else from its input.
fn diskpart(reader: &mut Reader<'_>, command: Command<'_>, args: &Switches) {
    let file = match args.operands.first() {
        Some(file) => native(reader, file),
        None => Word::new("-"),
    };
    let script = reader.stream_of(&file).text.to_lowercase();
    if script.split_whitespace().any(|word| listed("clean format delete", word)) {
        reader.resource(ResourceOp::Wipe, "disk", &[]);
    } else {
        changes_system(reader, command);
    }
}

fn recovery_points(reader: &mut Reader<'_>, command: Command<'_>, args: &Switches) {
    let says = |verbs: &str| (0..args.operands.len()).any(|at| listed(verbs, &args.verb(at)));
    // wmic manages much else, and names these as shadow copies.
    let is_about_them = command.name != "wmic" || says("shadowcopy");
    let only_looks = says("list get") && !says("call set delete");
    if is_about_them && says("delete resize") {
        reader.resource(ResourceOp::Wipe, "recovery points", &args.operands);
    } else if !only_looks {
        changes_system(reader, command);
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
