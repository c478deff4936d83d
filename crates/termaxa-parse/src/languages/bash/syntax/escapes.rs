//! Backslash escapes, such as `\n` and `\x41`, in `$'…'`, `printf` and `echo -e`.

use crate::model::word::{escape, is_hole, unescape};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Printf,
    Echo,
}

/// Decodes backslash escapes as `$'…'` and `printf` do.
pub(crate) fn decode_escapes(text: &str) -> String {
    decode(text, Style::Printf)
}

/// Decodes backslash escapes as `echo -e` does, whose octal numbers start with a 0.
pub(crate) fn decode_echo_escapes(text: &str) -> String {
    decode(text, Style::Echo)
}

fn decode(text: &str, style: Style) -> String {
    let mut decoded = String::new();
    // The bytes since the last hole. They are escaped again, so that they cannot spell a hole.
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (written, after) = rest.split_at(c.len_utf8());
        rest = after;
        if is_hole(c) {
            decoded += &escape(&bytes);
            decoded.push(c);
            bytes.clear();
        } else if c == '\\' {
            match decode_one(rest, style, &mut bytes) {
                Some(length) => rest = &rest[length..],
                None => bytes.push(b'\\'),
            }
        } else if c.is_ascii() {
            bytes.extend(written.bytes());
        } else {
            bytes.extend(unescape(written));
        }
    }
    decoded + &escape(&bytes)
}

/// Appends what the escape stands for that `text` holds after its backslash, and gives its length.
fn decode_one(text: &str, style: Style, bytes: &mut Vec<u8>) -> Option<usize> {
    let letter = text.bytes().next()?;
    let (code, length) = match letter {
        b'0' if style == Style::Echo => octal(text, 4)?,
        b'0'..=b'7' => octal(text, 3)?,
        b'x' => hexadecimal_after_letter(text, 2)?,
        b'u' | b'U' => {
            let (code, length) =
                hexadecimal_after_letter(text, if letter == b'u' { 4 } else { 8 })?;
            bytes.extend(char::from_u32(code)?.to_string().bytes());
            return Some(length);
        }
        // `\cA` is Control-A.
        b'c' if style == Style::Printf => {
            let key = text.as_bytes().get(1).copied().filter(u8::is_ascii)?;
            (u32::from(key & 0x1f), 2)
        }
        b'\'' | b'"' | b'?' if style == Style::Printf => (letter.into(), 1),
        _ => (named_byte(letter)?.into(), 1),
    };
    // An octal number past 255 wraps around.
    bytes.push(code.to_le_bytes()[0]);
    Some(length)
}

fn named_byte(letter: u8) -> Option<u8> {
    match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b'e' | b'E' => Some(0x1b),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'\\' => Some(b'\\'),
        _ => None,
    }
}

fn octal(text: &str, max_digits: usize) -> Option<(u32, usize)> {
    leading_number(text, 8, max_digits)
}

fn hexadecimal_after_letter(text: &str, max_digits: usize) -> Option<(u32, usize)> {
    let (number, digits) = leading_number(&text[1..], 16, max_digits)?;
    Some((number, 1 + digits))
}

/// The number that `text` starts with, and how many digits it has.
fn leading_number(text: &str, radix: u32, max_digits: usize) -> Option<(u32, usize)> {
    let digits = text.chars().take(max_digits).take_while(|c| c.is_digit(radix)).count();
    let number = u32::from_str_radix(&text[..digits], radix).ok()?;
    Some((number, digits))
}
