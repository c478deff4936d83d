//! The packages of a monorepo.

use serde_json::Value;

use super::scripts::Package;
use crate::Word;
use crate::programs::dev::launch;
use crate::reader::Reader;
use crate::text::matches_wildcard;
use crate::text::yaml;

/// The most directories that one pattern is followed into.
const MAX_DIRECTORIES: usize = 500;

/// The package at the top of the workspace.
pub(super) fn root(reader: &Reader<'_>) -> Option<Package> {
    let (directory, _) = layout(reader)?;
    Package::at(reader, &directory)
}

/// The packages that match any of `filters`, or all of them if there is no filter.
pub(super) fn members(reader: &Reader<'_>, filters: &[&Word]) -> Vec<Package> {
    let Some((root, patterns)) = layout(reader) else { return Vec::new() };
    let directories = patterns.iter().flat_map(|pattern| expand(reader, &root, pattern));
    let packages = directories.filter_map(|directory| Package::at(reader, &directory));
    packages
        .filter(|package| filters.is_empty() || filters.iter().any(|one| selects(one, package)))
        .collect()
}

/// The workspace's directory, and the patterns of its members.
fn layout(reader: &Reader<'_>) -> Option<(Word, Vec<String>)> {
    launch::ancestors(reader).into_iter().find_map(|directory| {
        let declared = match reader.text_of(&directory.join("pnpm-workspace.yaml")) {
            Some(text) => yaml::parse(&text)?,
            None => Package::at(reader, &directory)?.manifest.get("workspaces")?.clone(),
        };
        let patterns = declared.get("packages").unwrap_or(&declared).as_array()?;
        let patterns = patterns.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        Some((directory, patterns))
    })
}

/// The directories that a pattern such as `packages/*` names. `**` is followed two levels down.
fn expand(reader: &Reader<'_>, root: &Word, pattern: &str) -> Vec<Word> {
    let mut directories = vec![root.clone()];
    for part in pattern.split('/') {
        directories = match part {
            "" | "." => continue,
            "**" => {
                let near = children(reader, &directories, "*");
                let far = children(reader, &near, "*");
                [near, far].concat()
            }
            glob if glob.contains('*') => children(reader, &directories, glob),
            name => directories.iter().map(|directory| directory.join(name)).collect(),
        };
    }
    directories
}

fn children(reader: &Reader<'_>, directories: &[Word], glob: &str) -> Vec<Word> {
    let mut children = Vec::new();
    for directory in directories {
        let names = reader.path(directory).and_then(|path| reader.list_at(&path));
        for name in names.into_iter().flatten().map(Word::from_path) {
            if name.text() != "node_modules" && matches_wildcard(glob, name.text()) {
                children.push(directory.join(name.text()));
            }
            if children.len() == MAX_DIRECTORIES {
                return children;
            }
        }
    }
    children
}

fn selects(filter: &Word, package: &Package) -> bool {
    let Some(filter) = filter.known() else { return true };
    // A filter that depends on the dependency graph or on git may select any package.
    if filter.contains(['[', '!']) || filter.contains("...") {
        return true;
    }
    let filter = filter.trim_matches(['{', '}']).trim_start_matches("./").trim_end_matches('/');
    let name = package.manifest["name"].as_str().unwrap_or_default();
    let suffix = format!("*/{filter}");
    matches_wildcard(filter, name)
        || matches_wildcard(&suffix, name)
        || matches_wildcard(&suffix, package.directory.text())
}
