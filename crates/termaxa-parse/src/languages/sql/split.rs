//! Cuts a client's input where the client would: into statements, and commands of its own.

use std::collections::BTreeMap;

use super::Dialect;
use crate::model::word::HOLE;

pub(super) enum Piece<'a> {
    /// A statement, without comments or its terminator, and with psql's variables filled in.
    Sql(String),
    /// A command of the client, from its `\` or `.` to its end.
    Command(&'a str),
}

pub(super) struct Pieces<'a> {
    rest: &'a str,
    dialect: Dialect,
    delimiter: &'a str,
    /// The statement so far. A backslash command does not end it.
    sql: String,
    /// The last command, such as `\g`, ended the statement.
    is_sent: bool,
    at_line_start: bool,
    /// How many `BEGIN` and `CASE` are open in the body of a trigger or a function.
    open_blocks: usize,
    in_executable_comment: bool,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self {
            rest: text.trim_start_matches('\u{feff}'),
            dialect,
            delimiter: ";",
            sql: String::new(),
            is_sent: false,
            at_line_start: true,
            open_blocks: 0,
            in_executable_comment: false,
        }
    }

    pub(super) fn next(&mut self, variables: &BTreeMap<String, String>) -> Option<Piece<'a>> {
        if std::mem::take(&mut self.is_sent)
            && let Some(sql) = self.finish()
        {
            return Some(sql);
        }
        while let Some(c) = self.rest.chars().next() {
            let at_line_start = self.at_line_start;
            self.at_line_start = c == '\n' || at_line_start && c.is_whitespace();
            if self.skip_comment() {
                continue;
            }
            let ends = if self.open_blocks == 0 && self.rest.starts_with(self.delimiter) {
                self.take(self.delimiter.len());
                true
            } else if at_line_start && self.dialect == Dialect::MsSql && self.starts_with_word("go")
            {
                self.take_line();
                true
            } else if let Some(command) = self.command(c) {
                let senders = ["\\g", "\\G", "\\watch", "\\crosstabview"];
                self.is_sent = senders.iter().any(|sender| command.starts_with(sender));
                return Some(Piece::Command(command));
            } else {
                self.copy_token(c, variables);
                false
            };
            if ends && let Some(sql) = self.finish() {
                return Some(sql);
            }
        }
        self.finish()
    }

    fn finish(&mut self) -> Option<Piece<'a>> {
        let sql = std::mem::take(&mut self.sql);
        let is_copy = sql.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("copy "));
        if is_copy && sql.to_ascii_lowercase().contains("from stdin") {
            self.take(self.rest.find("\n\\.").map_or(self.rest.len(), |end| end + 3));
        }
        (!sql.is_empty()).then_some(Piece::Sql(sql))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_line(&mut self) -> &'a str {
        self.take(self.rest.find('\n').unwrap_or(self.rest.len())).trim_end()
    }

    fn starts_with_word(&self, word: &str) -> bool {
        self.rest.split_at_checked(word.len()).is_some_and(|(start, after)| {
            start.eq_ignore_ascii_case(word) && after.chars().next().is_none_or(char::is_whitespace)
        })
    }

    fn command(&mut self, first: char) -> Option<&'a str> {
        let is_first = self.sql.is_empty();
        match self.dialect {
            Dialect::Postgres | Dialect::MySql if first == '\\' => {
                // In psql another backslash starts another command, and two return to SQL.
                let starts = |names: &[&str]| names.iter().any(|name| self.rest.starts_with(name));
                let takes_line = starts(&["\\!", "\\copy"]);
                let ends = |pair: &[u8]| pair[0] == b'\n' || !takes_line && pair == b" \\";
                let is_bare =
                    starts(&["\\\\"]) || self.dialect == Dialect::MySql && starts(&["\\G", "\\g"]);
                let end =
                    || self.rest.as_bytes().windows(2).position(ends).unwrap_or(self.rest.len());
                let length = if is_bare { 2 } else { end() };
                Some(self.take(length).trim_end())
            }
            Dialect::Sqlite | Dialect::DuckDb if is_first && first == '.' => Some(self.take_line()),
            Dialect::MsSql if is_first && ":!".contains(first) => Some(self.take_line()),
            Dialect::MySql if is_first && self.starts_with_word("delimiter") => {
                let line = self.take_line();
                self.delimiter = line.split_whitespace().nth(1).unwrap_or(";");
                Some("\\\\")
            }
            Dialect::MySql if is_first && self.starts_with_word("system") => Some(self.take_line()),
            Dialect::MySql if is_first && self.starts_with_word("source") => {
                Some(self.take(self.rest.find([';', '\n']).unwrap_or(self.rest.len())))
            }
            _ => None,
        }
    }

    fn skip_comment(&mut self) -> bool {
        let is_mysql = self.dialect == Dialect::MySql;
        let dashes = self.rest.strip_prefix("--");
        if dashes
            .is_some_and(|after| !is_mysql || after.chars().next().is_none_or(char::is_whitespace))
            || is_mysql && self.rest.starts_with('#')
        {
            self.take_line();
        } else if let Some(code) = self.rest.strip_prefix("/*!").filter(|_| is_mysql) {
            // MySQL runs what is in these.
            self.rest = code.trim_start_matches(|c: char| c.is_ascii_digit());
            self.in_executable_comment = true;
        } else if self.rest.starts_with("*/") && std::mem::take(&mut self.in_executable_comment) {
            self.take(2);
        } else if self.rest.starts_with("/*") {
            let nests =
                matches!(self.dialect, Dialect::Postgres | Dialect::DuckDb | Dialect::MsSql);
            self.take(block_comment_length(self.rest.as_bytes(), nests));
        } else {
            return false;
        }
        if !self.sql.is_empty() {
            self.sql.push(' ');
        }
        true
    }

    fn copy_token(&mut self, first: char, variables: &BTreeMap<String, String>) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let name_length = |text: &str| text.find(|c| !is_name(c)).unwrap_or(text.len());
        let length = match first {
            _ if first.is_whitespace() && self.sql.is_empty() => {
                self.take(first.len_utf8());
                return;
            }
            '\'' | '"' | '`' => {
                let is_extended = self
                    .sql
                    .strip_suffix(['E', 'e'])
                    .is_some_and(|before| !before.ends_with(is_name));
                let escapes =
                    matches!(self.dialect, Dialect::MySql | Dialect::ClickHouse) || is_extended;
                quoted_length(self.rest, first, escapes)
            }
            '[' if matches!(self.dialect, Dialect::Sqlite | Dialect::MsSql) => {
                quoted_length(self.rest, ']', false)
            }
            '$' if !matches!(self.dialect, Dialect::MySql | Dialect::Sqlite)
                && !self.sql.ends_with(is_name) =>
            {
                let tag = self
                    .rest
                    .get(..name_length(&self.rest[1..]) + 2)
                    .filter(|tag| tag.ends_with('$'));
                tag.map_or(1, |tag| {
                    self.rest[tag.len()..]
                        .find(tag)
                        .map_or(self.rest.len(), |end| end + 2 * tag.len())
                })
            }
            ':' if self.rest.starts_with("::") => 2,
            ':' if self.dialect == Dialect::Postgres
                && self.rest[1..]
                    .starts_with(|c: char| c.is_alphabetic() || "'\"_".contains(c)) =>
            {
                let quote = if self.rest[1..].starts_with(is_name) { "" } else { &self.rest[1..2] };
                let after = &self.rest[1 + quote.len()..];
                let (name, after) = after.split_at(name_length(after));
                let hole = HOLE.to_string();
                let value = variables.get(name).unwrap_or(&hole);
                self.sql.extend([quote, value, quote]);
                self.rest = after.strip_prefix(quote).unwrap_or(after);
                return;
            }
            _ if is_name(first) => name_length(self.rest),
            _ => first.len_utf8(),
        };
        let token = self.take(length);
        self.count_blocks(token);
        self.sql += token;
    }

    fn count_blocks(&mut self, token: &str) {
        let is = |word: &str| token.eq_ignore_ascii_case(word);
        let is_routine = || {
            let start: Vec<_> =
                self.sql.split_whitespace().take(4).map(str::to_ascii_lowercase).collect();
            let has = |word: &str| start.iter().any(|other| other == word);
            has("create") && (has("trigger") || has("function") || has("procedure"))
        };
        if self.dialect == Dialect::MySql {
            return;
        }
        if is("begin") && is_routine() || is("case") && self.open_blocks > 0 {
            self.open_blocks += 1;
        } else if is("end") {
            self.open_blocks = self.open_blocks.saturating_sub(1);
        }
    }
}

fn quoted_length(text: &str, closer: char, escapes: bool) -> usize {
    let mut is_escaped = false;
    let end = text[1..].find(|c| {
        let closes = c == closer && !is_escaped;
        is_escaped = escapes && c == '\\' && !is_escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 2)
}

fn block_comment_length(text: &[u8], nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match &text[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}
