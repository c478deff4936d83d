//! Words and their quoting.

use super::{Parser, Part, Result, Token, ends_word};
use crate::languages::bash::Dialect;
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};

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
        quoting: Quoting,
        ends_at_slash: bool,
    },
    Subscript,
    Arithmetic,
}

impl Context {
    fn quoting(self) -> Quoting {
        match self {
            Self::Double | Self::Heredoc => Quoted,
            Self::Operand { quoting, .. } => quoting,
            _ => Unquoted,
        }
    }

    /// Whether a quote here is more than a character.
    fn has_quotes(self) -> bool {
        !matches!(self, Self::Double | Self::Heredoc)
    }

    /// Whether text here is read as a command's words are: single quotes hide what is in them, and
    /// `<(` starts a process.
    fn is_like_word(self) -> bool {
        self.quoting() == Unquoted && !matches!(self, Self::Arithmetic | Self::Subscript)
    }

    fn opens_bracket(self, byte: u8) -> bool {
        matches!(
            (self, byte),
            (Self::Word | Self::Regex | Self::Arithmetic, b'(') | (Self::Subscript, b'[')
        )
    }

    fn closes_bracket(self, byte: u8) -> bool {
        matches!(
            (self, byte),
            (Self::Word | Self::Regex | Self::Arithmetic, b')') | (Self::Subscript, b']')
        )
    }

    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => ends_word(byte),
            Self::Regex => ends_word(byte) && !matches!(byte, b'(' | b'|'),
            Self::Double => byte == b'"',
            Self::Heredoc => false,
            Self::Operand { ends_at_slash, .. } => byte == b'}' || (ends_at_slash && byte == b'/'),
            Self::Subscript => byte == b']',
            Self::Arithmetic => byte == b')',
        }
    }

    /// Whether a backslash before `c` quotes it, and is itself dropped.
    fn escapes(self, c: char) -> bool {
        match self {
            Self::Double => "$`\\\"".contains(c),
            Self::Heredoc => "$`\\".contains(c),
            Self::Operand { quoting: Quoted, .. } => "$`\\\"}'".contains(c),
            _ => true,
        }
    }
}

fn push(parts: &mut Vec<Part>, text: &str, quoting: Quoting) {
    match (parts.last_mut(), quoting) {
        (Some(Part::Quoted(last)), Quoted) | (Some(Part::Bare(last)), Unquoted) => {
            last.push_str(text)
        }
        (_, Quoted) => parts.push(Part::Quoted(text.to_owned())),
        (_, Unquoted) => parts.push(Part::Bare(text.to_owned())),
    }
}

