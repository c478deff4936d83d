//! The cmdlets for files.

use std::collections::HashSet;

use enumset::EnumSet;

use super::filters::NameFilter;
use super::parameters::Parameters;
use super::{Value, lines, unknown_value};
use crate::languages::bash::pattern::Pattern;
use crate::languages::windows::files::{
    Transfer, each, forced_if, recursive_if, redirect, rename, transfer,
};
use crate::languages::windows::paths::{
    Search, matching, matching_brackets, native, split_off_name,
};
use crate::model::word::HOLE;
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Act, Entry, Place, Word};

/// The names of the parameter that says which files a cmdlet acts on.
const PATH: &str = "path literalpath filepath";

/// The drives that hold only what ends with the shell.
const SHELLS_DRIVES: &str = "env variable alias function";

/// The cmdlets whose first argument is a path in which `[1-3]` is a wildcard.
const WITH_WILDCARDS: &str = "get-childitem get-item resolve-path get-content set-content \
    add-content clear-content out-file remove-item copy-item move-item rename-item";

/// Reports what a cmdlet for files does, and gives what it outputs. `None` is any other cmdlet.
pub(super) fn read(
    reader: &mut Reader<'_>,
    cmdlet: &str,
    args: &mut Parameters,
    input: Option<&[Word]>,
) -> Option<Value> {
    if listed(WITH_WILDCARDS, cmdlet) && input.is_none() {
        args.widen_path(|path| matching_brackets(reader, path));
    }
    match cmdlet {
        "get-childitem" | "get-item" | "resolve-path" | "convert-path" => {
            return Some(list(reader, cmdlet, args, input));
        }
        "get-content" | "import-csv" | "import-clixml" | "get-filehash" => {
            each(reader, &args.take_or_piped(PATH, input).unwrap_or_default(), Reader::read);
            return Some(unknown_value());
        }
        "select-string" | "format-hex" => {
            if cmdlet == "select-string" {
                args.take("pattern");
            }
            each(reader, &args.take(PATH).unwrap_or_default(), Reader::read);
            // What is piped in is either text or files, so only a key is worth taking for a file.
            for piped in input.unwrap_or_default() {
                if is_file(reader, piped) && is_in(reader, piped, Place::Credentials.into()) {
                    reader.read(piped);
                }
            }
            return Some(unknown_value());
        }
        "new-item" | "new-directory" => return Some(create(reader, cmdlet, args)),
        "tee-object" => {
            write(reader, cmdlet, args, input);
            return Some(input.unwrap_or_default().to_vec());
        }
        "set-content" | "add-content" | "clear-content" | "out-file" | "export-csv"
        | "export-clixml" | "start-transcript" => {
            write(reader, cmdlet, args, input);
        }
        "remove-item" => remove(reader, args, input),
        "copy-item" | "move-item" | "rename-item" => relocate(reader, cmdlet, args, input),
        "compress-archive" | "expand-archive" => archive(reader, cmdlet, args, input),
        // A file's properties are its attributes and times.
        "set-acl" | "unblock-file" | "set-itemproperty" => {
            for path in &args.take_or_piped(PATH, input).unwrap_or_default() {
                if cmdlet == "set-itemproperty" && path.known().is_none() {
                    reader.effect(Act::System { what: format!("{cmdlet} {path}") });
                } else if let Some(path) = as_file(reader, cmdlet, path) {
                    for path in items(reader, path) {
                        reader.chmod(&path, EnumSet::empty());
                    }
                }
            }
        }
        _ => return None,
    }
    Some(if args.has("passthru") { unknown_value() } else { Vec::new() })
}

fn current_directory() -> Value {
    vec![Word::new(".")]
}

fn list(
    reader: &mut Reader<'_>,
    cmdlet: &str,
    args: &mut Parameters,
    input: Option<&[Word]>,
) -> Value {
    let paths = args.take_or_piped(PATH, input).unwrap_or_else(current_directory);
    each(reader, &paths, Reader::list);
    let filters = args.take("filter include");
    let mut output = Vec::new();
    for path in &paths {
        let found = if cmdlet == "get-childitem" {
            children(reader, path, filters.as_deref(), args)
        } else {
            items(reader, path)
        };
        output.extend(without_excluded(reader, found, args));
    }
    if args.has("name") {
        return unknown_value();
    }
    // In a deep listing, a folder stands for the files in it.
    let is_deep = args.has("recurse depth") && filters.is_none();
    if args.has("file") && !is_deep {
        output.retain(|path| !reader.is_directory(path));
    } else if args.has("directory") {
        output.retain(|path| !is_file(reader, path));
    }
    output
}

/// What `Get-ChildItem` lists and `filter` then lets through.
pub(super) fn list_through(
    reader: &mut Reader<'_>,
    args: &mut Parameters,
    input: Option<&[Word]>,
    filter: &NameFilter,
) -> Value {
    match filter {
        NameFilter::Only(names) if !args.has("filter include") => {
            args.add("include", names.clone())
        }
        // What is below an excluded folder still passes.
        NameFilter::Except(names) if !args.has("recurse depth") => {
            args.add("exclude", names.clone())
        }
        _ => {}
    }
    let mut found = list(reader, "get-childitem", args, input);
    if let NameFilter::Only(_) = filter {
        found.retain(|path| path.known().is_none() || reader.own_entry(path).is_some());
        return found;
    }
    some_of(reader, found)
}

