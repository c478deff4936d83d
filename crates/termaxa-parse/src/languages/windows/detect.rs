//! Telling a Windows command from one for bash.

use crate::Shell;
use crate::languages::powershell::is_cmdlet;
use crate::text::listed;

/// How many words at the start of a command are looked at to tell its language.
pub(crate) const TELLING_WORDS: usize = 8;

/// Signs that bash reads otherwise. Were the text for bash after all, they could hide a command.
const UNSAFE_IN_POWERSHELL: [&str; 6] = ["`", "\\\"", "<#", "<<", "@'", "@\""];
const UNSAFE_IN_CMD: [&str; 6] = [";", "$", "`", "'", "\\\"", "^"];
const POWERSHELL_SIGNS: [&str; 3] = ["$env:", "$null", "]::"];

/// The language of a command line that came with none. In doubt it is bash, whose reader still
/// hands single Windows commands over.
pub(crate) fn detect(text: &str) -> Shell {
    let words: Vec<_> = text.split_whitespace().take(TELLING_WORDS).collect();
    let Some(shell) = dialect(&words) else { return Shell::Bash };
    let unsafe_signs = if shell == Shell::Cmd { UNSAFE_IN_CMD } else { UNSAFE_IN_POWERSHELL };
    if unsafe_signs.iter().any(|sign| text.contains(sign)) { Shell::Bash } else { shell }
}

/// Whether a cmdlet, or something else that only PowerShell has, stands anywhere in a text.
pub(crate) fn shows_powershell(text: &str) -> bool {
    let words: Vec<_> = text.split(|c: char| c.is_whitespace() || "|;(){}".contains(c)).collect();
    let is_telling = |(at, word): (usize, &&str)| {
        (is_cmdlet(word) && !is_zsh_loop(word, &words[at + 1..])) || word.starts_with(r".\")
    };
    POWERSHELL_SIGNS.iter().any(|sign| text.contains(sign))
        || words.iter().enumerate().any(is_telling)
}

/// Whether a text has an `if` or a `for` as only cmd spells them.
pub(crate) fn shows_cmd(text: &str) -> bool {
    let mut before = "";
    for word in text.split(|c: char| c.is_whitespace() || "&|(@".contains(c)) {
        let is_test = word.eq_ignore_ascii_case("exist") && is_one_of(&["if", "not"], before);
        let is_loop = word.starts_with(['/', '%']) && before.eq_ignore_ascii_case("for");
        if is_test || is_loop {
            return true;
        }
        before = word;
    }
    false
}

/// The Windows shell that a command belongs to, if it makes no sense in bash.
pub(crate) fn dialect(words: &[&str]) -> Option<Shell> {
    let (name, args) = words.split_first()?;
    if is_powershell(name, args) {
        Some(Shell::PowerShell)
    } else if is_cmd(name, args) {
        Some(Shell::Cmd)
    } else {
        None
    }
}

fn is_powershell(name: &str, args: &[&str]) -> bool {
    if is_zsh_loop(name, args) {
        return false;
    }
    let is_assignment = name.starts_with('$') && args.first() == Some(&"=");
    if is_assignment || name.starts_with("$env:") || is_cmdlet(name) {
        return true;
    }
    listed("rm rmdir rd del ri ls dir gci cp mv", name)
        && args.iter().any(|arg| listed("-Recurse -Force -Path -LiteralPath", arg))
}

/// zsh's `foreach f (…)` names its variable first, where PowerShell's has a bracket or a brace.
fn is_zsh_loop(name: &str, args: &[&str]) -> bool {
    let starts_with_name = |arg: &&str| arg.starts_with(|c: char| c.is_ascii_alphabetic());
    name == "foreach" && args.first().is_some_and(starts_with_name)
}

fn is_cmd(name: &str, args: &[&str]) -> bool {
    if is_one_of(&["del", "erase", "rd", "ren"], name) {
        return true;
    }
    // Alone, the `/d` of `cd /d` is a drive to Git Bash.
    is_one_of(&["rmdir", "dir", "copy", "move", "cd"], name)
        && args.len() > 1
        && args.iter().any(|arg| is_switch(arg))
}

fn is_one_of(commands: &[&str], name: &str) -> bool {
    commands.iter().any(|command| command.eq_ignore_ascii_case(name))
}

fn is_switch(arg: &str) -> bool {
    matches!(arg.as_bytes(), [b'/', letter] if letter.is_ascii_alphabetic())
}
