//! The command line that is registered, and how to know one again.

use std::path::{Path, PathBuf};

use crate::Agent;

// An agent runs the call when its hook cannot be started. So the line itself says what happens when
// the binary is missing. Releases must keep knowing these texts, since users' files hold them.

/// Someone who has a state folder relies on the gate, and the call is refused. Someone who has none
/// merely checked out a project that shares its hooks.
const REFUSE: &str = concat!(
    r#"test -d "${TERMAXA_HOME:-$HOME/.termaxa}" && echo "[termaxa] The termaxa program is gone, "#,
    r#"so nothing may run. Install it again and run termaxa init, or remove this entry." >&2 && "#,
    r#"exit 2; echo "[termaxa] Not installed, so this call is not checked." >&2; echo {}"#,
);
const GREETING: &str = "[termaxa] This project uses Termaxa, which is not installed here. \
    Install it and run termaxa init.";
/// The key under which each agent takes a message at the start of a session.
const GREETING_KEYS: [&str; 3] = ["systemMessage", "additionalContext", "additional_context"];
const PASS: &str = "echo {}";

/// What an entry does if the binary is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfMissing {
    Refuse,
    Tell,
    Pass,
}

/// The line that runs `program` as the hook.
///
/// A bare name fails when the agent's `PATH` lacks it, and a full path fails for everyone else who
/// checks the file out. Extending `PATH` serves both. The script goes to `sh`, because an agent may
/// start its hooks with any login shell, such as fish.
pub(super) fn line(agent: Agent, program: &Path, if_missing: IfMissing) -> String {
    let path = program.to_string_lossy();
    if cfg!(windows) {
        return windows_line(&path);
    }
    let (setup, program) = match path.strip_suffix("/termaxa") {
        Some(folder) if can_extend_path(folder) => {
            (format!("PATH=\"{folder}:$PATH\"; "), "termaxa".into())
        }
        _ => (String::new(), quoted(&path)),
    };
    let fallback = match (if_missing, agent) {
        (IfMissing::Refuse, _) => REFUSE.into(),
        (IfMissing::Tell, Agent::Copilot) => greeting(GREETING_KEYS[1]),
        (IfMissing::Tell, Agent::Cursor) => greeting(GREETING_KEYS[2]),
        (IfMissing::Tell, _) => greeting(GREETING_KEYS[0]),
        (IfMissing::Pass, _) => PASS.into(),
    };
    let script = format!("{setup}command -v {program}{}{program} hook", or_else(&fallback));
    format!("/bin/sh -c {}", quoted(&script))
}

/// Agents differ in their shell on Windows. PowerShell takes a word that starts with a quote for
/// text and not for a program, but it, cmd and bash all accept quotes around a name inside a path.
fn windows_line(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['\\', '/']) {
        names.push(if needs_no_quotes(name) { name.to_owned() } else { format!("\"{name}\"") });
    }
    let program = names.join("/");
    // No quoting keeps these from all three shells, so such a path is left to `PATH`.
    if path.contains(['$', '`', '%']) || program.starts_with('"') {
        return "termaxa hook".into();
    }
    format!("{program} hook")
}

