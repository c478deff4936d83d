//! git's configuration, some of which is commands.

use super::{local, look};
use crate::model::word::quote;
use crate::programs::args::Args;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[program("config", Parsed(config))
    .valued("-f --file --blob -t --type --default --comment --value")];

const COMMAND_VARIABLES: &str = "GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF \
    GIT_ASKPASS GIT_PROXY_COMMAND EDITOR VISUAL PAGER";

/// A key's section and its last name, in lower case as git compares them.
fn split_key(key: &str) -> (String, String) {
    let (section, name) = (key.split('.').next(), key.rsplit('.').next());
    (section.unwrap_or(key).to_ascii_lowercase(), name.unwrap_or(key).to_ascii_lowercase())
}

/// The shell command that git will run for this setting, if any.
fn command_in<'a>(key: &str, value: &'a str) -> Option<&'a str> {
    let (section, name) = split_key(key);
    let names = "editor pager fsmonitor sshcommand askpass gitproxy external command textconv cmd \
        driver clean smudge process program uploadpack receivepack difffilter";
    match value.strip_prefix('!') {
        _ if value.is_empty() || listed("true false ssh", value) => None,
        Some(command) => Some(command),
        None => (section == "pager" || section != "alias" && listed(names, &name)).then_some(value),
    }
}

/// Reads the commands that `-c` and the environment hand to git.
pub(super) fn run_overrides(reader: &mut Reader<'_>, globals: &Args) {
    globals.values("-c").for_each(|setting| run_setting(reader, setting));
    let given = reader.scope.environment.iter().filter(|(name, _)| listed(COMMAND_VARIABLES, name));
    for command in given.map(|(_, command)| command.clone()).collect::<Vec<_>>() {
        run_helper(reader, command.text());
    }
}

pub(super) fn run_setting(reader: &mut Reader<'_>, setting: &Word) {
    let Some((key, value)) = setting.text().split_once('=') else { return };
    match split_key(key) {
        (section, _) if section == "alias" => {}
        (_, name) if name == "hookspath" && value != "/dev/null" => reader.run_code("git hooks"),
        _ => command_in(key, value).into_iter().for_each(|command| run_helper(reader, command)),
    }
}

fn run_helper(reader: &mut Reader<'_>, command: &str) {
    // Plain `ssh` with options is how git reaches the remote anyway.
    if command.starts_with("ssh ") && !command.contains([';', '&', '|', '`', '$']) {
        return;
    }
    reader.scoped(|reader| {
        reader.scope.environment.retain(|name, _| !listed(COMMAND_VARIABLES, name));
        reader.run_shell(command, Via::Inline);
    });
}

fn settings(globals: &Args) -> impl Iterator<Item = (&str, &str)> {
    globals.values("-c").map(|word| word.text().split_once('=').unwrap_or((word.text(), "true")))
}

pub(super) fn forces_push(globals: &Args) -> bool {
    settings(globals).any(|(key, value)| makes_pushes_forced(key, value))
}

fn makes_pushes_forced(key: &str, value: &str) -> bool {
    let (section, name) = split_key(key);
    section == "remote"
        && (name == "push" && value.starts_with('+') || name == "mirror" && value != "false")
}

/// What an alias that is defined on this command line stands for.
pub(super) fn alias<'a>(globals: &'a Args, name: &str) -> Option<&'a str> {
    let key = format!("alias.{name}");
    settings(globals).filter(|(other, _)| other.eq_ignore_ascii_case(&key)).last().map(|(_, to)| to)
}

pub(super) fn run_alias(reader: &mut Reader<'_>, alias: &str, args: &[Word]) {
    let command = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned);
    let args: Vec<_> = args.iter().map(|arg| quote(arg.text())).collect();
    reader.scoped(|reader| {
        if alias.starts_with('!')
            && let Some(top) = super::top_level(reader)
        {
            reader.scope.directory = top;
        }
        reader.run_shell(&format!("{command} {}", args.join(" ")), Via::Inline);
    });
}

fn config(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let reads = "-l --list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool";
    let removes = "-e --edit --unset --unset-all --remove-section --rename-section";
    let verbs = "set unset edit remove-section rename-section";
    let has_verb = listed(verbs, args.operand(0));
    let changes = has_verb || args.has(removes) || args.operands.len() > 1;
    if !changes || args.has(reads) || listed("get list", args.operand(0)) {
        args.values("-f --file").for_each(|file| reader.read(file));
        return look(reader);
    }
    let (key, value) =
        (args.operand(usize::from(has_verb)), args.operand(usize::from(has_verb) + 1));
    let (section, name) = split_key(key);
    // These take effect later, in a command that looks harmless.
    let is_trap = !value.is_empty()
        && (listed("alias include includeif", &section)
            || listed("hookspath worktree", &name)
            || command_in(key, value).is_some()
            || makes_pushes_forced(key, value));
    if let Some(file) = args.value("-f --file") {
        reader.edit(file);
    } else if args.has("--global") {
        let file = reader.scope.environment.get("GIT_CONFIG_GLOBAL").cloned();
        reader.edit(&file.unwrap_or_else(|| reader.home().join(".gitconfig")));
    } else if args.has("--system") {
        reader.edit(&Word::new("/etc/gitconfig"));
    } else if is_trap {
        reader.edit(&Word::new(".git/config"));
    } else {
        local(reader, command);
    }
}
