//! What the words of a command line say that it does, where nothing else is known of them.

use std::collections::BTreeMap;

use super::table::Command;
use super::words::looks_like_subcommand;
use crate::model::word::show;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, Step, Word};

pub(super) const READING: &str = "get list ls describe show view inspect search find query scan read head \
    cat tail watch wait check validate verify lookup count exists whoami diff preview explain \
    filter estimate simulate summarize print retrieve download help version analyze";
pub(super) const DESTROYING: &str = "delete del destroy remove rm rb purge terminate drop erase wipe prune \
    flush truncate reset empty uninstall deregister revoke teardown";
pub(super) const CHANGING: &str = "create add new update set unset put edit patch apply deploy publish push \
    upload import start stop restart scale exec execute invoke call submit send enable disable \
    attach detach restore rollback promote cancel close merge rename move copy sync ssh login \
    logout rotate resize reboot upgrade migrate suspend resume failover grant";

/// The verbs that a program which only builds has no use for.
const DRASTIC: &str = "delete destroy remove rm purge terminate drop erase wipe nuke teardown \
    uninstall publish unpublish deploy undeploy upload push";
/// What follows one of these belongs to the project's own code.
const RUNNING: &str = "run test bench exec build check start serve dev watch";
/// The options that decide whether a command only looks or really acts.
const MODES: &str = "n l h y f dry dryrun noop simulate plan pretend what whatif test yes force \
    confirm really commit write fix all";

/// How many subcommands deep a program is taken to go.
const DEPTH: usize = 3;

/// Reports as an unknown program a command whose unlisted subcommand destroys or publishes.
pub(super) fn report_if_drastic(reader: &mut Reader<'_>, command: Command<'_>) {
    if command.args.iter().any(|word| listed("--help --dry-run", word.text())) {
        return;
    }
    for (at, word) in command.args.iter().take(DEPTH).enumerate() {
        if !looks_like_subcommand(word) || listed(RUNNING, word.text()) {
            return;
        }
        if says(DRASTIC, word.text()) && reader.entry(word).is_none() {
            let name = format!("{} {}", show(command.name), Word::list(&command.args[..=at]));
            return reader.unknown(Cause::Program(name));
        }
    }
}

/// Whether a word is one of these verbs, alone or as in `delete-table` and `db:drop`.
fn says(verbs: &str, word: &str) -> bool {
    word.split(':').any(|part| listed(verbs, part.split(['-', '_', '=']).next().unwrap_or(part)))
}

fn is_verb(word: &str) -> bool {
    [READING, CHANGING, DESTROYING, DRASTIC, RUNNING].iter().any(|verbs| says(verbs, word))
}

impl Step {
    /// What a yes to this step approves, if it runs the unknown program `name`.
    ///
    /// That is the name, the subcommands up to the first verb, each later verb, and each option
    /// or variable that tells looking from acting. So `tool users list` never stands for `tool users delete`,
    /// nor `tool purge --dry-run` for `tool purge`.
    pub fn invocation(&self, name: &str) -> String {
        let mut parts: Vec<String> = name.split(' ').map(str::to_owned).collect();
        let mut modes = self.mode_variables.clone();
        let mut has_verb = parts.iter().skip(1).any(|part| is_verb(part));
        for word in self.words.iter().skip(1) {
            let text = word.to_string();
            if parts.contains(&text) {
                continue;
            }
            if is_mode(&text) {
                modes.push(text);
            } else if looks_like_subcommand(word) && is_verb(&text) {
                has_verb = true;
                parts.push(text);
            } else if !has_verb && parts.len() <= DEPTH && may_be_subcommand(word) {
                parts.push(text);
            }
        }
        modes.sort();
        modes.dedup();
        parts.extend(modes);
        parts.join(" ")
    }
}

/// A word with digits is more likely a name or an id, and would make each call ask anew.
fn may_be_subcommand(word: &Word) -> bool {
    let has_few_digits = word.text().chars().filter(char::is_ascii_digit).count() <= 1;
    looks_like_subcommand(word) && has_few_digits
}

fn is_mode(word: &str) -> bool {
    let Some(option) = word.strip_prefix('-') else { return false };
    let option = option.trim_start_matches('-').to_ascii_lowercase();
    // Any other value is data, which may differ each time or hold a secret.
    if let Some((name, value)) = option.split_once('=')
        && !name.starts_with("dry")
        && !listed("true false yes no", value)
    {
        return false;
    }
    let is_negation = option.starts_with("no-");
    let option = option.trim_start_matches("no-");
    (says(MODES, option) || is_verb(option)) && (!is_negation || option.starts_with("dry"))
}

/// The variables that decide whether a program only looks or really acts, each with its value.
pub(crate) fn mode_variables(environment: &BTreeMap<String, Word>) -> Vec<String> {
    const NAMES: &str = "dry dryrun noop simulate pretend whatif force confirm yes apply execute";
    let mut variables = Vec::new();
    for (name, value) in environment {
        if name.to_ascii_lowercase().split('_').any(|part| listed(NAMES, part)) {
            // Any other value is data, which may differ each time or hold a secret.
            let is_a_switch = listed("0 1 true false yes no on off", &value.text().to_lowercase());
            variables.push(format!("{name}={}", if is_a_switch { value.text() } else { "…" }));
        }
    }
    variables
}