fn greeting(key: &str) -> String {
    format!(r#"echo "{{\"{key}\":\"{GREETING}\"}}""#)
}

/// What stands between the test for the binary and its start. The payload is read even so, since
/// an agent that cannot write it takes the hook for broken.
fn or_else(fallback: &str) -> String {
    format!(" >/dev/null || {{ cat >/dev/null; {fallback}; exit; }}; exec ")
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A registered line that does nothing but start the gate, or that was meant to.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Invocation {
    /// The folder that is searched before the rest of `PATH`.
    pub(super) folder: Option<PathBuf>,
    pub(super) program: PathBuf,
}

/// Whether `line` says what happens when the binary is missing. No line for Windows can.
pub(super) fn has_fallback(line: &str) -> bool {
    line.starts_with("/bin/sh -c '")
}

impl Invocation {
    /// A near miss counts, so that `init` repairs it and `doctor` shows it failing. Anything that
    /// a shell would do more with is someone else's hook.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        if has_fallback(line) {
            let (script, rest) = split_first_word(line.strip_prefix("/bin/sh -c ")?)?;
            return if rest.is_empty() { Self::parse_script(&script) } else { None };
        }
        let (folder, line) = split_added_folder(line, " ")?;
        Self::parse_start(folder, line)
    }

    /// `doctor` runs what this accepts, so every part of the script is accounted for.
    fn parse_script(script: &str) -> Option<Self> {
        let (folder, script) = split_added_folder(script, "; ")?;
        let script = script.strip_prefix("command -v ")?;
        let mut fallbacks = vec![REFUSE.to_owned(), PASS.to_owned()];
        fallbacks.extend(GREETING_KEYS.map(greeting));
        let (tested, start) =
            fallbacks.iter().find_map(|fallback| script.split_once(&or_else(fallback)))?;
        let (_, after_tested) = split_first_word(tested)?;
        if after_tested.is_empty() { Self::parse_start(folder, start) } else { None }
    }

    fn parse_start(folder: Option<PathBuf>, line: &str) -> Option<Self> {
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
    if !line.trim_end().trim_end_matches('\'').ends_with(" hook") {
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

/// The folder of a leading `PATH="FOLDER:$PATH"`, if there is one, and what follows `separator`.
fn split_added_folder<'a>(line: &'a str, separator: &str) -> Option<(Option<PathBuf>, &'a str)> {
    let Some(assignment) = line.strip_prefix("PATH=\"") else { return Some((None, line)) };
    let (folder, rest) = assignment.split_once(":$PATH\"")?;
    if !can_extend_path(folder) {
        return None;
    }
    Some((Some(folder.into()), rest.strip_prefix(separator)?))
}

/// The first word without its quotes, and the rest. `None` if a shell would expand the word.
fn split_first_word(line: &str) -> Option<(String, &str)> {
    let mut word = String::new();
    let mut rest = line;
    while !rest.is_empty() && !rest.starts_with(' ') {
        let (piece, after) = split_piece(rest)?;
        word.push_str(piece);
        rest = after;
    }
    Some((word, rest))
}

/// The literal text of the quoted or the bare piece that `text` starts with, and the rest.
fn split_piece(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('\'') {
        quoted.split_once('\'')
    } else if let Some(quoted) = text.strip_prefix('"') {
        quoted.split_once('"').filter(|(piece, _)| is_literal_in_double_quotes(piece))
    } else if let Some(rest) = text.strip_prefix(r"\'") {
        Some(("'", rest))
    } else {
        let (piece, rest) = text.split_at(text.find([' ', '\'', '"']).unwrap_or(text.len()));
        let is_literal = needs_no_quotes(piece.strip_prefix("~/").unwrap_or(piece));
        if is_literal { Some((piece, rest)) } else { None }
    }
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
            for if_missing in [IfMissing::Refuse, IfMissing::Tell, IfMissing::Pass] {
                let program = Path::new(folder).join("termaxa");
                let found = Invocation::parse(&line(Agent::Cursor, &program, if_missing)).unwrap();
                assert_eq!(found.folder.unwrap_or_default().join(found.program), program);
            }
        }
    }

    #[test]
    fn a_windows_path_is_quoted_only_inside() {
        let line = windows_line(r"C:\Users\Jo Doe\bin\termaxa.exe");
        assert_eq!(line, r#"C:/Users/"Jo Doe"/bin/termaxa.exe hook"#);
        let found = Invocation::parse(&line).unwrap();
        assert_eq!(found.program, Path::new("C:/Users/Jo Doe/bin/termaxa.exe"));
    }

    #[test]
    fn a_script_with_anything_added_is_not_ours() {
        let ours = line(Agent::Codex, Path::new("/bin/termaxa"), IfMissing::Refuse);
        for (at, _) in ours.match_indices([' ', ';']) {
            let changed = format!("{}$(make){}", &ours[..at], &ours[at..]);
            assert_eq!(Invocation::parse(&changed), None, "{changed}");
        }
        assert_eq!(Invocation::parse(&format!("{ours}; make")), None);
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
