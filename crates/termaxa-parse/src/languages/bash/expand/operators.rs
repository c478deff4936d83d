//! The operators of `${…}` that change a value: slices, case, and removing or replacing a pattern.

use super::pattern::Pattern;
use super::zsh;
use crate::Cause;
use crate::languages::bash::Shell;
use crate::languages::bash::syntax::Parameter;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};

/// How much of an array a parameter selects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    OneItem,
    /// `@`, which keeps the items apart even in quotes.
    EachItem,
    /// `*`, which joins them in quotes.
    AllJoined,
}

/// An operator, with its operands expanded.
struct Operation {
    operator: &'static str,
    operand: String,
    /// The operand as a pattern, if it is known.
    pattern: Option<Pattern>,
    replacement: String,
}

impl Shell<'_, '_> {
    pub(super) fn apply_operator(
        &mut self,
        parameter: &Parameter,
        items: Vec<String>,
        extent: Extent,
    ) -> Vec<String> {
        let operand = self.joined(&parameter.operand);
        let replacement = self.joined(&parameter.replacement).text;
        let operator = parameter.operator;
        // A prompt may hold substitutions, which `${x@P}` runs.
        if operator == "@" && operand.text == "P" {
            self.reader.unknown(Cause::Dynamic("a variable that is expanded as a prompt".into()));
        }
        if operator == ":#" {
            return self.filter_items(parameter, items, &operand.pattern);
        }
        if operator == ":" && self.is_zsh() && zsh::is_modifier(&operand.text) {
            return items.iter().map(|item| self.modify(item, &operand.text)).collect();
        }
        if operator == ":" {
            self.read_expression(&operand.text);
            if extent != Extent::OneItem {
                return self.slice_array(parameter, items, &operand.text);
            }
        }
        let pattern =
            if operand.text.contains(is_hole) { None } else { Pattern::new(&operand.pattern) };
        let operation = Operation { operator, operand: operand.text, pattern, replacement };
        let mut changed = Vec::new();
        for item in &items {
            changed.push(self.apply_to_item(&operation, item).unwrap_or_else(|| HOLE.into()));
        }
        changed
    }

    fn slice_array(
        &mut self,
        parameter: &Parameter,
        mut items: Vec<String>,
        bounds: &str,
    ) -> Vec<String> {
        // The positional parameters are counted from `$0`, so `${@:1}` starts at `$1`.
        if matches!(parameter.name.as_str(), "@" | "*") {
            items.insert(0, self.text_of("0").unwrap_or_default());
        }
        match slice(&items, bounds) {
            Some(selected) => selected.to_vec(),
            None => vec![HOLE.into()],
        }
    }

    /// What an item becomes, if that can be known.
    fn apply_to_item(&mut self, operation: &Operation, item: &str) -> Option<String> {
        if item.contains(HOLE) {
            return None;
        }
        match operation.operator {
            ":" => slice_text(item, &operation.operand),
            "^^" | "^" | ",," | "," if !operation.operand.is_empty() => None,
            "^^" => Some(item.to_uppercase()),
            ",," => Some(item.to_lowercase()),
            "^" => Some(change_first_letter(item, str::to_uppercase)),
            "," => Some(change_first_letter(item, str::to_lowercase)),
            "" | "@" => None,
            _ => self.replace(operation, item),
        }
    }

    /// Removes or replaces what matches, for the operators that start with `#`, `%` or `/`.
    fn replace(&mut self, operation: &Operation, item: &str) -> Option<String> {
        let Operation { operator, pattern, replacement, .. } = operation;
        let pattern = pattern.as_ref()?;
        // `&` stands for the match only in bash 5.2 and later.
        if replacement.contains('&') {
            return None;
        }
        let text: Vec<char> = item.chars().collect();
        let starts: Vec<usize> = match *operator {
            "#" | "##" | "/#" => vec![0],
            // The shortest suffix is the one that starts last.
            "%" => (0..=text.len()).rev().collect(),
            _ => (0..=text.len()).collect(),
        };

        let mut result = String::new();
        let mut copied = 0;
        for start in starts {
            if start < copied {
                continue;
            }
            let matching = pattern.matching_lengths(self.reader, &text[start..])?;
            let Some(length) = length_to_replace(operator, &matching) else { continue };
            let is_affordable = self.reader.spend(replacement.len());
            if !is_affordable {
                return None;
            }
            result.extend(&text[copied..start]);
            result += replacement;
            copied = start + length;
            if *operator != "//" {
                break;
            }
        }
        result.extend(&text[copied..]);
        Some(result)
    }
}

/// Which match an operator takes, given for each length whether that much matches.
fn length_to_replace(operator: &str, matching: &[bool]) -> Option<usize> {
    let shortest = matching.iter().position(|&matches| matches)?;
    let longest = matching.iter().rposition(|&matches| matches)?;
    let reaches_end = longest + 1 == matching.len();
    match operator {
        "#" => Some(shortest),
        "##" | "/#" => Some(longest),
        "%" | "%%" | "/%" if reaches_end => Some(longest),
        "/" | "//" if longest > 0 => Some(longest),
        _ => None,
    }
}

fn change_first_letter(text: &str, change: fn(&str) -> String) -> String {
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    change(first) + rest
}

fn slice_text(text: &str, bounds: &str) -> Option<String> {
    if text.contains(is_hole) {
        // A piece of a file name is still only a name.
        return if text.contains('/') { None } else { Some(NAME_HOLE.into()) };
    }
    let chars: Vec<char> = text.chars().collect();
    slice(&chars, bounds).map(String::from_iter)
}

/// What `offset` or `offset:length` selects, if both are plain numbers.
fn slice<'a, T>(items: &'a [T], bounds: &str) -> Option<&'a [T]> {
    let Some((offset, length)) = bounds.split_once(':') else { return skip(items, bounds) };
    let rest = skip(items, offset)?;
    let end = position_in(rest, bound(length)?)?;
    Some(&rest[..end.min(rest.len())])
}

fn skip<'a, T>(items: &'a [T], offset: &str) -> Option<&'a [T]> {
    let start = position_in(items, bound(offset)?);
    Some(start.and_then(|start| items.get(start..)).unwrap_or_default())
}

fn bound(text: &str) -> Option<isize> {
    if text.is_empty() { Some(0) } else { text.trim().parse().ok() }
}

/// A negative bound counts from the end.
fn position_in<T>(items: &[T], bound: isize) -> Option<usize> {
    if bound < 0 { items.len().checked_add_signed(bound) } else { Some(bound.unsigned_abs()) }
}
