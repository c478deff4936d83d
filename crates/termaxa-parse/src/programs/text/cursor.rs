//! Steps through the script of sed or awk, a character at a time.

pub(super) struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Takes the rest of a bracket expression, after its `[`. One that never closes ends with its line.
    pub(super) fn take_brackets(&mut self) -> &'a str {
        let mut inside = self.rest.strip_prefix('^').unwrap_or(self.rest);
        // A `]` that comes first does not close the brackets.
        inside = inside.strip_prefix(']').unwrap_or(inside);
        while let Some(at) = inside.find(['[', ']', '\n']) {
            let (mark, after) = inside[at..].split_at(1);
            if mark == "\n" {
                break;
            }
            if mark == "]" {
                let taken = &self.rest[..self.rest.len() - after.len()];
                self.rest = after;
                return taken;
            }
            // Nor does the one that ends a class such as `[:alpha:]`.
            let class = after.strip_prefix(':').unwrap_or_default();
            let after_class = class.trim_start_matches(char::is_alphabetic).strip_prefix(":]");
            inside = after_class.unwrap_or(after);
        }
        self.take_while(|c| c != '\n')
    }

    pub(super) fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }
}
