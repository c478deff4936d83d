//! From a plan's effects to their impact. Each kind of effect has a module.

mod files;
mod gap;
mod git;
mod ledger;
mod opaque;
mod pointed;
mod postgres;
mod precious;
mod salvage;
mod sql;
mod sqlite;
mod tally;
mod terraform;
mod walk;
mod whole;

pub use tally::{LARGE_FILE_BYTES, MOST_CLONES};

use std::env;
use std::path::Path;

use termaxa_parse::{Act, Effect, FileOp, Plan, ResourceOp, Step, Word};

pub(crate) use self::git::discards_nothing;
pub(crate) use self::sqlite::survey_sqlite;
pub(crate) use self::whole::{harm_of_statement, harm_of_task};
use crate::server::Server;
use crate::{Access, Budget, Checkpoint, Impact, Machine, Recoverability, Uninsured};

/// What `plan` would destroy on this machine. A plan that only reads costs no I/O.
pub fn preview(plan: &Plan, machine: &Machine<'_>, budget: &Budget, access: Access) -> Impact {
    let mut previewer = Previewer::new(machine, budget, access);
    for step in &plan.steps {
        previewer.exposures(step);
        for effect in &step.effects {
            previewer.effect(step, effect);
        }
    }
    previewer.finish_sql(plan);
    // Precautions come last, so that they take no budget from what the command is known to destroy.
    if !matches!(access, Access::Static) {
        previewer.finish_salvage();
        previewer.cover_build_folders(plan);
        if let Some(step) = plan.steps.first() {
            previewer.cover_linked(&step.text);
        }
        for step in &plan.steps {
            previewer.cover_paths_given(step);
        }
    }
    // A ripcord point stores these names, and only the plan knows which values were secrets.
    for item in &mut previewer.impact.uninsured {
        item.name = plan.redact(&item.name);
    }
    previewer.impact
}

/// What a checkpoint of `root` that is taken for no command covers: that folder, what its symlinks
/// lead to, and the folders that the policy adds.
pub fn preview_linked(root: &Path, machine: &Machine<'_>, budget: &Budget) -> Impact {
    let mut previewer = Previewer::new(machine, budget, Access::Catalogs);
    previewer.checkpoint_for("", root).opaque = true;
    previewer.cover_linked("");
    previewer.impact
}

/// One preview in progress.
struct Previewer<'a> {
    machine: &'a Machine<'a>,
    budget: &'a Budget,
    access: Access,
    ledger: ledger::Ledger,
    scratch: salvage::Scratch,
    visits: Vec<postgres::Visit>,
    /// The databases in which the call changes more than the tables that it is known to reach.
    written: Vec<Server>,
    impact: Impact,
}

impl<'a> Previewer<'a> {
    fn new(machine: &'a Machine<'a>, budget: &'a Budget, access: Access) -> Self {
        Self {
            machine,
            budget,
            access,
            ledger: ledger::Ledger::default(),
            scratch: salvage::Scratch::default(),
            visits: Vec::new(),
            written: Vec::new(),
            impact: Impact::default(),
        }
    }

    fn effect(&mut self, step: &Step, effect: &Effect) {
        if step.is_loss_in_exposed(effect) {
            return self.loss_in_exposed(step);
        }
        match &effect.act {
            Act::File { op: FileOp::Read, .. } => {}
            Act::File { op, target, .. } => self.file(step, effect, *op, target),
            Act::Git(change) => self.git(step, effect, change),
            Act::Sql(statement) => self.sql(step, effect, statement),
            Act::Apply(apply) => self.apply(apply),
            Act::Resource { op: ResourceOp::Destroy | ResourceOp::Wipe, service, name, .. } => {
                self.uninsurable(service, "destroy", name, "it is not a file on this machine");
            }
            Act::RunCode { .. } | Act::Install { system: false, .. } | Act::Unknown { .. } => {
                self.opaque(step);
            }
            _ => {}
        }
    }

    /// Adds `root` to the checkpoint. The first step that calls for one is named as its reason.
    fn checkpoint(&mut self, step: &Step, root: &Path) -> &mut Checkpoint {
        self.checkpoint_for(&step.text, root)
    }

    fn checkpoint_for(&mut self, reason: &str, root: &Path) -> &mut Checkpoint {
        let checkpoint = self.impact.checkpoint.get_or_insert_with(|| Checkpoint {
            roots: Vec::new(),
            reason: reason.lines().next().unwrap_or_default().chars().take(80).collect(),
            opaque: false,
        });
        if !checkpoint.roots.iter().any(|known| known == root) {
            checkpoint.roots.push(root.to_owned());
        }
        checkpoint
    }

    /// Notes something that is understood and cannot be copied.
    fn uninsurable(&mut self, service: &str, action: &str, name: &str, reason: &str) {
        self.add_uninsured(service, action, name, reason, Recoverability::Uninsurable);
    }

    /// Notes something that is not copied because it is not known well enough.
    fn unknown(&mut self, service: &str, action: &str, name: &str, reason: &str) {
        self.add_uninsured(service, action, name, reason, Recoverability::Unknown);
    }

    fn add_uninsured(
        &mut self,
        service: &str,
        action: &str,
        name: &str,
        reason: &str,
        recoverability: Recoverability,
    ) {
        let item = Uninsured {
            service: service.to_owned(),
            action: action.to_owned(),
            name: name.to_owned(),
            reason: reason.to_owned(),
            recoverability,
        };
        // A loop gives the same item once for each turn.
        if self.impact.uninsured.last() != Some(&item) {
            self.impact.uninsured.push(item);
        }
    }
}

/// The text of a word, with the variables that the command inherits taken from our own environment.
fn resolved(word: &Word) -> Option<String> {
    word.resolve(|name| env::var(name).ok())
}
