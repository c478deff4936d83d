//! The packages of a monorepo.

use serde_json::Value;

use super::scripts::Package;
use crate::Word;
use crate::programs::dev::launch;
use crate::reader::Reader;
use crate::text::matches_wildcard;

/// The most directories that one pattern is followed into.
const DIRECTORIES: usize = 500;

/// The package at the top of the workspace.
pub(super) fn root(reader: &Reader<'_>) -> Option<Package> {
    Package::at(reader, &layout(reader)?.0)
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
            Some(text) => crate::text::yaml::parse(&text)?,
            None => Package::at(reader, &directory)?.manifest.get("workspaces")?.clone(),
        };
        let patterns = declared.get("packages").unwrap_or(&declared).as_array()?;
        let patterns = patterns.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        Some((directory, patterns))
    })
}

fn expand(reader: &Reader<'_>, root: &Word, pattern: &str) -> Vec<Word> {
    let children = |directories: &[Word], part: &str| -> Vec<Word> {
        let of = |directory: &Word| {
            let names = reader.path(directory).and_then(|path| reader.list_at(&path));
            let names = names.into_iter().flatten().map(Word::from_path);
            let names = names.filter(|name| {
                name.text() != "node_modules" && matches_wildcard(part, name.text())
            });
            names.map(|name| directory.join(name.text())).collect::<Vec<_>>()
        };
        directories.iter().flat_map(of).take(DIRECTORIES).collect()
    };
    let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
    parts.fold(vec![root.clone()], |directories, part| match part {
        "**" => {
            let near = children(&directories, "*");
            let far = children(&near, "*");
            [near, far].concat()
        }
        _ if part.contains('*') => children(&directories, part),
        _ => directories.iter().map(|directory| directory.join(part)).collect(),
    })
}

/// A filter that depends on the dependency graph or on git may select any package.
fn selects(filter: &Word, package: &Package) -> bool {
    let Some(filter) = filter.known().filter(|f| !f.contains(['[', '!']) && !f.contains("..."))
    else {
        return true;
    };
    let filter = filter.trim_matches(['{', '}']).trim_start_matches("./").trim_end_matches('/');
    let name = package.manifest["name"].as_str().unwrap_or_default();
    let suffix = format!("*/{filter}");
    matches_wildcard(filter, name)
        || matches_wildcard(&suffix, name)
        || matches_wildcard(&suffix, package.directory.text())
}
