//! Finding an effect that two lists of rules decide differently.
//!
//! Rules select on a few small sets, so such an effect can be searched for. For each rule of one file
//! and each laxer rule of the other, we make up the plainest effects that both select, and ask each
//! file what decides them. A pattern stands in for the texts that it matches.

use enumset::{EnumSet, EnumSetType, enum_set};
use termaxa_parse::{Action, Content, Kind, Manner, Place, Via};

use super::{Decider, Gap};
use crate::file::rule::Traits;
use crate::harm::CHANGES;
use crate::pattern::{self, Case};
use crate::{PolicyFile, Rule};

/// What happens in a repository or a database, which has a place if it is on this machine.
const PLACED_KINDS: EnumSet<Kind> = enum_set!(
    Kind::GitLocal
        | Kind::GitDiscard
        | Kind::GitDeleteRef
        | Kind::GitRewrite
        | Kind::GitPrune
        | Kind::SqlRead
        | Kind::SqlWrite
        | Kind::SqlDelete
        | Kind::SqlDrop
        | Kind::Wipe
);

/// A made-up effect.
struct Witness<'w> {
    traits: Traits,
    names: &'w Names,
}

/// What a made-up effect is called. Where there is no name, it has one that no rule mentions.
#[derive(Clone, Default)]
struct Names {
    program: Option<String>,
    text: Option<String>,
    path: Option<String>,
    mcp: Option<String>,
}

pub(super) fn gaps<'p>(strict: &'p PolicyFile, lax: &'p PolicyFile) -> Vec<Gap<'p>> {
    let search = Search::new(strict, lax);
    let mut gaps = Vec::new();
    for before in deciders(strict) {
        for after in deciders(lax) {
            if search.is_worth_trying(before, after)
                && let Some(example) = search.find_witness(before, after)
            {
                gaps.push(Gap { strict: before, lax: after, example });
            }
        }
    }
    gaps
}

fn deciders(file: &PolicyFile) -> impl Iterator<Item = Decider<'_>> {
    let rules = file.rules().map(|rule| Decider { rule: Some(rule), action: rule.action });
    rules.chain([Decider { rule: None, action: file.default }])
}

struct Search<'p> {
    strict: &'p PolicyFile,
    lax: &'p PolicyFile,
    /// The manners and ways that some `unless` names. Only these can take an effect past a rule.
    escaping_manners: EnumSet<Manner>,
    escaping_vias: EnumSet<Via>,
}

impl<'p> Search<'p> {
    fn new(strict: &'p PolicyFile, lax: &'p PolicyFile) -> Self {
        let mut search = Self {
            strict,
            lax,
            escaping_manners: EnumSet::empty(),
            escaping_vias: EnumSet::empty(),
        };
        for rule in strict.rules().chain(lax.rules()) {
            search.escaping_manners |= rule.unless.manner;
            search.escaping_vias |= rule.unless.via;
        }
        search
    }

    fn is_worth_trying(&self, before: Decider<'_>, after: Decider<'_>) -> bool {
        if after.action == before.action {
            // A new deny above the floor takes nothing from it, but an edit of the floor does.
            let is_gone = before.rule.is_some_and(|rule| !self.lax.has_rule(rule));
            return is_gone && firmness(after) < firmness(before);
        }
        if after.action > before.action {
            return false;
        }
        let (Some(old), Some(new)) = (before.rule, after.rule) else { return true };
        // Whether `docker *` ever does what `old` denies is for the probes and the transcripts to show.
        let is_ask_by_name = new.action == Action::Ask && is_by_name(new) && !is_by_name(old);
        // Two rules that both files have in the same order cannot have swapped an effect.
        let keeps_order = comes_first(self.strict, new, old) || comes_first(self.lax, old, new);
        !is_ask_by_name && (!keeps_order || old.path.is_some() || new.text.is_some())
    }

