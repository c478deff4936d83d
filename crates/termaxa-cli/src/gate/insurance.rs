//! The gate's side of insurance: the backup before a call, and what changed after it.

use std::path::Path;
use std::time::{Duration, Instant};

use termaxa_audit::{Change, Decision, Project, Record, Source, printable, redact};
use termaxa_insure::{Backup, Ending, Finished, NotSaved, Occasion, Omission};
use termaxa_parse::{Action, Content, Kind, Manner, MemoryWorld};
use termaxa_policy::{Insurability, POLICY_PATH};
use termaxa_preview::Recoverability;

use super::{DEADLINE, Gate, Judgement};
use crate::failure::Failure;

/// A checkpoint saves what it can in this time, and does not hold up a build any longer.
const CHECKPOINT_DEADLINE: Duration = Duration::from_secs(15);
const UPKEEP: Duration = Duration::from_secs(2);
/// How many lost files a warning names.
const NAMED: usize = 5;

/// What insurance should be able to do.
pub(super) fn foreseen(recoverability: Recoverability) -> Insurability {
    match recoverability {
        Recoverability::NothingToLose => Insurability::NothingToLose,
        Recoverability::Insurable => Insurability::Insurable,
        Recoverability::Unknown => Insurability::Unknown,
        Recoverability::Uninsurable => Insurability::Never,
        Recoverability::OverBudget => Insurability::PastBudget,
    }
}

impl Judgement {
    /// Whether all that the call does is known, and its backup can take all of that back.
    pub(super) fn is_wholly_insured(&self) -> bool {
        let Self { plan, outlook, backup, .. } = self;
        let never_copied = Kind::RemoteChange
            | Kind::RemoteDestroy
            | Kind::SystemInstall
            | Kind::System
            | Kind::Signal;
        let goes_beyond = plan.effects().any(|effect| match effect.kind() {
            Kind::Push => !outlook.pins_a_remote,
            kind => never_copied.contains(kind),
        });
        backup.as_ref().is_some_and(Backup::covers_targets)
            && outlook.recoverability <= Recoverability::Insurable
            && !goes_beyond
    }
}

