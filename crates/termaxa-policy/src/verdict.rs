//! What the rules say about a plan.

use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use termaxa_parse::{Action, Content, Effect, Kind, Place, Plan, Step};

use crate::{Capability, Intent, Rule};

/// The rules' answer for a whole plan: the worst of its rulings.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub(crate) rulings: Vec<Ruling>,
    /// Whether the agent may be told to skip its own prompt.
    pub(crate) is_explicit_allow: bool,
}

/// The rules' answer for one effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ruling {
    /// The index of the step in the plan.
    pub step: usize,
    /// The index of the effect in that step.
    pub(crate) effect: usize,
    /// What happens.
    pub action: Action,
    /// What decided.
    pub decided_by: DecidedBy,
    pub(crate) rule: Option<Arc<Rule>>,
    /// Set only where the action is not an allow.
    pub(crate) objection: Option<Box<Objection>>,
}

/// Why an effect is not allowed, and what follows from that.
#[derive(Clone, Debug)]
pub(crate) struct Objection {
    pub(crate) reason: String,
    /// The reason, without the effect that it is about.
    pub(crate) why: String,
    pub(crate) instead: Option<String>,
    pub(crate) intent: Option<Intent>,
    /// The program and subcommand that an approval would cover, if that is all that is asked about.
    pub(crate) unknown_program: Option<String>,
    /// In capability mode, what the effect needs.
    pub(crate) missing: Option<Capability>,
}

/// Where a decision came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DecidedBy {
    /// A rule.
    Rule,
    /// The policy's default.
    Default,
    /// A destructive flag or a production target that an allow did not name.
    Context,
    /// A rule that is compiled in.
    BuiltIn,
    /// A capability that is granted, or is not.
    Capability,
    /// The policy is invalid.
    Policy,
    /// The circuit breaker.
    Breaker,
    /// A person's earlier approval.
    Approval,
    /// A backup that cannot be taken.
    Insurance,
}

impl DecidedBy {
    /// Its name in the record.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Default => "default",
            Self::Context => "context",
            Self::BuiltIn => "built-in",
            Self::Capability => "capability",
            Self::Policy => "policy",
            Self::Breaker => "breaker",
            Self::Approval => "approval",
            Self::Insurance => "insurance",
        }
    }
}

impl Verdict {
    /// The severest action of any effect.
    pub fn action(&self) -> Action {
        self.governing().map_or(Action::Allow, |ruling| ruling.action)
    }

    /// One ruling for each effect of the plan, in order.
    pub fn rulings(&self) -> &[Ruling] {
        &self.rulings
    }

    /// The ruling that decides: the severest, then a floor, then one by a rule, then the first.
    pub fn governing(&self) -> Option<&Ruling> {
        let mut governing = self.rulings.first()?;
        for ruling in &self.rulings {
            if ruling.weight() > governing.weight() {
                governing = ruling;
            }
        }
        Some(governing)
    }

    /// Why, in a sentence or two. Secrets in it are redacted.
    pub fn reason(&self) -> &str {
        self.governing()
            .and_then(Ruling::reason)
            .unwrap_or("The policy allows everything that this does.")
    }