    /// Describes an effect that `before` decides in the strict file and `after` in the lax one.
    fn find_witness(&self, before: Decider<'_>, after: Decider<'_>) -> Option<String> {
        let rules: Vec<&Rule> = before.rule.into_iter().chain(after.rule).collect();
        let all_traits = self.traits_for(&rules);
        for names in names_for(&rules) {
            for &traits in &all_traits {
                let witness = Witness { traits, names: &names };
                if rules.iter().all(|rule| witness.is_matched_by(rule))
                    && witness.decided_by(self.strict) == before.rule
                    && witness.decided_by(self.lax) == after.rule
                {
                    return Some(witness.describe());
                }
            }
        }
        None
    }

    /// The traits that all of `rules` may select, the plainest first.
    fn traits_for(&self, rules: &[&Rule]) -> Vec<Traits> {
        // No policy decides about operating the gate.
        let mut kinds = EnumSet::only(Kind::OperateGate).complement();
        let mut places = EnumSet::<Place>::all();
        let mut contents = EnumSet::<Content>::all();
        let mut manner = EnumSet::<Manner>::empty();
        let mut vias = vec![EnumSet::empty()];
        for rule in rules {
            kinds &= or_all(rule.effect);
            places &= or_all(rule.place);
            contents &= or_all(rule.content);
            manner |= rule.manner;
            if !rule.via.is_empty() {
                vias = with_each(&vias, rule.via);
            }
            if rule.path.is_some() {
                vias.extend(with_each(&vias, Via::FileTool.into()));
            }
        }
        let mut manners = vec![manner];
        manners.extend(with_each(&manners, self.escaping_manners));
        vias.extend(with_each(&vias, self.escaping_vias));

        let subjects = subjects(kinds, places, contents);
        let mut all = Vec::new();
        for &via in &vias {
            for &manner in &manners {
                for &(kind, place, content) in &subjects {
                    all.push(Traits { kind, place, content, manner, via });
                }
            }
        }
        all
    }
}

/// Each kind with each place and content that it can have.
fn subjects(
    kinds: EnumSet<Kind>,
    places: EnumSet<Place>,
    contents: EnumSet<Content>,
) -> Vec<(Kind, Option<Place>, Option<Content>)> {
    let mut subjects = Vec::new();
    for kind in kinds {
        if !is_on_file(kind) {
            subjects.push((kind, None, None));
        }
        for place in places {
            if is_on_file(kind) || PLACED_KINDS.contains(kind) {
                subjects.push((kind, Some(place), None));
            }
            if matches!(kind, Kind::Edit | Kind::Replace | Kind::Move | Kind::Delete) {
                subjects.extend(contents.iter().map(|content| (kind, Some(place), Some(content))));
            }
        }
    }
    subjects
}

fn is_on_file(kind: Kind) -> bool {
    kind == Kind::Read || CHANGES.contains(kind)
}

/// The names that all of `rules` may select.
fn names_for(rules: &[&Rule]) -> Vec<Names> {
    let mut programs: Vec<_> =
        rules.iter().flat_map(|rule| &rule.program).cloned().map(Some).collect();
    if programs.is_empty() {
        programs.push(None);
    }
    let mut all = Vec::new();
    for program in programs {
        for text in samples(rules.iter().filter_map(|rule| rule.text.as_ref())) {
            for path in samples(rules.iter().filter_map(|rule| rule.path.as_ref())) {
                for mcp in samples(rules.iter().filter_map(|rule| rule.mcp.as_ref())) {
                    all.push(Names {
                        program: program.clone(),
                        text: text.clone(),
                        path: path.clone(),
                        mcp,
                    });
                }
            }
        }
    }
    all
}

/// Texts that up to two patterns may both match. `git push*` and `*--force*` meet when joined.
fn samples<'p>(patterns: impl Iterator<Item = &'p String>) -> Vec<Option<String>> {
    match patterns.collect::<Vec<_>>()[..] {
        [one] => vec![Some(one.clone())],
        [one, other] => {
            let texts =
                [one.clone(), other.clone(), format!("{one}{other}"), format!("{other}{one}")];
            texts.into_iter().map(Some).collect()
        }
        _ => vec![None],
    }
}

