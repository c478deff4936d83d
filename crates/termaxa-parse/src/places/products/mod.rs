//! What builds and installs leave in a project.
//!
//! What is rebuildable is deleted without a question and is never copied, so a name alone is not
//! enough: people keep their only results in folders called `out` and `target`. Each kind of name
//! needs its own evidence.

mod tables;

use std::path::Path;

use self::tables::{
    COMMON_OUTPUTS, COMPILED_EXTENSIONS, LATEX_EXTENSIONS, MANAGED_FOLDERS, MARKERS,
    OUTPUT_FOLDERS, TOOL_NAMES, VIRTUALENV_ENTRIES,
};
use super::name_of;
use crate::text::{listed, matches_wildcard};
use crate::{Entry, World};

/// The most of a `tsconfig.json` or a `package.json` that is read.
const MANIFEST_BYTES: usize = 256 << 10;

/// Whether there is evidence that `path` is itself the product of a build or an install, and git
/// tracks nothing in it.
pub fn is_rebuildable(path: &Path, world: &dyn World) -> bool {
    // Asking git is the slow part, so each of these does that last.
    is_litter(name_of(path))
        || is_tool_product(path, world)
        || is_managed_folder(path, world)
        || is_output_folder(path, world)
        || is_compiled_file(path, world)
        || is_latex_by_product(path, world)
        || is_marked_by_builder(path, world)
}

/// Whether `path` has a product's name and has not been built, so that deleting it loses nothing.
pub(super) fn is_unbuilt(path: &Path, world: &dyn World) -> bool {
    let name = name_of(path);
    let is_common = listed(COMMON_OUTPUTS, name);
    let has_product_name =
        is_common || manifests_of(TOOL_NAMES, name).is_some() || is_compiled(name);
    if !has_product_name || world.entry(path).is_some() {
        return false;
    }
    // An earlier step may fill a folder with work, and these are words that people use for that too.
    let is_everyday_word = listed("build dist out target", name);
    !is_everyday_word || is_ignored_or_without_git(path, world)
}

/// Whether a name is that of something that nobody writes by hand, ignored or not.
pub(super) fn is_litter(name: &str) -> bool {
    matches!(
        name,
        "__pycache__" | ".pytest_cache" | ".mypy_cache" | ".ruff_cache" | ".DS_Store" | "Thumbs.db"
    ) || name.ends_with(".pyc")
        || name.ends_with(".pyo")
}

/// A name that only one tool makes counts wherever it is ignored. With no git, it needs the manifest.
fn is_tool_product(path: &Path, world: &dyn World) -> bool {
    let Some(manifests) = manifests_of(TOOL_NAMES, name_of(path)) else { return false };
    world.is_ignored(path) || (is_without_git(path, world) && is_beside(path, manifests, world))
}

/// A package manager's own folder counts beside its manifest, with no git too.
fn is_managed_folder(path: &Path, world: &dyn World) -> bool {
    // Bundler owns only this part of `vendor`.
    let (folder, manifests) = match path.parent() {
        Some(vendor) if path.ends_with("vendor/bundle") => (vendor, Some("Gemfile")),
        _ => (path, manifests_of(MANAGED_FOLDERS, name_of(path))),
    };
    let Some(manifests) = manifests else { return false };
    is_beside(folder, manifests, world) && is_ignored_or_without_git(path, world)
}

/// A folder with an everyday name counts if it is itself ignored, beside its builder's manifest.
fn is_output_folder(path: &Path, world: &dyn World) -> bool {
    let name = name_of(path);
    if listed("lib esm cjs es", name) {
        return is_named_as_output(path, world) && is_itself_ignored(path, world);
    }
    let Some(manifests) = manifests_of(OUTPUT_FOLDERS, name) else { return false };
    if is_beside(path, manifests, world) {
        return is_itself_ignored(path, world);
    }
    // A replay lists no folder, and so could never show a manifest. It goes by the usual meaning.
    listed(COMMON_OUTPUTS, name) && siblings(path, world).is_none() && world.is_ignored(path)
}

