//! Changes to paths, in words.

use std::cmp::Reverse;

use termaxa_parse::FileOp;

use super::{NAMED, Section, and_more, counted, size, some_of};
use crate::{PathImpact, Recoverability, Role, Tally, Warning};

/// Each operation with its title and its verb.
const OPERATIONS: [(FileOp, &str, &str); 5] = [
    (FileOp::Delete, "delete impact", "deletes"),
    (FileOp::Replace, "overwrite impact", "overwrites"),
    (FileOp::Edit, "edit impact", "edits"),
    (FileOp::Move, "move impact", "moves"),
    (FileOp::Chmod, "mode impact", "changes the mode of"),
];

pub(super) fn sections(paths: &[PathImpact]) -> Vec<Section> {
    let mut sections = Vec::new();
    for (op, title, _) in OPERATIONS {
        let group = shown(paths, op);
        if !group.is_empty() {
            sections.push(section(title, &group));
        }
    }
    sections.extend(quietly_saved(paths));
    sections
}

/// What is saved although the command is not thought to destroy any work.
fn quietly_saved(paths: &[PathImpact]) -> Option<Section> {
    let quiet = paths.iter().filter(|path| path.role != Role::Changed && !path.tally.is_empty());
    let (saved, left_out): (Vec<_>, Vec<_>) = quiet
        .filter(|path| !is_worth_telling(path))
        .partition(|path| path.recoverability == Recoverability::Insurable);
    if saved.is_empty() && left_out.is_empty() {
        return None;
    }
    let mut section = Section::new("precautions");
    section.list("saves", saved.into_iter().map(target));
    section.list("not copied", left_out.into_iter().map(target));
    Some(section)
}

pub(super) fn summaries(paths: &[PathImpact]) -> Vec<String> {
    let mut summaries = Vec::new();
    for (op, _, verb) in OPERATIONS {
        let mut group = shown(paths, op);
        group.retain(|path| !path.tally.is_empty());
        if !group.is_empty() {
            summaries.push(summary(verb, &group));
        }
    }
    summaries
}

/// The paths of one operation that are worth telling of, the most alarming first.
fn shown(paths: &[PathImpact], op: FileOp) -> Vec<&PathImpact> {
    let mut group: Vec<_> =
        paths.iter().filter(|path| path.op == op && is_worth_telling(path)).collect();
    group.sort_by_key(|path| Reverse((path.warnings.len(), path.recoverability)));
    group
}

fn is_worth_telling(path: &PathImpact) -> bool {
    if path.role != Role::Changed {
        return path.recoverability == Recoverability::OverBudget;
    }
    // A path that git chose is told of with the git command.
    if path.written.is_none() {
        return false;
    }
    match path.op {
        FileOp::Delete => true,
        FileOp::Replace => !path.tally.is_empty(),
        _ => !path.tally.is_empty() && path.recoverability > Recoverability::Insurable,
    }
}

fn summary(verb: &str, group: &[&PathImpact]) -> String {
    let what = match group {
        [only] => target(only),
        _ => counted(group.len() as u64, "path"),
    };
    let mut notes = vec![contents(total(group))];
    for found in group.iter().flat_map(|path| &path.warnings) {
        let note = warning(found);
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    format!("{verb} {what} ({})", some_of(notes, "; "))
}

fn section(title: &str, group: &[&PathImpact]) -> Section {
    let mut section = Section::new(title);
    for path in group.iter().take(NAMED) {
        section.row("target", target(path));
        // A plain relative path needs no explaining, but a variable, a `~` or a link does.
        if let Some(written) = &path.written
            && !path.path.ends_with(written.trim_start_matches("./"))
        {
            section.row("as written", written);
        }
        for found in &path.warnings {
            section.warn("warning", warning(found));
        }
    }
    if let Some(rest) = and_more(group.len()) {
        section.row("", rest);
    }
    let tally = total(group);
    section.row("contains", contents(tally));
    if tally.unreadable > 0 {
        let unreadable = counted(tally.unreadable, "directory");
        section.warn("unreadable", format!("{unreadable}, neither counted nor copied"));
    }
    let worst = group.iter().map(|path| path.recoverability).max();
    section.insurance(
        worst.unwrap_or(Recoverability::NothingToLose),
        "copy it all before the command runs",
    );
    section
}

fn target(path: &PathImpact) -> String {
    let within = if path.partial { "something in " } else { "" };
    format!("{within}{}", path.path.display())
}

/// The sum over paths, less those that lie inside another.
fn total(group: &[&PathImpact]) -> Tally {
    let mut outermost = group.to_vec();
    outermost.sort_by_key(|path| &path.path);
    outermost.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
    let mut sum = Tally::default();
    for path in outermost {
        sum.add(path.tally);
    }
    sum
}

fn contents(tally: Tally) -> String {
    let files = counted(tally.files, "file");
    let directories = counted(tally.directories, "directory");
    let size = size(tally.bytes);
    if tally.stopped {
        format!("over {files} in {directories}, {size}, stopped counting")
    } else if tally.entries() == 0 {
        "nothing: it does not exist now".to_owned()
    } else if tally.directories == 0 {
        format!("{files}, {size}")
    } else {
        format!("{files} in {directories}, {size}")
    }
}

fn warning(warning: &Warning) -> String {
    match warning {
        Warning::OutsideProject(project) => format!("OUTSIDE the project at {}", project.display()),
        Warning::HomeDirectory => "takes a HOME directory".to_owned(),
        Warning::Credentials(found) => format!("holds {}", found.join(", ")),
    }
}
