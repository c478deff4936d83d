//! Lists of commands that clap cannot make: by what a person wants to do, and those that print JSON.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};
use termaxa_cli::Failure;

use crate::out::BOLD;

/// Each heading, with its commands in the order in which they are shown.
const GROUPS: &[(&str, &str)] = &[
    ("Start", "demo init doctor uninstall"),
    ("See", "status timeline diff log report stats replay"),
    ("Go back", "undo redo checkpoint restore rollback backups ripcord"),
    ("Decide", "check explain allow approve approvals mode policy breaker"),
    ("Contain", "run wrap supervise"),
    ("The rest", "secret notify paths hook completions man"),
];

/// Makes the help of `termaxa` list its commands by group. clap itself knows only one list.
pub(crate) fn grouped(termaxa: Command) -> Command {
    let mut lists = String::new();
    for (heading, names) in GROUPS {
        lists += &format!("{BOLD}{heading}:{BOLD:#}\n");
        for name in names.split(' ') {
            // Some commands exist only on some systems.
            if let Some(command) = termaxa.find_subcommand(name) {
                lists += &format!("  {name:<12} {}\n", first_sentence(command));
            }
        }
        lists.push('\n');
    }
    termaxa.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{lists}{BOLD}Options:{BOLD:#}\n{{options}}{{after-help}}"
    ))
}

fn first_sentence(command: &Command) -> String {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    about.split(". ").next().unwrap_or_default().to_owned()
}

/// Whether `--json` was given to a command that lacks it. clap would advise passing it as a value.
pub(crate) fn is_about_json(error: &clap::Error) -> bool {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    error.kind() == ErrorKind::UnknownArgument && argument.as_deref() == Some("--json")
}

pub(crate) fn no_json(termaxa: &Command) -> Failure {
    let mut names = Vec::new();
    for command in termaxa.get_subcommands() {
        if command.get_arguments().any(|argument| argument.get_long() == Some("json")) {
            names.push(command.get_name());
        }
    }
    names.sort_unstable();
    let next_step = format!("It goes after one of these commands: {}.", names.join(", "));
    Failure::usage("there is no --json here", next_step)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    #[test]
    fn every_command_is_listed_once() {
        let help = Cli::command().render_help().to_string();
        let grouped = grouped(Cli::command()).render_help().to_string();
        assert!(help.contains("Commands:") && !grouped.contains("Commands:"));
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let line = format!("\n  {:<12} ", command.get_name());
            assert_eq!(grouped.matches(&line).count(), 1, "add {line} to GROUPS");
        }
    }

    #[test]
    fn every_command_has_an_example() {
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains("Example"), "{}", command.get_name());
        }
    }
}
