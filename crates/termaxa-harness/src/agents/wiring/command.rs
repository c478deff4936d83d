//! The command line that is registered, and how to know one again.

use std::path::{Path, PathBuf};

use super::reach::Reach;
use super::{shared_line, windows_line};
use crate::Agent;

// Releases must keep knowing all these texts, since users' files hold them.

/// How the part for Unix starts. See [`super::link`].
const TEST_FOR_LINK: &str = "test -x ~/.termaxa/link/termaxa";
const STATE: &str = "${TERMAXA_HOME:-$HOME/.termaxa}";

pub(super) const REFUSAL: &str = "[termaxa] The termaxa program is gone, so nothing may run. \
    Install it again and run termaxa init, or remove this entry.";
const GREETING: &str = "[termaxa] This project uses Termaxa, which is not installed here. \
    Install it and run termaxa init.";

/// What an entry does if the binary is missing. An agent would run the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfMissing {
    Refuse,
    Tell,
    Pass,
}

/// The line that runs the hook. `program` is `None` for a file that a team shares.
pub(super) fn line(
    agent: Agent,
    reach: Reach,
    program: Option<&Path>,
    if_missing: IfMissing,
) -> String {
    match program {
        Some(program) if cfg!(windows) => {
            let arguments = format!("hook {} {reach}", Reach::OPTION);
            windows_line::line(agent, program, &arguments, if_missing)
        }
        _ => shared_line::around(&unix_line(agent, reach, if_missing), reach),
    }
}

/// The line names nobody's path, so it is the same for a whole team.
///
/// An agent may start its hooks with any login shell, such as fish. So the usual way in is spelt
/// in what all of them share, and only the rest pays for a second shell. That rest reads the payload
/// even with no binary, since an agent that cannot write it takes the hook for broken.
fn unix_line(agent: Agent, reach: Reach, if_missing: IfMissing) -> String {
    let fallback = match if_missing {
        IfMissing::Refuse => format!("{}; echo {{}}", refusal(reach)),
        // Copilot drops a refusal's words, so this is how its user learns what is wrong.
        IfMissing::Tell => match reach {
            Reach::Everywhere => greeting(agent),
            Reach::ProjectsOf(_) => format!(
                r#"test -d "{STATE}" && /bin/sh "{STATE}/link/is-ungated" && echo {{}} || {}"#,
                greeting(agent)
            ),
        },
        IfMissing::Pass => "echo {}".into(),
    };
    let script = format!(
        r#"PATH="{STATE}/link:$PATH"; command -v termaxa >/dev/null && {}={reach} exec termaxa hook; cat >/dev/null; {fallback}"#,
        Reach::VARIABLE
    );
    format!("{}/bin/sh -c '{script}'", through_link(reach))
}

fn through_link(reach: Reach) -> String {
    format!("{TEST_FOR_LINK} && exec ~/.termaxa/link/termaxa hook {} {reach}; ", Reach::OPTION)
}