/// What may be left of a value after a filter that is not understood, if it lists a whole folder.
pub(super) fn narrowed(reader: &mut Reader<'_>, value: Value) -> Value {
    let [first, _, ..] = &value[..] else { return value };
    let (folder, _) = split_off_name(first.text());
    let Some(names) = reader.names_in(&Word::new(format!("{folder}."))) else { return value };
    let paths: HashSet<_> = value.iter().map(Word::text).collect();
    let is_whole = names.iter().all(|name| {
        let path = format!("{folder}{}", name.text());
        paths.contains(path.as_str()) || !reader.is_directory(&Word::new(path))
    });
    if is_whole { some_of(reader, value) } else { value }
}

/// A filter that is not understood has probably been written to spare the guarded entries of a
/// listing, so nobody knows which entries of their folder it takes.
fn some_of(reader: &mut Reader<'_>, mut found: Value) -> Value {
    let guarded = Place::Gate | Place::Repository;
    let mut folders = Vec::new();
    for path in &found {
        let (folder, _) = split_off_name(path.text());
        let anything = Word::new(format!("{folder}{HOLE}"));
        if is_in(reader, path, guarded) && !folders.contains(&anything) {
            folders.push(anything);
        }
    }
    found.retain(|path| {
        let (folder, _) = split_off_name(path.text());
        !folders.contains(&Word::new(format!("{folder}{HOLE}")))
    });
    [found, folders].concat()
}

fn remove(reader: &mut Reader<'_>, args: &mut Parameters, input: Option<&[Word]>) {
    let mut paths = args.take_or_piped(PATH, input).unwrap_or_else(unknown_value);
    paths.extend(args.rest());
    let filters = args.get("filter include");
    for path in &paths {
        let Some(path) = as_file(reader, "remove-item", path) else { continue };
        let found = match &filters {
            Some(filters) => children(reader, path, Some(filters), args),
            None => items(reader, path),
        };
        for path in without_excluded(reader, found, args) {
            let is_tree = args.has("recurse") && !is_file(reader, &path);
            reader.delete(&path, recursive_if(is_tree) | forced_if(args.has("force")));
        }
    }
}

fn relocate(reader: &mut Reader<'_>, cmdlet: &str, args: &mut Parameters, input: Option<&[Word]>) {
    // When the sources are piped in, the first positional argument is the destination.
    let sources = match input {
        Some(piped) if !args.has(PATH) => piped.to_vec(),
        _ => args.take(PATH).unwrap_or_else(unknown_value),
    };
    for to in args.take("destination newname").unwrap_or_else(current_directory) {
        if let Some(elsewhere) = sources.iter().find(|source| !is_on_disk(source)) {
            as_file(reader, cmdlet, elsewhere);
            continue;
        }
        match cmdlet {
            "rename-item" => rename(reader, &sources, &to),
            "move-item" => transfer(reader, &sources, &to, Transfer::Move),
            _ => transfer(reader, &sources, &to, Transfer::Copy),
        }
    }
}

fn write(reader: &mut Reader<'_>, cmdlet: &str, args: &mut Parameters, input: Option<&[Word]>) {
    // Only the `…-Content` cmdlets can have their files piped in.
    let paths =
        if cmdlet.ends_with("content") { args.take_or_piped(PATH, input) } else { args.take(PATH) };
    let text = args.take_or_piped("value inputobject", input).map(|value| lines(&value));
    let keeps_content = cmdlet == "add-content" || args.has("append noclobber");
    let operator = if keeps_content { ">>" } else { ">" };
    for path in &paths.unwrap_or_default() {
        let Some(path) = as_file(reader, cmdlet, path) else { continue };
        for path in matching(reader, path, Search::InDirectory) {
            redirect(reader, operator, &path, text.as_deref());
        }
    }
}

fn archive(reader: &mut Reader<'_>, cmdlet: &str, args: &mut Parameters, input: Option<&[Word]>) {
    each(reader, &args.take_or_piped(PATH, input).unwrap_or_default(), Reader::read_tree);
    let destination = args.take("destination destinationpath").unwrap_or_else(current_directory);
    if cmdlet == "expand-archive" {
        each(reader, &destination, Reader::edit_within);
    } else if args.has("force") {
        each(reader, &destination, |reader, archive| reader.write(archive, None));
    } else {
        each(reader, &destination, Reader::edit);
    }
}

