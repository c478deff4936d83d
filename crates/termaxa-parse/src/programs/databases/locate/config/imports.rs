//! The project's other files that a config imports.

use super::tokens::{Kind, Language};
use super::{Config, scan_file};
use crate::Word;
use crate::programs::databases::locate::{Search, Value, parent_of};

const MOST_STAR_IMPORTS: usize = 8;
const JAVASCRIPT_SUFFIXES: [&str; 8] =
    ["", ".ts", ".js", ".cjs", ".mjs", ".json", "/index.ts", "/index.js"];

impl Config {
    /// The value of a name that comes from another of the project's files.
    pub(super) fn imported(&self, name: &str, search: &mut Search<'_, '_>) -> Option<Value> {
        let (file, name) = self.origin(name, search)?;
        Self::in_module(&file, search, |module, search| match name {
            Some(name) => module.lookup(&name, module.tokens.len(), search),
            None => Some(module.exported(search)),
        })
    }

    /// The file that a name is imported from, and its name there, unless it is the default export.
    pub(super) fn origin(
        &self,
        name: &str,
        search: &Search<'_, '_>,
    ) -> Option<(Word, Option<String>)> {
        let is_python = self.language == Language::Python;
        for start in self.after(&["import"]) {
            let rest = &self.tokens[start..];
            let mut names = rest.iter().take_while(|token| {
                token.kind != Kind::Text && !(is_python && token.starts_line && token.indent == 0)
            });
            let Some(offset) = names.position(|token| token.is(name)) else { continue };
            let file = if is_python {
                self.python_module_before(start - 1, search)?.0
            } else {
                let path = rest.iter().find(|token| token.kind == Kind::Text)?;
                self.javascript_module(&path.text, search)?
            };
            let name = match &rest[..offset] {
                [] if !is_python => None,
                [.., star, _] if star.is("*") => None,
                [.., original, word] if word.is("as") => Some(original.text.clone()),
                _ => Some(name.to_owned()),
            };
            return Some((file, name));
        }
        None
    }

    /// What `evaluate` finds in a file that is imported. Files may import each other without end.
    pub(super) fn in_module(
        file: &Word,
        search: &mut Search<'_, '_>,
        evaluate: impl FnOnce(&Self, &mut Search<'_, '_>) -> Option<Value>,
    ) -> Option<Value> {
        search.deeper(|search| evaluate(&Self::open(file, search)?, search))?
    }

    /// A module that is imported under no name is often there to load the variables.
    pub(super) fn open_nameless_imports(&self, search: &mut Search<'_, '_>) {
        let mut starts = self.after(&["require", "("]);
        starts.retain(|&at| self.tokens[at - 2].starts_line);
        starts.extend(self.after(&["import"]));
        for path in starts.into_iter().filter_map(|at| self.text_at(at)) {
            if search.spend(16)
                && let Some(file) = self.javascript_module(path, search)
            {
                search.deeper(|search| Self::open(&file, search));
            }
        }
    }

    pub(super) fn javascript_module(&self, path: &str, search: &Search<'_, '_>) -> Option<Word> {
        if !path.starts_with('.') {
            return None;
        }
        javascript_file(&parent_of(&self.file).join(path), search)
    }

    /// The file of `from MODULE`, which ends before position `end`, and where that clause starts.
    fn python_module_before(&self, end: usize, search: &Search<'_, '_>) -> Option<(Word, usize)> {
        let start = self.tokens[..end].iter().rposition(|token| token.starts_line)?;
        if !self.is_at(start, "from") || self.tokens[end].starts_line {
            return None;
        }
        let name: String = self.tokens[start + 1..end].iter().map(|it| it.text.as_str()).collect();
        let module = name.trim_start_matches('.');
        let mut folder = if module == name { search.folder.clone() } else { self.file.clone() };
        for _ in module.len()..name.len() {
            folder = parent_of(&folder);
        }
        Some((python_module(&folder, module, search)?, start))
    }

    /// Puts the tokens of `base.py` in place of `from .base import *`, under the same conditions.
    pub(super) fn splice_star_imports(&mut self, search: &mut Search<'_, '_>) {
        for _ in 0..MOST_STAR_IMPORTS {
            let Some(&end) = self.after(&["import", "*"]).first() else { return };
            let module = self.python_module_before(end - 2, search);
            let start = module.as_ref().map_or(end - 2, |(_, start)| *start);
            let mut tokens =
                module.and_then(|(file, _)| scan_file(&file, search)).unwrap_or_default();
            // The `try` around an import is for a file that is not there, and this one is.
            if start < 2 || !self.is_at(start - 2, "try") {
                for token in &mut tokens {
                    token.indent += self.tokens[start].indent;
                }
            }
            self.tokens.splice(start..end, tokens);
        }
    }
}

/// The file that Node loads for a path, which need not have its ending.
pub(in crate::programs::databases::locate) fn javascript_file(
    path: &Word,
    search: &Search<'_, '_>,
) -> Option<Word> {
    // TypeScript imports a file by the name that it will have when it is compiled.
    let stem = path.text().strip_suffix(".js").unwrap_or(path.text());
    let others = JAVASCRIPT_SUFFIXES.iter().map(|suffix| Word::new(format!("{stem}{suffix}")));
    let mut files = std::iter::once(path.clone()).chain(others);
    let file = files.find(|file| search.exists(file) && !search.reader.is_directory(file))?;
    Some(Word::from_path(search.reader.path(&file)?))
}

/// The file of the Python module `a.b` below `folder`.
pub(in crate::programs::databases::locate) fn python_module(
    folder: &Word,
    name: &str,
    search: &Search<'_, '_>,
) -> Option<Word> {
    let path = name.replace('.', "/");
    let names = [
        format!("{path}.py"),
        format!("{path}/__init__.py"),
        format!("src/{path}.py"),
        format!("src/{path}/__init__.py"),
    ];
    names.iter().map(|name| folder.join(name)).find(|file| search.exists(file))
}
