//! What cmd and PowerShell share, as pure logic that runs on any system.

pub(crate) mod directories;
pub(crate) mod files;
pub(crate) mod paths;

use super::{cmd, powershell};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::places::windows::looks_like_path;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Shell, Via, Word};

/// How many words at the start of a command are looked at to tell its language.
pub(crate) const TELLING_WORDS: usize = 8;

/// The language of a command line that came with none. In doubt it is bash, whose reader still
/// hands single Windows commands over.
pub(crate) fn detect(text: &str) -> Shell {
    let words: Vec<_> = text.split_whitespace().take(TELLING_WORDS).collect();
    // Were it bash after all, the other language must not take these for data.
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    match dialect(&words) {
        Some(Shell::PowerShell) if !has(&["`", "\\\"", "<#", "<<", "@'", "@\""]) => {
            Shell::PowerShell
        }
        Some(Shell::Cmd) if !has(&[";", "$", "`", "'", "\\\"", "^"]) => Shell::Cmd,
        _ => Shell::Bash,
    }
}

/// The Windows shell that a command belongs to, if it makes no sense in bash.
pub(crate) fn dialect(words: &[&str]) -> Option<Shell> {
    let (name, args) = words.split_first()?;
    let is_switch =
        |arg: &&str| matches!(arg.as_bytes(), [b'/', letter] if letter.is_ascii_alphabetic());
    let is_parameter = |arg: &&str| listed("-Recurse -Force -Path -LiteralPath", arg);
    let is_variable =
        name.starts_with("$env:") || name.starts_with('$') && args.first() == Some(&"=");
    if is_variable
        || powershell::is_cmdlet(name)
        || listed("rm rmdir rd del ri ls dir gci cp mv", name) && args.iter().any(is_parameter)
    {
        return Some(Shell::PowerShell);
    }
    let is_any = |list: &str| list.split(' ').any(|own| own.eq_ignore_ascii_case(name));
    (is_any("del erase rd ren")
        || is_any("rmdir dir copy move cd") && args.iter().any(is_switch) && args.len() > 1)
        .then_some(Shell::Cmd)
}

/// Reads a `.ps1`, `.bat` or `.cmd` file.
pub(crate) fn run_script(reader: &mut Reader<'_>, file: &Word, args: &[Word]) {
    let file = paths::native(reader, file);
    let Some((text, via)) = crate::programs::shells::script(reader, &file) else { return };
    let directory = Word::new(
        reader.absolute(&file).text().rsplit_once('/').map_or("", |(directory, _)| directory),
    );
    let name = file.text().to_lowercase();
    reader.through(via, |reader| {
        if name.ends_with(".bat") || name.ends_with(".cmd") {
            cmd::read_batch(reader, &text, &directory, args);
        } else {
            powershell::read_script(reader, &text, &directory);
        }
    });
}

/// Reads a program that a Windows shell starts, as part of the current step.
pub(crate) fn run_program(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((first, args)) = words.split_first() else { return };
    let lower = first.text().to_lowercase();
    let file = lower.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = [".exe", ".com", ".cmd", ".bat"]
        .iter()
        .find_map(|end| file.strip_suffix(end))
        .unwrap_or(file);
    let is_known = crate::programs::find(name).is_some();
    if [".ps1", ".bat", ".cmd"].iter().any(|end| lower.ends_with(end)) && !is_known {
        return run_script(reader, first, args);
    }
    let has_switch =
        |switches: &str| args.iter().any(|arg| listed(switches, &arg.text().to_lowercase()));
    // Windows has programs of its own under these names.
    if name == "timeout" && has_switch("/t")
        || name == "find" && !args.iter().any(|arg| arg.text().starts_with('-'))
    {
        return;
    }
    let program = if is_known { Word::new(name) } else { paths::native(reader, first) };
    let keeps_backslashes =
        crate::programs::windows::PROGRAMS.iter().any(|own| listed(own.names, name));
    let respell = |arg: &Word| {
        if keeps_backslashes || !looks_like_path(arg.text()) {
            arg.clone()
        } else {
            paths::native(reader, arg)
        }
    };
    let words: Vec<_> = [program].into_iter().chain(args.iter().map(respell)).collect();
    reader.read_program(&words);
}

/// The value of an environment variable, whose name has no case.
pub(crate) fn environment(reader: &Reader<'_>, name: &str) -> Word {
    let name = name.to_uppercase();
    let layout = reader.world.layout();
    let home = || layout.home.as_ref().map(Word::from_path);
    let usual = || match name.as_str() {
        "USERPROFILE" | "HOME" | "HOMEPATH" => home(),
        "HOMEDRIVE" => Some(Word::default()),
        "APPDATA" => Some(home()?.join("AppData/Roaming")),
        "LOCALAPPDATA" => Some(home()?.join("AppData/Local")),
        "TEMP" | "TMP" => layout.temp.first().map(Word::from_path),
        "CD" => Some(reader.scope.directory.clone()),
        "SYSTEMDRIVE" => Some(Word::new("C:")),
        "SYSTEMROOT" | "WINDIR" => Some(Word::new(r"C:\Windows")),
        "PROGRAMFILES" => Some(Word::new(r"C:\Program Files")),
        "PROGRAMDATA" => Some(Word::new(r"C:\ProgramData")),
        "USERNAME" | "COMPUTERNAME" | "RANDOM" | "ERRORLEVEL" => Some(Word::new(NAME_HOLE)),
        _ => None,
    };
    reader
        .scope
        .environment
        .get(&name)
        .cloned()
        .or_else(usual)
        .unwrap_or_else(|| Word::inherited(&name))
}

/// Reads `text` in another Windows shell that the current step starts.
pub(crate) fn run_in(reader: &mut Reader<'_>, shell: Shell, text: &str, via: Via) {
    reader.through(via, |reader| {
        if shell == Shell::Cmd { cmd::read(reader, text) } else { powershell::read(reader, text) }
    });
    reader.stdout.text = HOLE.to_string().into();
}
