//! Finds an agent's command inside what the agent wraps it in.
//!
//! Scaffolding is known letter for letter, apart from its file names. Anything else is judged whole.

use std::ffi::OsString;

use termaxa_parse::{Call, Shell};

use crate::agents::wiring::starts_only_the_hook;

/// The steps that Claude Code puts before a command, one to a line.
const CLAUDE_STEPS: &str = include_str!("claude-code.txt");
const CLAUDE_SNAPSHOT: &str = "\\builtin echo '--- claude-code-snapshot-started ---'";
const GEMINI_OPTIONS: &str = "shopt -u promptvars nullglob extglob nocaseglob dotglob; ";

/// What a shell is asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Errand {
    /// Run this, which must be judged.
    Command(Call),
    /// Something that is known in full and is no command of the agent's, such as the gate's own hook.
    Housekeeping,
    /// Copy the user's aliases and functions for later commands. That script cannot be known letter
    /// for letter, so it is not run. The agent does without, and its commands mean what they say.
    Snapshot,
}

pub(super) fn errand(shell: &str, arguments: &[OsString]) -> Errand {
    let Some(script) = script(arguments) else {
        let words: Vec<_> = [shell.into()].into_iter().chain(arguments.iter().cloned()).collect();
        let call = Call::argv(&words);
        // The commands will come down a pipe, unseen. Spelt so, the gate knows that it cannot read them.
        let piped = || Call::Shell {
            command: format!(r#"echo "$STDIN" | {call}"#),
            shell: Some(Shell::Bash),
        };
        return Errand::Command(if may_read_stdin(arguments) { piped() } else { call });
    };
    let script = script.strip_prefix(GEMINI_OPTIONS).unwrap_or(script);
    let rest = after_claude_steps(script);
    if script.trim_start().starts_with(CLAUDE_SNAPSHOT) {
        Errand::Snapshot
    } else if starts_only_the_hook(script) || (rest == "env" && rest != script) {
        Errand::Housekeeping
    } else {
        let command = claude(rest).or_else(|| gemini(script)).unwrap_or_else(|| script.to_owned());
        Errand::Command(Call::Shell { command, shell: Some(Shell::Bash) })
    }
}

/// The string of `-c`, if there is no other argument that could change what it does.
pub(super) fn script(arguments: &[OsString]) -> Option<&str> {
    let (script, options) = arguments.split_last()?;
    let mut is_inline = false;
    for option in options {
        match option.to_str()? {
            "--" | "--norc" | "--noprofile" | "--login" => {}
            option => {
                let letters = option.strip_prefix('-').filter(|letters| !letters.is_empty())?;
                letters.chars().all(|letter| "cleu".contains(letter)).then_some(())?;
                is_inline |= letters.contains('c');
            }
        }
    }
    script.to_str().filter(|script| is_inline && !script.starts_with(['-', '+']))
}

/// Whether it is neither plainly a script's name that comes first, nor a plain `-c`.
fn may_read_stdin(arguments: &[OsString]) -> bool {
    let first = arguments.first().map(|first| first.to_string_lossy());
    first.is_none_or(|first| {
        first.starts_with(['-', '+']) && first != "-c" || first.starts_with("/dev/")
    })
}

fn after_claude_steps<'a>(script: &'a str) -> &'a str {
    let sourced = script.strip_prefix("source ").and_then(|rest| {
        let (file, rest) = rest.split_once(" 2>/dev/null || true && ")?;
        is_scratch_file(file, "/shell-snapshots/snapshot-", ".sh").then_some(rest)
    });
    let mut rest = sourced.unwrap_or(script);
    let past = |rest: &'a str, step: &str| {
        let rest = rest.strip_prefix(step)?;
        rest.strip_prefix(" && ").or_else(|| rest.strip_prefix("; "))
    };
    while let Some(next) = CLAUDE_STEPS.lines().find_map(|step| past(rest, step)) {
        rest = next;
    }
    rest
}

