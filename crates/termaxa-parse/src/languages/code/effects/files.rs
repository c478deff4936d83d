//! What code does to files.

use std::rc::Rc;

use enumset::EnumSet;

use crate::languages::code::machine::Machine;
use crate::languages::code::value::{Arguments, Value};
use crate::languages::code::{Language, library, paths};
use crate::model::word::{FRESH_HOLE, HOLE, NAME_HOLE, is_hole};
use crate::reader::Last;
use crate::{Entry, Manner, Place, Word, programs};

impl Machine<'_, '_> {
    /// The path that a value names, if it is worth reporting.
    pub(super) fn path_of(&self, value: &Value) -> Option<Word> {
        // A number is a descriptor.
        if matches!(value, Value::Number(_) | Value::Missing) {
            return None;
        }
        let word = self.with_home(value);
        let may_be_anywhere = self.reader.absolute(&word).text().starts_with(HOLE);
        if may_be_anywhere {
            return if self.code.is_inline() { Some(word) } else { None };
        }
        // What is unknown after a known start is taken to stay below it.
        let mut path = String::new();
        for c in word.text().chars() {
            if c == FRESH_HOLE || !is_hole(c) {
                path.push(c);
            } else if !path.ends_with(NAME_HOLE) {
                path.push(NAME_HOLE);
            }
        }
        Some(Word::new(path))
    }

    /// R and many libraries expand a `~`. The others fail on it, unless a folder has that name.
    fn with_home(&self, path: &Value) -> Word {
        let word = path.word();
        let is_literal = word.text().starts_with('~')
            && self.code.language != Language::Other
            && self.reader.own_entry(&Word::new("~")).is_some();
        if is_literal { word } else { self.reader.expand_home(&word) }
    }

    /// Reads a library's `save(path)` or the like, which is known only by its name. Inside the
    /// project such a guess is not worth making, since the checkpoint covers it.
    pub(crate) fn save_by_name(&mut self, function: &str, arguments: &Arguments) {
        if !library::sounds_like_saving(function) {
            return;
        }
        let named = arguments.named.iter().map(|(_, value)| value);
        let given = arguments.positional.iter().take(2).chain(named);
        for path in given.flat_map(Value::choices).filter_map(Value::known) {
            let path = self.reader.expand_home(&Word::new(path));
            if self.is_file_beyond_project(&path) {
                self.write(&Value::text(path.text()), None);
            }
        }
    }

    /// Whether a text names a file in a folder that exists, and that no checkpoint covers.
    fn is_file_beyond_project(&self, path: &Word) -> bool {
        let folder = paths::parent(path.text());
        let is_path = folder != "/" && !path.text().contains('\n');
        if !is_path || !self.reader.is_directory(&Word::new(folder)) {
            return false;
        }
        let covered = Place::Project | Place::WholeProject | Place::Temp | Place::Rebuildable;
        !covered.contains(self.reader.target(path, Last::Follow).place)
    }

    /// One spelling for all the paths that lead to a file.
    fn identity(&self, path: &Word) -> String {
        match self.reader.path(path) {
            Some(resolved) => Word::from_path(resolved).text().to_owned(),
            None => self.reader.absolute(path).text().to_owned(),
        }
    }

    fn was_read(&self, path: &Word) -> bool {
        self.files_read.contains(&self.identity(path))
    }

    pub(super) fn open(&mut self, file: &Value, mode: &Value) -> Value {
        // An archive's mode may go on to name its compression, as in `r:xz`.
        let mode = mode.known().and_then(|mode| mode.split([':', '|']).next()).unwrap_or("r");
        if mode.contains('w') {
            self.write(file, None);
        } else if mode.contains(['a', 'x', '+']) {
            self.edit(file);
        } else {
            return self.read(file);
        }
        Value::Unknown
    }

    pub(super) fn read(&mut self, file: &Value) -> Value {
        if let Some(path) = self.path_of(file) {
            self.files_read.insert(self.identity(&path));
            if !path.text().starts_with(HOLE) {
                self.reader.read(&path);
            }
        }
        Value::File(file.to_text())
    }

