//! Finds an agent's command inside what the agent wraps it in.
//!
//! Scaffolding is known letter for letter, apart from its file names. Anything else is judged whole.

use std::ffi::OsString;

use termaxa_parse::{Call, Shell};

use crate::agents::wiring::starts_only_the_hook;

/// The steps that Claude Code puts before a command, one to a line.
const CLAUDE_STEPS: &str = include_str!("claude-code.txt");
/// How the script begins with which Claude Code copies the user's shell setup.
const CLAUDE_SNAPSHOT: &str = "\\builtin echo '--- claude-code-snapshot-started ---'";
/// What Gemini puts before every script.
const GEMINI_OPTIONS: &str = "shopt -u promptvars nullglob extglob nocaseglob dotglob; ";

/// What a shell is asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShimTask {
    /// Run this, which must be judged.
    Command(Call),
    /// Something that is known in full and is no command of the agent's, such as the gate's own hook.
    Housekeeping,
    /// Copy the user's aliases and functions for later commands. That script cannot be known letter
    /// for letter, so it is not run. The agent does without, and its commands mean what they say.
    Snapshot,
}

pub(super) fn task(shell: &str, arguments: &[OsString]) -> ShimTask {
    let Some(script) = inline_script(arguments) else {
        return ShimTask::Command(whole_invocation(shell, arguments));
    };
    let script = script.strip_prefix(GEMINI_OPTIONS).unwrap_or(script);
    if script.trim_start().starts_with(CLAUDE_SNAPSHOT) {
        return ShimTask::Snapshot;
    }
    let after_steps = after_claude_steps(script);
    // Claude Code reads the environment at its start. A bare `env` is the model's own command.
    let is_claude_reading_env = after_steps == "env" && script != "env";
    if is_claude_reading_env || starts_only_the_hook(script) {
        return ShimTask::Housekeeping;
    }
    let command = claude_command(after_steps).or_else(|| gemini_command(script));
    let command = command.unwrap_or_else(|| script.to_owned());
    let language = if shell == "zsh" { Shell::Zsh } else { Shell::Bash };
    ShimTask::Command(Call::Shell { command, shell: Some(language) })
}

/// The shell with all its arguments, as one call.
fn whole_invocation(shell: &str, arguments: &[OsString]) -> Call {
    let mut words = vec![OsString::from(shell)];
    words.extend_from_slice(arguments);
    let call = Call::argv(&words);
    if !may_read_stdin(arguments) {
        return call;
    }
    // The commands will come down a pipe that we cannot see into. Piping an unknown variable into
    // the shell says just that to the gate.
    Call::Shell { command: format!(r#"echo "$STDIN" | {call}"#), shell: Some(Shell::Bash) }
}

/// The string of `-c`, if there is no other argument that could change what it does.
pub(super) fn inline_script(arguments: &[OsString]) -> Option<&str> {
    let (script, options) = arguments.split_last()?;
    let mut has_dash_c = false;
    for option in options {
        let option = option.to_str()?;
        if matches!(option, "--" | "--norc" | "--noprofile" | "--login") {
            continue;
        }
        let letters = option.strip_prefix('-')?;
        if letters.is_empty() || !letters.chars().all(|letter| "cleu".contains(letter)) {
            return None;
        }
        if letters.contains('c') {
            has_dash_c = true;
        }
    }
    let script = script.to_str()?;
    if has_dash_c && !is_option(script) { Some(script) } else { None }
}

/// False only if the first argument is plainly `-c` or a script's name.
fn may_read_stdin(arguments: &[OsString]) -> bool {
    let Some(first) = arguments.first() else { return true };
    let first = first.to_string_lossy();
    first != "-c" && (is_option(&first) || first.starts_with("/dev/"))
}

fn is_option(argument: &str) -> bool {
    argument.starts_with(['-', '+'])
}

/// `script` without the steps that Claude Code put in front, if it did.
fn after_claude_steps(script: &str) -> &str {
    let mut rest = after_sourcing_snapshot(script).unwrap_or(script);
    while let Some(next) = CLAUDE_STEPS.lines().find_map(|step| after_step(rest, step)) {
        rest = next;
    }
    rest
}

fn after_sourcing_snapshot(script: &str) -> Option<&str> {
    let (file, rest) = script.strip_prefix("source ")?.split_once(" 2>/dev/null || true && ")?;
    if is_scratch_file(file, "/shell-snapshots/snapshot-", ".sh") { Some(rest) } else { None }
}

fn after_step<'a>(script: &'a str, step: &str) -> Option<&'a str> {
    let rest = script.strip_prefix(step)?;
    rest.strip_prefix(" && ").or_else(|| rest.strip_prefix("; "))
}

/// The command in `eval 'COMMAND' < /dev/null && pwd -P >| /tmp/claude-ID-cwd`.
fn claude_command(script: &str) -> Option<String> {
    let (eval, file) = script.strip_prefix("eval ")?.rsplit_once(" && pwd -P >| ")?;
    if !is_scratch_file(file, "/claude-", "-cwd") {
        return None;
    }
    let word = eval.strip_suffix(" < /dev/null").unwrap_or(eval);
    if is_plain(word) {
        return Some(word.to_owned());
    }
    // Any quote but an escaped one would end the word, and what follows would be another command.
    let quoted = word.strip_prefix('\'')?.strip_suffix('\'')?;
    let pieces: Vec<_> = quoted.split(r#"'"'"'"#).collect();
    if pieces.iter().any(|piece| piece.contains('\'')) {
        return None;
    }
    Some(pieces.join("'"))
}

/// The command in the subshell with which Gemini notes background jobs.
fn gemini_command(script: &str) -> Option<String> {
    let (file, rest) = script.strip_prefix("_bgpids_file=")?.split_once('\n')?;
    if !is_scratch_file(file, "/gemini-shell-", "/bgpids.tmp") {
        return None;
    }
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
        match task("bash", &arguments.iter().map(OsString::from).collect::<Vec<_>>()) {
            ShimTask::Command(call) => call.to_string(),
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
                let expected = match case["command"].as_str() {
                    Some(command) => command,
                    None if case["case"] == "startup: shell snapshot" => "Snapshot",
                    None => "Housekeeping",
                };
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
