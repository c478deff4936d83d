//! Where a key or a rule stands in a policy's text. The YAML library keeps no positions, so this goes
//! by the layout, and settles for the line of the enclosing key where that is unusual.

use crate::PolicyFile;

impl PolicyFile {
    /// The line of a key such as `mode` or `retention.days`, or else of its parent, or else 1.
    pub(super) fn line_of_key(&self, key: &str) -> usize {
        let (top, inner) = key.split_once('.').unwrap_or((key, ""));
        let mut section = self.section(top);
        let Some((top_line, _)) = section.next() else { return 1 };
        let inner_line = section.find(|(_, line)| starts_with_key(line.trim_start(), inner));
        inner_line.map_or(top_line, |(number, _)| number)
    }

    /// The line at which the rule of this name starts, or else that of the `rules` key.
    pub fn line_of_rule(&self, name: Option<&str>) -> usize {
        let position = self.rules().position(|rule| name == Some(rule.to_string().as_str()));
        let starts = self.rule_starts();
        match position.and_then(|position| starts.get(position)) {
            Some(start) => start + 1,
            None => self.line_of_key("rules"),
        }
    }

    /// The numbered lines from a key at the top level up to the next.
    fn section<'p>(&'p self, key: &'p str) -> impl Iterator<Item = (usize, &'p str)> {
        let from_key =
            (1..).zip(self.text().lines()).skip_while(move |(_, line)| !starts_with_key(line, key));
        from_key.take_while(move |(_, line)| {
            starts_with_key(line, key) || !line.starts_with(char::is_alphabetic)
        })
    }
}

fn starts_with_key(line: &str, key: &str) -> bool {
    line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'))
}
