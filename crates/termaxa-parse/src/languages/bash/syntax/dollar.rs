//! What a `$` starts.

use super::escapes::decode_escapes;
use super::words::Context;
use super::{List, Parameter, Parser, Part, Prefix, Result};
use crate::languages::quotes::Quoting;

/// The parameters whose name is one sign.
const SPECIAL_NAMES: &[u8] = b"@*#?-$!";
/// Longer spellings come first.
const OPERATORS: [&str; 22] = [
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^",
    "^", ",,", ",", ":", "@",
];
const ZSH_OPERATORS: [&str; 2] = ["::=", ":#"];

impl Parser {
    /// The expansion that starts at this `$`, unless it is only a dollar sign.
    pub(super) fn dollar(&mut self, quoting: Quoting) -> Result<Option<Part>> {
        let part = if self.sees_arithmetic("$((") {
            Part::Arithmetic(self.arithmetic("$((")?)
        } else if self.eat("$(") {
            Part::Substitution(self.substitution()?)
        } else if self.eat("$[") {
            Part::Arithmetic(self.enclosed(Context::Subscript, "]")?)
        } else if self.eat("${") {
            Part::Parameter(Box::new(self.nested(|parser| parser.braced_parameter(quoting))?))
        } else if self.is_zsh() {
            return self.zsh_plain_parameter();
        } else {
            return Ok(self.plain_parameter());
        };
        Ok(Some(part))
    }

    /// `$name`, `$1` or `$?`.
    fn plain_parameter(&mut self) -> Option<Part> {
        let start = self.at;
        self.at += 1;
        // Without braces, `$10` is `$1` and a zero.
        let name = match self.peek() {
            Some(digit @ b'0'..=b'9') => self.one_character_name(digit),
            _ => self.parameter_name(),
        };
        if name.is_empty() {
            self.at = start;
            return None;
        }
        Some(Part::Parameter(Box::new(Parameter { name, ..Parameter::default() })))
    }

    /// The commands after an opening parenthesis, and the closing one.
    pub(super) fn substitution(&mut self) -> Result<List> {
        // A newline in here does not start the body of a heredoc from outside.
        let outer = std::mem::take(&mut self.pending_heredocs);
        let was_inside = self.in_substitution;
        self.in_substitution = true;
        let list = self.list()?;
        self.expect(")")?;
        self.in_substitution = was_inside;
        let unfinished = std::mem::replace(&mut self.pending_heredocs, outer);
        self.pending_heredocs.extend(unfinished);
        Ok(list)
    }

    /// Whether `opener` comes next and is closed by `))`. Otherwise it opens a subshell.
    pub(super) fn sees_arithmetic(&self, opener: &str) -> bool {
        let Some(start) = self.end_of(opener) else { return false };
        let mut bytes = self.source.as_bytes()[start..].iter();
        let mut open = 0usize;
        let mut quote = None;
        while let Some(&byte) = bytes.next() {
            match (byte, quote) {
                (b'\\', None | Some(b'"')) => {
                    bytes.next();
                }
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

    fn one_character_name(&mut self, byte: u8) -> String {
        self.at += 1;
        char::from(byte).to_string()
    }

    /// The name that comes next, which may be empty.
    pub(super) fn parameter_name(&mut self) -> String {
        if let Some(sign) = self.peek()
            && SPECIAL_NAMES.contains(&sign)
        {
            return self.one_character_name(sign);
        }
        let mut name = String::new();
        while let Some(byte) = self.peek()
            && (byte.is_ascii_alphanumeric() || byte == b'_')
        {
            name.push(char::from(byte));
            self.at += 1;
        }
        name
    }

    /// What follows `${`.
    fn braced_parameter(&mut self, quoting: Quoting) -> Result<Parameter> {
        let flags = if self.is_zsh() { self.zsh_flags()? } else { Vec::new() };
        let prefix = self.parameter_prefix();
        let inner = if self.is_zsh() { self.zsh_inner_expansion(quoting)? } else { None };
        let name = if inner.is_none() { self.parameter_name() } else { String::new() };
        // zsh lets the name be left out, as in `${:-text}`.
        if name.is_empty() && !self.is_zsh() {
            return Err(self.missing("}"));
        }
        let index = self.subscript()?;
        let zsh_operator = if self.is_zsh() { self.eat_one_of(&ZSH_OPERATORS) } else { None };
        let operator = zsh_operator.or_else(|| self.eat_one_of(&OPERATORS)).unwrap_or_default();

        // The wildcards of a pattern count even inside double quotes.
        let is_pattern = operator == ":#" || operator.starts_with(['#', '%', '/', '^', ',']);
        let quoting = if is_pattern { Quoting::Unquoted } else { quoting };
        let replaces = operator.starts_with('/');
        let operand = self.parts(Context::Operand { quoting, ends_at_slash: replaces })?;
        let mut replacement = Vec::new();
        if replaces && self.eat("/") {
            replacement = self.parts(Context::Operand { quoting, ends_at_slash: false })?;
        }
        self.expect("}")?;
        Ok(Parameter { name, flags, prefix, inner, index, operator, operand, replacement })
    }

    fn parameter_prefix(&mut self) -> Option<Prefix> {
        let rest = self.rest();
        let [first, second, ..] = *rest.as_bytes() else { return None };
        // Before anything else, `#` and `!` are themselves the name.
        let is_before_name = second.is_ascii_alphanumeric() || b"_@*".contains(&second);
        let is_before_expansion = self.is_zsh() && matches!(second, b'$' | b'"');
        let prefix = match first {
            b'#' if is_before_name || is_before_expansion => Prefix::Length,
            b'!' if is_before_name => Prefix::Indirect,
            _ => return None,
        };
        self.at += 1;
        Some(prefix)
    }

    /// What follows `$'`.
    pub(super) fn ansi_quotes(&mut self) -> Result<Part> {
        let start = self.at;
        loop {
            match self.next_char().ok_or_else(|| self.missing("'"))? {
                '\'' => break,
                '\\' => {
                    self.next_char();
                }
                _ => {}
            }
        }
        self.inert.push(start..self.at);
        let text = decode_escapes(&self.source[start..self.at - 1]);
        // A NUL ends the text, as it does in bash.
        Ok(Part::Quoted(text.split('\0').next().unwrap_or_default().to_owned()))
    }
}
