//! What a `$` starts.

use super::words::Context;
use super::{List, Parameter, Parser, Part, Result};
use crate::model::word::{escape, is_hole, unescape};

const SPECIAL: &[u8] = b"@*#?-$!";
/// Longer spellings come first.
const OPERATORS: [&str; 22] = [
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^",
    "^", ",,", ",", ":", "@",
];

impl Parser {
    /// The expansion that starts at this `$`, unless it is only a dollar sign.
    pub(super) fn dollar(&mut self, quoted: bool, has_quotes: bool) -> Result<Option<Part>> {
        let start = self.at;
        Ok(Some(match () {
            () if self.sees_arithmetic("$((") => Part::Arithmetic(self.arithmetic("$((")?),
            () if self.eat("$(") => Part::Substitution(self.substitution()?),
            () if self.eat("$[") => Part::Arithmetic(self.enclosed(Context::Subscript, "]")?),
            () if self.eat("${") => {
                Part::Parameter(Box::new(self.nested(|parser| parser.parameter(quoted))?))
            }
            () if has_quotes && self.eat("$'") => self.ansi_quotes()?,
            () if has_quotes && self.eat("$\"") => {
                Part::Double(self.enclosed(Context::Double, "\"")?)
            }
            () => {
                self.at += 1;
                let name = self.parameter_name(false);
                if name.is_empty() {
                    self.at = start;
                    return Ok(None);
                }
                Part::Parameter(Box::new(Parameter { name, ..Parameter::default() }))
            }
        }))
    }

    /// The commands after an opening parenthesis, and the closing one.
    pub(super) fn substitution(&mut self) -> Result<List> {
        let outer = std::mem::take(&mut self.pending);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list()?;
        self.expect(")")?;
        self.in_substitution = was_inside;
        let unfinished = std::mem::replace(&mut self.pending, outer);
        self.pending.extend(unfinished);
        Ok(list)
    }

    /// Whether `opener` comes next and is closed by `))`. Otherwise it opens a subshell.
    pub(super) fn sees_arithmetic(&self, opener: &str) -> bool {
        let Some(start) = self.end_of(opener) else { return false };
        let mut bytes = self.source.as_bytes()[start..].iter();
        let (mut open, mut quote) = (0usize, None);
        while let Some(&byte) = bytes.next() {
            match (byte, quote) {
                (b'\\', None | Some(b'"')) => _ = bytes.next(),
                (_, Some(closer)) if byte == closer => quote = None,
                (b'\'' | b'"', None) => quote = Some(byte),
                (b'(', None) => open += 1,
                (b')', None) if open == 0 => return bytes.next() == Some(&b')'),
                (b')', None) => open -= 1,
                _ => {}
            }
        }
        true
    }

    pub(super) fn arithmetic(&mut self, opener: &str) -> Result<Vec<Part>> {
        self.expect(opener)?;
        self.enclosed(Context::Arithmetic, "))")
    }

    fn parameter_name(&mut self, braced: bool) -> String {
        let mut name = String::new();
        while let Some(byte) = self.peek() {
            let stands_alone =
                name.is_empty() && (SPECIAL.contains(&byte) || !braced && byte.is_ascii_digit());
            if stands_alone || byte.is_ascii_alphanumeric() || byte == b'_' {
                name.push(char::from(byte));
                self.at += 1;
                if !stands_alone {
                    continue;
                }
            }
            break;
        }
        name
    }

