//! What the user is told once in a session.

use termaxa_audit::printable;
use termaxa_harness::Caller;

use crate::context::Context;

/// Tells of policy text that waits to be accepted, unless this session has heard of that very text.
pub(super) fn of_waiting_policy(context: &Context, caller: &Caller) -> Vec<String> {
    let mut notices = Vec::new();
    for waiting in &context.waiting {
        let subject = format!("{} {:?}", waiting.path.display(), waiting.fingerprint);
        if is_news(context, caller, &subject) {
            notices.push(printable(&waiting.to_string()).into_owned());
        }
    }
    notices
}

/// Tells, once for the project, of a team's policy that says no more than the starter. Nothing in it
/// waits, but until `init` has run, git can take the project's hooks away.
pub(super) fn of_unjoined_team(context: &Context) -> Option<String> {
    if context.trusted.is_some() || !context.waiting.is_empty() {
        return None;
    }
    let notice = format!(
        "{} is not accepted yet. If it is your team's, read it and run `termaxa init`, or \
         `termaxa policy accept` to wire nothing.",
        context.untrusted.first()?.display()
    );
    let is_news = context.state().ok()?.remember("", |memory| memory.tell(&notice)).ok()?;
    if is_news { Some(printable(&notice).into_owned()) } else { None }
}

/// Whether the session has yet to hear of `subject`. From now on it counts as having heard.
pub(super) fn is_news(context: &Context, caller: &Caller, subject: &str) -> bool {
    let Ok(state) = context.state() else { return true };
    let session = caller.session.as_deref().unwrap_or_default();
    state.remember(session, |memory| memory.tell(subject)).unwrap_or(true)
}
