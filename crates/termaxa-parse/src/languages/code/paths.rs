//! Paths as text, which may have holes in it.

use crate::model::word::{HOLE, NAME_HOLE, is_absolute};

/// `name` inside `directory`, as `os.path.join` has it.
pub(super) fn join(directory: &str, name: &str) -> String {
    if is_absolute(name) || directory.is_empty() {
        name.to_owned()
    } else {
        format!("{}/{name}", directory.trim_end_matches('/'))
    }
}

pub(super) fn parent(path: &str) -> String {
    if path.ends_with("..") {
        return format!("{path}/..");
    }
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".to_owned(),
        Some((directory, _)) => directory.to_owned(),
        None if path.contains(HOLE) => HOLE.to_string(),
        None => ".".to_owned(),
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// `path` without the extension of its file name. A leading dot starts none.
pub(super) fn without_extension(path: &str) -> &str {
    let name = file_name(path);
    match name.rfind('.') {
        Some(dot) if dot > 0 => path.strip_suffix(&name[dot..]).unwrap_or(path),
        _ => path,
    }
}

/// A path that stands for whatever a glob matches: each run of wildcards is a hole.
pub(super) fn with_holes(pattern: &str) -> String {
    let mut path = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '*' | '?' => {}
            '[' => skip_past(&mut chars, ']'),
            '{' => skip_past(&mut chars, '}'),
            _ => {
                path.push(c);
                continue;
            }
        }
        if !path.ends_with(NAME_HOLE) {
            path.push(NAME_HOLE);
        }
    }
    path
}

fn skip_past(chars: &mut std::str::Chars<'_>, closer: char) {
    let (_, rest) = chars.as_str().split_once(closer).unwrap_or_default();
    *chars = rest.chars();
}
