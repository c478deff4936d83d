//! Works out which paths reach each action of a search.

use crate::languages::bash::pattern::Pattern;
use crate::programs::words::{any_path_in, base_name, place_of, unglob};
use crate::reader::Reader;
use crate::reader::cost;
use crate::{Entry, Place, Word, limits};

/// The most entries that one search visits before it settles for holes.
const MAX_VISITS: usize = 25_000;

pub(super) enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name(Glob),
    Path(Glob),
    /// The letters of `-type`.
    Kind(String),
    Empty,
    /// Build output and dependencies, which stand in for what fd skips as ignored.
    Rebuildable,
    Is(bool),
    /// A test of time, size or owner, which may go either way.
    Maybe,
    Prune,
    /// The action of this number. It may fail if it runs a command.
    Act {
        number: usize,
        may_fail: bool,
    },
}

pub(super) struct Glob {
    text: Word,
    pattern: Option<Pattern>,
    caseless: bool,
}

impl Glob {
    pub(super) fn new(text: &Word) -> Self {
        let pattern = text.known().and_then(Pattern::new);
        Self { text: text.clone(), pattern, caseless: false }
    }

    pub(super) fn caseless(text: &Word) -> Self {
        let pattern = text.known().and_then(|text| Pattern::new(&text.to_lowercase()));
        Self { text: text.clone(), pattern, caseless: true }
    }

    /// Whether `text` matches, if that can be told.
    fn matches(&self, reader: &mut Reader<'_>, text: &str) -> Option<bool> {
        let pattern = self.pattern.as_ref()?;
        if self.caseless {
            pattern.matches(reader, &text.to_lowercase())
        } else {
            pattern.matches(reader, text)
        }
    }
}

pub(super) struct Search {
    pub(super) test: Test,
    pub(super) min_depth: usize,
    pub(super) max_depth: usize,
    pub(super) follows_links: bool,
    /// Whether a directory comes after its contents, too late to be pruned.
    pub(super) depth_first: bool,
}

/// What a test is asked about.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Real(&'a Word, &'a Entry),
    /// Any path that matches this `-name`.
    Named(&'a Word),
    /// Any path that matches no `-name`.
    Nameless,
}

/// What running the tests on one subject led to.
#[derive(Default)]
struct Outcome {
    /// The actions that may be reached.
    actions: Vec<usize>,
    /// Whether `-prune` is reached for certain.
    prunes: bool,
}

/// Whether find is certain to get as far as a test.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reached {
    Surely,
    Maybe,
}

/// A path that an action may get.
pub(super) struct Hit {
    pub(super) action: usize,
    pub(super) path: Word,
}

/// A walk through a real tree.
struct Walk {
    hits: Vec<Hit>,
    visits_left: usize,
}

impl Search {
    pub(super) fn new(test: Test) -> Self {
        Self { test, min_depth: 0, max_depth: usize::MAX, follows_links: false, depth_first: false }
    }

    /// The exact paths where they can be listed. Otherwise, and where there are none yet, paths
    /// with holes: an earlier step may create a match.
    pub(super) fn hits(&self, reader: &mut Reader<'_>, start: &Word) -> Vec<Hit> {
        if reader.looks_closely() && self.is_worth_walking(reader, start) {
            let mut walk = Walk { hits: Vec::new(), visits_left: MAX_VISITS };
            let is_complete = self.visit(reader, start, 0, &mut walk).is_some();
            if is_complete && !walk.hits.is_empty() {
                return walk.hits;
            }
        }
        self.approximate_hits(reader, start)
    }

    /// A deep walk of one of the huge places would only run into the limits.
    fn is_worth_walking(&self, reader: &Reader<'_>, start: &Word) -> bool {
        let is_huge = matches!(
            place_of(reader, start),
            Place::Root | Place::WholeHome | Place::Rebuildable | Place::System
        );
        self.max_depth <= 1 || !reader.is_directory(start) || !is_huge
    }

    /// Adds the hits at and under `path`. It gives `None` at a limit, or at what cannot be listed.
    fn visit(
        &self,
        reader: &mut Reader<'_>,
        path: &Word,
        depth: usize,
        walk: &mut Walk,
    ) -> Option<()> {
        if walk.visits_left == 0 || depth >= limits::NESTING {
            return None;
        }
        walk.visits_left -= 1;
        let may_go_on = reader.spend(cost::ENTRY);
        if !may_go_on {
            return None;
        }
        let followed = if self.follows_links { reader.entry(path) } else { None };
        let entry = followed.or_else(|| reader.own_entry(path))?;
        let mut outcome = Outcome::default();
        if depth >= self.min_depth {
            self.test.run(reader, Subject::Real(path, &entry), Reached::Surely, &mut outcome);
        }
        for action in outcome.actions {
            walk.hits.push(Hit { action, path: path.clone() });
        }
        let descends = depth < self.max_depth && (self.depth_first || !outcome.prunes);
        if entry == Entry::Directory && descends {
            for name in reader.names_in(path)? {
                self.visit(reader, &path.join(name.text()), depth + 1, walk)?;
            }
        }
        if walk.hits.len() > limits::EXPANSION { None } else { Some(()) }
    }

