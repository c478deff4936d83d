//! Parses find's expression into tests and actions.

use super::Action;
use super::search::{Glob, Search, Test};
use crate::programs::manuals::inspectors;
use crate::programs::output::LineEnd;
use crate::programs::words::starts_with_word;
use crate::text::listed;
use crate::{Word, limits};

pub(super) struct Expression {
    pub(super) search: Search,
    /// A [`Test::Act`] refers to one of these by its index.
    pub(super) actions: Vec<Action>,
    /// The files that `-fprint` and its kin write.
    pub(super) outputs: Vec<Word>,
}

impl Expression {
    pub(super) fn parse(words: &[Word]) -> Option<Self> {
        let mut parser = Parser {
            rest: words,
            search: Search::new(Test::Is(true)),
            actions: Vec::new(),
            outputs: Vec::new(),
        };
        let mut test = parser.alternatives(0)?;
        if !parser.rest.is_empty() {
            return None;
        }
        if parser.actions.is_empty() {
            test = Test::All(vec![test, parser.add_action(Action::Print(LineEnd::Newline))]);
        }
        let search = Search { test, ..parser.search };
        Some(Self { search, actions: parser.actions, outputs: parser.outputs })
    }
}

struct Parser<'a> {
    rest: &'a [Word],
    search: Search,
    actions: Vec<Action>,
    outputs: Vec<Word>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Word> {
        self.rest.split_off_first()
    }

    fn next_number(&mut self) -> Option<usize> {
        self.next()?.text().parse().ok()
    }

    fn is_at(&self, names: &str) -> bool {
        starts_with_word(self.rest, names)
    }

    /// Tests with `-o` between them, up to a closing bracket or the end.
    fn alternatives(&mut self, depth: usize) -> Option<Test> {
        let mut alternatives = vec![self.sequence(depth)?];
        while self.is_at("-o -or ,") {
            self.next();
            alternatives.push(self.sequence(depth)?);
        }
        Some(Test::Any(alternatives))
    }

    /// Tests that must all hold, with or without `-a` between them.
    fn sequence(&mut self, depth: usize) -> Option<Test> {
        let mut tests = Vec::new();
        while !self.rest.is_empty() && !self.is_at("-o -or , )") {
            if self.is_at("-a -and") {
                self.next();
            } else {
                tests.push(self.primary(depth)?);
            }
        }
        // What follows a comma runs either way, as if what precedes it were false.
        if self.is_at(",") {
            tests.push(Test::Is(false));
        }
        Some(Test::All(tests))
    }

    fn primary(&mut self, depth: usize) -> Option<Test> {
        if depth >= limits::NESTING {
            return None;
        }
        let name = self.next()?.text();
        let test = match name {
            "!" | "-not" => Test::Not(Box::new(self.primary(depth + 1)?)),
            "(" => self.bracketed(depth + 1)?,
            "-name" => Test::Name(Glob::new(self.next()?)),
            "-iname" => Test::Name(Glob::caseless(self.next()?)),
            "-path" | "-wholename" => Test::Path(Glob::new(self.next()?)),
            "-ipath" | "-iwholename" => Test::Path(Glob::caseless(self.next()?)),
            "-type" => match self.next()?.known() {
                Some(letters) => Test::Kind(letters.into()),
                None => Test::Maybe,
            },
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-true" => Test::Is(true),
            "-false" => Test::Is(false),
            "-print" => self.add_action(Action::Print(LineEnd::Newline)),
            "-print0" => self.add_action(Action::Print(LineEnd::Nul)),
            "-delete" => {
                self.search.depth_first = true;
                self.add_action(Action::Delete)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => self.command(name),
            "-ls" | "-printf" | "-fls" | "-fprint" | "-fprint0" | "-fprintf" => {
                self.description(name)
            }
            _ => self.setting_or_other_test(name),
        };
        Some(test)
    }

    fn bracketed(&mut self, depth: usize) -> Option<Test> {
        let test = self.alternatives(depth)?;
        let closing = self.next()?;
        if closing.text() == ")" { Some(test) } else { None }
    }

    /// An action that prints details. The `-f…` forms take a file, and the `…printf` forms a format.
    fn description(&mut self, name: &str) -> Test {
        if name.starts_with("-f") {
            let output = self.next();
            self.outputs.extend(output.cloned());
        }
        if name.ends_with("printf") {
            self.next();
        }
        self.add_action(Action::Describe)
    }

    /// A setting applies to the whole search, and as a test it always holds.
    fn setting_or_other_test(&mut self, name: &str) -> Test {
        match name {
            "-maxdepth" => self.search.max_depth = self.next_number().unwrap_or(usize::MAX),
            "-mindepth" => self.search.min_depth = self.next_number().unwrap_or(0),
            "-regextype" | "-files0-from" => {
                self.next();
            }
            "-follow" => self.search.follows_links = true,
            "-depth" | "-d" => self.search.depth_first = true,
            _ => {
                if listed(inspectors::FIND.valued, name) || name.starts_with("-newer") {
                    self.next();
                }
                return Test::Maybe;
            }
        }
        Test::Is(true)
    }

    /// The command after `-exec` or its kin, which ends at `;` or at `{} +`.
    fn command(&mut self, name: &str) -> Test {
        let mut words: Vec<Word> = Vec::new();
        let mut batches = false;
        while let Some(word) = self.next() {
            batches = word.text() == "+" && words.last().is_some_and(|last| last.text() == "{}");
            if batches || word.text() == ";" {
                break;
            }
            words.push(word.clone());
        }
        self.add_action(Action::Run { words, batches, in_directory: name.ends_with("dir") })
    }

    fn add_action(&mut self, action: Action) -> Test {
        let may_fail = action.runs_once_per_path() || matches!(action, Action::Delete);
        self.actions.push(action);
        Test::Act { number: self.actions.len() - 1, may_fail }
    }
}
