//! What a shell knows at one point of a text, over all the branches that lead there.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use enumset::{EnumSet, EnumSetType};

use super::name_set::NameSet;
use super::one_of::{OneOf, Vague};
use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::{Source, Stream};

/// The value of a variable.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// Whatever the command line started with.
    Inherited,
    Unset,
    Text(Rc<str>),
    /// Keys and their texts. A key with a hole stands for any number of items.
    Array(Rc<[(String, String)]>),
    /// Made by `declare -n`.
    Reference(Rc<str>),
}

impl Value {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into().into())
    }

    /// An indexed array. After an item that may be several, the indexes are unknown.
    pub(super) fn list(items: impl IntoIterator<Item = String>) -> Self {
        let mut entries = Vec::new();
        let mut is_index_known = true;
        for (index, item) in items.into_iter().enumerate() {
            if item.contains(HOLE) {
                is_index_known = false;
            }
            let key = if is_index_known { index.to_string() } else { NAME_HOLE.to_string() };
            entries.push((key, item));
        }
        Self::Array(entries.into())
    }

    pub(super) fn of_words(words: &[Word]) -> Self {
        Self::list(words.iter().map(|word| word.text().to_owned()))
    }

    /// Its keys and texts. A plain text is an array with the one key `0`, as in bash.
    pub(super) fn entries(&self) -> Vec<(String, String)> {
        match self {
            Self::Array(entries) => entries.to_vec(),
            other => other.items().into_iter().map(|item| ("0".to_owned(), item)).collect(),
        }
    }

    fn is_number(&self) -> bool {
        let Self::Text(text) = self else { return false };
        !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || c == NAME_HOLE)
    }

    pub(super) fn items(&self) -> Vec<String> {
        match self {
            Self::Unset => Vec::new(),
            Self::Text(text) => vec![text.to_string()],
            Self::Array(items) => items.iter().map(|(_, item)| item.clone()).collect(),
            Self::Inherited | Self::Reference(_) => vec![HOLE.to_string()],
        }
    }
}