    /// Reports a change that does not simply replace what the file held.
    pub(super) fn edit(&mut self, file: &Value) {
        if let Some(path) = self.path_of(file)
            && !path.text().starts_with(HOLE)
        {
            self.reader.edit(&path);
        }
    }

    pub(super) fn write(&mut self, file: &Value, text: Option<&str>) {
        let Some(path) = self.path_of(file) else { return };
        let is_written_back = text.is_none() && self.was_read(&path);
        // A name that the code makes up is new. One from a listing is not.
        let is_made_up = !path.text().starts_with(HOLE) && file.to_text().contains(HOLE);
        let is_unclear_in_script = !self.code.is_inline() && path.known().is_none();
        if is_written_back || is_made_up || is_unclear_in_script {
            self.edit(file);
        } else {
            let any_listed = Word::new(path.text().replace(NAME_HOLE, &HOLE.to_string()));
            self.reader.write(&any_listed, text.map(Rc::from));
        }
    }

    pub(super) fn delete_files(&mut self, files: &Value) {
        self.delete(files, EnumSet::empty());
    }

    pub(super) fn delete_trees(&mut self, trees: &Value) {
        self.delete(trees, Manner::Recursive.into());
    }

    pub(super) fn delete_matches(&mut self, patterns: &Value) {
        for pattern in patterns.one_or_several() {
            let pattern = pattern.to_text();
            // A pattern that starts with `!` spares what it matches.
            if !pattern.starts_with('!') {
                self.delete_trees(&Value::text(&paths::with_holes(&pattern)));
            }
        }
    }

    fn delete(&mut self, files: &Value, manner: EnumSet<Manner>) {
        for file in files.one_or_several() {
            if let Some(path) = self.path_of(file) {
                self.reader.delete(&path, manner);
                continue;
            }
            // To delete each entry of a listing is to delete the tree.
            let is_every_entry = file.to_text().ends_with(&format!("/{NAME_HOLE}"));
            let is_tree = manner.contains(Manner::Recursive) || is_every_entry;
            if is_tree && !matches!(file, Value::Missing) {
                // The reader decides whether this script may delete a tree that cannot be named.
                self.reader.delete(&file.word(), manner | Manner::Recursive);
            }
        }
    }

    /// A directory that is worked out at run time is left to the checkpoint.
    pub(super) fn unpack(&mut self, archive: &Value, directory: &Value, members: &Value) {
        let directory = match directory {
            Value::Missing | Value::Object(_) => Word::new("."),
            given => self.with_home(given),
        };
        if directory.known().is_none() {
            return;
        }
        let names: Option<Vec<_>> =
            members.one_or_several().iter().map(|name| name.known().map(Word::new)).collect();
        let archive = self.with_home(archive);
        programs::unpack_over(self.reader, &archive, Some(&directory), &names.unwrap_or_default());
    }

    pub(super) fn chmod(&mut self, file: &Value) {
        if let Some(path) = self.path_of(file) {
            self.reader.chmod(&path, EnumSet::empty());
        }
    }

    /// Moving a file over one that has been read is how code saves an edit, so that is only a copy.
    pub(super) fn rename(&mut self, from: &Value, to: &Value) {
        if let Some(source) = self.path_of(from)
            && let Some(destination) = self.path_of(&self.destination(from, to))
            && destination.known().is_some()
            && !self.was_read(&destination)
        {
            self.reader.rename(&source, &destination);
        } else {
            self.copy(from, to);
        }
    }

    pub(super) fn copy(&mut self, from: &Value, to: &Value) {
        let destination = self.destination(from, to);
        self.read(from);
        if destination.known().is_some() {
            self.write(&destination, None);
        } else {
            self.edit(&destination);
        }
    }

    /// Where `from` lands: at `to`, or inside it if that is a directory.
    fn destination(&self, from: &Value, to: &Value) -> Value {
        if self.reader.entry(&to.word()) != Some(Entry::Directory) {
            return to.clone();
        }
        Value::text(&paths::join(&to.to_text(), paths::file_name(&from.to_text())))
    }
}
