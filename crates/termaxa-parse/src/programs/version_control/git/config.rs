//! git's configuration, some of which is commands.

use super::{change_locally, read_repository};
use crate::programs::args::Args;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::quoted;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[program("config", Parsed(config))
    .valued("-f --file --blob -t --type --default --comment --value")];

/// The environment variables whose value is a command that git runs.
const COMMAND_VARIABLES: &str = "GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF \
    GIT_ASKPASS GIT_PROXY_COMMAND EDITOR VISUAL PAGER";

/// The last names of the settings whose value is a command that git runs: `core.editor`.
const COMMAND_SETTINGS: &str = "editor pager fsmonitor sshcommand askpass gitproxy external \
    command textconv cmd driver clean smudge process program uploadpack receivepack difffilter";

/// A key's section and its last name, in lower case as git compares them.
fn split_key(key: &str) -> (String, String) {
    let section = key.split('.').next().unwrap_or(key);
    let name = key.rsplit('.').next().unwrap_or(key);
    (section.to_ascii_lowercase(), name.to_ascii_lowercase())
}

/// The shell command that git will run for this setting, if any.
fn command_in<'a>(key: &str, value: &'a str) -> Option<&'a str> {
    if value.is_empty() || listed("true false ssh", value) {
        return None;
    }
    if let Some(command) = value.strip_prefix('!') {
        return Some(command);
    }
    let (section, name) = split_key(key);
    let is_command = match section.as_str() {
        "pager" => true,
        "alias" => false,
        _ => listed(COMMAND_SETTINGS, &name),
    };
    if is_command { Some(value) } else { None }
}

/// Reads the commands that `-c` and the environment hand to git.
pub(super) fn run_overrides(reader: &mut Reader<'_>, globals: &Args) {
    for setting in globals.values("-c") {
        run_setting(reader, setting);
    }
    let mut variables = reader.scope.environment.clone();
    variables.retain(|name, _| listed(COMMAND_VARIABLES, name));
    for command in variables.values() {
        run_helper(reader, command.text());
    }
}

/// Reads the command in a `key=value` setting, if it holds one.
pub(super) fn run_setting(reader: &mut Reader<'_>, setting: &Word) {
    let Some((key, value)) = setting.text().split_once('=') else { return };
    let (section, name) = split_key(key);
    // An alias runs only when it is called, and is read then.
    if section == "alias" {
        return;
    }
    if name == "hookspath" && value != "/dev/null" {
        reader.run_code("git hooks");
    } else if let Some(command) = command_in(key, value) {
        run_helper(reader, command);
    }
}

fn run_helper(reader: &mut Reader<'_>, command: &str) {
    // Plain `ssh` with options is how git reaches the remote anyway.
    if command.starts_with("ssh ") && !command.contains([';', '&', '|', '`', '$']) {
        return;
    }
    reader.scoped(|reader| {
        // If the helper is git again, it must not lead back to itself without end.
        reader.scope.environment.retain(|name, _| !listed(COMMAND_VARIABLES, name));
        reader.run_shell(command, Via::Inline);
    });
}

/// The keys and values that `-c` gives. A key alone is set to true.
fn settings(globals: &Args) -> impl Iterator<Item = (&str, &str)> {
    globals.values("-c").map(|word| word.text().split_once('=').unwrap_or((word.text(), "true")))
}

pub(super) fn forces_push(globals: &Args) -> bool {
    settings(globals).any(|(key, value)| makes_pushes_forced(key, value))
}

fn makes_pushes_forced(key: &str, value: &str) -> bool {
    let (section, name) = split_key(key);
    let forces = match name.as_str() {
        "push" => value.starts_with('+'),
        "mirror" => value != "false",
        _ => false,
    };
    section == "remote" && forces
}

/// What an alias that is defined on this command line stands for.
pub(super) fn alias<'a>(globals: &'a Args, name: &str) -> Option<&'a str> {
    let key = format!("alias.{name}");
    let (_, value) =
        settings(globals).filter(|(other, _)| other.eq_ignore_ascii_case(&key)).last()?;
    Some(value)
}

pub(super) fn run_alias(reader: &mut Reader<'_>, alias: &str, args: &[Word]) {
    let args = quoted(args);
    let Some(shell_command) = alias.strip_prefix('!') else {
        return reader.run_shell(&format!("git {alias} {args}"), Via::Inline);
    };
    // git runs a shell alias at the top of the work tree.
    reader.scoped(|reader| {
        if let Some(top) = super::top_level(reader) {
            reader.scope.directory = top;
        }
        reader.run_shell(&format!("{shell_command} {args}"), Via::Inline);
    });
}

/// Whether a setting makes a later command, which will look harmless, run code or lose work.
fn is_dangerous_later(key: &str, value: &str) -> bool {
    if value.is_empty() {
        return false;
    }
    let (section, name) = split_key(key);
    listed("alias include includeif", &section)
        || listed("hookspath worktree", &name)
        || command_in(key, value).is_some()
        || makes_pushes_forced(key, value)
}

fn config(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let reads = "-l --list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool";
    let removes = "-e --edit --unset --unset-all --remove-section --rename-section";
    let verbs = "set unset edit remove-section rename-section";
    let has_verb = listed(verbs, args.operand(0));
    let changes = has_verb || args.has(removes) || args.operands.len() > 1;
    if !changes || args.has(reads) || listed("get list", args.operand(0)) {
        for file in args.values("-f --file") {
            reader.read(file);
        }
        return read_repository(reader);
    }
    let key_at = if has_verb { 1 } else { 0 };
    if let Some(file) = args.value("-f --file") {
        reader.edit(file);
    } else if args.has("--global") {
        let file = reader.scope.environment.get("GIT_CONFIG_GLOBAL").cloned();
        reader.edit(&file.unwrap_or_else(|| reader.home().join(".gitconfig")));
    } else if args.has("--system") {
        reader.edit(&Word::new("/etc/gitconfig"));
    } else if is_dangerous_later(args.operand(key_at), args.operand(key_at + 1)) {
        reader.edit(&Word::new(".git/config"));
    } else {
        change_locally(reader, command);
    }
}
