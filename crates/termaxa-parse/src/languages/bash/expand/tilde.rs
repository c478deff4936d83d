//! Tilde expansion: `~`, `~user`, `~+` and `~-`.

use super::fields::Fields;
use crate::Word;
use crate::languages::bash::Shell;
use crate::languages::bash::state::Value;
use crate::languages::quotes::Quoting::{Quoted, Unquoted};

/// Where in a word a tilde is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tildes {
    AtStart,
    /// Also after `=` and `:`, as in `PATH=~/bin:~/sbin`.
    AsInAssignment,
}

impl Shell<'_, '_> {
    /// Pushes the unquoted `text` that starts a word of `part_count` parts, with its tildes
    /// expanded.
    pub(super) fn push_word_start(
        &mut self,
        fields: &mut Fields,
        text: &str,
        part_count: usize,
        tildes: Tildes,
    ) {
        let starts_anew = |c| tildes == Tildes::AsInAssignment && matches!(c, '=' | ':');
        let mut stretches = text.split_inclusive(starts_anew).peekable();
        while let Some(stretch) = stretches.next() {
            let ends_word = part_count == 1 && stretches.peek().is_none();
            let (prefix, rest) =
                stretch.split_at(stretch.find(['/', ':']).unwrap_or(stretch.len()));
            // A name that runs on into quotes or an expansion, as in `~"x"`, is left alone.
            let is_complete = ends_word || !rest.is_empty();
            let directory = match prefix.strip_prefix('~') {
                Some(name) if is_complete => self.tilde(name),
                _ => None,
            };
            match directory {
                Some(directory) => {
                    fields.push(&directory, Quoted);
                    fields.push(rest, Unquoted);
                }
                None => fields.push(stretch, Unquoted),
            }
        }
    }

    /// The directory that `~name` stands for.
    fn tilde(&mut self, name: &str) -> Option<String> {
        let named_directory = format!("~{name}");
        if self.state.variables.contains_key(named_directory.as_str()) {
            return self.text_of(&named_directory);
        }
        match name {
            // With `HOME` unset, bash asks the system.
            "" if self.state.get("HOME").all() == [Value::Unset] => {
                let home = self.reader.world.layout().home.as_ref()?;
                Some(Word::from_path(home).text().to_owned())
            }
            "" => self.text_of("HOME"),
            "+" => self.text_of("PWD"),
            "-" => self.text_of("OLDPWD"),
            // In zsh, a variable that holds an absolute path names that directory.
            name if self.is_zsh() && self.state.variables.contains_key(name) => self.text_of(name),
            "root" => Some("/root".to_owned()),
            user if user.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                Some(self.directory_of_homes().join(user).text().to_owned())
            }
            _ => None,
        }
    }

    /// Other users' homes are taken to be beside this user's, unless that is `/root`.
    fn directory_of_homes(&self) -> Word {
        let home = self.reader.world.layout().home.as_ref();
        match home.and_then(|home| home.parent()) {
            Some(homes) if homes.parent().is_some() => Word::from_path(homes),
            _ => Word::new("/home"),
        }
    }
}
