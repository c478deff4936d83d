//! The spellings of a step that `match` rules see.

use enumset::EnumSet;
use termaxa_parse::{Kind, Manner, Plan, Step, Via};

/// One step's text, every way that it can fairly be written.
pub(super) struct Readings {
    /// Seen by every rule.
    pub(super) plain: Vec<String>,
    /// The program by its usual name. Only a deny sees it: `./ls` may be anything.
    pub(super) by_name: Option<String>,
    /// With its quoted phrases left out, when they are only data. A leading `*` sees only this.
    pub(super) without_data: Option<String>,
    /// The ways by which the step itself is reached.
    pub(super) via: EnumSet<Via>,
    /// Whether it only starts other steps, or only assigns.
    pub(super) is_scaffolding: bool,
}

pub(super) fn of_plan(plan: &Plan) -> Vec<Readings> {
    let mut all: Vec<Readings> = Vec::with_capacity(plan.steps.len());
    for step in &plan.steps {
        let mut readings = of_step(step);
        if let Some((parent, link)) =
            step.parent.and_then(|(index, link)| Some((all.get_mut(index)?, link)))
        {
            readings.via = parent.via | link;
            parent.is_scaffolding |= link != Via::Substitution;
        }
        all.push(readings);
    }
    all
}

fn of_step(step: &Step) -> Readings {
    let words: Vec<_> = step.words.iter().map(ToString::to_string).collect();
    let mut plain = vec![step.text.clone(), words.join(" ")];
    plain.extend(step.spellings.iter().cloned());
    let is_rm_rf = step.program.as_deref() == Some("rm")
        && step
            .effects
            .iter()
            .any(|effect| effect.manner.is_superset(Manner::Recursive | Manner::Forced));
    if is_rm_rf {
        let operands = words.iter().skip(1).filter(|word| !word.starts_with('-'));
        plain.push(operands.fold("rm -rf".to_owned(), |text, operand| text + " " + operand));
    }
    plain.retain(|text| !text.is_empty());
    plain.dedup();

    let renamed = step
        .program
        .as_ref()
        .filter(|program| words.first().is_some_and(|first| first != *program));
    let takes_only_data = Kind::Nothing | Kind::Read | Kind::Create | Kind::Edit | Kind::GitLocal;
    let is_phrase = |word: &&String| word.contains(char::is_whitespace);
    let has_data = words.iter().any(|word| is_phrase(&word))
        && step.effects.iter().all(|effect| takes_only_data.contains(effect.kind()));
    Readings {
        by_name: renamed.map(|program| format!("{program} {}", words[1..].join(" "))),
        without_data: has_data.then(|| {
            words.iter().filter(|word| !is_phrase(word)).cloned().collect::<Vec<_>>().join(" ")
        }),
        via: EnumSet::empty(),
        is_scaffolding: words.is_empty(),
        plain,
    }
}
