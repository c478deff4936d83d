//! Leaves a command's options out, so that a rule against `git push origin main*` holds for
//! `git push -q origin main`. Those that a rule names are moved to where it has them, so that
//! `git push --force*` holds for `git push origin --force`.

use termaxa_parse::Step;
use termaxa_parse::text::matches_wildcard;

/// A rule is about the start of a command, so later words are left out.
pub(super) const MOST_WORDS: usize = 64;
/// Each word that may be an option's value doubles the spellings. Later ones count as operands.
const MOST_DOUBTS: usize = 6;
/// With one of these, it is no longer the command that the rule is about.
const DISARMING: [&str; 3] = ["--dry-run", "--help", "--version"];
/// An option after the first operand of one of these belongs to a script or to a subcommand.
const OPTIONS_COME_FIRST: [&str; 12] =
    ["git", "python", "node", "ruby", "perl", "php", "java", "sh", "bash", "zsh", "sudo", "env"];

/// The texts of `step` without the options that `pattern` does not name. An option may take the
/// next word with it, so there may be several. There are none if no option is left out or moved.
pub(super) fn without_unnamed(step: &Step, words: &[String], pattern: &str) -> Vec<String> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let arguments = &arguments[..arguments.len().min(MOST_WORDS)];
    let is_left_out: Vec<bool> =
        arguments.iter().map(|word| is_option(word) && !is_named(word, pattern)).collect();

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

    readings.retain(|reading| has_a_possible_subcommand(step, reading));

    let mut programs = vec![program];
    programs.extend(step.program.as_ref().filter(|usual_name| *usual_name != program));
    let mut texts = Vec::new();
    for reading in &readings {
        for program in &programs {
            let words = [&[program.as_str()], &reading[..]].concat();
            if is_left_out.contains(&true) {
                texts.push(words.join(" "));
            }
            texts.extend(in_order_of(pattern, step, &words));
        }
    }
    texts
}

/// The text of `words` with each option where `pattern` has it, if they hold all of its options.
fn in_order_of(pattern: &str, step: &Step, words: &[&str]) -> Option<String> {
    let pattern = pattern.to_lowercase();
    let pieces: Vec<&str> = pattern.split_whitespace().collect();
    let first_option = pieces.iter().position(|piece| is_option(piece))?;
    let is_disarmed = words.iter().any(|word| DISARMING.contains(word) && !pattern.contains(word));
    let has_fixed_place = first_option == 1
        && !pattern.starts_with('*')
        && step.program.as_deref().is_some_and(|name| OPTIONS_COME_FIRST.contains(&name));
    if is_disarmed || has_fixed_place || pieces.contains(&"--") {
        return None;
    }

    // The options are taken out first, each with its value if the pattern spells that out.
    let mut rest = words.to_vec();
    let mut places: Vec<Option<&str>> = vec![None; pieces.len()];
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_option(piece)) {
        let mut options = rest.iter().take_while(|word| **word != "--");
        let at = options.position(|word| fits(piece, word))?;
        places[index] = Some(rest.remove(at));
        if let (Some(next), Some(value)) = (pieces.get(index + 1), rest.get(at))
            && !next.starts_with(['-', '*'])
            && fits(next, value)
        {
            places[index + 1] = Some(rest.remove(at));
        }
    }

    let mut ordered = Vec::new();
    let mut rest = rest.into_iter();
    for (piece, place) in pieces.iter().zip(places) {
        if let Some(word) = place {
            ordered.push(word);
            continue;
        }
        // A piece that starts with `*` may stand for several words.
        for word in rest.by_ref() {
            ordered.push(word);
            if !piece.starts_with('*') || fits(piece, word) {
                break;
            }
        }
    }
    ordered.extend(rest);
    Some(ordered.join(" "))
}

/// Whether a word matches one word of a pattern, which is in lower case.
fn fits(piece: &str, word: &str) -> bool {
    matches_wildcard(piece, &word.to_lowercase())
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
