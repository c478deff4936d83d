//! Words and their quoting.

use super::{Parser, Part, Result, Token, ends_word};

/// Where text stands, which decides what ends it and which quotes count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Word,
    /// After `=~`.
    Regex,
    Double,
    Heredoc,
    /// After the operator in `${…}`. In double quotes, single quotes hide no substitution.
    Operand {
        quoted: bool,
        ends_at_slash: bool,
    },
    Subscript,
    Arithmetic,
}

impl Context {
    fn is_quoted(self) -> bool {
        matches!(self, Self::Double | Self::Heredoc | Self::Operand { quoted: true, .. })
    }

    /// The brackets that nest here.
    fn brackets(self) -> Option<(u8, u8)> {
        match self {
            Self::Word | Self::Regex | Self::Arithmetic => Some((b'(', b')')),
            Self::Subscript => Some((b'[', b']')),
            _ => None,
        }
    }

    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => ends_word(byte),
            Self::Regex => ends_word(byte) && !matches!(byte, b'(' | b'|'),
            Self::Double => byte == b'"',
            Self::Heredoc => false,
            Self::Operand { ends_at_slash, .. } => byte == b'}' || ends_at_slash && byte == b'/',
            Self::Subscript => byte == b']',
            Self::Arithmetic => byte == b')',
        }
    }

    fn escapes(self, c: char) -> bool {
        match self {
            Self::Double => "$`\\\"".contains(c),
            Self::Heredoc => "$`\\".contains(c),
            Self::Operand { quoted: true, .. } => "$`\\\"}'".contains(c),
            _ => true,
        }
    }
}

fn push(parts: &mut Vec<Part>, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Quoted(text.to_owned())),
        (_, false) => parts.push(Part::Bare(text.to_owned())),
    }
}

impl Parser {
    pub(super) fn token(&mut self) -> Result<Token> {
        if !self.sees_word() {
            return Err(self.unexpected());
        }
        let start = self.at;
        let parts = self.parts(Context::Word)?;
        Ok(Token { parts, span: self.span(start..self.at) })
    }

    /// The parts up to `closer`, and the closer.
    pub(super) fn enclosed(&mut self, context: Context, closer: &str) -> Result<Vec<Part>> {
        let parts = self.nested(|parser| parser.parts(context))?;
        self.expect(closer)?;
        Ok(parts)
    }

    pub(super) fn parts(&mut self, context: Context) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        let (mut open, mut in_single) = (0usize, false);
        let quoted = context.is_quoted();
        let is_plain = matches!(context, Context::Double | Context::Heredoc);
        let has_processes = !quoted && !matches!(context, Context::Arithmetic | Context::Subscript);
        while let Some(byte) = self.peek() {
            match byte {
                b'<' | b'>' if has_processes && (self.eat("<(") || self.eat(">(")) => {
                    parts.push(Part::Process { list: self.substitution()?, written: byte == b'>' });
                }
                b'(' if context == Context::Word && open == 0 && !opens_group(&parts) => {
                    if !self.eat_qualifiers(&parts) {
                        break;
                    }
                }
                _ if context
                    .brackets()
                    .is_some_and(|(left, right)| byte == left || byte == right && open > 0) =>
                {
                    open = if matches!(byte, b'(' | b'[') { open + 1 } else { open - 1 };
                    self.literal(&mut parts, quoted);
                }
                _ if open == 0 && !in_single && context.ends_at(byte) => break,
                b'\\' => self.escape(&mut parts, context),
                b'\'' if !is_plain => {
                    if quoted || matches!(context, Context::Arithmetic | Context::Subscript) {
                        in_single ^= true;
                        self.literal(&mut parts, true);
                    } else {
                        self.single_quotes(&mut parts)?;
                    }
                }
                b'"' if !is_plain && !in_single => {
                    self.at += 1;
                    parts.push(Part::Double(self.enclosed(Context::Double, "\"")?));
                }
                b'`' => parts.push(self.backticks(context == Context::Double)?),
                b'$' => match self.dollar(quoted, !is_plain && !in_single)? {
                    Some(part) => parts.push(part),
                    None => self.literal(&mut parts, quoted),
                },
                _ => self.literal(&mut parts, quoted),
            }
        }
        if open > 0 { Err(self.missing(")")) } else { Ok(parts) }
    }

    /// Takes one character, and the run after it that is special nowhere.
    fn literal(&mut self, parts: &mut Vec<Part>, quoted: bool) {
        let is_special = |byte: u8| ends_word(byte) || b"\\'\"`$[]}/".contains(&byte);
        let rest = self.rest();
        let length = 1 + rest.bytes().skip(1).take_while(|&byte| !is_special(byte)).count();
        push(parts, rest.get(..length).unwrap_or_default(), quoted);
        self.at += length;
    }

    fn escape(&mut self, parts: &mut Vec<Part>, context: Context) {
        self.at += 1;
        match self.rest().chars().next().filter(|&c| context.escapes(c)) {
            Some(c) => {
                self.at += c.len_utf8();
                push(parts, c.encode_utf8(&mut [0; 4]), true);
            }
            None => push(parts, "\\", true),
        }
    }

    fn single_quotes(&mut self, parts: &mut Vec<Part>) -> Result<()> {
        let start = self.at;
        let Some((text, _)) = self.rest()[1..].split_once('\'') else {
            self.at = self.source.len();
            return Err(self.missing("'"));
        };
        push(parts, text, true);
        self.at += text.len() + 2;
        self.inert.push(start..self.at);
        Ok(())
    }

    fn backticks(&mut self, in_double: bool) -> Result<Part> {
        self.at += 1;
        let mut text = String::new();
        loop {
            match self.next_char().ok_or_else(|| self.missing("`"))? {
                '`' => break,
                '\\' => match self.next_char() {
                    Some('\n') | None => {}
                    Some(c) if "$`\\".contains(c) || in_double && c == '"' => text.push(c),
                    Some(c) => text.extend(['\\', c]),
                },
                c => text.push(c),
            }
        }
        let mut inner = Self::new(&text, self.depth);
        let list = inner.list()?;
        inner.expect_end()?;
        Ok(Part::Substitution(list))
    }

    /// Drops zsh's qualifiers after a glob, as in `*.log(N)`. These only narrow it.
    fn eat_qualifiers(&mut self, parts: &[Part]) -> bool {
        let inside = &self.rest()[1..];
        let length =
            inside.bytes().take_while(|byte| b"N./@omnL[],-0123456789".contains(byte)).count();
        let is_glob = matches!(parts.last(), Some(Part::Bare(text)) if text.contains('*'));
        let found = is_glob && length > 0 && inside[length..].starts_with(')');
        if found {
            self.at += length + 2;
        }
        found
    }
}

/// Whether a `(` after these parts opens an extended glob, such as `!(a|b)`.
fn opens_group(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}