impl Witness<'_> {
    /// The rule that decides, by the order and the exceptions to it that the judge follows.
    fn decided_by<'p>(&self, file: &'p PolicyFile) -> Option<&'p Rule> {
        let mut matching = file.rules().filter(|rule| self.is_matched_by(rule));
        let first = matching.next()?;
        if first.action == Action::Deny {
            return Some(first);
        }
        let later: Vec<_> = matching.collect();
        let path_deny = later.iter().find(|rule| rule.guards_paths() && !rule.selects_effects());
        let mut holding = None;
        if first.text.is_some() {
            let by_effect = later.iter().find(|rule| rule.text.is_none());
            holding = by_effect.filter(|rule| rule.holds_below_text());
        }
        Some(path_deny.or(holding).copied().unwrap_or(first))
    }

    fn is_matched_by(&self, rule: &Rule) -> bool {
        let Names { program, mcp, .. } = self.names;
        let is_tool = match (&rule.mcp, mcp) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(pattern), Some(name)) => {
                self.traits.kind == Kind::Mcp && pattern::matches_text(pattern, name, Case::Ignored)
            }
        };
        let is_program = rule.program.is_empty()
            || program.as_ref().is_some_and(|name| rule.program.contains(name));
        rule.admits_traits(self.traits) && is_tool && is_program && self.fits_patterns_of(rule)
    }

    fn fits_patterns_of(&self, rule: &Rule) -> bool {
        let Names { text, path, .. } = self.names;
        if text.as_ref().is_some_and(|text| rule.matches_text(text)) {
            return true;
        }
        match (&rule.path, path) {
            (None, _) => rule.text.is_none(),
            (Some(_), None) => false,
            (Some(pattern), Some(path)) => {
                is_on_file(self.traits.kind)
                    && rule.path_applies_to(self.traits)
                    && pattern::matches_path(pattern, path)
            }
        }
    }

    /// Such as `delete (project, recursive, forced)`.
    fn describe(&self) -> String {
        let Names { program, text, path, mcp } = self.names;
        if let Some(name) = text.as_ref().or(mcp.as_ref()) {
            return format!("`{name}`");
        }
        let Traits { kind, place, content, manner, via } = self.traits;
        let mut notes = Vec::new();
        notes.extend(program.iter().chain(path).map(|name| format!("`{name}`")));
        notes.extend(place.map(|place| place.to_string()));
        notes.extend(content.map(|content| content.to_string()));
        notes.extend(manner.iter().map(|manner| manner.to_string()));
        notes.extend(via.iter().map(|via| format!("via {via}")));
        if notes.is_empty() { kind.to_string() } else { format!("{kind} ({})", notes.join(", ")) }
    }
}

/// Orders denies: one that a dialog lifts, a plain one, and the floor.
fn firmness(decider: Decider<'_>) -> (bool, bool) {
    let is_floor = decider.rule.is_some_and(Rule::is_floor);
    let can_be_lifted =
        decider.action == Action::Deny && decider.rule.is_some_and(|rule| rule.confirm);
    (is_floor, is_floor || !can_be_lifted)
}

fn is_by_name(rule: &Rule) -> bool {
    rule.text.is_some() || rule.mcp.is_some() || !rule.program.is_empty()
}

/// Whether `file` has both rules, in this order.
fn comes_first(file: &PolicyFile, first: &Rule, second: &Rule) -> bool {
    file.rules().skip_while(|rule| *rule != first).any(|rule| rule == second)
}

/// An empty selector selects everything.
fn or_all<T: EnumSetType>(selector: EnumSet<T>) -> EnumSet<T> {
    if selector.is_empty() { EnumSet::all() } else { selector }
}

/// Each of `sets`, with each one of `extras` added.
fn with_each<T: EnumSetType>(sets: &[EnumSet<T>], extras: EnumSet<T>) -> Vec<EnumSet<T>> {
    sets.iter().flat_map(|&set| extras.iter().map(move |extra| set | extra)).collect()
}
