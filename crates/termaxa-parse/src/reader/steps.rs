//! Opening steps, and adding effects to them.

use enumset::EnumSet;

use super::{Reader, cost};
use crate::model::word::{inherited_names, show};
use crate::programs::{self, is_inert_variable};
use crate::{
    Act, Cause, Database, Effect, Exposure, Hazard, Limit, Manner, ResourceOp, Step, Via, Word,
    limits,
};

/// A step that is being read, with what [`Reader::close_step`] must put back.
#[must_use]
pub(crate) struct OpenStep {
    index: usize,
    outer_step: Option<usize>,
    outer_link: Via,
}

impl Reader<'_> {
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
        if self.is_exhausted() {
            return None;
        }
        let index = self.steps.len();
        self.steps.push(Step {
            text: show(text).into_owned(),
            words: words.to_vec(),
            program: program.map(str::to_owned),
            spellings: Vec::new(),
            bare_arguments: Vec::new(),
            directory: self.scope.directory.clone(),
            parent: self.current.map(|parent| (parent, self.link)),
            effects: Vec::new(),
            restorable_deletes: Vec::new(),
            paths_given: Vec::new(),
            moved_to: None,
            mode_variables: Vec::new(),
            input_variables: Vec::new(),
            exposures: Vec::new(),
            has_unknown_variable: !self.scope.environment.keys().all(|it| is_inert_variable(it)),
        });
        let step = OpenStep { index, outer_step: self.current, outer_link: self.link };

        // The step is made current first, so that a limit that it passes is reported on it.
        self.current = Some(index);
        if index >= limits::STEPS {
            self.give_up(Limit::Steps);
        }
        self.spend(text.len() + self.scope.directory.text().len() + cost::WORD * words.len());
        if self.is_exhausted() || !self.descend() {
            self.current = step.outer_step;
            return None;
        }
        Some(step)
    }

    pub(crate) fn close_step(&mut self, step: OpenStep) {
        self.ascend();
        // A policy judges effects, so a step with none would escape its rules.
        if self.steps[step.index].effects.is_empty() {
            self.effect(Act::Nothing);
        }
        self.traces.note_finished(&self.steps[step.index]);
        self.current = step.outer_step;
        self.link = step.outer_link;
    }

    /// Offers another spelling of the current step to `match` rules.
    pub(crate) fn also_spelt(&mut self, spelling: String) {
        if let Some(index) = self.current {
            self.steps[index].spellings.push(spelling);
        }
    }

    /// Adds to the current step's [`Step::bare_arguments`].
    pub(crate) fn add_bare_arguments(&mut self, arguments: String) {
        let Some(index) = self.current else { return };
        self.spend(arguments.len() + self.steps[index].bare_arguments.len());
        if !self.steps[index].bare_arguments.contains(&arguments) {
            self.steps[index].bare_arguments.push(arguments);
        }
    }

    pub(crate) fn effect(&mut self, act: Act) {
        self.effect_in(act, EnumSet::empty());
    }

    /// Adds an effect to the current step, or to a nameless step of its own if none is open.
    pub(crate) fn effect_in(&mut self, act: Act, manner: impl Into<EnumSet<Manner>>) {
        let manner = manner.into() | self.scope.manner;
        let Some(index) = self.current else {
            self.step("", &[], None, |reader| reader.effect_in(act, manner));
            return;
        };
        let effect = Effect { act, manner, via: self.scope.via };
        if self.is_left_to_checkpoint(&effect) {
            return;
        }
        let step = &mut self.steps[index];
        let is_work = matches!(effect.act, Act::RunCode { .. } | Act::Install { .. } | Act::Git(_));
        if is_work && self.scope.directory != step.directory {
            step.moved_to = Some(self.scope.directory.clone());
        }
        if matches!(effect.act, Act::Unknown { cause: Cause::Program(_) }) {
            step.mode_variables = programs::mode_variables(&self.scope.environment);
        }
        if step.effects.last() != Some(&effect) {
            step.effects.push(effect);
        }
    }

    /// Notes the text that a redirect gives the current step.
    pub(crate) fn note_input(&mut self, text: &str) {
        if let Some(index) = self.current {
            self.steps[index].input_variables = inherited_names(text);
        }
    }

    /// Reports that something cannot be read. Inside project code, only a limit is reported.
    pub(crate) fn unknown(&mut self, cause: Cause) {
        if matches!(cause, Cause::Program(_) | Cause::Dynamic(_)) {
            self.note_paths_given();
        }
        if !self.scope.in_code || matches!(cause, Cause::Limit(_)) {
            self.effect(Act::Unknown { cause });
        }
    }

    /// Reports that project code runs, which may do more than can be read.
    pub(crate) fn run_code(&mut self, what: &str) {
        self.note_paths_given();
        self.effect(Act::RunCode { what: show(what).into_owned() });
    }

    /// Notes that the current step may change a database in ways that its effects do not spell out.
    pub(crate) fn expose(&mut self, database: Database, hazard: Hazard) {
        let Some(index) = self.current else { return };
        let exposure = Exposure { database, hazard };
        self.spend(self.steps[index].exposures.len());
        if !self.steps[index].exposures.contains(&exposure) {
            self.steps[index].exposures.push(exposure);
        }
    }

    /// Reports an effect on something that is not a file, such as a bucket or a volume.
    pub(crate) fn resource(&mut self, op: ResourceOp, service: &str, names: &[Word]) {
        let service = show(service).into_owned();
        self.effect(Act::Resource { op, service, name: Word::list(names) });
    }
}
