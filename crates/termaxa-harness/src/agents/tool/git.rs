//! The git command that a tool such as `git_push` stands for.

use termaxa_parse::Call;
use termaxa_parse::text::listed;

use super::name::{Name, words_of};
use crate::agents::json::Object;

/// The subcommands that can lose work, or that other people see.
const SUBCOMMANDS: &str = "push reset clean checkout switch restore";
const REVISION_KEYS: &[&str] =
    &["refspec", "branch", "branch_name", "branchName", "target", "ref", "revision", "commit"];

/// Servers name a tool's arguments after git's own options, so `"force": true` is `--force`.
pub(super) fn command(name: &Name, fields: &Object<'_>) -> Option<String> {
    let subcommand = name.words().find(|word| *word != "git")?;
    if !name.mentions("git") || !listed(SUBCOMMANDS, subcommand) {
        return None;
    }
    let mut words = vec!["git".to_owned(), subcommand.to_owned()];
    for (key, _) in fields.entries().filter(|(key, _)| fields.is_true(key)) {
        words.push(match words_of(key).join("-").as_str() {
            "directories" => "-d".to_owned(),
            "ignored" => "-x".to_owned(),
            "create" | "create-branch" if subcommand == "checkout" => "-b".to_owned(),
            option => format!("--{option}"),
        });
    }
    words.extend(fields.non_empty("mode").map(|mode| format!("--{mode}")));

    let revision = fields.first_non_empty(REVISION_KEYS);
    if subcommand == "push" {
        let usual_remote = revision.as_ref().map(|_| "origin".to_owned());
        words.extend(fields.non_empty("remote").or(usual_remote));
    }
    words.extend(revision);
    if let Some(paths) = fields.strings("files").or_else(|| fields.strings("paths")) {
        words.push("--".to_owned());
        words.extend(paths);
    }
    Some(Call::argv(&words).to_string())
}
