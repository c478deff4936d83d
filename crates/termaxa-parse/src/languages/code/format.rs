//! Python's two ways of filling in a template.

use super::value::{Arguments, MAX_TEXT_BYTES, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placeholders {
    /// `"{} {0} {name}".format(…)`.
    Braces,
    /// `"%s" % …`.
    Percent,
}

impl Placeholders {
    /// The text before the first placeholder, what is inside that, and the text after it.
    fn split_first(self, template: &str) -> Option<(&str, &str, &str)> {
        let (before, rest) = template.split_once(if self == Self::Braces { '{' } else { '%' })?;
        let (inside, after) = match self {
            Self::Braces => rest.split_once('}')?,
            Self::Percent => rest.split_once(|c: char| c.is_ascii_alphabetic())?,
        };
        Some((before, inside, after))
    }
}

/// Fills each placeholder with the value that it names, or else with the next.
pub(super) fn fill(template: &str, placeholders: Placeholders, values: &Arguments) -> Value {
    let mut text = String::new();
    let mut rest = template;
    let mut count = 0;
    while text.len() < MAX_TEXT_BYTES
        && let Some((before, name, after)) = placeholders.split_first(rest)
    {
        let index = match placeholders {
            Placeholders::Braces => name.parse().unwrap_or(count),
            Placeholders::Percent => count,
        };
        text += before;
        text += &values.get(index, name).to_text();
        rest = after;
        count += 1;
    }
    Value::text(&(text + rest))
}
