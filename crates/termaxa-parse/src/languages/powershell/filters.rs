//! The conditions of `Where-Object` that go by a file's name.
//!
//! Objects are not modelled, and a listing lets a folder stand for all that is in it. So a filter
//! cannot be applied to what a listing gives. It is handed to the listing before it instead, as the
//! `-Include` or `-Exclude` that means the same.

use super::tree::{Element, Piece, Statement, Token, all_tokens};
use super::{PowerShell, aliases, items};
use crate::Word;
use crate::text::listed;

/// How many elements after a listing are looked at.
const MAX_FILTERS: usize = 6;

/// What a condition says about the names that it lets through. They are patterns with wildcards.
pub(super) enum NameFilter {
    Only(Vec<Word>),
    Except(Vec<Word>),
    /// It goes by something else, so any name may pass or not.
    Unknown,
}

impl NameFilter {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Only(names), _) | (_, Self::Only(names)) => Self::Only(names),
            (Self::Except(names), Self::Except(more)) => Self::Except([names, more].concat()),
            (Self::Unknown, other) | (other, Self::Unknown) => other,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Only(names), Self::Only(more)) => Self::Only([names, more].concat()),
            _ => Self::Unknown,
        }
    }
}

impl PowerShell<'_, '_> {
    /// What the `Where-Object`s at the start of the rest of a pipeline let through, if it has any.
    pub(super) fn name_filter(&self, later: &[Element<'_>]) -> Option<NameFilter> {
        let mut filters = Vec::new();
        for element in later.iter().take(MAX_FILTERS) {
            let Some((command, arguments)) = element.tokens.split_first() else { break };
            let arguments = match arguments {
                [name, rest @ ..] if listed("-filterscript -property", &name.keyword()) => rest,
                all => all,
            };
            match aliases::cmdlet(&command.keyword()).as_deref() {
                Some("where-object") => filters.push(self.condition(arguments)),
                Some("sort-object") => {}
                _ => break,
            }
        }
        filters.into_iter().reduce(NameFilter::and)
    }

    /// After `if ($file.Name -eq …)`, what is done to `$file` is done to only some of a listing.
    pub(super) fn narrow_by(&mut self, condition: &[Statement<'_>]) {
        for token in all_tokens(condition) {
            match token.pieces() {
                [Piece::Group(inner)] => self.narrow_by(inner),
                [Piece::Variable(name), Piece::Bare(member), ..] if is_about_name(member) => {
                    let name = if name == "psitem" { "_" } else { name };
                    if let Some(listing) = self.variables.remove(name) {
                        self.variables.insert(name.into(), items::narrowed(self.reader, listing));
                    }
                }
                _ => {}
            }
        }
    }

    /// PowerShell gives `-and` and `-or` the same precedence, and takes them from the left.
    fn condition(&self, tokens: &[Token<'_>]) -> NameFilter {
        let mut operators = tokens.iter().filter(|token| is_logical(token));
        let mut terms = tokens.split(is_logical).map(|term| self.term(term));
        let mut filter = terms.next().unwrap_or(NameFilter::Unknown);
        for term in terms {
            let is_and = operators.next().is_some_and(|operator| operator.keyword() == "-and");
            filter = if is_and { filter.and(term) } else { filter.or(term) };
        }
        filter
    }

    fn term(&self, tokens: &[Token<'_>]) -> NameFilter {
        match tokens {
            [only] => match only.pieces() {
                [Piece::Block(inner) | Piece::Group(inner)] => self.condition(sole_tokens(inner)),
                [Piece::Variable(item), Piece::Bare(member), Piece::Group(inner)]
                    if is_item(item) =>
                {
                    self.method_call(member, inner).unwrap_or(NameFilter::Unknown)
                }
                _ => NameFilter::Unknown,
            },
            [values @ .., operator, property]
                if listed("-contains -eq", &operator.keyword())
                    && property.keyword().is_empty()
                    && !property_name(property).is_empty() =>
            {
                self.comparison(property, "-in", values).unwrap_or(NameFilter::Unknown)
            }
            [property, operator, values @ ..] => {
                let filter = self.comparison(property, &operator.keyword(), values);
                filter.unwrap_or(NameFilter::Unknown)
            }
            [] => NameFilter::Unknown,
        }
    }

    /// Reads `$_.Name.EndsWith('.pyc')` and its like.
    fn method_call(&self, member: &str, arguments: &[Statement<'_>]) -> Option<NameFilter> {
        let [text] = &self.literals(sole_tokens(arguments))?[..] else { return None };
        if !is_name(text) || text.contains(['*', '?']) {
            return None;
        }
        let pattern = match member.to_lowercase().as_str() {
            ".name.endswith" | ".fullname.endswith" => format!("*{text}"),
            ".name.startswith" => format!("{text}*"),
            ".name.contains" => format!("*{text}*"),
            _ => return None,
        };
        Some(NameFilter::Only(vec![Word::new(pattern)]))
    }

    fn comparison(
        &self,
        property: &Token<'_>,
        operator: &str,
        values: &[Token<'_>],
    ) -> Option<NameFilter> {
        let property = property_name(property);
        let mut patterns = Vec::new();
        for text in self.literals(values)? {
            let wildcards = if operator.ends_with("match") {
                as_wildcards(&text)?
            } else if operator.ends_with("like") || !text.contains(['*', '?']) {
                vec![text]
            } else {
                return None;
            };
            for wildcard in wildcards {
                patterns.push(Word::new(name_pattern(&property, &wildcard)?));
            }
        }
        // A name may fit `*a*` though its extension does not, and must then not be left out.
        let is_exact = property != "extension" || patterns.iter().all(is_one_extension);
        if listed("-eq -ieq -ceq -like -ilike -clike -in -match -imatch -cmatch", operator) {
            Some(NameFilter::Only(patterns))
        } else if listed("-ne -ine -notlike -notin -notmatch", operator) && is_exact {
            Some(NameFilter::Except(patterns))
        } else {
            None
        }
    }

    /// The texts of a list, if all are known without running anything.
    fn literals(&self, tokens: &[Token<'_>]) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        for token in tokens.iter().filter(|token| !token.is_mark(",")) {
            let pieces = match token.pieces() {
                [Piece::Double(inner)] => inner,
                pieces => pieces,
            };
            match pieces {
                [Piece::Bare(text) | Piece::Quoted(text)] => texts.push(text.clone()),
                [Piece::Group(inner)] => texts.extend(self.literals(sole_tokens(inner))?),
                [Piece::Variable(name)] => {
                    for word in self.variables.get(name)? {
                        texts.push(word.known()?.to_owned());
                    }
                }
                _ => return None,
            }
        }
        let is_expression = tokens.iter().any(|token| token.keyword().starts_with(['-', '+']));
        if texts.is_empty() || is_expression { None } else { Some(texts) }
    }
}

/// The pattern for a file's name that means the same as `wildcard` does for one of its properties.
fn name_pattern(property: &str, wildcard: &str) -> Option<String> {
    let pattern = match property {
        "name" => wildcard.to_owned(),
        "extension" if !wildcard.is_empty() => format!("*{}", wildcard.trim_start_matches('*')),
        // A wildcard further on could stand for folders.
        "fullname" => match wildcard.strip_prefix('*')? {
            end if end.contains(['*', '?']) => return None,
            end => end.strip_prefix(['/', '\\']).unwrap_or(wildcard).to_owned(),
        },
        _ => return None,
    };
    if is_name(&pattern) { Some(pattern) } else { None }
}

/// Brackets are a class to `-like`, and not to a listing.
fn is_name(pattern: &str) -> bool {
    !pattern.is_empty() && !pattern.contains(['[', '/', '\\'])
}

/// The wildcards that match what a regular expression does, if it has only anchors, dots, escapes
/// and one set of alternatives, as in `^(bin|obj)$` or `\.pyc$`.
fn as_wildcards(regex: &str) -> Option<Vec<String>> {
    let (before, alternatives, after) = match regex.split_once('(') {
        Some((before, rest)) => {
            let (alternatives, after) = rest.split_once(')')?;
            (before, alternatives, after)
        }
        None => ("", regex, ""),
    };
    let alternatives = alternatives.split('|');
    alternatives.map(|middle| as_wildcard(&format!("{before}{middle}{after}"))).collect()
}

fn as_wildcard(regex: &str) -> Option<String> {
    let mut wildcard = String::from(if regex.starts_with('^') { "" } else { "*" });
    let mut chars = regex.strip_prefix('^').unwrap_or(regex).chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '$' if chars.peek().is_none() => return Some(wildcard),
            '\\' => wildcard.push(chars.next_if(|next| ".-_\\/ ".contains(*next))?),
            '.' => wildcard.push(chars.next_if_eq(&'*').unwrap_or('?')),
            _ if c.is_alphanumeric() || "-_~/ ".contains(c) => wildcard.push(c),
            _ => return None,
        }
    }
    Some(wildcard + "*")
}

fn is_one_extension(pattern: &Word) -> bool {
    pattern.text().strip_prefix("*.").is_some_and(|end| !end.contains(['*', '?', '.']))
}

fn is_item(variable: &str) -> bool {
    matches!(variable, "_" | "psitem")
}

fn is_about_name(member: &str) -> bool {
    let member = member.to_lowercase();
    [".name", ".fullname", ".basename", ".extension"].iter().any(|it| member.starts_with(it))
}

fn is_logical(token: &Token<'_>) -> bool {
    matches!(token.keyword().as_str(), "-and" | "-or")
}

/// The tokens inside brackets, if they hold one expression. A command there gives none.
fn sole_tokens<'s, 'a>(statements: &'s [Statement<'a>]) -> &'s [Token<'a>] {
    let [Statement { pipeline, .. }] = statements else { return &[] };
    let [element] = &pipeline[..] else { return &[] };
    let is_command = element.tokens.first().is_some_and(|first| !first.keyword().is_empty());
    if is_command { &[] } else { &element.tokens }
}

/// The `name` of `$_.Name`, or of the bare `Name` that `Where-Object` also takes.
fn property_name(token: &Token<'_>) -> String {
    match token.pieces() {
        [Piece::Variable(item), Piece::Bare(member)] if is_item(item) => {
            member.trim_start_matches('.').to_lowercase()
        }
        _ => token.keyword(),
    }
}
