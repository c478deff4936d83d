//! What `doctor` looks at. Nothing here writes, and one section that fails never hides another.

use serde::Serialize;
use termaxa_audit::{Decision, Log, Project, Record, Source};
use termaxa_harness::Agent;
use termaxa_harness::wiring::Finding;
use termaxa_parse::Action;
use termaxa_policy::{Mode, PolicyFile};

use crate::agents;
use crate::failure::Failure;
use crate::site::{Site, mode_override};

/// Programs that previews and backups start, and what each is for.
const TOOLS: &[(&[&str], &str)] = &[
    (&["git"], "push previews and git backups"),
    (&["pg_dump"], "Postgres backups"),
    (&["psql"], "Postgres restores"),
    (&["terraform", "tofu"], "plan previews"),
];

#[derive(Serialize)]
pub(crate) struct Section {
    pub(crate) name: &'static str,
    pub(crate) findings: Vec<Finding>,
}

/// Every check. Agents that are `named` must be wired, and the others are passed over.
pub(crate) fn all(site: &Site, named: Option<&[Agent]>) -> Vec<Section> {
    #[cfg(unix)]
    if let Some(findings) = crate::modes::checks::supervision(site) {
        let own = |part: &Section| part.name == "Agents" || site.trusted.is_some();
        let mut sections = vec![section("Supervisor", Ok(findings))];
        // An account that never accepted the policy has neither it nor the record: the operator has.
        sections.extend(local(site, named).into_iter().filter(own));
        return sections;
    }
    local(site, named)
}

fn section(name: &'static str, findings: Result<Vec<Finding>, Failure>) -> Section {
    Section {
        name,
        findings: findings.unwrap_or_else(|failure| {
            vec![Finding::problem(
                failure.to_string(),
                "mend that, then run `termaxa doctor` again",
            )]
        }),
    }
}

fn local(site: &Site, named: Option<&[Agent]>) -> Vec<Section> {
    vec![
        section("Program", program(site)),
        section("Policy", Ok(policy(site))),
        section("Agents", hooks(site, named)),
        section("Record", record(site)),
        section("Tools", Ok(TOOLS.iter().map(|(names, purpose)| tool(names, purpose)).collect())),
    ]
}

fn program(site: &Site) -> Result<Vec<Finding>, Failure> {
    let this = dunce::canonicalize(std::env::current_exe()?)?;
    let mut findings =
        vec![Finding::ok(format!("termaxa {} at {}", env!("CARGO_PKG_VERSION"), this.display()))];
    let folder = this.parent().unwrap_or(&this).display();
    match which::which_global("termaxa").ok().and_then(|found| dunce::canonicalize(found).ok()) {
        Some(found) if found == this => {}
        Some(other) => findings.push(Finding::warning(
            format!("typing `termaxa` runs another copy, {}", other.display()),
            format!("remove that copy, or put {folder} before it in PATH"),
        )),
        None => findings.push(Finding::warning(
            "`termaxa` is not on PATH, so the commands that it suggests will not work as typed",
            format!("add {folder} to PATH"),
        )),
    }

    let state = site.home()?.path();
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(state);
    if let Err(error) = tempfile::tempfile_in(nearest) {
        findings.push(Finding::problem(
            format!(
                "nothing can be recorded or backed up in {}: {}",
                state.display(),
                error.kind()
            ),
            "make that folder writable, or point TERMAXA_HOME at another",
        ));
    }
    Ok(findings)
}

fn policy(site: &Site) -> Vec<Finding> {
    if let Some(fault) = site.policy.fault() {
        let text = format!("only reads are allowed, because a policy is invalid: {fault}");
        return vec![Finding::problem(text, "mend the file; `termaxa policy check` tests it")];
    }
    let file = site.policy.settings();
    let mut findings = vec![match &site.trusted {
        Some((path, _)) => Finding::ok(format!("{}: {}", path.display(), summary(file))),
        None => Finding::ok(format!("the built-in starter: {}", summary(file))),
    }];

    let mode = site.policy.mode(mode_override());
    let source =
        if mode != file.mode && site.policy.has_floor() { ", from TERMAXA_MODE" } else { "" };
    findings.push(match mode {
        Mode::Observe => Finding::note(format!("observe mode{source}: only the floor is enforced")),
        _ => Finding::ok(format!("{} mode{source}", mode.as_str())),
    });
    if !site.policy.has_floor() {
        findings.push(Finding::warning(
            "no rule is marked `floor`, so observe mode is not available",
            "add `floor: true` to the denies that you would never relax",
        ));
    }

    findings.extend(site.trusted.as_ref().map(|(_, accepted)| {
        let (now, then, at) = (file.fingerprint(), &accepted.fingerprint, accepted.at);
        if now == then {
            Finding::ok(format!("fingerprint {now:.12}, unchanged since {at}"))
        } else {
            Finding::problem(
                format!("the policy has changed since {at}: its fingerprint was {then:.12}, and is {now:.12}"),
                "read it, and if the edit is yours, run `termaxa policy accept`",
            )
        }
    }));
    findings.extend(site.strangers.iter().map(|path| {
        Finding::warning(
            format!("{} was never accepted, so it can only add asks and denies", path.display()),
            "read it, then run `termaxa policy accept`",
        )
    }));
    let user = site.user_policy().and_then(|path| Some((PolicyFile::load(&path).ok()?, path)));
    findings.extend(user.map(|(file, path)| {
        Finding::ok(format!("beneath it, {}: {}", path.display(), summary(&file)))
    }));
    findings
}

