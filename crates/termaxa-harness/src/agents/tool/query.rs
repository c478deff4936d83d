//! Whether a query is SQL, in a tool that does not say.

use termaxa_parse::text::listed;

/// Whether a query is SQL that changes something, as opposed to prose such as "create a summary".
pub(super) fn looks_like_sql(text: &str) -> bool {
    let text = text.trim_start().to_ascii_lowercase();
    let words: Vec<_> = text.split_whitespace().collect();
    let starts =
        "select with insert update delete drop truncate alter create merge begin begin; set";
    let starts_well =
        text.starts_with(['-', '/']) || words.first().is_some_and(|first| listed(starts, first));
    starts_well
        && !is_a_sentence(&words)
        && words.windows(2).any(|pair| changes_data(pair[0], pair[1]))
}

fn changes_data(word: &str, next: &str) -> bool {
    match word.trim_start_matches('(') {
        "insert" | "merge" => next == "into",
        "delete" => next == "from",
        "drop" | "alter" | "create" => {
            listed("table database schema view index materialized function type or", next)
        }
        "truncate" => true,
        _ => next == "set",
    }
}

/// Whether the words only start as SQL does, and go on as in "truncate text with ellipsis".
fn is_a_sentence(words: &[&str]) -> bool {
    let ([_, "from", rest @ ..] | ["truncate", rest @ ..]) = words else { return false };
    let keywords = "where using returning limit order as only table cascade restrict identity";
    let is_prose = |word: &&str| word.chars().all(char::is_alphabetic) && !listed(keywords, word);
    rest.len() > 2 && rest.iter().all(is_prose)
}
