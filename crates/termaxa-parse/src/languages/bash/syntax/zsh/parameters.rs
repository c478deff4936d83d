//! zsh's parameters: flags, nested expansions, and subscripts and modifiers that need no braces.

use crate::languages::bash::syntax::words::Context;
use crate::languages::bash::syntax::{
    Flag, Parameter, Parser, Part, Prefix, Result, ends_word, name_length,
};
use crate::languages::quotes::Quoting;

/// The modifiers that are one letter, as in `$file:h`.
const SIMPLE_MODIFIERS: [char; 12] = ['a', 'A', 'c', 'e', 'h', 'l', 'P', 'q', 'Q', 'r', 't', 'u'];
/// The flags that are followed by texts between delimiters, and that are not worked out.
const OTHER_FLAGS_WITH_TEXT: &str = "lrgIZ_";

impl Parser {
    /// `$name`, which may have signs before it, and a subscript and modifiers after it.
    pub(crate) fn zsh_plain_parameter(&mut self) -> Result<Option<Part>> {
        let start = self.at;
        self.at += 1;
        let mut parameter = Parameter { flags: self.sign_flags(), ..Parameter::default() };
        if self.rest().strip_prefix('#').is_some_and(|name| name_length(name) > 0) {
            self.at += 1;
            parameter.prefix = Some(Prefix::Length);
        }
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            parameter.name = self.rest()[..digits].to_owned();
            self.at += digits;
        } else {
            parameter.name = self.parameter_name();
        }
        if parameter.name.is_empty() {
            self.at = start;
            return Ok(None);
        }
        parameter.index = self.subscript()?;
        let length = modifiers_length(self.rest());
        if length > 0 {
            parameter.operator = ":";
            parameter.operand = vec![Part::Quoted(self.rest()[1..length].to_owned())];
            self.at += length;
        }
        Ok(Some(Part::Parameter(Box::new(parameter))))
    }

    /// The flags after `${`.
    pub(crate) fn zsh_flags(&mut self) -> Result<Vec<Flag>> {
        let mut flags = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                let letter = self.next_char().ok_or_else(|| self.missing(")"))?;
                flags.push(self.flag(letter)?);
            }
        }
        flags.extend(self.sign_flags());
        Ok(flags)
    }

    fn flag(&mut self, letter: char) -> Result<Flag> {
        Ok(match letter {
            's' => Flag::SplitAt(self.flag_text()?),
            'f' => Flag::SplitAt("\n".to_owned()),
            '0' => Flag::SplitAt("\0".to_owned()),
            'j' => Flag::JoinWith(self.flag_text()?),
            'F' => Flag::JoinWith("\n".to_owned()),
            '@' => Flag::EachItem,
            'M' => Flag::Matching,
            'P' => Flag::Indirect,
            'e' => Flag::Evaluate,
            'U' => Flag::Uppercase,
            'L' => Flag::Lowercase,
            'u' => Flag::Unique,
            'o' => Flag::Ascending,
            'O' => Flag::Descending,
            _ => {
                if OTHER_FLAGS_WITH_TEXT.contains(letter) {
                    self.flag_text()?;
                }
                Flag::Other
            }
        })
    }

    /// The text of a flag, between two of any delimiter or a pair of brackets.
    fn flag_text(&mut self) -> Result<String> {
        let Some((text, after)) = split_delimited(self.rest()) else {
            return Err(self.unexpected());
        };
        let text = text.to_owned();
        self.at = self.source.len() - after.len();
        Ok(text)
    }

    fn sign_flags(&mut self) -> Vec<Flag> {
        let mut flags = Vec::new();
        // A sign that is doubled switches its flag off.
        while let Some(sign) = self.eat_one_of(&["==", "~~", "^^", "=", "~", "^", "+"]) {
            match sign {
                "=" => flags.push(Flag::SplitWords),
                "~" => flags.push(Flag::Glob),
                "^" => flags.push(Flag::Distribute),
                "+" => flags.push(Flag::Other),
                _ => {}
            }
        }
        flags
    }

    /// The expansion that stands in place of a name, as in `${${x%.*}##*/}` and `${(f)"$(ls)"}`.
    pub(crate) fn zsh_inner_expansion(&mut self, quoting: Quoting) -> Result<Option<Part>> {
        if self.sees("${") || self.sees("$(") {
            return self.dollar(quoting);
        }
        if !self.eat("\"") {
            return Ok(None);
        }
        Ok(Some(Part::Double(self.enclosed(Context::Double, "\"")?)))
    }
}

/// The text between the delimiter that `text` starts with and its partner, and what follows.
pub(crate) fn split_delimited(text: &str) -> Option<(&str, &str)> {
    let mut chars = text.chars();
    let closer = match chars.next()? {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    };
    chars.as_str().split_once(closer)
}

/// The length of the modifiers that `text` starts with, such as `:t:r`, or 0.
fn modifiers_length(text: &str) -> usize {
    let mut rest = text;
    while let Some(after) = rest.strip_prefix(':').and_then(skip_modifier) {
        rest = after;
    }
    text.len() - rest.len()
}

fn skip_modifier(text: &str) -> Option<&str> {
    if let Some(after) = text.strip_prefix(SIMPLE_MODIFIERS) {
        return Some(after);
    }
    let arguments = text.strip_prefix("gs").or(text.strip_prefix('s'))?;
    let is_end =
        |c: char| u8::try_from(c).is_ok_and(|byte| ends_word(byte) || b"\"'$`".contains(&byte));
    let (own, _) = arguments.split_at(arguments.find(is_end).unwrap_or(arguments.len()));
    let delimiter = own.chars().next()?;
    let (_old, replacement) = own[delimiter.len_utf8()..].split_once(delimiter)?;
    // The last delimiter may be left out.
    let (_new, unused) = replacement.split_once(delimiter).unwrap_or_default();
    Some(&arguments[own.len() - unused.len()..])
}