fn summary(file: &PolicyFile) -> String {
    let count = |action| file.rules().filter(|rule| rule.action() == action).count();
    let [allow, ask, deny] = [Action::Allow, Action::Ask, Action::Deny].map(count);
    let floor = file.rules().filter(|rule| rule.is_floor()).count();
    format!(
        "{allow} allow, {ask} ask and {deny} deny rules ({floor} floor), default {}",
        file.default
    )
}

fn hooks(site: &Site, named: Option<&[Agent]>) -> Result<Vec<Finding>, Failure> {
    let configuration = agents::configuration(site)?;
    let examine = |&agent| configuration.examine(agent, named.is_some());
    let mut findings: Vec<_> = named.unwrap_or(Agent::ALL).iter().flat_map(examine).collect();
    if findings.is_empty() {
        findings.push(Finding::warning(
            "no agent is gated",
            "name yours, as in `termaxa init --claude-code`",
        ));
    }
    Ok(findings)
}

fn record(site: &Site) -> Result<Vec<Finding>, Failure> {
    let Some(state) = site.known_state()? else {
        return Ok(vec![Finding::note("nothing is recorded yet")]);
    };
    let mut findings = chain(&state.log())?;
    findings.extend(trips(site, &state)?);
    if !site.store(&state)?.has_room() {
        findings.push(Finding::problem(
            format!(
                "the disk that holds {} is full, so nothing is insured",
                state.path().display()
            ),
            "free some space, or run `termaxa backups --prune`",
        ));
    }
    Ok(findings)
}

/// One pass checks the chain, and finds the payloads that were in no known dialect.
fn chain(log: &Log) -> Result<Vec<Finding>, Failure> {
    let (mut unrecognised, mut latest, mut judged_since) = (0, None::<Record>, false);
    let integrity = log.scan(|entry| match entry.record {
        record if record.decision == Decision::Unrecognised => {
            (unrecognised, latest, judged_since) = (unrecognised + 1, Some(record), false);
        }
        record => judged_since |= record.source == Source::Hook,
    })?;

    let mut findings = Vec::new();
    if let Some(first) = integrity.faults.first() {
        let more = integrity.faults.len() - 1;
        let more = if more > 0 { format!(" (and {more} more)") } else { String::new() };
        findings.push(Finding::problem(
            format!("the record's chain is broken: {first}{more}"),
            format!(
                "find out what changed it, then move {} aside to start afresh",
                log.folder().display()
            ),
        ));
    } else {
        findings.push(Finding::ok(format!("the chain is intact (entries: {})", integrity.entries)));
    }
    if integrity.torn > 0 {
        findings
            .push(Finding::note(format!("lines left half-written by a crash: {}", integrity.torn)));
    }
    findings.extend(latest.map(|latest| {
        let text = format!(
            "unrecognised payloads, which were not judged: {unrecognised}; the latest, at {}: {}",
            latest.at, latest.reason
        );
        let fix = "update Termaxa; set TERMAXA_HOOK_DEBUG to a file to capture one, \
                   or `unrecognised: deny` in the policy to refuse them";
        // Until a call is understood again, the agent may be running with no gate at all.
        if judged_since { Finding::warning(text, fix) } else { Finding::problem(text, fix) }
    }));
    Ok(findings)
}

fn trips(site: &Site, state: &Project) -> Result<Vec<Finding>, Failure> {
    let resume_after = site.policy.settings().circuit_breaker.resume_after.map(|span| span.0);
    let trips = state.breaker().trips(resume_after)?.into_iter();
    Ok(Vec::from_iter(trips.map(|trip| {
        Finding::warning(
            format!(
                "the breaker has held {} since {}, tripped by `{:.80}`",
                trip.intent, trip.at, trip.command
            ),
            format!("run `termaxa breaker resume --intent {} --reason WHY`", trip.intent),
        )
    })))
}

fn tool(names: &[&str], purpose: &str) -> Finding {
    match names.iter().find(|name| which::which_global(name).is_ok()) {
        Some(name) => Finding::ok(format!("{name}, for {purpose}")),
        None => Finding::note(format!("without {}, there are no {purpose}", names.join(" or "))),
    }
}
