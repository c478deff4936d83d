//! Says which policy is in force, and whether it is the one that the user accepted.

use termaxa_audit::Accepted;
use termaxa_harness::wiring::Finding;
use termaxa_parse::Action;
use termaxa_policy::{Mode, PolicyFile};
use termaxa_preview::Machine;

use crate::context::Context;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    if let Some(fault) = context.policy.fault() {
        let text = format!("only reads are allowed, because a policy is invalid: {fault}");
        return vec![Finding::problem(text, "mend the file; `termaxa policy check` tests it")];
    }
    let file = context.policy.settings();
    let origin = match &context.trusted {
        Some(trusted) => trusted.path.display().to_string(),
        None => "the built-in starter".to_owned(),
    };
    let mut findings = vec![Finding::ok(format!("{origin}: {}", describe(file))), mode(context)];
    if !context.policy.has_floor() {
        findings.push(Finding::warning(
            "observe mode is not available, since no deny is marked to hold in it",
            "add `floor: true` to the denies that you would never relax",
        ));
    }
    if let Some(trusted) = &context.trusted {
        findings.push(check_acceptance(context, &trusted.acceptance.accepted));
    }
    for path in &context.untrusted {
        // A linked worktree's copy of the accepted policy needs no accepting.
        let differs = context.waiting.iter().any(|waiting| waiting.path == *path);
        if context.trusted.is_some() && !differs {
            continue;
        }
        findings.push(Finding::warning(
            format!("{} was never accepted, so it can only add asks and denies", path.display()),
            "read it, then run `termaxa policy accept`",
        ));
    }
    if let Some(path) = context.user_policy()
        && let Ok(file) = PolicyFile::load(&path)
    {
        findings.push(Finding::ok(format!(
            "your own policy for every project, {}: {}",
            path.display(),
            describe(&file)
        )));
    }
    if let Err(failure) = context.webhook_url() {
        findings.push(Finding::warning("you will get no alerts", failure.to_string()));
    }
    if let Some(preset) = context.preset {
        findings.push(Finding::note(format!("this run builds on the preset {}", preset.name())));
    }
    for (path, overlay) in context.overlays.iter().zip(context.policy.overlays()) {
        let asks = count_rules(overlay, Action::Ask);
        let denies = count_rules(overlay, Action::Deny);
        let path = path.display();
        findings.push(Finding::ok(format!(
            "the overlay {path} adds {asks} ask and {denies} deny rules"
        )));
    }
    let directory = context.root().unwrap_or(&context.cwd);
    for problem in context.policy.user_problems(directory, &Machine::new(context.layout.clone())) {
        let text = format!("in your own policy, {problem}");
        findings.push(Finding::warning(text, "`termaxa policy check` tests every file"));
    }
    if context.trusted.is_some() && file.extends.is_none() && file.upgraded(directory).is_ok() {
        findings.push(Finding::note(
            "the policy is a copy of a preset, which gets no improvements: `termaxa policy upgrade` shortens it",
        ));
    }
    findings
}

fn mode(context: &Context) -> Finding {
    match context.mode() {
        Mode::Observe => Finding::note(context.describe_mode()),
        Mode::Enforce => Finding::ok(context.describe_mode()),
    }
}

fn check_acceptance(context: &Context, accepted: &Accepted) -> Finding {
    let fingerprint = &accepted.fingerprint;
    let at = accepted.at.local();
    match context.changed_policy() {
        None => Finding::ok(format!(
            "unchanged since you accepted it, at {at} (fingerprint {fingerprint:.12})"
        )),
        // An older branch or a stash takes the file away, and changes nothing that is in force.
        Some(waiting) if waiting.fingerprint.is_none() && accepted.text.is_some() => {
            Finding::warning(
                waiting.to_string(),
                "if git took it away, there is nothing to do. Otherwise `termaxa init` puts it back",
            )
        }
        Some(waiting) => Finding::problem(
            format!("the policy has changed since {at}: {waiting}"),
            "read the change, and accept it or take it back",
        ),
    }
}

fn describe(file: &PolicyFile) -> String {
    let allow = count_rules(file, Action::Allow);
    let ask = count_rules(file, Action::Ask);
    let deny = count_rules(file, Action::Deny);
    let floor = file.rules().filter(|rule| rule.is_floor()).count();
    let mut text = format!("{allow} allow, {ask} ask and {deny} deny rules");
    if floor > 0 {
        text += &format!(" ({floor} in force even in observe mode)");
    }
    format!("{text}; where no rule fits: {}", file.default)
}

fn count_rules(file: &PolicyFile, action: Action) -> usize {
    file.rules().filter(|rule| rule.action() == action).count()
}
