//! Pathname expansion, over the files as earlier steps leave them.

use super::pattern::{Pattern, characters, is_glob};
use crate::model::word::{NAME_HOLE, is_hole};
use crate::reader::Reader;
use crate::{Entry, Word, limits};

/// The most directories that one glob lists. What is left is a hole.
const DIRECTORIES: usize = 256;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// A wildcard matches a leading dot.
    pub(crate) hidden: bool,
    pub(crate) caseless: bool,
}

/// The paths that match. Where a directory cannot be listed, a name in it is a hole.
pub(crate) fn expand(reader: &mut Reader<'_>, pattern: &str, options: Options) -> Vec<String> {
    let mut walk = Walk { reader, options, listings: 0 };
    let mut paths = vec![String::new()];
    let mut components = pattern.split('/').peekable();
    while let Some(component) = components.next() {
        let slash = if components.peek().is_some() { "/" } else { "" };
        if !walk.reader.spend(paths.iter().map(|path| 1 + path.len() + component.len()).sum()) {
            return Vec::new();
        }
        let mut next = Vec::new();
        for path in &paths {
            if component == "**" && !slash.is_empty() {
                walk.descend(path, &mut next);
            } else if !is_glob(component) {
                next.push(format!(
                    "{path}{}{slash}",
                    characters(component).map(|(c, _)| c).collect::<String>()
                ));
            } else {
                let names = walk
                    .names(path, component)
                    .filter(|names| next.len() + names.len() <= limits::EXPANSION);
                let names = names.unwrap_or_else(|| vec![vague(component)]);
                let paths = names.iter().map(|name| format!("{path}{name}{slash}"));
                next.extend(paths.filter(|path| slash.is_empty() || walk.may_be_directory(path)));
            }
        }
        paths = next;
    }
    if !pattern.rsplit('/').next().is_some_and(is_glob) {
        paths
            .retain(|path| path.contains(is_hole) || walk.reader.entry(&Word::new(path)).is_some());
    }
    paths
}

struct Walk<'r, 'w> {
    reader: &'r mut Reader<'w>,
    options: Options,
    listings: usize,
}

impl Walk<'_, '_> {
    fn may_be_directory(&self, path: &str) -> bool {
        path.contains(is_hole) || self.reader.entry(&Word::new(path)) == Some(Entry::Directory)
    }

    /// The names in a directory that match, if they can be known.
    fn names(&mut self, directory: &str, component: &str) -> Option<Vec<String>> {
        self.listings += 1;
        let fold =
            |text: &str| if self.options.caseless { text.to_lowercase() } else { text.to_owned() };
        let pattern = Pattern::new(&fold(component))
            .filter(|_| self.listings <= DIRECTORIES && !component.contains(is_hole))?;
        let path = self.reader.path(&Word::new(format!("{directory}.")))?;
        let shows_hidden = self.options.hidden || component.starts_with('.');
        let mut names = Vec::new();
        for name in self.reader.list_at(&path)? {
            let name = Word::from_path(name).text().to_owned();
            if (shows_hidden || !name.starts_with('.'))
                && pattern.matches(self.reader, &fold(&name))?
            {
                names.push(name);
            }
        }
        Some(names)
    }

    /// `**/` is `*/` in plain bash, and any depth in zsh or under `globstar`. This covers both.
    fn descend(&mut self, top: &str, found: &mut Vec<String>) {
        let mut next = found.len();
        found.push(top.to_owned());
        while let Some(directory) = found.get(next).cloned() {
            next += 1;
            let names =
                (self.listings < DIRECTORIES / 4).then(|| self.names(&directory, "*")).flatten();
            let Some(names) = names else { return found.push(format!("{top}{NAME_HOLE}/")) };
            let paths = names.iter().map(|name| format!("{directory}{name}/"));
            found.extend(paths.filter(|path| self.may_be_directory(path)));
        }
    }
}

/// A name that stands for whatever matches `component`.
fn vague(component: &str) -> String {
    let (mut name, mut open) = (String::new(), 0usize);
    for (c, quoted) in characters(component) {
        let is_wild = open > 0 || !quoted && "*?[(!@+".contains(c);
        open = match c {
            '[' | '(' if !quoted => open + 1,
            ']' | ')' if !quoted => open.saturating_sub(1),
            _ => open,
        };
        if !is_wild {
            name.push(c);
        } else if !name.ends_with(NAME_HOLE) {
            name.push(NAME_HOLE);
        }
    }
    name
}
