//! The many spellings of npm's commands, as of npm 11.

use crate::text::listed;

/// Each command, and then its aliases.
const COMMANDS: &[&str] = &[
    "access",
    "adduser add-user",
    "approve-scripts",
    "audit",
    "bugs issues",
    "cache",
    "ci clean-install ic install-clean isntall-clean",
    "completion",
    "config c",
    "dedupe ddp",
    "deny-scripts",
    "deprecate",
    "diff",
    "dist-tag dist-tags",
    "docs home",
    "doctor",
    "edit",
    "exec x",
    "explain why",
    "explore",
    "find-dupes",
    "fund",
    "get",
    "help hlep",
    "help-search",
    "init create innit",
    "install add i in ins inst insta instal isnt isnta isntal isntall",
    "install-ci-test cit clean-install-test sit",
    "install-scripts",
    "install-test it",
    "link ln",
    "ll la",
    "login",
    "logout",
    "ls list",
    "org ogr",
    "outdated",
    "owner author",
    "pack",
    "ping",
    "pkg",
    "prefix",
    "profile",
    "prune",
    "publish",
    "query",
    "rebuild rb",
    "repo",
    "restart",
    "root",
    "run run-script rum urn",
    "sbom",
    "search find s se",
    "set",
    "shrinkwrap",
    "stage",
    "star",
    "stars",
    "start",
    "stop",
    "team",
    "test tst t",
    "token",
    "trust",
    "undeprecate",
    "uninstall unlink remove rm r un",
    "unpublish",
    "unstar",
    "update u up upgrade udpate",
    "version verison",
    "view info show v",
    "whoami",
];

/// The command that a word stands for: by its name, by an alias, or by the start of only one of those.
pub(super) fn resolve(word: &str) -> Option<&'static str> {
    let word = with_hyphens(word);
    let mut spellings = COMMANDS.iter().find(|spellings| listed(spellings, &word));
    if spellings.is_none() {
        let all = COMMANDS.iter().flat_map(|spellings| spellings.split(' '));
        let begun: Vec<_> = all.filter(|spelling| spelling.starts_with(&word)).collect();
        let [only] = begun[..] else { return None };
        spellings = COMMANDS.iter().find(|spellings| listed(spellings, only));
    }
    spellings?.split(' ').next()
}

/// `dist-tag` for `distTag`.
fn with_hyphens(word: &str) -> String {
    let mut respelt = String::new();
    for letter in word.chars() {
        if letter.is_ascii_uppercase() {
            respelt.push('-');
        }
        respelt.push(letter.to_ascii_lowercase());
    }
    respelt
}