impl Gate<'_> {
    /// Says whether a file is this session's own. Nothing is opened before the first question.
    pub(super) fn authorship(&self) -> impl Fn(&Path) -> Option<Content> {
        let ledger = std::cell::LazyCell::new(|| {
            let (session, state) = (self.caller.session?, self.site.known_state().ok()??);
            Some(self.site.store(&state).ok()?.authorship(session))
        });
        move |path| ledger.as_ref()?(path)
    }

    /// Takes the backup, and settles again with what came of that.
    pub(super) fn insure(&self, judgement: &mut Judgement) {
        if judgement.outlook.is_empty {
            return;
        }
        let destroys = judgement.outlook.destroys;
        let failure = match self
            .take_backup(judgement, if destroys { DEADLINE } else { CHECKPOINT_DEADLINE })
        {
            Ok(None) => None,
            Ok(Some(backup)) => {
                let gap = backup
                    .not_saved
                    .first()
                    .map(|gap| format!("{} was not saved: {}", gap.path.display(), gap.why));
                let gap = gap.map(|gap| {
                    if backup.missed > 1 {
                        format!("{gap}; nor were {} more", backup.missed - 1)
                    } else {
                        gap
                    }
                });
                let is_whole = backup.covers_targets();
                judgement.backup = Some(backup);
                gap.filter(|_| !is_whole)
            }
            Err(failure) => Some(failure.to_string()),
        };
        if let Some(cause) = failure {
            judgement.warnings.push(format!("NOT insured: {cause}"));
            if judgement.facts.insurability != Insurability::PastBudget {
                judgement.facts.insurability = Insurability::Failed { cause, destroys };
                self.resettle(judgement);
            }
            // The free disk and the deadline bound the budget too, and only the backup finds that out.
            let is_too_large = |gap: &NotSaved| {
                gap.is_target
                    && matches!(
                        gap.why,
                        Omission::OverBudget | Omission::NoSpace | Omission::Deadline
                    )
            };
            let did_not_fit =
                judgement.backup.iter().flat_map(|it| &it.not_saved).any(is_too_large);
            if destroys && did_not_fit && judgement.outcome.action() == Action::Allow {
                judgement.facts.insurability = Insurability::PastBudget;
                self.resettle(judgement);
            }
        }
    }

    fn take_backup(
        &self,
        judgement: &Judgement,
        time: Duration,
    ) -> Result<Option<Backup>, Failure> {
        let store = self.site.store(&self.site.state()?)?;
        let (command, key, budget) = (redact(&self.text), self.key(), self.budget(time));
        let mut occasion = Occasion::new(&command);
        (occasion.session, occasion.call) = (self.caller.session, Some(key.as_str()));
        occasion.asked = judgement.outcome.action() == Action::Ask;
        let backup = store.insure(&judgement.impact, &occasion, &budget)?;
        // Upkeep that fails is tried again with the next backup, and takes nothing from this one.
        _ = store.tidy(&self.site.retention(), budget.deadline.min(Instant::now() + UPKEEP));
        Ok(backup)
    }

    /// Links a call's two events. Some agents give a call no id.
    fn key(&self) -> String {
        let call =
            self.caller.call_id.map_or_else(|| redact(&self.text).to_string(), str::to_owned);
        format!("{} {call}", self.caller.session.unwrap_or_default())
    }

    /// Notes in `record` what the call changed, and returns what the user must hear at once.
    pub(super) fn finish(
        &self,
        state: &Project,
        record: &mut Record,
        mut ending: Ending,
    ) -> Result<Option<String>, Failure> {
        let goes_on = || {
            let plan = termaxa_parse::read(
                self.call,
                &self.site.cwd,
                &MemoryWorld::new(self.site.layout.clone()),
            );
            plan.effects().any(|effect| effect.manner.contains(Manner::Background))
        };
        ending.background = ending.background || goes_on();
        let finished =
            self.site.store(state)?.finish(&self.key(), ending, &self.budget(DEADLINE))?;
        let Some(Finished { backup, changes, lost, beyond_help, dropped: false, .. }) = finished
        else {
            return Ok(None);
        };
        let files = changes
            .files
            .iter()
            .map(|change| Change::new(change.kind.as_str(), self.shown(&change.path)));
        record.changes =
            files.chain(changes.other.iter().map(|line| Change::new("changed", line))).collect();
        record.backup = Some(backup.id.to_string());

        let mut news = Vec::new();
        let has_gaps = !beyond_help.is_empty();
        for (paths, what) in [
            (&lost, "deleted content that existed nowhere else"),
            (&beyond_help, "destroyed what its backup does NOT hold"),
        ] {
            let mut names: Vec<_> = paths.iter().take(NAMED).map(|path| self.shown(path)).collect();
            names
                .extend((paths.len() > NAMED).then(|| format!("and {} more", paths.len() - NAMED)));
            news.extend(
                (!paths.is_empty()).then(|| format!("That command {what}: {}.", names.join(", "))),
            );
        }
        if changes
            .files
            .iter()
            .any(|change| change.path.ends_with(POLICY_PATH) && self.is_the_policy(&change.path))
        {
            state.log().append(self.blank_record(Source::Policy, Decision::Changed))?;
            news.push(
                "The policy changed while that command ran. The user should review it.".to_owned(),
            );
        }
        let can_go_back = changes.files.iter().any(|change| change.not_saved.is_none());
        if can_go_back && !news.is_empty() {
            let part = if has_gaps { "to the rest " } else { "" };
            news.push(format!("The way back {part}is `termaxa rollback {}`.", backup.id));
        }
        Ok((!news.is_empty()).then(|| printable(&news.join(" ")).into_owned()))
    }

    fn is_the_policy(&self, path: &Path) -> bool {
        path.ancestors().nth(2) == self.site.root()
    }

    fn shown(&self, path: &Path) -> String {
        self.site
            .root()
            .and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(path)
            .display()
            .to_string()
    }
}