/// Someone who has a state folder relies on the gate, at least in some projects. Someone who has
/// none, such as a cloud agent, merely checked out a project that shares its hooks.
fn refusal(reach: Reach) -> String {
    let relies_on_it = match reach {
        Reach::Everywhere => format!(r#"test -d "{STATE}""#),
        Reach::ProjectsOf(_) => {
            format!(r#"test -d "{STATE}" && ! /bin/sh "{STATE}/link/is-ungated""#)
        }
    };
    format!(r#"{relies_on_it} && echo "{REFUSAL}" >&2 && exit 2"#)
}

fn greeting(agent: Agent) -> String {
    let key = match agent {
        Agent::Copilot => "additionalContext",
        Agent::Cursor => "additional_context",
        _ => "systemMessage",
    };
    format!(r#"echo "{{\"{key}\":\"{GREETING}\"}}""#)
}

/// A registered line that does nothing but start the gate, or that was meant to.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Invocation {
    /// The line that a team shares. It tries the link, and then `PATH`.
    Linked,
    /// That line after an edit, which `doctor` must not run.
    Altered,
    /// A line that names its program: a user's own on Windows, an earlier release's, or a person's.
    Direct {
        /// The folder that is searched before the rest of `PATH`.
        folder: Option<PathBuf>,
        program: PathBuf,
    },
}

impl Invocation {
    /// A near miss counts, so that `init` repairs it and `doctor` shows it failing. Anything that
    /// a shell would do more with is someone else's hook.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        if line.starts_with(shared_line::START) || line.starts_with(TEST_FOR_LINK) {
            return Some(if is_shared_line(line) { Self::Linked } else { Self::Altered });
        }
        let (folder, line) = split_added_folder(windows_line::without_fallback(line))?;
        let (program, arguments) = split_first_word(line)?;
        let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let subcommand = arguments.split(' ').find(|word| !word.is_empty())?;
        let means_the_gate = resembles(&name, "termaxa") && resembles(subcommand, "hook");
        if !means_the_gate || !arguments.split(' ').all(needs_no_quotes) {
            return None;
        }
        Some(Self::Direct { folder, program: program.into() })
    }
}

/// The arguments that a line which names its program gives to that.
pub(super) fn arguments(line: &str) -> Option<&str> {
    let Invocation::Direct { .. } = Invocation::parse(line)? else { return None };
    let (_, line) = split_added_folder(windows_line::without_fallback(line.trim()))?;
    split_first_word(line).map(|(_, arguments)| arguments)
}

fn is_shared_line(line: &str) -> bool {
    for &agent in Agent::ALL {
        for reach in [Reach::ProjectsOf(agent), Reach::Everywhere] {
            for if_missing in [IfMissing::Refuse, IfMissing::Tell, IfMissing::Pass] {
                let for_unix = unix_line(agent, reach, if_missing);
                if line == for_unix || line == shared_line::around(&for_unix, reach) {
                    return true;
                }
            }
        }
    }
    false
}

/// Whether a shell given `line` would start this very binary as the hook, and do nothing else.
#[cfg(unix)]
pub(in crate::agents) fn starts_only_the_hook(line: &str) -> bool {
    let (Some(started), Ok(this)) = (started_by(line.trim()), std::env::current_exe()) else {
        return false;
    };
    super::files::same_file(&started, &this)
}

/// The program that `line` starts in this process's environment, if that is all that it does.
#[cfg(unix)]
fn started_by(line: &str) -> Option<PathBuf> {
    use super::link;

    let usual_state = PathBuf::from(std::env::var_os("HOME")?).join(".termaxa");
    let state = std::env::var_os("TERMAXA_HOME").map_or(usual_state.clone(), PathBuf::from);
    // The shell never reads past `exec`, so an agent may have expanded variables in the rest.
    let reaches = Agent::ALL.iter().map(|&agent| Reach::ProjectsOf(agent));
    let tries_link_first = |reach| {
        let for_unix = line.strip_prefix(&shared_line::before(reach)).unwrap_or(line);
        for_unix.starts_with(&through_link(reach))
    };
    if reaches.chain([Reach::Everywhere]).any(tries_link_first)
        && let Ok(program) = which::which_global(link::path_in(&usual_state))
    {
        return Some(program);
    }
    match Invocation::parse(line)? {
        Invocation::Linked => {
            which::which_global(link::path_in(&state)).or(which::which_global("termaxa")).ok()
        }
        Invocation::Direct { folder, program } if line.ends_with(" hook") => {
            which::which_global(folder.unwrap_or_default().join(program)).ok()
        }
        _ => None,
    }
}

/// Whether `word` holds `meant`, or is one typing mistake away from it.
fn resembles(word: &str, meant: &str) -> bool {
    word.contains(meant) || strsim::osa_distance(word, meant) <= 1
}

/// The folder of a leading `PATH="FOLDER:$PATH"`, if there is one, and what follows.
fn split_added_folder(line: &str) -> Option<(Option<PathBuf>, &str)> {
    let Some(assignment) = line.strip_prefix("PATH=\"") else { return Some((None, line)) };
    let (folder, rest) = assignment.split_once(":$PATH\"")?;
    if !can_extend_path(folder) {
        return None;
    }
    Some((Some(folder.into()), rest.strip_prefix(' ')?))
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

pub(super) fn needs_no_quotes(text: &str) -> bool {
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
    fn a_script_with_anything_added_is_not_run() {
        let ours = line(Agent::Codex, Reach::ProjectsOf(Agent::Codex), None, IfMissing::Refuse);
        assert_eq!(Invocation::parse(&ours), Some(Invocation::Linked));
        assert_eq!(arguments(&ours), None);
        for (at, _) in ours.match_indices([' ', ';']) {
            let changed = format!("{}$(make){}", &ours[..at], &ours[at..]);
            assert!(matches!(Invocation::parse(&changed), None | Some(Invocation::Altered)));
        }
        assert_eq!(Invocation::parse(&format!("{ours}; make")), Some(Invocation::Altered));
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