    /// The governing ruling, and `other`'s for the same effect. Both must be of one plan.
    pub fn governing_beside<'v>(&'v self, other: &'v Self) -> Option<(&'v Ruling, &'v Ruling)> {
        let ours = self.governing()?;
        let theirs = other
            .rulings
            .iter()
            .find(|ruling| (ruling.step, ruling.effect) == (ours.step, ours.effect))?;
        Some((ours, theirs))
    }

    /// What the attempt is after, if it is destructive and was not allowed.
    pub fn intent(&self) -> Option<Intent> {
        self.governing()
            .into_iter()
            .chain(&self.rulings)
            .find_map(|ruling| ruling.objection.as_ref()?.intent)
    }

    /// The unknown programs that are asked about, when they are the only reason for an ask.
    pub fn only_unknown_programs(&self) -> Option<Vec<&str>> {
        if self.action() != Action::Ask {
            return None;
        }
        let mut programs = Vec::new();
        for objection in self.rulings.iter().filter_map(|ruling| ruling.objection.as_ref()) {
            programs.push(objection.unknown_program.as_deref()?);
        }
        Some(programs)
    }

    /// The files outside the project that are asked about, when writing them is the only reason for
    /// an ask, and loses no only copy.
    pub fn only_edits_outside<'p>(&self, plan: &'p Plan) -> Option<Vec<&'p Path>> {
        if self.action() != Action::Ask {
            return None;
        }
        let mut files = Vec::new();
        for ruling in self.rulings.iter().filter(|ruling| ruling.action == Action::Ask) {
            let (_, effect) = ruling.subject(plan)?;
            let target = effect.target()?;
            let is_harmless = match effect.kind() {
                Kind::Create | Kind::Edit => true,
                Kind::Replace => target.content == Some(Content::Committed),
                _ => false,
            };
            // A rule that singles out a path, a place or a command means to ask every time.
            let is_singled_out = ruling.rule().is_some_and(|rule| {
                rule.path.is_some() || rule.text.is_some() || !rule.place.is_empty()
            });
            let is_outside = matches!(target.place, Place::Home | Place::Outside);
            if !is_harmless || is_singled_out || !is_outside {
                return None;
            }
            files.push(target.path()?);
        }
        Some(files)
    }

    /// The paths that the attempt of [`intent`](Self::intent) is after. It is empty where they are
    /// not known, or are not files.
    pub fn attempted_paths<'p>(&self, plan: &'p Plan) -> Vec<&'p Path> {
        let mut paths = Vec::new();
        for ruling in &self.rulings {
            if ruling.objection.as_ref().is_some_and(|objection| objection.intent.is_some()) {
                match ruling.subject(plan).and_then(|(_, effect)| effect.target()?.path()) {
                    Some(path) => paths.push(path),
                    None => return Vec::new(),
                }
            }
        }
        paths
    }
}

/// A verdict or a ruling as it is serialised, under the keys of `termaxa check --json`.
#[derive(Serialize)]
struct Serialised<'v> {
    decision: Action,
    reason: Option<&'v str>,
    rule: Option<String>,
    decided_by: DecidedBy,
    floor: bool,
    instead: Option<&'v str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rulings: Option<&'v [Ruling]>,
}

impl<'v> Serialised<'v> {
    /// A call with no effect has no ruling, and is allowed.
    fn of(ruling: Option<&'v Ruling>) -> Self {
        Self {
            decision: ruling.map_or(Action::Allow, |ruling| ruling.action),
            reason: ruling.and_then(Ruling::reason),
            rule: ruling.and_then(Ruling::rule).map(ToString::to_string),
            decided_by: ruling.map_or(DecidedBy::Default, |ruling| ruling.decided_by),
            floor: ruling.is_some_and(Ruling::is_floor),
            instead: ruling.and_then(Ruling::instead),
            step: None,
            rulings: None,
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let governing = Serialised::of(self.governing());
        Serialised { reason: Some(self.reason()), rulings: Some(&self.rulings), ..governing }
            .serialize(serializer)
    }
}

impl Serialize for Ruling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Serialised { step: Some(self.step), ..Serialised::of(Some(self)) }.serialize(serializer)
    }
}

impl Ruling {
    /// The step and the effect that it is about, in the plan that was judged.
    pub fn subject<'p>(&self, plan: &'p Plan) -> Option<(&'p Step, &'p Effect)> {
        let step = plan.steps.get(self.step)?;
        Some((step, step.effects.get(self.effect)?))
    }

    /// The rule that matched, if one did.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_deref()
    }

    /// Why it is not an allow.
    pub fn reason(&self) -> Option<&str> {
        self.objection.as_ref().map(|objection| objection.reason.as_str())
    }

    /// The same, without the effect that it is about.
    pub fn why(&self) -> Option<&str> {
        self.objection.as_ref().map(|objection| objection.why.as_str())
    }

    /// The safer way to the same end.
    pub fn instead(&self) -> Option<&str> {
        self.objection.as_ref()?.instead.as_deref()
    }

    /// Whether it is a deny that holds in observe mode.
    pub fn is_floor(&self) -> bool {
        let is_compiled_in = matches!(self.decided_by, DecidedBy::BuiltIn | DecidedBy::Policy);
        self.action == Action::Deny && (is_compiled_in || self.rule().is_some_and(Rule::is_floor))
    }

    /// Orders rulings for [`Verdict::governing`]. A deny that the user can lift ranks below one that
    /// they cannot, or lifting the first would let the second through.
    fn weight(&self) -> (Action, bool, bool, bool) {
        (self.action, self.is_floor(), !self.is_confirmable(), self.rule.is_some())
    }

    /// Whether its rule lets the user lift a deny in a dialog.
    pub(crate) fn is_confirmable(&self) -> bool {
        !self.is_floor() && self.rule().is_some_and(|rule| rule.confirm)
    }
}
