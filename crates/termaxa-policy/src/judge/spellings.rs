//! The spellings of a step that `match` rules see.

use enumset::EnumSet;
use termaxa_parse::{Kind, Manner, Plan, Step, Via};

/// One step's text, every way that it can fairly be written.
pub(super) struct Spellings {
    /// As written, after expansion, and as its program respells it. Every rule sees these.
    pub(super) plain: Vec<String>,
    /// With `rm` for `/bin/rm`. Only a deny sees this, because `./ls` may be anything.
    pub(super) by_usual_name: Option<String>,
    /// Without the options before its subcommand. These can only bring an ask or a deny.
    pub(super) without_options: Vec<String>,
    /// With its quoted phrases left out, when they are only data.
    pub(super) without_data: Option<String>,
    /// The ways by which the step itself is reached.
    pub(super) via: EnumSet<Via>,
    /// Whether it starts other steps, or only assigns.
    pub(super) is_scaffolding: bool,
}

/// The spellings of each step, in the plan's order.
pub(super) fn of_plan(plan: &Plan) -> Vec<Spellings> {
    let mut all: Vec<Spellings> = Vec::with_capacity(plan.steps.len());
    for step in &plan.steps {
        let mut spellings = of_step(step);
        if let Some((index, link)) = step.parent
            && let Some(parent) = all.get_mut(index)
        {
            spellings.via = parent.via | link;
            // `ls $(pwd)` holds another step, but is a command of its own.
            if link != Via::Substitution {
                parent.is_scaffolding = true;
            }
        }
        all.push(spellings);
    }
    all
}

/// Every text of a plan with which a pattern's start is compared.
pub(crate) fn all_texts(plan: &Plan) -> Vec<String> {
    let mut texts = Vec::new();
    for spellings in of_plan(plan) {
        texts.extend(spellings.plain);
        texts.extend(spellings.by_usual_name);
        texts.extend(spellings.without_options);
    }
    texts
}

fn of_step(step: &Step) -> Spellings {
    let words: Vec<_> = step.words.iter().map(ToString::to_string).collect();
    let mut plain = vec![step.text.clone(), words.join(" ")];
    plain.extend(step.spellings.iter().cloned());
    plain.extend(as_rm_rf(step, &words));
    plain.retain(|text| !text.is_empty());
    plain.dedup();
    Spellings {
        plain,
        by_usual_name: by_usual_name(step, &words),
        without_options: without_options(step, &words),
        without_data: without_data(step, &words),
        via: EnumSet::empty(),
        is_scaffolding: words.is_empty(),
    }
}

/// People write rules against `rm -rf`, and mean `rm -f -r` and `rm --recursive --force` too.
fn as_rm_rf(step: &Step, words: &[String]) -> Option<String> {
    let recursive_and_forced = Manner::Recursive | Manner::Forced;
    let is_rm_rf = step.program.as_deref() == Some("rm")
        && step.effects.iter().any(|effect| effect.manner.is_superset(recursive_and_forced));
    if !is_rm_rf {
        return None;
    }
    let mut spelling = vec!["rm -rf"];
    spelling.extend(words.iter().skip(1).map(String::as_str).filter(|word| !word.starts_with('-')));
    Some(spelling.join(" "))
}

fn by_usual_name(step: &Step, words: &[String]) -> Option<String> {
    let program = step.program.as_ref()?;
    let (written, arguments) = words.split_first()?;
    if written == program { None } else { Some(format!("{program} {}", arguments.join(" "))) }
}

fn without_options(step: &Step, words: &[String]) -> Vec<String> {
    let mut spellings = Vec::new();
    for arguments in &step.bare_arguments {
        for program in words.first().into_iter().chain(&step.program) {
            spellings.push(format!("{program} {arguments}"));
        }
    }
    spellings.dedup();
    spellings
}

fn without_data(step: &Step, words: &[String]) -> Option<String> {
    // A step with any other effect may be running its phrase, as `psql -c` does.
    let inert = Kind::Nothing | Kind::Read | Kind::Create | Kind::Edit | Kind::GitLocal;
    if step.effects.iter().any(|effect| !inert.contains(effect.kind())) {
        return None;
    }
    let kept: Vec<_> = words
        .iter()
        .map(String::as_str)
        .filter(|word| !word.contains(char::is_whitespace))
        .collect();
    if kept.len() == words.len() { None } else { Some(kept.join(" ")) }
}
