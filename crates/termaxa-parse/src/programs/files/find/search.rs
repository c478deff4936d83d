//! Works out which paths a search reaches each of its actions with.

use crate::languages::bash::pattern::Pattern;
use crate::model::word::HOLE;
use crate::programs::words::{base_name, unglob};
use crate::reader::{Last, Reader};
use crate::{Entry, Place, Word, limits};

/// The most entries that one search visits before it settles for holes.
const VISITS: usize = 25_000;

pub(super) enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name(Glob),
    Path(Glob),
    /// The letters of `-type`.
    Kind(String),
    Empty,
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
    pub(super) fn new(text: &Word, caseless: bool) -> Self {
        let folded = |text: &str| if caseless { text.to_lowercase() } else { text.to_owned() };
        let pattern = text.known().and_then(|text| Pattern::new(&folded(text)));
        Self { text: text.clone(), pattern, caseless }
    }

    fn matches(&self, reader: &mut Reader<'_>, text: &str) -> Option<bool> {
        let folded = self.caseless.then(|| text.to_lowercase());
        self.pattern.as_ref()?.matches(reader, folded.as_deref().unwrap_or(text))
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

#[derive(Default)]
struct Outcome {
    actions: Vec<usize>,
    prunes: bool,
}

/// An action's number, and a path that it may get.
pub(super) type Hit = (usize, Word);

impl Search {
    pub(super) fn new(test: Test) -> Self {
        Self { test, min_depth: 0, max_depth: usize::MAX, follows_links: false, depth_first: false }
    }

    /// The exact paths where they can be listed. Otherwise, and where there are none yet, paths
    /// with holes: an earlier step may create a match.
    pub(super) fn hits(&self, reader: &mut Reader<'_>, start: &Word) -> Vec<Hit> {
        let is_worth_walking = |reader: &Reader<'_>| {
            let place = reader.target(start, Last::Follow).place;
            self.max_depth <= 1
                || !reader.is_directory(start)
                || !matches!(
                    place,
                    Place::Root | Place::WholeHome | Place::Rebuildable | Place::System
                )
        };
        let (mut hits, mut visits) = (Vec::new(), VISITS);
        let is_exact = reader.looks_closely()
            && is_worth_walking(reader)
            && self.visit(reader, start, 0, &mut hits, &mut visits).is_some();
        if is_exact && !hits.is_empty() { hits } else { self.outline(reader, start) }
    }

    fn visit(
        &self,
        reader: &mut Reader<'_>,
        path: &Word,
        depth: usize,
        hits: &mut Vec<Hit>,
        visits: &mut usize,
    ) -> Option<()> {
        *visits = visits.checked_sub(1).filter(|_| depth < limits::NESTING && reader.spend(4))?;
        let followed = self.follows_links.then(|| reader.entry(path)).flatten();
        let entry = followed.or_else(|| reader.own_entry(path))?;
        let mut outcome = Outcome::default();
        if depth >= self.min_depth {
            self.test.run(reader, Subject::Real(path, &entry), true, &mut outcome);
        }
        hits.extend(outcome.actions.iter().map(|&action| (action, path.clone())));
        let descends = depth < self.max_depth && (self.depth_first || !outcome.prunes);
        if entry == Entry::Directory && descends {
            for name in reader.names_in(path)? {
                self.visit(reader, &path.join(name.text()), depth + 1, hits, visits)?;
            }
        }
        (hits.len() <= limits::EXPANSION).then_some(())
    }

    /// Paths with holes that cover whatever could match.
    pub(super) fn outline(&self, reader: &mut Reader<'_>, start: &Word) -> Vec<Hit> {
        let mut reached = |subject| {
            let mut outcome = Outcome::default();
            self.test.run(reader, subject, false, &mut outcome);
            outcome.actions
        };
        let anything =
            if self.max_depth == 0 { start.clone() } else { start.join(&HOLE.to_string()) };
        let unnamed = reached(Subject::Nameless);
        let mut hits: Vec<_> = unnamed.iter().map(|&action| (action, anything.clone())).collect();
        for name in self.test.names().into_iter().take(limits::NESTING) {
            let holed = unglob(name);
            let path = anything.join(base_name(&holed));
            let actions = reached(Subject::Named(name)).into_iter();
            hits.extend(
                actions.filter(|action| !unnamed.contains(action)).map(|a| (a, path.clone())),
            );
        }
        hits
    }
}

impl Test {
    /// Whether the test holds, if that can be told. `is_sure` says whether it is surely asked.
    fn run(
        &self,
        reader: &mut Reader<'_>,
        subject: Subject<'_>,
        mut is_sure: bool,
        outcome: &mut Outcome,
    ) -> Option<bool> {
        match (self, subject) {
            (Self::All(tests) | Self::Any(tests), _) => {
                let decisive = matches!(self, Self::Any(_));
                let mut result = Some(!decisive);
                for test in tests {
                    match test.run(reader, subject, is_sure, outcome) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => (result, is_sure) = (None, false),
                    }
                }
                result
            }
            (Self::Not(test), _) => test.run(reader, subject, is_sure, outcome).map(|value| !value),
            (Self::Is(value), _) => Some(*value),
            (Self::Prune, _) => {
                outcome.prunes |= is_sure;
                Some(true)
            }
            (Self::Act { number, may_fail }, _) => {
                outcome.actions.push(*number);
                (!may_fail).then_some(true)
            }
            (Self::Name(glob), Subject::Real(path, _)) => glob.matches(reader, base_name(path)),
            (Self::Name(glob), Subject::Named(name)) => (glob.text == *name).then_some(true),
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
        let Self::All(tests) = self else {
            return matches!(self, Self::Any(tests) if tests.iter().all(Self::wants_empty_directories));
        };
        let before_actions = || tests.iter().take_while(|test| !matches!(test, Self::Act { .. }));
        before_actions().any(|test| matches!(test, Self::Empty))
            && before_actions().any(|test| matches!(test, Self::Kind(letters) if letters == "d"))
    }
}
