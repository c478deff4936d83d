//! What a policy made of one replayed call.

use termaxa_parse::{Action, Effect, Kind, Step};

use super::suggest::{Remedy, leading_words};

/// What a policy made of one call.
#[derive(Clone, Debug)]
pub struct CallVerdict {
    pub(super) action: Action,
    /// The effect that decided, in a few words. Empty for an allow.
    pub(super) cause: String,
    pub(super) rule: Option<String>,
    pub(super) remedy: Remedy,
    /// What the policy that this one is compared with made of the call.
    pub(super) baseline: Option<Action>,
}

impl CallVerdict {
    /// `objections` are the effects that were not allowed, the one that decided first.
    pub fn new(action: Action, objections: &[(&Step, &Effect)], rule: Option<String>) -> Self {
        let cause = match objections.first() {
            Some((step, effect)) => describe(step, effect),
            None => String::new(),
        };
        let remedy = match action {
            Action::Allow => Remedy::default(),
            Action::Ask | Action::Deny => Remedy::new(action, objections),
        };
        Self { action, cause, rule, remedy, baseline: None }
    }

    /// Adds what another policy made of the same call.
    #[must_use]
    pub fn against(self, baseline: Option<Action>) -> Self {
        Self { baseline, ..self }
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
