//! What a process inherits from whatever starts it.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use enumset::EnumSet;

use super::Reader;
use super::stream::Stream;
use crate::{Layout, Manner, Via, Word};

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// The working directory: absolute, or with holes.
    pub(crate) directory: Word,
    /// `$PWD`, with its symlinks kept. It counts only while it still leads to `directory`.
    pub(crate) logical_directory: Word,
    /// The variables that the command line has exported.
    pub(crate) environment: BTreeMap<String, Word>,
    pub(crate) stdin: Stream,
    /// The host or container, when that is not this machine.
    pub(crate) host: Option<String>,
    /// Every way by which this point was reached from the command line.
    pub(crate) via: EnumSet<Via>,
    /// Added to every effect.
    pub(crate) manner: EnumSet<Manner>,
    /// Whether this is inside a script or another language. That counts as project code as a whole,
    /// and runs under a checkpoint, so what is not recognised in it is not reported.
    pub(crate) in_code: bool,
    /// The scripts in other languages that are being read, outermost first.
    pub(crate) code_files: Vec<Word>,
    /// Whether paths may be spelt as on Windows.
    pub(crate) windows: bool,
    /// A file that a test has found missing on the way here, so that writing it loses nothing.
    pub(crate) missing: Option<Rc<Path>>,
}

impl Scope {
    pub(super) fn new(cwd: &Path, layout: &Layout) -> Self {
        Self {
            directory: Word::from_path(cwd),
            logical_directory: Word::from_path(layout.logical_directory.as_deref().unwrap_or(cwd)),
            environment: BTreeMap::new(),
            stdin: Stream::none(),
            host: None,
            via: EnumSet::empty(),
            manner: EnumSet::empty(),
            in_code: false,
            code_files: Vec::new(),
            windows: cfg!(windows),
            missing: None,
        }
    }
}

/// What [`Reader::take_route`] changed, for [`Reader::leave_route`] to put back.
#[must_use]
pub(crate) struct Route {
    link: Via,
    via: EnumSet<Via>,
    in_code: bool,
}

impl Reader<'_> {
    /// Reads with a copy of the scope, as a child process gets.
    pub(crate) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = read(self);
        self.scope = outer;
        result
    }

    /// Reads what is reached by `via`, with a copy of the scope.
    pub(crate) fn through<T>(&mut self, via: Via, read: impl FnOnce(&mut Self) -> T) -> T {
        let route = self.take_route(via);
        let result = self.scoped(read);
        self.leave_route(route);
        result
    }

    /// The first half of [`Self::through`], for `eval` and `source`, which keep the shell's scope.
    pub(crate) fn take_route(&mut self, via: Via) -> Route {
        let outer = Route { link: self.link, via: self.scope.via, in_code: self.scope.in_code };
        self.link = via;
        self.scope.via |= via;
        if via == Via::Script {
            self.scope.in_code = true;
        }
        outer
    }

    pub(crate) fn leave_route(&mut self, outer: Route) {
        self.link = outer.link;
        self.scope.via = outer.via;
        self.scope.in_code = outer.in_code;
    }

    /// Reads what runs on another host or in a container, where no local path means anything.
    pub(crate) fn on_host(&mut self, host: &Word, read: impl FnOnce(&mut Self)) {
        self.through(Via::Remote, |reader| {
            reader.scope.host = Some(host.to_string());
            reader.scope.directory = Word::unknown();
            reader.scope.environment.clear();
            read(reader);
        });
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        self.scope.host.is_none()
    }
}