impl Vague for Value {
    fn covering(alternatives: &[Self]) -> Self {
        // A number holds no slash, so a path with one in it stays in its directory.
        let are_numbers = alternatives.iter().all(Self::is_number);
        Self::text(if are_numbers { NAME_HOLE } else { HOLE })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Directory {
    /// As `cd` and `$PWD` see it, with symlinks kept.
    pub(super) logical: Word,
    pub(super) physical: Word,
}

impl Vague for Directory {
    fn covering(_: &[Self]) -> Self {
        Self { logical: Word::unknown(), physical: Word::unknown() }
    }
}

impl Vague for Stream {
    fn covering(alternatives: &[Self]) -> Self {
        let is_download = alternatives.iter().any(|stream| stream.source == Source::Download);
        if is_download { Self::download() } else { Self::unknown() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) value: OneOf<Value>,
    pub(super) exported: bool,
}

/// The options of `set`, `shopt` and `setopt` that change what a text does.
#[derive(Debug, EnumSetType)]
pub(super) enum Setting {
    ExitOnError,
    ExportAll,
    NoGlob,
    DotGlob,
    CaselessGlob,
    /// zsh's `^`, `~` and `#` count in patterns.
    ExtendedGlob,
    /// zsh splits values into words, as bash always does.
    SplitValues,
    /// Wildcards in values count in zsh, as they always do in bash.
    GlobValues,
    /// zsh counts an array's items from 0, and takes its bare name for the first, as bash does.
    KshArrays,
}

/// Cheap to copy: a branch shares everything that it does not change.
#[derive(Clone, Debug)]
pub(super) struct State {
    /// The positional parameters are the array `@`.
    pub(super) variables: Rc<BTreeMap<Rc<str>, Variable>>,
    /// The functions and aliases that have been defined.
    pub(super) defined: NameSet,
    /// The variables that have been made read-only.
    pub(super) readonly: NameSet,
    pub(super) directory: OneOf<Directory>,
    pub(super) settings: EnumSet<Setting>,
    /// What has been printed, while something captures it.
    pub(super) output: OneOf<Stream>,
    /// Reached only if something fails that has no reason to, such as `cd` into a directory that
    /// exists. Its commands are read, but what they set does not outlive the branch.
    pub(super) is_unlikely: bool,
    /// A file that exists now, and that a test has found missing on every branch that leads here.
    pub(super) missing: Option<Rc<Path>>,
}

impl State {
    /// The state of a shell that has just started.
    pub(super) fn new(directory: Directory, environment: &BTreeMap<String, Word>) -> Self {
        let mut variables = BTreeMap::new();
        for (name, value) in environment {
            // Bash does not take `IFS` from its environment.
            if name != "IFS" {
                let value = OneOf::just(Value::text(value.text()));
                variables.insert(name.as_str().into(), Variable { value, exported: true });
            }
        }
        Self {
            variables: Rc::new(variables),
            defined: NameSet::default(),
            readonly: NameSet::default(),
            directory: OneOf::just(directory),
            settings: EnumSet::empty(),
            output: OneOf::just(Stream::text("")),
            is_unlikely: false,
            missing: None,
        }
    }

    pub(super) fn unlikely(self) -> Self {
        Self { is_unlikely: true, ..self }
    }

    pub(super) fn get(&self, name: &str) -> OneOf<Value> {
        match self.variables.get(name) {
            Some(variable) => variable.value.clone(),
            None => OneOf::just(Value::Inherited),
        }
    }

    pub(super) fn is_exported(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|variable| variable.exported)
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let exported = self.settings.contains(Setting::ExportAll) || self.is_exported(name);
        self.insert(name, Variable { value: OneOf::just(value), exported });
    }

    pub(super) fn insert(&mut self, name: &str, variable: Variable) {
        Rc::make_mut(&mut self.variables).insert(name.into(), variable);
    }

    /// Makes a variable one that the text has not set.
    pub(super) fn forget(&mut self, name: &str) {
        Rc::make_mut(&mut self.variables).remove(name);
    }

    pub(super) fn save(&self, name: &str) -> SavedVariable {
        SavedVariable { name: name.to_owned(), variable: self.variables.get(name).cloned() }
    }

    pub(super) fn restore(&mut self, saved: &SavedVariable) {
        match &saved.variable {
            Some(variable) => self.insert(&saved.name, variable.clone()),
            None => self.forget(&saved.name),
        }
    }

    fn merge(mut self, other: Self) -> Self {
        if self.is_unlikely != other.is_unlikely {
            return if self.is_unlikely { other } else { self };
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let names = self.variables.keys().chain(other.variables.keys());
            let merged = names.map(|name| {
                let value = self.get(name).or(&other.get(name));
                let exported = self.is_exported(name) || other.is_exported(name);
                (name.clone(), Variable { value, exported })
            });
            self.variables = Rc::new(merged.collect());
        }
        self.defined.merge(&other.defined);
        self.readonly.merge(&other.readonly);

        // Where the branches differ on a setting, keep the choice under which more happens.
        let narrowing = Setting::ExitOnError | Setting::NoGlob;
        let on_in_both = self.settings & other.settings;
        let on_in_either = self.settings | other.settings;
        self.settings = on_in_both | (on_in_either - narrowing);

        self.directory = self.directory.or(&other.directory);
        self.output = self.output.or(&other.output);
        if self.missing != other.missing {
            self.missing = None;
        }
        self
    }

    /// Whether `later` holds nothing new, so that another round of a loop could do nothing new.
    pub(super) fn covers(&self, later: &Self) -> bool {
        self.directory.includes(&later.directory)
            && self.settings == later.settings
            && self.defined.includes(&later.defined)
            && self.readonly.includes(&later.readonly)
            && later.variables.iter().all(|(name, new)| self.get(name).includes(&new.value))
    }

    /// Makes unknown whatever has changed since `earlier`.
    pub(super) fn blur_changes(&mut self, earlier: &Self) {
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if !earlier.get(name).includes(&variable.value) {
                variable.value = OneOf::just(variable.value.blurred());
            }
        }
        if !earlier.directory.includes(&self.directory) {
            self.directory = self.directory.or(&OneOf::just(Directory::covering(&[])));
        }
    }
}

/// A variable as it was before something hid it for a while.
pub(super) struct SavedVariable {
    name: String,
    variable: Option<Variable>,
}

/// The state where two branches meet. `None` is a branch that nothing takes.
pub(super) fn merge(left: Option<State>, right: Option<State>) -> Option<State> {
    match (left, right) {
        (Some(left), Some(right)) => Some(left.merge(right)),
        (left, right) => left.or(right),
    }
}

/// As [`merge`], in place.
pub(super) fn merge_into(slot: &mut Option<State>, state: Option<State>) {
    *slot = merge(slot.take(), state);
}