    fn parameter(&mut self, quoted: bool) -> Result<Parameter> {
        let mut parameter = Parameter { prefix: self.parameter_prefix(), ..Parameter::default() };
        let is_nested = parameter.prefix == Some('(') && self.sees("$");
        if !is_nested {
            parameter.name = self.parameter_name(true);
        }
        if parameter.name.is_empty() && parameter.prefix != Some('(') {
            return Err(self.missing("}"));
        }
        if self.eat("[") {
            parameter.index = Some(self.enclosed(Context::Subscript, "]")?);
        }
        parameter.operator = OPERATORS.into_iter().find(|op| self.eat(op)).unwrap_or_default();
        let is_pattern = parameter.operator.starts_with(['#', '%', '/', '^', ',']);
        let quoted = quoted && !is_pattern;
        let ends_at_slash = parameter.operator.starts_with('/');
        parameter.operand = self.parts(Context::Operand { quoted, ends_at_slash })?;
        if ends_at_slash && self.eat("/") {
            parameter.replacement =
                self.parts(Context::Operand { quoted, ends_at_slash: false })?;
        }
        self.expect("}")?;
        Ok(parameter)
    }

    fn parameter_prefix(&mut self) -> Option<char> {
        let mut chars = self.rest().chars();
        let (first, second) = (chars.next()?, chars.next()?);
        let length = match first {
            '#' | '!' if second.is_ascii_alphanumeric() || "_@*".contains(second) => 1,
            '=' | '~' | '^' | '+' => 1,
            // The flag `e` would run the substitutions in the value.
            '(' => {
                self.rest()
                    .find([')', 'e', '$', '`', '}'])
                    .filter(|&at| self.rest()[at..].starts_with(')'))?
                    + 1
            }
            _ => return None,
        };
        self.at += length;
        Some(if matches!(first, '#' | '!') { first } else { '(' })
    }

    fn ansi_quotes(&mut self) -> Result<Part> {
        let start = self.at;
        loop {
            match self.next_char().ok_or_else(|| self.missing("'"))? {
                '\'' => break,
                '\\' => _ = self.next_char(),
                _ => {}
            }
        }
        self.inert.push(start..self.at);
        let text = decode_escapes(&self.source[start..self.at - 1], false);
        Ok(Part::Quoted(text.split('\0').next().unwrap_or_default().to_owned()))
    }
}

/// Decodes backslash escapes as `$'…'` and `printf` do, or as `echo -e`, whose octals start with 0.
pub(crate) fn decode_escapes(text: &str, as_echo: bool) -> String {
    let (mut decoded, mut bytes) = (String::new(), Vec::new());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (written, after) = rest.split_at(c.len_utf8());
        rest = after;
        if is_hole(c) {
            // Decoded bytes are escaped again, so that they cannot spell a hole.
            decoded += &escape(&std::mem::take(&mut bytes));
            decoded.push(c);
        } else if let Some(length) =
            (c == '\\').then(|| decode_one(rest, as_echo, &mut bytes)).flatten()
        {
            rest = &rest[length..];
        } else if c.is_ascii() {
            bytes.extend(written.bytes());
        } else {
            bytes.extend(unescape(written));
        }
    }
    decoded + &escape(&bytes)
}

/// Appends what the escape at the start of `text` stands for, and gives its length.
fn decode_one(text: &str, as_echo: bool, bytes: &mut Vec<u8>) -> Option<usize> {
    let number = |skip: usize, most: usize, radix: u32| {
        let length = text[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        u32::from_str_radix(&text[skip..skip + length], radix)
            .ok()
            .map(|code| (code, skip + length))
    };
    let letter = text.bytes().next()?;
    let (code, length) = match letter {
        b'x' => number(1, 2, 16)?,
        b'0' if as_echo => number(0, 4, 8)?,
        b'0'..=b'7' => number(0, 3, 8)?,
        b'u' | b'U' => {
            let (code, length) = number(1, if letter == b'u' { 4 } else { 8 }, 16)?;
            bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
            return Some(length);
        }
        b'c' if !as_echo => {
            (u32::from(text.as_bytes().get(1).copied().filter(u8::is_ascii)? & 0x1f), 2)
        }
        b'\'' | b'"' | b'?' if !as_echo => (letter.into(), 1),
        _ => {
            let at = b"abeEfnrtv\\".iter().position(|&known| known == letter)?;
            (b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\"[at].into(), 1)
        }
    };
    bytes.push(code.to_le_bytes()[0]);
    Some(length)
}
