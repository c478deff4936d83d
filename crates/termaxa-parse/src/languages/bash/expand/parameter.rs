//! Parameter expansion: `$x` and all of `${…}`.

use super::Fields;
use super::pattern::Pattern;
use crate::Cause;
use crate::languages::bash::Shell;
use crate::languages::bash::state::Value;
use crate::languages::bash::syntax::{Parameter, is_name};
use crate::model::word::{HOLE, NAME_HOLE, is_hole};

/// What a parameter selects, before its operator.
struct Selection {
    /// Empty if it is unset.
    items: Vec<String>,
    /// `@` or `*`, where it selects all of an array.
    all: Option<char>,
}

impl Shell<'_, '_> {
    pub(super) fn parameter(&mut self, fields: &mut Fields, parameter: &Parameter, quoted: bool) {
        let Selection { mut items, all } = self.select(parameter);
        let operator = parameter.operator.trim_start_matches(':');
        if ["-", "=", "?", "+"].contains(&operator) {
            let is_set = self.is_set(&items, parameter.operator.starts_with(':'));
            match (operator, is_set) {
                ("+", false) => items.clear(),
                ("+", true) | ("-", false) => {
                    fields.current.is_kept |= quoted;
                    return self.parts(fields, &parameter.operand, quoted);
                }
                ("=", false) => {
                    items = vec![self.joined(&parameter.operand).text];
                    self.assign(&parameter.name, Value::text(&items[0]));
                }
                // The shell stops here, so nothing runs with the empty value.
                ("?", false) => {
                    self.joined(&parameter.operand);
                    items = vec![HOLE.into()];
                }
                _ => {}
            }
        } else if !parameter.operator.is_empty() || !parameter.operand.is_empty() {
            items = self.transform(parameter, items, all.is_some());
        }

        if all.is_none() || !fields.splits || quoted && all == Some('*') {
            let joiner = if all == Some('*') {
                self.separators().chars().take(1).collect()
            } else {
                " ".to_owned()
            };
            return self.push_expansion(fields, &items.join(&joiner), quoted);
        }
        for (at, item) in items.iter().enumerate() {
            if at > 0 {
                fields.end_field();
            }
            self.push_expansion(fields, item, quoted);
        }
    }

    /// Whether the default is passed over. An unknown value is read both ways.
    fn is_set(&mut self, items: &[String], must_be_filled: bool) -> bool {
        let text = items.concat();
        if text.starts_with(HOLE) && text.chars().all(is_hole) {
            return self.choices.pick(2) != Some(1);
        }
        if must_be_filled { !text.is_empty() } else { !items.is_empty() }
    }

    fn select(&mut self, parameter: &Parameter) -> Selection {
        let key = parameter.index.as_ref().map(|index| self.key(index));
        let name = parameter.name.as_str();
        let all = key.as_deref().unwrap_or(name).parse().ok().filter(|c| "@*".contains(*c));
        let position = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let is_positional = position.is_some() || ["@", "*", "#"].contains(&name);
        let value = self.value(if is_positional { "@" } else { name });
        let entries = match &value {
            Value::Array(entries) => entries.to_vec(),
            Value::Text(text) if text.starts_with(HOLE) => {
                vec![(NAME_HOLE.into(), text.to_string())]
            }
            other => other.items().into_iter().map(|item| ("0".to_owned(), item)).collect(),
        };
        self.reader.spend(entries.iter().map(|(_, item)| 16 + item.len()).sum());
        let is_counted = entries.iter().all(|(key, _)| !key.contains(is_hole));
        let number = |count: usize, is_known| Selection {
            items: vec![if is_known { count.to_string() } else { NAME_HOLE.into() }],
            all: None,
        };
        if name == "#" || all.is_some() && parameter.prefix == Some('#') {
            return number(entries.len(), is_counted);
        }
        if all.is_some() {
            let wants_keys = parameter.prefix == Some('!');
            let items = entries.into_iter().map(|(key, item)| if wants_keys { key } else { item });
            return Selection { items: items.collect(), all };
        }

        let key = key.unwrap_or_else(|| position.unwrap_or(0).to_string());
        let exact = entries.iter().position(|(own, _)| *own == key && !key.contains(is_hole));
        let candidates: Vec<_> = entries
            .iter()
            .enumerate()
            .filter(|(at, (own, _))| {
                exact.map_or(key.contains(is_hole) || own.contains(is_hole), |exact| exact == *at)
            })
            .map(|(_, (_, item))| item)
            .collect();
        let item = (!candidates.is_empty()).then(|| {
            match (self.choices.pick(candidates.len()), position) {
                // The first argument that is not counted is still the one at its position.
                (_, Some(at)) if entries.iter().take(at).all(|(key, _)| !key.contains(is_hole)) => {
                    candidates[0].clone()
                }
                (Some(pick), _) => candidates[pick].clone(),
                (None, _) => HOLE.into(),
            }
        });
        let items = match (parameter.prefix, item) {
            (Some('#'), item) => {
                let item = item.unwrap_or_default();
                return number(item.chars().count(), !item.contains(is_hole));
            }
            (Some('!'), Some(name)) if is_name(&name) => self.text_of(&name).into_iter().collect(),
            (Some(_), item) => {
                self.check_subscript(&item.unwrap_or_default());
                vec![HOLE.into()]
            }
            (None, item) => item.into_iter().collect(),
        };
        Selection { items, all: None }
    }

