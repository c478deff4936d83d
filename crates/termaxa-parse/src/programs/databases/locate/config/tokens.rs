//! The tokens of a config file, in any of the languages that those are written in.

use crate::Word;

const SIGNS: [&str; 17] = [
    "===", "!==", "...", "==", "!=", "=>", "||", "??", "?:", "?.", "&&", "<>", "**", "<=", ">=",
    "+=", "|>",
];
/// Strings inside strings, past which the rest is taken as it stands.
const DEEPEST_TEMPLATE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    /// Also TypeScript, JSON and Prisma's schemas.
    JavaScript,
    Python,
    Php,
    /// Also Elixir, whose strings and comments are the same.
    Ruby,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Name,
    /// A string or a number.
    Text,
    Sign,
}

#[derive(Clone)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) text: String,
    pub(super) starts_line: bool,
    /// How far its line is indented, which tells the blocks that it is in.
    pub(super) indent: usize,
}

struct Scanner {
    language: Language,
    tokens: Vec<Token>,
    starts_line: bool,
    indent: usize,
    open_brackets: usize,
    follows_string: bool,
}

impl Language {
    pub(super) fn of(file: &Word) -> Self {
        match file.text().rsplit('.').next() {
            Some("py") => Self::Python,
            Some("php") => Self::Php,
            Some("exs" | "rb") => Self::Ruby,
            _ => Self::JavaScript,
        }
    }
}

impl Token {
    /// Whether it is this name or sign.
    pub(super) fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }

    pub(super) fn is_opener(&self) -> bool {
        self.is("(") || self.is("[") || self.is("{")
    }

    pub(super) fn is_closer(&self) -> bool {
        self.is(")") || self.is("]") || self.is("}")
    }
}

/// A string with expressions in it comes out as a sum in brackets: `("a" + (b) + "c")`.
pub(super) fn scan(text: &str, language: Language) -> Vec<Token> {
    let mut scanner = Scanner {
        language,
        tokens: Vec::new(),
        starts_line: true,
        indent: 0,
        open_brackets: 0,
        follows_string: false,
    };
    scanner.scan(text.trim_start_matches('\u{feff}'), 0);
    scanner.tokens
}

impl Scanner {
    fn scan(&mut self, mut text: &str, depth: usize) {
        while let Some(first) = text.chars().next() {
            text = if first.is_whitespace() {
                if first == '\n' {
                    self.starts_line = true;
                    self.indent = text[1..].chars().take_while(|c| matches!(c, ' ' | '\t')).count();
                }
                &text[first.len_utf8()..]
            } else if let Some(rest) = text.strip_prefix("\\\n").or(text.strip_prefix("\\\r\n")) {
                rest
            } else if let Some(rest) = self.after_comment(text) {
                rest
            } else if matches!(first, '"' | '\'' | '`') {
                self.string(text, "", depth)
            } else if is_in_name(first) {
                self.name(text, depth)
            } else {
                let sign = SIGNS.iter().find(|sign| text.starts_with(**sign));
                let (sign, rest) = text.split_at(sign.map_or(first.len_utf8(), |sign| sign.len()));
                self.push(Kind::Sign, sign);
                rest
            };
        }
    }

    fn after_comment<'t>(&self, text: &'t str) -> Option<&'t str> {
        let has_slashes = matches!(self.language, Language::JavaScript | Language::Php);
        if has_slashes && text.starts_with("/*") {
            return Some(text.split_once("*/").map_or("", |(_, rest)| rest));
        }
        let is_hash = self.language != Language::JavaScript && text.starts_with('#');
        if is_hash || (has_slashes && text.starts_with("//")) {
            return Some(&text[text.find('\n').unwrap_or(text.len())..]);
        }
        None
    }

    fn name<'t>(&mut self, text: &'t str, depth: usize) -> &'t str {
        let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
        let is_prefix = self.language == Language::Python && ["f", "r", "rf", "u"].contains(&name);
        if is_prefix && rest.starts_with(['"', '\'']) {
            return self.string(rest, name, depth);
        }
        let is_number = name.starts_with(|c: char| c.is_ascii_digit());
        self.push(if is_number { Kind::Text } else { Kind::Name }, name);
        rest
    }

    /// Reads the string that `text` starts with, and gives what follows it.
    fn string<'t>(&mut self, text: &'t str, prefix: &str, depth: usize) -> &'t str {
        let is_triple = text.starts_with("\"\"\"") || text.starts_with("'''");
        let (quote, mut rest) = text.split_at(if is_triple { 3 } else { 1 });
        let opener = match (self.language, quote) {
            (Language::JavaScript, "`") => Some("${"),
            (Language::Ruby, "\"") => Some("#{"),
            (Language::Python, _) if prefix.contains('f') => Some("{"),
            _ => None,
        };
        // Python joins strings that stand side by side.
        if self.language == Language::Python && self.follows_string && self.open_brackets > 0 {
            self.push(Kind::Sign, "+");
        }
        let mut piece = String::new();
        let mut is_template = false;
        while let Some(c) = rest.chars().next() {
            // A quote that is not closed, as in a regular expression, spoils only its own line.
            if rest.starts_with(quote) || (c == '\n' && !is_triple && quote != "`") {
                break;
            }
            if depth < DEEPEST_TEMPLATE
                && let Some(inside) = opener.and_then(|opener| rest.strip_prefix(opener))
            {
                let (expression, after) = inside.split_once('}').unwrap_or((inside, ""));
                if !is_template {
                    self.push(Kind::Sign, "(");
                }
                is_template = true;
                self.interpolate(&std::mem::take(&mut piece), expression, depth);
                rest = after;
                continue;
            }
            rest = &rest[c.len_utf8()..];
            if c == '\\' && !prefix.contains('r') && rest.starts_with(['\\', '"', '\'', '`', '$']) {
                piece += &rest[..1];
                rest = &rest[1..];
            } else {
                piece.push(c);
            }
        }
        self.push(Kind::Text, &piece);
        if is_template {
            self.push(Kind::Sign, ")");
        }
        self.follows_string = true;
        rest.strip_prefix(quote).unwrap_or(rest)
    }

    fn interpolate(&mut self, before: &str, expression: &str, depth: usize) {
        self.push(Kind::Text, before);
        self.push(Kind::Sign, "+");
        self.push(Kind::Sign, "(");
        self.scan(expression, depth + 1);
        // There, nothing is spelt as no text. Elsewhere it is a word, and makes no sound address.
        if self.language == Language::Ruby {
            self.push(Kind::Sign, "||");
            self.push(Kind::Text, "");
        }
        self.push(Kind::Sign, ")");
        self.push(Kind::Sign, "+");
    }

    fn push(&mut self, kind: Kind, text: &str) {
        let starts_line = std::mem::take(&mut self.starts_line);
        let token = Token { kind, text: text.to_owned(), starts_line, indent: self.indent };
        if token.is_opener() {
            self.open_brackets += 1;
        } else if token.is_closer() {
            self.open_brackets = self.open_brackets.saturating_sub(1);
        }
        self.follows_string = false;
        self.tokens.push(token);
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
