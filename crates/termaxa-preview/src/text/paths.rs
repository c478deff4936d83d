//! Changes to paths, in words.

use termaxa_parse::FileOp;

use super::{NAMED, Section, counted, number, size, some_of};
use crate::{PathImpact, Recoverability, Tally, Warning};

/// Each operation with its title and its verb.
const OPERATIONS: [(FileOp, &str, &str); 5] = [
    (FileOp::Delete, "delete impact", "deletes"),
    (FileOp::Replace, "overwrite impact", "overwrites"),
    (FileOp::Edit, "edit impact", "edits"),
    (FileOp::Move, "move impact", "moves"),
    (FileOp::Chmod, "mode impact", "changes the mode of"),
];

pub(super) fn sections(paths: &[PathImpact]) -> Vec<Section> {
    let each = OPERATIONS.into_iter().map(|(op, title, _)| (title, shown(paths, op)));
    each.filter(|(_, group)| !group.is_empty())
        .map(|(title, group)| section(title, &group))
        .collect()
}

pub(super) fn summaries(paths: &[PathImpact]) -> Vec<String> {
    let summarise = |(op, _, verb)| {
        let mut group = shown(paths, op);
        group.retain(|path| path.tally != Tally::default());
        let what = match group[..] {
            [] => return None,
            [only] => target(only),
            _ => counted(group.len() as u64, "path"),
        };
        let mut notes = vec![contents(total(&group))];
        for note in group.iter().flat_map(|path| &path.warnings).map(warning) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        Some(format!("{verb} {what} ({})", some_of(notes, "; ")))
    };
    OPERATIONS.into_iter().filter_map(summarise).collect()
}

/// The paths of one operation that are worth telling of, the most alarming first. Those that git
/// chose are told of with the git command.
fn shown(paths: &[PathImpact], op: FileOp) -> Vec<&PathImpact> {
    let worth_telling = |path: &&PathImpact| match op {
        FileOp::Delete => true,
        FileOp::Replace => path.tally != Tally::default(),
        _ => path.recoverability > Recoverability::Insurable && path.tally != Tally::default(),
    };
    let named = paths.iter().filter(|path| path.op == op && path.written.is_some());
    let mut group: Vec<_> = named.filter(worth_telling).collect();
    group.sort_by_key(|path| std::cmp::Reverse((path.warnings.len(), path.recoverability)));
    group
}

fn section(title: &str, group: &[&PathImpact]) -> Section {
    let mut section = Section::new(title);
    for path in group.iter().take(NAMED) {
        section.row("target", target(path));
        // A plain relative path needs no explaining.
        let surprising = |written: &&String| !path.path.ends_with(written.trim_start_matches("./"));
        if let Some(written) = path.written.as_ref().filter(surprising) {
            section.row("as written", written);
        }
        for found in &path.warnings {
            section.warn("warning", warning(found));
        }
    }
    if group.len() > NAMED {
        section.row("", format!("and {} more", number((group.len() - NAMED) as u64)));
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
    outermost.iter().fold(Tally::default(), |sum, path| Tally {
        files: sum.files + path.tally.files,
        directories: sum.directories + path.tally.directories,
        bytes: sum.bytes + path.tally.bytes,
        unreadable: sum.unreadable + path.tally.unreadable,
        stopped: sum.stopped || path.tally.stopped,
    })
}

fn contents(tally: Tally) -> String {
    let (files, size) = (counted(tally.files, "file"), size(tally.bytes));
    let directories = counted(tally.directories, "directory");
    match tally {
        Tally { stopped: true, .. } => {
            format!("over {files} in {directories}, {size}, stopped counting")
        }
        Tally { files: 0, directories: 0, .. } => "nothing: it does not exist now".to_owned(),
        Tally { directories: 0, .. } => format!("{files}, {size}"),
        _ => format!("{files} in {directories}, {size}"),
    }
}

fn warning(warning: &Warning) -> String {
    match warning {
        Warning::OutsideProject(project) => format!("OUTSIDE the project at {}", project.display()),
        Warning::HomeDirectory => "takes a HOME directory".to_owned(),
        Warning::Credentials(found) => format!("holds {}", found.join(", ")),
    }
}
