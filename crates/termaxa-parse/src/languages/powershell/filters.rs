//! The conditions of `Where-Object` that go by a file's name.
//!
//! Objects are not modelled, and a listing lets a folder stand for all that is in it. So a filter
//! cannot be applied to what a listing gives. It is handed to the listing before it instead, as the
//! `-Include` or `-Exclude` that means the same.

use super::tree::{Element, Piece, Statement, Token};
use super::{PowerShell, aliases};
use crate::Word;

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
    /// The filter of an element of a pipeline, if that is a `Where-Object`.
    pub(super) fn name_filter(&self, element: &Element<'_>) -> Option<NameFilter> {
        let (command, arguments) = element.tokens.split_first()?;
        if aliases::cmdlet(&command.keyword())? != "where-object" {
            return None;
        }
        let arguments = match arguments {
            [name, rest @ ..] if matches!(&*name.keyword(), "-filterscript" | "-property") => rest,
            all => all,
        };
        Some(self.condition(arguments))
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
                _ => NameFilter::Unknown,
            },
            [property, operator, values @ ..] => {
                self.comparison(property, operator, values).unwrap_or(NameFilter::Unknown)
            }
            [] => NameFilter::Unknown,
        }
    }

    fn comparison(
        &self,
        property: &Token<'_>,
        operator: &Token<'_>,
        values: &[Token<'_>],
    ) -> Option<NameFilter> {
        let before = match property_name(property).as_str() {
            "name" => "",
            "extension" => "*",
            _ => return None,
        };
        let operator = operator.keyword();
        let mut patterns = Vec::new();
        for text in self.literals(values)? {
            // Brackets are a class to `-like`, and not to a listing.
            let has_false_wildcard = text.contains(['*', '?']) && !operator.ends_with("like");
            if text.is_empty() || text.contains(['[', '/', '\\']) || has_false_wildcard {
                return None;
            }
            patterns.push(Word::new(format!("{before}{text}")));
        }
        match operator.as_str() {
            "-eq" | "-ieq" | "-ceq" | "-like" | "-ilike" | "-clike" | "-in" => {
                Some(NameFilter::Only(patterns))
            }
            "-ne" | "-ine" | "-notlike" | "-notin" => Some(NameFilter::Except(patterns)),
            _ => None,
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
        [Piece::Variable(item), Piece::Bare(member)] if item == "_" || item == "psitem" => {
            member.trim_start_matches('.').to_lowercase()
        }
        _ => token.keyword(),
    }
}
