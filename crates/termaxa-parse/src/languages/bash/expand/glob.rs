//! Pathname expansion, over the files as earlier steps leave them.

use super::pattern::{Pattern, characters, is_glob, spelling};
use crate::languages::quotes::Quoting;
use crate::model::word::{NAME_HOLE, is_hole};
use crate::reader::Reader;
use crate::{Entry, Word, limits};

/// The most directories that one glob lists. What is left is a hole.
const MAX_LISTINGS: usize = 256;
/// How many of those `**` may use up.
const MAX_DEEP_LISTINGS: usize = MAX_LISTINGS / 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// A wildcard matches a leading dot.
    pub(crate) hidden: bool,
    pub(crate) caseless: bool,
}

/// The paths that match. Where a directory cannot be listed, a name in it is a hole.
pub(crate) fn expand(reader: &mut Reader<'_>, pattern: &str, options: Options) -> Vec<String> {
    if is_url(reader, pattern) {
        return Vec::new();
    }
    let mut walk = Walk { reader, options, listings: 0 };
    let mut paths = vec![String::new()];
    let mut components = pattern.split('/').peekable();
    while let Some(component) = components.next() {
        let work = paths.iter().map(|path| 1 + path.len() + component.len()).sum();
        let is_affordable = walk.reader.spend(work);
        if !is_affordable {
            return Vec::new();
        }
        let slash = if components.peek().is_some() { "/" } else { "" };
        let mut longer = Vec::new();
        for directory in &paths {
            walk.extend(directory, component, slash, &mut longer);
        }
        paths = longer;
    }
    // A plain last name, as in `*/Makefile`, was appended without a look at the directory.
    if !pattern.rsplit('/').next().is_some_and(is_glob) {
        paths.retain(|path| walk.may_exist(path));
    }
    paths
}

/// People leave a URL's `?` unquoted. It matches no file, and so reaches the program as it is.
fn is_url(reader: &Reader<'_>, pattern: &str) -> bool {
    let Some((scheme, _)) = pattern.split_once("://") else { return false };
    // A single letter is a drive.
    let is_scheme =
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-=".contains(c));
    is_scheme && reader.entry(&Word::new(format!("{scheme}:"))).is_none()
}

struct Walk<'r, 'w> {
    reader: &'r mut Reader<'w>,
    options: Options,
    listings: usize,
}

impl Walk<'_, '_> {
    /// Adds to `found` what `component` matches in `directory`. `slash` is empty for the last one.
    fn extend(&mut self, directory: &str, component: &str, slash: &str, found: &mut Vec<String>) {
        let is_last = slash.is_empty();
        if matches!(component, "**" | "***") && !is_last {
            return self.descend(directory, found);
        }
        if !is_glob(component) {
            return found.push(format!("{directory}{}{slash}", spelling(component)));
        }
        let names = match self.matching_names(directory, component) {
            Some(names) if found.len() + names.len() <= limits::EXPANSION => names,
            _ => vec![with_holes(component)],
        };
        for name in names {
            let path = format!("{directory}{name}{slash}");
            if is_last || self.may_be_directory(&path) {
                found.push(path);
            }
        }
    }

    fn may_exist(&self, path: &str) -> bool {
        path.contains(is_hole) || self.reader.entry(&Word::new(path)).is_some()
    }

    fn may_be_directory(&self, path: &str) -> bool {
        path.contains(is_hole) || self.reader.entry(&Word::new(path)) == Some(Entry::Directory)
    }

    fn fold_case(&self, text: &str) -> String {
        if self.options.caseless { text.to_lowercase() } else { text.to_owned() }
    }

    /// The names in a directory that match, if they can be known.
    fn matching_names(&mut self, directory: &str, component: &str) -> Option<Vec<String>> {
        self.listings += 1;
        if self.listings > MAX_LISTINGS || component.contains(is_hole) {
            return None;
        }
        let pattern = Pattern::new(&self.fold_case(component))?;
        let path = self.reader.path(&Word::new(format!("{directory}.")))?;
        let shows_hidden = self.options.hidden || component.starts_with('.');
        let mut names = Vec::new();
        for name in self.reader.list_at(&path)? {
            let name = Word::from_path(name).text().to_owned();
            if name.starts_with('.') && !shows_hidden {
                continue;
            }
            let folded = self.fold_case(&name);
            if pattern.matches(self.reader, &folded)? {
                names.push(name);
            }
        }
        Some(names)
    }

    /// `**/` is `*/` in plain bash, and any depth in zsh or under `globstar`. This covers both.
    fn descend(&mut self, top: &str, found: &mut Vec<String>) {
        // The end of `found` doubles as the queue of directories to list.
        let mut next = found.len();
        found.push(top.to_owned());
        while let Some(directory) = found.get(next).cloned() {
            next += 1;
            let names = if self.listings < MAX_DEEP_LISTINGS {
                self.matching_names(&directory, "*")
            } else {
                None
            };
            let Some(names) = names else {
                found.push(format!("{top}{NAME_HOLE}/"));
                return;
            };
            let paths = names.iter().map(|name| format!("{directory}{name}/"));
            found.extend(paths.filter(|path| self.may_be_directory(path)));
        }
    }
}

/// A name that stands for whatever matches `component`: each run of wildcards is a hole.
fn with_holes(component: &str) -> String {
    let mut name = String::new();
    let mut open_brackets = 0usize;
    for (c, quoting) in characters(component) {
        let is_special = quoting == Quoting::Unquoted;
        let is_wild = open_brackets > 0 || (is_special && "*?[(!@+".contains(c));
        match c {
            '[' | '(' if is_special => open_brackets += 1,
            ']' | ')' if is_special => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        if !is_wild {
            name.push(c);
        } else if !name.ends_with(NAME_HOLE) {
            name.push(NAME_HOLE);
        }
    }
    name
}
