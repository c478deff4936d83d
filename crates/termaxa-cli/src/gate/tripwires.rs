//! Watches the policy's tripwires. Nothing here changes an answer, or appears in one.

use termaxa_audit::{Crossing, Memory, Project, redact};
use termaxa_harness::desktop;
use termaxa_insure::Lifetime;
use termaxa_policy::{Alert, Expiry, Tripwire, beyond_a_pull};

use super::{Gate, Judgement};
use crate::failure::Failure;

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

        if is_armed && self.site.root().is_some() {
            let reason =
                entries.first().map(|entry| format!("{}: {}", entry.category, redact(&self.text)));
            // If the store cannot be written, the backup that comes next says so.
            _ = self.hold_ripcord(state, session, reason, may_run.then_some(judgement));
        }
        if let Some(entry) = entries.first().filter(|_| tripwires.notify != Alert::Silent) {
            let text =
                redact(&format!("Tripwire {}: {}", entry.category, entry.subjects.join(", ")))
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

    /// Sets the point at a crossing, and from then on notes what a pull could not undo.
    fn hold_ripcord(
        &self,
        state: &Project,
        session: &str,
        crossing: Option<String>,
        running: Option<&Judgement>,
    ) -> Result<(), Failure> {
        let (store, settings) = (self.site.store(state)?, &self.site.policy.settings().ripcord);
        if let Some(reason) = crossing {
            let lifetime =
                if settings.expires == Expiry::Day { Lifetime::Day } else { Lifetime::Session };
            store.set_ripcord(session, &reason, lifetime)?;
        }
        for effect in running
            .iter()
            .flat_map(|judgement| judgement.plan.effects())
            .filter(|effect| beyond_a_pull(effect))
        {
            store.note_irreversible(session, &redact(&effect.to_string()))?;
        }
        Ok(())
    }
}
