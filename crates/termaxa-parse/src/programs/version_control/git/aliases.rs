//! The aliases in git's configuration files.

use crate::Word;
use crate::model::word::is_absolute;
use crate::reader::Reader;

/// What `name` stands for, unless something that is not read here could define it otherwise.
pub(super) fn configured(reader: &Reader<'_>, name: &str) -> Option<String> {
    if reader.scope.environment.keys().any(|variable| variable.starts_with("GIT_")) {
        return None;
    }
    let home = reader.home();
    let files = [home.join(".config/git/config"), home.join(".gitconfig"), own_config(reader)?];
    let mut alias = None;
    for file in files.iter().filter(|file| reader.entry(file).is_some()) {
        let mut in_aliases = false;
        for line in reader.text_of(file)?.replace("\\\n", "").lines().map(str::trim) {
            if let Some(section) = line.strip_prefix('[') {
                let section = section.to_ascii_lowercase();
                in_aliases = section.starts_with("alias]");
                // An included file is not read, and may redefine whatever came before it.
                if section.starts_with("include") {
                    alias = None;
                }
            } else if in_aliases
                && let Some((key, value)) = line.split_once('=')
                && key.trim_end().eq_ignore_ascii_case(name)
            {
                alias = Some(unquoted(value));
            }
        }
    }
    alias
}

/// The configuration of the repository around the working directory, which its worktrees share.
fn own_config(reader: &Reader<'_>) -> Option<Word> {
    let git = super::top_level(reader)?.join(".git");
    if reader.is_directory(&git) {
        return Some(git.join("config"));
    }
    // In a linked worktree, `.git` is a file that says `gitdir: /main/.git/worktrees/NAME`.
    let link = reader.text_of(&git)?;
    let (shared, _) = link.strip_prefix("gitdir: ")?.rsplit_once("/worktrees/")?;
    if is_absolute(shared) { Some(Word::new(shared).join("config")) } else { None }
}

/// A value without its quotes, escapes and comment.
fn unquoted(value: &str) -> String {
    let mut text = String::new();
    let mut is_quoted = false;
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => match chars.next() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                other => text.extend(other),
            },
            _ => text.push(c),
        }
    }
    text.trim().to_owned()
}