fn create(reader: &mut Reader<'_>, cmdlet: &str, args: &mut Parameters) -> Value {
    // The type may be abbreviated: directory, symboliclink, junction.
    let kind = args.keyword("itemtype");
    let is_directory = cmdlet == "new-directory" || kind.starts_with('d');
    let is_link = kind.starts_with(['s', 'j']);
    let names = args.get("name").unwrap_or_default();
    let value = args.get("value").unwrap_or_default();
    let mut made = Vec::new();
    for path in &args.take(PATH).unwrap_or_else(current_directory) {
        let Some(path) = as_file(reader, cmdlet, path) else { continue };
        let path = match names.first() {
            Some(name) => native(reader, &path.join(name.text())),
            None => native(reader, path),
        };
        if is_directory {
            reader.make_directory(&path);
            reader.mark_present(&path);
        } else if is_link && let Some(to) = value.first() {
            reader.make_symlink(&path, &native(reader, to));
        } else if args.has("force") || reader.entry(&path).is_none() {
            // Without `-Force` it fails on a file that exists.
            reader.write(&path, Some(lines(&value).into()));
        }
        made.push(path);
    }
    made
}

/// Gives back a path that is a file's. PowerShell has other drives too: a change to the registry or
/// the certificate store is reported here, and one to the shell's own variables is nothing.
fn as_file<'p>(reader: &mut Reader<'_>, cmdlet: &str, path: &'p Word) -> Option<&'p Word> {
    let Some(drive) = other_drive(path) else { return Some(path) };
    if !listed(SHELLS_DRIVES, &drive) {
        reader.effect(Act::System { what: format!("{cmdlet} {path}") });
    }
    None
}

/// Whether a path is a file's, and not on one of PowerShell's other drives.
pub(super) fn is_on_disk(path: &Word) -> bool {
    other_drive(path).is_none()
}

/// The name of a path's drive in lower case, if that is no disk. Modules add drives such as `IIS:`.
fn other_drive(path: &Word) -> Option<String> {
    let (drive, rest) = path.text().split_once(':')?;
    let drive = drive.to_lowercase();
    let is_built_in = drive.starts_with("hk")
        || drive.ends_with("registry")
        || listed("cert wsman", &drive)
        || listed(SHELLS_DRIVES, &drive);
    let is_added = drive.len() > 1
        && drive != "temp"
        && drive.chars().all(char::is_alphanumeric)
        && rest.starts_with(['/', '\\']);
    if is_built_in || is_added { Some(drive) } else { None }
}

fn is_in(reader: &Reader<'_>, path: &Word, places: EnumSet<Place>) -> bool {
    places.contains(reader.target(path, Last::Keep).place)
}

fn is_file(reader: &Reader<'_>, path: &Word) -> bool {
    matches!(reader.entry(path), Some(Entry::File { .. }))
}

/// The items that a path names.
fn items(reader: &mut Reader<'_>, path: &Word) -> Value {
    let path = native(reader, path);
    matching(reader, &path, Search::InDirectory)
}

/// What a listing of a path shows, given its filters and `-Recurse`.
fn children(
    reader: &mut Reader<'_>,
    path: &Word,
    filters: Option<&[Word]>,
    args: &Parameters,
) -> Value {
    let path = native(reader, path);
    if is_file(reader, &path) {
        return matching(reader, &path, Search::InDirectory);
    }
    let search = if args.has("recurse depth") { Search::AtAnyDepth } else { Search::InDirectory };
    let Some(filters) = filters else {
        if path.text().contains(['*', '?']) {
            return matching(reader, &path, search);
        }
        return matching(reader, &path.join("*"), Search::InDirectory);
    };
    let mut found = Vec::new();
    let directory = match split_off_name(path.text()) {
        ("", "*" | "*.*") => Word::new("."),
        (directory, "*" | "*.*") => Word::new(directory),
        _ => path.clone(),
    };
    for filter in filters {
        found.extend(matching(reader, &directory.join(filter.text()), search));
    }
    // The filters also apply to what the path's own pattern matches.
    if split_off_name(directory.text()).1.contains(['*', '?']) {
        for own in matching(reader, &path, search) {
            if own.known().is_none() || is_named_as(reader, &own, filters) {
                found.push(own);
            }
        }
        found.retain(|path| path.known().is_none() || reader.own_entry(path).is_some());
    }
    found
}

/// Whether the last name of a path surely fits one of these patterns.
fn is_named_as(reader: &mut Reader<'_>, path: &Word, patterns: &[Word]) -> bool {
    let name = path.text().rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    if matches!(name.as_str(), "" | "." | "..") || name.contains(['*', '?']) {
        return false;
    }
    patterns.iter().any(|pattern| {
        let pattern = Pattern::new(&pattern.text().to_lowercase());
        pattern.is_some_and(|pattern| pattern.matches(reader, &name) == Some(true))
    })
}

fn without_excluded(reader: &mut Reader<'_>, mut paths: Value, args: &Parameters) -> Value {
    let Some(excluded) = args.get("exclude") else { return paths };
    paths.retain(|path| {
        // With `-Recurse`, all that is below an excluded folder is still taken.
        let is_gone_into = args.has("recurse depth") && reader.is_directory(path);
        is_gone_into || !is_named_as(reader, path, &excluded)
    });
    paths
}
