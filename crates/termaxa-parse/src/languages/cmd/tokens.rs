//! Cutting a line into words and operators.

use std::mem;

use crate::Word;
use crate::model::word::HOLE;
use crate::text::listed;

/// Longer spellings come first.
const OPERATORS: [&str; 9] = ["&&", "||", ">>", "&", "|", ">", "<", "(", ")"];
/// The builtins that need no space after their name.
const JOINABLE: &str = "cd chdir del erase rd rmdir dir echo";
/// The builtins for files, to which a `/` starts a switch wherever it stands.
const WITH_SWITCHES: &str = "del erase rd rmdir copy move";

#[derive(Clone, PartialEq)]
pub(super) enum Token {
    /// With its quotes.
    Word(String),
    Operator(&'static str),
}

impl Token {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Word(text) => text,
            Self::Operator(text) => text,
        }
    }

    /// Its text in lower case, without the `@` that only keeps it from being echoed.
    pub(super) fn keyword(&self) -> String {
        self.text().trim_start_matches('@').to_lowercase()
    }
}

pub(super) fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut word = String::new();
    let mut in_quotes = false;
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        if !in_quotes
            && let Some(operator) =
                OPERATORS.into_iter().find(|operator| rest.starts_with(operator))
        {
            // The digit of `2>` belongs to the operator.
            if matches!(c, '<' | '>') && matches!(word.as_bytes(), [b'0'..=b'9']) {
                word.clear();
            }
            end_word(&mut word, &mut tokens);
            rest = &rest[operator.len()..];
            // `>&1` names no file, so it is dropped.
            match rest.strip_prefix("&1").or(rest.strip_prefix("&2")) {
                Some(after) if c == '>' => rest = after,
                _ => tokens.push(Token::Operator(operator)),
            }
            continue;
        }
        let mut chars = rest[c.len_utf8()..].chars();
        match c {
            ' ' | '\t' | ';' | ',' if !in_quotes => end_word(&mut word, &mut tokens),
            '^' if !in_quotes => word.extend(chars.next()),
            '"' => {
                in_quotes = !in_quotes;
                word.push(c);
            }
            _ => word.push(c),
        }
        rest = chars.as_str();
    }
    end_word(&mut word, &mut tokens);
    tokens
}

fn end_word(word: &mut String, tokens: &mut Vec<Token>) {
    if !word.is_empty() {
        tokens.push(Token::Word(mem::take(word)));
    }
}

/// A word without its quotes. What `!x!` or a loop's `%~nx` gives is decided at run time.
pub(super) fn unquoted(text: &str) -> Word {
    let delayed_variable = if text.matches('!').count() > 1 { text.find('!') } else { None };
    match text.find("%~").or(delayed_variable) {
        Some(unknown) => Word::new(format!("{}{HOLE}", text[..unknown].replace('"', ""))),
        None => Word::new(text.replace('"', "")),
    }
}

/// The words that the first token of a command holds. `rd/s` and `cd..` are two each.
pub(super) fn command_words(text: &str) -> Vec<Word> {
    let text = text.trim_start_matches('@');
    let (name, attached) = text.split_at(text.find(['/', '.', '\\']).unwrap_or(text.len()));
    let builtins = if attached.starts_with('/') { WITH_SWITCHES } else { "" };
    if !listed(JOINABLE, &name.to_lowercase()) && !listed(builtins, &name.to_lowercase()) {
        return argument_words(text);
    }
    let mut words = vec![Word::new(name)];
    words.extend(argument_words(attached));
    words
}

/// The words that a token after `command` holds. After `rd`, `src/s/q` is three.
pub(super) fn words_after(command: &Word, text: &str) -> Vec<Word> {
    if listed(WITH_SWITCHES, &command.text().to_lowercase())
        && let Some(slash) = text.find('/')
        && text[slash + 1..].split('/').all(is_one_letter_switch)
        && text.ends_with(char::is_alphabetic)
    {
        return [argument_words(&text[..slash]), argument_words(&text[slash..])].concat();
    }
    argument_words(text)
}

/// The words that any other token holds. `/s/q` is two.
fn argument_words(text: &str) -> Vec<Word> {
    if text.is_empty() {
        return Vec::new();
    }
    if let Some(switches) = text.strip_prefix('/')
        && switches.split('/').all(is_one_letter_switch)
    {
        return switches.split('/').map(|switch| Word::new(format!("/{switch}"))).collect();
    }
    vec![unquoted(text)]
}

fn is_one_letter_switch(switch: &str) -> bool {
    switch.split(':').next().is_some_and(|name| name.len() == 1)
}
