//! Variables that change what a program does to files: they hold more options, or name a log.

use super::manuals;
use super::table::builders::is_checkpointed;
use super::words::place_of;
use crate::model::word::is_absolute;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Entry, Word};

/// Programs, and the variables whose words they take as their first options. tar reads its own,
/// since its first word is special.
const OPTIONS: &[(&str, &str)] = &[
    ("zip", "ZIPOPT ZIP"),
    ("unzip", "UNZIP UNZIPOPT"),
    ("gzip gunzip pigz unpigz", "GZIP"),
    ("bzip2 bunzip2", "BZIP2 BZIP"),
    ("xz unxz lzma unlzma", "XZ_DEFAULTS XZ_OPT"),
    ("pytest py.test", "PYTEST_ADDOPTS"),
];
/// Variables that only change how output looks, or keep a program from waiting.
const COSMETIC: &str = "LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR \
    CLICOLOR CLICOLOR_FORCE LS_COLORS GREP_COLORS CI GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS";
/// A pager that runs code has an effect of its own.
const PAGERS: &str = "PAGER GIT_PAGER GH_PAGER MANPAGER";

/// Whether a variable is known to make no program do more than its arguments say.
pub(crate) fn is_inert_variable(name: &str) -> bool {
    name.starts_with("LC_") || listed(COSMETIC, name) || listed(PAGERS, name)
}

/// The options that the line's variables give to `program`.
pub(super) fn options_for(reader: &Reader<'_>, program: &str) -> Vec<Word> {
    match OPTIONS.iter().find(|(programs, _)| listed(programs, program)) {
        Some((_, names)) => options_in_variables(reader, names),
        None => Vec::new(),
    }
}

pub(super) fn options_in_variables(reader: &Reader<'_>, names: &str) -> Vec<Word> {
    let mut options = Vec::new();
    for name in names.split_ascii_whitespace() {
        let value = reader.scope.environment.get(name).map_or("", Word::text).trim_start();
        // A script may well keep an archive's name in `ZIP`.
        if value.starts_with('-') {
            options.extend(value.split_whitespace().map(Word::new));
        }
    }
    options
}

/// Reports the files that the line's variables point `program` at.
pub(super) fn read_paths(reader: &mut Reader<'_>, program: &str) {
    if manuals::is_inspector(program) {
        return;
    }
    for (name, value) in reader.scope.environment.clone() {
        if names_a_log(&name, &value) {
            reader.edit(&value);
        } else if is_uninsured_file(reader, &value) {
            // Any program may write to it, and what code is given gets saved.
            reader.run_code(&format!("{program} under {name}"));
        }
    }
}

/// git takes any other value than an absolute path for a switch or a descriptor.
fn names_a_log(name: &str, value: &Word) -> bool {
    let is_trace = name.starts_with("GIT_TRACE") && is_absolute(value.text());
    is_trace || listed("SSLKEYLOGFILE GIT_REDIRECT_STDOUT GIT_REDIRECT_STDERR", name)
}

fn is_uninsured_file(reader: &Reader<'_>, value: &Word) -> bool {
    value.known().is_some_and(|text| text.contains('/'))
        && matches!(reader.entry(value), Some(Entry::File { .. }))
        && !is_checkpointed(place_of(reader, value))
}
