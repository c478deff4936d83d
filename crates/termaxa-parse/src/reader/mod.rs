//! The state of one reading, and the verbs with which shells and programs describe what they do.

mod detail;
mod files;
mod history;
mod overlay;
mod place;
mod resolve;
mod stream;

use std::collections::BTreeMap;
use std::path::Path;

use enumset::EnumSet;
pub(crate) use detail::Detail;
pub use place::{is_rebuildable, place_of};
pub(crate) use resolve::Last;
pub(crate) use stream::{Source, Stream};

use crate::limits::{self, Limit};
use crate::word::show;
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
    /// Paths may be spelt as on Windows.
    pub(crate) windows: bool,
}

pub(crate) struct Reader<'w> {
    pub(crate) world: &'w dyn World,
    pub(crate) scope: Scope,
    /// What the program being read prints. Unknown unless it says.
    pub(crate) stdout: Stream,
    pub(crate) detail: Detail,
    overlay: overlay::Overlay,
    steps: Vec<Step>,
    current: Option<usize>,
    /// How the next step is reached from the current one.
    link: Via,
    depth: usize,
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
            windows: cfg!(windows),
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

    /// Opens a step, to which the effects that `read` reports belong.
    pub(crate) fn step(
        &mut self,
        text: &str,
        words: &[Word],
        program: Option<&str>,
        read: impl FnOnce(&mut Self),
    ) {
        if self.exhausted {
            return;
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
        let outer = (self.current.replace(index), self.link);
        if index < limits::STEPS {
            self.deeper(read);
        } else {
            self.unknown(Cause::Limit(Limit::Steps));
            self.exhausted = true;
        }
        if self.steps[index].effects.is_empty() {
            self.effect(Act::Nothing);
        }
        (self.current, self.link) = outer;
    }

    /// Reads one level further in, unless that is past the limit.
    pub(crate) fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth >= limits::NESTING {
            return self.unknown(Cause::Limit(Limit::Nesting));
        }
        self.depth += 1;
        read(self);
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
        let outer = std::mem::replace(&mut self.link, via);
        let result = self.scoped(|reader| {
            reader.scope.via |= via;
            reader.scope.in_code |= via == Via::Script;
            read(reader)
        });
        self.link = outer;
        result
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
                programs::read(reader, words)
            });
        });
    }

    /// Reads shell text that the current step runs in a new shell.
    pub(crate) fn run_shell(&mut self, text: &str, via: Via) {
        self.through(via, |reader| crate::bash::read(reader, text, &[]));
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
        if effects.last() != Some(&effect) {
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
