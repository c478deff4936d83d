//! Guards the switches for hooks in VS Code's settings, which are otherwise everyday work to edit.

use std::collections::BTreeSet;
use std::path::Path;

use enumset::EnumSet;

use crate::off_switches::{editor_switch_in, is_editor_settings};
use crate::{Act, Call, Effect, FileOp, Place, Plan, Target, World, limits};

pub(crate) fn guard(plan: &mut Plan, call: &Call, world: &dyn World) {
    let text = match call {
        Call::Patch { text } => text,
        _ => &plan.sources.call,
    };
    if editor_switch_in(text).is_some() {
        count_as_gate_files(plan);
    } else {
        report_switches_at_risk(plan, world);
    }
}

/// A call that names a switch is taken to set it.
fn count_as_gate_files(plan: &mut Plan) {
    for effect in plan.steps.iter_mut().flat_map(|step| &mut step.effects) {
        if let Some(target) = written_settings(&mut effect.act) {
            target.place = Place::Gate;
        }
    }
}

/// Where the file has a switch already, an edit can change its value without naming it. It may as
/// well be about another setting, so this is reported as a change that the user can approve.
fn report_switches_at_risk(plan: &mut Plan, world: &dyn World) {
    let mut seen = BTreeSet::new();
    for step in &mut plan.steps {
        let mut risks = Vec::new();
        for effect in &mut step.effects {
            if let Some(target) = written_settings(&mut effect.act)
                && let Some(path) = target.path()
                && seen.insert(path.to_owned())
                && let Some(switch) = switch_in_file(path, world)
            {
                let what = format!("may change `chat.{switch}`, which can switch hooks off");
                risks.push(Effect {
                    act: Act::System { what },
                    manner: EnumSet::empty(),
                    via: effect.via,
                });
            }
        }
        step.effects.extend(risks);
    }
}

/// The file of settings that `act` writes, if it writes one.
fn written_settings(act: &mut Act) -> Option<&mut Target> {
    let Act::File { op: FileOp::Create | FileOp::Edit | FileOp::Replace, target } = act else {
        return None;
    };
    if is_editor_settings(&target.to_string()) { Some(target) } else { None }
}

fn switch_in_file(path: &Path, world: &dyn World) -> Option<&'static str> {
    let bytes = world.read(path, limits::SCRIPT_BYTES)?;
    editor_switch_in(&String::from_utf8_lossy(&bytes))
}
