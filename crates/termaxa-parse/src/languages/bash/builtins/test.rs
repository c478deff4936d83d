//! `test`, `[` and `[[`. A test on known text is decided, so that the branch it rules out is not read.

use crate::languages::bash::Shell;
use crate::languages::bash::state::Status;
use crate::languages::bash::syntax::Token;
use crate::model::word::{HOLE, is_hole};
use crate::text::listed;
use crate::{Entry, Word};

const NUMERIC: &str = "-eq -ne -lt -le -gt -ge";

pub(super) fn test(shell: &mut Shell<'_, '_>, name: &str, args: &[Word]) -> Status {
    let texts: Vec<_> = args.iter().map(Word::text).collect();
    match texts.strip_suffix(&["]"]) {
        _ if name == "test" => decide(shell, &texts),
        Some(texts) => decide(shell, texts),
        None => Status::Either,
    }
}

pub(in crate::languages::bash) fn extended_test(
    shell: &mut Shell<'_, '_>,
    tokens: &[Token],
) -> Status {
    let any = tokens.split(|token| token.bare() == Some("||")).map(|all| {
        let all =
            all.split(|token| token.bare() == Some("&&")).map(|term| not(term_status(shell, term)));
        not(all.fold(Status::Certain(false), or))
    });
    let status = any.fold(Status::Certain(false), or);
    if tokens.iter().any(|token| token.bare() == Some("(")) { Status::Either } else { status }
}

fn term_status(shell: &mut Shell<'_, '_>, tokens: &[Token]) -> Status {
    if let [subject, operator, pattern] = tokens
        && let Some(operator @ ("=" | "==" | "!=")) = operator.bare()
    {
        let subject = shell.joined(&subject.parts).text;
        let status = shell.matches(&subject, std::slice::from_ref(pattern));
        return if operator == "!=" { not(status) } else { status };
    }
    let texts: Vec<_> = tokens.iter().map(|token| shell.joined(&token.parts).text).collect();
    if texts.iter().any(|text| listed(NUMERIC, text) || text == "-v") {
        texts.iter().for_each(|text| shell.forget_assigned(text));
    }
    if texts.iter().any(|text| text == "=~") {
        shell.state.restore("BASH_REMATCH", None);
    }
    decide(shell, &texts.iter().map(String::as_str).collect::<Vec<_>>())
}

fn decide(shell: &mut Shell<'_, '_>, texts: &[&str]) -> Status {
    let is_known = !texts.iter().any(|text| text.contains(is_hole));
    match *texts {
        [left, "=" | "==", right] if is_known => Status::Certain(left == right),
        [left, "!=", right] if is_known => Status::Certain(left != right),
        [left, operator, right] if listed(NUMERIC, operator) => {
            compare(left, operator, right).map_or(Status::Either, Status::Certain)
        }
        ["!", ref rest @ ..] if (1..4).contains(&rest.len()) => not(decide(shell, rest)),
        ["-z", text] => not(is_filled(text)),
        ["-n", text] | [text] => is_filled(text),
        // A missing file decides nothing, because code that was not read may create it.
        [operator @ ("-e" | "-d" | "-f"), path] => {
            match (operator, shell.reader.entry(&Word::new(path))) {
                _ if path.is_empty() => Status::Certain(false),
                _ if shell.reader.was_removed(&Word::new(path)) => Status::Either,
                ("-e", Some(_))
                | ("-d", Some(Entry::Directory))
                | ("-f", Some(Entry::File { .. })) => {
                    shell.found_file = shell.reader.path(&Word::new(path));
                    Status::Likely(true)
                }
                _ => Status::Either,
            }
        }
        _ => Status::Either,
    }
}

fn is_filled(text: &str) -> Status {
    if text.starts_with(HOLE) { Status::Either } else { Status::Certain(!text.is_empty()) }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    let number =
        |text: &str| text.parse::<i64>().ok().filter(|_| text == "0" || !text.starts_with('0'));
    let order = number(left)?.cmp(&number(right)?);
    Some(match operator {
        "-eq" => order.is_eq(),
        "-ne" => order.is_ne(),
        "-lt" => order.is_lt(),
        "-le" => order.is_le(),
        "-gt" => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn not(status: Status) -> Status {
    match status {
        Status::Either => Status::Either,
        Status::Likely(is) => Status::Likely(!is),
        Status::Certain(is) => Status::Certain(!is),
    }
}

fn or(left: Status, right: Status) -> Status {
    match (left, right) {
        (Status::Certain(false), other) | (other, Status::Certain(false)) => other,
        (Status::Certain(true), _) | (_, Status::Certain(true)) => Status::Certain(true),
        _ => Status::Either,
    }
}
