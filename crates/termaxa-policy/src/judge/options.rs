//! Leaves a command's options out, so that a rule against `git push origin main*` holds for
//! `git push -q origin main`.

use termaxa_parse::Step;

/// A rule is about the start of a command, so later words are left out.
pub(super) const MOST_WORDS: usize = 64;
/// Each word that may be an option's value doubles the spellings. Later ones count as operands.
const MOST_DOUBTS: usize = 6;
/// With one of these, it is no longer the command that the rule is about.
const DISARMING: [&str; 3] = ["--dry-run", "--help", "--version"];

/// The texts of `step` without the options that `pattern` does not name. An option may take the
/// next word with it, so there may be several. There are none if no option is left out.
pub(super) fn without_unnamed(step: &Step, words: &[String], pattern: &str) -> Vec<String> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let arguments = &arguments[..arguments.len().min(MOST_WORDS)];
    let is_left_out: Vec<bool> =
        arguments.iter().map(|word| is_option(word) && !is_named(word, pattern)).collect();
    if !is_left_out.contains(&true) {
        return Vec::new();
    }

    let last_kept = is_left_out.iter().rposition(|left_out| !left_out);
    let mut readings: Vec<Vec<&str>> = vec![Vec::new()];
    let mut doubts = 0;
    for (index, word) in arguments.iter().enumerate() {
        if is_left_out[index] {
            continue;
        }
        let follows_option =
            index > 0 && is_left_out[index - 1] && may_take_value(&arguments[index - 1]);
        // Without its last word, `npm install -D left-pad` would be a plain `npm install`.
        let may_be_value = follows_option && !is_option(word) && Some(index) != last_kept;
        let mut as_value = Vec::new();
        if may_be_value && doubts < MOST_DOUBTS {
            doubts += 1;
            as_value = readings.clone();
        }
        for reading in &mut readings {
            reading.push(word);
        }
        readings.append(&mut as_value);
    }

    let mut texts = Vec::new();
    for reading in readings.iter().filter(|reading| has_a_possible_subcommand(step, reading)) {
        texts.push(format!("{program} {}", reading.join(" ")));
        if let Some(usual_name) = &step.program
            && usual_name != program
        {
            texts.push(format!("{usual_name} {}", reading.join(" ")));
        }
    }
    texts
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

fn may_take_value(option: &str) -> bool {
    option != "--" && !option.contains('=')
}

fn is_named(option: &str, pattern: &str) -> bool {
    let option = option.to_lowercase();
    DISARMING.contains(&option.as_str())
        || pattern.to_lowercase().split([' ', '*']).any(|piece| match piece {
            "-" | "--" => option == piece,
            _ => piece.starts_with('-') && option.starts_with(piece),
        })
}

/// The reader knows which leading options take a value, as in `make -C ship build`.
fn has_a_possible_subcommand(step: &Step, arguments: &[&str]) -> bool {
    let Some(&first) = arguments.first() else { return true };
    let is_as_written = step.words.get(1).and_then(|word| word.known()) == Some(first);
    is_as_written
        || is_option(first)
        || step.bare_arguments.is_empty()
        || step.bare_arguments.iter().any(|bare| bare.split(' ').next() == Some(first))
}
