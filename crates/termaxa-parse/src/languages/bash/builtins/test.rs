//! `test`, `[` and `[[`. A test on known text is decided, so that the branch it rules out is not
//! read.

use crate::languages::bash::Shell;
use crate::languages::bash::outcome::{Outcome, Status};
use crate::languages::bash::syntax::Token;
use crate::model::word::{HOLE, is_hole};
use crate::text::listed;
use crate::{Entry, Word};

const NUMERIC_OPERATORS: &str = "-eq -ne -lt -le -gt -ge";

impl Shell<'_, '_> {
    /// Reads `test` or `[`.
    pub(super) fn test(&mut self, name: &str, args: &[Word]) -> Outcome {
        let texts: Vec<_> = args.iter().map(Word::text).collect();
        let status = match (name, &texts[..]) {
            ("test", texts) | (_, [texts @ .., "]"]) => self.decide(texts),
            _ => Status::Either,
        };
        self.end_test(status)
    }

    /// Reads what is inside `[[ … ]]`.
    pub(crate) fn extended_test(&mut self, tokens: &[Token]) -> Status {
        let mut any = Status::Fails;
        for alternative in tokens.split(|token| token.bare() == Some("||")) {
            let mut all = Status::Succeeds;
            for term in alternative.split(|token| token.bare() == Some("&&")) {
                all = all.and(self.extended_term(term));
            }
            any = any.or(all);
        }
        // Brackets regroup the terms, which were still worth reading for their substitutions.
        let has_brackets = tokens.iter().any(|token| token.bare() == Some("("));
        if has_brackets { Status::Either } else { any }
    }

    fn extended_term(&mut self, tokens: &[Token]) -> Status {
        if let [subject, operator, pattern] = tokens
            && let Some(operator @ ("=" | "==" | "!=")) = operator.bare()
        {
            let subject = self.joined(&subject.parts).text;
            let status = self.matches(&subject, std::slice::from_ref(pattern));
            return if operator == "!=" { status.negated() } else { status };
        }
        let texts: Vec<_> = tokens.iter().map(|token| self.joined(&token.parts).text).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        // These operators evaluate their operands as arithmetic.
        if texts.iter().any(|&text| listed(NUMERIC_OPERATORS, text) || text == "-v") {
            for text in &texts {
                self.read_expression(text);
            }
        }
        if texts.contains(&"=~") {
            self.state.forget("BASH_REMATCH");
        }
        self.decide(&texts)
    }

    fn decide(&mut self, texts: &[&str]) -> Status {
        let is_known = !texts.iter().any(|text| text.contains(is_hole));
        match *texts {
            [left, "=" | "==", right] if is_known => Status::certain(left == right),
            [left, "!=", right] if is_known => Status::certain(left != right),
            [left, operator, right] if listed(NUMERIC_OPERATORS, operator) => {
                compare(left, operator, right)
            }
            ["!", ref rest @ ..] if (1..=3).contains(&rest.len()) => self.decide(rest).negated(),
            ["-z", text] => test_not_empty(text).negated(),
            ["-n", text] | [text] => test_not_empty(text),
            [operator @ ("-e" | "-d" | "-f"), path] => self.test_file(operator, &Word::new(path)),
            _ => Status::Either,
        }
    }

    fn test_file(&mut self, operator: &str, path: &Word) -> Status {
        if path.text().is_empty() {
            return Status::Fails;
        }
        let is_found = matches!(
            (operator, self.reader.entry(path)),
            ("-e", Some(_)) | ("-d", Some(Entry::Directory)) | ("-f", Some(Entry::File { .. }))
        );
        // A missing file decides nothing, because code that was not read may create it.
        if !is_found || self.reader.was_removed(path) {
            return Status::Either;
        }
        self.found_file = self.reader.path(path);
        Status::LikelySucceeds
    }
}

fn test_not_empty(text: &str) -> Status {
    if text.starts_with(HOLE) { Status::Either } else { Status::certain(!text.is_empty()) }
}

fn compare(left: &str, operator: &str, right: &str) -> Status {
    let (Some(left), Some(right)) = (decimal(left), decimal(right)) else { return Status::Either };
    Status::certain(match operator {
        "-eq" => left == right,
        "-ne" => left != right,
        "-lt" => left < right,
        "-le" => left <= right,
        "-gt" => left > right,
        _ => left >= right,
    })
}

/// A number with a leading zero is left undecided: it is octal to `[[` and decimal to `[`.
fn decimal(text: &str) -> Option<i64> {
    if text.starts_with('0') && text != "0" {
        return None;
    }
    text.parse().ok()
}
