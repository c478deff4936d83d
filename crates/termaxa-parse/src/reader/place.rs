//! Which kind of place a path is.

use std::ffi::OsStr;
use std::path::Path;

use super::Reader;
use crate::Place;
use crate::args::listed;
use crate::word::{HOLE, is_hole, to_path};

const SYSTEM: &str = "bin boot etc lib lib32 lib64 libx32 proc run sbin sys usr var snap nix System Library Applications";
const HOMES: &str = "home Users";
const HOOK_CONFIGS: &str = ".claude/settings.json .claude/settings.local.json .codex/hooks.json .codex/config.toml \
    .cursor/hooks.json .gemini/settings.json .gemini/trustedFolders.json .copilot/config.json";
const CREDENTIALS: &str = ".aws .azure .gnupg .kube/config .config/gcloud .config/gh/hosts.yml .docker/config.json \
    .netrc .git-credentials .pgpass .npmrc .pypirc .cargo/credentials.toml";
const TRANSCRIPTS: &str = ".claude/projects .codex/sessions .cursor/projects .copilot/session-state \
    .pi/agent/sessions .gemini/tmp .local/share/opencode";
const PRODUCTS: &str = "node_modules target dist build out __pycache__ .pytest_cache .mypy_cache .ruff_cache .venv \
    venv .tox .next .nuxt .turbo .cache coverage .gradle _build";

impl Reader<'_> {
    pub(crate) fn place(&self, path: &Path) -> Place {
        let layout = self.world.layout();
        let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let in_home = layout.home.as_deref().and_then(|home| path.strip_prefix(home).ok());
        let project = layout.project.clone().filter(|project| path.starts_with(project));
        let is_temp = in_home.is_none() && layout.temp.iter().any(|temp| path.starts_with(temp));
        if path.parent().is_none() {
            return Place::Root;
        }
        if project.as_deref() == Some(path) {
            return Place::WholeProject;
        }
        if layout.home.iter().chain(&layout.project).any(|inner| inner.starts_with(path)) {
            return Place::WholeHome;
        }
        if is_gate_file(path) && (project.is_some() || !is_temp)
            || layout.gate.iter().any(|own| path.starts_with(own))
        {
            return Place::Gate;
        }
        if let Some(root) = project.or_else(|| self.world.worktree(path)) {
            return self.place_in_project(&root, path, name);
        }
        match in_home {
            Some(inside) => place_in_home(inside, name),
            None if is_temp => Place::Temp,
            None => of_system(path).unwrap_or(Place::Outside),
        }
    }

    /// The place of `rest`, which has holes, in a known directory.
    pub(super) fn place_within(&self, directory: &Path, rest: &str) -> Place {
        let may_be_empty = rest
            .split('/')
            .next()
            .is_some_and(|name| name.starts_with(HOLE) && name.chars().all(is_hole));
        match self.place(&directory.join(to_path(rest))) {
            Place::Temp
                if may_be_empty
                    && self.world.layout().temp.iter().any(|temp| temp == directory) =>
            {
                Place::Unresolved
            }
            Place::Project | Place::Home | Place::Outside if rest.contains(HOLE) => {
                Place::Unresolved
            }
            place => place,
        }
    }

    fn place_in_project(&self, root: &Path, path: &Path, name: &str) -> Place {
        let inside = path.strip_prefix(root).unwrap_or(path);
        let is_product = |part: &Path| {
            part.file_name().and_then(OsStr::to_str).is_some_and(|n| listed(PRODUCTS, n))
        };
        if inside.starts_with(".git") {
            Place::Repository
        } else if is_secret(name) {
            Place::Secret
        } else if inside
            .ancestors()
            .any(|part| is_product(part) && self.world.is_ignored(&root.join(part)))
        {
            Place::Rebuildable
        } else {
            Place::Project
        }
    }
}

fn place_in_home(inside: &Path, name: &str) -> Place {
    let under = |list: &str| list.split_ascii_whitespace().any(|top| inside.starts_with(top));
    if inside.starts_with(".ssh") {
        let is_public =
            name.ends_with(".pub") || listed("config known_hosts authorized_keys", name);
        if is_public { Place::Ssh } else { Place::Credentials }
    } else if under(CREDENTIALS) {
        Place::Credentials
    } else if under(TRANSCRIPTS) {
        Place::Transcripts
    } else if is_secret(name) {
        Place::Secret
    } else {
        Place::Home
    }
}

fn is_gate_file(path: &Path) -> bool {
    path.iter().any(|part| part == ".termaxa")
        || HOOK_CONFIGS.split_ascii_whitespace().any(|file| path.ends_with(file))
}

fn is_secret(name: &str) -> bool {
    let is_sample = |suffix| listed("example sample template dist defaults", suffix);
    name == ".env" || name.strip_prefix(".env.").is_some_and(|rest| !rest.split('.').any(is_sample))
}

fn of_system(path: &Path) -> Option<Place> {
    let parts: Vec<_> = path.iter().skip(1).filter_map(OsStr::to_str).collect();
    match parts[..] {
        [] | ["*"] => Some(Place::Root),
        [top] if listed(HOMES, top) => Some(Place::Root),
        [top, _] if listed(HOMES, top) => Some(Place::WholeHome),
        ["dev", ..] => Some(Place::Device),
        [top, ..] if listed(SYSTEM, top) => Some(Place::System),
        _ => None,
    }
}

/// The place of a path on another host, from its spelling alone.
pub(super) fn of_foreign(text: &str) -> Place {
    text.starts_with('/').then(|| of_system(Path::new(text))).flatten().unwrap_or(Place::Remote)
}