    /// Paths with holes that cover whatever could match.
    pub(super) fn approximate_hits(&self, reader: &mut Reader<'_>, start: &Word) -> Vec<Hit> {
        let anything = if self.max_depth == 0 { start.clone() } else { any_path_in(start) };
        let mut hits = Vec::new();
        let reached_by_anything = self.actions_reached(reader, Subject::Nameless);
        for &action in &reached_by_anything {
            hits.push(Hit { action, path: anything.clone() });
        }
        // An action that only a `-name` leads to gets a narrower path: `…/….log` for `*.log`.
        for name in self.test.names().into_iter().take(limits::NESTING) {
            let path = anything.join(base_name(&unglob(name)));
            for action in self.actions_reached(reader, Subject::Named(name)) {
                if !reached_by_anything.contains(&action) {
                    hits.push(Hit { action, path: path.clone() });
                }
            }
        }
        hits
    }

    fn actions_reached(&self, reader: &mut Reader<'_>, subject: Subject<'_>) -> Vec<usize> {
        let mut outcome = Outcome::default();
        self.test.run(reader, subject, Reached::Maybe, &mut outcome);
        outcome.actions
    }
}

impl Test {
    /// Whether the test holds, if that can be told.
    fn run(
        &self,
        reader: &mut Reader<'_>,
        subject: Subject<'_>,
        mut reached: Reached,
        outcome: &mut Outcome,
    ) -> Option<bool> {
        match (self, subject) {
            (Self::All(tests) | Self::Any(tests), _) => {
                // One true test decides an `Any`, and one false test an `All`.
                let decisive = matches!(self, Self::Any(_));
                let mut result = Some(!decisive);
                for test in tests {
                    match test.run(reader, subject, reached, outcome) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => {
                            result = None;
                            reached = Reached::Maybe;
                        }
                    }
                }
                result
            }
            (Self::Not(test), _) => test.run(reader, subject, reached, outcome).map(|value| !value),
            (Self::Is(value), _) => Some(*value),
            (Self::Prune, _) => {
                outcome.prunes |= reached == Reached::Surely;
                Some(true)
            }
            (Self::Act { number, may_fail }, _) => {
                outcome.actions.push(*number);
                if *may_fail { None } else { Some(true) }
            }
            (Self::Name(glob), Subject::Real(path, _)) => glob.matches(reader, base_name(path)),
            (Self::Name(glob), Subject::Named(name)) if glob.text == *name => Some(true),
            (Self::Name(_), Subject::Nameless) => Some(false),
            (Self::Path(glob), Subject::Real(path, _)) => glob.matches(reader, path.text()),
            (Self::Kind(letters), Subject::Real(_, entry)) => Some(match entry {
                Entry::File { .. } => letters.contains('f'),
                Entry::Directory => letters.contains('d'),
                Entry::Symlink(_) => letters.contains('l'),
                Entry::Special => letters.contains(['b', 'c', 'p', 's']),
            }),
            (Self::Empty, Subject::Real(_, Entry::File { len })) => Some(*len == 0),
            (Self::Empty, Subject::Real(path, _)) => Some(reader.names_in(path)?.is_empty()),
            (Self::Rebuildable, Subject::Real(path, _)) => {
                Some(crate::is_rebuildable(&reader.path(path)?, reader.world))
            }
            _ => None,
        }
    }

    /// The globs of every `-name` in the test.
    fn names(&self) -> Vec<&Word> {
        match self {
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::names).collect(),
            Self::Not(test) => test.names(),
            Self::Name(glob) => vec![&glob.text],
            _ => Vec::new(),
        }
    }

    /// Whether only empty directories can pass.
    pub(super) fn wants_empty_directories(&self) -> bool {
        match self {
            Self::Any(tests) => tests.iter().all(Self::wants_empty_directories),
            Self::All(tests) => {
                let mut wants_empty = false;
                let mut wants_directory = false;
                for test in tests {
                    match test {
                        Self::Act { .. } => break,
                        Self::Empty => wants_empty = true,
                        Self::Kind(letters) if letters == "d" => wants_directory = true,
                        _ => {}
                    }
                }
                wants_empty && wants_directory
            }
            _ => false,
        }
    }
}
