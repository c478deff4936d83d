//! Deletes and discards that lose nothing, because git holds the content or nothing is there.

use std::path::Path;

use super::earlier::{Change, Earlier};
use super::git_line::GitLine;
use crate::text::listed;
use crate::{Content, Effect, Entry, GitChange, Manner, Plan, Step, Target, Via, World};

/// The programs that remove the very path that they are given. Others, such as
/// `git worktree remove`, may take it for the name of something else.
const REMOVERS: &str = "rm grm unlink trash trash-put rimraf remove-item ri del erase rd rmdir";

/// What makes a word a pattern, or several paths, in some shell.
const PATTERN_MARKS: [char; 6] = ['*', '?', '[', '{', '(', ','];

pub(super) fn loses_nothing(
    plan: &Plan,
    index: usize,
    effect: &Effect,
    target: &Target,
    earlier: &Earlier,
    world: &dyn World,
) -> bool {
    let Some(path) = target.path() else { return false };
    let program = plan.steps[index].program.as_deref().unwrap_or_default().to_ascii_lowercase();
    if !listed(REMOVERS, &program)
        || effect.manner.contains(Manner::Sweeping)
        || earlier.has_any(Change::Arrivals)
    {
        return false;
    }
    let written_step = as_written(plan, index);
    if is_a_search(written_step) {
        return false;
    }
    match target.content {
        Some(Content::Committed) => {
            matches!(world.entry(path), Some(Entry::File { .. }))
                && spells_out(written_step, target)
        }
        Some(Content::Missing) => {
            // What code puts in an ignored place is its product. Elsewhere it may be moved work.
            let stays_empty = !earlier.has_any(Change::Code) || world.is_ignored(path);
            stays_empty && !target.written.contains(PATTERN_MARKS) && is_surely_missing(path, world)
        }
        _ => false,
    }
}

pub(super) fn discards_nothing(
    step: &Step,
    change: &GitChange,
    earlier: &Earlier,
    world: &dyn World,
) -> bool {
    let Some(git) = GitLine::of(step) else { return false };
    // A setting, or an exclusion such as `-e '!.env'`, makes git see other files than the world does.
    let sees_other_files = git.overrides_settings()
        || git.args("").names().any(|name| name == "-e" || name.starts_with("--e"));
    let is_as_it_was =
        !earlier.has_any(Change::Files | Change::Arrivals | Change::Code | Change::Routes);
    listed("reset restore checkout switch clean", git.subcommand())
        && !sees_other_files
        && is_as_it_was
        && world.discards_nothing(change)
}

/// The step whose text somebody wrote: this one, or the wrapper that starts it.
fn as_written(plan: &Plan, index: usize) -> &Step {
    let mut step = &plan.steps[index];
    while let Some((parent, Via::Wrapper)) = step.parent {
        step = &plan.steps[parent];
    }
    step
}

/// `del /s NAME` looks for that name in every folder.
fn is_a_search(step: &Step) -> bool {
    let program = step.program.as_deref().unwrap_or_default().to_ascii_lowercase();
    let goes_down = step.words.iter().any(|word| word.text().to_ascii_lowercase().contains("/s"));
    listed("find fd", &program) || (listed("del erase", &program) && goes_down)
}

/// Whether the step spells out the file's name, which a glob, a loop or a pipe does not.
fn spells_out(step: &Step, target: &Target) -> bool {
    let Some(name) = target.path().and_then(Path::file_name) else { return false };
    let name = name.to_string_lossy();
    target.written.contains(&*name) && step.text.contains(&*name)
}

/// A world may know only some of its files, so the nearest folder must be one that it can list.
fn is_surely_missing(path: &Path, world: &dyn World) -> bool {
    // A backslash, a variable of cmd or a pattern may lead to a real file when the command runs.
    let is_literal = path.iter().skip(1).all(|name| {
        let name = name.to_string_lossy();
        name == "\\" || !name.contains(['\\', '%', '*', '?'])
    });
    let nearest = path.ancestors().find(|folder| world.entry(folder).is_some());
    is_literal && nearest.is_some_and(|folder| folder != path && world.list(folder).is_some())
}
