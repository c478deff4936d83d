//! What to say of a path that no call has changed. It is likely to be mistyped.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use termaxa_cli::Failure;

use super::Backups;
use crate::likeness::OFFERED;
use crate::out::quoted;

/// Names the first of the absolute `paths` that no call in `projects` has changed, if there is one,
/// and the nearest that some call has.
pub(crate) fn explain_untouched(
    paths: &[PathBuf],
    projects: &[Backups],
) -> Result<Option<Failure>, Failure> {
    if paths.is_empty() {
        return Ok(None);
    }
    let mut changed = BTreeSet::new();
    for backups in projects {
        changed.append(&mut backups.store.changed_paths(Some(&backups.context.cwd))?);
    }
    let is_untouched = |path: &&PathBuf| !changed.iter().any(|other| other.starts_with(path));
    let Some(path) = paths.iter().find(is_untouched) else { return Ok(None) };

    let cwd = &projects[0].context.cwd;
    let from_here = |path: &Path| match path.strip_prefix(cwd) {
        Ok(inside) if inside == Path::new("") => ".".to_owned(),
        inside => quoted(inside.unwrap_or(path).as_os_str()),
    };
    let mut nearest: Vec<&PathBuf> = changed.iter().collect();
    nearest.sort_by_cached_key(|other| distance(path, other));
    let mut next_step = "The nearest changed paths are:".to_owned();
    if nearest.is_empty() {
        next_step = "`termaxa timeline` shows what has happened here.".to_owned();
    }
    for other in nearest.into_iter().take(OFFERED) {
        next_step += &format!("\n  {}", from_here(other));
    }
    let cause = format!("no call is known to have changed {}", from_here(path));
    Ok(Some(Failure::usage(cause, next_step)))
}

/// The right name in the wrong folder is nearer than another name.
fn distance(typed: &Path, other: &Path) -> (usize, usize) {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let between_names = strsim::levenshtein(&name(typed), &name(other));
    (between_names, strsim::levenshtein(&typed.to_string_lossy(), &other.to_string_lossy()))
}
