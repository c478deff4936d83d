//! What a policy made of one replayed call.

use termaxa_parse::{Action, Effect, Kind, Plan, Step};

use super::moves::Shift;
use super::suggest::{Remedy, leading_words};
use super::summary::beginning;

/// What a policy made of one call.
#[derive(Clone, Debug)]
pub struct CallVerdict {
    pub(super) action: Action,
    /// The effect that decided, in a few words. Empty for an allow.
    pub(super) cause: String,
    pub(super) rule: Option<String>,
    pub(super) remedy: Remedy,
    /// How it differs from a baseline policy's verdict, and the step that is responsible.
    pub(super) moved: Option<(Shift, String)>,
}

impl CallVerdict {
    /// `objections` are the effects of `plan` that were not allowed, the one that decided first.
    pub fn new(
        plan: &Plan,
        action: Action,
        objections: &[(&Step, &Effect)],
        rule: Option<String>,
    ) -> Self {
        let cause = match objections.first() {
            Some((step, effect)) => plan.redact(&describe(step, effect)),
            None => String::new(),
        };
        let remedy = match action {
            Action::Allow => Remedy::default(),
            Action::Ask | Action::Deny => Remedy::new(action, objections, &plan.anchors),
        };
        Self { action, cause, rule, remedy, moved: None }
    }

    /// The rules that a replay would suggest for this call and those like it, if there are any.
    pub fn suggested_rules(&self) -> Option<Vec<String>> {
        self.remedy.safe_rules()
    }

    /// Notes that a baseline policy decided otherwise about the step at index `step` of `plan`.
    pub fn note_move(&mut self, shift: Shift, plan: &Plan, step: usize) {
        let text = plan.steps.get(step).map_or("", |step| step.text.trim());
        self.moved = Some((shift, beginning(plan.redact(text))));
    }
}

/// Words such as `push: git`, `delete (project): rm` or `unknown-program: frob`.
fn describe(step: &Step, effect: &Effect) -> String {
    let mut text = effect.kind().to_string();
    if let Some(target) = effect.target() {
        text.push_str(&format!(" ({})", target.place));
    }
    let doer = match effect.kind() {
        Kind::UnknownProgram | Kind::Unreadable | Kind::Mcp => {
            Some(effect.subject().replace('`', ""))
        }
        Kind::RemoteChange | Kind::RemoteDestroy | Kind::Wipe => leading_words(step),
        _ => step.program.clone(),
    };
    if let Some(doer) = doer {
        text.push_str(&format!(": {doer}"));
    }
    text
}
