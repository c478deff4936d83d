//! Cuts a client's input where the client would: into statements, and commands of its own.

use std::collections::BTreeMap;
use std::mem;

use super::Dialect;
use crate::languages::quotes::find_unescaped;
use crate::model::word::HOLE;
use crate::text::listed;

/// The starts of the commands that send the statement before them, as a semicolon would.
const SENDING_COMMANDS: [&str; 4] = ["\\g", "\\G", "\\watch", "\\crosstabview"];
/// psql's `\\`, which does nothing.
const EMPTY_COMMAND: &str = "\\\\";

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
    /// Only blanks have come since the last newline.
    at_line_start: bool,
    /// How many `BEGIN` and `CASE` are open in the body of a trigger or a function.
    open_blocks: usize,
    /// Inside MySQL's `/*! … */`, whose content runs.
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

    /// The next piece. The variables are asked for each time, because a command may change them.
    pub(super) fn next(&mut self, variables: &BTreeMap<String, String>) -> Option<Piece<'a>> {
        let was_sent = mem::take(&mut self.is_sent);
        if was_sent && let Some(sql) = self.finish_statement() {
            return Some(sql);
        }
        while let Some(c) = self.rest.chars().next() {
            let starts_line = self.at_line_start;
            self.at_line_start = c == '\n' || (starts_line && c.is_whitespace());
            if self.skip_comment() {
                continue;
            }
            if self.open_blocks == 0 && self.rest.starts_with(self.delimiter) {
                self.take(self.delimiter.len());
            } else if starts_line && self.dialect == Dialect::MsSql && self.starts_with_word("go") {
                self.take_line();
            } else if let Some(command) = self.take_command(c) {
                self.is_sent = SENDING_COMMANDS.iter().any(|start| command.starts_with(start));
                return Some(Piece::Command(command));
            } else {
                self.copy_token(c, variables);
                continue;
            }
            if let Some(sql) = self.finish_statement() {
                return Some(sql);
            }
        }
        self.finish_statement()
    }

    fn finish_statement(&mut self) -> Option<Piece<'a>> {
        if self.sql.is_empty() {
            return None;
        }
        let sql = mem::take(&mut self.sql);
        // The rows of `COPY … FROM STDIN` follow it, up to a line with `\.`, and are not SQL.
        let is_copy = sql.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("copy "));
        if is_copy && sql.to_ascii_lowercase().contains("from stdin") {
            self.rest = self.rest.split_once("\n\\.").map_or("", |(_rows, rest)| rest);
        }
        Some(Piece::Sql(sql))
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

    /// Takes the command of the client that starts with `first`, if one does.
    fn take_command(&mut self, first: char) -> Option<&'a str> {
        if first == '\\' && matches!(self.dialect, Dialect::Postgres | Dialect::MySql) {
            return Some(self.take(self.backslash_command_length()).trim_end());
        }
        // The other commands cannot stand inside a statement.
        if !self.sql.is_empty() {
            return None;
        }
        match self.dialect {
            Dialect::Sqlite | Dialect::DuckDb if first == '.' => Some(self.take_line()),
            Dialect::MsSql if matches!(first, ':' | '!') => Some(self.take_line()),
            Dialect::MySql if self.starts_with_word("delimiter") => {
                self.delimiter = self.take_line().split_whitespace().nth(1).unwrap_or(";");
                Some(EMPTY_COMMAND)
            }
            Dialect::MySql if self.starts_with_word("system") => Some(self.take_line()),
            Dialect::MySql if self.starts_with_word("source") => {
                Some(self.take(self.rest.find([';', '\n']).unwrap_or(self.rest.len())))
            }
            _ => None,
        }
    }

    fn backslash_command_length(&self) -> usize {
        let text = self.rest;
        let is_mysql_send =
            self.dialect == Dialect::MySql && (text.starts_with("\\G") || text.starts_with("\\g"));
        if text.starts_with(EMPTY_COMMAND) || is_mysql_send {
            return 2;
        }
        // Another backslash starts another command, except after these, which take the whole line.
        let takes_line = text.starts_with("\\!") || text.starts_with("\\copy");
        let mut pairs = text.as_bytes().windows(2);
        let end = pairs.position(|pair| pair[0] == b'\n' || (!takes_line && pair == b" \\"));
        end.unwrap_or(text.len())
    }

    /// Skips the comment that starts here, and tells whether there was one.
    fn skip_comment(&mut self) -> bool {
        if self.sees_line_comment() {
            self.take_line();
        } else if self.dialect == Dialect::MySql
            && let Some(code) = self.rest.strip_prefix("/*!")
        {
            // The digits are the least version that runs it.
            self.rest = code.trim_start_matches(|c: char| c.is_ascii_digit());
            self.in_executable_comment = true;
        } else if self.in_executable_comment && self.rest.starts_with("*/") {
            self.take(2);
            self.in_executable_comment = false;
        } else if self.rest.starts_with("/*") {
            self.take(block_comment_length(self.rest, self.dialect));
        } else {
            return false;
        }
        if !self.sql.is_empty() {
            self.sql.push(' ');
        }
        true
    }

    fn sees_line_comment(&self) -> bool {
        if self.dialect != Dialect::MySql {
            return self.rest.starts_with("--");
        }
        // To MySQL, `1--1` is a subtraction.
        match self.rest.strip_prefix("--") {
            Some(after) => after.chars().next().is_none_or(char::is_whitespace),
            None => self.rest.starts_with('#'),
        }
    }

    /// Moves the token that starts with `first` into the statement.
    fn copy_token(&mut self, first: char, variables: &BTreeMap<String, String>) {
        if first.is_whitespace() && self.sql.is_empty() {
            self.take(first.len_utf8());
        } else if self.sees_variable() {
            self.copy_variable(variables);
        } else {
            let token = self.take(self.token_length(first));
            self.count_blocks(token);
            self.sql += token;
        }
    }

    fn token_length(&self, first: char) -> usize {
        let has_brackets = matches!(self.dialect, Dialect::Sqlite | Dialect::MsSql);
        let has_dollar_quotes = !matches!(self.dialect, Dialect::MySql | Dialect::Sqlite);
        match first {
            '\'' | '"' | '`' if self.backslash_escapes() => {
                self.quoted_length(find_unescaped(&self.rest[1..], first))
            }
            '\'' | '"' | '`' => self.quoted_length(self.rest[1..].find(first)),
            '[' if has_brackets => self.quoted_length(self.rest[1..].find(']')),
            '$' if has_dollar_quotes && !self.sql.ends_with(is_in_name) => {
                dollar_quoted_length(self.rest).unwrap_or(1)
            }
            // A cast, whose second colon starts no variable.
            ':' if self.rest.starts_with("::") => 2,
            c if is_in_name(c) => name_length(self.rest),
            c => c.len_utf8(),
        }
    }

    /// The length of a quoted token, from that of its inside. One that never closes runs to the
    /// end.
    fn quoted_length(&self, inside: Option<usize>) -> usize {
        inside.map_or(self.rest.len(), |length| length + 2)
    }

    /// Whether a backslash escapes a quote in the string that starts here, as it does in `E'…'`.
    fn backslash_escapes(&self) -> bool {
        let has_prefix =
            self.sql.strip_suffix(['E', 'e']).is_some_and(|before| !before.ends_with(is_in_name));
        has_prefix || matches!(self.dialect, Dialect::MySql | Dialect::ClickHouse)
    }

    /// Whether psql's `:name`, `:'name'` or `:"name"` starts here.
    fn sees_variable(&self) -> bool {
        let Some(after) = self.rest.strip_prefix(':') else { return false };
        self.dialect == Dialect::Postgres
            && after.starts_with(|c: char| c.is_alphabetic() || "'\"_".contains(c))
    }

    fn copy_variable(&mut self, variables: &BTreeMap<String, String>) {
        self.take(1);
        let quote = if self.rest.starts_with(is_in_name) { "" } else { self.take(1) };
        let name = self.take(name_length(self.rest));
        self.rest = self.rest.strip_prefix(quote).unwrap_or(self.rest);
        self.sql += quote;
        match variables.get(name) {
            Some(value) => self.sql += value,
            None => self.sql.push(HOLE),
        }
        self.sql += quote;
    }

    /// Keeps track of a routine's body, in which a semicolon does not end the statement.
    fn count_blocks(&mut self, token: &str) {
        // MySQL's client does not, which is why it has `DELIMITER`.
        if self.dialect == Dialect::MySql {
            return;
        }
        let opens_body = token.eq_ignore_ascii_case("begin") && self.creates_routine();
        let opens_case = token.eq_ignore_ascii_case("case") && self.open_blocks > 0;
        if opens_body || opens_case {
            self.open_blocks += 1;
        } else if token.eq_ignore_ascii_case("end") {
            self.open_blocks = self.open_blocks.saturating_sub(1);
        }
    }

    fn creates_routine(&self) -> bool {
        let start: Vec<_> =
            self.sql.split_whitespace().take(4).map(str::to_ascii_lowercase).collect();
        start.iter().any(|word| word == "create")
            && start.iter().any(|word| listed("trigger function procedure", word))
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn name_length(text: &str) -> usize {
    text.find(|c| !is_in_name(c)).unwrap_or(text.len())
}

/// The length of the `$tag$…$tag$` that `text` starts with, if it starts with one.
fn dollar_quoted_length(text: &str) -> Option<usize> {
    let (tag, inside) = text.split_at_checked(name_length(&text[1..]) + 2)?;
    if !tag.ends_with('$') {
        return None;
    }
    Some(inside.find(tag).map_or(text.len(), |length| length + 2 * tag.len()))
}

fn block_comment_length(text: &str, dialect: Dialect) -> usize {
    let nests = matches!(dialect, Dialect::Postgres | Dialect::DuckDb | Dialect::MsSql);
    let mut at = "/*".len();
    let mut depth = 1;
    while depth > 0 && at < text.len() {
        match &text.as_bytes()[at..] {
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            [b'/', b'*', ..] if nests => {
                depth += 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    at
}
