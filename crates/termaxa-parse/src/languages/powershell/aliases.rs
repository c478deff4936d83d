//! The names by which cmdlets are called.

use super::parameters::Argument;
use crate::languages::windows::paths::is_drive;
use crate::text::listed;
use crate::{Word, programs};

/// The verbs with which the names of cmdlets start.
const VERBS: &str = "add clear compare compress convert convertfrom convertto copy disable \
    dismount enable expand export find foreach format get group import initialize install invoke \
    join measure mount move new out pop push read register remove rename reset resolve restart \
    resume receive select send set show sort split start stop suspend tee test unblock uninstall \
    unregister update wait where write";

const ALIASES: &[(&str, &str)] = &[
    ("rm ri del erase rd rmdir", "remove-item"),
    ("ls dir gci", "get-childitem"),
    ("cat gc type", "get-content"),
    ("cp cpi copy", "copy-item"),
    ("mv mi move", "move-item"),
    ("ren rni", "rename-item"),
    ("ni", "new-item"),
    ("md mkdir", "new-directory"),
    ("gi", "get-item"),
    ("sp", "set-itemproperty"),
    ("fhx", "format-hex"),
    ("ac", "add-content"),
    ("epcsv", "export-csv"),
    ("ipcsv", "import-csv"),
    ("gu", "get-unique"),
    ("oh", "out-host"),
    ("clc", "clear-content"),
    ("tee", "tee-object"),
    ("cd sl chdir", "set-location"),
    ("pushd", "push-location"),
    ("popd", "pop-location"),
    ("pwd gl", "get-location"),
    ("rvpa", "resolve-path"),
    ("echo write", "write-output"),
    ("% foreach", "foreach-object"),
    ("? where", "where-object"),
    ("select", "select-object"),
    ("sort", "sort-object"),
    ("group", "group-object"),
    ("measure", "measure-object"),
    ("compare diff", "compare-object"),
    ("ft fl fw", "format-table"),
    ("sls", "select-string"),
    ("ps gps", "get-process"),
    ("gcm gm gsv gv gp gal help man", "get-command"),
    ("kill spps", "stop-process"),
    ("start saps", "start-process"),
    ("sleep", "start-sleep"),
    ("cls clear", "clear-host"),
    ("iex", "invoke-expression"),
    ("icm", "invoke-command"),
    ("iwr irm curl wget", "invoke-webrequest"),
];

/// Whether a name is spelt as only a cmdlet is: `Remove-Item`, or `remove-item` for the common
/// nouns.
pub(crate) fn is_cmdlet(name: &str) -> bool {
    let Some((verb, noun)) = name.split_once('-') else { return false };
    let is_capitalised = verb.starts_with(|c: char| c.is_ascii_uppercase());
    (is_capitalised || listed("item childitem content location process", noun))
        && noun.chars().all(|c| c.is_ascii_alphanumeric())
        && listed(VERBS, &verb.to_lowercase())
}

pub(super) fn is_alias(name: &str) -> bool {
    ALIASES.iter().any(|(aliases, _)| listed(aliases, name))
}

/// The cmdlet that a name stands for, in lower case.
pub(super) fn cmdlet(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let name = match name.rsplit_once('\\') {
        Some((module, name)) if module.starts_with("microsoft.") => name,
        _ => &name,
    };
    if let Some((_, cmdlet)) = ALIASES.iter().find(|(aliases, _)| listed(aliases, name)) {
        return Some((*cmdlet).to_owned());
    }
    // A file such as `install-deps.ps1`, or a known program, may start with a verb too.
    let (verb, _) = name.split_once('-')?;
    if !listed(VERBS, verb) || name.contains('.') || programs::is_known(name) {
        return None;
    }
    Some(name.to_owned())
}

/// Whether an alias is given the options of the Unix program of the same name, as in `rm -rf`.
pub(super) fn is_meant_natively(words: &[Word]) -> bool {
    let mut texts = words.iter().map(Word::text);
    match texts.next() {
        Some("rm") => texts.any(|text| listed("-rf -fr -Rf -fR -rfv --recursive --force", text)),
        Some("mkdir") => texts.any(|text| text == "-p"),
        Some("curl" | "wget") => !texts
            .any(|text| listed("-uri -method -outfile -usebasicparsing", &text.to_lowercase())),
        _ => false,
    }
}

/// `sc` is `Set-Content` in Windows PowerShell, and the program for services in later versions.
pub(super) fn is_set_content(words: &[Word]) -> bool {
    let [name, first, ..] = words else { return false };
    let is_path = first.text().contains(['.', '/', '\\']) && !first.text().starts_with(r"\\");
    name.text().eq_ignore_ascii_case("sc") && (is_path || first.text().starts_with('-'))
}

/// `cd..`, `cd\`, `cd~` and `D:` are functions that call `Set-Location`.
pub(super) fn with_shorthand_spelt_out(arguments: Vec<Argument>) -> Vec<Argument> {
    let [Argument { value, .. }] = &arguments[..] else { return arguments };
    let [name] = &value[..] else { return arguments };
    let name = name.text().to_lowercase();
    let to = match name.strip_prefix("cd") {
        Some(to @ (".." | "\\" | "~")) => to,
        _ if is_drive(&name) => &name,
        _ => return arguments,
    };
    let plain = |text: &str| Argument { is_parameter: false, value: vec![Word::new(text)] };
    vec![plain("Set-Location"), plain(to)]
}
