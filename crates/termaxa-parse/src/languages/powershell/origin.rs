//! Which shell a text was written for, where both PowerShell and bash would take it.

use super::tree::{Element, Piece, Token};
use super::{aliases, syntax};
use crate::programs;
use crate::text::listed;

/// The words that start a command in bash, and that PowerShell has no use for.
const ONLY_IN_BASH: &str = "export source unset set declare local readonly shopt then fi done esac";
/// PowerShell's aliases that are also bash's own words.
const ALSO_IN_BASH: &str = "cd pushd popd pwd echo type kill help select";

/// Whether a command of the text is one of PowerShell's own aliases, or a text that is sent on.
pub(crate) fn has_own_command(text: &str) -> bool {
    has_element(text, |element, is_piped_on| match &element.tokens[..] {
        [only] if is_piped_on && is_text(only) => true,
        [first, Token::Mark(">" | ">>"), ..] if is_text(first) => true,
        [first, ..] => is_own_alias(&first.keyword()),
        [] => false,
    })
}

/// Whether a command of the text makes sense only in bash, as `export A=1` and `CI=1 make` do.
pub(crate) fn has_bash_command(text: &str) -> bool {
    has_element(text, |element, _| match element.tokens.first().map(Token::pieces) {
        Some([Piece::Bare(name), ..]) => listed(ONLY_IN_BASH, name) || name.contains('='),
        _ => false,
    })
}

/// `is_wanted` is also told whether the element's output is piped into another.
fn has_element(text: &str, is_wanted: impl Fn(&Element<'_>, bool) -> bool) -> bool {
    let Ok(parsed) = syntax::parse(text) else { return false };
    for statement in &parsed.statements {
        for (at, element) in statement.pipeline.iter().enumerate() {
            if is_wanted(element, at + 1 < statement.pipeline.len()) {
                return true;
            }
        }
    }
    false
}

fn is_own_alias(name: &str) -> bool {
    aliases::is_alias(name) && !programs::is_known(name) && !listed(ALSO_IN_BASH, name)
}

/// In double quotes, a variable may be the path of a program that bash is to run.
fn is_text(token: &Token<'_>) -> bool {
    match token.pieces() {
        [Piece::Quoted(_)] => true,
        [Piece::Double(inner)] => matches!(inner[..], [] | [Piece::Quoted(_)]),
        _ => false,
    }
}
