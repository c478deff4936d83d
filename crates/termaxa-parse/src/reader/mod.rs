//! The state of one reading, and the verbs with which shells and programs describe what they do.

mod detail;
mod files;
mod history;
mod overlay;
mod place;
mod resolve;
pub(crate) mod signals;
mod stream;
pub(crate) mod tools;
mod traces;

use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use detail::Detail;
use enumset::EnumSet;
pub use place::{place_of, place_of_deleted};
pub(crate) use resolve::Last;
pub(crate) use stream::{Source, Stream};

use crate::limits::{self, Limit};
use crate::model::word::{HOLE, show};
use crate::{Act, Cause, Effect, Manner, Plan, ResourceOp, Step, Via, Word, World, programs};

/// What a process inherits from whatever starts it.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// Absolute, or with holes.
    pub(crate) directory: Word,
    /// The variables that the command line has exported.
    pub(crate) environment: BTreeMap<String, Word>,
    pub(crate) stdin: Stream,
    /// The host or container, when that is not this machine.
    pub(crate) host: Option<String>,
    pub(crate) via: EnumSet<Via>,
    /// Added to every effect.
    pub(crate) manner: EnumSet<Manner>,
    /// Inside a script or another language, which counts as project code as a whole: what is not
    /// recognised there asks nothing.
    pub(crate) in_code: bool,
    /// The scripts in other languages that are being read. In one, an unresolved path asks nothing.
    pub(crate) code_files: Vec<Word>,
    /// Paths may be spelt as on Windows.
    pub(crate) windows: bool,
    /// This runs only if that file is gone by then, so writing it loses nothing.
    pub(crate) missing: Option<std::rc::Rc<Path>>,
}

/// A step that is being read.
#[must_use]
pub(crate) struct OpenStep {
    index: usize,
    outer: Option<usize>,
    link: Via,
}

/// How steps were reached before a turn was taken.
#[must_use]
pub(crate) struct Route {
    link: Via,
    via: EnumSet<Via>,
    in_code: bool,
}

pub(crate) struct Reader<'w> {
    pub(crate) world: &'w dyn World,
    pub(crate) scope: Scope,
    /// What the program being read prints. Unknown unless it says.
    pub(crate) stdout: Stream,
    pub(crate) detail: Detail,
    overlay: overlay::Overlay,
    traces: traces::Traces,
    steps: Vec<Step>,
    current: Option<usize>,
    /// How the next step is reached from the current one.
    link: Via,
    depth: usize,
    spent: usize,
    exhausted: bool,
}

impl<'w> Reader<'w> {
    pub(crate) fn new(cwd: &Path, world: &'w dyn World) -> Self {
        let scope = Scope {
            directory: Word::from_path(cwd),
            environment: BTreeMap::new(),
            stdin: Stream::none(),
            host: None,
            via: EnumSet::empty(),
            manner: EnumSet::empty(),
            in_code: false,
            code_files: Vec::new(),
            windows: cfg!(windows),
            missing: None,
        };
        Self {
            world,
            scope,
            stdout: Stream::unknown(),
            detail: Detail::default(),
            overlay: overlay::Overlay::default(),
            steps: Vec::new(),
            current: None,
            link: Via::Wrapper,
            depth: 0,
            spent: 0,
            traces: traces::Traces::default(),
            exhausted: false,
        }
    }

    pub(crate) fn finish(self) -> Plan {
        Plan { steps: self.steps, signals: Vec::new() }
    }