impl Parser {
    pub(super) fn token(&mut self) -> Result<Token> {
        if !self.sees_argument() {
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

    /// The parts up to whatever ends text in `context`.
    pub(super) fn parts(&mut self, context: Context) -> Result<Vec<Part>> {
        let quoting = context.quoting();
        let mut parts = Vec::new();
        let mut open_brackets = 0usize;
        // Where single quotes hide nothing, they still keep a closer from ending the text.
        let mut in_single_quotes = false;
        while let Some(byte) = self.peek() {
            if matches!(byte, b'<' | b'>')
                && context.is_like_word()
                && self.eat_one_of(&["<(", ">("]).is_some()
            {
                let list = self.substitution()?;
                parts.push(Part::Process { list, is_written_to: byte == b'>' });
            } else if self.is_zsh()
                && context == Context::Word
                && let Some(part) = self.zsh_word_part(&parts)?
            {
                parts.push(part);
            } else if context == Context::Word
                && open_brackets == 0
                && self.ends_word_early(byte, &parts)
            {
                break;
            } else if context.opens_bracket(byte) {
                open_brackets += 1;
                self.literal(&mut parts, quoting);
            } else if open_brackets > 0 && context.closes_bracket(byte) {
                open_brackets -= 1;
                self.literal(&mut parts, quoting);
            } else if open_brackets == 0 && !in_single_quotes && context.ends_at(byte) {
                break;
            } else if byte == b'\'' && context.is_like_word() {
                self.single_quotes(&mut parts)?;
            } else if byte == b'\'' && context.has_quotes() {
                in_single_quotes = !in_single_quotes;
                self.literal(&mut parts, Quoted);
            } else if context.has_quotes()
                && !in_single_quotes
                && let Some(part) = self.quoted_part(byte)?
            {
                parts.push(part);
            } else {
                self.expansion_or_literal(&mut parts, byte, context)?;
            }
        }
        if open_brackets > 0 { Err(self.missing(")")) } else { Ok(parts) }
    }

    /// The `"…"`, `$"…"` or `$'…'` that starts with the `next` byte, if one does.
    fn quoted_part(&mut self, next: u8) -> Result<Option<Part>> {
        if !matches!(next, b'"' | b'$') {
            return Ok(None);
        }
        match self.eat_one_of(&["\"", "$\"", "$'"]) {
            Some("$'") => Ok(Some(self.ansi_quotes()?)),
            Some(_) => Ok(Some(Part::Double(self.enclosed(Context::Double, "\"")?))),
            None => Ok(None),
        }
    }

    /// Takes what starts with the `next` byte, and means the same in every context.
    fn expansion_or_literal(
        &mut self,
        parts: &mut Vec<Part>,
        next: u8,
        context: Context,
    ) -> Result<()> {
        match next {
            b'\\' => self.escape(parts, context),
            b'`' => parts.push(self.backticks(context)?),
            b'$' => match self.dollar(context.quoting())? {
                Some(part) => parts.push(part),
                None => self.literal(parts, context.quoting()),
            },
            _ => self.literal(parts, context.quoting()),
        }
        Ok(())
    }

    /// Takes one character, and the run after it that is special nowhere.
    fn literal(&mut self, parts: &mut Vec<Part>, quoting: Quoting) {
        let rest = self.rest();
        let length = 1 + rest.bytes().skip(1).take_while(|&byte| !may_be_special(byte)).count();
        push(parts, rest.get(..length).unwrap_or_default(), quoting);
        self.at += length;
    }

    fn escape(&mut self, parts: &mut Vec<Part>, context: Context) {
        self.at += 1;
        match self.rest().chars().next().filter(|&c| context.escapes(c)) {
            Some(c) => {
                self.at += c.len_utf8();
                push(parts, c.encode_utf8(&mut [0; 4]), Quoted);
            }
            None => push(parts, "\\", Quoted),
        }
    }

    fn single_quotes(&mut self, parts: &mut Vec<Part>) -> Result<()> {
        let start = self.at;
        let Some((text, _)) = self.rest()[1..].split_once('\'') else {
            self.at = self.source.len();
            return Err(self.missing("'"));
        };
        push(parts, text, Quoted);
        self.at += text.len() + 2;
        self.inert.push(start..self.at);
        Ok(())
    }

    /// The text in backticks loses one level of backslashes, and is then parsed afresh.
    fn backticks(&mut self, context: Context) -> Result<Part> {
        self.at += 1;
        let mut text = String::new();
        loop {
            match self.next_char().ok_or_else(|| self.missing("`"))? {
                '`' => break,
                '\\' => match self.next_char() {
                    Some('\n') | None => {}
                    Some(c @ ('$' | '`' | '\\')) => text.push(c),
                    Some('"') if context == Context::Double => text.push('"'),
                    Some(c) => text.extend(['\\', c]),
                },
                c => text.push(c),
            }
        }
        let mut inner = Self::new(&text, self.dialect, self.depth);
        let list = inner.list()?;
        inner.expect_end()?;
        Ok(Part::Substitution(list))
    }

    /// Whether a word of these `parts` ends at a `next` byte that could also go on with it.
    fn ends_word_early(&self, next: u8, parts: &[Part]) -> bool {
        match (self.dialect, next) {
            (Dialect::Bash, b'(') => !opens_group(parts),
            (Dialect::Zsh, b'(') => !self.sees_zsh_group(),
            (Dialect::Zsh, b'}') => self.sees_closing_brace_after(parts),
            _ => false,
        }
    }
}

/// Whether a `(` after these parts opens an extended glob, such as `!(a|b)`.
fn opens_group(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}

fn may_be_special(byte: u8) -> bool {
    ends_word(byte) || b"\\'\"`$[]}/".contains(&byte)
}
