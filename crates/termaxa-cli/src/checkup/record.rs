//! Checks a project's state: the record's chain, the breaker, and room for backups.

use termaxa_audit::{Decision, Integrity, Log, Record, Source, Trip};
use termaxa_harness::wiring::Finding;

use crate::context::Context;
use crate::failure::Failure;

pub(super) fn check(context: &Context) -> Result<Vec<Finding>, Failure> {
    let mut findings = check_state(context)?;
    findings.extend(context.news_of_namesake().map(Finding::note));
    Ok(findings)
}

fn check_state(context: &Context) -> Result<Vec<Finding>, Failure> {
    let Some(state) = context.known_state()? else {
        return Ok(vec![Finding::note("nothing is recorded yet")]);
    };
    let log = state.log();
    let mut unrecognised = UnrecognisedPayloads::default();
    let integrity = log.scan(|entry| unrecognised.add(entry.record))?;

    let mut findings = vec![check_chain(&integrity, &log)];
    if integrity.torn > 0 {
        let text = format!("lines left half-written by a crash: {}", integrity.torn);
        findings.push(Finding::note(text));
    }
    findings.extend(unrecognised.finding());
    for trip in state.breaker().trips(context.breaker_resume_after())? {
        findings.push(describe_trip(&trip));
    }
    if !context.store(&state)?.has_room() {
        let folder = state.path().display();
        findings.push(Finding::problem(
            format!("the disk that holds {folder} is full, so nothing is insured"),
            "free some space, or run `termaxa backups --prune`",
        ));
    }
    Ok(findings)
}

fn check_chain(integrity: &Integrity, log: &Log) -> Finding {
    let Some((first, others)) = integrity.faults.split_first() else {
        return Finding::ok(format!(
            "nothing was edited or removed: the hash chain is intact (entries: {})",
            integrity.entries
        ));
    };
    let mut text = format!("the record's hash chain is broken: {first}");
    if !others.is_empty() {
        text.push_str(&format!(" (and {} more)", others.len()));
    }
    let folder = log.folder().display();
    let fix = format!("find out what changed it, then move {folder} aside to start afresh");
    Finding::problem(text, fix)
}

fn describe_trip(trip: &Trip) -> Finding {
    let Trip { intent, at, command, .. } = trip;
    Finding::warning(
        format!(
            "the circuit breaker has refused every {intent} since {}, tripped by `{command:.80}`",
            at.local()
        ),
        format!("run `termaxa breaker resume --intent {intent} --reason WHY`"),
    )
}

/// The payloads in the record that were in no known dialect.
#[derive(Default)]
struct UnrecognisedPayloads {
    count: u64,
    latest: Option<Record>,
    /// Whether a hook has judged a call since the latest.
    has_recovered: bool,
}

impl UnrecognisedPayloads {
    fn add(&mut self, record: Record) {
        if record.decision == Decision::Unrecognised {
            self.count += 1;
            self.latest = Some(record);
            self.has_recovered = false;
        } else if record.source == Source::Hook {
            self.has_recovered = true;
        }
    }

    fn finding(&self) -> Option<Finding> {
        let latest = self.latest.as_ref()?;
        let text = format!(
            "messages from an agent that the gate could not read, and so did not judge: {}; the latest, at {}: {}",
            self.count,
            latest.at.local(),
            latest.reason
        );
        let fix = "update Termaxa; set TERMAXA_HOOK_DEBUG to a file to capture one, \
                   or `unrecognised: deny` in the policy to refuse them";
        // Until a call is understood again, the agent may be running with no gate at all.
        if self.has_recovered {
            Some(Finding::warning(text, fix))
        } else {
            Some(Finding::problem(text, fix))
        }
    }
}

#[cfg(test)]
mod tests {
    use termaxa_harness::wiring::Level;

    use super::*;

    #[test]
    fn an_unrecognised_payload_is_a_problem_until_a_hook_judges_again() {
        let mut payloads = UnrecognisedPayloads::default();
        for (source, decision, level) in [
            (Source::Hook, Decision::Allow, None),
            (Source::Hook, Decision::Unrecognised, Some(Level::Problem)),
            (Source::Check, Decision::Allow, Some(Level::Problem)),
            (Source::Hook, Decision::Allow, Some(Level::Warning)),
        ] {
            payloads.add(Record::new(source, decision, "ls", "/shop".as_ref()));
            assert_eq!(payloads.finding().map(|finding| finding.level), level);
        }
    }
}
