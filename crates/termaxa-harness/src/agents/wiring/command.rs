//! The command line that is registered, and how to know one again.

use std::path::{Path, PathBuf};

use crate::Agent;

/// The line that runs `program` as the hook.
///
/// A bare name fails, and lets everything through, when the agent's `PATH` lacks it. A full path
/// does the same for everyone else who checks the file out. Extending `PATH` serves both.
pub(super) fn line(agent: Agent, program: &Path) -> String {
    let path = program.to_string_lossy();
    if cfg!(windows) {
        // Agents differ in their shell there, and the shells in how they quote. So a path that
        // would need quotes is left to `PATH`.
        let path = path.replace('\\', "/");
        let program = if needs_no_quotes(&path) { &path } else { "termaxa" };
        return format!("{program} hook");
    }
    if agent != Agent::Cursor
        && let Some(folder) = path.strip_suffix("/termaxa")
        && can_extend_path(folder)
    {
        format!("PATH=\"{folder}:$PATH\" termaxa hook")
    } else if needs_no_quotes(&path) {
        format!("{path} hook")
    } else {
        format!("'{}' hook", path.replace('\'', r"'\''"))
    }
}

/// A registered line that does nothing but start the gate, or that was meant to.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Invocation {
    /// The folder that is searched before the rest of `PATH`.
    pub(super) folder: Option<PathBuf>,
    pub(super) program: PathBuf,
}

impl Invocation {
    /// A near miss counts, so that `init` repairs it and `doctor` shows it failing. Anything that
    /// a shell would do more with is someone else's hook.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut line = line.trim();
        let mut folder = None;
        if let Some(assignment) = line.strip_prefix("PATH=\"") {
            let (added, rest) = assignment.split_once(":$PATH\" ")?;
            if !can_extend_path(added) {
                return None;
            }
            folder = Some(PathBuf::from(added));
            line = rest;
        }

        let (program, arguments) = split_first_word(line)?;
        let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let subcommand = arguments.split(' ').find(|word| !word.is_empty())?;
        let means_the_gate = resembles(&name, "termaxa") && resembles(subcommand, "hook");
        if !means_the_gate || !arguments.split(' ').all(needs_no_quotes) {
            return None;
        }
        Some(Self { folder, program: program.into() })
    }
}

/// Whether a shell given `line` would start this very binary as the hook, and do nothing else.
#[cfg(unix)]
pub(in crate::agents) fn starts_only_the_hook(line: &str) -> bool {
    if !line.trim_end().ends_with(" hook") {
        return false;
    }
    let Some(Invocation { folder, program }) = Invocation::parse(line) else {
        return false;
    };
    let Ok(started) = which::which_global(folder.unwrap_or_default().join(program)) else {
        return false;
    };
    std::env::current_exe().is_ok_and(|this| super::files::same_file(&started, &this))
}

/// Whether `word` holds `meant`, or is one typing mistake away from it.
fn resembles(word: &str, meant: &str) -> bool {
    word.contains(meant) || strsim::osa_distance(word, meant) <= 1
}

/// The first word without its quotes, and the rest. `None` if a shell would expand the word.
fn split_first_word(line: &str) -> Option<(String, &str)> {
    if let Some(quoted) = line.strip_prefix('\'') {
        let (word, rest) = quoted.rsplit_once("' ")?;
        // The only quotes that may be left inside are the escaped ones.
        let pieces: Vec<_> = word.split(r"'\''").collect();
        if pieces.iter().any(|piece| piece.contains('\'')) {
            return None;
        }
        return Some((pieces.join("'"), rest));
    }
    if let Some(quoted) = line.strip_prefix('"') {
        let (word, rest) = quoted.split_once("\" ")?;
        if !is_literal_in_double_quotes(word) {
            return None;
        }
        return Some((word.into(), rest));
    }
    let (word, rest) = line.split_once(' ')?;
    if !needs_no_quotes(word.strip_prefix("~/").unwrap_or(word)) {
        return None;
    }
    Some((word.into(), rest))
}

/// Whether `PATH="FOLDER:$PATH"` adds exactly this one folder.
fn can_extend_path(folder: &str) -> bool {
    is_literal_in_double_quotes(folder) && !folder.contains(':')
}

fn needs_no_quotes(text: &str) -> bool {
    let punctuation = if cfg!(windows) { r"/._-+@:\" } else { "/._-+@:" };
    text.chars().all(|c| c.is_alphanumeric() || punctuation.contains(c))
}

fn is_literal_in_double_quotes(text: &str) -> bool {
    let special = if cfg!(unix) { "\"$`\\" } else { "\"$`" };
    !text.contains(|c: char| c.is_control() || special.contains(c))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_line_that_is_written_is_known_again() {
        for folder in ["/usr/bin", "/opt/my tools", "/it's", "/a$b", "/a:b", "/a\"b", "/é"] {
            for agent in [Agent::Codex, Agent::Cursor] {
                let program = Path::new(folder).join("termaxa");
                let found = Invocation::parse(&line(agent, &program)).unwrap();
                assert_eq!(found.folder.unwrap_or_default().join(found.program), program);
            }
        }
    }

    #[test]
    fn near_misses_are_ours_and_other_hooks_are_not() {
        for line in ["termaxa hook", "termaxa hok", "termxa hook", "~/bin/termaxa-old hook --x"] {
            assert!(Invocation::parse(line).is_some(), "{line}");
        }
        for line in [
            "termaxa log",
            "termaxa hook; make",
            "make && termaxa hook",
            "'a' ; b ; 'termaxa' hook",
            "PATH=\"$(make):$PATH\" termaxa hook",
            "/termaxa/lint hook",
        ] {
            assert_eq!(Invocation::parse(line), None, "{line}");
        }
    }
}