    fn transform(
        &mut self,
        parameter: &Parameter,
        items: Vec<String>,
        is_all: bool,
    ) -> Vec<String> {
        let operand = self.joined(&parameter.operand);
        let replacement = self.joined(&parameter.replacement).text;
        let operator = parameter.operator;
        if operator == "@" && operand.text == "P" {
            self.reader.unknown(Cause::Dynamic("a variable that is expanded as a prompt".into()));
        }
        if operator == ":" {
            self.forget_assigned(&operand.text);
            if is_all {
                // `${@:1}` starts at `$1`.
                let zeroth =
                    (parameter.index.is_none()).then(|| self.text_of("0").unwrap_or_default());
                let items: Vec<_> = zeroth.into_iter().chain(items).collect();
                return slice(&items, &operand.text)
                    .map_or_else(|| vec![HOLE.into()], <[_]>::to_vec);
            }
        }
        let pattern = Pattern::new(&operand.pattern).filter(|_| !operand.text.contains(is_hole));
        let change = |item: String| {
            let chars: Vec<_> = item.chars().collect();
            let first = |change: fn(&str) -> String| {
                let (first, rest) = item.split_at(chars.first().map_or(0, |c| c.len_utf8()));
                change(first) + rest
            };
            let changed = match operator {
                _ if item.contains(HOLE) => None,
                ":" if item.contains(is_hole) => (!item.contains('/')).then(|| NAME_HOLE.into()),
                ":" => slice(&chars, &operand.text).map(String::from_iter),
                "^^" | "^" | ",," | "," if !operand.text.is_empty() => None,
                "^^" => Some(item.to_uppercase()),
                ",," => Some(item.to_lowercase()),
                "^" => Some(first(str::to_uppercase)),
                "," => Some(first(str::to_lowercase)),
                "" | "@" => None,
                _ if replacement.contains('&') => None,
                _ => pattern
                    .as_ref()
                    .and_then(|pattern| self.replace(operator, pattern, &chars, &replacement)),
            };
            changed.unwrap_or_else(|| HOLE.into())
        };
        items.into_iter().map(change).collect()
    }

    /// Removes or replaces what matches, for the operators that start with `#`, `%` or `/`.
    fn replace(
        &mut self,
        operator: &str,
        pattern: &Pattern,
        text: &[char],
        with: &str,
    ) -> Option<String> {
        let spell = |chars: &[char]| String::from_iter(chars);
        let mut starts: Vec<_> =
            (0..=if operator.contains('#') { 0 } else { text.len() }).collect();
        if operator == "%" {
            starts.reverse();
        }
        let (mut result, mut taken) = (String::new(), 0);
        for start in starts {
            if start < taken {
                continue;
            }
            let ends = pattern.ends(self.reader, &text[start..])?;
            let length = match operator {
                "#" => ends.iter().position(|&end| end),
                "%" | "%%" | "/%" => ends.last()?.then_some(text.len() - start),
                "##" | "/#" => ends.iter().rposition(|&end| end),
                _ => ends.iter().rposition(|&end| end).filter(|&length| length > 0),
            };
            let Some(length) = length else { continue };
            self.reader.spend(with.len()).then_some(())?;
            result = result + &spell(&text[taken..start]) + with;
            taken = start + length;
            if operator != "//" {
                break;
            }
        }
        Some(result + &spell(&text[taken..]))
    }
}

/// What `offset:length` selects, if both are plain numbers.
fn slice<'a, T>(items: &'a [T], bounds: &str) -> Option<&'a [T]> {
    let number =
        |text: &str| if text.is_empty() { Some(0) } else { text.trim().parse::<isize>().ok() };
    let (offset, length) =
        bounds.split_once(':').map_or((bounds, None), |(offset, length)| (offset, Some(length)));
    let offset = number(offset)?;
    let start = usize::try_from(offset).ok().or_else(|| items.len().checked_add_signed(offset));
    let rest = start.and_then(|start| items.get(start..)).unwrap_or_default();
    let Some(length) = length else { return Some(rest) };
    let length = number(length)?;
    let end = usize::try_from(length).ok().or_else(|| rest.len().checked_add_signed(length))?;
    Some(&rest[..end.min(rest.len())])
}