    /// Whether a limit has ended the reading. Loops check this to stop early.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Takes `work` from the budget of [`limits::WORK`], and tells whether reading may go on.
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.spent = self.spent.saturating_add(work);
        if self.spent > limits::WORK && !self.exhausted {
            self.unknown(Cause::Limit(Limit::Time));
            self.exhausted = true;
        }
        !self.exhausted
    }

    pub(crate) fn is_in_step(&self) -> bool {
        self.current.is_some()
    }

    /// Opens a step, to which the effects that `read` reports belong.
    pub(crate) fn step(
        &mut self,
        text: &str,
        words: &[Word],
        program: Option<&str>,
        read: impl FnOnce(&mut Self),
    ) {
        if let Some(step) = self.open_step(text, words, program) {
            read(self);
            self.close_step(step);
        }
    }

    /// The first half of [`Self::step`]. It gives nothing if the step is past a limit.
    pub(crate) fn open_step(
        &mut self,
        text: &str,
        words: &[Word],
        program: Option<&str>,
    ) -> Option<OpenStep> {
        if self.exhausted {
            return None;
        }
        let index = self.steps.len();
        self.steps.push(Step {
            text: show(text).into_owned(),
            words: words.to_vec(),
            program: program.map(str::to_owned),
            spellings: Vec::new(),
            directory: self.scope.directory.clone(),
            parent: self.current.map(|parent| (parent, self.link)),
            effects: Vec::new(),
        });
        let step = OpenStep { index, outer: self.current.replace(index), link: self.link };
        if index >= limits::STEPS {
            self.unknown(Cause::Limit(Limit::Steps));
            self.exhausted = true;
        }
        let size = text.len() + self.scope.directory.text().len();
        if self.spend(size + 128 * words.len()) && self.descend() {
            return Some(step);
        }
        self.current = step.outer;
        None
    }

    pub(crate) fn close_step(&mut self, step: OpenStep) {
        self.ascend();
        if self.steps[step.index].effects.is_empty() {
            self.effect(Act::Nothing);
        }
        self.note_step(step.index);
        (self.current, self.link) = (step.outer, step.link);
    }

    /// Reads one level further in, unless that is past the limit.
    pub(crate) fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        if self.descend() {
            read(self);
            self.ascend();
        }
    }

    /// The first half of [`Self::deeper`]: whether there is a level left, to [`Self::ascend`] from.
    pub(crate) fn descend(&mut self) -> bool {
        let is_allowed = self.depth < limits::NESTING;
        if is_allowed {
            self.depth += 1;
        } else {
            self.unknown(Cause::Limit(Limit::Nesting));
        }
        is_allowed
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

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

    /// The first half of [`Self::through`], for a shell that keeps its scope.
    pub(crate) fn take_route(&mut self, via: Via) -> Route {
        let outer = Route { link: self.link, via: self.scope.via, in_code: self.scope.in_code };
        self.link = via;
        self.scope.via |= via;
        self.scope.in_code |= via == Via::Script;
        outer
    }

    pub(crate) fn leave_route(&mut self, outer: Route) {
        (self.link, self.scope.via, self.scope.in_code) = (outer.link, outer.via, outer.in_code);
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

    /// Reads an argument vector that the current step runs, as a step of its own.
    pub(crate) fn run(&mut self, words: &[Word]) {
        let Some(first) = words.first() else { return };
        let text: Vec<_> = words.iter().map(Word::text).collect();
        self.through(Via::Wrapper, |reader| {
            let program = programs::usual_name(first);
            reader.step(&text.join(" "), words, program.as_deref(), |reader| {
                reader.read_program(words)
            });
        });
    }

    /// Reports on the current step what an argument vector does, and leaves its output in `stdout`.
    pub(crate) fn read_program(&mut self, words: &[Word]) {
        self.stdout = Stream::unknown();
        programs::read_environment(self, words);
        programs::read(self, words);
        if self.scope.stdin.source == Source::Download && self.stdout.text.contains(HOLE) {
            self.stdout.source = Source::Download;
        }
    }

    /// Reads shell text that the current step runs in a new shell.
    pub(crate) fn run_shell(&mut self, text: &str, via: Via) {
        self.through(via, |reader| crate::languages::bash::read(reader, text, &[]));
    }

    /// Offers another spelling of the current step to `match` rules.
    pub(crate) fn also_spelt(&mut self, spelling: String) {
        if let Some(index) = self.current {
            self.steps[index].spellings.push(spelling);
        }
    }

    pub(crate) fn effect(&mut self, act: Act) {
        self.effect_in(act, EnumSet::empty());
    }

    pub(crate) fn effect_in(&mut self, act: Act, manner: impl Into<EnumSet<Manner>>) {
        let manner = manner.into() | self.scope.manner;
        let Some(index) = self.current else {
            return self.step("", &[], None, |reader| reader.effect_in(act, manner));
        };
        let effect = Effect { act, manner, via: self.scope.via };
        let effects = &mut self.steps[index].effects;
        let is_vague = effect.target().is_some_and(|path| path.place == crate::Place::Unresolved);
        if effects.last() != Some(&effect) && (!is_vague || self.scope.code_files.is_empty()) {
            effects.push(effect);
        }
    }

    pub(crate) fn unknown(&mut self, cause: Cause) {
        if !self.scope.in_code || matches!(cause, Cause::Limit(_)) {
            self.effect(Act::Unknown { cause });
        }
    }

    pub(crate) fn run_code(&mut self, what: &str) {
        self.effect(Act::RunCode { what: show(what).into_owned() });
    }

    pub(crate) fn resource(&mut self, op: ResourceOp, service: &str, names: &[Word]) {
        self.effect(Act::Resource {
            op,
            service: show(service).into_owned(),
            name: Word::list(names),
        });
    }
}