/// `eval 'COMMAND' < /dev/null && pwd -P >| /tmp/claude-ID-cwd`
fn claude(script: &str) -> Option<String> {
    let (eval, file) = script.strip_prefix("eval ")?.rsplit_once(" && pwd -P >| ")?;
    is_scratch_file(file, "/claude-", "-cwd").then_some(())?;
    let word = eval.strip_suffix(" < /dev/null").unwrap_or(eval);
    if is_plain(word) {
        return Some(word.to_owned());
    }
    let pieces: Vec<_> = word.strip_prefix('\'')?.strip_suffix('\'')?.split(r#"'"'"'"#).collect();
    pieces.iter().all(|piece| !piece.contains('\'')).then(|| pieces.join("'"))
}

fn gemini(script: &str) -> Option<String> {
    let (file, rest) = script.strip_prefix("_bgpids_file=")?.split_once('\n')?;
    is_scratch_file(file, "/gemini-shell-", "/bgpids.tmp").then_some(())?;
    let command = rest.strip_prefix("(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n")?;
    // A command that closes the parenthesis does not parse alone, and so is never allowed.
    command.strip_suffix("\n)\n__code=$?\nexit $__code").map(str::to_owned)
}

/// Whether `path` is absolute, and ends with `before`, an id, and `after`.
fn is_scratch_file(path: &str, before: &str, after: &str) -> bool {
    let id = path.strip_suffix(after).and_then(|rest| rest.rsplit_once(before));
    path.starts_with('/') && is_plain(path) && id.is_some_and(|(_, id)| !id.contains('/'))
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(arguments: &[&str]) -> String {
        match errand("bash", &arguments.iter().map(OsString::from).collect::<Vec<_>>()) {
            Errand::Command(call) => call.to_string(),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn captured_wrappers_give_up_their_commands() {
        let captures = [
            include_str!("../../../../../fixtures/shells/claude-code.json"),
            include_str!("../../../../../fixtures/shells/gemini.json"),
        ];
        for capture in captures {
            for case in serde_json::from_str::<Vec<serde_json::Value>>(capture).unwrap() {
                let argv = case["argv"].as_array().unwrap().iter();
                let argv: Vec<_> = argv.map(|word| word.as_str().unwrap()).collect();
                let expected = case["command"].as_str().unwrap_or(match &case["case"] {
                    name if name == "startup: shell snapshot" => "Snapshot",
                    _ => "Housekeeping",
                });
                assert_eq!(judged(&argv[1..]), expected, "{}", case["case"]);
            }
        }
    }

    #[test]
    fn what_only_resembles_scaffolding_is_judged_whole() {
        for script in [
            "rm x && eval 'ls' < /dev/null && pwd -P >| /tmp/claude-1-cwd",
            "eval 'ls'; rm x; eval 'ls' && pwd -P >| /tmp/claude-1-cwd",
            "eval 'ls' && pwd -P >| notes.txt",
            "eval 'ls' && pwd -P >| /tmp/$(make)/claude-1-cwd",
            "eval 'ls' && pwd -P >| /tmp/claude-1/../../etc/x-cwd",
            "source /tmp/x.sh 2>/dev/null || true && eval 'ls' && pwd -P >| /tmp/claude-1-cwd",
            "termaxa hook; rm x",
            "./termaxa-not hook",
            "PATH=\"/tmp/elsewhere:$PATH\" termaxa hook",
            "env",
        ] {
            assert_eq!(judged(&["-c", script]), script);
        }
    }

    #[test]
    fn other_arguments_are_judged_with_the_script() {
        assert_eq!(judged(&["-lc", "ls"]), "ls");
        assert_eq!(judged(&["-c", "rm $1", "sh", "x"]), "bash -c 'rm $1' sh x");
        assert_eq!(
            judged(&["--rcfile", "x", "-ic", "ls"]),
            r#"echo "$STDIN" | bash --rcfile x -ic ls"#
        );
        assert_eq!(judged(&["build.sh"]), "bash build.sh");
        assert_eq!(judged(&[]), r#"echo "$STDIN" | bash"#);
    }
}
