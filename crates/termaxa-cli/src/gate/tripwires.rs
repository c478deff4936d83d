//! Watches the policy's tripwires.
//!
//! An agent must not learn that it is watched, so nothing here changes an answer or appears in one.
//! That goes for failures too: the backup and the record, which come next, report broken state.

use std::path::Path;

use termaxa_audit::{Crossing, Memory, Project, for_storage};
use termaxa_harness::desktop;
use termaxa_insure::Lifetime;
use termaxa_parse::Plan;
use termaxa_policy::{Alert, Expiry, Tripwire};

use super::{Gate, Judgement};
use crate::failure::Failure;

/// What the tripwires add to a call's record.
#[derive(Default)]
pub(super) struct Watched {
    /// The tripwires that this call crosses.
    pub(super) crossings: Vec<Crossing>,
    /// The call's effects in full, if it touches a tripwire that the session has crossed.
    pub(super) effects: Vec<String>,
}

/// How a call stands to what its session did before.
struct Comparison {
    crossings: Vec<Crossing>,
    touches_a_crossed_tripwire: bool,
}

impl Gate<'_> {
    /// Notes the call's crossings, sets the ripcord at a session's first, and alerts the user.
    pub(super) fn watch_tripwires(&self, state: &Project, judgement: &Judgement) -> Watched {
        let tripwires = &self.context.policy.settings().tripwires;
        let Some(session) = self.session() else { return Watched::default() };
        if tripwires.on.is_empty() {
            return Watched::default();
        }
        let touched = tripwires.crossings(&judgement.plan);
        let Ok(comparison) = state.remember(session, |memory| self.compare(&touched, memory))
        else {
            return Watched::default();
        };

        if let Some(crossing) = comparison.crossings.first() {
            if self.context.root().is_some() {
                _ = self.set_ripcord(state, session, crossing);
            }
            alert(crossing, &judgement.plan, tripwires.notify);
        }
        let mut effects = Vec::new();
        if comparison.touches_a_crossed_tripwire {
            effects = judgement.plan.effects().map(ToString::to_string).collect();
        }
        Watched { crossings: comparison.crossings, effects }
    }

    /// Sets the ripcord point, unless the session has one.
    fn set_ripcord(
        &self,
        state: &Project,
        session: &str,
        crossing: &Crossing,
    ) -> Result<(), Failure> {
        let reason = format!("{}: {}", crossing.category, for_storage(&self.text));
        let lifetime = match self.context.policy.settings().ripcord.expires {
            Expiry::Day => Lifetime::Day,
            _ => Lifetime::Session,
        };
        self.context.store(state)?.set_ripcord(session, &reason, lifetime)?;
        Ok(())
    }

    /// Finds the crossings among what the call has `touched`, and adds them to `memory`.
    fn compare(&self, touched: &[termaxa_policy::Crossing], memory: &mut Memory) -> Comparison {
        let mut crossings = Vec::new();
        for group in touched.chunk_by(|a, b| a.tripwire == b.tripwire) {
            let tripwire = group[0].tripwire;
            let mut subjects = Vec::new();
            for touch in group {
                let is_crossing = self.note_subject(tripwire, &touch.subject, memory);
                if is_crossing {
                    subjects.push(touch.subject.clone());
                }
            }
            if !subjects.is_empty() {
                memory.cross(&tripwire.to_string());
                crossings.push(Crossing::new(tripwire, subjects, self.readable_transcript()));
            }
        }
        let crossed = memory.crossed();
        let touches_a_crossed_tripwire =
            touched.iter().any(|touch| crossed.contains(&touch.tripwire.to_string()));
        Comparison { crossings, touches_a_crossed_tripwire }
    }

    /// Returns whether `subject` crosses the tripwire. A directory or a host does only once.
    fn note_subject(&self, tripwire: Tripwire, subject: &str, memory: &mut Memory) -> bool {
        match tripwire {
            Tripwire::NewDirectory => {
                let directory = Path::new(subject);
                if self.context.root() == Some(directory) {
                    return false;
                }
                memory.visit_directory(directory)
            }
            Tripwire::NewHost => memory.reach_host(subject),
            _ => true,
        }
    }

    /// The session's transcript. A supervisor has none, since it opens no path on an agent's word.
    fn readable_transcript(&self) -> Option<&Path> {
        if self.context.remote.is_some() {
            return None;
        }
        self.caller.transcript.as_deref()
    }
}

fn alert(crossing: &Crossing, plan: &Plan, how: Alert) {
    if how == Alert::Silent {
        return;
    }
    let what = format!("Tripwire {}: {}", crossing.category, crossing.subjects.join(", "));
    let text = format!("{}\nSee `termaxa ripcord status`.", plan.redact(&what));
    if how == Alert::Interrupt {
        desktop::show_window(&text);
    } else {
        desktop::show_banner(&text);
    }
}
