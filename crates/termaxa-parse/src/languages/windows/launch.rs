//! The programs, scripts and shells that a Windows shell starts.

use super::paths::native;
use crate::languages::{cmd, powershell};
use crate::model::word::HOLE;
use crate::places::windows::looks_like_path;
use crate::reader::Reader;
use crate::{Shell, Via, Word, programs};

const PROGRAM_EXTENSIONS: [&str; 4] = [".exe", ".com", ".cmd", ".bat"];
const SCRIPT_EXTENSIONS: [&str; 3] = [".ps1", ".bat", ".cmd"];

/// Reads `text` in another Windows shell that the current step starts.
pub(crate) fn run_in(reader: &mut Reader<'_>, shell: Shell, text: &str, via: Via) {
    reader.through(via, |reader| {
        if shell == Shell::Cmd { cmd::read(reader, text) } else { powershell::read(reader, text) }
    });
    reader.stdout.text = HOLE.to_string().into();
}

/// Reads a `.ps1`, `.bat` or `.cmd` file.
pub(crate) fn run_script(reader: &mut Reader<'_>, file: &Word, args: &[Word]) {
    let file = native(reader, file);
    let Some((text, via)) = programs::shells::script(reader, &file) else { return };
    let absolute = reader.absolute(&file);
    let (directory, _) = absolute.text().rsplit_once('/').unwrap_or_default();
    let directory = Word::new(directory);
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
    let path = first.text().to_lowercase();
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = PROGRAM_EXTENSIONS
        .iter()
        .find_map(|extension| file.strip_suffix(extension))
        .unwrap_or(file);
    // npm puts such a script on `PATH` for each program that it installs.
    let name = path.strip_suffix(".ps1").filter(|name| programs::is_known(name)).unwrap_or(name);
    let is_known = programs::is_known(name);
    if !is_known && SCRIPT_EXTENSIONS.iter().any(|extension| file.ends_with(extension)) {
        return run_script(reader, first, args);
    }
    if let Some(script) = script_at(reader, first)
        && !(is_known && programs::does_what_its_name_says(reader, &script, name))
    {
        return run_script(reader, &script, args);
    }
    if is_harmless_namesake(name, args) {
        return;
    }
    if name == "sort"
        && let Some(pair) = args.windows(2).find(|pair| pair[0].text().eq_ignore_ascii_case("/o"))
    {
        return reader.write(&native(reader, &pair[1]), None);
    }

    // The programs that come with Windows read their own paths. The rest expect Unix ones.
    let reads_own_paths = programs::windows::reads_own_paths(name);
    let mut words = vec![if is_known { Word::new(name) } else { native(reader, first) }];
    for arg in args {
        let needs_respelling = !reads_own_paths && looks_like_path(arg.text());
        words.push(if needs_respelling { native(reader, arg) } else { arg.clone() });
    }
    reader.read_program(&words);
}

/// The script that a path starts. Its extension may be left out, as in `.\clean`.
fn script_at(reader: &Reader<'_>, program: &Word) -> Option<Word> {
    // A bare name is looked for on `PATH`, so a script here does not tell what runs.
    if !program.text().contains(['/', '\\']) {
        return None;
    }
    let path = native(reader, program);
    let mut scripts = SCRIPT_EXTENSIONS.iter().map(|extension| {
        let stem = path.text().strip_suffix(extension).unwrap_or(path.text());
        Word::new([stem, extension].concat())
    });
    scripts.find(|script| reader.entry(script).is_some())
}

/// Whether this is Windows's own `timeout` or `find`, and not the Unix program of that name.
fn is_harmless_namesake(name: &str, args: &[Word]) -> bool {
    match name {
        "timeout" => args.iter().any(|arg| arg.text().eq_ignore_ascii_case("/t")),
        "find" => !args.iter().any(|arg| arg.text().starts_with('-')),
        _ => false,
    }
}
