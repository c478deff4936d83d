//! The spellings of a step that `match` rules see.

use enumset::EnumSet;
use termaxa_parse::{Anchors, Kind, Manner, Plan, Step, Via};

use super::options;

/// One step's text, every way that it can fairly be written.
pub(super) struct Spellings {
    /// As written, after expansion, and as its program respells it. Every rule sees these.
    pub(super) plain: Vec<String>,
    /// With `~` for the home, if it names a path in there.
    pub(super) with_tildes: Option<String>,
    /// With `.` for the project too, if it names a path in there in full.
    pub(super) with_dots: Option<String>,
    /// With `rm` for `/bin/rm`. Only a deny sees this, because `./ls` may be anything.
    pub(super) by_usual_name: Option<String>,
    /// Its words after expansion.
    words: Vec<String>,
    /// Where among those a command that it runs begins, as `node` does in `docker run IMAGE node -v`.
    inner_start: Option<usize>,
    /// Its first words and its program's usual name in lower case, if it has an option.
    searchable: Option<String>,
    /// With its quoted phrases left out, when they are only data.
    pub(super) without_data: Option<String>,
    /// The ways by which the step itself is reached.
    pub(super) via: EnumSet<Via>,
    /// Whether it starts other steps, or only assigns.
    pub(super) is_scaffolding: bool,
}

impl Spellings {
    /// Those without the options that `pattern` does not name. They can only bring an ask or a deny.
    pub(super) fn without_options(&self, step: &Step, pattern: &str) -> Vec<String> {
        let Some(searchable) = &self.searchable else { return Vec::new() };
        // Most patterns are about another command, and leaving words out cannot make those match.
        if !pattern.to_lowercase().split([' ', '*']).all(|piece| searchable.contains(piece)) {
            return Vec::new();
        }
        if pattern.starts_with('*')
            && let Some(without_data) = &self.without_data
        {
            let words: Vec<_> = without_data.split(' ').map(str::to_owned).collect();
            return options::without_unnamed(step, &words, pattern);
        }
        let mut texts = options::without_unnamed(step, &self.words_for(pattern), pattern);
        texts.extend(without_leading_options(step, &self.words));
        texts
    }

    /// Its words, less the options of a command that it runs, unless `pattern` names that command.
    fn words_for(&self, pattern: &str) -> Vec<String> {
        let Some(start) = self.inner_start else { return self.words.clone() };
        let (own, inner) = self.words.split_at(start);
        let names_inner = pattern.to_lowercase().contains(&inner[0].to_lowercase());
        let mut words = own.to_vec();
        words.extend(inner.iter().filter(|word| names_inner || !word.starts_with('-')).cloned());
        words
    }
}

/// The spellings of each step, in the plan's order.
pub(super) fn of_plan(plan: &Plan) -> Vec<Spellings> {
    let mut all: Vec<Spellings> = Vec::with_capacity(plan.steps.len());
    for step in &plan.steps {
        let mut spellings = of_step(step, &plan.anchors);
        if let Some((index, link)) = step.parent
            && let Some(parent) = all.get_mut(index)
        {
            spellings.via = parent.via | link;
            // `ls $(pwd)` holds another step, but is a command of its own.
            if link != Via::Substitution {
                parent.is_scaffolding = true;
                if !spellings.words.is_empty() && parent.words.ends_with(&spellings.words) {
                    parent.inner_start = Some(parent.words.len() - spellings.words.len());
                }
            }
        }
        all.push(spellings);
    }
    all
}

/// Every text of a plan with which a pattern's start is compared.
pub(crate) fn all_texts(plan: &Plan) -> Vec<String> {
    let mut texts = Vec::new();
    for (step, spellings) in plan.steps.iter().zip(of_plan(plan)) {
        texts.extend(spellings.without_options(step, ""));
        texts.extend(spellings.plain);
        texts.extend(spellings.with_tildes);
        texts.extend(spellings.with_dots);
        texts.extend(spellings.by_usual_name);
    }
    texts
}

/// A step's words with `.` for the project and `~` for the home, as a shared rule must spell them.
pub(crate) fn portable(step: &Step, anchors: &Anchors) -> String {
    let words: Vec<_> =
        step.words.iter().map(|word| anchors.portable_word(&word.to_string())).collect();
    words.join(" ")
}

fn with_tildes(step: &Step, anchors: &Anchors) -> String {
    let words: Vec<_> =
        step.words.iter().map(|word| anchors.with_tilde(&word.to_string())).collect();
    words.join(" ")
}

fn of_step(step: &Step, anchors: &Anchors) -> Spellings {
    let words: Vec<_> = step.words.iter().map(ToString::to_string).collect();
    let mut plain = vec![step.text.clone(), words.join(" ")];
    plain.extend(step.spellings.iter().cloned());
    plain.extend(as_rm_rf(step, &words));
    plain.retain(|text| !text.is_empty());
    plain.dedup();
    let with_tildes = with_tildes(step, anchors);
    Spellings {
        plain,
        with_dots: Some(portable(step, anchors)).filter(|text| *text != with_tildes),
        with_tildes: Some(with_tildes).filter(|text| text.contains('~')),
        by_usual_name: by_usual_name(step, &words),
        searchable: searchable(step, &words),
        without_data: without_data(step, &words),
        inner_start: None,
        via: EnumSet::empty(),
        is_scaffolding: words.is_empty(),
        words,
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

fn searchable(step: &Step, words: &[String]) -> Option<String> {
    let words = &words[..words.len().min(1 + options::MOST_WORDS)];
    if step.bare_arguments.is_empty() && !words.iter().any(|word| word.starts_with('-')) {
        return None;
    }
    let usual_name = step.program.as_deref().unwrap_or_default();
    Some(format!("{usual_name} {}", words.join(" ")).to_lowercase())
}

fn without_leading_options(step: &Step, words: &[String]) -> Vec<String> {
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
