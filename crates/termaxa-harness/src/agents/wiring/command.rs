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
        // Agents differ in their shell there, and the shells in how they quote.
        let path = path.replace('\\', "/");
        return format!("{} hook", if is_plain(&path) { &path } else { "termaxa" });
    }
    match path.strip_suffix("/termaxa") {
        Some(folder) if agent != Agent::Cursor && is_inert(folder) && !folder.contains(':') => {
            format!("PATH=\"{folder}:$PATH\" termaxa hook")
        }
        _ if is_plain(&path) => format!("{path} hook"),
        _ => format!("'{}' hook", path.replace('\'', r"'\''")),
    }
}

/// A registered line that does nothing but start the gate, or that was meant to.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Invocation {
    /// Searched before the rest of `PATH`.
    pub(super) folder: Option<PathBuf>,
    pub(super) program: PathBuf,
}

impl Invocation {
    /// A near miss counts, so that `init` repairs it and `doctor` shows it failing. Anything that
    /// a shell would do more with is someone else's hook.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (folder, line) = match line.trim().strip_prefix("PATH=\"") {
            Some(rest) => {
                let (folder, line) = rest.split_once(":$PATH\" ")?;
                (Some((is_inert(folder) && !folder.contains(':')).then_some(folder)?), line)
            }
            None => (None, line.trim()),
        };
        let (program, arguments) = first_word(line)?;
        let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let subcommand = arguments.split(' ').find(|word| !word.is_empty())?;
        let resembles =
            |word: &str, meant| word.contains(meant) || strsim::osa_distance(word, meant) < 2;
        let meant = resembles(&name, "termaxa") && resembles(subcommand, "hook");
        (meant && arguments.split(' ').all(is_plain))
            .then(|| Self { folder: folder.map(PathBuf::from), program: program.into() })
    }
}

/// Whether a shell given `line` would start this very binary as the hook, and do nothing else.
#[cfg(unix)]
pub(crate) fn starts_only_the_hook(line: &str) -> bool {
    let is_this = |Invocation { folder, program }| {
        let found = which::which_global(folder.unwrap_or_default().join(program)).ok()?;
        Some(found.canonicalize().ok()? == std::env::current_exe().ok()?.canonicalize().ok()?)
    };
    let is_exact = line.trim_end().ends_with(" hook");
    Invocation::parse(line).filter(|_| is_exact).and_then(is_this).unwrap_or(false)
}

/// The first word without its quotes, and the rest.
fn first_word(line: &str) -> Option<(String, &str)> {
    if let Some(rest) = line.strip_prefix('\'') {
        let (word, rest) = rest.rsplit_once("' ")?;
        let pieces: Vec<_> = word.split(r"'\''").collect();
        pieces.iter().all(|piece| !piece.contains('\'')).then(|| (pieces.join("'"), rest))
    } else if let Some(rest) = line.strip_prefix('"') {
        rest.split_once("\" ")
            .filter(|(word, _)| is_inert(word))
            .map(|(word, rest)| (word.into(), rest))
    } else {
        let (word, rest) = line.split_once(' ')?;
        is_plain(word.strip_prefix("~/").unwrap_or(word)).then(|| (word.into(), rest))
    }
}

/// Whether a shell takes `text` literally without quotes.
fn is_plain(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "/._-+@:".contains(c) || cfg!(windows) && c == '\\')
}

/// Whether a shell takes `text` literally between double quotes.
fn is_inert(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || "\"$`".contains(c) || cfg!(unix) && c == '\\')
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
