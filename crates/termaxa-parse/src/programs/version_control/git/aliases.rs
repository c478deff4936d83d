//! The aliases in git's configuration files.

use crate::Word;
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
            if let Some(section) = line.strip_prefix('[').map(str::to_ascii_lowercase) {
                in_aliases = section.starts_with("alias]");
                alias = alias.filter(|_| !section.starts_with("include"));
            } else if let Some((key, value)) = line.split_once('=').filter(|_| in_aliases)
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
    let link = reader.text_of(&git)?;
    let (shared, _) = link.strip_prefix("gitdir: ")?.rsplit_once("/worktrees/")?;
    shared.starts_with('/').then(|| Word::new(shared).join("config"))
}

/// A value without its quotes, escapes and comment.
fn unquoted(value: &str) -> String {
    let (mut text, mut chars, mut is_quoted) = (String::new(), value.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => text.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(c),
        }
    }
    text.trim().to_owned()
}