/// Whether a compiler is told to write to this folder. Its name is no evidence even beside a
/// manifest, because Python's usual `.gitignore` hides every `lib` that was written by hand.
fn is_named_as_output(folder: &Path, world: &dyn World) -> bool {
    for sibling in siblings(folder, world).unwrap_or_default() {
        if sibling != "package.json" && !matches_wildcard("tsconfig*.json", &sibling) {
            continue;
        }
        let bytes = world.read(&folder.with_file_name(sibling), MANIFEST_BYTES).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let words = text.split(|c: char| c.is_whitespace() || "\":=,./".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        for pair in words.windows(2) {
            if listed("outDir --outDir --out-dir -d", pair[0]) && pair[1] == name_of(folder) {
                return true;
            }
        }
    }
    false
}

fn is_compiled_file(path: &Path, world: &dyn World) -> bool {
    is_compiled(name_of(path)) && is_itself_ignored(path, world)
}

fn is_compiled(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| listed(COMPILED_EXTENSIONS, extension))
}

/// `paper.aux` and its kin, beside `paper.tex`.
fn is_latex_by_product(path: &Path, world: &dyn World) -> bool {
    for extension in LATEX_EXTENSIONS {
        if let Some(stem) = name_of(path).strip_suffix(extension) {
            let source = path.with_file_name(format!("{stem}.tex"));
            return world.entry(&source).is_some()
                && world.entry(path) != Some(Entry::Directory)
                && !world.is_tracked(path);
        }
    }
    false
}

/// A folder of any name counts if its builder has left a marker in it.
fn is_marked_by_builder(folder: &Path, world: &dyn World) -> bool {
    if world.entry(folder) != Some(Entry::Directory) {
        return false;
    }
    let Some(marker) = MARKERS.iter().find(|marker| world.entry(&folder.join(marker)).is_some())
    else {
        return false;
    };
    // `python -m venv .` and `cmake .` leave their markers among the sources.
    let holds_sources = match *marker {
        "pyvenv.cfg" => !holds_only(folder, VIRTUALENV_ENTRIES, world),
        "CMakeCache.txt" => world.entry(&folder.join("CMakeLists.txt")).is_some(),
        _ => false,
    };
    if holds_sources { is_itself_ignored(folder, world) } else { !world.is_tracked(folder) }
}

/// The manifests that a table gives for a name, if it has that name.
fn manifests_of(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    let (_, manifests) = table.iter().find(|(names, _)| matches_any(names, name))?;
    Some(manifests)
}

fn matches_any(patterns: &str, name: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| matches_wildcard(pattern, name))
}

fn is_beside(path: &Path, manifests: &str, world: &dyn World) -> bool {
    siblings(path, world).unwrap_or_default().iter().any(|sibling| matches_any(manifests, sibling))
}

fn siblings(path: &Path, world: &dyn World) -> Option<Vec<String>> {
    let names = world.list(path.parent()?)?;
    Some(names.into_iter().filter_map(|name| name.into_string().ok()).collect())
}

fn holds_only(folder: &Path, patterns: &str, world: &dyn World) -> bool {
    let names = world.list(folder).unwrap_or_default();
    names.iter().all(|name| matches_any(patterns, &name.to_string_lossy()))
}

/// An ignored ancestor is no evidence: that is how people keep their data out of git.
fn is_itself_ignored(path: &Path, world: &dyn World) -> bool {
    let Some(parent) = path.parent() else { return false };
    // A repository's own rules apply inside it, whatever an outer one makes of its folder.
    let is_at_top = world.entry(&parent.join(".git")).is_some();
    world.is_ignored(path) && (is_at_top || !world.is_ignored(parent))
}

fn is_ignored_or_without_git(path: &Path, world: &dyn World) -> bool {
    world.is_ignored(path) || is_without_git(path, world)
}

fn is_without_git(path: &Path, world: &dyn World) -> bool {
    let mut folders = path.ancestors().skip(1);
    folders.all(|folder| world.entry(&folder.join(".git")).is_none()) && !world.is_tracked(path)
}
