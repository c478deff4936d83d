//! Watches the policy's tripwires. Nothing here changes an answer, or appears in one.

use termaxa_audit::{Crossing, Memory, Project};
use termaxa_harness::desktop;
use termaxa_policy::{Alert, Tripwire};

use super::{Gate, Judgement};

impl Gate<'_> {
    /// The journal entries of this call, and its effects in full if its category was crossed before.
    pub(super) fn watch(
        &self,
        state: &Project,
        judgement: &Judgement,
        may_run: bool,
    ) -> (Vec<Crossing>, Vec<String>) {
        let tripwires = &self.site.policy.settings().tripwires;
        let (Some(session), false) = (self.caller.session, tripwires.on.is_empty()) else {
            return Default::default();
        };
        let touched = tripwires.crossings(&judgement.plan);
        let visit = |memory: &mut Memory| {
            let mut entries = Vec::new();
            for same in touched.chunk_by(|a, b| a.tripwire == b.tripwire) {
                let tripwire = same[0].tripwire;
                let subjects =
                    same.iter().map(|crossing| crossing.subject.clone()).filter(|subject| {
                        match tripwire {
                            Tripwire::NewDirectory => {
                                self.site.root() != Some(subject.as_ref())
                                    && memory.visit_directory(subject.as_ref())
                            }
                            Tripwire::NewHost => memory.reach_host(subject),
                            _ => true,
                        }
                    });
                let subjects: Vec<_> = subjects.collect();
                if !subjects.is_empty() {
                    memory.cross(&tripwire.to_string());
                    entries.push(Crossing::new(tripwire, subjects, self.caller.transcript));
                }
            }
            let is_watched = touched
                .iter()
                .any(|crossing| memory.crossed().contains(&crossing.tripwire.to_string()));
            (entries, is_watched, !memory.crossed().is_empty())
        };
        // State that cannot be written is reported by the record, in words that give no tripwire away.
        let Ok((entries, is_watched, is_armed)) = state.remember(session, visit) else {
            return Default::default();
        };

        if is_armed {
            self.hold_ripcord(state, session, judgement, may_run);
        }
        if let Some(entry) = entries.first().filter(|_| tripwires.notify != Alert::Silent) {
            let text = termaxa_audit::redact(&format!(
                "Tripwire {}: {}",
                entry.category,
                entry.subjects.join(", ")
            ))
            .to_string();
            desktop::alert(
                &format!("{text}\nSee `termaxa ripcord status`."),
                tripwires.notify == Alert::Interrupt,
            );
        }
        let detail =
            judgement.plan.effects().filter(|_| is_watched).map(ToString::to_string).collect();
        (entries, detail)
    }
}
